"""What files cost alone and together."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ...assets.model import Asset, Point
from ...assets.pricing import Pricing, gpu_format, texture_bytes
from ...report.results import AssetResult, Bounds, ImageCost

if TYPE_CHECKING:
    from ...specs.target import Target

MEASURED = ("tri", "draw", "tex", "mem", "size")
_SUMMED = ("tri", "draw", "materials", "meshes", "skinned_nodes", "static_nodes", "bones", "lights")


@dataclass(frozen=True, slots=True)
class Item:
    """A file, and what each of its images costs on one target."""

    name: str
    asset: Asset
    pricing: Pricing
    images: dict[Hashable, int]


def priced(name: str, asset: Asset, pricing: Pricing) -> Item:
    return Item(name, asset, pricing, {image.key: texture_bytes(image, pricing) for image in asset.images})


def pricing_on(target: "Target | None") -> Pricing:
    return Pricing(basis_as=target.basis_format) if target else Pricing()


@dataclass
class Tally:
    """Files added up. Whatever they share counts once, at the highest price that any of them pays."""

    sums: dict[str, int] = field(default_factory=lambda: dict.fromkeys(_SUMMED, 0))
    images: dict[Hashable, int] = field(default_factory=dict)
    data: dict[Hashable, int] = field(default_factory=dict)
    files: dict[Path, int] = field(default_factory=dict)
    texture_size: int = 0
    corners: list[Point] = field(default_factory=list)

    @staticmethod
    def of(items: Iterable[Item]) -> "Tally":
        tally = Tally()
        for item in items:
            asset = item.asset
            for name in _SUMMED:
                tally.sums[name] += getattr(asset, name)
            for image in asset.images:
                tally.images[image.key] = max(tally.images.get(image.key, 0), item.images[image.key])
                tally.texture_size = max(tally.texture_size, image.width, image.height)
            tally.data.update(asset.data)
            tally.files.update(asset.files)
            tally.corners += asset.bounds or ()
        return tally

    def figures(self) -> dict[str, int]:
        tex = sum(self.images.values())
        return self.sums | {
            "tex": tex,
            "mem": tex + sum(self.data.values()),
            "size": sum(self.files.values()),
            "texture_size": self.texture_size,
            "textures": len(self.images),
        }

    def extent(self) -> list[int]:
        """In micrometres, to the six digits that 32-bit positions hold, so that a 0.1 m box is not 0.100001 m."""
        sides = [max(axis) - min(axis) for axis in zip(*self.corners, strict=True)] or [0.0] * 3
        return [math.ceil(float(f"{min(side, 1e12) * 1e6:.6g}")) for side in sides]


def measured(figures: dict[str, int]) -> dict[str, int]:
    return {name: figures[name] for name in MEASURED}


def asset_result(item: Item, target: "Target | None", contract: str | None = None) -> AssetResult:
    asset = item.asset
    return AssetResult(
        file=item.name,
        target=target.name if target else None,
        contract=contract,
        bounds=Bounds(*asset.bounds) if asset.bounds else None,
        images=tuple(
            ImageCost(i.name, i.width, i.height, gpu_format(i, item.pricing).name, item.images[i.key])
            for i in asset.images
        ),
        **Tally.of([item]).figures(),
    )
