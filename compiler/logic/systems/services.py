"""The memory of each `logic.service`, as library/host/services.py reads it, and what the players need to know of it."""

from typing import Any

from ....engine.pack.bytecode import Function
from ....mir.model import Node
from ....mir.ops import attr
from ....mir.ops.host import SETTINGS
from ....scene.behaviour.language.scope import RATE
from ....scene.behaviour.language.values import const, exact, nearest_whole
from . import Build, Call, System, Word

_TIMEOUTS = {"advert": 300, "sign_in": 60, "share": 60, "leaderboard": 10, "vibrate": 10}
_ONE_AT_A_TIME = ("advert", "sign_in", "share")  # Each covers the game with something of the host's.


def system_of(build: Build) -> System | None:
    if not (services := build.behaviour.graph.all("service")):
        return None
    return System(
        cells={f"${service.id}": _start(number, service) for number, service in enumerate(services)},
        tables={"services": [f"${service.id}" for service in services]},
        scratch={"request": 2},
        ports={service.id: 2 for service in services},
        functions={"tell_host": Function(0, 0, [("host", "host services"), ("return", const(0))])},
        calls=[Call("input", "services.step", while_paused=True)],
        meta=lambda memory: {"request": memory.symbols["request"], "services": list(map(_told, services))},
    )


def _start(number: int, service: Node) -> list[Word]:
    kind = service.attrs["kind"]
    timeout = nearest_whole(exact(service.attrs.get("timeout", _TIMEOUTS.get(kind, 0))) * RATE)
    return [number, f"port {service.id}", timeout, int(kind not in _ONE_AT_A_TIME), 0, 0, 0, 0]


def _told(service: Node) -> dict[str, Any]:
    kind = service.attrs["kind"]
    return {"id": service.id, "kind": kind, "settings": {key: attr(service, key) for key in SETTINGS.get(kind, ())}}
