"""Pixels as the bytes of a PNG, JPEG, WebP, TGA, BMP or TIFF file."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL import Image, ImageFile

from ...geometry.blocks import Pixels

FULL_CHROMA = 90  # From this quality up, a JPEG keeps its colour at full size.


def image_file(pixels: Pixels, encoding: str, quality: int | None, tags: Mapping[str, bytes] = {}) -> bytes:
    """With no `quality` it is lossless. `tags` are a colour profile and EXIF data, under Pillow's names."""
    is_opaque = bool(pixels[..., 3].min() == 255)
    image = Image.fromarray(pixels)
    image = image.convert("RGB") if is_opaque else image
    if encoding == "jpeg":
        assert quality and is_opaque
        return _jpeg(image, quality, tags)
    if encoding == "webp":  # `exact` keeps the colour of transparent texels, which filtering brings into view.
        effort = (
            {"lossless": True, "quality": 25, "method": 1} if quality is None else {"quality": quality, "method": 2}
        )
        return saved(image, "webp", exact=True, **effort, **tags)
    if encoding != "png":
        return saved(image, encoding, **{"tga": {"rle": True}, "tiff": {"compression": "tiff_lzw"}}.get(encoding, {}))
    is_grey = "icc_profile" not in tags and bool((pixels[..., :2] == pixels[..., 1:3]).all())
    forms = [image.convert("L" if is_opaque else "LA") if is_grey else image]
    if colors := image.getcolors(256):  # It is not always smaller: a gradient predicts better than its indices.
        forms.append(_with_palette(pixels, [color for _, color in colors], is_opaque))
    return min((saved(form, "png", **tags) for form in forms), key=len)


def saved(image: Image.Image, encoding: str, **settings: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, encoding, **settings)
    return file.getvalue()


def _jpeg(image: Image.Image, quality: int, tags: Mapping[str, bytes]) -> bytes:
    """To be optimized, the file must fit in one block. Pillow allows a byte a pixel, and grain takes more."""
    usual = ImageFile.MAXBLOCK
    ImageFile.MAXBLOCK += 4 * image.width * image.height + sum(map(len, tags.values()))
    try:
        subsampling = 0 if quality >= FULL_CHROMA else 2
        return saved(image, "jpeg", quality=quality, subsampling=subsampling, optimize=True, **tags)
    finally:
        ImageFile.MAXBLOCK = usual


def _with_palette(pixels: Pixels, colors: list[Any], is_opaque: bool) -> Image.Image:
    palette = np.full((len(colors), 4), 255, np.uint8)
    palette[:, : len(colors[0])] = colors
    words = np.sort(palette.view("<u4").ravel())
    indices = np.searchsorted(words, np.ascontiguousarray(pixels).view("<u4")[..., 0]).astype(np.uint8)
    palette = words.view(np.uint8).reshape(-1, 4)
    image = Image.fromarray(indices)
    image.putpalette((palette[:, :3] if is_opaque else palette).tobytes(), "RGB" if is_opaque else "RGBA")
    return image
