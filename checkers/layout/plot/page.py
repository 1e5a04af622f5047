"""One drawing of judged layouts: a panel for each layout, agent and level, with its heading, scale bar and legend."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from ....report.words import counted, decimal, listed
from ..judge import Judgement
from ..plane import Point2
from ..world import World
from . import styles
from .building import (
    WALL,
    Moved,
    draw_flights,
    draw_floors,
    draw_items,
    draw_moves,
    draw_reserved,
    draw_walls,
    items_of,
    sweep,
)
from .drawing import Drawing, Label, Mark, Style, disc, figures, legible, line, shortened, wrapped
from .faults import MOST_LISTED, Finding, draw_faults, findings_of, number
from .movement import draw_routes, draw_stances, draw_walkable
from .names import draw_names
from .sheet import FloorLevel, Sheet, levels_of

MOST_PANELS = 24
_MARGIN, BORDER = 28, 30  # Round a panel, and round the house within its plan.
_USUAL, _LARGEST = 760, 1600  # A plan's longer side, in pixels.
_READABLE, _CLOSEST = 80, 150  # Pixels in a metre.
COLUMN = 270
HEADING, FOOT = 58, 40
_LINE = 16
_LEGEND_ORDER = (styles.FURNITURE, styles.COVERING, styles.NO_OBSTACLE, styles.WINDOW, styles.KEPT_FREE, styles.ZONE)


class Subject(NamedTuple):
    level: FloorLevel
    storey: str
    findings: list[Finding]


def plan_drawing(judgements: Sequence[Judgement]) -> Drawing:
    """Of more than `MOST_PANELS`, those with faults are drawn, and a line says how many are not."""
    subjects = [subject for judgement in judgements for subject in subjects_of(judgement)]
    kept = sorted(sorted(range(len(subjects)), key=lambda index: not subjects[index].findings)[:MOST_PANELS])
    panels = [_panel(*subjects[index]) for index in kept]
    columns = max(1, round(math.sqrt(len(panels) * 0.7)))
    marks: list[Mark] = []
    step, top = max((panel.width for panel in panels), default=0) + 2 * _MARGIN, _MARGIN
    for row in (panels[start : start + columns] for start in range(0, len(panels), columns)):
        for column, panel in enumerate(row):
            marks += moved(panel.marks, _MARGIN + column * step, top)
        top += max(panel.height for panel in row) + 2 * _MARGIN
    if left_out := len(subjects) - len(kept):
        note = f"Not drawn: {counted(left_out, 'more plan')}. Check fewer layouts at once to see them."
        marks.append(Label(note, (_MARGIN, top - _MARGIN), 14, styles.INK, "start"))
        top += _MARGIN
    names = list(dict.fromkeys(legible(judgement.world.layout.name) for judgement in judgements))
    return Drawing(f"Floor plan of {listed(names)}", columns * step, max(1, top - _MARGIN), marks)


def subjects_of(judgement: Judgement) -> Iterator[Subject]:
    levels, first = levels_of(judgement), 1
    for count, level in enumerate(levels, 1):
        storey = f" · level {count} of {len(levels)}, at {decimal(level.rooms[0].y, 2)} m" if levels[1:] else ""
        yield Subject(level, storey, findings := findings_of(level, first))
        first += len(findings)


def _panel(level: FloorLevel, storey: str, findings: list[Finding]) -> Drawing:
    sheet = draw_plan(blank_sheet(level.judgement.world), level, findings)
    (faults, faults_height), (key, key_height) = fault_list(level, findings), legend(sheet.legend)
    side = max(sheet.width, 380) + _MARGIN
    width, top = side + COLUMN, HEADING
    height = top + max(sheet.height + FOOT, BORDER + faults_height + key_height)
    marks = [
        *heading(level, storey, width),
        *moved([*sheet.figures, *sheet.labels], 0, top),
        *moved(scale_bar(sheet.scale), BORDER, top + sheet.height),
        *moved(faults, side, top + BORDER - 10),
        *moved(key, side, top + BORDER - 10 + faults_height),
    ]
    return Drawing("", math.ceil(width), math.ceil(height), marks)


def draw_plan(sheet: Sheet, level: FloorLevel, findings: list[Finding], moves: Sequence[Moved] = ()) -> Sheet:
    items = items_of(sheet, level)
    draw_floors(sheet, level)
    draw_items(sheet, items, styles.COVERING)
    draw_walkable(sheet, level)
    draw_reserved(sheet, level)
    draw_flights(sheet, level)
    draw_items(sheet, items, styles.FURNITURE, styles.ON_TOP)
    draw_items(sheet, items, styles.NO_OBSTACLE)
    draw_walls(sheet, level)
    draw_stances(sheet, level)
    draw_routes(sheet, level)
    draw_moves(sheet, level, moves)
    draw_faults(sheet, level, findings)
    draw_names(sheet, level, items)
    return sheet


def blank_sheet(world: World, room: Point2 | None = None) -> Sheet:
    """The same for every level, so that they line up. What strays far from the house is cut off.

    It is no wider and no taller than `room`, in pixels.
    """
    house = world.house
    built = [room.floor for room in house.rooms.values()] + [flight.footprint for flight in house.flights.values()]
    built += [line(*sweep(door)) for door in house.doors.values() if door.spec.swing == "out"]
    low, high = shapely.total_bounds(built).reshape(2, 2) + np.array([[-WALL], [WALL]])
    furnished = shapely.total_bounds([*built, *world.footprints]).reshape(2, 2)
    low, high = np.clip(furnished[0], low - 1, low), np.clip(furnished[1], high, high + 1)
    longest = float(max(high - low))
    scale = min(_CLOSEST, max(_USUAL / longest, _READABLE), _LARGEST / longest)
    if room:
        scale = min(scale, *((np.array(room) - 2 * BORDER) / (high - low)).tolist())
    (x, z), (width, height) = (low - BORDER / scale).tolist(), ((high - low) * scale + 2 * BORDER).tolist()
    return Sheet((x, z), scale, round(width), round(height))


def moved(marks: Iterable[Mark], x: float, y: float) -> list[Mark]:
    return [mark.moved(x, y) for mark in marks]


def heading(level: FloorLevel, storey: str, width: float) -> list[Mark]:
    layout, rules = level.judgement.world.layout, level.judgement.rules
    name = shortened(legible(layout.name), 21, width, True)
    agent = f"{legible(rules.name)}, {decimal(2 * rules.agent.radius)} m wide and {decimal(rules.agent.height)} m tall"
    return [
        Label(name, (0, 10), 21, styles.INK, "start", True),
        Label(
            shortened(f"{legible(layout.path.name)}{storey} · for {agent}", 12, width),
            (0, 34),
            12,
            styles.QUIET,
            "start",
        ),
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


def fault_list(level: FloorLevel, findings: list[Finding]) -> tuple[list[Mark], float]:
    """With its height."""
    verdict, colour = _verdict(level)
    marks: list[Mark] = [Label(verdict, (0, 10), 14, colour, "start", True)]
    y = 40
    for finding in findings[:MOST_LISTED]:
        first, *others = finding.faults
        marks += [*figures(disc((10, y), 10), Style(finding.colour)), number(finding, (10, y))]
        marks.append(Label(first.code, (28, y), 12, finding.colour, "start", True))
        rows = [(text, styles.INK) for text in _rows(first.message)]
        if others:
            goals = ", ".join(dict.fromkeys(f"`{fault.data.get('to', fault.subjects[0])}`" for fault in others))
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


def _verdict(level: FloorLevel) -> tuple[str, str]:
    errors = sum(fault.severity == "error" for fault in level.faults)
    counts = [counted(n, noun) for n, noun in ((errors, "error"), (len(level.faults) - errors, "warning")) if n]
    if counts:
        return ", ".join(counts), styles.RED if errors else styles.AMBER
    return ("No faults on this level", styles.QUIET) if level.judgement.diagnostics else ("No faults", styles.GREEN)


def legend(meanings: dict[str, Style]) -> tuple[list[Mark], float]:
    """With its height."""
    marks: list[Mark] = [*figures(line((0, 0), (COLUMN, 0)), styles.RULE)] if meanings else []
    last = len(_LEGEND_ORDER)
    rows = sorted(meanings.items(), key=lambda row: _LEGEND_ORDER.index(row[1]) if row[1] in _LEGEND_ORDER else last)
    for y, (meaning, style) in zip(range(20, 1000, 20), rows, strict=False):
        if style == styles.ROUTE:
            swatch = line((0, y), (20, y))
        elif style == styles.STANCE or (style.dash and style not in (*_LEGEND_ORDER, styles.MOVED)):
            swatch = disc((10, y), 7)
        else:
            swatch = shapely.box(0, y - 3, 20, y + 3) if style == styles.WINDOW else shapely.box(0, y - 6, 20, y + 6)
        marks += [*figures(swatch, style), Label(meaning, (28, y), 11, styles.QUIET, "start")]
    return marks, 20 * len(rows) + 8
