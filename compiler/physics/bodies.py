"""Which bodies and joints a scene has, in the order of the table's rows."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.spatial.transform import Rotation

from ...assets.arrays import Array
from ...geometry.matrices import square
from ...geometry.transforms import yawed
from ...mir.model import Node
from ...mir.ops import attr, ids_in
from ...scene.behaviour.check import Behaviour
from ...scene.behaviour.colliders import carriers
from ...scene.behaviour.graph import graph_of
from ...scene.behaviour.systems.physics import THINNEST, body_parts, ends_of, rest_length, thickness
from ...scene.colliders import placed, rest_frame
from ...scene.collision import Collision, Shape
from ...scene.model import Scene
from .colliders import hull, primitive, quaternion_of, rigid_frame, solid
from .world import Body, Collider, Form, Joint, Link, Motion

_CLEARANCE = 0.1  # Metres under a character, so that a body which carries it upward does not meet it.
_ALONG_X, _ABOUT_X = 0, 3
_LOCKED = {"fixed": 0b111111, "hinge": 0b110111, "slider": 0b111110, "ball": 0b000111}


class Member(NamedTuple):
    """An actor's record."""

    id: str
    copy: int  # 0 for an original.


class Held(NamedTuple):
    node: Node
    joint: Joint


@dataclass(frozen=True)
class Bodies:
    members: list[Member]  # Of the first bodies, which have rows, in the order of their records.
    still: list[str | None]  # The solid node of each of the rest.
    bodies: list[Body]
    joints: list[Held]  # In the order of the rows of their `node`.


_made = WeakKeyDictionary[Collision, tuple[set[str], Bodies]]()
_corners = WeakKeyDictionary[Collision, dict[str, int]]()


def bodies_of(scene: Scene, behaviour: Behaviour, collision: Collision) -> Bodies:
    """A build asks several times, and so does each edit of a script, which seldom changes what moves."""
    ends = {id for joint in behaviour.graph.all("joint") for id in ids_in(joint, "to")}
    movers = {*ends, *filter(None, carriers(scene).values())}
    if collision not in _made or _made[collision][0] != movers:
        _made[collision] = movers, _bodies(scene, behaviour, collision, ends, movers)
    return _made[collision][1]


def _bodies(scene: Scene, behaviour: Behaviour, collision: Collision, ends: set[str], movers: set[str]) -> Bodies:
    graph = behaviour.graph
    carried: dict[str, list[Array]] = {id: [] for id in ends}
    still: list[tuple[str | None, Collider]] = []
    for id, triangles in _pieces(collision):
        if not collision.loose.isdisjoint(graph.upward(id)):
            continue
        if carrier := next((each for each in graph.upward(id) if each in movers), None):
            carried.setdefault(carrier, []).append(triangles)
        else:
            still.append((id, _solid(scene, collision, id, triangles, np.eye(4))))
    frames = {id: _frame(scene, collision, id) for id in {*carried, *collision.loose, *collision.characters}}
    moving = {
        id: Body(Motion.FIXED, _carried(scene, collision, id, parts, frames[id])) for id, parts in carried.items()
    }
    moving |= {id: Body(Motion.KINEMATIC, _character(collision.shapes[id]), friction=0) for id in collision.characters}
    points = body_parts(graph, collision)
    for node in graph.all("rigid_body"):
        matter = {key: attr(node, key) for key in ("mass", "friction", "bounce", "drag", "spin_drag", "upright")}
        for id in ids_in(node, "node"):
            moving[id] = Body(Motion.DYNAMIC, _loose(scene, collision, id, points[id], frames[id]), **matter)

    members = list(_members(behaviour, moving))
    still.append((None, Collider(Form.NOTHING)))  # What a joint holds to, if it is the world.
    bodies = [*(moving[each.id] for each in members), *(Body(Motion.FIXED, collider) for _, collider in still)]
    numbers = {member: number for number, member in enumerate(members)}
    by_body: dict[str, list[Node]] = {}
    for node in graph.all("joint"):
        by_body.setdefault(node.attrs["node"], []).append(node)
    joints = [
        Held(
            node, _joint(scene, node, frames, numbers.get(Member(node.attrs.get("to", ""), copy), len(bodies) - 1), row)
        )
        for row, (id, copy) in enumerate(members)
        for node in by_body.get(id, ())
    ]
    return Bodies(members, [id for id, _ in still], bodies, joints)


def hull_corners(scene: Scene, collision: Collision) -> dict[str, int]:
    """For each rigid body, how many its hull has. A box or a round shape has none, and a flat one is refused."""
    if collision not in _corners:
        parts = body_parts(graph_of(scene.module), collision)
        parts = {id: points for id, points in parts.items() if len(points) and thickness(points) >= THINNEST}
        colliders = {id: _loose(scene, collision, id, parts[id], _frame(scene, collision, id)) for id in parts}
        _corners[collision] = {id: len(each.vertices) for id, each in colliders.items()}
    return _corners[collision]


def _members(behaviour: Behaviour, wanted: Mapping[str, object]) -> Iterator[Member]:
    graph = behaviour.graph
    for template, run in groupby((id for id in behaviour.cast if id in wanted), graph.template_over):
        ids, copies = list(run), attr(graph.templates[template], "copies") if template else 0
        yield from (Member(id, copy) for copy in range(1 + copies) for id in ids)


