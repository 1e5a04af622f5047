"""What a step is given from outside. It mirrors engine/web/logic/ports.js.

An input is given by its id alone. A port is an input that has words too: a pointer's place, say, or a service's reply.
"""

from collections.abc import Collection, Iterable, Mapping, MutableSequence
from typing import NamedTuple

Words = tuple[int, ...]
Given = Collection[str] | Mapping[str, Words]

SCREEN, LANGUAGE, HOVER = "the screen", "the language", "the mouse"
POINTERS = ("pointer 0", "pointer 1", "pointer 2", "pointer 3")


class Port(NamedTuple):
    name: str
    address: int  # Of a word that is 1 if it is given in this step, plus 2 if it was in the last. Its words follow.
    length: int


class Ports:
    """The last words that each port was given. They last from scene to scene."""

    def __init__(self) -> None:
        self._words: dict[str, Words] = {SCREEN: (1280, 720), LANGUAGE: language_words("en")}

    def take(self, given: Given) -> None:
        if isinstance(given, Mapping):
            self._words.update(given)

    def write(
        self, ports: Iterable[Port], memory: MutableSequence[int], now: Collection[str], before: Collection[str]
    ) -> None:
        for name, address, length in ports:
            words = (*self._words.get(name, ()), *[0] * length)[:length]
            memory[address : address + 1 + length] = [(name in now) + 2 * (name in before), *words]


def language_words(tag: str) -> Words:
    """Its first three subtags, in lower case. Each is up to four letters, from the low byte."""
    subtags = tag.lower().replace("_", "-").encode("ascii", "ignore").split(b"-")
    return tuple(int.from_bytes(subtag[:4], "little") for subtag in subtags[:3])
