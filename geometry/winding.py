"""Finds the triangles that face the wrong way. Where a model may mean it, as with an outline, they are left."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

Array = NDArray[Any]
_AGAINST = 0.9  # The share of an open patch whose normals must point the other way.
_FLAT = 1e-6  # A volume that is less than this, for its area, has no inside.


class Edges(NamedTuple):
    """Each side of each triangle is numbered `3 * triangle + corner`."""

    pairs: Array  # (2, n): the sides of the edges that just two triangles have.
    is_opposed: Array  # For each pair, whether they run opposite ways, as they do if both face one way.
    is_open: Array  # For each side, whether it is in no pair.


def edges_of(triangles: Array) -> Edges:
    """Of an array of shape (n, 3, 3). Corners that stand in one place are one."""
    corners = np.ascontiguousarray(triangles.reshape(-1, 3) + 0.0)
    starts = np.unique(corners.view(f"V{3 * corners.itemsize}")[:, 0], return_inverse=True)[1].astype(np.int64)
    ends = starts.reshape(-1, 3)[:, [1, 2, 0]].ravel()
    keys = np.minimum(starts, ends) * len(corners) + np.maximum(starts, ends)
    order = np.argsort(keys, kind="stable")
    _, firsts, counts = np.unique(keys[order], return_index=True, return_counts=True)
    pairs = np.stack([order[firsts[counts == 2]], order[firsts[counts == 2] + 1]])
    is_open = np.ones(len(keys), bool)
    is_open[pairs] = False
    return Edges(pairs, starts[pairs[0]] == ends[pairs[1]], is_open)


def groups(count: int, links: Array) -> Array:
    """A label for each of so many things, the same for those that the (2, n) `links` join."""
    graph = coo_matrix((np.ones(links.shape[1], bool), (links[0], links[1])), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def crosses(triangles: Array) -> Array:
    """Each triangle's normal, as long as twice its area."""
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


def backward(meshes: Sequence[tuple[Array, Array]]) -> list[Array]:
    """Which triangles of each mesh to turn over. A mesh is triangles, and the normal stated for each, or zeros."""
    shells = [_Shells(*mesh) for mesh in meshes]
    boxes = np.concatenate([each.boxes[each.is_outward] for each in shells])
    for each in shells:
        # An outline or a room is around something that faces out, and a cavity is inside it.
        inward = np.flatnonzero(each.is_inward)
        stray = [shell for shell in inward if not _is_nested(each.boxes[shell], boxes)]
        each.turned |= np.isin(each.shell, stray)
    return [each.turned for each in shells]


def _is_nested(box: Array, others: Array) -> bool:
    """A box is its low corner, and then its high corner negated."""
    return bool(((others <= box).all(axis=1) | (others >= box).all(axis=1)).any())


class _Shells:
    """A shell is all that edges join. A patch is a part of one that faces one way."""

    def __init__(self, triangles: Array, normals: Array) -> None:
        count, edges = len(triangles), edges_of(triangles)
        links, is_rim = edges.pairs // 3, edges.is_open.reshape(-1, 3).any(axis=1)
        self.shell = shell = groups(count, links)
        patch = groups(count, links[:, edges.is_opposed])
        facing = crosses(triangles)
        areas = np.linalg.norm(facing, axis=1)

        def total(labels: Array, values: ArrayLike) -> Array:
            return np.bincount(labels, values)[labels]

        # Each triangle stands twice, as it is and turned over. Those that agree are linked.
        across = count * ~edges.is_opposed
        sides = groups(
            2 * count, np.hstack([[links[0], links[1] + across], [links[0] + count, links[1] + count - across]])
        )
        has_sides, is_odd = sides[:count] != sides[count:], sides[:count] > sides[count:]
        signs = np.where(is_odd, -1.0, 1.0)
        middle = np.stack([total(shell, axis) for axis in triangles[:, 0].T], 1) / np.bincount(shell)[shell, None]
        volume = signs * total(shell, signs * np.einsum("ij,ij->i", triangles[:, 0] - middle, facing))
        is_solid = has_sides & (total(shell, is_rim) == 0) & (np.abs(volume) > _FLAT * total(shell, areas) ** 1.5)
        is_mixed = total(shell, is_odd) % np.bincount(shell)[shell] != 0

        # Where hidden faces were deleted, a floor may meet a wall's back. So an open patch is turned only if its own
        # normals say so, or if the rest of its shell surrounds it.
        is_against = total(patch, areas * (np.einsum("ij,ij->i", normals, facing) < 0)) > _AGAINST * total(patch, areas)
        is_island = has_sides & (total(patch, is_rim) == 0) & (signs * total(shell, signs * areas) < 0)
        self.turned = np.where(is_solid, is_mixed & (volume < 0), is_against | is_island)

        self.is_inward = np.bincount(shell, is_solid & ~is_mixed & (volume < 0)) > 0
        self.is_outward = ~self.is_inward
        self.boxes = np.full((len(self.is_inward), 6), np.inf)
        np.minimum.at(self.boxes, shell, np.hstack([triangles.min(axis=1), -triangles.max(axis=1)]))
