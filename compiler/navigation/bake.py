"""A scene's navmeshes: one for each agent among its walkers."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...assets.arrays import Array
from ...engine.pack.bytecode import ONE
from ...mir.ops import ids_in
from ...report.diagnostic import InputError
from ...scene.behaviour.colliders import carriers
from ...scene.behaviour.graph import Graph, graph_of
from ...scene.behaviour.rules import INVALID
from ...scene.behaviour.structure import actor_start, fault
from ...scene.behaviour.systems.walkers import walkers_of
from ...scene.collision import Collision
from ...scene.level.solids import Solids
from ...scene.model import Scene
from ...specs.layout_rules import Agent
from ..jobs.cache_keys import job_key
from ..jobs.job import Arrays
from ..jobs.runner import Jobs

_MOST_RECENT = 64
_LEVEL_GROUND = Solids(np.array([[(-40.0, 0, -20), (0, 0, 40), (40, 0, -20)]]), np.array([0]), [""], np.array([0]))
_recent: dict[str, Arrays] = {}  # By key. Behaviour is linked several times in a build, and again at each reload.


class Navmeshes(NamedTuple):
    tables: Arrays
    agents: list[Agent]
    gates: list[str]  # The actor of each.


def navmeshes_of(jobs: Jobs, scene: Scene) -> Navmeshes:
    """Of a scene that has walkers, and no faults in its behaviour. Raises `InputError`."""
    graph, collision = graph_of(scene.module), scene.collision
    assert collision
    walkers = walkers_of(graph)
    agents = list(dict.fromkeys(collision.agents[id] for id in sorted(walkers)))
    solids, gates = _still_and_moving(scene, graph, collision)
    if scene.module.has_root and not collision.has_solid_colliders:  # Its floors come from where it is placed.
        solids = _LEVEL_GROUND
    placed = (id for id in sorted(collision.characters) if not graph.template_over(id))
    starts = np.array([_start_of(graph, id) for id in placed])
    job = BakeNavmeshes(scene.module.name, solids, list(gates.values()), agents, starts)
    key = job.key
    tables = _recent[key] = _recent.pop(key, None) or jobs.run([job])[0]
    if len(_recent) > _MOST_RECENT:
        del _recent[next(iter(_recent))]
    if "bare" in tables:
        id = next(id for id in sorted(walkers) if collision.agents[id] == agents[tables["bare"][0]])
        advice = "Give the floor a `logic.collider`. If logic can move or hide it, name it in this node's `still`."
        raise InputError(fault(graph, INVALID, walkers[id], "node", f"has no floor that `{id}` can stand on", advice))
    return Navmeshes(tables, agents, list(gates))


def _still_and_moving(scene: Scene, graph: Graph, collision: Collision) -> tuple[Solids, dict[str, Array]]:
    """The second has the triangles that each actor carries. Templates and rigid bodies are in neither."""
    still = {id for node in graph.all("walker") for id in ids_in(node, "still")}
    carrier_of, absent = carriers(scene), []
    gates: dict[str, list[Array]] = {}
    for owner, (id, triangles) in enumerate(collision.triangles_by_node().items()):
        if graph.template_over(id) or not collision.loose.isdisjoint(graph.upward(id)):
            absent.append(owner)
        elif (carrier := carrier_of[id]) and still.isdisjoint((id, carrier)) and len(triangles):
            absent.append(owner)
            gates.setdefault(carrier, []).append(triangles)
    return collision.solids.without(absent), {id: np.concatenate(parts) for id, parts in gates.items()}


def _start_of(graph: Graph, id: str) -> list[float]:
    poses = [actor_start(graph.module.nodes[each]) for each in graph.upward(id)]
    return [sum(pose[axis] for pose in poses) / ONE for axis in "xyz"]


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
