"""Compiled behaviour: its instructions, and the check that any VM may rely on. docs/guides/behaviour.md describes both.

Code is a run of functions, each its count of parameters, its count of locals, and a block. A block is a count and
that many statements. An instruction is its number and then its operands, which may be instructions themselves.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

VERSION = 2
ONE = 1 << 16  # In fixed point.
FUEL = 1_000_000  # For a step's scripts. A turn of a loop burns one, and so does a call that leads to many more.
ENGINE_FUEL = 100 * FUEL  # For each phase of a system.
_FREE_CALLS = 32
MOST_WORDS = 1 << 20  # Of code, and of memory.
MOST_LOCALS = 1024
DEEPEST = 64  # Instructions within instructions.
DEEPEST_LOOP = 16
DEEPEST_CALL = 32

# A cue is for the mixer: what to do, to which node, and three values. See docs/internals/mixer.md.
PLAY, STOP, SET = range(3)
CONTROLS = ("volume", "pitch", "muffle")  # What `SET` may set. A bed's parameters follow.
MOST_CUES = 1024  # In one step. Later ones are dropped.

# Operands are `v` a value, `b` a block, `i` any number, `s` a stride above 0, `l` a local, `a` an address, and `f` an
# earlier function with a value for each of its parameters. An instruction's number is its place in the two tables.
VALUES = {
    "const": "i",
    "get": "l",
    "load": "a",
    "field": "vi",
    "call": "f",
    "not": "v",
    "sqrt": "v",
    "pick": "vvv",
    **dict.fromkeys(("add", "sub", "mul", "div", "mod", "fmul", "fdiv", "min", "max"), "vv"),
    **dict.fromkeys(("band", "bor", "xor", "shl", "shr", "eq", "ne", "lt", "le", "gt", "ge", "and", "or"), "vv"),
    "muldiv": "vvv",  # a * b / c, with a product of 64 bits.
    "dot": "vvvvvv",  # Of the first three with the last three, in fixed point, rounded once.
    "length": "vvv",
    "index": "vvi",  # The first value, or a fault at the site unless it is from 0 to below the second.
}
STATEMENTS = {
    "set": "lv",
    "store": "av",
    "put": "vvi",
    "drop": "v",
    "if": "vbb",
    "while": "vb",
    "for": "lvvsb",
    "break": "",
    "return": "v",
    "cue": "vvvvv",
    "continue": "",
    "fault": "iv",  # Stops the game at a site, with a value for its message.
    "at": "i",  # Does nothing. What follows in its function was written at this site.
    "host": "i",  # Runs the driver of one of the scene's systems, which may read and write memory.
    "refuel": "i",  # Sets the fuel. It is in no loop, and in no function that another calls.
}
OPERANDS = VALUES | STATEMENTS
NAMES = tuple(OPERANDS)

# An actor's record starts with what a player shows of it.
POSE = ("x", "y", "z", "roll", "yaw", "scale_x", "scale_y", "scale_z")
SHOWN = (*POSE, "frame", "alpha", "shown", "alive")
TILT_WORDS = 5  # `pitch` and the quaternion `turn`, further on in the records of a scene that uses them.

# In a scene's layout, the letters for words that a newer build numbers afresh, and for those that it replaces.
ADDRESS, STATE, TABLE = "a", "s", "t"

Tree = tuple[Any, ...]  # An instruction's name, and its operands. A block is a list.
Cue = tuple[int, int, int, int, int]


class Function(NamedTuple):
    parameters: int
    locals: int  # The parameters are the first of them.
    body: list[Tree]


@dataclass(frozen=True)
class Site:
    """Where code was written. In a tree it is the operand of `index`, `fault` or `at`, and it becomes a number."""

    file: str
    line: int
    message: str = ""  # Of a fault. `{}` stands for its value.

    @property
    def is_a_script(self) -> bool:
        """If not, it is in the engine's library, where no user can mend it."""
        return not self.file.startswith("magicengine/")


class BytecodeError(ValueError):
    """Its text completes "the code has …"."""


def wrapped(number: int) -> int:
    return (number + 0x80000000 & 0xFFFFFFFF) - 0x80000000


