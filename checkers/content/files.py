"""Which files a spec's globs, or the command line, mean."""

import os
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ...assets.formats import is_content
from ...assets.library import Library
from ...assets.model import Asset
from ...project.globs import Finder, Glob
from ...project.root import SPECS, project_around
from ...project.source import Source
from ...report.diagnostic import InputError, Place
from ...report.findings import Findings
from ...report.words import nearest
from ...scene.formats import SCENE_SUFFIXES, is_scene
from ..rules import NO_CONTENT, NOTHING_TO_CHECK
from ..run import Run
from .engines import is_editor_only

if TYPE_CHECKING:
    from ...specs.document import Word

_NOT_CONTENT = frozenset({"node_modules", "__pycache__"})
# Settings, notes and lock files; and materials and the like, which only name files that are found themselves.
_NOT_COUNTED = (
    ".meta", ".import", ".uid", ".md", ".lock", ".log", ".csproj", ".sln", ".mat", ".mtl", ".controller",
    ".overridecontroller", ".playable", ".guiskin", ".fontsettings", ".terrainlayer", ".uxml", ".uss", ".tss",
    ".shadergraph",
)  # fmt: skip
_LARGE = 64 << 10
_GENERATED = frozenset(
    {"library", "temp", "logs", "obj", "local", "build", "builds", "projectsettings", "usersettings"}
)


def matcher(root: Path, patterns: Iterable["Word"]) -> Callable[[Path], bool]:
    globs = [Glob.anchored(root, pattern.text) for pattern in patterns]
    return (lambda path: any(glob.matches(path) for glob in globs)) if globs else lambda _: False


def folder_matcher(root: Path, patterns: Iterable["Word"]) -> Callable[[Path], bool]:
    """Whether all that may be in a folder matches."""
    globs = [Glob.anchored(root, pattern.text) for pattern in patterns]
    return lambda folder: any(glob.covers(folder) for glob in globs)


def matching(finder: Finder, root: Path, patterns: Iterable["Word"]) -> list[Path]:
    """Each file that any glob matches, once."""
    return _joined([finder.find(Glob.anchored(root, pattern.text)) for pattern in patterns])


def expand(run: Run, root: Path, patterns: Iterable["Word"]) -> tuple[list[Path], Findings]:
    """As `matching`, where a glob that matches nothing is a fault."""
    found, findings = [], Findings()
    for pattern in patterns:
        glob = Glob.anchored(root, pattern.text)
        if paths := run.finder.find(glob):
            found.append(paths)
        else:
            message, advice = f"`{pattern.text}` matches no file", _why_nothing(run, root, pattern.text, glob)
            findings.diagnostics.append(NO_CONTENT.at(pattern.place, message, subjects=[pattern.text], help=advice))
    return _joined(found), findings


def _joined(found: Sequence[Sequence[Path]]) -> list[Path]:
    return sorted(set().union(*found), key=tree_order)


def tree_order(path: Path) -> str:
    """As paths sort, but several times quicker, and the same on every system."""
    return str(path).replace(os.sep, "\0")


def _why_nothing(run: Run, root: Path, pattern: str, glob: Glob) -> str:
    if any(bracket in pattern for bracket in "{["):
        return "Braces and brackets mean nothing in a glob. List each pattern on its own."
    missing = [path for path in (glob.base, *glob.base.parents) if not run.source.is_folder(path)]
    if missing and (match := nearest(missing[-1].name, run.finder.entries(missing[-1].parent))):
        return f"There is no `{run.source.name(missing[-1])}`. Did you mean `{match}`?"
    last = glob.rest.rpartition("/")[2]
    if not missing and last and (deeper := run.finder.find(Glob(glob.base, f"**/{last}"))):
        return f"`*` stays within one folder, and `**/{last}` would match {run.source.name(deeper[0])}."
    where = run.source.name(root)
    return f"Globs start at the project's root, which is {'this folder' if where == '.' else f'`{where}`'}."


def is_private(name: str) -> bool:
    """Hidden, or a tool's own folder."""
    return name.startswith(".") or name in _NOT_CONTENT


