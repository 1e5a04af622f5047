"""Measurements kept between runs. One is used only if every file that it looked at, or looked for, is as it was."""

import hashlib
import json
import marshal
import os
import sys
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import astuple, fields, replace
from functools import cache, lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from ..project.editing import write_file
from ..project.machine_cache import user_cache
from ..project.stamps import ABSENT, Stamps
from ..report.diagnostic import Diagnostic, InputError, Place
from ..specs.formats import BlockFormat
from .image import Image, Variant
from .model import Asset

_ASSET = [field.name for field in fields(Asset)]
_IMAGE = [field.name for field in fields(Image)]
_PATH, _FILES, _IMAGES, _WARNINGS = map(_ASSET.index, ("path", "files", "images", "warnings"))
_STORED_AS, _VARIANTS = map(_IMAGE.index, ("stored_as", "variants"))
_image_values = attrgetter(*_IMAGE)
_format_values = attrgetter(*(field.name for field in fields(BlockFormat)))
_path, _block_format = lru_cache(64)(Path), cache(BlockFormat)  # Many models share an atlas, and all a few formats.


class Entry(NamedTuple):
    asset: Asset
    consulted: Sequence[str]


class Cache:
    """One file, replaced whole, so that of two runs at once the last simply wins. With no `file`, it lasts one run.

    Records are plain values in `marshal`'s format, which loads three times as fast as JSON.
    """

    def __init__(self, file: Path | None, stamps: Stamps) -> None:
        self._file, self._stamps = file, stamps
        self._records, self._were_valid = _load(file) if file else ({}, frozenset())
        self.valid_specs = set(self._were_valid)  # Digests of those that fit their schema, which is slow to compile.
        self._entries: dict[str, Entry] = {}
        self._unsaved: list[str] = []
        self._parts: dict[str, Cache] = {}

    def part(self, name: str) -> "Cache":
        """For a library that measures the same files in another way, such as one that merges identical data."""
        if name not in self._parts:
            self._parts[name] = Cache(self._file and self._file.with_suffix(f".{name}.cache"), self._stamps)
        return self._parts[name]

    def get(self, path: Path) -> Entry | None:
        if entry := self._entries.get(name := str(path)):
            return entry
        if name not in self._records:
            return None
        consulted, local, lasting, values = marshal.loads(self._records[name])
        if (now := list(map(self._stamps.local, consulted))) != local:
            moved = [index for index, stamp in enumerate(now) if stamp != local[index]]
            if not all(lasting[index] and self._stamps.lasting(consulted[index]) == lasting[index] for index in moved):
                return None
            self._unsaved.append(name)
        entry = self._entries[name] = Entry(_thawed(path, name, values), consulted)
        return entry

    def put(self, asset: Asset, consulted: Sequence[str]) -> None:
        self._entries[str(asset.path)] = Entry(asset, consulted)
        self._unsaved.append(str(asset.path))

    @staticmethod
    def with_lasting_keys(asset: Asset) -> Asset:
        """Keys as text, so that an asset from the cache and one that was just read agree on what they share."""
        data = {key if isinstance(key, str) else _digest([repr(key)]): size for key, size in asset.data.items()}
        return replace(asset, data=data)

    def save(self) -> None:
        """A cache that cannot be written only costs time."""
        for part in self._parts.values():
            part.save()
        if not (self._file and (self._unsaved or self.valid_specs != self._were_valid)):
            return
        records, stamps = self._records, self._stamps
        for name in records.keys() - self._entries.keys():
            if stamps.local(name) == ABSENT:
                del records[name]
        for name in self._unsaved:
            asset, consulted = self._entries[name]
            records.pop(name, None)
            if all(local := list(map(stamps.local, consulted))):
                lasting = list(map(stamps.lasting, consulted))
                records[name] = marshal.dumps((list(consulted), local, lasting, _frozen(asset)))
        body = marshal.dumps((records, frozenset(self.valid_specs)))
        with suppress(InputError):
            write_file(self._file, _header(body) + body, self._file.name, durable=False)


