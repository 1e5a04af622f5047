"""Hands each rig that behaviour steers the times and weights that the VM has worked out for it."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..game import Director


class Presenter:
    def __init__(self, director: "Director", meta: Any) -> None:
        self._director, self._rigs = director, meta["rigs"]
        self._given: dict[int, list[int]] = {}  # By the address of a rig's record.

    def apply(self) -> None:
        director, memory = self._director, self._director.session.memory
        for address, start, count in self._rigs:
            words = memory[start : start + count]
            if words != self._given.get(address) and (entity := director.entity_of(address)) is not None:
                self._given[address] = words
                director.stage.steer(entity, words)
