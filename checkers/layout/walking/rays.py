"""How far a disc can go in a straight line, or roll round a corner. Pieces are indexed only where it goes."""

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import shapely

from ..plane import Point2, heading, points_of
from .obstacles import LEEWAY, Obstacles

GRAZE = 2e-7  # A disc that rounds one piece only brushes another in line with it.
Side = tuple[float, float, float, float, float, float]  # Its two ends, and its outward normal.
Cell = tuple[int, int]  # A column and a row.


class Hit(NamedTuple):
    distance: float
    piece: int | None
    cells: list[Cell]  # On the way there.


class Rays:
    def __init__(self, obstacles: Obstacles, radius: float, opened: frozenset[int]) -> None:
        self.radius = radius - LEEWAY
        self._solid = self.radius - GRAZE
        self._obstacles, self._opened = obstacles, opened
        self._bounds = x0, z0, x1, z1 = shapely.total_bounds(obstacles.shapes).tolist()
        self._pitch = max(4 * radius, math.sqrt((x1 - x0) * (z1 - z0) / len(obstacles.pieces)))
        self.corners, self._sides, self._cell = cache(self._corners_of), cache(self._sides_of), cache(self._pieces_in)
        self._around, self._circle = cache(self._pieces_around), cache(self._circle_of)
        self.pieces = len(obstacles.pieces)
        self.work = 0  # The cells that all rays have crossed.

    def _corners_of(self, piece: int) -> list[Point2]:
        """Turning from +X toward +Z."""
        points = points_of(self._obstacles.shapes[piece])
        return points[:0:-1] if len(points) > 2 else points  # GEOS gives hulls the other way round.

    def _sides_of(self, piece: int) -> list[Side]:
        corners = self.corners(piece)
        pairs = zip(corners, [*corners[1:], corners[0]], strict=True)
        return [(*start, *end, (way := heading(start, end))[1], -way[0]) for start, end in pairs]

    def _circle_of(self, piece: int) -> tuple[int, float, float, float]:
        """The piece, and the centre and radius of a circle outside which the disc is clear of it."""
        xs, zs = zip(*self.corners(piece), strict=True)
        centre = (min(xs) + max(xs)) / 2, (min(zs) + max(zs)) / 2
        return piece, *centre, max(math.dist(centre, corner) for corner in self.corners(piece)) + self.radius

    def _pieces_in(self, cell: Cell) -> list[tuple[int, float, float, float]]:
        x, z = cell[0] * self._pitch, cell[1] * self._pitch
        return [*map(self._circle, self._near(shapely.box(x, z, x + self._pitch, z + self._pitch), self.radius))]

    def _pieces_around(self, corner: Point2) -> list[int]:
        return self._near(shapely.Point(corner), 2 * self.radius)

    def _near(self, shape: shapely.Geometry, distance: float) -> list[int]:
        return [piece for piece in self._obstacles.near(shape, distance) if piece not in self._opened]

    def cells_round(self, point: Point2) -> list[Cell]:
        """The four that are nearest."""
        column, row = (round(coordinate / self._pitch) for coordinate in point)
        return [(column - 1, row - 1), (column, row - 1), (column - 1, row), (column, row)]

    def fewest_cells(self, length: float) -> int:
        """That a ray has left behind it after so far."""
        return int(length / self._pitch / math.sqrt(2))

    def first_hit(self, x: float, z: float, dx: float, dz: float) -> Hit:
        """For the disc's centre, from (x, z) along a unit direction."""
        nearest, stopper, seen, cells = math.inf, None, set(), []
        for cell, leaves in self._cells(x, z, dx, dz):
            cells.append(cell)
            for piece, cx, cz, reach in self._cell(cell):
                if -reach < (cz - z) * dx - (cx - x) * dz < reach and piece not in seen:
                    seen.add(piece)
                    is_ahead = -reach < (cx - x) * dx + (cz - z) * dz < nearest + reach
                    if is_ahead and -LEEWAY < (distance := self._meets(piece, x, z, dx, dz)) < nearest:
                        nearest, stopper = distance, piece
            if nearest <= leaves:
                break
        self.work += len(cells)
        return Hit(nearest, stopper, cells)

    def _cells(self, x: float, z: float, dx: float, dz: float) -> Iterator[tuple[Cell, float]]:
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
