"""Turns an interface that has been laid out into quads, which is all that a player knows of it."""

from magicengine.script import *

from ..host.devices import mouse
from .ui_controls import focus, knob_of, resting_place, shows_focus
from .ui_elements import HELD, Kind, boxes, controls, elements, extents, share_of, spans
from .ui_layout import Y, element_at, lay_out, layout, on_screen, showing
from .ui_text import paragraphs, slugs

PLAIN_CELL, ROUNDED_CELL = 0, 1
ROUND = 1000.0  # A radius that makes half circles of a box's ends.
HOVERED, PRESSED = 1, 2
SHADOW_DROP = 0.06  # In ems.
FOCUS_GAP, FOCUS_WIDTH = 0.9, 0.45
TRACK = 0.3  # Of a slider's knob.
KNOB = 0.45  # Of a joystick's reach.


@dataclass
class Color:
    red: float
    green: float
    blue: float
    alpha: float


@dataclass
class Quad:
    """As engine/pack/sprites.py has it. The screen is 1 high, and Y runs up from its middle."""

    cell: int
    origin: Vec2  # With `size`, it takes its cell's box to the screen.
    size: Vec2
    radius: float
    ring: float
    color: Color


@dataclass
class Brush:
    count: int  # Of the quads so far.
    color: Color
    height: float  # Of the screen.
    middle: Vec2


colors: list[Color] = table("ui colors")
pictures: list[int] = table("ui pictures")  # Their cells.
quads: list[Quad] = scratch("ui quads")
brush: list[Brush] = scratch("ui brush")


def paint() -> None:
    lay_out()
    brush[0] = Brush(0, Color(0, 0, 0, 0), layout[0].size.y, layout[0].size / 2)
    hovered = element_at(on_screen(mouse[0].x, mouse[0].y)) if mouse[0].bits & HELD != 0 else -1
    hovered = elements[hovered].control if hovered >= 0 else -1
    focused = focus[0].control - 1 if shows_focus() else -1
    for n in range(layout[0].count):
        i = showing[n]
        element = elements[i]
        if boxes[i].alpha == 0:
            continue
        look = 0
        if element.kind >= Kind.BUTTON:
            if controls[element.control].word & HELD != 0:
                look = PRESSED
            elif element.control == hovered or element.control == focused:
                look = HOVERED
        match element.kind:
            case Kind.BAR:
                paint_track(i, boxes[i].corner, boxes[i].size, boxes[i].size.x * share_of(i), 0)
            case Kind.SLIDER:
                paint_slider(i, look, element.control == focused)
            case Kind.JOYSTICK:
                paint_joystick(i, look)
            case _:
                paint_background(i, look)
                if element.text >= 0:
                    paint_text(i)
                if element.kind == Kind.BUTTON and element.control == focused:
                    paint_focus(i, boxes[i].corner, boxes[i].size, element.radius)


def dip(i: int, color: int) -> None:
    own = brush[0]
    own.color = colors[color]
    if color == elements[i].recolored:
        chosen = elements[i].actor.own_color
        own.color.red, own.color.green, own.color.blue = chosen.x, chosen.y, chosen.z
    own.color.alpha *= boxes[i].alpha


def stamp(cell: int, x: float, bottom: float, width: float, height: float) -> None:
    own = brush[0]
    quad = quads[own.count]
    quad.cell = cell
    quad.origin = Vec2((x - own.middle.x) / own.height, (own.middle.y - bottom) / own.height)
    quad.size = Vec2(width / own.height, height / own.height)
    quad.color = own.color
    own.count += 1


def shape(corner: Vec2, size: Vec2, radius: float, ring: float) -> None:
    if size.x <= 0 or size.y <= 0:
        return
    quad = quads[brush[0].count]
    quad.radius = min(radius, min(size.x, size.y) / 2) / brush[0].height
    quad.ring = ring / brush[0].height
    stamp(ROUNDED_CELL if radius > 0 or ring > 0 else PLAIN_CELL, corner.x, corner.y + size.y, size.x, size.y)


