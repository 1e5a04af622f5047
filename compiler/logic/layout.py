"""Names the words of a scene's memory, so that `--watch` can carry a running game's state into a newer build."""

import json
from collections.abc import Mapping

import numpy as np

from ...engine.pack.bytecode import ADDRESS, STATE, TABLE
from ...scene.behaviour.check import Behaviour
from ...scene.behaviour.python.runtime import library
from ...scene.model import Scene
from ..naming import fingerprint
from .memory import RECORD, Memory
from .system import System

# An edit to these keeps the state. Any other starts the scene again.
_CODE = {f"logic.{kind}" for kind in ("var", "timer", "input", "machine", "state", "transition", "action", "script")}
_KINDS = {"int": "i", "fixed": "f", "bool": "b", "actor": ADDRESS}


def layout_of(
    scene: Scene, behaviour: Behaviour, systems: Mapping[str, System], memory: Memory, numbers: Mapping[str, int]
) -> np.ndarray:
    """JSON, as bytes, which a player has no need to parse."""
    kinds = _kinds(behaviour, systems)
    nodes = [(n.id, n.op, n.inputs, repr(n.attrs)) for n in scene.module.nodes.values() if n.op not in _CODE]
    shapes = sorted({(each.geometry.bounds, each.geometry.tri) for each in scene.drawn})
    layout = {
        "world": fingerprint(nodes, shapes),
        "stride": memory.symbols["STRIDE"],
        "starts": {
            name: [numbers[call.function] for call in system.calls if call.phase in ("start", "started")]
            for name, system in systems.items()
        },
        "actors": [record.id for record in memory.records if not record.is_copy],
        "fields": [[name, memory.symbols[name], size, kinds.get(name, "i")] for name, size in memory.fields.items()],
        "parts": [[name, memory.symbols[name], size, kinds.get(name, "i")] for name, size in memory.parts.items()],
    }
    return np.frombuffer(json.dumps(layout, separators=(",", ":")).encode(), np.uint8)


def _kinds(behaviour: Behaviour, systems: Mapping[str, System]) -> dict[str, str]:
    graph = behaviour.graph
    kinds = library().findings.kinds | behaviour.findings.kinds
    # Several files of the library declare these, and which have been read must not change a layout.
    kinds |= {f".{name}": "i" for name in (*RECORD, *(systems["space"].fields if "space" in systems else ()))}
    kinds |= dict.fromkeys((".ground", "OTHER", "BODIES", "SOLIDS", "MOVERS"), ADDRESS) | {"RUNNING": STATE}
    kinds |= {f".{id} state": STATE for id, machine in graph.machines.items() if machine.states}
    for node in graph.all("var"):
        kinds |= dict.fromkeys((f"${node.id}", f".own {node.id}"), _KINDS[node.attrs["type"]])
    for system in systems.values():
        kinds |= dict.fromkeys(system.tables, TABLE)
    return kinds
