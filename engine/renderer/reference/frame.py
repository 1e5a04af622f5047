"""A frame: find the nearest solid surface at each pixel, shade it, and blend the rest over it."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ....geometry.color import tone_mapped
from ..content import Content
from ..snapshot import Snapshot, view_of
from .arrays import PIECE, groups, mix, runs, transformed
from .geometry import Fragments, Shot, rasterise
from .glass import Behind
from .grading import graded
from .particles import blend_particles
from .shading import Samples, blend_in_world, blend_on_screen
from .textures import Textures

# A pixel holds a depth of 24 bits above the number of a primitive. The least is the nearest, and of equals the first.
_NUMBER_BITS = 39
_FURTHEST = (1 << 24) - 1
_EMPTY = _FURTHEST << _NUMBER_BITS
_BAND = 8 * PIECE  # Pixels that are sorted by mesh and material together.

Curve = Callable[[np.ndarray], np.ndarray]


def render_reference(content: Content, snapshot: Snapshot, width: int, height: int) -> np.ndarray:
    """sRGB bytes of shape (height, width, 3), the top row first."""
    if changed := snapshot.parameters:
        materials = (replace(m, parameters=changed.get(n, m.parameters)) for n, m in enumerate(content.materials))
        content = replace(content, materials=tuple(materials))
    view = view_of(snapshot.camera, width / height, snapshot.bounds)
    shot = Shot(content, snapshot, view, width, height, Textures(content.environment["anisotropy"]))
    # A target that cannot hold more than white is tone mapped before blending.
    early, late = (np.asarray, tone_mapped) if content.frame_graph["float_targets"] else (tone_mapped, np.asarray)
    blended = _is_blended(shot)
    frame = np.empty((height * width, 3), np.uint8)
    with np.errstate(all="ignore"):  # As on a GPU, a degenerate primitive gives numbers that fail every test.
        nearest = _nearest(shot, np.flatnonzero(~blended))
        colors = _shaded(shot, nearest, early)
        _blend(shot, np.flatnonzero(blended), nearest, colors, early)
        if snapshot.quads:
            depths = ((nearest >> _NUMBER_BITS) + 0.5) / _FURTHEST
            blend_in_world(shot, depths, colors, early)
            if snapshot.particles:
                blend_particles(shot, depths, colors, early)
        for first in range(0, len(frame), PIECE):
            frame[first : first + PIECE] = np.rint(255 * graded(content, late(colors[first : first + PIECE])))
        blend_on_screen(shot, frame)
    return frame.reshape(height, width, 3)


def draws_seen(content: Content, snapshot: Snapshot, width: int, height: int) -> np.ndarray:
    """For each pixel, the row of `snapshot.draws` that is nearest, or -1."""
    view = view_of(snapshot.camera, width / height, snapshot.bounds)
    shot = Shot(content, snapshot, view, width, height, Textures(content.environment["anisotropy"]))
    with np.errstate(all="ignore"):
        nearest = _nearest(shot, np.arange(len(snapshot.draws)))
    draws = np.full(len(nearest), -1)
    draws[nearest < _EMPTY] = shot.draws_of(nearest[nearest < _EMPTY] % (1 << _NUMBER_BITS))
    return draws.reshape(height, width)


def _is_blended(shot: Shot) -> np.ndarray:
    thin = np.array([mesh.mode != "triangles" for mesh in shot.content.meshes], bool)
    clear = np.array([material.alpha == "blend" for material in shot.content.materials], bool)
    return thin[shot.snapshot.draws["mesh"]] | clear[shot.snapshot.draws["material"]]


def _nearest(shot: Shot, draws: np.ndarray) -> np.ndarray:
    nearest = np.full(shot.width * shot.height, _EMPTY, np.int64)
    for alike in groups(shot.kinds[draws]):
        masked = shot.content.materials[shot.snapshot.draws["material"][draws[alike[0]]]].alpha == "mask"
        for numbers, pixels, depths in _fragments(shot, draws[alike]):
            keys = depths << _NUMBER_BITS | numbers
            kept = np.flatnonzero(keys < nearest[pixels])
            if masked and len(kept):
                kept = kept[Samples(shot, numbers[kept], pixels[kept]).alphas[:, 0] > 0]
            np.minimum.at(nearest, pixels[kept], keys[kept])
    return nearest


def _shaded(shot: Shot, nearest: np.ndarray, curve: Curve) -> np.ndarray:
    colors = np.empty((len(nearest), 3), np.float32)
    for first in range(0, len(nearest), _BAND):
        is_drawn = nearest[first : first + _BAND] < _EMPTY
        pixels, bare = first + np.flatnonzero(is_drawn), first + np.flatnonzero(~is_drawn)
        colors[bare] = curve(shot.backdrop(bare))
        numbers = nearest[pixels] % (1 << _NUMBER_BITS)
        for alike in groups(shot.kinds[shot.draws_of(numbers)]):
            for piece in np.array_split(alike, -(-len(alike) // PIECE)):
                colors[pixels[piece]] = curve(Samples(shot, numbers[piece], pixels[piece]).colors)
    return colors


def _blend(shot: Shot, draws: np.ndarray, nearest: np.ndarray, colors: np.ndarray, curve: Curve) -> None:
    middles = np.array([mesh.bounds.mean(axis=0) for mesh in shot.content.meshes], float).reshape(-1, 3)
    middles = transformed(shot.snapshot.matrices[draws], middles[shot.snapshot.draws["mesh"][draws]])
    draws = draws[np.argsort(-shot.depths_of(middles)[:, 0], kind="stable")]
    behind = Behind(shot, colors) if any(material.coverage for material in shot.content.materials) else None
    for alike in runs(draws, shot.kinds[draws]):
        is_solid = shot.content.materials[shot.snapshot.draws["material"][alike[0]]].solid
        for fragments in _fragments(shot, alike):
            numbers, pixels, depths = fragments.only(fragments.depths <= nearest[fragments.pixels] >> _NUMBER_BITS)
            if len(pixels):
                samples = Samples(shot, numbers, pixels)
                over, alphas = (
                    samples.over(behind) if behind and samples.is_glass else (curve(samples.colors), samples.alphas)
                )
                for layer in _layers(pixels):
                    rows = layer
                    if is_solid:
                        rows = layer[(depths[layer] <= nearest[pixels[layer]] >> _NUMBER_BITS) & (alphas[layer, 0] > 0)]
                        nearest[pixels[rows]] = depths[rows] << _NUMBER_BITS | numbers[rows]
                    colors[pixels[rows]] = mix(colors[pixels[rows]], over[rows], alphas[rows])


def _layers(pixels: np.ndarray) -> list[np.ndarray]:
    """The first fragment of each pixel, then the second of each that has two, and so on."""
    order = np.argsort(pixels, kind="stable")
    ranks = np.arange(len(order)) - np.searchsorted(pixels[order], pixels[order])
    return [order[layer] for layer in groups(ranks)]


def _fragments(shot: Shot, draws: np.ndarray) -> Iterator[Fragments]:
    """Of draws of one kind, in order, with the primitives' own numbers and with whole depths."""
    for primitives in shot.primitives_of(draws):
        shown = primitives.facing != 0 if primitives.material.double_sided else primitives.facing > 0
        numbers = primitives.numbers[shown]
        for owners, pixels, depths in rasterise(primitives.window[shown], shot.width, shot.height):
            yield Fragments(numbers[owners], pixels, np.rint(depths * _FURTHEST).astype(np.int64))
