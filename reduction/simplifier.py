"""Simplifies a model's mesh onto vertices that it already has, weighing its normals, UVs, colours and skin.

Every split vertex would be a seam, and a flat-shaded mesh could then not be touched. So the mesh is first welded
wherever only normals differ. Each corner that comes back takes the copy whose normal best suits its new face.
"""

import hashlib

import numpy as np
from numpy.typing import NDArray

from ..assets.arrays import Geometry
from ..geometry.collapse import Collapser

Indices = NDArray[np.uint32]

_NORMAL_WEIGHT = 0.1  # UVs, colours and skin weights have 1.
_MOST_COPIES = 64  # Of one vertex, that a corner chooses among.


class Simplifier:
    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        used = np.unique(geometry.indices)
        columns = [geometry.positions, *geometry.uvs, geometry.colors, _influences(geometry)]
        rows = np.hstack([column[used] for column in columns if column is not None]).astype(np.float32) + np.float32(0)
        whole_rows = np.ascontiguousarray(rows).view(f"V{rows.shape[1] * 4}").ravel()
        _, first, welded, self._copy_counts = np.unique(whole_rows, True, True, True)
        self._copies = used[np.argsort(welded, kind="stable")]
        self._starts = np.cumsum(self._copy_counts) - self._copy_counts
        self._positions = rows[first, :3]
        normals = np.add.reduceat(geometry.normals[self._copies], self._starts) / self._copy_counts[:, None]
        attributes = np.hstack([normals * _NORMAL_WEIGHT, rows[first, 3:]])
        triangles = welded[np.searchsorted(used, geometry.indices)].reshape(-1, 3)
        self._collapser = Collapser(self._positions, attributes, triangles)

    def simplified(self, triangles: int) -> Indices:
        """As near to so many triangles as seams and borders allow. Each call goes on from the one before."""
        return self._unwelded(self._collapser.collapse_to(triangles).ravel().astype(np.uint32))

    def _unwelded(self, corners: Indices) -> Indices:
        a, b, c = self._positions[corners.reshape(-1, 3).T].astype(np.float64)
        faces = np.repeat(np.cross(b - a, c - a), 3, axis=0)
        chosen, best = np.empty_like(corners), np.full(len(corners), -np.inf)
        choosing = np.arange(len(corners))
        for rank in range(_MOST_COPIES):
            choosing = choosing[self._copy_counts[corners[choosing]] > rank]
            copies = self._copies[self._starts[corners[choosing]] + rank]
            fit = (self._geometry.normals[copies] * faces[choosing]).sum(axis=1)
            better = fit > best[choosing]
            chosen[choosing[better]], best[choosing[better]] = copies[better], fit[better]
        return chosen


def _influences(geometry: Geometry) -> np.ndarray | None:
    """Skin weights as eight numbers that are close where vertices move alike, however many joints there are.

    Each joint has a point of its own, from a hash, and a vertex has the weighted mean of its joints' points.
    """
    if geometry.joints is None or geometry.weights is None:
        return None
    hashes = (hashlib.sha256(b"%d" % joint).digest()[:8] for joint in range(int(geometry.joints.max()) + 1))
    points = np.frombuffer(b"".join(hashes), np.uint8).reshape(-1, 8) / 255
    return (points[geometry.joints] * geometry.weights[..., None]).sum(axis=1)
