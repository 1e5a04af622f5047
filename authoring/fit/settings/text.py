"""A settings file as text. An edit changes one key, and keeps every other character."""

import re
from typing import NamedTuple

from ....project.source import encoding_of


class Edit(NamedTuple):
    """A whole file after some keys have changed, and those changes in the editor's own words."""

    text: str
    detail: str


def decoded(data: bytes) -> str:
    """Without its byte-order mark. Bytes that are not text survive `encoded`."""
    mark, encoding = encoding_of(data)
    return data[len(mark) :].decode(encoding, _errors(encoding))


def encoded(text: str, like: bytes) -> bytes:
    mark, encoding = encoding_of(like)
    return mark + text.encode(encoding, _errors(encoding))


def _errors(encoding: str) -> str:
    return "surrogateescape" if encoding == "utf-8" else "surrogatepass"


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def with_lines(text: str, after: int, lines: list[str]) -> str:
    """With `lines` below the one numbered `after`, counting from 1."""
    newline = newline_of(text)
    end = line_span(text, after)[1]
    return text[:end] + "".join(newline + line for line in lines) + text[end:]


def with_value(text: str, line: int, before_value: str, value: object) -> str:
    """With another word or number after the pattern `before_value`, which is looked for from that line on."""
    found = re.compile(rf"{before_value}([^\s,;}}]*)").search(text, line_span(text, line)[0])
    return text if found is None else f"{text[: found.start(1)]}{value}{text[found.end(1) :]}"


def line_span(text: str, line: int) -> tuple[int, int]:
    """Where it starts, and where it ends before its line break."""
    lines = text.split("\n", line)[:line]
    start = sum(len(each) + 1 for each in lines[:-1])
    return start, start + len(lines[-1].removesuffix("\r"))


def sizes_below(side: int, least: int) -> list[int]:
    """The powers of two under `side`, largest first."""
    return [1 << power for power in reversed(range((side - 1).bit_length())) if 1 << power >= least]
