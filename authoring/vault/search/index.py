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
from ....specs.vault import COSTS, Entry, read_entry
from ..store import content_of
from .encoder import Encoder
from .words import Postings, term_key, weighted_terms, words_of

_SMALL = 2_000  # Entries whose records are looked at for every search.
_TRUSTED = 30  # Seconds for which a process believes a larger vault's folder, whose time misses an edit in place.
_CHUNK = 512  # Vectors made at once.


class Row(NamedTuple):
    record: str
    name: str
    kind: str
    licence: str
    tags: Sequence[str]
    description: str
    thumbnail: str
    cost: Mapping[str, int]
    extent: Sequence[float] | None
    sentence: str  # What its meaning is made from.


class Index:
    """It holds the arrays that are stored, and decodes only what a search asks for."""

    def __init__(self, vault: Vault, arrays: dict[str, Array]) -> None:
        self.vault, self.arrays, self.faults = vault, arrays, Findings()
        self.figures = arrays["figures"]  # A line for each of `COSTS`, and then for x, y and z.
        self.postings = Postings(arrays["keys"], arrays["rows"], arrays["weights"], len(self))
        self._meanings: tuple[Encoder, Array] | None = None
        self._looks: Array | None = None

    @classmethod
    def of(cls, vault: Vault, stamps: dict[str, str | None], rows: list[Row], postings: Postings) -> "Index":
        """`stamps` are of the records of the `rows`, in their order. An entry with no extent has an endless one."""
        lines = [json.dumps(row).encode() for row in rows]
        figures = [(*(row.cost.get(key, 0) for key in COSTS), *(row.extent or [np.inf] * 3)) for row in rows]
        groups: dict[str, dict[str, list[int]]] = {"kind": {}, "licence": {}, "tag": {}}
        for number, row in enumerate(rows):
            groups["kind"].setdefault(row.kind, []).append(number)
            groups["licence"].setdefault(row.licence, []).append(number)
            for tag in row.tags:
                groups["tag"].setdefault(folded(tag), []).append(number)
        arrays = {
            "stamps": _packed(stamps),
            "table": np.frombuffer(table := b"".join(lines), np.uint8),
            "digest": np.frombuffer(hashlib.sha256(table).digest(), np.uint8),
            "starts": np.cumsum([0, *map(len, lines)]),
            "names": np.array([term_key(folded(row.name)) for row in rows], np.uint64),
            "figures": np.array(figures, float).reshape(-1, len(COSTS) + 3).T.copy(),
            "groups": _packed(groups),
        }
        return cls(vault, arrays | {"keys": postings.keys, "rows": postings.rows, "weights": postings.weights})

    def __len__(self) -> int:
        return self.figures.shape[1]

    def row(self, number: int) -> Row:
        start, end = self.arrays["starts"][number : number + 2]
        return Row(*_unpacked(self.arrays["table"][start:end]))

    def entry(self, row: int) -> Entry:
        """Raises `InputError`."""
        return read_entry(self.vault, self.vault.folder / "entries" / self.row(row).record)

    def named(self, name: str) -> list[int]:
        """The row that has this name, if any."""
        return np.flatnonzero(self.arrays["names"] == np.uint64(term_key(folded(name)))).tolist()

    @cached_property
    def stamps(self) -> dict[str, str | None]:
        return _unpacked(self.arrays["stamps"])

    def having(self, key: str, is_wanted: Callable[[str], bool]) -> Array:
        """Whether each row has a `kind`, a `licence` or a folded `tag` that is wanted."""
        has = np.zeros(len(self), bool)
        for value, rows in self._groups[key].items():
            if is_wanted(value):
                has[rows] = True
        return has

    @cached_property
    def _groups(self) -> dict[str, dict[str, Array]]:
        groups = _unpacked(self.arrays["groups"])
        return {key: {value: np.array(rows) for value, rows in group.items()} for key, group in groups.items()}

    def meanings(self, encoder: Encoder, progress: Progress) -> Array:
        if not (self._meanings and self._meanings[0] is encoder):
            self._meanings = encoder, self._vectors("sentence", encoder.signature, encoder.encode, progress)
        return self._meanings[1]

    def looks(self, progress: Progress) -> Array:
        """Raises `InputError` if a thumbnail is damaged."""
        from .looks import WIDTH, looks_of_thumbnail

        nothing = np.zeros(WIDTH, np.float32)

        def make(files: Sequence[str]) -> Array:
            return np.array([looks_of_thumbnail(content_of(self.vault, file)) if file else nothing for file in files])

        if self._looks is None:
            self._looks = self._vectors("thumbnail", nothing, make, progress)
        return self._looks

    def _vectors(
        self, field: str, signature: Array, make: Callable[[Sequence[str]], Array], progress: Progress
    ) -> Array:
        """One for each row's `field`. Only new ones are made, and those from before an interruption are kept."""
        stored, digest = _load(self.vault, field), self.arrays["digest"]
        if stored and not _is_near(stored["signature"], signature):
            stored = None
        if stored and np.array_equal(stored["digest"], digest) and len(stored["vectors"]) == len(self):
            return stored["vectors"]
        rows = list(map(self.row, range(len(self))))
        keys: list[str] = [getattr(row, field) for row in rows]
        known = dict(zip(_unpacked(stored["keys"]), stored["vectors"], strict=True)) if stored else {}
        new = {key: Path(row.record) for key, row in zip(keys, rows, strict=True) if key not in known}
        waiting = list(new)
        try:
            for number, _ in enumerate(progress(list(new.values()))):
                if number % _CHUNK == 0:
                    chunk = waiting[number : number + _CHUNK]
                    known.update(zip(chunk, make(chunk), strict=True))
        finally:
            done = [key for key in keys if key in known]
            vectors = np.array([known[key] for key in done], np.float32).reshape(-1, len(signature))
            _save(self.vault, field, signature=signature, digest=digest, keys=_packed(done), vectors=vectors)
        return vectors


