"""A table of texts: what a game says, in each of its languages."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ..report.diagnostic import Diagnostic, InputError, Place
from ..report.words import listed, suggestion
from .catalog import Spec
from .document import Table, as_typed
from .rules import INVALID

_VARIABLE = re.compile(r"\{\{|\}\}|\{([^\s{}:]+)[^\s{}]*\}")
_MOST_FAULTS = 50


class Wording(NamedTuple):
    text: str
    place: Place


@dataclass(frozen=True)
class Texts:
    languages: tuple[str, ...]
    fonts: Mapping[str, Wording]  # By language.
    table: Table

    def wordings(self, key: str) -> list[Wording]:
        """One for each language."""
        if isinstance(entry := self.table[key], Table):
            return [Wording(as_typed(entry[each]), entry.place(each)) for each in self.languages]
        return [Wording(as_typed(entry), self.table.place(key))] * len(self.languages)


def read_texts(spec: Spec) -> Texts:
    fonts: Table = spec.table.get("fonts", Table())
    named = {language: Wording(path, fonts.place(language)) for language, path in fonts.items()}
    texts = Texts(tuple(spec.table["languages"]), named, spec.table["texts"])
    faults = [*_strangers(fonts, texts.languages), *(each for key in texts.table for each in _faults(texts, key))]
    if faults:
        raise InputError(*faults[:_MOST_FAULTS])
    return texts


def _strangers(table: Table, languages: tuple[str, ...]) -> Iterator[Diagnostic]:
    for each in table:
        if each not in languages:
            message = f"`{each[:60]}` is not one of the table's `languages`"
            yield INVALID.at(table.key_place(each), message, help=suggestion(each, languages))


def _faults(texts: Texts, key: str) -> Iterator[Diagnostic]:
    if not isinstance(entry := texts.table[key], Table):
        return
    yield from _strangers(entry, texts.languages)
    if missing := [f"`{each}`" for each in texts.languages if each not in entry]:
        message = f"`{key}` has no text in {listed(missing, 'or')}"
        yield INVALID.at(
            texts.table.key_place(key), message, help="Translate it, or give it one text for all languages."
        )
        return
    shown = [set(_VARIABLE.findall(each.text)) - {""} for each in texts.wordings(key)]
    for language, own in zip(texts.languages, shown, strict=True):
        if odd := sorted(own ^ shown[0]):
            message = f"`{key}` shows `{odd[0][:60]}` in only one of `{texts.languages[0]}` and `{language}`"
            yield INVALID.at(entry.place(language), message, help="Each language must show the same variables.")
