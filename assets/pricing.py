"""What an image takes on the GPU."""

from dataclasses import dataclass, replace
from functools import lru_cache

from ..specs.formats import FLOAT_FORMATS, RGBA8, BlockFormat
from .image import Image, Variant


@dataclass(frozen=True, slots=True)
class Pricing:
    """What happens to images between the file and the GPU, where no import settings say."""

    basis_as: BlockFormat = RGBA8
    convert_to: BlockFormat | None = None  # A pipeline encodes PNG, JPEG, TGA and the like to this, but not HDR.
    mipmaps: bool | None = None  # A pipeline decides for PNG, JPEG and WebP, whatever their samplers say.
    platforms: frozenset[str] = frozenset()  # Those that the target may be. Empty for any.
    samples: frozenset[str] = frozenset()  # The families of formats that it is known to sample.
    samples_no_other: bool = False


def chain_length(width: int, height: int, depth: int = 1) -> int:
    return max(width, height, depth).bit_length()


def on_device(image: Image, pricing: Pricing) -> Image:
    """The costliest of the variants that the device may load."""
    if not image.variants:
        return image
    made = on_devices(image, pricing)
    costliest, largest = max(made, key=lambda each: texture_bytes(each, pricing)), max(made, key=lambda each: each.side)
    return costliest if costliest.side == largest.side else replace(costliest, largest=(largest.width, largest.height))


def on_devices(image: Image, pricing: Pricing) -> list[Image]:
    """Each that the device may load."""
    if not image.variants:
        return [image]
    return [_made(image, variant, pricing) for variant in _loadable(image.variants, pricing)]


@lru_cache(maxsize=1024)
def _loadable(variants: tuple[Variant, ...], pricing: Pricing) -> list[Variant]:
    here = [each for each in variants if each.platform in pricing.platforms or each.platform == pricing.basis_as.family]
    loadable, is_settled = [], False
    for variant in here or variants:
        if variant.is_fallback and is_settled:
            continue
        family = variant.stored_as and variant.stored_as.family
        is_settled = family is None or family in pricing.samples
        if is_settled or not pricing.samples_no_other:
            loadable.append(variant._replace(platform="", is_fallback=False))
    return list(dict.fromkeys(loadable or here or variants))


def _made(image: Image, variant: Variant, pricing: Pricing) -> Image:
    _, width, height, block, mipmapped, layers, depth, _ = variant
    block = block or pricing.convert_to or RGBA8
    if mipmapped is None:
        mipmapped = image.mipmapped if pricing.mipmaps is None else pricing.mipmaps
    sized = replace(image, width=width, height=height, layers=layers, depth=depth, variants=())
    if block == RGBA8 and layers == depth == 1:
        return replace(sized, stored_as=block, mipmapped=mipmapped, levels=None)
    levels = chain_length(width, height, depth) if mipmapped else 1
    return replace(sized, stored_as=block, mipmapped=mipmapped, levels=levels)


def gpu_format(image: Image, pricing: Pricing) -> BlockFormat:
    image = on_device(image, pricing)
    if image.stored_as is None:
        return pricing.basis_as
    if pricing.convert_to and image.levels is None and not image.imported and image.stored_as not in FLOAT_FORMATS:
        return pricing.convert_to
    return image.stored_as


def texture_bytes(image: Image, pricing: Pricing) -> int:
    """The sum of the mip levels, each rounded up to whole blocks."""
    image = on_device(image, pricing)
    levels = image.levels
    if levels is None:
        mipmapped = image.mipmapped if pricing.mipmaps is None or image.imported else pricing.mipmaps
        levels = chain_length(image.width, image.height) if mipmapped else 1
    return chain_bytes(image.width, image.height, image.depth, levels, gpu_format(image, pricing)) * image.layers


@lru_cache(maxsize=1024)
def chain_bytes(width: int, height: int, depth: int, levels: int, block: BlockFormat) -> int:
    blocks = 0
    for level in range(levels):
        across = -(-max(1, width >> level) // block.width)
        down = -(-max(1, height >> level) // block.height)
        blocks += across * down * max(1, depth >> level)
    return blocks * block.block_bytes
