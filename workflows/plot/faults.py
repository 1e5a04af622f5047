"""Each fault marked where it is, with its measurement and its number in the list."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import shapely

from ...checkers.layout import rules
from ...checkers.layout.plane import Point2, Segment, Shape, heading, metres, normal, points_of, stepped
from ...checkers.layout.world import World
from ...report.diagnostic import Diagnostic
from . import styles
from .drawing import Label, Style, disc, line
from .levels import Level
from .sheet import Sheet, around
from .text import width_of

_MOST_LISTED = 24
_LENGTHS = "width", "depth", "overhang", "gap", "distance", "clearance", "value"


class Finding(NamedTuple):
    """Faults that have one cause: every route that a gap blocks, say."""

    number: int
    faults: list[Diagnostic]

    @property
    def colour(self) -> str:
        return styles.RED if any(fault.severity == "error" for fault in self.faults) else styles.AMBER


def findings_of(level: Level, first: int) -> list[Finding]:
    """Errors before warnings, numbered from `first`."""
    by_cause: dict[object, list[Diagnostic]] = {}
    for fault in sorted(level.faults, key=lambda fault: fault.severity != "error"):
        cause = fault.code, frozenset(fault.subjects), fault.data.get("at"), measurement(fault)
        by_cause.setdefault(cause, []).append(fault)
    return [Finding(number, faults) for number, faults in enumerate(by_cause.values(), first)]


def listed(findings: list[Finding]) -> list[Finding]:
    return findings[:_MOST_LISTED]


def measurement(fault: Diagnostic) -> str:
    data = fault.data
    if "angle" in data or data.get("measure") == "slope":
        return f"{data.get('angle', data.get('value')):.1f}°"
    if data.get("width") == 0:
        return "no way"
    length = next((data[key] for key in _LENGTHS if isinstance(data.get(key), int | float)), None)
    return "" if length is None else metres(length)


def draw_faults(sheet: Sheet, level: Level, findings: list[Finding]) -> None:
    world, blamed = level.judgement.world, {}
    for finding in reversed(findings):
        blamed |= {name: finding.colour for name in finding.faults[0].subjects if name in world.bodies}
    for name, colour in blamed.items():
        sheet.draw(world.bodies[name].outline, styles.faulty(colour))
    for finding in findings:
        for part in _trespass(world, finding.faults[0]):
            sheet.draw(part, Style(finding.colour, opacity=0.45))
        for circle in (circle for fault in finding.faults for circle in _wanted_room(level, fault)):
            sheet.busy.append(sheet.draw(circle, styles.wanted(finding.colour), "room that the agent needs").boundary)
    spots = [(finding, _draw_spot(sheet, world, finding)) for finding in findings]
    sheet.taken += [spot for _, spot in spots[:_MOST_LISTED] if spot]
    for finding, spot in spots[:_MOST_LISTED]:
        if spot:
            _draw_tag(sheet, finding, spot)


def _trespass(world: World, fault: Diagnostic) -> Iterator[Shape]:
    """The part of the plan where something is, and must not be."""
    if fault.code == rules.COLLISION.code:
        yield shapely.intersection(*(world.bodies[name].outline for name in fault.subjects))
    elif fault.code == rules.ROOMS_OVERLAP.code:
        yield shapely.intersection(*(world.house.rooms[name].floor for name in fault.subjects))
    elif fault.code == rules.OUT_OF_BOUNDS.code:
        body, room = fault.subjects
        yield shapely.difference(world.bodies[body].outline, world.house.spaces[world.house.rooms[room]].floor)
    elif fault.code == rules.ZONE.code:
        cut = shapely.difference if "overhang" in fault.data else shapely.intersection
        yield cut(world.bodies[fault.subjects[0]].outline, world.house.zones[fault.subjects[1]][1])


def _wanted_room(level: Level, fault: Diagnostic) -> Iterator[Shape]:
    judgement = level.judgement
    if fault.code == rules.TURNING_SPACE.code:
        yield disc(fault.data["at"][::2], fault.data["needed"] / 2)
    for visit in judgement.visits:
        if visit.fault is fault and not visit.stance and visit.slot.room in level:
            yield disc(visit.slot.target, judgement.rules.agent.radius)


def _span(world: World, fault: Diagnostic) -> Sequence[Sequence[float]] | None:
    """The two ends of what was measured, where that is a line on the plan."""
    if fault.code == rules.UNREACHABLE.code:
        return fault.data["gap"]
    if fault.code == rules.DOOR_WIDTH.code:
        return world.house.doors[fault.subjects[0]].edge
    if fault.code == rules.DISTANCE.code:
        return points_of(shapely.shortest_line(*(world.bodies[name].outline for name in fault.subjects)))
    return None


def _draw_spot(sheet: Sheet, world: World, finding: Finding) -> Shape | None:
    fault = finding.faults[0]
    if (span := _span(world, fault)) and math.dist(*(ends := (sheet.point(span[0]), sheet.point(span[1])))) > 4:
        return _draw_dimension(sheet, ends, finding.colour)
    if "at" in fault.data:
        x, y = sheet.point(fault.data["at"])
    elif parts := list(_trespass(world, fault)):
        x, y = sheet.point(points_of(parts[0].point_on_surface())[0])
    else:
        return None
    dot = disc((min(max(x, 5), sheet.width - 5), min(max(y, 5), sheet.height - 5)), 3.5)
    sheet.ink(dot, Style(finding.colour, styles.PAPER))
    return dot


def _draw_dimension(sheet: Sheet, ends: Segment, colour: str) -> Shape:
    way, style = heading(*ends), Style(stroke=colour, width=1.5)
    head = min(8, math.dist(*ends) / 3)
    sheet.ink(line(stepped(ends[0], way, head / 2), stepped(ends[1], way, -head / 2)), style)
    for end, sign in zip(ends, (-1, 1), strict=True):
        sheet.ink(line(stepped(end, normal(way), -7), stepped(end, normal(way), 7)), style)
        sheet.arrowhead(end, (sign * way[0], sign * way[1]), head, colour)
    return shapely.buffer(line(*ends), 4, quad_segs=1)


def _draw_tag(sheet: Sheet, finding: Finding, spot: Shape) -> None:
    """In a crowd, the measurement is left to the list."""
    target = points_of(spot.centroid)[0]
    for words in dict.fromkeys((measurement(finding.faults[0]), "")):
        width = 20 + (width_of(words, 12, True) + 10 if words else 0)
        size = width + 4, 24
        near = around(shapely.Point(target), size, (8, 16, 28, 44))
        far = around(shapely.Point(target), size, (64, 90, 120))
        if centre := sheet.place(size, near, shun=sheet.busy) or sheet.place(size, far):
            left, right = (stepped(centre, (side, 0), width / 2 - 10) for side in (-1, 1))
            pill = shapely.buffer(line(left, right), 10)
            sheet.ink(leader := shapely.shortest_line(shapely.Point(target), pill), Style(stroke=finding.colour))
            sheet.busy.append(leader)
            sheet.ink(pill, Style(styles.PAPER, finding.colour, 1.25))
            sheet.ink(disc(left, 10), Style(finding.colour))
            sheet.labels.append(number(finding, left))
            sheet.labels += [Label(words, (left[0] + 14, left[1]), 12, finding.colour, "start", True)] if words else []
            return


def number(finding: Finding, at: Point2) -> Label:
    return Label(str(finding.number), at, 11.5 if finding.number < 100 else 8, styles.PAPER, is_bold=True)
