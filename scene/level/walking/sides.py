"""The sides of flat pieces, and where two of them face each other closely enough to be walked across."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from ....assets.arrays import Array
from ..columns import BoxIndex, Columns, bounds
from .arrays import Spans, clip, distinct, dot, heights_on, lifted, within
from .pieces import NOISE, Pieces


@dataclass(frozen=True, eq=False)
class Sides:
    """Segments in space. Each has its piece on the side that `outward` points away from."""

    starts: Array
    ends: Array
    pieces: Array

    @cached_property
    def lengths(self) -> Array:
        """In plan."""
        return np.maximum(np.hypot(*(self.ends - self.starts)[:, ::2].T), 1e-12)

    @cached_property
    def ways(self) -> Array:
        """The change of place for each metre along a side."""
        return (self.ends - self.starts) / self.lengths[:, None]

    @cached_property
    def outward(self) -> Array:
        return self.ways[:, ::-2] * [1, -1]

    def of(self, rows: Array) -> "Sides":
        return Sides(self.starts[rows], self.ends[rows], self.pieces[rows])

    def spans(self, rows: Array) -> Spans:
        return Spans(rows, np.zeros(len(rows)), self.lengths[rows])

    def at(self, rows: Array, distances: Array) -> Array:
        return self.starts[rows] + distances[:, None] * self.ways[rows]

    def parts(self, spans: Spans) -> "Sides":
        return Sides(self.at(spans.lines, spans.lows), self.at(spans.lines, spans.highs), self.pieces[spans.lines])

    def boxes(self, aside: float | Array, below: float, above: float) -> tuple[Array, Array]:
        grown = np.reshape(aside, (-1, 1)) * [1, 0, 1]
        lows, highs = np.minimum(self.starts, self.ends) - grown, np.maximum(self.starts, self.ends) + grown
        lows[:, 1] -= below
        highs[:, 1] += above
        return lows, highs

    def local(self, rows: Array, points: Array) -> Array:
        """(n, k, 3) points as distances along a side, above it and outward from it."""
        offsets = points - self.starts[rows, None]
        ways = self.ways[rows, None]
        along = dot(offsets[..., ::2], ways[..., ::2])
        beyond = dot(offsets[..., ::2], self.outward[rows, None])
        return np.stack([along, offsets[..., 1] - along * ways[..., 1], beyond], axis=-1)

    def beside(
        self, columns: Columns, near: float, far: float | Array, low: float, high: float
    ) -> tuple[Array, Array, Array]:
        """What lies from `near` to `far` outward and `low` to `high` above: sides, triangles, and `local` polygons."""
        far = np.broadcast_to(far, len(self.pieces))
        found = []
        for rows, triangles in columns.batches(*self.boxes(np.maximum(far, -near), -low, high)):
            polygons = self.local(rows, columns.triangles[triangles])
            least, most = bounds(polygons)
            kept = (most[:, 2] >= near) & (least[:, 2] <= far[rows])
            kept &= (most[:, 0] > 0) & (least[:, 0] < self.lengths[rows])
            polygons, rows, triangles = polygons[kept], rows[kept], triangles[kept]
            polygons, kept = clip(polygons, 2, near, far[rows])
            rows, triangles = rows[kept], triangles[kept]
            polygons, kept = clip(polygons, 1, low, high)
            rows, triangles = rows[kept], triangles[kept]
            first, last = bounds(polygons[:, :, 0])
            kept = (last > 0) & (first < self.lengths[rows])
            found.append((rows[kept], triangles[kept], polygons[kept]))
        rows, triangles, polygons = zip(*found, strict=True)
        corners = np.arange(max(each.shape[1] for each in polygons))
        padded = [each[:, np.minimum(corners, each.shape[1] - 1)] for each in polygons]
        return np.concatenate(rows), np.concatenate(triangles), np.concatenate(padded)


def joined(*parts: Sides) -> Sides:
    return Sides(*(np.concatenate([getattr(part, name) for part in parts]) for name in ("starts", "ends", "pieces")))


def outlines(pieces: Pieces) -> Sides:
    if not len(pieces.polygons):
        return Sides(np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0, int))
    _, plan, offsets = shapely.to_ragged_array(shapely.orient_polygons(pieces.polygons))
    rings, polygons = offsets
    owners = np.repeat(np.arange(len(pieces.polygons)), np.diff(rings[polygons]))
    corners = lifted(plan, heights_on(pieces.planes[owners], plan))
    rows = np.delete(np.arange(len(plan)), rings[1:] - 1)
    return Sides(corners[rows], corners[rows + 1], owners[rows])


class Links(NamedTuple):
    """Stretches of sides that face other sides. Each link is there from both of its sides."""

    spans: Spans
    others: Array
    gaps: Array  # (n, 2): at the low and the high end of each span.

    def of(self, rows: Array) -> "Links":
        return Links(self.spans.of(rows), self.others[rows], self.gaps[rows])


def twins(sides: Sides, rise: float) -> Array:
    """For each side, the one that runs back along it within `rise` of its height, or -1."""
    plan = np.rint(np.concatenate([sides.starts[:, ::2], sides.ends[:, ::2]]) * 1e7).astype(np.int64)
    starts, ends = distinct(*plan.T)[1].reshape(2, -1)
    keys = np.minimum(starts, ends) * len(plan) + np.maximum(starts, ends)
    order = np.lexsort((sides.starts[:, 1] + sides.ends[:, 1], keys))
    a, b = order[:-1], order[1:]
    kept = (keys[a] == keys[b]) & (starts[a] == ends[b]) & (starts[a] != ends[a])
    kept &= (np.abs(sides.starts[a, 1] - sides.ends[b, 1]) <= rise) & (
        np.abs(sides.ends[a, 1] - sides.starts[b, 1]) <= rise
    )
    kept[1:] &= ~kept[:-1]
    found = np.full(len(keys), -1)
    found[a[kept]], found[b[kept]] = b[kept], a[kept]
    return found


def facing(sides: Sides, crack: float, step: float) -> Links:
    """Where a side has another at most `crack` outward of it, and at most `step` above or below."""
    batches = BoxIndex(*sides.boxes(0, 0, 0)).batches(*sides.boxes(crack, step, step))
    spans, others, gaps = zip(*(_facing(sides, *pairs, crack, step) for pairs in batches), strict=True)
    return Links(Spans(*map(np.concatenate, zip(*spans, strict=True))), np.concatenate(others), np.concatenate(gaps))


def _facing(sides: Sides, rows: Array, others: Array, crack: float, step: float) -> Links:
    kept = dot(sides.outward[rows], sides.outward[others]) < -1e-3
    rows, others = rows[kept], others[kept]
    ends = sides.local(rows, np.stack([sides.ends[others], sides.starts[others]], axis=1))
    first, last = ends[:, 0], ends[:, 1]
    # The back of a thin piece is not beyond its front.
    least = np.where(sides.pieces[rows] == sides.pieces[others], 1e-9, -2 * NOISE)
    ranges = ((0, sides.lengths[rows]), (-step, step), (least, crack))
    lows, highs = zip(*(within(first[:, axis], last[:, axis], *ranges[axis]) for axis in range(3)), strict=True)
    low, high = np.maximum.reduce(lows), np.minimum.reduce(highs)
    first, last = first + low[:, None] * (last - first), first + high[:, None] * (last - first)
    links = Links(Spans(rows, first[:, 0], last[:, 0]), others, np.column_stack([first[:, 2], last[:, 2]]))
    return links.of(last[:, 0] - first[:, 0] > 5 * NOISE)
