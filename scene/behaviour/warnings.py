"""Finds bodies, characters and solids that will run, but hardly as they were meant to."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ...geometry.matrices import square
from ...mir.ops import attr
from ...report.diagnostic import Diagnostic
from ...report.words import counted, decimal
from ..model import Scene, corners_of
from .graph import Graph
from .rules import BURIED, DENSE_SOLID, FAR_IN_Z
from .structure import fault

if TYPE_CHECKING:
    from ..collision import Collision

_FAR = 2.0  # Metres. Less may be the layers of a side view.
_DENSE = 500  # Triangles in a cubic metre.


def collision_warnings(scene: Scene, graph: Graph) -> Iterator[Diagnostic]:
    yield from _far_in_z(scene, graph)
    if scene.collision and scene.collision.characters and scene.collision.solids.names:
        yield from _buried(scene, graph, scene.collision)
        yield from _dense(graph, scene.collision)


def _buried(scene: Scene, graph: Graph, collision: "Collision") -> Iterator[Diagnostic]:
    from ..level.columns import Columns

    solids = collision.solids
    solids = solids.without([owner for owner, id in enumerate(solids.names) if graph.template_over(id)])
    columns = Columns(solids.triangles)
    for id, agent in collision.agents.items():
        feet = np.array(scene.slots[scene.slot_of[id]].world[3::4], float)
        hits = columns.hits(feet[None], below=-agent.step - 0.002, above=agent.height - 0.002)
        if len(hits.heights) and not graph.template_over(id):
            solid, depth = solids.names[int(solids.owners[hits.triangles[-1]])], hits.heights[-1] - feet[1]
            predicate = f"starts inside `{solid}`, which passes through it {decimal(depth, 2)} m above its feet"
            yield fault(graph, BURIED, graph.module.nodes[id], None, predicate, "Put its origin on the floor.")


def _dense(graph: Graph, collision: "Collision") -> Iterator[Diagnostic]:
    solids = collision.solids
    cubes = np.column_stack([solids.owners, np.floor(solids.triangles.mean(axis=1)).astype(int)])
    cubes, counts = np.unique(cubes, axis=0, return_counts=True)
    if counts.max() > _DENSE:
        id, others = solids.names[int(cubes[counts.argmax(), 0])], len(set(cubes[counts > _DENSE, 0])) - 1
        predicate = f"is solid, and has {counts.max():,} triangles in one cubic metre"
        predicate += f", and {counted(others, 'other')} over {_DENSE}" if others else ""
        advice = f"Add a `logic.collider` with `node={id}` and a `shape` such as `box`."
        yield fault(graph, DENSE_SOLID, graph.module.nodes[id], None, predicate, advice)


def _far_in_z(scene: Scene, graph: Graph) -> Iterator[Diagnostic]:
    """Only meshes count: z is the order of sprites, and an orthographic camera shows no depth."""
    movers = {id for id, body in graph.bodies.items() if attr(body, "kind") == "mover"}
    if not movers or (scene.view and scene.view.camera.height):
        return
    spans = _spans(scene, graph)
    if not (moving := [id for id in spans if id in movers]):
        return
    lows, highs = np.array([spans[id] for id in moving]).T
    far = []
    for id, (low, high) in spans.items():
        gaps = np.maximum(lows - high, low - highs)
        if gaps.min() > _FAR:
            far.append((float(gaps.min()), id, moving[gaps.argmin()]))
    if far:
        gap, id, mover = max(far)
        others = f", as will {counted(len(far) - 1, 'other')}" if far[1:] else ""
        predicate = f"puts `{id}` in the way of `{mover}`, though they are {decimal(gap, 1)} m apart in z{others}"
        advice = "A body is flat, and ignores z. For a 3D game, use `logic.collider` and `logic.character`."
        yield fault(graph, FAR_IN_Z, graph.bodies[id], "node", predicate, advice)


def _spans(scene: Scene, graph: Graph) -> dict[str, tuple[float, float]]:
    """In z, of what each body's node and its descendants draw."""
    spans: dict[str, tuple[float, float]] = {}
    for each in scene.drawn:
        if each.copies and (id := next((id for id in graph.upward(each.node) if id in graph.bodies), None)):
            depths = square([scene.slots[each.slot].world])[0, 2] @ corners_of(each)
            low, high = spans.get(id, (np.inf, -np.inf))
            spans[id] = min(low, depths.min()), max(high, depths.max())
    return spans
