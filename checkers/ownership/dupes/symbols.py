"""What each language's reader finds in a file."""

from typing import NamedTuple


class Symbol(NamedTuple):
    name: str
    line: int  # From 1.


class Reading(NamedTuple):
    symbols: list[Symbol]
    broken_line: int | None = None  # Where the parser first lost its way, if it went on from there.
