"""A layout as it is written: in local coordinates, with every name known to refer to something."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from .document import Located, Span, Table

Point2 = tuple[float, float]
Point3 = tuple[float, float, float]
Agents = frozenset[str] | None  # The names of the rules that something is judged for. None is all of them.

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}


@dataclass(frozen=True, slots=True)
class Part(Located):
    name: str
    span: Span
    table: Table


@dataclass(frozen=True, slots=True)
class Transform:
    position: Point3 = (0.0, 0.0, 0.0)
    yaw: float = 0.0
    rotation: tuple[float, ...] | None = None  # In place of `yaw`.
    scale: Point3 = (1.0, 1.0, 1.0)
    matrix: tuple[float, ...] | None = None  # Column-major, in place of all the rest.


@dataclass(frozen=True, slots=True)
class Node(Part):
    """A group, and what rooms and placements have in common with one."""

    parent: str | None
    transform: Transform
    zone: str | None
    fixed: bool


@dataclass(frozen=True, slots=True)
class RoomSpec(Node):
    floor: tuple[Point2, ...]
    height: float
    agents: Agents


@dataclass(frozen=True, slots=True)
class SlotSpec(Part):
    """Its name is `placement.slot`. It has either a `foot` or an `area`."""

    foot: Point2 | None
    tolerance: float
    area: tuple[Point2, ...] | None
    side: str | None
    facing: float | None
    touch: Point3 | None
    reach: float | None
    required: bool
    agents: Agents


@dataclass(frozen=True, slots=True)
class Placement(Node):
    size: Point3 | None
    asset: Path | None  # Its shape too, if there is no `size`.
    unit: float  # Metres in one of the asset's units.
    solid: bool
    overlaps: tuple[str, ...]
    embed: float
    anchors: tuple[str, ...]
    slots: tuple[SlotSpec, ...]


@dataclass(frozen=True, slots=True)
class OpeningSpec(Part):
    """A door, or a window."""

    room: str
    start: Point2
    end: Point2
    sill: float
    height: float | None
    clearance: float
    swing: str
    hinge: str
    agents: Agents


@dataclass(frozen=True, slots=True)
class Spot(Part):
    room: str
    at: Point2


@dataclass(frozen=True, slots=True)
class Arrival(Part):
    """The `to` of a flight. A spiral's `angle` may stand in for its `at`."""

    room: str
    at: Point2 | None


@dataclass(frozen=True, slots=True)
class Spiral:
    centre: Point2
    is_clockwise: bool  # Seen from above, on the way from `from` to `to`.
    angle: float | None  # In degrees.


@dataclass(frozen=True, slots=True)
class FlightSpec(Part):
    """Stairs, or a ramp."""

    is_ramp: bool
    start: Spot
    end: Arrival
    width: float
    well: float | None
    steps: int | None
    via: tuple[Point2, ...]  # Like a spiral's centre, in the coordinates of the room that it starts in.
    winders: int | None  # At each corner, in place of a landing.
    spiral: Spiral | None
    agents: Agents


@dataclass(frozen=True, slots=True)
class ZoneSpec(Part):
    room: str
    area: tuple[Point2, ...]
    clear: bool


@dataclass(frozen=True, slots=True)
class Pair(Located):
    """Two names: the ends of a pathway, two rooms that are open to each other, or two placements in a constraint."""

    span: Span
    first: str
    second: str
    agents: Agents = None
    least: float | None = None
    most: float | None = None
    facing: float | None = None


@dataclass(frozen=True)
class Layout:
    """Every mapping is in order of name, so the order of keys never matters."""

    name: str
    path: Path
    root: Path
    table: Table
    nodes: Mapping[str, Node]  # Rooms, groups and placements. Here parents come first.
    doors: Mapping[str, OpeningSpec]
    windows: Mapping[str, OpeningSpec]
    flights: Mapping[str, FlightSpec]
    points: Mapping[str, Spot]
    zones: Mapping[str, ZoneSpec]
    open: tuple[Pair, ...]
    pathways: tuple[Pair, ...]
    constraints: tuple[Pair, ...]
    entry: str | None

    @property
    def rooms(self) -> list[RoomSpec]:
        return sorted((node for node in self.nodes.values() if isinstance(node, RoomSpec)), key=lambda room: room.name)

    @property
    def placements(self) -> list[Placement]:
        return sorted((node for node in self.nodes.values() if isinstance(node, Placement)), key=lambda p: p.name)
