"""Where an agent can stand among some solids, as regions that it can walk all over."""

from enum import IntEnum
from typing import NamedTuple

from ...assets.arrays import Array
from ...specs.layout_rules import Agent
from .solids import Solids


class Stand(NamedTuple):
    """A standing place: the point of floor under the agent's axis."""

    at: tuple[float, float, float]
    region: int


class Edge(IntEnum):
    """What lies beyond a border."""

    WALL = 0  # Something rises by more than `step`. Its amount is that rise.
    LOW = 1  # There is less than `height` clear. Its amount is the headroom.
    STEEP = 2  # A slope rises more steeply than `slope`. Its amount is in degrees.
    FALL = 3  # The floor falls away, so only `footing` keeps from it. Its amount is the depth, which may be infinite.


class Borders(NamedTuple):
    """Where joined floor ends, as segments at the floor's height."""

    starts: Array  # (n, 3)
    ends: Array
    outward: Array  # (n, 2): the unit [x, z] that points off the floor.
    kinds: Array  # Of `Edge`.
    amounts: Array
    owners: Array  # Of what is in the way, or for a fall, of the floor.


class Rim(NamedTuple):
    """The outline of the standing regions, as segments at the floor's height. Drops and jumps start and end near it."""

    starts: Array  # (n, 3)
    ends: Array
    outward: Array  # (n, 2)
    regions: Array


class Ground:
    """Regions are numbered from 0 to `count`."""

    solids: Solids
    agent: Agent  # As tightened or loosened.
    is_generous: bool
    count: int
    borders: Borders
    rim: Rim

    def regions_at(self, points: Array, below: float, above: float) -> tuple[Array, Array]:
        """For each point, the region and height of the highest standing place on its vertical, in that range. Or -1."""
        raise NotImplementedError

    def stands_near(self, point: Array, tolerance: float, below: float, above: float) -> list[Stand]:
        """The nearest standing place of each region that comes within `tolerance` in plan, the nearest first."""
        raise NotImplementedError

    def walk(self, start: Stand, end: Stand) -> Array:
        """A short way within their one region, as (n, 3) points that follow the floor."""
        raise NotImplementedError

    def mesh(self) -> tuple[Array, Array, Array]:
        """The standing regions: (n, 3) vertices, (m, 3) faces that look up and share them, and each face's region."""
        raise NotImplementedError


def grounds(solids: Solids, agent: Agent) -> tuple[Ground, Ground]:
    """For `agent.tightened()` and `agent.loosened()`. Raises `Fault` if the effort runs out."""
    raise NotImplementedError
