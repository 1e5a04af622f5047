"""Where a disc has most room to cross a gate."""

import math

import numpy as np
import shapely

from ..plane import HAIR, Point2, between
from .obstacles import End, Obstacles

_SAMPLES, _ZOOMS = 65, 6  # Each zoom is 32 times finer, which ends below a nanometre.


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
