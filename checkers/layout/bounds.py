"""Objects against the walls, floors and ceilings of their rooms, and rooms against each other."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from ...report.diagnostic import Diagnostic
from ...specs.layout_rules import Rules
from .bodies import Body
from .house import Space
from .openings import share_a_level
from .plane import (
    HAIR,
    Point2,
    Segment,
    along,
    between,
    heading,
    lifted,
    metres,
    normal,
    overhang,
    points_of,
    stepped,
    tidied,
    tidy,
)
from .rooms import Room
from .rules import OUT_OF_BOUNDS, ROOMS_OVERLAP
from .world import World


class _Excess(NamedTuple):
    amount: float
    at: Point2
    surface: str
    room: Room


def bounds_faults(world: World, rules: Rules) -> Iterator[Diagnostic]:
    members: dict[Space, list[int]] = defaultdict(list)
    for index, body in enumerate(world.listed):
        members[world.house.spaces[world.room_of(body)]].append(index)
    for space, indices in members.items():
        shapely.prepare(padded := shapely.buffer(space.floor, rules.tolerance))
        partitions = _partitions(world, space)
        for index, is_inside in zip(indices, shapely.covers(padded, world.footprints[indices]), strict=True):
            body = world.listed[index]
            excesses = [*_past_floor_or_ceiling(world, body, space, rules), *_past_partitions(body, partitions, rules)]
            if not is_inside:
                excesses.append(_Excess(*overhang(body.outline, space.floor), "a wall", world.room_of(body)))
            worst = max(excesses, key=lambda excess: excess.amount)
            if worst.amount > max(rules.tolerance, body.spec.embed) + HAIR:
                yield _out_of_bounds(body, worst)


def _past_floor_or_ceiling(world: World, body: Body, space: Space, rules: Rules) -> Iterator[_Excess]:
    rooms = [world.room_of(body)]
    if space.rooms[1:]:
        core = shapely.buffer(body.outline, -max(rules.tolerance, body.spec.embed))
        rooms = [
            room for room in space.rooms if room.floor.intersects(body.outline if core.is_empty else core)
        ] or rooms
    at = body.matrix[3], body.matrix[11]
    for room in rooms:
        yield _Excess(room.y - body.bottom, at, "the floor", room)
        yield _Excess(body.top - room.ceiling, at, "the ceiling", room)


def _partitions(world: World, space: Space) -> list[tuple[Room, Segment]]:
    """The walls with this floor on both sides: of a room within it, or between rooms that are open only to a third."""
    rooms = [*(space.rooms if space.rooms[2:] else ()), *world.house.rooms_within(space)]

    def is_inner(wall: Segment) -> bool:
        sides = [stepped(between(*wall), normal(heading(*wall)), side) for side in (-0.01, 0.01)]
        return bool(shapely.contains_xy(space.floor, sides).all())

    return [(room, wall) for room in rooms for wall in world.house.walls[room] if is_inner(wall)]


def _past_partitions(body: Body, partitions: list[tuple[Room, Segment]], rules: Rules) -> Iterator[_Excess]:
    for room, wall in partitions:
        is_level = body.top > room.y + rules.tolerance and body.bottom < room.ceiling - rules.tolerance
        if is_level and (crossed := shapely.intersection(body.outline, shapely.LineString(wall))).length > 0:
            offsets = [along(point, wall[0], normal(heading(*wall))) for point in points_of(body.outline)]
            amount = min(max(offsets), -min(offsets), crossed.length)
            yield _Excess(amount, points_of(crossed.centroid)[0], "a wall", room)


def _out_of_bounds(body: Body, excess: _Excess) -> Diagnostic:
    amount, at, surface, room = excess
    advice = f"Move it, or if it is set in on purpose, give it `embed: {np.ceil(amount * 1000 - 1e-6) / 1000:g}`."
    size = np.ptp(body.corners, axis=0).max()
    space = max(room.ceiling - room.y, *np.ptp(points_of(room.floor), axis=0))
    if size > 3 * space and size / 1000 < space:
        unit, name = ("cm", "centimetres") if size / 100 < space else ("mm", "millimetres")
        cure = f"Give it `units: {unit}`." if body.model else "`size` is in metres."
        advice = f"It is {metres(size)} across, so it was probably made in {name}. {cure}"
    return OUT_OF_BOUNDS.at(
        body.spec.place,
        f"`{body.name}` passes {surface} of `{room.name}` by {metres(amount)}",
        subjects=[body.name, room.name],
        data={"overhang": tidy(amount), "surface": surface.split()[1], "at": tidied(lifted(at, room.y))},
        help=advice,
    )


def overlapping_rooms(world: World) -> Iterator[Diagnostic]:
    for room in world.house.rooms.values():
        for other in world.house.rooms_near(room.floor):
            if room.name < other.name and share_a_level(room, other):
                common = shapely.intersection(room.floor, other.floor)
                smaller, larger = sorted((room.floor.area, other.floor.area))
                is_nested = common.area > smaller - 1e-6 and smaller < larger - 1e-6
                if not is_nested and not shapely.buffer(common, -0.03).is_empty:
                    message = f"the floors of `{room.name}` and `{other.name}` overlap by {common.area:.2f} m²"
                    yield ROOMS_OVERLAP.at(other.spec.place, message, subjects=[room.name, other.name])
