"""What stands where at one moment, and the viewpoint, whose matrices follow OpenGL's conventions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..kernel.indices import Index

_DEPTH_RANGE = 4000  # Of far over near, which 24 bits of depth resolve well.
_SIDES = np.hstack([np.vstack([np.eye(3), -np.eye(3)]), np.ones((6, 1))])  # The planes around clip space.
_BOTH_WAYS = np.hstack([-np.eye(4, 3), np.eye(4, 3), -np.eye(4)[:, 3:]])  # From (normal, d) to (-normal, normal, -d).

Vector = Sequence[float]  # For one vector, plain arithmetic is many times as quick as NumPy's.


@dataclass(frozen=True, eq=False)
class Camera:
    matrix: np.ndarray  # (3, 4), to world space. It looks along its -Z, and its scale plays no part.
    fov: float | None  # Vertical, in degrees.
    height: float | None = None  # In place of `fov`, if it is orthographic.
    near: float | None = None
    far: float | None = None
    min_aspect: float | None = None  # A narrower frame shows as much across as one of this shape.


class View:
    def __init__(self, view: np.ndarray, projection: np.ndarray, near: float, far: float) -> None:
        """`view` is (4, 4), from world space."""
        self.view, self.projection, self.near, self.far = view, projection, near, far
        self.matrix = projection.dot(view)  # For small matrices, `dot` takes half as long as `@`.

    @cached_property
    def inverse(self) -> np.ndarray:
        """Of `matrix`, if it has no jitter. Its two parts are each quicker to undo than `np.linalg.inv` is to call."""
        (x, *_), (_, y, *_), (_, _, a, b), (_, _, c, d) = self.projection.tolist()
        scale = 1 / (a * d - b * c)
        unproject = 1 / x, 0, 0, 0, 0, 1 / y, 0, 0, 0, 0, d * scale, -b * scale, 0, 0, -c * scale, a * scale
        *axes, shift = zip(*self.view[:3].tolist(), strict=True)
        to_world = [*(each for axis in axes for each in (*axis, -dot(axis, shift))), 0, 0, 0, 1]
        first, second = np.array([to_world, unproject], float).reshape(2, 4, 4)
        return first.dot(second)

    @cached_property
    def eye(self) -> np.ndarray:
        """Homogeneous, so that `eye[:3] - eye[3] * point` leads toward it. An orthographic one is at infinity."""
        if self.projection[3, 3]:
            return np.append(self.view[2, :3], 0.0)
        return np.array([*self.to_world((0, 0, 0)), 1.0])

    @cached_property
    def planes(self) -> np.ndarray:
        """(6, 4), of length 1 and facing in."""
        planes = _SIDES.dot(self.matrix)
        return planes / np.hypot.reduce(planes[:, :3], axis=1, keepdims=True)

    @cached_property
    def box_test(self) -> tuple[np.ndarray, np.ndarray]:
        """Weights and limits: a box of a snapshot has a corner inside every plane if `weights @ box >= limits`."""
        # The corner that is farthest along a plane's normal takes the high side where the normal is positive.
        signed = _SIDES.dot(self.matrix).dot(_BOTH_WAYS).astype(np.float32)
        return np.maximum(signed[:, :6], 0), signed[:, 6:]

    def to_world(self, point: Vector) -> Vector:
        *axes, (x, y, z) = self.view[:3].T.tolist()
        offset = point[0] - x, point[1] - y, point[2] - z
        return [dot(axis, offset) for axis in axes]

    def is_like(self, other: "View") -> bool:
        return self.view.tobytes() == other.view.tobytes() and self.projection.tobytes() == other.projection.tobytes()


def view_of(camera: Camera, aspect: float, bounds: np.ndarray) -> View:
    """Where the camera does not say, its depth is fitted to `bounds`."""
    _, up, (x, y, z), eye = camera.matrix.T.tolist()
    view = looking_along(eye, (-x, -y, -z), up)
    depth, reach = depth_of(view, bounds)
    far = camera.far or max(1.05 * (depth + reach), 2 * (camera.near or 0), 1e-6)
    near = camera.near or min(max(0.9 * (depth - reach), far / _DEPTH_RANGE), far / 2)
    taller = max(1, (camera.min_aspect or 0) / aspect)
    if camera.fov is None:
        height = (camera.height or 1) * taller
        return View(view, orthographic(height * aspect, height, near, far), near, far)
    projection = perspective(camera.fov, aspect, near, far)
    if taller > 1:
        projection[:2] /= taller
    return View(view, projection, near, far)


def depth_of(view: np.ndarray, bounds: np.ndarray) -> tuple[float, float]:
    """Of a box's middle, and how far the box reaches before and behind that."""
    (x, y, z, shift), (low, high) = view[2].tolist(), bounds.tolist()
    back, sizes = (x, y, z), (abs(x), abs(y), abs(z))
    return -shift - (dot(back, low) + dot(back, high)) / 2, (dot(sizes, high) - dot(sizes, low)) / 2


