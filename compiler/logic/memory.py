"""Lays out the memory of a behaviour: actors' records, then cells, variables and lists, and last tables and scratch."""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from ...engine.pack.bytecode import SHOWN, wrapped
from ...mir.model import Node
from ...mir.ops import attr
from ...scene.behaviour.check import Behaviour
from ...scene.behaviour.graph import Graph
from ...scene.behaviour.language.scope import RATE
from ...scene.behaviour.structure import actor_start, body_start, timer_steps, variable_start
from .system import System, Word, Words

CELLS = ("STEPS", "RANDOM", "GO", "ENDED", "RUNNING", "OTHER", "WOKEN")
RECORD = (
    *SHOWN,
    *("parent", "home", "span", "copies", "awake", "on", "world_x", "world_y", "vx", "vy", "gravity"),
    *("body", "left", "right", "bottom", "top", "seen", "seen_x", "seen_y", "was", "was_x", "was_y"),
    *("grounded", "ground", "ceiling", "wall", "crushed", "hit_vx", "hit_vy"),
)
_MACHINE = ("state", "since")  # What a machine keeps in each actor.
_KINDS = {"solid": 1, "one_way": 2, "mover": 3, "trigger": 4}
_CONSTANTS = {"RATE": RATE, "SOLID": _KINDS["solid"], "MOVER": _KINDS["mover"]}


class Record(NamedTuple):
    address: int
    id: str
    parent: int  # The address of its parent's record.
    is_copy: bool


