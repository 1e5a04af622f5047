"""The native codecs, each behind one function, and imported only for a file that needs it."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .member import Member

_MODES = {name: name for name in ("ATTRIBUTES", "TRIANGLES", "INDICES")}
_FILTERS = {name: name for name in ("NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR")}
_DRACO_WIDTHS = {
    "TEXCOORD_0": 2,
    "NORMAL": 3,
    "POSITION": 3,
}  # In the order that DracoPy numbers them, after all others.


class DracoMesh(NamedTuple):
    indices: NDArray[Any]  # (n, 1), three for each triangle.
    attributes: dict[int, NDArray[Any]]  # (n, components) by unique id, still in their stored type.


def decode_meshopt(data: bytes, extension: Member) -> bytes:
    import meshopt

    mode: Any = extension.choice("mode", _MODES)
    filter: Any = extension.choice("filter", _FILTERS) if "filter" in extension else None
    count, stride = extension.integer("count"), extension.integer("byteStride")
    try:
        return meshopt.decode_gltf_buffer(data, count, stride, mode, filter).tobytes()
    except (ValueError, RuntimeError) as error:
        raise extension.fault("the compressed data is damaged, or does not suit its `mode` and `filter`") from error


def encode_meshopt(rows: NDArray[Any], mode: Any) -> bytes:
    """From a row of bytes for each element, in the version that both of glTF's meshopt extensions allow."""
    import meshopt

    if mode == "ATTRIBUTES":
        return bytes(meshopt.encode_vertex_buffer_level(rows, level=2, version=0))
    encode = meshopt.encode_index_buffer if mode == "TRIANGLES" else meshopt.encode_index_sequence
    return bytes(encode(rows.view(f"<u{rows.shape[1]}").ravel()))


def filter_meshopt(values: NDArray[Any], filter: str, bits: int) -> NDArray[Any]:
    """Four floats each of directions or of rotations, as the rows of bytes that their filter takes."""
    import meshopt

    if filter == "QUATERNION":
        return meshopt.encode_filter_quat(values, 8, bits)
    return meshopt.encode_filter_oct(values, 4 if bits <= 8 else 8, bits)


def reorder_triangles(indices: NDArray[Any]) -> NDArray[Any]:
    """The same triangles of the same vertices, in the order that meshopt compresses best."""
    import meshopt

    used, dense = np.unique(indices, return_inverse=True)
    renumbered, places, _ = meshopt.reorder_mesh(dense.astype(np.uint32), triangles=True, optsize=True)
    return used[np.argsort(places)][renumbered]


def encode_draco(
    faces: NDArray[Any],
    attributes: dict[str, NDArray[Any]],
    bits: tuple[int, int, int],
    grid: tuple[list[float], float],
    keeps_order: bool,
) -> tuple[bytes, DracoMesh, dict[str, int]] | None:
    """The stream, what it decodes to, and each attribute's id there. None if no triangle has an area.

    `bits` are for positions, normals and UVs. `grid` is the corner and the side of a cube around the positions.
    """
    import DracoPy  # pyright: ignore[reportMissingImports]

    corners = attributes["POSITION"][faces]
    if (corners == np.roll(corners, 1, axis=1)).all(axis=2).any(axis=1).all():
        return None
    own = [name for name, width in _DRACO_WIDTHS.items() if name in attributes and attributes[name].shape[1] == width]
    others = [name for name in attributes if name not in own]
    given = {name: attributes[name].astype(np.float64) for name in own}
    uvs = given.get("TEXCOORD_0")
    repeats = 0 if uvs is None else math.ceil(math.log2(max(1.0, np.ptp(uvs, axis=0).max())))
    data = DracoPy.encode(
        given["POSITION"],
        faces,
        quantization_bits=bits[0],
        compression_level=7,
        quantization_origin=grid[0],
        quantization_range=grid[1],
        preserve_order=keeps_order,
        normals=given.get("NORMAL"),
        normal_quantization_bits=bits[1],
        tex_coord=uvs,
        tex_coord_quantization_bits=min(bits[2] + repeats, 24),
        generic_attributes={number: attributes[name] for number, name in enumerate(others)} or None,
    )
    return data, decode_draco(data, Member({})), {name: number for number, name in enumerate(others + own)}


def decode_draco(data: bytes, user: Member) -> DracoMesh:
    import DracoPy  # pyright: ignore[reportMissingImports]

    try:
        mesh = DracoPy.decode(data)
        attributes = {attribute["unique_id"]: attribute["data"] for attribute in mesh.attributes}
        indices = mesh.faces.reshape(-1, 1)
    except Exception as error:  # Its errors share no base class.
        raise user.fault("its Draco data is damaged, or is not a mesh") from error
    return DracoMesh(indices, {key: values for key, values in attributes.items() if values is not None})
