"""Where an agent can stand among some solids, as regions that it can walk all over."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...assets.arrays import Array
from ...specs.layout_rules import Agent
from .columns import Columns
from .solids import Solids
from .walking.arrays import distinct
from .walking.floor import Borders, Edge, Floor
from .walking.paths import Paths
from .walking.pieces import Known
from .walking.shells import Shells
from .walking.standing import Standing

__all__ = ["Borders", "Edge", "Ground", "Rim", "Stand", "grounds"]

_SEAM = 3e-4  # Pieces of one floor may lie this far apart.


class Stand(NamedTuple):
    """A standing place: the point of floor under the agent's axis."""

    at: tuple[float, float, float]
    region: int


class Rim(NamedTuple):
    """The outline of the standing regions, as segments at the floor's height. Drops and jumps start and end near it."""

    starts: Array  # (n, 3)
    ends: Array
    outward: Array  # (n, 2)
    regions: Array


class Ground:
    """Regions are numbered from 0 to `count`. Nothing is worked out until it is asked for."""

    def __init__(
        self, solids: Solids, columns: Columns, shells: Shells, agent: Agent, is_generous: bool, known: Known
    ) -> None:
        self.solids = solids
        self.columns = columns  # Of the solids' triangles.
        self.shells = shells
        self.agent = agent  # As tightened or loosened.
        self.is_generous = is_generous
        self._known = known

    @cached_property
    def floor(self) -> Floor:
        return Floor(self.columns, self.shells, self.agent, self.is_generous, self._known)

    @cached_property
    def standing(self) -> Standing:
        return Standing(self.floor)

    @cached_property
    def _paths(self) -> Paths:
        return Paths(self.standing, self.agent.radius)

    @property
    def count(self) -> int:
        return self.standing.count

    @cached_property
    def borders(self) -> Borders:
        return self.floor.borders(self.solids.owners)

    @cached_property
    def rim(self) -> Rim:
        sides = self.standing.rim
        return Rim(sides.starts, sides.ends, sides.outward, self.standing.regions[sides.pieces])

    def regions_at(self, points: Array, below: float, above: float) -> tuple[Array, Array]:
        """For each point, the region and height of the highest standing place on its vertical, in that range. Or -1."""
        rows, cells, places, _ = self.standing.near(np.asarray(points, float).reshape(-1, 3), _SEAM, below, above)
        order = np.lexsort((-places[:, 1], rows))
        best = order[np.unique(rows[order], return_index=True)[1]]
        regions, heights = np.full(len(points), -1), np.full(len(points), -1.0)
        regions[rows[best]], heights[rows[best]] = self.standing.regions[cells[best]], places[best, 1]
        return regions, heights

    def stands_near(self, point: Array, tolerance: float, below: float, above: float) -> list[Stand]:
        """The nearest standing place of each region that comes within `tolerance` in plan, the nearest first."""
        points = np.asarray(point, float).reshape(1, 3)
        _, cells, places, distances = self.standing.near(points, max(tolerance, _SEAM), below, above)
        stands: dict[int, Stand] = {}
        for row in np.lexsort((-places[:, 1], distances)):
            region = int(self.standing.regions[cells[row]])
            if region not in stands:
                stands[region] = Stand(tuple(places[row].tolist()), region)
        return list(stands.values())

    def walk(self, start: Stand, end: Stand) -> Array:
        """A short way within their one region, as (n, 3) points that follow the floor."""
        if start.region != end.region:
            raise ValueError("a walk stays in one region")
        points = np.array([start.at, end.at], float)
        reach = max(self.agent.step, self.agent.height / 4)
        rows, cells, places, _ = self.standing.near(points, self.agent.radius / 4, reach, reach)
        misses = np.linalg.norm(places - points[rows], axis=1)
        is_ours = self.standing.regions[cells] == start.region
        first, last = (int(cells[own][misses[own].argmin()]) for own in (is_ours & (rows == 0), is_ours & (rows == 1)))
        return self._paths.between(points[0], first, points[1], last)

    def mesh(self) -> tuple[Array, Array, Array]:
        """The standing regions: (n, 3) vertices, (m, 3) faces that look up and share them, and each face's region."""
        corners = self.standing.cells[:, ::-1].reshape(-1, 3)
        regions = self.standing.regions
        firsts, faces = distinct(np.repeat(regions, 3), *np.rint(corners * [1e6, 1e3, 1e6]).T)
        return corners[firsts], faces.reshape(-1, 3), regions


def grounds(solids: Solids, agent: Agent, points: Sequence[Sequence[float]] | Array = ()) -> tuple[Ground, Ground]:
    """For `agent.tightened()` and `agent.loosened()`. A closed shell around two of the `points` may be a room."""
    solids = solids.without_degenerates()
    columns = Columns(solids.triangles)
    visited = np.reshape(points, (-1, 3)) + np.array([0, agent.step + 0.01, 0])
    shells = Shells(columns, solids.bodies, visited)
    known: Known = {}
    cautious = Ground(solids, columns, shells, agent.tightened(), False, known)
    return cautious, Ground(solids, columns, shells, agent.loosened(), True, known)
