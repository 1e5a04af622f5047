"""Gathers the functions and the systems that a scene uses, and writes their code."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import NamedTuple

from ...engine.pack.bytecode import NAMES, Function, Site, Tree
from ...scene.behaviour.check import Behaviour
from ...scene.model import Scene
from .library import library_functions
from .machines import START, STEP, scene_functions
from .systems import SYSTEMS, Build, System

_NUMBERS = {name: number for number, name in enumerate(NAMES)}


class Linked(NamedTuple):
    functions: Mapping[str, Function]
    systems: Mapping[str, System]  # In the order of `SYSTEMS`.


def link(scene: Scene, behaviour: Behaviour) -> Linked:
    """One system's code may use another, so those that are left are asked again until none is added."""
    systems: dict[str, System] = {}
    while True:
        systems = {name: systems[name] for name in SYSTEMS if name in systems}
        functions = library_functions() | dict(behaviour.scripts)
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
            return Linked(functions, systems)
        systems |= added


def roots_of(systems: Mapping[str, System]) -> list[str]:
    return [START, STEP, *(name for system in systems.values() for name in system.entries)]


def _reached(functions: Mapping[str, Function], roots: Iterable[str]) -> set[str]:
    names: set[str] = set()
    waiting: list[object] = [("call", root) for root in roots]
    while waiting:
        part = waiting.pop()
        if isinstance(part, str):
            names.add(part)
        elif isinstance(part, list):
            waiting += part
        elif isinstance(part, tuple):
            if part[0] == "call" and part[1] not in names and part[1] in functions:
                names.add(part[1])
                waiting += functions[part[1]].body
            waiting += part[1:]
    return names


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
            write(function.body, words)
            code.extend(words)
            numbers[name] = len(numbers)
        return numbers[name]

    def write(part: Tree | list[Tree] | Site | str | int, words: list[int]) -> None:
        if isinstance(part, Site):
            part = sites.setdefault(part, len(sites))
        if isinstance(part, (str, int)):
            words.append(symbols[part] if isinstance(part, str) else part)
            return
        if isinstance(part, list):
            head = [len(part)]
        else:
            head = [_NUMBERS["call"], linked(part[1])] if part[0] == "call" else [_NUMBERS[part[0]]]
            part = part[len(head) :]
        words += head
        for inner in part:
            write(inner, words)

    for root in roots:
        linked(root)
    return Assembly(code, numbers, list(sites))
