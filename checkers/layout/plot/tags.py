"""The numbered tags that point from a plan to its list of faults."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import shapely

from ....report.diagnostic import Diagnostic
from ..plane import Point2, Segment, Shape, heading, normal, points_of, stepped
from . import styles
from .drawing import Figure, Label, Style, disc, figures, line, width_of
from .sheet import Sheet, around

MOST_LISTED = 24
_FEW = 4  # With no more faults than this, there is room to show what was needed too.

Measurement = Callable[[Diagnostic, bool], str]  # A fault's figure in a few characters, with its limit if asked.


class Finding(NamedTuple):
    """Faults that have one cause: every route that a gap blocks, say."""

    number: int
    faults: list[Diagnostic]

    @property
    def colour(self) -> str:
        return colour_of(self.faults[0])


def colour_of(fault: Diagnostic) -> str:
    return styles.RED if fault.severity == "error" else styles.AMBER


def numbered(faults: Iterable[Diagnostic], first: int, measurement: Measurement) -> list[Finding]:
    """Errors before warnings, numbered from `first`."""
    by_cause: dict[object, list[Diagnostic]] = {}
    for fault in sorted(faults, key=lambda fault: fault.severity != "error"):
        blamed = frozenset(fault.data.get("between") or fault.subjects)
        cause = fault.code, blamed, tuple(fault.data.get("at") or ()), measurement(fault, False)
        by_cause.setdefault(cause, []).append(fault)
    return [Finding(number, faults) for number, faults in enumerate(by_cause.values(), first)]


def draw_dot(sheet: Sheet, at: Sequence[float], colour: str) -> Shape:
    """What is off the sheet is marked at its edge."""
    x, y = sheet.point(at)
    dot = disc((min(max(x, 5), sheet.width - 5), min(max(y, 5), sheet.height - 5)), 3.5)
    sheet.ink(dot, Style(colour, styles.PAPER))
    return dot


def draw_dimension(sheet: Sheet, ends: Segment, colour: str) -> Shape:
    way, style = heading(*ends), Style(stroke=colour, width=1.5)
    head = min(8, math.dist(*ends) / 3)
    sheet.ink(line(stepped(ends[0], way, head / 2), stepped(ends[1], way, -head / 2)), style)
    for end, sign in zip(ends, (-1, 1), strict=True):
        sheet.ink(line(stepped(end, normal(way), -7), stepped(end, normal(way), 7)), style)
        sheet.arrowhead(end, (sign * way[0], sign * way[1]), head, colour)
    return shapely.buffer(line(*ends), 4, quad_segs=1)


def draw_tags(sheet: Sheet, spots: Sequence[tuple[Finding, Shape | None]], measurement: Measurement) -> None:
    listed = [(finding, spot) for finding, spot in spots[:MOST_LISTED] if spot]
    sheet.taken += [spot for _, spot in listed]
    tags = [_tag(sheet, finding, spot, measurement(finding.faults[0], len(spots) <= _FEW)) for finding, spot in listed]
    sheet.figures += [figure for tag in tags for figure in tag]  # Last, so that no leader crosses one.


def _tag(sheet: Sheet, finding: Finding, spot: Shape, measurement: str) -> list[Figure]:
    """Draws its leader and its words, and gives back its body. In a crowd, the measurement is left to the list."""
    target = points_of(spot.centroid)[0]
    for words in dict.fromkeys((measurement, "")):
        width = 20 + (width_of(words, 12, True) + 14 if words else 0)
        size = width + 4, 24
        near = around(shapely.Point(target), size, (8, 16, 28, 44))
        far = around(shapely.Point(target), size, (64, 90, 120))
        if centre := sheet.place(size, near, shun=sheet.busy) or sheet.place(size, far):
            left, right = (stepped(centre, (side, 0), width / 2 - 10) for side in (-1, 1))
            pill = shapely.buffer(line(left, right), 10)
            sheet.ink(leader := shapely.shortest_line(shapely.Point(target), pill), Style(stroke=finding.colour))
            sheet.busy.append(leader)
            sheet.labels.append(number(finding, left))
            if words:
                sheet.labels.append(Label(words, (left[0] + 14, left[1]), 12, finding.colour, "start", True))
            body = figures(pill, Style(styles.PAPER, finding.colour, 1.25))
            return body + figures(disc(left, 10), Style(finding.colour))
    return []


def number(finding: Finding, at: Point2) -> Label:
    return Label(str(finding.number), at, 11.5 if finding.number < 100 else 8, styles.PAPER, is_bold=True)
