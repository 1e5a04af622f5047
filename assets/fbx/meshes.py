"""A geometry's faces and their layers, as the vertices of each submesh."""

import random
from functools import cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Mode, Vertices
from ..decoded.geometry import distinct_keys, linear
from ..decoded.polygons import split
from ..fault import malformed
from .objects import Object
from .records import Record

_MODES: tuple[Mode, ...] = ("points", "lines", "triangles")  # By the corners of a face.
NUMBER_BYTES = 4
_STEPS = np.float32(1 << 16)  # Exporters leave noise in normals and UVs. Those within a step may be merged.
_BY_POINT = (b"ByVertice", b"ByVertex", b"ByControlPoint")
_FIRST_SLOT, _NO_INDEX = np.array([0]), np.array([-1])
_FLIP_V, _TOP = np.array([1.0, -1.0]), np.array([0.0, 1.0])


class Layer(NamedTuple):
    """Normals, UVs, colours or tangents."""

    element: Record
    rows: Array  # The last is for corners that have none.
    by_corner: Array  # Any number past the end means that one.

    def at(self, corners: Array) -> Array:
        return self.rows.take(self.by_corner[corners], axis=0, mode="clip")


class Group(NamedTuple):
    """The faces that one draw call draws."""

    slot: int  # Among the materials of a node.
    mode: Mode
    faces: Array
    tri: int


