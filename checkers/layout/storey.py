"""Rooms that one agent can walk between without stairs, all that is in its way there, and the ways across them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise, product
from typing import NamedTuple

import shapely

from ...specs.layout_rules import Agent, Rules
from .house import joined
from .plane import (
    HAIR,
    Piece,
    Point2,
    Segment,
    along,
    between,
    dot,
    heading,
    points_of,
    shared_length,
)
from .rooms import ON_WALL, SLIVER, Opening, Passage, Room
from .stairs import Flight
from .walking.gap import Gap, long_pinches, narrowest_gap
from .walking.obstacles import LEEWAY, End, Gate, Obstacles, gates_of, has_room, places, roomiest_points
from .walking.path import Pathfinder
from .world import World

_MOST_KEPT = 16  # Sets of open gates and shut pinches, whose searches later routes may share.


class Leg(NamedTuple):
    gap: Gap
    needed: float
    path: list[Point2] | None = None

    @property
    def is_open(self) -> bool:
        return self.gap.width >= self.needed - LEEWAY


@dataclass(eq=False)
class Storey:
    rooms: list[Room]
    rules: Rules
    obstacles: Obstacles
    doors: dict[str, End]  # Those that lead outside.
    landings: dict[tuple[Flight, int], End]  # A flight's bottom is 0, and its top 1.
    doorways: list[Passage]

    def __post_init__(self) -> None:
        self._pathfinder, self._shut = lru_cache(_MOST_KEPT)(Pathfinder), lru_cache(_MOST_KEPT)(_shut)

    def leg(self, start: End, goal: End, with_path: bool = True) -> Leg:
        obstacles, diameter = self.obstacles, 2 * self.rules.agent.radius
        leg = Leg(self._named(narrowest_gap(obstacles, start, goal)), diameter)
        while leg.is_open and (with_path or self._pinches):
            path = self._path(obstacles, start, goal)
            crossed = [self._pinches[i] for i in sorted(self._pinch_tree.query(shapely.LineString(path), "crosses"))]
            if not crossed:
                return leg._replace(path=path)
            # Closed one at a time, so that the one to blame is one that cannot be avoided.
            pinch = min(crossed, key=lambda pinch: pinch.width)
            obstacles = self._shut(obstacles, pinch)
            if narrowest_gap(obstacles, start, goal).width < diameter - LEEWAY:
                return Leg(self._named(pinch), self.rules.route_width)
        return leg

    def height_at(self, point: Point2) -> float:
        if len(self._heights) == 1:
            return self.rooms[0].y
        return self.room_at(point).y

    def room_at(self, point: Point2) -> Room:
        at = shapely.Point(point)
        reach = at.distance(self.rooms[int(self._floor_tree.nearest(at))].floor) + LEEWAY
        near = [self.rooms[index] for index in sorted(self._floor_tree.query(at, "dwithin", reach))]
        return min(near, key=lambda room: (round(at.distance(room.floor), 7), round(room.floor.area, 6)))

    def _path(self, obstacles: Obstacles, start: End, goal: End) -> list[Point2]:
        pathfinder = self._pathfinder(obstacles, self.rules.agent.radius, gates_of(start, goal))
        for first in self._footholds(obstacles, start, goal):
            for last in self._footholds(obstacles, goal, start):
                if path := pathfinder.path(start._replace(at=first), last):
                    return path
        raise AssertionError(f"no path was found from {start.name} to {goal.name}, though the way is wide enough")

    def _footholds(self, obstacles: Obstacles, end: End, other: End) -> Iterator[Point2]:
        """A threshold is crossed in the middle, or as near to that as there is room."""
        radius = self.rules.agent.radius
        if not end.gate or has_room(obstacles, end.at, radius, end, other):
            yield end.at
        if end.gate:
            yield from places(obstacles, shapely.LineString(end.gate.edge), end.at, radius, end, other)
            peaks = roomiest_points(obstacles, end, end, other)
            yield from (at for at in peaks if has_room(obstacles, at, radius, end, other))

    def _named(self, gap: Gap) -> Gap:
        """A gap between the two sides of one doorway goes by the door's name."""
        for passage in self._doorways_between.get(gap.between, ()):
            if passage.door and gap.width > 0:
                sides = shapely.multilinestrings(passage.jambs or [passage.edge])
                if shapely.dwithin(shapely.points(gap.ends), sides, LEEWAY).all():
                    return gap._replace(between=(passage.door.name, passage.door.name))
        return gap

    @cached_property
    def _floor_tree(self) -> shapely.STRtree:
        return shapely.STRtree([room.floor for room in self.rooms])

    @cached_property
    def _doorways_between(self) -> dict[tuple[str, ...], list[Passage]]:
        """By the names of the walls at the two sides."""
        found = defaultdict(list)
        for passage in self.doorways:
            for names in product([room.name for room in passage.rooms], repeat=2):
                found[names].append(passage)
        return found

    @cached_property
    def _pinch_tree(self) -> shapely.STRtree:
        return shapely.STRtree([shapely.LineString(pinch.ends) for pinch in self._pinches])

    @cached_property
    def _heights(self) -> set[float]:
        return {room.y for room in self.rooms}

    @cached_property
    def _pinches(self) -> list[Gap]:
        diameter, rules = 2 * self.rules.agent.radius, self.rules
        if rules.route_width <= diameter:
            return []
        gates = set(gates_of(*self.doors.values(), *self.landings.values()))
        return long_pinches(self.obstacles, diameter, rules.route_width, rules.pinch, gates)


