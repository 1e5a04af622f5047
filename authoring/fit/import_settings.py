"""The ways to make an image or a sound lighter by its `.import` or `.meta` file alone, and what each would show.

The modules in `settings/` only propose edits. What an edit does is learnt by reading it back, as `me check` would.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import PIL.Image

from ...assets.fault import Fault
from ...assets.images.sizes import power_above
from ...assets.library import Library
from ...assets.model import Asset
from ...assets.pricing import Pricing, gpu_format, on_device, on_devices, texture_bytes
from ...compiler.jobs.encoders import encoder_for
from ...geometry.blocks import Pixels, decode_blocks
from ...project.source import OverlaySource
from ...report.diagnostic import InputError
from ...specs.formats import BC3, BC5, FORMATS, PVRTC_4, RGBA8, BlockFormat, astc
from .settings.cocos import cocos_edits
from .settings.godot import godot_edits
from .settings.pvrtc import through_pvrtc
from .settings.text import Edit, decoded, encoded
from .settings.unity import sound_edits, texture_edits

# The formats whose loss we can measure, each with the one that we encode to do so.
_ENCODED_AS = {block.name: block for block in (*FORMATS.values(), BC3, BC5, astc(5), astc(10), astc(12))} | {
    "etc1": BlockFormat("etc1-rgb", "etc2", 4, 4, 8),
    "etc1-rgb-a": BlockFormat("etc1-rgb", "etc2", 4, 4, 8),
    "pvrtc-4bpp": PVRTC_4,
    "pvrtc-4bpp-rgb-a": PVRTC_4,
}


class Stored(NamedTuple):
    """An image as one kind of device holds it. The sides are those of the whole picture, with all its layers."""

    width: int
    height: int
    block: BlockFormat


@dataclass(frozen=True)
class Setting:
    """Other import settings for one file."""

    files: Mapping[Path, bytes]  # The edited `.import` or `.meta`.
    replaces: Mapping[Path, bytes]  # The same, as it was read.
    detail: str
    asset: Asset  # The file as `me check` would then measure it.
    memory: int  # Its bytes on the target: `tex` for an image, and `mem` for a sound.
    stored: tuple[Stored, ...] = ()  # All that the target may load. A sound has none, and loses nothing.
    stored_before: tuple[Stored, ...] = ()


def setting_options(library: Library, path: Path, pricing: Pricing) -> list[Setting]:
    """Each different result that takes less memory or has a shorter side, heaviest first.

    There are none for a model, for a file with no settings, or if its settings cannot be read.
    """
    sidecars = [path.with_name(path.name + suffix) for suffix in (".import", ".meta")]
    sidecar = next(filter(library.source.is_file, sidecars), None)
    if sidecar is None:
        return []
    with suppress(InputError, Fault):  # The check has named the fault.
        return _options(library, path, sidecar, pricing)
    return []


def setting_pixels(pixels: Pixels, setting: Setting, color: bool = True) -> Pixels:
    """What the GPU would hold, given the file's pixels. If devices differ, the one that is furthest from those."""
    return stored_pixels(pixels, setting.stored, color)


def stored_pixels(pixels: Pixels, stored: tuple[Stored, ...], color: bool = True) -> Pixels:
    """With `Setting.stored_before`, it gives what the GPU holds now."""
    shown = [_compressed(_resized(pixels, each.width, each.height), each.block, color) for each in stored]
    if len(shown) == 1:
        return shown[0]
    height, width = pixels.shape[:2]
    return max(shown, key=lambda each: np.square(_resized(each, width, height) - pixels.astype(np.float32)).sum())


def stored_now(library: Library, path: Path, pricing: Pricing) -> tuple[Stored, ...]:
    return _stored(library, library.measure(path), pricing)


