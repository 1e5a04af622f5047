"""Lays out the tiles of an atlas, and paints them. It works on arrays, and knows no file."""

import io
import math
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np
import PIL.Image

from ...geometry.blocks import Pixels
from ...geometry.color import from_srgb, to_srgb
from ...geometry.packing import page_size, pages_of

Rect = tuple[float, float, float, float]  # The least U and V, and the greatest.
Look = Literal["color", "data", "normal"]

MOST_SIDE = 4096  # That all phones can load.

# Pixels around a tile. The narrowest keeps its neighbours out of three mipmaps. Tiles start at multiples of their
# gutter, so that no compressed block holds two.
_GUTTERS = 8, 16, 32
_FOR_GUTTERS = 1.15  # Times the least area, which wider gutters may take.
_SWATCH = 16  # The side of a plain tile among textured ones.


class Source(NamedTuple):
    """What one slot of one material shows."""

    image: int | None
    gains: np.ndarray  # Linear, for each channel.
    strength: float = 1.0  # Of a normal map, or of occlusion.
    wrap: tuple[str, str] = ("repeat", "repeat")
    is_blocky: bool = False


class _Tile(NamedTuple):
    density: tuple[int, int]  # Pixels for each unit of U and V. A plain tile has none.
    start: tuple[int, int]  # Its first pixel, at that density.
    size: tuple[int, int]


