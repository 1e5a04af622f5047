"""A section's values, checked as they are asked for, and the resources that they name.

Godot leaves out the values that are at their default.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...geometry.transforms import IDENTITY, Box, Matrix, compose, make_box, multiply
from ..fault import Fault, printable
from ..image import Texture
from ..model import Collider, Draw, Material, Node
from .syntax import Call, Packed, Reference, Section, broken

_LARGEST = 1e38  # Of a 32-bit float.


class Fields(NamedTuple):
    values: Mapping[str, Any]
    line: int
    lines: Mapping[str, int] = {}

    @staticmethod
    def of(section: Section) -> "Fields":
        return Fields(section.values, section.line, section.lines)

    def line_of(self, key: str) -> int:
        return self.lines.get(key, self.line)

    def expected(self, key: str, wanted: str) -> Fault:
        return broken(f"`{printable(key)}` should be {wanted}", self.line_of(key))

    def count(self, key: str, default: int = 0, least: int = 0) -> int:
        """Raised to `least`, as Godot's setters do."""
        value = self.values.get(key, default)
        if not isinstance(value, int | float) or not abs(value) < 1 << 31:
            raise self.expected(key, "a 32-bit whole number")
        return max(least, int(value))

    def number(self, key: str, default: float) -> float:
        value = self.values.get(key, default)
        if not isinstance(value, int | float) or not abs(value) < _LARGEST:
            raise self.expected(key, "a finite number")
        return float(value)

    def flag(self, key: str, default: bool = False) -> bool:
        return bool(self.values.get(key, default))

    def text(self, key: str, default: str = "") -> str:
        if not isinstance(value := self.values.get(key, default), str):
            raise self.expected(key, "text")
        return value

    def numbers(self, key: str) -> list[float]:
        if (value := self.values.get(key)) is None:
            return []
        if isinstance(value, Packed) and sum(map(abs, stored := value.numbers())) < _LARGEST:
            return list(map(float, stored))
        try:
            if isinstance(value, Call) and not value.arguments:
                numbers = list(map(float, value.flat.split(","))) if value.flat.strip() else []
                if sum(map(abs, numbers)) < _LARGEST:
                    return numbers
        except ValueError:
            pass
        raise self.expected(key, "finite numbers")

    def vector(self, key: str, *default: float) -> tuple[float, ...]:
        if len(numbers := self.numbers(key) or default) != len(default):
            raise self.expected(key, f"{len(default)} numbers")
        return tuple(numbers)

    def color(self, key: str, *default: float) -> tuple[float, ...]:
        """Linear, from the sRGB that is written. Alpha comes last."""
        from ...geometry.color import from_srgb  # It loads NumPy, which measuring does without.

        *rgb, alpha = (max(part, 0) for part in self.vector(key, *default))
        return *from_srgb(rgb).tolist(), min(alpha, 1)

    def matrix(self, key: str) -> Matrix:
        """A Transform3D is written as three rows, and then the origin."""
        if key not in self.values:
            return IDENTITY
        v = self.vector(key, *IDENTITY)
        return (*v[0:3], v[9], *v[3:6], v[10], *v[6:9], v[11])

    def box(self, key: str) -> Box | None:
        if key not in self.values:
            return None
        x, y, z, width, height, depth = self.vector(key, 0, 0, 0, 0, 0, 0)
        return make_box((x, y, z), (x + abs(width), y + abs(height), z + abs(depth)))

    def resource(self, key: str) -> "Resource | None":
        value = self.values.get(key)
        if isinstance(value, Reference):
            return value.target
        if value is None or isinstance(value, Resource):
            return value
        raise self.expected(key, "an ExtResource or a SubResource")

    def table(self, key: str) -> "Fields":
        if not isinstance(value := self.values.get(key, {}), dict):
            raise self.expected(key, "a dictionary")
        return Fields(value, self.line_of(key))

    def tables(self, key: str) -> list["Fields"]:
        value = self.values.get(key, [])
        if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
            raise self.expected(key, "a list of dictionaries")
        return [Fields(item, self.line_of(key)) for item in value]


NO_FIELDS = Fields({}, 1)


@dataclass(eq=False, slots=True, repr=False)
class Resource:
    """It is shared, and compares by identity."""

    kind: str
    fields: Fields = NO_FIELDS
    file: str = ""  # That it is written in, as reports spell it.
    textures: tuple[Texture, ...] = ()  # With those of all that it uses.
    pixels: tuple[float, float] = (0, 0)  # Of a texture, or the largest that it holds.
    draw: Draw | None = None  # Of a mesh or a MultiMesh.
    material: Material | None = None
    collider: Collider | None = None  # Of a collision shape.
    items: Mapping[int, "Resource"] = field(default_factory=dict)  # The meshes of a mesh library.
    root: Node | None = None  # Of a scene.
    is_unread: bool = False  # It is, or holds, a mesh that is not read.


def euler(angles: Iterable[float]) -> Matrix:
    """Turns about X, Y and Z, in radians and in Godot's default order."""
    x, y, z = (_about(axis, angle) for axis, angle in enumerate(angles))
    return multiply(y, multiply(x, z))


def _about(axis: int, angle: float) -> Matrix:
    turn = [0, 0, 0, math.cos(angle / 2)]
    turn[axis] = math.sin(angle / 2)
    return compose((0, 0, 0), turn, (1, 1, 1))


def material_in(fields: Fields, key: str) -> Material | None:
    if (resource := fields.resource(key)) is None:
        return None
    if resource.material is None:  # It is in a file that is damaged or missing, which has been warned of.
        resource.material = Material(resource.kind, resource.textures)
    return resource.material


def textures_of(values: Iterable[Any]) -> tuple[Texture, ...]:
    """Of those values that are resources."""
    resources = (value.target if isinstance(value, Reference) else value for value in values)
    return tuple(dict.fromkeys(each for used in resources if isinstance(used, Resource) for each in used.textures))


def packed_length(value: Any) -> int:
    """How many numbers or bytes a packed array holds, without decoding it. Since Godot 4.3, bytes may be base64."""
    if isinstance(value, Packed):
        return value.length
    if not isinstance(value, Call):
        return 0
    if value.arguments and isinstance(text := value.arguments[0], str):
        return len(text.rstrip("=")) * 3 // 4
    return value.flat.count(",") + 1 if value.flat.strip() else 0
