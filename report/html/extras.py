"""What the page draws beyond a report's public fields. It is worked out only when a page is written."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Part(NamedTuple):
    """A file, or with a `detail`, something inside one. With no `file`, it is use that no file accounts for."""

    file: str
    detail: str
    amount: int
    note: str = ""


class Breakdown(NamedTuple):
    """Each resource's parts, which add up to its total."""

    contract: str | None
    target: str | None
    level: str | None
    parts: Mapping[str, Sequence[Part]]


class Plan(NamedTuple):
    file: str
    agent: str
    svg: str
