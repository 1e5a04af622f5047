"""What a system may add to a scene, and what it is told of the scene. The systems are in systems/."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from ...engine.pack.bytecode import Function
from ...scene.behaviour.check import Behaviour
from ...scene.model import Scene

Phase = Literal["start", "started", "input", "before motion", "motion", "after motion", "after machines"]
Word = int | str  # A number, or a symbol such as `@hero`, `$score` or `#jump`.
Words = Sequence[Word] | np.ndarray


class Build(NamedTuple):
    scene: Scene
    behaviour: Behaviour
    reached: Collection[str]  # The functions and symbols that the scene's code names so far, the library's included.


class Call(NamedTuple):
    """Of a function with no parameters."""

    phase: Phase
    function: str
    while_paused: bool = False
    runs_scripts: bool = False  # If so, it burns their fuel. The engine's own code has far more.


@dataclass
class System:
    fields: Mapping[str, Sequence[int]] = field(default_factory=dict)  # Of every record, as `.NAME`, and their start.
    starts: Mapping[str, Mapping[str, Words]] = field(default_factory=dict)  # By an actor's id, its own start of any.
    # Each of the next four is at the address `NAME`, and stops before `NAME end`.
    cells: Mapping[str, Words] = field(default_factory=dict)  # State.
    lists: Mapping[str, Collection[str]] = field(default_factory=dict)  # The records of these actors and their copies.
    scratch: Mapping[str, int] = field(default_factory=dict)  # So many words, at first 0. Outside the digest.
    tables: Mapping[str, Words] = field(default_factory=dict)  # Only read. Outside the digest.
    # What a step is given, outside the digest. Each starts with a word: 1 if it is given, plus 2 if it was a step ago.
    inputs: Mapping[str, Sequence[str]] = field(default_factory=dict)  # At `$NAME`, with the keys that hold it.
    ports: Mapping[str, int] = field(default_factory=dict)  # At `port NAME`, with so many words after the first.
    symbols: Mapping[str, Word] = field(default_factory=dict)
    functions: Mapping[str, Function] = field(default_factory=dict)  # Made for this scene, or in place of others.
    calls: Sequence[Call] = ()
    entries: Sequence[str] = ()  # Functions that its presenter runs, by `session.run_entry`. They write only scratch.
    meta: Callable[[Any], Any] | None = (
        None  # From the `Memory`, JSON for its presenter and its driver, in both players.
    )
    arrays: Mapping[str, np.ndarray] = field(default_factory=dict)  # For them too, in the entry, and not in memory.
    needs: Sequence[str] = ()  # The ids of other entries that they load.
