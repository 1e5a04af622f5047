"""The two ways from a house to a layout, as YAML that people can read and edit: one entry a line."""

import json
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ....project.conversion import Job, Notes
from ....project.outputs import LAYOUT, Output, check_together
from ....project.rules import WHICH, WRITTEN
from ....report.diagnostic import Diagnostic, InputError, Place
from ....report.words import counted, listed
from . import procthor, sweethome
from .build import build_layout
from .json_tree import Value, read_json
from .model import House, Names
from .procthor import Sizes

_COUNTED = ("room", "door", "window", "placement")
_PLAIN = re.compile(r"(?!(?:true|false|null|yes|no|on|off|y|n)$)[^\W\d_][\w-]*", re.IGNORECASE)
_DECIMALS = {"rotation": 5}
_WIDTH = 120


def from_procthor(job: Job) -> Iterator[Diagnostic]:
    file = read_json(job.source, job.given)
    houses = file.items() if isinstance(file.raw, list) else [file]
    chosen = _chosen(job, len(houses))
    sizes = Sizes(read_json(job.source, job.sizes) if job.sizes else Value({}, ""))
    if len(houses) == 1:
        yield from _convert(job, partial(procthor.read_house, houses[0], sizes), job.given.name, _output(job, job.stem))
        return
    outputs = {number: _output(job, f"{job.stem}-{number:0{len(str(len(houses)))}}") for number in chosen}
    check_together(outputs.values())
    for number, output in outputs.items():
        read = partial(procthor.read_house, houses[number - 1], sizes)
        yield from _convert(job, read, f"house {number} of {job.given.name}", output)


def from_sweethome(job: Job) -> Iterator[Diagnostic]:
    _chosen(job, 1)
    if job.sizes:
        raise WHICH.error(job.place, "`--sizes` has no use here: Sweet Home 3D files hold their own sizes")
    read = partial(sweethome.read_house, sweethome.read_home(job))
    return _convert(job, read, job.given.name, _output(job, job.stem))


def _chosen(job: Job, count: int) -> range:
    holds = f"{job.place.file} holds {counted(count, 'house')}"
    if job.house is not None:
        if not 1 <= job.house <= count:
            raise WHICH.error(job.place, f"{holds}, so there is no house {job.house}", help="They count from 1.")
        return range(job.house, job.house + 1)
    if count == 0 or (count > 1 and not job.into_folder):
        advice = "Choose one with `--house N`, or write them all to a folder, such as `houses/`."
        raise WHICH.error(job.place, holds, help=advice if count else None)
    return range(1, count + 1)


def _output(job: Job, stem: str) -> Output:
    return job.output(job.wanted / f"{stem}.yaml" if job.into_folder else job.wanted, LAYOUT)


def _convert(job: Job, read: Callable[[Names, Notes], House], origin: str, output: Output) -> Iterator[Diagnostic]:
    """A bad house is reported, and does not stop the others."""
    names, notes, written = Names(), Notes(), Place(output.name)
    try:
        layout = build_layout(read(names, notes), names, notes)
        output.write(spec_text("layout", layout, origin))
    except InputError as error:
        yield from (replace(found, _place=found._place or job.place) for found in error.diagnostics)
        return
    counts = {noun: len(layout[f"{noun}s"]) for noun in _COUNTED}
    message = f"wrote {listed([counted(count, noun) for noun, count in counts.items()])} from {origin}"
    yield from notes.diagnostics(written)
    yield WRITTEN.at(written, message, subjects=[written.file], data={f"{noun}s": n for noun, n in counts.items()})


def spec_text(kind: str, spec: Mapping[str, Any], origin: str, decimals: int = 3) -> str:
    origin = "".join(letter if letter.isprintable() else "?" for letter in origin)
    lines = [f"# Converted from {origin} by `me convert`.", f"kind: {kind}", "version: 1"]
    for key, section in spec.items():
        if section and key in ("geometry", "rules", "entry"):
            lines.append(f"{key}: {_flow(section, decimals)}")
        elif section:
            lines += ["", f"{key}:", *(line for entry in _entries(section, decimals) for line in entry)]
    return "\n".join(lines) + "\n"


def _entries(section: Any, decimals: int) -> Iterator[list[str]]:
    if isinstance(section, list):
        yield from ([f"  - {_flow(entry, decimals)}"] for entry in section)
        return
    for name, entry in section.items():
        line = f"  {_flow(name)}: {_flow(entry, decimals)}"
        yield _folded(line) if "floor" in entry else [line]


def _folded(line: str) -> list[str]:
    """A long floor, broken between its corners."""
    glued = re.sub(r"(?<!\],) ", "\0", line)
    parts = textwrap.wrap(glued, _WIDTH, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False)
    return [part.replace("\0", " ") for part in parts]


def _flow(value: Any, decimals: int = 3) -> str:
    if isinstance(value, Mapping):
        pairs = (
            f"{key}: {_flow(part, _DECIMALS.get(key, decimals))}" for key, part in value.items() if part is not None
        )
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(_flow(part, decimals) for part in value) + "]"
    if isinstance(value, str | bool):
        return value if isinstance(value, str) and _PLAIN.fullmatch(value) else json.dumps(value, ensure_ascii=False)
    return f"{round(value, decimals) + 0.0:.{decimals}f}".rstrip("0").rstrip(".")
