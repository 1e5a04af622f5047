"""The content as it would be written, and the real check of it."""

import io
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from ...assets.cache import Cache
from ...assets.model import Asset, Model
from ...checkers.check import findings_of
from ...checkers.run import Lent, Run
from ...project.source import Source
from ...project.vault import provenance_of
from ...report.diagnostic import InputError
from ...report.findings import Findings
from ...scene.library import SceneLibrary
from ...scene.sound.recordings import sha256_of
from ...specs.provenance import read_provenance
from .bundle import sha256
from .output import RECORD


@dataclass(frozen=True)
class Draft:
    """How the fitted content differs from the user's."""

    files: Mapping[Path, bytes] = field(default_factory=dict)
    removed: frozenset[Path] = frozenset()  # Side files that nothing names any more.
    converted: Mapping[Path, Path] = field(default_factory=dict)  # Models that have become another file.

    def updated(
        self, files: Mapping[Path, bytes], removed: Iterable[Path] = (), converted: Mapping[Path, Path] | None = None
    ) -> "Draft":
        gone = self.removed.union(removed).difference(files)
        kept = {path: data for path, data in self.files.items() if path not in gone}
        return Draft({**kept, **files}, gone, {**self.converted, **(converted or {})})

    def file_of(self, path: Path) -> Path:
        return self.converted.get(path, path)

    def given_name(self, file: Path) -> Path:
        return self._given_names.get(file, file)

    @cached_property
    def _given_names(self) -> dict[Path, Path]:
        return {file: path for path, file in self.converted.items()}


class CopySource(Source):
    """The user's files as `-o` would copy them: a link is a file of its own, and earlier fits are left out."""

    def __init__(self, base: Source) -> None:
        super().__init__(base.cwd)
        self._base = base
        self.earlier_fits: set[Path] = set()  # The folders that were met with so far.

    def open(self, path: Path) -> BinaryIO:
        return self._base.open(path)

    def size(self, path: Path) -> int:
        return self._base.size(path)

    def is_file(self, path: Path) -> bool:
        return self._base.is_file(path)

    def is_folder(self, path: Path) -> bool:
        return self._base.is_folder(path)

    def entries(self, folder: Path) -> dict[str, bool]:
        entries = self._base.entries(folder)
        fits = {name for name, is_folder in entries.items() if is_folder and self.is_file(folder / name / RECORD)}
        self.earlier_fits.update(folder / name for name in fits)
        return {name: is_folder for name, is_folder in entries.items() if name not in fits}

    def identity(self, path: Path) -> Path:
        real = self._base.identity(path)
        return real if real == path or self.is_folder(path) else path

    def is_as_on_disk(self, path: Path) -> bool:
        is_link = self.is_file(path) and self._base.identity(path) != path
        return not is_link and self._base.is_as_on_disk(path)


class DraftSource(Source):
    """A converted model is listed under its old name, so that the same globs and overrides still cover it."""

    def __init__(self, base: Source, draft: Draft) -> None:
        super().__init__(base.cwd)
        self.draft, self._base = draft, base
        self._files = {base.identity(path): data for path, data in draft.files.items()}
        self._listed: dict[Path, dict[str, bool]] = {}
        for path in draft.files.keys() - draft.converted.values():
            self._listed.setdefault(path.parent, {})[path.name] = False
        self._unlisted: dict[Path, set[str]] = {}
        for path in draft.removed:
            self._unlisted.setdefault(path.parent, set()).add(path.name)

    def _changed(self, path: Path) -> bytes | None:
        return self._files.get(self._base.identity(path)) if self._files else None

    def open(self, path: Path) -> BinaryIO:
        return self._base.open(path) if (data := self._changed(path)) is None else io.BytesIO(data)

    def size(self, path: Path) -> int:
        return self._base.size(path) if (data := self._changed(path)) is None else len(data)

    def is_file(self, path: Path) -> bool:
        return path in self.draft.files or (path not in self.draft.removed and self._base.is_file(path))

    def is_folder(self, path: Path) -> bool:
        return self._base.is_folder(path)

    def entries(self, folder: Path) -> dict[str, bool]:
        entries, unlisted = self._base.entries(folder) | self._listed.get(folder, {}), self._unlisted.get(folder, ())
        return {name: is_folder for name, is_folder in entries.items() if name not in unlisted}

    def identity(self, path: Path) -> Path:
        return self._base.identity(path)

    def is_as_on_disk(self, path: Path) -> bool:
        is_touched = path in self.draft.removed or path in self.draft.converted or self._changed(path) is not None
        return not is_touched and self._base.is_as_on_disk(path)


class _DraftLibrary(SceneLibrary):
    """Reads what a converted model has become."""

    def __init__(self, source: DraftSource, cache: Cache | None, merges_identical: bool = False) -> None:
        super().__init__(source, cache, merges_identical)
        self._draft = source.draft

    def model(self, path: Path) -> Model:
        return super().model(self._draft.file_of(path))

    def measure(self, path: Path) -> Asset:
        return super().measure(self._draft.file_of(path))

    def files_behind(self, path: Path) -> list[Path]:
        return super().files_behind(self._draft.file_of(path))


class _DraftRun(Run):
    @cached_property
    def merging_library(self) -> SceneLibrary:
        assert isinstance(self.source, DraftSource)
        return _DraftLibrary(self.source, self.cache and self.cache.part("merged"), merges_identical=True)


@dataclass(frozen=True)
class Checked:
    """A draft, a run that reads it, and what `me check` finds there."""

    draft: Draft
    run: Run
    findings: Findings


def _provenances(source: Source, draft: Draft) -> dict[Path, bytes]:
    """A changed copy from a vault is under the same licence, unless it had already been replaced."""
    records = {}
    for path, data in draft.files.items():
        with suppress(InputError):  # The check reports it.
            old = read_provenance(source, given := draft.given_name(path))
            if old and old.sha256 == sha256_of(source, given):
                new = replace(old, sha256=sha256(data), changes=(*old.changes, "made lighter"))
                records[provenance_of(path)] = new.text().encode()
    return records


def checked(run: Run, paths: Sequence[Path], draft: Draft) -> Checked:
    source = DraftSource(run.source, draft.updated(_provenances(run.source, draft)))
    lent = Lent(_DraftLibrary(source, run.cache), catalog=run.catalog, jobs=run.jobs)
    on_draft = _DraftRun(source, replace(run.settings, strict=False), run.progress, run.cache, lent=lent)
    return Checked(draft, on_draft, findings_of(on_draft, paths))
