"""Looks up textures as a GPU does: within a mip level and between two, in linear light for colour."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from ...assets.arrays import Array, Picture, TextureUse, Wrap
from ...assets.decoded.pixels import decode_pixels
from ...geometry.blocks import Pixels
from ...geometry.color import from_srgb
from ..mips import mip_chain

_UNIT = (np.arange(256) / 255).astype(np.float32)
_TO_LINEAR = from_srgb(np.arange(256) / 255).astype(np.float32)


class Texture:
    """An image and its mip levels, each made when it is first read."""

    def __init__(self, pixels: Pixels, is_color: bool, is_opaque: bool) -> None:
        self.height, self.width = pixels.shape[:2]
        self._table = _TO_LINEAR if is_color else _UNIT
        self._chain = _levels(pixels, is_color, is_opaque)
        self._levels: list[Pixels] = []

    def sample(self, uv: Array, footprint: Array, wrap: tuple[Wrap, Wrap], nearest: bool = False) -> Array:
        """RGBA, as (4, n). `footprint` is the area in UV space that each pixel covers."""
        last = max(self.width, self.height).bit_length() - 1
        lod = (0.5 * np.log2(np.maximum(footprint * (self.width * self.height), 1))).clip(0, last)
        found = np.zeros((4, len(lod)), np.float32)
        for level in range(int(lod.min()), math.ceil(lod.max()) + 1):
            weights = 1 - np.abs(lod - level)
            rows = np.flatnonzero(weights > 0)
            if len(rows):
                is_blocky = lod.take(rows) == 0 if nearest and level == 0 else None
                values = self._bilinear(self._level(level), uv.take(rows, axis=1), wrap, is_blocky) * weights.take(rows)
                for total, channel in zip(found, values, strict=True):
                    total[rows] += channel
        return found

    def _level(self, level: int) -> Pixels:
        while len(self._levels) <= level:
            self._levels.append(np.ascontiguousarray(next(self._chain)))
        return self._levels[level]

    def _bilinear(self, pixels: Pixels, uv: Array, wrap: tuple[Wrap, Wrap], is_blocky: Array | None) -> Array:
        height, width = pixels.shape[:2]
        (columns, across), (rows, down) = _texels(uv[0], width, wrap[0]), _texels(uv[1], height, wrap[1])
        if is_blocky is not None:
            across, down = (np.where(is_blocky, np.rint(share), share) for share in (across, down))
        words = pixels.view(np.uint32).ravel().take(rows[:, None] * width + columns)  # (2, 2, n)
        channels = words.view(np.uint8).reshape(2, 2, -1, 4)
        found = np.empty((4, len(across)), np.float32)
        for channel in range(4):
            values = (self._table if channel < 3 else _UNIT).take(channels[..., channel])
            top, bottom = values[:, 0] + (values[:, 1] - values[:, 0]) * across
            found[channel] = top + (bottom - top) * down
        return found


class Textures:
    """Decodes each picture once. Those in `pixels`, by digest, are read in place of the pictures' own.

    It borrows what `others` has decoded, and adds nothing to that.
    """

    def __init__(self, pixels: Mapping[str, Pixels] | None = None, others: "Textures | None" = None) -> None:
        self._pixels, self._others = pixels or {}, others
        self._made: dict[tuple[str, bool, bool], Texture] = {}

    def read(self, use: TextureUse, uv: Array, footprint: Array, is_color: bool, is_opaque: bool) -> Array:
        """`uv` and `footprint` are as the mesh has them, before the texture's transform."""
        if use.scale != (1, 1) or use.rotation or use.offset != (0, 0):
            u, v = uv[0] * use.scale[0], uv[1] * use.scale[1]
            cosine, sine = math.cos(use.rotation), math.sin(use.rotation)
            uv = np.array([cosine * u + sine * v + use.offset[0], cosine * v - sine * u + use.offset[1]])
            footprint = footprint * abs(use.scale[0] * use.scale[1])
        return self._get(use.picture, is_color, is_opaque).sample(uv, footprint, use.wrap, use.nearest)

    def _get(self, picture: Picture, is_color: bool, is_opaque: bool) -> Texture:
        key = picture.digest, is_color, is_opaque
        if self._others and key in self._others._made and picture.digest not in self._pixels:
            return self._others._made[key]
        if key not in self._made:
            pixels = self._pixels.get(picture.digest)
            if pixels is None:
                pixels = decode_pixels(picture.data, srgb=is_color)
            self._made[key] = Texture(pixels, is_color, is_opaque)
        return self._made[key]


def _levels(pixels: Pixels, is_color: bool, is_opaque: bool) -> Iterator[Pixels]:
    """A GPU's mips weigh no colour by its alpha, so the colour of a clear texel shows in the fringe of a leaf."""
    if not is_color or pixels[..., 3].min() == 255:
        return mip_chain(pixels, "color" if is_color else "data", 0)
    colors = mip_chain(pixels | np.array([0, 0, 0, 255], np.uint8), "color", 0)
    if is_opaque:
        return colors
    alphas = mip_chain(pixels, "data", 0)
    return (np.dstack([color[..., :3], alpha[..., 3]]) for color, alpha in zip(colors, alphas, strict=True))


def _texels(along: Array, size: int, wrap: Wrap) -> tuple[Array, Array]:
    """The two texels on each side of each place, and the second's share."""
    along = along.clip(0, 1) if wrap == "clamp" else along - 2 * np.floor(along / 2)
    place = np.nan_to_num(along * size - 0.5, copy=False)
    first = np.floor(place)
    texels = np.arange(-1, 2 * size + 2)  # What each place from just before 0 to just after 2 reads.
    if wrap == "mirror":
        texels = np.minimum(texels % (2 * size), (-1 - texels) % (2 * size))
    else:
        texels = texels % size if wrap == "repeat" else texels.clip(0, size - 1)
    return texels.take(first.astype(np.intp) + np.array([[1], [2]]), mode="clip"), place - first
