"""A floor of a house while it is being drawn: from metres to pixels, and which parts of the page are taken."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import shapely

from ....report.diagnostic import Diagnostic
from ..judge import Judgement
from ..plane import Point2, Shape, heading, normal, stepped
from ..rooms import Room, share_a_level
from ..world import Body
from .drawing import Figure, Label, Style, figures, width_of

LEADING = 1.15


@dataclass(frozen=True, eq=False)
class FloorLevel:
    judgement: Judgement
    rooms: list[Room]  # From the lowest up.
    bodies: list[Body]
    faults: list[Diagnostic]

    @cached_property
    def floor(self) -> Shape:
        return shapely.union_all([room.floor for room in self.rooms])

    def __contains__(self, room: Room) -> bool:
        return self.has_height(room.y)

    def has_height(self, y: float) -> bool:
        return self.rooms[0].y - 1e-6 <= y <= self.rooms[-1].y + 1e-6


def levels_of(judgement: Judgement) -> list[FloorLevel]:
    """From the lowest up. Rooms a few steps apart are on one level."""
    world, levels = judgement.world, []
    level_of: dict[Room, FloorLevel] = {}
    for room in sorted(world.house.rooms.values(), key=lambda room: (room.y, -room.floor.area)):
        if not levels or not (room in levels[-1] or share_a_level(room, levels[-1].rooms[0])):
            levels.append(FloorLevel(judgement, [], [], []))
        levels[-1].rooms.append(room)
        level_of[room] = levels[-1]
    for body in world.listed:
        level_of[world.room_of(body)].bodies.append(body)
    for fault in judgement.diagnostics:
        level_of[_room_of(judgement, fault)].faults.append(fault)
    return levels


def _room_of(judgement: Judgement, fault: Diagnostic) -> Room:
    """Any room on the fault's level."""
    rooms = judgement.world.house.rooms
    if at := fault.data.get("at"):
        return min(rooms.values(), key=lambda room: abs(room.y - at[1]))
    named = [rooms[name] for name in fault.subjects if name in rooms]
    return min(named or rooms.values(), key=lambda room: room.y)


@dataclass
class Sheet:
    origin: Point2  # The world's [x, z] at the top left corner.
    scale: float  # Pixels in a metre.
    width: float
    height: float
    smallest: float = 8.5  # The size of the smallest name.
    figures: list[Figure] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    legend: dict[str, Style] = field(default_factory=dict)
    taken: list[Shape] = field(default_factory=list)  # No label goes here.
    busy: list[Shape] = field(default_factory=list)  # A label goes here only if it must.

    @cached_property
    def frame(self) -> Shape:
        return shapely.box(0, 0, self.width, self.height)

    def point(self, at: Sequence[float]) -> Point2:
        """Of [x, z] or [x, y, z]."""
        return (at[0] - self.origin[0]) * self.scale, (at[-1] - self.origin[1]) * self.scale

    def shape(self, shape: Shape) -> Shape:
        return shapely.transform(shape, lambda points: (points - self.origin) * self.scale)

    def draw(self, shape: Shape, style: Style, meaning: str | None = None) -> Shape:
        """Takes a shape in metres, and gives it back in pixels. `meaning` puts the style in the legend."""
        self.ink(on_page := self.shape(shape), style, meaning)
        return on_page

    def ink(self, shape: Shape, style: Style, meaning: str | None = None) -> None:
        """Takes a shape in pixels."""
        left, top, right, bottom = shape.bounds
        if left < 0 or top < 0 or right > self.width or bottom > self.height:
            shape = shapely.intersection(shapely.make_valid(shape), self.frame)
        self.figures += (drawn := figures(shape, style))
        if meaning and drawn:
            self.legend.setdefault(meaning, style)

    def arrowhead(self, tip: Point2, way: Point2, length: float, colour: str) -> Shape:
        back, across = stepped(tip, way := heading((0, 0), way), -length), normal(way)
        head = shapely.Polygon([tip, stepped(back, across, 0.42 * length), stepped(back, across, -0.42 * length)])
        self.ink(head, Style(colour))
        return head

    def place(
        self,
        size: Point2,
        centres: Iterable[Point2],
        within: Shape = None,
        *,
        avoid: Sequence[Shape] = (),
        shun: Sequence[Shape] = (),
    ) -> Point2 | None:
        """Takes a free box that touches none of `avoid`: the first of those that touch fewest of `shun`."""
        spots, half = np.array([*centres], float).reshape(-1, 2), np.array(size) / 2
        for low, high in (np.reshape(area.bounds, (2, 2)) for area in (self.frame, within) if area is not None):
            spots = spots[((spots - half >= low) & (spots + half <= high)).all(axis=1)]
        boxes: Shape = shapely.box(*(spots - half).T, *(spots + half).T)
        if within is not None:
            shapely.prepare(within)
            is_within = shapely.covers(within, boxes)
            spots, boxes = spots[is_within], boxes[is_within]
        if not len(boxes):
            return None
        tree, is_free = shapely.STRtree(boxes), np.ones(len(boxes), bool)
        is_free[tree.query(np.array([*self.taken, *avoid], object), "intersects")[1]] = False
        if not is_free.any():
            return None
        touched = np.bincount(tree.query(np.array(shun, object), "intersects")[1], minlength=len(boxes))
        best = int(np.where(is_free, touched, np.inf).argmin())
        self.taken.append(boxes[best])
        return float(spots[best, 0]), float(spots[best, 1])

    def write(
        self,
        lines: Sequence[Label],
        centres: Iterable[Point2],
        within: Shape = None,
        *,
        avoid: Sequence[Shape] = (),
        shun: Sequence[Shape] = (),
        air: float = 0,
    ) -> bool:
        """Sets lines one under another, if there is room for them and for `air` all round."""
        size = stepped(extent(lines), (1, 1), 2 * air)
        if not (centre := self.place(size, centres, within, avoid=avoid, shun=shun)):
            return False
        down, offset = (1, 0) if lines[0].is_turned else (0, 1), -sum(each.size for each in lines) * LEADING / 2
        for each in lines:
            self.labels.append(replace(each, at=stepped(centre, down, offset + each.size * LEADING / 2)))
            offset += each.size * LEADING
        return True


def extent(lines: Sequence[Label]) -> Point2:
    """Across the page and down it, with a little air."""
    long = max(width_of(each.text, each.size, each.is_bold) for each in lines) + 5
    deep = sum(each.size for each in lines) * LEADING + 1
    return (deep, long) if lines[0].is_turned else (long, deep)


def around(shape: Shape, size: Point2, gaps: Iterable[float]) -> list[Point2]:
    """Centres for a box beside a shape: nearest first, and at its sides before its corners."""
    left, top, right, bottom = shape.bounds
    x, y = (left + right) / 2, (top + bottom) / 2
    across, down = (right - left + size[0]) / 2, (bottom - top + size[1]) / 2
    ways = (0, 1), (0, -1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1)
    return [(x + i * (across + gap), y + j * (down + gap)) for gap in gaps for i, j in ways]


def inside(shape: Shape, count: int) -> list[Point2]:
    """A grid of centres over a shape, from its middle out."""
    left, top, right, bottom = shape.bounds
    steps = np.linspace(-0.5, 0.5, count + 2)[1:-1]
    offsets = [(x * (right - left), y * (bottom - top)) for y in steps.tolist() for x in steps.tolist()]
    offsets.sort(key=lambda offset: round(offset[0] ** 2 + offset[1] ** 2, 3))
    return [((left + right) / 2 + x, (top + bottom) / 2 + y) for x, y in offsets]
