"""What the assets that a layout places cost together."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from ..report.diagnostic import Diagnostic, InputError, Place
from ..specs.catalog import Catalog
from ..specs.layout import Layout, Placement
from ..specs.layout_reader import read_layout
from .box import Box, make_box, transform, union
from .fault import malformed
from .layout import world_matrices
from .model import Asset, Image
from .reading import Reading
from .rules import UNREAD_PLACEMENT

_PER_PLACEMENT = ("tri", "draw", "skinned_nodes", "static_nodes", "bones", "lights")
_PER_FILE = ("materials", "meshes")
_WORST_FIRST = ("model", "image", "sound")


def measure_layout(reading: Reading, measure_placed: Callable[[Path], Asset]) -> Asset:
    source = reading.files.source
    spec = Catalog(source).load(reading.file.path)
    if spec.kind != "layout":
        return reading.asset()
    layout = read_layout(spec)
    first: dict[Path, Placement] = {}
    for placement in sorted(layout.placements, key=lambda placement: placement.span.start_mark.index):
        if placement.asset:
            first.setdefault(placement.asset, placement)
    assets = _measure_all(first, measure_placed)
    placed = [assets[placement.asset] for placement in layout.placements if placement.asset]
    distinct = {source.identity(path): asset for path, asset in assets.items()}.values()
    unread = {asset.unread for asset in distinct}
    own = reading.asset()
    return replace(
        own,
        files={**own.files, **{path: size for asset in distinct for path, size in asset.files.items()}},
        images=_images(distinct),
        data={key: size for asset in distinct for key, size in asset.data.items()},
        bounds=_bounds(layout, assets),
        unread=next((kind for kind in _WORST_FIRST if kind in unread), None),
        warnings=tuple(w for path, asset in assets.items() for w in _warnings(first[path], asset, source.name(path))),
        **{name: sum(getattr(asset, name) for asset in placed) for name in _PER_PLACEMENT},
        **{name: sum(getattr(asset, name) for asset in distinct) for name in _PER_FILE},
    )


def _measure_all(first: Mapping[Path, Placement], measure: Callable[[Path], Asset]) -> dict[Path, Asset]:
    """A fault is told once, at the first placement of its file."""
    assets: dict[Path, Asset] = {}
    faults: list[Diagnostic] = []
    for path, placement in first.items():
        try:
            assets[path] = measure(path)
        except InputError as error:
            faults += (_at_placement(fault, placement) for fault in error.diagnostics)
    if faults:
        raise InputError(*faults)
    return assets


def _at_placement(fault: Diagnostic, placement: Placement) -> Diagnostic:
    message = f"`{placement.name}` cannot be placed: {fault.message}" + (f" (line {fault.line})" if fault.line else "")
    return replace(fault, message=message, subjects=(placement.name, *fault.subjects), _place=_place(placement))


def _warnings(placement: Placement, asset: Asset, name: str) -> Iterator[Diagnostic]:
    yield from asset.warnings
    if asset.unread and not asset.warnings:
        message = f"`{placement.name}` places {name}, which cannot be read, so only its size is counted"
        help = "Export it as .glb or .obj."
        yield UNREAD_PLACEMENT.at(_place(placement), message, subjects=[placement.name, name], help=help)


def _place(placement: Placement) -> Place:
    return placement.table.place("asset")


def _images(assets: Iterable[Asset]) -> tuple[Image, ...]:
    """Each once, and with mipmaps if any model reads them."""
    images: dict[Hashable, Image] = {}
    for image in (image for asset in assets for image in asset.images):
        if image.key not in images or image.mipmapped > images[image.key].mipmapped:
            images[image.key] = image
    return tuple(images.values())


def _bounds(layout: Layout, assets: Mapping[Path, Asset]) -> Box | None:
    """None if nothing is placed, or if something is whose bounds are unknown."""
    world = world_matrices(layout)
    boxes: list[Box] = []
    try:
        for placement in layout.placements:
            asset = assets[placement.asset] if placement.asset else None
            if box := _local_box(placement, asset):
                boxes.append(transform(box, world[placement.name]))
            elif asset and (asset.draw or asset.unread == "model"):
                return None
        return union(boxes)
    except OverflowError as error:
        raise malformed("its transforms carry it beyond the range of numbers") from error


def _local_box(placement: Placement, asset: Asset | None) -> Box | None:
    if placement.size:
        x, y, z = placement.size
        return (-x / 2, 0.0, -z / 2), (x / 2, y, z / 2)
    if asset and asset.bounds:
        return make_box(*([placement.unit * value for value in corner] for corner in asset.bounds))
    return None
