"""Closed solids as triangles that face outward, and a model that gathers them with their colours."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

Point = Sequence[float]
Triangles = np.ndarray  # Of shape (n, 3, 3).


def hull(points: Sequence[Point] | np.ndarray) -> Triangles:
    shell = ConvexHull(np.asarray(points, float))
    faces = shell.points[shell.simplices]
    normals = np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0])
    is_inward = (normals * shell.equations[:, :3]).sum(axis=1) < 0
    faces[is_inward] = faces[is_inward, ::-1]
    return faces


def between(low: Point, high: Point) -> Triangles:
    return hull([(x, y, z) for x in (low[0], high[0]) for y in (low[1], high[1]) for z in (low[2], high[2])])


def box(base: Point, size: Point, top: float = 1) -> Triangles:
    """It stands on `base`, and narrows to `top` times its width."""
    corners = [(x * wide, y, z * wide) for x in (-0.5, 0.5) for z in (-0.5, 0.5) for y, wide in ((0, 1), (1, top))]
    return hull(np.array(corners) * size + base)


def drum(base: Point, radius: float, height: float, top: float | None = None, sides: int = 8) -> Triangles:
    turns = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    rims = ((0, radius), (height, radius if top is None else top))
    return hull(np.array([(r * np.cos(turn), y, r * np.sin(turn)) for y, r in rims for turn in turns]) + base)


def ball(centre: Point, radii: Point | float, points: int = 26) -> Triangles:
    """Its corners lie on a Fibonacci spiral, which gives facets of about one size."""
    y, turns = np.linspace(-1, 1, points), np.arange(points) * np.pi * (3 - 5**0.5)
    around = np.sqrt(1 - y**2)
    return hull(np.column_stack((around * np.cos(turns), y, around * np.sin(turns))) * radii + centre)


def tile(low: Point, high: Point, y: float) -> Triangles:
    """A face that is seen from above. `low` and `high` are `[x, z]`."""
    a, b, c, d = (low[0], y, low[1]), (low[0], y, high[1]), (high[0], y, high[1]), (high[0], y, low[1])
    return np.array([(a, b, c), (a, c, d)], float)


def pane(x: float, y: float, width: float, height: float, z: float) -> Triangles:
    """A face that is seen from +Z, and stands on `x`, `y`."""
    left, right = x - width / 2, x + width / 2
    a, b, c, d = (left, y, z), (right, y, z), (right, y + height, z), (left, y + height, z)
    return np.array([(a, b, c), (a, c, d)], float)


def linear(colour: str) -> np.ndarray:
    return (np.array(list(bytes.fromhex(colour[1:]))) / 255) ** 2.2


@dataclass
class Bone:
    parent: str | None
    pivot: Point


@dataclass
class Faces:
    triangles: Triangles
    colours: np.ndarray  # Of each corner.
    bone: str | None
    glows: bool


@dataclass
class Model:
    faces: list[Faces] = field(default_factory=list)
    bones: dict[str, Bone] = field(default_factory=dict)  # Parents first.
    # By name: its seconds, and for each bone, evenly spaced keys of degrees about X, Y and Z, and metres up.
    clips: dict[str, tuple[float, dict[str, np.ndarray]]] = field(default_factory=dict)
    chance: np.random.Generator = field(default_factory=lambda: np.random.default_rng(1))
    _turn: np.ndarray = field(default_factory=lambda: np.eye(3))
    _origin: np.ndarray = field(default_factory=lambda: np.zeros(3))

    @contextmanager
    def at(self, origin: Point, yaw: float = 0, pitch: float = 0, roll: float = 0) -> Iterator[None]:
        before = self._turn, self._origin
        self._origin = self._origin + self._turn @ np.asarray(origin, float)
        self._turn = self._turn @ Rotation.from_euler("YXZ", (yaw, pitch, roll), degrees=True).as_matrix()
        yield
        self._turn, self._origin = before

    def add(
        self,
        triangles: Triangles,
        colour: str,
        bone: str | None = None,
        *,
        vary: float = 0,
        foot: float = 1,
        glows: bool = False,
    ) -> None:
        """Its brightness differs by up to `vary`, and falls to `foot` at its lowest, as if in a crease's shade."""
        heights = triangles[..., 1:2]
        shade = np.interp(heights, (heights.min(), heights.max() + 1e-9), (foot, 1))
        colours = linear(colour) * shade * (1 - self.chance.uniform(0, vary))
        self.faces.append(Faces(triangles @ self._turn.T + self._origin, colours, bone, glows))
