"""Finds and reads the Python files that a scene's `logic.script` nodes name, and all that those import."""

import ast
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ....assets.reading import Reading
from ....mir.model import Module
from ....project.source import Source, encoding_name, relative
from ....report.diagnostic import Place
from ...script_files import Import, ScriptFile, Scripts
from ..language.subset import parse_file
from ..language.syntax import ScriptError
from ..rules import INVALID, SYNTAX, TOO_LARGE

MOST_BYTES = 1 << 20
# A script imports these by name alone, and no file of theirs is looked for.
KNOWN = ("magicengine", "math", "__future__", "collections", "dataclasses", "enum", "typing")


def scripts_of(reading: Reading, module: Module) -> Scripts:
    """Raises `InputError` if a file cannot be read. A fault inside one is found when it is checked."""
    files, folder, paths = reading.files, reading.file.path.parent, {}
    for node in (node for node in module.nodes.values() if node.op == "logic.script"):
        spelling, place = node.attrs["file"], module.place(node.id, "attrs", "file")
        if not (path := files.find(folder, [spelling])) or path.suffix != ".py":
            cause, advice = "is no `.py` file", "A script is written in Python."
            if not path:
                cause, advice = "does not exist", files.missing(folder, spelling).help
                advice = advice if "letter case" in advice else "A path starts at the folder of the scene's own file."
            raise INVALID.error(
                place, f"`{node.id}` names {spelling[:200]}, which {cause}", subjects=[node.id], help=advice
            )
        paths[node.id] = path
    return read_files(files.source, folder, paths, files.has)


def read_files(source: Source, folder: Path, of_node: Mapping[str, Path], exists: Callable[[Path], bool]) -> Scripts:
    """`folder` is the scene's."""
    files: dict[Path, ScriptFile] = {}
    imports: dict[tuple[ScriptFile, Import], ScriptFile] = {}
    pending: list[tuple[Path, Path]] = []

    def read(path: Path, top: Path) -> ScriptFile:
        if path not in files:
            spelled = relative(folder, path)
            key = spelled.replace("../", "")  # As `scripts/hero.py`, whichever folder the scene is in.
            is_taken = any(each.key == key for each in files.values())
            files[path] = ScriptFile(source.name(path), _text(source, path), f"./{spelled}" if is_taken else key)
            pending.append((path, top))
        return files[path]

    for path in of_node.values():
        read(path, path.parent)
    for path, top in pending:
        for name in _imports(files[path]):
            if found := next(filter(exists, _candidates(path, top, name)), None):
                imports[files[path], name] = read(found, top)
    return Scripts(files, of_node, imports)


def _text(source: Source, path: Path) -> str:
    name = source.name(path)
    try:
        if source.size(path) > MOST_BYTES:
            raise TOO_LARGE.error(Place(name), f"{name} has over {MOST_BYTES:,} bytes", help="Split it into modules.")
        data = source.read(path)
        return data.decode(encoding_name(data))
    except OSError as error:
        raise INVALID.error(Place(name), f"{name} cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        place = Place(name, error.object[: error.start].count(b"\n") + 1)
        raise SYNTAX.error(place, f"{name} is not in UTF-8", help="Save it as UTF-8.") from None


def _imports(file: ScriptFile) -> Iterator[Import]:
    """Each that may be a file. In `from a import b`, `b` may be one."""
    with suppress(ScriptError):
        for node in parse_file(file).body:
            if isinstance(node, ast.Import):
                yield from (Import(alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield Import(node.module or "", node.level)
                yield from (Import(node.module or "", node.level).inside(alias.name) for alias in node.names)


def _candidates(importer: Path, top: Path, name: Import) -> list[Path]:
    """As in Python, a name starts at the folder of the script that is run. It may also start at `scripts/`."""
    if name.dotted.partition(".")[0] in KNOWN and not name.level:
        return []
    if name.level:
        folders = list(importer.parents)[name.level - 1 : name.level]
    else:
        roots = (each for each in (top, *top.parents) if each.name == "scripts")
        folders = [top, *next(([root, root.parent] for root in roots), [])]
    parts = name.dotted.split(".")
    return [each.joinpath(*parts[:-1], f"{parts[-1]}.py") for each in folders] if parts[-1].isidentifier() else []
