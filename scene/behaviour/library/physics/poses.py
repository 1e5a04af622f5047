"""Where an actor stands in the world, as a point and a quaternion, which is how the physics module takes it."""

from magicengine.script import *

from ..collision.frames import SCENE, Node, in_parent


@dataclass
class Quaternion:
    v: Vec3
    w: float


@dataclass
class Pose:
    position: Vec3
    rotation: Quaternion
    scale: float  # Along its own X.


def product(a: Quaternion, b: Quaternion) -> Quaternion:
    """`b`, and then `a`."""
    return Quaternion(b.v * a.w + a.v * b.w + a.v.cross(b.v), a.w * b.w - a.v.dot(b.v))


def inverse(q: Quaternion) -> Quaternion:
    return Quaternion(Vec3() - q.v, q.w)


def rotated(q: Quaternion, v: Vec3) -> Vec3:
    side = q.v.cross(v)
    return v + (side * q.w + q.v.cross(side)) * 2


def about(axis: Vec3, degrees: float) -> Quaternion:
    return Quaternion(axis * sin(degrees / 2), cos(degrees / 2))


def of_axes(x: Vec3, y: Vec3) -> Quaternion:
    """Of two unit axes. It starts from its largest part, so that nothing is divided by a small one."""
    z = x.cross(y).normalized()
    y = z.cross(x)
    if x.x + y.y + z.z > 0:
        part = sqrt(1 + x.x + y.y + z.z) * 2
        return Quaternion(Vec3(y.z - z.y, z.x - x.z, x.y - y.x) / part, part / 4)
    if x.x >= y.y and x.x >= z.z:
        part = sqrt(1 + x.x - y.y - z.z) * 2
        return Quaternion(Vec3(part / 4, (y.x + x.y) / part, (z.x + x.z) / part), (y.z - z.y) / part)
    if y.y >= z.z:
        part = sqrt(1 + y.y - x.x - z.z) * 2
        return Quaternion(Vec3((y.x + x.y) / part, part / 4, (z.y + y.z) / part), (z.x - x.z) / part)
    part = sqrt(1 + z.z - x.x - y.y) * 2
    return Quaternion(Vec3((z.x + x.z) / part, (z.y + y.z) / part, part / 4), (x.y - y.x) / part)


def pose_of(a: Node) -> Pose:
    origin = Vec3()
    x = Vec3(1, 0, 0)
    y = Vec3(0, 1, 0)
    while cast(int, a) != SCENE:
        origin = Vec3(a.x, a.y, a.z) + in_parent(a, origin)
        x = in_parent(a, x)
        y = in_parent(a, y)
        a = cast(Node, a.parent)
    if x.cross(y) == Vec3():  # It is scaled to nothing.
        return Pose(origin, Quaternion(Vec3(), 1), 1)
    return Pose(origin, of_axes(x.normalized(), y.normalized()), x.length())
