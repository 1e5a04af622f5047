"""Where an object in one posture breaks none of the rules that need no route."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import shapely

from ....specs.layout_rules import Rules
from ..collisions import door_band, leaf_of
from ..plane import Piece, Segment, Shape, dot, flat, heading, normal, opposite, points_of, stepped, strip, yaw_of
from ..world import FLOOR_COVERING, Body, World
from .offsets import (
    common,
    inside,
    moved,
    nearest,
    overlapping,
    pieces_of,
    solid,
    touching,
    wedge,
    within,
)
from .postures import Load, Posture

ROUNDING = 0.0008  # How far writing a place in millimetres can move it.
_FARTHEST = 10  # Metres that an object is taken from the nearest place in its room.
_SQUARE = math.cos(math.radians(1))


def vacancy(load: Load, posture: Posture, agents: list[Rules]) -> Shape:
    # An object that fits a niche exactly has room only thanks to the tolerance.
    slack = min(0.001, *(rules.tolerance for rules in agents)) - ROUNDING
    gap = max(ROUNDING, min(rules.anchor_gap for rules in agents) - ROUNDING)
    free = common(*(area for body in posture.bodies for area in _allowed(load, body, slack, gap)))
    if free.is_empty:
        return free
    free = common(free, shapely.buffer(shapely.Point(nearest(free, posture.wish)), _FARTHEST, quad_segs=2))
    banned = [np.empty(0, object)]
    for body in posture.bodies:
        x0, z0, x1, z1 = np.add(free.bounds, body.outline.bounds)
        banned += _banned(load, body, shapely.box(x0, z0, x1, z1))
    return solid(free.difference(shapely.union_all(shapely.buffer(np.concatenate(banned), -slack, join_style="mitre"))))


def natural(load: Load, posture: Posture, agents: list[Rules]) -> list[Shape]:
    """What no rule asks for, but anyone would expect: its back flat to its wall, and all of it on what holds it."""
    areas, gap = [], min(rules.anchor_gap for rules in agents)
    for before, body in zip(load.bodies, posture.bodies, strict=True):
        if "wall" in body.spec.anchors:
            areas.append(shapely.union_all(list(_against_walls(load, before, body, gap))))
        supports = [load.world.bodies[name] for name in body.spec.anchors if name in load.world.bodies]
        for support in filter(None, supports or [load.support_of(before)]):
            if support.name not in load.absent and body.bottom >= support.top - gap:
                whole = inside(support.outline, pieces_of(body))
                areas.append(moved(support.outline, opposite(flat(body.centre))) if whole.is_empty else whole)
    return areas


def _against_walls(load: Load, before: Body, body: Body, gap: float) -> Iterator[Shape]:
    """A wall behind it, or one that it stood squarely against already."""
    front = heading((0, 0), body.front)
    for wall in _walls(load, body):
        apart, facing = before.outline.distance(shapely.LineString(wall)), dot(normal(heading(*wall)), front)
        is_square = max(abs(facing), abs(dot(heading(*wall), front))) > _SQUARE
        if facing > _SQUARE or (is_square and apart <= gap and math.dist(body.front, before.front) < 1e-6):
            yield within([wall], pieces_of(body), (apart if apart <= gap else 0) + ROUNDING / 2)


def _floors(load: Load, body: Body) -> list[Shape]:
    """An object with no room among its ancestors may also go next door."""
    house, room = load.world.house, load.world.room_of(load.world.bodies[body.name])
    has_home = any(node.name in house.rooms for node in load.world.lineage(body.name))
    rooms = [room] if has_home else [room, *(r for r in house.rooms_near(room.floor, 1) if abs(r.y - room.y) < 0.001)]
    return [space.floor for space in dict.fromkeys(house.spaces[room] for room in rooms)]


def _walls(load: Load, body: Body) -> list[Segment]:
    house = load.world.house
    rooms = house.spaces[load.world.room_of(load.world.bodies[body.name])].rooms
    return [wall for room in rooms for wall in house.walls[room]]


def _allowed(load: Load, body: Body, slack: float, gap: float) -> Iterator[Shape]:
    """Sets of offsets that it must be in, all at once."""
    world, pieces = load.world, pieces_of(body)
    depth = max(slack, body.spec.embed - ROUNDING)
    yield shapely.union_all([inside(floor.buffer(depth, join_style="bevel"), pieces) for floor in _floors(load, body)])
    if zone := world.zone_of(body):
        yield inside(world.house.zones[zone][1].buffer(slack, join_style="bevel"), pieces)
    if "wall" in body.spec.anchors and (walls := _walls(load, body)):
        yield within(walls, pieces, gap)
    for other in (other for other in world.listed if other.name not in load.absent):
        if other.name in body.spec.anchors or body.name in other.spec.anchors:
            yield within(pieces_of(other), pieces, gap)
    for pair in (pair for pair in world.layout.constraints if body.name in (pair.first, pair.second)):
        if (other := world.bodies[pair.second if pair.first == body.name else pair.first]).name in load.absent:
            continue
        if pair.most is not None:
            yield within(pieces_of(other), pieces, max(pair.most - ROUNDING, ROUNDING))
        if pair.facing is not None and pair.facing < 179:
            yaw = yaw_of(body.front) + 180 if pair.first == body.name else yaw_of(other.front)
            cone = wedge(flat(other.centre), yaw, max(pair.facing - 0.1, 0.01), 1000)
            yield moved(cone, opposite(flat(body.centre)))


def _banned(load: Load, body: Body, reach: Shape) -> Iterator[Shape]:
    """Arrays of sets of offsets that it must stay out of."""
    world = load.world
    for pair in (pair for pair in world.layout.constraints if pair.least and body.name in (pair.first, pair.second)):
        if (other := world.bodies[pair.second if pair.first == body.name else pair.first]).name not in load.absent:
            distance = 1.003 * (pair.least or 0) + 0.001  # A buffer's chords cut into its arcs.
            yield shapely.buffer(touching(pieces_of(other), pieces_of(body)), distance, quad_segs=16)
    if not body.spec.solid:
        return
    if world.is_obstacle(body):
        for other in load.others_near(reach):
            low, high = max(body.bottom, other.bottom), min(body.top, other.top)
            if high - low > 0.001 and world.is_obstacle(other) and not world.may_overlap(body, other):
                yield touching(pieces_of(other, low, high), pieces_of(body, low, high))
    for area, low, high in _kept_free(world, reach):
        yield touching([area], pieces_of(body, low, high))
    for name, (room, area) in world.house.zones.items():
        if world.layout.zones[name].clear and name != world.zone_of(body):
            yield overlapping(area, pieces_of(body, room.y + FLOOR_COVERING + 1e-6, room.ceiling))


def _kept_free(world: World, reach: Shape) -> Iterator[tuple[Piece, float, float]]:
    """By doors, windows and flights: each an area, between two heights."""
    house, rooms = world.house, set(world.house.rooms_near(reach, 1))
    for door in (door for door in house.doors.values() if door.room in rooms):
        band = door_band(door, 0.001)
        if door.spec.swing != "none":
            hinge, wide_open = leaf_of(door)
            halfway = stepped(heading(hinge, door.edge[door.spec.hinge != "to"]), wide_open, 1)
            yield points_of(wedge(hinge, yaw_of(halfway), 45, door.width * 1.0022)), *band
        if door.spec.clearance:
            yield points_of(strip(door.edge, door.inward, door.spec.clearance)), *band
    for window in (window for window in house.windows.values() if window.room in rooms and window.spec.clearance):
        area = strip(window.edge, window.inward, window.spec.clearance)
        yield points_of(area), window.bottom + 0.001, window.top - 0.001
    for flight in house.flights.values():
        for one, other in pairwise(flight.ribs):
            yield [*one.ends, *other.ends], flight.rooms[0].y + FLOOR_COVERING, flight.rooms[1].y + 2
