"""The tables that describe an interface, and the scratch that it is laid out in.

The screen's shorter side is 100 long. X runs right and Y down, from the top left. All that depends on the screen is
scratch, so a digest is the same on every screen.
"""

from magicengine.script import *

from ..host.devices import screen


class Kind(IntEnum):
    BOX = 0
    LABEL = 1
    IMAGE = 2
    BAR = 3
    BUTTON = 4
    SLIDER = 5
    JOYSTICK = 6


class Only(IntEnum):
    ANYWHERE = 0
    TOUCH = 1
    DESKTOP = 2


class Sizing(IntEnum):
    FIT = 0
    FIXED = 1
    SHARE = 2
    FILL = 3


class Shown(Actor):
    own_color: Vec3
    on: bool  # Whether it and all its ancestors are alive and shown.


@dataclass
class Element:
    """Elements run from back to front, each before its children. -1 stands for no element, text or colour."""

    kind: Kind
    parent: int
    end: int  # The element after its last descendant.
    actor: Shown  # If behaviour names it.
    group: Shown  # Of a root, the nearest actor that it stands in.
    shown_while: int  # The address of a variable, or 0.
    shown_unless: int
    only: Only
    is_safe: bool
    blocks: bool  # Whether it keeps a pointer from what is behind it.
    control: int  # The control that it is, or stands in.
    text: int  # Its first wording.
    is_translated: bool  # If so, one follows for each other language.
    setting: int  # Where its letters are set.
    em: float
    text_align: float
    ink: int  # Its colours.
    shadow: int
    fill: int  # Of a control, those for hovering and pressing follow.
    edge: int
    accent: int
    recolored: int  # Which of those its actor's `color` stands for.
    radius: float
    border: float
    picture: int  # Its first row of `pictures`.
    frames: int
    frame: int
    slice_size: float  # If above 0, its pictures are nine slices.
    aspect: float  # Of an image, its width over its height.
    target: int  # The address of its variable, its input or its axis, or 0.
    is_whole: bool  # Whether that variable is an `int`.
    low: float
    high: float
    step: float
    reach: float


@dataclass
class Span:
    """An element along one axis. Each has two in a row, for X and Y."""

    sizing: Sizing
    stated: float  # A length, a share, or the usual length of a control that fits or fills.
    most: float
    margin: float
    padding: float
    anchor: float  # From 0 at the start of its room to 1 at the end.
    offset: float
    flows: bool  # Whether its children follow one another.
    gap: float
    justify: float  # Where those stand in its room, or -1 for as far apart as they go.


@dataclass
class Extent:
    """Where a span lies, before any scale."""

    start: float
    length: float
    least: float  # What its content cannot do without.
    zoom: float  # Under 1 if its parent has less room than that.


@dataclass
class Box:
    """Where an element is seen."""

    corner: Vec2
    size: Vec2
    zoom: float  # With `shift`, it takes its extents and its children's to the screen.
    shift: Vec2
    alpha: float


@dataclass
class Control:
    """The state of a button, a slider or a joystick."""

    word: int  # As an input's: 1 if it is held, plus 2 if it was in the last step.
    is_clicked: bool
    holder: int  # What holds it: a pointer's number from 1, or one of the constants below.
    area: Box  # Where it was when that pointer landed. So a button that shrinks under a thumb does not lose it.
    origin: Vec2  # Of a joystick, where the thumb landed.
    push: Vec2


NOBODY, KEYS, FOCUS = 0, -1, -2
HELD, WAS_HELD = 1, 2

elements: list[Element] = table("ui elements")
spans: list[Span] = table("ui spans")
extents: list[Extent] = scratch("ui extents")
boxes: list[Box] = scratch("ui boxes")
controls: list[Control] = scratch("ui controls")


def is_on(i: int) -> bool:
    """Whether behaviour shows it, whatever it does with its ancestors."""
    element = elements[i]
    if element.shown_while != 0 and memory[element.shown_while] == 0:
        return False
    if element.shown_unless != 0 and memory[element.shown_unless] != 0:
        return False
    if element.group is not None and not element.group.on:
        return False
    return element.actor is None or (element.actor.shown and element.actor.alive)


def suits_screen(i: int) -> bool:
    return elements[i].only != (Only.DESKTOP if screen[0].is_touch else Only.TOUCH)


def is_shown(i: int, on_any_screen: bool) -> bool:
    while i >= 0:
        if not is_on(i) or not (on_any_screen or suits_screen(i)):
            return False
        i = elements[i].parent
    return True


def share_of(i: int) -> float:
    """How far along its range the variable of a slider or a bar is."""
    element = elements[i]
    word = memory[element.target]
    value = float(clamp(word, -32000, 32000)) if element.is_whole else from_bits(word)
    return (clamp(value, element.low, element.high) - element.low) / (element.high - element.low)
