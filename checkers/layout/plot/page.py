"""One drawing of judged layouts: a panel for each layout, agent and level."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import shapely

from ....report.words import decimal, listed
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
from .drawing import Drawing, legible, line
from .faults import draw_faults, measurement
from .movement import draw_routes, draw_stances, draw_walkable
from .names import draw_names
from .panels import Plate, paged, sheet_over
from .sheet import FloorLevel, Sheet, levels_of
from .tags import Finding, numbered

_READABLE = 80  # Pixels in a metre.


def plan_drawing(judgements: Sequence[Judgement]) -> Drawing:
    names = list(dict.fromkeys(legible(judgement.world.layout.name) for judgement in judgements))
    return paged(f"Floor plan of {listed(names)}", [plate for each in judgements for plate in plates_of(each)])


def plates_of(judgement: Judgement, moves: Sequence[Moved] = ()) -> Iterator[Plate]:
    levels, layout, first = levels_of(judgement), judgement.world.layout, 1
    elsewhere = "No faults on this level" if judgement.diagnostics else None
    blank = partial(blank_sheet, judgement.world)
    for count, level in enumerate(levels, 1):
        storey = f"level {count} of {len(levels)}, at {decimal(level.rooms[0].y, 2)} m" if levels[1:] else ""
        findings = numbered(level.faults, first, measurement)
        draw = partial(draw_plan, level=level, findings=findings, moves=moves)
        yield Plate(layout.name, layout.path.name, storey, judgement.rules, findings, elsewhere, blank, draw)
        first += len(findings)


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
    return sheet_over(low, high, _READABLE, room)
