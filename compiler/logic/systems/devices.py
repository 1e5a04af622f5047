"""The ports of the pointers, the screen and the language, for scenes whose code reads any of them."""

from ....engine.runtime.logic.ports import HOVER, LANGUAGE, POINTERS, SCREEN
from . import Build, Call, System

_PORTS = {**dict.fromkeys(POINTERS, 2), HOVER: 2, SCREEN: 7, LANGUAGE: 3}


def system_of(build: Build) -> System | None:
    if not any(name in build.reached for name in ("fingers", "taken", *(f"port {port}" for port in _PORTS))):
        return None
    return System(
        ports=_PORTS,
        scratch={"taken": len(POINTERS), "devices stepped": 1},
        symbols={"fingers": f"port {POINTERS[0]}", "fingers end": f"port {POINTERS[-1]} end"},
        calls=[Call("input", "devices.note_step", while_paused=True)],
    )
