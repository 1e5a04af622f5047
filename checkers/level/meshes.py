"""Named triangles as a new glTF, for a level's overlay and its navmesh."""

from collections.abc import Iterable

import numpy as np

from ...assets.arrays import Array
from ...assets.decoded.geometry import distinct
from ...assets.gltf.editable import Gltf


class Meshes:
    """Nodes are known by their numbers. None stands for one that would be empty, and is left out."""

    def __init__(self) -> None:
        self.gltf = Gltf({"asset": {"version": "2.0"}})  # The seal is to be its generator.

    def add_mesh(
        self,
        name: str,
        vertices: Array,
        faces: Array,
        material: int | None = None,
        colours: Array | None = None,
        **fields: object,
    ) -> int:
        gltf = self.gltf
        attributes = {"POSITION": gltf.add_array(vertices)}
        if colours is not None:
            attributes["COLOR_0"] = gltf.add_array(colours)
        primitive = {"attributes": attributes, "indices": gltf.add_array(faces.ravel())}
        if material is not None:
            primitive["material"] = material
        mesh = gltf.add("meshes", {"name": name, "primitives": [primitive]})
        return gltf.add("nodes", {"name": name, "mesh": mesh, **fields})

    def add_group(self, name: str, children: Iterable[int | None], **fields: object) -> int | None:
        kept = [child for child in children if child is not None]
        return self.gltf.add("nodes", {"name": name, "children": kept, **fields}) if kept else None

    def with_roots(self, roots: Iterable[int | None]) -> Gltf:
        kept = [root for root in roots if root is not None]
        self.gltf.json["scene"] = self.gltf.add("scenes", {"nodes": kept} if kept else {})
        return self.gltf


def welded(triangles: Array) -> tuple[Array, Array]:
    """Vertices as a file holds them, each once, and the faces."""
    corners = triangles.reshape(-1, 3).astype(np.float32) + np.float32(0)
    rows, which = distinct(corners)
    return corners[rows], which.reshape(-1, 3).astype(np.int64)
