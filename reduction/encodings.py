"""Ways to store geometry and clips in fewer bytes: quantized, meshopt and Draco.

None of them touches a node, a skin or a material. Positions and UVs therefore keep their own units, and become integers
only where they lie within the range of a normalized one.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from ..assets.arrays import Array
from ..assets.gltf import draco
from ..assets.gltf.buffers import MESHOPT_EXTENSIONS
from ..assets.gltf.codecs import filter_meshopt, reorder_triangles
from ..assets.gltf.document import DRACO
from ..assets.gltf.editable import COMPONENT_TYPES, DracoBits, Gltf
from ..assets.gltf.layout import add_rows
from ..assets.gltf.quantized import on_grid, unit_integers, whole_weights
from ..assets.gltf.references import entries
from ..report.fits import ChangeName
from .tidy import renumber, vertex_sets

QUANTIZATION = "KHR_mesh_quantization"

# Bits for positions, directions, UVs and rotations, from fine to coarse. An engine may give a mesh a texture that no
# picture of ours shows, so UVs stay fine.
_STRENGTHS = ((16, 12, 14, 16), (14, 8, 12, 14), (11, 8, 12, 12))


class Encoding(NamedTuple):
    """`Encoding(*values)` makes one again from its JSON. With no bits, nothing is rounded."""

    change: ChangeName
    detail: str
    extension: str
    position_bits: int = 0  # Across a mesh.
    normal_bits: int = 0
    uv_bits: int = 0  # Across an image.
    rotation_bits: int = 0
    may_quantize: bool = False


def encodings(gltf: Gltf, extensions: Collection[str]) -> list[Encoding]:
    """Those that need only these extensions, or ones that the file has. Each kind runs from fine to coarse."""
    allowed = {*extensions, *(name for name in gltf.json.get("extensionsUsed") or () if type(name) is str)}
    may_quantize, found = QUANTIZATION in allowed, list[Encoding]()
    floats = bool(_roles(gltf))
    if may_quantize and floats and not gltf.draco:
        for position, normal, uv, _ in _STRENGTHS[:2]:
            detail = f"quantized, with {16 if normal > 8 else 8}-bit normals"
            found.append(Encoding("quantize", detail, QUANTIZATION, position - 2, normal, uv, 16, True))
    meshopt = gltf.meshopt or next((name for name in MESHOPT_EXTENSIONS if name in allowed), None)
    if meshopt and entries(gltf.json, "accessors") and "bufferViews" not in gltf.unknown_references():
        found.append(Encoding("meshopt", "compressed with meshopt, exactly", meshopt))
        for bits in _STRENGTHS if floats else ():
            detail = f"compressed with meshopt, to {bits[0]} bits across each mesh"
            found.append(Encoding("meshopt", detail, meshopt, *bits, may_quantize))
    fixed = gltf.fixed_meshes()
    free = (mesh for number, mesh in enumerate(entries(gltf.json, "meshes")) if number not in fixed)
    if DRACO in allowed and any(draco.is_triangle_list(each) for mesh in free for each in mesh["primitives"]):
        for position, normal, uv, _ in _STRENGTHS:
            detail = f"compressed with Draco, to {position} bits across each mesh"
            found.append(Encoding("draco", detail, DRACO, position, normal, uv))
    return found


def encode(gltf: Gltf, encoding: Encoding) -> None:
    """Afterwards the document's arrays hold what a loader will get. It comes after every other change to geometry."""
    if encoding.change == "draco":
        gltf.draco = DracoBits(encoding.position_bits, encoding.normal_bits, encoding.uv_bits)
        draco.compress(gltf, gltf.draco)
        return
    if encoding.change == "meshopt":
        gltf.meshopt, gltf.draco = encoding.extension, None
        for accessor in sorted(gltf.in_draco):
            gltf.set_array(accessor, gltf.array(accessor))
        gltf.loose.update(each["bufferView"] for each in gltf.json["accessors"] if each.get("bufferView") is not None)
        _reorder(gltf)
    if encoding.position_bits:
        for accessor, (role, extent) in _roles(gltf).items():
            _round(gltf, accessor, role, extent, encoding)


def _reorder(gltf: Gltf) -> None:
    """Meshopt compresses best when triangles follow their neighbours, and vertices come in order of use."""
    for vertices in vertex_sets(gltf):
        if not all(draco.is_triangle_list(each) for each in vertices.primitives):
            continue
        corners = [
            indices if len(indices) % 3 or gltf.blends(primitive) else reorder_triangles(indices)
            for primitive, indices in zip(vertices.primitives, vertices.corners, strict=True)
        ]
        used, firsts = np.unique(np.concatenate(corners), return_index=True)
        kept, numbers = used[np.argsort(firsts)], np.zeros(len(vertices.arrays[0]), np.int64)
        numbers[kept] = np.arange(len(kept))
        renumber(gltf, vertices, kept, [numbers[each] for each in corners])


