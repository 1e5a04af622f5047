"""Blend shapes as morph targets, with the clips that drive them."""

import numpy as np

from ..arrays import Array, MorphTarget
from ..decoded.geometry import finite
from ..notes import Notes
from .clips import read_percents
from .deformers import BlendShape, blend_shapes
from .hierarchy import Hierarchy
from .objects import Object, Objects


def morph_targets(
    geometry: Object, objects: Objects, hierarchy: Hierarchy, count: int, points: Array, notes: Notes
) -> list[MorphTarget]:
    """For vertices that stand on these `points`, of the geometry's `count`."""
    if not (shapes := list(blend_shapes(geometry))):
        return []
    if objects not in notes.scratch:
        notes.scratch[objects] = read_percents(objects, hierarchy, notes)
    clips = [clip for clip in notes.scratch[objects] if any((each.owner, each.slot) in clip.values for each in shapes)]

    def offsets(shape: BlendShape, name: bytes, unit: float) -> Array:
        moved, values = shape.offsets(name, count)
        table = np.zeros((count, 3), np.float32)
        table[moved] = finite(values * unit)
        return table[points]

    targets = []
    for shape in shapes:
        has_normals = shape.record.child(b"Normals").count() == shape.record.child(b"Vertices").count()
        normals = offsets(shape, b"Normals", 1) if has_normals else None
        keys = {}
        for clip in clips:
            percents = clip.values.get((shape.owner, shape.slot), np.full(len(clip.times), shape.percent))
            distinct, which = np.unique(percents, return_inverse=True)
            keys[clip.clip] = clip.times, finite(np.array([shape.weight(each) for each in distinct])[which])
        positions = offsets(shape, b"Vertices", hierarchy.unit)
        targets.append(MorphTarget(shape.name, shape.weight(shape.percent), positions, normals, keys))
    return targets
