"""Walkers' navmeshes, and their room to search. scene/behaviour/library/navigation/journeys.py is their code."""

from ....engine.pack.bytecode import ONE
from ....mir.ops import attr
from ....scene.behaviour.systems.walkers import walkers_of
from . import Build, Call, System, Words

_ROOM = 96  # Portals in a corridor. A longer way is planned again when it runs short.
_WORK, _WORK_EACH = 96, 2  # Triangles searched in a step, and more for each walker.
_CROWD_CELLS, _CROWD_ROOM = 32 * 32, 1.2  # As in library/navigation/crowd.py.


def system_of(build: Build) -> System | None:
    graph, collision = build.behaviour.graph, build.scene.collision
    walkers = walkers_of(graph)
    if not walkers or collision is None:
        return None
    from ...jobs.runner import Jobs
    from ...navigation.bake import navmeshes_of
    from ..records import size_of

    baked, agents, gates = navmeshes_of(Jobs(cache=False), build.scene)  # The budget pass has baked them already.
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
            "search visits": size_of("search.Visit") * triangles,
            "search heap": triangles,
            "corridors": size_of("corridors.Corridor") * count,
            "corridor portals": _ROOM * count,
            "journeys": size_of("journeys.Journey") * count,
            "crowd members": size_of("crowd.Member") * count,
            "crowd grid": size_of("crowd.Cell") * _CROWD_CELLS,
        },
        symbols={
            "corridor room": _ROOM,
            "walkers work": _WORK + _WORK_EACH * count,
            "crowd cell": round(4 * _CROWD_ROOM * max(agent.radius for agent in agents) * ONE),
        },
        calls=[
            Call("start", "journeys.start"),
            Call("started", "journeys.start"),
            Call("before motion", "journeys.step"),
        ],
    )
