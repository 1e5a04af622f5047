"""The images whose very pixels matter to a project. Godot draws a sprite smaller if its texture is made smaller."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...project.source import text_of
from ...report.diagnostic import InputError
from ..reading import Reading
from .document import attributes, is_document, read_document
from .project import BINARY_SUFFIXES, PROJECT, TEXT_SUFFIXES, locate, project_files, project_root
from .scripts import SCRIPT_SUFFIXES, read_script

# These stretch a texture over a surface, whatever its size.
_STRETCHES = re.compile(r"\w*Material(3D)?|Decal|\w+Light3D|Environment|VisualShaderNodeTexture|GPUParticles\w+3D")
_READS_PIXELS = re.compile(r"\b(get_image|GetImage)\s*\(")
_CURSOR = re.compile(r'^mouse_cursor/custom_image\s*=\s*"([^"\n]+)"', re.MULTILINE)


class _Uses(NamedTuple):
    """Images, and folders from which a script may load any."""

    sized: set[Path]
    read: set[Path]


def is_drawn_by_the_pixel(reading: Reading) -> bool:
    """Whether anything but a material names the image being read: a sprite, a tile set, a control or a script."""
    return _is_among(reading.file.path, _uses(reading).sized)


def has_its_pixels_read(reading: Reading) -> bool:
    """Whether it is the cursor, or a script that names it asks a texture for its image. Those must be uncompressed."""
    return _is_among(reading.file.path, _uses(reading).read)


def _is_among(path: Path, places: set[Path]) -> bool:
    return not places.isdisjoint((path, *path.parents))


def _uses(reading: Reading) -> _Uses:
    root = project_root(reading.files, reading.file.path)
    return reading.library.read(root / PROJECT, _read_project) if root else _Uses(set(), set())


def _read_project(reading: Reading) -> _Uses:
    cursors = (locate(reading, written) for written in _CURSOR.findall(_text(reading)))
    uses = _Uses(set(), set(filter(None, cursors)))
    for path, _ in project_files(reading):
        with suppress(InputError):  # Godot cannot load such a file either.
            if path.suffix.lower() in SCRIPT_SUFFIXES:
                named, below, reads_pixels = reading.library.read(path, _named_by_script)
                places = named | {reading.file.path.parent / folder for folder in below}
                uses.sized.update(places)
                if reads_pixels:
                    uses.read.update(places)
            elif path.suffix.lower() in TEXT_SUFFIXES + BINARY_SUFFIXES:
                uses.sized.update(reading.library.read(path, _named_by_scene))
    return uses


def _text(reading: Reading) -> str:
    return text_of(reading.file.blob.peek(0, reading.file.blob.length))


def _named_by_scene(reading: Reading) -> set[Path]:
    if not is_document(reading):
        return set()
    document, ids = read_document(reading), set()
    for section in document.sections:
        kind = attributes(document.heading if section.name == "resource" else section).text("type")
        if not _STRETCHES.fullmatch(kind):
            ids |= {reference.id for reference in section.references if reference.kind == "ExtResource"}
    return {link.path for link in document.links if link.path and link.id in ids}


def _named_by_script(reading: Reading) -> tuple[set[Path], set[str], bool]:
    """A path that is put together at run time, as `"res://icons/%s.png"` is, stands for its whole folder."""
    text = _text(reading)
    named, folders = {link.path for link in read_script(reading, text).links if link.path}, set()
    for written in re.findall(r"""["'](res://[^"'\n]+)""", text):
        if path := locate(reading, written):
            named.add(path)
        elif folder := re.split(r"[%{]", written.removeprefix("res://"))[0].rpartition("/")[0]:
            folders.add(folder)
    return named, folders, bool(_READS_PIXELS.search(text))
