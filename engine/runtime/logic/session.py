"""One play of a game, step by step."""

import struct
import zlib
from collections.abc import Collection, Mapping
from copy import copy
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from ....report.diagnostic import InputError, Place
from ...pack.bytecode import FUEL, Cue, wrapped
from ...pack.package import Package
from ...rules import ENDLESS, FAULT
from .ports import Given, Ports
from .saved import VERSION_ID, OpenSave, Value, as_value
from .vm import Compiled, Control, FaultError, Run, StopError, read_compiled


class Session:
    """Its state follows from the package, the seed and the inputs of each step, and from nothing else."""

    scene: str

    def __init__(
        self,
        package: Package,
        seed: int = 0,
        scene: str | None = None,
        given: Given = (),
        open_save: OpenSave | None = None,
    ) -> None:
        """`given` is what is known before the first step, such as the screen."""
        self.steps = self.visits = 0
        self.ended = False
        self.wanted_scene: str | None = None  # What the next step enters.
        self.compiled: Compiled | None = None
        self.memory: list[int] = []
        self.cues: list[Cue] = []  # For sound, from the last step. They are no part of the state.
        self.requests: list[tuple[str, int]] = []  # Of services, from the last step: the id and the value of each.
        self.package, self._random, self._open_save = package, wrapped(seed), open_save
        self._saved_ids: Collection[str] = ()
        self._read: dict[str, Compiled] = {}
        self._kept: dict[str, tuple[str, int]] = {}
        self._held: frozenset[str] = frozenset()
        self._ports = Ports()
        self._ports.take(given)
        self._run: Run = int
        self.drivers: dict[str, Any] = {}  # By system. Each entry of a scene makes its own.
        self._enter(scene or package.manifest.entry)

    @property
    def inputs(self) -> Mapping[str, Control]:
        return self.compiled.controls if self.compiled else {}

    @property
    def is_paused(self) -> bool:
        return bool(self.compiled and self.compiled.pause is not None and self.memory[self.compiled.pause])

    @property
    def saved(self) -> dict[str, Value]:
        return {id: as_value(*self._kept[id]) for id in self._saved_ids}

    def step(self, given: Given = ()) -> None:
        """Once the game has ended, steps are only counted."""
        self.cues.clear()
        self.requests.clear()
        self._ports.take(given)
        if self.wanted_scene is not None:
            self._enter(self.wanted_scene)
        self.steps += 1
        if self.compiled and not self.ended:
            for id, address in self.compiled.inputs.items():
                self.memory[address] = (id in given) + 2 * (id in self._held)
            self._ports.write(self.compiled.ports, self.memory, given, self._held)
            self._call(self.compiled, self.compiled.step)
        self._held = frozenset(given)

    def continued(self, package: Package) -> "Session | None":
        """The same play in a newer build. None if it has ended, or if more than the scene's behaviour differs."""
        from .migration import migrated

        id = package.load_scene(self.scene).meta.get("logic")
        if id is None or self.compiled is None or self.ended:
            return None
        compiled = read_compiled(package.get(str(id)))
        if (carried := migrated(self.compiled, self.memory, compiled)) is None:
            return None
        later, memory = copy(self), carried.memory
        later.package, later._read = package, {self.scene: compiled}
        later.compiled, later.memory, later.cues, later.requests = compiled, memory, [], []
        later.wanted_scene = self.wanted_scene if self.wanted_scene in package.manifest.scenes else None
        later._kept = {
            id: self._kept[id] if id in self._kept and self._kept[id][0] == start[0] else start
            for id, start in compiled.kept.items()
        }
        later._saved_ids = [id for id in self._saved_ids if later._kept.get(id) is self._kept[id]]
        later._bind(compiled)
        for name in later.drivers.keys() & self.drivers.keys():
            later.drivers[name].continue_from(self.drivers[name])
        for function in () if later.wanted_scene else carried.starts:
            later._call(compiled, function)
        return later

    def forget(self, scene: str) -> None:
        """So that its behaviour is read again when it is next entered."""
        self._read.pop(scene, None)

    def made(self, role: str, owner: object) -> dict[str, Any]:
        """By system of this scene, its `Presenter` or its `Driver`, if it has one."""
        made = {}
        for name, meta in self.compiled.systems.items() if self.compiled else ():
            module = f"..systems.{name}"
            is_there = name.isidentifier() and find_spec(module, __package__)
            if is_there and (make := getattr(import_module(module, __package__), role, None)):
                made[name] = make(owner, meta)
        return made

    def run_entry(self, name: str) -> int:
        """For a presenter, between steps."""
        return self._run(self.compiled.stored.meta["entries"][name]) if self.compiled else 0

    def snapshot(self) -> dict[str, Any]:
        kept = {id: as_value(type, word) for id, (type, word) in self._kept.items() if id != VERSION_ID}
        return {"scene": self.scene, "steps": self.steps, "ended": self.ended, **kept}

    def digest(self) -> str:
        """The CRC-32 and the Adler-32 of every word of the state. It tells runs apart, and is no signature."""
        kept, name = (word for _, word in self._kept.values()), self.scene.encode("utf-16-le", "surrogatepass")
        compiled = self.compiled
        state = self.memory[: compiled.state_words] if compiled else []
        words = [wrapped(self.steps), self.visits, self._random, *kept, *state]
        data = struct.pack(f"<{len(words)}i", *words) + name
        return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"

    def _enter(self, name: str) -> None:
        """If the scene cannot be read, nothing has changed."""
        id = self.package.load_scene(name).meta.get("logic")
        if id is not None and name not in self._read:
            self._read[name] = read_compiled(self.package.get(str(id)))
        self.scene, self.wanted_scene, self.visits = name, None, self.visits + 1
        self.compiled = compiled = self._read.get(name)
        self.memory = list(compiled.memory) if compiled else []
        if compiled:
            self._kept = dict(compiled.kept) | self._kept
            if compiled.save and not self._saved_ids:
                self._saved_ids = list(compiled.save.variables)
                words = self._open_save(compiled.save) if self._open_save else {}
                self._kept |= {id: (self._kept[id][0], word) for id, word in words.items()}
            for variable in compiled.variables:
                if variable.is_kept:
                    self.memory[variable.address] = self._kept[variable.id][1]
            self.memory[compiled.cells["random"]] = self._random
            self._ports.write(compiled.ports, self.memory, (), ())
            self._bind(compiled)
            self._call(compiled, compiled.start)

    def _bind(self, compiled: Compiled) -> None:
        names = list(compiled.systems)
        drivers = self.drivers = self.made("Driver", self)
        self._run = compiled.program.bind(self.memory, self.cues, lambda number: drivers[names[number]].run())

    def _call(self, compiled: Compiled, function: int) -> None:
        memory, cells = self.memory, compiled.cells
        try:
            self._run(function)
        except StopError as error:
            raise self._stopped(compiled, error) from None
        for id, type, address, is_kept in compiled.variables:
            if is_kept:
                self._kept[id] = type, memory[address]
        self._random, self.ended, go = memory[cells["random"]], bool(memory[cells["ended"]]), memory[cells["go"]]
        if not 0 <= go <= len(compiled.scenes):
            raise compiled.stored.malformed("a way to a scene that it does not list")
        self.wanted_scene = compiled.scenes[go - 1] if go and not self.ended else None

    def _stopped(self, compiled: Compiled, error: StopError) -> InputError:
        """It is placed at the innermost line of a script, and names the lines that led there."""
        fault = [error.args[0]] if isinstance(error, FaultError) else []
        sites = [compiled.sites[number] for number in (*fault, *error.sites) if 0 <= number < len(compiled.sites)]
        lines = list(dict.fromkeys((site.file, site.line) for site in sites if site.is_a_script))
        number = self.memory[compiled.cells["running"]]
        id = compiled.nodes[number] if 0 <= number < len(compiled.nodes) else ""
        place = Place(*lines[0]) if lines else Place(compiled.stored.source or compiled.stored.file)
        callers = "".join(f", called from {file}:{line}" for file, line in lines[1:])
        if fault:
            cause = sites[0].message.replace("{}", str(int(error.args[1]))) if sites else "a fault"
            return FAULT.error(place, f"{cause}, in step {self.steps:,} of {self.scene}{callers}")
        what = "this line" if lines else f"`{id}`" if id else "the motion of the actors"
        message = f"{what} in {self.scene} had not ended step {self.steps:,} after {FUEL:,} turns of loops{callers}"
        advice = (
            "Give its loop, or its chain of transitions, a way out." if id or lines else "Use fewer movers or solids."
        )
        return ENDLESS.error(place, message, subjects=[id] if id else [], help=advice)
