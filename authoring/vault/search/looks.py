"""Search by looks: a picture's outline, edges and colours as one vector. It knows no objects, and needs no model."""

import math
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from ....assets.arrays import Array
from ....assets.decoded.pixels import decode_pixels
from ....assets.decoded.read import decode_picture
from ....assets.export.to_gltf import converted
from ....assets.fault import Fault
from ....assets.formats import is_model
from ....assets.gltf.flat import flattened
from ....assets.reading import Reading
from ....checkers.run import Run
from ....geometry.blocks import Pixels
from ....report.diagnostic import InputError, Place
from ..models import put_under, thumbnail
from ..others import is_image
from .encoder import unit
from .rules import BAD_SEARCH

_SIDE = 48  # Pixels that a subject is scaled to.
_OUTLINE, _CELLS, _DIRECTIONS, _LEVELS = 12, 6, 8, 4
_SHARES = 0.35, 0.45, 0.2  # Of outline, edges and colours.
WIDTH = _OUTLINE**2 + _CELLS**2 * _DIRECTIONS + _LEVELS**3
_TURNS = 8  # Nobody knows which way a model faces.
_BACKDROP = 20  # How far from the border's colour a pixel of the backdrop may be, out of 255.


def looks_of_file(run: Run, path: Path) -> Array:
    """A vector for each way of seeing a model or a picture. Raises `InputError`."""
    if not (is_model(path) or is_image(run, path)):
        name = run.source.name(path)
        raise BAD_SEARCH.error(Place(name), f"`--like` takes a model or a picture, and {name} is neither")
    return run.library.read(path, _of_model if is_model(path) else _of_picture)


def looks_of_thumbnail(png: bytes) -> Array:
    return _vector(np.asarray(Image.open(BytesIO(png)).convert("RGBA")))


def _of_model(reading: Reading) -> Array:
    gltf, warnings = converted(reading.library.model(reading.file.path))
    if flaws := [each for each in warnings if each.severity == "error"]:
        raise InputError(*flaws)
    gltf.embed()
    views = []
    for half in (math.pi * turn / _TURNS for turn in range(_TURNS)):
        put_under(turned := gltf.copy(), {"rotation": [0, math.sin(half), 0, math.cos(half)]})
        views.append(looks_of_thumbnail(thumbnail(flattened(turned), 2 * _SIDE)))
    return _shown(np.array(views))


def _of_picture(reading: Reading) -> Array:
    picture = Image.fromarray(decode_pixels(decode_picture(reading).data))
    picture.thumbnail((8 * _SIDE, 8 * _SIDE))
    pixels = _cut_out(np.array(picture))
    return _shown(np.array([_vector(pixels), _vector(pixels[:, ::-1])]))


def _shown(vectors: Array) -> Array:
    if not vectors.any():
        raise Fault(BAD_SEARCH, "shows nothing", "Give `--like` a model with surfaces, or a picture that is not blank.")
    return vectors


def _cut_out(pixels: Pixels) -> Pixels:
    """Clears a plain backdrop. A picture that has none, such as a texture, is its own subject."""
    from scipy.ndimage import binary_fill_holes

    border = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    backdrop = np.median(border, axis=0)
    is_plain = (np.abs(border - backdrop).max(axis=1) <= _BACKDROP).mean() > 0.8
    if backdrop[3] == 255 and is_plain and (subject := np.abs(pixels - backdrop).max(axis=2) > _BACKDROP).any():
        pixels[..., 3] = np.where(np.asarray(binary_fill_holes(subject)), 255, 0)
    return pixels


def _vector(pixels: Pixels) -> Array:
    """The product of two is 1 for the same picture, at any size and place in its frame."""
    rows, columns = np.nonzero(pixels[..., 3] > 127)
    if not len(rows):
        return np.zeros(WIDTH, np.float32)
    subject = Image.fromarray(pixels[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1])
    side = round(1.08 * max(subject.size))
    square = Image.new("RGBA", (side, side))
    square.paste(subject, ((side - subject.width) // 2, (side - subject.height) // 2))
    small = np.asarray(square.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR), np.float32) / 255
    colours, cover = small[..., :3], small[..., 3]
    outline = cover.reshape(_OUTLINE, _SIDE // _OUTLINE, _OUTLINE, -1).mean(axis=(1, 3)) - 0.4
    parts = outline.ravel(), _edges(cover * (0.5 + colours.mean(axis=2))), _palette(colours, cover)
    return np.concatenate([math.sqrt(share) * unit(part) for share, part in zip(_SHARES, parts, strict=True)]).astype(
        np.float32
    )


def _edges(grey: Array) -> Array:
    """A histogram of oriented gradients, after Dalal and Triggs, 2005."""
    down, across = np.gradient(grey)
    strength, direction = np.hypot(down, across), np.arctan2(down, across) / np.pi * _DIRECTIONS
    apart = np.abs((direction[..., None] - np.arange(_DIRECTIONS) + _DIRECTIONS / 2) % _DIRECTIONS - _DIRECTIONS / 2)
    votes = strength[..., None] * np.maximum(0, 1 - apart)
    cells = np.sqrt(votes.reshape(_CELLS, _SIDE // _CELLS, _CELLS, -1, _DIRECTIONS).sum(axis=(1, 3)))
    return (cells - cells.mean()).ravel()


def _palette(colours: Array, cover: Array) -> Array:
    nearness = np.maximum(0, 1 - np.abs(colours.reshape(-1, 3, 1) * (_LEVELS - 1) - np.arange(_LEVELS)))
    red, green, blue = nearness.swapaxes(0, 1)
    reds_and_greens = (cover.reshape(-1, 1, 1) * red[:, :, None] * green[:, None]).reshape(len(red), -1)
    return np.sqrt(reds_and_greens.T @ blue).ravel()
