"""Where a vault keeps things: a record for each entry, and each file under the hash of its content."""

import hashlib
import os
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from .root import project_around
from .source import Source, absolute

VAULT = "vault"
SIDECAR = ".vault.yaml"  # In place of a file's suffix: what its maker says of it.
PROVENANCE = ".provenance"  # After the suffix of a file that was taken from a vault. No engine imports it.
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d")  # By Windows.


@dataclass(frozen=True)
class Vault:
    source: Source
    folder: Path

    def record(self, name: str) -> Path:
        """Names that differ only in case share one, as they would on most disks."""
        return self.folder / "entries" / f"{file_name(folded(name))}.json"

    def record_names(self) -> list[str]:
        names = sorted(self.source.entries(self.folder / "entries"))
        return [name for name in names if name.endswith(".json") and not name.startswith(".")]

    def records(self) -> list[Path]:
        folder = self.folder / "entries"
        return [folder / name for name in self.record_names()]

    def path(self, stored: str) -> Path:
        """Of a file as a record names it: its SHA-256, and its suffix."""
        return self.folder / "files" / stored[:2] / stored


def vault_of(source: Source, given: str | os.PathLike[str] | None = None) -> Vault:
    """The folder that is given, else `ME_VAULT`, else `vault` in the project, or with no project, here."""
    if named := given or os.environ.get("ME_VAULT"):
        return Vault(source, absolute(source.cwd, named))
    return Vault(source, (project_around(source, source.cwd) or source.cwd) / VAULT)


def stored_name(data: bytes, suffix: str) -> str:
    return hashlib.sha256(data).hexdigest() + (suffix.lower() if re.fullmatch(r"\.[A-Za-z0-9]{1,12}", suffix) else "")


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name.casefold())


def file_name(name: str) -> str:
    """An entry's name as any disk takes it. If it had to change, a hash keeps it apart from others."""
    plain = re.sub(r"[^\w-]+", "-", name).strip("-")[:48]
    if plain == name and not _RESERVED.fullmatch(name.lower()):
        return name
    return f"{plain}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}".lstrip("-")


def provenance_of(path: Path) -> Path:
    return path.with_name(path.name + PROVENANCE)
