"""`me repair`, from a file to a report."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ....project.editing import editing
from ....project.source import OverlaySource, encoding_of
from ....project.unified_diff import unified_diff
from ....report.diagnostic import Diagnostic, InputError, Place
from ....report.findings import Findings
from ....report.layouts import RepairResult
from ....report.model import Report
from ....report.words import counted, listed
from ....specs.catalog import Spec
from ....specs.document import decode
from ....specs.edit import KeyPath, edited
from ....specs.layout import Placement
from ....specs.rules import INVALID
from ...rules import WRITTEN
from ...run import Run
from ..check import check_layout, load_layout
from .fit import Oversize, oversized
from .placing import misfits, polished
from .rules import CHANGED, IMPOSSIBLE, NOT_FOUND, PROPOSED
from .search import Search, beyond_repair
from .trials import Trial, Workshop, moves_of


class Repaired(NamedTuple):
    data: bytes  # The whole file.


def repair(run: Run, path: Path, should_write: bool = False) -> Report:
    return run.report_of(repair_findings(run, path, should_write))


def repair_findings(run: Run, path: Path, should_write: bool = False) -> Findings:
    """A repair that was found is in the evidence."""
    findings = Findings()
    with findings.guard():
        spec, name = run.catalog.load(path), run.source.name(path)
        if spec.kind != "layout":
            raise INVALID.error(spec.table.place("kind"), f"{name} is a {spec.kind}, and only a layout can be repaired")
        findings += _repair(run, spec, name, should_write)
    return findings


def _repair(run: Run, spec: Spec, name: str, should_write: bool) -> Findings:
    before = run.source.read(spec.path)
    shop = Workshop(*load_layout(run, spec), run.settings.strict)
    start = shop.trial({})
    if not start.faults:
        remarks = [found for judgement in start.judgements for found in judgement.diagnostics]
        return Findings(remarks, [RepairResult(spec.name, name, "passes")])
    if too_large := list(oversized(shop, start)):
        faults = [*(each.fault for each in too_large), *(_cannot_fit(shop, each, name) for each in too_large)]
        return Findings(faults, [RepairResult(spec.name, name, "none")])
    if built_in := beyond_repair(shop):
        message = f"no move can repair {name}: {counted(len(built_in), 'fault')} would remain wherever things stood"
        advice = "The cause is the building itself, or objects that are `fixed`."
        faults = [*built_in, IMPOSSIBLE.at(Place(name), message, help=advice)]
        return Findings(faults, [RepairResult(spec.name, name, "none")])
    if not (found := Search(shop, start).run()):
        faults = [*(fault.diagnostic for fault in start.faults.values()), _not_found(shop, start, name)]
        return Findings(faults, [RepairResult(spec.name, name, "none")])

    found = polished(shop, found)
    (mark, encoding), text = encoding_of(before), decode(before, name)
    new_text = edited(text, dict(_changes(shop, found)))
    after = mark + new_text.encode(encoding)
    findings, moves = Findings(_warnings_of(run, spec.path, after)), tuple(moves_of(shop, found))
    findings.evidence.append(Repaired(after))
    if should_write:
        with findings.guard(), editing(spec.path, name) as file:
            if file.old != before:
                raise CHANGED.error(Place(name), f"{name} changed during the repair, and was left alone")
            file.write(after)
            findings.diagnostics.append(WRITTEN.at(Place(name), f"wrote {name}", subjects=[name]))
    else:
        message = f"{name} fails as it stands, and passes after {counted(len(moves), 'move')}"
        findings.diagnostics.append(PROPOSED.at(Place(name), message, help="Add `--write` to change the file."))
    status = "proposed" if findings.fails(run.settings.strict) else "written"
    bom = mark.decode() if encoding == "utf-8" else ""
    diff = unified_diff(name, bom + text.content, bom + new_text)
    findings.results.append(RepairResult(spec.name, name, status, moves, diff))
    return findings


def _cannot_fit(shop: Workshop, found: Oversize, name: str) -> Diagnostic:
    place, message = shop.world.bodies[found.name].spec.place, f"no move can repair {name}: {found.cause}"
    return IMPOSSIBLE.at(place, message, subjects=[found.name], help="Make it smaller, or give it a larger room.")


def _not_found(shop: Workshop, start: Trial, name: str) -> Diagnostic:
    names = misfits(shop, start)
    cause = f": even with nothing else movable in the room, no place suits {listed([f'`{n}`' for n in names])}"
    return NOT_FOUND.at(Place(name), f"no repair was found for {name}{cause if names else ''}", subjects=names)


def _changes(shop: Workshop, trial: Trial) -> Iterator[tuple[KeyPath, object]]:
    for name, pose in trial.poses.items():
        node = shop.world.layout.nodes[name]
        for key in ("position", "yaw", "rotation", "matrix"):
            if getattr(pose, key) != getattr(node.transform, key):
                yield ("placements" if isinstance(node, Placement) else "groups", name, key), getattr(pose, key)


def _warnings_of(run: Run, path: Path, content: bytes) -> list[Diagnostic]:
    """Checks the new text from the start, as `me check` would. An error ends the repair."""
    fresh = Run(OverlaySource(run.source, {path: content}), run.settings)
    findings = check_layout(fresh, fresh.catalog.load(path))
    if findings.fails(run.settings.strict):
        name = run.source.name(path)
        message = f"no repair was found for {name}: the only one tried fails once it is written out"
        raise InputError(NOT_FOUND.at(Place(name), message, help=findings.diagnostics[0].message))
    return findings.diagnostics
