"""Each `logic.body`, which is a box in x and y: what it touches, and how solids stop it."""

from magicengine.script import *

from .records import RATE, Record, past, shift

SOLID: int = given("SOLID")
SKIN = 1 / 64  # Boxes that overlap by less are side by side, so that rounding opens no seam.
FAR = 16384.0
touched: Actor = cell("OTHER")


@never_none
class Body(Record):
    left: float  # From its origin.
    right: float
    bottom: float
    top: float
    seen_x: float  # Its place after this step's motion, if it is `seen`.
    seen_y: float
    was: bool  # The same three, after the last step's.
    was_x: float
    was_y: float
    grounded: bool
    ground: "Body"
    ceiling: bool
    wall: int
    crushed: bool
    hit_vx: float
    hit_vy: float


bodies: list[Body] = table("BODIES")
solids: list[Body] = table("SOLIDS")
movers: list[Body] = table("MOVERS")


def overlap(a: Body, b: Body, dx: float, dy: float) -> bool:
    return dx + b.left < a.right and dx + b.right > a.left and dy + b.bottom < a.top and dy + b.top > a.bottom


def _overlap_now(a: Body, b: Body) -> bool:
    return overlap(a, b, b.seen_x - a.seen_x, b.seen_y - a.seen_y)


def _overlapped(a: Body, b: Body) -> bool:
    return overlap(a, b, b.was_x - a.was_x, b.was_y - a.was_y)


def touching(a: Body, what: Record) -> bool:
    global touched
    if a.on and a.body:
        b: Body
        for b in records(cast(int, what), past(what)):
            if b.on and b.body and b != a and overlap(a, b, b.world_x - a.world_x, b.world_y - a.world_y):
                touched = b
                return True
    return False


def entered(a: Body, what: Record) -> bool:
    global touched
    if a.seen:
        b: Body
        for b in records(cast(int, what), past(what)):
            if b.seen and b != a and _overlap_now(a, b) and not (a.was and b.was and _overlapped(a, b)):
                touched = b
                return True
    return False


def exited(a: Body, what: Record) -> bool:
    global touched
    if a.was and a.seen:
        b: Body
        for b in records(cast(int, what), past(what)):
            if b.was and b.seen and b != a and _overlapped(a, b) and not _overlap_now(a, b):
                touched = b
                return True
    return False


def remember() -> None:
    for b in bodies:
        if b.on or b.was:
            b.was, b.was_x, b.was_y = b.seen, b.seen_x, b.seen_y
            b.seen, b.seen_x, b.seen_y = b.on, b.world_x, b.world_y


def move_y(a: Body, dy: float) -> None:
    """Which side of a solid a mover is on is judged by where the solid was, so neither passes through the other."""
    left, right = a.world_x + a.left + SKIN, a.world_x + a.right - SKIN
    bottom, top = a.world_y + a.bottom, a.world_y + a.top
    low, high = -FAR, FAR
    ground: Actor | None = None
    for b in solids:
        if b.on and b.seen_x + b.left < right and b.seen_x + b.right > left:
            if bottom + SKIN >= min(b.seen_y, b.world_y) + b.top:
                if b.world_y + b.top - bottom > low:
                    low = b.world_y + b.top - bottom
                    ground = b
            elif b.body == SOLID and top - SKIN <= max(b.seen_y, b.world_y) + b.bottom:
                high = min(high, b.world_y + b.bottom - top)
    dy = clamp(dy, low, high)
    a.grounded = dy == low
    a.ground = ground if a.grounded else None
    a.ceiling = dy >= high
    a.crushed = low > high + SKIN
    a.hit_vy = a.vy if (a.grounded if a.vy < 0 else a.ceiling) else 0
    a.vy -= a.hit_vy
    shift(a, 0, dy)


def move_x(a: Body, dx: float) -> None:
    left, right = a.world_x + a.left, a.world_x + a.right
    bottom, top = a.world_y + a.bottom + SKIN, a.world_y + a.top - SKIN
    low, high = -FAR, FAR
    for b in solids:
        if b.on and b.body == SOLID and b.world_y + b.bottom < top and b.world_y + b.top > bottom:
            if left + SKIN >= min(b.seen_x, b.world_x) + b.right:
                low = max(low, b.world_x + b.right - left)
            elif right - SKIN <= max(b.seen_x, b.world_x) + b.left:
                high = min(high, b.world_x + b.left - right)
    dx = clamp(dx, low, high)
    a.wall = 1 if dx >= high else -(dx == low)
    a.crushed = a.crushed or low > high + SKIN
    a.hit_vx = a.vx if (dx == low if a.vx < 0 else dx >= high) else 0
    a.vx -= a.hit_vx
    shift(a, dx, 0)


def collide() -> None:
    for b in solids:  # One that has just appeared, or has leapt over a metre, sweeps nothing along with it.
        has_moved = b.on and (not b.seen or b.world_x != b.seen_x or b.world_y != b.seen_y)
        if has_moved and (not b.seen or max(abs(b.world_x - b.seen_x), abs(b.world_y - b.seen_y)) > 1.0):
            b.seen, b.seen_x, b.seen_y = False, b.world_x, b.world_y
    for a in movers:
        if a.awake:
            dx, dy, ground = a.vx / RATE, a.vy / RATE, a.ground
            if ground.on:
                dx += ground.world_x - ground.seen_x
                if a.vy <= 0:
                    dy += min(ground.world_y - ground.seen_y, 0)
            move_y(a, dy)
            move_x(a, dx)
