"""Steps a scene's rigid bodies, by copying its table through the physics module, which wasmtime runs."""

import atexit
import weakref
from contextlib import suppress
from functools import cache
from struct import Struct
from typing import TYPE_CHECKING, Any

from ....project.dependencies import BROTLI, WASMTIME
from ....report.diagnostic import Place
from ...pack.content import PHYSICS
from ...pack.package import Package
from ...rules import UNSIMULATED

if TYPE_CHECKING:
    from wasmtime import Engine, Module

    from ..logic.session import Session
    from ..logic.vm import Compiled

_PURPOSE = "playing a game that has rigid bodies"
_worlds: "weakref.WeakKeyDictionary[Session, World]" = weakref.WeakKeyDictionary()  # One serves all its scenes.


class Driver:
    def __init__(self, session: "Session", meta: dict[str, int]) -> None:
        self._session, self._mark = session, meta["mark"]
        self._rows = slice(meta["table"], meta["table"] + meta["words"])
        self._table = Struct(f"<{meta['words']}i")
        self.world: World | None = None  # Made at the first step, so that drawing the start needs no wasmtime.

    def continue_from(self, earlier: "Driver") -> None:
        """A script that moves another solid makes another world, which is then built from the actors as they stand."""
        if earlier._mark == self._mark:
            self.world = earlier.world

    def run(self) -> None:
        session = self._session
        assert session.compiled
        if self.world is None:
            WASMTIME.require(_PURPOSE)
        from wasmtime import Trap, WasmtimeError

        try:
            if self.world is None:
                self.world = _worlds[session] = _worlds.get(session) or World(session.package)
                self.world.open(session.compiled, self._table.size)
            table = self.world.step(self._table.pack(*session.memory[self._rows]))
        except (Trap, WasmtimeError) as error:
            stored, when = session.compiled.stored, f"in step {session.steps:,} of {session.scene}"
            message = f"the rigid bodies could not be simulated, {when} ({str(error).strip().splitlines()[-1].strip()})"
            raise UNSIMULATED.error(Place(stored.source or stored.file), message) from None
        session.memory[self._rows] = self._table.unpack(table)


class World:
    """An instance of the module, which holds the bodies of one scene at a time."""

    def __init__(self, package: Package) -> None:
        from wasmtime import Instance, Store

        engine, module = _loaded(package)
        self._store = Store(engine)
        weakref.finalize(self, self._store.close)
        self._exports: Any = Instance(self._store, module, []).exports(self._store)
        self._memory, self._step = self._exports["memory"], self._exports["step"]
        self._table = 0

    @property
    def memory_bytes(self) -> int:
        return self._memory.data_len(self._store)

    def open(self, compiled: "Compiled", table_bytes: int) -> None:
        store, world = self._store, compiled.stored.array("world", "<i4")
        self._memory.write(store, world.tobytes(), self._exports["room"](store, len(world), table_bytes // 4))
        self._table = self._exports["open"](store)

    def step(self, table: bytes) -> bytearray:
        self._memory.write(self._store, table, self._table)
        self._step(self._store)
        return self._memory.read(self._store, self._table, self._table + len(table))


def _loaded(package: Package) -> tuple["Engine", "Module"]:
    stored = package.get(PHYSICS)
    if "file" in stored.meta:
        return _compiled(package.file_beside(stored.meta["file"]), is_brotli=True)
    return _compiled(stored.array("module").tobytes(), is_brotli=False)


@cache
def _compiled(data: bytes, is_brotli: bool) -> tuple["Engine", "Module"]:
    from wasmtime import Config, Engine, Module, WasmtimeError

    if is_brotli:
        BROTLI.require(_PURPOSE)
        import brotli

        data = brotli.decompress(data)
    config = Config()
    with suppress(WasmtimeError):  # Compiling takes seconds, but a home folder that cannot be written is no fault.
        config.cache = True
    module = Module(engine := Engine(config), data)
    for each in (engine, module):  # wasmtime complains if they are still open once Python has begun to shut down.
        atexit.register(each.close)
    return engine, module
