"""Between the primitives of a `Gltf` and `Geometry`, and which primitives can become one."""

import json
from collections.abc import Iterable
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from ...assets.fault import malformed
from ...assets.gltf.editable import COMPONENT_TYPES, Gltf
from ...assets.gltf.references import Json, entries
from .geometry import Attributes, Geometry, as_floats, compacted, concatenated

VARIANTS = "KHR_materials_variants"

_POINTS, _LINES, _LOOP, _LINE_STRIP, _TRIANGLES, _STRIP, _FAN = range(7)
_WIDTHS = {
    "POSITION": (3,), "NORMAL": (3,), "TANGENT": (4,), "TEXCOORD": (2,), "COLOR": (3, 4),
    "JOINTS": (4,), "WEIGHTS": (4,),
}  # fmt: skip


class Call(NamedTuple):
    """Primitives for which this is equal can be drawn in one call."""

    material: int | None
    mode: int  # Points, lines or triangles.
    custom: tuple[tuple[str, str], ...]  # The names and types of attributes that have no neutral value.
    rest: str  # Variants and extras.


def canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True)


def extensions_of(entry: Json) -> Json:
    return entry.get("extensions") or {}


def extras_of(entry: Json) -> Any:
    """Without the names of morph targets, which are joined with the targets."""
    extras = entry.get("extras")
    return {key: extras[key] for key in extras if key != "targetNames"} if type(extras) is dict else extras


def is_joinable(mesh: Json) -> bool:
    """An extension may count on a mesh's primitives, or on their vertices, staying as they are."""
    return not extensions_of(mesh) and all(
        "POSITION" in primitive["attributes"] and extensions_of(primitive).keys() <= {VARIANTS}
        for primitive in mesh["primitives"]
    )


def call_of(gltf: Gltf, primitive: Json) -> Call:
    mode, attributes = primitive.get("mode", _TRIANGLES), primitive["attributes"]
    mode = _TRIANGLES if mode >= _TRIANGLES else min(mode, _LINES)
    # Points and lines are lit only if they have normals.
    names = [name for name in attributes if _kind(name) not in _WIDTHS or (name == "NORMAL" and mode != _TRIANGLES)]
    custom = tuple((name, gltf.json["accessors"][attributes[name]]["type"]) for name in sorted(names))
    extras, extensions = extras_of(primitive), extensions_of(primitive)
    return Call(
        primitive.get("material"), mode, custom, canonical([extras, extensions]) if extras or extensions else ""
    )


class Geometries:
    """Reads each accessor and each primitive once. It serves copies of its `Gltf` too, until they add accessors."""

    def __init__(self, gltf: Gltf) -> None:
        self._gltf = gltf
        self._arrays: dict[int, np.ndarray] = {}
        self._read: dict[str, Geometry] = {}

    def of(self, primitive: Json) -> Geometry:
        key = repr([primitive.get(name) for name in ("attributes", "indices", "mode", "targets")])
        if key not in self._read:
            self._read[key] = self._geometry(primitive)
        return self._read[key]

    def _geometry(self, primitive: Json) -> Geometry:
        count = self._gltf.json["accessors"][primitive["attributes"]["POSITION"]]["count"]
        attributes = self._attributes(primitive["attributes"], count, is_target=False)
        targets = {}
        for number, target in enumerate(entries(primitive, "targets")):
            named = {name: accessor for name, accessor in target.items() if name in attributes}
            targets[number] = self._attributes(named, count, is_target=True)
        if (accessor := primitive.get("indices")) is None:
            corners, mode = np.arange(count), primitive.get("mode", _TRIANGLES)
        else:
            corners = self._gltf.array(accessor)[:, 0].astype(np.int64)
            if corners.max(initial=0) >= count:
                raise malformed(f"`/accessors/{accessor}` has the index {corners.max():,}, for {count:,} vertices")
            # Draco makes a strip a list.
            mode = _TRIANGLES if accessor in self._gltf.in_draco else primitive.get("mode", _TRIANGLES)
        return compacted(Geometry(attributes, _shapes(corners, mode), targets))

    def _attributes(self, accessors: dict[str, int], count: int, *, is_target: bool) -> Attributes:
        attributes = {}
        for name, accessor in accessors.items():
            if accessor not in self._arrays:
                self._arrays[accessor] = self._gltf.array(accessor)
            values, kind = self._arrays[accessor], _kind(name)
            widths = (3,) if is_target and kind == "TANGENT" else _WIDTHS.get(kind, values.shape[1:])
            if len(values) < count or values.shape[1] not in widths:
                raise malformed(f"`/accessors/{accessor}` has the wrong type or count for {kind}")
            if kind == "JOINTS":
                values = values if values.dtype.kind == "u" else values.astype(np.uint16)
            elif not self._gltf.json["accessors"][accessor].get("normalized"):
                values = values.astype(np.float32, copy=False)
            elif kind == "POSITION" or kind not in _WIDTHS:
                values = as_floats(values)
            attributes[name] = values[:count]
        return attributes