def looking_along(eye: Vector, forward: Vector, up: Vector = (0, 1, 0)) -> np.ndarray:
    back = _divided(forward, -(math.hypot(*forward) or 1))
    right = _cross(up, back)
    if math.hypot(*right) <= 1e-6 * math.hypot(*up):
        right = _cross((0, 0, -1), back) if back[0] or back[1] else (1.0, 0.0, 0.0)
    right = _divided(right, math.hypot(*right))
    up = _cross(back, right)
    rows = *right, -dot(right, eye), *up, -dot(up, eye), *back, -dot(back, eye), 0.0, 0.0, 0.0, 1.0
    return np.array(rows).reshape(4, 4)


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def _divided(a: Vector, by: float) -> Vector:
    return a[0] / by, a[1] / by, a[2] / by


def perspective(fov: float, aspect: float, near: float, far: float) -> np.ndarray:
    zoom, depth = 1 / math.tan(math.radians(fov) / 2), near - far
    rows = [[zoom / aspect, 0, 0, 0], [0, zoom, 0, 0], [0, 0, (far + near) / depth, 2 * far * near / depth]]
    return np.array([*rows, [0, 0, -1, 0]], float)


def orthographic(width: float, height: float, near: float, far: float) -> np.ndarray:
    depth = near - far
    return np.array(
        [[2 / width, 0, 0, 0], [0, 2 / height, 0, 0], [0, 0, 2 / depth, (far + near) / depth], [0, 0, 0, 1]]
    )


@dataclass(frozen=True, eq=False)
class Quads:
    """The sprites and glyphs that show. It is the same object for as long as they look the same."""

    rows: np.ndarray  # Of `QUAD`: those in the world, and then those on the screen.
    origins: np.ndarray  # (3, rows): where each one's node stands, so that a text is sorted as one.
    first_on_screen: int
    bounds: np.ndarray | None  # Around those in the world.

    def in_world(self, view: View) -> np.ndarray:
        """From far to near. Equals keep their order."""
        (a, b, c), (x, y, z) = view.view[2, :3], self.origins[:, : self.first_on_screen].astype(float)
        return self.rows.take((a * x + b * y + c * z).argsort(kind="stable"))

    def on_screen(self) -> np.ndarray:
        return self.rows.take(self.first_on_screen + self.origins[2, self.first_on_screen :].argsort(kind="stable"))


@dataclass(frozen=True, eq=False)
class Particles:
    """Those that live. It is the same object for as long as they look the same."""

    rows: np.ndarray  # Of `PARTICLE`, as they were made.

    def in_order(self, view: View, adds: bool) -> np.ndarray:
        """Those that add light, or else those that cover: from far to near, by where they were born."""
        rows = self.rows.compress(self.rows["adds"] == adds)
        if adds:
            return rows
        (a, b, c), (x, y, z) = view.view[2, :3], rows["matrix"][:, :, 3].T.astype(float)
        return rows.take((a * x + b * y + c * z).argsort(kind="stable"))


class Motion(NamedTuple):
    """How a snapshot's matrices differ from those before them."""

    since: np.ndarray  # The object that those were. Its numbers have been overwritten.
    draws: Index  # Rising. It is the same object for as long as the same ones move.
    boxes: np.ndarray | None  # Those that they had. They are not kept for thousands.


class Snapshot(NamedTuple):
    """Its arrays last only until something next moves. `matrices` is another object whenever any has changed."""

    camera: Camera
    bounds: np.ndarray  # (2, 3): around all that is drawn, perhaps loosely.
    draws: np.ndarray  # Rows of `DRAW`. It is the same object for as long as it holds the same rows.
    matrices: np.ndarray  # (draws, 3, 4) float32, to world space.
    boxes: np.ndarray  # (6, draws): the low corner negated and then the high one, so a union is a maximum.
    mirrored: np.ndarray  # Of each draw. It is the same object for as long as it is the same.
    joints: np.ndarray  # (n, 3, 4) float32, from bind pose to world space. A draw's `joints` is its first row here.
    lights: np.ndarray  # Rows of `LIGHT`, with `direction` in world space.
    light_positions: np.ndarray  # (lights, 3)
    quads: Quads | None = None  # If the scene has sprites or text.
    motion: Motion | None = None  # None if `draws` is new.
    # By material, those of each that behaviour can change. It is another object when any has changed, as is that one.
    parameters: Mapping[int, np.ndarray] | None = None
    particles: Particles | None = None
