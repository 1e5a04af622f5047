"""Doors, windows and open plans in world space: where each cuts a wall, and what it leads to."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import shapely

from ...specs.layout import OpeningSpec, Pair
from .plane import HAIR, Point2, Segment, along, between, dot, heading, in_plan, metres, normal, stepped
from .rooms import SLIVER, Room, Stretch, stretches
from .rules import BAD_GEOMETRY

ON_WALL = 0.02  # Typed coordinates are rounded, so a door on a slanted wall is never quite on it.
THICKEST_WALL = 0.5
_DEEPEST_OVERLAP = 0.05  # Of two floors that are meant only to meet.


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
        inward = -inward[0], -inward[1]
    bottom = room.y + spec.sill * room.matrix[5]
    top = room.ceiling if spec.height is None else bottom + spec.height * room.matrix[5]
    return Opening(spec, spec.name, room, edge, inward, bottom, top, cuts)


def on_wall(room: Room, line: Segment) -> list[Stretch]:
    return stretches(room, line, normal(heading(*line)), -ON_WALL, ON_WALL)


def passages_through(door: Opening, nearby: Sequence[Room]) -> list[Passage]:
    """One for each room that lies beyond the door, and none if it leads outside."""
    outward = -door.inward[0], -door.inward[1]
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
        for cut in _facing(other, (start, end), normal((-direction[0], -direction[1]))):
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
    x, z = across = normal(heading(*jamb))
    return across if along(between(*passage.edge), between(*jamb), across) > 0 else (-x, -z)


def _facing(room: Room, line: Segment, outward: Point2) -> list[Stretch]:
    found = stretches(room, line, outward, -_DEEPEST_OVERLAP, THICKEST_WALL)
    return [stretch for stretch in found if dot(stretch.inward, outward) > 0]


def share_a_level(one: Room, other: Room) -> bool:
    return abs(one.y - other.y) <= min(room.ceiling - room.y for room in (one, other)) / 2
