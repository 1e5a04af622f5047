"""Skin weights and morph offsets, for points that have come to stand between the original's.

All the vertices of a point take them from one place, even in different primitives, or they would part when it moves.
"""

from dataclasses import dataclass

import numpy as np

from ...assets.arrays import Array
from ...geometry.quadrics import Ids
from ...geometry.vectors import Floats
from .soup import POSITION, Name, Piece, Soup, moves_point


@dataclass(frozen=True)
class Motions:
    soup: Soup
    triangles: Ids  # Where each point is on the original,
    shares: Floats  # and the shares of that triangle's corners.

    def of(self, piece: Piece, points: Ids) -> dict[Name, Array]:
        """As they are stored."""
        names = [name for name in piece.columns if moves_point(name) and name != POSITION]
        found = {name: np.repeat(piece.columns[name].stored[:1], len(points), axis=0) for name in names}
        lenders = self.soup.piece_of[self.triangles[points]]
        for number in np.unique(lenders) if names else ():
            lender, own = self.soup.pieces[number], lenders == number
            rows, shares = (
                self.soup.rows[:, self.triangles[points[own]]] - lender.rows.start,
                self.shares[:, points[own], None],
            )
            nearest = np.take_along_axis(rows, shares.argmax(axis=0).T, axis=0)[0]
            blends, is_blend = _skin(lender, rows, shares), shares.max(axis=0) < 1
            for name in names:
                column = lender.columns[name]
                if name[0] is not None:
                    blends[name] = column.storing((column.floats[rows] * shares).sum(axis=0))
                found[name][own] = np.where(is_blend, blends.get(name, column.stored[nearest]), column.stored[nearest])
        return found


def _skin(piece: Piece, rows: Ids, shares: Floats) -> dict[Name, Array]:
    """The strongest joints of three rows together, in as many sets as the piece has."""
    sets = [(name, (None, name[1].replace("JOINTS", "WEIGHTS"))) for name in sorted(piece.named("JOINTS_"))]
    sets = [(joints, weights) for joints, weights in sets if weights in piece.columns]
    if not sets:
        return {}
    joints = np.hstack([each for name, _ in sets for each in piece.columns[name].stored[rows]])
    weights = np.hstack([each for _, name in sets for each in piece.columns[name].floats[rows] * shares])
    for column in range(1, joints.shape[1]):  # A joint's first column takes all its weight.
        first = (joints[:, : column + 1] == joints[:, column, None]).argmax(axis=1)
        moved, weights[:, column] = weights[:, column].copy(), 0
        weights[np.arange(len(first)), first] += moved
    strongest = np.argsort(-weights, axis=1, kind="stable")[:, : 4 * len(sets)]
    joints, weights = np.take_along_axis(joints, strongest, 1), np.take_along_axis(weights, strongest, 1)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    kinds = [piece.columns[name].stored.dtype for _, name in sets]
    if steps := min((np.iinfo(kind).max for kind in kinds if kind.kind != "f"), default=0):
        weights = np.rint(weights * steps) / steps
        weights[:, 0] += 1 - weights.sum(axis=1)  # Rounding must not change their sum.
    joints[weights == 0] = 0
    found = {}
    for number, (joint_name, weight_name) in enumerate(sets):
        own = slice(4 * number, 4 * number + 4)
        found[joint_name] = joints[:, own].astype(piece.columns[joint_name].stored.dtype)
        found[weight_name] = piece.columns[weight_name].storing(weights[:, own])
    return found
