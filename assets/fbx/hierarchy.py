"""FBX's nodes as plain ones, each with one matrix under its parent's.

Pivots, geometric transforms and the ways of inheriting scale are folded into that matrix. Where a clip could not then
move a node by position, rotation and scale alone, a helper node takes a share. Helpers are numbered last.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...geometry.transforms import Matrix
from ..arrays import Array
from ..decoded.geometry import FURTHEST
from ..fault import malformed, out_of_range
from ..model import Node
from .objects import Object, Objects
from .transforms import (
    ALONG_OWN_AXES,
    COMPENSATED,
    MOVERS,
    ONES,
    ORDINARY,
    SCALING,
    Transform,
    affine,
    geometric,
    is_uniform,
    metres_per_unit,
    to_y_up,
)

# An FBX light shines along -y, and a camera looks along +x. Ours both face -z.
_FACING = {
    b"Light": np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]]),
    b"Camera": np.array([[0.0, 0, -1, 0], [0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1]]),
}
_IDENTITY = np.eye(4)
_UNSCALED = np.ones((1, 3))


class Poses(NamedTuple):
    """Each has a row for each time, or one row for them all."""

    position: Array
    turn: Array  # (n, 3, 3)
    scale: Array


class Scales(NamedTuple):
    taken: Array  # From its ancestors, along its own axes.
    whole: Array  # That, times its own.


class Holding(NamedTuple):
    """A mesh, light or camera, and the node that holds it."""

    held: Object
    node: Node
    world: Array
    geometric: Array  # From its space to that of the file's node.


@dataclass(eq=False)
class Placement:
    """One of the file's nodes."""

    source: Object
    parent: "Placement | None"
    number: int
    node: Node
    inherits: int
    frame: Array  # Our node's space, within that of the file's node.
    world: Array  # Of the file's node.
    children: list[Node]  # Those of `node`.
    is_scaled: bool = False  # Whether a clip may change its `Scales.whole`,
    moves: bool = False  # or its matrix.
    helper: int | None = None  # The number of a node above it, which undoes its parent's scale.

    @cached_property
    def is_uneven(self) -> bool:
        """Whether it ever has different scales along its axes."""
        above = self
        while not _has_uneven_scale(above.source):
            if above.inherits == ORDINARY or not above.parent:
                return False
            above = above.parent
        return True


