"""Which scenes of a Godot project a first contract covers, so that none is counted twice."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..assets.godot.document import read_document
from ..assets.godot.imports import NOTHING, read_settings
from ..assets.godot.project import PROJECT, locate
from ..assets.reading import Reading
from ..checkers.contracts.content import is_private
from ..checkers.run import Run
from ..project.globs import Glob
from ..report.diagnostic import InputError


class Scenes(NamedTuple):
    always: list[Path]  # The autoloads, which are there in every level.
    levels: dict[str, Path]

    @property
    def paths(self) -> list[Path]:
        return [*self.always, *self.levels.values()]


def godot_project(run: Run, root: Path) -> Path | None:
    """The root itself, or the only folder in it that is a project, since repositories often keep the game in one."""
    if run.source.is_file(root / PROJECT):
        return root
    found = list(run.finder.find(Glob(root, f"*/{PROJECT}"), is_private))
    return found[0].parent if len(found) == 1 else None


def godot_scenes(run: Run, root: Path) -> Scenes:
    """A level is the main scene, or one that no other places. Editor plugins and ignored folders have none."""
    ignored = {root / "addons", *(path.parent for path in run.finder.find(Glob(root, "**/.gdignore")))}
    found = [path for path in run.finder.find(Glob(root, "**/*.tscn"), is_private) if ignored.isdisjoint(path.parents)]
    main, always = [], []
    with run.guard():
        main, always = run.library.read(root / PROJECT, _named_in_settings)
    places = {path: _placed_by(run, path) for path in sorted({*found, *main, *always})}
    placed = set().union(*places.values())
    tops = [*main, *(path for path in places if path not in placed)]
    reached = _reached([*tops, *always], places)
    for path in places:
        if path not in reached:  # Scenes that place each other must not escape the check by it.
            tops.append(path)
            reached |= _reached([path], places)
    levels = [path for path in dict.fromkeys(tops) if path not in always]
    stems = Counter(path.stem for path in levels)
    names = (path.stem if stems[path.stem] == 1 else path.relative_to(root).as_posix() for path in levels)
    return Scenes(always, dict(zip(names, levels, strict=True)))


def _named_in_settings(reading: Reading) -> tuple[list[Path], list[Path]]:
    """The main scene, and the scenes among the autoloads."""

    def scenes(written: Iterable[str]) -> list[Path]:
        paths = (locate(reading, name.removeprefix("*")) for name in written)
        return list(dict.fromkeys(path for path in paths if path and path.suffix == ".tscn"))

    settings = read_settings(reading)
    application, autoloads = settings.get("application", NOTHING), settings.get("autoload", NOTHING)
    return scenes([application.text("run/main_scene")]), scenes(map(autoloads.text, autoloads.values))


def _placed_by(run: Run, path: Path) -> set[Path]:
    with suppress(InputError):  # It is reported when it is measured.
        return run.library.read(path, read_document).placed
    return set()


def _reached(starts: Iterable[Path], places: Mapping[Path, set[Path]]) -> set[Path]:
    reached = set(pending := list(starts))
    for path in pending:
        pending += (fresh := places.get(path, set()) - reached)
        reached |= fresh
    return reached
