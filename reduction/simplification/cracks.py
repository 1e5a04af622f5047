"""Finds open borders that face each other across a crack too fine to see.

Exporters round, and Draco puts each primitive on a grid of its own, so the two banks of a seam are often not quite at
one place. Simplified apart, they would open into a hole.
"""

import numpy as np

from ...geometry.collapse import roots
from ...geometry.quadrics import NEXT, Ids, normals_of, twins_of
from ...geometry.vectors import Floats, dot, unit

WIDEST = 1e-3  # As a share of a mesh's size: the diagonal of a step of an 11-bit grid.
_NARROW = 0.1  # As a share of the crack's length.
_BACK_TO_BACK = -0.95  # The cosine between the two faces of something thin, which must stay apart.
_GRIDS = 4  # Shifted along their diagonal. What is within a quarter of a cell shares a cell of one of them.
_PRIMES = np.array([[73856093], [19349663], [83492791], [2654435761], [1000000000039]])


def cracks(points: Floats, corners: Ids, sizes: Floats, kinds: Ids) -> Ids:
    """(2, 2, cracks): the two ends of a border's side, and the two points across from them.

    `sizes` has that of each point's mesh. Only points of one kind are paired.
    """
    normals = unit(normals_of(points.take(corners, axis=1)))
    twins = twins_of(corners, normals)
    turns_back = dot(normals[:, None], normals.take(twins % corners.shape[1], axis=1)) < _BACK_TO_BACK
    side, triangle = np.nonzero((twins < 0) | turns_back)  # A sheet that has both its faces has a border too.
    ends = np.array([corners[side, triangle], corners[NEXT][side, triangle]])
    at, normals = points.take(ends, axis=1), normals.take(triangle, axis=1)
    along, middles = at[:, 1] - at[:, 0], at.mean(axis=1)
    widths = np.maximum(np.minimum(WIDEST * sizes[ends[0]], _NARROW * np.sqrt(dot(along, along))), 1e-12)
    found = []
    for shift in (np.arange(_GRIDS) + 0.37) / _GRIDS:
        levels = np.frexp(widths * (1 + shift))[1]
        cells = np.floor(np.ldexp(middles / _GRIDS, -levels) + shift)
        keys = (np.vstack([cells, levels, kinds[ends].sum(axis=0)]).astype(np.int64) * _PRIMES).sum(axis=0)
        order = np.argsort(keys, kind="stable")
        for step in (1, 2, 3):  # Few sides have their middles in one cell.
            one, other = np.array([order[:-step], order[step:]])[:, keys[order[:-step]] == keys[order[step:]]]
            gaps, pairs = at[..., one] - at[:, ::-1, other], np.array([ends[:, one], ends[::-1, other]])
            is_crack = ((dot(gaps, gaps) <= np.square(widths[one])) & (kinds[pairs[0]] == kinds[pairs[1]])).all(axis=0)
            found.append(pairs[..., is_crack & (dot(normals[:, one], normals[:, other]) > _BACK_TO_BACK)])
    return np.concatenate(found, axis=2)


def closed(points: Floats, corners: Ids, sizes: Floats, kinds: Ids) -> Ids:
    """The point that each becomes, once the cracks are closed. No triangle loses a corner."""
    pairs, every = cracks(points, corners, sizes, kinds).reshape(2, -1), np.arange(len(kinds))
    found = every
    while (pairs := pairs[:, pairs[0] != pairs[1]]).size:
        step = roots(np.sort(pairs, axis=0)[::-1], len(kinds))
        found, pairs = step[found], step[pairs]
    ends = found[corners]
    return np.where(np.isin(found, ends[ends == ends[NEXT]]), every, found)
