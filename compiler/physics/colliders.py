"""A scene's solids as Rapier's colliders, each in the space of its body."""

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from ...assets.arrays import Array
from ...scene.behaviour.systems.physics import THINNEST, thickness
from ...scene.collision import Shape
from .world import Collider, Form

_FLAT = 1e-4  # Metres. Points that are nearer to each other, or to a plane, are one.
_MOST_CONVEX = 256  # Triangles. The test takes their square, and a larger solid is seldom convex.


def rigid_frame(matrix: Array) -> Array:
    """A matrix that only turns and moves, with the same X, and its Y in the same plane, as in poses.py."""
    x, z = matrix[:3, 0], np.cross(matrix[:3, 0], matrix[:3, 1])
    frame = np.eye(4)
    if np.linalg.norm(z):
        axes = np.column_stack((x, np.cross(z, x), z))
        frame[:3, :3] = axes / np.linalg.norm(axes, axis=0)
    frame[:3, 3] = matrix[:3, 3]
    return frame


def quaternion_of(matrix: Array) -> list[float]:
    """Rounded, so that a last bit of NumPy's does not reach the package."""
    return (Rotation.from_matrix(matrix[:3, :3]).as_quat(canonical=True).round(7) + 0.0).tolist()


def primitive(shape: Shape, frame: Array) -> Collider:
    """`frame` is the shape's own space, in that of the body."""
    centre = (frame[:3, :3] @ shape.centre + frame[:3, 3]).round(6).tolist()
    half = shape.half.tolist() if shape.kind == "box" else [shape.disc + shape.ball, shape.half[1], 0]
    return Collider(Form[shape.kind.upper()], half, centre, quaternion_of(rigid_frame(frame)))


def hull(points: Array) -> Collider:
    """A box is the commonest, and Rapier stacks its own boxes best."""
    points = _distinct(points)[0]
    corners = points[np.sort(ConvexHull(points).vertices)]
    low, high = corners.min(axis=0), corners.max(axis=0)
    if len(corners) == 8 and ((corners == low) | (corners == high)).all():
        return Collider(Form.BOX, ((high - low) / 2).tolist(), ((high + low) / 2).tolist())
    return Collider(Form.HULL, vertices=corners)


def solid(triangles: Array) -> Collider:
    """A closed, convex one is solid all through, so nothing can be pressed into it and stay there."""
    vertices, indices = _distinct(triangles.reshape(-1, 3))
    indices = indices.reshape(-1, 3)
    if len(indices) <= _MOST_CONVEX and _is_closed(indices) and _is_convex(vertices, indices):
        return hull(vertices)
    return Collider(Form.MESH, vertices=vertices, indices=indices)


def centre_of_mass(collider: Collider) -> Array:
    if collider.form != Form.HULL:
        return np.array(collider.centre, float)
    inside = collider.vertices.mean(axis=0)
    faces = collider.vertices[ConvexHull(collider.vertices).simplices] - inside
    return inside + np.average(faces.sum(axis=1) / 4, axis=0, weights=np.abs(np.linalg.det(faces)))


def _distinct(points: Array) -> tuple[Array, Array]:
    return np.unique(np.round(points / _FLAT) * _FLAT + 0.0, axis=0, return_inverse=True)


def _is_closed(indices: Array) -> bool:
    edges = np.sort(np.stack((indices, np.roll(indices, 1, axis=1)), axis=2).reshape(-1, 2), axis=1)
    return not (np.unique(edges[edges[:, 0] != edges[:, 1]], axis=0, return_counts=True)[1] % 2).any()


def _is_convex(vertices: Array, indices: Array) -> bool:
    a, b, c = vertices[indices].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-12)
    heights = normals @ vertices.T - (normals * a).sum(axis=1, keepdims=True)
    is_behind_each = (np.minimum(heights.max(axis=1), -heights.min(axis=1)) < 10 * _FLAT).all()
    return bool(is_behind_each) and thickness(vertices) >= THINNEST
