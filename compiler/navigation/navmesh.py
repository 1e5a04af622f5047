"""One agent's navmesh: triangles, the links between them, and the areas that gates shut."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from ...assets.arrays import Array
from ...scene.level.columns import BoxIndex, bounds
from ...scene.level.ground import Ground, grounds
from ...scene.level.moves import Move
from ...scene.level.solids import Solids
from ...scene.level.stitch import plan_areas, stitched
from ...scene.level.walking.arrays import components
from ...specs.layout_rules import Agent
from .gates import Gate
from .links import links_of
from .mesh import Floor, simplified


class Link(NamedTuple):
    is_jump: bool
    start: int  # Triangles.
    end: int
    path: Array  # Of the feet, from a point of one triangle to a point of the other.
    area: int


class Navmesh(NamedTuple):
    """Side `3 * n + k` starts at corner `k` of triangle `n`. An area is walked all over, under the same gates."""

    triangles: Array  # (n, 3, 3), facing up.
    twins: Array  # For each side, the one that runs back along it, or -1.
    areas: Array  # For each triangle.
    is_rough: Array  # For each triangle: whether the true floor is far off its plane.
    links: list[Link]
    gates: list[frozenset[int]]  # For each area, those that shut it.
    probes: dict[int, Array]  # By gate.

    def passages(self) -> list[tuple[int, int]]:
        """Each area with each other that it leads straight to."""
        sides = np.flatnonzero(self.twins >= 0)
        pairs = set(zip(self.areas[sides // 3].tolist(), self.areas[self.twins[sides] // 3].tolist(), strict=True))
        for link in self.links:
            pairs |= {(int(self.areas[link.start]), link.area), (link.area, int(self.areas[link.end]))}
        return sorted((start, end) for start, end in pairs if start != end)


def navmesh_of(
    solids: Solids, agent: Agent, gates: Sequence[Array] = (), points: Array | Sequence = ()
) -> Navmesh | None:
    """None if it has nowhere to stand. `points` tell a room from a block, as a level's do."""
    ground = grounds(solids, agent, points)[0]
    if not ground.count:
        return None
    floor, shut = simplified(*stitched(ground)[:2], agent), [Gate(each, agent) for each in gates]
    _cut(floor, shut)
    vertices, faces = floor.vertices(), floor.faces()
    triangles, twins = vertices[faces], _twins(faces)
    middles, floors = triangles.mean(axis=1), dict[int, float]()
    under: list[frozenset[int]] = [frozenset()] * len(faces)
    for number, gate in enumerate(shut):
        for face in np.flatnonzero(gate.holds(middles)):
            under[face] |= {number}
            floors.setdefault(number, middles[face, 1])
    sides = np.array([s for s, twin in enumerate(twins.tolist()) if twin >= 0 and under[s // 3] == under[twin // 3]])
    _, areas = components(len(faces), sides.astype(int) // 3, twins[sides.astype(int)] // 3)
    gates_of = [under[face] for face in np.unique(areas, return_index=True)[1]]
    links, index = [], BoxIndex(*bounds(triangles))
    for move in links_of(ground, has_gates=bool(shut)):
        if link := _link(move, triangles, index, agent):
            crossed = frozenset(number for number, gate in enumerate(shut) if gate.stops(move.path))
            links.append(link._replace(area=len(gates_of) if crossed else int(areas[link.end])))
            if crossed:
                gates_of.append(crossed)
                floors = dict.fromkeys(crossed, float(move.path[:, 1].max())) | floors
    links.sort(key=lambda link: link.start)
    probes = {number: shut[number].probes(height) for number, height in floors.items()}
    return Navmesh(triangles, twins, areas, _rough(triangles, ground), links, gates_of, probes)


def _rough(triangles: Array, ground: Ground) -> Array:
    """By samples near each corner and each side, and in the middle."""
    shares = np.concatenate([0.02 + 0.94 * np.eye(3), 0.49 - 0.47 * np.eye(3), np.full((1, 3), 1 / 3)])
    points = (shares @ triangles).reshape(-1, 3)
    reach = ground.agent.step + 0.05 * ground.agent.height
    regions, heights = ground.regions_at(points, reach, reach)
    is_off = (regions >= 0) & (np.abs(heights - points[:, 1]) > 0.015 * ground.agent.height)
    return is_off.reshape(len(triangles), -1).sum(axis=1) > 0


def _cut(floor: Floor, gates: Sequence[Gate]) -> None:
    for gate in gates:
        faces = floor.faces()
        lows, highs = bounds(floor.vertices()[faces])
        x0, z0, x1, z1 = gate.outline.bounds
        is_near = (lows <= [x1, gate.top, z1]).all(axis=1) & (highs >= [x0, gate.bottom, z0]).all(axis=1)
        floor.cut(gate.outline, faces[is_near].ravel().tolist())


def _twins(faces: Array) -> Array:
    edges = list(zip(faces.ravel().tolist(), np.roll(faces, -1, axis=1).ravel().tolist(), strict=True))
    sides = {edge: side for side, edge in enumerate(edges)}
    return np.array([sides.get((b, a), -1) if sides[a, b] == side else -1 for side, (a, b) in enumerate(edges)], int)


def _link(move: Move, triangles: Array, index: BoxIndex, agent: Agent) -> Link | None:
    """None if an end was on a speck of floor that simplifying took away."""
    reach = np.array([agent.radius / 2, agent.step + 0.05 * agent.height, agent.radius / 2])
    faces, ends = [], []
    for point in move.path[0], move.path[-1]:
        near = np.sort(index.touching(point[None] - reach, point[None] + reach)[1])
        if not len(near):
            return None
        ways = shapely.shortest_line(shapely.polygons(triangles[near][:, :, ::2]), shapely.Point(point[::2]))
        best = int((shapely.length(ways) - 1e-6 * (plan_areas(triangles[near]) > 1e-4)).argmin())
        x, z = shapely.get_coordinates(ways)[2 * best]
        faces.append(int(near[best]))
        ends.append([x, point[1], z])
    path = np.array([ends[0], *move.path, ends[1]])
    is_apart = np.linalg.norm(np.diff(path, axis=0), axis=1) > 1e-3
    return Link(move.kind == "jump", faces[0], faces[1], path[np.append(True, is_apart)], 0)