class Layout:
    """Each tile is a part of an image and that image's size, which is (0, 0) for a plain one."""

    def __init__(self, tiles: Sequence[tuple[Rect, tuple[int, int]]]) -> None:
        is_palette = not any(size[0] for _, size in tiles)
        areas = {each: sum(math.prod(_tile(*tile, 1, each).size) for tile in tiles) for each in _GUTTERS}
        room = max(areas[_GUTTERS[0]], min(_FOR_GUTTERS * areas[_GUTTERS[0]], MOST_SIDE**2 / 2))
        self.gutter = _GUTTERS[0] if is_palette else max(each for each in _GUTTERS if areas[each] <= room)
        swatch = self.gutter if is_palette else max(_SWATCH, self.gutter)
        self.scale = 1.0
        while True:
            self.tiles = [_tile(rect, size, self.scale, self.gutter, swatch) for rect, size in tiles]
            sizes = [tile.size for tile in self.tiles]
            if sum(map(math.prod, sizes)) <= MOST_SIDE**2 and max(map(max, sizes)) <= MOST_SIDE:
                page, *others = pages_of(sizes, MOST_SIDE)
                if not others:
                    break
            self.scale *= 0.95
        width, height = (-(-side // swatch) * swatch for side in page_size(page))
        self.size = width, height
        self.flat_step = 1 if is_palette else 4  # By which a slot with no image at all is smaller.
        self.corners = [(place.x, place.y) for place in sorted(page)]

    def to_page(self, number: int) -> np.ndarray:
        """The scale and the offset that take a tile's UVs to the atlas's."""
        tile, corner = self.tiles[number], np.array(self.corners[number])
        offset = corner - tile.start if tile.density[0] else corner + np.array(tile.size) / 2
        return np.array([tile.density, offset]) / self.size


def painted(layout: Layout, sources: Sequence[Source], look: Look, decode: Callable[[int], Pixels]) -> Pixels:
    """One slot's image. Each source image is decoded once, and only one is held at a time."""
    neutral = np.array([[(128, 128, 255, 255) if look == "normal" else (255, 255, 255, 255)]], np.uint8)
    page = np.tile(neutral, (layout.size[1], layout.size[0], 1))
    users: dict[int | None, list[int]] = {}
    for number, source in enumerate(sources):
        users.setdefault(source.image, []).append(number)
    for image, numbers in users.items():
        whole = neutral if image is None else decode(image)
        for number in numbers:
            tile, source, (x, y) = layout.tiles[number], sources[number], layout.corners[number]
            pixels = whole if image is None else _cut(whole, tile, source.wrap, source.is_blocky)
            page[y : y + tile.size[1], x : x + tile.size[0]] = _with_factors(pixels, source, look)
    # What lies between tiles shows only in far mipmaps, where the nearest tile is the least harm.
    step = layout.flat_step if list(users) == [None] else 1
    return _filled(page, layout)[::step, ::step]


def png(pixels: Pixels) -> bytes:
    stream = io.BytesIO()
    image = PIL.Image.fromarray(pixels)
    (image.convert("RGB") if pixels[..., 3].min() == 255 else image).save(stream, "PNG", compress_level=3)
    return stream.getvalue()


def _tile(rect: Rect, size: tuple[int, int], scale: float, gutter: int, swatch: int = _SWATCH) -> _Tile:
    if not size[0]:
        return _Tile((0, 0), (0, 0), (max(swatch, gutter), max(swatch, gutter)))
    across, down = (max(1, round(side * scale)) for side in size)
    # A start that is in step with the image's own mipmaps gives the same mipmaps.
    left, top = ((math.floor(low) - gutter) // gutter * gutter for low in (rect[0] * across, rect[1] * down))
    right, bottom = (math.ceil((high + gutter) / gutter) * gutter for high in (rect[2] * across, rect[3] * down))
    return _Tile((across, down), (left, top), (right - left, bottom - top))


def _cut(pixels: Pixels, tile: _Tile, wrap: tuple[str, str], is_blocky: bool) -> Pixels:
    """The gutter holds what the sampler would have read there."""
    for axis, along in ((0, 1), (1, 0)):
        count, density = pixels.shape[axis], tile.density[along]
        at = tile.start[along] + np.arange(tile.size[along])
        if count == density or (is_blocky and count < density):
            pixels = pixels.take(_wrapped(((at + 0.5) * count // density).astype(int), count, wrap[along]), axis)
            continue
        step = count / density
        first, last = math.floor(at[0] * step - step - 1), math.ceil((at[-1] + 2) * step + 1)
        wide = pixels.take(_wrapped(np.arange(first, last), count, wrap[along]), axis)
        size, box = [wide.shape[1], wide.shape[0]], [0.0, 0.0, wide.shape[1], wide.shape[0]]
        size[along], box[along], box[along + 2] = len(at), at[0] * step - first, (at[-1] + 1) * step - first
        # As CMYK, Pillow filters four channels each by itself, as a GPU does.
        image = PIL.Image.frombytes("CMYK", (wide.shape[1], wide.shape[0]), wide.tobytes())
        left, top, right, bottom = box
        pixels = np.asarray(image.resize((size[0], size[1]), PIL.Image.Resampling.BILINEAR, (left, top, right, bottom)))
    return pixels


def _wrapped(at: np.ndarray, count: int, wrap: str) -> np.ndarray:
    if wrap == "clamp":
        return np.clip(at, 0, count - 1)
    if wrap == "mirror":
        return np.minimum(at % (2 * count), 2 * count - 1 - at % (2 * count))
    return at % count


def _with_factors(pixels: Pixels, source: Source, look: Look) -> Pixels:
    if source.strength == 1 and (source.gains == 1).all():
        return pixels
    if look == "normal":
        normals = (pixels[..., :3] / np.float32(127.5) - 1) * np.array([source.strength, source.strength, 1], "f")
        normals /= np.maximum(np.linalg.norm(normals, axis=-1, keepdims=True), 1e-6)
        return np.dstack([np.rint((normals + 1) * 127.5).astype(np.uint8), pixels[..., 3]])
    levels = np.arange(256)[:, None] / 255
    table = (1 + source.strength * (levels - 1)) * source.gains
    if look == "color":
        table[:, :3] = to_srgb(from_srgb(levels) * source.gains[:3])
    return np.rint(np.clip(table, 0, 1) * 255).astype(np.uint8)[pixels, np.arange(4)]


def _filled(page: Pixels, layout: Layout) -> Pixels:
    """Each empty block takes the last pixels to its left, and an empty row those above it."""
    step = layout.gutter
    is_used = np.zeros((layout.size[1] // step, layout.size[0] // step), bool)
    for (x, y), tile in zip(layout.corners, layout.tiles, strict=True):
        is_used[y // step : (y + tile.size[1]) // step, x // step : (x + tile.size[0]) // step] = True
    for row in np.flatnonzero(~is_used.all(axis=1)):
        strip, used = page[row * step : (row + 1) * step], np.repeat(is_used[row], step)
        if not used.any():
            strip[:] = page[row * step - 1]
            continue
        strip[:] = strip[:, np.maximum.accumulate(np.where(used, np.arange(len(used)), used.argmax()))]
    return page
