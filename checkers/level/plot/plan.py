"""A level from above: a plate for each storey, with its gates, routes, points and faults."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import groupby

import numpy as np
import shapely

from ....assets.arrays import Array
from ....report.breakdowns import Plan
from ....report.words import decimal, listed
from ...layout.plane import Point2, Shape, points_of
from ...layout.plot import styles
from ...layout.plot.drawing import Drawing, Label, Style, disc, legible, line, shortened
from ...layout.plot.panels import MOST_PANELS, Plate, most_telling, paged, sheet_over
from ...layout.plot.report import panel_of
from ...layout.plot.sheet import Sheet, around, extent, inside
from ...layout.plot.tags import Finding, draw_dimension, draw_dot, draw_tags
from ..judgement import Judgement, Leg
from ..rules import LEAK
from .findings import LEGS, findings_of, gate_style, measurement, point_style
from .floors import Area, areas_of, draw_areas, draw_below, draw_borders, draw_contours
from .storeys import Storeys

_READABLE = 14  # Pixels in a metre.
_MOST_NAMES, _MOST_HEIGHTS = 200, 80
_ROOMY = 500  # Square pixels, for an area's height to be written on it.
_UNPLACED = (0, 0)


def level_drawing(judgements: Sequence[Judgement]) -> Drawing:
    names = list(dict.fromkeys(legible(judgement.name) for judgement in judgements))
    return paged(f"Plan of {listed(names)}", [plate for each in judgements for plate in _Plates(each)])


def level_plans(judgements: Sequence[Judgement]) -> list[Plan]:
    """For an HTML report. Only so many are drawn, and those with faults come first."""
    drawn = sorted(judgements, key=lambda judged: not judged.diagnostics)[:MOST_PANELS]
    plates = ((each, most_telling(list(_Plates(each)))) for each in drawn)
    return [Plan(each.file, each.rules.name, [panel_of(plate) for plate in own]) for each, own in plates]


class _Plates:
    def __init__(self, judgement: Judgement) -> None:
        self._judgement = judgement
        self._points = np.array(list(judgement.points.values()), float).reshape(-1, 3)
        self._storeys = Storeys(judgement.ground, judgement.reached, self._points)
        self._areas: dict[int, list[Area]] = {}

    def __iter__(self) -> Iterator[Plate]:
        judgement, storeys = self._judgement, self._storeys.drawn
        findings = findings_of(judgement)
        places = np.array([finding.faults[0].data.get("at", (0, 0, 0)) for finding in findings], float)
        homes = self._storeys.nearest(self._storeys.under(places))
        elsewhere = "No faults on this storey" if findings else None
        for index in range(max(1, len(storeys))):
            own = [finding for finding, home in zip(findings, homes, strict=True) if home == index]
            draw = partial(self._draw, index, own)
            caption = self._caption(index)
            yield Plate(judgement.name, judgement.file, caption, judgement.rules, own, elsewhere, self._blank, draw)

    def _caption(self, index: int) -> str:
        storeys = self._storeys.drawn
        if not storeys:
            return "nowhere to stand"
        triangles, _, is_in_play = storeys[index]
        ys = triangles[is_in_play if is_in_play.any() else slice(None), :, 1]
        low, high = _height(ys.min()), _height(ys.max())
        heights = f"at {low}" if low == high else f"from {low} to {high}"
        return f"storey {index + 1} of {len(storeys)}, {heights}" if storeys[1:] else heights

    @cached_property
    def _bounds(self) -> tuple[Array, Array]:
        """The same for every storey, so that they line up. Floor far from all that is in play is cut off."""
        storeys, judgement = self._storeys.drawn, self._judgement
        floors = [storey.triangles for storey in storeys] or [judgement.ground.solids.triangles]
        every = np.concatenate([each.reshape(-1, 3) for each in (*floors, self._points)])[:, ::2]
        in_play = np.concatenate([every[:0], *(s.triangles[s.is_in_play].reshape(-1, 3)[:, ::2] for s in storeys)])
        if not len(every):
            return np.zeros(2), np.ones(2)
        low, high = every.min(axis=0), every.max(axis=0)
        if len(in_play):
            least, most = in_play.min(axis=0), in_play.max(axis=0)
            spare = max(20, (most - least).max())  # A stray point is marked at the edge.
            low, high = np.maximum(low, least - spare), np.minimum(high, most + spare)
        return low - judgement.rules.agent.radius, high + judgement.rules.agent.radius

    def _blank(self, room: Point2 | None) -> Sheet:
        return sheet_over(*self._bounds, _READABLE, room)

    def _areas_of(self, index: int) -> list[Area]:
        if index not in self._areas:
            footing = self._judgement.rules.agent.footing
            self._areas[index] = areas_of(self._storeys.drawn[index], footing, self._blank(None).scale)
        return self._areas[index]

    @cached_property
    def _border_homes(self) -> tuple[Array, Array]:
        borders = self._judgement.ground.borders
        inward = -self._judgement.rules.agent.footing * np.insert(borders.outward, 1, 0, axis=1)
        return self._storeys.holding((borders.starts + borders.ends) / 2 + inward)

    def _draw(self, index: int, findings: list[Finding], sheet: Sheet) -> Sheet:
        judgement, areas = self._judgement, []
        if self._storeys.drawn:
            draw_below(sheet, self._areas_of(index - 1) if index else [])
            draw_areas(sheet, judgement, areas := self._areas_of(index))
            draw_contours(sheet, self._storeys.drawn[index], areas, judgement.rules.agent.step)
        homes, stands_out = self._border_homes
        has_leaks = any(finding.faults[0].code == LEAK.code for finding in findings)
        draw_borders(sheet, judgement.ground.borders, homes == index, stands_out, has_leaks)
        gates = list(self._draw_gates(sheet, index))
        self._draw_routes(sheet, index)
        points = list(self._draw_points(sheet, index))
        draw_tags(sheet, [(finding, _draw_fault(sheet, finding)) for finding in findings], measurement)
        busy = shapely.STRtree(sheet.busy)
        for name, shape, colour in [*gates, *reversed(points)][:_MOST_NAMES]:
            label = [Label(shortened(legible(name), 10.5, 140), _UNPLACED, 10.5, colour)]
            near = busy.geometries[busy.query(shape, "dwithin", 100)].tolist()
            sheet.write(label, around(shape, extent(label), (2, 8, 14)), shun=near)
        _write_heights(sheet, areas, busy)
        return sheet

    def _draw_gates(self, sheet: Sheet, index: int) -> Iterator[tuple[str, Shape, str]]:
        for name, (triangles, opens) in self._judgement.gates.items():
            if len(corners := triangles.reshape(-1, 3)):
                foot = np.array([corners[:, 0].mean(), corners[:, 1].min(), corners[:, 2].mean()])
                if self._storeys.nearest(foot[None])[0] == index:
                    style, meaning = gate_style(opens)
                    shape = sheet.draw(shapely.MultiPoint(corners[:, ::2]).convex_hull, style, meaning)
                    sheet.taken.append(shape)
                    yield name, shape, style.stroke or styles.INK

    @cached_property
    def _stretches(self) -> list[tuple[int, str, Array, bool]]:
        """Each part of a route once: its storey, kind and points, and whether it ends in a move or on other floors."""
        legs = {(leg.kind, leg.points.tobytes()): leg for route in self._judgement.routes for leg in route.legs}
        return [stretch for leg in legs.values() if len(leg.points) > 1 for stretch in self._stretches_of(leg)]

    def _stretches_of(self, leg: Leg) -> Iterator[tuple[int, str, Array, bool]]:
        if leg.kind != "walk":
            for home in dict.fromkeys(self._storeys.nearest(leg.points[[0, -1]]).tolist()):
                yield home, leg.kind, leg.points, True
            return
        spacing = float(max(self._bounds[1] - self._bounds[0])) / 200
        points = _filled(leg.points, spacing) if self._storeys.drawn[1:] else leg.points
        start = 0
        for home, run in groupby(self._storeys.nearest(points).tolist()):
            end = start + len(list(run))
            yield home, leg.kind, points[start : end + 1], end < len(points)
            start = end

    def _draw_routes(self, sheet: Sheet, index: int) -> None:
        for home, kind, points, has_head in self._stretches:
            if home == index and len(points) > 1:
                way = shapely.simplify(sheet.shape(shapely.linestrings(points[:, ::2])), 0.2)
                sheet.ink(way, LEGS[kind], kind)
                sheet.busy.append(way)
                if has_head and way.length > 1:
                    (x, y), (tip_x, tip_y) = points_of(way)[-2:]
                    sheet.arrowhead((tip_x, tip_y), (tip_x - x, tip_y - y), 8, LEGS[kind].stroke or styles.INK)

    def _draw_points(self, sheet: Sheet, index: int) -> Iterator[tuple[str, Shape, str]]:
        """The entry and the exits last, so that nothing covers them. A match of a glob goes by its node's name."""
        homes = self._storeys.nearest(self._storeys.under(self._points))
        here = [name for name, home in zip(self._judgement.points, homes, strict=True) if home == index]
        for name in sorted(here, key=lambda name: point_style(self._judgement, name)[0] != styles.POINT):
            style, meaning = point_style(self._judgement, name)
            dot = disc(sheet.point(self._judgement.points[name]), 3.5 if style == styles.POINT else 6)
            if sheet.frame.intersects(dot):
                sheet.ink(shapely.simplify(dot, 0.1), style, meaning)
                sheet.taken.append(dot)
                yield name.rpartition("/")[2], dot, styles.GREEN if style == styles.EXIT else styles.BLUE


