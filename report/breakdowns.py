"""What the HTML page draws beyond a report's public fields. It is worked out only when a page is written."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from .layouts import Move


class Part(NamedTuple):
    """A file, or with a `detail`, something inside one. With no `file`, it is use that no file accounts for."""

    file: str
    detail: str
    amount: int
    note: str = ""
    within: tuple[str, ...] = ()  # The steps from the file down to the detail, such as a node's ancestors.


class Breakdown(NamedTuple):
    """Each resource's parts, which add up to its total."""

    contract: str | None
    target: str | None
    level: str | None
    parts: Mapping[str, Sequence[Part]]
    by_model: Mapping[str, Sequence[Part]] = {}  # The same totals, where `parts` opens a scene by node.


class Panel(NamedTuple):
    """One level of a house, as SVG."""

    storey: str  # Empty if it is the only one.
    wide: str
    narrow: str  # For a phone, with the names that have room there.
    notes: str  # Its faults and its legend.


class Mend(NamedTuple):
    """What came of looking for moves after which a layout passes."""

    status: Literal["found", "impossible", "none", "stopped"]
    moves: Sequence[Move] = ()
    command: str = ""  # The one that would repair it.


class Plan(NamedTuple):
    file: str
    agent: str
    panels: Sequence[Panel]
    mend: Mend | None = None


class Preview(NamedTuple):
    """A file that `me fit` changed, as two PNG pictures of one size."""

    file: str
    before: bytes
    after: bytes
