"""What a plan asks of floors, given as (n, 3, 3) triangles: samples, cuts at a height, and outlines."""

import numpy as np
import shapely

from ....assets.arrays import Array
from ....scene.level.walking.arrays import distinct
from ...layout.plane import Shape


def spread(first: Array, last: Array) -> tuple[Array, Array]:
    """Every whole number of each range, with the index of its range."""
    counts = np.maximum(0, last - first + 1).astype(np.intp)
    ranges = np.repeat(np.arange(len(counts)), counts)
    return ranges, first.astype(np.int64)[ranges] + np.arange(len(ranges)) - (np.cumsum(counts) - counts)[ranges]


def crossings(triangles: Array, axis: int, values: Array) -> Array:
    """The (n, 2, 3) segment in which each triangle meets its own plane across an axis. It must reach that plane."""
    order = np.argsort(triangles[:, :, axis], axis=1, kind="stable")
    low, middle, high = np.take_along_axis(triangles, order[:, :, None], axis=1).transpose(1, 0, 2)
    is_under = (values < middle[:, axis])[:, None]
    short = _along(np.where(is_under, low, middle), np.where(is_under, middle, high), axis, values)
    return np.stack([_along(low, high, axis, values), short], axis=1)


def _along(start: Array, end: Array, axis: int, values: Array) -> Array:
    length = end[:, axis] - start[:, axis]
    return start + (end - start) * ((values - start[:, axis]) / np.where(length, length, 1))[:, None]


def samples(triangles: Array, cell: float) -> tuple[Array, Array, Array]:
    """Where the verticals of a grid meet them: the triangle, a number for the vertical, and the point."""
    zs = triangles[:, :, 2] / cell
    faces, rows = spread(np.ceil(zs.min(axis=1)), np.ceil(zs.max(axis=1)) - 1)
    ends = crossings(triangles[faces], 2, rows * cell)
    ends = np.where((ends[:, 0, 0] > ends[:, 1, 0])[:, None, None], ends[:, ::-1], ends)
    runs, columns = spread(np.ceil(ends[:, 0, 0] / cell), np.ceil(ends[:, 1, 0] / cell) - 1)
    verticals = np.unique(rows[runs] * 2**31 + columns, return_inverse=True)[1]
    return faces[runs], verticals, _along(ends[runs, 0], ends[runs, 1], 0, columns * cell)


def cut(triangles: Array, height: float) -> Array:
    """The same surface, in triangles that each lie to one side of a height."""
    is_over = triangles[:, :, 1] > height
    over = is_over.sum(axis=1)
    whole, crossed = np.flatnonzero(over % 3 == 0), np.flatnonzero(over % 3)
    alone = (is_over[crossed] == (over[crossed] == 1)[:, None]).argmax(axis=1)
    a, b, c = (triangles[crossed, (alone + turn) % 3] for turn in range(3))
    ab, ac = (_along(a, other, 1, np.full(len(a), height)) for other in (b, c))
    pieces = [np.stack(corners, axis=1) for corners in ((a, ab, ac), (ab, b, c), (ab, c, ac))]
    return np.concatenate([triangles[whole], *pieces])


def corner_numbers(corners: Array, grid: float) -> Array:
    """Equal for the corners, of shape (n, 3, axes), that round to the same place."""
    return distinct(*np.round(corners.reshape(-1, corners.shape[-1]) / grid).T)[1].reshape(-1, 3)


def outline(triangles: Array, grid: float) -> Shape:
    """The area that they cover in plan, to within a grid. Only the edges that have no twin go to Shapely."""
    corners = triangles[:, :, ::2]
    starts = corner_numbers(corners, 1e-6)
    ends = np.roll(starts, -1, axis=1)
    keys = np.minimum(starts, ends) << 32 | np.maximum(starts, ends)
    _, first, edges = np.unique(keys.ravel(), return_index=True, return_inverse=True)
    bare = first[np.bincount(edges, np.sign(ends - starts).ravel()) != 0]
    segments = np.stack([corners, np.roll(corners, -1, axis=1)], axis=2).reshape(-1, 2, 2)[bare]
    lines = shapely.simplify(shapely.line_merge(shapely.multilinestrings(segments)), grid, preserve_topology=False)
    cells = shapely.get_parts(shapely.polygonize([shapely.union_all(lines, grid_size=grid)]))
    if len(cells) > 1:  # Some may be holes.
        inner = shapely.STRtree(shapely.point_on_surface(cells))
        cells = cells[np.unique(inner.query(shapely.polygons(corners), "intersects")[1])]
    return shapely.union_all(cells, grid_size=grid)
