"""Lays an interface out for the screen.

Widths are measured from the leaves up and given out from the roots down. Text is then wrapped, and heights follow
likewise. An element is never smaller than its content needs. If its parent has less room, it is scaled down as a whole.
"""

from magicengine.script import *

from ..host.devices import screen
from .ui_elements import Box, Kind, Sizing, boxes, elements, extents, is_on, spans, suits_screen
from .ui_text import current_language, paragraphs, spell, wrap

X, Y = 0, 1
LONGEST = 10000.0  # Sums stop here, far below what a `float` holds.
USUAL_HEIGHT = 10.0  # Of an image.


@dataclass
class Room:
    start: float
    length: float


@dataclass
class Layout:
    size: Vec2  # Of the screen.
    count: int  # Of `showing`.


layout: list[Layout] = scratch("ui layout")
safe: list[Room] = scratch("ui safe")  # For X and Y.
showing: list[int] = scratch("ui showing")  # The elements that show, from back to front.
kin: list[int] = scratch("ui kin")  # The children of one of them that show.


def lay_out() -> None:
    measure_screen()
    count = 0
    i = 0
    while i < len(elements):
        if is_on(i) and suits_screen(i):
            showing[count] = i
            count += 1
            i += 1
        else:
            i = elements[i].end
    layout[0].count = count
    spoken = current_language()
    for axis in range(2):
        for n in range(count):
            measure(showing[count - 1 - n], axis, spoken)
        for n in range(count):
            arrange(showing[n], axis)
    for n in range(count):
        project(showing[n])


def measure_screen() -> None:
    own = screen[0]
    shorter = max(min(own.width, own.height), 1)
    size = Vec2(units(own.width, shorter), units(own.height, shorter))
    layout[0].size = size
    safe[X] = inset(size.x, units(own.left, shorter), units(own.right, shorter))
    safe[Y] = inset(size.y, units(own.top, shorter), units(own.bottom, shorter))


def units(points: int, shorter: int) -> float:
    return clamp(points, 0, shorter * 50) * 100 / shorter


def inset(length: float, before: float, after: float) -> Room:
    return Room(before, max(length - before - after, 1))


def gather(i: int) -> int:
    """Fills `kin` with its children, and returns how many there are."""
    count = 0
    child = i + 1
    while child < elements[i].end:
        if is_on(child) and suits_screen(child):
            kin[count] = child
            count += 1
        child = elements[child].end
    return count


def measure(i: int, axis: int, spoken: int) -> None:
    """The length that it would like, and the least that it can take."""
    element = elements[i]
    span = spans[2 * i + axis]
    length = 0.0
    least = 0.0
    if element.text >= 0:
        if axis == X:
            spell(i, spoken)
            length = min(paragraphs[i].widest, LONGEST / 100) * element.em
            least = min(paragraphs[i].narrowest, LONGEST / 100) * element.em
        else:
            wrap(i, (extents[2 * i].length - 2 * spans[2 * i].padding) / element.em)
            length = min(paragraphs[i].height, LONGEST / 100) * element.em
            least = length
    elif element.kind == Kind.IMAGE:
        length = image_length(i, axis)
        least = length if span.sizing == Sizing.FIT else 0.0
    elif span.sizing == Sizing.FIT or span.sizing == Sizing.FILL:
        length = span.stated
        least = length if span.sizing == Sizing.FIT else 0.0
    if element.end > i + 1:
        for n in range(gather(i)):
            at = 2 * kin[n] + axis
            around = 2 * spans[at].margin
            if span.flows:
                around += span.gap if n > 0 else 0.0
                length = min(length + extents[at].length + around, LONGEST)
                least = min(least + extents[at].least + around, LONGEST)
            else:
                length = max(length, extents[at].length + around)
                if span.sizing == Sizing.FIT or spans[2 * i + 1 - axis].flows:
                    least = max(least, extents[at].least + around)
    least += 2 * span.padding
    length += 2 * span.padding
    if span.sizing == Sizing.FIXED:
        length = span.stated
        least = max(least, min(length, span.most))
    extent = extents[2 * i + axis]
    extent.least = least
    extent.length = max(min(length, span.most), least)
    extent.zoom = 1


def image_length(i: int, axis: int) -> float:
    if axis == Y:
        return min(extents[2 * i].length, 100 * elements[i].aspect) / elements[i].aspect
    height = spans[2 * i + Y]
    return (height.stated if height.sizing == Sizing.FIXED else USUAL_HEIGHT) * elements[i].aspect


def arrange(i: int, axis: int) -> None:
    """Places its children, and if it is a root, itself."""
    element = elements[i]
    if element.parent < 0:
        whole = Room(0, layout[0].size.x if axis == X else layout[0].size.y)
        settle(2 * i + axis, safe[axis] if element.is_safe else whole)
    if element.end == i + 1:
        return
    span = spans[2 * i + axis]
    start = extents[2 * i + axis].start
    end = start + extents[2 * i + axis].length
    if element.parent < 0 and not element.is_safe:  # Only its background reaches under a notch.
        start = max(start, safe[axis].start)
        end = min(end, safe[axis].start + safe[axis].length)
    room = Room(start + span.padding, max(end - start - 2 * span.padding, 0))
    count = gather(i)
    if span.flows:
        flow(2 * i + axis, count, room)
    else:
        for n in range(count):
            settle(2 * kin[n] + axis, room)


