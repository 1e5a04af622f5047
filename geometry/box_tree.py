"""A bounding volume hierarchy, laid out depth first, which a search walks with no stack."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_FEW = 4  # So many boxes are halved as they come.


class BoxTree(NamedTuple):
    """A row for each branch. A search that misses one goes on at its `next`, and otherwise at the following row."""

    lows: NDArray[np.int64]
    highs: NDArray[np.int64]
    next: NDArray[np.int64]
    items: NDArray[np.int64]  # Of a leaf, the box that it is. Otherwise -1.


def box_tree(lows: NDArray[np.int64], highs: NDArray[np.int64]) -> BoxTree:
    """Over (n, 3) boxes."""
    order, spans = np.arange(len(lows)), list[tuple[int, int]]()
    waiting = [(0, len(lows))] if len(lows) else []
    while waiting:
        spans.append(span := waiting.pop())
        first, end = span
        if end - first > _FEW:
            rows = order[first:end]
            ranks, left = _split(lows[rows], highs[rows])
            order[first:end] = rows[ranks]
            waiting += [(first + left, end), (first, first + left)]
        elif end - first > 1:
            waiting += [((first + end) // 2, end), (first, (first + end) // 2)]
    firsts, ends = (edges := np.array(spans, int).reshape(-1, 2)).T
    padded = np.append(order, order[:1])  # `reduceat` takes no index past the end.
    return BoxTree(
        np.minimum.reduceat(lows[padded], edges.ravel())[::2],
        np.maximum.reduceat(highs[padded], edges.ravel())[::2],
        np.arange(len(edges)) + 2 * (ends - firsts) - 1,
        np.where(ends - firsts == 1, order[firsts], -1),
    )


def _split(lows: NDArray[np.int64], highs: NDArray[np.int64]) -> tuple[NDArray[np.intp], int]:
    """By the surface area heuristic: an order, and how many go to the left."""
    orders = np.argsort(lows + highs, axis=0, kind="stable").T
    counts = np.arange(1, len(lows))
    left = _areas(lows[orders], highs[orders])[:, :-1]
    right = _areas(lows[orders[:, ::-1]], highs[orders[:, ::-1]])[:, -2::-1]
    # Among splits that cost the same, the evenest keeps the tree shallow.
    costs = (left * counts + right * counts[::-1]) * (1 + 0.01 * np.abs(2 * counts / len(lows) - 1))
    axis, at = divmod(int(costs.argmin()), len(counts))
    return orders[axis], at + 1


def _areas(lows: NDArray[np.int64], highs: NDArray[np.int64]) -> NDArray[np.float64]:
    """Of the box around the first one, the first two, and so on."""
    x, y, z = np.moveaxis(np.maximum.accumulate(highs, axis=1) - np.minimum.accumulate(lows, axis=1) + 1.0, 2, 0)
    return x * y + y * z + z * x
