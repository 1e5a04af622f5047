"""A storey's floors on its plan: where the agent can stand, what stops it, and how high it all is."""

import math
from typing import NamedTuple

import numpy as np
import shapely

from ....assets.arrays import Array
from ....scene.level.ground import Borders, Edge
from ....scene.level.stitch import plan_areas
from ...layout.plane import Shape, points_of
from ...layout.plot import styles
from ...layout.plot.drawing import Figure, Style
from ...layout.plot.sheet import Sheet
from ..judgement import Judgement
from .findings import region_style
from .storeys import Storey, groups
from .triangles import crossings, outline, spread

_FINEST = 0.35  # Pixels.
_SPECK = 2  # Square pixels.
_MOST_CONTOURS = 16
_EDGES = {
    Edge.FALL: (styles.LEDGE, "edge that falls away"),
    Edge.STEEP: (styles.STEEP, "too steep"),
    Edge.LOW: (styles.LOW, "too low"),
    Edge.WALL: (styles.SOLID, "wall, or too high a step"),
}


class Area(NamedTuple):
    """A region's part of one storey."""

    region: int
    shape: Shape  # In metres.
    floor: Shape  # With what is under the agent's foot while its axis is at the rim.
    low: float
    high: float
    usual: float | None  # The height of most of it, if most is flat.
    is_in_play: bool


def areas_of(storey: Storey, footing: float, scale: float) -> list[Area]:
    """As finely as a plan of that scale shows. Those in play, and then the higher, come later and cover the rest."""
    regions, keys = np.unique(storey.regions, return_inverse=True)
    sizes = np.bincount(keys, np.abs(plan_areas(storey.triangles))) * scale**2
    areas = []
    for region, size, faces in zip(regions.tolist(), sizes, groups(keys, len(regions)), strict=True):
        triangles, is_in_play = storey.triangles[faces], bool(storey.is_in_play[faces[0]])
        if size > _SPECK or is_in_play:
            shape = outline(triangles, 0.08 / scale)
            floor = shapely.buffer(shape, footing, join_style="mitre", mitre_limit=1.5)
            low, high = float(triangles[:, :, 1].min()), float(triangles[:, :, 1].max())
            areas.append(Area(region, shape, floor, low, high, _usual_height(triangles), is_in_play))
    return sorted(areas, key=lambda area: (area.is_in_play, area.low))


def _usual_height(triangles: Array) -> float | None:
    ys, areas = triangles[:, :, 1].mean(axis=1), np.abs(plan_areas(triangles))
    order = np.argsort(ys)
    median = ys[order[np.searchsorted(areas[order].cumsum(), areas.sum() / 2 - 1e-9)]]
    is_level = (np.abs(triangles[:, :, 1] - median) < 0.15).all(axis=1)
    return float(median) if areas[is_level].sum() >= 0.6 * areas.sum() else None


def draw_below(sheet: Sheet, areas: list[Area]) -> None:
    for area in areas:
        if area.is_in_play:
            _draw_area(sheet, area.floor, 3 * _FINEST, styles.BELOW, "the storey below")


def draw_areas(sheet: Sheet, judgement: Judgement, areas: list[Area]) -> None:
    for area in areas:
        _draw_area(sheet, area.floor, 2 * _FINEST, styles.MARGIN)
    for area in areas:
        _draw_area(sheet, area.shape, _FINEST, *region_style(judgement, area.region))


def _draw_area(sheet: Sheet, shape: Shape, tolerance: float, style: Style, meaning: str | None = None) -> None:
    """It is simplified ring by ring: all at once takes time in the square of the number of holes."""
    for part in shapely.get_parts(shapely.clip_by_rect(sheet.shape(shape), *sheet.frame.bounds)):
        rings = shapely.get_rings(part)
        rings = rings[shapely.area(shapely.polygons(rings)) > tolerance**2]
        if len(rings):
            lines = tuple(tuple(points_of(ring)) for ring in shapely.simplify(rings, tolerance))
            _add(sheet, Figure(lines, style, True), meaning)


def _add(sheet: Sheet, figure: Figure, meaning: str | None) -> None:
    sheet.figures.append(figure)
    if meaning:
        sheet.legend.setdefault(meaning, figure.style)


def draw_contours(sheet: Sheet, storey: Storey, areas: list[Area], step: float) -> None:
    """They show ramps, stairs and terrain. None is drawn for what the agent would take in its stride."""
    rise = max((area.high - area.low for area in areas if area.is_in_play), default=0)
    if rise <= 2 * step + 0.01:
        return
    power = 10.0 ** math.floor(math.log10(rise / _MOST_CONTOURS))
    interval = max(0.25, next(n * power for n in (1, 2, 5, 10) if n * power * _MOST_CONTOURS >= rise))
    triangles = storey.triangles[storey.is_in_play]
    shift = 0.43 * interval  # Flat floors are often at round heights, where a contour would follow their edges.
    ys = (triangles[:, :, 1] - shift) / interval
    faces, levels = spread(np.ceil(ys.min(axis=1)), np.ceil(ys.max(axis=1)) - 1)
    segments = crossings(triangles[faces], 1, levels * interval + shift)
    _draw_segments(sheet, segments, styles.CONTOUR, f"contour, every {interval:g} m")


def draw_borders(sheet: Sheet, borders: Borders, chosen: Array, stands_out: Array, has_leaks: bool) -> None:
    """Those that need not stand out, such as a roof's, are all faint."""
    segments = np.stack([borders.starts, borders.ends], axis=1)
    _draw_segments(sheet, segments[chosen & ~stands_out], styles.FAINT)
    chosen = chosen & stands_out
    for kind, (style, meaning) in _EDGES.items():
        lines = _draw_segments(sheet, segments[chosen & (borders.kinds == kind)], style, meaning)
        if kind == Edge.WALL:
            sheet.busy += lines
    if has_leaks:
        is_open = (borders.kinds == Edge.FALL) & np.isinf(borders.amounts)
        _draw_segments(sheet, segments[chosen & is_open], styles.BRINK, "edge with nothing below")


def _draw_segments(sheet: Sheet, segments: Array, style: Style, meaning: str | None = None) -> list[Shape]:
    """As one figure, joined end to end. They are (n, 2, 3), in metres."""
    ends = np.round((segments[:, :, ::2] - sheet.origin) * sheet.scale / _FINEST) * _FINEST
    ends = ends[(ends[:, 0] != ends[:, 1]).any(axis=1)]
    is_backward = (ends[:, 0] @ (1, math.pi) > ends[:, 1] @ (1, math.pi))[:, None, None]
    ends = np.unique(np.where(is_backward, ends[:, ::-1], ends), axis=0)
    if not len(ends):
        return []
    joined = shapely.clip_by_rect(shapely.line_merge(shapely.multilinestrings(ends)), *sheet.frame.bounds)
    lines = shapely.simplify(shapely.get_parts(joined), 1.5 * _FINEST, preserve_topology=False).tolist()
    if lines:
        _add(sheet, Figure(tuple(tuple(points_of(each)) for each in lines), style, False), meaning)
    return lines