class Hierarchy:
    def __init__(self, objects: Objects) -> None:
        self.unit = metres_per_unit(objects.settings)
        self.placements: dict[Object, Placement] = {}  # Parents first.
        self.holdings: list[tuple[Placement, Holding]] = []
        self.top: list[Node] = []
        self.rest: dict[Placement, Scales] = {}
        self._axes = to_y_up(objects.settings)
        order = in_order(objects)
        self.nodes = [Node(source.name) for source in order]
        if order:
            own = Transform(list(order), self.unit)
            matrices = affine(own.rotation * own.scale[:, None], own.position)
            for (source, parent), matrix, scale in zip(order.items(), matrices, own.scale[:, None], strict=True):
                self._place(self._add(source, self.placements[parent] if parent else None), matrix, scale)

    def poses(self, each: Placement, own: Transform, scales: Mapping[Placement, Scales]) -> dict[int, Poses]:
        """By number, of a node that moves and of its helper. `scales` has its own and its parent's."""
        position, turn, scale = own.position, own.rotation, scales[each].whole
        above = self._into(each.parent)
        if each.helper is not None:
            assert each.parent
            undoing = Poses(position, _IDENTITY[None, :3, :3], _inverse(scales[each.parent].whole))
            inner = Poses(np.zeros((1, 3)), turn, scale)
            return {each.helper: _within(above, undoing), each.number: _framed(inner, each.frame)}
        if each.parent and each.inherits != ORDINARY:
            scale = scale * _inverse(scales[each.parent].whole)
        return {each.number: _within(above, _framed(Poses(position, turn, scale), each.frame))}

    def _into(self, parent: Placement | None) -> Array:
        """From the space of the file's node to that of ours."""
        if parent is None:
            return self._axes
        return _IDENTITY if parent.frame is _IDENTITY else np.linalg.inv(parent.frame)

    def _add(self, source: Object, parent: Placement | None) -> Placement:
        number = len(self.placements)
        inherits = int(source.number(b"InheritType", ORDINARY))
        if not parent or inherits not in (ALONG_OWN_AXES, COMPENSATED):
            inherits = ORDINARY
        each = Placement(source, parent, number, self.nodes[number], inherits, _IDENTITY, _IDENTITY, [])
        each.node.children = each.children
        self.placements[source] = each
        follows_scale = parent is not None and inherits != ORDINARY and parent.is_scaled
        animated = _animated(source)
        each.is_scaled = follows_scale or SCALING in animated
        each.moves = follows_scale or bool(animated)
        return each

    def _place(self, each: Placement, local: Array, scale: Array) -> None:
        """`local` is from its own properties, as if it inherited scale in the ordinary way."""
        parent, undoing, inner = each.parent, None, local
        self.rest[each] = scales_of(each, scale, self.rest)
        if parent and each.inherits != ORDINARY:
            undoing = affine(np.diag(_inverse(self.rest[parent].whole)[0])[None], local[None, :3, 3])[0]
            inner = affine(local[None, :3, :3] * self.rest[each].taken, np.zeros((1, 3)))[0]
            local = undoing.dot(inner)
        each.world = (parent.world if parent else self._axes).dot(local)
        self._hold(each)

        siblings = parent.children if parent else self.top
        if parent and undoing is not None and each.moves and parent.is_uneven:
            each.helper = len(self.nodes)
            self.nodes.append(
                Node(f"{each.source.name} unscaled", as_matrix(self._into(parent) @ undoing), [each.node])
            )
            siblings.append(self.nodes[-1])
            local = inner
        else:
            siblings.append(each.node)
            local = self._into(parent).dot(local)
        each.node.matrix = as_matrix(local.dot(each.frame))
        if (pivot := self._pivot(each)) is not None:
            each.node.pivot = as_matrix(local @ pivot), as_matrix(np.linalg.inv(pivot) @ each.frame)

    def _pivot(self, each: Placement) -> Array | None:
        """Within the file's node, unless our node stands there. A light or a camera is moved where it stands."""
        source = each.source
        point = source.vector(b"RotationPivot")
        if any(point) and _can_move_to_pivot(source):
            return affine(_IDENTITY[None, :3, :3], np.array([point]) * self.unit)[0]
        return _IDENTITY if each.frame is not _IDENTITY and source.attached(b"Geometry", b"Mesh") else None

    def _hold(self, each: Placement) -> None:
        held = each.source.attached(b"Geometry", b"Mesh")
        held += [attribute for attribute in each.source.attached(b"NodeAttribute") if attribute.kind in _FACING]
        offset = geometric(each.source, self.unit) if held else None
        for index, source in enumerate(held):
            frame = _FACING.get(source.kind, _IDENTITY)
            if offset is not None:
                frame = offset @ frame
            if index == 0 and (offset is None or _folds(each, offset)):
                each.frame, node = frame, each.node
            else:
                node = Node(f"{each.source.name} {source.kind.decode().lower()}", as_matrix(self._into(each) @ frame))
                each.children.append(node)
                self.nodes.append(node)
            self.holdings.append((each, Holding(source, node, each.world.dot(frame), frame)))


def scales_of(each: Placement, own: Array, known: Mapping[Placement, Scales]) -> Scales:
    """`known` has its parent's."""
    if not each.parent or each.inherits == ORDINARY:
        return Scales(_UNSCALED, own)
    above = known[each.parent]
    taken = above.whole if each.inherits == ALONG_OWN_AXES else above.taken
    return Scales(taken, taken * own)


def as_matrix(array: Array) -> Matrix:
    numbers = (array[:3] + 0.0).ravel().tolist()
    if not sum(map(abs, numbers)) < FURTHEST:
        raise out_of_range()
    return tuple(numbers)


