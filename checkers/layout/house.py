"""The building in world space: all of a layout that does not change when its furniture moves."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import shapely

from ...geometry.transforms import Matrix
from ...report.diagnostic import Diagnostic, InputError
from ...specs.layout import Layout
from .plane import Point2, Segment, Shape, hulls, shared_length, union
from .rooms import (
    ON_WALL,
    THICKEST_WALL,
    Opening,
    Passage,
    Room,
    Stretch,
    located,
    on_wall,
    open_passages,
    opening_of,
    passages_through,
    polygon,
    room_of,
    share_a_level,
    standing_jambs,
    walls_left,
)
from .stairs import Flight, flight_of

K = TypeVar("K")
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Space:
    """Rooms that are open to each other."""

    rooms: list[Room]
    floor: Shape


@dataclass(frozen=True)
class House:
    rooms: Mapping[str, Room]
    doors: Mapping[str, Opening]
    windows: Mapping[str, Opening]
    flights: Mapping[str, Flight]
    passages: list[Passage]
    walls: Mapping[Room, list[Segment]]  # With their openings cut out.
    points: Mapping[str, tuple[Room, Point2]]
    zones: Mapping[str, tuple[Room, Shape]]

    @cached_property
    def outside_doors(self) -> list[Opening]:
        inner = {passage.door for passage in self.passages}
        return [door for door in self.doors.values() if door not in inner]

    @cached_property
    def turning_flights(self) -> list[Flight]:
        return [flight for flight in self.flights.values() if not flight.is_straight]

    @cached_property
    def spaces(self) -> dict[Room, Space]:
        opened = [passage for passage in self.passages if passage.door is None]
        spaces = {}
        for rooms in joined(self.rooms.values(), opened):
            bridges = hulls([passage.footprint for passage in opened if passage.rooms[0] in rooms])
            parts = [*(room.floor for room in rooms), *(bridge for bridge in bridges if bridge.area > 1e-9)]
            spaces |= dict.fromkeys(rooms, Space(rooms, union(parts) if parts[1:] else parts[0]))
        return spaces

    def rooms_within(self, space: Space) -> list[Room]:
        """Those that stand on its floor, as a closet or a stage does."""
        return [
            other
            for other in self.rooms_near(space.floor)
            if other not in space.rooms
            and share_a_level(other, space.rooms[0])
            and other.floor.area < space.floor.area - 1e-6
            and shapely.covers(shapely.buffer(space.floor, ON_WALL), other.floor)
        ]

    def rooms_near(self, shape: Shape, distance: float = 0) -> list[Room]:
        rooms, tree = self._index
        return [rooms[index] for index in sorted(tree.query(shape, "dwithin", distance).tolist())]

    @cached_property
    def _index(self) -> tuple[list[Room], shapely.STRtree]:
        return list(self.rooms.values()), shapely.STRtree([room.floor for room in self.rooms.values()])


def joined(rooms: Iterable[Room], passages: Iterable[Passage]) -> list[list[Room]]:
    """The sets of rooms that these passages connect."""
    neighbours: dict[Room, list[Room]] = defaultdict(list)
    for one, other in (passage.rooms for passage in passages):
        neighbours[one].append(other)
        neighbours[other].append(one)
    sets, seen = [], set()
    for room in (room for room in rooms if room not in seen):
        members = [room]
        seen.add(room)
        for neighbour in (n for member in members for n in neighbours[member] if n not in seen):
            members.append(neighbour)
            seen.add(neighbour)
        sets.append(members)
    return sets


def house_of(layout: Layout, matrices: Mapping[str, Matrix]) -> House:
    faults: list[Diagnostic] = []

    def each(specs: Mapping[K, T], build: Callable[[T], object]) -> dict:
        built = {}
        for key, spec in specs.items():
            try:
                built[key] = build(spec)
            except InputError as error:
                faults.extend(error.diagnostics)
        return built

    rooms = each({spec.name: spec for spec in layout.rooms}, lambda spec: room_of(spec, matrices[spec.name]))
    if faults:
        raise InputError(*faults)
    opened = each(dict(enumerate(layout.open)), lambda pair: open_passages(pair, rooms[pair.first], rooms[pair.second]))
    by_pair = {frozenset(passages[0].rooms): passages for passages in opened.values()}
    house = House(
        rooms=rooms,
        doors=each(layout.doors, lambda spec: opening_of(spec, rooms[spec.room], "door")),
        windows=each(layout.windows, lambda spec: opening_of(spec, rooms[spec.room], "window")),
        flights=each(layout.flights, lambda spec: flight_of(spec, rooms[spec.start.room], rooms[spec.end.room])),
        passages=[passage for passages in by_pair.values() for passage in passages],
        walls=(walls := {}),
        points=each(layout.points, lambda p: (rooms[p.room], located(p.name, p.at, rooms[p.room], p.place))),
        zones=each(
            layout.zones,
            lambda z: (rooms[z.room], polygon(matrices[z.room], z.area, f"the zone `{z.name}`", z.place)),
        ),
    )
    if faults:
        raise InputError(*sorted(faults, key=lambda fault: fault.line or 0))
    for door in house.doors.values():
        nearby = house.rooms_near(shapely.LineString(door.edge), THICKEST_WALL + 1e-6)
        house.passages.extend(passages_through(door, nearby))
    walls.update(_walls(house))
    return house


def _walls(house: House) -> dict[Room, list[Segment]]:
    cuts: dict[Room, list[Stretch]] = defaultdict(list)
    for cut in (cut for part in (*house.doors.values(), *house.passages) for cut in part.cuts):
        cuts[cut.room].append(cut)
    doorways = [*house.doors.values(), *(passage for passage in house.passages if passage.door)]
    for flight in house.flights.values():
        for room, edge in zip(flight.rooms, flight.edges, strict=True):
            there = (cut.ends for doorway in doorways for cut in doorway.cuts if cut.room is room)
            if all(shared_length(edge, ends, ON_WALL) < 2 * ON_WALL for ends in there):  # A flight widens no door.
                cuts[room] += on_wall(room, edge)
    walls = {room: list(walls_left(room, cuts[room])) for room in house.rooms.values()}
    for room, jamb in standing_jambs(house.passages):
        walls[room].append(jamb)
    return walls
