"""What one CSG node makes, before it is combined with others. The counts and the defaults are Godot's."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from ...geometry.transforms import Box, Matrix, make_box
from ..colliders import triangle_vertices
from ..model import Submesh
from .colliders import extrusion
from .fields import Fields, Resource, material_in
from .loaded import in_file
from .materials import DEFAULT_MATERIAL
from .meshes import shaped
from .primitive_meshes import SHAPES, Shape, lathed

if TYPE_CHECKING:
    from ..arrays import Array, Vertices

_DEPTH, _SPIN, _PATH = range(3)
_SQUARE = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 0.0]
_STEPS = 32  # In which each span of a curve is measured.

Point = tuple[float, ...]


class Brush(NamedTuple):
    submeshes: list[Submesh]
    box: Box | None = None
    is_exact: bool = True
    has_shape: bool = True
    # What it was combined from: the node's own shape, and each child's with its `operation` and its transform.
    own: Brush | None = None
    operands: Sequence[tuple[Brush, int, Matrix]] = ()


def no_vertices(*_: Any) -> None:
    """Loads a part that is counted, and whose faces are not known."""


def brush_of(kind: str, node: Fields, file: str, curve: Resource | None) -> Brush:
    """`curve` is that of the Path3D which a polygon follows."""
    material = material_in(node, "material")
    if kind == "CSGMesh3D":
        mesh = node.resource("mesh")
        if mesh is None or mesh.draw is None:
            return Brush([], has_shape=not (mesh and mesh.is_unread))
        parts = enumerate(mesh.draw.mesh.submeshes)
        submeshes = [Submesh(each.tri, material or mesh.draw.material(n), each.load) for n, each in parts if each.tri]
        return Brush(submeshes, mesh.draw.mesh.bounds)
    if kind == "CSGPolygon3D":
        brush = _polygon(node, file, curve)
        for submesh in brush.submeshes:
            submesh.material = material or DEFAULT_MATERIAL
        return brush
    if (shape := _primitive(kind, node)) is None or not shape.tri:
        return Brush([])
    return Brush([shaped(f"{file}:{node.line}", shape, material, node)], shape.box)


def _primitive(kind: str, node: Fields) -> Shape | None:
    def like(mesh: str, **values: Any) -> Shape:
        return SHAPES[mesh](node._replace(values={**node.values, **values}))

    if kind == "CSGBox3D":
        return like("BoxMesh")
    if kind == "CSGSphere3D":
        return _sphere(node)
    if kind == "CSGTorus3D":
        return like("TorusMesh", rings=node.count("sides", 8), ring_segments=node.count("ring_sides", 6))
    if kind != "CSGCylinder3D":
        return None
    radius, is_cone, sides = node.number("radius", 0.5), node.flag("cone"), node.count("sides", 8, least=3)
    box, (wall, *caps) = like("CylinderMesh", rings=0, top_radius=0 if is_cone else radius, bottom_radius=radius)
    patches = [wall._replace(is_pointed=is_cone), *caps]
    # A CSG cylinder has a corner on +X, and a CylinderMesh has one on +Z.
    return Shape(box, [each._replace(across=sides, surface=_turned(each.surface)) for each in patches])


def _turned(surface: Any) -> Any:
    def turned(u: Any, v: Any) -> tuple[Any, Any, Any]:
        (x, y, z), (a, b, c), uv = surface(u, v)
        return (z, y, -x), (c, b, -a), uv

    return turned


def _sphere(node: Fields) -> Shape:
    """Each pole has one triangle for a segment, so the lower cap is made from the pole upward."""
    radius, rings = abs(node.number("radius", 0.5)), node.count("rings", 6, least=1)
    across = node.count("radial_segments", 12, least=4)

    def outline(v: Any) -> tuple[Any, ...]:
        import numpy as np

        out, up = np.sin(v * math.pi).round(12), np.cos(v * math.pi).round(12)
        return out * radius, up * radius, out, up, v

    upper = lathed(across, rings - 1, lambda v: outline(v * (rings - 1) / rings))._replace(is_pointed=True)
    cap = lathed(across, 1, lambda v: outline(1 - v / rings))
    lower = cap._replace(surface=lambda u, v: cap.surface(1 - u, v), is_pointed=True)
    return Shape(make_box((-radius, -radius, -radius), (radius, radius, radius)), [upper, lower] if rings > 1 else [])


def _polygon(node: Fields, file: str, curve: Resource | None) -> Brush:
    numbers = node.numbers("polygon") if "polygon" in node.values else _SQUARE
    xs, ys, mode = numbers[::2], numbers[1::2], node.count("mode")
    if len(xs) != len(ys):
        raise node.expected("polygon", "two numbers for each point")
    if len(xs) < 3:
        return Brush([])
    wall, ends = 2 * len(xs), 2 * (len(xs) - 2)
    if mode == _PATH:
        steps = in_file(curve.file, _steps_along)(node, curve.fields) if curve else 0
        tri = steps * wall + (0 if node.flag("path_joined") else ends)
        return Brush([Submesh(tri, load=no_vertices)] if steps else [], is_exact=False, has_shape=False)
    if mode == _SPIN:
        reach, is_whole = max(map(abs, xs)), node.number("spin_degrees", 360) >= 360
        tri = node.count("spin_sides", 8, least=3) * wall + (0 if is_whole else ends)
        box = make_box((-reach, min(ys), -reach), (reach, max(ys), reach))
    else:
        tri, box = wall + ends, make_box((min(xs), min(ys), -abs(node.number("depth", 1))), (max(xs), max(ys), 0))
    return Brush([Submesh(tri, load=in_file(file, _polygon_vertices, f"{file}:{node.line}", node, numbers))], box)


def _polygon_vertices(where: str, node: Fields, numbers: list[float], *_: Any) -> Vertices | None:
    import numpy as np

    depth = node.number("depth", 1)
    faces = extrusion(node, np.reshape(numbers, (-1, 2)), 0, -depth)
    if node.count("mode") == _SPIN:
        faces = _spun(node, faces, depth)
    return triangle_vertices(where, faces[:, ::-1] if node.flag("flip_faces") else faces)


def _spun(node: Fields, extruded: Array, depth: float) -> Array:
    """The walls are repeated for each side, with their depth made into a turn about Y."""
    import numpy as np

    sides, degrees = node.count("spin_sides", 8, least=3), min(node.number("spin_degrees", 360), 360)
    is_end = np.ptp(extruded[:, :, 2], axis=1) == 0
    parts = [extruded[~is_end] * (1, 1, -1 / depth) + (0, 0, side) for side in range(sides)]
    if degrees < 360:
        parts.append(extruded[is_end] * (1, 1, -sides / depth))
    x, y, steps = np.moveaxis(np.vstack(parts), 2, 0)
    angles = steps * math.radians(degrees) / sides
    faces = np.dstack([x * np.cos(angles), y, -x * np.sin(angles)])
    return faces if x.sum() >= 0 else faces[:, ::-1]


def _steps_along(node: Fields, curve: Fields) -> int:
    """How often a polygon is extruded along a curve. Godot joins steps that turn less than `path_simplify_angle`."""
    numbers = curve.table("_data").numbers("points")
    knots = [numbers[at : at + 9] for at in range(0, len(numbers) - 8, 9)]  # Two handles, and then the position.
    spans = list(pairwise([*knots, *knots[:1]] if curve.flag("closed") else knots))
    if len(knots) < 2:
        return 0
    points = [_on_span(start, end, step / _STEPS) for start, end in spans for step in range(_STEPS + 1)]
    chords = [(a, b, length) for a, b in pairwise(points) if (length := math.dist(a, b)) > 1e-9]
    interval = max(node.number("path_interval", 1), 0.001)
    if node.count("path_interval_type"):
        steps = math.ceil(len(knots) / interval)
    else:
        steps = max(1, math.ceil(sum(length for *_, length in chords) / interval)) + 1
    if not node.flag("path_joined"):
        steps -= 1
    if (least := math.radians(node.number("path_simplify_angle", 0))) > 1e-9:
        headings = [[(q - p) / length for p, q in zip(a, b, strict=True)] for a, b, length in chords]
        steps = min(steps, 1 + int(sum(math.dist(a, b) for a, b in pairwise(headings)) / least))
    return steps


def _on_span(start: list[float], end: list[float], t: float) -> Point:
    rest = 1 - t
    return tuple(
        rest**3 * a + 3 * rest**2 * t * (a + leaving) + 3 * rest * t**2 * (b + entering) + t**3 * b
        for a, leaving, entering, b in zip(start[6:], start[3:6], end[:3], end[6:], strict=True)
    )
