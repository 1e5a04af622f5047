"""Holds a frozen recording to the hashes in its record."""

import hashlib
from pathlib import Path

from ...project.recordings import original_of
from ...project.snapshot import lfs_digest
from ...project.source import Source
from ...report.diagnostic import Place
from ...specs.recording import Record
from ...specs.rules import UNREADABLE
from .library_rules import CHANGED


def verify(source: Source, sound: Path, record: Record) -> None:
    """Raises `InputError` unless the sound, and any original, has the bytes that were frozen."""
    for path, frozen in ((sound, record.sha256), (original_of(sound), record.original)):
        if frozen and (found := sha256_of(source, path)) != frozen:
            name, what = source.name(path), "has changed" if found else "is missing"
            advice = "Restore it from git. Ingest an edited version under another name."
            raise CHANGED.error(Place(name), f"{name} is frozen, and {what}", subjects=[name], help=advice)


def sha256_of(source: Source, path: Path) -> str | None:
    """A Git LFS pointer states the hash of what it stands for."""
    if not source.is_file(path):
        return None
    try:
        with source.open(path) as stream:
            head = stream.read(1024)
            digest = hashlib.sha256(head)
            while chunk := stream.read(1 << 20):
                digest.update(chunk)
    except OSError as error:
        raise UNREADABLE.error(Place(source.name(path)), f"cannot read {source.name(path)}: {error.strerror}") from None
    return lfs_digest(head) or digest.hexdigest()
