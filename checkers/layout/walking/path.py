"""The shortest path of a disc: straight lines, and arcs round corners. Pieces are indexed only where it goes.

It is A* over the tangents between corners, which are found as they are needed by shooting rays, after RayScan
(Hechenberger et al., 2020). A ray that is shot from a corner is itself a shortest path, so no better path crosses it,
and whatever goes on past the piece that it hits must go round that piece. Those two tangents are shot next.
"""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import count

import shapely

from ..plane import Point2, dot, heading, normal, points_of
from .obstacles import LEEWAY, End, Obstacles

_GRAZE = 2e-7  # A disc that rounds one piece only brushes another in line with it.
_IN_LINE = 2 * _GRAZE  # A corner that juts out less than this may have been brushed, so it counts as in line.
Side = tuple[float, float, float, float, float, float]  # Its two ends, and its outward normal.
_SAG = 0.0004  # Metres that a chord may cut into an arc.
_SLACK = 1e-4  # Radians, for corners that are in line.


class Rays:
    def __init__(self, obstacles: Obstacles, radius: float, opened: frozenset[int]) -> None:
        self.radius = radius - LEEWAY
        self._solid = self.radius - _GRAZE
        self._obstacles, self._opened = obstacles, opened
        self._bounds = x0, z0, x1, z1 = shapely.total_bounds(obstacles.shapes).tolist()
        self._pitch = max(4 * radius, math.sqrt((x1 - x0) * (z1 - z0) / len(obstacles.pieces)))
        self.corners, self._sides, self._cell = cache(self._corners_of), cache(self._sides_of), cache(self._pieces_in)
        self._around = cache(self._pieces_around)

    def _corners_of(self, piece: int) -> list[Point2]:
        """Turning from +X toward +Z."""
        points = points_of(self._obstacles.shapes[piece])
        return points[:0:-1] if len(points) > 2 else points  # GEOS gives hulls the other way round.

    def _sides_of(self, piece: int) -> list[Side]:
        corners = self.corners(piece)
        pairs = zip(corners, [*corners[1:], corners[0]], strict=True)
        return [(*start, *end, (way := heading(start, end))[1], -way[0]) for start, end in pairs]

    def _pieces_in(self, column: int, row: int) -> list[int]:
        x, z = column * self._pitch, row * self._pitch
        return self._near(shapely.box(x, z, x + self._pitch, z + self._pitch), self.radius)

    def _pieces_around(self, corner: Point2) -> list[int]:
        return self._near(shapely.Point(corner), 2 * self.radius)

    def _near(self, shape: shapely.Geometry, distance: float) -> list[int]:
        return [piece for piece in self._obstacles.near(shape, distance) if piece not in self._opened]

    def first_hit(self, x: float, z: float, dx: float, dz: float) -> tuple[float, int | None]:
        """How far the disc's centre can go from (x, z) along a unit direction, and what stops it."""
        nearest, stopper, seen = math.inf, None, set()
        for cell, leaves in self._cells(x, z, dx, dz):
            for piece in self._cell(*cell):
                if piece not in seen:
                    seen.add(piece)
                    if -LEEWAY < (distance := self._meets(piece, x, z, dx, dz)) < nearest:
                        nearest, stopper = distance, piece
            if nearest <= leaves:
                break
        return nearest, stopper

    def _cells(self, x: float, z: float, dx: float, dz: float) -> Iterator[tuple[tuple[int, int], float]]:
        """The cells along a ray, each with the distance at which the ray leaves it."""
        pitch, (x0, z0, x1, z1) = self._pitch, self._bounds
        column, row = math.floor(x / pitch), math.floor(z / pitch)
        while x0 - 2 * pitch <= column * pitch <= x1 + pitch and z0 - 2 * pitch <= row * pitch <= z1 + pitch:
            across = ((column + (dx > 0)) * pitch - x) / dx if dx else math.inf
            down = ((row + (dz > 0)) * pitch - z) / dz if dz else math.inf
            yield (column, row), min(across, down)
            if across < down:
                column += 1 if dx > 0 else -1
            else:
                row += 1 if dz > 0 else -1

    def _meets(self, piece: int, x: float, z: float, dx: float, dz: float) -> float:
        """Where the ray's line first comes within the radius of a piece."""
        radius, first = self._solid, math.inf
        for ax, az, bx, bz, nx, nz in self._sides(piece):
            aside = (az - z) * dx - (ax - x) * dz
            if -radius < aside < radius:
                first = min(first, (ax - x) * dx + (az - z) * dz - math.sqrt(radius * radius - aside * aside))
            if (closing := nx * dx + nz * dz) < 0:
                shift = radius * (nz * dx - nx * dz)
                if (aside + shift) * ((bz - z) * dx - (bx - x) * dz + shift) <= 0:
                    first = min(first, ((ax - x) * nx + (az - z) * nz + radius) / closing)
        return first

    def free_turn(self, corner: Point2, sense: int, course: float) -> tuple[float, int | None]:
        """Through what angle the disc can roll round a corner from a course, and what stops it."""
        start = course - sense * math.pi / 2  # Its bearing from the corner.
        stops = (
            ((sense * (bearing - start) + 1e-6) % math.tau, piece)
            for piece in self._around(corner)
            for bearing in self._entries(piece, corner, sense)
        )
        return min(stops, default=(math.tau, None))

    def _entries(self, piece: int, corner: Point2, sense: int) -> Iterator[float]:
        """The bearings from `corner` at which the rolling disc comes within its radius of a piece."""
        (x, z), radius, solid = corner, self.radius, self._solid
        for ax, az, bx, bz, nx, nz in self._sides(piece):
            apart = math.hypot(ax - x, az - z)
            if apart and (cosine := (radius * radius + apart * apart - solid * solid) / (2 * radius * apart)) < 1:
                yield math.atan2(az - z, ax - x) - sense * math.acos(cosine)
            if (nx or nz) and -1 < (cosine := (solid - (x - ax) * nx - (z - az) * nz) / radius) < 1:
                bearing = math.atan2(nz, nx) + sense * math.acos(cosine)
                px, pz = x + radius * math.cos(bearing), z + radius * math.sin(bearing)
                if (px - ax) * (bx - ax) + (pz - az) * (bz - az) >= 0 >= (px - bx) * (bx - ax) + (pz - bz) * (bz - az):
                    yield bearing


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
        course = math.atan2(dz, dx)
        turn = stop.turn_to(course)
        if turn > math.pi and sense == stop.sense and (ahead := length * math.cos(turn)) > 0:
            if -length * math.sin(turn) < _IN_LINE:  # The disc brushed past it, and cannot turn back to it.
                course, turn, length = stop.course, 0, ahead
                dx, dz = math.cos(course), math.sin(course)
        for nx, nz in neighbours:
            if sense * ((nz - z) * dx - (nx - x) * dz) < -_IN_LINE:
                return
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
