"""Binary PLY."""

import posixpath

import numpy as np

from ..arrays import Array, Material
from ..decoded.classic import GREY
from ..decoded.geometry import unit
from ..gltf.editable import Gltf
from .baked import Baked, baked, srgb, unfit, upward
from .images import ImageFiles

_TYPES = {"float32": "float", "uint8": "uchar", "int32": "int"}


def ply_files(gltf: Gltf, name: str) -> dict[str, bytes]:
    pieces = list(baked(gltf, "PLY"))
    if not pieces or len({each.geometry.mode == "points" for each in pieces}) > 1:
        raise unfit("nothing to draw, or points beside faces or edges", "PLY")
    images = ImageFiles(gltf, posixpath.splitext(posixpath.basename(name))[0])
    paths = [use and images.path(use.picture) for use in (each.material.color_texture for each in pieces)]
    textures = list(dict.fromkeys(filter(None, paths)))
    vertex = _vertex_columns(pieces)
    faces, numbers, edges, first = [], [], [], 0
    for (*_, geometry, _), path in zip(pieces, paths, strict=True):
        indices = geometry.indices.astype(np.int32) + first
        first += len(geometry.positions)
        if geometry.mode == "triangles":
            faces.append(indices.reshape(-1, 3))
            numbers.append(np.full(geometry.tri, textures.index(path) if path else 0, np.int32))
        elif geometry.mode == "lines":
            edges.append(indices.reshape(-1, 2))
    elements = {"vertex": vertex}
    if faces:
        elements["face"] = {"vertex_indices": np.concatenate(faces)}
    if faces and textures:  # MeshLab reads UVs only from faces.
        uvs = np.stack([vertex.pop("s"), vertex.pop("t")], axis=1)
        elements["face"]["texcoord"] = uvs[elements["face"]["vertex_indices"]].reshape(-1, 6)
    if faces and len(textures) > 1:
        elements["face"]["texnumber"] = np.concatenate(numbers)
    if edges:
        elements["edge"] = dict(zip(("vertex1", "vertex2"), np.concatenate(edges).T, strict=True))
    header = ["ply", "format binary_little_endian 1.0", *(f"comment TextureFile {path}" for path in textures)]
    body = []
    for element, columns in elements.items():
        header.append(f"element {element} {len(next(iter(columns.values())))}")
        for key, values in columns.items():
            header.append(f"property {'list uchar ' if values.ndim > 1 else ''}{_TYPES[values.dtype.name]} {key}")
        body.append(_rows(list(columns.values())))
    return {name: "\n".join([*header, "end_header\n"]).encode(errors="surrogateescape") + b"".join(body)} | images.files


def _vertex_columns(pieces: list[Baked]) -> dict[str, Array]:
    geometries = [each.geometry for each in pieces]
    tables: dict[tuple[str, ...], Array] = {("x", "y", "z"): np.concatenate([each.positions for each in geometries])}
    if any(each.normals.any() for each in geometries):
        with np.errstate(all="ignore"):
            tables["nx", "ny", "nz"] = unit(np.concatenate([each.normals for each in geometries]))
    if any(each.uvs for each in geometries):
        uvs = [each.uvs[0] if each.uvs else np.zeros((len(each.positions), 2)) for each in geometries]
        tables["s", "t"] = upward(np.concatenate(uvs)).astype(np.float32)
    if any(each.geometry.colors is not None or _is_tinted(each.material) for each in pieces):
        tints = [np.full((len(each.geometry.positions), 4), each.material.color) for each in pieces]
        shades = [1 if each.colors is None else each.colors for each in geometries]
        colors = np.rint(255 * srgb(np.concatenate([tint * shade for tint, shade in zip(tints, shades, strict=True)])))
        names = ("red", "green", "blue", "alpha")[: 3 if colors[:, 3].min() == 255 else 4]
        tables[names] = colors[:, : len(names)].astype(np.uint8)
    return {name: column for names, table in tables.items() for name, column in zip(names, table.T, strict=True)}


def _is_tinted(material: Material) -> bool:
    """PLY has no materials, so a colour other than the one that it is read with goes to the vertices."""
    return not np.allclose(material.color, 1 if material.color_texture else (*GREY, 1))


def _rows(columns: list[Array]) -> bytes:
    """A column of several values is a list, which starts with its length."""
    parts = []
    for values in columns:
        if values.ndim > 1:
            parts.append(np.full((len(values), 1), values.shape[1], np.uint8))
        parts.append(
            np.ascontiguousarray(values.reshape(len(values), -1), values.dtype.newbyteorder("<")).view(np.uint8)
        )
    return np.hstack(parts).tobytes()
