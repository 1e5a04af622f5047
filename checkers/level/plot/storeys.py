"""Sorts a level's floors into as few plans as will show them all.

A level need have no storeys of its own, so height alone decides nothing: a floor goes on a higher plan only if it would
hide another. Terrain, ramps and platforms that float side by side share one plan.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ....assets.arrays import Array
from ....scene.level.ground import Ground
from ....scene.level.stitch import plan_areas, stitched
from ....scene.level.walking.arrays import components
from ....specs.layout_rules import Agent
from .triangles import corner_numbers, cut, samples

_SAMPLES = 40_000
_HIDDEN_AREA, _HIDDEN_SHARE = 0.25, 0.1  # A floor may hide a corner of another: square metres, and of its own area.
_WORTH_A_PLAN = 0.15  # Of the largest plan's area, for floors that nothing reaches and that hold no point.
_UPRIGHT = np.array([1, 3, 1])  # In finding the nearest floor, height counts for more.


class Storey(NamedTuple):
    triangles: Array  # (n, 3, 3)
    regions: Array
    is_in_play: Array  # Of each triangle: whether it is reached, or its region holds a point.


class _Patch(NamedTuple):
    """A piece of one region that does not lie over itself."""

    region: int
    faces: Array
    verticals: Array
    ys: Array  # On each of those.
    height: float
    area: float


class _Layer:
    def __init__(self, first: _Patch, verticals: int) -> None:
        self.height = first.height  # Its largest patch comes first.
        self.patches: list[_Patch] = []
        self.areas = defaultdict[int, float](float)  # By region.
        self.area = 0.0
        self._heights = np.full(verticals, np.nan)
        self.add(first)

    def add(self, patch: _Patch) -> None:
        self.patches.append(patch)
        self.areas[patch.region] += patch.area
        self.area += patch.area
        self._heights[patch.verticals] = patch.ys

    def side_of(self, patch: _Patch) -> int:
        """1 if the patch lies over it, -1 if under, and 0 if there is room for it here."""
        rises = patch.ys - self._heights[patch.verticals]
        shared = rises[~np.isnan(rises)]
        if len(shared) <= len(rises) * min(_HIDDEN_SHARE, _HIDDEN_AREA / patch.area):
            return 0
        return 1 if shared.mean() > 0 else -1


class Storeys:
    """`drawn` runs from the lowest up. It leaves out small floors that are out of play and lie over or under others."""

    def __init__(self, ground: Ground, reached: Collection[int], points: Array) -> None:
        self._agent = ground.agent
        vertices, faces, regions = stitched(ground, roughly=True)
        triangles = vertices[faces]
        self.drawn: list[Storey] = []
        if not len(triangles):
            return
        cell = max(math.sqrt(np.abs(plan_areas(triangles)).sum() / _SAMPLES), float(np.ptp(vertices)) / 1e5, 0.05)
        triangles, regions, bands = _unfolded(triangles, regions, cell, self._agent.height)
        hits, verticals, places = samples(triangles, cell)
        self._tree = KDTree(np.concatenate([places, triangles.mean(axis=1)]) * _UPRIGHT, balanced_tree=False)
        self._faces = np.concatenate([hits, np.arange(len(triangles))])
        in_play = {*reached, *regions[self._nearest(self.under(points))[0]].tolist()}
        self._is_in_play = np.isin(regions, list(in_play or regions))
        patches = list(_patches(triangles, regions, bands, hits, verticals, places[:, 1]))
        layers = _layers(patches, in_play, int(verticals.max(initial=0)) + 1, self._agent)
        self._storeys = np.full(len(triangles), -1)
        self._stands_out = self._is_in_play.copy()  # So do other floors on a level with those.
        for index, layer in enumerate(layers):
            own = np.concatenate([patch.faces for patch in layer.patches])
            self._storeys[own] = index
            if self._is_in_play[own].any():
                self._stands_out[own] |= triangles[own, 0, 1] < layer.height + self._agent.step
            self.drawn.append(Storey(triangles[own], regions[own], self._is_in_play[own]))
        shown = self._storeys[self._faces] >= 0
        self._shown_tree = KDTree(self._tree.data[shown], balanced_tree=False)
        self._shown = self._storeys[self._faces[shown]]

    def under(self, points: Array) -> Array:
        """Nearer the floor, for points that may hang as high as the agent is tall."""
        return points.reshape(-1, 3) - (0, self._agent.height / 3, 0)

    def nearest(self, points: Array) -> Array:
        """The index of the storey that has the nearest floor to each."""
        if not self.drawn:
            return np.zeros(len(points), np.intp)
        return self._shown[self._shown_tree.query(points * _UPRIGHT)[1]]

    def holding(self, points: Array) -> tuple[Array, Array]:
        """The same for points on a floor, or -1 if that is left out or has no standing place; and if it stands out."""
        if not self.drawn:
            return np.zeros(len(points), np.intp), np.ones(len(points), bool)
        faces, offsets = self._nearest(points)
        slope = math.tan(math.radians(min(self._agent.slope, 45)))
        rise = np.minimum(self._agent.step + slope * np.hypot(*offsets[:, ::2].T), 0.75 * self._agent.height)
        return np.where(np.abs(offsets[:, 1]) <= rise + 0.05, self._storeys[faces], -1), self._stands_out[faces]

    def _nearest(self, points: Array) -> tuple[Array, Array]:
        found = self._tree.query(points * _UPRIGHT)[1]
        return self._faces[found], points - self._tree.data[found] / _UPRIGHT


def groups(keys: Array, count: int) -> list[Array]:
    """For each key from 0 to `count`, where it occurs."""
    return np.split(np.argsort(keys, kind="stable"), np.cumsum(np.bincount(keys, minlength=count))[:-1])


def _unfolded(triangles: Array, regions: Array, cell: float, height: float) -> tuple[Array, Array, Array]:
    """Cuts each region that lies over itself into bands. Gives triangles, and the region and band of each."""
    hits, verticals, places = samples(triangles, cell)
    order = np.lexsort((places[:, 1], verticals, regions[hits]))
    owners, verticals, ys = regions[hits][order], verticals[order], places[order, 1]
    stacked = np.flatnonzero((np.diff(owners) == 0) & (np.diff(verticals) == 0) & (np.diff(ys) > height / 2))
    count = int(regions.max()) + 1
    pieces, numbers = [], []
    for region, (faces, pairs) in enumerate(zip(groups(regions, count), groups(owners[stacked], count), strict=True)):
        rest = triangles[faces]
        for level in _cuts(ys[stacked[pairs]], ys[stacked[pairs] + 1], height):
            rest = cut(rest, level)
            is_over = rest[:, :, 1].mean(axis=1) > level
            pieces.append(rest[~is_over])
            numbers.append(region)
            rest = rest[is_over]
        pieces.append(rest)
        numbers.append(region)
    bands = np.repeat(np.arange(len(pieces)), [len(piece) for piece in pieces])
    return np.concatenate(pieces), np.array(numbers)[bands], bands


def _cuts(lows: Array, highs: Array, height: float) -> Iterator[float]:
    """The fewest heights that part each low floor from the high one over it. Stairs stay mostly with their foot."""
    while len(lows):
        ceiling = highs.min()
        is_parted = lows < ceiling - 0.01
        yield float(max((lows[is_parted].max() + ceiling) / 2, ceiling - height / 4))
        lows, highs = lows[~is_parted], highs[~is_parted]


def _patches(
    triangles: Array, regions: Array, bands: Array, hits: Array, verticals: Array, ys: Array
) -> Iterator[_Patch]:
    corners = corner_numbers(np.dstack([triangles, np.repeat(bands[:, None], 3, axis=1)]), 1e-5)
    count, labels = components(int(corners.max()) + 1, corners[:, :2].ravel(), corners[:, 1:].ravel())
    labels = labels[corners[:, 0]]
    weights = np.abs(plan_areas(triangles)) + 1e-12
    areas = np.bincount(labels, weights)
    heights = np.bincount(labels, weights * triangles[:, :, 1].mean(axis=1)) / areas
    for index, (faces, own) in enumerate(zip(groups(labels, count), groups(labels[hits], count), strict=True)):
        yield _Patch(int(regions[faces[0]]), faces, verticals[own], ys[own], float(heights[index]), float(areas[index]))


def _layers(patches: list[_Patch], in_play: Collection[int], verticals: int, agent: Agent) -> list[_Layer]:
    height = agent.height
    layers = _stacked([patch for patch in patches if patch.region in in_play], verticals, height)
    idle = [patch for patch in patches if patch.region not in in_play]
    crowded_out = []
    for patch in sorted(idle, key=lambda patch: -round(patch.height, 3)):  # What is seen from above comes first.
        nearest = min(layers, key=lambda layer: abs(layer.height + height / 2 - patch.height), default=None)
        if nearest and patch.area < 4 * agent.radius**2 and patch.height > nearest.height + agent.step:
            continue  # The tops of walls and props would only be clutter.
        if nearest and not nearest.side_of(patch):
            nearest.add(patch)
        elif not layers or layers[0].side_of(patch) >= 0:  # What is under that is the underside of the ground.
            crowded_out.append(patch)
    spare = _stacked(crowded_out, verticals, height)
    least = _WORTH_A_PLAN * max(layer.area for layer in (*layers, *spare))
    for layer in (layer for layer in spare if layer.area >= least):
        layers.insert(sum(each.height < layer.height for each in layers), layer)
    return layers


def _stacked(patches: list[_Patch], verticals: int, height: float) -> list[_Layer]:
    """The largest first, each goes over what it covers and under what covers it.

    Of the layers between, it joins one that is about as high, or else has most of its region, or else is the largest.
    """
    layers: list[_Layer] = []
    for patch in sorted(patches, key=lambda patch: -round(patch.area, 3)):
        sides = [layer.side_of(patch) for layer in layers]
        lowest = max((index + 1 for index, side in enumerate(sides) if side > 0), default=0)
        free = layers[lowest : [*sides, -1].index(-1, lowest)]
        if free:
            ranks = [
                (abs(each.height - patch.height) < height / 2, each.areas[patch.region], each.area) for each in free
            ]
            free[ranks.index(max(ranks))].add(patch)
        else:
            layers.insert(lowest, _Layer(patch, verticals))
    return layers
