"""Rooms in world space, with their doors, windows and open plans: where each cuts a wall, and what it leads to."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import shapely

from ...geometry.transforms import Matrix
from ...report.diagnostic import Place
from ...specs.layout import OpeningSpec, Pair, RoomSpec
from .plane import (
    HAIR,
    Point2,
    Segment,
    Shape,
    along,
    between,
    dot,
    heading,
    in_plan,
    metres,
    normal,
    opposite,
    points_of,
    stepped,
)
from .rules import BAD_GEOMETRY

_PARALLEL = math.cos(math.radians(25))
SLIVER = 1e-5  # A shorter piece of wall is rounding error, and would block an opening.
ON_WALL = 0.02  # Typed coordinates are rounded, so a door on a slanted wall is never quite on it.
THICKEST_WALL = 0.5
_DEEPEST_OVERLAP = 0.05  # Of two floors that are meant only to meet.


@dataclass(frozen=True, eq=False)
class Room:
    spec: RoomSpec
    name: str
    matrix: Matrix
    floor: Shape
    edges: list[Segment]  # The room is on each one's `normal` side.
    y: float
    ceiling: float

    def local(self, point: Point2) -> Point2:
        """In the coordinates of its `floor`."""
        a, _, b, x, _, _, _, _, c, _, d, z = self.matrix
        x, z, determinant = point[0] - x, point[1] - z, a * d - b * c
        return (d * x - b * z) / determinant, (a * z - c * x) / determinant

    def edges_near(self, line: Segment, distance: float) -> Sequence[int]:
        if len(self.edges) < 32:
            return range(len(self.edges))
        return sorted(self._edge_tree.query(shapely.LineString(line), "dwithin", distance).tolist())

    @cached_property
    def _edge_tree(self) -> shapely.STRtree:
        return shapely.STRtree(shapely.linestrings(self.edges))  # pyright: ignore[reportArgumentType]


class Stretch(NamedTuple):
    """Part of one of a room's edges, which lies beside some line."""

    span: tuple[float, float]  # In metres along that line.
    ends: Segment  # In the line's direction.
    room: Room
    edge: int

    @property
    def length(self) -> float:
        return self.span[1] - self.span[0]

    @property
    def inward(self) -> Point2:
        return normal(heading(*self.room.edges[self.edge]))


def polygon(matrix: Matrix, points: Sequence[Point2], what: str, place: Place) -> Shape:
    """It is judged as typed, because turning a polygon that touches itself can pull it apart or cross it."""
    if not shapely.is_valid(local := shapely.Polygon(points)):
        if shapely.convex_hull(local).area == 0:
            raise BAD_GEOMETRY.error(place, f"{what} has no area")
        where = shapely.is_valid_reason(local).partition("[")[2].rstrip("]").replace(" ", ", ")
        raise BAD_GEOMETRY.error(place, f"{what} crosses itself at [{where}]", help="List its corners in order.")
    return shapely.Polygon([in_plan(matrix, point) for point in points])


def room_of(spec: RoomSpec, matrix: Matrix) -> Room:
    lean = max(abs(matrix[index]) for index in (1, 4, 6, 9))
    if lean > 1e-6 * matrix[5] or matrix[5] <= 0:
        advice = "Turn and shear a room only in plan. For a slope, use `ramps`."
        raise BAD_GEOMETRY.error(spec.place, f"`{spec.name}` does not stand upright", subjects=[spec.name], help=advice)
    floor = polygon(matrix, spec.floor, f"the floor of `{spec.name}`", spec.table.key_place("floor"))
    ring = points_of(floor)[:: 1 if shapely.is_ccw(floor.exterior) else -1]
    edges = [edge for edge in pairwise(ring) if math.dist(*edge) > HAIR]
    floor = floor if floor.is_valid else shapely.make_valid(floor, method="structure", keep_collapsed=False)
    return Room(spec, spec.name, matrix, floor, edges, matrix[7], matrix[7] + spec.height * matrix[5])


def located(name: str, at: Point2, room: Room, place: Place) -> Point2:
    """A point of the room, in world space."""
    point = in_plan(room.matrix, at)
    if (away := shapely.distance(shapely.Point(point), room.floor)) > ON_WALL:
        message = f"`{name}` is {metres(away)} outside `{room.name}`"
        advice = "`at` is in the same coordinates as the room's `floor`."
        raise BAD_GEOMETRY.error(place, message, subjects=[name, room.name], help=advice)
    return point


