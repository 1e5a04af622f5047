"""`me check --plot`, and the plans of an HTML report. Drawing loads heavy libraries, so they are imported late."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..project.outputs import FLOOR_PLAN, OVERLAY
from ..project.rules import CANNOT_WRITE
from ..project.source import Source
from ..report.diagnostic import Diagnostic, Place
from ..report.findings import Findings
from .outputs import write
from .rules import NOT_WRITTEN
from .run import Run

if TYPE_CHECKING:
    from ..report.breakdowns import Plan
    from .layout.plot.drawing import Drawing
    from .level.judgement import Judgement

_PLANS, _OVERLAYS = (".svg", ".png"), (".glb", ".gltf")


def suffix_faults(source: Source, path: Path) -> list[Diagnostic]:
    if path.suffix.lower() in (*_PLANS, *_OVERLAYS):
        return []
    name = source.name(path)
    message = f"cannot write {name}: a plan's name must end in .svg or .png, and a level's overlay's in .glb or .gltf"
    return [CANNOT_WRITE.at(Place(name), message, help="`--plot` takes the picture to write: `--plot plan.svg`.")]


def write_plot(run: Run, checked: Findings, path: Path) -> Findings:
    suffix, name = path.suffix.lower(), run.source.name(path)
    if suffix in _OVERLAYS:
        if not (levels := _levels(checked)):
            advice = "A layout is drawn as .svg or .png." if _has(checked, "layout") else None
            return Findings(
                [NOT_WRITTEN.at(None, f"{name} was not written, because no level was checked", help=advice)]
            )
        from .level.plot.overlay import overlay_of

        return write(run, path, OVERLAY, overlay_of(levels, is_binary=suffix == ".glb"))
    if not (drawing := _drawing(checked)):
        return Findings([NOT_WRITTEN.at(None, f"{name} was not written, because no layout or level was checked")])
    if suffix == ".svg":
        from .layout.plot.svg import svg_of

        return write(run, path, FLOOR_PLAN, svg_of(drawing))
    from .layout.plot.png import png_of

    return write(run, path, FLOOR_PLAN, png_of(drawing))


def _drawing(checked: Findings) -> "Drawing | None":
    from .layout.judge import Judgement
    from .layout.plot.page import plan_drawing
    from .layout.plot.panels import stacked

    drawings = [plan_drawing(layouts)] if (layouts := checked.evidence_of(Judgement)) else []
    if levels := _levels(checked):
        from .level.plot.plan import level_drawing

        drawings.append(level_drawing(levels))
    return stacked(drawings) if drawings else None


def plans(run: Run, checked: Findings) -> "list[Plan]":
    found = []
    if _has(checked, "layout"):
        from .layout.plot.report import plans_of

        found += plans_of(run, checked)
    if levels := _levels(checked):
        from .level.plot.plan import level_plans

        found += level_plans(levels)
    return found


def _has(checked: Findings, kind: str) -> bool:
    return any(result.kind == kind for result in checked.results)


def _levels(checked: Findings) -> "list[Judgement]":
    if not _has(checked, "level"):
        return []
    from .level.judgement import Judgement

    return checked.evidence_of(Judgement)
