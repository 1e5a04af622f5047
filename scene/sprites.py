"""From `sprite` and `text` nodes to what each shows. A string becomes lines of glyphs and variables."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest
from typing import NamedTuple

from ..assets.arrays import Picture
from ..engine.pack.particles import PARTICLE
from ..engine.pack.sprites import IN_WORLD, ROUNDED_CELL, UNSET
from ..mir.model import Module, Node
from ..mir.ops import attr
from ..report.diagnostic import InputError, Rule
from ..report.words import counted, listed
from .fonts import Font, Glyph, advance_of, can_shape, lacks, line_of
from .rules import INVALID, NO_GLYPH, TOO_LARGE

_TOKEN = re.compile(r"\{\{|\}\}|\{([^\s{}]+)\}|[^{}]+|[{}]")
_JOINING = re.compile("[\u0900-\u109f\u1780-\u18af]")  # The scripts of India and South-East Asia, and Mongolian.
_DIRECTIONS = {"L": "ltr", "R": "rtl", "AL": "rtl"}
MOST_CHARACTERS = 10_000
_BATCHES = ("world", "screen", "particles", "glowing_particles")
_NUMERALS = "-.0123456789"
_PARTS = {"left": 0.0, "center": 0.5, "right": 1.0, "top": 0.0, "middle": 0.5, "bottom": 1.0}


class Letter(NamedTuple):
    glyph: Glyph | None  # None for a space.
    advance: float  # In ems, with the kerning to the next.


class Variable(NamedTuple):
    id: str


Line = tuple[Letter | Variable, ...]
Word = str | Variable


def lines_of(text: str) -> list[list[Word]]:
    """Each run of spaces is a word too. Raises `ValueError` with a brace that is neither doubled nor closed."""
    return [list(_words(line)) for line in (unicodedata.normalize("NFC", text).expandtabs(4) + "\n").splitlines()]


def _words(line: str) -> Iterator[Word]:
    for match in _TOKEN.finditer(line):
        if match[1]:
            yield Variable(match[1])
        elif match[0] in ("{", "}"):
            raise ValueError(match[0])
        else:
            yield from match[0][0] if match[0] in ("{{", "}}") else re.findall(r"\s+|\S+", match[0])


def needs_shaping(word: str) -> bool:
    if word.isascii():
        return False
    has_marks = any(unicodedata.category(each) in ("Mn", "Mc", "Me", "Cf") for each in word)
    return has_marks or bool(_JOINING.search(word)) or "rtl" in _strong(word)


def typeset(words: list[Word], font: Font) -> Line:
    line: list[Letter | Variable] = []
    for word, direction in _from_the_left(words):
        if isinstance(word, Variable):
            line.append(word)
        elif not word.isspace() and (direction == "rtl" or needs_shaping(word)):
            line.append(Letter(glyph := Glyph(font, word, direction), advance_of(glyph)))
        else:
            line += (letter(font, each, following) for each, following in zip_longest(word, word[1:], fillvalue=""))
    return tuple(line)


def letter(font: Font, character: str, following: str = "") -> Letter:
    if character.isspace():
        return Letter(None, 1.0 if character == "\u3000" else advance_of(Glyph(font, " ")))
    advance = advance_of(Glyph(font, character + following)) - advance_of(Glyph(font, following))
    return Letter(Glyph(font, character), advance)


def _strong(word: Word) -> list[str]:
    kinds = map(unicodedata.bidirectional, word) if isinstance(word, str) else ()
    return [_DIRECTIONS[kind] for kind in kinds if kind in _DIRECTIONS]


def runs_from_the_right(words: list[Word]) -> bool:
    return next((direction for word in words for direction in _strong(word)), None) == "rtl"


def _from_the_left(words: list[Word]) -> list[tuple[Word, str]]:
    """Unicode's bidirectional ordering, by whole words. One with no direction takes its neighbours', if they agree."""
    own = [next(iter(_strong(word)), None) for word in words]
    base = next(filter(None, own), "ltr")
    directions: list[str] = []
    for direction, run in groupby(own):
        start, count = len(directions), len(list(run))
        before, after = own[start - 1] if start else base, own[start + count] if own[start + count :] else base
        directions += [direction or (before if before and before == after else base)] * count
    runs = [list(run) for _, run in groupby(zip(words, directions, strict=True), key=lambda pair: pair[1])]
    return [
        pair for run in (runs[::-1] if base == "rtl" else runs) for pair in (run[::-1] if run[0][1] == "rtl" else run)
    ]


class Frame(NamedTuple):
    picture: Picture
    nearest: bool
    rect: tuple[int, int, int, int]  # Left, top, width and height.


class Sheet(NamedTuple):
    picture: Picture
    grid: tuple[int, int]
    nearest: bool

    def frames(self) -> Iterator[Frame]:
        (columns, rows), header = self.grid, self.picture.header
        width, height = header.width // columns, header.height // rows
        for index in range(columns * rows):
            yield Frame(self.picture, self.nearest, (index % columns * width, index // columns * height, width, height))


@dataclass(frozen=True, eq=False)
class Text:
    """Lengths are in ems."""

    lines: tuple[Line, ...]
    alphabet: Mapping[str, Letter]  # What its variables may hold.
    align: float  # The part of each line that is left of the origin.
    baseline: float  # Of the first line.
    leading: float
    box: tuple[float, float, float, float]  # Left, bottom, width and height, with its variables unset.

    @property
    def at_rest(self) -> list[Letter]:
        return [letter for line in self.lines for letter in _unset(line, self.alphabet)]

    @property
    def variables(self) -> list[str]:
        return [each.id for line in self.lines for each in line if isinstance(each, Variable)]


@dataclass(frozen=True, eq=False)
class Drawing:
    """What a node of the interface may show. The game's own code places it."""

    pieces: tuple[Frame | Glyph, ...]
    quads: int  # At most.