def settle(at: int, around: Room) -> None:
    """Places one that has the whole of a room to itself."""
    span = spans[at]
    extent = extents[at]
    room = max(around.length - 2 * span.margin, 0.01)
    length = min(extent.length, room)
    if span.sizing == Sizing.FILL:
        length = room
    elif span.sizing == Sizing.SHARE:
        length = room * span.stated
    extent.length = max(min(length, span.most), extent.least)
    if extent.length > room + 0.01:
        extent.zoom = room / extent.length
    extent.start = around.start + span.margin + (room - extent.length) * span.anchor


def flow(parent: int, count: int, room: Room) -> None:
    """Places `kin` one after another. Those that fill share what is spare. If nothing is, all give what they can."""
    axis = parent & 1
    gap = spans[parent].gap
    spare = room.length + gap
    yielding = 0.0
    fills = 0
    for n in range(count):
        span = spans[2 * kin[n] + axis]
        extent = extents[2 * kin[n] + axis]
        if span.sizing == Sizing.SHARE:
            extent.length = max(min(room.length * span.stated, span.most), extent.least)
        if span.sizing == Sizing.FILL:
            fills += 1
        spare = max(spare - extent.length - 2 * span.margin - gap, -LONGEST)
        yielding = min(yielding + extent.length - extent.least, LONGEST)
    if spare < 0 and yielding > 0.01:
        given_up = min(-spare, yielding) / yielding
        for n in range(count):
            extent = extents[2 * kin[n] + axis]
            extent.length -= (extent.length - extent.least) * given_up
        spare = min(spare + yielding, 0)
    elif spare > 0 and fills > 0:
        spare = fill(axis, count, spare)
    pen = room.start
    if spans[parent].justify >= 0:
        pen += spare * spans[parent].justify
    elif count > 1:
        gap += max(spare, 0) / (count - 1)
    for n in range(count):
        extent = extents[2 * kin[n] + axis]
        margin = spans[2 * kin[n] + axis].margin
        extent.start = pen + margin
        pen = min(pen + extent.length + 2 * margin + gap, LONGEST)


def fill(axis: int, count: int, spare: float) -> float:
    """Raises the shortest of those that fill, as water would, until they are alike. Returns what none could take."""
    while spare > 0.01:
        level = LONGEST
        ceiling = LONGEST
        rising = 0
        for n in range(count):
            at = 2 * kin[n] + axis
            length = extents[at].length
            if spans[at].sizing != Sizing.FILL or length >= spans[at].most:
                continue
            if length < level:
                ceiling = min(ceiling, level)
                level = length
                rising = 0
            if length == level:
                rising += 1
                ceiling = min(ceiling, spans[at].most)
            else:
                ceiling = min(ceiling, length)
        if rising == 0:
            break
        rise = min(ceiling - level, spare / rising)
        if rise == 0:
            break
        for n in range(count):
            at = 2 * kin[n] + axis
            if spans[at].sizing == Sizing.FILL and extents[at].length == level and level < spans[at].most:
                extents[at].length = level + rise
                spare -= rise
    return spare


def project(i: int) -> None:
    """From its extents to the screen, by way of its offset, its actor and its ancestors."""
    element = elements[i]
    across = spans[2 * i]
    down = spans[2 * i + Y]
    corner = Vec2(extents[2 * i].start, extents[2 * i + Y].start)
    size = Vec2(extents[2 * i].length, extents[2 * i + Y].length)
    zoom = min(extents[2 * i].zoom, extents[2 * i + Y].zoom)
    shift = Vec2(across.offset, down.offset)
    alpha = 1.0
    if zoom < 1:
        shift += (corner + Vec2(size.x * across.anchor, size.y * down.anchor)) * (1 - zoom)
    actor = element.actor
    if actor is not None:
        scale = clamp(actor.scale_y, 0, 10)
        shift += (corner + size / 2) * (zoom * (1 - scale)) + Vec2(actor.x, -actor.y)
        zoom *= scale
        alpha = clamp(actor.alpha, 0, 1)
    if element.parent >= 0:
        outer = boxes[element.parent].zoom
        shift = boxes[element.parent].shift + shift * outer
        zoom *= outer
        alpha *= boxes[element.parent].alpha
    box = boxes[i]
    box.corner = shift + corner * zoom
    box.size = size * zoom
    box.zoom = zoom
    box.shift = shift
    box.alpha = alpha


def element_at(point: Vec2) -> int:
    """The foremost control, or other element that blocks pointers, or -1."""
    count = layout[0].count
    for n in range(count):
        i = showing[count - 1 - n]
        if (elements[i].blocks or elements[i].control >= 0) and boxes[i].alpha > 0 and contains(boxes[i], point):
            return i
    return -1


def contains(box: Box, point: Vec2) -> bool:
    within = point - box.corner
    return 0 <= within.x < box.size.x and 0 <= within.y < box.size.y


def on_screen(x: float, y: float) -> Vec2:
    """From fractions of the screen's sides."""
    return Vec2(x * layout[0].size.x, y * layout[0].size.y)
