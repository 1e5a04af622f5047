"""Finds the triangles over each point of a lattice, a row at a time, and keeps those that an eye can see."""

from typing import NamedTuple

import numpy as np

from ...assets.arrays import Array
from ...geometry.vectors import stable_order

DEPTHS = 1 << 20  # Steps from near to far.

_LEVEL = 4  # Faces within so many steps are level, and the last is seen, as on a GPU. Rounding then cannot choose.
_MOST_LAYERS = 16  # Of faces that can be seen through, over one point.
_BATCH = 1 << 16  # Triangles at a time, which bounds memory.
# A triangle's corners from low to high, by whether the first is above the second, that above the third, and the first.
_RISING = np.array([(0, 1, 2), (0, 1, 2), (0, 2, 1), (2, 0, 1), (1, 0, 2), (1, 2, 0), (2, 1, 0), (2, 1, 0)]).T


class Fragments(NamedTuple):
    """Each is one triangle over one point."""

    sample: Array  # The point: its row times the lattice's width, plus its column.
    face: Array
    depth: Array  # In whole steps.
    second: Array  # The barycentric weights of the second corner,
    third: Array  # and of the third.
    area: Array  # Twice the triangle's, in squares of the lattice. It is negative for a back face.

    def take(self, rows: Array) -> "Fragments":
        return Fragments(*(column.take(rows) for column in self))


def joined(parts: list[Fragments]) -> Fragments:
    return parts[0] if len(parts) == 1 else Fragments(*map(np.concatenate, zip(*parts, strict=True)))


def rasterize(points: Array, faces: Array, two_sided: Array, width: int, height: int) -> Fragments:
    """`points` has the rows x, y and depth, and the lattice is at their whole numbers. Back faces are culled."""
    starts = range(0, max(faces.shape[1], 1), _BATCH)
    return joined([_batch(points, faces, two_sided, start, width, height) for start in starts])


def visible(fragments: Fragments, is_opaque: Array, samples: int) -> tuple[Fragments, Array]:
    """By sample, and then from near to far, as far as the first opaque face. Also gives each one's layer, from 0."""
    is_solid = is_opaque.take(fragments.face)
    nearest = np.full(samples, DEPTHS, np.int32)
    np.minimum.at(nearest, fragments.sample, np.where(is_solid, fragments.depth, np.int32(DEPTHS)))
    is_in_front = fragments.depth <= nearest.take(fragments.sample) + _LEVEL
    level, last = np.flatnonzero(is_in_front & is_solid), np.full(samples, -1)
    np.maximum.at(last, fragments.sample.take(level), level)
    solid = fragments.take(last[last >= 0])
    if is_opaque.all():
        return solid, np.zeros(len(solid.sample), np.intp)
    clear = fragments.take(np.flatnonzero(is_in_front & ~is_solid))
    fragments = in_order(joined([clear, solid._replace(depth=solid.depth + _LEVEL)]))
    order = np.arange(len(fragments.sample))
    layers = order - np.maximum.accumulate(np.where(np.diff(fragments.sample, prepend=-1), order, 0))
    kept = np.flatnonzero(layers < _MOST_LAYERS)
    return fragments.take(kept), layers.take(kept)


def in_order(fragments: Fragments) -> Fragments:
    """By sample, and then from near to far."""
    return fragments.take(stable_order(fragments.sample * (2 * DEPTHS) + fragments.depth))


def _batch(points: Array, faces: Array, two_sided: Array, start: int, width: int, height: int) -> Fragments:
    corners = faces[:, start : start + _BATCH]
    x, y = points[0].take(corners), points[1].take(corners)
    area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])
    first, end = np.maximum(np.ceil(y.min(axis=0)), 0), np.minimum(np.ceil(y.max(axis=0)), height)
    is_drawn = (area > 1e-9) | (two_sided[start : start + _BATCH] & (area < -1e-9))
    face = np.flatnonzero(is_drawn & (end > first) & (np.ceil(x.min(axis=0)) < x.max(axis=0)))
    x, y, count = x.take(face, axis=1), y.take(face, axis=1), len(face)
    owner, row = _runs(first.take(face), end.take(face))

    rising = _RISING.take(4 * (y[0] > y[1]) + 2 * (y[1] > y[2]) + (y[0] > y[2]), axis=1) * count + np.arange(count)
    xs, ys = x.take(rising), y.take(rising)

    def crossing(foot: Array, head: Array) -> Array:
        """An edge is worked out from its lower end, so that the two triangles on it agree where it crosses a row."""
        left, low = xs.take(foot), ys.take(foot)
        at = np.ceil(left + (xs.take(head) - left) * ((row - low) / (ys.take(head) - low)))
        return np.minimum(np.fmax(at, 0), width)

    foot = owner + count * (row >= ys[1].take(owner))
    short, long = crossing(foot, foot + count), crossing(owner, owner + 2 * count)
    span, column = _runs(np.minimum(short, long), np.maximum(short, long))

    owner, row = owner.take(span), row.take(span)
    x, y, face = x.take(owner, axis=1), y.take(owner, axis=1), face.take(owner)
    area = area.take(face)
    dx, dy = column - x[0], row - y[0]
    second = ((dx * (y[2] - y[0]) - dy * (x[2] - x[0])) / area).clip(0, 1)
    third = ((dy * (x[1] - x[0]) - dx * (y[1] - y[0])) / area).clip(0, 1)
    z = points[2].take(corners.take(face, axis=1))
    depth = (z[0] + second * (z[1] - z[0]) + third * (z[2] - z[0])).clip(0, DEPTHS - 1).astype(np.int32)
    return Fragments(row.astype(np.intp) * width + column.astype(np.intp), face + start, depth, second, third, area)


def _runs(firsts: Array, ends: Array) -> tuple[Array, Array]:
    """Every whole number from each first to just short of its end, and which run it is in."""
    counts = np.maximum(ends - firsts, 0).astype(np.intp)
    owners = np.repeat(np.arange(len(counts)), counts)
    offsets = np.arange(len(owners)) - (np.cumsum(counts) - counts).take(owners)
    return owners, firsts.take(owners) + offsets.astype(np.float32)