class Emitter(NamedTuple):
    """What a `particles` node adds to its sprite."""

    look: bytes  # A row of `LOOK`.
    most: int  # Alive at once, of each copy.
    adds: bool
    node: Node


class Sprite(NamedTuple):
    """A `sprite`, a `text`, all that a `particles` node gives off, or a node of the interface."""

    node: str
    slot: int
    anchor: int
    offset: tuple[float, float]
    size: tuple[float, float]
    color: tuple[float, ...]
    shows: Sheet | Text | Drawing | None
    frame: int = 0
    lives: int = 1  # In a template, the copies that can live at once.
    growth: int = 0  # The glyphs that its variables can add.
    emitter: Emitter | None = None

    @property
    def in_world(self) -> bool:
        return self.anchor == IN_WORLD

    @property
    def mem(self) -> int:
        """The rows of its particles, at their most."""
        return PARTICLE.itemsize * self.emitter.most * self.lives if self.emitter else 0

    @property
    def batch(self) -> str:
        """All of one batch are one draw."""
        if self.emitter:
            return "glowing_particles" if self.emitter.adds else "particles"
        return "world" if self.in_world else "screen"

    @property
    def tri(self) -> int:
        """The most that it can come to."""
        if self.emitter:
            return 2 * self.emitter.most * self.lives
        if isinstance(self.shows, Drawing):
            return 2 * self.shows.quads
        quads = sum(bool(each.glyph) for each in self.shows.at_rest) if isinstance(self.shows, Text) else 1
        return 2 * (quads + self.growth) * self.lives


def batches_of(sprites: Sequence[Sprite]) -> list[list[Sprite]]:
    """Each is one draw."""
    batches = ([each for each in sprites if each.batch == batch and each.tri] for batch in _BATCHES)
    return list(filter(None, batches))


def looks_of(sprites: Sequence[Sprite]) -> dict[tuple[bytes, object], Sprite]:
    """The first emitter of each look. Those that look alike share a row of the shader's table."""
    looks: dict[tuple[bytes, object], Sprite] = {}
    for each in sprites:
        if each.emitter:
            looks.setdefault((each.emitter.look, each.shows), each)
    return looks


def pieces_of(shows: Sheet | Text | Drawing | None) -> list[Frame | Glyph]:
    """All that it needs of an atlas."""
    if isinstance(shows, Drawing):
        return list(shows.pieces)
    if isinstance(shows, Text):
        return list(dict.fromkeys(each.glyph for each in (*shows.at_rest, *shows.alphabet.values()) if each.glyph))
    return list(shows.frames()) if shows else []


def interface_cells(sprites: Sequence[Sprite]) -> dict[Frame | Glyph, int]:
    """The cell that each piece of the interface has in a package."""
    pieces = (piece for each in sprites if isinstance(each.shows, Drawing) for piece in each.shows.pieces)
    return {piece: cell for cell, piece in enumerate(dict.fromkeys(pieces), ROUNDED_CELL + 1)}


