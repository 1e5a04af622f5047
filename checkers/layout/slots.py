"""Whether the agent can get to a slot, stand there, and touch what it is for."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import shapely

from ...report.diagnostic import Diagnostic, Rule
from ...report.words import counted
from ...specs.layout import SlotSpec
from .navigator import Navigator, Route, Stop, unreachable
from .plane import (
    HAIR,
    Point2,
    Point3,
    Segment,
    Shape,
    between,
    dot,
    flat,
    heading,
    hulls,
    in_plan,
    lifted,
    metres,
    placed,
    points_of,
    stepped,
    tidied,
    tidy,
    union,
)
from .rooms import THICKEST_WALL, Room, polygon
from .rules import EXHAUSTED, NO_STANCE, OUT_OF_REACH
from .walking.obstacles import LEEWAY, free_parts, has_room, places
from .world import Body, World

_SIDES = {"left": (0, 1), "right": (0, 0), "front": (1, 1), "back": (1, 0)}  # The plan axis, and which end of it.
_QUARTER = 64
_ROUND = 1 / math.cos(math.pi / (4 * _QUARTER))  # Puts a polygon round its circle, so that no turn of it loses a place.
_SAMPLES = 12  # Along each side of an area.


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
    house, space = world.house, world.house.spaces[world.room_of(body)]
    # An open plan may be vast, so only what lies round the object and its slot is looked at.
    around = shapely.box(*(shapely.total_bounds([region, body.outline]) + np.array([-1, -1, 1, 1])))
    floor = shapely.intersection(space.floor, around) if len(space.rooms) > 1 else space.floor
    near = house.rooms_near(around)
    own = [room for room in near if house.spaces[room] is space]
    inner_rooms = house.rooms_within(space) if len(own) < len(near) else []
    for inner in (inner for inner in inner_rooms if not shapely.contains_xy(inner.floor, *flat(body.centre))):
        floor = shapely.difference(floor, inner.floor)
    region = shapely.intersection(region, floor)
    walls = [wall for each in (*own, *inner_rooms) for wall in house.walls[each]]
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
    rays.append(heading((0, 0), between(rays[0], rays[1])))
    far = [stepped(eye, ray, 2 * (reach + max(math.dist(eye, end) for end in wall))) for ray in rays]
    return shapely.convex_hull(shapely.multipoints([*wall, *far]))


def facing_at(slot: Slot, at: Point2) -> Point2:
    if (yaw := slot.spec.facing) is None:
        way = heading(at, flat(slot.touch or slot.body.centre))
        return way if any(way) else heading((0, 0), slot.body.front)
    ahead = math.sin(math.radians(yaw)), math.cos(math.radians(yaw))
    return heading(in_plan(slot.body.matrix, (0, 0)), in_plan(slot.body.matrix, ahead))


def stretch_to_touch(navigator: Navigator, slot: Slot, y: float, across: float) -> float:
    """From the agent's axis to the touch point."""
    height = (slot.touch or (0, 0, 0))[1] - y
    return math.hypot(across, max(0, -height, height - navigator.rules.agent.height))


def touch_trouble(navigator: Navigator, slot: Slot, foot: Point3) -> tuple[str, dict[str, object]] | None:
    """What keeps the agent from the touch point, as the end of a sentence, and its figures."""
    if slot.touch is None:
        return None
    at, touch, reach = flat(foot), flat(slot.touch), slot.spec.reach
    distance = stretch_to_touch(navigator, slot, foot[1], math.dist(at, touch))
    if reach is not None and distance > reach + LEEWAY:
        figures = {"distance": tidy(distance), "reach": reach}
        return f"is {metres(distance)} from the agent's axis, and the reach is {metres(reach)}", dict(figures)
    if dot(facing_at(slot, at), heading(at, touch)) < -LEEWAY:
        return "is behind the agent, which faces away from it", {"behind": True}
    if screen := _screen(navigator, slot, lifted(at, foot[1] + navigator.rules.agent.eye), slot.touch):
        return f"is hidden by `{screen}`", {"hidden_by": screen}
    return None


