"""Collision shapes as triangles."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from ...geometry.transforms import Point, compose, multiply, scaling
from ..colliders import box, convex, convex_hull, height_field, mesh_of, rounded, triangle_vertices
from ..model import Collider, Draw, Mesh, Submesh
from .fields import Fields, Resource, euler, packed_length
from .loaded import in_file
from .meshes import moved
from .syntax import Call

if TYPE_CHECKING:
    from ..arrays import Array

# By the importer's `physics/shape_type`.
_SIMPLE_CONVEX = 1
_PRIMITIVES = {3: "BoxShape3D", 4: "SphereShape3D", 5: "CylinderShape3D", 6: "CapsuleShape3D"}
_ROUND = ("SphereShape3D", "CylinderShape3D", "CapsuleShape3D")


def shape_collider(resource: Resource) -> Collider | None:
    """None for a boundary or a ray, which have no surface."""
    shape, file = resource.fields, resource.file
    if resource.kind == "ConcavePolygonShape3D":
        return _collider(file, shape, packed_length(shape.values.get("data")) // 9, _faces)
    if resource.kind == "ConvexPolygonShape3D":
        return _collider(file, shape, max(0, packed_length(shape.values.get("points")) // 3 * 2 - 4), _hull)
    if resource.kind == "HeightMapShape3D":
        width, depth = _grid(shape)
        return _collider(file, shape, 2 * (width - 1) * (depth - 1), _terrain)
    if resource.kind == "BoxShape3D":
        return box(shape.vector("size", 1, 1, 1))
    return in_file(file, _round, resource.kind, shape) if resource.kind in _ROUND else None


def _round(kind: str, shape: Fields, scale: Point) -> Mesh:
    """Godot stretches it with its node."""
    most = max(scale)
    radius, height = shape.number("radius", 0.5) * most, shape.number("height", 2) * most
    if kind == "CylinderShape3D":
        return rounded("cylinder", radius, height, (most, most, most))
    return rounded("capsule", radius, height - 2 * radius if kind == "CapsuleShape3D" else 0, (most, most, most))


def polygon_collider(file: str, node: Fields) -> Mesh:
    return _collider(file, node, max(0, packed_length(node.values.get("polygon")) * 2 - 4), _extrusion)


def generated_collider(solid: Mesh, options: Fields, scale: float) -> Mesh | None:
    """What the importer's `generate/physics` makes of a mesh. The mesh stands for its own convex decomposition."""
    shape = options.count("physics/shape_type")
    if shape not in _PRIMITIVES:
        return convex(solid) if shape == _SIMPLE_CONVEX else solid
    values = {key: options.number(f"primitive/{key}", 1) for key in ("radius", "height")}
    size = options.values.get("primitive/size", Call("Vector3", "2, 2, 2"))
    collider = shape_collider(Resource(_PRIMITIVES[shape], Fields({**values, "size": size}, options.line), solid.file))
    turn = euler([math.radians(angle) for angle in options.vector("primitive/rotation", 0, 0, 0)])
    place = multiply(compose(options.vector("primitive/position", 0, 0, 0), (0, 0, 0, 1), (1, 1, 1)), turn)
    return collider and moved(Draw(mesh_of(collider, (scale, scale, scale))), multiply(scaling(scale), place)).mesh


def _collider(file: str, shape: Fields, most: int, triangles: Callable[[Fields], Array]) -> Mesh:
    load = in_file(file, lambda *_: triangle_vertices(f"{file}:{shape.line}", triangles(shape)))
    return Mesh("", [Submesh(most, load=load)], file=file)


def _rows(shape: Fields, key: str, width: int) -> Array:
    import numpy as np

    if len(numbers := shape.numbers(key)) % width:
        raise shape.expected(key, f"a multiple of {width} numbers")
    return np.array(numbers).reshape(-1, width)


def _faces(shape: Fields) -> Array:
    return _rows(shape, "data", 9).reshape(-1, 3, 3)[:, ::-1]


def _hull(shape: Fields) -> Array:
    return convex_hull(_rows(shape, "points", 3))


def _grid(shape: Fields) -> tuple[int, int]:
    return shape.count("map_width", 2, least=1), shape.count("map_depth", 2, least=1)


def _terrain(shape: Fields) -> Array:
    """Heights a metre apart, around the origin."""
    import numpy as np

    (width, depth), heights = _grid(shape), shape.numbers("map_data") or [0.0] * 4
    if len(heights) != width * depth:
        raise shape.expected("map_data", f"{width * depth:,} numbers")
    return height_field(np.reshape(heights, (depth, width))) - ((width - 1) / 2, 0, (depth - 1) / 2)


def _extrusion(node: Fields) -> Array:
    half = node.number("depth", 1) / 2
    return extrusion(node, _rows(node, "polygon", 2), half, -half)


def extrusion(node: Fields, outline: Array, near: float, far: float) -> Array:
    """A polygon in X and Y, from one Z back to another."""
    import numpy as np
    import shapely

    if len(outline) < 3:
        return np.zeros((0, 3, 3))
    if not (polygon := shapely.orient_polygons(shapely.Polygon(outline))).is_valid:
        raise node.expected("polygon", "an outline that does not cross itself")
    pieces = shapely.orient_polygons(shapely.get_parts(shapely.constrained_delaunay_triangles(polygon)))
    cap, ring = shapely.get_coordinates(pieces).reshape(-1, 4, 2)[:, :3], shapely.get_coordinates(polygon)
    front, back = (np.insert(ring, 2, z, axis=1) for z in (near, far))
    walls = np.stack([front[:-1], back[:-1], back[1:], front[:-1], back[1:], front[1:]], axis=1).reshape(-1, 3, 3)
    return np.vstack([np.insert(cap, 2, near, axis=2), np.insert(cap[:, ::-1], 2, far, axis=2), walls])