class Polygons:
    """Its `points` may be moved until the first call for its vertices or their bytes."""

    def __init__(self, geometry: Object, unit: float) -> None:
        record = geometry.record
        self.where = f"the mesh `{geometry.name}`" if geometry.name else "a mesh"
        numbers = record.child(b"Vertices").array()
        self.points = numbers[: len(numbers) // 3 * 3].reshape(-1, 3) * np.float64(unit)
        written = record.child(b"PolygonVertexIndex").array().astype(np.int64)
        ends = written < 0  # The last corner of each face has its bits flipped.
        self.corners = np.maximum(written, ~written)
        ends[-1:] = True
        self._stops = ends.nonzero()[0] + 1
        self._sizes = self._stops.copy()
        self._sizes[1:] -= self._stops[:-1]
        self.is_used = np.zeros(len(self.points), bool)
        try:
            self.is_used[self.corners] = True
        except IndexError as error:
            cause = f"names vertex {self.corners.max():,}, and there are {len(self.points):,}"
            raise malformed(f"a face of {self.where} {cause}") from error

        self._normals = self._layers(record, b"Normal", b"Normals", b"NormalsIndex", (0, 0, 0))[:1]
        tangents = self._layers(record, b"Tangent", b"Tangents", b"TangentsIndex", (0, 0, 0))[:1]
        self._uvs = self._layers(record, b"UV", b"UV", b"UVIndex", (0, 0))
        self._colors = self._layers(record, b"Color", b"Colors", b"ColorIndex", (1, 1, 1, 1))
        self._converted = [*self._normals, *self._uvs[:2], *self._colors[:1]]
        self._left_out = [*tangents, *self._uvs[2:], *self._colors[1:]]
        self._known_keys: Array | None = None

        materials = record.child(b"LayerElementMaterial")
        self._slots = materials.child(b"Materials").array()[: len(self._sizes)].astype(np.int64)
        if materials.child(b"MappingInformationType").text() == b"AllSame":
            self._slots = self._slots[:1]
        self.slots = max(int(self._slots.max()), 0) + 1 if len(self._slots) else 1  # That its faces can tell apart.

    @property
    def held_bytes(self) -> int:
        """At most: each corner has a point, a key, and in each layer an index and a row."""
        return self.points.nbytes + len(self.corners) * (16 + 24 * (len(self._converted) + len(self._left_out)))

    @property
    def uv_sets(self) -> list[bytes]:
        return [layer.element.child(b"Name").text() for layer in self._uvs]

    @property
    def color_sets(self) -> int:
        return len(self._colors)

    def groups(self, materials: int) -> list[Group]:
        """On a node with that many materials. A face that names another takes the first."""
        if min(materials, self.slots) == 1 and self._sizes.min() >= 3:
            faces = len(self._sizes)
            return [Group(0, "triangles", np.arange(faces), len(self.corners) - 2 * faces)]
        slots = (self._slots if len(self._slots) else _FIRST_SLOT).take(np.arange(len(self._sizes)), mode="clip")
        slots[(slots < 0) | (slots >= materials)] = 0
        keys = slots * 3 + 3 - np.minimum(self._sizes, 3)
        groups = []
        for key in np.flatnonzero(np.bincount(keys)).tolist():
            faces, mode = np.flatnonzero(keys == key), _MODES[2 - key % 3]
            tri = int(self._sizes[faces].sum()) - 2 * len(faces) if mode == "triangles" else 0
            groups.append(Group(key // 3, mode, faces, tri))
        return groups

    def decoded_bytes(self, groups: list[Group], is_deformed: bool) -> int:
        """Of indexed geometry in 32-bit numbers."""
        keys = self._keys(is_deformed)
        for seed, layer in enumerate(self._left_out, 1 + len(self._converted)):
            keys = keys + _layer_hashes(layer, seed)
        width = 3 + sum(layer.rows.shape[1] for layer in (*self._converted, *self._left_out))
        numbers = 0
        for group in groups:
            used = keys if len(groups) == 1 else keys[self._corners_of(group.faces)]
            numbers += width * _count_distinct(used) + (3 * group.tri or len(used))
        return NUMBER_BYTES * numbers

    def vertices(self, group: Group, is_deformed: bool, shape_only: bool, all_uvs: bool) -> tuple[Vertices, Array]:
        """And the point that each vertex stands on."""
        corners = self._triangles(group.faces) if group.tri else self._corners_of(group.faces)
        if shape_only:
            used, indices = np.unique(self.corners[corners], return_inverse=True)
            return Vertices(self.where, group.mode, indices, self.points[used]), used
        keys, uv_sets = self._keys(is_deformed), self._uvs if all_uvs else self._uvs[:2]
        for seed, layer in enumerate(uv_sets[2:], 1 + len(self._converted)):
            keys = keys + _layer_hashes(layer, seed)
        firsts, indices = distinct_keys(keys[corners])
        corners = corners[firsts]
        used = self.corners[corners]
        vertices = Vertices(
            self.where,
            group.mode,
            indices,
            self.points.take(used, axis=0),
            self._normals[0].at(corners) if self._normals else None,
            [layer.at(corners) * _FLIP_V + _TOP for layer in uv_sets],
            linear(self._colors[0].at(corners)) if self._colors else None,
        )
        return vertices, used

    def _corners_of(self, faces: Array) -> Array:
        sizes = self._sizes[faces]
        return np.arange(sizes.sum()) + np.repeat(self._stops[faces] - np.cumsum(sizes), sizes)

    def _triangles(self, faces: Array) -> Array:
        """Their corners, in the order of the faces."""
        sizes = self._sizes[faces]
        if (sizes == sizes[0]).all():
            return self._split(faces, int(sizes[0])).ravel()
        firsts = np.cumsum(sizes - 2) - (sizes - 2)
        triangles = np.empty(((sizes - 2).sum(), 3), np.int64)
        for size in np.unique(sizes).tolist():
            rows = firsts[sizes == size, None] + np.arange(size - 2)
            triangles[rows.ravel()] = self._split(faces[sizes == size], size)
        return triangles.ravel()

    def _split(self, faces: Array, size: int) -> Array:
        corners = self._stops[faces, None] + np.arange(-size, 0)
        return corners if size == 3 else corners.ravel()[split(self.points.take(self.corners[corners], axis=0))]

    def _keys(self, is_deformed: bool) -> Array:
        """Equal for corners that can share a vertex. Two points in one place may part when they are deformed."""
        if self._known_keys is None:
            if is_deformed:
                keys = self.corners.astype(np.uint64) * _multipliers(0, 1)
            else:
                keys = _point_hashes(self.points)[self.corners]
            for seed, layer in enumerate(self._converted, 1):
                keys += _layer_hashes(layer, seed)
            self._known_keys = keys
        return self._known_keys

    def _layers(self, record: Record, kind: bytes, data: bytes, index: bytes, none: tuple[int, ...]) -> list[Layer]:
        layers = []
        elements = record.all(b"LayerElement" + kind)
        if len(elements) > 1:
            elements.sort(key=Record.number)
        for element in elements:
            numbers = element.child(data).array()
            if not (count := len(numbers) // len(none)):
                continue
            rows = np.empty((count + 1, len(none)), np.float32)
            rows[:-1], rows[-1] = numbers[: count * len(none)].reshape(count, -1), none
            by_corner = self._mapped(element.child(b"MappingInformationType").text())
            is_direct = element.child(b"ReferenceInformationType").text() == b"Direct"
            if not is_direct and len(indices := element.child(index).array()):
                by_corner = np.concatenate([indices, _NO_INDEX]).take(by_corner, mode="clip").astype(np.int64)
                by_corner[by_corner < 0] = count
            layers.append(Layer(element, rows, by_corner))
        return layers

    def _mapped(self, mapping: bytes) -> Array:
        """Which of a layer's entries each corner has."""
        if mapping in _BY_POINT:
            return self.corners
        if mapping == b"ByPolygon":
            return np.repeat(np.arange(len(self._sizes)), self._sizes)
        if mapping == b"AllSame":
            return np.zeros(len(self.corners), np.int64)
        return np.arange(len(self.corners))


def _count_distinct(keys: Array) -> int:
    ordered = np.sort(keys)
    return 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))


def _point_hashes(points: Array) -> Array:
    """64 bits for each row, which sort many times faster than the rows would. Hashes may be added up."""
    bits = np.add(points, 0.0, dtype=np.float32).view(np.uint32)  # The sum makes 0 of -0.
    bits ^= bits >> 16  # Round numbers differ only in their high bits, which a product would mostly lose.
    return bits @ _multipliers(0, 3)


def _layer_hashes(layer: Layer, seed: int) -> Array:
    """For each corner."""
    steps = np.rint(layer.rows * _STEPS).astype(np.int64).view(np.uint64)
    return (steps @ _multipliers(seed, steps.shape[1])).take(layer.by_corner, mode="clip")


@cache
def _multipliers(seed: int, width: int) -> Array:
    generator = random.Random(seed)
    return np.array([generator.getrandbits(64) | 1 for _ in range(width)], np.uint64)
