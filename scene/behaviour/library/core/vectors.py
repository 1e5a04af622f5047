"""Vectors. The compiler knows their operators, and works each out part by part."""

from magicengine.script import *


@extern
def dot(ax: float, ay: float, az: float, bx: float, by: float, bz: float) -> float: ...


@extern
def length(x: float, y: float, z: float) -> float: ...


@extern
def muldiv(a: float, b: float, c: float) -> float:
    """`a * b / c`, with a product of 64 bits."""
    ...


@public
@dataclass
class Vec3:
    """A point or a direction. `+`, `-`, `*`, `/` and `==` work on it, and `Vec3()` is zero."""

    x: float = 0
    y: float = 0
    z: float = 0

    def dot(self, other: "Vec3") -> float:
        """The dot product, which must fit a `float`."""
        return dot(self.x, self.y, self.z, other.x, other.y, other.z)

    def cross(self, other: "Vec3") -> "Vec3":
        """The cross product, which is at right angles to both."""
        return Vec3(
            dot(self.y, self.z, 0, other.z, -other.y, 0),
            dot(self.z, self.x, 0, other.x, -other.z, 0),
            dot(self.x, self.y, 0, other.y, -other.x, 0),
        )

    def length(self) -> float:
        """How long it is. Its square need not fit a `float`."""
        return length(self.x, self.y, self.z)

    def distance_to(self, other: "Vec3") -> float:
        """How far apart two points are."""
        return length(other.x - self.x, other.y - self.y, other.z - self.z)

    def normalized(self) -> "Vec3":
        """The same direction with a length of 1. Zero stays zero."""
        size = self.length()
        if size < 1:  # The length of a short vector has few digits.
            longer = self * 16384
            return longer / longer.length()
        return self / size

    def limited(self, most: float) -> "Vec3":
        """The same, shortened if it is longer than `most`."""
        size = self.length()
        if size <= most:
            return self
        return Vec3(muldiv(self.x, most, size), muldiv(self.y, most, size), muldiv(self.z, most, size))

    def lerp(self, other: "Vec3", t: float) -> "Vec3":
        """Goes to `other` as `t` goes from 0 to 1."""
        return self + (other - self) * t

    def move_toward(self, target: "Vec3", by: float) -> "Vec3":
        """Nearer to `target` by at most `by`. It does not overshoot."""
        return self + (target - self).limited(by)

    def flat(self) -> "Vec3":
        """The same, with a `y` of 0."""
        return Vec3(self.x, 0, self.z)

    def turned(self, degrees: float) -> "Vec3":
        """Turned about +Y, as `yaw` turns an actor."""
        sine, cosine = sin(degrees), cos(degrees)
        return Vec3(self.x * cosine + self.z * sine, self.y, self.z * cosine - self.x * sine)

    def yaw(self) -> float:
        """The `yaw` that turns +Z, which a glTF model faces, to this direction."""
        return atan2(self.x, self.z)


@public
@dataclass
class Vec2:
    """A point or a direction in a plane, with the same operators as a `Vec3`."""

    x: float = 0
    y: float = 0

    def dot(self, other: "Vec2") -> float:
        """The dot product, which must fit a `float`."""
        return dot(self.x, self.y, 0, other.x, other.y, 0)

    def cross(self, other: "Vec2") -> float:
        """Above 0 if `other` lies anticlockwise from it."""
        return dot(self.x, self.y, 0, other.y, -other.x, 0)

    def length(self) -> float:
        """How long it is."""
        return length(self.x, self.y, 0)

    def distance_to(self, other: "Vec2") -> float:
        """How far apart two points are."""
        return length(other.x - self.x, other.y - self.y, 0)

    def normalized(self) -> "Vec2":
        """The same direction with a length of 1. Zero stays zero."""
        unit = Vec3(self.x, self.y).normalized()
        return Vec2(unit.x, unit.y)

    def limited(self, most: float) -> "Vec2":
        """The same, shortened if it is longer than `most`."""
        short = Vec3(self.x, self.y).limited(most)
        return Vec2(short.x, short.y)

    def lerp(self, other: "Vec2", t: float) -> "Vec2":
        """Goes to `other` as `t` goes from 0 to 1."""
        return self + (other - self) * t

    def move_toward(self, target: "Vec2", by: float) -> "Vec2":
        """Nearer to `target` by at most `by`. It does not overshoot."""
        return self + (target - self).limited(by)

    def turned(self, degrees: float) -> "Vec2":
        """Turned anticlockwise, as `roll` turns an actor."""
        sine, cosine = sin(degrees), cos(degrees)
        return Vec2(self.x * cosine - self.y * sine, self.x * sine + self.y * cosine)

    def angle(self) -> float:
        """Degrees anticlockwise from +X, from -180 to 180."""
        return atan2(self.y, self.x)
