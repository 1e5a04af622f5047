"""A scene's solids and shapes as the tables of the library's frames.py and faces.py."""

import math
from collections import Counter
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...assets.arrays import Array
from ...engine.pack.bytecode import ONE
from ...geometry.box_tree import box_tree
from ...report.words import listed
from ...scene.behaviour.check import Behaviour
from ...scene.behaviour.colliders import carriers
from ...scene.behaviour.rules import TOO_LARGE
from ...scene.colliders import placed, rest_frame
from ...scene.collision import Collision, Shape
from ...scene.model import Scene

MOST_FACES = 20_000  # Each takes 44 of memory's million words.
FACE_WORDS, FRAME_WORDS, BODY_WORDS, SHAPE_WORDS = 14, 27, 8, 21
_LONGEST_EDGE = 64.0  # So that the product of two is a `fixed`.


class Baked(NamedTuple):
    faces: Array
    branches: Array
    still_branches: int
    owners: list[str | None]  # The actor that each face is in, by its `owner`.
    shapes: dict[str, list[int]]  # The row of each body. The moving solids come first.
    moving: dict[str, int]  # Those, with how many faces each has.


# The last of each, with the actors that it was for. An edit to a script rarely changes those.
_BAKED = WeakKeyDictionary[Collision, tuple[tuple[str, ...], Baked]]()


def baked_solids(scene: Scene, behaviour: Behaviour) -> Baked:
    """Raises `InputError` if there are too many triangles."""
    if scene.collision is None:
        return _baked(scene, behaviour)
    if scene.collision not in _BAKED or _BAKED[scene.collision][0] != behaviour.cast:
        _BAKED[scene.collision] = behaviour.cast, _baked(scene, behaviour)
    return _BAKED[scene.collision][1]


def _baked(scene: Scene, behaviour: Behaviour) -> Baked:
    collision, carrier_of = scene.collision, carriers(scene)
    owners: dict[str | None, int] = {None: 0}
    parts: dict[str | None, list[Array]] = {None: [np.zeros((0, FACE_WORDS), int)]}
    counts = Counter[str]()
    for id, triangles in collision.triangles_by_node().items() if collision else ():
        if carrier := carrier_of[id]:
            triangles = placed(np.linalg.inv(rest_frame(scene, carrier)[0]), triangles)
        faces = _faces(_shortened(triangles), owners.setdefault(behaviour.actor_over(id), len(owners)))
        parts.setdefault(carrier, []).append(faces)
        counts[id] = len(faces)
    if counts.total() > MOST_FACES:
        raise _too_many(scene, counts)

    groups = {carrier: np.concatenate(each) for carrier, each in parts.items()}
    branches, spans, first_face, first_branch = [], {}, 0, 0
    for carrier, faces in groups.items():
        corners = faces[:, :9].reshape(-1, 3, 3)
        tree = box_tree(corners.min(axis=1), corners.max(axis=1))
        leaves = np.where(tree.items < 0, -1, tree.items + first_face)
        branches.append(np.column_stack([tree.lows, tree.highs, tree.next + first_branch, leaves]))
        spans[carrier] = first_branch, first_branch + len(leaves)
        first_face, first_branch = first_face + len(faces), first_branch + len(leaves)
    moving = {id: len(faces) for id, faces in groups.items() if id and len(faces)}
    sensing = [*collision.characters, *sorted(collision.triggers | collision.loose)] if collision else []
    shapes = {
        id: _shape_row(
            scene,
            id,
            collision.shapes.get(id) if collision and id in sensing else None,
            groups[id][:, :9].reshape(-1, 3) / ONE if id in moving else np.zeros((0, 3)),
            spans.get(id, (0, 0)),
        )
        for id in dict.fromkeys([*moving, *sensing])
        if id in moving or (collision and id in collision.shapes)
    }
    faces = np.concatenate(list(groups.values()))
    return Baked(faces, np.concatenate(branches), spans[None][1], list(owners), shapes, moving)


def words(numbers: object) -> Array:
    return np.rint(np.asarray(numbers, float) * ONE).astype(np.int64)


def faces_of_box(width: float, height: float, depth: float) -> int:
    """How many of `MOST_FACES` a box takes. Four of its triangles lie across each axis."""
    sides = (width, height), (height, depth), (depth, width)
    if max(math.hypot(a, b) for a, b in sides) <= _LONGEST_EDGE:
        return 12
    return 4 * len(_shortened(np.array([[(0, 0, 0), (a, 0, 0), (0, b, 0)] for a, b in sides], float)))


def _shortened(triangles: Array) -> Array:
    """Halves the longest edge until none is too long, or there are too many triangles to go on."""
    done = []
    while len(triangles) and len(triangles) <= MOST_FACES:
        lengths = np.linalg.norm(np.roll(triangles, -1, axis=1) - triangles, axis=2)
        is_long = lengths.max(axis=1) > _LONGEST_EDGE
        done.append(triangles[~is_long])
        turned = (lengths[is_long].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(triangles[is_long], turned[:, :, None], axis=1).transpose(1, 0, 2)
        middle = (a + b) / 2
        triangles = np.concatenate([np.stack([a, middle, c], axis=1), np.stack([middle, b, c], axis=1)])
    return np.concatenate([*done, triangles])


def _faces(triangles: Array, owner: int) -> Array:
    """Without those that are only lines, and those that are there twice."""
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    twice_areas = np.linalg.norm(normals, axis=1)
    longest = np.linalg.norm(np.roll(triangles, -1, axis=1) - triangles, axis=2).max(axis=1, initial=0)
    kept = twice_areas > 1e-5 * longest
    corners, normals = words(triangles[kept]), normals[kept] / twice_areas[kept, None]
    order = np.lexsort((corners[:, :, 2], corners[:, :, 0], corners[:, :, 1]))
    corners = np.take_along_axis(corners, order[:, :, None], axis=1).reshape(-1, 9)
    corners, firsts = np.unique(corners, axis=0, return_index=True)
    normals = words(normals[firsts] * np.where(normals[firsts, 1:2] < 0, -1, 1))
    return np.column_stack([corners, normals, np.full(len(corners), owner), np.zeros(len(corners), int)])


def _shape_row(scene: Scene, id: str, shape: Shape | None, corners: Array, branches: tuple[int, int]) -> list[int]:
    own = shape or Shape("box", np.zeros(3), np.zeros(3))
    if shape:
        reach = own.half + own.ball + np.array([own.disc, 0, own.disc])
        corners = np.vstack([corners, own.centre - reach, own.centre + reach])
    low, high = corners.min(axis=0), corners.max(axis=0)
    is_upright = bool(scene.collision and id in scene.collision.characters)
    scale = np.ones(3) if is_upright else rest_frame(scene, id)[1]
    sizes = words([*own.centre, *own.half, own.disc, own.ball, *(low + high) / 2, *(high - low) / 2, *scale])
    return [*sizes.tolist(), int(shape is not None), int(is_upright), *branches]


def _too_many(scene: Scene, counts: Counter[str]) -> Exception:
    largest = counts.most_common(3)
    message = f"{scene.module.name} has at least {counts.total():,} solid triangles, and may have {MOST_FACES:,}"
    names = listed([f"`{id}` ({count:,})" for id, count in largest])
    advice = f"Give the largest a collider with a `shape`, or with `kind=none`: {names}."
    return TOO_LARGE.error(scene.module.place(largest[0][0]), message, subjects=[largest[0][0]], help=advice)
