"""The engine's built-in meshes. Their counts are its own, and their vertices follow the same outlines."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from ...geometry.transforms import Point, make_box
from ..model import Mesh, Submesh

if TYPE_CHECKING:
    from ..arrays import Array, Vertices
    from ..notes import Notes

PRIMITIVES = "1263d74c-8167-4928-91a6-4e2672411f47"
NAMES = {"a804a": "box", "fc873": "quad", "2e76e": "plane", "8abdc": "cylinder"}
NAMES |= {"38fd2": "cone", "17020": "sphere", "801ec": "capsule", "40ece": "torus"}


class _Shape(NamedTuple):
    tri: int
    size: Point
    sides: int = 0  # Around Y, if it is round.
    outline: Sequence[tuple[float, float]] = ()  # A radius and a height, from the top down.


def _arc(radius: float, start: float, end: float, steps: int, x: float = 0, y: float = 0) -> list[tuple[float, float]]:
    """In turns from straight up."""
    angles = [(start + (end - start) * step / steps) * math.tau for step in range(steps + 1)]
    return [(round(x + radius * math.sin(angle), 9), round(y + radius * math.cos(angle), 9)) for angle in angles]


_SHAPES = {
    "box": _Shape(12, (1, 1, 1)),
    "quad": _Shape(2, (1, 1, 0)),
    "plane": _Shape(200, (10, 0, 10)),
    "cylinder": _Shape(128, (1, 2, 1), 32, [(0, 1), (0.5, 1), (0.5, -1), (0, -1)]),
    "cone": _Shape(72, (1, 1, 1), 36, [(0, 0.5), (0.5, -0.5), (0, -0.5)]),
    "sphere": _Shape(2380, (1, 1, 1), 35, _arc(0.5, 0, 0.5, 35)),
    "capsule": _Shape(2048, (1, 2, 1), 32, _arc(0.5, 0, 0.25, 16, y=0.5) + _arc(0.5, 0.25, 0.5, 16, y=-0.5)),
    "torus": _Shape(2048, (1, 0.2, 1), 32, _arc(0.1, 0, 1, 32, x=0.4)),
}


@cache
def primitive(name: str) -> Mesh:
    low, high = ([side * sign / 2 for side in _SHAPES[name].size] for sign in (-1, 1))
    return Mesh(name, [Submesh(_SHAPES[name].tri, load=partial(_load, name))], make_box(low, high))


def primitive_bytes(name: str) -> int:
    """An estimate. Each vertex has a position, a normal, a tangent and a UV."""
    shape = _SHAPES[name]
    vertices = (shape.sides + 1) * len(shape.outline) if shape.sides else 2 * shape.tri
    return vertices * 48 + shape.tri * 6


def _load(name: str, notes: Notes, _: bool) -> Vertices:
    import numpy as np

    from ..arrays import Vertices

    positions, uvs = [], []
    for grid in _grids(name):
        u, v = np.meshgrid(np.linspace(0, 1, grid.shape[1]), np.linspace(0, 1, grid.shape[0]))
        both = np.dstack([grid, u, v])
        a, b, c, d = both[:-1, :-1], both[1:, :-1], both[1:, 1:], both[:-1, 1:]
        faces = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 5)
        faces = faces[np.cross(faces[:, 1, :3] - faces[:, 0, :3], faces[:, 2, :3] - faces[:, 0, :3]).any(axis=1)]
        positions.append(faces[..., :3].reshape(-1, 3))
        uvs.append(faces[..., 3:].reshape(-1, 2))
    points = np.vstack(positions)
    return Vertices(f"the built-in {name}", "triangles", np.arange(len(points)), points, uvs=[np.vstack(uvs)])


def _grids(name: str) -> list[Array]:
    """Rows of points, which run right and down as seen from the front."""
    import numpy as np

    shape = _SHAPES[name]
    if shape.sides:
        turns = np.linspace(0, math.tau, shape.sides + 1)
        x, z = np.sin(turns).round(12), np.cos(turns).round(12)
        return [
            np.array([np.column_stack([x * radius, np.full_like(x, y), z * radius]) for radius, y in shape.outline])
        ]
    if name == "plane":
        x, z = np.meshgrid(np.linspace(-5, 5, 11), np.linspace(-5, 5, 11))
        return [np.dstack([x, np.zeros_like(x), z])]
    quad = np.array([[(-0.5, 0.5, 0), (0.5, 0.5, 0)], [(-0.5, -0.5, 0), (0.5, -0.5, 0)]])
    if name == "quad":
        return [quad]
    front = quad + np.array([0, 0, 0.5])
    return [np.roll(face, turn, axis=2) for face in (front, front * (-1, 1, -1)) for turn in range(3)]
