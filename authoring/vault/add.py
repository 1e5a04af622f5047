"""`me vault add`. Each file is stored whole, or refused and not stored at all."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from typing import NamedTuple

from ...assets.formats import is_model, is_sound
from ...checkers.content.files import is_private
from ...checkers.contracts.shipping import MOST_SUBJECTS
from ...checkers.run import Run
from ...project.globs import Glob
from ...project.source import relative
from ...project.vault import PROVENANCE, Vault, stored_name
from ...report.diagnostic import InputError, Place
from ...report.findings import Findings
from ...report.vault import EntryStatus
from ...report.words import listed
from ...specs.document import Text
from ...specs.licences import is_covered
from ...specs.rules import NEWER
from ...specs.vault import Entry, parsed_entry, read_entry
from . import features, others
from .details import Details, details_of, recorded_origin
from .models import normalised_model
from .rules import NAME_TAKEN, REFUSED, TWINS
from .store import Normalised, changing, entry_result, is_whole, put, sweep

_FULLEST_FIRST = (".vrm", ".glb", ".gltf", ".fbx", ".obj", ".ply", ".stl")


class Intake(NamedTuple):
    """How one kind of file comes in. The last two raise `InputError`."""

    takes: Callable[[Run, Path], bool]
    originals: Callable[[Run, Path], Sequence[Path]]  # The file, and all that it names.
    normalised: Callable[[Run, Path, Details], Normalised]


def _with_side_files(run: Run, path: Path) -> list[Path]:
    run.library.measure(path)
    return run.library.files_behind(path)


def _alone(run: Run, path: Path) -> list[Path]:
    return [path]


_INTAKES = (
    Intake(features.is_feature, features.feature_files, features.normalised_feature),
    Intake(lambda run, path: is_model(path), _with_side_files, normalised_model),
    Intake(lambda run, path: is_sound(path), _alone, others.normalised_sound),
    Intake(others.is_material, others.material_files, others.normalised_material),
    Intake(others.is_grammar_or_recipe, _alone, others.normalised_spec),
)
# Beside any other content, images are its textures or its previews.
_IMAGES = Intake(others.is_image, _alone, others.normalised_image)


def add(run: Run, vault: Vault, paths: Sequence[Path], flags: Details, may_replace: bool = False) -> Findings:
    files, findings = _files(run, vault, paths)
    if flags.name and len(files) > 1:
        message = f"`--name` names one entry, and there are {len(files):,} files"
        return Findings([REFUSED.at(None, message, help="Use `--prefix`, or a sidecar for each file.")])
    superseded, taken = set[str](), set[Path]()
    for path in run.progress(list(files)):
        with findings.guard():
            details = details_of(run.source, path, flags, path.parent.name if path.name == features.SPEC else path.stem)
            is_first = vault.record(details.name) not in taken  # Two files of one command must not replace each other.
            alone = Run(run.source, run.settings)  # Its library lets go of each model in turn.
            adding = _Adding(alone, vault, path, details, may_replace and is_first)
            findings += adding.stored(files[path])
            taken.add(vault.record(details.name))
            superseded |= adding.superseded
    if superseded:
        with findings.guard(), changing(vault):
            sweep(vault, superseded)
    return findings


def _files(run: Run, vault: Vault, paths: Sequence[Path]) -> tuple[dict[Path, Intake], Findings]:
    files, findings = dict[Path, Intake](), Findings()
    for given in paths:
        with findings.guard():
            name, found = run.source.name(given), [given]
            if not run.source.exists(given):
                raise REFUSED.error(Place(name), f"{name} does not exist", subjects=[name])
            if run.source.is_folder(given):
                found = run.finder.find(Glob(given, "**"), is_private, lambda folder: folder == vault.folder)
            packaged = {path.parent for path in found if features.is_feature(run, path)}  # Each is one entry.
            found = [path for path in found if path.name == features.SPEC or packaged.isdisjoint(path.parents)]
            known = {path: intake for path in found for intake in reversed(_INTAKES) if intake.takes(run, path)}
            known = known or {path: _IMAGES for path in found if _IMAGES.takes(run, path)}
            if not known:
                verb = "holds" if run.source.is_folder(given) else "is"
                message = f"{name} {verb} no model, material, sound, grammar or feature package that can be read"
                raise REFUSED.error(Place(name), message, subjects=[name])
            if twins := _twins(known):
                names = [run.source.name(path) for path in sorted(twins)]
                message = f"passed over {listed(names, most=3)}, since {name} has the same names in another format"
                findings.diagnostics.append(TWINS.at(Place(name), message, subjects=names[:MOST_SUBJECTS]))
            files |= {path: intake for path, intake in known.items() if path not in twins}
    return files, findings


def _twins(paths: Iterable[Path]) -> set[Path]:
    """Kits give each model in several formats. These are the ones that a fuller format has too."""
    ranks = {path: _FULLEST_FIRST.index(path.suffix.lower()) for path in paths if path.suffix.lower() in _FULLEST_FIRST}
    best = {path.stem: ranks[path] for path in sorted(ranks, key=ranks.__getitem__, reverse=True)}
    return {path for path, rank in ranks.items() if rank > best[path.stem]}


class _Adding:
    def __init__(self, run: Run, vault: Vault, path: Path, details: Details, may_replace: bool) -> None:
        self._run, self._vault, self._path, self._details, self._may_replace = run, vault, path, details, may_replace
        self.superseded: set[str] = set()

    def stored(self, intake: Intake) -> Findings:
        run, vault, details = self._run, self._vault, self._details
        paths = intake.originals(run, self._path)
        data = {relative(self._path.parent, each): self._read(each) for each in paths}
        if self._path.name != features.SPEC:
            self._require_same_terms(paths)
        originals = {name: stored_name(data[name], PurePath(name).suffix) for name in data}
        old = self._namesake(originals)
        is_stored = old and self._is_same(old, originals) and all(is_whole(vault, name) for name in old.stored)
        if old and is_stored and old.kind == "model":  # Only models are slow to make again.
            made, entry = None, replace(old, author="", description="", tags=(), properties={})
        else:
            made = intake.normalised(run, self._path, details)
            made.data |= {originals[name]: content for name, content in data.items()}
            made.fields |= {"settings": details.settings, "originals": originals}
            entry = Entry(details.name, made.kind, details.licence, details.source, **made.fields)
        with changing(vault):
            if (now := self._namesake(originals)) != old and made is None:
                raise REFUSED.error(self._place, f"`{details.name}` changed meanwhile", help="Run the command again.")
            self.entry = self._described(entry, now if now and not self._may_replace else None)
            status = self._status(now, originals)
            if made or status != "unchanged":
                put(vault, self.entry, made.data if made else {})
        self.superseded = now.stored - self.entry.stored if now else set()
        return Findings(made.warnings if made else [], [entry_result(vault, self.entry, status)])

    @property
    def _place(self) -> Place:
        return Place(self._run.source.name(self._path))

    def _read(self, path: Path) -> bytes:
        try:
            return self._run.source.read(path)
        except OSError as error:
            raise REFUSED.error(self._place, f"cannot read {self._run.source.name(path)}: {error.strerror}") from None

    def _require_same_terms(self, paths: Iterable[Path]) -> None:
        """A copy does not get another licence by being added again, alone or as part of something."""
        source, licence = self._run.source, self._details.licence
        for path in paths:
            if (origin := recorded_origin(source, path)) and not is_covered(origin.licence, licence):
                message = f"{source.name(path)} is under {origin.licence}, which {licence} leaves out"
                advice = f"State that licence, or both with `AND`. If you have other terms, delete its `{PROVENANCE}`."
                raise REFUSED.error(self._place, message, subjects=[source.name(path)], help=advice)

    def _is_same(self, old: Entry, originals: dict[str, str]) -> bool:
        return sorted(old.originals.values()) == sorted(originals.values()) and old.settings == self._details.settings

    def _namesake(self, originals: dict[str, str]) -> Entry | None:
        """The entry that has this name now. Raises `InputError` if something of it would be lost."""
        details, record = self._details, self._vault.record(self._details.name)
        if not self._vault.source.is_file(record):
            return None
        try:
            old = read_entry(self._vault, record)
        except InputError as error:
            if self._may_replace and error.diagnostics[0].code != NEWER.code:
                return None
            raise
        if self._may_replace:
            return old
        if not self._is_same(old, originals):
            how = "other settings" if old.originals == originals else "other content"
        elif (old.licence, old.source) != (details.licence, details.source):
            how = f"the licence {old.licence} and the source `{old.source}`"
        else:
            return old
        message = f"{self._place.file} was not added, because the vault has `{old.name}` with {how}"
        advice = "Give this one another name with `--name` or `--prefix`, or add `--replace`."
        raise NAME_TAKEN.error(self._place, message, subjects=[old.name], help=advice)

    def _described(self, entry: Entry, old: Entry | None) -> Entry:
        """What was said of `old` stays, unless something else is said now. It has been read back, to be sure of it."""
        details = self._details
        kept = old or entry
        described = replace(
            entry,
            name=old.name if old else details.name,
            licence=details.licence,
            source=details.source,
            author=details.author or kept.author,
            description=details.description or kept.description,
            tags=tuple(dict.fromkeys([*kept.tags, *details.tags])),
            properties={**kept.properties, **details.properties},
        )
        return parsed_entry(Text(self._vault.source.name(self._vault.record(entry.name)), described.text()))

    def _status(self, old: Entry | None, originals: dict[str, str]) -> EntryStatus:
        if old is None:
            return "added"
        if not self._is_same(old, originals):
            return "replaced"
        return "unchanged" if old == self.entry else "updated"