def stretches(room: Room, line: Segment, side: Point2, near: float, far: float) -> list[Stretch]:
    """The room's walls that run along `line`, between `near` and `far` toward `side`. In order along it."""
    origin, direction, length = line[0], heading(*line), math.dist(*line)
    found = []
    for index in room.edges_near(line, max(-near, far) + SLIVER):
        start, end = room.edges[index]
        slant = dot(heading(start, end), direction)
        if abs(slant) < _PARALLEL:
            continue
        start, end = (start, end) if slant > 0 else (end, start)
        first, last = _clip((0, 1), along(start, origin, direction), along(end, origin, direction), 0, length)
        first, last = _clip((first, last), along(start, origin, side), along(end, origin, side), near, far)
        if (last - first) * math.dist(start, end) > SLIVER:
            ends = between(start, end, first), between(start, end, last)
            span = along(ends[0], origin, direction), along(ends[1], origin, direction)
            found.append(Stretch(span, ends, room, index))
    return sorted(found, key=lambda stretch: stretch.span)


def _clip(parts: tuple[float, float], start: float, end: float, low: float, high: float) -> tuple[float, float]:
    """Narrows `parts` to where a value that runs from `start` to `end` is between `low` and `high`."""
    if abs(end - start) < HAIR:
        return parts if low - HAIR <= start <= high + HAIR else (1, 0)
    first, last = sorted((bound - start) / (end - start) for bound in (low, high))
    return max(parts[0], first), min(parts[1], last)


def walls_left(room: Room, cuts: Sequence[Stretch]) -> Iterator[Segment]:
    by_edge: dict[int, list[Segment]] = {}
    for cut in cuts:
        by_edge.setdefault(cut.edge, []).append(cut.ends)
    for index, (start, end) in enumerate(room.edges):
        if index not in by_edge:
            yield start, end
            continue
        direction, reached, at = heading(start, end), 0.0, start
        holes = sorted(sorted((along(point, start, direction), point) for point in cut) for cut in by_edge[index])
        for (opens, opening), (closes, closing) in [*holes, [(math.dist(start, end), end)] * 2]:
            if opens - reached > SLIVER:
                yield at, opening
            if closes > reached:
                reached, at = closes, closing


@dataclass(frozen=True, eq=False)
class Opening:
    """A door or a window."""

    spec: OpeningSpec
    name: str
    room: Room
    edge: Segment  # From its `from` to its `to`.
    inward: Point2
    bottom: float
    top: float
    cuts: list[Stretch]

    @property
    def width(self) -> float:
        return math.dist(*self.edge)

    def admits(self, height: float) -> bool:
        return self.top - self.bottom >= height - HAIR


@dataclass(frozen=True, eq=False)
class Passage:
    """A way from one room into another, through a door or where a wall is left out."""

    door: Opening | None
    rooms: tuple[Room, Room]
    edge: Segment  # On the first room's side.
    cuts: list[Stretch]
    jambs: list[Segment]  # They close the space between the two rooms' walls.
    footprint: list[Point2]


def opening_of(spec: OpeningSpec, room: Room, noun: str) -> Opening:
    line = in_plan(room.matrix, spec.start), in_plan(room.matrix, spec.end)
    if (width := math.dist(*line)) < 0.001:
        raise BAD_GEOMETRY.error(spec.place, f"the {noun} `{spec.name}` has no width", subjects=[spec.name])
    cuts = on_wall(room, line)
    if not cuts or sum(cut.length for cut in cuts) < width - 2 * ON_WALL:
        away = max(shapely.distance(shapely.points([*line, between(*line)]), room.floor.boundary))
        advice = f"Part of it is {metres(away)} from any. `from` and `to` are in the same coordinates as the `floor`."
        message = f"the {noun} `{spec.name}` is on no wall of `{room.name}`"
        raise BAD_GEOMETRY.error(spec.place, message, subjects=[spec.name, room.name], help=advice)
    edge = cuts[0].ends[0], cuts[-1].ends[1]
    inward = normal(heading(*edge))
    if dot(inward, max(cuts, key=lambda cut: cut.length).inward) < 0:
        inward = opposite(inward)
    bottom = room.y + spec.sill * room.matrix[5]
    top = room.ceiling if spec.height is None else bottom + spec.height * room.matrix[5]
    return Opening(spec, spec.name, room, edge, inward, bottom, top, cuts)


def on_wall(room: Room, line: Segment) -> list[Stretch]:
    return stretches(room, line, normal(heading(*line)), -ON_WALL, ON_WALL)


