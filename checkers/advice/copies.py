"""Disk space: one image that is stored in several files."""

from collections.abc import Hashable, Iterator
from heapq import nlargest
from pathlib import Path

from ...assets.model import Asset
from ...project.source import Source, absolute
from .load import Load
from .tip import MOST_OF_A_SORT, Tip, saving, times

_LEAST_WASTE = 4 << 10  # Sharing costs no quality, so it is worth saying sooner than other advice.


def sharing(load: Load, source: Source) -> Iterator[Tip]:
    first: dict[Hashable, tuple[str, Asset]] = {}
    repeated: dict[Hashable, dict[str, Asset]] = {}
    for item in load.shipped:
        for image in item.asset.images:
            name, asset = first.setdefault(image.key, (image.name, item.asset))
            if name != image.name:
                repeated.setdefault(image.key, {name: asset}).setdefault(image.name, item.asset)
    stores = (_stores(names, source) for names in repeated.values())
    for copies in nlargest(MOST_OF_A_SORT, stores, key=_waste):
        if (saves := _waste(copies)) >= _LEAST_WASTE:
            names = tuple(copies)
            message = (
                f"{names[0]} is stored {times(len(names))}, also as {names[1]}. "
                f"Keep it in one file to save {saving('size', saves, load.totals['size'])}."
            )
            yield Tip("share-image", names, "size", saves, load.is_tight("size"), message)


def _stores(names: dict[str, Asset], source: Source) -> dict[str, int]:
    """The bytes of each copy. Names that lead to one file, by a link or a shared buffer, are one copy."""
    by_file: dict[Path, tuple[str, int]] = {}
    for name, asset in names.items():
        if holder := next((file for file, images in asset.embedded.items() if name in images), None):
            file, size = Path(holder), asset.embedded[holder][name]
        else:
            file = source.identity(absolute(source.cwd, name))
            size = asset.files.get(file, 0)
        if size:
            by_file.setdefault(file, (name, size))
    return dict(by_file.values())


def _waste(copies: dict[str, int]) -> int:
    return sum(copies.values()) - min(copies.values(), default=0)