def _screen(navigator: Navigator, slot: Slot, eye: Point3, touch: Point3) -> str | None:
    from ...geometry.meshes.contact import crosses

    world, length = navigator.world, math.dist(flat(eye), flat(touch))
    # A switch or a picture may be set into its wall, so the last of the way is not looked at.
    short = max(0, length - max(slot.body.spec.embed, 0.001)) / (length or 1)
    sight = shapely.LineString([flat(eye), flat(touch)])
    open_sight = shapely.LineString([flat(eye), points_of(sight.interpolate(short, normalized=True))[0]])
    for room in world.house.rooms_near(open_sight, 2 * THICKEST_WALL):  # The sides of its doorways are off its floor.
        is_crossed = shapely.dwithin(open_sight, hulls(world.house.walls[room]), HAIR).any()  # Also where two meet.
        if is_crossed and navigator.share_a_storey(room, slot.room):
            return room.name
    for body in world.bodies_near(sight if length else shapely.Point(flat(eye))):
        is_own = body is slot.body or world.may_overlap(body, slot.body)
        if body.spec.solid and not is_own and crosses(body.triangles, np.array(eye), np.array(touch)):
            return body.name
    return None


@dataclass(frozen=True)
class Visit:
    slot: Slot
    stance: Stop | None = None
    facing: Point2 | None = None
    route: Route | None = None
    fault: Diagnostic | None = None


def visit(navigator: Navigator, slot: Slot, entry: Stop | None, with_path: bool = True) -> Visit:
    storey, radius = navigator.storey(slot.room), navigator.rules.agent.radius
    # An open plan may go on to a floor that is too far up or down to step to.
    rooms = navigator.world.house.spaces[slot.room].rooms
    if others := [room.floor for room in rooms if not navigator.share_a_storey(room, slot.room)]:
        slot = replace(slot, region=shapely.difference(slot.region, union(others)))

    def stop_at(at: Point2) -> Stop:
        return navigator.stop_at(slot.spec.name, storey.room_at(at), at)

    def route_to(at: Point2, with_path: bool = False) -> Route | None:
        return entry and navigator.route(entry, stop_at(at), with_path)

    def is_plain_walk(start: Point2, end: Point2) -> bool:
        """Then both can be reached or neither can, and asking costs far less than a route."""
        return not storey.obstacles.near(shapely.LineString([start, end]), navigator.rules.route_width / 2)

    blocked: list[tuple[Point2, Route]] = []
    failed: list[tuple[Point2, tuple[str, dict[str, object]]]] = []
    for at in _candidates(navigator, slot, radius):
        if slot.spec.area and any(is_plain_walk(at, other) for other, _ in blocked[-8:]):
            continue
        trouble = touch_trouble(navigator, slot, lifted(at, storey.height_at(at)))
        if trouble and failed:  # One reachable place is enough to show that the way is not the problem.
            failed.append((at, trouble))
        elif (route := route_to(at)) and not route.is_open:
            blocked.append((at, route))
        elif not trouble:
            return Visit(slot, stop_at(at), facing_at(slot, at), route_to(at, with_path))
        else:
            failed.append((at, trouble))
            if not slot.spec.area:
                break
    if failed:
        at = failed[0][0]
        fault = _out_of_reach(navigator, slot, at, *failed[0][1], len(failed))
        return Visit(slot, stop_at(at), facing_at(slot, at), route_to(at, with_path), fault)
    if blocked and entry:
        at, route = max(blocked, key=lambda found: round(found[1].gap.width, 6))
        severity = "error" if slot.spec.required else "warning"
        fault = unreachable(navigator, route, entry.end.name, slot.spec.name, slot.spec.place, severity)
        return Visit(slot, route=route, fault=fault)
    return Visit(slot, fault=_no_stance(navigator, slot))


