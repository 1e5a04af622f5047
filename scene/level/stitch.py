"""The standing regions as one surface each, in which neighbours share whole edges, as an engine needs them to.

Their triangles meet at T-junctions, across hairlines and over steps. These seams are zipped, the finest first, by
drawing each loose vertex onto the vertex or the edge that it faces. So stairs become ramps.
"""

import numpy as np
import shapely
from scipy.spatial import KDTree

from ...assets.arrays import Array
from .ground import Ground
from .walking.arrays import components, dot

_SEAMS = (2e-5, 3e-4, 3e-4, 2.5e-3, 2.5e-3)  # Wider cracks have been filled. One pass may lay bare more of a seam.


def plan_areas(triangles: Array) -> Array:
    """Positive for those that face up."""
    a, b = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    return (a[:, 2] * b[:, 0] - a[:, 0] * b[:, 2]) / 2


def stitched(ground: Ground, *, roughly: bool = False) -> tuple[Array, Array, Array]:
    """As `Ground.mesh` gives them: vertices, faces that look up, and each face's region.

    `roughly` is quicker and enough for a picture: it leaves some hairlines open.
    """
    vertices, faces, regions = ground.mesh()
    if not len(faces):
        return vertices, faces, regions
    surface = _Surface(vertices, faces, regions, ground.agent.step + 0.005)
    for seam in _SEAMS[-1:] if roughly else _SEAMS:
        surface.weld(seam)
        surface.split(seam)
    return surface.vertices, surface.faces, surface.regions[surface.faces[:, 0]]


class _Surface:
    """Side `3 * n + k` starts at corner `k` of face `n`."""

    def __init__(self, vertices: Array, faces: Array, regions: Array, step: float) -> None:
        self.vertices, self.faces, self._step = vertices.copy(), faces, step
        self.regions = np.zeros(len(vertices), np.intp)  # Of each vertex.
        self.regions[faces] = regions[:, None]

    def weld(self, seam: float) -> None:
        """Vertices of larger faces give way less, so that a floor stays flat beside a step."""
        starts, ends, _ = self._loose_sides()
        loose = np.union1d(starts, ends)
        a, b = loose[KDTree(self.vertices[loose, ::2]).query_pairs(seam, output_type="ndarray")].T
        kept = (self.regions[a] == self.regions[b]) & (np.abs(self.vertices[a, 1] - self.vertices[b, 1]) <= self._step)
        count, numbers = components(len(self.vertices), a[kept], b[kept])
        weights, regions = self._weights(), np.zeros(count, np.intp)
        sums = np.stack([np.bincount(numbers, weights * axis) for axis in self.vertices.T], axis=1)
        regions[numbers] = self.regions
        self.vertices, self.regions = sums / np.bincount(numbers, weights)[:, None], regions
        faces = numbers[self.faces].astype(np.int64)
        self.faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]

    def split(self, seam: float) -> None:
        """Puts each loose vertex into the nearest loose side that it lies along."""
        starts, ends, sides = self._loose_sides()
        loose, plan = np.unique(starts), self.vertices[:, ::2]
        lines = shapely.STRtree(np.asarray(shapely.linestrings(np.stack([plan[starts], plan[ends]], axis=1))))
        found, rows = lines.query(shapely.box(*(plan[loose] - seam).T, *(plan[loose] + seam).T))
        points = loose[found]
        kept = (self.regions[points] == self.regions[starts[rows]]) & (points != starts[rows]) & (points != ends[rows])
        points, rows = points[kept], rows[kept]
        way, offset = (self.vertices[each] - self.vertices[starts[rows]] for each in (ends[rows], points))
        shares = dot(offset[:, ::2], way[:, ::2]) / np.maximum(dot(way[:, ::2], way[:, ::2]), 1e-24)
        misses = shares[:, None] * way - offset
        gaps = np.hypot(*misses[:, ::2].T)
        kept = np.flatnonzero((shares > 0) & (shares < 1) & (gaps <= seam) & (np.abs(misses[:, 1]) <= self._step))
        # A vertex that is already on this side of the seam would fold the surface.
        edges = self._keys(self.faces.ravel(), np.roll(self.faces, -1, axis=1).ravel())
        made = self._keys(starts[rows[kept]], points[kept]), self._keys(points[kept], ends[rows[kept]])
        kept = kept[~np.isin(np.stack(made), edges).any(axis=0)]
        kept = kept[(self.faces[sides[rows[kept]] // 3] != points[kept, None]).all(axis=1)]
        kept = kept[np.argsort(gaps[kept], kind="stable")]
        kept = kept[np.unique(points[kept], return_index=True)[1]]
        points, sides = points[kept], sides[rows[kept]]
        areas = np.abs(plan_areas(self.vertices[self.faces[sides // 3]]))
        self.vertices[points, 1] += misses[kept, 1] * areas / (areas + self._weights()[points])
        self._fan(sides, shares[kept], points)

    def _fan(self, sides: Array, shares: Array, points: Array) -> None:
        """Each face that has more vertices put into its sides becomes a fan round a new one in its middle."""
        split = np.unique(sides // 3)
        sides = np.concatenate([(3 * split[:, None] + np.arange(3)).ravel(), sides])
        order = np.lexsort((np.concatenate([np.zeros(3 * len(split)), shares]), sides))
        rings, fans = (
            np.concatenate([self.faces[split].ravel(), points])[order],
            np.searchsorted(split, sides[order] // 3),
        )
        following = np.where(np.diff(fans, append=-1) == 0, np.roll(rings, -1), self.faces[split[fans], 0])
        spokes = np.stack([rings, following, len(self.vertices) + fans], axis=1)
        self.vertices = np.concatenate([self.vertices, self.vertices[self.faces[split]].mean(axis=1)])
        self.regions = np.concatenate([self.regions, self.regions[self.faces[split, 0]]])
        self.faces = np.concatenate([np.delete(self.faces, split, axis=0), spokes])

    def _loose_sides(self) -> tuple[Array, Array, Array]:
        """Those that no other side runs back along: their first and last vertices, and their numbers."""
        starts, ends = self.faces.ravel(), np.roll(self.faces, -1, axis=1).ravel()
        keys = self._keys(np.minimum(starts, ends), np.maximum(starts, ends))
        _, edges, counts = np.unique(keys, return_inverse=True, return_counts=True)
        sides = np.flatnonzero(counts[edges] == 1)
        return starts[sides], ends[sides], sides

    def _keys(self, starts: Array, ends: Array) -> Array:
        return starts.astype(np.int64) * len(self.vertices) + ends

    def _weights(self) -> Array:
        areas = np.repeat(np.abs(plan_areas(self.vertices[self.faces])), 3)
        return np.bincount(self.faces.ravel(), areas, len(self.vertices)) + 1e-12
