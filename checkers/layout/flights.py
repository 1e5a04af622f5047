"""Stairs and ramps against the rules' limits."""

import math
from collections.abc import Iterator

import shapely

from ...report.diagnostic import Diagnostic
from ...specs.layout_rules import Climb, Rules
from .plane import (
    HAIR,
    Point2,
    Shape,
    along,
    heading,
    lifted,
    metres,
    normal,
    points_of,
    tidied,
    tidy,
)
from .rooms import ON_WALL
from .rules import STAIRS
from .stairs import Flight, Rib, area_of, quads_of, ribs_between
from .walking.obstacles import LEEWAY
from .world import World


def limits_for(flight: Flight, rules: Rules) -> Climb:
    return rules.ramps if flight.spec.is_ramp else rules.stairs


def is_meant_for(flight: Flight, rules: Rules) -> bool:
    return limits_for(flight, rules).usable and rules.covers(flight.spec.agents)


def flight_faults(world: World, flight: Flight, rules: Rules) -> Iterator[Diagnostic]:
    limits, middle = limits_for(flight, rules), flight.ribs_from(0, flight.run / 2)[-1].middle

    def fault(measure: str, value: float, limit: float, message: str, *others: str) -> Diagnostic:
        data = {"measure": measure, "value": tidy(value), "limit": limit, "agent": rules.name}
        data["at"] = tidied(lifted(middle, flight.rooms[0].y))
        return STAIRS.at(flight.spec.place, f"`{flight.name}` {message}", subjects=[flight.name, *others], data=data)

    if (width := flight.spec.width) < limits.width - LEEWAY:
        yield fault(
            "width", width, limits.width, f"is {metres(width)} wide, and {rules.name} needs {metres(limits.width)}"
        )
    if (rise := max(each.rise / each.steps for each in flight.sections if each.steps)) > limits.rise + LEEWAY:
        climbs = f"climbs {metres(rise)} {'in one run' if flight.spec.is_ramp else 'a step'}"
        yield fault("rise", rise, limits.rise, f"{climbs}, and {rules.name} allows {metres(limits.rise)}")
    slope = max(math.degrees(math.atan2(each.rise, each.going)) for each in flight.sections)
    if slope > limits.slope + LEEWAY:
        yield fault("slope", slope, limits.slope, f"slopes at {slope:.2f}°, and {rules.name} allows {limits.slope:g}°")
    headroom, name = min(_overheads(world, flight, min(width, limits.width), rules), default=(math.inf, ""))
    if headroom < limits.headroom - LEEWAY:
        other = "its own next turn" if name == flight.name else f"`{name}`"
        has = f"has {metres(headroom)} of headroom under {other}" if headroom > 0 else f"is blocked by {other}"
        yield fault(
            "headroom",
            max(0, headroom),
            limits.headroom,
            f"{has}, and {rules.name} needs {metres(limits.headroom)}",
            name,
        )


def _overheads(world: World, flight: Flight, width: float, rules: Rules) -> Iterator[tuple[float, str]]:
    """The room left under each thing that is over the lane that the agent needs, up the middle of the flight."""
    if min(width, flight.run) <= 2 * ON_WALL:
        return
    (lower, upper), run = flight.rooms, flight.run
    ribs = ribs_between(flight.ribs, ON_WALL, run - ON_WALL)
    lane = _Lane([rib.narrowed((width - 2 * ON_WALL) / flight.spec.width) for rib in ribs], max(HAIR, rules.agent.step))
    # A little larger, so that a floor that ends where the well does leaves no sliver over the lane.
    well = shapely.buffer(area_of(ribs_between(flight.ribs, run - flight.well, run)), LEEWAY, join_style="mitre")
    for room in world.house.rooms_near(lane.area):
        for y in (room.y, room.ceiling):
            if not lower.y < y <= upper.y + HAIR:
                yield from lane.room_under(room.floor, y, y, room.name)
            else:  # The well goes through all that lies between its two floors.
                slab = shapely.difference(room.floor, well)
                yield from lane.room_under(slab, y, y, room.name)
        yield from lane.room_under(shapely.MultiLineString(world.house.walls[room]), room.y, room.ceiling, room.name)
    for body in world.bodies_near(lane.area):
        if body.spec.solid:
            yield from lane.room_under(body.outline, body.bottom, body.top, body.name)
    if flight.spec.spiral and flight.sweep > math.tau + LEEWAY:
        yield flight.rise * math.tau / flight.sweep - flight.riser, flight.name
    others = world.house.turning_flights if flight.is_straight else world.house.flights.values()
    for other in (each for each in others if each is not flight and each.footprint.intersects(lane.area)):
        for tread in (tread for section in other.sections for tread in section.treads()):
            yield from lane.room_under(area_of(tread), tread[0].y, tread[-1].y, other.name)


class _Lane:
    """A strip along a flight. What rises no more than `step` above it is in nothing's way."""

    def __init__(self, ribs: list[Rib], step: float) -> None:
        self._ribs, self._step = ribs, step
        self._quads = shapely.STRtree(quads_of(ribs))
        self.area = area_of(ribs)

    def room_under(self, shape: Shape, bottom: float, top: float, name: str) -> Iterator[tuple[float, str]]:
        for index in self._quads.query(shape, "intersects").tolist():
            foot, head = self._ribs[index : index + 2]
            for part in shapely.get_parts(shapely.intersection(self._quads.geometries[index], shape)):
                heights = [foot.y + (head.y - foot.y) * _part_between(foot, head, at) for at in points_of(part)]
                if heights and top > min(heights) + self._step:
                    yield bottom - max(heights), name


def _part_between(foot: Rib, head: Rib, point: Point2) -> float:
    past, short = (abs(along(point, rib.ends[0], normal(heading(*rib.ends)))) for rib in (foot, head))
    return past / (past + short) if past else 0
