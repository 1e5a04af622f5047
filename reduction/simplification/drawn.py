"""Where a file's default scene draws each of its meshes, how often, and with what."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...assets.arrays import FlatModel, Material
from ...assets.gltf.editable import Gltf
from ...assets.gltf.references import entries
from ...geometry.vectors import Floats
from ..render.poses import REST, world_matrices


class Drawn(NamedTuple):
    part: int  # The first that draws it.
    copies: int
    matrix: Floats  # Of the largest copy.
    materials: dict[int, Material]  # By primitive.


def drawn_meshes(gltf: Gltf, flat: FlatModel) -> dict[int, Drawn]:
    """By mesh, in order."""
    nodes, world, drawn = entries(gltf.json, "nodes"), world_matrices(flat, REST), dict[int, Drawn]()
    loose = iter(range(len(entries(gltf.json, "meshes"))))  # A file with no scene and no node draws each mesh once.
    for index in flat.shown:
        part = flat.parts[index]
        if part.source is None:
            continue
        mesh = int(nodes[index]["mesh"]) if index < len(nodes) else next(loose)
        matrices = world[index, None] if part.instances is None else world[index] @ part.instances
        copies = len(matrices)
        if part.skin and part.skin.joints:
            matrices = world[part.skin.joints[0], None] @ part.skin.inverse_binds[0]
        if before := drawn.get(mesh):
            matrices, copies = np.concatenate([before.matrix[None], matrices]), copies + before.copies
        largest = matrices[np.square(matrices[:, :3, :3]).sum(axis=(1, 2)).round(9).argmax()]
        materials = before.materials if before else _materials(gltf, mesh, [each.material for each in part.primitives])
        drawn[mesh] = Drawn(before.part if before else index, copies, largest, materials)
    return dict(sorted(drawn.items()))


def _materials(gltf: Gltf, mesh: int, decoded: Sequence[Material]) -> dict[int, Material]:
    """Decoding leaves out the primitives that draw nothing."""
    slots = []
    for slot, primitive in enumerate(gltf.json["meshes"][mesh]["primitives"]):
        if (positions := primitive["attributes"].get("POSITION")) is not None:
            count = gltf.json["accessors"][int(primitive.get("indices", positions))]["count"]
            slots += [slot] if count >= (1, 2, 2, 2, 3, 3, 3)[int(primitive.get("mode", 4))] else []
    return dict(zip(slots, decoded, strict=False))
