"""Where a slot allows the agent to stand, whatever is in the way."""

import math
from dataclasses import dataclass

import shapely

from ...specs.layout import SlotSpec
from .bodies import Body
from .plane import Point2, Point3, Segment, Shape, flat, heading, in_plan, midpoint, placed, points_of, stepped
from .rooms import Room, polygon
from .world import World

_SIDES = {"left": (0, 1), "right": (0, 0), "front": (1, 1), "back": (1, 0)}  # The plan axis, and which end of it.
_QUARTER = 64
_ROUND = 1 / math.cos(math.pi / (4 * _QUARTER))  # Puts a polygon round its circle, so that no turn of it loses a place.


@dataclass(frozen=True)
class Slot:
    """In world space."""

    spec: SlotSpec
    body: Body
    room: Room
    target: Point2
    region: Shape  # Empty if all of it is behind a wall, or on the wrong side.
    touch: Point3 | None


def slot_of(world: World, body: Body, spec: SlotSpec) -> Slot:
    if spec.area:
        region = polygon(body.matrix, spec.area, f"the area of `{spec.name}`", spec.table.key_place("area"))
        target = points_of(region.centroid)[0]
    else:
        target = in_plan(body.matrix, spec.foot or (0, 0))
        region = shapely.Point(target)
        if spec.tolerance:
            region = shapely.buffer(region, (spec.tolerance + 1e-7) * _ROUND, quad_segs=_QUARTER)
    if spec.side:
        region = shapely.intersection(region, _beyond(body, spec.side, region))
    region = _this_side_of_walls(world, body, region, target)
    return Slot(spec, body, world.room_of(body), target, region, spec.touch and placed(body.matrix, *spec.touch))


def _this_side_of_walls(world: World, body: Body, region: Shape, target: Point2) -> Shape:
    space = world.house.spaces[world.room_of(body)]
    floor, inner_rooms = space.floor, world.house.rooms_within(space)
    for inner in (inner for inner in inner_rooms if not shapely.contains_xy(inner.floor, *flat(body.centre))):
        floor = shapely.difference(floor, inner.floor)
    region = shapely.intersection(region, floor)
    walls = [wall for each in (*space.rooms, *inner_rooms) for wall in world.house.walls[each]]
    # Seen from the object itself, because its foot point may already be behind a wall.
    inside = shapely.intersection(body.outline, shapely.buffer(floor, -0.001))
    if flush := [wall for wall in walls if shapely.dwithin(inside, shapely.LineString(wall), 0.0005)]:
        inside = shapely.difference(inside, shapely.buffer(shapely.MultiLineString(flush), 0.001))  # Partitions.
    if not inside.is_empty and not region.is_empty:
        base = points_of(shapely.shortest_line(inside, shapely.Point(target)))[0]
        view = shapely.convex_hull(shapely.union(region, shapely.Point(base)))
        for wall in (wall for wall in walls if view.intersects(shapely.LineString(wall))):
            region = shapely.difference(region, _shadow(wall, base, view.length))
    return region


def _beyond(body: Body, side: str, region: Shape) -> Shape:
    """The half of the plan that lies beyond one face, for as far as `region` reaches."""
    axis, end = _SIDES[side]
    face, centre = body.box[end][2 * axis] + (-1e-7 if end else 1e-7), flat(body.centre)  # In line with it counts.
    first, second = (in_plan(body.matrix, (across, face) if axis else (face, across)) for across in (0, 1))
    out = in_plan(body.matrix, (0, face + 2 * end - 1) if axis else (face + 2 * end - 1, 0))
    reach = 100 * (1 + shapely.hausdorff_distance(region, shapely.Point(centre)) + math.dist(first, centre))
    ends = [stepped(first, heading(first, second), distance) for distance in (-reach, reach)]
    return shapely.convex_hull(
        shapely.multipoints([*ends, *(stepped(p, heading(first, out), reach / 4) for p in ends)])
    )


def _shadow(wall: Segment, eye: Point2, reach: float) -> Shape:
    """The bisector keeps the far edge away when the wall fills almost half of the view."""
    rays = [heading(eye, end) for end in wall]
    rays.append(heading((0, 0), midpoint(rays)))
    far = [stepped(eye, ray, 2 * (reach + max(math.dist(eye, end) for end in wall))) for ray in rays]
    return shapely.convex_hull(shapely.multipoints([*wall, *far]))
