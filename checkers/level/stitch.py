"""The standing cells as one surface, in which neighbours share whole edges, as an engine needs them to.

Cells meet at T-junctions, across cracks and over steps. Each is split where a neighbour starts or ends, and the two
are drawn together there. So stairs become ramps.
"""

import numpy as np

from ...assets.arrays import Array
from .ground import Ground
from .walking.arrays import components, dot

_SAME = 2e-4  # Places on one side that are no further apart are one.


def plan_areas(triangles: Array) -> Array:
    """Positive for those that face up."""
    a, b = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    return (a[:, 2] * b[:, 0] - a[:, 0] * b[:, 2]) / 2


def stitched(ground: Ground) -> tuple[Array, Array, Array]:
    """(n, 3) vertices, (m, 3) faces that look up, and each face's region."""
    standing = ground._standing
    cells, portals = standing.cells, standing.portals
    if not len(cells):
        return np.zeros((0, 3)), np.zeros((0, 3), np.intp), standing.regions
    starts, ways = cells.reshape(-1, 3), (np.roll(cells, -1, axis=1) - cells).reshape(-1, 3)
    ends = np.stack([portals.starts, portals.ends], axis=1)[:, :, ::2]
    near, near_shares = _along_sides(starts, ways, portals.pieces, ends, 1)
    far, far_shares = _along_sides(starts, ways, standing.beyond, ends, -1)

    # A stop is a place on a side: its start, its end, or an end of a portal.
    every = np.arange(len(starts))
    sides = np.concatenate([every, every, np.repeat(near, 2), np.repeat(far, 2)])
    shares = np.concatenate([np.zeros(len(every)), np.ones(len(every)), near_shares.ravel(), far_shares.ravel()])
    order = np.lexsort((shares, sides))
    apart = np.diff(shares[order]) * np.hypot(*ways[sides[order[1:]], ::2].T)
    close = np.flatnonzero((np.diff(sides[order]) == 0) & (apart <= _SAME))
    on_near = 2 * len(every) + np.arange(2 * len(near))
    left = np.concatenate([every + len(every), on_near, order[close]])
    right = np.concatenate([every - every % 3 + (every + 1) % 3, on_near + len(on_near), order[close + 1]])
    count, numbers = components(len(sides), left, right)

    # Larger cells give way less, so that a floor stays flat beside a step.
    places, weights = starts[sides] + shares[:, None] * ways[sides], np.abs(plan_areas(cells))[sides // 3] + 1e-12
    vertices = np.stack([np.bincount(numbers, weights * axis) for axis in places.T], axis=1)
    vertices /= np.bincount(numbers, weights, count)[:, None]

    kept = np.flatnonzero((np.diff(sides[order]) == 0) & (np.diff(numbers[order]) != 0))
    vertices, faces, owners = _fans(vertices, numbers[order[kept]], numbers[order[kept + 1]], sides[order[kept]] // 3)
    return vertices, faces[:, ::-1], standing.regions[owners]


def _along_sides(starts: Array, ways: Array, cells: Array, ends: Array, sign: int) -> tuple[Array, Array]:
    """The side of each cell that a portal lies along, and how far along it the two ends are.

    A portal runs with the side of its own cell, and against that of the cell beyond.
    """
    sides = 3 * cells[:, None] + np.arange(3)
    offsets, way = ends[:, None] - starts[sides][:, :, None, ::2], ways[sides][:, :, None, ::2]
    shares = np.clip(dot(offsets, way) / np.maximum(dot(way, way), 1e-24), 0, 1)
    misses = np.linalg.norm(offsets - shares[..., None] * way, axis=-1).sum(axis=2)
    is_along = sign * dot(way[:, :, 0], (ends[:, 1] - ends[:, 0])[:, None]) > 0
    best = np.arange(len(cells)), np.where(is_along, misses, np.inf).argmin(axis=1)
    return sides[best], shares[best]


def _fans(vertices: Array, firsts: Array, seconds: Array, cells: Array) -> tuple[Array, Array, Array]:
    """From the edges of each cell in order. One with more than three gets a vertex in its middle."""
    counts = np.bincount(cells)
    whole, split = np.flatnonzero(counts[cells] == 3), np.flatnonzero(counts[cells] > 3)
    _, fans, sizes = np.unique(cells[split], return_inverse=True, return_counts=True)
    middles = np.stack([np.bincount(fans, axis) / sizes for axis in vertices[firsts[split]].T], axis=1)
    spokes = np.stack([firsts[split], seconds[split], len(vertices) + fans], axis=1)
    faces = np.concatenate([firsts[whole].reshape(-1, 3), spokes])
    return np.concatenate([vertices, middles]), faces, np.concatenate([cells[whole[::3]], cells[split]])
