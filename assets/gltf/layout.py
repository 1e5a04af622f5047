"""Puts accessors into buffer views, ready to be written: without gaps, aligned, and compressed as the file asks."""

from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from .buffers import meshopt_of
from .codecs import decode_meshopt, encode_meshopt
from .document import DRACO, TRIANGLES
from .editable import COMPONENT_TYPES, Gltf
from .member import Member
from .references import Json, entries, primitives

_TARGETS = {"vertices": 34962, "triangles": 34963, "indices": 34963}
_MODES = {"triangles": "TRIANGLES", "indices": "INDICES"}


class _Group(NamedTuple):
    """What accessors have in common if they can share a view."""

    buffer: int | None
    usage: str
    stride: int
    filter: str | None


def usages(root: Json) -> dict[int, str]:
    """For each accessor that a primitive uses: `vertices`, `triangles`, or `indices` of any other shape."""
    found: dict[int, str] = {}
    for primitive in primitives(root):
        for attributes in (primitive["attributes"], *(primitive.get("targets") or ())):
            found |= dict.fromkeys(attributes.values(), "vertices")
        if (indices := primitive.get("indices")) is not None:
            is_list = (
                primitive.get("mode", TRIANGLES) == TRIANGLES and root["accessors"][int(indices)]["count"] % 3 == 0
            )
            found[indices] = "triangles" if is_list and found.get(indices) != "indices" else "indices"
    return found


def restore_draco(gltf: Gltf) -> None:
    """Gives primitives back the Draco streams that still hold them. Other users of a stream get plain data."""
    streams, named = gltf.in_draco, set[int]()
    stale: set[int] = set()
    for primitive in primitives(gltf.json):
        attributes = primitive["attributes"]
        used = [each for each in (primitive.get("indices"), *attributes.values()) if each in streams]
        views = {streams[each][0] for each in used}
        if primitive.get("indices") in streams and attributes.get("POSITION") in streams and len(views) == 1:
            ids = {name: streams[each][1] for name, each in attributes.items() if each in streams}
            primitive.setdefault("extensions", {})[DRACO] = {"bufferView": views.pop(), "attributes": ids}
            named.update(used)
        else:
            stale.update(used)
    for number in sorted(stale):
        if gltf.json["accessors"][number].get("bufferView") is None:
            replace_data(gltf, number, gltf.array(number))
    gltf.in_draco = {number: streams[number] for number in named}


def replace_data(gltf: Gltf, number: int, values: Array) -> None:
    """Of an accessor, which keeps its name and the like."""
    accessor = gltf.json["accessors"][number]
    for key in ("byteOffset", "sparse", "min", "max"):
        accessor.pop(key, None)
    accessor |= gltf.stored_array(values, type=accessor["type"])


def lay_out(gltf: Gltf, views: set[int], unused: set[int]) -> None:
    """Moves the accessors that are in these views, other than the `unused`, into new ones."""
    root, usage_of = gltf.json, usages(gltf.json)
    groups: dict[_Group, list[tuple[Json, Array]]] = {}
    unfiltered: dict[int, Array] = {}
    for number, accessor in enumerate(entries(root, "accessors")):
        if number in unused or (view := accessor.get("bufferView")) not in views:
            continue
        usage, member = usage_of.get(number, "other"), Member(root).element("bufferViews", int(view))
        meshopt = meshopt_of(member)
        rows, filter = _filtered_rows(gltf, number, int(view), meshopt, unfiltered) if meshopt else (None, None)
        if rows is None:
            rows = _rows(gltf, number, usage)
        buffer = (meshopt or member).fields.get("buffer")
        groups.setdefault(_Group(buffer, usage, rows.shape[1], filter), []).append((accessor, rows))
    for group, members in groups.items():
        view, offset = _add_view(gltf, group, np.concatenate([rows for _, rows in members])), 0
        for accessor, rows in members:
            accessor["bufferView"], accessor["byteOffset"] = view, offset
            if not offset:
                del accessor["byteOffset"]
            offset += rows.size


def _rows(gltf: Gltf, number: int, usage: str) -> Array:
    """The bytes of each element, before any sparse replacement."""
    accessor = gltf.json["accessors"][number]
    run = gltf.accessor(number)
    size = run.decoded_bytes // max(1, run.length)
    rows = gltf.element_bytes(number)
    if usage in _MODES and size == 1 and gltf.meshopt and not run.sparse:  # Meshopt has no indices of one byte.
        accessor["componentType"] = COMPONENT_TYPES["uint16"]
        return rows.astype("<u2").view(np.uint8)
    return np.pad(rows, ((0, 0), (0, -size % 4))) if usage == "vertices" and size % 4 else rows


def _filtered_rows(
    gltf: Gltf, number: int, view: int, meshopt: Member, unfiltered: dict[int, Array]
) -> tuple[Array | None, str | None]:
    """The elements as they are before meshopt's filter, in which form they compress best. None if it has none."""
    run, filter, stride = gltf.accessor(number), meshopt.text("filter"), meshopt.integer("byteStride")
    if (
        filter in (None, "NONE")
        or run.stride != stride
        or run.offset % stride
        or run.decoded_bytes // run.length + 3 < stride
    ):
        return None, None
    if view not in unfiltered:
        data = decode_meshopt(gltf.views[view], Member(meshopt.fields | {"filter": "NONE"}, meshopt))
        unfiltered[view] = np.frombuffer(data, np.uint8).reshape(-1, stride)
    return unfiltered[view][run.offset // stride :][: run.length], filter


def _add_view(gltf: Gltf, group: _Group, rows: Array) -> int:
    fields: dict[str, Any] = {} if group.buffer is None else {"buffer": group.buffer}
    if group.usage in _TARGETS:
        fields["target"] = _TARGETS[group.usage]
    if group.usage == "vertices":
        fields["byteStride"] = group.stride
    mode = _MODES.get(group.usage, "ATTRIBUTES")
    if not gltf.meshopt or not (group.stride % 4 == 0 or (mode != "ATTRIBUTES" and group.stride == 2)):
        return gltf.add_view(rows.tobytes(), **fields)
    stream: Json = {"buffer": fields.pop("buffer")} if "buffer" in fields else {}
    stream |= {"byteStride": group.stride, "count": len(rows), "mode": mode}
    if group.filter:
        stream["filter"] = group.filter
    return gltf.add_view(encode_meshopt(rows, mode), byteLength=rows.size, extensions={gltf.meshopt: stream}, **fields)
