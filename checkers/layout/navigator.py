"""Routes through a whole house, across storeys and up and down flights, and in words, why one fails."""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise
from typing import NamedTuple

import shapely

from ...report.diagnostic import Diagnostic, Place, Severity
from ...specs.layout_rules import Rules
from .plane import HAIR, Point2, Point3, between, lifted, metres, points_of, tidied, tidy, union
from .rooms import Room
from .rules import TURNING_SPACE, UNREACHABLE
from .stairs import Flight
from .storey import Leg, Storey, storey_of, walkable_sets
from .walking.gap import Gap
from .walking.obstacles import LEEWAY, End, Gate, places
from .world import World


class Stop(NamedTuple):
    room: Room
    end: End


@dataclass(frozen=True)
class Route:
    """The narrowest gap on the widest way, and if that is wide enough, the shortest path."""

    gap: Gap
    needed: float
    y: float  # Of the gap.
    path: tuple[Point3, ...] = ()
    is_cut_off: bool = False  # No door or flight that the agent can take joins the two rooms.

    @property
    def is_open(self) -> bool:
        return self.gap.width >= self.needed - LEEWAY

    @cached_property
    def length(self) -> float:
        return sum(math.dist(*step) for step in pairwise(self.path))


class Navigator:
    def __init__(self, world: World, rules: Rules, closed_flights: frozenset[str] = frozenset()) -> None:
        self.world, self.rules, self._closed = world, rules, closed_flights
        self.sets = walkable_sets(world, rules.agent)
        self._set_of = {room: index for index, rooms in enumerate(self.sets) for room in rooms}
        self._storeys: dict[int, Storey] = {}
        self._legs: dict[tuple[Stop, Stop, bool], Route] = {}

    def storey(self, room: Room) -> Storey:
        index = self._set_of[room]
        if index not in self._storeys:
            self._storeys[index] = storey_of(self.world, self.sets[index], self.rules)
        return self._storeys[index]

    def share_a_storey(self, one: Room, other: Room) -> bool:
        return self._set_of[one] == self._set_of[other]

    def stop(self, name: str) -> Stop:
        """At a door or a point."""
        house = self.world.house
        if name in house.points:
            return self.stop_at(name, *house.points[name])
        door = house.doors[name]
        inner = End(name, between(*door.edge), Gate(frozenset(), door.edge, None))
        return Stop(door.room, self.storey(door.room).doors.get(name, inner))

    def stop_at(self, name: str, room: Room, at: Point2) -> Stop:
        return Stop(room, End(name, at))

    def route(self, start: Stop, goal: Stop, with_path: bool = True) -> Route:
        if low := self._low_door(start) or self._low_door(goal):
            return low
        if not self.world.house.flights and self.share_a_storey(start.room, goal.room):
            return self._leg(start, goal, with_path)
        widest = self._best(start, goal, False, lambda legs: min((leg.is_open, leg.gap.width) for leg in legs))
        if widest is None:
            ends = start.end.at, goal.end.at
            return Route(Gap(0, (start.room.name, goal.room.name), ends), self._diameter, goal.room.y, is_cut_off=True)
        narrowest = min(widest, key=lambda leg: (leg.is_open, leg.gap.width))
        if not (narrowest.is_open and with_path):
            return Route(narrowest.gap, narrowest.needed, narrowest.y)
        shortest = self._best(start, goal, True, lambda legs: (legs[-1].is_open, -sum(leg.length for leg in legs)))
        points = [point for leg in shortest or () for point in leg.path]
        path = [points[0], *(after for before, after in pairwise(points) if before != after)]
        return Route(narrowest.gap, narrowest.needed, narrowest.y, tuple(path))

    @property
    def _diameter(self) -> float:
        return 2 * self.rules.agent.radius

    def _low_door(self, stop: Stop) -> Route | None:
        door = self.world.house.doors.get(stop.end.name)
        if door and not door.admits(self.rules.agent.height):
            return Route(Gap(0, (door.name, door.name), door.edge), self._diameter, stop.room.y)
        return None

    def _best(
        self, start: Stop, goal: Stop, with_path: bool, merit: Callable[[list[Route]], tuple[bool, float]]
    ) -> list[Route] | None:
        """Dijkstra's search over the ends of flights. Adding a leg never raises `merit`."""
        tickets, done = count(), set()
        queue: list[tuple[tuple[float, float], int, Stop | None, list[Route]]] = [((0, 0), next(tickets), start, [])]
        while queue:
            _, _, here, legs = heapq.heappop(queue)
            if here is None:
                return legs
            if here not in done:
                done.add(here)
                for there, more in self._onward(here, goal, with_path, done):
                    if not with_path or all(leg.is_open for leg in more):
                        is_open, worth = merit(legs + more)
                        heapq.heappush(queue, ((-is_open, -worth), next(tickets), there, legs + more))
        return None

    def _onward(
        self, here: Stop, goal: Stop, with_path: bool, done: set[Stop]
    ) -> Iterator[tuple[Stop | None, list[Route]]]:
        storey = self.storey(here.room)
        if storey is self.storey(goal.room):
            yield None, [self._leg(here, goal, with_path)]
        for (flight, end), landing in storey.landings.items():
            beyond = flight.rooms[1 - end]
            near, far = Stop(flight.rooms[end], landing), Stop(beyond, self.storey(beyond).landings[flight, 1 - end])
            if near != here and far not in done:
                yield far, [self._leg(here, near, with_path), self._climb(flight, near)]

    def _climb(self, flight: Flight, start: Stop) -> Route:
        """Its path leaves out its two ends, which are those of the legs on either side. `length` counts them."""
        width = 0 if flight.name in self._closed else flight.spec.width
        line = flight.centre_line[:: -1 if start.room is flight.rooms[1] else 1]
        gap = Gap(width, (flight.name, flight.name), flight.edges[start.room is flight.rooms[1]])
        return _Climb(gap, self._diameter, start.room.y, tuple(line[1:-1]), span=sum(map(math.dist, line, line[1:])))

    def _leg(self, start: Stop, goal: Stop, with_path: bool) -> Route:
        if (start, goal, with_path) not in self._legs:
            storey = self.storey(start.room)
            leg: Leg = storey.leg(start.end, goal.end, with_path)
            path = tuple(lifted(point, storey.height_at(point)) for point in leg.path or ())
            self._legs[start, goal, with_path] = Route(leg.gap, leg.needed, storey.height_at(leg.gap.ends[0]), path)
        return self._legs[start, goal, with_path]


