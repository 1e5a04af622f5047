"""Ways that wind under something low, such as a duct with a bend, which no straight line gets through."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from ....assets.arrays import Array
from ....scene.level.ground import Edge, Ground
from ....specs.layout_rules import Agent
from .crossings import INSET, Lines
from .obstacle import pace, room_cost
from .pockets import Pockets
from .segments import best_of_each, level

_MOST_CELLS = 200_000
_AROUND = np.array([[1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1]])


class Crawls:
    """A grid is flooded from the low borders. Each of the `lines` follows its row of `tracks`, which is a guess."""

    def __init__(self, pockets: Pockets, agent: Agent) -> None:
        self._ground, self._agent, self._cell = pockets.ground, agent, 0.75 * pace(agent)
        self._numbers: dict[tuple[int, ...], int] = {}
        self._points, self._rooms = [np.zeros((0, 3))], [np.zeros(0)]
        outline, (segments, shares, sizes) = pockets.outline, pockets.stretches()
        is_low = (outline.kinds[segments] == Edge.LOW) & (sizes > 0)
        segments, shares = segments[is_low], shares[is_low]
        edges, outward = outline.at(segments, shares), level(outline.outward[segments])
        rows, seeds, fresh = self._enter(edges + outward * self._cell)
        mouths = np.stack([edges - outward * INSET * pace(agent), edges + outward * INSET * pace(agent)], axis=1)[rows]
        places = pockets.place_at(segments, shares)[rows]
        links = self._flood(fresh)
        points, rooms = np.concatenate(self._points), np.concatenate(self._rooms)
        is_inner = np.bincount(links[:, 0], minlength=len(points)) == len(_AROUND)  # Elsewhere a leg may cut a corner.
        weights = (agent.height / rooms[links].min(axis=1)) ** 4 * 10.0 ** (~is_inner[links]).sum(axis=1)
        graph = csr_array((weights, links.T), shape=(len(points), len(points)))
        totals, before, sources = dijkstra(graph, False, seeds, True, min_only=True)
        mouth_of = np.zeros(len(points), int)
        mouth_of[seeds] = np.arange(len(seeds))
        # Where the floods from two places meet, there is a way between them.
        pairs = mouth_of[sources[links]]
        rows = np.flatnonzero(places[pairs[:, 0]] != places[pairs[:, 1]])
        rows = rows[best_of_each(places[pairs[rows]] @ [pockets.count, 1], totals[links[rows]].sum(axis=1))]
        cells = [_back(before, one)[::-1] + _back(before, other) for one, other in links[rows].tolist()]
        ends = mouths[pairs[rows]]
        self.tracks = [
            np.vstack([start, points[each], end[::-1]]) for each, (start, end) in zip(cells, ends, strict=True)
        ]
        costs = room_cost(np.array([rooms[each].min() for each in cells]), agent.height)
        self.lines = Lines(places[pairs[rows]], ends[:, :, 0], costs, np.zeros(len(rows), int))

    def _flood(self, fresh: Array) -> Array:
        """Returns the pairs of cells that are side by side."""
        links = [np.zeros((0, 2), int)]
        while len(fresh) and len(self._numbers) < _MOST_CELLS:
            first = len(self._numbers) - len(fresh)
            rows, cells, fresh = self._enter((fresh[:, None] + _AROUND * self._cell).reshape(-1, 3))
            links.append(np.column_stack([first + rows // len(_AROUND), cells]))
        return np.concatenate(links)

    def _enter(self, points: Array) -> tuple[Array, Array, Array]:
        """Those of the points whose cell is low floor, the numbers of their cells, and the cells that are new."""
        keys = np.rint(points / self._cell)
        points = np.where([True, False, True], keys * self._cell, points)
        rows, points, rooms = _low_floor(self._ground, self._agent, points, self._agent.step + self._cell / 2)
        keys, known = np.rint(points / [self._cell, 0.01, self._cell]).astype(int).tolist(), len(self._numbers)
        cells = np.array([self._numbers.setdefault(tuple(key), len(self._numbers)) for key in keys], int)
        numbers, firsts = np.unique(cells, return_index=True)
        fresh = firsts[numbers >= known]
        self._points.append(points[fresh])
        self._rooms.append(rooms[fresh])
        return rows, cells, points[fresh]


def _low_floor(ground: Ground, agent: Agent, points: Array, reach: float) -> tuple[Array, Array, Array]:
    """Those with floor that near in height and room to crawl over it, the places on it, and their headroom."""
    triangles, heights = ground.columns.highest(points, reach, agent.step)
    rows = np.flatnonzero((triangles >= 0) & (ground.columns.slopes[triangles] <= agent.slope))
    points = np.column_stack([points[rows, 0], heights[rows], points[rows, 2]])
    hits, rooms = ground.columns.hits(points, -0.005, agent.height), np.full(len(rows), np.inf)
    np.minimum.at(rooms, hits.points, hits.heights - points[hits.points, 1])
    is_kept = (rooms < agent.height) & (rooms > agent.step) & ~ground.shells.bury(points + np.array([0, 0.005, 0]))
    return rows[is_kept], points[is_kept], rooms[is_kept]


def _back(before: Array, cell: int) -> list[int]:
    cells = [cell]
    while before[cells[-1]] >= 0:
        cells.append(int(before[cells[-1]]))
    return cells