def _roles(gltf: Gltf) -> dict[int, tuple[str, float]]:
    """Each accessor of floats that may be rounded, with its one use, and the size of the smallest mesh that has it."""
    root, uses = gltf.json, dict[int, set[str]]()
    extents: dict[int, float] = {}
    for mesh in entries(root, "meshes"):
        extent = _extent(gltf, {each["attributes"].get("POSITION") for each in mesh["primitives"]} - {None})
        for primitive in mesh["primitives"]:
            attributes = primitive["attributes"]
            named = [(_role(name), number) for name, number in attributes.items()]
            if "WEIGHTS_1" in attributes:  # They add up to 1 only across their sets.
                named = [(role.replace("WEIGHTS", ""), number) for role, number in named]
            named += [
                (f"morph {name}", number) for each in primitive.get("targets") or () for name, number in each.items()
            ]
            for role, number in named:
                uses.setdefault(int(number), set()).add(role)
                extents[int(number)] = min(extent, extents.get(int(number), extent))
    for animation in entries(root, "animations"):
        for channel in animation.get("channels") or ():
            sampler = animation["samplers"][int(channel["sampler"])]
            is_cubic = sampler.get("interpolation") == "CUBICSPLINE"
            uses.setdefault(int(sampler["output"]), set()).add("" if is_cubic else str(channel["target"].get("path")))
            uses.setdefault(int(sampler["input"]), set()).add("")
    named = gltf.named_by_extensions("accessors")
    return {
        number: (min(roles), extents.get(number, 0.0))
        for number, roles in uses.items()
        if len(roles) == 1 and "" not in roles and number not in named and _holds_floats(gltf, number)
    }


def _role(attribute: str) -> str:
    """Further sets of UVs are mostly for lightmaps, where less than a texel decides which chart is read."""
    kind, _, number = attribute.partition("_")
    return "lightmap" if kind == "TEXCOORD" and number != "0" else kind


def _holds_floats(gltf: Gltf, number: int) -> bool:
    accessor = gltf.json["accessors"][number]
    has_data = "bufferView" in accessor or "sparse" in accessor or number in gltf.in_draco
    return has_data and accessor["count"] > 0 and accessor["componentType"] == COMPONENT_TYPES["float32"]


def _extent(gltf: Gltf, positions: set[Any]) -> float:
    points = [gltf.floats(each) for each in positions]
    columns = np.ascontiguousarray(np.concatenate(points).T) if points else np.zeros((3, 0))
    return float(np.ptp(columns, axis=1).max()) if columns.size else 0.0


def _round(gltf: Gltf, accessor: int, role: str, extent: float, encoding: Encoding) -> None:
    values, is_fine = gltf.array(accessor), encoding.normal_bits > 8
    if not np.isfinite(values).all():
        return
    low, high, width = values.min(), values.max(), values.shape[1]
    is_meshopt = encoding.change == "meshopt"
    step = extent / 2**encoding.position_bits
    integers: Array | None = None
    if role == "WEIGHTS" and low >= 0:
        integers = whole_weights(values, np.uint16 if is_fine else np.uint8)
    elif role == "COLOR" and low >= 0 and high <= 1:  # They are linear, so eight bits would band in the dark.
        integers = unit_integers(values, np.uint8 if encoding.position_bits < 12 else np.uint16)
    elif role in ("NORMAL", "TANGENT") and width >= 3 and encoding.may_quantize:
        if is_meshopt:
            directions = np.pad(values, ((0, 0), (0, 4 - width)))
            _filter(gltf, accessor, directions, "OCTAHEDRAL", encoding.normal_bits)
        else:
            integers = unit_integers(values, np.int16 if is_fine else np.int8)
    elif role == "rotation" and width == 4:
        if is_meshopt:
            _filter(gltf, accessor, values, "QUATERNION", encoding.rotation_bits)
        else:
            integers = unit_integers(values, np.int16)
    elif is_meshopt:
        steps = dict.fromkeys(("NORMAL", "TANGENT", "morph NORMAL", "morph TANGENT"), 2.0**-encoding.normal_bits)
        steps |= {"POSITION": step, "morph POSITION": step, "TEXCOORD": 2.0**-encoding.uv_bits}
        steps["lightmap"] = 2.0**-16
        if role in ("translation", "scale"):  # A joint's error adds to its parent's, and a track may be far from 0.
            largest = max(-low, high)  # Of a still track, the span is only noise in a float's last bits.
            steps[role] = max(min(float(np.ptp(values, axis=0).max()), largest) / 2**16, largest / 2**21)
        if 0 < steps.get(role, 0) < np.inf:
            gltf.set_array(accessor, on_grid(values, steps[role]))
    elif max(-low, high) <= 1:
        if role in ("TEXCOORD", "lightmap"):
            integers = unit_integers(values, np.uint16 if low >= 0 else np.int16)
        elif role in ("POSITION", "morph POSITION") and step * 0x7FFF >= 1:
            integers = unit_integers(values, np.int16)
        elif role in ("morph NORMAL", "morph TANGENT"):
            integers = unit_integers(values, np.int16 if is_fine else np.int8)
    if integers is not None:
        gltf.set_array(accessor, integers, normalized=True)
        if integers.dtype.kind == "i" and role != "rotation":
            gltf.declare(QUANTIZATION, required=True)


def _filter(gltf: Gltf, accessor: int, values: Array, filter: str, bits: int) -> None:
    """Stores directions or rotations in the form that meshopt turns back into normalized integers."""
    rows = filter_meshopt(values, filter, bits)
    fields = gltf.json["accessors"][accessor]
    view = add_rows(gltf, rows, "other" if filter == "QUATERNION" else "vertices", filter)
    for key in ("byteOffset", "sparse", "min", "max"):
        fields.pop(key, None)
    component = COMPONENT_TYPES["int8" if rows.shape[1] == 4 else "int16"]
    fields |= {"bufferView": view, "componentType": component, "normalized": True}
    gltf.loose.add(view)
    if filter == "OCTAHEDRAL":
        gltf.declare(QUANTIZATION, required=True)