@dataclass(frozen=True)
class _Climb(Route):
    span: float = 0

    @cached_property
    def length(self) -> float:
        return self.span


def unreachable(
    navigator: Navigator, route: Route, start: str, goal: str, place: Place, severity: Severity = "error"
) -> Diagnostic:
    rules, gap = navigator.rules, route.gap
    cause, advice = _explained(navigator, route, (start, goal))
    return UNREACHABLE.at(
        place,
        f"{rules.name} cannot get from `{start}` to `{goal}`: {cause}",
        subjects=gap.between,
        data={"width": tidy(gap.width), "needed": route.needed, "from": start, "to": goal, "agent": rules.name}
        | {"at": tidied(lifted(gap.ends[1] if route.is_cut_off else between(*gap.ends), route.y))}
        | {"gap": None if route.is_cut_off else [tidied(lifted(end, route.y)) for end in gap.ends]},
        help=advice,
        severity=severity,
    )


def _explained(navigator: Navigator, route: Route, ends: tuple[str, str]) -> tuple[str, str | None]:
    world, rules, (one, other), width = navigator.world, navigator.rules, route.gap.between, route.gap.width
    short = f"{metres(route.needed - width)} short of the {metres(route.needed)} that it needs"
    repair = "`me repair` proposes a move, and `--plot` shows the gap." if {one, other} & world.bodies.keys() else None
    if route.is_cut_off:
        advice = (
            f"It takes steps up to {metres(rules.agent.step)}, and doors and rooms {metres(rules.agent.height)} high."
        )
        return f"nothing that it can pass joins `{one}` to `{other}`", advice
    if (room := world.house.rooms.get(other)) and not width and room.ceiling - room.y < rules.agent.height - HAIR:
        return f"`{other}` is {metres(room.ceiling - room.y)} high, and it needs {metres(rules.agent.height)}", None
    if one == other and (one in world.house.doors or one in world.house.flights):
        return f"`{one}` is {metres(width)} wide, {short}" if width else f"it cannot use `{one}`", None
    if one in ends and one not in world.house.doors and one not in world.house.flights:
        if not width:
            return f"`{one}` is inside `{other}`", repair
        return f"`{one}` is {metres(width / 2)} from `{other}`, and it needs {metres(route.needed / 2)}", repair
    sides = (
        f"two {'walls' if one in world.house.rooms else 'parts'} of `{one}`"
        if one == other
        else f"`{one}` and `{other}`"
    )
    if not width:
        return f"the way is sealed by {sides}", repair
    if route.needed > 2 * rules.agent.radius:
        short += f" for any stretch over {metres(rules.pinch)}"
    return f"the widest way narrows to {metres(width)} between {sides}, {short}", repair


def turning_faults(navigator: Navigator, arrivals: Iterable[Stop]) -> Iterator[Diagnostic]:
    rules, house = navigator.rules, navigator.world.house
    by_space = {house.spaces[stop.room]: stop for stop in arrivals if rules.covers(stop.room.spec.agents)}
    if not rules.turning:
        return
    for space, stop in by_space.items():
        obstacles = navigator.storey(stop.room).obstacles
        centres = places(obstacles, space.floor, stop.end.at, rules.turning / 2)
        if any(navigator.route(stop, navigator.stop_at("", stop.room, at), False).is_open for at in centres):
            continue
        taken = union(shapely.buffer(obstacles.shapes[obstacles.near(space.floor, 0)], 1e-6))
        free = min(shapely.get_parts(shapely.difference(space.floor, taken)), key=shapely.Point(stop.end.at).distance)
        circle = shapely.maximum_inscribed_circle(free, 1e-4)
        width = round(2 * circle.length, 3)
        has = "it cannot reach the one there" if centres else f"the largest is {metres(width)}"
        yield TURNING_SPACE.at(
            stop.room.spec.place,
            f"{rules.name} needs a free circle of {metres(rules.turning)} in `{stop.room.name}`, and {has}",
            subjects=[stop.room.name],
            data={"width": width, "needed": rules.turning, "agent": rules.name}
            | {"at": tidied(lifted(points_of(circle)[0], stop.room.y))},
        )
