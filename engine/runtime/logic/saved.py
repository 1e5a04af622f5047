"""Saved variables as values and as words. It mirrors engine/web/logic/saved.js."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from ...pack.bytecode import ONE

Value = float | bool | int
VERSION_ID = "the version"  # Of the game that the save was brought up to. It is saved as a variable is.


class SaveForm(NamedTuple):
    """What a whole game saves."""

    name: str | None  # None if the game gives its save no name.
    variables: Mapping[str, tuple[str, int]]  # The type of each, and its word in a new game.


OpenSave = Callable[[SaveForm], Mapping[str, int]]  # Gives the words that saved variables start as.


def as_value(type: str, word: int) -> Value:
    if type == "fixed":
        return word / ONE
    return bool(word) if type == "bool" else int(word)


def as_word(type: str, value: Value) -> int | None:
    """None if the type cannot hold it, as when an update has made an `int` of a `fixed`."""
    word = (value * ONE + 0.5) // 1 if type == "fixed" else value
    low, high = (0, 1) if type == "bool" else (-(2**31), 2**31 - 1)
    return int(word) if low <= word <= high and word == int(word) else None


def values_of(words: Mapping[str, int], form: SaveForm) -> dict[str, Value]:
    """Of every saved variable. Those that `words` lacks are as in a new game."""
    return {id: as_value(type, words.get(id, start)) for id, (type, start) in form.variables.items()}


def restored(values: Mapping[str, Value], form: SaveForm) -> dict[str, int]:
    words = {id: as_word(type, values[id]) for id, (type, _) in form.variables.items() if id in values}
    return {id: word for id, word in words.items() if word is not None}
