"""A level: the files that it is made of, its points and gates, and the routes that must be open."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..report.diagnostic import Diagnostic, InputError, Place
from ..report.words import suggestion
from .catalog import Spec
from .document import Table, Word, place_of, words
from .layout import Agents
from .rules import INVALID, UNKNOWN_NAME


@dataclass(frozen=True)
class PointSpec:
    place: Place
    node: Word | None
    at: tuple[float, float, float] | None
    tolerance: float | None


@dataclass(frozen=True)
class GateSpec:
    place: Place
    node: Word
    needs: Sequence[Word]


@dataclass(frozen=True)
class Pathway:
    place: Place
    start: Word
    end: Word
    agents: Agents


@dataclass(frozen=True)
class Level:
    name: str
    path: Path
    root: Path | None
    table: Table
    geometry: Sequence[Word]
    ignore: Sequence[Word]
    points: Mapping[str, PointSpec]
    entry: Word | None
    exits: Sequence[Word]
    gates: Mapping[str, GateSpec]
    is_sealed: bool
    pathways: Sequence[Pathway]


def read_level(spec: Spec) -> Level:
    table = spec.table
    points, gates = table.get("points", {}), table.get("gates", {})
    level = Level(
        name=spec.name,
        path=spec.path,
        root=spec.root,
        table=table,
        geometry=words(table, "geometry"),
        ignore=words(table, "ignore"),
        points={name: _point(points.key_place(name), point) for name, point in points.items()},
        entry=next(iter(words(table, "entry")), None),
        exits=words(table, "exits"),
        gates={n: GateSpec(gates.key_place(n), words(g, "node")[0], words(g, "needs")) for n, g in gates.items()},
        is_sealed=table.get("sealed", False),
        pathways=[_pathway(pathway) for pathway in table.get("pathways", ())],
    )
    if faults := list(_faults(level)):
        raise InputError(*faults)
    return level


def _point(place: Place, table: Table) -> PointSpec:
    at = (float(table["at"][0]), float(table["at"][1]), float(table["at"][2])) if "at" in table else None
    return PointSpec(place, next(iter(words(table, "node")), None), at, table.get("tolerance"))


def _pathway(table: Table) -> Pathway:
    agents = frozenset(word.text for word in words(table, "agents")) if "agents" in table else None
    return Pathway(place_of(table.span), words(table, "from")[0], words(table, "to")[0], agents)


def _faults(level: Level) -> Iterator[Diagnostic]:
    if not level.geometry:
        yield INVALID.at(level.table.place("geometry"), "`geometry` names no file")
    for name, point in level.points.items():
        if (point.node is None) == (point.at is None):
            yield INVALID.at(point.place, f"the point `{name}` needs either `node` or `at`")
    named = [
        *filter(None, [level.entry]),
        *level.exits,
        *(word for gate in level.gates.values() for word in gate.needs),
    ]
    for word in (*named, *(end for pathway in level.pathways for end in (pathway.start, pathway.end))):
        if word.text not in level.points:
            advice = suggestion(word.text, level.points) if level.points else "List it under `points`."
            yield UNKNOWN_NAME.at(word.place, f"no point is named `{word.text}`", subjects=[word.text], help=advice)
    for key in ("exits", "gates", "sealed") if level.entry is None else ():
        if level.table.get(key) and not (key == "sealed" and level.pathways):
            advice = "Name the point where the agent starts: `entry: start`."
            yield INVALID.at(level.table.key_place(key), f"`{key}` means nothing without an `entry`", help=advice)
