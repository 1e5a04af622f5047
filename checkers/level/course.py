"""A level with its files read: its solids, and where its points and gates are."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ...assets.model import Model
from ...report.diagnostic import InputError, Place
from ...report.findings import Findings
from ...scene.level.scenery import Scenery
from ...scene.level.solids import Solids
from ...specs.document import Word
from ...specs.level import Level
from ...specs.rules import INVALID
from ..content.files import expand
from ..run import Run
from .causes import Point

MOST_ROUTES = 10_000


class Spot(NamedTuple):
    """A point of the spec, or one of the nodes that it matches."""

    name: str
    at: Point
    tolerance: float | None
    place: Place


class Gate(NamedTuple):
    owners: frozenset[int]
    needs: Sequence[Spot]


@dataclass(frozen=True, eq=False)
class Course:
    level: Level
    files: Sequence[Path]
    scenery: Scenery
    solids: Solids  # With the gates, and without the nodes that are points.
    spots: Mapping[str, Sequence[Spot]]
    gates: Mapping[str, Gate]

    def named(self, words: Iterable[Word | None]) -> list[Spot]:
        return [spot for word in words if word for spot in self.spots[word.text]]


def course_of(run: Run, level: Level, is_past: bool = False) -> Course:
    """Raises `InputError`. In the past, a file or a node need not have been there."""
    files, findings = expand(run, level.root or run.source.cwd, level.geometry)
    if findings.diagnostics and not (is_past and files):
        raise InputError(*findings.diagnostics)
    nodes = [point.node for point in level.points.values() if point.node]
    gated = [gate.node for gate in level.gates.values()]
    scenery = Scenery(run.library, files, level.ignore, gated, nodes, with_walls)
    findings = Findings()
    for glob in level.ignore:
        with findings.guard():
            scenery.require(glob)
    spots: dict[str, list[Spot]] = {name: [] for name in level.points}
    passable, gates = set[int](), {}
    for name, point in level.points.items():
        with findings.guard():
            markers = scenery.points(point.node) if point.node else []
            passable.update(*(marker.owners for marker in markers))
            is_group = len(markers) > 1 or bool(point.node and set(point.node.text) & set("*?"))
            places = {f"{name}/{marker.name}" if is_group else name: marker.at for marker in markers}
            spots[name] = [
                Spot(n, at, point.tolerance, point.place) for n, at in (places or {name: point.at}).items() if at
            ]
    for name, gate in level.gates.items():
        with findings.guard():
            owners = frozenset[int]().union(*(marker.owners for marker in scenery.matching(gate.node)))
            if not owners:
                message = f"the gate `{name}` is in the way of nothing, because `{gate.node.text}` has no solid part"
                raise INVALID.error(gate.node.place, message, help="Name the node that has its mesh or collider.")
            gates[name] = Gate(owners, [spot for word in gate.needs for spot in spots[word.text]])
    if findings.diagnostics and not is_past:
        raise InputError(*findings.diagnostics)
    if sum(len(spots[each.start.text]) * len(spots[each.end.text]) for each in level.pathways) > MOST_ROUTES:
        message = f"the pathways of {level.name} come to more than {MOST_ROUTES:,} routes"
        raise INVALID.error(level.table.key_place("pathways"), message, help="Start them from one point.")
    solids = scenery.solids.without(passable.difference(*(gate.owners for gate in gates.values())))
    return Course(level, files, scenery, solids, spots, gates)


def with_walls(model: Model) -> Model:
    if model.role != "layout":
        return model
    from .buildings import built  # It brings the geometry of layouts.

    return built(model, model.source)
