"""Puts accessors into buffer views, ready to be written: without gaps, aligned, and compressed as the file asks."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .buffers import Accessor
from .codecs import decode_meshopt, encode_meshopt
from .document import TRIANGLES
from .editable import COMPONENT_TYPES, Gltf
from .member import Member
from .quantized import exponential
from .references import Json, entries, primitives, vertex_accessors

_TARGETS = {"vertices": 34962, "triangles": 34963, "indices": 34963}
_MODES = {"triangles": "TRIANGLES", "indices": "INDICES"}
_SPARSE_JSON_BYTES = 250  # About what a sparse accessor and its two views add to the JSON.


class _Group(NamedTuple):
    """What accessors have in common if they can share a view."""

    buffer: int | None
    usage: str
    stride: int
    filter: str | None


def usages(gltf: Gltf) -> dict[int, str]:
    """For each accessor that a primitive uses: `vertices`, `triangles` whose corners may be turned, or `indices`."""
    found: dict[int, str] = {}
    may_turn = not gltf.fixed_meshes()
    for primitive in primitives(gltf.json):
        found |= dict.fromkeys(vertex_accessors(primitive), "vertices")
        if (indices := primitive.get("indices")) is not None:
            accessor = gltf.json["accessors"][int(indices)]
            is_list = primitive.get("mode", TRIANGLES) == TRIANGLES and not accessor["count"] % 3
            is_free = may_turn and is_list and "sparse" not in accessor and found.get(indices) != "indices"
            found[indices] = "triangles" if is_free else "indices"
    return found


def make_sparse(gltf: Gltf) -> None:
    """Stores only the vertices that move, in each new morph target for which that is smaller."""
    targets = (target for primitive in primitives(gltf.json) for target in primitive.get("targets") or ())
    for number in dict.fromkeys(int(each) for target in targets for each in target.values()):
        accessor = gltf.json["accessors"][number]
        if accessor.get("bufferView") not in gltf.loose or "sparse" in accessor:
            continue
        values = gltf.array(number)
        moved = np.flatnonzero(values.any(axis=1)).astype("<u2" if len(values) <= 0x10000 else "<u4")
        moved = moved if len(moved) else np.zeros(1, moved.dtype)  # Some loaders need one view or the other.
        if moved.nbytes + values[moved].nbytes + _SPARSE_JSON_BYTES < values.nbytes:
            del accessor["bufferView"]
            accessor.pop("byteOffset", None)
            places = {"bufferView": gltf.add_view(moved.tobytes()), "componentType": COMPONENT_TYPES[moved.dtype.name]}
            replacements = {"bufferView": gltf.add_view(values[moved].tobytes())}
            accessor["sparse"] = {"count": len(moved), "indices": places, "values": replacements}


def lay_out(gltf: Gltf, views: set[int]) -> None:
    """Moves the accessors that are in these views into new ones."""
    usage_of, unfiltered = usages(gltf), dict[int, Array]()
    bounded = _bounded(gltf)
    groups: dict[_Group, list[tuple[list[Json], Array]]] = {}
    sharing: dict[Hashable, list[Json]] = {}  # Accessors that read the same bytes still do.
    for number, fields in enumerate(entries(gltf.json, "accessors")):
        if fields.get("bufferView") not in views or not fields["count"]:
            continue
        accessor, usage = gltf.accessor(number), usage_of.get(number, "other")
        assert accessor.view
        key = accessor.key, usage
        if key not in sharing:
            rows, filter = _rows(gltf, accessor, usage, unfiltered)
            holder = (
                accessor.view.meshopt.fields
                if accessor.view.meshopt
                else gltf.json["bufferViews"][int(fields["bufferView"])]
            )
            group = _Group(holder.get("buffer"), usage, rows.shape[1], filter)
            groups.setdefault(group, []).append((sharing.setdefault(key, []), rows))
        sharing[key].append(fields)
        if number not in bounded:  # In a file of many short clips, they would be a fifth of the JSON.
            fields.pop("min", None)
            fields.pop("max", None)
    for group, members in groups.items():
        view, offset = (
            add_rows(gltf, np.concatenate([rows for _, rows in members]), group.usage, group.filter, group.buffer),
            0,
        )
        for accessors, rows in members:
            for fields in accessors:
                fields["bufferView"], fields["byteOffset"] = view, offset
                if not offset:
                    del fields["byteOffset"]
                if group.usage in _MODES and group.stride == 2:
                    fields["componentType"] = COMPONENT_TYPES["uint16"]
            offset += rows.size


def add_rows(gltf: Gltf, rows: Array, usage: str, filter: str | None = None, buffer: int | None = None) -> int:
    """A view of elements that each have a row of bytes. With a `filter`, they are as meshopt's decoder takes them."""
    stride, mode = rows.shape[1], _MODES.get(usage, "ATTRIBUTES")
    place: Json = {} if buffer is None else {"buffer": buffer}
    fields: Json = {"target": _TARGETS[usage]} if usage in _TARGETS else {}
    if usage == "vertices":
        fields["byteStride"] = stride
    if not gltf.meshopt or stride % (4 if mode == "ATTRIBUTES" else 2):
        return gltf.add_view(rows.tobytes(), **place, **fields)
    stream = place | {"byteStride": stride, "count": len(rows), "mode": mode} | ({"filter": filter} if filter else {})
    return gltf.add_view(encode_meshopt(rows, mode), byteLength=rows.size, extensions={gltf.meshopt: stream}, **fields)


def _bounded(gltf: Gltf) -> set[int]:
    """The accessors that need a `min` and a `max`."""
    bounded = gltf.named_by_extensions("accessors")
    for primitive in primitives(gltf.json):
        named = (primitive["attributes"], *(primitive.get("targets") or ()))
        bounded.update(each["POSITION"] for each in named if "POSITION" in each)
    for animation in entries(gltf.json, "animations"):
        bounded.update(sampler["input"] for sampler in animation.get("samplers") or ())
    return bounded


def _rows(gltf: Gltf, accessor: Accessor, usage: str, unfiltered: dict[int, Array]) -> tuple[Array, str | None]:
    """The bytes of each element before any sparse replacement, and the meshopt filter that they still need."""
    size, meshopt = accessor.decoded_bytes // accessor.length, accessor.view and accessor.view.meshopt
    if gltf.meshopt and meshopt and (filter := meshopt.text("filter")) not in (None, "NONE"):
        stride, view = meshopt.integer("byteStride"), int(accessor.fields["bufferView"])
        if stride == accessor.stride == size + -size % 4 and not accessor.offset % stride:
            if view not in unfiltered:
                data = decode_meshopt(gltf.views[view], Member(meshopt.fields | {"filter": "NONE"}, meshopt))
                unfiltered[view] = np.frombuffer(data, np.uint8).reshape(-1, stride)
            return unfiltered[view][accessor.offset // stride :][: accessor.length], filter
    rows = gltf.element_bytes(accessor)
    if gltf.meshopt and accessor.code == "f" and (packed := exponential(rows.view("<f4"))) is not None:
        return packed.view(np.uint8), "EXPONENTIAL"
    if gltf.meshopt and usage in _MODES and size == 1 and not accessor.sparse:  # It has no indices of one byte.
        return rows.astype("<u2").view(np.uint8), None
    return np.pad(rows, ((0, 0), (0, -size % 4))) if usage == "vertices" and size % 4 else rows, None
