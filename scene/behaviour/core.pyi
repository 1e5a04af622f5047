"""The built-ins that the compiler makes itself. reference.py joins them with the library's, as `magicengine.script`."""

from collections.abc import Iterator
from typing import Any, TypeVar, overload

_Number = TypeVar("_Number", int, float)

class _Scene:
    def __getattr__(self, id: str) -> Any: ...
    def __setattr__(self, id: str, value: Any) -> None: ...

scene: _Scene
"""`scene.ID` is the node of that id."""
dt: float
"""The seconds of a step."""
steps: int
"""The steps since this scene started."""
time: float
"""The seconds since this scene started."""
state_time: float
"""The seconds since the machine that runs this code entered its state."""
other: Actor
"""The actor that the last `touching` or `entered` found."""

class Actor:
    """A scene node that behaviour names, or a copy of one. A subclass declares fields that every actor has."""

    def __iter__(self) -> Iterator[Actor]: ...
    def __getattr__(self, name: str) -> Any: ...

def sign(a: float) -> int:
    """-1, 0 or 1."""

def clamp(a: _Number, low: _Number, high: _Number) -> _Number:
    """The nearest to `a` from `low` to `high`."""

def approach(a: _Number, target: _Number, by: _Number) -> _Number:
    """Nearer to `target` by at most `by`. It does not overshoot."""

def lerp(a: float, b: float, t: float) -> float:
    """Goes from `a` to `b` as `t` goes from 0 to 1."""

def sin(degrees: float) -> float:
    """The sine, within 0.0001."""

def cos(degrees: float) -> float:
    """The cosine, within 0.0001."""

def sqrt(a: float) -> float:
    """The square root. That of a negative number is 0."""

def floor(a: float) -> int:
    """Rounded down."""

def ceil(a: float) -> int:
    """Rounded up."""

def fixed(a: float) -> float:
    """The same as `float(a)`."""

@overload
def random() -> float:
    """From 0 to just under 1. A replay draws the same numbers."""

@overload
def random(low: _Number, high: _Number) -> _Number:
    """From `low` to just under `high`. With two `int`s, `high` is included."""

def held(input: Any) -> bool:
    """Whether a `logic.input` is down."""

def pressed(input: Any) -> bool:
    """Whether it went down in this step."""

def released(input: Any) -> bool:
    """Whether it went up in this step."""

def start(timer: Any, seconds: float = ...) -> None:
    """Starts a `logic.timer`. In a file with its own `start`, write `scene.ID.start()`."""

def stop(what: Any) -> None:
    """Stops a timer or a sound."""

def fired(timer: Any) -> bool:
    """Whether it ran out in this step."""

def running(timer: Any) -> bool:
    """Whether it is counting."""

def play(sound: Any, where: Actor | None = None, volume: float = 1, pitch: float = 1, /) -> None:
    """Plays a sound, an emitter or a soundscape."""

@overload
def in_state(state: Any, /) -> bool:
    """Whether that state's machine is in it."""

@overload
def in_state(actor: Actor, state: Any, /) -> bool:
    """The same, for the machine of one actor."""

@overload
def touching(what: Actor, /) -> bool:
    """Whether `self` overlaps `what`, a copy of it, or a descendant of either. If so, that is `other`."""

@overload
def touching(actor: Actor, what: Actor, /) -> bool:
    """The same, for any actor."""

@overload
def entered(what: Actor, /) -> bool:
    """As `touching`, for an overlap that was not there a step ago."""

@overload
def entered(actor: Actor, what: Actor, /) -> bool:
    """The same, for any actor."""

@overload
def exited(what: Actor, /) -> bool:
    """As `entered`, for an overlap that has just ended."""

@overload
def exited(actor: Actor, what: Actor, /) -> bool:
    """The same, for any actor."""

def within(actor: Actor | None, what: Actor, /) -> bool:
    """Whether `actor` is `what`, a copy of it, or a descendant of either."""

def count(what: Actor, /) -> int:
    """A template's living copies, or any other node's living children."""

@overload
def spawn(template: Actor, /) -> Actor | None:
    """A new copy, or `None` if all its `copies` are alive."""

@overload
def spawn(template: Actor, position: Vec3, /) -> Actor | None:
    """The same, at a position in its parent."""

@overload
def spawn(template: Actor, x: float, y: float, /) -> Actor | None:
    """The same, at the original's `z`."""

def despawn(actor: Actor | None, /) -> None:
    """Removes an actor and its descendants, until the scene starts again."""

def go(link: Any, /) -> None:
    """Enters the scene of a `scene.link`, at the next step."""

def restart() -> None:
    """Enters this scene again, at the next step."""

def end() -> None:
    """Ends the game."""
