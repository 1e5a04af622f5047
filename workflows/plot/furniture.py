"""Objects in their true outlines, from the floor up."""

from typing import NamedTuple

import shapely

from ...checkers.layout.bodies import Body
from ...checkers.layout.plane import Shape
from ...checkers.layout.world import FLOOR_COVERING
from . import styles
from .drawing import Style
from .levels import Level
from .sheet import Sheet

_MEANINGS = {
    styles.FURNITURE: "furniture",
    styles.ON_TOP: "furniture",
    styles.COVERING: "floor covering",
    styles.NO_OBSTACLE: "overhead, or not solid",
}


class Item(NamedTuple):
    name: str
    outline: Shape  # In pixels.
    style: Style


def items_of(sheet: Sheet, level: Level) -> list[Item]:
    """In the order to draw them. The tallest would hide the most, so the larger of two on one floor goes first."""
    world = level.judgement.world
    boxes = dict(zip(world.listed, world.footprints, strict=True))
    outlines = sheet.shape([body.outline if body.model else boxes[body] for body in level.bodies])
    drawn = zip(level.bodies, shapely.simplify(outlines, 0.1), strict=True)
    ordered = sorted(drawn, key=lambda pair: (round(pair[0].bottom, 2), -round(pair[1].area, 3)))
    return [Item(body.name, outline, _style(level, body)) for body, outline in ordered]


def _style(level: Level, body: Body) -> Style:
    y, agent = level.judgement.world.room_of(body).y, level.judgement.rules.agent
    if body.top - y <= max(FLOOR_COVERING, 0) + 1e-6:
        return styles.COVERING
    if not body.spec.solid or body.bottom - y >= agent.height:
        return styles.NO_OBSTACLE
    return styles.ON_TOP if body.bottom - y > 0.25 else styles.FURNITURE


def draw_items(sheet: Sheet, items: list[Item], *wanted: Style) -> None:
    for item in (item for item in items if item.style in wanted):
        sheet.ink(item.outline, item.style, None if item.style is styles.ON_TOP else _MEANINGS[item.style])
        sheet.busy.append(item.outline if item.style in (styles.FURNITURE, styles.ON_TOP) else _rim(item.outline))


def _rim(outline: Shape) -> Shape:
    return outline.boundary if outline.area else outline