def cache_file(cwd: Path) -> Path | None:
    """In git's own folder if there is one. Names in it are from the working directory, so each has its own."""
    name = f"assets-{_digest([str(cwd)])}.cache"
    if folder := os.getenv("ME_CACHE_DIR"):
        return Path(folder, name)
    if own := next((above / ".git" for above in (cwd, *cwd.parents) if os.path.isfile(above / ".git/HEAD")), None):
        return own / "magicengine" / name
    return folder / name if (folder := user_cache()) else None


def _frozen(asset: Asset) -> list[Any]:
    """Its fields in order. `marshal` takes no subclass of a built-in type, such as a `Counter` or NumPy's float."""
    plain = {
        "path": None,
        "files": {str(path): size for path, size in asset.files.items()},
        "images": list(map(_frozen_image, asset.images)),
        "data": dict(asset.data),
        "bounds": asset.bounds and tuple(tuple(map(float, corner)) for corner in asset.bounds),
        "embedded": {file: dict(sizes) for file, sizes in asset.embedded.items()},
        "stored": dict(asset.stored),
        "sound": asset.sound and json.loads(json.dumps(asset.sound)),
        "warnings": json.dumps(list(map(_frozen_warning, asset.warnings))) if asset.warnings else (),
    }
    return [plain[name] if name in plain else getattr(asset, name) for name in _ASSET]


def _thawed(path: Path, name: str, values: list[Any]) -> Asset:
    values[_PATH] = path
    values[_FILES] = {path if file == name else _path(file): size for file, size in values[_FILES].items()}
    values[_IMAGES] = tuple(map(_thawed_image, values[_IMAGES]))
    if values[_WARNINGS]:
        values[_WARNINGS] = tuple(map(_thawed_warning, json.loads(values[_WARNINGS])))
    return Asset(*values)


def _frozen_image(image: Image) -> tuple[Any, ...]:
    values = list(_image_values(image))
    values[_STORED_AS] = image.stored_as and _format_values(image.stored_as)
    values[_VARIANTS] = tuple(
        (platform, width, height, block and _format_values(block), *rest)
        for platform, width, height, block, *rest in image.variants
    )
    return tuple(values)


@lru_cache(64)
def _thawed_image(frozen: tuple[Any, ...]) -> Image:
    values = list(frozen)
    values[_STORED_AS] = values[_STORED_AS] and _block_format(*values[_STORED_AS])
    values[_VARIANTS] = values[_VARIANTS] and _thawed_variants(values[_VARIANTS])
    return Image(*values)


@lru_cache(1024)  # Many images have the same.
def _thawed_variants(frozen: tuple[Any, ...]) -> tuple[Variant, ...]:
    return tuple(
        Variant(platform, width, height, block and _block_format(*block), *rest)
        for platform, width, height, block, *rest in frozen
    )


def _frozen_warning(found: Diagnostic) -> list[Any]:
    place = found._place and astuple(found._place)
    return [found.code, found.severity, found.message, found.subjects, found.data, found.help, place, found._unjudged]


def _thawed_warning(values: list[Any]) -> Diagnostic:
    code, severity, message, subjects, data, advice, place, unjudged = values
    return Diagnostic(code, severity, message, tuple(subjects), data, advice, place and Place(*place), unjudged)


def _load(file: Path) -> tuple[dict[str, bytes], frozenset[str]]:
    """Empty if it is missing, damaged, or from another version of the readers."""
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as stream:
                header, body = stream.readline(200), stream.read()
            if header == _header(body):
                return marshal.loads(body)
    return {}, frozenset()


def _header(body: bytes) -> bytes:
    return f"magicengine {_readers_version()} {sys.implementation.cache_tag} {zlib.crc32(body)}\n".encode()


@cache
def _readers_version() -> str:
    """Of their source, so that nobody has to remember to raise it."""
    sums = []
    for folder in ("assets", "geometry", "scene/layout", "specs"):
        for above, below, names in os.walk(Path(__file__).parents[1] / folder):
            below[:] = sorted(name for name in below if name != "__pycache__")
            for name in sorted(name for name in names if name.endswith((".py", ".yaml"))):  # With the schemas.
                with open(os.path.join(above, name), "rb", buffering=0) as stream:
                    sums.append(str(zlib.crc32(stream.readall())))
    return _digest(sums)


def _digest(parts: Iterable[str]) -> str:
    return hashlib.blake2b("\0".join(parts).encode("utf-8", "backslashreplace"), digest_size=12).hexdigest()