def joined_primitives(gltf: Gltf, pieces: Iterable[tuple[Json, Geometry]], targets: int) -> list[Json]:
    """One for each call among the pieces, which are primitives with their new geometry."""
    calls: dict[Call, tuple[Json, list[Geometry]]] = {}
    for primitive, geometry in pieces:
        if len(geometry.indices):
            calls.setdefault(call_of(gltf, primitive), (primitive, []))[1].append(geometry)
    return [stored(gltf, like, concatenated(parts), targets) for like, parts in calls.values()]


def stored(gltf: Gltf, like: Json, geometry: Geometry, targets: int) -> Json:
    """A new primitive, with the material, variants and extras of `like`, and so many morph targets."""

    def add(attributes: Attributes) -> dict[str, int]:
        return {
            name: gltf.add_array(values, normalized=values.dtype.kind != "f" and _kind(name) != "JOINTS")
            for name, values in attributes.items()
        }

    primitive = {key: deepcopy(like[key]) for key in ("material", "extensions", "extras") if key in like}
    primitive["attributes"] = add(geometry.attributes)
    primitive["indices"] = gltf.add_array(geometry.indices.ravel().astype(np.int64))
    if (corners := geometry.indices.shape[1]) < 3:
        primitive["mode"] = _POINTS if corners == 1 else _LINES
    if targets:
        # three.js wants each attribute in all the targets or in none.
        widths = {name: each.shape[1] for target in geometry.targets.values() for name, each in target.items()}
        still = {
            name: _offsets(gltf, np.zeros((geometry.count, width)))
            for name, width in ({"POSITION": 3} | widths).items()
        }
        moving = (geometry.targets.get(number, {}) for number in range(targets))
        primitive["targets"] = [still | {name: _offsets(gltf, each[name]) for name in each} for each in moving]
    return primitive


def join_within(gltf: Gltf, geometries: Geometries, mesh: Json) -> None:
    """A primitive that joins no other is left as it is."""
    calls: dict[Call, list[Json]] = {}
    for primitive in mesh["primitives"]:
        calls.setdefault(call_of(gltf, primitive), []).append(primitive)
    primitives = []
    for same in calls.values():
        pieces = [(primitive, geometries.of(primitive)) for primitive in same] if len(same) > 1 else []
        primitives += joined_primitives(gltf, pieces, target_count(mesh)) or same[:1]
    mesh["primitives"] = primitives


def target_count(mesh: Json) -> int:
    return max((len(primitive.get("targets") or ()) for primitive in mesh["primitives"]), default=0)


def _offsets(gltf: Gltf, offsets: np.ndarray) -> int:
    """Sparse if it moves few vertices, as a face's morph target does once the face is part of a body."""
    offsets = as_floats(offsets).astype("<f4")
    moved = np.flatnonzero(offsets.any(axis=1)) if offsets.any() else np.zeros(1, int)
    if 2 * len(moved) > len(offsets):
        return gltf.add_array(offsets)
    indices = {"bufferView": gltf.add_view(moved.astype("<u4").tobytes()), "componentType": COMPONENT_TYPES["uint32"]}
    values = {"bufferView": gltf.add_view(offsets[moved].tobytes())}
    accessor = {"componentType": COMPONENT_TYPES["float32"], "count": len(offsets), "type": f"VEC{offsets.shape[1]}"}
    bounds = {
        "min": offsets[moved].min(axis=0, initial=0).tolist(),
        "max": offsets[moved].max(axis=0, initial=0).tolist(),
    }
    return gltf.add(
        "accessors", accessor | bounds | {"sparse": {"count": len(moved), "indices": indices, "values": values}}
    )


def _kind(attribute: str) -> str:
    return attribute.partition("_")[0] or attribute


def _shapes(corners: np.ndarray, mode: int) -> np.ndarray:
    if mode in (_POINTS, _LINES, _TRIANGLES):
        width = {_POINTS: 1, _LINES: 2, _TRIANGLES: 3}[mode]
        return corners[: len(corners) // width * width].reshape(-1, width)
    if mode in (_LOOP, _LINE_STRIP):
        pairs = np.stack([corners, np.roll(corners, -1)], axis=1)
        return pairs if mode == _LOOP and len(corners) > 1 else pairs[:-1]
    at = np.arange(len(corners) - 2)
    places = (at + 1, at + 2, 0 * at) if mode == _FAN else (at, at + 1 + at % 2, at + 2 - at % 2)
    return corners[np.stack(places, axis=1)]
