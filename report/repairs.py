"""What `me repair` came to. Points are [x, y, z] in world space."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

from .layouts import Point


@dataclass(frozen=True, slots=True)
class Move:
    """Of a placement or a group. `turn` is in degrees about the vertical, as `yaw` counts them."""

    name: str
    start: Point = field(metadata={"json": "from"})
    end: Point = field(metadata={"json": "to"})
    distance: float
    turn: float
    carries: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class RepairResult:
    kind: ClassVar[str] = "repair"
    name: str
    file: str
    status: Literal["passes", "proposed", "written", "none"]
    moves: tuple[Move, ...] = ()
    diff: str = ""