def _options(library: Library, path: Path, sidecar: Path, pricing: Pricing) -> list[Setting]:
    data, now = library.source.read(sidecar), library.measure(path)
    is_image = len(now.images) == 1 and now.images[0].name == library.source.name(path) and now.images[0].imported
    if not (is_image or now.data_on):
        return []
    overlay = {sidecar: data}
    trial = Library(OverlaySource(library.source, overlay), merges_identical=library.merges_identical)
    memory, side, stored = _memory(now, pricing), _side(now, pricing), _stored(library, now, pricing)
    options: dict[object, Setting] = {}
    for edit in _edits(library, now, sidecar, decoded(data), pricing):
        overlay[sidecar] = encoded(edit.text, like=data)
        trial.forget(sidecar)
        asset = trial.measure(path)
        option = Setting(
            dict(overlay),
            {sidecar: data},
            edit.detail,
            asset,
            _memory(asset, pricing),
            _stored(library, asset, pricing),
            stored,
        )
        is_lighter = option.memory <= memory and (option.memory < memory or _side(asset, pricing) < side)
        new_formats = {each.block.name for each in option.stored} - {each.block.name for each in stored}
        if is_lighter and new_formats <= _ENCODED_AS.keys():
            options.setdefault((option.memory, option.stored), option)  # The first has the fewest changes.
    return sorted(options.values(), key=lambda option: -option.memory)


def _edits(library: Library, now: Asset, sidecar: Path, text: str, pricing: Pricing) -> Iterator[Edit]:
    if now.sound:
        return sound_edits(text, now.sound["seconds"], pricing)
    image = on_device(now.images[0], pricing)
    if sidecar.suffix == ".import":
        return godot_edits(library, now.path, text, image)
    if text.lstrip().startswith("{"):
        return cocos_edits(library, now.path, text)
    return texture_edits(text, image, pricing)


def _memory(asset: Asset, pricing: Pricing) -> int:
    sounds = (max(sizes[name] for name in pricing.platforms or sizes) for sizes in asset.data_on.values())
    return sum(sounds) + sum(texture_bytes(image, pricing) for image in asset.images)


def _side(asset: Asset, pricing: Pricing) -> int:
    return max((on_device(image, pricing).side for image in asset.images), default=0)


def _stored(library: Library, asset: Asset, pricing: Pricing) -> tuple[Stored, ...]:
    found = []
    for image in (made for each in asset.images for made in on_devices(each, pricing)):
        width, height = image.width, image.height
        if (slices := image.layers * image.depth) > 1:  # As many texels, in the shape of the file.
            header = library.model(asset.path).textures[0].header
            scale = min(1.0, (width * height * slices / (header.width * header.height)) ** 0.5)
            width, height = max(1, round(header.width * scale)), max(1, round(header.height * scale))
        found.append(Stored(width, height, gpu_format(image, pricing)))
    return tuple(dict.fromkeys(found))


def _resized(pixels: Pixels, width: int, height: int) -> Pixels:
    """Both editors filter with a cubic, and each channel by itself."""
    if pixels.shape[:2] == (height, width):
        return pixels
    planes = (PIL.Image.fromarray(pixels[..., channel]) for channel in range(4))
    return np.stack([np.asarray(plane.resize((width, height), PIL.Image.Resampling.BICUBIC)) for plane in planes], -1)


def _compressed(pixels: Pixels, block: BlockFormat, color: bool) -> Pixels:
    """A format that we cannot encode is one that the file had before, so it is no part of the change."""
    encoded_as = _ENCODED_AS.get(block.name, RGBA8)

    def through(picture: Pixels) -> Pixels:
        if encoded_as == PVRTC_4:
            side = power_above(max(picture.shape[:2]))
            return _resized(through_pvrtc(_resized(picture, side, side)), picture.shape[1], picture.shape[0])
        decoded_as = FORMATS["etc2-rgb"] if encoded_as.name == "etc1-rgb" else encoded_as  # Which includes it.
        return decode_blocks(encoder_for(encoded_as, color)(picture), picture.shape[1], picture.shape[0], decoded_as)

    shown = through(pixels)
    if block.name.endswith("-rgb-a"):  # Alpha is a second picture, in grey.
        shown[..., 3] = through(pixels[..., [3, 3, 3, 3]])[..., 1]
    elif block.name == "bc1":
        shown[..., 3] = 255
    elif block == PVRTC_4:  # No option gives it to an image with alpha, so one that has both had both before.
        shown[..., 3] = pixels[..., 3]
    elif block == BC5:  # A shader works out the third part of a normal.
        shown[..., 2] = pixels[..., 2]
    return shown
