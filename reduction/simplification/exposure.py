"""How much of the time each triangle of a soup can be seen."""

from collections.abc import Sequence

import numpy as np

from ...assets.arrays import Material
from ...assets.decoded.geometry import distinct_keys
from ...geometry.quadrics import TINY
from ...geometry.vectors import Floats, dot
from ..render.raster import DEPTHS, in_order, rasterize
from ..render.shots import looking_from
from .soup import Soup

_VIEWS, _SIDE = 14, 64
_HIDDEN = 0.03  # What a triangle counts for that no view shows: a pose or a cut-away may.
_UNCOVERED = 0.25  # One that only other meshes hide, which may move or be taken off.
_INDOORS = 0.3  # One that has room for an eye in front of it,
_ROOM = 0.1  # which is this share of the model's size.


def exposure_of(soup: Soup, materials: Sequence[Material], matrices: Floats) -> Floats:
    """Up to 1. `materials` has one for each piece, and `matrices` one for each mesh."""
    points = soup.placed(matrices)
    points -= (points.min(axis=1, keepdims=True) + points.max(axis=1, keepdims=True)) / 2
    points /= max(2 * np.sqrt(dot(points, points).max()), TINY)
    meshes = soup.mesh_of[soup.corners[0]]
    corners = np.where((np.linalg.det(matrices[:, :3, :3]) < 0)[meshes], soup.corners[::-1], soup.corners)
    two_sided = np.array([each.double_sided for each in materials])[soup.piece_of]
    is_opaque = np.array([each.alpha == "opaque" and not each.is_glass for each in materials])[soup.piece_of]
    sums = np.zeros((2, len(meshes)))  # Of the times that a triangle is seen, and that it faces a ray.
    for view in range(_VIEWS):
        x, y, z = dot(looking_from(0.93 - 1.8 * view / (_VIEWS - 1), 1.1 + 2.399963 * view).T[..., None], points)
        lattice = np.array([(x + 0.5) * _SIDE, (y + 0.5) * _SIDE, (0.5 - z) * DEPTHS], np.float32)
        found = in_order(rasterize(lattice, corners, np.ones_like(two_sided), _SIDE, _SIDE))
        has_room = (np.diff(found.depth, prepend=0) > _ROOM * DEPTHS) & np.roll(
            (found.area < 0) | two_sided[found.face], 1
        )
        faces_ray = (found.area > 0) | two_sided[found.face]
        found, seen = found.take(np.flatnonzero(faces_ray)), np.where(has_room[faces_ray], _INDOORS, 0)
        blocking = np.flatnonzero(is_opaque[found.face])
        for rays, worth in ((found.sample, 1), (found.sample << 32 | meshes[found.face], _UNCOVERED)):
            rays, nearest = distinct_keys(rays)[1] if len(rays) else rays, np.full(len(rays), DEPTHS)
            np.minimum.at(nearest, rays[blocking], found.depth[blocking].astype(np.intp))
            seen = np.maximum(seen, worth * (found.depth <= nearest[rays] + (DEPTHS >> 16)))
        sums += [np.bincount(found.face, weights, len(meshes)) for weights in (seen, np.ones(len(seen)))]
    # A triangle that few rays met is judged by its neighbours, and one that has no word from those counts as seen.
    rings = [sums]
    for _ in range(2):
        at_points = (np.bincount(corners.ravel(), np.tile(each, 3), points.shape[1]) for each in rings[-1])
        rings.append(np.array([each[corners].sum(axis=0) for each in at_points]))
    exposure = np.full(len(meshes), 0.7)
    for seen, met in reversed(rings):
        exposure = (seen + 2 * exposure) / (met + 2)
    return _HIDDEN + (1 - _HIDDEN) * exposure
