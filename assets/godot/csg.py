"""A tree of CSG nodes as the one mesh that its root draws, which has a surface for each material.

Shapes that are apart keep their faces. Where they meet, Godot cuts them, and here they count as they were before that.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from ...geometry.transforms import Box, Matrix, transform, union
from ..colliders import made_of
from ..model import Instances, Material, Mesh, Submesh, deferred
from .csg_shapes import Brush, no_vertices
from .meshes import placed

if TYPE_CHECKING:
    from ..arrays import Vertices
    from ..notes import Notes

_UNION, _INTERSECTION = 0, 1


def combined(own: Brush, children: Sequence[tuple[Brush, int, Matrix]]) -> Brush:
    """Each child, with its `operation` and its transform, acts on all that come before it."""
    parts, boxes, around = list(own.submeshes), [own.box] if own.box else [], own.box
    is_exact, has_shape = own.is_exact, own.has_shape
    for child, operation, matrix in children:
        box = child.box and transform(child.box, matrix)
        is_apart = has_shape and child.has_shape and not (box and around and _meet(box, around))
        if operation == _UNION:
            parts += (placed(each, Instances(1, [matrix])) for each in child.submeshes)
            is_exact, has_shape = is_exact and child.is_exact, has_shape and child.has_shape
            if box:
                boxes.append(box)
                around = union([around, box]) if around else box
        elif not is_apart:
            parts += (replace(each, load=no_vertices) for each in child.submeshes)
            is_exact = has_shape = False
        elif operation == _INTERSECTION:
            parts, boxes, around, is_exact = [], [], None, True
    by_material: dict[Material | None, list[Submesh]] = defaultdict(list)
    for part in parts:
        by_material[part.material].append(part)
    submeshes = [
        Submesh(sum(each.tri for each in same), material, partial(_vertices, same)) if same[1:] else same[0]
        for material, same in by_material.items()
    ]
    return Brush(submeshes, around, is_exact and not _any_meet(boxes), has_shape, own, children)


def carved(brush: Brush) -> Mesh:
    """With the cuts made, for a collider. Its count of triangles is an estimate."""
    tri = sum(each.tri for each in brush.submeshes)
    return made_of(max(tri, 1), deferred("godot.carving:carved_triangles", brush))


def _meet(one: Box, other: Box) -> bool:
    return all(one[0][axis] <= other[1][axis] and other[0][axis] <= one[1][axis] for axis in range(3))


def _any_meet(boxes: Sequence[Box]) -> bool:
    """Sweeps along the axis on which they are most spread."""
    axis = max(range(3), key=lambda axis: len({low[axis] for low, _ in boxes}))
    reaching: list[Box] = []
    for box in sorted(boxes, key=lambda box: box[0][axis]):
        reaching = [other for other in reaching if other[1][axis] >= box[0][axis]]
        if any(_meet(box, other) for other in reaching):
            return True
        reaching.append(box)
    return False


def _vertices(parts: Sequence[Submesh], notes: Notes, shape_only: bool) -> Vertices | None:
    from .vertices import joined_vertices

    loaded = [vertices for part in parts if part.load and (vertices := part.load(notes, shape_only))]
    return joined_vertices(loaded) if loaded else None
