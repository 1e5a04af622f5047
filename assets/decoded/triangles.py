"""The shape of a model: the triangles that it draws at rest."""

import numpy as np

from ...geometry.matrices import square
from ...geometry.vectors import Triangles
from ..arrays import Array, Vertices
from ..fault import Fault, out_of_range, printable
from ..formats import why_no_model
from ..model import Draw, Mesh, Model, Skin
from ..notes import Notes
from ..rules import NO_SHAPE
from .geometry import MAX_SHAPE_TRIANGLES, check_count
from .placements import instance_matrices, inverse_binds, placements, vertices_of
from .skinning import influences

_NONE = np.zeros((0, 3, 3))
_FURTHEST = 1e30  # Geometry multiplies several coordinates together, and that too must stay finite.
_HELP = "Give the placement a `size`, which then stands for its shape, or export the model as .glb with triangles."


def triangles(model: Model) -> Triangles:
    """In the model's space, as a read-only array of shape (n, 3, 3)."""
    if predicate := why_no_model(model):
        raise Fault(NO_SHAPE, f"{predicate}, so its shape is not known", _HELP)
    placed = placements(model)
    if unread := next((each.node for each in placed if each.node.is_unread), None):
        predicate = f"has the node `{printable(unread.name)}`, which draws what is not read, so its shape is not known"
        raise Fault(NO_SHAPE, predicate, _HELP)
    drawn = [
        (draw, each.origin if draw.top_level else each.world)
        for each in placed
        for draw in each.node.draws
        if not draw.is_2d and draw.mesh.tri and copies_of(draw)
    ]
    check_count(sum(draw.mesh.tri * copies_of(draw) for draw, _ in drawn), MAX_SHAPE_TRIANGLES)
    shapes, parts, total = Shapes(model.name), [_NONE], 0
    for draw, world in drawn:
        total += len(shapes.of(draw)) * copies_of(draw)
        check_count(total, MAX_SHAPE_TRIANGLES)  # A Draco stream may hold more than its accessors say.
        parts.append(moved(shapes.of(draw), matrices_of(draw, square([world]))))
    found = np.concatenate(parts)
    if not len(found):
        raise Fault(NO_SHAPE, "draws no triangle, so it has no shape", _HELP)
    if not is_in_range(found):
        raise out_of_range("its vertices or transforms")
    found.flags.writeable = False
    return found


class Shapes:
    """Decodes each mesh once, since thousands of nodes may share one."""

    def __init__(self, name: str) -> None:
        self._notes = Notes(name)
        self._known: dict[tuple[Mesh, Skin | None], Triangles] = {}

    @np.errstate(all="ignore")
    def of(self, draw: Draw) -> Triangles:
        """One copy, in its own space."""
        if (key := (draw.mesh, draw.skin)) not in self._known:
            self._known[key] = shape_of(*key, self._notes)
        return self._known[key]


def copies_of(draw: Draw) -> int:
    return draw.instances.count if draw.instances else 1


@np.errstate(all="ignore")
def matrices_of(draw: Draw, worlds: Array) -> Array:
    """Of every copy, for each of the matrices in `worlds` in turn."""
    return (worlds[:, None] @ instance_matrices(draw.instances)).reshape(-1, 4, 4) if draw.instances else worlds


def is_in_range(points: Array) -> bool:
    """Whatever overflowed on the way is caught here."""
    return bool(-_FURTHEST < points.min(initial=0) <= points.max(initial=0) < _FURTHEST)


def shape_of(mesh: Mesh, skin: Skin | None, notes: Notes) -> Triangles:
    pose = (square(skin.rest) @ inverse_binds(skin))[:, :3] if skin and skin.rest else None
    parts = [_NONE]
    for submesh in mesh.submeshes:
        vertices = vertices_of(mesh, submesh, notes, shape_only=True) if submesh.tri else None
        if vertices is None or vertices.mode != "triangles":
            continue
        if pose is None:
            parts.append(vertices.positions[vertices.indices.reshape(-1, 3)])
        else:
            parts.append(_posed(vertices, pose, notes))
    return np.concatenate(parts)


def _posed(vertices: Vertices, pose: Array, notes: Notes) -> Triangles:
    joints, weights = influences(notes, vertices, len(pose))
    blend = np.zeros((len(vertices.positions), 3, 4))
    for joint, weight in zip(joints.T, weights.T, strict=True):
        blend += pose[joint] * weight[:, None, None]
    points = np.einsum("nij,nj->ni", blend[:, :, :3], vertices.positions) + blend[:, :, 3]
    faces = vertices.indices.reshape(-1, 3)
    return _outward(points[faces], np.linalg.det(blend[:, :, :3])[faces[:, 0]] < 0)


@np.errstate(all="ignore")
def moved(shape: Triangles, matrices: Array) -> Triangles:
    """A copy for each matrix."""
    linear = matrices[:, :3, :3]
    corners = shape.reshape(-1, 3) @ linear.transpose(0, 2, 1)
    corners += matrices[:, None, :3, 3]
    return _outward(corners.reshape(-1, 3, 3), np.repeat(np.linalg.det(linear) < 0, len(shape)))


def _outward(faces: Triangles, mirrored: Array) -> Triangles:
    faces[mirrored] = faces[mirrored, ::-1]
    return faces
