"""One mesh for several that are the same, and one node with GPU instances for the nodes that draw it."""

import hashlib
from collections.abc import Callable, Hashable, Iterable
from functools import cache

import numpy as np

from ...assets.gltf.editable import Gltf
from ...geometry.matrices import quaternions
from .hierarchy import Hierarchy, Part
from .primitives import canonical
from .vrm import viewed_meshes

INSTANCING = "EXT_mesh_gpu_instancing"

_MIRROR = np.diag([-1.0, 1.0, 1.0, 1.0])


def share_identical(gltf: Gltf, hierarchy: Hierarchy) -> int:
    """Returns how many meshes went. Only those of one shape and one box are read."""

    def outline(accessor: int) -> list[object]:
        fields = gltf.json["accessors"][accessor]
        return [fields.get(key) for key in ("count", "type", "componentType", "normalized", "min", "max")]

    @cache
    def content(accessor: int) -> str:
        return hashlib.sha256(gltf.array(accessor).tobytes()).hexdigest()

    def alike(meshes: Iterable[int], describe: Callable[[int], object]) -> list[list[int]]:
        found: dict[Hashable, list[int]] = {}
        for number in meshes:
            mesh = gltf.json["meshes"][number]
            key = [mesh.get("extras")]
            for primitive in mesh["primitives"]:
                arrays = primitive["attributes"] | {"": primitive.get("indices")}
                key.append(
                    primitive
                    | {"attributes": {n: describe(a) for n, a in arrays.items() if a is not None}, "indices": 0}
                )
            found.setdefault(canonical(key), []).append(number)
        return [same for same in found.values() if len(same) > 1]

    # A mesh that VRM names, or that a node must keep, stays.
    free = {part.node for part in hierarchy.parts if not part.morphs}
    kept = {node.get("mesh") for number, node in enumerate(hierarchy.nodes) if number not in free} | viewed_meshes(
        gltf.json
    )
    meshes = sorted({hierarchy.nodes[node]["mesh"] for node in free} - kept)
    groups = [same for some in alike(meshes, outline) for same in alike(some, content)]
    firsts = {mesh: same[0] for same in groups for mesh in same[1:]}
    for place, part in enumerate(hierarchy.parts):
        if part.mesh in firsts:
            hierarchy.nodes[part.node]["mesh"] = firsts[part.mesh]
            hierarchy.parts[place] = part._replace(mesh=firsts[part.mesh])
    return len(firsts)


def sides(matrices: np.ndarray) -> list[int]:
    """1 for each matrix that an instance can have, -1 if it also mirrors, and 0 if it shears."""
    axes = matrices[:, :3, :3] / np.linalg.norm(matrices[:, :3, :3], axis=1, keepdims=True)
    is_square = np.abs(axes.transpose(0, 2, 1) @ axes - np.eye(3)).max(axis=(1, 2), initial=0) < 1e-5
    return (np.sign(np.linalg.det(axes)) * is_square).astype(int).tolist()


def instance(gltf: Gltf, hierarchy: Hierarchy, parts: list[Part]) -> None:
    """The parts have one mesh, one anchor and one side."""
    nodes = [part.node for part in parts]
    parent = hierarchy.common_ancestor(nodes)
    matrices = np.linalg.inv(hierarchy.placed[parent]) @ hierarchy.placed[nodes]
    if 0 in sides(matrices):
        parent, matrices = parts[0].anchor, hierarchy.placed[nodes]
    node = {"name": "instances", "mesh": parts[0].mesh}
    if np.linalg.det(matrices[0]) < 0:  # An engine turns faces over for a whole node, and not for one instance.
        node["scale"], matrices = [-1.0, 1.0, 1.0], _MIRROR @ matrices
    scales = np.linalg.norm(matrices[:, :3, :3], axis=1)
    turns = quaternions(matrices[:, :3, :3] / scales[:, None])
    columns = {"TRANSLATION": matrices[:, :3, 3]}
    if np.abs(turns[:, :3]).max() > 1e-9:
        columns["ROTATION"] = turns
    if np.abs(scales - 1).max() > 1e-7:
        columns["SCALE"] = scales
    node["extensions"] = {INSTANCING: {"attributes": {name: gltf.add_array(each) for name, each in columns.items()}}}
    for number in nodes:
        del hierarchy.nodes[number]["mesh"]
    hierarchy.add_node(node, parent, nodes[0])
    gltf.declare(INSTANCING, required=True)  # Without it, only one of them would be drawn.
