"""Rigid bodies and joints: the tables of their library code, and the world that a player gives the physics module."""

import zlib
from bisect import bisect_left
from typing import TYPE_CHECKING

from ....engine.pack.bytecode import ONE, Function
from ....engine.pack.content import PHYSICS
from ....mir.ops import attr, ids_in
from . import Build, Call, System

if TYPE_CHECKING:
    from ...physics.bodies import Bodies

_LOOSE, _CARRIER, _CHARACTER = range(3)
_POSE_WORDS = 8


def system_of(build: Build) -> System | None:
    scene, behaviour, graph = build.scene, build.behaviour, build.behaviour.graph
    if not (scene.collision and graph.all("rigid_body")):
        return None
    from ...physics.bodies import bodies_of
    from ...physics.sizes import physics_memory
    from ...physics.world import ROW_WORDS, world_words

    found = bodies_of(scene, behaviour, scene.collision)
    numbers = {node.id: number for number, node in enumerate(graph.all("joint"))}
    words = ROW_WORDS * (len(found.members) + len(found.joints))
    world = world_words(found.bodies, len(found.members), [each.joint for each in found.joints])
    mark = zlib.crc32(world.tobytes(), zlib.crc32(repr(found.members).encode())) >> 1
    mem = physics_memory(scene)
    over = (id and behaviour.actor_over(id) for id in found.still)
    return System(
        fields={"kilograms": [0]},
        starts={
            id: {"driven": [1], "kilograms": [_fixed(attr(node, "mass"))], "gravity": [_fixed(attr(node, "gravity"))]}
            for node in graph.all("rigid_body")
            for id in ids_in(node, "node")
        },
        lists={"physics actors": {each.id for each in found.members}},
        tables={
            "physics still": [f"@{id}" if id else 0 for id in over],
            "physics facts": _facts(build, found),
            "physics joints": _joint_facts(found, numbers),
        },
        cells={"physics rows": [0] * words},
        scratch={"physics parent": _POSE_WORDS, "physics last parent": 1},
        symbols={"physics mark": mark} | {f"joint {id}": number for id, number in numbers.items()},
        functions={"simulate": Function(0, 0, [("host", "host physics")])},
        calls=[Call("start", "physics.renew"), Call("motion", "physics.step")],
        meta=lambda memory: {"table": memory.symbols["physics rows"], "words": words, "mark": mark, "mem": mem},
        arrays={"world": world},
        needs=[PHYSICS],
    )


def _facts(build: Build, found: "Bodies") -> list[int]:
    from ...physics.colliders import centre_of_mass

    collision = build.scene.collision
    assert collision
    seconds = [each.joint.second for each in found.joints]
    jointed = {*seconds, *(each.joint.first for each in found.joints)}
    words = []
    for row, (id, _) in enumerate(found.members):
        kind = _LOOSE if id in collision.loose else _CHARACTER if id in collision.characters else _CARRIER
        centre = centre_of_mass(found.bodies[row].collider) if kind == _LOOSE else (0, 0, 0)
        joints = bisect_left(seconds, row), bisect_left(seconds, row + 1)
        words += [kind, *map(_fixed, centre), *joints, int(kind == _LOOSE and row in jointed)]
    return words


def _joint_facts(found: "Bodies", numbers: dict[str, int]) -> list[int]:
    from ...physics.bodies import unit_of

    words = []
    for node, joint in found.joints:
        words += [numbers[node.id], joint.second, _fixed(attr(node, "speed") / unit_of(node)), _fixed(unit_of(node))]
    return words


def _fixed(number: float) -> int:
    return round(number * ONE)
