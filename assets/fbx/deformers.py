"""Skins and blend shapes."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..decoded.geometry import finite
from ..fault import malformed
from .hierarchy import Hierarchy, Placement
from .meshes import NUMBER_BYTES, Polygons
from .objects import Object, Objects, reached
from .records import Record, decoded

_STORED = (b"Indexes", b"Weights", b"BlendWeights", b"Transform", b"Vertices", b"Normals", b"FullWeights")
_MOST_INFLUENCES = 8  # On one vertex. More than four are passed on, so that the loss of the fifth is told.


class Cluster(NamedTuple):
    """The points that one joint moves."""

    joint: Placement
    points: Array
    weights: Array
    to_joint: Array  # From the space of the mesh's node, when it was bound.


class Weights:
    """A skin. A point that no joint moves stays with its node, which is then one more joint."""

    def __init__(self, skin: Object, polygons: Polygons, hierarchy: Hierarchy, world: Array) -> None:
        self.is_dual_quaternion = skin.record.child(b"SkinningType").text() in (b"DualQuaternion", b"Blend")
        self.clusters: list[Cluster] = []
        self._totals = np.zeros(len(polygons.points))
        for cluster in skin.attached(b"Deformer"):
            if joint := next(filter(None, map(hierarchy.placements.get, cluster.attached(b"Model"))), None):
                points, weights = _indexed(cluster.record, b"Weights", 1, len(polygons.points))
                pulls = np.isfinite(weights[:, 0]) & (weights[:, 0] > 0)
                to_joint = _bind_matrix(cluster, hierarchy.unit)
                if to_joint is None:  # It is bound as it stands.
                    to_joint = np.linalg.pinv(finite(joint.world)) @ world
                self.clusters.append(Cluster(joint, points[pulls], weights[pulls, 0], to_joint))
                np.add.at(self._totals, points[pulls], weights[pulls, 0])
        self.has_loose_points = bool((polygons.is_used & (self._totals == 0)).any())

    def posed(self, points: Array, geometric: Array, world: Array) -> Array:
        """In the model's space, with the joints at rest."""
        posed = np.where(self._totals[:, None] == 0, _moved(points, world), 0)
        for joint, which, weights, to_joint in self.clusters:
            pull = _moved(points[which], joint.world @ to_joint @ geometric) * (weights / self._totals[which])[:, None]
            np.add.at(posed, which, pull)
        return posed

    def inverse_binds(self, geometric: Array) -> Array:
        matrices = [np.linalg.pinv(each.joint.frame) @ each.to_joint @ geometric for each in self.clusters]
        return finite(np.array([*matrices, np.eye(4)] if self.has_loose_points else matrices))

    @cached_property
    def by_point(self) -> tuple[Array, Array]:
        """Joints and weights, with a row for each point and the strongest first."""
        points = np.concatenate([each.points for each in self.clusters])
        weights = np.concatenate([each.weights for each in self.clusters]) / self._totals[points]
        joints = np.repeat(np.arange(len(self.clusters)), [len(each.points) for each in self.clusters])
        order = np.lexsort((-weights, points))
        ranks = np.arange(len(order)) - np.searchsorted(points[order], points[order])
        order, ranks = order[ranks < _MOST_INFLUENCES], ranks[ranks < _MOST_INFLUENCES]
        shape = len(self._totals), 4 if ranks.max(initial=0) < 4 else _MOST_INFLUENCES
        joint_table, weight_table = np.zeros(shape, np.int64), np.zeros(shape)
        joint_table[points[order], ranks], weight_table[points[order], ranks] = joints[order], weights[order]
        joint_table[self._totals == 0, 0], weight_table[self._totals == 0, 0] = len(self.clusters), 1
        return joint_table, weight_table / weight_table.sum(axis=1, keepdims=True)


def first_skin(geometry: Object, polygons: Polygons, hierarchy: Hierarchy, world: Array) -> Weights | None:
    """The first that has a joint. `world` is that of the mesh's node."""
    for skin in geometry.attached(b"Deformer", b"Skin"):
        if (weights := Weights(skin, polygons, hierarchy, world)).clusters:
            return weights
    return None


def _moved(points: Array, matrix: Array) -> Array:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


