"""All that is in a disc's way on one floor, as convex pieces, the ends of a route among them, and where it has room."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np
import shapely

from ..plane import HAIR, Piece, Point2, Segment, Shape, between, heading, hulls, points_of, stepped, union
from .rings import LEEWAY, Rings

_SAMPLES, _ZOOMS = 65, 6  # Each zoom is 32 times finer, which ends below a nanometre.
_MOST_RINGS = 16
_QUARTER = 48
_SAFE = 1 / math.cos(3 * math.pi / (8 * _QUARTER))  # A buffer's chords cut into its arcs by up to this much.


class Gate(NamedTuple):
    """A threshold, which a route may start or end anywhere along.

    One that leads off this floor, at an outside door or the end of a flight, is shut by pieces like any others, except
    to a route that starts or ends at it. A door between two rooms has no pieces and no `inward`.
    """

    pieces: frozenset[int]
    edge: Segment
    inward: Point2 | None


class End(NamedTuple):
    name: str
    at: Point2
    gate: Gate | None = None


@dataclass(frozen=True, eq=False)
class Obstacles:
    pieces: list[Piece]  # Walls come first.
    names: list[str]

    @cached_property
    def shapes(self) -> Shape:
        return hulls(self.pieces)

    @cached_property
    def tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.shapes)

    @cached_property
    def rings(self) -> Callable[[frozenset[int]], Rings]:
        """With these gates open."""
        anchors = np.array([piece[0] for piece in self.pieces], float)
        return lru_cache(_MOST_RINGS)(partial(Rings, self.tree, anchors))

    def near(self, shape: Shape, distance: float, *ends: End) -> list[int]:
        """The pieces within `distance`, but for the gates of these ends."""
        opened = gates_of(*ends)
        return [index for index in sorted(self.tree.query(shape, "dwithin", distance).tolist()) if index not in opened]

    def nearest(self, point: Point2, *ends: End) -> tuple[float, int]:
        """How far the nearest piece is, but for the gates of these ends; and which it is."""
        at, distance = shapely.Point(point), 1.0
        while not (found := self.near(at, distance, *ends)):
            distance *= 4
        distances = shapely.distance(self.shapes[found], at)
        return float(distances.min()), found[int(distances.argmin())]


def gates_of(*ends: End) -> frozenset[int]:
    return frozenset(piece for end in ends if end.gate for piece in end.gate.pieces)


def has_room(obstacles: Obstacles, point: Point2, radius: float, *ends: End) -> bool:
    return not obstacles.near(shapely.Point(point), radius - LEEWAY / 2, *ends)


def free_parts(obstacles: Obstacles, region: Shape, radius: float, *ends: End) -> list[Shape]:
    """The connected parts of `region` that may have room. Only `has_room` says for sure that a point does.

    Each comes twice: cut a little too small, so that every point has room, and a little too large, so that a place
    that fits exactly is not lost.
    """
    blockers = obstacles.shapes[obstacles.near(region, radius * _SAFE, *ends)]
    parts = []
    for reach in (radius * _SAFE, radius - LEEWAY / 4):
        blocked = union(shapely.buffer(blockers, reach, quad_segs=_QUARTER))
        parts += [part for part in shapely.get_parts(shapely.difference(region, blocked)) if not part.is_empty]
    return parts


def places(obstacles: Obstacles, region: Shape, wish: Point2, radius: float, *ends: End) -> list[Point2]:
    """In each connected part of `region` that has room, the place nearest to `wish`. The nearest comes first."""
    lines = shapely.shortest_line(np.array(free_parts(obstacles, region, radius, *ends)), shapely.Point(wish))
    proposed = dict.fromkeys([*_pushed_clear(obstacles, region, wish, radius, *ends), *points_of(lines)[::2]])
    found = [point for point in proposed if has_room(obstacles, point, radius, *ends)]
    found.sort(key=lambda point: math.dist(point, wish))
    return [point for index, point in enumerate(found) if all(math.dist(point, p) > 0.001 for p in found[:index])]


def _pushed_clear(obstacles: Obstacles, region: Shape, wish: Point2, radius: float, *ends: End) -> list[Point2]:
    """Straight away from the nearest piece. Round a corner, a buffer's chords miss that place by millimetres."""
    distance, piece = obstacles.nearest(wish, *ends)
    if not 0 < distance < radius:
        return []
    touching = points_of(shapely.shortest_line(obstacles.shapes[piece], shapely.Point(wish)))[0]
    pushed = stepped(touching, heading(touching, wish), radius)
    return [pushed] if shapely.intersects_xy(region, *pushed) else []


def roomiest_points(obstacles: Obstacles, end: End, *ends: End) -> list[Point2]:
    """The peaks of clearance along its threshold. A disc that crosses anywhere can slide to one without narrowing."""
    if end.gate is None:
        return [end.at]
    edge, half = end.gate.edge, math.dist(*end.gate.edge) / 2
    if not obstacles.near(shapely.Point(between(*edge)), half - HAIR, *ends):
        return [between(*edge)]
    shapes = obstacles.shapes[obstacles.near(shapely.LineString(edge), half, *ends)]

    def clearances(parts: np.ndarray) -> np.ndarray:
        points = shapely.points(np.add(edge[0], np.outer(parts, np.subtract(edge[1], edge[0]))))
        return shapely.distance(shapes[:, None], points).min(axis=0)

    def climbed(part: float) -> Point2:
        for zoom in range(_ZOOMS):
            parts = part + np.linspace(-1, 1, _SAMPLES) / (_SAMPLES - 1) / 32**zoom
            part = float(parts[clearances(parts).argmax()])
        return between(*edge, part)

    room = clearances(parts := np.linspace(0, 1, _SAMPLES))
    is_peak = (room[1:-1] > room[:-2] + HAIR) & (room[1:-1] >= room[2:] - HAIR)
    return [climbed(part) for part in parts[1:-1][is_peak]] or [end.at]
