"""MTL files: which images each material maps."""

import re
from pathlib import Path

from ...project.source import Source
from ..fault import Fault, malformed, printable
from ..files import File
from ..reading import Reading
from .text import spellings, statements

_MAPS_WITHOUT_PREFIX = ("bump", "decal", "disp", "norm", "refl")
_NUMBER = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
_OPTION = re.compile(
    rf"-(?:[ost]|mm)(?:\s+{_NUMBER}(?=\s|$)){{1,3}}\s*"
    r"|-(?:blendu|blendv|bm|boost|cc|clamp|colorspace|imfchan|texres|type)\s+\S+\s*"
)


def read_libraries(reading: Reading, written: str, line: int) -> dict[str, list[File]]:
    """The materials of one `mtllib` statement, which holds several names or one name with spaces."""
    folder = reading.file.path.parent
    names = [written]
    if not reading.files.find(folder, spellings(written)):
        names = re.split(r"(?<=\.mtl)\s+|(?<=\.mtl\")\s+", written, flags=re.IGNORECASE)
    materials: dict[str, list[File]] = {}
    for name in dict.fromkeys(names):
        library = reading.side_file(folder, spellings(name), line)
        try:
            materials = _read_library(reading, library) | materials  # The first definition wins.
        except Fault as fault:
            raise fault.through(f"names {printable(library.name)}", line) from fault
    return materials


def _read_library(reading: Reading, library: File) -> dict[str, list[File]]:
    return {
        material: [reading.side_file(library.path.parent, spellings(name), line) for name, line in maps]
        for material, maps in reading.files.parsed(library, _parse).items()
    }


def _parse(source: Source, path: Path) -> dict[str, list[tuple[str, int]]]:
    """The file names that each material maps, with their lines."""
    materials: dict[str, list[tuple[str, int]]] = {}
    maps: list[tuple[str, int]] = []
    for line, keyword, rest in statements(source, path):
        keyword = keyword.lower()
        if keyword == "newmtl":
            maps = materials.setdefault(rest, [])
        elif rest and keyword != "map_aat" and (keyword.startswith("map_") or keyword in _MAPS_WITHOUT_PREFIX):
            maps.append((_file_name(rest, line), line))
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
