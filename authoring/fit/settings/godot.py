"""Lighter settings for a Godot texture: `process/size_limit`, and VRAM compression."""

import re
from collections.abc import Iterator
from pathlib import Path

from ....assets.godot.sprites import has_its_pixels_read, is_drawn_by_the_pixel
from ....assets.godot.syntax import Section, parse
from ....assets.image import Image
from ....assets.library import Library
from .text import Edit, newline_of, sizes_below, with_lines, with_value

_LEAST_SIZE = 16
_COMPRESSIONS = (
    {},
    {"compress/mode": 2, "compress/high_quality": True},
    {"compress/mode": 2, "compress/high_quality": False},
)


def godot_edits(library: Library, path: Path, text: str, image: Image) -> Iterator[Edit]:
    """`image` is what the device loads now."""
    params = _params(text)
    stated = params.values if params else {}
    if "flags/mipmaps" in stated:  # Godot 3 has other keys, and would pay no heed to these.
        return
    if library.read(path, has_its_pixels_read):
        return
    limits = [] if library.read(path, is_drawn_by_the_pixel) else sizes_below(image.side, _LEAST_SIZE)
    for size in ({}, *({"process/size_limit": limit} for limit in limits)):
        for compression in _COMPRESSIONS:
            edited, words = text, []
            for key, value in (size | compression).items():
                if stated.get(key, False) != value:
                    edited = _with_param(edited, key, str(value).lower())
                    words.append(f"{key}={str(value).lower()}")
            yield Edit(edited, ", ".join(words))


def _params(text: str) -> Section | None:
    return next((section for section in reversed(parse(text)) if section.name == "params"), None)


def _with_param(text: str, key: str, value: str) -> str:
    """A new key goes before the first of its group, or else first of all: a value may run over many lines."""
    params = _params(text)
    if params is None:
        newline = newline_of(text)
        return f"{text}{newline}[params]{newline}{newline}{key}={value}{newline}"
    if key in params.lines:
        return with_value(text, params.lines[key], rf'{re.escape(key)}"?\s*=\s*', value)
    group = [line for name, line in params.lines.items() if name.partition("/")[0] == key.partition("/")[0]]
    first = min(group or params.lines.values(), default=params.line + 1)
    return with_lines(text, max(first - 1, params.line), [f"{key}={value}"])
