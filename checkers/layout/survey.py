"""The floors of a model, sampled on a grid: enough to tell a level from furniture, and never used for a route."""

import math
from functools import cached_property

import numpy as np

from ...assets.arrays import Array
from ...geometry.meshes.soup import normals_of
from ...specs.layout_rules import Agent

_TOUCHING = 1e-4


class Survey:
    """Each sample is a floor: a gentle face that has headroom, and is not the underside of a solid.

    The grid's first cell is at the origin. With `has_floor`, there is also a floor everywhere at height 0.
    """

    def __init__(self, triangles: Array, agent: Agent, cell: float, shape: tuple[int, int], has_floor: bool) -> None:
        self.agent, self.cell, self.shape = agent, cell, shape
        normals = normals_of(triangles)
        is_seen = np.abs(normals[:, 1]) > 1e-9 * np.linalg.norm(normals, axis=1)
        triangles, normals = triangles[is_seen], normals[is_seen]
        face, rows, columns = _covered(triangles[..., ::2] / cell, shape)
        corner, slopes = triangles[face, 0], -normals[face, ::2] / normals[face, 1:2]
        heights = corner[:, 1] + ((np.stack([rows, columns], axis=1) * cell - corner[:, ::2]) * slopes).sum(axis=1)
        cells, grades, is_down = rows * shape[1] + columns, np.hypot(*slopes.T), normals[face, 1] < 0
        self.hits = cells, heights
        if has_floor:
            count = math.prod(shape)
            cells = np.concatenate([cells, np.arange(count)])
            heights, grades, is_down = (np.pad(values, (0, count)) for values in (heights, grades, is_down))
        order = np.lexsort((heights + is_down * _TOUCHING, cells))
        cells, heights, grades, is_down = cells[order], heights[order], grades[order], is_down[order]
        is_covered = np.diff(cells, append=-1) == 0
        is_low = np.diff(heights, append=math.inf) < agent.height
        is_inside = is_down & ~np.roll(is_down, -1)
        is_floor = (grades <= math.tan(math.radians(agent.slope))) & ~(is_covered & (is_low | is_inside))
        self.cells, self.heights, self.grades = cells[is_floor], heights[is_floor], grades[is_floor]

    @cached_property
    def neighbours(self) -> Array:
        """(4, n): the sample that is joined to each on either side of a row, and then of a column. Or -1."""
        count, (rows, columns) = len(self.cells), np.divmod(self.cells, self.shape[1])
        found = np.full((4, count), -1)
        if not count:
            return found
        reach = self.agent.step + _TOUCHING + self.grades * self.cell
        keys = self.cells * (storey := np.ptp(self.heights) + 4 * reach.max()) + self.heights
        for side, (down, across) in enumerate(((0, -1), (0, 1), (-1, 0), (1, 0))):
            shift = down * self.shape[1] + across
            other = np.minimum(np.searchsorted(keys, keys + shift * storey - reach), count - 1)
            is_beside = (rows[other] == rows + down) & (columns[other] == columns + across)
            found[side] = np.where(is_beside & (np.abs(self.heights[other] - self.heights) <= reach), other, -1)
        return found

    def standing(self, among: Array | bool = True) -> Array:
        """The samples that have joined floor all round them for about the agent's radius."""
        kept = np.ones(len(self.cells), bool) & among
        for ring in range(max(1, int(self.agent.radius / self.cell))):
            for sides in (self.neighbours[:2], self.neighbours[2:]) if ring % 2 else (self.neighbours,):
                kept = kept & np.append(kept, False)[sides].all(axis=0)
        return kept

    def climbs_past(self, height: float) -> Array:
        """The standing samples above a height that are next to one that is not, if there is room to stand up there."""
        stands, is_high = self.standing(), self.heights > height + _TOUCHING
        if not self.standing(is_high).any():
            return np.zeros_like(stands)
        return stands & is_high & np.append(stands & ~is_high, False)[self.neighbours].any(axis=0)

    def grid(self, cells: Array) -> Array:
        marked = np.zeros(self.shape, bool)
        marked.flat[cells] = True
        return marked

    def plan_of(self, cells: Array) -> Array:
        return np.stack(np.divmod(cells, self.shape[1]), axis=1) * self.cell


def _covered(corners: Array, shape: tuple[int, int]) -> tuple[Array, Array, Array]:
    """The triangle, row and column of each grid point in each triangle. Row by row, a sliver costs little."""
    face, rows = _whole_numbers(corners[..., 0].min(axis=1), corners[..., 0].max(axis=1), shape[0])
    start = corners[face]
    side = np.roll(start, -1, axis=1) - start
    with np.errstate(divide="ignore", invalid="ignore"):
        part = (rows[:, None] - start[..., 0]) / side[..., 0]
        crossings, is_crossed = start[..., 1] + part * side[..., 1], (part >= 0) & (part <= 1)
    first, last = (
        np.where(is_crossed, crossings, np.inf).min(axis=1),
        np.where(is_crossed, crossings, -np.inf).max(axis=1),
    )
    line, columns = _whole_numbers(first, last, shape[1])
    return face[line], rows[line], columns


def _whole_numbers(lows: Array, highs: Array, limit: int) -> tuple[Array, Array]:
    """Those from 0 to below `limit` in each range, with the index of that range."""
    first, end = (np.clip(np.ceil(bounds), 0, limit).astype(np.int64) for bounds in (lows, highs))
    counts = np.maximum(end - first, 0)
    owners = np.arange(len(counts)).repeat(counts)
    return owners, np.arange(len(owners)) + (first + counts - counts.cumsum())[owners]
