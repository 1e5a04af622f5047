"""Moves, shows, spawns and despawns actors, and leaves a scene.

An actor's record is followed by those of all that is in it, and an original's then by those of its copies.
"""

from magicengine.script import *

STRIDE: int = given("STRIDE")
SCENE: int = given("SCENE")
END: int = given("END")
RATE: int = given("RATE")
MOVER: int = given("MOVER")
woken: int = cell("WOKEN")
wanted_scene: int = cell("GO")
ended: int = cell("ENDED")


@never_none
class Record(Actor):
    """Its words themselves. Assigning an `Actor`'s `x` or `shown` calls a function of this file."""

    x: float
    y: float
    z: float
    world_x: float
    world_y: float
    vx: float
    vy: float
    gravity: float
    scale_x: float
    scale_y: float
    scale_z: float
    shown: bool
    alive: bool
    awake: bool  # It is alive, and its parent is on.
    on: bool  # It is awake and shown.
    parent: "Record"
    home: Actor  # The original that it is a copy of, or itself.
    span: int  # The words of its record and of all that is in it.
    copies: int
    body: int  # The kind of its `logic.body`, or 0.
    seen: bool


def go(link: int) -> None:
    global wanted_scene
    wanted_scene = link


def end() -> None:
    global ended
    ended = 1


def past(a: Record) -> int:
    return cast(int, a) + a.span * (a.copies + 1)


def within(a: int, what: Record) -> bool:
    return a >= cast(int, what) and a < past(what)


def belongs(a: Record, what: Record) -> bool:
    return a.alive and (a.home if what.copies else a.parent) == what


def count(what: Record) -> int:
    found = 0
    for a in records(cast(int, what), past(what)):
        found += belongs(a, what)
    return found


def shift(a: Record, dx: float, dy: float) -> None:
    if dx:
        a.x += dx
        a.world_x += dx
    if dy:
        a.y += dy
        a.world_y += dy
    if a.span > STRIDE:
        inner: Record
        for inner in records(cast(int, a) + STRIDE, cast(int, a) + a.span):
            inner.world_x += dx
            inner.world_y += dy


def refresh(a: Record) -> None:
    global woken
    each: Record
    for each in records(cast(int, a), cast(int, a) + a.span):
        each.awake = each.alive and each.parent.on
        each.on = each.awake and each.shown
        if not each.on:
            each.seen = False
    woken = 1


def set_x(a: Record, x: float) -> None:
    shift(a, x - a.x, 0)


def set_y(a: Record, y: float) -> None:
    shift(a, 0, y - a.y)


def set_z(a: Record, z: float) -> None:
    """depth.py has the one for a scene that knows of `world_z`. Likewise `glide`."""
    a.z = z


def set_scale(a: Record, scale: float) -> None:
    a.scale_x = scale
    a.scale_y = scale
    a.scale_z = scale


def set_shown(a: Record, shown: bool) -> None:
    if a.shown != shown:
        a.shown = shown
        refresh(a)


def despawn(a: Record) -> None:
    if a.alive:
        each: Record
        for each in records(cast(int, a), cast(int, a) + a.span):
            each.alive = False
        refresh(a)


def spawn(original: Record) -> Actor | None:
    span, start, last = original.span, cast(int, original), past(original)
    free = start + span
    while free < last and cast(Record, free).alive:
        free += span
    if free == last or not original.parent.alive:
        return None
    for at in range(span):
        memory[free + at] = memory[start + at]
    each: Record
    for each in records(free, free + span):
        each.alive = True
        each.parent = cast(Record, cast(int, each.parent) + free - start)
    copy = cast(Record, free)
    copy.parent = original.parent
    copy.copies = 0
    refresh(copy)
    return copy


def placed(a: Record, x: float, y: float) -> Actor | None:
    if a:
        shift(a, x - a.x, y - a.y)
    return a


def fall_and_drift(a: Record) -> None:
    if a.gravity:
        a.vy -= a.gravity / RATE
    if (a.vx or a.vy) and a.body != MOVER:
        shift(a, a.vx / RATE, a.vy / RATE)


def glide() -> None:
    a: Record
    for a in records(SCENE, END):
        if a.awake and (a.gravity or a.vx or a.vy):
            fall_and_drift(a)