def _filled(points: Array, spacing: float) -> Array:
    """With more between them, so that none is further than `spacing` from the next."""
    gone = np.concatenate([[0], np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()])
    stops = np.union1d(gone, np.arange(0, gone[-1], spacing))
    return np.stack([np.interp(stops, gone, axis) for axis in points.T], axis=1)


def _draw_fault(sheet: Sheet, finding: Finding) -> Shape | None:
    data = finding.faults[0].data
    if "at" not in data:
        return None
    if span := data.get("span"):
        ends = sheet.point(span[0]), sheet.point(span[1])
        if data["cause"] == "gate":
            sheet.ink(to_key := line(*ends), Style(stroke=finding.colour, dash=(2, 3)))
            sheet.busy.append(to_key)
        elif math.dist(*ends) > 6:
            dimension = draw_dimension(sheet, ends, finding.colour)
            if dimension.intersects(shapely.Point(sheet.point(data["at"]))):
                return dimension
    return draw_dot(sheet, data["at"], finding.colour)


def _write_heights(sheet: Sheet, areas: list[Area], busy: shapely.STRtree) -> None:
    """Where a storey's floors are not all as high."""
    roomy = [area for area in areas if area.shape.area * sheet.scale**2 > _ROOMY]
    if len(set(map(_heights, roomy))) < 2:
        return
    for area in sorted(roomy, key=lambda area: (not area.is_in_play, -round(area.shape.area, 3)))[:_MOST_HEIGHTS]:
        label = [Label(_heights(area), _UNPLACED, sheet.smallest + 1, styles.QUIET)]
        shape = sheet.shape(max(shapely.get_parts(area.shape), key=lambda part: part.area))
        sheet.write(label, inside(shape, 9), shape, shun=busy.geometries[busy.query(shape)].tolist())


def _heights(area: Area) -> str:
    return f"{_height(area.low)} to {_height(area.high)}" if area.usual is None else _height(area.usual)


def _height(y: float) -> str:
    return f"{decimal(round(float(y), 1) + 0.0, 1)} m"
