"""Puts primitives into Draco streams, and names those streams in the JSON when a file is written."""

from collections.abc import Hashable

import numpy as np

from ..arrays import Array
from .codecs import encode_draco
from .document import DRACO, TRIANGLES
from .editable import DracoBits, Gltf, described
from .quantized import unit_integers, whole_weights
from .references import Json, entries, primitives, vertex_accessors


def compress(gltf: Gltf, bits: DracoBits, *, only_changed: bool = False) -> None:
    """Draco holds only lists of triangles. The primitives of a mesh share a grid, so that no cracks open."""
    fixed, done = gltf.fixed_meshes(), dict[Hashable, Json]()
    for number, mesh in enumerate(entries(gltf.json, "meshes")):
        lists = [each for each in mesh["primitives"] if is_triangle_list(each)]
        chosen = [each for each in lists if not only_changed or _has_changed(gltf, each)]
        if number in fixed or not chosen:
            continue
        points = np.concatenate([gltf.floats(each) for each in {each["attributes"]["POSITION"] for each in lists}])
        if not len(points) or not np.isfinite(points).all():
            continue
        grid = points.min(axis=0).tolist(), float(np.ptp(points, axis=0).max()) * (1 + 1e-6) or 1.0
        for primitive in chosen:
            key = repr([primitive.get(key) for key in ("attributes", "indices", "targets")])
            if key not in done:
                done[key] = _compressed(gltf, primitive, bits, grid)
            primitive |= {name: _copied(value) for name, value in done[key].items()}


def name_streams(gltf: Gltf) -> None:
    """Gives primitives the extension for the streams that still hold them. Other users of a stream get plain data."""
    streams, stale = gltf.in_draco.copy(), set[int]()
    for primitive in primitives(gltf.json):
        attributes = primitive["attributes"]
        stale.update(each for target in primitive.get("targets") or () for each in target.values() if each in streams)
        if _is_intact(gltf, primitive):
            ids = {name: streams[each][1] for name, each in attributes.items() if each in streams}
            stream = {"bufferView": streams[primitive["indices"]][0], "attributes": ids}
            primitive["extensions"] = (primitive.get("extensions") or {}) | {DRACO: stream}
        else:
            stale.update(each for each in (primitive.get("indices"), *attributes.values()) if each in streams)
    for number in sorted(stale):
        if gltf.json["accessors"][int(number)].get("bufferView") is None:
            gltf.set_array(number, gltf.array(number))


def is_triangle_list(primitive: Json) -> bool:
    return primitive.get("mode", TRIANGLES) in (TRIANGLES, None) and "POSITION" in primitive["attributes"]


def _is_intact(gltf: Gltf, primitive: Json) -> bool:
    streams, indices, attributes = gltf.in_draco, primitive.get("indices"), primitive["attributes"]
    views = {streams[each][0] for each in (indices, *attributes.values()) if each in streams}
    return indices in streams and len(views) == 1 and any(each in streams for each in attributes.values())


def _has_changed(gltf: Gltf, primitive: Json) -> bool:
    if _is_intact(gltf, primitive):
        return False
    used = [each for each in (primitive.get("indices"), *primitive["attributes"].values()) if each is not None]
    views = (gltf.json["accessors"][int(each)].get("bufferView") for each in used)
    return not gltf.in_draco.keys().isdisjoint(used) or any(gltf.is_new(each) for each in views if each is not None)


def _compressed(gltf: Gltf, primitive: Json, bits: DracoBits, grid: tuple[list[float], float]) -> Json:
    """The keys of the primitive that change. None do if Draco cannot hold it."""
    accessors = gltf.json["accessors"]
    count = len(gltf.array(primitive["attributes"]["POSITION"]))
    arrays = {each: gltf.array(each) for each in vertex_accessors(primitive)}
    corners = np.arange(count) if primitive.get("indices") is None else gltf.array(primitive["indices"])[:, 0]
    used, faces = np.unique(corners[: len(corners) // 3 * 3], return_inverse=True)
    if not len(used) or used.dtype.kind == "f" or used[0] < 0 or used[-1] >= count:
        return {}
    if any(len(values) != count or values.shape[1] > 4 or not np.isfinite(values).all() for values in arrays.values()):
        return {}
    attributes = _attributes(gltf, primitive["attributes"], used)
    # Morph targets stay outside the stream, in the order of its vertices.
    keeps_order = bool(primitive.get("targets")) or gltf.blends(primitive)
    encoded = encode_draco(faces.reshape(-1, 3), attributes, bits, grid, keeps_order)
    if encoded is None:
        return {}
    data, mesh, ids = encoded
    view = gltf.add_view(data)

    def add(values: Array, attribute: int | None, old: int | None, normalized: bool = False) -> int:
        accessor = described(values, normalized=normalized)
        if old != primitive["attributes"]["POSITION"]:
            del accessor["min"], accessor["max"]
        kept = {} if old is None else accessors[int(old)]
        number = gltf.add("accessors", accessor | {key: kept[key] for key in ("name", "extras") if key in kept})
        gltf.in_draco[number] = view, attribute
        return number

    changed: Json = {"attributes": {}, "indices": add(mesh.indices.astype(np.int64), None, primitive.get("indices"))}
    for name, old in primitive["attributes"].items():
        values = mesh.attributes[ids[name]].astype(attributes[name].dtype)
        is_normalized = accessors[int(old)].get("normalized") is True or arrays[old].dtype.kind == "f"
        changed["attributes"][name] = add(values, ids[name], old, is_normalized and values.dtype.kind == "u")
    if primitive.get("targets") and len(used) < count:
        changed["targets"] = [
            {
                name: gltf.add_array(arrays[old][used], normalized=accessors[int(old)].get("normalized") is True)
                for name, old in target.items()
            }
            for target in primitive["targets"]
        ]
    return changed


def _attributes(gltf: Gltf, accessors: dict[str, int], used: Array) -> dict[str, Array]:
    """Draco rounds only positions, normals and the first UVs, and stores other floats raw, so those become integers."""
    found: dict[str, Array] = {}
    for name, accessor in accessors.items():
        values = gltf.array(accessor)[used]
        if name in ("POSITION", "NORMAL", "TEXCOORD_0") or values.dtype.char not in "BHf":
            values = gltf.floats(accessor)[used].astype(np.float32)
        elif values.dtype.kind == "f" and values.min() >= 0 and values.max() <= 1:
            if name == "WEIGHTS_0" and "WEIGHTS_1" not in accessors:
                values = whole_weights(values, np.uint16)
            elif name.startswith(("COLOR_", "TEXCOORD_")):
                values = unit_integers(values, np.uint16)
        found[name] = values
    return found


def _copied(value: object) -> object:
    if isinstance(value, list):
        return [dict(each) for each in value]
    return dict(value) if isinstance(value, dict) else value
