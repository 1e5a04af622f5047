"""A layout in world space, with its placements as solid things."""

import hashlib
import math
from collections import namedtuple
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, product
from pathlib import Path

import numpy as np
import shapely

from ...geometry.transforms import Box, Matrix
from ...report.diagnostic import Diagnostic, InputError
from ...scene.layout import world_matrices
from ...specs.layout import Layout, Node, Placement, SlotSpec
from ...specs.layout_rules import Rules
from .house import House, house_of
from .plane import HAIR, Piece, Point2, Point3, Shape, hulls, placed, union
from .rooms import Room
from .rules import BAD_GEOMETRY, SINGULAR_TRANSFORM

_CORNERS = list(product((0, 1), repeat=3))
_EDGES = [(a, b) for a, b in combinations(range(8), 2) if (a ^ b).bit_count() == 1]
_QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
_FACES = [triangle for a, b, c, d in _QUADS for triangle in ((a, b, c), (a, c, d))]
FLOOR_COVERING = 0.05  # A rug this high is in nothing's way.
_FARTHEST = 2e6  # Metres. Past this, float64 no longer holds the tolerances.
# What a layout uses of an agent. Stored hashes cover its `repr`.
_HashedAgent = namedtuple("Agent", "radius height step eye")


@dataclass(eq=False)
class AssetMesh:
    """An asset's triangles in metres. It is sliced once for all the placements that stand at one height."""

    triangles: np.ndarray
    coarseness: float = 0  # The largest grid cell that has stood in for a slice of it.
    _slices: dict[tuple[float, float], list[np.ndarray]] = field(default_factory=dict)

    @cached_property
    def box(self) -> Box:
        return tuple(self.triangles.min((0, 1)).tolist()), tuple(self.triangles.max((0, 1)).tolist())

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.triangles.astype("<f8").tobytes()).hexdigest()

    def slice(self, low: float, high: float) -> list[np.ndarray]:
        band = (
            -math.inf if low < self.box[0][1] else round(low, 9),
            math.inf if high > self.box[1][1] else round(high, 9),
        )
        if band not in self._slices:
            self._slices[band] = self.slice_of(self.triangles, *band)
        return self._slices[band]

    def slice_of(self, triangles: np.ndarray, low: float, high: float) -> list[np.ndarray]:
        """Of its triangles, in any pose."""
        from ...geometry.meshes.overlap import TooTangled
        from ...geometry.meshes.slicing import coarse_pieces, slice_pieces

        try:
            return slice_pieces(triangles, low, high)
        except TooTangled:
            pieces, cell = coarse_pieces(triangles, low, high)
            self.coarseness = max(self.coarseness, cell)
            return pieces


@dataclass(eq=False)
class Body:
    spec: Placement
    name: str
    matrix: Matrix
    box: Box  # In its own coordinates.
    model: AssetMesh | None  # None if the box is its shape.
    bottom: float
    top: float
    is_upright: bool

    @cached_property
    def corners(self) -> list[Point3]:
        """Of its box."""
        return [placed(self.matrix, self.box[i][0], self.box[j][1], self.box[k][2]) for i, j, k in _CORNERS]

    @property
    def footprint(self) -> Piece:
        """Of its box."""
        if not self.is_upright:
            return [(x, z) for x, _, z in self.corners]
        (x0, _, z0), (x1, _, z1) = self.box
        a, _, c, d, _, _, _, _, i, _, k, m = self.matrix
        return [(a * x + c * z + d, i * x + k * z + m) for x, z in ((x0, z0), (x1, z0), (x1, z1), (x0, z1))]

    @property
    def centre(self) -> Point3:
        return placed(self.matrix, *((low + high) / 2 for low, high in zip(*self.box, strict=True)))

    @property
    def front(self) -> Point2:
        return self.matrix[2], self.matrix[10]

    @cached_property
    def triangles(self) -> np.ndarray:
        rows = np.array(self.matrix).reshape(3, 4)
        moved = self.model.triangles @ rows[:, :3].T + rows[:, 3] if self.model else np.array(self.corners)[_FACES]
        return moved if np.linalg.det(rows[:, :3]) > 0 else moved[:, ::-1]

    @cached_property
    def outline(self) -> Shape:
        return self.shape(-math.inf, math.inf)

    def shape(self, low: float, high: float) -> Shape:
        pieces = hulls(self.pieces(low, high))
        return pieces[0] if len(pieces) == 1 else union(pieces)

    def pieces(self, low: float, high: float) -> list[Piece]:
        """What lies strictly between two heights, in plan."""
        if self.top <= low + HAIR or self.bottom >= high - HAIR:
            return []
        if self.model is None:
            return [self.footprint if self.is_upright else self._box_between(low, high)]
        if not self.is_upright:
            return [piece.tolist() for piece in self.model.slice_of(self.triangles, low, high)]
        rows = np.array(self.matrix).reshape(3, 4)
        band = sorted((height - rows[1, 3]) / rows[1, 1] for height in (low, high))
        return [(piece @ rows[::2, :3:2].T + rows[::2, 3]).tolist() for piece in self.model.slice(*band)]

    def _box_between(self, low: float, high: float) -> Piece:
        points = [(x, z) for x, y, z in self.corners if low <= y <= high]
        for (x0, y0, z0), (x1, y1, z1) in ((self.corners[a], self.corners[b]) for a, b in _EDGES):
            parts = [(y - y0) / (y1 - y0) for y in (low, high) if min(y0, y1) < y < max(y0, y1)]
            points += [(x0 + (x1 - x0) * part, z0 + (z1 - z0) * part) for part in parts]
        return points


