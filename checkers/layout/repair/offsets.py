"""Sets of offsets in plan: the shifts that make a moving shape touch another, or keep it inside one.

These are Minkowski differences. With them, "where can it go?" is a polygon, and "the smallest move" its nearest point.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import shapely

from ..plane import Piece, Point2, Segment, Shape, hulls, opposite, points_of, stepped
from ..world import Body

MOST_PIECES = 24  # A model in more than this goes by its hull, because every piece meets every other.


def pieces_of(body: Body, low: float = -math.inf, high: float = math.inf) -> list[Piece]:
    pieces = body.pieces(low, high)
    if len(pieces) <= MOST_PIECES:
        return pieces
    return [points_of(hulls([[point for piece in pieces for point in piece]])[0])]


def touching(still: Sequence[Piece], moving: Sequence[Piece]) -> Shape:
    """An array of convex sets, one for each pair of pieces."""
    return hulls([[(x - u, z - v) for x, z in one for u, v in other] for one in still for other in moving])


def edges_of(shape: Shape) -> list[Segment]:
    return [edge for ring in shapely.get_rings(shapely.get_parts(shape)) for edge in pairwise(points_of(ring))]


def overlapping(area: Shape, moving: Sequence[Piece]) -> Shape:
    """An array, like `touching`, for an area of any shape."""
    return np.append(touching(edges_of(area), moving), [moved(area, opposite(piece[0])) for piece in moving])


def inside(area: Shape, moving: Sequence[Piece]) -> Shape:
    crossing = shapely.union_all(touching(edges_of(area), moving))
    return solid(shapely.difference(moved(area, opposite(moving[0][0])), crossing))


def within(still: Sequence[Piece], moving: Sequence[Piece], distance: float) -> Shape:
    return shapely.union_all(shapely.buffer(touching(still, moving), distance))


def wedge(apex: Point2, yaw: float, spread: float, radius: float) -> Shape:
    """All that lies within `spread` degrees of the direction `yaw`."""
    angles = np.radians(np.linspace(yaw - spread, yaw + spread, 13)).tolist()
    return shapely.Polygon([apex, *(stepped(apex, (math.sin(a), math.cos(a)), radius) for a in angles)])


def moved(shape: Shape, offset: Sequence[float]) -> Shape:
    return shapely.transform(shape, lambda points: points + offset)


def solid(shape: Shape) -> Shape:
    """Without the slivers and lines that cutting leaves."""
    parts = shapely.get_parts(shapely.get_parts(shape))
    return shapely.MultiPolygon(list(parts[shapely.area(parts) > 1e-10]))


def common(*areas: Shape) -> Shape:
    return solid(shapely.intersection_all(areas))


def nearest(shape: Shape, wish: Point2) -> Point2:
    return points_of(shapely.shortest_line(shape, shapely.Point(wish)))[0]
