"""Sets off the bursts that a step has asked for, and switches streams."""

from typing import TYPE_CHECKING, Any

from ...pack.bytecode import ONE

if TYPE_CHECKING:
    from ..game import Director

_BURST_WORDS = 6


class Presenter:
    def __init__(self, director: "Director", meta: Any) -> None:
        self._director, self._meta = director, meta
        self._emitters = frozenset(meta["emitters"])
        self._switches: dict[int, int] = {}  # By actor, as the stage has them.
        self._taken: int | None = None  # The step whose bursts were last set off.

    def apply(self) -> None:
        director, memory, meta = self._director, self._director.session.memory, self._meta
        for actor in self._emitters if meta["switch"] else ():
            at = actor + meta["switch"]
            if memory[at] != self._switches.get(actor) and (entity := director.entity_of(actor)) is not None:
                self._switches[actor] = memory[at]
                director.stage.set_emitting(entity, bool(memory[at]))
        step, asked = memory[meta["tally"] : meta["tally"] + 2]
        if step == self._taken:
            return
        self._taken = step
        for at in range(meta["bursts"], meta["bursts"] + _BURST_WORDS * asked, _BURST_WORDS):
            actor, count, has_point, *point = memory[at : at + _BURST_WORDS]
            if actor in self._emitters and (entity := director.entity_of(actor)) is not None:
                place = [word / ONE for word in point]
                director.stage.burst(entity, None if count == -1 else count, place, is_offset=not has_point)
