"""From the text of a label to its letters, its numbers, and the places where a line may end."""

import unicodedata
from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from ...mir.model import Module
from ...mir.ops import attr
from ...report.diagnostic import InputError, Place, Rule
from ...report.words import suggestion
from ..fonts import Font, Glyph
from ..rules import INVALID, NO_GLYPH, TOO_LARGE
from ..sprites import Letter, Variable, font_fault, letter, lines_of, runs_from_the_right, typeset

MOST_CHARACTERS = 2000
NUMERALS = "0123456789-.:"
LONGEST_NUMBER = 11  # -2147483648, -32768.0000 and -546:08.00.
TIME = -1  # In place of a count of decimals.
_STYLES = {"time": TIME, **{str(decimals): decimals for decimals in range(5)}}
_NEVER_FIRST = frozenset("、。，．：；！？）」』】〕〉》’”ー々ぁぃぅぇぉっゃゅょァィゥェォッャュョ…%,.:;!?)")
_NEVER_LAST = frozenset("（「『【〔〈《‘“(")
_UNBREAKING = "\xa0\u2007\u202f"


class Break(IntEnum):
    """Whether a line may end after a letter."""

    NO = 0
    MAY = 1
    MUST = 2


class Number(NamedTuple):
    variable: str
    decimals: int


class Wording(NamedTuple):
    """One text, in one language."""

    font: Font
    parts: tuple[tuple[Letter | Number, Break], ...]  # In the order of reading.
    is_from_the_right: bool

    @property
    def numerals(self) -> list[Letter]:
        has_numbers = any(isinstance(part, Number) for part, _ in self.parts)
        return [letter(self.font, each) for each in NUMERALS] if has_numbers else []

    @property
    def glyphs(self) -> list[Glyph]:
        letters = (*(part for part, _ in self.parts), *self.numerals)
        return [each.glyph for each in letters if isinstance(each, Letter) and each.glyph]

    @property
    def most_letters(self) -> int:
        return sum(LONGEST_NUMBER if isinstance(part, Number) else 1 for part, _ in self.parts)

    @property
    def most_glyphs(self) -> int:
        return self.most_letters - sum(isinstance(part, Letter) and not part.glyph for part, _ in self.parts)


def wording_of(module: Module, id: str, text: str, place: Place, font: Font) -> Wording:
    def fault(rule: Rule, predicate: str, advice: str) -> InputError:
        return rule.error(place, f"`{id}` {predicate}", subjects=[id], help=advice)

    def number(placeholder: str) -> Number:
        name, _, style = placeholder.partition(":")
        variable = module.origins[id].names.id_of(name) if id in module.origins else name
        if variable not in (types := _numbers(module)):
            predicate = f"shows `{name[:60]}`, which is no `int` or `fixed` of the scene or the game"
            raise fault(INVALID, predicate, suggestion(name, types))
        if style and (style not in _STYLES or types[variable] != "fixed"):
            advice = "A `fixed` takes `:0` to `:4` for its decimals, or `:time`. An `int` takes neither."
            raise fault(INVALID, f"cannot show `{name}` as `{style[:20]}`", advice)
        return Number(variable, _STYLES[style] if style else 2 * (types[variable] == "fixed"))

    if len(text) > MOST_CHARACTERS:
        raise fault(TOO_LARGE, f"has over {MOST_CHARACTERS:,} characters", "Split it.")
    try:
        lines = lines_of(text)
    except ValueError as error:
        advice = "Write `{id}` for a variable, and `{{` or `}}` for a brace."
        raise fault(INVALID, f"has a lone `{error}`", advice) from None
    words = [word for line in lines for word in line]
    fixed = [word for word in words if isinstance(word, str)]
    if lack := font_fault(font, fixed, NUMERALS if len(fixed) < len(words) else ""):
        raise fault(NO_GLYPH, *lack)
    is_from_the_right = runs_from_the_right(words)
    parts: list[tuple[Letter | Number, Break]] = []
    for index, line in enumerate(lines):
        if index:
            parts.append((Letter(None, 0), Break.MUST))
        set_out = typeset(line, font)[:: -1 if is_from_the_right else 1]
        spaces = [each for word in line if isinstance(word, str) and word.isspace() for each in word]
        breaks = _keeping_runs(set_out, list(_breaks(set_out, iter(spaces))), is_from_the_right)
        for each, after in zip(set_out, breaks, strict=True):
            parts.append((number(each.id) if isinstance(each, Variable) else each, after))
    return Wording(font, tuple(parts), is_from_the_right)


def _numbers(module: Module) -> dict[str, str]:
    variables = (node for node in module.nodes.values() if node.op == "logic.var" and attr(node, "scope") != "actor")
    return {node.id: node.attrs["type"] for node in variables if node.attrs["type"] in ("int", "fixed")}


def _breaks(line: tuple[Letter | Variable, ...], spaces: Iterator[str]) -> Iterator[Break]:
    """After a space or a hyphen, and around Chinese and Japanese characters, but never parting a mark from its word."""
    shown = ["0" if isinstance(each, Variable) else each.glyph.text if each.glyph else next(spaces) for each in line]
    for this, following in pairwise([*shown, " "]):
        if following.isspace() or this in _UNBREAKING:
            yield Break.NO
        elif this.isspace() or (this == "-" and following.isalpha()):
            yield Break.MAY
        else:
            is_loose = _is_ideographic(this[-1]) or _is_ideographic(following[0])
            yield Break(is_loose and following not in _NEVER_FIRST and this not in _NEVER_LAST)


def _keeping_runs(line: tuple[Letter | Variable, ...], breaks: list[Break], is_from_the_right: bool) -> list[Break]:
    """Words that run against their text stay on one line, since they are already in the order that they are seen."""
    glyphs = [(at, each.glyph) for at, each in enumerate(line) if isinstance(each, Letter) and each.glyph]
    for (start, first), (end, second) in pairwise(glyphs):
        if all((each.direction == "rtl") != is_from_the_right for each in (first, second)):
            breaks[start:end] = [Break.NO] * (end - start)
    return breaks


def _is_ideographic(character: str) -> bool:
    """Korean is as wide, and has spaces."""
    return unicodedata.east_asian_width(character) in ("W", "F") and not "\uac00" <= character <= "\ud7af"
