"""Small closed and open surfaces, as arrays of triangles and as files."""

import numpy as np

from support.models import Model

_QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def box(size=(1, 1, 1), low=(-0.5, 0, -0.5)):
    corners = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)]) * size + np.array(low, float)
    return corners[[each for a, b, c, d in _QUADS for each in ((a, b, c), (a, c, d))]]


def grid(points):
    """From (rows, columns, 3)."""
    a, b, c, d = points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]
    return np.stack([np.stack([a, b, c], 2), np.stack([a, c, d], 2)], 2).reshape(-1, 3, 3)


def ring(segments=24, sides=12):
    u, v = np.meshgrid(*(2 * np.pi / n * (np.arange(n + 1) % n) for n in (segments, sides)))
    reach = 1 + 0.4 * np.cos(v)
    return grid(np.stack([reach * np.cos(u), 0.4 + 0.4 * np.sin(v), reach * np.sin(u)], -1))


def turned(triangles, which=slice(None)):
    triangles = triangles.copy()
    triangles[which] = triangles[which][:, ::-1]
    return triangles


def normals(triangles):
    facing = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    return facing / np.linalg.norm(facing, axis=1, keepdims=True)


def volume(triangles):
    return float(np.linalg.det(triangles).sum() / 6)


def glb(triangles, with_normals=False):
    """With three vertices of its own for each triangle."""
    built = Model()
    built.root(mesh=built.mesh([*map(tuple, triangles.reshape(-1, 3).tolist())]))
    if with_normals:
        rows = [*map(tuple, normals(triangles).repeat(3, axis=0).tolist())]
        built.json["meshes"][0]["primitives"][0]["attributes"]["NORMAL"] = built.accessor(rows)
    return built.glb()


def obj(triangles):
    vertices = (f"v {x} {y} {z}\n" for x, y, z in triangles.reshape(-1, 3).tolist())
    return "".join([*vertices, *(f"f {n + 1} {n + 2} {n + 3}\n" for n in range(0, 3 * len(triangles), 3))])
