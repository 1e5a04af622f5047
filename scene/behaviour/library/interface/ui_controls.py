"""What pointers, keys and input scripts do to buttons, sliders and joysticks. It runs first in each step."""

from magicengine.script import *

from ..host.axes import Axis
from ..host.devices import Finger, fingers, is_within, screen, taken, was_carried_in
from .ui_elements import FOCUS, HELD, KEYS, NOBODY, WAS_HELD, Kind, boxes, controls, elements, is_shown, share_of, spans
from .ui_layout import Y, contains, element_at, lay_out, on_screen

PRESS = HELD  # The word of an input that has just gone down.
DEAD_ZONE = 0.12
FIRM_TILT = 0.7  # From here, a gamepad's stick counts as a key.
NUDGES = 20  # Across a slider that has no `step`.
FIRST_REPEAT, LATER_REPEATS = 24, 5  # In steps, of a key that stays down.

key_up: int = cell("$ui up")
key_down: int = cell("$ui down")
key_left: int = cell("$ui left")
key_right: int = cell("$ui right")
key_accept: int = cell("$ui accept")
interruption: int = cell("$ui interruption")


@node("ui.button", "#{}")
class Button(int):
    pass


@dataclass
class Wiring:
    element: int
    source: int  # The address of a button's input word, or of the port by which a script moves any other.
    menu: int  # The element of its menu, or -1.


@dataclass
class Focus:
    control: int  # Counted from 1.
    menu: int
    is_steered: bool  # Whether keys have been used.
    across: int  # The way that they point.
    onward: int
    steps_held: int


@dataclass
class Area:
    """The `touch` of a `logic.input`."""

    input: int  # The address of its word.
    left: float
    top: float
    right: float
    bottom: float


areas: list[Area] = table("ui areas")
touched: list[bool] = scratch("ui touched")  # For each area, in the last step.
wirings: list[Wiring] = table("ui wirings")  # One for each control.
stick: list[Finger] = scratch("port left stick")  # A port of the same form.
focus: list[Focus] = scratch("ui focus")


@public
def clicked(button: Button) -> bool:
    """Whether a press of it has just ended, with the pointer still on it."""
    return controls[button].is_clicked


def respond() -> None:
    for finger in range(len(fingers)):
        if fingers[finger].bits == PRESS or was_carried_in(finger):
            lay_out()
            catch(finger)
        elif fingers[finger].bits == 0:
            taken[finger] = False
    for n in range(len(areas)):
        work_area(n)
    steer()
    for n in range(len(wirings)):
        match elements[wirings[n].element].kind:
            case Kind.BUTTON:
                work_button(n)
            case Kind.SLIDER:
                work_slider(n)
            case _:
                work_joystick(n)


def point_of(finger: int) -> Vec2:
    return on_screen(fingers[finger].x, fingers[finger].y)


def catch(finger: int) -> None:
    """A thumb that stays down from the last scene goes on steering, and presses nothing."""
    point = point_of(finger)
    i = element_at(point)
    taken[finger] = i >= 0
    if i < 0 or elements[i].control < 0:
        return
    if was_carried_in(finger) and elements[i].kind != Kind.JOYSTICK:
        return
    n = elements[i].control
    control = controls[n]
    if control.holder == NOBODY:
        control.holder = finger + 1
        control.origin = within_reach(wirings[n].element, point)
        control.area = boxes[wirings[n].element]
        if wirings[n].menu == focus[0].menu:
            focus[0].control = n + 1


def work_area(n: int) -> None:
    area = areas[n]
    word = WAS_HELD if touched[n] else 0
    for finger in range(len(fingers)):
        if not taken[finger] and is_within(finger, area.left, area.top, area.right, area.bottom):
            word |= fingers[finger].bits if was_carried_in(finger) else fingers[finger].bits & HELD
    touched[n] = word & HELD != 0
    memory[area.input] |= word


def steer() -> None:
    """The focus is in the foremost menu that shows, and goes through its controls in their order."""
    own = focus[0]
    tilt = Vec2(stick[0].x, stick[0].y) if stick[0].bits & HELD != 0 else Vec2()
    across = way_of(key_left, key_right, tilt.x)
    onward = way_of(key_up, key_down, -tilt.y)
    is_new = across != own.across or onward != own.onward
    own.across, own.onward = across, onward
    own.menu = -1
    for n in range(len(wirings)):
        if wirings[n].menu > own.menu and is_shown(wirings[n].element, False):
            own.menu = wirings[n].menu
    if own.menu < 0:
        own.control, own.steps_held = 0, 0
        return
    if own.control == 0 or not takes_focus(own.control - 1):
        own.control = after(len(wirings) - 1, 1) + 1
    if across == 0 and onward == 0:
        own.steps_held = 0
    elif is_new:
        own.steps_held = 1
    elif own.steps_held > 0:  # A key that was down before the menu showed never starts to count.
        own.steps_held += 1
    own.is_steered = own.is_steered or own.steps_held > 0 or key_accept == PRESS
    focused = own.control - 1
    if controls[focused].holder != NOBODY or not is_due(own.steps_held):
        return
    if onward == 0 and elements[wirings[focused].element].kind == Kind.SLIDER:
        nudge(wirings[focused].element, across)
    else:
        own.control = after(focused, onward if onward != 0 else across) + 1


