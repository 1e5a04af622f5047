"""Sets the text of an element: in which language, with which numbers, and on which lines. Lengths are in ems."""

from magicengine.script import *

from ..host.devices import language
from .ui_elements import elements

MAY_BREAK, MUST_BREAK = 1, 2
MINUS, POINT, COLON = 10, 11, 12  # After the ten digits.
TIME = -1
WHOLE = -2
SLACK = 0.002  # So that rounding never pushes a word off a line that was measured to hold it.
ENDLESS = 10000.0
LANGUAGE_CHOICE: int = given("ui language")  # The address of a variable, or 0.
EDITION: int = given("ui edition")  # Of the texts, which may be edited while the game runs.
LANGUAGES: int = given("ui languages")


@dataclass
class Wording:
    first: int  # Of `letters`.
    end: int
    numerals: int  # Likewise, or -1 if it shows no variable.
    ascent: float
    leading: float
    is_from_the_right: bool


@dataclass
class Letter:
    cell: int  # -1 for a space.
    advance: float
    after: int  # Whether a line may or must end after it.
    variable: int  # If not 0, the address of a number that stands here.
    decimals: int  # Or `TIME`, or `WHOLE` for an `int`.


@dataclass
class Slug:
    """A letter that has been set."""

    cell: int
    advance: float
    after: int
    pen: Vec2  # From the top left of its text.


@dataclass
class Paragraph:
    wording: int  # Counted from 1, so that none has been spelled at first.
    edition: int
    end: int  # Of its slugs.
    widest: float  # With no line broken that need not be.
    narrowest: float  # With all broken that can be.
    room: float  # What its lines were last broken for.
    height: float


@dataclass
class Line:
    end: int
    width: float


@dataclass
class Tag:
    """The subtags that the host's language must start with, packed as the host's are."""

    language: int
    first: int
    second: int
    third: int


wordings: list[Wording] = table("ui wordings")
letters: list[Letter] = table("ui letters")
tags: list[Tag] = table("ui tags")  # The most exact first.
slugs: list[Slug] = scratch("ui slugs")
paragraphs: list[Paragraph] = scratch("ui paragraphs")
figures: list[int] = scratch("ui figures")  # Of one number, from the right.


@public
def current_language() -> int:
    """The language that the interface is in, counted from 1 in the `languages` of its texts."""
    if LANGUAGE_CHOICE != 0 and 1 <= memory[LANGUAGE_CHOICE] <= LANGUAGES:
        return memory[LANGUAGE_CHOICE]
    host = language[0]
    for tag in tags:
        if tag.first == host.first and covers(tag.second, host.second) and covers(tag.third, host.third):
            return tag.language
    return 1


def covers(ours: int, hosts: int) -> bool:
    return ours == 0 or ours == hosts


def spell(i: int, spoken: int) -> None:
    """Brings its slugs up to date with the language and the variables."""
    element = elements[i]
    number = element.text + (spoken - 1 if element.is_translated else 0)
    wording = wordings[number]
    if paragraphs[i].wording == number + 1 and paragraphs[i].edition == EDITION and wording.numerals < 0:
        return
    at = element.setting
    for n in range(wording.first, wording.end):
        letter = letters[n]
        if letter.variable == 0:
            at = set_letter(at, n)
        else:
            count = figures_of(memory[letter.variable], letter.decimals)
            for place in range(count):
                at = set_letter(
                    at, wording.numerals + figures[place if wording.is_from_the_right else count - 1 - place]
                )
            slugs[at - 1].after = letter.after
    paragraph = paragraphs[i]
    paragraph.wording = number + 1
    paragraph.edition = EDITION
    paragraph.end = at
    paragraph.widest = width_within(element.setting, at, ENDLESS)
    paragraph.narrowest = width_within(element.setting, at, 0)
    paragraph.room = -1


def set_letter(at: int, n: int) -> int:
    slug = slugs[at]
    letter = letters[n]
    slug.cell = letter.cell
    slug.advance = letter.advance
    slug.after = letter.after
    return at + 1


def figures_of(word: int, decimals: int) -> int:
    """Fills `figures`, and returns how many there are."""
    if decimals == WHOLE:
        return signed(with_digits(0, word if word < 0 else -word, 1), word < 0)
    size = word if word >= 0 else -max(word, -0x7FFFFFFF)
    places = 2 if decimals == TIME else decimals
    scale = 1
    for _ in range(places):
        scale *= 10
    parts = (size >> 16) * scale + (((size & 0xFFFF) * scale + 0x8000) >> 16)
    whole = parts // scale
    count = 0
    if places > 0:
        count = with_mark(with_digits(0, -(parts % scale), places), POINT)
    if decimals == TIME:
        count = with_mark(with_digits(count, -(whole % 60), 2), COLON)
        whole //= 60
    return signed(with_digits(count, -whole, 1), word < 0 and parts > 0)


def with_digits(count: int, negated: int, fewest: int) -> int:
    """It takes the negative of a number, since the lowest `int` has no positive."""
    end = count + fewest
    while negated < 0 or count < end:
        digit = (10 - negated % 10) % 10
        count = with_mark(count, digit)
        negated = (negated + digit) // 10
    return count


def with_mark(count: int, mark: int) -> int:
    figures[count] = mark
    return count + 1


def signed(count: int, is_negative: bool) -> int:
    return with_mark(count, MINUS) if is_negative else count


def line_from(first: int, end: int, room: float) -> Line:
    """As much as fits, and at least a word. The spaces at its end take no room."""
    fitting = Line(first, 0)
    pen = 0.0
    inked = 0.0
    for n in range(first, end):
        pen += slugs[n].advance
        if slugs[n].cell >= 0:
            inked = pen
        if inked > room + SLACK and fitting.end > first:
            return fitting
        if slugs[n].after == MUST_BREAK:
            return Line(n + 1, inked)
        if slugs[n].after == MAY_BREAK:
            fitting = Line(n + 1, inked)
    return Line(end, inked)


def width_within(first: int, end: int, room: float) -> float:
    width = 0.0
    while first < end:
        line = line_from(first, end, room)
        width = max(width, line.width)
        first = line.end
    return width


def wrap(i: int, room: float) -> None:
    """Gives each slug its pen."""
    paragraph = paragraphs[i]
    if paragraph.room == room:
        return
    element = elements[i]
    wording = wordings[paragraph.wording - 1]
    first = element.setting
    top = 0.0
    while first < paragraph.end:
        line = line_from(first, paragraph.end, room)
        left = (room - line.width) * element.text_align
        along = 0.0
        for n in range(first, line.end):
            slug = slugs[n]
            x = line.width - along - slug.advance if wording.is_from_the_right else along
            slug.pen = Vec2(left + x, top + wording.ascent)
            along += slug.advance
        first = line.end
        top += wording.leading
    paragraph.room = room
    paragraph.height = max(top, wording.leading)
