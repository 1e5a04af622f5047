"""Copies of entries in a project, each with its provenance beside it."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath

from ...project.editing import write_file, writing
from ...project.rules import EXISTS
from ...project.source import Source
from ...project.vault import PROVENANCE, Vault, file_name, provenance_of
from ...report.diagnostic import InputError, Place
from ...specs.provenance import Provenance, read_provenance
from ...specs.vault import Entry, Lod
from .store import content_of

COPIES, FEATURES = "assets/vault", "features"  # From the project's root.


def copy_of(vault: Vault, entry: Entry, folder: Path, lod: Lod | None = None) -> dict[Path, bytes]:
    """First the file, then its provenance, and then any others. Raises `InputError`."""
    stored = lod.file if lod else entry.files["main"]
    path = folder / (file_name(entry.name) + PurePath(stored).suffix)
    changes = [f"simplified to {lod.cost['tri']:,} triangles"] if lod else []
    files = with_provenance(entry, path, content_of(vault, stored), changes)
    for role, image in entry.files.items():
        if role.startswith("texture"):
            files |= with_provenance(entry, folder / texture_name(image), content_of(vault, image))
    return files


def texture_name(stored: str) -> str:
    """By content, so that materials that share an image share its copy."""
    return f"textures/{stored[:16]}{PurePath(stored).suffix}"


def with_provenance(entry: Entry, path: Path, data: bytes, changes: Iterable[str] = ()) -> dict[Path, bytes]:
    digest, changes = hashlib.sha256(data).hexdigest(), (*entry.changes, *changes)
    record = Provenance(entry.name, entry.licence, entry.source, entry.author, digest, changes)
    return {path: data, provenance_of(path): record.text().encode()}


def write_copy(vault: Vault, files: Mapping[Path, bytes], force: bool = False) -> None:
    """Writes them all, or raises `InputError` if one would replace anything but an unedited copy."""
    source = vault.source
    present = {path: _present(source, path) for path in files}
    new = {path: data for path, data in files.items() if _with_lf(present[path]) != _with_lf(data)}
    refusals = []
    for path in () if force else (path for path in files if path.suffix != PROVENANCE):
        record = read_provenance(source, path)  # One that cannot be read is not replaced either.
        if path not in new or not present[path]:
            continue
        digests = (hashlib.sha256(data).hexdigest() for data in (present[path], _with_lf(present[path])))
        if record is None or record.sha256 not in digests:
            name, why = source.name(path), "has been edited since it was taken" if record else "is not from a vault"
            message, advice = f"{name} was left alone, because it {why}", "Move it away, or add `--force`."
            refusals.append(EXISTS.at(Place(name), message, subjects=[name], help=advice))
    if refusals:
        raise InputError(*refusals)
    for path, data in new.items():
        write_file(path, data, source.name(path))


def _present(source: Source, path: Path) -> bytes:
    with writing(source.name(path)):
        return path.read_bytes() if path.is_file() else b""


def _with_lf(data: bytes) -> bytes:
    """git may convert the line ends of text."""
    return data if b"\0" in data else data.replace(b"\r\n", b"\n")
