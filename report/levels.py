"""What was found in a level. Points are [x, y, z] in world space, in metres."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from .layouts import Point


@dataclass(frozen=True, slots=True)
class LevelRoute:
    """A route that is open has a `length`, a `path` and `legs`. One that is not has the rest, as far as they apply."""

    start: str = field(metadata={"json": "from"})
    end: str = field(metadata={"json": "to"})
    reachable: bool | None
    length: float | None = None
    path: tuple[Point, ...] = ()
    legs: tuple[Literal["walk", "drop", "jump"], ...] = ()  # From each point of the path to the next.
    cause: str | None = None
    width: float | None = None
    between: tuple[str, ...] | None = None
    figures: Mapping[str, float] = field(default_factory=dict)
    at: Point | None = None
    base: bool | None = None  # Whether it was reachable at the base, if that is known.


@dataclass(frozen=True, slots=True)
class LevelResult:
    """One level, for one agent."""

    kind: ClassVar[str] = "level"
    name: str
    file: str
    agent: str
    ok: bool
    triangles: int
    points: Mapping[str, Point]
    gates: Mapping[str, bool]  # Whether each can be opened.
    routes: tuple[LevelRoute, ...]
