"""The rings that pieces make when pairs of them are joined from the nearest up, and which ring parts two points.

The pairs that join separate groups make a spanning forest, and each other pair closes one ring in it. None of that
depends on the points, so it is worked out once for all the routes on a floor.
"""

from typing import NamedTuple

import numpy as np
import shapely

from ..plane import Point2, Segment, Shape

LEEWAY = 1e-6  # A gap this much under the agent's diameter still passes.
_FIRST_REACH = 1.0  # Metres. Most gaps are narrower, and the number of pairs grows with the square of this.
_CROWD = 1000  # Pieces.


class Link(NamedTuple):
    width: float
    pieces: tuple[int, int]
    ends: Segment


class Rings:
    def __init__(self, tree: shapely.STRtree, anchors: np.ndarray, opened: frozenset[int]) -> None:
        """`anchors` has a point of each piece in `tree`. The `opened` pieces are gates."""
        self._tree, self._anchors, self._opened = tree, anchors, list(opened)
        self._members, self._reach = np.arange(len(anchors)), -1.0
        self._groups = list(range(len(anchors)))
        self._branches: list[list[tuple[int, int]]] = [[] for _ in self._groups]  # A neighbour, and the link to it.
        # For each link: its pieces, and a chain from the anchor of one, across the gap, to the anchor of the other.
        self._pairs, self._chains, self._widths = np.empty((0, 2), int), np.empty((0, 4, 2)), np.empty(0)

    def first_between(self, one: Point2, other: Point2, limit: float) -> Link | None:
        """The narrowest link, of at most `limit`, that closes a ring with just one of the points inside."""
        while (closing := self._first_odd(one, other)) is None and self._reach < limit:
            # By a quarter at least, so that limits which creep up do not each cost a round.
            self._join(min(max(limit, 1.25 * self._reach), max(_FIRST_REACH, 2 * self._reach)))
        if closing is None or self._widths[closing] > limit:
            return None
        (first, second), (near, far) = self._pairs[closing].tolist(), self._chains[closing, 1:3].tolist()
        return Link(float(self._widths[closing]), (first, second), (tuple(near), tuple(far)))

    def _first_odd(self, one: Point2, other: Point2) -> int | None:
        """A ring has a point inside if it crosses a ray from there an odd number of times."""
        if not len(self._widths):
            return None
        crosses = np.zeros(len(self._widths) + 1, bool)  # The last stands for the step to the root of a tree.
        for x, z in (one, other):
            level = np.flatnonzero((self._lowest <= z) & (z < self._highest))
            crosses[level] ^= _crosses_ray(self._chains[level] - (x, z))
        from_root = np.logical_xor.accumulate(crosses[self._tour])
        odd = from_root[self._visits[0]] ^ from_root[self._visits[1]] ^ crosses[:-1]
        return int(odd.argmax()) if odd.any() else None

    def _join(self, reach: float) -> None:
        if self._reach > _FIRST_REACH and len(self._members) > _CROWD:
            self._members = _exposed(self._tree.geometries, self._members, self._reach)
        pairs, ends, widths = self._pairs_within(reach)
        # An open gate still ties its posts together, so that no route goes round outside, but it narrows nothing.
        is_gate = np.isin(pairs, self._opened).any(axis=1)
        wanted = (widths > self._reach) & (widths <= reach) & ((widths < LEEWAY) | ~is_gate)
        # On a tie the walls go first, so that it is the furniture that gets the blame.
        order = np.flatnonzero(wanted)[np.lexsort((pairs[wanted, 1], widths[wanted].round(9)))]
        pairs, anchors = pairs[order], self._anchors[pairs[order]]
        for link, (first, second) in enumerate(pairs.tolist(), len(self._widths)):
            if (one := self._group(first)) != (other := self._group(second)):
                self._groups[other] = one
                self._branches[first].append((second, link))
                self._branches[second].append((first, link))
        chains = np.concatenate([anchors[:, :1], ends[order], anchors[:, 1:]], axis=1)
        self._pairs, self._chains = np.concatenate([self._pairs, pairs]), np.concatenate([self._chains, chains])
        self._widths, self._reach = np.concatenate([self._widths, widths[order]]), reach
        self._lowest, self._highest = self._chains[..., 1].min(axis=1), self._chains[..., 1].max(axis=1)
        self._tour, visits = _euler_tour(self._branches)
        self._visits = visits[self._pairs.T]

    def _group(self, piece: int) -> int:
        groups = self._groups
        while groups[piece] != piece:
            groups[piece] = groups[groups[piece]]  # Halves the path on the way up.
            piece = groups[piece]
        return piece

    def _pairs_within(self, reach: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each pair that may be within `reach`, with its two nearest points and the distance between them."""
        every = self._tree.geometries
        shapes = every[self._members]
        tree = self._tree if len(shapes) == len(every) else shapely.STRtree(shapes)
        boxes = shapely.box(*(shapely.bounds(shapes) + reach * np.array([-1, -1, 1, 1])).T)
        pairs = self._members[tree.query(boxes)].T
        pairs = pairs[pairs[:, 0] < pairs[:, 1]]
        ends = shapely.get_coordinates(shapely.shortest_line(*every[pairs.T])).reshape(-1, 2, 2)
        return pairs, ends, np.hypot(*(ends[:, 1] - ends[:, 0]).T)


def _exposed(shapes: Shape, members: np.ndarray, width: float) -> np.ndarray:
    """Those that a disc this wide may touch. In a wide hall, pairing all the others too would be quadratic."""
    shore = shapely.union_all(shapely.buffer(shapes[members], width / 2, quad_segs=2)).boundary
    shapely.prepare(shore)
    return members[shapely.dwithin(shore, shapes[members], width / 2 + LEEWAY)]


def _crosses_ray(chains: np.ndarray) -> np.ndarray:
    """Whether each chain crosses the +X axis an odd number of times. A point on the axis counts as below it."""
    x, z = chains[..., 0], chains[..., 1]
    changes = (z[:, :-1] > 0) != (z[:, 1:] > 0)
    part = z[:, :-1] / np.where(changes, z[:, :-1] - z[:, 1:], 1)
    return np.logical_xor.reduce(changes & (x[:, :-1] + part * (x[:, 1:] - x[:, :-1]) > 0), axis=1)


def _euler_tour(branches: list[list[tuple[int, int]]]) -> tuple[np.ndarray, np.ndarray]:
    """The links of a walk down and back up every branch, and the step at which it first comes to each piece."""
    tour, visits = [], [-1] * len(branches)
    for root in range(len(branches)):
        waiting: list[tuple[int | None, int]] = [(root, -1)]
        while waiting:
            piece, link = waiting.pop()
            if piece is None:
                tour.append(link)
            elif visits[piece] < 0:
                visits[piece] = len(tour)
                tour.append(link)
                waiting.append((None, link))
                waiting += branches[piece]
    return np.array(tour), np.array(visits)
