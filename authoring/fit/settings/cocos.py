"""Lighter settings for a Cocos Creator image: each of the project's compression presets. It has no limit on size."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ....assets.cocos.project import Compression, Preset, compression_of
from ....assets.images.channels import has_alpha
from ....assets.library import Library
from ....assets.reading import Reading
from .text import Edit, newline_of

_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    start: int  # Of its value.
    end: int


def cocos_edits(library: Library, path: Path, text: str) -> Iterator[Edit]:
    compression, is_transparent = library.read(path, _read_choices)
    for name, preset in compression.presets.items():
        if _keeps_alpha(preset) or not is_transparent:
            edited = _with_member(text, ("userData", "compressSettings", "useCompressTexture"), True)
            edited = _with_member(edited, ("userData", "compressSettings", "presetId"), name)
            yield Edit(edited, f"useCompressTexture, with the preset {preset.name or name}")


def _read_choices(reading: Reading) -> tuple[Compression, bool]:
    path = reading.file.path
    header = reading.library.model(path).textures[0].header
    return compression_of(reading, path), has_alpha(header, reading.file.blob)


def _keeps_alpha(preset: Preset) -> bool:
    """PVRTC's own alpha does not count, since we cannot measure what it loses."""
    formats = [name for names in (*preset.options.values(), *preset.overwrite.values()) for name in names]
    return not any(name == "jpg" or name.endswith(("_rgb", "bits_rgba")) for name in formats)


def _with_member(text: str, keys: Sequence[str], value: Any, start: int | None = None) -> str:
    """`start` is where the object opens that has, or gets, the first of `keys`."""
    start = text.index("{") if start is None else start
    members, close = _members(text, start)
    key, *deeper = keys
    if deeper and key in members and text[members[key].start] == "{":
        return _with_member(text, deeper, value, members[key].start)
    for name in reversed(deeper):
        value = {name: value}
    step = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else None  # None in a file of one line.
    outer = "" if step is None else newline_of(text) + _indent(text, start)
    inner = outer + (step or "")
    written = json.dumps(value, indent=step, ensure_ascii=False).replace("\n", inner)
    if key in members:
        return text[: members[key].start] + written + text[members[key].end :]
    if not members:
        return f'{text[: start + 1]}{inner}"{key}": {written}{outer}{text[close:]}'
    end = max(member.end for member in members.values())
    return f'{text[:end]},{inner}"{key}": {written}{text[end:]}'


def _indent(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _members(text: str, start: int) -> tuple[dict[str, _Member], int]:
    """Of the object that opens at `start`, and where it closes."""

    def next_token(at: int) -> int:
        return found.end() if (found := _BETWEEN.match(text, at)) else at

    members, at = {}, next_token(start + 1)
    while text[at] != "}":
        key, key_end = _DECODER.raw_decode(text, at)
        value_start = next_token(key_end)
        members[key] = _Member(value_start, _DECODER.raw_decode(text, value_start)[1])
        at = next_token(members[key].end)
    return members, at