def _pieces(collision: Collision) -> Iterator[tuple[str, Array]]:
    solids = collision.solids.without_degenerates()
    starts = np.flatnonzero(np.diff(solids.bodies, prepend=-1))
    for start, triangles in zip(starts, np.split(solids.triangles, starts[1:]), strict=False):
        yield solids.names[int(solids.owners[start])], triangles


def _world(scene: Scene, id: str | None) -> Array:
    return square([scene.slots[scene.slot_of[id]].world])[0] if id else np.eye(4)


def _frame(scene: Scene, collision: Collision, id: str) -> Array:
    """A body's own space as the scene starts. A rigid body's leaves out a stated `rotation`, as its `turn` does."""
    if id not in collision.loose:
        return rigid_frame(_world(scene, id))
    node = scene.module.nodes[id]
    turned = square([yawed((0, 0, 0), node.attrs.get("yaw", 0), (1, 1, 1))])[0]
    frame = rigid_frame(_world(scene, node.attrs.get("parent")) @ turned)
    frame[:3, 3] = _world(scene, id)[:3, 3]
    return frame


def _solid(scene: Scene, collision: Collision, id: str, triangles: Array, frame: Array) -> Collider:
    back = np.linalg.inv(frame)
    if (shape := collision.shapes.get(id)) and shape.kind != "box":  # A ball would trip on its triangles.
        return primitive(shape, back @ rest_frame(scene, id)[0])
    return solid(placed(back, triangles))


def _carried(scene: Scene, collision: Collision, id: str, parts: list[Array], frame: Array) -> Collider:
    if not parts:
        return Collider(Form.NOTHING)
    triangles = np.concatenate(parts)
    return (
        _solid(scene, collision, id, triangles, frame)
        if len(parts) == 1
        else solid(placed(np.linalg.inv(frame), triangles))
    )


def _character(shape: Shape) -> Collider:
    height = 2 * shape.half[1]
    low = min(_CLEARANCE, height / 4)
    return Collider(Form.CYLINDER, (shape.disc, (height - low) / 2, 0), (0, (height + low) / 2, 0))


def _loose(scene: Scene, collision: Collision, id: str, points: Array, frame: Array) -> Collider:
    back, own = np.linalg.inv(frame), rest_frame(scene, id)[0]
    shape = collision.shapes.get(id)
    if shape and shape.kind == "box":
        shape = _rounded(scene.module.nodes[id], shape, placed(np.linalg.inv(own), points))
    return primitive(shape, back @ own) if shape else hull(placed(back, points))


def _rounded(node: Node, box: Shape, points: Array) -> Shape | None:
    """The true shape of a `shape.sphere` or a `shape.cylinder` that is not stretched, and has nothing sticking out."""
    away, (x, y, z) = points - box.centre, box.half
    if node.op == "shape.sphere" and np.allclose(np.linalg.norm(away, axis=1), y, rtol=0.01):
        return Shape("sphere", box.centre, np.zeros(3), ball=y)
    reach = np.linalg.norm(away[:, ::2], axis=1)
    if node.op == "shape.cylinder" and math.isclose(x, z, rel_tol=0.05) and reach.max() <= 1.01 * max(x, z):
        return Shape("cylinder", box.centre, np.array([0, y, 0]), disc=float(reach.max()))
    return None


def _joint(scene: Scene, node: Node, frames: Mapping[str, Array], first: int, second: int) -> Joint:
    """The first body is `to`, so limits and speeds are those of `node` against it."""
    kind, id, other = node.attrs["kind"], node.attrs["node"], node.attrs.get("to")
    own, end = np.eye(4), np.eye(4)
    own[:3, 3], end[:3, 3] = ends_of(scene, node)
    own[:3, :3] = Rotation.align_vectors([_world(scene, id)[:3, :3] @ attr(node, "axis")], [[1, 0, 0]])[0].as_matrix()
    link = {"rope": Link.ROPE, "spring": Link.SPRING}.get(kind, Link.AXES)
    if link == Link.AXES:
        end = own
    limits = node.attrs.get("limits")
    return Joint(
        link,
        first,
        second,
        _point_and_turn(np.linalg.solve(frames[other] if other else np.eye(4), end)),
        _point_and_turn(np.linalg.solve(frames[id], own)),
        locked=_LOCKED.get(kind, 0),
        axis=_ABOUT_X if kind == "hinge" else _ALONG_X,
        limits=limits and [each / unit_of(node) for each in limits],
        spring=(rest_length(scene, node), attr(node, "stiffness"), attr(node, "damping")),
        motor=node.attrs.get("motor", 0),
        collide=node.attrs.get("collide", link != Link.AXES),
    )


def unit_of(joint: Node) -> float:
    """Of its limits and its speed, how many make one of Rapier's."""
    return math.degrees(1) if joint.attrs["kind"] == "hinge" else 1


def _point_and_turn(frame: Array) -> list[float]:
    return [*(frame[:3, 3].round(6) + 0.0).tolist(), *quaternion_of(frame)]
