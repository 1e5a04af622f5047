"""Each `logic.axis`, as the sum of all that moves it. It is worked out here so that both players agree."""

from magicengine.script import *

from .devices import HELD, fingers, is_within, screen, taken, was_carried_in

STEPS_A_SECOND = 60


@node("logic.axis", "${}")
class Axis:
    x: float
    y: float
    push_x: float  # What a joystick adds in this step.
    push_y: float


@dataclass
class Binding:
    axis: Axis
    port: int  # The address of what a script gives it.
    keys: int  # Of its four inputs: left, right, up and down.
    stick: int  # Of a gamepad's stick, or 0.
    dead_zone: float
    drag: int  # Its number among the drags, or -1.


@dataclass
class Drag:
    is_motion: bool
    reach: float
    left: float  # Where it may start.
    top: float
    right: float
    bottom: float
    finger: int  # Counted from 1. It is 0 between drags.
    start: Vec2  # Of a motion, where the finger was a step ago.


bindings: list[Binding] = table("axes")
drags: list[Drag] = scratch("drags")


def step() -> None:
    for binding in bindings:
        keys, own = binding.keys, binding.axis
        across = (memory[keys + 1] & HELD) - (memory[keys] & HELD)
        up = (memory[keys + 2] & HELD) - (memory[keys + 3] & HELD)
        tilt = Vec2(own.push_x + across, own.push_y + up) + _given(binding.port)
        if binding.stick != 0:
            tilt += _beyond(_given(binding.stick), binding.dead_zone)
        speed = Vec2()
        if binding.drag >= 0:
            if drags[binding.drag].is_motion:
                speed = _dragged(binding.drag)
            else:
                tilt += _dragged(binding.drag).limited(1)
        tilt = tilt.limited(1) + speed
        own.x, own.y, own.push_x, own.push_y = tilt.x, tilt.y, 0, 0


def _dragged(number: int) -> Vec2:
    """A finger that goes down in a drag's area has it until the finger lifts."""
    drag = drags[number]
    if drag.finger != 0 and fingers[drag.finger - 1].bits & HELD == 0:
        drag.finger = 0
    for each in range(len(fingers)):
        is_new = fingers[each].bits == HELD or (was_carried_in(each) and fingers[each].bits & HELD != 0)
        is_free = drag.finger == 0 and not taken[each]
        if is_new and is_free and is_within(each, drag.left, drag.top, drag.right, drag.bottom):
            drag.finger = each + 1
            drag.start = Vec2(fingers[each].x, fingers[each].y)
    if drag.finger == 0:
        return Vec2()
    place = Vec2(fingers[drag.finger - 1].x, fingers[drag.finger - 1].y)
    side = min(screen[0].width, screen[0].height)
    moved = Vec2(
        (place.x - drag.start.x) * (screen[0].width / side), (drag.start.y - place.y) * (screen[0].height / side)
    )
    if not drag.is_motion:
        return moved / drag.reach
    drag.start = place
    return moved * STEPS_A_SECOND


def _given(port: int) -> Vec2:
    return Vec2(from_bits(memory[port + 1]), from_bits(memory[port + 2])) if memory[port] & HELD != 0 else Vec2()


def _beyond(tilt: Vec2, dead_zone: float) -> Vec2:
    """It rises from 0 at the edge of the dead zone, with no jump."""
    length = tilt.length()
    return tilt * ((min(length, 1) - dead_zone) / (1 - dead_zone)) / length if length > dead_zone else Vec2()


@public
def axis(stick: Axis) -> Vec2:
    """How a `logic.axis` is tilted, with up as +y. Its length is at most 1, unless a drag's `motion` is faster."""
    return Vec2(stick.x, stick.y)
