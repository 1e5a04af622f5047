"""What a step is given from outside. It mirrors engine/web/logic/ports.js.

An input is given by its id alone. A port is an input that has words too: a pointer's place, say, or a service's reply.
"""

from collections.abc import Collection, Iterable, Mapping, MutableSequence
from typing import NamedTuple

Words = tuple[int, ...]
Given = Collection[str] | Mapping[str, Words]

SCREEN, LANGUAGE, HOVER = "the screen", "the language", "the mouse"
_UNTIL_TOLD: dict[str, Words] = {SCREEN: (1280, 720), LANGUAGE: tuple(b"en")}


class Port(NamedTuple):
    name: str
    address: int  # Of a word that is 1 if it is given in this step, plus 2 if it was in the last. Its words follow.
    length: int


class Ports:
    """The last words that each port was given. They last from scene to scene."""

    def __init__(self) -> None:
        self._words = dict(_UNTIL_TOLD)

    def take(self, given: Given) -> None:
        if isinstance(given, Mapping):
            self._words.update(given)

    def write(
        self, ports: Iterable[Port], memory: MutableSequence[int], now: Collection[str], before: Collection[str]
    ) -> None:
        for name, address, length in ports:
            words = (*self._words.get(name, ()), *[0] * length)[:length]
            memory[address : address + 1 + length] = [(name in now) + 2 * (name in before), *words]


def without_ports(memory: Iterable[int], ports: Iterable[Port]) -> list[int]:
    """Ports are no part of a game's state, so a screen's size changes a digest only if it changes the game."""
    words = list(memory)
    for _, address, length in ports:
        words[address : address + 1 + length] = [0] * (1 + length)
    return words