def sheet_of(module: Module, node: Node, picture: Picture) -> Sheet:
    (columns, rows), frame = attr(node, "frames"), node.attrs.get("frame", 0)
    width, height = picture.header.width, picture.header.height
    if width % columns or height % rows:
        predicate = f"cannot cut {width:,} by {height:,} pixels into {columns} by {rows} equal frames"
        raise _fault(INVALID, module, node, "frames", predicate, "`frames` is `[columns, rows]`.")
    if frame >= columns * rows:
        predicate = f"shows frame {frame}, and has {counted(columns * rows, 'frame')}"
        raise _fault(INVALID, module, node, "frame", predicate, "Frames count from 0.")
    return Sheet(picture, (columns, rows), attr(node, "filter") == "nearest")


def sprite_of(module: Module, node: Node, slot: int, anchor: int, picture: Picture | None) -> Sprite:
    sheet, frame, size = picture and sheet_of(module, node, picture), attr(node, "frame"), attr(node, "size")
    width, height = next(sheet.frames()).rect[2:] if sheet else (1, 1)
    size = size if isinstance(size, tuple) else (size * width / height, size)
    x, y = attr(node, "pivot")
    return Sprite(node.id, slot, anchor, (-x * size[0], -y * size[1]), size, _color(module, node), sheet, frame)


def text_of(module: Module, node: Node, slot: int, anchor: int, font: Font) -> Sprite:
    stated, characters, size = node.attrs["text"], node.attrs.get("characters", ""), attr(node, "size")
    if len(stated) + len(characters) > MOST_CHARACTERS:
        raise _fault(TOO_LARGE, module, node, "text", f"has over {MOST_CHARACTERS:,} characters", "Split it.")
    try:
        words = lines_of(stated)
    except ValueError as error:
        advice = "Write `{id}` for a variable, and `{{` or `}}` for a brace."
        raise _fault(INVALID, module, node, "text", f"has a lone `{error}`", advice) from None
    id_of = module.names_of(node.id).id_of
    words = [
        [word if isinstance(word, str) else word._replace(id=str(id_of(word.id))) for word in line] for line in words
    ]
    fixed = [word for line in words for word in line if isinstance(word, str)]
    varying = _NUMERALS + unicodedata.normalize("NFC", characters) if len(fixed) < sum(map(len, words)) else ""
    if lack := font_fault(font, fixed, varying):
        raise _fault(NO_GLYPH, module, node, "text", *lack)
    lines, alphabet = tuple(typeset(line, font) for line in words), {each: letter(font, each) for each in varying}
    (ascent, descent), align = line_of(font), _PARTS[attr(node, "align")]
    width = max(sum(each.advance for each in _unset(line, alphabet)) for line in lines)
    height = len(lines) * (ascent + descent)
    top = height * _PARTS[attr(node, "valign")]
    text = Text(lines, alphabet, align, top - ascent, ascent + descent, (-align * width, top - height, width, height))
    return Sprite(node.id, slot, anchor, (0, 0), (size, size), _color(module, node), text)


def _unset(line: Line, alphabet: Mapping[str, Letter]) -> list[Letter]:
    return [alphabet[UNSET] if isinstance(each, Variable) else each for each in line]


def font_fault(font: Font, words: list[str], varying: str) -> tuple[str, str] | None:
    """Why they cannot be drawn, and what to do."""
    seen = (each for each in dict.fromkeys("".join(words) + varying) if not each.isspace())
    if missing := [each for each in seen if not _is_unseen(each) and lacks(font, each)]:
        names = [(f"`{each}` " if each.isprintable() else "") + f"(U+{ord(each):04X})" for each in missing]
        advice = "Give it a `font` that has every character that it shows."
        return f"needs {listed(names, most=5)}, which {font.name} lacks", advice
    if any(map(needs_shaping, words)) and not can_shape():
        predicate = "is in a script whose letters shape one another, and this machine's Pillow cannot shape text"
        return predicate, "Install FriBiDi, which Pillow loads for that."
    return None


def _is_unseen(character: str) -> bool:
    """Joiners, direction marks and variation selectors have no glyph of their own."""
    return unicodedata.category(character) == "Cf" or "\ufe00" <= character <= "\ufe0f"


def _color(module: Module, node: Node) -> tuple[float, ...]:
    color = (*attr(node, "color"), 1)[:4]
    if color[3] > 1:
        raise _fault(INVALID, module, node, "color", "has an alpha over 1", "Colours run from 0 to 1, not to 255.")
    return color


def _fault(rule: Rule, module: Module, node: Node, key: str, predicate: str, help: str) -> InputError:
    return rule.error(module.place(node.id, "attrs", key), f"`{node.id}` {predicate}", subjects=[node.id], help=help)
