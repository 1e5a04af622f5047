"""The shortest path of a disc: straight lines, and arcs round corners.

It is a search over the tangents between corners, which are found as they are needed by shooting rays, after RayScan
(Hechenberger et al., 2020). A ray that is shot from a corner is itself a shortest path, so no better path crosses it,
and whatever goes on past the piece that it hits must go round that piece. Those two tangents are shot next.

One goal is sought by A*. For many goals from one start, Dijkstra's search goes once to every corner.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count

from ..plane import HAIR, Point2, dot, normal
from .obstacles import End, Obstacles
from .rays import GRAZE, Cell, Hit, Rays

_IN_LINE = 2 * GRAZE  # A corner that juts out less than this may have been brushed, so it counts as in line.
_SAG = 0.0004  # Metres that a chord may cut into an arc.
_SLACK = 1e-4  # Radians, for corners that are in line.
_ASKEW = (0.6, 0.8), (-0.6, -0.8)  # Aisles seldom run this way, so these rays are short.
_WORK_PER_PIECE = 10  # Once single searches from a start have crossed this many cells, a tree is the cheaper way on.
# A large hall has countless detours of nearly one length. After this many rays, A* stops ruling them all out, and
# takes a path that is at most this many times as long as the shortest.
_PATIENCE, _GREED = 1000, 1.03


class Pathfinder:
    def __init__(self, obstacles: Obstacles, radius: float, opened: frozenset[int]) -> None:
        self._rays = Rays(obstacles, radius, opened)
        self._work: Counter[End] = Counter()
        self._trees: dict[End, _Tree] = {}

    def path(self, start: End, goal: Point2) -> list[Point2] | None:
        if math.dist(start.at, goal) < 1e-9:
            return [start.at, goal]
        rays, before = self._rays, self._rays.work
        if start not in self._trees and self._work[start] > _WORK_PER_PIECE * rays.pieces:
            self._trees[start] = _Tree(rays, start)
        arrival = self._trees[start].arrival(goal) if start in self._trees else None
        arrival = arrival or _AStar(rays, start, goal).arrival()
        self._work[start] += rays.work - before
        return arrival and _points(arrival, rays.radius)


@dataclass(slots=True, eq=False)
class _Stop:
    """An arrival at a corner, or with `sense` 0, at an end."""

    corner: Point2
    sense: int  # +1 turns from +X toward +Z.
    course: float
    length: float  # Of the last straight line.
    travelled: float
    before: "_Stop | None"
    free: float = math.tau  # How far it can turn here.
    seen: set[int] = field(default_factory=set)

    def turn_to(self, course: float) -> float:
        return max(0, (self.sense * (course - self.course) + _SLACK) % math.tau - _SLACK)


class _Search:
    def __init__(self, rays: Rays, start: End) -> None:
        self.rays, self.radius = rays, rays.radius
        self.first = _Stop(start.at, 0, 0, 0, 0, None)
        self.inward = start.gate and start.gate.inward
        self.tickets = count()
        self.reached: dict[tuple[Point2, int], list[_Stop]] = {}

    def beside_threshold(self) -> list[int | None]:
        """From a threshold it may only set off inward, so these pieces bound its view."""
        if not self.inward:
            return []
        x, z = normal(self.inward)
        return [self.rays.first_hit(*self.first.corner, sign * x, sign * z).piece for sign in (1, -1)]

    def shoot(self, stop: _Stop) -> Hit:
        """Along the straight line that leads to it."""
        before = stop.before or self.first
        dx, dz, offset = math.cos(stop.course), math.sin(stop.course), before.sense * self.radius
        return self.rays.first_hit(before.corner[0] + offset * dz, before.corner[1] - offset * dx, dx, dz)

    def settle(self, stop: _Stop, ahead: int | None) -> list[int | None]:
        """The two pieces that bound its view, or nothing if an earlier arrival at its corner is as good."""
        rivals = self.reached.setdefault((stop.corner, stop.sense), [])
        if any(self._beats(rival, stop, rival.turn_to(stop.course), rival.free) for rival in rivals):
            return []
        stop.free, stopper = self.rays.free_turn(stop.corner, stop.sense, stop.course)
        if any(self._beats(rival, stop, stop.turn_to(rival.course), stop.free) for rival in rivals):
            return []
        rivals.append(stop)
        return [ahead, stopper]

    def _beats(self, rival: _Stop, stop: _Stop, turn: float, free: float) -> bool:
        return turn <= free and rival.travelled + turn * self.radius <= stop.travelled + 1e-9

    def ways_round(self, stop: _Stop, piece: int | None) -> Iterator[_Stop]:
        """The tangents to a piece, unless they have been given before."""
        if piece is None or piece in stop.seen:
            return
        stop.seen.add(piece)
        corners = self.rays.corners(piece)
        for index, corner in enumerate(corners):
            neighbours = corners[index - 1], corners[(index + 1) % len(corners)]
            for sense in (1, -1):
                if onward := self.tangent(stop, corner, sense, neighbours):
                    yield onward

    def tangent(self, stop: _Stop, corner: Point2, sense: int, neighbours: tuple[Point2, ...] = ()) -> _Stop | None:
        """To a corner, if it has the corner's piece to one side and the disc can turn on to it."""
        x, z = corner
        vx, vz, aside = x - stop.corner[0], z - stop.corner[1], (sense - stop.sense) * self.radius
        square = vx * vx + vz * vz
        if square < aside * aside or square < 1e-14:
            return None
        length = math.sqrt(square - aside * aside)
        dx, dz = (length * vx + aside * vz) / square, (length * vz - aside * vx) / square
        if sense and sense == stop.sense:
            ux, uz = math.cos(stop.course), math.sin(stop.course)
            if -_IN_LINE < sense * (vz * ux - vx * uz) < 0 < (ahead := vx * ux + vz * uz):
                dx, dz, length = ux, uz, ahead  # The disc brushed past it, and cannot turn back to it.
        for nx, nz in neighbours:
            if sense * ((nz - z) * dx - (nx - x) * dz) < -_IN_LINE:
                return None
        course = math.atan2(dz, dx)
        turn = stop.turn_to(course)
        if turn > stop.free or (not stop.sense and self.inward and dot((dx, dz), self.inward) < -1e-9):
            return None
        return _Stop(corner, sense, course, length, stop.travelled + turn * self.radius + length, stop)


