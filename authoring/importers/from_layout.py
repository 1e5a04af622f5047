"""A layout as nodes: its rooms, groups and placements as they were typed, and a plain building around them.

Floors, walls and stairs are built-in shapes, each in its room's own space. With no ceilings, one can see in.
"""

import math
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from ...assets.formats import MODEL_SUFFIXES
from ...checkers.layout.house import House, house_of
from ...checkers.layout.plane import Point2, Segment, Shape, between, points_of
from ...checkers.layout.rooms import Room
from ...checkers.layout.rules import SINGULAR_TRANSFORM
from ...checkers.layout.stairs import Flight, Rib, area_of
from ...checkers.layout.surfaces import SLIVER, floors_of, walls_of
from ...mir.model import Name
from ...project.conversion import Notes
from ...project.rules import LEFT_OUT
from ...scene.formats import is_scene
from ...scene.layout import world_matrices
from ...specs.layout import UNITS, Layout, Placement
from .draft import Draft
from .transforms import Attrs, angle, as_typed, exact, from_matrix

_UNIT_NAMES = {metres: Name(name) for name, metres in UNITS.items()}
_MATERIALS: dict[str, Attrs] = {
    "floor": {"color": (0.36, 0.26, 0.17)},
    "wall": {"color": (0.75, 0.73, 0.68)},
    "stairs": {"color": (0.25, 0.17, 0.1)},
    "box": {"color": (0.25, 0.34, 0.45)},
}
WALL = 0.02  # A layout's walls have no thickness, and a thicker one would swallow what hangs on it.
_MOST_STEPS = 200
_FINEST_CURVE = 0.005
_MOST_STRIPS = 256


def layout_draft(layout: Layout, digest: str, folder: Path, notes: Notes) -> Draft:
    draft = Draft(layout.path, digest, folder)
    ids: dict[str | None, str] = dict(zip(layout.nodes, draft.begin(layout.name, list(layout.nodes)), strict=True))
    materials: dict[str, Name] = {}

    def material(kind: str) -> Name:
        if kind not in materials:
            materials[kind] = draft.add_new(f"m_{kind}", "material.pbr", None, _MATERIALS[kind])
        return materials[kind]

    for name, node in layout.nodes.items():
        op, attrs = "group", {}
        if isinstance(node, Placement):
            if node.asset and (node.asset.suffix.lower() in MODEL_SUFFIXES or is_scene(node.asset)):
                op, attrs = "mesh.static", {"asset": draft.path_to(node.asset), "units": _UNIT_NAMES[node.unit]}
            elif node.size:
                op, attrs = "shape.box", {"size": tuple(map(exact, node.size)), "material": material("box")}
            if node.asset and op != "mesh.static":
                notes.add(LEFT_OUT, "their format cannot be read, so these lost their assets", name)
        draft.add(ids[name], op, ids.get(node.parent), attrs | as_typed(node.transform), name)

    matrices = world_matrices(layout)
    for room in layout.rooms:
        matrix = matrices[room.name]
        if matrix[5] > 0 and not abs(matrix[0] * matrix[10] - matrix[2] * matrix[8]) > 1e-18:
            message = f"the transform of `{room.name}` flattens it, and cannot be inverted"
            raise SINGULAR_TRANSFORM.error(room.place, message, subjects=[room.name])
    for room, kind, op, attrs in pieces_of(house_of(layout, matrices)):
        draft.add_new(f"{ids[room]}_{kind}", op, ids[room], attrs | {"material": material(kind)})
    return draft


class Patch(NamedTuple):
    """`across` turns toward `onward` as +X does toward +Z."""

    middle: Point2
    across: Point2
    onward: Point2


class Piece(NamedTuple):
    room: str
    kind: str
    op: str
    attrs: Attrs


def pieces_of(house: House) -> Iterator[Piece]:
    for flight in house.flights.values():
        yield from (Piece(flight.rooms[0].name, "stairs", *shape) for shape in _flight(flight))
    walls = walls_of(house, with_windows=True)
    for room, floors in floors_of(house).items():
        for floor in (floor for floor in floors if floor.area):
            yield from (Piece(room.name, "floor", *plane) for plane in _level_planes(room, floor, room.y))
        yield from (Piece(room.name, "wall", "shape.box", _box(room, *panel)) for panel in walls[room])


def _level_planes(room: Room, area: Shape, y: float, faces_up: bool = True) -> Iterator[tuple[str, Attrs]]:
    local = shapely.transform(area, lambda points: np.array([room.local(at) for at in points]))
    for middle, across, onward in patches(local):
        patch = Patch(middle, across, onward) if faces_up else Patch(middle, onward, across)
        yield "shape.plane", _plane(patch, (y - room.y) / room.matrix[5])


