"""Which places are inside a solid. Winding means nothing, so a solid is a closed shell of one body's triangles."""

import numpy as np

from ....assets.arrays import Array
from ..columns import Columns
from .arrays import components, distinct

_ASIDE = np.array([1.3e-6, 0, 0.7e-6])  # Takes a vertical off the edges that round numbers would put it on.


class Shells:
    """A shell that holds two of the `visited` places, or the only one, is a room or a sky, and no solid."""

    def __init__(self, columns: Columns, bodies: Array, visited: Array) -> None:
        self._columns = columns
        corners = np.rint(columns.triangles.reshape(-1, 3) * 1e5).astype(np.int64)
        firsts, vertices = distinct(np.repeat(bodies, 3), *corners.T)
        heights = corners[firsts, 1]
        a, b, c = np.sort(vertices.reshape(-1, 3), axis=1).T
        kept = distinct(a * len(firsts) + b, c)[0]
        kept = kept[(a[kept] != b[kept]) & (b[kept] != c[kept])]
        self.counted = np.zeros(len(a), bool)  # Neither a double of another triangle, nor collapsed.
        self.counted[kept] = True
        starts, ends = np.concatenate([a[kept], b[kept], a[kept]]), np.concatenate([b[kept], c[kept], c[kept]])
        count, shells = components(len(firsts), starts, ends)
        self._shells = shells[a]
        bottoms = np.full(count, np.iinfo(np.int64).max)
        np.minimum.at(bottoms, shells, heights)
        self._bottoms = bottoms / 1e5
        is_lowest = heights <= bottoms[shells] + 1
        edges, uses = np.unique(starts * len(firsts) + ends, return_counts=True)
        starts, ends = np.divmod(edges[uses % 2 == 1], max(1, len(firsts)))
        # What stands on the ground often has no bottom.
        self._is_solid = np.ones(count, bool)
        self._is_solid[shells[starts[~(is_lowest[starts] & is_lowest[ends])]]] = False
        self._is_solid &= np.bincount(shells[~is_lowest], minlength=count) > 0
        self._is_solid &= np.bincount(self._holding(visited)[1], minlength=count) < np.clip(len(visited), 1, 2)
        is_closed = self._is_solid.copy()
        is_closed[shells[starts]] = False
        self.undersides = is_closed[self._shells] & is_lowest[a] & is_lowest[b] & is_lowest[c]

    def bury(self, points: Array) -> Array:
        """Whether each point is inside a solid."""
        buried = np.zeros(len(points), bool)
        buried[self._holding(points)[0]] = True
        return buried

    def _holding(self, points: Array) -> tuple[Array, Array]:
        hits = self._columns.hits(points + _ASIDE, below=0)
        shells = self._shells[hits.triangles]
        kept = self.counted[hits.triangles] & self._is_solid[shells] & (self._bottoms[shells] < points[hits.points, 1])
        keys, crossings = np.unique(hits.points[kept] * len(self._is_solid) + shells[kept], return_counts=True)
        return np.divmod(keys[crossings % 2 == 1], max(1, len(self._is_solid)))
