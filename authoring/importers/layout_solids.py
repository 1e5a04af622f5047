"""A layout as the triangles of a level, in world space. Walls have no thickness, so every gap keeps its width."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
import shapely

from ...assets.arrays import Array
from ...checkers.layout.house import House
from ...checkers.layout.plane import Point3, Segment, Shape, lifted, opposite, points_of, shared_length, strip
from ...checkers.layout.rooms import ON_WALL, Room
from ...checkers.layout.stairs import Flight, Rib, area_of
from ...checkers.layout.surfaces import SLIVER, Panel, floors_of, walls_of, without_wells
from ...checkers.layout.world import World
from ...specs.layout_rules import Agent

Triangle = tuple[Point3, Point3, Point3]

_HANDRAIL = 1.0
_SPARE = 0.05


def solids_of(world: World, agents: Sequence[Agent]) -> dict[str, Array]:
    """By node. Walls go by their room's name, as they do in a layout's faults."""
    house, parts = world.house, defaultdict[str, list[Triangle]](list)
    walls = walls_of(house, with_windows=False)
    for room, (floor, *thresholds) in floors_of(house).items():
        for area in (_without_pits(house, room, floor), *thresholds):
            parts[f"{room.name}.floor"] += _level(area, room.y)
        ceiling = _level(without_wells(house, room.floor, room.ceiling), room.ceiling)
        parts[f"{room.name}.ceiling"] += [(a, c, b) for a, b, c in ceiling]
        panels = walls[room]
        for flight in (flight for flight in house.flights.values() if flight.footprint.intersects(room.floor)):
            panels = [part for panel in panels for part in _under(flight, panel, min(a.step for a in agents))]
        parts[room.name] += [triangle for panel in panels for triangle in _upright(*panel)]
    for passage in house.passages:
        near, far = passage.rooms
        for edge in [cut.ends for cut in passage.cuts if cut.room is far] or [passage.edge]:
            parts[f"{far.name}.floor"] += _upright(edge, *sorted((near.y, far.y)))
    for door in house.outside_doors:  # A route may end on the threshold, with half of the agent outside.
        doorstep = strip(door.edge, opposite(door.inward), max(agent.radius for agent in agents) + _SPARE)
        parts[f"{door.name}.doorstep"] += _level(without_wells(house, doorstep, door.room.y), door.room.y)
    rail = max(_HANDRAIL, *(agent.step + _SPARE for agent in agents))
    for flight in house.flights.values():
        parts[flight.name] += _flight(house, flight, rail)
    solids = {name: np.array(triangles) for name, triangles in parts.items() if triangles}
    for body in (body for body in world.listed if body.spec.solid):
        solids[body.name] = np.concatenate([solids.get(body.name, np.empty((0, 3, 3))), body.triangles])
    return solids


def _without_pits(house: House, room: Room, floor: Shape) -> Shape:
    """A room may be sunk into another's floor."""
    for inner in house.rooms_within(house.spaces[room]):
        if inner.y < room.y:
            floor = shapely.difference(floor, inner.floor)
    return floor


def _under(flight: Flight, panel: Panel, step: float) -> Iterator[Panel]:
    """A flight may run over the top of a wall, which then stops at the tread that it would stick out of."""
    line, bottom, top = shapely.LineString(panel[0]), *panel[1:]
    for tread in (tread for section in flight.sections for tread in section.treads()):
        low, high = tread[0].y, tread[-1].y
        if not flight.spec.is_ramp and bottom < low < top <= high + step and line.intersects(area := area_of(tread)):
            yield from ((side, bottom, low) for side in _segments(shapely.intersection(line, area)))
            line = shapely.difference(line, area)
    yield from ((side, bottom, top) for side in _segments(line))


def _segments(lines: Shape) -> list[Segment]:
    return [side for part in shapely.get_parts(lines) for side in pairwise(points_of(part))]


def _level(area: Shape, y: float) -> list[Triangle]:
    """They face up."""
    triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(area))
    rings = shapely.get_coordinates(shapely.orient_polygons(triangles, exterior_cw=True)).reshape(-1, 4, 2)
    return [(lifted(a, y), lifted(b, y), lifted(c, y)) for a, b, c, _ in rings.tolist()]


def _quad(a: Point3, b: Point3, c: Point3, d: Point3) -> list[Triangle]:
    return [triangle for triangle in ((a, b, c), (a, c, d)) if len({*triangle}) == 3]


def _upright(line: Segment, bottom: float, top: float) -> list[Triangle]:
    start, end = line
    return _quad(lifted(start, bottom), lifted(end, bottom), lifted(end, top), lifted(start, top))


def _flight(house: House, flight: Flight, rail: float) -> Iterator[Triangle]:
    """Each nosing is on the slope that a layout measures headroom from. Its sides are shut, as they are in a layout."""
    (lower, upper), top = flight.rooms, flight.edges[1]
    treads = [[*tread] for section in flight.sections for tread in section.treads()]
    treads[0][0], treads[-1][-1] = Rib(flight.edges[0], lower.y), Rib(top, upper.y)
    for tread in treads:
        if not flight.spec.is_ramp:
            yield from _upright(tread[-1].ends, tread[0].y, tread[-1].y)
        for foot, head in pairwise(tread):
            low, high = (foot.y, head.y) if flight.spec.is_ramp else (tread[0].y, tread[0].y)
            (a, b), (d, c) = foot.ends, head.ends
            yield from _quad(lifted(a, low), lifted(b, low), lifted(c, high), lifted(d, high))
            bottom = low if flight.spec.spiral else lower.y
            for start, end in ((a, d), (b, c)):
                corners = (start, bottom), (end, bottom), (end, high + rail), (start, low + rail)
                yield from _quad(*(lifted(*corner) for corner in corners))
    arriving = (other.edges[1] for other in house.flights.values() if other.rooms[1] is lower and other is not flight)
    if not flight.spec.spiral and all(shared_length(top, edge, ON_WALL) < SLIVER for edge in arriving):
        yield from _upright(top, lower.y, upper.y)


def obj_text(solids: Mapping[str, Array]) -> str:
    lines, count = [], 0
    for name, triangles in solids.items():
        vertices, corners = np.unique(triangles.reshape(-1, 3).round(6) + 0.0, axis=0, return_inverse=True)
        lines.append("o " + "".join(letter if letter.isprintable() and letter not in "#\\" else "_" for letter in name))
        lines += ["v {!r} {!r} {!r}".format(*vertex) for vertex in vertices.tolist()]
        lines += ["f {} {} {}".format(*face) for face in (corners.reshape(-1, 3) + count + 1).tolist()]
        count += len(vertices)
    return "\n".join(lines) + "\n"
