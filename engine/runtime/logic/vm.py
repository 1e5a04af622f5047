"""Runs a scene's behaviour, once it is read from its entry and checked."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from math import isqrt
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from ....report.diagnostic import Place
from ...pack.arithmetic import OPERATIONS, quotient
from ...pack.bytecode import FUEL, MOST_CUES, SHOWN, TILT_WORDS, VERSION, BytecodeError, Cue, Site, decode, wrapped
from ...pack.entry import Stored
from ...pack.validation import shown
from ...rules import OTHER_VERSION, REBUILD
from .ports import Port
from .saved import SaveForm
from .translation import Translator

Run = Callable[[int], int]


class StopError(Exception):
    """The code cannot go on."""

    def __init__(self, *args: int) -> None:
        super().__init__(*args)
        self.sites: list[int] = []  # Where each script's function was, from the innermost. -1 is nowhere yet.


class OutOfFuelError(StopError):
    pass


class FaultError(StopError):
    """Its arguments are the number of a site, and a value."""


def _index(index: int, length: int, site: int) -> int:
    if not 0 <= index < length:
        raise FaultError(site, index)
    return index


_BUILT_IN = {
    **{f"op_{name}": operation for name, operation in OPERATIONS.items()},
    **{"index": _index, "isqrt": isqrt, "quotient": quotient, "wrapped": wrapped},
    **{"Stop": StopError, "OutOfFuelError": OutOfFuelError, "FaultError": FaultError},
}


class Program:
    """Raises `BytecodeError` unless the code is sound for a memory of `size` words.

    Each function is translated when it is first called, so a scene does not wait for code that it has yet to need.
    """

    def __init__(self, code: tuple[int, ...], size: int) -> None:
        functions = decode(code, size)
        self.parameters = [function.parameters for function in functions]
        self._translator = Translator(functions, size)
        self._definition = cache(self._compiled)

    def bind(self, memory: list[int], cues: list[Cue], host: Callable[[int], object] = int) -> Run:
        """Gives what calls a function of no parameters by its number, with full fuel. It appends to `cues`."""

        def cue(*words: Any) -> None:
            if len(cues) < MOST_CUES:
                cues.append(words)

        def first_call(number: int, *arguments: int) -> int:
            if isinstance(scope[f"f{number}"], partial):  # A call in its own arguments may have come sooner.
                exec(self._definition(number), scope)
            return scope[f"f{number}"](*arguments)

        def run(number: int) -> int:
            scope["fuel"] = FUEL
            return int(scope[f"f{number}"]())

        scope: dict[str, Any] = _BUILT_IN | {"m": memory, "cue": cue, "host": host}
        scope |= {f"f{number}": partial(first_call, number) for number in range(len(self.parameters))}
        return run

    def _compiled(self, number: int) -> CodeType:
        return compile(self._translator.source(number), f"<function {number}>", "exec")


program_of = lru_cache(maxsize=16)(Program)  # A gate plays one game hundreds of times.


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