def _shut(obstacles: Obstacles, pinch: Gap) -> Obstacles:
    return Obstacles([*obstacles.pieces, pinch.ends], [*obstacles.names, pinch.between[0]])


class Threshold(NamedTuple):
    name: str
    edge: Segment
    inward: Point2
    is_usable: bool = True


def whole_doorway(door: Opening, doors: Sequence[Opening]) -> Segment:
    """Its edge, with those of the doors that leave no wall between, as the two leaves of a double door do."""
    edge, waiting = door.edge, [other for other in doors if other is not door]
    while joining := [other for other in waiting if shared_length(edge, other.edge, ON_WALL) > -SLIVER]:
        waiting = [other for other in waiting if other not in joining]
        ends = [*edge, *(end for other in joining for end in other.edge)]
        ends.sort(key=lambda end: along(end, door.edge[0], heading(*door.edge)))
        edge = ends[0], ends[-1]
    return edge


def gate_at(own: Threshold, thresholds: Sequence[Threshold], first_piece: int) -> Gate:
    """The thresholds are pieces, in order from `first_piece`. A ramp up to the front door is no wall across it."""

    def opens_too(other: Threshold) -> bool:
        is_in_line = dot(own.inward, other.inward) > 0 and shared_length(own.edge, other.edge, ON_WALL) > SLIVER
        return other is own or (other.is_usable and is_in_line)

    pieces = frozenset(piece for piece, other in enumerate(thresholds, first_piece) if opens_too(other))
    return Gate(pieces, own.edge, own.inward)


def is_passable(passage: Passage, agent: Agent) -> bool:
    low, high = sorted(room.y for room in passage.rooms)
    overhead = min(*(room.ceiling for room in passage.rooms), passage.door.top if passage.door else math.inf)
    return high - low <= agent.step + HAIR and overhead - high >= agent.height - HAIR


def walkable_sets(world: World, agent: Agent) -> list[list[Room]]:
    return joined(world.house.rooms.values(), (p for p in world.house.passages if is_passable(p, agent)))