def body_of(spec: Placement, matrix: Matrix, model: AssetMesh | None) -> Body:
    x, y, z = spec.size or (0, 0, 0)
    box = model.box if model else ((-x / 2, 0, -z / 2), (x / 2, y, z / 2))
    is_upright = abs(matrix[1]) + abs(matrix[4]) + abs(matrix[6]) + abs(matrix[9]) < 1e-12
    heights = matrix[7] + matrix[5] * box[0][1], matrix[7] + matrix[5] * box[1][1]
    body = Body(spec, spec.name, matrix, box, model, min(heights), max(heights), is_upright)
    if not is_upright:
        body.bottom, body.top = float(body.triangles[..., 1].min()), float(body.triangles[..., 1].max())
    return body


@dataclass(frozen=True)
class World:
    layout: Layout
    house: House
    matrices: Mapping[str, Matrix]
    bodies: Mapping[str, Body]

    def lineage(self, name: str | None) -> Iterator[Node]:
        """A node, and then its ancestors."""
        while name is not None:
            yield (node := self.layout.nodes[name])
            name = node.parent

    def room_of(self, body: Body) -> Room:
        """The nearest room among its ancestors, else the one that it stands in or nearest to."""
        if name := self._homes[body.name]:
            return self.house.rooms[name]
        x, y, z = body.centre
        at = shapely.Point(x, z)

        def remoteness(room: Room) -> tuple[float, float, float]:
            return at.distance(room.floor) + max(0, room.y - y, y - room.ceiling), -room.y, room.floor.area

        return min(self.house.rooms_near(at, 1) or self.house.rooms.values(), key=remoteness)

    def zone_of(self, body: Body) -> str | None:
        return next((node.zone for node in self.lineage(body.name) if node.zone), None)

    @property
    def entrance(self) -> str | None:
        """The door or point at which routes to slots start."""
        return self.layout.entry or next((door.name for door in self.house.outside_doors), None)

    def is_obstacle(self, body: Body) -> bool:
        """Whether it is solid, and more than a floor covering."""
        if body.top - body.bottom > FLOOR_COVERING + 1e-6:
            return body.spec.solid
        return body.spec.solid and body.top - self.room_of(body).y > FLOOR_COVERING + 1e-6

    def may_overlap(self, one: Body, other: Body) -> bool:
        pairs = ((a, b) for a, b in ((one, other), (other, one)) if a.spec.overlaps)
        return any(
            node.name in a.spec.overlaps and (node.name == b.name or not isinstance(node, Placement))
            for a, b in pairs
            for node in self.lineage(b.name)
        )

    def bodies_near(self, shape: Shape, distance: float = 0) -> list[Body]:
        """Those whose boxes are."""
        return [self.listed[index] for index in sorted(self.tree.query(shape, "dwithin", distance).tolist())]

    @cached_property
    def listed(self) -> list[Body]:
        return list(self.bodies.values())

    @cached_property
    def footprints(self) -> Shape:
        return hulls([body.footprint for body in self.listed])

    @cached_property
    def tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.footprints)

    @cached_property
    def _homes(self) -> dict[str | None, str | None]:
        homes: dict[str | None, str | None] = {None: None}
        for name, node in self.layout.nodes.items():
            homes[name] = name if name in self.house.rooms else homes[node.parent]
        return homes

    def rearranged(self, layout: Layout) -> "World":
        """The same house and models, for a layout in which only furniture has moved."""
        matrices = world_matrices(layout)
        bodies = {
            spec.name: old if matrices[spec.name] == old.matrix else body_of(spec, matrices[spec.name], old.model)
            for spec, old in zip(layout.placements, self.listed, strict=True)
        }
        return replace(self, layout=layout, matrices=matrices, bodies=bodies)

    def digest(self, rules: Rules) -> str:
        """Of the geometry in world space, the assets and the rules, and not of how they were spelled."""
        agent = _HashedAgent(*(getattr(rules.agent, key) for key in _HashedAgent._fields))
        house, digest = self.house, hashlib.sha256(repr(replace(rules, name="", agent=agent)).encode())

        def add(*parts: object) -> None:
            figures = (np.round(np.array(part, float), 7) + 0.0 for part in parts[1:])
            digest.update(repr((parts[0], *(figure.tolist() for figure in figures))).encode())

        for room in house.rooms.values():
            add(room.name, room.edges, house.walls[room], room.y, room.ceiling)
        for part in (*house.doors.values(), *house.windows.values()):
            add((part.name, part.spec.swing, part.spec.hinge), part.edge, part.bottom, part.top, part.spec.clearance)
        for flight in house.flights.values():
            add((flight.name, flight.spec.is_ramp, flight.spec.steps), flight.edges, flight.rise, flight.well)
            if not flight.is_straight:
                add(flight.spec.winders, [rib.ends for rib in flight.ribs], [rib.y for rib in flight.ribs])
        for name, (room, at) in house.points.items():
            add(name, at, room.y)
        for name, (room, area) in house.zones.items():
            add(name, shapely.get_coordinates(area), room.y)
        shapes = [
            (b.name, b.spec.solid, b.model and b.model.digest, *map(_slot_shape, b.spec.slots)) for b in self.listed
        ]
        add(shapes, [body.matrix for body in self.listed], [body.box for body in self.listed])
        return digest.hexdigest()


