"""The images whose size in pixels matters to a project. Godot draws a sprite smaller if its texture is made smaller."""

import re
from contextlib import suppress
from pathlib import Path

from ...project.source import text_of
from ...report.diagnostic import InputError
from ..reading import Reading
from .document import attributes, is_document, read_document
from .project import BINARY_SUFFIXES, PROJECT, TEXT_SUFFIXES, locate, project_files, project_root
from .scripts import SCRIPT_SUFFIXES, read_script

# These stretch a texture over a surface, whatever its size.
_STRETCHES = re.compile(r"\w*Material(3D)?|Decal|\w+Light3D|Environment|VisualShaderNodeTexture|GPUParticles\w+3D")


def is_drawn_by_the_pixel(reading: Reading) -> bool:
    """Whether anything but a material names the image being read: a sprite, a tile set, a control or a script."""
    root = project_root(reading.files, reading.file.path)
    if root is None:
        return False
    images, folders = reading.library.read(root / PROJECT, _read_project)
    return reading.file.path in images or not folders.isdisjoint(reading.file.path.parents)


def _read_project(reading: Reading) -> tuple[set[Path], set[Path]]:
    """Those images, and the folders from which a script may load any."""
    images, folders = set(), set()
    for path, _ in project_files(reading):
        with suppress(InputError):  # Godot cannot load such a file either.
            if path.suffix.lower() in SCRIPT_SUFFIXES:
                named, below = reading.library.read(path, _named_by_script)
                images |= named
                folders |= {reading.file.path.parent / folder for folder in below}
            elif path.suffix.lower() in TEXT_SUFFIXES + BINARY_SUFFIXES:
                images |= reading.library.read(path, _named_by_scene)
    return images, folders


def _named_by_scene(reading: Reading) -> set[Path]:
    if not is_document(reading):
        return set()
    document, ids = read_document(reading), set()
    for section in document.sections:
        kind = attributes(document.heading if section.name == "resource" else section).text("type")
        if not _STRETCHES.fullmatch(kind):
            ids |= {reference.id for reference in section.references if reference.kind == "ExtResource"}
    return {link.path for link in document.links if link.path and link.id in ids}


def _named_by_script(reading: Reading) -> tuple[set[Path], set[str]]:
    """A path that is put together at run time, as `"res://icons/%s.png"` is, stands for its whole folder."""
    text = text_of(reading.file.blob.peek(0, reading.file.blob.length))
    named, folders = {link.path for link in read_script(reading, text).links if link.path}, set()
    for written in re.findall(r"""["'](res://[^"'\n]+)""", text):
        if path := locate(reading, written):
            named.add(path)
        elif folder := re.split(r"[%{]", written.removeprefix("res://"))[0].rpartition("/")[0]:
            folders.add(folder)
    return named, folders