def _candidates(navigator: Navigator, slot: Slot, radius: float) -> Iterator[Point2]:
    """The places that have room, from the nearest to the target."""
    obstacles = navigator.storey(slot.room).obstacles
    if slot.region.is_empty:
        return
    if shapely.intersects_xy(slot.region, *slot.target) and has_room(obstacles, slot.target, radius):
        yield slot.target
    farthest = math.inf if slot.spec.area else slot.spec.tolerance + LEEWAY
    yield from (
        at for at in places(obstacles, slot.region, slot.target, radius) if math.dist(at, slot.target) <= farthest
    )
    if slot.spec.area and slot.touch:
        samples = places(obstacles, slot.region, flat(slot.touch), radius)
        samples += [at for part in free_parts(obstacles, slot.region, radius)[:8] for at in _grid(part)]
        nearest_first = sorted(set(samples), key=lambda at: (math.dist(at, slot.target), at))
        yield from (at for at in nearest_first if has_room(obstacles, at, radius))


def _grid(part: Shape) -> list[Point2]:
    x0, z0, x1, z1 = part.bounds
    x, z = (axis.ravel() for axis in np.meshgrid(np.linspace(x0, x1, _SAMPLES), np.linspace(z0, z1, _SAMPLES)))
    inside = shapely.intersects_xy(part, x, z)
    return list(zip(x[inside].tolist(), z[inside].tolist(), strict=True))


def _fault(
    navigator: Navigator, rule: Rule, slot: Slot, message: str, data: dict[str, object], advice: str | None
) -> Diagnostic:
    data = data | {"agent": navigator.rules.name, "at": tidied(lifted(slot.target, slot.room.y))}
    severity = "error" if slot.spec.required else "warning"
    return rule.at(slot.spec.place, message, subjects=[slot.spec.name], data=data, help=advice, severity=severity)


def _out_of_reach(
    navigator: Navigator, slot: Slot, at: Point2, cause: str, data: dict[str, object], tried: int
) -> Diagnostic:
    name, who = slot.spec.name, navigator.rules.name
    if slot.spec.area and slot.touch:
        storey = navigator.storey(slot.room)
        free = union(free_parts(storey.obstacles, slot.region, navigator.rules.agent.radius))
        nearest = stretch_to_touch(
            navigator, slot, storey.height_at(at), free.distance(shapely.Point(flat(slot.touch)))
        )
        if slot.spec.reach is None or nearest <= slot.spec.reach + LEEWAY:
            message = f"{who} could not use `{name}` from any of the {counted(tried, 'place')} tried in its area"
            advice = f"From the first, the touch point {cause}.\nThis proves nothing about the rest of the area."
            return _fault(navigator, EXHAUSTED, slot, message, data | {"tried": tried}, advice)
        cause = f"is at least {metres(nearest)} from the agent's axis, and the reach is {metres(slot.spec.reach)}"
        data = {"distance": tidy(nearest), "reach": slot.spec.reach}
    return _fault(navigator, OUT_OF_REACH, slot, f"{who} cannot use `{name}`: its touch point {cause}", data, None)


def _no_stance(navigator: Navigator, slot: Slot) -> Diagnostic:
    spec, obstacles, radius = slot.spec, navigator.storey(slot.room).obstacles, navigator.rules.agent.radius
    where = "in its area" if spec.area else f"within {metres(spec.tolerance)} of it" if spec.tolerance else "there"
    clearance, piece = obstacles.nearest(slot.target)
    nearest = obstacles.names[piece]
    target = "middle" if spec.area else "foot point"
    advice = f"Its {target} is {metres(clearance)} from `{nearest}`, and the agent's radius is {metres(radius)}."
    if slot.region.is_empty or clearance >= radius:
        advice = "It is behind a wall or on another floor" + (
            f", or not on the object's {spec.side} side." if spec.side else "."
        )
    message = f"{navigator.rules.name} cannot use `{spec.name}`: there is no room to stand {where}"
    return _fault(
        navigator,
        NO_STANCE,
        slot,
        message,
        {"clearance": tidy(clearance), "needed": radius, "nearest": nearest},
        advice,
    )
