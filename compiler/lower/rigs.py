"""A scene's rigs as tables of poses, bones and joints, and its clips as entries."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...engine.pack.content import BONE, JOINT, POSE
from ...engine.pack.entry import Entry
from ...scene.model import Binding, Morphing, Scene
from ..budget.variants import ClipPlan, clip_plans
from ..morphs import default_weights, weight_part
from ..naming import entry_id
from ..poses import Poses

Deformers = tuple[Morphing | None, Binding | None]


class Rigs(NamedTuple):
    arrays: dict[str, np.ndarray]  # Those that are not empty.
    clips: list[str]  # Entries' ids.
    first_joints: dict[Deformers, int]
    weight_nodes: int  # They follow the scene's slots.


def clip_entry(plan: ClipPlan, source: str) -> Entry:
    meta = {"duration": plan.duration}
    return Entry(entry_id("clip", plan.digest), "clip", meta, plan.arrays, (), plan.digest[:32], source)


def rig_tables(scene: Scene) -> Rigs:
    ids = {pose: entry_id("clip", plan.digest) for plan in clip_plans(scene) for pose in plan.poses}
    clips = {id: number for number, id in enumerate(dict.fromkeys(ids.values()))}
    poses = Poses(scene.motions, {pose: clips[id] for pose, id in ids.items()})
    bones = [
        (slot, poses.row(pose, part), part, (*rest.position, *rest.rotation, *rest.scale))
        for slot, pose, part, rest, _ in scene.bones
    ]
    rigs = [bone.rig for bone in scene.bones]
    weights: dict[Morphing, np.ndarray] = {}
    for morphing in dict.fromkeys(each.morphing for each in scene.drawn if each.morphing):
        defaults, parts = default_weights(morphing), len(scene.motions[morphing.pose].model.parts)
        rows = weights[morphing] = np.zeros(len(defaults), JOINT)
        for number, rest in enumerate(defaults):
            node = len(scene.slots) + len(bones) - len(scene.bones)
            part = weight_part(morphing.part, number, parts)
            bones.append((node, poses.row(morphing.pose, morphing.part), part, (*rest, 0, 0, 0, 1, 1, 1, 1)))
            rigs.append(morphing.rig)
            rows[number] = node, np.column_stack([np.eye(3), 0 - rest])  # Its mesh already stands at the defaults.
    joints, first_joints = _joints([(each.morphing, each.binding) for each in scene.drawn], weights)
    arrays = {
        "poses": np.array(poses.rows, POSE),
        "pose_names": np.frombuffer("\n".join(poses.names).encode(), np.uint8),
        "bones": np.array(bones, BONE),
        "joints": joints,
    }
    if scene.steered:
        arrays |= {"pose_words": np.array(poses.words, "<i4"), "bone_rigs": np.array(rigs, "<i4")}
    return Rigs(
        {name: rows for name, rows in arrays.items() if len(rows)},
        list(clips),
        first_joints,
        len(bones) - len(scene.bones),
    )


def _joints(
    runs: Sequence[Deformers], weights: Mapping[Morphing, np.ndarray]
) -> tuple[np.ndarray, dict[Deformers, int]]:
    """The meshes of a character mostly have one skin, and then they share its rows."""
    starts: dict[bytes, int] = {b"": 0}
    first_joints: dict[Deformers, int] = {}
    count = 0
    for morphing, binding in dict.fromkeys(runs):
        key = weights[morphing].tobytes() if morphing else b""
        if binding:
            rows = np.zeros(len(binding.slots), JOINT)
            rows["node"], rows["inverse_bind"] = binding.slots, binding.inverse_binds[:, :3] + 0.0
            key += rows.tobytes()
        if key not in starts:
            starts[key], count = count, count + len(key) // JOINT.itemsize
        first_joints[morphing, binding] = starts[key]
    return np.frombuffer(b"".join(starts), JOINT), first_joints
