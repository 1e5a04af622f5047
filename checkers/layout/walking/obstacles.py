"""All that is in a disc's way on one floor, as convex pieces, and the ends of a route among them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from ..plane import Piece, Point2, Segment, Shape, hulls

LEEWAY = 1e-6  # A gap this much under the agent's diameter still passes.


class Gate(NamedTuple):
    """A threshold, which a route may start or end anywhere along.

    One that leads off this floor, at an outside door or the end of a flight, is shut by pieces like any others, except
    to a route that starts or ends at it. A door between two rooms has no pieces and no `inward`.
    """

    pieces: frozenset[int]
    edge: Segment
    inward: Point2 | None


class End(NamedTuple):
    name: str
    at: Point2
    gate: Gate | None = None


@dataclass(frozen=True, eq=False)
class Obstacles:
    pieces: list[Piece]  # Walls come first.
    names: list[str]

    @cached_property
    def shapes(self) -> Shape:
        return hulls(self.pieces)

    @cached_property
    def tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.shapes)

    @cached_property
    def anchors(self) -> np.ndarray:
        """A point of each piece."""
        return np.array([piece[0] for piece in self.pieces], float)

    def near(self, shape: Shape, distance: float, *ends: End) -> list[int]:
        """The pieces within `distance`, but for the gates of these ends."""
        opened = gates_of(*ends)
        return [index for index in sorted(self.tree.query(shape, "dwithin", distance).tolist()) if index not in opened]

    def nearest(self, point: Point2, *ends: End) -> tuple[float, int]:
        """How far the nearest piece is, but for the gates of these ends; and which it is."""
        at, distance = shapely.Point(point), 1.0
        while not (found := self.near(at, distance, *ends)):
            distance *= 4
        distances = shapely.distance(self.shapes[found], at)
        return float(distances.min()), found[int(distances.argmin())]


def gates_of(*ends: End) -> frozenset[int]:
    return frozenset(piece for end in ends if end.gate for piece in end.gate.pieces)
