"""The shortest path of a disc: straight lines, and arcs round corners.

It is A* over the tangents between corners, which are found as they are needed by shooting rays, after RayScan
(Hechenberger et al., 2020). A ray that is shot from a corner is itself a shortest path, so no better path crosses it,
and whatever goes on past the piece that it hits must go round that piece. Those two tangents are shot next.
"""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

from ..plane import Point2, dot, normal
from .obstacles import End
from .rays import Rays

_SAG = 0.0004  # Metres that a chord may cut into an arc.
_SLACK = 1e-4  # Radians, for corners that are in line.


@dataclass(slots=True, eq=False)
class _Stop:
    """An arrival at a corner, or with `sense` 0, at an end."""

    corner: Point2
    sense: int  # +1 turns from +X toward +Z.
    course: float
    travelled: float
    before: "_Stop | None"
    free: float = math.tau  # How far it can turn here.
    seen: set[int] = field(default_factory=set)

    def turn_to(self, course: float) -> float:
        return max(0, (self.sense * (course - self.course) + _SLACK) % math.tau - _SLACK)


def shortest_path(rays: Rays, start: End, goal: Point2) -> list[Point2] | None:
    if math.dist(start.at, goal) < 1e-9:
        return [start.at, goal]
    arrival = _Search(rays, start, goal).run()
    return arrival and _points(arrival, rays.radius)


class _Search:
    def __init__(self, rays: Rays, start: End, goal: Point2) -> None:
        self.rays, self.start, self.goal, self.radius = rays, start.at, goal, rays.radius
        self.inward = start.gate and start.gate.inward
        self.queue: list[tuple[float, int, float, _Stop]] = []
        self.tickets = count()
        self.reached: dict[tuple[Point2, int], list[_Stop]] = {}

    def run(self) -> _Stop | None:
        first = _Stop(self.start, 0, 0, 0, None)
        self._offer(first, self.goal, 0)
        if self.inward:  # It may only set off inward, so the threshold bounds its view.
            x, z = normal(self.inward)
            for sign in (1, -1):
                self._look_round(first, self.rays.first_hit(*first.corner, sign * x, sign * z)[1])
        while self.queue:
            _, _, length, stop = heapq.heappop(self.queue)
            before = stop.before or first
            dx, dz, offset = math.cos(stop.course), math.sin(stop.course), before.sense * self.radius
            distance, piece = self.rays.first_hit(
                before.corner[0] + offset * dz, before.corner[1] - offset * dx, dx, dz
            )
            self._look_round(before, piece)
            if distance >= length:
                if not stop.sense:
                    return stop
                self._arrive(stop, piece)
        return None

    def _arrive(self, stop: _Stop, ahead: int | None) -> None:
        rivals = self.reached.setdefault((stop.corner, stop.sense), [])
        if any(self._beats(rival, stop, rival.turn_to(stop.course), rival.free) for rival in rivals):
            return
        stop.free, stopper = self.rays.free_turn(stop.corner, stop.sense, stop.course)
        if any(self._beats(rival, stop, stop.turn_to(rival.course), stop.free) for rival in rivals):
            return
        rivals.append(stop)
        self._offer(stop, self.goal, 0)
        self._look_round(stop, ahead)
        self._look_round(stop, stopper)

    def _beats(self, rival: _Stop, stop: _Stop, turn: float, free: float) -> bool:
        return turn <= free and rival.travelled + turn * self.radius <= stop.travelled + 1e-9

    def _look_round(self, stop: _Stop, piece: int | None) -> None:
        if piece is None or piece in stop.seen:
            return
        stop.seen.add(piece)
        corners = self.rays.corners(piece)
        for index, corner in enumerate(corners):
            neighbours = corners[index - 1], corners[(index + 1) % len(corners)]
            self._offer(stop, corner, 1, neighbours)
            self._offer(stop, corner, -1, neighbours)

    def _offer(self, stop: _Stop, corner: Point2, sense: int, neighbours: tuple[Point2, ...] = ()) -> None:
        """Queues the tangent to a corner, if it has the corner's piece to one side and the disc can turn on to it."""
        x, z = corner
        vx, vz, aside = x - stop.corner[0], z - stop.corner[1], (sense - stop.sense) * self.radius
        square = vx * vx + vz * vz
        if square < aside * aside or square < 1e-14:
            return
        length = math.sqrt(square - aside * aside)
        dx, dz = (length * vx + aside * vz) / square, (length * vz - aside * vx) / square
        for nx, nz in neighbours:
            if sense * ((nz - z) * dx - (nx - x) * dz) < -1e-8:
                return
        course = math.atan2(dz, dx)
        turn = stop.turn_to(course)
        if turn > stop.free or (not stop.sense and self.inward and dot((dx, dz), self.inward) < -1e-9):
            return
        travelled, offset = stop.travelled + turn * self.radius + length, sense * self.radius
        estimate = travelled + math.dist((x + offset * dz, z - offset * dx), self.goal)
        heapq.heappush(
            self.queue, (estimate, next(self.tickets), length, _Stop(corner, sense, course, travelled, stop))
        )


def _points(arrival: _Stop, radius: float) -> list[Point2]:
    points, stop = [arrival.corner], arrival
    while before := stop.before:
        for point in _arc(before, stop.course, radius):
            if math.dist(point, points[-1]) > 1e-5 or not before.sense:
                points.append(point)
        stop = before
    return points[::-1]


def _arc(stop: _Stop, leaving: float, radius: float) -> Iterator[Point2]:
    """From where it leaves the corner back to where it arrived."""
    turn, offset = stop.turn_to(leaving), stop.sense * radius
    chords = math.ceil(turn / (2 * math.acos(1 - _SAG / radius)))
    for step in range(chords + 1):
        course = leaving - stop.sense * turn * step / (chords or 1)
        yield stop.corner[0] + offset * math.sin(course), stop.corner[1] - offset * math.cos(course)
