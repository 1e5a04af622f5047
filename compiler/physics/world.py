"""A world as the words that driver.wat builds it from: a head, bodies, joints, and then their geometry."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from ...assets.arrays import Array
from ...scene.behaviour.language.scope import RATE

ROW_WORDS = 38  # Of the table that a player copies in and out.
UNTURNED = (0.0, 0.0, 0.0, 1.0)
Quaternion = Sequence[float]

_HEAD = np.dtype([("bodies", "<i4"), ("rows", "<i4"), ("joints", "<i4"), ("dt", "<f4")])
_BODY = np.dtype(
    [
        *(("motion", "<i4"), ("form", "<i4"), ("half", "<f4", 3), ("centre", "<f4", 3), ("turn", "<f4", 4)),
        *((name, "<f4") for name in ("mass", "friction", "bounce", "drag", "spin_drag")),
        *(("upright", "<i4"), ("vertices", "<i4", 2), ("indices", "<i4", 2)),
    ]
)
_JOINT = np.dtype(
    [
        ("handle", "<f8"),
        *((name, "<i4") for name in ("link", "first", "second", "locked", "axis", "collide")),
        *(("first_frame", "<f4", 7), ("second_frame", "<f4", 7), ("limits", "<f4", 2), ("spring", "<f4", 4)),
        *(("motor", "<f4"), ("is_limited", "<i4")),
    ]
)


class Motion(IntEnum):
    DYNAMIC = 0
    FIXED = 1
    KINEMATIC = 2


class Form(IntEnum):
    NOTHING = 0
    BOX = 1
    SPHERE = 2
    CAPSULE = 3
    CYLINDER = 4
    HULL = 5
    MESH = 6


class Link(IntEnum):
    AXES = 0
    ROPE = 1
    SPRING = 2


@dataclass(frozen=True, eq=False)
class Collider:
    """In the space of its body. A round one has its radius and half its straight height in `half`."""

    form: Form
    half: Sequence[float] = (0.01, 0.01, 0.01)
    centre: Sequence[float] = (0, 0, 0)
    turn: Quaternion = UNTURNED
    vertices: Array = field(default_factory=lambda: np.zeros((0, 3)))
    indices: Array = field(default_factory=lambda: np.zeros((0, 3), int))


@dataclass(frozen=True)
class Body:
    motion: Motion
    collider: Collider
    mass: float = 0
    friction: float = 10  # The most that a rigid body may have, so that its own decides.
    bounce: float = 0
    drag: float = 0
    spin_drag: float = 0
    upright: bool = False


@dataclass(frozen=True)
class Joint:
    """A frame is a point and a quaternion in the space of its body, with the joint's axis as X."""

    link: Link
    first: int
    second: int
    first_frame: Sequence[float]
    second_frame: Sequence[float]
    locked: int  # A bit for each of Rapier's axes: along X, Y and Z, and then about them.
    axis: int  # The one that has the limits and the motor.
    limits: Sequence[float] | None
    spring: Sequence[float]  # Its length, stiffness and damping.
    motor: float
    collide: bool


def world_words(bodies: Sequence[Body], rows: int, joints: Sequence[Joint]) -> Array:
    """The first `rows` bodies have a row each in the table."""
    geometry = bytearray()
    start = _HEAD.itemsize + len(bodies) * _BODY.itemsize + len(joints) * _JOINT.itemsize
    places: dict[Collider, tuple[object, ...]] = {}  # The copies of a template share theirs.

    def stored(array: Array, dtype: str) -> tuple[int, int]:
        offset = start + len(geometry)
        geometry.extend(array.astype(dtype).tobytes())
        return offset, array.size

    body_rows = []
    for body in bodies:
        if (shape := body.collider) not in places:
            places[shape] = stored(shape.vertices, "<f4"), stored(shape.indices, "<u4")
        matter = body.mass, body.friction, body.bounce, body.drag, body.spin_drag, body.upright
        body_rows.append((body.motion, shape.form, shape.half, shape.centre, shape.turn, *matter, *places[shape]))
    head = np.array((len(bodies), rows, len(joints), 1 / RATE), _HEAD)
    parts = head, np.array(body_rows, _BODY), np.array(list(map(_joint_row, joints)), _JOINT)
    return np.frombuffer(b"".join(part.tobytes() for part in parts) + geometry, "<i4")


def _joint_row(joint: Joint) -> tuple[object, ...]:
    numbers = joint.link, joint.first, joint.second, joint.locked, joint.axis, joint.collide
    frames = joint.first_frame, joint.second_frame
    return 0, *numbers, *frames, joint.limits or (0, 0), (*joint.spring, 0), joint.motor, joint.limits is not None
