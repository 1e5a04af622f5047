"""What surrounds any plan, of a layout or a level: its heading, scale bar, list of faults and legend."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from ....assets.arrays import Array
from ....report.words import counted, decimal
from ....specs.layout_rules import Rules
from ..plane import Point2
from . import styles
from .drawing import Drawing, Label, Mark, Style, disc, figures, legible, line, shortened, wrapped
from .sheet import Sheet
from .tags import MOST_LISTED, Finding, number

MOST_PANELS = 24
MARGIN, BORDER = 28, 30  # Round a panel, and round the house within its plan.
_USUAL, _LARGEST = 760, 1600  # A plan's longer side, in pixels.
_CLOSEST = 150  # Pixels in a metre.
COLUMN = 270
HEADING, FOOT = 58, 40
_LINE = 16
_LEGEND_ORDER = (styles.FURNITURE, styles.COVERING, styles.NO_OBSTACLE, styles.WINDOW, styles.KEPT_FREE, styles.ZONE)


class Plate(NamedTuple):
    """One storey for one agent, which is drawn only if there is room for it."""

    name: str
    file: str
    storey: str  # Empty if it is the only one.
    rules: Rules
    findings: list[Finding]
    elsewhere: str | None  # As `fault_list` takes it.
    blank: Callable[[Point2 | None], Sheet]  # No larger than so many pixels.
    draw: Callable[[Sheet], Sheet]


def paged(title: str, plates: Sequence[Plate]) -> Drawing:
    """Of more than `MOST_PANELS`, those with faults are drawn, and a line says how many are not."""
    panels = [_panel(plate) for plate in most_telling(plates)]
    columns = max(1, round(math.sqrt(len(panels) * 0.7)))
    marks: list[Mark] = []
    step, top = max((panel.width for panel in panels), default=0) + 2 * MARGIN, MARGIN
    for row in (panels[start : start + columns] for start in range(0, len(panels), columns)):
        for column, panel in enumerate(row):
            marks += moved(panel.marks, MARGIN + column * step, top)
        top += max(panel.height for panel in row) + 2 * MARGIN
    if left_out := len(plates) - len(panels):
        note = f"Not drawn: {counted(left_out, 'more plan')}. Check fewer at once to see them."
        marks.append(Label(note, (MARGIN, top - MARGIN), 14, styles.INK, "start"))
        top += MARGIN
    return Drawing(title, columns * step, max(1, top - MARGIN), marks)


def stacked(drawings: Sequence[Drawing]) -> Drawing:
    marks, top = list(drawings[0].marks), drawings[0].height
    for drawing in drawings[1:]:
        marks += moved(drawing.marks, 0, top)
        top += drawing.height
    return Drawing("; ".join(each.title for each in drawings), max(each.width for each in drawings), top, marks)


def most_telling(plates: Sequence[Plate]) -> list[Plate]:
    kept = sorted(range(len(plates)), key=lambda index: not plates[index].findings)[:MOST_PANELS]
    return [plates[index] for index in sorted(kept)]


def _panel(plate: Plate) -> Drawing:
    sheet = plate.draw(plate.blank(None))
    (faults, faults_height), (key, key_height) = fault_list(plate.findings, plate.elsewhere), legend(sheet.legend)
    side = max(sheet.width, 380) + MARGIN
    width, top = side + COLUMN, HEADING
    height = top + max(sheet.height + FOOT, BORDER + faults_height + key_height)
    marks = [
        *_heading(plate, width),
        *moved([*sheet.figures, *sheet.labels], 0, top),
        *moved(scale_bar(sheet.scale), BORDER, top + sheet.height),
        *moved(faults, side, top + BORDER - 10),
        *moved(key, side, top + BORDER - 10 + faults_height),
    ]
    return Drawing("", math.ceil(width), math.ceil(height), marks)


def sheet_over(low: Array, high: Array, readable: float, room: Point2 | None) -> Sheet:
    """For the plan between two [x, z], with `readable` pixels in a metre if it can. It is no larger than `room`."""
    longest = float(max(high - low))
    scale = min(_CLOSEST, max(_USUAL / longest, readable), _LARGEST / longest)
    if room:
        scale = min(scale, *((np.array(room) - 2 * BORDER) / (high - low)).tolist())
    (x, z), (width, height) = (low - BORDER / scale).tolist(), ((high - low) * scale + 2 * BORDER).tolist()
    return Sheet((x, z), scale, round(width), round(height))


def moved(marks: Iterable[Mark], x: float, y: float) -> list[Mark]:
    return [mark.moved(x, y) for mark in marks]


def _heading(plate: Plate, width: float) -> list[Mark]:
    rules = plate.rules
    agent = f"{legible(rules.name)}, {decimal(2 * rules.agent.radius)} m wide and {decimal(rules.agent.height)} m tall"
    caption = " · ".join(filter(None, (legible(plate.file), plate.storey, f"for {agent}")))
    return [
        Label(shortened(legible(plate.name), 21, width, True), (0, 10), 21, styles.INK, "start", True),
        Label(shortened(caption, 12, width), (0, 34), 12, styles.QUIET, "start"),
        *figures(line((0, 50), (width, 50)), styles.RULE),
    ]


def scale_bar(scale: float, longest: float = 220) -> list[Mark]:
    """Of a round length, with the axes beside it."""
    power = 10.0 ** math.floor(math.log10(longest / scale))
    length, parts = next(
        (n * power, parts) for n, parts in ((5, 5), (2, 4), (1, 4)) if n * power * scale <= longest + 0.001
    )
    step, marks = length * scale / parts, []
    for index in range(parts):
        block = shapely.box(index * step, 22, (index + 1) * step, 27)
        marks += figures(block, Style(styles.PAPER if index % 2 else styles.INK, styles.INK, 0.75))
    marks += [
        Label(text, (x, 12), 10.5, styles.QUIET) for text, x in (("0", 0), (f"{decimal(length, 6)} m", parts * step))
    ]
    x = parts * step + 50
    marks += figures(line((x + 20, 8), (x, 8), (x, 28)), Style(stroke=styles.QUIET))
    for head in ([(x + 25, 8), (x + 19, 5.5), (x + 19, 10.5)], [(x, 33), (x - 2.5, 27), (x + 2.5, 27)]):
        marks += figures(shapely.Polygon(head), Style(styles.QUIET))
    return [*marks, Label("X", (x + 32, 8), 10.5, styles.QUIET), Label("Z", (x + 10, 28), 10.5, styles.QUIET)]


def fault_list(findings: Sequence[Finding], elsewhere: str | None) -> tuple[list[Mark], float]:
    """With its height. `elsewhere` is what to say if there are none here, but some on another plan."""
    verdict, colour = _verdict(findings, elsewhere)
    marks: list[Mark] = [Label(verdict, (0, 10), 14, colour, "start", True)]
    y = 40
    for finding in findings[:MOST_LISTED]:
        first, *others = finding.faults
        marks += [*figures(disc((10, y), 10), Style(finding.colour)), number(finding, (10, y))]
        marks.append(Label(first.code, (28, y), 12, finding.colour, "start", True))
        rows = [(text, styles.INK) for text in _rows(first.message)]
        if others := [fault for fault in others if fault.subjects]:
            goals = ", ".join(dict.fromkeys(f"`{fault.data.get('to') or fault.subjects[0]}`" for fault in others))
            rows += [(text, styles.QUIET) for text in _rows(f"Also on the way to {goals}")[:3]]
        marks += [Label(text, (28, y + _LINE * row), 12, ink, "start") for row, (text, ink) in enumerate(rows, 1)]
        y += _LINE * len(rows) + 30
    if rest := sum(len(finding.faults) for finding in findings[MOST_LISTED:]):
        marks.append(Label(f"and {rest:,} more, marked without a number", (0, y), 12, styles.QUIET, "start"))
        y += 30
    return marks, y - 8


def _rows(message: str) -> list[str]:
    text = re.sub(r"`([^`]*)`", r"‘\1’", legible(message))
    text = re.sub(r"(?<=\d) (?=mm?\b)", "\xa0", text)  # A figure stays on one line with its unit.
    return [row.replace("\xa0", " ") for row in wrapped(text, 12, COLUMN - 34)]


def _verdict(findings: Sequence[Finding], elsewhere: str | None) -> tuple[str, str]:
    faults = [fault for finding in findings for fault in finding.faults]
    errors = sum(fault.severity == "error" for fault in faults)
    counts = [counted(n, noun) for n, noun in ((errors, "error"), (len(faults) - errors, "warning")) if n]
    if counts:
        return ", ".join(counts), styles.RED if errors else styles.AMBER
    return (elsewhere, styles.QUIET) if elsewhere else ("No faults", styles.GREEN)


def legend(meanings: dict[str, Style]) -> tuple[list[Mark], float]:
    """With its height."""
    marks: list[Mark] = [*figures(line((0, 0), (COLUMN, 0)), styles.RULE)] if meanings else []
    last = len(_LEGEND_ORDER)
    rows = sorted(meanings.items(), key=lambda row: _LEGEND_ORDER.index(row[1]) if row[1] in _LEGEND_ORDER else last)
    for y, (meaning, style) in zip(range(20, 1000, 20), rows, strict=False):
        if style in styles.LINES:
            swatch = line((0, y), (20, y))
        elif style in styles.DISCS or (style.dash and style not in (*_LEGEND_ORDER, *styles.AREAS)):
            swatch = disc((10, y), 7)
        else:
            swatch = shapely.box(0, y - 3, 20, y + 3) if style == styles.WINDOW else shapely.box(0, y - 6, 20, y + 6)
        marks += [*figures(swatch, style), Label(meaning, (28, y), 11, styles.QUIET, "start")]
    return marks, 20 * len(rows) + 8