class Memory:
    """The record at 0 is `none`, and stays zero. The next is the scene's own."""

    def __init__(self, behaviour: Behaviour, systems: Mapping[str, System], symbols: Mapping[str, int]) -> None:
        """`symbols` are those that need no layout."""
        self._graph = graph = behaviour.graph
        self._systems = systems.values()
        self._unresolved: dict[int, str] = {}  # By address.
        self.symbols: dict[str, int] = _CONSTANTS | {f".{name}": at for at, name in enumerate(RECORD)}
        self.fields = {f".{name}": 1 for name in RECORD}  # The words in each, by symbol.
        self.parts: dict[str, int] = {}  # The same, of all that lies outside the records.
        self.records: list[Record] = []
        self._blank = [0] * len(RECORD)
        shared = {node.id: _words(node) for node in (*graph.all("var"), *graph.all("timer"), *graph.all("input"))}
        own = {id: shared.pop(id) for id in list(shared) if graph.module.nodes[id].attrs.get("scope") == "actor"}
        hosts = _hosts(graph)
        states = {f"{id} {part}": [0] for id in dict.fromkeys(hosts.values()) for part in _MACHINE}
        added = {name: words for system in self._systems for name, words in system.fields.items()}
        for name, words in ({f"own {id}": words for id, words in own.items()} | states | added).items():
            self.symbols[f".{name}"], self.fields[f".{name}"] = len(self._blank), len(words)
            self._blank += words
        for (id, host), part in product(hosts.items(), _MACHINE):
            self.symbols[f".{id} {part}"] = self.symbols[f".{host} {part}"]
        self._stride = len(self._blank)
        self.words = [0] * self._stride + self._blank
        self._fill(self._stride, {"alive": 1, "on": 1, "awake": 1})
        self._place(behaviour.cast)
        self.symbols |= {"STRIDE": self._stride, "SCENE": self._stride, "END": len(self.words)}
        for name, words in ({name: [0] for name in CELLS} | {f"${id}": each for id, each in shared.items()}).items():
            self.symbols[name], self.parts[name] = len(self.words), len(words)
            self.words += words
        kinds = {id: attr(body, "kind") for id, body in graph.bodies.items()}
        self._list("BODIES", kinds)
        self._list("SOLIDS", (id for id in kinds if kinds[id] in ("solid", "one_way")))
        self._list("MOVERS", (id for id in kinds if kinds[id] == "mover"))
        for id, machine in graph.machines.items():
            self._list(f"running {id}", machine.actors)
        self._add_systems(systems, symbols)

    def _add_systems(self, systems: Mapping[str, System], symbols: Mapping[str, int]) -> None:
        for system in self._systems:
            for name, words in system.cells.items():
                self._append(name, words)
            for name, ids in system.lists.items():
                self._list(name, ids)
        self.state_words = len(self.words)
        for system in self._systems:
            for name, words in system.tables.items():
                self._append(name, words)
        self.scratch_start = len(self.words)
        for system in self._systems:
            ports = {f"port {name}": 1 + count for name, count in system.ports.items()}
            for name, count in ({f"${name}": 1 for name in system.inputs} | ports | dict(system.scratch)).items():
                self._append(name, np.zeros(count, int))
        self.symbols |= {**symbols, **{f"host {name}": number for number, name in enumerate(systems)}}
        for system in self._systems:
            for name, word in system.symbols.items():
                self.symbols[name] = self.resolved(word)
        for address, symbol in self._unresolved.items():
            self.words[address] = self.symbols[symbol]

    def resolved(self, word: Word) -> int:
        return self.symbols[word] if isinstance(word, str) else int(word)

    def _append(self, name: str, words: Words) -> None:
        self.symbols[name] = len(self.words)
        self._write(len(self.words), words)
        self.symbols[f"{name} end"], self.parts[name] = len(self.words), len(self.words) - self.symbols[name]

    def _write(self, address: int, words: Words) -> None:
        if isinstance(words, np.ndarray):
            numbers = words.ravel().tolist()
        else:
            self._unresolved |= {at: word for at, word in enumerate(words, address) if isinstance(word, str)}
            numbers = [0 if isinstance(word, str) else int(word) for word in words]
        self.words[address : address + len(numbers)] = numbers

    def start_of(self, node: Node, field: str) -> int:
        """What a field such as `.x` starts as, in a node that has no record."""
        return (actor_start(node) | {"shown": 1}).get(field[1:], self._blank[self.symbols[field]])

    def _fill(self, address: int, fields: Mapping[str, int]) -> None:
        for name, word in fields.items():
            self.words[address + self.symbols[f".{name}"]] = word

    def _place(self, cast: Iterable[str]) -> None:
        entered: list[str] = []
        for node in (self._graph.module.nodes[id] for id in cast):
            while entered and entered[-1] != node.attrs.get("parent"):
                self._close(entered.pop())
            self._open(node, self.symbols[f"@{entered[-1]}"] if entered else self._stride)
            entered.append(node.id)
        while entered:
            self._close(entered.pop())

    def _open(self, node: Node, parent: int) -> None:
        address = self.symbols[f"@{node.id}"] = len(self.words)
        self.records.append(Record(address, node.id, parent, is_copy=False))
        self.words += self._blank
        fields = actor_start(node) | {"shown": 1, "parent": parent, "home": address}
        is_alive = node.id not in self._graph.templates and self.words[parent + self.symbols[".alive"]]
        fields |= dict.fromkeys(("alive", "awake", "on"), int(is_alive))
        for axis in "xy":
            fields[f"world_{axis}"] = wrapped(fields[axis] + self.words[parent + self.symbols[f".world_{axis}"]])
        if body := self._graph.bodies.get(node.id):
            fields |= body_start(body, node) | {"body": _KINDS[attr(body, "kind")]}
        self._fill(address, fields)
        for system in self._systems:
            for name, words in system.starts.get(node.id, {}).items():
                self._write(address + self.symbols[f".{name}"], words)

    def _close(self, id: str) -> None:
        address = self.symbols[f"@{id}"]
        span = len(self.words) - address
        copies = attr(self._graph.templates[id], "copies") if id in self._graph.templates else 0
        self._fill(address, {"span": span, "copies": copies})
        originals = self.records[-(span // self._stride) :] if copies else []
        for by in range(span, span * (copies + 1), span):
            self.records += [
                Record(each.address + by, each.id, each.parent + by * (each.id != id), is_copy=True)
                for each in originals
            ]
        self.words += [0] * (span * copies)

    def _list(self, name: str, ids: Iterable[str]) -> None:
        """The records of these nodes and of their copies, in the order of the scene."""
        wanted = set(ids)
        self._append(name, [each.address for each in self.records if each.id in wanted])


def _hosts(graph: Graph) -> dict[str, str]:
    """For each machine, the one whose words of a record it uses.

    Placed machines that run on different actors share them, or records would grow with the number of placements.
    """
    hosts, taken = {}, dict[str, set[str]]()
    for id, machine in graph.machines.items():
        hosts[id] = id
        if graph.module.is_placed(id):
            actors = set(machine.actors or [""])
            hosts[id] = next((host for host in taken if taken[host].isdisjoint(actors)), id)
            taken.setdefault(hosts[id], set()).update(actors)
    return hosts


def _words(node: Node) -> list[int]:
    if node.op == "logic.timer":
        return [timer_steps(node) * attr(node, "running"), timer_steps(node), 0]
    return [variable_start(node) if node.op == "logic.var" else 0]
