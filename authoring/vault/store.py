"""Changes a vault. An entry's files are written before its record and deleted after it, so a kill loses nothing."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...project.editing import locked, write_file, writing
from ...project.globs import VAULT_MARKER
from ...project.vault import Vault, stored_name
from ...report.diagnostic import Diagnostic, Place
from ...report.findings import Findings
from ...report.vault import EntryResult, EntryStatus
from ...specs.rules import NO_ENTRY
from ...specs.vault import Entry, Kind, entries, entry_named
from .rules import DAMAGED

_HOUSEKEEPING = {
    VAULT_MARKER: "This folder is a vault. Change it with `me vault`.\n",
    ".gdignore": "",  # Or Godot would import every file.
    ".gitignore": ".me-*.tmp\n.me-lock\n",  # What a killed writer leaves.
    ".gitattributes": "files/** -text\n",  # Other line ends would be another hash.
}


@dataclass
class Normalised:
    """What a file becomes, before any of it is stored."""

    kind: Kind
    fields: dict[str, Any] = field(default_factory=dict)  # Of its `Entry`. `files` must have `main`.
    data: dict[str, bytes] = field(default_factory=dict)
    warnings: list[Diagnostic] = field(default_factory=list)

    def keep(self, data: bytes, suffix: str) -> str:
        """Gives the name that it will be stored under."""
        self.data[name := stored_name(data, suffix)] = data
        return name


@contextmanager
def changing(vault: Vault) -> Iterator[None]:
    """One writer at a time. Whatever a change rests on must be read inside."""
    with ExitStack() as held:
        with writing(vault.source.name(vault.folder)):
            vault.folder.mkdir(parents=True, exist_ok=True)
            held.enter_context(locked(vault.folder / ".me-lock"))
        yield


def put(vault: Vault, entry: Entry, data: Mapping[str, bytes]) -> None:
    """While `changing`."""
    files = {vault.folder / name: text for name, text in _HOUSEKEEPING.items() if not (vault.folder / name).exists()}
    files |= {vault.path(name): content for name, content in data.items() if not is_whole(vault, name)}
    for path, content in (*files.items(), (vault.record(entry.name), entry.text())):
        write_file(path, content, vault.source.name(path))


def remove(vault: Vault, names: Iterable[str]) -> Findings:
    """All of them, or none if one is not there."""
    findings, gone = Findings(), dict[str, Entry]()
    for name in names:
        with findings.guard():
            entry = entry_named(vault, name)
            gone[entry.name] = entry
    if findings.diagnostics:
        return findings
    with findings.guard(), changing(vault):
        for entry in gone.values():
            _delete(vault, vault.record(entry.name))
            findings.results.append(entry_result(vault, entry, "removed"))
        sweep(vault, {name for entry in gone.values() for name in entry.stored})
    return findings


def sweep(vault: Vault, stored: set[str]) -> None:
    """While `changing`, deletes those that no entry names. A record that cannot be read may name any."""
    kept, unread = entries(vault)
    if not unread.diagnostics:
        for name in stored.difference(*(entry.stored for entry in kept)):
            _delete(vault, vault.path(name))


def _delete(vault: Vault, path: Path) -> None:
    with writing(vault.source.name(path)):
        path.unlink(missing_ok=True)


def content_of(vault: Vault, stored: str) -> bytes:
    """Raises `InputError` unless it is what its name says."""
    if (data := _verified(vault, stored)) is None:
        name = vault.source.name(vault.path(stored))
        what = "has changed" if vault.source.is_file(vault.path(stored)) else "is missing"
        advice = "Restore it from git or Git LFS, or add its entry again."
        raise DAMAGED.error(Place(name), f"{name} {what}", subjects=[name], help=advice)
    return data


def is_whole(vault: Vault, stored: str) -> bool:
    return _verified(vault, stored) is not None


def _verified(vault: Vault, stored: str) -> bytes | None:
    try:
        data = vault.source.read(vault.path(stored))
    except OSError:
        return None
    return data if stored.startswith(stored_name(data, "")) else None


def listed(vault: Vault) -> Findings:
    found, findings = entries(vault)
    findings.results += [entry_result(vault, entry, "stored") for entry in found]
    if not vault.source.is_folder(vault.folder):
        name = vault.source.name(vault.folder)
        findings.diagnostics.append(NO_ENTRY.at(Place(name), f"there is no vault at {name}", severity="note"))
    return findings


def entry_result(vault: Vault, entry: Entry, status: EntryStatus) -> EntryResult:
    thumbnail = entry.files.get("thumbnail") if status != "removed" else None
    return EntryResult(
        name=entry.name,
        type=entry.kind,
        status=status,
        tags=entry.tags,
        description=entry.description,
        licence=entry.licence,
        source=entry.source,
        cost=entry.cost,
        extent=entry.extent,
        lods=tuple(lod.cost["tri"] for lod in entry.lods),
        collider=entry.collider or None,
        clips=entry.clips,
        changes=entry.changes,
        thumbnail=vault.source.name(vault.path(thumbnail)) if thumbnail else None,
    )
