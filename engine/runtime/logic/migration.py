"""Carries the state of a running scene into a newer build of it, in which things may lie elsewhere."""

import json
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

from ...pack.bytecode import ADDRESS, STATE, TABLE
from .vm import Compiled

_STRUCTURE = (".parent", ".home", ".span", ".copies")
_INHERITED = (".alive", ".awake", ".on")


class Part(NamedTuple):
    """A field of every record, or a run of words outside them."""

    at: int
    size: int
    kinds: str  # A letter for each word. A list repeats them.


class Layout:
    """What compiler/logic/layout.py wrote."""

    def __init__(self, compiled: Compiled) -> None:
        self.compiled = compiled
        try:
            stored = json.loads(compiled.stored.array("layout", "u1").tobytes())
            self.world, self.stride = stored["world"], int(stored["stride"])
            self.starts = {name: list(map(int, numbers)) for name, numbers in stored["starts"].items()}
            self.fields = {name: Part(*part) for name, *part in stored["fields"]}
            self.parts = {name: Part(*part) for name, *part in stored["parts"]}
            ids, seen = iter(stored["actors"]), Counter[str]()
            id_of = {actor.row: next(ids) for actor in compiled.actors if not actor.is_copy}
        except (LookupError, TypeError, ValueError, StopIteration):
            raise compiled.stored.malformed("a layout that cannot be read") from None
        self.records = {("", 0): self.stride}  # By id, and which copy. The first is the scene's own.
        for actor in compiled.actors:
            self.records[id_of[actor.row], seen[id_of[actor.row]]] = actor.address
            seen[id_of[actor.row]] += 1
        self.parents = {actor.address: actor.parent for actor in compiled.actors}

    def start_of(self, id: str) -> int:
        """The record that an actor starts as: its own, or its original's."""
        return self.records[id, 0]


class Migrated(NamedTuple):
    memory: list[int]
    starts: list[int]  # The functions that start the systems which the scene did not use before.


def migrated(old: Compiled, memory: Sequence[int], new: Compiled) -> Migrated | None:
    """None unless only behaviour differs between the two, since state such as a path is about the scene around it."""
    before, after = Layout(old), Layout(new)
    if before.world != after.world:
        return None
    starts = [number for name, numbers in after.starts.items() if name not in before.starts for number in numbers]
    return Migrated(_Migration(before, memory, after).memory(), starts)


class _Migration:
    """What the game has changed is kept. What it has not takes the new build's start, so an edited value shows."""

    def __init__(self, old: Layout, memory: Sequence[int], new: Layout) -> None:
        self._old, self._new, self._was, self._memory = old, new, memory, list(new.compiled.memory)
        self._numbers = {id: number for number, id in enumerate(new.compiled.nodes)}
        moves = [(0, 0, 0)]  # Where each run of words was, how long it still is, and where it is now.
        moves += [(at, 1, new.records[key]) for key, at in old.records.items() if key in new.records]
        for name in old.parts.keys() & new.parts.keys():
            moves.append((old.parts[name].at, min(old.parts[name].size, new.parts[name].size), new.parts[name].at))
        self._moves = sorted(moves)
        self._field_at = {
            old.fields[name].at + word: new.fields[name].at + word
            for name in old.fields.keys() & new.fields.keys()
            for word in range(min(old.fields[name].size, new.fields[name].size))
        }

    def memory(self) -> list[int]:
        old, new = self._old, self._new
        for key, address in new.records.items():  # Parents first.
            if key not in old.records:
                self._add_actor(key[0], address)
            elif (
                not key[1] or self._was[old.records[key] + old.fields[".home"].at]
            ):  # A copy that has lived has a home.
                self._keep_actor(key[0], old.records[key], address)
        for name in old.parts.keys() & new.parts.keys():
            if new.parts[name].kinds != TABLE:
                self._keep(old.parts[name], new.parts[name], 0, 0, 0)
        self._memory[new.parts["GO"].at] = 0  # The session holds the scene's name by now.
        self._memory[new.parts["WOKEN"].at] = 1  # So that a new machine or script begins.
        return self._memory

    def _start(self, id: str, address: int) -> None:
        new, start = self._new, self._new.start_of(id)
        if address != start:
            self._memory[address : address + new.stride] = new.compiled.memory[start : start + new.stride]
            self._memory[address + new.fields[".parent"].at] = new.parents[address]
            self._memory[address + new.fields[".copies"].at] = 0

    def _keep_actor(self, id: str, was_at: int, address: int) -> None:
        old, new = self._old, self._new
        self._start(id, address)
        for name in old.fields.keys() & new.fields.keys() - set(_STRUCTURE):
            self._keep(old.fields[name], new.fields[name], was_at, old.start_of(id), address)
        if ".world_z" in new.fields.keys() - old.fields.keys() and id:
            self._follow_parent(address, "z")

    def _add_actor(self, id: str, address: int) -> None:
        """A node that had no record stood still in its parent, so it is as its parent has made it."""
        memory, at = self._memory, {name: field.at for name, field in self._new.fields.items()}
        parent = self._new.parents[address]
        if not memory[parent + at[".alive"]] and address != self._new.start_of(id):
            return
        self._start(id, address)
        for axis in "xyz":
            if f".world_{axis}" in at:
                self._follow_parent(address, axis)
        for own, parents in zip(_INHERITED, (".alive", ".on", ".on"), strict=True):
            memory[address + at[own]] = memory[parent + at[parents]]

    def _follow_parent(self, address: int, axis: str) -> None:
        own, world = self._new.fields[f".{axis}"].at, self._new.fields[f".world_{axis}"].at
        self._memory[address + world] = self._memory[address + own] + self._memory[self._new.parents[address] + world]

    def _keep(self, old: Part, new: Part, was_at: int, started_at: int, address: int) -> None:
        """A list that has grown or shrunk keeps its first items. What has changed its type starts again."""
        size = min(old.size, new.size)
        if old.kinds != new.kinds:
            return
        words, start = (
            self._was[was_at + old.at : was_at + old.at + size],
            self._old.compiled.memory[started_at + old.at : started_at + old.at + size],
        )
        for at, (word, first, kind) in enumerate(zip(words, start, cycle(new.kinds)), address + new.at):
            if word != first:
                self._memory[at] = (
                    self._address(word) if kind == ADDRESS else self._state(word) if kind == STATE else word
                )

    def _address(self, was: int) -> int:
        """0, which is `None`, for what is no longer there."""
        if was <= 0:
            return was
        start, size, now = self._moves[bisect_right(self._moves, (was + 1,)) - 1]
        if self._old.stride <= start < self._old.stride * (len(self._old.records) + 1) and was != start:
            return now + self._field_at[was - start] if was - start in self._field_at else 0
        return now + was - start if was - start < size else 0

    def _state(self, number: int) -> int:
        """A machine whose state is gone is in state 0, and so begins again."""
        return self._numbers.get(self._old.compiled.nodes[number], 0)