def _flight(flight: Flight) -> Iterator[tuple[str, Attrs]]:
    room = flight.rooms[0]
    for section in flight.sections:
        foot, head = section.ribs[0], section.ribs[-1]
        if flight.is_straight:
            foot, head = map(Rib, flight.edges, (foot.y, head.y))
        if len(section.ribs) == 2 and _is_straight(foot, head):
            is_smooth = flight.spec.is_ramp or head.y - room.y < SLIVER
            yield from [_slope(room, foot, head)] if is_smooth else _steps(room, foot, head, max(1, section.steps))
            continue
        # A box cannot taper, so this is a top with thin sides. A spiral's steps hang in the air.
        tread = shapely.simplify(area_of(section.ribs), _FINEST_CURVE)
        bottom = foot.y if flight.spec.spiral else room.y
        yield from _level_planes(room, tread, head.y)
        if flight.spec.spiral:
            yield from _level_planes(room, tread, bottom, faces_up=False)
        if head.y - bottom > SLIVER and not flight.spec.is_ramp:
            yield from (("shape.box", _box(room, side, bottom, head.y)) for side in pairwise(points_of(tread)))


def _is_straight(foot: Rib, head: Rib) -> bool:
    """A winder's two edges meet at one end."""
    return min(map(math.dist, foot.ends, head.ends)) > SLIVER


def _slope(room: Room, foot: Rib, head: Rib) -> tuple[str, Attrs]:
    corners = [room.local(end) for end in (*foot.ends, *head.ends)]
    across, onward = (_minus(corners[far], corners[0]) for far in (1, 2))
    if across[0] * onward[1] < across[1] * onward[0]:  # Or it would face down.
        across = -across[0], -across[1]
    patch = Patch(between(corners[0], corners[3]), across, onward)
    return "shape.plane", _plane(patch, (foot.y - room.y) / room.matrix[5], (head.y - foot.y) / room.matrix[5])


def _steps(room: Room, foot: Rib, head: Rib, steps: int) -> Iterator[tuple[str, Attrs]]:
    steps = min(steps, _MOST_STEPS)
    for step in range(steps):
        near, middle, far = (foot.toward(head, (step + share) / steps) for share in (0, 0.5, 1))
        tread = math.dist(room.local(near.middle), room.local(far.middle))
        yield "shape.box", _box(room, middle.ends, room.y, far.y, tread)


def _box(room: Room, line: Segment, bottom: float, top: float, thickness: float = WALL) -> Attrs:
    start, end = (room.local(point) for point in line)
    (x, z), (run_x, run_z), stretch = between(start, end), _minus(end, start), room.matrix[5]
    return {
        "size": _rounded(math.hypot(run_x, run_z), (top - bottom) / stretch, thickness),
        "position": _rounded(x, (bottom - room.y) / stretch, z),
        "yaw": angle(round(math.degrees(math.atan2(-run_z, run_x)), 4) % 180),
    }


def _plane(patch: Patch, base: float, rise: float = 0.0) -> Attrs:
    (x, z), (ax, az), (bx, bz) = patch
    width, depth = math.hypot(ax, az), math.hypot(bx, rise, bz)
    ax, az, bx, by, bz = ax / width, az / width, bx / depth, rise / depth, bz / depth
    up = (-by * az, bz * ax - bx * az, by * ax)
    ux, uy, uz = (part / math.hypot(*up) for part in up)
    x, y, z = _rounded(x, base + rise / 2, z)
    return {"size": _rounded(width, depth), **from_matrix((ax, ux, bx, x, 0, uy, by, y, az, uz, bz, z))}


def _minus(point: Point2, origin: Point2) -> Point2:
    return point[0] - origin[0], point[1] - origin[1]


def _rounded(*metres: float) -> tuple[float, ...]:
    return tuple(exact(round(length, 5)) for length in metres)


def patches(floor: Shape) -> Iterator[Patch]:
    """MIR has planes but no polygons: rectangles where its sides run along the axes, and triangles elsewhere."""
    left, near, right, far = floor.bounds
    cuts = np.unique(shapely.get_coordinates(floor)[:, 0].round(6)).tolist()
    rest = []
    for low, high in pairwise(cuts if len(cuts) <= _MOST_STRIPS else (left, right)):
        for piece in shapely.get_parts(shapely.intersection(floor, shapely.box(low, near, high, far))):
            x0, z0, x1, z1 = piece.bounds
            if piece.area <= SLIVER * max(x1 - x0, z1 - z0) or not piece.area:
                continue
            if (x1 - x0) * (z1 - z0) - piece.area < SLIVER * max(x1 - x0, z1 - z0):
                yield Patch(((x0 + x1) / 2, (z0 + z1) / 2), (x1 - x0, 0.0), (0.0, z1 - z0))
            else:
                rest.append(piece)
    if rest:
        slanted = shapely.simplify(shapely.union_all(rest), SLIVER)
        for triangle in shapely.get_parts(shapely.orient_polygons(shapely.constrained_delaunay_triangles(slanted))):
            if triangle.area > SLIVER**2:
                yield from _in_triangle(shapely.get_coordinates(triangle)[:3])


def _in_triangle(corners: np.ndarray) -> Iterator[Patch]:
    """One from each corner to the middles of the sides. They overlap, which one plain colour does not show."""
    for turn in range(3):
        corner, second, third = np.roll(corners, turn, axis=0)
        across, onward = (second - corner) / 2, (third - corner) / 2
        yield Patch(*(tuple(point.tolist()) for point in (corner + (across + onward) / 2, across, onward)))
