"""The memory of each `logic.axis`, as library/host/axes.py reads it."""

from ....mir.ops import attr
from ....mir.ops.host import SIDES
from ....scene.behaviour.language.values import exact, fixed
from . import Build, Call, System, Word


def system_of(build: Build) -> System | None:
    if not (axes := build.behaviour.graph.all("axis")):
        return None
    dragged = [axis for axis in axes if "drag" in axis.attrs]
    sticks = {axis.id: f"{axis.attrs['stick']} stick" for axis in axes if "stick" in axis.attrs}
    bindings: list[Word] = []
    for axis in axes:
        bindings += [f"${axis.id}", f"port {axis.id}", f"${axis.id}.{SIDES[0]}"]
        bindings += [f"port {sticks[axis.id]}" if axis.id in sticks else 0, fixed(exact(attr(axis, "dead_zone")))]
        bindings += [dragged.index(axis) if axis in dragged else -1]
    drags: list[Word] = []
    for axis in dragged:
        measures = (fixed(exact(number)) for number in (attr(axis, "reach"), *attr(axis, "touch")))
        drags += [int(axis.attrs["drag"] == "motion"), *measures, 0, 0, 0]
    return System(
        cells={**{f"${axis.id}": [0] * 4 for axis in axes}, "drags": drags},
        tables={"axes": bindings},
        inputs={f"{axis.id}.{side}": attr(axis, side) for axis in axes for side in SIDES},
        ports=dict.fromkeys([*(axis.id for axis in axes), *sticks.values()], 2),
        calls=[Call("input", "axes.step", while_paused=True)],
    )
