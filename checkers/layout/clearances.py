"""The space that doors and windows need."""

import math
from collections.abc import Iterator

import shapely

from ...report.diagnostic import Diagnostic, Rule
from ...specs.layout_rules import Rules
from .bodies import Body
from .openings import Opening
from .plane import HAIR, Point2, Shape, along, between, lifted, metres, points_of, strip, tidied, tidy
from .rules import DOOR_CLEARANCE, DOOR_SWING, DOOR_WIDTH, WINDOW_CLEARANCE
from .walking.obstacles import LEEWAY
from .world import FLOOR_COVERING, World

_DOOR_HEIGHT = 2.1  # Of a leaf, where the door gives no `height`.


def opening_faults(world: World, rules: Rules) -> Iterator[Diagnostic]:
    for door in world.house.doors.values():
        top = door.top if door.spec.height is not None else min(door.top, door.bottom + _DOOR_HEIGHT)
        band = door.bottom + FLOOR_COVERING + LEEWAY, top - rules.tolerance
        if door.spec.swing != "none":
            yield from _in_sweep(world, door, band, rules.tolerance)
        yield from _in_clearance(world, door, band, rules.tolerance, DOOR_CLEARANCE)
        if door.width < rules.door_width - LEEWAY and rules.covers(door.spec.agents):
            yield DOOR_WIDTH.at(
                door.spec.place,
                f"`{door.name}` is {metres(door.width)} wide, and {rules.name} needs {metres(rules.door_width)}",
                subjects=[door.name],
                data={"width": tidy(door.width), "needed": rules.door_width, "agent": rules.name}
                | {"at": tidied(lifted(between(*door.edge), door.bottom))},
            )
    for window in world.house.windows.values():
        band = window.bottom + rules.tolerance, window.top - rules.tolerance
        yield from _in_clearance(world, window, band, rules.tolerance, WINDOW_CLEARANCE)


def leaf_of(door: Opening) -> tuple[Point2, Point2]:
    """Its hinge, and the way that it points when open."""
    x, z = door.inward
    return door.edge[door.spec.hinge == "to"], (x, z) if door.spec.swing == "in" else (-x, -z)


def _in_sweep(world: World, door: Opening, band: tuple[float, float], tolerance: float) -> Iterator[Diagnostic]:
    hinge, direction = leaf_of(door)
    square = strip(door.edge, direction, door.width, tolerance)
    square = _this_side_of_walls(world, door, square, tolerance) if door.spec.swing == "in" else square
    for body, part in _standing_in(world, square, band):
        nearest = points_of(shapely.shortest_line(part, shapely.Point(hinge)))[0]
        if (depth := door.width - math.dist(nearest, hinge)) > tolerance + HAIR:
            message = f"`{body.name}` stands {metres(depth)} inside the sweep of `{door.name}`"
            advice = "Move it, or hinge the door on its other side."
            yield _fault(DOOR_SWING, body, door, message, depth, nearest, advice)


def _in_clearance(
    world: World, opening: Opening, band: tuple[float, float], tolerance: float, rule: Rule
) -> Iterator[Diagnostic]:
    if not (clearance := opening.spec.clearance):
        return
    kept = strip(opening.edge, opening.inward, clearance, tolerance + HAIR)
    for body, part in _standing_in(world, _this_side_of_walls(world, opening, kept, tolerance), band):
        nearest = min(points_of(part), key=lambda point: along(point, opening.edge[0], opening.inward))
        free = along(nearest, opening.edge[0], opening.inward)
        free = 0 if free < tolerance + LEEWAY else free
        message = f"`{body.name}` stands {metres(free)} from `{opening.name}`, which keeps {metres(clearance)} free"
        yield _fault(rule, body, opening, message, clearance - free, nearest, None)


def _this_side_of_walls(world: World, opening: Opening, shape: Shape, tolerance: float) -> Shape:
    return shapely.intersection(shape, shapely.buffer(world.house.spaces[opening.room].floor, -tolerance - HAIR))


def _standing_in(world: World, area: Shape, band: tuple[float, float]) -> Iterator[tuple[Body, Shape]]:
    for body in world.bodies_near(area):
        if body.spec.solid and not (part := shapely.intersection(body.shape(*band), area)).is_empty:
            yield body, part


def _fault(
    rule: Rule, body: Body, opening: Opening, message: str, depth: float, at: Point2, advice: str | None
) -> Diagnostic:
    data = {"depth": tidy(depth), "at": tidied(lifted(at, opening.room.y))}
    return rule.at(body.spec.place, message, subjects=[body.name, opening.name], data=data, help=advice)
