"""Walkers' navmeshes, and their room to search. scene/behaviour/library/walkers.py is their code."""

from collections.abc import Mapping, Sequence

import numpy as np

from ....engine.pack.bytecode import ONE
from ....mir.model import Node
from ....mir.ops import attr, ids_in
from ....report.diagnostic import InputError
from ....scene.behaviour.rules import INVALID
from ....scene.behaviour.structure import actor_start, fault
from ....scene.behaviour.walkers import walkers_of
from ....specs.layout_rules import Agent
from . import Build, Call, System, Words

_ROOM = 96  # Portals in a corridor. A longer way is planned again when it runs short.
_WORK, _WORK_EACH = 96, 2  # Triangles searched in a step, and more for each walker.
_CROWD_CELLS, _CROWD_ROOM = 32 * 32, 1.2  # As in library/crowd.py.
# The words in each record of the library.
_CORRIDOR, _JOURNEY, _VISIT, _MEMBER, _CELL = 13, 15, 7, 6, 2


def system_of(build: Build) -> System | None:
    graph, collision = build.behaviour.graph, build.scene.collision
    walkers = walkers_of(graph)
    if not walkers or collision is None:
        return None
    agents = list(dict.fromkeys(collision.agents[id] for id in sorted(walkers)))
    baked, gates = _baked(build, walkers, agents)
    tables: dict[str, Words] = {f"navmesh {name}": rows.ravel() for name, rows in baked.items()}
    tables["navmesh gates"] = [word for gate, *row in baked["gates"].tolist() for word in (f"@{gates[gate]}", *row)]
    originals = (graph.template_over(id) for id in walkers)
    count = sum(1 + attr(graph.templates[original], "copies") if original else 1 for original in originals)
    triangles, areas = len(baked["triangles"]), len(baked["areas"])
    return System(
        fields={"navmesh": [0], "keeps_apart": [0]},
        starts={
            id: {"navmesh": [1 + agents.index(collision.agents[id])], "keeps_apart": [int(attr(node, "keep_apart"))]}
            for id, node in walkers.items()
        },
        lists={"walkers": list(walkers)},
        tables=tables,
        scratch={
            **dict.fromkeys(("navmesh locks", "navmesh flooded", "navmesh pending"), areas),
            "navmesh is shut": len(baked["gates"]),
            "search visits": _VISIT * triangles,
            "search heap": triangles,
            "corridors": _CORRIDOR * count,
            "corridor portals": _ROOM * count,
            "journeys": _JOURNEY * count,
            "crowd members": _MEMBER * count,
            "crowd grid": _CELL * _CROWD_CELLS,
        },
        symbols={
            "corridor room": _ROOM,
            "walkers work": _WORK + _WORK_EACH * count,
            "crowd cell": round(4 * _CROWD_ROOM * max(agent.radius for agent in agents) * ONE),
        },
        calls=[Call("start", "walkers.start"), Call("started", "walkers.start"), Call("before motion", "walkers.step")],
    )


def _baked(
    build: Build, walkers: Mapping[str, Node], agents: Sequence[Agent]
) -> tuple[Mapping[str, np.ndarray], list[str]]:
    """The tables, and the actor of each gate."""
    from ....scene.behaviour.colliders import carriers
    from ...jobs.runner import Jobs
    from ...navigation.bake import BakeNavmeshes

    graph, collision = build.behaviour.graph, build.scene.collision
    assert collision
    still = {id for node in walkers.values() for id in ids_in(node, "still")}
    carrier_of, parts = carriers(build.scene), collision.triangles_by_node()
    gates: dict[str, list[np.ndarray]] = {}
    absent = []
    for owner, (id, triangles) in enumerate(parts.items()):
        if graph.template_over(id) or not collision.loose.isdisjoint(graph.upward(id)):
            absent.append(owner)
        elif (carrier := carrier_of.get(id)) and carrier not in still and len(triangles):
            absent.append(owner)
            gates.setdefault(carrier, []).append(triangles)
    starts = [
        sum(np.array([actor_start(graph.module.nodes[each])[axis] for axis in "xyz"]) for each in graph.upward(id))
        for id in sorted(collision.characters)
        if not graph.template_over(id)
    ]
    solids, shapes = collision.solids.without(absent), list(map(np.concatenate, gates.values()))
    with Jobs() as jobs:
        (baked,) = jobs.run([BakeNavmeshes(graph.module.name, solids, shapes, agents, np.array(starts) / ONE)])
    if "bare" in baked:
        id = next(id for id in sorted(walkers) if collision.agents[id] == agents[baked["bare"][0]])
        advice = "Give the floor a `logic.collider`. If logic can move or hide it, name it in this node's `still`."
        raise InputError(fault(graph, INVALID, walkers[id], "node", f"has no floor that `{id}` can stand on", advice))
    return baked, list(gates)
