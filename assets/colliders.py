"""The collision shapes that engines share, as meshes whose triangles are made when they are asked for."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal

from ..geometry.transforms import Point
from .model import Collider, Mesh, Submesh

if TYPE_CHECKING:
    from .arrays import Array, Vertices
    from .notes import Notes

Round = Literal["capsule", "cylinder", "cone"]

UNSCALED = (1.0, 1.0, 1.0)
_ORIGIN = (0.0, 0.0, 0.0)
# In metres: how far a flat side may sink below its corners, and how far those stand outside the true shape.
_SAG, _OUTSET = 0.0015, 0.001
_MOST_SIDES = 512


def mesh_of(collider: Collider, scale: Point = UNSCALED) -> Mesh:
    return collider if isinstance(collider, Mesh) else collider(scale)


def triangle_vertices(where: str, triangles: Array) -> Vertices | None:
    import numpy as np

    from .arrays import Vertices

    corners = triangles.reshape(-1, 3)
    return Vertices(where, "triangles", np.arange(len(corners)), corners) if len(corners) else None


def made_of(most: int, triangles: Callable[[Notes], Array]) -> Mesh:
    return Mesh("", [Submesh(most, load=lambda notes, _: triangle_vertices("a collider", triangles(notes)))])


def box(size: Sequence[float], centre: Sequence[float] = _ORIGIN) -> Mesh:
    def triangles(_: Notes) -> Array:
        import numpy as np

        front = np.array([(-1, -1, 1), (1, -1, 1), (1, 1, 1), (-1, -1, 1), (1, 1, 1), (-1, 1, 1)]) / 2
        faces = [np.roll(face, turn, axis=1) for face in (front, front * (-1, 1, -1)) for turn in range(3)]
        return np.array(faces) * np.abs(size) + centre

    return made_of(12, triangles)


def rounded(
    kind: Round,
    radius: float,
    length: float,
    scale: Point,
    centre: Sequence[float] = _ORIGIN,
    axis: int = 1,
    sides: int = _MOST_SIDES,
) -> Mesh:
    """Within 2 mm of the true shape, whose sizes are in the world: its node's `scale` does not stretch it.

    A capsule's `length` is without its caps, so a sphere has none. With few `sides`, it is coarser.
    """
    radius, half = abs(radius), max(length, 0) / 2
    quarter = min(max(3, math.ceil(math.pi * math.sqrt(min(radius, 1e6) / _SAG / 32))), sides // 4)
    radius += min(_OUTSET, radius / 100)
    if kind == "capsule":
        angles = [step / quarter * math.pi / 2 for step in range(quarter + 1)]
        cap = [(radius * math.sin(angle), half + radius * math.cos(angle)) for angle in angles]
        outline = [*(cap if half else cap[:-1]), *((out, -up) for out, up in reversed(cap))]
    else:
        outline = [(0, half), *([(radius, half)] if kind == "cylinder" else []), (radius, -half), (0, -half)]

    def triangles(_: Notes) -> Array:
        import numpy as np

        turns, (out, up) = np.linspace(0, math.tau, 4 * quarter + 1), np.array(outline).T[:, :, None]
        x, z = out * np.sin(turns).round(12), out * np.cos(turns).round(12)
        grid = np.dstack([x, np.broadcast_to(up, x.shape), z])
        a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
        faces = np.concatenate([np.stack([a, b, c], axis=2)[:-1], np.stack([a, c, d], axis=2)[1:]])
        return np.roll(faces, axis - 1, axis=3) / [side or 1 for side in scale] + centre

    return made_of(8 * quarter * (len(outline) - 2), triangles)


def across(scale: Point, axis: int) -> float:
    """What scales the radius of a shape that lies along an axis."""
    return max(scale[axis - 1], scale[axis - 2])


def convex(mesh: Mesh) -> Mesh:
    """The hull around a mesh."""

    def triangles(notes: Notes) -> Array:
        import numpy as np

        from .decoded.triangles import shape_of

        return convex_hull(np.reshape(shape_of(mesh, None, notes), (-1, 3)))

    return made_of(mesh.tri, triangles)


def convex_hull(points: Array) -> Array:
    import numpy as np
    from scipy.spatial import ConvexHull

    from .decoded.geometry import finite

    finite(points)
    if len(points := np.unique(points, axis=0)) <= 3:
        return points[: len(points) // 3 * 3].reshape(-1, 3, 3)
    hull = ConvexHull(points - points.mean(axis=0), qhull_options="QJ")  # A passing nudge lets them be flat.
    faces = points[hull.simplices]
    normals = np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0])
    is_inward = (normals * hull.equations[:, :3]).sum(axis=1) < 0
    faces[is_inward] = faces[is_inward, ::-1]
    return faces


def height_field(heights: Array) -> Array:
    """From rows along X, a metre apart, that start at the origin."""
    import numpy as np

    x, z = np.meshgrid(np.arange(heights.shape[1]), np.arange(heights.shape[0]))
    grid = np.dstack([x, heights, z])
    return np.stack([grid[:-1, :-1], grid[1:, :-1], grid[:-1, 1:], grid[:-1, 1:], grid[1:, :-1], grid[1:, 1:]], axis=2)
