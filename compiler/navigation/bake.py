"""The job that bakes a scene's navmeshes."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...assets.arrays import Array
from ...scene.level.solids import Solids
from ...specs.layout_rules import Agent
from ..jobs.cache_keys import job_key
from ..jobs.job import Arrays


@dataclass(frozen=True, eq=False)
class BakeNavmeshes:
    subject: str
    solids: Solids  # Those that never change.
    gates: Sequence[Array]  # The triangles of each that may.
    agents: Sequence[Agent]
    points: Array  # Where characters start.
    weight: float = 0  # There is only one, so it gains nothing from a process of its own.

    @property
    def key(self) -> str:
        bodies = np.unique(self.solids.bodies, return_inverse=True)[1]
        arrays = (self.solids.triangles, bodies, self.points, *self.gates)
        return job_key("navmesh", repr(self.agents), *(hashlib.sha256(each.tobytes()).hexdigest() for each in arrays))

    def run(self) -> Arrays:
        """The tables, or only `bare`: the number of an agent that has nowhere to stand."""
        from .navmesh import navmesh_of  # A bake that is in the cache needs neither SciPy nor Shapely.
        from .tables import Tables

        tables = Tables()
        for number, agent in enumerate(self.agents):
            if (mesh := navmesh_of(self.solids, agent, self.gates, self.points)) is None:
                return {"bare": np.array([number])}
            tables.add(mesh, agent)
        return tables.arrays()
