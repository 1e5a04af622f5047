"""Finds flat bodies that will meet, though they stand far apart in z."""

from collections.abc import Iterator

import numpy as np

from ...geometry.matrices import square
from ...mir.ops import attr
from ...report.diagnostic import Diagnostic
from ...report.words import counted, decimal
from ..model import Scene, corners_of
from .graph import Graph
from .rules import FAR_IN_Z
from .structure import fault

_FAR = 2.0  # Metres. Less may be the layers of a side view.


def depth_warnings(scene: Scene, graph: Graph) -> Iterator[Diagnostic]:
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
