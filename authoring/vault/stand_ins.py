"""What stands in for a model: its levels of detail, and its collider."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from ...assets.arrays import Array, FlatModel
from ...assets.decoded.geometry import distinct
from ...assets.gltf.editable import Gltf
from ...assets.gltf.flat import flattened
from ...geometry.hausdorff import Surface
from ...geometry.winding import crosses
from ...reduction.loss import Judge
from ...reduction.simplify import simplification_curve, simplify

FAITHFUL = 0.04  # An error that is hard to tell from the original.
_ERRORS = FAITHFUL, 0.08, 0.16  # That each level aims at.
_WORTH = 0.8  # A level has at most this share of the triangles of the one before.
_FEWEST = 200  # Triangles, below which the draw call costs more than they do.
_SLACK = 0.05  # How far a box or a hull may stand off the surface: this many metres, or less for a small model.


def lods(gltf: Gltf, flat: FlatModel, tri: int) -> Iterator[tuple[Gltf, float]]:
    """The heaviest first, each with its measured error."""
    if tri < _FEWEST:
        return
    judge = Judge(flat)
    curve = simplification_curve(gltf, _ERRORS[-1], judge=judge)
    for bound in _ERRORS:
        if (fewest := int(curve["tri"][curve["error"] <= bound].min())) <= _WORTH * tri:
            simplify(lighter := gltf.copy(), curve, tri := fewest)
            yield lighter, judge.error(flattened(lighter))


def collider(triangles: Array) -> tuple[str, Gltf]:
    """A box or a hull if it closes no gap, such as a doorway. Otherwise the triangles themselves."""
    points = triangles.reshape(-1, 3)
    surface, slack = _surface(triangles), _SLACK * min(1.0, float(np.ptp(points, axis=0).max()))
    box = np.array(list(product(*zip(points.min(axis=0), points.max(axis=0), strict=True))))
    for shape, around in (("box", box), ("hull", points)):
        with suppress(QhullError):  # It is flat.
            hull = _hull(around)
            if surface.farthest(np.hstack([_surface(hull).samples, hull.reshape(-1, 3).T]), slack**2) <= slack**2:
                return shape, _as_gltf(hull)
    return "mesh", _as_gltf(triangles)


def _surface(triangles: Array) -> Surface:
    return Surface(triangles.reshape(-1, 3), np.arange(3 * len(triangles), dtype=np.uint32))


def _hull(points: Array) -> Array:
    hull = ConvexHull(points)
    triangles = points[hull.simplices]
    is_inward = np.einsum("ij,ij->i", crosses(triangles), hull.equations[:, :3]) < 0
    triangles[is_inward] = triangles[is_inward, ::-1]
    return triangles


def _as_gltf(triangles: Array) -> Gltf:
    gltf, corners = Gltf.empty(), triangles.reshape(-1, 3).astype(np.float32)
    firsts, numbers = distinct(corners)
    positions, indices = gltf.add_array(corners[firsts]), gltf.add_array(numbers.astype(np.int64))
    mesh = gltf.add("meshes", {"primitives": [{"attributes": {"POSITION": positions}, "indices": indices}]})
    gltf.json["scene"] = gltf.add("scenes", {"nodes": [gltf.add("nodes", {"name": "collider", "mesh": mesh})]})
    return gltf
