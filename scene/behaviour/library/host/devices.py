"""The pointers, the screen and the language, as ports that the players write. `bits` is as a `logic.input`'s word."""

from magicengine.script import *

HELD, WAS_HELD = 1, 2


@dataclass
class Finger:
    bits: int
    x: float  # From 0 at the left to 1 at the right. A finger keeps its place after it lifts.
    y: float


@dataclass
class Screen:
    bits: int
    width: int
    height: int
    left: int  # What a notch takes from each side.
    top: int
    right: int
    bottom: int
    is_touch: bool


@dataclass
class Language:
    bits: int
    first: int  # Each subtag in lower case, from the low byte.
    second: int
    third: int


fingers: list[Finger] = scratch("fingers")
taken: list[bool] = scratch("taken")  # For each finger, whether it is on a control of the interface.
mouse: list[Finger] = scratch("port the mouse")
screen: list[Screen] = scratch("port the screen")
language: list[Language] = scratch("port the language")
has_stepped: list[bool] = scratch("devices stepped")  # In this scene.


def note_step() -> None:
    has_stepped[0] = True


def was_carried_in(finger: int) -> bool:
    """Whether this is a scene's first step, and the finger was down before it."""
    return not has_stepped[0] and fingers[finger].bits & WAS_HELD != 0


def is_within(finger: int, left: float, top: float, right: float, bottom: float) -> bool:
    """Areas that share an edge share no point, and the screen's far edge is still on it."""
    return left <= min(fingers[finger].x, 0.99998) < right and top <= min(fingers[finger].y, 0.99998) < bottom


def _free_finger(finger: int) -> int:
    """That finger, or for -1 the first that is down or has just lifted. It gives -1 for one that is on a control."""
    for each in range(len(fingers)):
        if fingers[each].bits != 0 and not taken[each] and (finger < 0 or finger == each):
            return each
    return -1


def _bits(finger: int) -> int:
    found = _free_finger(finger)
    return fingers[found].bits if found >= 0 else 0


@public
def pointer(finger: int = -1) -> Vec2:
    """Where a finger or the mouse is, from (0, 0) at the top left of the screen to (1, 1) at its bottom right."""
    found = _free_finger(finger)
    if found < 0 and finger <= 0 and mouse[0].bits & HELD != 0:
        return Vec2(mouse[0].x, mouse[0].y)
    if found < 0:
        found = clamp(finger, 0, len(fingers) - 1)
    return Vec2(fingers[found].x, fingers[found].y)


@public
def pointer_held(finger: int = -1) -> bool:
    """Whether a finger or the mouse's main button is down, and not on a control of the interface."""
    return _bits(finger) & HELD != 0


@public
def pointer_pressed(finger: int = -1) -> bool:
    """Whether that pointer has just gone down."""
    return _bits(finger) == HELD


@public
def pointer_released(finger: int = -1) -> bool:
    """Whether that pointer has just come up."""
    return _bits(finger) == WAS_HELD


@public
def screen_aspect() -> float:
    """The screen's width over its height."""
    return screen[0].width / screen[0].height


@public
def is_touch_screen() -> bool:
    """Whether the player uses fingers, and not a mouse."""
    return screen[0].is_touch
