"""Gathers the functions and the systems that a scene uses, and writes their code."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import Any, NamedTuple

from ...engine.pack.arithmetic import OPERATIONS
from ...engine.pack.bytecode import NAMES, Function, Site, Tree, instructions_in, wrapped
from ...scene.behaviour.check import Behaviour
from ...scene.behaviour.python.runtime import library
from ...scene.model import Scene
from .machines import START, STEP, scene_functions
from .memory import RECORD
from .system import Build, System
from .systems import SYSTEMS
from .systems.scripts import declared

_NUMBERS = {name: number for number, name in enumerate(NAMES)}


class Linked(NamedTuple):
    functions: Mapping[str, Function]
    systems: Mapping[str, System]  # In the order of `SYSTEMS`.


def link(scene: Scene, behaviour: Behaviour) -> Linked:
    """One system's code may use another, so those that are left are asked again until none is added."""
    systems: dict[str, System] = {}
    while True:
        systems = {name: systems[name] for name in SYSTEMS if name in systems}
        functions = dict(behaviour.scripts)
        for system in systems.values():
            functions |= system.functions
        functions |= scene_functions(behaviour, [call for system in systems.values() for call in system.calls])
        build = Build(scene, behaviour, _reached(functions, roots_of(systems)))
        unused = (name for name in SYSTEMS if name not in systems)
        added = {
            name: system
            for name in unused
            if (system := import_module(f".systems.{name}", __package__).system_of(build))
        }
        if not added:
            if storage := declared(build, systems.values(), RECORD):
                systems["scripts"] = storage
            return Linked(functions, systems)
        systems |= added


def roots_of(systems: Mapping[str, System]) -> list[str]:
    return [START, STEP, *(name for system in systems.values() for name in system.entries)]


def _reached(functions: dict[str, Function], roots: Iterable[str]) -> set[str]:
    """The library's functions are added as they are met."""
    symbols, called, waiting = set[str](), set[str](), set(roots)
    while waiting:
        called.add(name := waiting.pop())
        if name not in functions and (function := library().code(name)):
            functions[name] = function
        if name in functions:
            uses = _uses(name, functions[name])
            symbols |= uses.symbols
            waiting |= uses.calls - called
    return symbols | called


class _Uses(NamedTuple):
    function: Function
    symbols: set[str]
    calls: set[str]


_USES: dict[str, _Uses] = {}  # By name. Most functions are the library's, and the same in every scene.


def _uses(name: str, function: Function) -> _Uses:
    if name not in _USES or _USES[name].function is not function:
        parts = list(instructions_in(function.body))
        symbols = {operand for part in parts for operand in part[1:] if isinstance(operand, str)}
        _USES[name] = _Uses(function, symbols, {part[1] for part in parts if part[0] == "call"})
    return _USES[name]


class Assembly(NamedTuple):
    code: list[int]
    numbers: dict[str, int]  # Of each function in it.
    sites: list[Site]


def assemble(functions: Mapping[str, Function], roots: Iterable[str], symbols: Mapping[str, int]) -> Assembly:
    """The code of the roots and of what they call."""
    code: list[int] = []
    numbers: dict[str, int] = {}
    sites: dict[Site, int] = {}

    def linked(name: str) -> int:
        if name not in numbers:
            function = functions[name]
            words = [function.parameters, function.locals]
            write(resolved(function.body), words)
            code.extend(words)
            numbers[name] = len(numbers)
        return numbers[name]

    def resolved(part: Any) -> Any:
        """With numbers for its symbols and sites, and with arithmetic on constants done."""
        if type(part) is tuple:
            if part[0] == "get" or (part[0] == "const" and type(part[1]) is int):  # Half of all instructions.
                return part
            kept = 2 if part[0] == "call" else 1
            return _folded((*part[:kept], *map(resolved, part[kept:])))
        if type(part) is list:
            return list(map(resolved, part))
        if type(part) is Site:
            return sites.setdefault(part, len(sites))
        return symbols[part] if isinstance(part, str) else part

    def write(part: Tree | list[Tree] | int, words: list[int]) -> None:
        if isinstance(part, list):
            words.append(len(part))
        elif not isinstance(part, tuple):
            words.append(part)
            return
        elif part[0] == "call":
            words += [_NUMBERS["call"], linked(part[1])]
            part = part[2:]
        else:
            words.append(_NUMBERS[part[0]])
            part = part[1:]
        for inner in part:
            if type(inner) is int:
                words.append(inner)
            else:
                write(inner, words)

    for root in roots:
        linked(root)
    return Assembly(code, numbers, list(sites))


def _folded(tree: Tree) -> Tree:
    """Its operands are folded already."""
    name, *operands = tree
    if name in OPERATIONS and all(each[0] == "const" for each in operands):
        return ("const", OPERATIONS[name](*(each[1] for each in operands)))
    match tree:
        case ("add" | "sub", _, ("const", 0)) | ("mul", _, ("const", 1)):
            return operands[0]
        case "add", ("const", 0), _:
            return operands[1]
        case "pick", ("const", condition), a, b:
            return a if condition else b
        case "if", ("const", condition), body, otherwise:
            return ("if", tree[1], body, []) if condition else ("if", tree[1], [], otherwise)
        case (("field" | "put"), *value, ("add", base, ("const", by)) | ("add", ("const", by), base), offset):
            return _folded((name, *value, base, wrapped(offset + by)))
        case _:
            return tree
