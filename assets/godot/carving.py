"""The surface of CSG shapes that cut each other, worked out by Manifold, as Godot's is."""

import numpy as np
from manifold3d import Error, Manifold, Mesh64, OpType

from ..arrays import Array
from ..decoded.triangles import shape_of
from ..fault import Fault
from ..model import Mesh
from ..notes import Notes
from ..rules import NO_SHAPE
from .csg_shapes import Brush

_OPERATIONS = {0: OpType.Add, 1: OpType.Intersect}


def carved_triangles(brush: Brush, notes: Notes) -> Array:
    mesh = _solid(brush, notes).to_mesh64()
    return np.asarray(mesh.vert_properties)[np.asarray(mesh.tri_verts)]


def _solid(brush: Brush, notes: Notes) -> Manifold:
    own = brush.own or brush
    if not own.has_shape:
        raise Fault(NO_SHAPE, "has a CSG shape that follows a path, or whose mesh cannot be read")
    solid = _closed(shape_of(Mesh("", own.submeshes), None, notes))
    for child, operation, matrix in brush.operands:
        other = _solid(child, notes).transform(np.reshape(matrix, (3, 4)))  # pyright: ignore[reportArgumentType]
        solid = Manifold.batch_boolean([solid, other], _OPERATIONS.get(operation, OpType.Subtract))
    return solid


def _closed(triangles: Array) -> Manifold:
    if not len(triangles):
        return Manifold()
    points, corners = np.unique(triangles.reshape(-1, 3).astype(float).round(9) + 0.0, axis=0, return_inverse=True)
    faces = corners.reshape(-1, 3).astype(np.uint64)
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    solid = Manifold(Mesh64(points, faces))
    if solid.status() != Error.NoError or solid.volume() < 0:
        raise Fault(NO_SHAPE, "cuts CSG shapes of which one is open or inside out")
    return solid
