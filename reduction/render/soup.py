"""A model's primitives, posed and placed, as one list of triangles. Vectors are columns, in 32 bits."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...assets.arrays import Array, Geometry, Material
from ...assets.decoded.skinning import posed
from ...geometry.vectors import cross, unit

_STROKE = 1 / 400  # Half the width of a line or a point, as a share of the diagonal of them all.
_CORNERS = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)], np.float32)  # Of a tetrahedron.
_POINT_FACES = np.array([0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2], np.uint32)
_LINE_FACES = np.array(
    [[(a, b, a + 4), (b, b + 4, a + 4)] for a, b in ((0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3))], np.uint32
).ravel()


class Piece(NamedTuple):
    """Geometry, and where it is drawn."""

    geometry: Geometry
    material: Material
    matrices: Array  # (copies, 4, 4), or with a skin, one for each joint.
    is_skinned: bool = False


class Soup(NamedTuple):
    """Each piece has a run of vertices, and a run of faces."""

    positions: Array  # (3, vertices)
    normals: Array  # (3, vertices), of length 1.
    uvs: tuple[Array, Array]  # Each (2, vertices).
    colors: Array | None  # (4, vertices)
    faces: Array  # (3, triangles)
    pieces: Array  # For each face.
    vertex_counts: Array  # For each piece.
    materials: Sequence[Material]  # For each piece.
    copies: Array  # The same. They share its runs equally.
    is_sorted: bool = True  # Blended faces are laid over one another by depth, and not as an engine would draw them.


def soup_of(pieces: Sequence[Piece], origin: Array, is_sorted: bool = True) -> Soup:
    """Positions are measured from `origin`, so that a model far from its own keeps its digits."""
    resolved = [_resolved(piece, origin) for piece in pieces]
    dots = [geometry.positions for geometry, _ in resolved if geometry.mode != "triangles"]
    stroke = _STROKE * float(np.linalg.norm(np.ptp(np.vstack(dots), axis=0))) if dots else 0.0
    geometries, positions, normals, faces, counts, start = [], [], [], [], [], 0
    for geometry, matrices in resolved:
        geometries.append(geometry := _as_triangles(geometry, stroke))
        points, turned, corners = _placed(geometry, matrices)
        positions.append(points)
        normals.append(turned)
        faces.append(corners + start)
        counts.append(points.shape[1])
        start += points.shape[1]

    def gathered(columns: list[Array | None], width: int, default: float) -> Array:
        whole, at = np.full((width, start), default, np.float32), 0
        for values, count in zip(columns, counts, strict=True):
            if values is not None and count:
                whole[:, at : at + count] = np.tile(values.T, count // len(values))
            at += count
        return whole

    first, second = (
        gathered([each.uvs[min(number, len(each.uvs) - 1)] if each.uvs else None for each in geometries], 2, 0)
        for number in (0, 1)
    )
    colors = [each.colors for each in geometries]
    return Soup(
        np.hstack(positions),
        unit(np.hstack(normals)),
        (first, second),
        gathered(colors, 4, 1) if any(each is not None for each in colors) else None,
        np.ascontiguousarray(np.hstack(faces)),  # Or each `take` would copy it.
        np.repeat(np.arange(len(pieces)), [each.shape[1] for each in faces]),
        np.array(counts),
        [piece.material for piece in pieces],
        np.array([len(matrices) for _, matrices in resolved]),
        is_sorted,
    )


def turned(matrix: Array, vectors: Array) -> Array:
    """`matrix @ vectors`, without BLAS, whose rounding depends on its threads."""
    return matrix[:, 0, None] * vectors[0] + matrix[:, 1, None] * vectors[1] + matrix[:, 2, None] * vectors[2]


def _resolved(piece: Piece, origin: Array) -> tuple[Geometry, Array]:
    """Geometry with no skin, and its copies. Points and lines are put in place, so that no matrix changes a stroke."""
    geometry, matrices = piece.geometry, piece.matrices.copy()
    matrices[:, :3, 3] -= origin
    if piece.is_skinned:
        return posed(geometry, matrices), np.eye(4)[None]
    if geometry.mode == "triangles":
        return geometry, matrices
    copies, count = len(matrices), len(geometry.positions)
    placed = replace(
        geometry,
        indices=(geometry.indices + count * np.arange(copies, dtype=np.uint32)[:, None]).ravel(),
        positions=_placed(replace(geometry, indices=geometry.indices[:0]), matrices)[0].T,
        uvs=tuple(np.tile(uv, (copies, 1)) for uv in geometry.uvs),
        colors=None if geometry.colors is None else np.tile(geometry.colors, (copies, 1)),
    )
    return placed, np.eye(4)[None]


def _placed(geometry: Geometry, matrices: Array) -> tuple[Array, Array, Array]:
    linear, count = matrices[:, :3, :3], len(geometry.positions)
    cofactors = cross(linear[:, (1, 2, 0)].T, linear[:, (2, 0, 1)].T).T
    is_mirrored = (cofactors[:, 0] * linear[:, 0]).sum(axis=1) < 0
    cofactors *= np.where(is_mirrored, -1, 1)[:, None, None]
    cofactors /= np.maximum(np.abs(cofactors).max(axis=(1, 2), keepdims=True), 1e-300)
    rows, normal_rows = (each.transpose(1, 0, 2).reshape(-1, 3) for each in (linear, cofactors))
    points = turned(rows, np.ascontiguousarray(geometry.positions.T)) + matrices[:, :3, 3].T.reshape(-1, 1)
    normals = turned(normal_rows.astype(np.float32), np.ascontiguousarray(geometry.normals.T))
    corners = geometry.indices.reshape(-1, 3).T[:, None] + (np.arange(len(matrices)) * count)[:, None]
    if is_mirrored.any():
        corners[:, is_mirrored] = corners[::-1, is_mirrored]
    return points.astype(np.float32).reshape(3, -1), normals.reshape(3, -1), corners.reshape(3, -1)


def _as_triangles(geometry: Geometry, stroke: float) -> Geometry:
    """A point becomes a small tetrahedron, and a line the strips between two of those."""
    if geometry.mode == "triangles":
        return geometry
    rows = np.repeat(geometry.indices, 4)
    corners = np.tile(_CORNERS, (len(geometry.indices), 1))
    faces, step = (_POINT_FACES, 4) if geometry.mode == "points" else (_LINE_FACES, 8)
    return replace(
        geometry,
        mode="triangles",
        indices=(np.arange(0, len(rows), step, dtype=np.uint32)[:, None] + faces).ravel(),
        positions=geometry.positions[rows] + corners * stroke,
        normals=corners,
        uvs=tuple(uv[rows] for uv in geometry.uvs),
        colors=None if geometry.colors is None else geometry.colors[rows],
    )
