"""Whole pictures of a model before and after a change, for people to compare."""

import numpy as np

from ...assets.arrays import Array, FlatModel
from ...assets.decoded.geometry import distinct
from ...geometry.blocks import Pixels
from .poses import REST
from .raster import DEPTHS
from .shading import composited, shaded
from .shots import Shot, bounds_of, framed, looking_from, seen
from .soup import Soup, soup_of, turned
from .staging import Stage
from .textures import Textures

_VIEWS = ((0.35, 0.6), (0.35, 3.74), (0.35, 2.17), (0.35, 5.31), (0.9, 0.6), (-0.7, 0.6))  # The front comes first.
_BETTER = 2  # How many times as much another view must show, to be taken instead.
_FINE = 2  # Samples along each side of a pixel.


def previews(before: FlatModel, after: FlatModel, side: int) -> tuple[Pixels, Pixels]:
    """Two square RGBA pictures from one camera, with a clear background."""
    stage, changed = Stage(before).beside(after)
    if not stage.primitives:
        return np.zeros((side, side, 4), np.uint8), np.zeros((side, side, 4), np.uint8)
    origin, textures, pictures = stage.origin(), Textures(), []
    shot = _camera(_soup(stage, origin), side * _FINE)
    for each in [stage] if after is before else [stage, changed]:
        canvas = np.zeros((4, shot.samples), np.float32)
        if each.primitives:
            soup = _soup(each, origin)
            sight = seen(soup, [shot], np.full((1, 2), 1 / shot.scales[0, 0]))
            colors = composited(shaded(sight.surfaces, soup.materials, textures), sight.layers)
            canvas[:, sight.samples[sight.layers == 0]] = colors
        canvas = canvas.reshape(4, side, _FINE, side, _FINE).mean(axis=(2, 4))
        canvas[:3] /= np.maximum(canvas[3], 1e-6)
        pictures.append(np.ascontiguousarray((canvas.clip(0, 1) * 255 + 0.5).astype(np.uint8).transpose(1, 2, 0)[::-1]))
    return pictures[0], pictures[-1]


def _soup(stage: Stage, origin: Array) -> Soup:
    """Of an opaque face that is repeated, only the last is seen, and each of the others would cost as much."""
    soup = soup_of(stage.pieces(REST, {}), origin)
    if not len(soup.pieces):
        return soup
    is_kept = np.array([each.alpha != "opaque" for each in soup.materials]).take(soup.pieces)
    is_kept[-1 - distinct(np.ascontiguousarray(soup.faces.T[::-1], np.uint32))[0]] = True
    return soup._replace(faces=soup.faces[:, is_kept], pieces=soup.pieces[is_kept])


def _camera(soup: Soup, side: int) -> Shot:
    spacing = np.array([max(float(np.ptp(soup.positions, axis=1).max()), 1e-12) / 32])
    bases = [looking_from(*view) for view in _VIEWS]
    shown = [len(seen(soup, [framed(soup, basis, 0.3, spacing)], np.ones((1, 2))).samples) for basis in bases]
    basis = next(basis for basis, count in zip(bases, shown, strict=True) if count * _BETTER >= max(shown))
    low, high = bounds_of(turned(basis, soup.positions), soup.vertex_counts, 1)
    sizes = np.maximum(1.08 * (high - low), spacing)
    scales = np.array([[side], [side], [-DEPTHS]]) / np.array([sizes[:2].max(axis=0)] * 2 + [sizes[2]])
    offsets = np.array([[side], [side], [DEPTHS]]) / 2 - (low + high) / 2 * scales
    return Shot(basis, 0.0, scales.astype(np.float32), offsets.astype(np.float32), side, side, np.zeros(side, np.intp))
