"""Motion, collision, spawning, timers and mathematics, written once and linked into a scene as it needs them.

The language is that of scripts without types: every value is a word. Capitals name a cell, a list or a constant, and
a field is a word of an actor's record. A function comes after those that it calls.
"""

import re
from collections.abc import Mapping
from functools import cache

from ...engine.pack.bytecode import VALUES, Function, Tree, wrapped
from ...scene.behaviour.language.syntax import Syntax, parse_statements
from ...scene.behaviour.language.values import SIGNS, const, exact, fixed
from .memory import CELLS

LIBRARY = {
    "abs(a)": "return a < 0 ? 0 - a : a",
    "sign(a)": "return (a > 0) - (a < 0)",
    "clamp(a, low, high)": "return max(low, min(a, high))",
    "approach(a, target, by)": "return a + clamp(target - a, 0 - by, by)",
    "lerp(a, b, t)": "return a + fmul(b - a, t)",
    "floor(a)": "return a >> 16",
    "ceil(a)": "return (a >> 16) + (a & 65535 != 0)",
    "round(a)": "return (a >> 16) + (a >> 15 & 1)",
    "if_whole(a, otherwise)": "return a & 65535 ? otherwise : a >> 16",
    # Taylor's series over a quarter turn, with four spare bits. The last term is trimmed so that sin(90) is 1.
    "sin(degrees)": """
        let turn = degrees % 360.0
        let part = turn % 180.0
        let x = min(part, 180.0 - part) / 90
        let square = fmul(x, x)
        let sum = 83564 + fmul(square, fmul(square, 164) - 4909)
        sum = 1647099 + fmul(square, fmul(square, sum) - 677342)
        let size = min(fmul(x, sum) + 8 >> 4, 1.0)
        return turn < 180.0 ? size : 0 - size
    """,
    "cos(degrees)": "return sin(degrees % 360.0 + 90.0)",
    # A Weyl sequence through MurmurHash3's finaliser, so that neighbouring seeds have nothing in common.
    # A range too wide for a word holds over half of all words, so words are drawn until one is in it.
    "random(low, high)": """
        while 1 {
            RANDOM += 2654435769
            let x = (RANDOM ^ RANDOM >> 16 & 65535) * 2246822507
            x = (x ^ x >> 13 & 524287) * 3266489909
            x = x ^ x >> 16 & 65535
            if high < low { return low }
            if high - low + 1 > 0 { return low + (x & 2147483647) % (high - low + 1) }
            if x >= low and x <= high { return x }
        }
    """,
    "go(scene)": "GO = scene",
    "end()": "ENDED = 1",
    "in_steps(seconds)": "return max(1, (seconds >> 16) * RATE + round((seconds & 65535) * RATE))",
    "start(timer, length)": "timer.remaining = length; timer.length = length; timer.fired = 0",
    "stop(timer)": "timer.remaining = 0; timer.fired = 0",
    "fired(timer)": "return timer.fired",
    "running(timer)": "return timer.remaining > 0",
    "tick(timer, repeats)": """
        timer.fired = timer.remaining == 1
        timer.remaining = timer.fired and repeats ? timer.length : max(timer.remaining - 1, 0)
    """,
    # An actor's record is followed by those of all that is in it, and an original's then by those of its copies.
    "past(a)": "return a + a.span * (a.copies + 1)",
    "within(a, what)": "return a >= what and a < past(what)",
    "belongs(a, what)": "return a.alive and (what.copies ? a.home : a.parent) == what",
    "count(what)": "let n = 0; for a in records(what, past(what)) { n += belongs(a, what) }; return n",
    "shift(a, dx, dy)": """
        if dx { a.x += dx; a.world_x += dx }
        if dy { a.y += dy; a.world_y += dy }
        if a.span > STRIDE {
            for inner in records(a + STRIDE, a + a.span) { inner.world_x += dx; inner.world_y += dy }
        }
    """,
    "refresh(a)": """
        for each in records(a, a + a.span) {
            each.awake = each.alive and each.parent.on
            each.on = each.awake and each.shown
            if not each.on { each.seen = 0 }
        }
        WOKEN = 1
    """,
    "set_x(a, x)": "shift(a, x - a.x, 0)",
    "set_y(a, y)": "shift(a, 0, y - a.y)",
    "set_z(a, z)": "a.z = z",  # systems/space.py has its own.
    "set_scale(a, scale)": "a.scale_x = scale; a.scale_y = scale; a.scale_z = scale",
    "set_shown(a, shown)": "if a.shown != shown { a.shown = shown; refresh(a) }",
    "despawn(a)": "if a.alive { for each in records(a, a + a.span) { each.alive = 0 }; refresh(a) }",
    "spawn(original)": """
        let span = original.span; let copy = original + span; let last = past(original)
        while copy < last and copy.alive { copy += span }
        if copy == last or not original.parent.alive { return 0 }
        for at in 0 .. span { (copy + at).word = (original + at).word }
        for each in records(copy, copy + span) { each.alive = 1; each.parent += copy - original }
        copy.parent = original.parent; copy.copies = 0
        refresh(copy)
        return copy
    """,
    "placed(a, x, y)": "if a { shift(a, x - a.x, y - a.y) }; return a",
    "overlap(a, b, dx, dy)": """
        return dx + b.left < a.right and dx + b.right > a.left and dy + b.bottom < a.top and dy + b.top > a.bottom
    """,
    "touching(a, what)": """
        if not (a.on and a.body) { return 0 }
        for b in records(what, past(what)) {
            if b.on and b.body and b != a and overlap(a, b, b.world_x - a.world_x, b.world_y - a.world_y) {
                OTHER = b
                return 1
            }
        }
    """,
    "entered(a, what)": """
        if not a.seen { return 0 }
        for b in records(what, past(what)) {
            if b.seen and b != a and overlap(a, b, b.seen_x - a.seen_x, b.seen_y - a.seen_y) {
                if not (a.was and b.was and overlap(a, b, b.was_x - a.was_x, b.was_y - a.was_y)) { OTHER = b; return 1 }
            }
        }
    """,
    "exited(a, what)": """
        if not a.was { return 0 }
        for b in records(what, past(what)) {
            if b.was and b != a and overlap(a, b, b.was_x - a.was_x, b.was_y - a.was_y) {
                if a.seen and b.seen and not overlap(a, b, b.seen_x - a.seen_x, b.seen_y - a.seen_y) {
                    OTHER = b
                    return 1
                }
            }
        }
    """,
    # Each body's place after this step's motion is `seen`, and after the last one's, `was`.
    "remember()": """
        for b in BODIES {
            if b.on or b.was {
                b.was = b.seen; b.was_x = b.seen_x; b.was_y = b.seen_y
                b.seen = b.on; b.seen_x = b.world_x; b.seen_y = b.world_y
            }
        }
    """,
    "glide()": """
        for a in records(SCENE, END) {
            if a.awake {
                if a.gravity { a.vy -= a.gravity / RATE }
                if (a.vx or a.vy) and a.body != MOVER { shift(a, a.vx / RATE, a.vy / RATE) }
            }
        }
    """,
    # Which side of a solid a mover is on is judged by where the solid was, so that neither can pass through the other.
    "move_y(a, dy)": """
        let left = a.world_x + a.left + SKIN; let right = a.world_x + a.right - SKIN
        let bottom = a.world_y + a.bottom; let top = a.world_y + a.top
        let low = 0 - FAR; let high = FAR; let ground = 0
        for b in SOLIDS {
            if b.on and b.seen_x + b.left < right and b.seen_x + b.right > left {
                if bottom + SKIN >= min(b.seen_y, b.world_y) + b.top {
                    if b.world_y + b.top - bottom > low { low = b.world_y + b.top - bottom; ground = b }
                } else if b.body == SOLID and top - SKIN <= max(b.seen_y, b.world_y) + b.bottom {
                    high = min(high, b.world_y + b.bottom - top)
                }
            }
        }
        dy = clamp(dy, low, high)
        a.grounded = dy == low; a.ground = a.grounded ? ground : 0; a.ceiling = dy >= high
        a.crushed = low > high + SKIN
        a.hit_vy = (a.vy < 0 ? a.grounded : a.ceiling) ? a.vy : 0
        a.vy -= a.hit_vy
        shift(a, 0, dy)
    """,
    "move_x(a, dx)": """
        let left = a.world_x + a.left; let right = a.world_x + a.right
        let bottom = a.world_y + a.bottom + SKIN; let top = a.world_y + a.top - SKIN
        let low = 0 - FAR; let high = FAR
        for b in SOLIDS {
            if b.on and b.body == SOLID and b.world_y + b.bottom < top and b.world_y + b.top > bottom {
                if left + SKIN >= min(b.seen_x, b.world_x) + b.right { low = max(low, b.world_x + b.right - left) }
                else if right - SKIN <= max(b.seen_x, b.world_x) + b.left {
                    high = min(high, b.world_x + b.left - right)
                }
            }
        }
        dx = clamp(dx, low, high)
        a.wall = dx >= high ? 1 : 0 - (dx == low)
        a.crushed = a.crushed or low > high + SKIN
        a.hit_vx = (a.vx < 0 ? dx == low : dx >= high) ? a.vx : 0
        a.vx -= a.hit_vx
        shift(a, dx, 0)
    """,
    # A solid that has just appeared, or has leapt over a metre, sweeps nothing along with it.
    "collide()": """
        for b in SOLIDS {
            if b.on and (not b.seen or b.world_x != b.seen_x or b.world_y != b.seen_y) {
                if not b.seen or max(abs(b.world_x - b.seen_x), abs(b.world_y - b.seen_y)) > 1.0 {
                    b.seen = 0; b.seen_x = b.world_x; b.seen_y = b.world_y
                }
            }
        }
        for a in MOVERS {
            if a.awake {
                let dx = a.vx / RATE; let dy = a.vy / RATE; let ground = a.ground
                if ground.on {
                    dx += ground.world_x - ground.seen_x
                    if a.vy <= 0 { dy += min(ground.world_y - ground.seen_y, 0) }
                }
                move_y(a, dy)
                move_x(a, dx)
            }
        }
    """,
}


