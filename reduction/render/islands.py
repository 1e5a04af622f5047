"""The separate things within one primitive, such as props that were joined to their level."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...assets.arrays import Array, Geometry
from ...assets.decoded.geometry import distinct
from .soup import Piece

_MOST = 48
_DRIFT = 0.25  # How far a change may move the sides of an island's box, as a share of its diagonal.


class Island(NamedTuple):
    """Triangles that touch one another, and no others. Its box finds it again in a changed copy."""

    piece: int
    box: Array  # The least and the greatest corner, in the space of its geometry.
    size: float  # Its diagonal, in the world.


def islands_of(pieces: Sequence[Piece], among: Sequence[int], least: float, most: float) -> list[Island]:
    """Of those within these sizes, the ones with the most triangles, and that no neighbour could be taken for."""
    found = []
    for index in among:
        if not pieces[index].geometry.tri:
            continue
        labels, boxes = _labelled(pieces[index].geometry)
        sizes = np.linalg.norm((boxes[:, 3:] - boxes[:, :3]) @ pieces[index].matrices[0, :3, :3].T, axis=1)
        counts = np.bincount(labels) * (least <= sizes) * (sizes <= most) * (len(boxes) > 1)
        for row in np.argsort(-counts, kind="stable")[: min(_MOST, np.count_nonzero(counts))]:
            if _is_near(boxes, boxes[row], 2 * _DRIFT).sum() == 1:
                found.append((counts[row], Island(index, boxes[row], float(sizes[row]))))
    return [island for _, island in sorted(found, key=lambda each: -each[0])[:_MOST]]


def cut_out(pieces: Sequence[Piece], islands: Sequence[Island]) -> list[Piece]:
    """A piece for each. One that has gone has no triangles."""
    labelled = {index: _labelled(pieces[index].geometry) for index in {island.piece for island in islands}}
    cut = []
    for island in islands:
        piece, (labels, boxes) = pieces[island.piece], labelled[island.piece]
        whole = piece.geometry
        corners = whole.indices.reshape(-1, 3)[_is_near(boxes, island.box, _DRIFT)[labels]]
        rows, indices = np.unique(corners.ravel(), return_inverse=True)
        rows = rows if len(rows) else [0]
        uvs, colors = tuple(uv[rows] for uv in whole.uvs), None if whole.colors is None else whole.colors[rows]
        own = replace(whole, indices=indices.astype(np.uint32), uvs=uvs, colors=colors)
        cut.append(piece._replace(geometry=replace(own, positions=whole.positions[rows], normals=whole.normals[rows])))
    return cut


def _is_near(boxes: Array, box: Array, share: float) -> Array:
    return np.abs(boxes - box).max(axis=1) <= share * np.linalg.norm(box[3:] - box[:3])


def _labelled(geometry: Geometry) -> tuple[Array, Array]:
    """The island of each triangle, and the box of each island."""
    if not geometry.tri:
        return np.zeros(0, np.intp), np.zeros((0, 6))
    firsts, points = distinct(geometry.positions + np.float32(0))  # The sum makes one of 0 and -0.
    faces, roots = points[geometry.indices].reshape(-1, 3), np.arange(len(firsts))
    while ((tops := roots[faces]) != tops[:, :1]).any():
        np.minimum.at(roots, tops.ravel(), np.repeat(tops.min(axis=1), 3))
        while ((above := roots[roots]) != roots).any():
            roots = above
    labels = np.unique(tops[:, 0], return_inverse=True)[1]
    counts = np.bincount(labels)
    corners = geometry.positions[firsts][faces[labels.argsort()].ravel()]
    starts = 3 * (np.cumsum(counts) - counts)
    return labels, np.hstack([np.minimum.reduceat(corners, starts), np.maximum.reduceat(corners, starts)])
