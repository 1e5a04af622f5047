"""Orthographic cameras over a soup, and what they see."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...assets.arrays import Array
from .raster import DEPTHS, Fragments, in_order, joined, rasterize, visible
from .shading import Surfaces, surfaces_of
from .soup import Soup, turned

_MARGIN = 0.04  # Around what is framed, as a share of its size, for a copy that has grown.


class Shot(NamedTuple):
    """A lattice of parallel rays. It has a cell for the whole soup, or one for each piece, each above the last."""

    basis: Array  # Its rows point right, up and toward the eye.
    roll: float  # Of the lattice, so that its rows line up with no edge.
    scales: Array  # (3, cells), and
    offsets: Array  # the same: from the eye's space to columns, rows and steps of depth.
    width: int
    height: int
    cell_of_row: Array
    near: Array | None = None  # For each ray, the depth at which it starts.

    @property
    def samples(self) -> int:
        return self.width * self.height


class Sight(NamedTuple):
    """What shots see of a soup: fragments by sample, and then from near to far."""

    samples: Array  # Numbered on from shot to shot.
    depths: Array
    layers: Array  # 0 for the nearest over its sample.
    surfaces: Surfaces


def looking_from(height: float, turn: float) -> Array:
    """The basis of an eye at that height on the unit sphere, and so many radians around Y from +Z."""
    level = math.sqrt(1 - height * height)
    back = np.array([level * math.sin(turn), height, level * math.cos(turn)])
    right = np.array([math.cos(turn), 0, -math.sin(turn)])
    return np.array([right, np.cross(back, right), back], np.float32)


def bounds_of(points: Array, counts: Array, cells: int) -> tuple[Array, Array]:
    """(3, cells) each."""
    starts = (np.cumsum(counts) - counts)[:cells]
    return np.minimum.reduceat(points, starts, axis=1), np.maximum.reduceat(points, starts, axis=1)


def framed(soup: Soup, basis: Array, roll: float, spacings: Array) -> Shot:
    """`spacings` has the distance between rays for each cell."""
    low, high = bounds_of(_in_view(soup, basis, roll), soup.vertex_counts, len(spacings))
    margin = _MARGIN * np.maximum((high - low).max(axis=0), spacings)
    low, high = low - margin, high + margin
    columns, rows = np.ceil((high - low)[:2] / spacings).astype(np.intp)
    scales = np.array([1 / spacings, 1 / spacings, -DEPTHS / (high - low)[2]])
    offsets = -np.array([low[0], low[1], high[2]]) * scales
    offsets[1] += np.cumsum(rows) - rows
    cells = np.repeat(np.arange(len(rows)), rows)
    return Shot(
        basis, roll, scales.astype(np.float32), offsets.astype(np.float32), int(columns.max()), len(cells), cells
    )


def walked_into(shot: Shot, soup: Soup, room: float) -> tuple[Shot, Fragments]:
    """Moves the start of rays into the gaps that are at least `room` long and end at a front face.

    A ray that crosses such gaps starts outside or in any one of them, by turns, so insides are seen as outsides are.
    It also gives the soup's fragments, for `seen`.
    """
    two_sided = _by_face(soup, [each.double_sided for each in soup.materials])
    every = rasterize(_points(shot, soup), soup.faces, np.ones_like(two_sided), shot.width, shot.height)
    found, drawn = in_order(every), every.take(np.flatnonzero((every.area > 0) | two_sided.take(every.face)))
    is_wall = (found.area[:-1] < 0) | two_sided.take(found.face[:-1])
    is_long = np.diff(found.depth) > room * -shot.scales[2, 0]
    gaps = np.flatnonzero((np.diff(found.sample) == 0) & is_wall & is_long & (found.area[1:] > 0))
    rays, firsts, counts = np.unique(found.sample[gaps], return_index=True, return_counts=True)
    choices = (rays * 0.6180339887498949 % 1 * (counts + 1)).astype(np.intp)
    inside = choices < counts
    if not inside.any():
        return shot, drawn
    chosen = gaps[(firsts + choices)[inside]]
    near = np.zeros(shot.samples, np.int32)
    near[rays[inside]] = (found.depth[chosen] + found.depth[chosen + 1]) // 2
    return shot._replace(near=near), drawn


def seen(soup: Soup, shots: Sequence[Shot], pixels: Array, drawn: Sequence[Fragments] = ()) -> Sight:
    """`pixels` (cells, 2) is the side of a pixel, by which textures are filtered: for even samples, and for odd.

    `drawn` has the fragments for each shot, if those are known.
    """
    two_sided = _by_face(soup, [each.double_sided for each in soup.materials])
    is_opaque = _by_face(soup, [each.alpha == "opaque" for each in soup.materials])
    parts: list[Fragments] = []
    layers, areas, start = [], [], 0
    for number, shot in enumerate(shots):
        fragments = (
            drawn[number] if drawn else rasterize(_points(shot, soup), soup.faces, two_sided, shot.width, shot.height)
        )
        if shot.near is not None:
            fragments = fragments.take(np.flatnonzero(fragments.depth >= shot.near.take(fragments.sample)))
        fragments, layer = visible(fragments, is_opaque, shot.samples)
        if not soup.is_sorted:
            fragments = _as_drawn(fragments, soup, shot)
        sides = (pixels * shot.scales[0, :, None]).astype(np.float32).ravel()
        cells = shot.cell_of_row.take(fragments.sample // shot.width) if len(pixels) > 1 else 0
        areas.append(np.square(sides.take(2 * cells + (fragments.sample & 1))))
        parts.append(fragments._replace(sample=fragments.sample + start))
        layers.append(layer)
        start += shot.samples
    whole = joined(parts)
    bases = np.repeat(np.stack([shot.basis for shot in shots], axis=-1), [len(each) for each in layers], axis=-1)
    surfaces = surfaces_of(soup, whole, bases, np.concatenate(areas))
    return Sight(whole.sample, whole.depth, np.concatenate(layers), surfaces)


def _as_drawn(fragments: Fragments, soup: Soup, shot: Shot) -> Fragments:
    """An engine sorts blended draws by their middles, and within one draw, a later face covers an earlier one."""
    rows = np.flatnonzero(_by_face(soup, [each.alpha == "blend" for each in soup.materials])[fragments.face])
    counts = np.repeat(soup.vertex_counts // np.maximum(soup.copies, 1), soup.copies)
    low, high = bounds_of(_points(shot, soup)[2:], counts, len(counts))
    faces = fragments.face[rows]
    draws = np.searchsorted(np.cumsum(counts), soup.faces[0, faces], "right")
    order = np.arange(len(fragments.face))
    order[rows] = rows[np.lexsort((-faces, (low + high)[0, draws], fragments.sample[rows]))]
    return fragments.take(order)


def _by_face(soup: Soup, flags: list[bool]) -> Array:
    return np.array(flags).take(soup.pieces)


def _in_view(soup: Soup, basis: Array, roll: float) -> Array:
    cosine, sine = math.cos(roll), math.sin(roll)
    return turned(
        turned(np.array([(cosine, sine, 0), (-sine, cosine, 0), (0, 0, 1)], np.float32), basis), soup.positions
    )


def _points(shot: Shot, soup: Soup) -> Array:
    scales, offsets = shot.scales, shot.offsets
    if scales.shape[1] > 1:
        scales, offsets = (np.repeat(each, soup.vertex_counts, axis=1) for each in (scales, offsets))
    return _in_view(soup, shot.basis, shot.roll) * scales + offsets
