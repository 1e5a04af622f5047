"""Runs a scene's behaviour, once it is read from its entry and checked, by translating its bytecode to Python.

Nothing but verified integers goes into that text.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import isqrt
from typing import Any, NamedTuple

import numpy as np

from ....report.diagnostic import Place
from ...pack.bytecode import (
    FUEL,
    MOST_CUES,
    SHOWN,
    TILT_WORDS,
    VERSION,
    BytecodeError,
    Cue,
    Function,
    Site,
    Tree,
    decode,
    wrapped,
)
from ...pack.entry import Stored
from ...pack.validation import shown
from ...rules import OTHER_VERSION, REBUILD
from .ports import Port
from .saved import SaveForm

Run = Callable[[int], int]


class OutOfFuelError(Exception):
    pass


class FaultError(Exception):
    """Its arguments are the number of a site, and a value."""


def _wrapping(text: str) -> str:
    return f"(({text}+0x80000000&0xFFFFFFFF)-0x80000000)"


_VALUES = {
    "const": "({})",
    "get": "l{}",
    "load": "m[{}]",
    "field": "m[{}+{}&{mask}]",
    "not": "(not {})",
    "sqrt": "isqrt(max({},0)<<16)",
    "pick": "({1} if {0} else {2})",
    "add": _wrapping("{}+{}"),
    "sub": _wrapping("{}-{}"),
    "mul": _wrapping("{}*{}"),
    "shl": "wrapped({}<<({}&31))",
    "shr": "({}>>({}&31))",
    "div": "div({},{})",
    "mod": "({}%({} or 1))",
    "fmul": "div({}*{},65536)",
    "fdiv": "div({}<<16,{})",
    "muldiv": "div({}*{},{})",
    "dot": "dot({},{},{},{},{},{})",
    "length": "length({},{},{})",
    "index": "index({},{},{})",
    "min": "min({},{})",
    "max": "max({},{})",
    **{name: f"({{}} {sign} {{}})" for name, sign in (("band", "&"), ("bor", "|"), ("xor", "^"))},
    **{name: f"({{}} {sign} {{}})" for name, sign in (("eq", "=="), ("lt", "<"), ("gt", ">"), ("and", "and"))},
    **{name: f"({{}} {sign} {{}})" for name, sign in (("ne", "!="), ("le", "<="), ("ge", ">="), ("or", "or"))},
}
_STATEMENTS = {
    "set": "l{}={}",
    "store": "m[{}]={}",
    "put": "m[{1}+{2}&{mask}]={0}",
    "drop": "{}",
    "if": "if {}:",
    "while": "while {}:",
    "for": "for l{} in turns({},{},{}):",
    "break": "break",
    "return": "return {}",
    "cue": "cue({},{},{},{},{})",
    "continue": "continue",
    "fault": "raise FaultError({},{})",
    "at": "pass",
    "host": "host({})",
}
_BURN = "if (fuel:=fuel-1)<0: raise OutOfFuelError"
_FRAME = """
def bind(m,cues,host):
 fuel=0
 def cue(*words):
  if len(cues)<{most_cues}: cues.append(words)
 def turns(start,stop,stride):
  nonlocal fuel
  if (fuel:=fuel-len(each:=range(start,stop,stride)))<0: raise OutOfFuelError
  return each
{functions}
 def run(number):
  nonlocal fuel
  fuel={fuel}
  return int([{names}][number]())
 return run
