"""MTL files: what each material states, and which images it maps."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...project.source import Source
from ..fault import Fault, malformed, printable
from ..files import File
from ..gaps import IMAGE
from ..reading import Reading
from ..rules import MISSING_FILE
from .text import spellings, statements

_MAPS_WITHOUT_PREFIX = ("bump", "decal", "disp", "norm", "refl")
_NUMBER = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
_OPTION = re.compile(
    rf"-(?:[ost]|mm)(?:\s+{_NUMBER}(?=\s|$)){{1,3}}\s*"
    r"|-(?:blendu|blendv|bm|boost|cc|clamp|colorspace|imfchan|texres|type)\s+\S+\s*"
)


class Map(NamedTuple):
    keyword: str  # In lower case, like the keys of `Definition.values`.
    file: File
    options: str


class Definition(NamedTuple):
    maps: list[Map]
    values: dict[str, str]  # The rest of each other statement.


_Written = tuple[list[tuple[str, str, int]], dict[str, str]]  # Each map is its keyword, its arguments and its line.


def read_libraries(reading: Reading, written: str, line: int) -> dict[str, Definition]:
    """The materials of one `mtllib` statement, which holds several names or one name with spaces."""
    folder = reading.file.path.parent
    names = [written]
    if not reading.files.find(folder, spellings(written)):
        names = re.split(r"(?<=\.mtl)\s+|(?<=\.mtl\")\s+", written, flags=re.IGNORECASE)
    materials: dict[str, Definition] = {}
    for name in dict.fromkeys(names):
        try:
            materials = _read_library(reading, reading.side_file(folder, spellings(name), line), line) | materials
        except Fault as fault:
            # Most OBJ files that are passed around have lost theirs, and every importer draws them without.
            is_lost = fault.rule is MISSING_FILE and "letter case" not in fault.help
            reading.flaw(fault, IMAGE, "warning" if is_lost else None)
    return materials  # The first definition has won.


def _read_library(reading: Reading, library: File, named_at: int) -> dict[str, Definition]:
    def told(fault: Fault) -> Fault:
        fault.side_file = fault.side_file or library.name
        return fault.through(f"names {printable(library.name)}", named_at)

    def found(maps: list[tuple[str, str, int]]) -> Iterator[Map]:
        for keyword, arguments, line in maps:
            try:
                name = _file_name(arguments, line)
                file = reading.side_file(library.path.parent, spellings(name), line)
            except Fault as fault:
                reading.flaw(told(fault), IMAGE)
            else:
                yield Map(keyword, file, "".join(arguments.rsplit(name, 1)))

    try:
        written = reading.files.parsed(library, _parse)
    except Fault as fault:
        raise told(fault) from fault
    return {material: Definition(list(found(maps)), values) for material, (maps, values) in written.items()}


def _parse(source: Source, path: Path) -> dict[str, _Written]:
    materials: dict[str, _Written] = {}
    maps, values = [], {}
    for line, keyword, rest in statements(source, path):
        keyword = keyword.lower()
        if keyword == "newmtl":
            maps, values = materials.setdefault(rest, ([], {}))
        elif rest and keyword != "map_aat" and (keyword.startswith("map_") or keyword in _MAPS_WITHOUT_PREFIX):
            maps.append((keyword, rest, line))
        elif rest:
            values[keyword] = rest
    return materials


def _file_name(arguments: str, line: int) -> str:
    """What is left without the options, which some exporters put after the name."""
    start = 0
    while option := _OPTION.match(arguments, start):
        start = option.end()
    if start == len(arguments):
        raise malformed("a map has options but no file name", line)
    trailing = _OPTION.search(arguments, start)
    if trailing and trailing.end() == len(arguments) and arguments[trailing.start() - 1].isspace():
        return arguments[start : trailing.start()].rstrip()
    return arguments[start:]
