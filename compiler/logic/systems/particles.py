"""The bursts that a step asks for, which are no part of its state, and the switch of each stream."""

from typing import TYPE_CHECKING, Any

from ....mir.ops import attr
from ....scene.growth import lives_of
from . import Build, Call, System

if TYPE_CHECKING:
    from ..memory import Memory

_BURST_WORDS = 6
_SPARE_BURSTS = 64  # In one step, besides one for each emitter.


def system_of(build: Build) -> System | None:
    if not any(use.function.startswith("particles.") for use in build.behaviour.calls):
        return None
    nodes, lives = build.scene.module.nodes, lives_of(build.scene.module)
    emitting = {id: int(attr(nodes[id], "emitting")) for id in build.behaviour.cast if nodes[id].op == "particles"}
    is_switched = ".is_emitting" in build.reached

    def meta(memory: "Memory") -> Any:
        # A template's original is never shown, and its copies must come from it as it was built.
        live = [each.address for each in memory.records if each.id in emitting and each.is_copy == (each.id in lives)]
        return {
            "tally": memory.symbols["burst tally"],
            "bursts": memory.symbols["bursts"],
            "emitters": live,
            "switch": memory.symbols[".is_emitting"] if is_switched else None,
        }

    return System(
        fields={"is_emitting": [0]} if is_switched else {},
        starts={id: {"is_emitting": [word]} for id, word in emitting.items() if is_switched},
        scratch={"burst tally": 2, "bursts": _BURST_WORDS * (_SPARE_BURSTS + sum(lives.get(id, 1) for id in emitting))},
        calls=[
            Call("input", "particles.clear", while_paused=True),
            Call("started", "particles.settle"),
            Call("after machines", "particles.settle", while_paused=True),
        ],
        meta=meta,
    )