def storey_of(world: World, rooms: list[Room], rules: Rules) -> Storey:
    house, agent, members = world.house, rules.agent, set(rooms)
    obstacles = Obstacles([], [])

    def add(name: str, *pieces: Piece) -> None:
        obstacles.pieces.extend(pieces)
        obstacles.names.extend([name] * len(pieces))

    for room in rooms:
        add(room.name, *house.walls[room])
    doors = [door for door in house.outside_doors if door.room in members]
    flight_ends = [(flight, end) for flight in house.flights.values() for end in (0, 1) if flight.rooms[end] in members]
    usable = [door for door in doors if door.admits(agent.height)]
    thresholds = [Threshold(door.name, whole_doorway(door, usable), door.inward, door in usable) for door in doors]
    thresholds += [Threshold(flight.name, flight.edges[end], flight.away(end)) for flight, end in flight_ends]
    gates = [gate_at(threshold, thresholds, len(obstacles.pieces)) for threshold in thresholds]
    exits = {door.name: End(door.name, between(*door.edge), gate) for door, gate in zip(doors, gates, strict=False)}
    landings = {
        (flight, end): End(flight.name, between(*gate.edge), gate)
        for (flight, end), gate in zip(flight_ends, gates[len(doors) :], strict=True)
    }
    for threshold in thresholds:
        add(threshold.name, threshold.edge)
    for flight, end in flight_ends:
        add(flight.name, *_railings(world, flight, end, agent))
    passages = [passage for passage in house.passages if not members.isdisjoint(passage.rooms)]
    for passage in (passage for passage in passages if not is_passable(passage, agent)):
        for room in members.intersection(passage.rooms):
            add(passage.door.name if passage.door else room.name, *_closed(world, passage, room))
    for room in rooms:
        for other, pieces in _intruding(world, room, members, agent):
            add(other.name, *pieces)
    for name, pieces in _furniture(world, rooms, agent):
        add(name, *pieces)
    return Storey(rooms, rules, obstacles, exits, landings, passages)


def _railings(world: World, flight: Flight, end: int, agent: Agent) -> list[Piece]:
    """The shut sides of the flight on its lower floor, or of its well on the upper."""
    ribs = flight.ribs_from(end, max(flight.well if end else flight.shut_run(agent.height), 0.01))
    left, right = zip(*(rib.ends for rib in ribs), strict=True)
    # In a stairwell, one turning flight starts over the foot of another, and arrives under its head.
    far = [ribs[-1].ends] if flight.is_straight else _but_for_flights(world, flight.rooms[end], [ribs[-1].ends])
    return [*pairwise(left), *far, *pairwise(right)]


def _closed(world: World, passage: Passage, room: Room) -> list[Piece]:
    """What shuts a passage on one room's side, but for where a flight lands in it."""
    return _but_for_flights(world, room, [cut.ends for cut in passage.cuts if cut.room is room] or [passage.edge])


def _but_for_flights(world: World, room: Room, edges: list[Segment]) -> list[Piece]:
    """What is left of some edges, where no flight lands in the room."""
    landings = [f.edges[end] for f in world.house.flights.values() for end in (0, 1) if f.rooms[end] is room]
    if not landings:
        return list(edges)
    taken = shapely.buffer(shapely.multilinestrings(landings), 1e-4, cap_style="flat")
    rest = shapely.get_parts(shapely.difference(shapely.multilinestrings(edges), taken))
    return [points_of(part) for part in rest if part.length > 1e-4]


def _intruding(world: World, room: Room, members: set[Room], agent: Agent) -> Iterator[tuple[Room, list[Piece]]]:
    """The rooms that take up space in this one: a platform, a low gallery, or itself if its ceiling is too low."""
    low, high = room.y + agent.step, room.y + agent.height
    others = world.house.rooms_near(room.floor) if len(members) < len(world.house.rooms) else []
    others = [o for o in others if o not in members and o.y < high - HAIR and o.ceiling > low]
    for other in [*others, room] if room.ceiling < high - HAIR else others:
        if shapely.intersection(room.floor, other.floor).area > 1e-6:
            if other is room or other.y > low:
                triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(other.floor))
                yield other, [points_of(triangle) for triangle in triangles]
            else:
                yield other, list(other.edges)


def _furniture(world: World, rooms: list[Room], agent: Agent) -> Iterator[tuple[str, list[Piece]]]:
    """An object that spans floors of several heights blocks what it would on any of them."""
    if len(world.house.rooms) == 1:
        bands = dict.fromkeys(world.listed, (rooms[0].y, rooms[0].y))
    else:
        bands = {}
        for room in rooms:
            for body in world.bodies_near(room.floor, 0.25):
                lowest, highest = bands.get(body, (room.y, room.y))
                bands[body] = min(lowest, room.y), max(highest, room.y)
    for body, (lowest, highest) in bands.items():
        if body.spec.solid:
            yield body.name, body.pieces(lowest + agent.step, highest + agent.height)
