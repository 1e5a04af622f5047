"""What a search needs of every entry, in columns. It is a cache: the records decide, and a damaged one is rebuilt."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from ....assets.arrays import Array
from ....assets.cache import cache_file
from ....checkers.run import Progress
from ....project.editing import write_file
from ....project.stamps import Stamps
from ....project.vault import Vault, folded
from ....report.diagnostic import InputError
from ....report.findings import Findings
from ....specs.vault import Entry, read_entry
from ..store import content_of
from .encoder import Encoder
from .words import Postings, weighted_terms, words_of

COSTS = ("tri", "draw", "tex", "mem", "size")  # What every model's record states.
_SMALL = 2_000  # Entries whose records are looked at for every search.
_TRUSTED = 30  # Seconds for which a process believes a larger vault's folder, whose time misses an edit in place.
_CHUNK = 512  # Vectors made at once.


class Row(NamedTuple):
    record: str
    stamp: str | None
    name: str
    kind: str
    licence: str
    tags: Sequence[str]
    description: str
    thumbnail: str
    cost: Mapping[str, int]
    extent: Sequence[float] | None


class Index:
    def __init__(self, vault: Vault, rows: list[Row], postings: Postings, faults: Findings) -> None:
        self.vault, self.rows, self.postings, self.faults = vault, rows, postings, faults
        self._meanings: tuple[Encoder, Array] | None = None
        self._looks: Array | None = None

    def entry(self, row: int) -> Entry:
        """Raises `InputError`."""
        return read_entry(self.vault, self.vault.folder / "entries" / self.rows[row].record)

    @cached_property
    def figures(self) -> Array:
        """A line for each of `COSTS`, and then for x, y and z. An entry with no extent has an endless one."""
        figures = [(*(row.cost.get(key, 0) for key in COSTS), *(row.extent or [np.inf] * 3)) for row in self.rows]
        return np.array(figures, float).reshape(-1, len(COSTS) + 3).T.copy()

    @cached_property
    def named(self) -> dict[str, int]:
        return {folded(row.name): number for number, row in enumerate(self.rows)}

    def having(self, key: str, is_wanted: Callable[[str], bool]) -> Array:
        """Whether each row has a `kind`, a `licence` or a folded `tag` that is wanted."""
        has = np.zeros(len(self.rows), bool)
        for value, rows in self._groups[key].items():
            if is_wanted(value):
                has[rows] = True
        return has

    @cached_property
    def _groups(self) -> dict[str, dict[str, Array]]:
        groups: dict[str, dict[str, list[int]]] = {"kind": {}, "licence": {}, "tag": {}}
        for number, row in enumerate(self.rows):
            groups["kind"].setdefault(row.kind, []).append(number)
            groups["licence"].setdefault(row.licence, []).append(number)
            for tag in row.tags:
                groups["tag"].setdefault(folded(tag), []).append(number)
        return {key: {value: np.array(rows) for value, rows in group.items()} for key, group in groups.items()}

    def meanings(self, encoder: Encoder, progress: Progress) -> Array:
        if not (self._meanings and self._meanings[0] is encoder):
            texts = list(map(_sentence, self.rows))
            self._meanings = encoder, self._vectors("meanings", encoder.signature, texts, encoder.encode, progress)
        return self._meanings[1]

    def looks(self, progress: Progress) -> Array:
        """Raises `InputError` if a thumbnail is damaged."""
        from .looks import WIDTH, looks_of_thumbnail

        nothing = np.zeros(WIDTH, np.float32)

        def make(files: Sequence[str]) -> Array:
            return np.array([looks_of_thumbnail(content_of(self.vault, file)) if file else nothing for file in files])

        if self._looks is None:
            self._looks = self._vectors("looks", nothing, [row.thumbnail for row in self.rows], make, progress)
        return self._looks

    def _vectors(
        self, part: str, signature: Array, keys: list[str], make: Callable[[Sequence[str]], Array], progress: Progress
    ) -> Array:
        """One for each key. Only new keys are made, and those that were made before an interruption are kept."""
        stored = _load(self.vault, part)
        if stored and not _is_near(stored["signature"], signature):
            stored = None
        stored_keys = _unpacked(stored["keys"]) if stored else []
        if stored and stored_keys == keys:
            return stored["vectors"]
        known = dict(zip(stored_keys, stored["vectors"], strict=True)) if stored else {}
        new = {key: Path(row.record) for key, row in zip(keys, self.rows, strict=True) if key not in known}
        waiting = list(new)
        try:
            for number, _ in enumerate(progress(list(new.values()))):
                if number % _CHUNK == 0:
                    chunk = waiting[number : number + _CHUNK]
                    known.update(zip(chunk, make(chunk), strict=True))
        finally:
            done = [key for key in keys if key in known]
            vectors = np.array([known[key] for key in done], np.float32).reshape(-1, len(signature))
            _save(self.vault, part, signature=signature, keys=_packed(done), vectors=vectors)
        return vectors


def _is_near(one: Array, other: Array) -> bool:
    return one.shape == other.shape and np.allclose(one, other, atol=1e-4)


def _sentence(row: Row) -> str:
    """The model learnt from sentences, hence the article. The `A` or `02` of a variant would only blur it."""
    words = words_of(row.name)
    name = " ".join([word for word in words if not (word.isdigit() or (len(word) == 1 and word.isascii()))] or words)
    tags = [tag for tag in row.tags if tag.casefold() not in words]
    parts = f"a {name}" if name.isascii() else name, row.description.rstrip("."), ", ".join(tags)
    return " ".join(f"{part}." for part in parts if part)


@dataclass(frozen=True)
class _Seen:
    index: Index
    stamp: str | None
    when: float


_last: _Seen | None = None  # For a server or a script, which searches many times.


def index_of(vault: Vault, progress: Progress) -> Index:
    """As the records are now."""
    global _last
    stamps, folder = Stamps(vault.folder), str(vault.folder / "entries")
    seen = _last if _last and _last.index.vault.folder == vault.folder else None
    stamp, now = stamps.local(folder), time.monotonic()
    if seen and seen.index.vault.source.cwd != vault.source.cwd:  # Its faults name files from there.
        seen = None
    if seen and len(seen.index.rows) > _SMALL and stamp and stamp == seen.stamp and now < seen.when + _TRUSTED:
        return seen.index
    records = {path.name: stamps.local(os.path.join(folder, path.name)) for path in vault.records()}
    index = _refreshed(seen.index if seen else _stored(vault), records, progress)
    _last = _Seen(index, stamp, time.monotonic())
    return index


def _stored(vault: Vault) -> Index:
    if not (stored := _load(vault, "words")):
        return Index(vault, [], Postings.of([]), Findings())
    rows = [Row(*values) for values in _unpacked(stored["table"])]
    return Index(vault, rows, Postings(stored["keys"], stored["rows"], stored["weights"], len(rows)), Findings())


def _refreshed(old: Index, records: dict[str, str | None], progress: Progress) -> Index:
    vault, faults = old.vault, Findings()
    rows = {row.record: row for row in old.rows if row.stamp and row.stamp == records.get(row.record)}
    unchanged = len(rows)
    for path in progress([vault.folder / "entries" / record for record in records if record not in rows]):
        with faults.guard():
            rows[path.name] = _row(path.name, records[path.name], read_entry(vault, path))
    if unchanged == len(rows) == len(old.rows):
        old.faults = faults
        return old
    table = [rows[record] for record in records if record in rows]
    postings = Postings.of(weighted_terms(row.name, row.tags, row.description) for row in table)
    _save(vault, "words", table=_packed(table), keys=postings.keys, rows=postings.rows, weights=postings.weights)
    return Index(vault, table, postings, faults)


def _row(record: str, stamp: str | None, entry: Entry) -> Row:
    said = entry.name, entry.kind, entry.licence, entry.tags, entry.description
    return Row(record, stamp, *said, entry.files.get("thumbnail", ""), entry.cost, entry.extent)


def cache_part(vault: Vault, part: str) -> Path | None:
    file = cache_file(vault.folder)
    return file and file.with_name(f"{file.stem.replace('assets', 'vault')}.{part}")


def _load(vault: Vault, part: str) -> dict[str, Array] | None:
    """The archive's own checksums show damage."""
    if file := cache_part(vault, part):
        with suppress(OSError, ValueError, KeyError, EOFError, RuntimeError, BadZipFile), file.open("rb") as stream:
            archive = np.load(stream)
            return dict(archive) if archive["version"] == _version() else None
    return None


def _save(vault: Vault, part: str, **arrays: Any) -> None:
    """A cache that cannot be written only costs time."""
    if file := cache_part(vault, part):
        np.savez(archive := BytesIO(), version=_version(), **arrays)
        with suppress(InputError):
            write_file(file, archive.getvalue(), file.name, durable=False)


def _packed(values: Sequence[object]) -> Array:
    return np.frombuffer(json.dumps(values).encode(), np.uint8)


def _unpacked(array: Array) -> list[Any]:
    return json.loads(array.tobytes())


@lru_cache
def _version() -> str:
    """Of the source that fills it, so that nobody has to remember to raise it."""
    files = (Path(__file__).with_name(f"{name}.py") for name in ("index", "words", "looks"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
