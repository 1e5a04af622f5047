"""The native codecs, each behind one function, and imported only for a file that needs it."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from .member import Member

_MODES = {name: name for name in ("ATTRIBUTES", "TRIANGLES", "INDICES")}
_FILTERS = {name: name for name in ("NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR")}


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


def decode_draco(data: bytes, user: Member) -> DracoMesh:
    import DracoPy  # pyright: ignore[reportMissingImports]

    try:
        mesh = DracoPy.decode(data)
        attributes = {attribute["unique_id"]: attribute["data"] for attribute in mesh.attributes}
        indices = mesh.faces.reshape(-1, 1)
    except Exception as error:  # Its errors share no base class.
        raise user.fault("its Draco data is damaged, or is not a mesh") from error
    return DracoMesh(indices, {key: values for key, values in attributes.items() if values is not None})
