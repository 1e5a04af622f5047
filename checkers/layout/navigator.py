"""Routes through a whole house: across storeys, and up and down the flights between them."""

import heapq
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, pairwise
from typing import NamedTuple

from ...specs.layout_rules import Rules
from .house import Flight
from .plane import Point2, Point3, between, lifted
from .rooms import Room
from .storey import Leg, Storey
from .survey import storey_of, walkable_sets
from .walking.gap import Gap
from .walking.obstacles import LEEWAY, End, Gate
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

    @property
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
        if not self.world.house.flights and self._set_of[start.room] == self._set_of[goal.room]:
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
        """Its path is only the straight line between the legs on either side, which `length` must count."""
        width = 0 if flight.name in self._closed else flight.spec.width
        ends = tuple(lifted(between(*edge), room.y) for edge, room in zip(flight.edges, flight.rooms, strict=True))
        gap = Gap(width, (flight.name, flight.name), flight.edges[start.room is flight.rooms[1]])
        return _Climb(gap, self._diameter, start.room.y, span=math.dist(*ends))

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

    @property
    def length(self) -> float:
        return self.span
