"""A layout as a level's geometry: its floors, walls and stairs, and a box for each placement that has only a `size`."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
import shapely

from ...assets.arrays import Array
from ...assets.colliders import box, made_of
from ...assets.model import Draw, Model, Node
from ...scene.layout import world_matrices
from ...specs.layout import Layout
from ..layout.house import house_of
from ..layout.plane import Shape, points_of
from ..layout.stairs import Flight, area_of
from ..layout.surfaces import Panel, floors_of, walls_of


def built(model: Model, layout: Layout) -> Model:
    """Walls have no thickness, and windows are glazed. A room's only ceiling is the floor above it."""
    nodes = [replace(model.root)]
    for node in nodes:
        node.children = [replace(child) for child in node.children]
        nodes += node.children
        if node.bounds and not node.model:
            low, high = np.array(node.bounds)
            node.draws = [Draw(box((high - low).tolist(), ((low + high) / 2).tolist()))]
    house, added = house_of(layout, world_matrices(layout)), []
    walls = walls_of(house, with_windows=False)
    for room, floors in floors_of(house).items():
        added.append(_node(f"{room.name}_floor", [_flat(floor, room.y) for floor in floors]))
        added.append(_node(f"{room.name}_wall", [_upright(panel) for panel in walls[room]]))
    added += [_node(flight.name, list(_flight(flight))) for flight in house.flights.values()]
    nodes[0].children = [*nodes[0].children, *added]
    return replace(model, root=nodes[0])


def _node(name: str, parts: list[Array]) -> Node:
    triangles = np.concatenate([np.zeros((0, 3, 3)), *parts])
    return Node(name, draws=[Draw(made_of(len(triangles), lambda _: triangles))])


def _flight(flight: Flight) -> Iterator[Array]:
    """Steps are solid down to the floor, except a spiral's."""
    for section in flight.sections:
        if flight.spec.is_ramp:
            for foot, head in pairwise(section.ribs):
                yield _quad([(x, rib.y, z) for rib in (foot, head) for x, z in rib.ends])
            continue
        for ribs in section.treads():
            tread, top = area_of(ribs), ribs[-1].y
            bottom = ribs[0].y if flight.spec.spiral else flight.rooms[0].y
            yield from (_flat(tread, top), _flat(tread, bottom))
            yield from (_upright((side, bottom, top)) for side in pairwise(points_of(tread)))


def _flat(area: Shape, y: float) -> Array:
    pieces = shapely.get_parts(shapely.constrained_delaunay_triangles(area))
    return np.insert(shapely.get_coordinates(pieces).reshape(-1, 4, 2)[:, :3], 1, y, axis=2)


def _upright(panel: Panel) -> Array:
    line, bottom, top = panel
    return _quad([(x, y, z) for y in (bottom, top) for x, z in line])


def _quad(corners: list[tuple[float, float, float]]) -> Array:
    """From two opposite sides, which run the same way."""
    return np.array(corners, dtype=float)[[[0, 1, 3], [0, 3, 2]]]
