"""Finds a level's triangles by where they are in plan: those over a box, and those on a vertical."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from ...assets.arrays import Array

_BATCH = 2_000  # Boxes at a time, which keeps their pairs within the processor's cache.


class Hits(NamedTuple):
    """Where verticals meet triangles, ordered by vertical and then from the bottom up."""

    points: Array
    triangles: Array
    heights: Array


def cross(a: Array, b: Array) -> Array:
    """Of vectors in plan. It is positive where `b` turns from `a` as z does from x."""
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def bounds(corners: Array) -> tuple[Array, Array]:
    """The lows and highs of (n, k, ...) corners. NumPy's own `min` is several times slower along a short axis."""
    lows, highs = corners[:, 0].copy(), corners[:, 0].copy()
    for corner in range(1, corners.shape[1]):
        np.minimum(lows, corners[:, corner], out=lows)
        np.maximum(highs, corners[:, corner], out=highs)
    return lows, highs


class BoxIndex:
    """Boxes in space, as (n, 3) lows and highs."""

    def __init__(self, lows: Array, highs: Array) -> None:
        self.lows, self.highs = lows, highs
        self._tree = shapely.STRtree(_diagonals(lows, highs))

    def batches(self, lows: Array, highs: Array) -> Iterator[tuple[Array, Array]]:
        """Pairs of a given box and one of ours that it touches, some given boxes at a time. Heights may be infinite."""
        for first in range(0, max(1, len(lows)), _BATCH):
            asked, found = self._tree.query(_diagonals(lows[first : first + _BATCH], highs[first : first + _BATCH]))
            asked += first
            kept = (self.lows[found, 1] <= highs[asked, 1]) & (self.highs[found, 1] >= lows[asked, 1])
            yield asked[kept], found[kept]

    def touching(self, lows: Array, highs: Array) -> tuple[Array, Array]:
        """All the `batches` at once."""
        asked, found = zip(*self.batches(lows, highs), strict=True)
        return np.concatenate(asked), np.concatenate(found)


def _diagonals(lows: Array, highs: Array) -> Array:
    return np.asarray(shapely.linestrings(np.stack([lows[:, ::2], highs[:, ::2]], axis=1)))


class Columns(BoxIndex):
    """Triangles keep their numbers. An `upright` one, which includes a degenerate one, is on no vertical."""

    def __init__(self, triangles: Array) -> None:
        super().__init__(*bounds(triangles))
        self.triangles = triangles
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        lengths = np.hypot(*(self.highs - self.lows)[:, ::2].T)
        self.widths = np.abs(normals[:, 1]) / np.maximum(lengths, 1e-12)  # In plan, and roughly.
        self.upright = self.widths < 2e-5
        self.gradients = -normals[:, ::2] / np.where(self.upright, 1, normals[:, 1])[:, None]  # Rise along x and z.
        self.slopes = np.where(self.upright, 90, np.degrees(np.arctan(np.hypot(*self.gradients.T))))

    def hits(self, points: Array, below: float | Array = np.inf, above: float | Array = np.inf) -> Hits:
        """The surfaces within that range of each of (n, 3) points. On an edge, both of its triangles are hit."""
        lows, highs = points - 1e-9, points + 1e-9
        lows[:, 1] -= below
        highs[:, 1] += above
        parts = []
        for asked, found in self.batches(lows, highs):
            lying = ~self.upright[found]
            asked, found = asked[lying], found[lying]
            corners = self.triangles[found]
            a, b, c = (corners[:, corner, ::2] - points[asked, ::2] for corner in range(3))
            shares = cross(b, c), cross(c, a), cross(a, b)
            whole = shares[0] + shares[1] + shares[2]
            heights = corners[:, 0, 1] - np.einsum("ij,ij->i", a, self.gradients[found])
            kept = (heights >= lows[asked, 1]) & (heights <= highs[asked, 1])
            for share in shares:
                kept &= share / whole >= -1e-9
            parts.append((asked[kept], found[kept], heights[kept]))
        asked, found, heights = (np.concatenate(part) for part in zip(*parts, strict=True))
        order = np.lexsort((found, heights, asked))
        return Hits(asked[order], found[order], heights[order])

    def highest(self, points: Array, below: float | Array, above: float | Array) -> tuple[Array, Array]:
        """For each point, the triangle and height of the top one of its `hits`, or -1 and minus infinity."""
        hits = self.hits(points, below, above)
        last = np.diff(hits.points, append=-1) != 0
        triangles, heights = np.full(len(points), -1), np.full(len(points), -np.inf)
        triangles[hits.points[last]], heights[hits.points[last]] = hits.triangles[last], hits.heights[last]
        return triangles, heights
