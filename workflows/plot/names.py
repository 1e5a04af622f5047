"""Names on the plan, the most important first. One that has no room is left out."""

from collections.abc import Iterator

import numpy as np
import shapely

from ...checkers.layout.plane import Shape, between, stepped, strip
from ...report.words import decimal
from . import styles
from .building import WALL, flights_on, footprint
from .drawing import Label, disc
from .furniture import Item
from .levels import Level
from .sheet import Sheet, around, extent, inside
from .text import halved, legible, shortened

_MOST = 300  # Of each kind.
_NOWHERE = (0, 0)


def draw_names(sheet: Sheet, level: Level, items: list[Item]) -> None:
    house, busy = level.judgement.world.house, shapely.STRtree(sheet.busy)

    def near(shape: Shape) -> list[Shape]:
        return list(busy.geometries[busy.query(shapely.buffer(shape.envelope, 120, quad_segs=1))])

    def beside(name: str, shape: Shape, colour: str) -> None:
        label = [Label(shortened(legible(name), 10.5, 140), _NOWHERE, 10.5, colour)]
        sheet.write(label, around(shape, extent(label), (2, 8)), shun=near(shape))

    blamed = {name for fault in level.faults for name in fault.subjects}
    ranked = sorted(range(len(items)), key=lambda i: (items[i].name not in blamed, -round(items[i].outline.area, 3)))
    outlines = shapely.STRtree([item.outline for item in items])
    unnamed = [items[index] for index in ranked[:_MOST] if not _name_item(sheet, items, index, outlines)]
    for room in sorted(level.rooms, key=lambda room: -room.floor.area)[:_MOST]:
        floor = sheet.shape(room.floor)
        height = f", at {decimal(room.y, 2)} m" if room.y != level.rooms[0].y else ""
        _name_room(sheet, legible(room.name), f"{decimal(room.floor.area, 1)} m²{height}", floor, near(floor))
    for name, (room, at) in list(house.points.items())[:_MOST]:
        if room in level:
            beside(name, disc(sheet.point(at), 4), styles.BLUE)
    for flight in flights_on(level)[:_MOST]:
        way = "up" if flight.rooms[0] in level else "down"
        beside(f"{flight.name}, {way}", sheet.shape(footprint(flight)), styles.INK)
    for door in [door for door in house.outside_doors if door.room in level][:_MOST]:
        outside = sheet.point(stepped(between(*door.edge), door.inward, -WALL))
        label = [
            Label(shortened(legible(door.name), 10.5, 140), _NOWHERE, 10.5, styles.QUIET, is_turned=_is_side(door))
        ]
        centres = (stepped(outside, door.inward, -gap) for gap in (10, 16, 24))
        sheet.write(label, centres, shun=near(sheet.shape(strip(door.edge, door.inward, 0.1))))
    for name, (room, area) in list(house.zones.items())[:_MOST]:
        if room in level:
            label, area = [Label(legible(name), _NOWHERE, 10.5, styles.VIOLET)], sheet.shape(area)
            sheet.write(label, inside(area, 15), area, near(area))
    for item in (item for item in unnamed if item.style is styles.FURNITURE and item.outline.area > 150):
        _name_beside(sheet, item, busy)


def _is_side(door) -> bool:
    return abs(door.inward[0]) > abs(door.inward[1])


def _name_room(sheet: Sheet, name: str, area: str, floor: Shape, busy: list[Shape]) -> None:
    centres = inside(floor, 31)
    settings = [
        [*(Label(part, _NOWHERE, size, styles.INK, is_bold=True) for part in parts), *more]
        for size, more in ((14, [Label(area, _NOWHERE, 10.5, styles.QUIET)]), (11, []))
        for parts in ([name], halved(name))
    ]
    settings.append([Label(name, _NOWHERE, 11, styles.INK, is_bold=True, is_turned=True)])
    within = shapely.buffer(floor, -4)
    clear = (
        shapely.difference(within, shapely.union_all(shapely.buffer(busy, 2, quad_segs=1))) if len(busy) < 500 else None
    )
    attempts = [(lines, region) for region in (clear, within) if region is not None for lines in settings]
    any(sheet.write(lines, centres, region, busy) for lines, region in attempts)


def _name_item(sheet: Sheet, items: list[Item], index: int, outlines: shapely.STRtree) -> bool:
    """On the part of it that nothing else covers."""
    name, outline, style = items[index]
    if outline.area < 150:
        return False
    is_solid = style in (styles.FURNITURE, styles.ON_TOP)
    others = [other for other in outlines.query(outline).tolist() if other != index]
    over = [
        items[o].outline
        for o in others
        if (o > index or not is_solid) and items[o].style.fill and items[o].style.opacity == 1
    ]
    shown = shapely.intersection(shapely.difference(outline, shapely.union_all(over[:_MOST])), sheet.frame)
    if shown.is_empty:
        return False
    centres, rims = inside(shown, 9), shapely.boundary([items[other].outline for other in others[:_MOST]])
    colour = styles.BROWN if is_solid else styles.QUIET
    shun = rims if is_solid else [shape for shape in sheet.busy[-2000:] if shape.intersects(outline)]
    return any(sheet.write(lines, centres, shown, shun) for lines in _settings(legible(name), colour))


def _settings(name: str, colour: str) -> Iterator[list[Label]]:
    for size in (10.5, 8.5):
        for is_turned in (False, True):
            for parts in dict.fromkeys(((name,), tuple(halved(name)))):
                yield [Label(part, _NOWHERE, size, colour, is_turned=is_turned) for part in parts]


def _name_beside(sheet: Sheet, item: Item, busy: shapely.STRtree) -> None:
    """Only on bare floor, where it cannot be taken for the name of something else."""
    label = [Label(legible(item.name), _NOWHERE, 8.5, styles.BROWN)]
    centres, half = np.array(around(item.outline, extent(label), [1])[:4]), np.array(extent(label)) / 2
    touching = busy.query(shapely.box(*(centres - half).T, *(centres + half).T), "intersects")[0]
    sheet.write(label, np.delete(centres, touching, axis=0).tolist())
