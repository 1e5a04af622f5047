"""Writes tables by the library's own declarations of their records, so that no order of fields is stated twice."""

from typing import Any

from ...scene.behaviour.language.syntax import Token
from ...scene.behaviour.language.trees import number_in
from ...scene.behaviour.language.types import FIXED, Compound, Record, Typed, width
from ...scene.behaviour.language.values import exact, fixed
from ...scene.behaviour.python.runtime import library
from .system import Word


class Rows:
    """A table of the record that is named as `FILE.CLASS`."""

    def __init__(self, record: str) -> None:
        self._fields = _record(record).fields
        self.words: list[Word] = []
        self.count = 0

    def add(self, **values: Any) -> int:
        """Returns the row's index. A field that is left out is 0, and a text is a symbol."""
        assert values.keys() <= self._fields.keys(), values.keys() - self._fields.keys()
        for name, type in self._fields.items():
            value = values.get(name, 0)
            self.words.append(value if isinstance(value, str) else fixed(exact(value)) if type == FIXED else int(value))
        self.count += 1
        return self.count - 1


def size_of(record: str) -> int:
    return width(_record(record))


def member(enum: str, name: str) -> int:
    value = _declared(enum)
    assert isinstance(value.type, Compound)
    return number_in(value.type.member(None, value, value.token._replace(text=name)).tree) or 0


def _record(name: str) -> Record:
    record = getattr(_declared(name).type, "type", None)
    assert isinstance(record, Record), name
    return record


def _declared(name: str) -> Typed:
    file, _, inner = name.partition(".")
    module = library().module(file)
    return module.exported(Token(inner, 1, 0, module.file))
