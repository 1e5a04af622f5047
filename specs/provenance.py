"""The record beside a file that was taken from a vault."""

from dataclasses import dataclass
from pathlib import Path

from ..project.source import Source
from ..project.vault import provenance_of
from .catalog import read_record
from .document import as_typed, read_text
from .vault import record_text, texts

VERSION = 1


@dataclass(frozen=True)
class Provenance:
    name: str  # Of its entry.
    licence: str
    source: str
    author: str
    sha256: str
    changes: tuple[str, ...] = ()

    def text(self) -> str:
        keys = {"kind": "provenance", "version": VERSION, "name": self.name, "licence": self.licence}
        keys |= {"origin": self.source, "author": self.author, "sha256": self.sha256, "changes": self.changes}
        return record_text({key: value for key, value in keys.items() if value})


def read_provenance(source: Source, path: Path) -> Provenance | None:
    """Of the file at `path`, if it has any. Raises `InputError`."""
    if not source.is_file(record := provenance_of(path)):
        return None
    table = read_record("provenance", read_text(source, record), "Restore it from git, or take the file again.")
    name, licence, origin, author = (as_typed(table.get(key, "")) for key in ("name", "licence", "origin", "author"))
    return Provenance(name, licence, origin, author, table["sha256"], texts(table, "changes"))
