"""The one-way moves between standing regions: drops and jumps, and falls out of the level."""

from typing import Literal, NamedTuple

from ...assets.arrays import Array
from .ground import Ground, Stand


class Move(NamedTuple):
    kind: Literal["drop", "jump"]
    start: Stand
    end: Stand
    path: Array  # (n, 3): of the feet, from the start to the end.


class Leak(NamedTuple):
    start: Stand
    at: tuple[float, float, float]  # Where the agent leaves.
    owner: int  # Of the floor that it leaves.
    length: float  # Of the opening.


class Moves:
    """Worked out only for the regions that are asked about. A cautious ground's are confirmed against the triangles.

    A generous ground's include a move to every region that any real move could reach.
    """

    def __init__(self, ground: Ground) -> None:
        raise NotImplementedError

    def from_region(self, region: int) -> list[Move]:
        """One for each other region that a single move reaches: a drop if there is one, and else a short jump."""
        raise NotImplementedError

    def through(self, point: Array, tolerance: float) -> list[Move]:
        """For each region from which a jump passes through the point and lands, one such jump."""
        raise NotImplementedError

    def leaks(self, region: int) -> list[Leak]:
        """Each opening by which the agent can walk, fall or jump from the region to where there is nothing below."""
        raise NotImplementedError