def passages_through(door: Opening, nearby: Sequence[Room]) -> list[Passage]:
    """One for each room that lies beyond the door, and none if it leads outside."""
    outward = opposite(door.inward)
    others = [room for room in nearby if room is not door.room and share_a_level(room, door.room)]
    if not (beyond := _walls_beyond(door, others, outward)):
        outside = stepped(between(*door.edge), outward, ON_WALL)
        around = [room for room in others if shapely.contains_xy(room.floor, *outside)]
        return [Passage(door, (door.room, room), door.edge, door.cuts, [], list(door.edge)) for room in around[:1]]
    splits = [(before[-1].span[1] + after[0].span[0]) / 2 / door.width for before, after in pairwise(beyond)]
    shares = pairwise([door.edge[0], *(between(*door.edge, split) for split in splits), door.edge[1]])
    passages = []
    for edge, cuts in zip(shares, beyond, strict=True):
        outline = [edge[0], *(point for cut in cuts for point in cut.ends), edge[1]]
        jambs = list(zip(outline[::2], outline[1::2], strict=True))
        passages.append(Passage(door, (door.room, cuts[0].room), edge, door.cuts + cuts, jambs, outline))
    return passages


def _walls_beyond(door: Opening, rooms: Sequence[Room], outward: Point2) -> list[list[Stretch]]:
    """Room by room, in order along the door. A room that is behind another, or barely in the doorway, has none."""

    def takes(cuts: list[Stretch], share: float) -> bool:
        return sum(cut.length for cut in cuts) > share * door.width - SLIVER

    found = [cuts for room in rooms if takes(cuts := _facing(room, door.edge, outward), 1 / 4)]
    found.sort(key=lambda cuts: (not takes(cuts, 1 / 2), round(along(cuts[0].ends[0], door.edge[0], outward), 6)))
    kept: list[list[Stretch]] = []
    for cuts in found:
        if all(min(cuts[-1].span[1], k[-1].span[1]) - max(cuts[0].span[0], k[0].span[0]) < SLIVER for k in kept):
            kept.append(cuts)
    return sorted(kept, key=lambda cuts: cuts[0].span)


def open_passages(pair: Pair, room: Room, other: Room) -> list[Passage]:
    passages = list(_shared_walls(room, other)) if room is not other and share_a_level(room, other) else []
    if not passages:
        message = f"`{room.name}` and `{other.name}` share no wall, so there is none to open"
        advice = f"Their walls must run along each other within {metres(THICKEST_WALL)}, at one level."
        raise BAD_GEOMETRY.error(pair.place, message, subjects=[room.name, other.name], help=advice)
    return passages


def _shared_walls(room: Room, other: Room) -> Iterator[Passage]:
    for index, (start, end) in enumerate(room.edges):
        direction = heading(start, end)
        for cut in _facing(other, (start, end), normal(opposite(direction))):
            edge = stepped(start, direction, cut.span[0]), stepped(start, direction, cut.span[1])
            cuts, jambs = [Stretch(cut.span, edge, room, index), cut], list(zip(edge, cut.ends, strict=True))
            yield Passage(None, (room, other), edge, cuts, jambs, [*edge, *cut.ends])


def standing_jambs(passages: Sequence[Passage]) -> list[tuple[Room, Segment]]:
    """Where two passages meet side by side, each has a jamb there, and neither stands."""
    jambs = [(p, jamb) for p in passages for jamb in p.jambs if math.dist(*jamb) > SLIVER]
    if not jambs:
        return []
    middles = shapely.points([between(*jamb) for _, jamb in jambs])
    pairs = shapely.STRtree(middles).query(middles, "dwithin", ON_WALL).T.tolist()  # pyright: ignore
    sides = [_side_of(jamb, passage) for passage, jamb in jambs]
    fallen = {a for a, b in pairs if dot(sides[a], sides[b]) < 0}
    return [(passage.rooms[0], jamb) for index, (passage, jamb) in enumerate(jambs) if index not in fallen]


def _side_of(jamb: Segment, passage: Passage) -> Point2:
    """The direction from a jamb into its passage."""
    across = normal(heading(*jamb))
    return across if along(between(*passage.edge), between(*jamb), across) > 0 else opposite(across)


def _facing(room: Room, line: Segment, outward: Point2) -> list[Stretch]:
    found = stretches(room, line, outward, -_DEEPEST_OVERLAP, THICKEST_WALL)
    return [stretch for stretch in found if dot(stretch.inward, outward) > 0]


def share_a_level(one: Room, other: Room) -> bool:
    return abs(one.y - other.y) <= min(room.ceiling - room.y for room in (one, other)) / 2
