"""Where a model's parts stand: at rest, at moments of its clips, or bent if it has a skin that no clip moves."""

import math
from typing import NamedTuple

import numpy as np

from ...assets.arrays import MORPH_MIXES, Array, Channel, FlatModel, Pose
from ...geometry.matrices import lerp, matrices_of, slerp, square, unit_columns

_MOMENTS = (0.3, 0.5, 0.7)  # As shares of a clip's length.
_BEND = math.radians(30)


class Stance(NamedTuple):
    """A way to stand, which means the same for a model and for a lighter copy of it."""

    clip: int | None = None
    time: float = 0.0
    bend: int | None = None  # Which of the made-up poses.
    morph: int | None = None  # Which of the mixes of morph targets.


REST = Stance()


def stances(model: FlatModel) -> list[Stance]:
    """Other than the rest. There are none if nothing moves."""
    moving = [index for index, clip in enumerate(model.clips) if any(map(_moves, clip.channels))]
    joints = _joints(model)
    is_stiff = joints and not any(
        channel.part in joints and _moves(channel) for index in moving for channel in model.clips[index].channels
    )
    morphs = any(primitive.geometry.targets is not None for part in model.parts for primitive in part.primitives)
    found = []
    for number, moment in enumerate(_MOMENTS):
        stance = Stance(bend=number if is_stiff else None, morph=number % MORPH_MIXES if morphs else None)
        if moving:
            clip = moving[(2 * number + 1) * len(moving) // (2 * len(_MOMENTS))]
            length = max(float(channel.times[-1]) for channel in model.clips[clip].channels)
            stance = stance._replace(clip=clip, time=moment * length)
        found.append(stance)
    return [stance for stance in found if stance != REST]


def world_matrices(model: FlatModel, stance: Stance) -> Array:
    """A 4 by 4 for each part."""
    matrices = square([part.matrix for part in model.parts])
    if stance.clip is not None and stance.clip < len(model.clips):
        poses: dict[int, dict[str, Array]] = {}
        for channel in model.clips[stance.clip].channels:
            pose = poses.setdefault(channel.part, dict(vars(model.parts[channel.part].pose or Pose())))
            pose[channel.path] = _value_at(channel, stance.time)
        columns = np.array([[*pose["position"], *pose["rotation"], *pose["scale"]] for pose in poses.values()]).T
        matrices[list(poses), :3] = matrices_of(columns)
    if stance.bend is not None:
        joints = list(_joints(model))
        matrices[joints] = matrices[joints] @ _bends(len(joints), stance.bend)
    is_placed = [part.parent is None for part in model.parts]
    for index in range(len(model.parts)):
        line = []
        while index is not None and not is_placed[index]:
            is_placed[index] = True
            line.append(index)
            index = model.parts[index].parent
        for child in reversed(line):
            matrices[child] = matrices[model.parts[child].parent] @ matrices[child]
    return matrices


def _joints(model: FlatModel) -> dict[int, None]:
    return dict.fromkeys(sorted({joint for part in model.parts if part.skin for joint in part.skin.joints}))


def _moves(channel: Channel) -> bool:
    values = channel.values[1::3] if channel.interpolation == "cubic" else channel.values
    return bool((values != values[0]).any())


def _value_at(channel: Channel, time: float) -> Array:
    times, values = channel.times, channel.values
    after = min(int(times.searchsorted(np.float32(time), side="right")), len(times) - 1)
    before = after if time >= times[after] else max(after - 1, 0)
    span = float(times[after] - times[before])
    t = np.array(max(time - float(times[before]), 0) / span if span else 0.0)
    if channel.interpolation == "cubic":
        start, out, into, end = values[[3 * before + 1, 3 * before + 2, 3 * after, 3 * after + 1]]
        value = lerp(start, end, t * t * (3 - 2 * t)) + span * t * (1 - t) * (out * (1 - t) - into * t)
        return unit_columns(value[:, None])[:, 0] if channel.path == "rotation" else value
    if channel.interpolation == "step" or not span:
        return values[before]
    if channel.path == "rotation":
        return slerp(values[before, :, None], values[after, :, None], t)[:, 0]
    return lerp(values[before], values[after], t)


def _bends(count: int, number: int) -> Array:
    """Turns about axes that differ from joint to joint, and from pose to pose."""
    steps = np.arange(count) + 1 + number * count
    axes = unit_columns(np.sin(np.outer((1.7, 2.9, 4.3), steps)))
    poses = np.zeros((10, count))
    poses[3:6], poses[6], poses[7:] = axes * math.sin(_BEND / 2), math.cos(_BEND / 2), 1
    turns = np.tile(np.eye(4), (count, 1, 1))
    turns[:, :3] = matrices_of(poses)
    return turns
