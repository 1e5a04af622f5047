"""A gate: game logic to run, and what must be true of each run. Reading one runs nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ..project.source import DiskSource, Source, absolute
from ..report.diagnostic import Diagnostic, InputError, Place
from ..report.words import suggestion
from .catalog import Spec
from .document import Items, Table, as_typed, read_text, words
from .gate_language import Expression, read_expression
from .input_script import checked_lines, read_input_script
from .rules import INVALID, TOO_LARGE, UNKNOWN_NAME

MOST_POINTS = 1024
_DOUBLING = (0, 1, 2, 4, 8, 16, 32)
_SUBJECTS = ("python", "command", "package")
_FOR_PACKAGES = ("target", "scene", "script", "steps")


class Point(NamedTuple):
    seed: int
    shifts: tuple[tuple[str, int], ...] = ()

    @property
    def label(self) -> str:
        """As `--point` takes it."""
        return ",".join(f"{name}={value}" for name, value in (("seed", self.seed), *self.shifts))

    def as_json(self) -> dict[str, Any]:
        """As a variant is told it."""
        return {"seed": self.seed, "shifts": dict(self.shifts)}


@dataclass(frozen=True)
class Axis:
    """The points at which a variant is run."""

    seeds: tuple[int, ...]
    shifts: Mapping[str, tuple[int, ...]]
    sweep: tuple[int, ...]
    place: Place

    @property
    def kind(self) -> Literal["seeds", "shifts"]:
        return "shifts" if self.shifts else "seeds"

    @property
    def points(self) -> list[Point]:
        combinations = list(product(*([(name, value) for value in values] for name, values in self.shifts.items())))
        return [Point(seed, shifts) for seed in self.seeds for shifts in combinations]

    @property
    def amplitude(self) -> int:
        """The number of seeds, or the largest shift."""
        return max((abs(value) for values in self.shifts.values() for value in values), default=len(self.seeds))

    @property
    def amplitudes(self) -> list[int]:
        """Those of a sweep."""
        return sorted(each for each in {*self.sweep, self.amplitude} if each or self.shifts)

    def scaled(self, amplitude: int) -> "Axis":
        """Seeds go on upward from the largest. Shifts keep their proportions, and round away from zero."""
        if not self.shifts:
            further = ((max(self.seeds) + 1 + n) % (1 << 32) for n in range(amplitude))
            return replace(self, seeds=tuple(dict.fromkeys((*self.seeds, *further)))[:amplitude])
        largest = self.amplitude or 1

        def stretched(shift: int) -> int:
            return -(-shift * amplitude // largest) if shift > 0 else shift * amplitude // largest

        shifts = {name: tuple(dict.fromkeys(map(stretched, values))) for name, values in self.shifts.items()}
        return replace(self, shifts=shifts)


def read_axis(table: Table, place: Place) -> Axis:
    if ("seeds" in table) == ("shifts" in table):
        raise INVALID.error(place, "an axis has either `seeds` or `shifts`", help="For both, write two variants.")
    if "seeds" in table and "seed" in table:
        raise INVALID.error(table.key_place("seed"), "`seed` goes with `shifts`, not with `seeds`")
    shifts, seeds = table.get("shifts", {}), table.get("seeds", [table.get("seed", 0)])
    if "seed" in shifts:
        raise INVALID.error(shifts.key_place("seed"), "a shift cannot be named `seed`", help="Put it beside `shifts`.")
    size = prod(min(len(values), MOST_POINTS + 1) for values in shifts.values())
    if size * (len(seeds) if isinstance(seeds, list) else seeds) > MOST_POINTS:
        advice = "Every combination of shifts is a point. Name fewer." if shifts else "Run fewer seeds."
        raise TOO_LARGE.error(place, f"an axis may have {MOST_POINTS:,} points, and this has more", help=advice)
    return Axis(
        _distinct(seeds) if isinstance(seeds, list) else tuple(range(int(seeds))),
        {name: _distinct(values) for name, values in shifts.items()},
        tuple(map(int, table.get("sweep", _DOUBLING))),
        place,
    )


def _distinct(values: Sequence[int]) -> tuple[int, ...]:
    for index, value in enumerate(values):
        if isinstance(values, Items) and value in values[:index]:
            raise INVALID.error(values.place(index), f"{value} is listed twice", help="Keep one of the two.")
    return tuple(map(int, values))


class Function(NamedTuple):
    file: Path
    name: str


class Command(NamedTuple):
    arguments: tuple[str, ...]


class Play(NamedTuple):
    package: Path
    target: str | None
    scene: str | None
    steps: int
    table: Table  # The variant's, for `read_script`.


@dataclass(frozen=True)
class Variant:
    name: str
    subject: Function | Command | Play
    axis: Axis
    fields: tuple[str, ...]
    invariants: tuple[Expression, ...]
    terminal: Expression
    outcome: tuple[Expression, ...]  # Empty for the whole snapshot.
    timeout: float
    place: Place
    fields_place: Place


@dataclass(frozen=True)
class Gate:
    name: str
    path: Path
    root: Path
    variants: tuple[Variant, ...]


def read_gate(spec: Spec, source: Source | None = None, *, script_files: bool = True) -> Gate:
    """Raises `InputError`, with a fault of each variant that has one.

    `source` holds its script files, which are checked too unless `script_files` is false.
    """
    root, rows = spec.root or spec.path.parent, spec.table["variants"]
    variants: list[Variant] = []
    faults: list[Diagnostic] = []
    for name, table in rows.items():
        try:
            variants.append(_variant(name, table, rows.key_place(name), root))
            if "package" in table and (script_files or not isinstance(table.get("script"), str)):
                read_script(table, root, source or DiskSource(root))
        except InputError as error:
            faults += error.diagnostics
    if faults:
        raise InputError(*faults)
    return Gate(spec.name, spec.path, root, tuple(variants))


def _variant(name: str, table: Table, place: Place, root: Path) -> Variant:
    if sum(key in table for key in _SUBJECTS) != 1:
        raise INVALID.error(place, f"`{name}` needs exactly one of `python`, `command` and `package`")
    for key in _FOR_PACKAGES:
        if key in table and "package" not in table:
            raise INVALID.error(table.key_place(key), f"`{key}` is only for a variant with a `package`")
    fields = tuple(dict.fromkeys(word.text for word in words(table, "fields")))

    def expressions(key: str) -> tuple[Expression, ...]:
        return tuple(read_expression(word.text, fields, word.place) for word in words(table, key))

    return Variant(
        name,
        _subject(table, root),
        read_axis(table["axis"], table.key_place("axis")),
        fields,
        expressions("invariants"),
        expressions("terminal")[0],
        expressions("outcome"),
        float(table.get("timeout", 30)),
        place,
        table.key_place("fields"),
    )


def _subject(table: Table, root: Path) -> Function | Command | Play:
    if "command" in table:
        return Command(tuple(map(as_typed, table["command"])))
    if "python" in table:
        file, _, function = table["python"].rpartition(":")
        return Function(_path(root, file), function)
    package, steps = _path(root, as_typed(table["package"])), int(table.get("steps", 3600))
    return Play(package, _optional(table, "target"), _optional(table, "scene"), steps, table)


def read_script(table: Table, root: Path, source: Source) -> list[Table]:
    """The lines of the input script of the variant with this table. Raises `InputError`."""
    given = table.get("script") or Items()
    script = (
        read_input_script(read_text(source, _path(root, given))) if isinstance(given, str) else checked_lines(given)
    )
    movable = {line["name"] + part for line in script if "name" in line for part in ("", ".hold")}
    for name in (shifts := table["axis"].get("shifts", {})):
        if name not in movable:
            advice = suggestion(name, movable) if movable else "Give a press of the `script` this `name`."
            raise UNKNOWN_NAME.error(shifts.key_place(name), f"no press is named `{name}`", help=advice)
    return script


def _optional(table: Table, key: str) -> str | None:
    return as_typed(table[key]) if key in table else None


def _path(root: Path, text: str) -> Path:
    return absolute(root, text.replace("\\", "/"))