"""


class Program:
    """Raises `BytecodeError` unless the code is sound for a memory of `size` words."""

    def __init__(self, code: tuple[int, ...], size: int) -> None:
        functions, self._mask = decode(code, size), size - 1
        self.parameters = [function.parameters for function in functions]
        lines = (line for number, each in enumerate(functions) for line in self._function(number, each))
        names = ",".join(f"f{number}" for number in range(len(functions)))
        scope: dict[str, Any] = {"div": _div, "isqrt": isqrt, "wrapped": wrapped, "OutOfFuelError": OutOfFuelError}
        scope |= {"dot": _dot, "length": _length, "index": _index, "FaultError": FaultError}
        exec(_FRAME.format(functions="\n".join(lines), names=names, fuel=FUEL, most_cues=MOST_CUES), scope)
        self._bind = scope["bind"]

    def bind(self, memory: list[int], cues: list[Cue], host: Callable[[int], object] = int) -> Run:
        """Gives what calls a function of no parameters by its number, with full fuel. It appends to `cues`."""
        return self._bind(memory, cues, host)

    def _function(self, number: int, function: Function) -> Iterator[str]:
        yield f" def f{number}({','.join(f'l{each}' for each in range(function.parameters))}):"
        yield from ("  nonlocal fuel", f"  {_BURN}")
        yield "  " + "".join(f"l{each}=" for each in range(function.parameters, function.locals)) + "0"
        yield from self._block([*function.body, ("return", ("const", 0))], "  ")

    def _block(self, block: list[Tree], margin: str) -> Iterator[str]:
        for name, *operands in block:
            blocks = [each for each in operands if isinstance(each, list)]
            heads = map(self._value, operands[: len(operands) - len(blocks)])
            yield margin + _STATEMENTS[name].format(*heads, mask=self._mask)
            if blocks:
                yield f"{margin} {_BURN if name == 'while' else 'pass'}"
                yield from self._block(blocks[0], margin + " ")
            if name == "if" and blocks[1]:
                yield f"{margin}else:"
                yield from self._block(blocks[1], margin + " ")

    def _value(self, operand: Tree | int) -> str:
        if isinstance(operand, int):
            return str(operand)
        name, *operands = operand
        parts = list(map(self._value, operands))
        return (
            f"f{parts[0]}({','.join(parts[1:])})" if name == "call" else _VALUES[name].format(*parts, mask=self._mask)
        )


program_of = lru_cache(maxsize=16)(Program)  # A gate plays one game hundreds of times.


def _div(a: int, b: int) -> int:
    quotient = b and (a // b if (a < 0) == (b < 0) else -(-a // b))
    return quotient if -0x3FFFFFFF < quotient < 0x3FFFFFFF else wrapped(quotient)


def _dot(ax: int, ay: int, az: int, bx: int, by: int, bz: int) -> int:
    return _div(ax * bx + ay * by + az * bz, 65536)


def _length(x: int, y: int, z: int) -> int:
    return min(isqrt(x * x + y * y + z * z), 0x7FFFFFFF)


def _index(index: int, length: int, site: int) -> int:
    if not 0 <= index < length:
        raise FaultError(site, index)
    return index


class Control(NamedTuple):
    """What holds an input down."""

    keys: tuple[str, ...]
    touch: tuple[float, ...] | None  # Left, top, right and bottom.


class Variable(NamedTuple):
    id: str
    type: str
    address: int
    is_kept: bool


class Actor(NamedTuple):
    address: int
    row: int  # Of the scene's nodes.
    parent: int  # The address of its parent's record.
    is_copy: int


@dataclass(frozen=True, eq=False)
class Compiled:
    stored: Stored
    program: Program
    start: int
    step: int
    memory: tuple[int, ...]  # As the scene starts.
    cells: Mapping[str, int]
    pause: int | None  # The address of the variable that pauses the scene.
    nodes: tuple[str, ...]  # By the number in the cell `running`.
    scenes: tuple[str, ...]  # By the number in the cell `go`, from 1.
    inputs: Mapping[str, int]
    controls: Mapping[str, Control]
    ports: tuple[Port, ...]
    variables: tuple[Variable, ...]
    kept: Mapping[str, tuple[str, int]]  # The type and the start of each in the whole game.
    save: SaveForm | None
    actors: tuple[Actor, ...]  # Parents first.
    turns: Mapping[int, np.ndarray]
    state_words: int  # How much of memory the digest covers. Tables follow.
    sites: tuple[Site, ...]
    tilt: int | None  # Where in a record `pitch` is, and then the quaternion `turn`.
    systems: Mapping[str, Any]  # The meta of each, in the order of their numbers.


def read_compiled(stored: Stored) -> Compiled:
    if stored.meta.get("version") != VERSION:
        message = f"{shown(stored.id)} in {stored.file} is not in version {VERSION} of the bytecode"
        raise OTHER_VERSION.error(Place(stored.file), message, subjects=[stored.id], help=REBUILD)
    try:
        return _read(stored)
    except BytecodeError as error:
        raise stored.malformed(error) from None
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        raise stored.malformed("tables that cannot be read") from None


def _read(stored: Stored) -> Compiled:
    meta, size = stored.meta, int(stored.meta["size"])
    program = program_of(tuple(stored.array("code", "<i4").ravel().tolist()), size)

    def address(number: int, words: int = 1) -> int:
        if type(number) is not int or not 0 <= number <= size - words:
            raise BytecodeError("an address outside its memory")
        return number

    if program.parameters[meta["start"]] or program.parameters[meta["step"]]:
        raise BytecodeError("no function to start or to step with")
    memory = [0] * size
    for at, word in stored.array("memory", "<i4").reshape(-1, 2).tolist():
        memory[address(at)] = word
    tables = stored.array("tables", "<i4").ravel().tolist()
    state_words = address(meta["state"], len(tables))
    memory[state_words : state_words + len(tables)] = tables
    actors = stored.array("actors", "<i4").reshape(-1, 4).tolist()
    tilt = None if meta["tilt"] is None else address(meta["tilt"])
    shown_words = len(SHOWN) if tilt is None else tilt + TILT_WORDS
    kept = {str(id): (str(type), int(np.int32(start))) for id, type, start in meta["kept"]}
    save = meta["save"]
    return Compiled(
        stored,
        program,
        meta["start"],
        meta["step"],
        tuple(memory),
        {name: address(meta["cells"][name]) for name in ("random", "go", "ended", "running")},
        None if meta.get("pause") is None else address(meta["pause"]),
        tuple(map(str, meta["nodes"])),
        tuple(map(str, meta["scenes"])),
        {str(id): address(at) for id, at, _, _ in meta["inputs"]},
        {str(name): Control((), None) for name, _, _ in meta["ports"]}
        | {str(id): Control(tuple(keys), touch and tuple(touch)) for id, _, keys, touch in meta["inputs"]},
        tuple(Port(str(name), address(at, 1 + abs(n)), abs(n)) for name, at, n in meta["ports"]),
        tuple(
            Variable(str(id), type, address(at), id in kept and scope != "scene")
            for id, type, at, scope in meta["variables"]
        ),
        kept,
        save and SaveForm(save["name"], dict(list(kept.items())[row] for row in save["rows"])),
        tuple(Actor(address(at, shown_words), *rest) for at, *rest in actors),
        {int(row): np.array(turn, float).reshape(3, 3) for row, turn in meta["turns"].items()},
        state_words,
        tuple(Site(str(file), int(line), str(message)) for file, line, message in meta["sites"]),
        tilt,
        {str(name): each for name, each in meta["systems"]},
    )