def _slot_shape(slot: SlotSpec) -> tuple[object, ...]:
    return slot.name, slot.foot, slot.tolerance, slot.area, slot.side, slot.facing, slot.touch, slot.reach


def world_of(layout: Layout, triangles_of: Callable[[Path], np.ndarray]) -> World:
    matrices = world_matrices(layout)
    if faults := list(_bad_transforms(layout, matrices)):
        raise InputError(*faults)
    models: dict[tuple[Path, float], AssetMesh] = {}
    bodies = {}
    for spec in layout.placements:
        key = (spec.asset, spec.unit) if spec.asset and not spec.size else None
        try:
            if key and key not in models:
                models[key] = AssetMesh(triangles_of(key[0]) * key[1])
            bodies[spec.name] = body_of(spec, matrices[spec.name], models[key] if key else None)
        except InputError as error:
            faults += [replace(fault, _place=spec.table.place("asset")) for fault in error.diagnostics]
    try:
        house = house_of(layout, matrices)
    except InputError as error:
        raise InputError(*error.diagnostics, *faults) from None
    if faults:
        raise InputError(*faults)
    return World(layout, house, matrices, bodies)


def _bad_transforms(layout: Layout, matrices: Mapping[str, Matrix]) -> Iterator[Diagnostic]:
    bad: set[str | None] = set()
    for name, node in layout.nodes.items():
        a, b, c, _, e, f, g, _, i, j, k, _ = matrix = matrices[name]
        volume = a * (f * k - g * j) - b * (e * k - g * i) + c * (e * j - f * i)
        is_flat = not abs(volume) > 1e-9 * math.hypot(a, e, i) * math.hypot(b, f, j) * math.hypot(c, g, k) + 1e-30
        is_far = not max(map(abs, matrix)) < _FARTHEST
        if node.parent not in bad and is_far:
            yield BAD_GEOMETRY.at(node.place, f"`{name}` is moved or scaled past 2,000 km", subjects=[name])
        elif node.parent not in bad and is_flat:
            key = next((key for key in ("matrix", "scale") if key in node.table), None)
            message = f"the transform of `{name}` flattens it, and cannot be inverted"
            yield SINGULAR_TRANSFORM.at(node.table.key_place(key) if key else node.place, message, subjects=[name])
        if is_far or is_flat or node.parent in bad:
            bad.add(name)