def in_order(objects: Objects) -> dict[Object, Object | None]:
    """Each node and its parent, depth first. A node that is connected to no parent is at the top, after the others."""
    nodes, parents = objects.of_type(b"Model"), {}
    for node in nodes:
        owners = [owner for owner, slot in node.owners if owner.type in (b"Model", b"Scene") and not slot]
        parents[node] = owners[0] if owners else None
    # Old exporters list the viewports' own cameras too.
    loose = [node for node in nodes if not parents[node] and not node.kind.startswith(b"Camera")]
    order: dict[Object, Object | None] = {}
    waiting = [node for node in objects.scene.attached(b"Model") if parents[node] is objects.scene]
    waiting = [*waiting, *loose][::-1]
    while waiting:
        if (node := waiting.pop()) not in order:
            order[node] = None if parents[node] is objects.scene else parents[node]
            waiting += [child for child in reversed(node.attached(b"Model")) if parents[child] is node]
    for node in nodes:
        if node not in order and (parent := parents[node]) and parents.get(parent):
            raise malformed(f"the parents of its node `{node.name}` form a loop")
    return order


def _animated(node: Object) -> set[bytes]:
    """Which properties of its transform some clip sets."""
    return {slot for source, slot in node.links if slot in MOVERS and source.type == b"AnimationCurveNode"}


def _has_uneven_scale(node: Object) -> bool:
    rest = node.vector(SCALING, ONES)
    for curves, slot in node.links:
        if slot == SCALING:
            keys = {axis: curve.record.child(b"KeyValueFloat").array() for curve, axis in curves.links}
            axes = [keys.get(b"d|" + axis, curves.numbers(b"d|" + axis)) for axis in (b"X", b"Y", b"Z")]
            axes = [values if len(values) else [still] for values, still in zip(axes, rest, strict=True)]
            rows = np.stack(axes, axis=1) if len(set(map(len, axes))) == 1 else np.concatenate(axes)
            if not is_uniform(rows):
                return True
    return not is_uniform(np.array(rest))


def _folds(each: Placement, offset: Array) -> bool:
    """Whether a geometric transform can be part of a node's matrix, and be undone in those of its children."""
    scale = np.linalg.norm(offset[:3, :3], axis=0)
    children = each.source.attached(b"Model")
    if not each.moves and not any(map(_animated, children)):
        return not children or bool(scale.min() > 1e-9)
    is_turned = not np.allclose(offset[:3, :3], np.eye(3) * scale[0])
    return bool(scale[0] > 1e-9) and is_uniform(scale) and not (is_turned and each.is_uneven)


def _can_move_to_pivot(node: Object) -> bool:
    """Whether it has one pivot, and all that it holds can be shifted to make up for it. Godot's importer asks that."""
    apart = np.abs(np.subtract(node.vector(b"RotationPivot"), node.vector(b"ScalingPivot"))).sum()
    if apart > 1e-3 or node.attached(b"NodeAttribute"):
        return False
    return not any(len(mesh.owners) > 1 or mesh.attached(b"Deformer", b"Skin") for mesh in node.attached(b"Geometry"))


def _inverse(scales: Array) -> Array:
    """No matrix under a scale of 0 can undo it."""
    return 1 / np.where(scales, scales, 1)


def _similarity(matrix: Array) -> tuple[Array, float]:
    """The rotation and the uniform scale of a matrix that has no other. A mirror has a negative scale."""
    scale = float(np.cbrt(np.linalg.det(matrix[:3, :3])))
    return matrix[:3, :3] / scale, scale


def _within(outer: Array, poses: Poses) -> Poses:
    if outer is _IDENTITY:
        return poses
    turn, scale = _similarity(outer)
    return Poses(poses.position @ outer[:3, :3].T + outer[:3, 3], turn @ poses.turn, poses.scale * scale)


def _framed(poses: Poses, frame: Array) -> Poses:
    """Exact if the poses' scale is uniform, or the frame only swaps axes."""
    if frame is _IDENTITY:
        return poses
    turn, scale = _similarity(frame)
    position = poses.position + (poses.turn @ (poses.scale * frame[:3, 3])[:, :, None])[:, :, 0]
    return Poses(position, poses.turn @ turn, poses.scale @ turn**2 * scale)
