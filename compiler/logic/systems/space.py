"""The third dimension of an actor's record, for scenes whose code names it."""

from ....engine.pack.bytecode import ONE, wrapped
from ....scene.behaviour.python.runtime import library
from ....scene.behaviour.structure import actor_start
from . import Build, System

# `turn` is a quaternion, which applies after `roll`, `pitch` and `yaw`. A `driven` actor is moved by another system.
_FIELDS = {name: [0] for name in ("pitch", "turn_x", "turn_y", "turn_z", "turn_w", "vz", "world_z", "driven")}
_FIELDS["turn_w"] = [ONE]


def system_of(build: Build) -> System | None:
    if not any(f".{name}" in build.reached for name in _FIELDS):
        return None
    nodes, depths = build.scene.module.nodes, dict[str | None, int]({None: 0})
    for id in build.behaviour.cast:
        depths[id] = wrapped(depths[nodes[id].attrs.get("parent")] + actor_start(nodes[id])["z"])
    return System(
        fields=_FIELDS,
        starts={id: {"world_z": [depths[id]]} for id in build.behaviour.cast},
        functions={name: library().linked(f"depth.{name}") for name in ("set_z", "glide")},
    )
