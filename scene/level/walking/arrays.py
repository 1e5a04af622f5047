"""Grouping, joining and clipping for many rows at once."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ....assets.arrays import Array


def distinct(*columns: Array) -> tuple[Array, Array]:
    """The first row of each distinct value, in the values' order, and which of those each row is."""
    order = np.lexsort(columns[::-1])
    is_new = np.zeros(len(order), bool)
    is_new[:1] = True
    for column in columns:
        ordered = column[order]
        is_new[1:] |= ordered[1:] != ordered[:-1]
    labels = np.empty(len(order), int)
    labels[order] = np.cumsum(is_new) - 1
    return order[is_new], labels


def matches(left: Array, right: Array) -> tuple[Array, Array]:
    """Every pair of rows with equal keys."""
    order = np.argsort(right, kind="stable")
    ordered = right[order]
    firsts = np.searchsorted(ordered, left)
    counts = np.searchsorted(ordered, left, side="right") - firsts
    rows = np.repeat(np.arange(len(left)), counts)
    return rows, order[np.arange(len(rows)) + (firsts - np.cumsum(counts) + counts)[rows]]


def batches(count: int, size: int) -> list[Array]:
    """Rows, at most `size` at a time, to bound memory. With no rows there is one empty batch."""
    return np.array_split(np.arange(count), count // size + 1)


def components(count: int, left: Array, right: Array) -> tuple[int, Array]:
    return connected_components(coo_array((np.ones(len(left), bool), (left, right)), (count, count)), directed=False)


def dot(a: Array, b: Array) -> Array:
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1]


def heights_on(planes: Array, plan: Array) -> Array:
    """A plane is its rise along x and z, and its height at the origin."""
    return dot(planes, plan) + planes[..., 2]


def lifted(plan: Array, heights: Array) -> Array:
    return np.stack([plan[..., 0], heights, plan[..., 1]], axis=-1)


def clip(polygons: Array, axis: int, low: float | Array, high: float | Array) -> tuple[Array, Array]:
    """What is left of (n, k, d) convex polygons within a range of one coordinate, and their rows.

    A polygon with fewer than k corners repeats its last.
    """
    rows = np.arange(len(polygons))
    for sign, limit in ((1, low), (-1, high)):
        values = sign * (polygons[:, :, axis] - (limit[rows, None] if isinstance(limit, np.ndarray) else limit))
        inside = values >= 0
        counts = inside.sum(axis=1)
        kept = np.flatnonzero(counts)
        polygons, rows = polygons[kept], rows[kept]
        crossed = np.flatnonzero(counts[kept] < inside.shape[1])
        if len(crossed):
            cut = _cut(polygons[crossed], values[kept[crossed]])
            polygons = np.concatenate([polygons, polygons[:, -1:]], axis=1)
            polygons[crossed] = cut
    return polygons, rows


def _cut(polygons: Array, values: Array) -> Array:
    """Starts where each polygon enters the half-space, and ends where it leaves."""
    count, size = values.shape
    rows = np.arange(count)
    inside = values >= 0
    first = np.argmax(inside & ~np.roll(inside, 1, axis=1), axis=1)
    turned = (first[:, None] + np.arange(size)) % size
    run = np.argmin(inside[rows[:, None], turned], axis=1)

    def crossing(within: Array, beyond: Array) -> Array:
        share = values[rows, within] / (values[rows, within] - values[rows, beyond])
        return polygons[rows, within] + share[:, None] * (polygons[rows, beyond] - polygons[rows, within])

    cut = np.empty((count, size + 1, polygons.shape[2]))
    cut[:, 0] = crossing(first, turned[:, -1])
    leaving = crossing(turned[rows, run - 1], turned[rows, run])
    is_corner = np.arange(size) < run[:, None]
    cut[:, 1:] = np.where(is_corner[:, :, None], polygons[rows[:, None], turned], leaving[:, None])
    return cut


class Spans(NamedTuple):
    """Stretches of numbered lines, in metres along each."""

    lines: Array
    lows: Array
    highs: Array

    def of(self, rows: Array) -> "Spans":
        return Spans(self.lines[rows], self.lows[rows], self.highs[rows])

    def without(self, cuts: "Spans", least: float) -> "Spans":
        """The stretches longer than `least` that some of these cover, and none of `cuts`."""
        lines = np.concatenate([self.lines, self.lines, cuts.lines, cuts.lines])
        places = np.concatenate([self.lows, self.highs, cuts.lows, cuts.highs])
        order = np.lexsort((places, lines))
        sizes = [len(self.lines)] * 2 + [len(cuts.lines)] * 2
        is_left = np.cumsum(np.repeat([1, -1, 0, 0], sizes)[order]) > 0
        is_left &= np.cumsum(np.repeat([0, 0, 1, -1], sizes)[order]) == 0
        changes = np.diff(is_left.astype(np.int8), prepend=0)
        starts, ends = order[changes > 0], order[changes < 0]
        left = Spans(lines[starts], places[starts], places[ends])
        return left.of(left.highs - left.lows > least)


def within(first: Array, last: Array, low: float | Array, high: float | Array) -> tuple[Array, Array]:
    """From and to what share of its way a value that runs evenly from `first` to `last` is in a range."""
    change = np.where(last == first, 1e-300, last - first)
    with np.errstate(over="ignore"):
        a, b = (low - first) / change, (high - first) / change
    return np.clip(np.minimum(a, b), 0, 1), np.clip(np.maximum(a, b), 0, 1)
