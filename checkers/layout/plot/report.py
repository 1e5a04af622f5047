"""The floor plans of an HTML report. A plan and its notes are drawn apart, so that the page can arrange them."""

import math
import shlex
from collections.abc import Sequence
from pathlib import Path

from ....report.breakdowns import Mend, Panel, Plan
from ....report.findings import Findings
from ....report.layouts import LayoutResult
from ...run import Run
from ..judge import Judgement
from ..plane import Point2
from .building import Moved
from .drawing import Drawing, legible
from .page import plates_of
from .panels import BORDER, COLUMN, FOOT, MOST_PANELS, Plate, fault_list, legend, most_telling, moved, scale_bar
from .sheet import Sheet
from .svg import svg_of

_PHONE = (320, 640)
_SMALLEST = 10.5
_WORK, _WORK_PER_LAYOUT = 12_000, 6_000  # For a whole page, in the units of a repair.


def plans_of(run: Run, findings: Findings) -> list[Plan]:
    """As in one drawing, only so many are drawn, and those with faults come first."""
    drawn = sorted(findings.evidence_of(Judgement), key=lambda judged: not judged.diagnostics)[:MOST_PANELS]
    mends, plans = _mends(run, findings, drawn), []
    for each in drawn:
        path = each.world.layout.path
        mend, moves = mends.get(path, (None, []))
        panels = [panel_of(plate) for plate in most_telling(list(plates_of(each, moves)))]
        plans.append(Plan(run.source.name(path), each.rules.name, panels, mend))
    return plans


def _mends(run: Run, findings: Findings, drawn: Sequence[Judgement]) -> dict[Path, tuple[Mend, list[Moved]]]:
    failing = {result.file for result in findings.results if isinstance(result, LayoutResult) and not result.ok}
    layouts, mends, left = findings.evidence_of(Judgement), {}, _WORK
    for path in dict.fromkeys(each.world.layout.path for each in drawn):
        if run.source.name(path) in failing:
            from .quick_repair import mend

            judgements = {each.rules.name: each for each in layouts if each.world.layout.path == path}
            found, moves, work = mend(list(judgements.values()), run.settings.strict, min(left, _WORK_PER_LAYOUT))
            mends[path], left = (found._replace(command=_command(run, path)), moves), left - work
    return mends


def _command(run: Run, path: Path) -> str:
    words = ["me", "repair", run.source.name(path), *(f"--rules={rules}" for rules in run.settings.rules)]
    return shlex.join([*words, "--strict"] if run.settings.strict else words)


def panel_of(plate: Plate) -> Panel:
    name = legible(plate.name)
    wide, narrow = (_sheet(plate, room) for room in (None, _PHONE))
    (faults, faults_height), (key, key_height) = fault_list(plate.findings, plate.elsewhere), legend(wide.legend)
    marks = [*moved(faults, 0, 10), *moved(key, 0, 10 + faults_height)]
    notes = Drawing(f"Faults and legend of {name}", COLUMN, math.ceil(faults_height + key_height) + 14, marks)
    title = f"Floor plan of {name}"
    return Panel(plate.storey.capitalize(), _svg(title, wide), _svg(title, narrow), svg_of(notes))


def _sheet(plate: Plate, room: Point2 | None) -> Sheet:
    sheet = plate.blank(room)
    sheet.smallest = _SMALLEST
    return plate.draw(sheet)


def _svg(title: str, sheet: Sheet) -> str:
    marks = [*sheet.figures, *sheet.labels, *moved(scale_bar(sheet.scale, 170), BORDER, sheet.height)]
    return svg_of(Drawing(title, math.ceil(max(sheet.width, _PHONE[0])), math.ceil(sheet.height + FOOT), marks))
