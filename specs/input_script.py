"""An input script: what a game is given, step by step. docs/guides/input.md describes its lines."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from ..report.diagnostic import Place
from ..report.words import listed, suggestion
from .catalog import refuse_newer
from .document import Items, Table, Text, as_typed
from .rules import INVALID, UNKNOWN_KEY
from .yaml_reader import parse

FINGERS = 4
_FORM = "Each is like `{input: i_jump, at: 30, hold: 12}`."


class _Kind(NamedTuple):
    needed: tuple[str, ...]
    optional: tuple[str, ...]


# By the key that tells a line's kind. A `name` means something only to a gate, which may share the file.
_KINDS = {
    "input": _Kind(("at", "hold"), ("name",)),
    "axis": _Kind(("value", "at", "hold"), ("to", "name")),
    "stick": _Kind(("value", "at", "hold"), ("to", "name")),
    "pointer": _Kind(("at", "hold"), ("to", "finger", "name")),
    "hover": _Kind(("at", "hold"), ("to", "name")),
    "screen": _Kind((), ("safe", "touch", "at")),
    "language": _Kind((), ("at",)),
    "reply": _Kind((), ("ok", "value", "at", "after", "name")),
    "save": _Kind((), ("version",)),
}
_KEYS = list(dict.fromkeys(key for name, kind in _KINDS.items() for key in (name, *kind.needed, *kind.optional)))
_COUNTS = {"at": 0, "hold": 1, "after": 1, "finger": 0, "version": 1}  # The least of each.
_IDS = ("input", "axis", "reply", "name")


def read_input_script(text: Text) -> list[Table]:
    """A bare list is version 1. Any later version is a mapping, with its `version`."""
    lines = parse(text)
    if isinstance(lines, Table):
        refuse_newer(lines)
    if not isinstance(lines, Items):
        raise INVALID.error(text.place(0, 0), f"{text.name} is not a list of presses", help=_FORM)
    return checked_lines(lines)


def checked_lines(lines: Items) -> list[Table]:
    """With ids as text, and counts of steps as `int`. Raises `InputError`."""
    return [_checked(line, lines.place(index)) for index, line in enumerate(lines)]


def _checked(line: object, place: Place) -> Table:
    if not isinstance(line, Table):
        raise INVALID.error(place, "a press needs `input`, `at` and `hold`", help=_FORM)
    for key in line:
        if key not in _KEYS:
            raise UNKNOWN_KEY.error(line.key_place(key), f"unknown key `{key}` in a press", help=suggestion(key, _KEYS))
    if (kind := next((name for name in _KINDS if name in line), None)) is None:
        raise INVALID.error(place, f"a line needs one of {_quoted(_KINDS, 'or')}", help=_FORM)
    needed, optional = _KINDS[kind]
    if not line.keys() >= set(needed):
        raise INVALID.error(place, f"a line with `{kind}` needs {_quoted(needed, 'and')}", help=_FORM)
    if kind == "reply" and ("at" in line) == ("after" in line):
        advice = "`at` is a step. `after` answers every request, so many steps later."
        raise INVALID.error(place, "a line with `reply` needs either `at` or `after`", help=advice)
    for key in line:
        if key not in (kind, *needed, *optional):
            raise INVALID.error(line.key_place(key), f"a line with `{kind}` takes no `{key}`")
        if lack := _lack(kind, key, line[key]):
            raise INVALID.error(line.place(key), f"`{key}` must be {lack}, not `{as_typed(line[key])[:40]}`")
        if key in _COUNTS or key in _IDS:
            line[key] = int(line[key]) if key in _COUNTS else as_typed(line[key])
    return line


def _lack(kind: str, key: str, value: Any) -> str | None:
    """What the value should be, unless it is."""
    if key in _COUNTS:
        if not _is_whole(value):
            return "a whole number"
        if value < _COUNTS[key]:
            return f"at least {_COUNTS[key]}"
        return f"at most {FINGERS - 1}" if key == "finger" and value >= FINGERS else None
    if key in _IDS:
        is_right, noun = isinstance(value, str | int | float) and value != "", "a name"
    elif key in ("ok", "touch"):
        is_right, noun = isinstance(value, bool), "`true` or `false`"
    elif key == "stick":
        is_right, noun = value in ("left", "right"), "`left` or `right`"
    elif key == "language":
        is_right = isinstance(value, str) and re.fullmatch(r"[a-zA-Z]{2,8}([-_][a-zA-Z0-9]+)*", value)
        noun = "a tag such as `en` or `zh-TW`"
    elif key == "save":
        is_right = isinstance(value, Table) and all(
            isinstance(each, bool) or _fits(each, 2**31) for each in value.values()
        )
        noun = "the values of saved variables, such as `{best: 12.5}`"
    elif key == "screen":
        is_right, noun = _is_list(value, 2, lambda side: _is_whole(side) and 1 <= side < 2**15), "`[width, height]`"
    elif key == "safe":
        is_right = _is_list(value, 4, lambda inset: _is_whole(inset) and 0 <= inset < 2**15)
        noun = "`[left, top, right, bottom]`, in whole points"
    elif kind == "reply":
        is_right, noun = _is_whole(value) and -(2**31) <= value < 2**31, "an `int`"
    elif kind in ("pointer", "hover"):
        is_right = _is_list(value, 2, lambda share: _fits(share, 1) and share >= 0)
        noun = "`[x, y]`, each from 0 to 1"
    else:
        is_right = _fits(value, 32767) or _is_list(value, 2, lambda each: _fits(each, 32767))
        noun = "`[x, y]`, or one number"
    return None if is_right else noun


def _fits(value: object, most: float) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= most


def _is_whole(value: Any) -> bool:
    return _fits(value, 2**53) and value == int(value)


def _is_list(value: object, length: int, is_right: Callable[[Any], bool]) -> bool:
    return isinstance(value, list) and len(value) == length and all(map(is_right, value))


def _quoted(keys: Any, word: str) -> str:
    return listed([f"`{key}`" for key in keys], word)