class _AStar(_Search):
    def __init__(self, rays: Rays, start: End, goal: Point2) -> None:
        super().__init__(rays, start)
        self._goal, self._greed = goal, 1.0
        self._queue: list[tuple[float, int, _Stop]] = []

    def arrival(self) -> _Stop | None:
        self._set_off(self.first, self.beside_threshold())
        shot = 0
        while self._queue:
            _, _, stop = heapq.heappop(self._queue)
            hit = self.shoot(stop)
            self._offer(self.ways_round(stop.before or self.first, hit.piece))
            if hit.distance >= stop.length:
                if not stop.sense:
                    return stop
                if bounds := self.settle(stop, hit.piece):
                    self._set_off(stop, bounds)
            if (shot := shot + 1) == _PATIENCE:
                waiting, self._queue, self._greed = self._queue, [], _GREED
                self._offer(stop for _, _, stop in waiting)
        return None

    def _set_off(self, stop: _Stop, bounds: list[int | None]) -> None:
        if straight := self.tangent(stop, self._goal, 0):
            self._offer([straight])
        for piece in bounds:
            self._offer(self.ways_round(stop, piece))

    def _offer(self, stops: Iterable[_Stop]) -> None:
        for stop in stops:
            (x, z), offset = stop.corner, stop.sense * self.radius
            left = math.dist((x + offset * math.sin(stop.course), z - offset * math.cos(stop.course)), self._goal)
            heapq.heappush(self._queue, (stop.travelled + self._greed * left, next(self.tickets), stop))


class _Tree(_Search):
    """The ways to all corners. A goal is then reached from one of the stops whose rays pass near it."""

    def __init__(self, rays: Rays, start: End) -> None:
        super().__init__(rays, start)
        self._passing: dict[Cell, dict[_Stop, None]] = defaultdict(dict)
        self._least: dict[tuple[Point2, int], float] = defaultdict(lambda: math.inf)  # The way to each corner.
        self._spread(self.first, self.beside_threshold() or [rays.first_hit(*start.at, 1, 0).piece])

    def arrival(self, goal: Point2) -> _Stop | None:
        """None proves nothing: no ray may have passed near enough."""
        # A line through the goal leaves the view of any stop across one of its rays, however wide apart they are.
        across = [cell for x, z in _ASKEW for cell in self.rays.first_hit(*goal, x, z).cells]
        cells = dict.fromkeys([*self.rays.cells_round(goal), *across])
        stops = {stop: None for cell in cells for stop in self._passing.get(cell, ())}
        ways = filter(None, (self.tangent(stop, goal, 0) for stop in (self.first, *stops)))
        for way in sorted(ways, key=lambda way: way.travelled):
            hit, before = self.shoot(way), way.before or self.first
            if hit.distance >= way.length:
                return way
            if hit.piece not in before.seen:  # It stood between two rays, and there may be a way round it.
                self._spread(before, [hit.piece])
                return self.arrival(goal)
        return None

    def _spread(self, stop: _Stop, bounds: list[int | None]) -> None:
        queue: list[tuple[float, int, _Stop, Hit]] = []
        while True:
            for onward, hit in self._scan(stop, bounds):
                heapq.heappush(queue, (onward.travelled, next(self.tickets), onward, hit))
            if not queue:
                return
            _, _, stop, hit = heapq.heappop(queue)
            if bounds := self.settle(stop, hit.piece):
                self._record(stop, hit.cells[self.rays.fewest_cells(stop.length) :])

    def _scan(self, stop: _Stop, pieces: list[int | None]) -> Iterator[tuple[_Stop, Hit]]:
        """The corners in its view, from these pieces on, but not past one that has a clearly shorter way."""
        for piece in pieces:
            for onward in self.ways_round(stop, piece):
                key = onward.corner, onward.sense
                detour = onward.travelled - self._least[key]
                if detour < self.radius and abs(detour) > HAIR:  # Corners in a row give one way many times.
                    hit = self.shoot(onward)
                    pieces.append(hit.piece)
                    self._record(stop, hit.cells)
                    if hit.distance >= onward.length:
                        self._least[key] = min(self._least[key], onward.travelled)
                        yield onward, hit

    def _record(self, stop: _Stop, cells: list[Cell]) -> None:
        for cell in cells:
            self._passing[cell][stop] = None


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