def instructions_in(block: list[Any]) -> Iterator[Tree]:
    """At any depth, in no set order."""
    waiting = list(block)
    while waiting:
        part = waiting.pop()
        if type(part) is tuple:
            yield part
            waiting += part
        elif type(part) is list:
            waiting += part


@lru_cache(maxsize=4)  # The compiler verifies it, and then translates or plays it.
def decode(code: tuple[int, ...], size: int) -> Sequence[Function]:
    """For a memory of `size` words. What it returns cannot recurse, and names no local or address that is not there.

    A function whose call burns fuel starts with `("burn",)`.
    """
    if not 0 < size <= MOST_WORDS or size & (size - 1):
        raise BytecodeError("a memory of the wrong size")
    if len(code) > MOST_WORDS:
        raise BytecodeError("too many words")
    decoder = _Decoder(code, size)
    while decoder.at < len(code):
        decoder.function()
    return decoder.functions


class _Decoder:
    def __init__(self, code: Sequence[int], size: int) -> None:
        self.at = 0
        self.functions: list[Function] = []
        self._code, self._size, self._locals = code, size, 0
        self._heights: list[int] = []  # For each function, the longest chain of calls that it starts.
        self._calls: list[int] = []  # And how many calls it can lead to without burning fuel.
        self._refuelling: set[int] = set()

    def function(self) -> None:
        parameters = self._word(0, MOST_LOCALS + 1, "too many locals")
        self._locals = self._word(parameters, MOST_LOCALS + 1, "too many locals")
        self._heights.append(1)
        self._calls.append(1)
        body = self._block(0, 0)
        if self._calls[-1] > _FREE_CALLS:
            self._calls[-1], body = 1, [("burn",), *body]
        self.functions.append(Function(parameters, self._locals, body))

    def _word(self, low: int, high: int, fault: str) -> int:
        if self.at == len(self._code):
            raise BytecodeError("an early end")
        if not low <= (word := self._code[self.at]) < high:
            raise BytecodeError(fault)
        self.at += 1
        return word

    def _block(self, depth: int, loops: int) -> list[Tree]:
        count = self._word(0, MOST_WORDS, "a block of the wrong length")
        return [self._instruction(len(VALUES), len(NAMES), depth, loops) for _ in range(count)]

    def _instruction(self, low: int, high: int, depth: int, loops: int) -> Tree:
        name = NAMES[self._word(low, high, "an instruction that is unknown or out of place")]
        if name == "get" and depth < DEEPEST:  # The commonest by far.
            return name, self._word(0, self._locals, "an operand out of range")
        depth, loops = depth + 1, loops + (name in ("while", "for"))
        if depth > DEEPEST or loops > DEEPEST_LOOP:
            raise BytecodeError("instructions that nest too deep")
        if name in ("break", "continue") and not loops:
            raise BytecodeError(f"a {name} outside a loop")
        if name == "refuel":
            if loops:
                raise BytecodeError("fuel without end")
            self._refuelling.add(len(self.functions))
        if name == "call":
            return self._call(depth)
        return (name, *[self._operand(kind, depth, loops) for kind in OPERANDS[name]])

    def _operand(self, kind: str, depth: int, loops: int) -> object:
        if kind == "v":
            return self._instruction(0, len(VALUES), depth, 0)
        if kind == "b":
            return self._block(depth, loops)
        high = self._locals if kind == "l" else self._size if kind == "a" else 2**31
        return self._word(-high if kind == "i" else int(kind == "s"), high, "an operand out of range")

    def _call(self, depth: int) -> Tree:
        callee = self._word(0, len(self.functions), "a call of a function that does not come earlier")
        if callee in self._refuelling:
            raise BytecodeError("fuel without end")
        self._calls[-1] += self._calls[callee]
        self._heights[-1] = max(self._heights[-1], self._heights[callee] + 1)
        if self._heights[-1] > DEEPEST_CALL:
            raise BytecodeError("calls that nest too deep")
        return ("call", callee, *[self._operand("v", depth, 0) for _ in range(self.functions[callee].parameters)])
