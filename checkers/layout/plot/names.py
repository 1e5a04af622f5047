"""Names on the plan, the most important first. One that has no room is left out."""

from collections.abc import Iterator
from itertools import islice, product

import shapely

from ....report.words import decimal
from ..plane import Shape, between, stepped
from ..rooms import Opening, Room
from . import styles
from .building import WALL, Item, flights_on
from .drawing import Label, disc, halved, legible, shortened
from .sheet import FloorLevel, Sheet, around, extent, inside

_MOST = 300  # Of each kind.
_SMALLEST = 150  # Square pixels. Anything smaller is clutter, and gets no name.
_LARGE = 10_000
_UNPLACED = (0, 0)


def _near(drawn: shapely.STRtree, shape: Shape, distance: float = 0) -> list[Shape]:
    """What is drawn there, and is better left uncovered."""
    return list(drawn.geometries[drawn.query(shapely.buffer(shape.envelope, distance + 1, quad_segs=1))])


def draw_names(sheet: Sheet, level: FloorLevel, items: list[Item]) -> None:
    house, drawn = level.judgement.world.house, shapely.STRtree(sheet.busy)
    blamed = {name for fault in level.faults for name in fault.subjects}
    outlines = shapely.STRtree([item.outline for item in items])
    large = [index for index, item in enumerate(items) if item.outline.area > _SMALLEST]
    ranked = sorted(large, key=lambda i: (items[i].name not in blamed, -round(items[i].outline.area, 3)))[:_MOST]

    unnamed = [items[i] for i in ranked if items[i].is_opaque and not _name_on_top(sheet, items, i, outlines)]
    for name, (_, at) in islice(((n, p) for n, p in house.points.items() if p[0] in level), _MOST):
        _name_beside(sheet, name, disc(sheet.point(at), 4), styles.BLUE, drawn)
    for room in sorted(level.rooms, key=lambda room: -round(room.floor.area, 6))[:_MOST]:
        _name_room(sheet, level, room, drawn)
    for flight in flights_on(level)[:_MOST]:
        way = "up" if flight.rooms[0] in level else "down"
        _name_beside(sheet, f"{flight.name}, {way}", sheet.shape(flight.footprint), styles.INK, drawn)
    openings = [
        *house.outside_doors,
        *(o for o in (*house.doors.values(), *house.windows.values()) if o.name in blamed),
    ]
    for opening in [opening for opening in dict.fromkeys(openings) if opening.room in level][:_MOST]:
        _name_opening(sheet, opening, drawn)
    for name, (_, area) in islice(((n, z) for n, z in house.zones.items() if z[0] in level), _MOST):
        _name_within(sheet, name, sheet.shape(area), styles.VIOLET, drawn)
    for item in (item for item in unnamed if item.style is styles.FURNITURE or item.name in blamed):
        # Only on bare floor, where it cannot be taken for the name of something else.
        label = [Label(legible(item.name), _UNPLACED, sheet.smallest, styles.BROWN)]
        sheet.write(label, around(item.outline, extent(label), [1])[:4], avoid=_near(drawn, item.outline, 200))
    for item in (items[index] for index in ranked if not items[index].is_opaque):
        _name_within(sheet, item.name, item.outline, styles.QUIET, drawn)


def _name_room(sheet: Sheet, level: FloorLevel, room: Room, drawn: shapely.STRtree) -> None:
    """On bare floor if any setting fits there, and else over as little as may be."""
    name, floor = legible(room.name), sheet.shape(room.floor)
    height = "" if abs(room.y - level.rooms[0].y) < 0.005 else f", at {decimal(room.y, 2)} m"
    area = Label(f"{decimal(room.floor.area, 1)} m²{height}", _UNPLACED, 10.5, styles.QUIET)
    settings = [
        [*(Label(part, _UNPLACED, size, styles.INK, is_bold=True) for part in parts), *more]
        for size, more in ((14, [area]), (11, []))
        for parts in ([name], halved(name))
    ]
    settings.append([Label(name, _UNPLACED, 11, styles.INK, is_bold=True, is_turned=True)])
    centres, within, busy = inside(floor, 31), shapely.buffer(floor, -4), _near(drawn, floor)
    for avoid, lines in product((busy, []), settings):
        if sheet.write(lines, centres, within, avoid=avoid, shun=busy, air=4 if avoid else 0):
            if not avoid:
                sheet.ink(sheet.taken[-1], styles.BACKING)
            return


def _name_on_top(sheet: Sheet, items: list[Item], index: int, outlines: shapely.STRtree) -> bool:
    """On the part of an item that nothing else covers."""
    item = items[index]
    others = [other for other in sorted(outlines.query(item.outline).tolist()) if other != index][-_MOST:]
    over = [items[other].outline for other in others if other > index and items[other].is_opaque]
    shown = shapely.intersection(shapely.difference(item.outline, shapely.union_all(over)), sheet.frame)
    if shown.area < _SMALLEST:
        return False
    centres, rims = inside(shown, 9), [items[other].outline.boundary for other in others]
    return any(sheet.write(lines, centres, shown, shun=rims) for lines in _settings(sheet, item.name, styles.BROWN))


def _name_within(sheet: Sheet, name: str, shape: Shape, colour: str, drawn: shapely.STRtree) -> bool:
    """Of something that is seen through, so only where nothing else is drawn. If it is large, toward a corner."""
    centres, busy = inside(shape, 15)[:: -1 if shape.area > _LARGE else 1], _near(drawn, shape)
    return any(sheet.write(lines, centres, shape, avoid=busy) for lines in _settings(sheet, name, colour))


def _settings(sheet: Sheet, name: str, colour: str) -> Iterator[list[Label]]:
    """The most readable first. A number on a line of its own, as in `chair_` and `2`, is the last resort."""
    whole, parts = [legible(name)], halved(legible(name))
    choices = [[whole], [parts]] if parts[-1].isdigit() else [[whole, parts]]
    for ways, size, is_turned in product(choices, dict.fromkeys((10.5, sheet.smallest)), (False, True)):
        yield from ([Label(part, _UNPLACED, size, colour, is_turned=is_turned) for part in way] for way in ways)


def _name_beside(sheet: Sheet, name: str, shape: Shape, colour: str, drawn: shapely.STRtree) -> None:
    label = [Label(shortened(legible(name), 10.5, 140), _UNPLACED, 10.5, colour)]
    sheet.write(label, around(shape, extent(label), (2, 8)), shun=_near(drawn, shape, 160))


def _name_opening(sheet: Sheet, opening: Opening, drawn: shapely.STRtree) -> None:
    is_side = abs(opening.inward[0]) > abs(opening.inward[1])
    label = [Label(shortened(legible(opening.name), 10.5, 140), _UNPLACED, 10.5, styles.QUIET, is_turned=is_side)]
    outside = sheet.point(stepped(between(*opening.edge), opening.inward, -WALL))
    centres = [stepped(outside, opening.inward, -gap) for gap in (10, 16, 24)]
    sheet.write(label, centres, shun=_near(drawn, shapely.Point(outside), 100))