def content_under(
    run: Run, glob: Glob, is_pruned: Callable[[Path], bool] | None = None, known: Container[str] = ()
) -> list[Path]:
    """The content that a glob matches, without what engines make or pass over, and without the `known` paths."""

    def is_left_out(folder: Path) -> bool:
        if (is_pruned and is_pruned(folder)) or _is_generated(run, folder) or is_editor_only(run, folder):
            return True
        return ".gdignore" in entries(folder)

    entries = run.finder.entries
    found = {str(path): path for path in run.finder.find(glob, is_private, is_left_out, known, _NOT_COUNTED)}
    binary_twins = {name for name in found if name.endswith(".mirb") and (name[:-1] in found or name[:-1] in known)}
    return [path for name, path in found.items() if name not in binary_twins and _may_ship(run.source, path)]


def _may_ship(source: Source, path: Path) -> bool:
    """A game's own formats have suffixes that we cannot know, so any large file counts by its size."""
    if is_content(path):
        return True
    with suppress(OSError):
        is_large = source.size(path) >= _LARGE and not path.stem.endswith("-lock")
        return is_large and SPECS not in source.name(path).split("/")
    return False


def _is_generated(run: Run, folder: Path) -> bool:
    """By Unity or Cocos, which keep a `.meta` file beside all that is in their folder of assets."""
    if folder.name.lower() not in _GENERATED or "assets" in run.source.name(folder).lower().split("/"):
        return False
    beside = run.finder.entries(folder.parent)
    assets = (run.finder.entries(folder.parent / name) for name in ("Assets", "assets") if beside.get(name))
    return any("ProjectSettings" in beside or any(name.endswith(".meta") for name in names) for names in assets)


def parts_of(source: Source, assets: Mapping[Path, Asset]) -> set[Path]:
    """Those of the files whose whole cost another of them counts."""
    by_identity = {source.identity(path): asset for path, asset in assets.items()}
    parts: set[Path] = set()
    for identity, holder in by_identity.items():
        if len(holder.files) > 1:
            held = (holder.files.keys() & by_identity.keys()) - {identity, *map(Path, holder.spawns)}
            in_use = {image.name for image in holder.images}
            parts.update(file for file in held - parts if _is_counted(source, by_identity[file], holder, in_use))
    return {path for path in assets if source.identity(path) in parts}


def _is_counted(source: Source, part: Asset, holder: Asset, in_use: AbstractSet[str]) -> bool:
    """A scene may load a mesh and hide it, and a model may name an image that it never draws."""
    if is_scene(holder.path):  # Only what it draws is built.
        return True
    name = source.name(part.path)
    is_idle_image = name not in in_use and any(image.name == name for image in part.images)
    return part.tri <= holder.tri and part.draw <= holder.draw and not is_idle_image


def readable(run: Run, paths: Sequence[Path], library: Library) -> dict[Path, Asset]:
    """The others are reported when they are judged."""
    assets = {}
    for path in run.progress(paths):
        with suppress(InputError):
            assets[path] = library.measure(path)
    return assets


def files_in(run: Run, folder: Path) -> list[Path]:
    """The content below a folder, without the files that are only part of another there."""
    paths = content_under(run, Glob(folder, "**"))
    parts = parts_of(run.source, readable(run, paths, run.library))
    return [path for path in paths if path not in parts]


def named_files(run: Run, paths: Sequence[Path]) -> tuple[list[Path], Findings]:
    """The content that the command line names, in its order."""
    found, findings = list[Path](), Findings()
    for path in paths:
        with findings.guard():
            files = files_in(run, path) if run.source.is_folder(path) else [path]
            if not files:
                name = run.source.name(path)
                raise NOTHING_TO_CHECK.error(Place(name), f"there is no model, image or sound in `{name}`")
            found += files
    return list(dict.fromkeys(found)), findings


def distinct(source: Source, paths: Iterable[Path]) -> list[Path]:
    """One name for each file, since a link gives a file several."""
    first: dict[Path, Path] = {}
    for path in paths:
        first.setdefault(source.identity(path), path)
    return list(first.values())


def scenes_with_script(run: Run, script: Path) -> list[Path]:
    """Those that name it or import it. A script means nothing without a scene, so it is checked through them."""
    root, identity = project_around(run.source, script.parent) or run.source.cwd, run.source.identity(script)
    scenes = (path for suffix in SCENE_SUFFIXES for path in content_under(run, Glob(root, f"**/*{suffix}")))
    scripted = (path for path in scenes if b"logic.script" in run.source.read(path))
    return [path for path in scripted if identity in map(run.source.identity, run.library.files_behind(path))]
