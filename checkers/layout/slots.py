"""Whether the agent can get to a slot, stand there, and touch what it is for."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import shapely

from ...report.diagnostic import Diagnostic, Rule
from ...report.words import counted
from .navigator import Navigator, Route, Stop
from .plane import Point2, Shape, flat, lifted, metres, tidied, tidy, union
from .routes import unreachable
from .rules import EXHAUSTED, NO_STANCE, OUT_OF_REACH
from .stances import Slot
from .touching import facing_at, stretch_to_touch, touch_trouble
from .walking.obstacles import LEEWAY
from .walking.standing import free_parts, has_room, places

_SAMPLES = 12  # Along each side of an area.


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
    if others := [room.floor for room in navigator.world.house.spaces[slot.room].rooms if room not in storey.rooms]:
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
