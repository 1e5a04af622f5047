"""Triangles as an upright cylinder meets them."""

from functools import cached_property

import numpy as np
import shapely

from ....assets.arrays import Array

_NEXT = [1, 2, 0]


class Index:
    """Finds the triangles near a place."""

    def __init__(self, triangles: Array) -> None:
        self.triangles = triangles
        self.low, self.high = triangles.min(axis=1), triangles.max(axis=1)

    @cached_property
    def _tree(self) -> shapely.STRtree:
        return shapely.STRtree(_diagonals(self.low, self.high))

    def pairs(self, low: Array, high: Array) -> tuple[Array, Array]:
        """Each of these (n, 3) boxes, in order, with each triangle whose own box it meets."""
        boxes, found = self._tree.query(_diagonals(low, high))
        kept = (self.low[found, 1] <= high[boxes, 1]) & (self.high[found, 1] >= low[boxes, 1])
        return boxes[kept], found[kept]

    def within(self, low: Array, high: Array) -> Array:
        return np.sort(self.pairs(low[None], high[None])[1])


def _diagonals(low: Array, high: Array) -> Array:
    """They are the cheapest shapes with those bounds in plan."""
    return np.asarray(shapely.linestrings(np.stack([low[:, ::2], high[:, ::2]], axis=1)))


def steeper(triangles: Array, degrees: float) -> Array:
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    return np.abs(normals[:, 1]) < np.cos(np.radians(degrees)) * np.linalg.norm(normals, axis=1)


def seen_from(triangles: Array, origins: Array, headings: Array | None = None) -> Array:
    """As (3, 3, n): how far each corner is ahead of its origin in plan, how far aside, and its height."""
    x, y, z = np.ascontiguousarray(triangles.transpose(2, 1, 0))
    x, z = x - origins[:, 0], z - origins[:, 1]
    if headings is None:
        return np.array([x, z, y])
    return np.array([x * headings[:, 0] + z * headings[:, 1], z * headings[:, 0] - x * headings[:, 1], y])


def spans(seen: Array, radius: Array) -> tuple[Array, Array]:
    """From how far ahead to how far a disc touches each triangle in plan. If it never does, the first is greater."""
    ahead, aside, _ = seen
    forward, across = ahead[_NEXT] - ahead, aside[_NEXT] - aside
    across = np.where(np.abs(across) < 1e-12, 1e-12, across)
    tangent = radius * forward * np.sign(across) / np.hypot(forward, across)
    ends = []
    for sign in (-1, 1):
        share = ((sign * tangent - aside) / across).clip(0, 1)
        room = radius**2 - (aside + share * across) ** 2
        furthest = sign * (ahead + share * forward) + np.sqrt(np.maximum(room, 0))
        ends.append(sign * np.where(room > -1e-12, furthest, -np.inf).max(axis=0))
    return ends[0], ends[1]


def extents(seen: Array, ahead: Array | float, radius: Array | float) -> tuple[Array, Array]:
    """The bottom and top of each triangle within a disc that far ahead. If it is outside, the first is greater."""
    x, z, y = seen[0] - ahead, seen[1], seen[2]
    dx, dz, dy = x[_NEXT] - x, z[_NEXT] - z, y[_NEXT] - y

    # Where its edges enter and leave the disc.
    squares = np.maximum(dx * dx + dz * dz, 1e-20)
    middle = -(x * dx + z * dz) / squares
    room = (radius**2 - x * x - z * z) / squares + middle * middle
    half = np.sqrt(np.maximum(room, 0))
    enter, leave = np.maximum(middle - half, 0), np.minimum(middle + half, 1)
    crosses = (room >= 0) & (enter <= leave)
    first, last = y + enter * dy, y + leave * dy
    bottom = np.where(crosses, np.minimum(first, last), np.inf).min(axis=0)
    top = np.where(crosses, np.maximum(first, last), -np.inf).max(axis=0)

    # Where the disc's own rim is highest and lowest on its plane.
    area = dx[0] * dz[1] - dz[0] * dx[1]
    has_area = np.abs(area) > 1e-12
    area = np.where(has_area, area, 1)
    by_x, by_z = (dy[0] * dz[1] - dz[0] * dy[1]) / area, (dx[0] * dy[1] - dy[0] * dx[1]) / area
    scale = radius / np.maximum(np.hypot(by_x, by_z), 1e-12)
    for sign in (-1, 1):
        to_x, to_z = sign * scale * by_x - x, sign * scale * by_z - z
        is_inside = has_area & ((dx * to_z - dz * to_x) * area >= 0).all(axis=0)
        height = (y[0] + by_x * to_x[0] + by_z * to_z[0]).clip(y.min(axis=0), y.max(axis=0))
        bottom = np.where(is_inside, np.minimum(bottom, height), bottom)
        top = np.where(is_inside, np.maximum(top, height), top)
    return bottom, top


def shadows(triangles: Array, bottom: float = -np.inf, top: float = np.inf) -> Array:
    """The shapes in plan of their parts between those heights. An upright one's is a line."""
    heights = triangles[:, :, 1]
    starts = triangles[(heights.max(axis=1) > bottom) & (heights.min(axis=1) < top)]
    if not len(starts):
        return np.empty(0, object)
    y, edges = starts[:, :, 1], starts[:, _NEXT] - starts
    climb = np.where(edges[:, :, 1] == 0, 1e-12, edges[:, :, 1])
    shares = np.sort(np.stack([(bottom - y) / climb, (top - y) / climb], axis=2), axis=2)
    is_between = np.repeat((shares[:, :, :1] <= 1) & (shares[:, :, 1:] >= 0), 2, axis=2)
    points = starts[:, :, None, ::2] + shares.clip(0, 1)[..., None] * edges[:, :, None, ::2]
    outlines = shapely.linestrings(points[is_between], indices=np.nonzero(is_between)[0])
    return np.asarray(shapely.convex_hull(outlines))
