"""The record of a vault's entry, and the sidecar that describes a file before it is one."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from ..project.vault import Vault
from ..report.diagnostic import Place
from ..report.findings import Findings
from ..report.words import nearest_few
from .catalog import read_record
from .document import Table, Text, as_typed, read_text, words
from .rules import NO_ENTRY

VERSION = 1
Kind = Literal["model", "material", "sound", "grammar", "feature"]
COSTS = ("tri", "draw", "tex", "mem", "size")  # What every model's record states.
FITTED = ("model", "sound")  # The kinds that `me fit` can change.
Point = tuple[float, float, float]
_RENAMED = {"kind": "type", "source": "origin"}  # Every file of ours has those two keys, with other meanings.


@dataclass(frozen=True)
class Lod:
    file: str
    error: float  # As `me fit` measures it.
    cost: Mapping[str, int]


@dataclass(frozen=True)
class Entry:
    """Files are named by content, and `Vault.path` finds them."""

    name: str
    kind: Kind
    licence: str
    source: str
    author: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()
    properties: Mapping[str, Any] = field(default_factory=dict)
    bounds: tuple[Point, Point] | None = None
    cost: Mapping[str, int] = field(default_factory=dict)  # By measure, as `me inspect` counts with no target.
    lods: tuple[Lod, ...] = ()
    collider: str = ""  # Its shape: `box`, `hull` or `mesh`.
    clips: tuple[str, ...] = ()
    settings: Mapping[str, str] = field(default_factory=dict)
    changes: tuple[str, ...] = ()
    files: Mapping[str, str] = field(default_factory=dict)  # `main`, and perhaps `thumbnail` and `collider`.
    originals: Mapping[str, str] = field(default_factory=dict)

    @property
    def extent(self) -> Point | None:
        if self.bounds is None:
            return None
        x, y, z = (round(high - low, 6) for low, high in zip(*self.bounds, strict=True))
        return x, y, z

    @property
    def stored(self) -> set[str]:
        return {*self.files.values(), *self.originals.values(), *(lod.file for lod in self.lods)}

    def text(self) -> str:
        """A line for each key, which git can show and merge."""
        stated = {_RENAMED.get(key, key): value for key, value in asdict(self).items() if value}
        return record_text({"kind": "vault-entry", "version": VERSION} | stated)


def record_text(keys: Mapping[str, Any]) -> str:
    lines = (f'  "{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in keys.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def entries(vault: Vault) -> tuple[list[Entry], Findings]:
    """Every entry, in the order of their records' names, and the faults of the records that cannot be read."""
    found, findings = [], Findings()
    for path in vault.records():
        with findings.guard():
            found.append(read_entry(vault, path))
    return found, findings


def entry_named(vault: Vault, name: str) -> Entry:
    """Raises `InputError`."""
    if vault.source.is_file(path := vault.record(name)):
        return read_entry(vault, path)
    folder = vault.source.name(vault.folder)
    near = nearest_few(name, (record.stem for record in vault.records()), 1, 0.6)
    advice = f"Did you mean `{near[0]}`?" if near else "`me vault list` shows what it holds."
    raise NO_ENTRY.error(Place(folder), f"{folder} has no entry called `{name}`", subjects=[name], help=advice)


def read_entry(vault: Vault, path: Path) -> Entry:
    return parsed_entry(read_text(vault.source, path))


def parsed_entry(text: Text) -> Entry:
    table = read_record("vault-entry", text, "Restore it from git.")
    keys = plain(table)
    low, high = keys.get("bounds", (None, None))
    return Entry(
        name=as_typed(table["name"]),
        kind=table["type"],
        licence=as_typed(table["licence"]),
        source=as_typed(table["origin"]),
        author=as_typed(table.get("author", "")),
        description=as_typed(table.get("description", "")),
        tags=texts(table, "tags"),
        properties=keys.get("properties", {}),
        bounds=(tuple(low), tuple(high)) if low and high else None,
        cost=keys.get("cost", {}),
        lods=tuple(Lod(**lod) for lod in keys.get("lods", ())),
        collider=keys.get("collider", ""),
        clips=texts(table, "clips"),
        settings=keys.get("settings", {}),
        changes=texts(table, "changes"),
        files=keys["files"],
        originals=keys.get("originals", {}),
    )


def texts(table: Table, key: str) -> tuple[str, ...]:
    return tuple(word.text for word in words(table, key))


def plain(value: Any) -> Any:
    """Without the places that the reader notes."""
    return json.loads(json.dumps(value))
