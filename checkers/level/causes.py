"""Why the agent cannot get somewhere, in terms that a designer can act on."""

from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from ...assets.arrays import Array
from ...specs.layout_rules import Agent
from .ground import Ground
from .moves import Moves

Point = tuple[float, float, float]


class Cause(NamedTuple):
    kind: Literal["gap", "ledge", "headroom", "step", "slope", "drop", "jump", "wall", "void", "gate"]
    figures: Mapping[
        str, float
    ]  # Such as `width`, `headroom`, `step`, `slope`, `drop`, `jump_height`, `jump_distance`.
    between: tuple[str, ...]  # The nodes that make it.
    at: Point
    span: tuple[Point, Point]  # For a picture: across the gap, or from the last place reached to the first beyond.
    words: str  # A clause, such as "the gap between `a` and `b` is 0.79 m wide, and the agent needs 0.8 m".
    help: str
    further: int = 0  # How many more obstacles the best route has.


class Causes:
    """On a generous ground. Figures are those of the level and the real `agent`, with no margin in them."""

    def __init__(self, ground: Ground, moves: Moves, agent: Agent) -> None:
        raise NotImplementedError

    def between(self, reached: Collection[int], goals: Collection[int]) -> Cause:
        """What stops the best route from any of these regions to any of those. It also tells what would free a trap."""
        raise NotImplementedError

    def no_floor(self, point: Array, tolerance: float) -> Cause:
        """Why no standing place reaches a point."""
        raise NotImplementedError