def _is_near(one: Array, other: Array) -> bool:
    return one.shape == other.shape and np.allclose(one, other, atol=1e-4)


def _sentence(entry: Entry) -> str:
    """The model learnt from sentences, hence the article. The `A` or `02` of a variant would only blur it."""
    words = words_of(entry.name)
    name = " ".join([word for word in words if not (word.isdigit() or (len(word) == 1 and word.isascii()))] or words)
    tags = [tag for tag in entry.tags if tag.casefold() not in words]
    parts = f"a {name}" if name.isascii() else name, entry.description.rstrip("."), ", ".join(tags)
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
    if seen and len(seen.index) > _SMALL and stamp and stamp == seen.stamp and now < seen.when + _TRUSTED:
        return seen.index
    records = {name: stamps.local(folder + os.sep + name) for name in vault.record_names()}
    index = _refreshed(seen.index if seen else _stored(vault), records, progress)
    _last = _Seen(index, stamp, time.monotonic())
    return index


def _stored(vault: Vault) -> Index:
    stored = _load(vault, "words")
    return Index(vault, stored) if stored else Index.of(vault, {}, [], Postings.of([]))


def _refreshed(old: Index, records: dict[str, str | None], progress: Progress) -> Index:
    """Reads the records that changed, and those that could not be read before."""
    vault, faults, read = old.vault, Findings(), list[Row]()
    kept = {name: row for row, (name, stamp) in enumerate(old.stamps.items()) if stamp and stamp == records.get(name)}
    for path in progress([vault.folder / "entries" / record for record in records if record not in kept]):
        with faults.guard():
            read.append(_row(path.name, read_entry(vault, path)))
    index = old
    if read or len(kept) < len(old):
        rows = sorted([*map(old.row, kept.values()), *read], key=lambda row: row.record)
        places = {row.record: number for number, row in enumerate(rows)}
        added = Postings.of(weighted_terms(row.name, row.tags, row.description) for row in read)
        moved = [places[record] if record in kept else -1 for record in old.stamps]
        postings = Postings.merged([(old.postings, moved), (added, [places[row.record] for row in read])], len(rows))
        index = Index.of(vault, {record: records[record] for record in places}, rows, postings)
        _save(vault, "words", **index.arrays)
    index.faults = faults
    return index


def _row(record: str, entry: Entry) -> Row:
    said = entry.name, entry.kind, entry.licence, entry.tags, entry.description
    return Row(record, *said, entry.files.get("thumbnail", ""), entry.cost, entry.extent, _sentence(entry))


def cache_part(vault: Vault, part: str) -> Path | None:
    file = cache_file(vault.folder)
    return file and file.with_name(f"{file.stem.replace('assets', 'vault')}.{part}")


def _load(vault: Vault, part: str) -> dict[str, Array] | None:
    """The archive's own checksums show damage."""
    if file := cache_part(vault, part):
        with suppress(OSError, ValueError, KeyError, EOFError, RuntimeError, BadZipFile), file.open("rb") as stream:
            arrays = dict(np.load(stream))
            return arrays if arrays.pop("version") == _version() else None
    return None


def _save(vault: Vault, part: str, **arrays: Any) -> None:
    """A cache that cannot be written only costs time."""
    if file := cache_part(vault, part):
        np.savez(archive := BytesIO(), version=_version(), **arrays)
        with suppress(InputError):
            write_file(file, archive.getvalue(), file.name, durable=False)


def _packed(values: object) -> Array:
    return np.frombuffer(json.dumps(values).encode(), np.uint8)


def _unpacked(array: Array) -> Any:
    return json.loads(array.tobytes())


@lru_cache
def _version() -> str:
    """Of the source that fills it, so that nobody has to remember to raise it."""
    files = (Path(__file__).with_name(f"{name}.py") for name in ("index", "words", "looks"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
