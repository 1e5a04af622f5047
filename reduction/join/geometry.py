"""Bakes transforms into vertices, and puts runs of vertices end to end. It works on arrays, and knows no file."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

Attributes = dict[str, np.ndarray]  # By glTF's names, each of shape (vertices, width).


@dataclass(frozen=True, eq=False)
class Geometry:
    """What one draw call shows. Integer attributes are normalized, apart from joints."""

    attributes: Attributes
    indices: np.ndarray  # A row for each triangle, line or point.
    targets: dict[int, Attributes] = field(default_factory=dict)  # The offsets of morph targets, by their number.

    @property
    def count(self) -> int:
        return len(self.attributes["POSITION"])


def as_floats(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind == "f":
        return values
    return np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1).astype(np.float32)


def compacted(geometry: Geometry) -> Geometry:
    """Without the vertices that no index names."""
    used, indices = np.unique(geometry.indices, return_inverse=True)
    if len(used) == geometry.count:
        return geometry
    return _picked(geometry, used, indices.reshape(geometry.indices.shape))


def baked(geometry: Geometry, matrix: np.ndarray, *, mirrored: bool | None = None) -> Geometry:
    """Moved by an affine matrix of 3 or 4 rows. If it mirrors, triangles are rewound so that they still face out."""
    linear = matrix[:3, :3]
    if mirrored is None:
        mirrored = bool(np.linalg.det(linear) < 0)
    if not mirrored and np.array_equal(matrix[:3], np.eye(3, 4)):
        return geometry
    attributes = dict(geometry.attributes)
    targets = {number: dict(target) for number, target in geometry.targets.items()}
    for name in ("POSITION", "NORMAL", "TANGENT"):
        if name not in attributes:
            continue
        turn = np.linalg.inv(linear) if name == "NORMAL" else linear.T
        old = as_floats(attributes[name])
        new = old[:, :3] @ turn
        if name == "POSITION":
            new, lengths = new + matrix[:3, 3], 1.0
        else:
            lengths = np.linalg.norm(new, axis=1, keepdims=True)
            lengths[lengths == 0] = 1
            new /= lengths
        if name == "TANGENT":
            new = np.hstack([new, -old[:, 3:] if mirrored else old[:, 3:]])
        attributes[name] = new.astype(np.float32)
        for target in targets.values():
            if name in target:
                target[name] = (as_floats(target[name]) @ turn / lengths).astype(np.float32)
    is_rewound = mirrored and geometry.indices.shape[1] == 3
    return Geometry(attributes, geometry.indices[:, (0, 2, 1)] if is_rewound else geometry.indices, targets)


def concatenated(parts: Sequence[Geometry]) -> Geometry:
    """An attribute that only some parts have gets, in the others, the values that an engine would have assumed."""
    if len(parts) == 1:
        return parts[0]
    names = dict.fromkeys(name for part in parts for name in part.attributes)
    if "NORMAL" in names or "TANGENT" in names:
        parts = [part if "NORMAL" in part.attributes else _flat_shaded(part) for part in parts]
        names["NORMAL"] = None
    if "TANGENT" in names:
        parts = [part if "TANGENT" in part.attributes else _with_tangents(part) for part in parts]
    starts = np.cumsum([0, *(part.count for part in parts)])
    attributes = {name: _column(name, parts, starts) for name in names}
    indices = np.concatenate([part.indices + start for part, start in zip(parts, starts, strict=False)])
    targets: dict[int, Attributes] = {}
    for part, start in zip(parts, starts, strict=False):
        for number, target in part.targets.items():
            joined = targets.setdefault(number, {})
            for name, offsets in target.items():
                if name not in joined:
                    width = attributes[name].shape[1] if name.startswith("COLOR_") else offsets.shape[1]
                    joined[name] = np.zeros((starts[-1], width), np.float32)
                joined[name][start : start + part.count, : offsets.shape[1]] = as_floats(offsets)
    return Geometry(attributes, indices, targets)


def _column(name: str, parts: Sequence[Geometry], starts: np.ndarray) -> np.ndarray:
    runs = [
        (start, part.attributes[name]) for part, start in zip(parts, starts, strict=False) if name in part.attributes
    ]
    types = {values.dtype for _, values in runs}
    if len(types) > 1 and not name.startswith("JOINTS_"):
        runs, types = [(start, as_floats(values)) for start, values in runs], {np.dtype(np.float32)}
    kind = np.result_type(*types)
    column = np.zeros((starts[-1], max(values.shape[1] for _, values in runs)), kind)
    if name.startswith("COLOR_"):
        column[:] = 1 if kind.kind == "f" else np.iinfo(kind).max
    for start, values in runs:
        column[start : start + len(values), : values.shape[1]] = values
    return column


def _picked(geometry: Geometry, rows: np.ndarray, indices: np.ndarray) -> Geometry:
    def pick(attributes: Attributes) -> Attributes:
        return {name: values[rows] for name, values in attributes.items()}

    targets = {number: pick(target) for number, target in geometry.targets.items()}
    return Geometry(pick(geometry.attributes), indices, targets)


def _flat_shaded(geometry: Geometry) -> Geometry:
    """With no normals, an engine shades each triangle flat, and ignores tangents."""
    corners = geometry.indices.ravel()
    flat = _picked(geometry, corners, np.arange(len(corners)).reshape(geometry.indices.shape))
    for attributes in (flat.attributes, *flat.targets.values()):
        attributes.pop("TANGENT", None)
    positions = flat.attributes["POSITION"]
    flat.attributes["NORMAL"] = normals = _face_normals(positions, flat.indices.shape[1])
    for target in flat.targets.values():
        if "POSITION" in target:
            target["NORMAL"] = _face_normals(positions + as_floats(target["POSITION"]), flat.indices.shape[1]) - normals
    return flat


def _face_normals(positions: np.ndarray, corners: int) -> np.ndarray:
    across = np.zeros((len(positions), 3))
    if corners == 3:
        a, b, c = positions.astype(np.float64).reshape(-1, 3, 3).transpose(1, 0, 2)
        across = np.repeat(np.cross(b - a, c - a), 3, axis=0)
    return _unit(across, np.array([0.0, 1.0, 0.0]))


def _with_tangents(geometry: Geometry) -> Geometry:
    """Along U, and across the normal. In glTF, V runs down the image, and so against the bitangent."""
    normals = as_floats(geometry.attributes["NORMAL"]).astype(np.float64)
    along_u, along_v = np.zeros((2, geometry.count, 3))
    if "TEXCOORD_0" in geometry.attributes and geometry.indices.shape[1] == 3:
        points = geometry.attributes["POSITION"][geometry.indices].astype(np.float64)
        uvs = as_floats(geometry.attributes["TEXCOORD_0"])[geometry.indices].astype(np.float64)
        first, second = (points[:, 1:] - points[:, :1]).transpose(1, 0, 2)
        (u1, v1), (u2, v2) = (uvs[:, 1:] - uvs[:, :1]).transpose(1, 2, 0)[..., None]
        side = np.sign(u1 * v2 - u2 * v1)
        np.add.at(along_u, geometry.indices, ((first * v2 - second * v1) * side)[:, None])
        np.add.at(along_v, geometry.indices, ((second * u1 - first * u2) * side)[:, None])
    any_across = _unit(np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)]), np.array([1.0, 0.0, 0.0]))
    tangents = _unit(np.cross(np.cross(normals, along_u), normals), any_across)
    signs = np.where((np.cross(normals, tangents) * along_v).sum(axis=1, keepdims=True) > 0, -1, 1)
    tangents = np.hstack([tangents, signs]).astype(np.float32)
    return replace(geometry, attributes=geometry.attributes | {"TANGENT": tangents})


def _unit(vectors: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.where(lengths > 1e-30, vectors / np.maximum(lengths, 1e-30), otherwise).astype(np.float32)