@cache
def library_functions() -> dict[str, Function]:
    return lowered(LIBRARY)


def lowered(texts: Mapping[str, str]) -> dict[str, Function]:
    functions = {}
    for signature, text in texts.items():
        name, *parameters = re.findall(r"\w+", signature)
        lowering = _Lowering(parameters)
        body = lowering.block(parse_statements(text.splitlines()))
        functions[name] = Function(len(parameters), len(lowering.locals), body)
    return functions


def each_of(name: str, local: int, body: list[Tree]) -> Tree:
    """A loop over one of memory's lists of actors."""
    fetch = ("set", local, ("field", ("get", local), 0))
    return ("for", local, const(name), const(f"{name} end"), 1, [fetch, *body])


class _Lowering:
    def __init__(self, parameters: list[str]) -> None:
        self.locals = {name: number for number, name in enumerate(parameters)}

    def block(self, syntax: Syntax) -> list[Tree]:
        return list(map(self._statement, syntax.parts if syntax.kind == "block" else [syntax]))

    def _local(self, name: str) -> int:
        return self.locals.setdefault(name, len(self.locals))

    def _statement(self, syntax: Syntax) -> Tree:
        text, parts, value = syntax.token.text, syntax.parts, self._value
        match syntax.kind:
            case "if":
                return ("if", value(parts[0]), self.block(parts[1]), self.block(parts[2]) if parts[2:] else [])
            case "while":
                return ("while", value(parts[0]), self.block(parts[1]))
            case "for" if parts[2:]:
                return ("for", self._local(text), value(parts[0]), value(parts[1]), 1, self.block(parts[2]))
            case "for" if parts[0].token.text == "records":
                return ("for", self._local(text), *map(value, parts[0].parts), "STRIDE", self.block(parts[1]))
            case "for":
                return each_of(parts[0].token.text, self._local(text), self.block(parts[1]))
            case "let":
                return ("set", self._local(text), value(parts[0]))
            case "return":
                return ("return", value(parts[0]))
            case "assign":
                read, *where = old = value(parts[0])
                new = value(parts[1]) if text == "=" else (SIGNS[text[0]], old, value(parts[1]))
                return ("put", new, *where) if read == "field" else ("set" if read == "get" else "store", *where, new)
            case _:
                return ("drop", value(syntax))

    def _value(self, syntax: Syntax) -> Tree:
        text, parts = syntax.token.text, list(map(self._value, syntax.parts))
        match syntax.kind:
            case "number":
                return const(fixed(exact(text)) if "." in text else wrapped(int(text)))
            case "name" if text.isupper():
                return ("load", text) if text in CELLS else const(text)
            case "name":
                return ("get", self.locals[text])
            case "field":
                return ("field", *parts, f".{text}")
            case "binary":
                return (SIGNS[text], *parts)
            case "call":
                return (text, *parts) if text in VALUES else ("call", text, *parts)
            case _:
                return (syntax.kind, *parts)
