"""Vertical sections through the triangles, from which the figures of an obstacle are read."""

import math
from typing import NamedTuple

import numpy as np

from ....assets.arrays import Array
from ....scene.level.columns import cross
from ....scene.level.ground import Ground
from ....scene.level.walking.arrays import dot
from .segments import PLAN, boxes, lengths


class Span(NamedTuple):
    """Free space on a vertical. The floor and the ceiling may be infinitely far, and then their triangles are -1."""

    floor: float
    ceiling: float
    below: int
    above: int


class Section(NamedTuple):
    """Where triangles cut the upright plane through a line. Each cut runs forward along it."""

    distances: Array  # (n, 2)
    heights: Array  # (n, 2)
    triangles: Array

    def spans(self, bounds: Array) -> list[list[Span]]:
        """What is free all the way across each slab between two bounds, from the bottom up."""
        first, last = self.distances.T
        slabs, cuts = np.nonzero((last >= bounds[:-1, None]) & (first <= bounds[1:, None]))
        first, run = first[cuts], np.maximum(last - first, 1e-12)[cuts]
        start, rise = self.heights[cuts, 0], np.diff(self.heights[cuts])[:, 0]
        entry = start + rise * np.clip((bounds[slabs] - first) / run, 0, 1)
        leaving = start + rise * np.clip((bounds[slabs + 1] - first) / run, 0, 1)
        lows, highs = np.minimum(entry, leaving), np.maximum(entry, leaving)
        order = np.lexsort((lows, slabs))
        spans: list[list[Span]] = [[] for _ in bounds[1:]]
        tops = [(-math.inf, -1)] * len(spans)
        for slab, low, high, triangle in zip(
            *(each[order].tolist() for each in (slabs, lows, highs, self.triangles[cuts])), strict=True
        ):
            top, below = tops[slab]
            if low > top + 0.005:
                spans[slab].append(Span(top, low, below, triangle))
            if high > top:
                tops[slab] = high, triangle
        return [[*free, Span(top, math.inf, below, -1)] for free, (top, below) in zip(spans, tops, strict=True)]

    def sides(self, middle: float, low: float, high: float) -> tuple[Array, Array]:
        """The distances and triangles of the nearest things before and after `middle`, between two heights."""
        rises = np.diff(self.heights)
        shares = np.clip(([low, high] - self.heights[:, :1]) / np.where(rises == 0, 1e-12, rises), 0, 1)
        is_within = (self.heights.max(axis=1) > low) & (self.heights.min(axis=1) < high)
        reaches = (self.distances[:, :1] + np.diff(self.distances) * shares)[is_within].ravel()
        reaches = np.append(reaches, [-np.inf, np.inf])
        triangles = np.append(self.triangles[is_within].repeat(2), [-1, -1])
        before, after = np.flatnonzero(reaches < middle), np.flatnonzero(reaches >= middle)
        nearest = [before[reaches[before].argmax()], after[reaches[after].argmin()]]
        return reaches[nearest], triangles[nearest]


class Sections:
    def __init__(self, ground: Ground) -> None:
        self.solids, self._columns = ground.solids, ground.columns

    def through(self, start: Array, end: Array) -> Section:
        near = np.sort(self._columns.touching(*boxes(start[None], end[None], 0, np.inf))[1])
        corners, direction = self.solids.triangles[near], (end - start)[PLAN]
        offsets, direction = (corners - start)[..., PLAN], direction / lengths(direction)
        sides = cross(direction, offsets)
        points = np.stack([dot(direction, offsets), corners[..., 1]], axis=-1)
        rows, edges = np.nonzero((sides > 0) != (sides[:, [1, 2, 0]] > 0))  # Two edges of a triangle, or none.
        one, other = (rows, edges), (rows, (edges + 1) % 3)
        shares = sides[one] / (sides[one] - sides[other])
        cuts = (points[one] + (points[other] - points[one]) * shares[:, None]).reshape(-1, 2, 2)
        cuts = np.where((cuts[:, 0, 0] > cuts[:, 1, 0])[:, None, None], cuts[:, ::-1], cuts)
        return Section(cuts[..., 0], cuts[..., 1], near[rows[::2]])

    def column(self, point: Array) -> list[Span]:
        return self.through(point, point + np.array([1e-4, 0, 0])).spans(np.array([0, 1e-4]))[0]

    def owner_under(self, point: Array) -> int:
        """Of the surface that is nearest in height. The point may be over a crack, or on the very edge."""
        reach = np.array([[0.05, 0, 0.03], [-0.03, 0, 0.05]])
        cuts = [self.through(point - each, point + each).spans(np.array([0.0, 0.12]))[0] for each in reach]
        spans = self.column(point) + cuts[0] + cuts[1]
        return self.owner(min(spans, key=lambda span: round(abs(span.floor - point[1]), 2)).below)

    def owner(self, triangle: int) -> int:
        return int(self.solids.owners[triangle])

    def degrees(self, triangles: Array | int) -> Array:
        return self._columns.slopes[triangles]