def paint_background(i: int, look: int) -> None:
    element = elements[i]
    corner = boxes[i].corner
    size = boxes[i].size
    zoom = boxes[i].zoom
    if element.fill >= 0:
        dip(i, element.fill + look)
        if element.slice_size > 0:
            paint_slices(element.picture, corner, size, min(element.slice_size * zoom, min(size.x, size.y) / 2))
        elif element.frames > 0:
            frame = element.frame if element.actor is None else element.actor.frame
            stamp(pictures[element.picture + frame % element.frames], corner.x, corner.y + size.y, size.x, size.y)
        else:
            shape(corner, size, element.radius * zoom, 0)
    if element.border > 0:
        dip(i, element.edge)
        shape(corner, size, element.radius * zoom, element.border * zoom)


def paint_slices(first: int, corner: Vec2, size: Vec2, edge: float) -> None:
    """Their sides are worked out on the quads' own grid, since rounding each apart would open seams."""
    own = brush[0]
    left = (corner.x - own.middle.x) / own.height
    top = (own.middle.y - corner.y) / own.height
    side = edge / own.height
    inner = size / own.height - Vec2(2 * side, 2 * side)
    for row in range(3):
        height = inner.y if row == 1 else side
        top -= height
        x = left
        for column in range(3):
            width = inner.x if column == 1 else side
            quads[own.count] = Quad(
                pictures[first + 3 * row + column], Vec2(x, top), Vec2(width, height), 0, 0, own.color
            )
            own.count += 1
            x += width


def paint_text(i: int) -> None:
    element = elements[i]
    em = element.em * boxes[i].zoom
    above = (extents[2 * i + Y].length - paragraphs[i].height * element.em) / 2
    corner = boxes[i].corner + Vec2(spans[2 * i].padding, above) * boxes[i].zoom
    if element.shadow >= 0:
        dip(i, element.shadow)
        paint_slugs(i, corner + Vec2(em, em) * SHADOW_DROP, em)
    dip(i, element.ink)
    paint_slugs(i, corner, em)


def paint_slugs(i: int, corner: Vec2, em: float) -> None:
    for n in range(elements[i].setting, paragraphs[i].end):
        if slugs[n].cell >= 0:
            stamp(slugs[n].cell, corner.x + slugs[n].pen.x * em, corner.y + slugs[n].pen.y * em, em, em)


def paint_focus(i: int, corner: Vec2, size: Vec2, radius: float) -> None:
    zoom = boxes[i].zoom
    gap = Vec2(FOCUS_GAP, FOCUS_GAP) * zoom
    dip(i, elements[i].accent)
    shape(corner - gap, size + gap * 2, (radius + FOCUS_GAP) * zoom, FOCUS_WIDTH * zoom)


def paint_track(i: int, corner: Vec2, size: Vec2, filled: float, look: int) -> None:
    radius = elements[i].radius * boxes[i].zoom
    dip(i, elements[i].fill + look)
    shape(corner, size, radius, 0)
    dip(i, elements[i].accent)
    shape(corner, Vec2(filled, size.y), radius, 0)


def paint_slider(i: int, look: int, is_focused: bool) -> None:
    size = boxes[i].size
    knob = knob_of(size)
    left = (size.x - knob) * share_of(i)
    thickness = knob * TRACK
    track = boxes[i].corner + Vec2(0, (size.y - thickness) / 2)
    paint_track(i, track, Vec2(size.x, thickness), left + knob / 2, look)
    corner = boxes[i].corner + Vec2(left, (size.y - knob) / 2)
    shape(corner, Vec2(knob, knob), ROUND, 0)
    if is_focused:
        paint_focus(i, corner, Vec2(knob, knob), ROUND)


def paint_joystick(i: int, look: int) -> None:
    element = elements[i]
    reach = element.reach * boxes[i].zoom
    middle = controls[element.control].origin if controls[element.control].holder > 0 else resting_place(i)
    push = controls[element.control].push
    dip(i, element.fill + look)
    disc(middle, reach, 0)
    dip(i, element.accent)
    brush[0].color.alpha *= 0.85 if look == PRESSED else 0.5
    disc(middle, reach, reach / 30)
    disc(middle + Vec2(push.x, -push.y) * (reach * (1 - KNOB / 2)), reach * KNOB, 0)


def disc(middle: Vec2, radius: float, ring: float) -> None:
    shape(middle - Vec2(radius, radius), Vec2(radius, radius) * 2, ROUND, ring)
