"""All that was found of one level for one agent. Results and pictures are made from it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from ...assets.arrays import Array
from ...report.diagnostic import Diagnostic
from ...scene.level.ground import Ground
from ...specs.layout_rules import Rules
from .causes import Cause, Point


class Leg(NamedTuple):
    kind: Literal["walk", "drop", "jump"]
    points: Array  # (n, 3)


class Route(NamedTuple):
    start: str
    end: str
    reachable: bool | None
    legs: Sequence[Leg] = ()
    cause: Cause | None = None


@dataclass(frozen=True, eq=False)
class Judgement:
    """Every diagnostic that is at a place in the level has `at` in its `data`. One with a cause has its `span` too."""

    name: str
    file: str
    rules: Rules
    ground: Ground  # The cautious one, with the gates that can be opened gone.
    find_reached: Callable[[], frozenset[int]]
    traps: frozenset[int]
    points: Mapping[str, Point]
    entry: str | None
    exits: Sequence[str]
    gates: Mapping[str, tuple[Array, bool]]  # The triangles of each, and whether it can be opened.
    routes: Sequence[Route]
    diagnostics: Sequence[Diagnostic]

    @cached_property
    def reached(self) -> frozenset[int]:
        """The regions that the entry leads to, or with no entry, the pathways' starts. Only pictures wait for them."""
        return self.find_reached()
