"""The rectangles that rules fill, and the chance that they draw on."""

import hashlib
import math
import random
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import shapely

from ...specs.grammar import SIDES

HAIR = 1e-6
Path = tuple[str, ...]  # Of a plot, from the site down.
T = TypeVar("T")


@lru_cache(maxsize=1024)
def _axes(yaw: float) -> tuple[float, float]:
    angle = math.radians(yaw)
    return round(math.cos(angle), 12), round(math.sin(angle), 12)  # So that no platform's last bit decides.


class Plot(NamedTuple):
    """A rectangle on the ground. In its own space, `u` runs to its right and `v` to its front, from its middle."""

    x: float
    z: float
    width: float
    depth: float
    yaw: float = 0

    def point(self, u: float, v: float) -> tuple[float, float]:
        cos, sin = _axes(self.yaw)
        return self.x + u * cos + v * sin, self.z - u * sin + v * cos

    def local(self, x: float, z: float) -> tuple[float, float]:
        cos, sin = _axes(self.yaw)
        return (x - self.x) * cos - (z - self.z) * sin, (x - self.x) * sin + (z - self.z) * cos

    def part(self, u: float, v: float, width: float, depth: float) -> "Plot":
        return Plot(*self.point(u, v), width, depth, self.yaw)

    def turned(self, degrees: float) -> "Plot":
        return self._replace(yaw=(self.yaw + degrees) % 360)

    def facing(self, side: str) -> "Plot":
        """The same ground, with that side as its front."""
        quarters = SIDES.index(side)
        width, depth = (self.depth, self.width) if quarters % 2 else (self.width, self.depth)
        return Plot(self.x, self.z, width, depth, (self.yaw + 90 * quarters) % 360)

    def column(self, start: float, width: float) -> "Plot":
        """`start` counts from the left."""
        return self.part(start + (width - self.width) / 2, 0, width, self.depth)

    def row(self, start: float, depth: float) -> "Plot":
        """`start` counts from the back."""
        return self.part(0, start + (depth - self.depth) / 2, self.width, depth)

    def tiles(self, across: int, along: int) -> list["Plot"]:
        width, depth = self.width / across, self.depth / along
        return [self.row(v * depth, depth).column(u * width, width) for v in range(along) for u in range(across)]

    def ahead(self, depth: float, width: float | None = None) -> "Plot":
        """The ground just outside its front."""
        return self.part(0, (self.depth + depth) / 2, width or self.width, depth)

    def peeled(self, side: str, depth: float) -> tuple["Plot", "Plot"]:
        """A strip along a side, which faces out, and what is left, which faces as before."""
        turned = self.facing(side)
        rest = turned.row(0, turned.depth - depth).facing(SIDES[-SIDES.index(side)])
        return turned.row(turned.depth - depth, depth), rest

    def inset(self, margin: float) -> "Plot":
        return self._replace(width=self.width - 2 * margin, depth=self.depth - 2 * margin)

    def span_of(self, other: "Plot") -> tuple[float, float, float, float]:
        """Another's left, right, back and front, in this one's space."""
        us, vs = zip(*(self.local(*corner) for corner in other.corners), strict=True)
        return min(us), max(us), min(vs), max(vs)

    def holds(self, other: "Plot") -> bool:
        left, right, back, front = self.span_of(other)
        return max(-left, right) <= self.width / 2 + HAIR and max(-back, front) <= self.depth / 2 + HAIR

    def around(self, inner: "Plot") -> list["Plot"]:
        """What is left of it without `inner`."""
        left, right, back, front = self.span_of(inner)
        middle = self.part(0, (back + front) / 2, self.width, front - back)
        strips = (
            self.row(0, back + self.depth / 2),
            self.row(front + self.depth / 2, self.depth / 2 - front),
            middle.column(0, left + self.width / 2),
            middle.column(right + self.width / 2, self.width / 2 - right),
        )
        return [strip for strip in strips if not strip.is_empty]

    @property
    def is_empty(self) -> bool:
        return min(self.width, self.depth) < 0.001

    @property
    def corners(self) -> list[tuple[float, float]]:
        cos, sin = _axes(self.yaw)
        u, v = self.width / 2, self.depth / 2
        pairs = (-u, -v), (u, -v), (u, v), (-u, v)
        return [(self.x + a * cos + b * sin, self.z - a * sin + b * cos) for a, b in pairs]

    @property
    def shape(self) -> shapely.Polygon:
        return shapely.polygons(self.corners)  # pyright: ignore[reportReturnType]

    def __str__(self) -> str:
        return f"{self.width:.1f} × {self.depth:.1f} m"


class Chance:
    """The random numbers of one plot. They follow from its path, so a change elsewhere leaves them as they were.

    Only `random()` is drawn on, since Python promises its sequence for a seed and no other method's.
    """

    def __init__(self, key: str, path: Path, retries: Mapping[Path, int]) -> None:
        self.path, self._retries = path, retries
        self._key = hashlib.sha256(f"{key}#{retries.get(path, 0)}".encode(errors="replace")).hexdigest()
        self.random = random.Random(int(self._key[:16], 16)).random

    def below(self, name: str) -> "Chance":
        return Chance(f"{self._key}/{name}", (*self.path, name), self._retries)

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.random()

    def number(self, stated: Any) -> float:
        """A number as it is, or one from a range."""
        return self.between(*ends(stated))

    def whole(self, stated: Any) -> int:
        low, high = ends(stated)
        return int(self.between(low, high + 1))

    def pick(self, items: Sequence[T], weights: Sequence[float] | None = None) -> T:
        left = self.random() * (sum(weights) if weights else len(items))
        for index, item in enumerate(items):
            if (left := left - (weights[index] if weights else 1)) < 0:
                return item
        return items[-1]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return sorted(items, key=lambda _: self.random())


def ends(stated: Any) -> tuple[float, float]:
    low, high = stated if isinstance(stated, list | tuple) else (stated, stated)
    return float(low), float(high)


class Unmet(Exception):
    """A rule cannot be met on this plot, with these choices. `key` is the part of `table` to point at."""

    def __init__(self, table: Any, key: str, predicate: str) -> None:
        self.table, self.key, self.predicate = table, key, predicate