def way_of(back: int, forth: int, tilt: float) -> int:
    if abs(tilt) > FIRM_TILT:
        return 1 if tilt > 0 else -1
    return (forth & HELD) - (back & HELD)


def is_due(steps_held: int) -> bool:
    return steps_held == 1 or (steps_held >= FIRST_REPEAT and (steps_held - FIRST_REPEAT) % LATER_REPEATS == 0)


def takes_focus(n: int) -> bool:
    return wirings[n].menu == focus[0].menu and is_shown(wirings[n].element, False)


def after(n: int, way: int) -> int:
    for _ in range(len(wirings)):
        n = (n + way) % len(wirings)
        if takes_focus(n):
            break
    return n


def shows_focus() -> bool:
    return focus[0].is_steered or not screen[0].is_touch


def work_button(n: int) -> None:
    """It takes only a press that begins while it shows, so the key that opens a menu does nothing in it."""
    control = controls[n]
    i = wirings[n].element
    keyed = memory[wirings[n].source]
    control.is_clicked = False
    if control.holder == NOBODY:
        if keyed == PRESS:
            control.holder = KEYS
        elif key_accept == PRESS and focus[0].control == n + 1:
            control.holder = FOCUS
    if control.holder != NOBODY:
        word = keyed if control.holder == KEYS else key_accept
        if control.holder > 0:
            word = fingers[control.holder - 1].bits
        if not is_shown(i, True) or interruption & HELD != 0:
            control.holder = NOBODY
        elif word & HELD == 0:
            control.is_clicked = control.holder < 0 or contains(control.area, point_of(control.holder - 1))
            control.holder = NOBODY
    hold(n, control.holder != NOBODY)
    memory[wirings[n].source] = control.word  # For `held`, `pressed` and `released`.
    if elements[i].target != 0:
        memory[elements[i].target] |= control.word


def hold(n: int, is_held: bool) -> None:
    control = controls[n]
    control.word = (HELD if is_held else 0) + (control.word & HELD) * WAS_HELD


def is_dragged(n: int) -> bool:
    """Lets go if its pointer has lifted, or it has been hidden."""
    control = controls[n]
    if control.holder > 0 and (fingers[control.holder - 1].bits & HELD == 0 or not is_shown(wirings[n].element, True)):
        control.holder = NOBODY
    return control.holder > 0


def is_scripted(n: int) -> bool:
    return memory[wirings[n].source] & HELD != 0 and is_shown(wirings[n].element, True)


def scripted_value(n: int) -> Vec2:
    return Vec2(from_bits(memory[wirings[n].source + 1]), from_bits(memory[wirings[n].source + 2]))


def work_slider(n: int) -> None:
    i = wirings[n].element
    is_held = True
    if is_dragged(n):
        area = controls[n].area
        knob = knob_of(area.size)
        slide(i, (point_of(controls[n].holder - 1).x - area.corner.x - knob / 2) / max(area.size.x - knob, 0.1))
    elif is_scripted(n):
        set_value(i, clamp(scripted_value(n).x, elements[i].low, elements[i].high) - elements[i].low)
    else:
        is_held = False
    hold(n, is_held)


def knob_of(size: Vec2) -> float:
    return min(size.y * 0.6, size.x)


def nudge(i: int, way: int) -> None:
    element = elements[i]
    whole_way = element.high - element.low
    set_value(i, whole_way * share_of(i) + way * (element.step if element.step > 0 else whole_way / NUDGES))


def slide(i: int, share: float) -> None:
    set_value(i, (elements[i].high - elements[i].low) * clamp(share, 0, 1))


def set_value(i: int, above_low: float) -> None:
    element = elements[i]
    whole_way = element.high - element.low
    grain = bits(element.step)
    if above_low >= whole_way - 0.0005:
        above_low = whole_way
    elif grain > 0:
        above_low = from_bits((bits(above_low) + grain // 2) // grain * grain)
    value = element.low + clamp(above_low, 0, whole_way)
    memory[element.target] = round(value) if element.is_whole else bits(value)


def work_joystick(n: int) -> None:
    control = controls[n]
    i = wirings[n].element
    push = Vec2(0, 0)
    is_held = True
    if is_dragged(n):
        moved = (point_of(control.holder - 1) - control.origin) / max(elements[i].reach * control.area.zoom, 0.1)
        if moved.length() > DEAD_ZONE:
            push = Vec2(moved.x, -moved.y)
    elif is_scripted(n):
        push = scripted_value(n)
    else:
        is_held = False
    hold(n, is_held)
    control.push = push.normalized() if push.length() > 1 else push
    if is_held:
        axis = cast(Axis, elements[i].target)
        axis.push_x += control.push.x
        axis.push_y += control.push.y


def within_reach(i: int, point: Vec2) -> Vec2:
    """The nearest place at which the whole of a joystick is in its box."""
    box = boxes[i]
    reach = min(elements[i].reach * box.zoom, min(box.size.x, box.size.y) / 2)
    low = box.corner + Vec2(reach, reach)
    high = box.corner + box.size - Vec2(reach, reach)
    return Vec2(clamp(point.x, low.x, high.x), clamp(point.y, low.y, high.y))


def resting_place(i: int) -> Vec2:
    size = boxes[i].size
    return within_reach(i, boxes[i].corner + Vec2(size.x * spans[2 * i].anchor, size.y * spans[2 * i + Y].anchor))