class BlendShape(NamedTuple):
    """One shape of a channel."""

    record: Record
    name: str
    owner: Object  # Its channel, or in an old file the geometry,
    slot: bytes  # and the property that drives it.
    percent: float  # That property's default.
    stops: Array = np.zeros(0)  # Where the channel reaches each of its shapes,
    number: int = 0  # which one this is,
    among: int = 1  # and how many there are.
    mask: Array | float = 1  # Blender's vertex group: a factor for each point that it lists.

    def weight(self, percent: float) -> float:
        return float(_shares(self.stops, self.among, percent)[self.number]) if percent else 0.0

    def offsets(self, name: bytes, points: int) -> tuple[Array, Array]:
        """The points that it moves, and their `Vertices` or `Normals`."""
        return _indexed(self.record, name, 3, points, self.mask)


def apply_blend_shapes(geometry: Object, polygons: Polygons, unit: float) -> bool:
    """Moves the points by each shape's default weight. Tells whether there is any shape."""
    shapes = list(blend_shapes(geometry))
    for shape in shapes:
        if weight := shape.weight(shape.percent):
            points, offsets = shape.offsets(b"Vertices", len(polygons.points))
            polygons.points[points] += finite(offsets * weight * unit)
    return bool(shapes)


def blend_shapes(geometry: Object) -> Iterator[BlendShape]:
    for record in geometry.record.all(b"Shape"):  # Until version 7200, they are inside the geometry.
        yield BlendShape(record, decoded(record.text()), geometry, record.text(), geometry.number(record.text()))
    for deformer in geometry.attached(b"Deformer", b"BlendShape"):
        for channel in deformer.attached(b"Deformer"):
            shapes, fulls = channel.attached(b"Geometry"), channel.record.child(b"FullWeights")
            percent = channel.number(b"DeformPercent", channel.record.child(b"DeformPercent").number())
            for number, each in enumerate(shapes):
                name = each.name if len(shapes) > 1 else channel.name or each.name
                shape = BlendShape(each.record, name, channel, b"DeformPercent", percent)
                if len(shapes) == 1 and 1 < fulls.count() == each.record.child(b"Indexes").count():
                    yield shape._replace(mask=fulls.array()[:, None] / 100)
                else:
                    yield shape._replace(stops=fulls.array(), number=number, among=len(shapes))


def motion_bytes(objects: Objects, geometries: list[Object]) -> int:
    """Of skin weights, blend shapes and animation keys."""
    owners = [each.record for each in reached(geometries, b"Deformer", b"Geometry") if each.kind != b"Mesh"]
    owners += [shape for geometry in geometries for shape in geometry.record.all(b"Shape")]
    numbers = sum(field.count() for owner in owners for field in owner.children if field.name in _STORED)
    numbers += sum(2 * curve.record.child(b"KeyTime").count() for curve in objects.of_type(b"AnimationCurve"))
    return NUMBER_BYTES * numbers


def _shares(fulls: Array, shapes: int, percent: float) -> Array:
    """A channel passes through its shapes in turn, from none at 0, and carries on past the last."""
    stops = np.append(fulls if len(fulls) == shapes else np.linspace(0, 100, shapes + 1)[1:], 0)
    order = np.argsort(stops)
    after = int(np.searchsorted(stops[order], percent).clip(1, shapes))
    low, high = order[after - 1], order[after]
    shares = np.zeros(shapes + 1)
    shares[high] = (percent - stops[low]) / (stops[high] - stops[low] or 100)
    shares[low] = 1 - shares[high]
    return shares[:-1]


def _indexed(owner: Record, name: bytes, width: int, points: int, factor: Array | float = 1) -> tuple[Array, Array]:
    """The points that it lists and the mesh has, and a row of values for each."""
    indices, values = owner.child(b"Indexes").array().astype(np.int64), owner.child(name).array().astype(np.float64)
    if len(values) != width * len(indices):
        raise malformed(f"a skin or blend shape has {len(values):,} `{name.decode()}` for {len(indices):,} vertices")
    known = (indices >= 0) & (indices < points)
    return indices[known], (values.reshape(-1, width) * factor)[known]


def _bind_matrix(cluster: Object, unit: float) -> Array | None:
    numbers = cluster.record.child(b"Transform").array()
    if len(numbers) != 16:
        return None
    matrix = numbers.reshape(4, 4).T.astype(np.float64)
    matrix[:3, 3] *= unit
    matrix[3] = 0, 0, 0, 1
    return matrix
