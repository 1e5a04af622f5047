"""A house's floors and walls as surfaces in world space, for conversions to build on."""

import math
from collections.abc import Iterator
from itertools import pairwise

import shapely

from .house import House
from .plane import HAIR, Segment, Shape, along, heading, hulls, normal, stepped
from .rooms import ON_WALL, Room

Panel = tuple[Segment, float, float]  # An upright rectangle, with the heights of its bottom and its top.
SLIVER = 1e-4


def floors_of(house: House) -> dict[Room, list[Shape]]:
    """Each room's own, with its stairwells cut out, and then those in the thickness of its walls."""
    floors = {room: [without_wells(house, room.floor, room.y)] for room in house.rooms.values()}
    for passage, threshold in zip(house.passages, hulls([each.footprint for each in house.passages]), strict=True):
        if threshold.area > SLIVER:
            floors[passage.rooms[0]].append(threshold)
    return floors


def without_wells(house: House, area: Shape, y: float) -> Shape:
    """A well goes through all that lies between its flight's two floors."""
    for flight in house.flights.values():
        lower, upper = flight.rooms
        if flight.well and (lower.y < y <= upper.y + HAIR or y == upper.y) and area.intersects(flight.well_area):
            area = shapely.difference(area, flight.well_area)
    return area


def walls_of(house: House, with_windows: bool) -> dict[Room, list[Panel]]:
    doorways: dict[Room, list[Panel]] = {room: [] for room in house.rooms.values()}
    windows: dict[Room, list[Panel]] = {room: [] for room in doorways}
    inner = [(passage.door, passage.cuts) for passage in house.passages if passage.door]
    for door, cuts in (*((door, door.cuts) for door in house.outside_doors), *inner):
        for cut in cuts:
            doorways[cut.room].append((cut.ends, door.bottom, door.top))
    for window in house.windows.values() if with_windows else ():
        windows[window.room] += [(cut.ends, window.bottom, window.top) for cut in window.cuts]
    walls = {}
    for room, holes in doorways.items():
        # The house's walls already stop at doorways, so those are walled anew, around their doors.
        lines = *house.walls[room], *dict.fromkeys(line for line, _, _ in holes)
        walls[room] = [panel for line in lines for panel in _around(line, room, holes + windows[room])]
    return walls


def _around(line: Segment, room: Room, holes: list[Panel]) -> Iterator[Panel]:
    """The rectangles that are left of a wall."""
    start, direction, length = line[0], heading(*line), math.dist(*line)
    spans = [
        (*sorted(min(max(along(end, start, direction), 0), length) for end in ends), bottom, top)
        for ends, bottom, top in holes
        if all(abs(along(end, start, normal(direction))) <= ON_WALL for end in ends)
    ]
    for left, right in pairwise(sorted({0, length, *(at for span in spans for at in span[:2])})):
        if right - left > SLIVER:
            gaps = sorted((bottom, top) for opens, closes, bottom, top in spans if opens < (left + right) / 2 < closes)
            reached = room.y
            for bottom, top in (*gaps, (room.ceiling, room.ceiling)):
                if (below := min(bottom, room.ceiling)) - reached > SLIVER:
                    yield (stepped(start, direction, left), stepped(start, direction, right)), reached, below
                reached = max(reached, top)
