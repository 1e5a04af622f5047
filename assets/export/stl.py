"""STL: binary, unless its solids need the names that only text can give them."""

import numpy as np

from ..arrays import Array
from ..decoded.geometry import unit
from ..gltf.editable import Gltf
from .baked import baked, unfit

_FACET = "facet normal %s %s %s\n outer loop\n" + "  vertex %s %s %s\n" * 3 + " endloop\nendfacet\n"


def stl_files(gltf: Gltf, name: str) -> dict[str, bytes]:
    solids: dict[tuple[int, str], list[Array]] = {}
    for node, title, geometry, material in baked(gltf, "STL"):
        if geometry.mode != "triangles" or geometry.colors is not None or material.is_textured:
            raise unfit("lines, points, colours or textures", "STL")
        solids.setdefault((node, title), []).append(_facets(geometry.positions[geometry.indices].reshape(-1, 3, 3)))
    if len(solids) > 1:
        return {name: "".join(_solid(title, np.concatenate(each)) for (_, title), each in solids.items()).encode()}
    facets = np.concatenate(next(iter(solids.values()), [np.zeros((0, 12))])).astype("<f4")
    rows = np.pad(facets.view(np.uint8), ((0, 0), (0, 2)))
    return {name: b"MagicEngine".ljust(80) + len(rows).to_bytes(4, "little") + rows.tobytes()}


def _facets(corners: Array) -> Array:
    """A row for each: its normal, then its corners."""
    with np.errstate(all="ignore"):  # One with no area gets zeros.
        normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), 0.0)
    return np.hstack([normals, corners.reshape(-1, 9)])


def _solid(title: str, facets: Array) -> str:
    title = " ".join(title.split())
    return f"solid {title}\n{_FACET * len(facets) % tuple(facets.astype(str).ravel().tolist())}endsolid {title}\n"
