"""Short walks over the standing cells: a search for the cells to cross, and then a string pulled tight through them."""

from collections import deque

import numpy as np
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from ....assets.arrays import Array
from ..columns import cross
from .arrays import distinct, heights_on, lifted, matches
from .standing import Standing

_ASTRAY = 1e-4  # How far a way may miss a portal.

_Corner = tuple[float, float, int]


class Paths:
    """The search runs between places on portals. A long portal has three, so that its middle is no detour."""

    def __init__(self, standing: Standing, radius: float) -> None:
        self._standing, self._radius = standing, radius
        portals = standing.portals
        long = np.flatnonzero(portals.lengths > 2 * radius)
        self._portals = np.concatenate([np.arange(len(portals.pieces)), long, long])
        distances = np.concatenate(
            [portals.lengths / 2, np.full(len(long), radius / 4), portals.lengths[long] - radius / 4]
        )
        self._places = portals.at(self._portals, distances)
        cells = np.concatenate([portals.pieces[self._portals], standing.beyond[self._portals]])
        order = np.argsort(cells, kind="stable")
        self._cells, self._nodes = cells[order], order % max(1, len(distances))
        a, b = (self._nodes[rows] for rows in matches(self._cells, self._cells))
        kept = self._portals[a] != self._portals[b]
        a, b = a[kept], b[kept]
        once = distinct(a * len(distances) + b)[0]
        a, b = a[once], b[once]
        lengths = np.linalg.norm(self._places[a] - self._places[b], axis=1) + 1e-9
        self._graph = csr_array((lengths, (a.astype(np.int32), b.astype(np.int32))), (len(distances),) * 2)

    def between(self, start: Array, first: int, end: Array, last: int) -> Array:
        """From a place in one cell to a place in another of its region."""
        if first == last:
            return np.array([start, end])
        cells, portals = self._corridor(first, self._search(start, first, end, last), last)
        sides = self._standing.portals.of(portals)
        is_forward = (sides.pieces == cells[:-1])[:, None]
        lefts = np.where(is_forward, sides.ends, sides.starts)[:, ::2]
        rights = np.where(is_forward, sides.starts, sides.ends)[:, ::2]
        corners, passed = _threaded(*_pulled(start[::2], lefts, rights, end[::2]), lefts, rights)
        return self._draped(start, end, corners, passed, lefts, rights, cells)

    def _nodes_of(self, cell: int) -> Array:
        return self._nodes[slice(*np.searchsorted(self._cells, [cell, cell + 1]))]

    def _search(self, start: Array, first: int, end: Array, last: int) -> Array:
        """The portals on a short way."""
        sources, goals = self._nodes_of(first), self._nodes_of(last)
        limit = 1.5 * float(np.linalg.norm(end - start)) + 20 * self._radius
        while True:
            lengths, previous, _ = dijkstra(
                self._graph, indices=sources, return_predecessors=True, limit=limit, min_only=True
            )
            totals = lengths[goals] + np.linalg.norm(self._places[goals] - end, axis=1)
            if np.isfinite(totals.min()):
                break
            limit *= 4
        nodes = [goals[totals.argmin()]]
        while previous[nodes[-1]] >= 0:
            nodes.append(previous[nodes[-1]])
        return self._portals[nodes[::-1]]

    def _corridor(self, first: int, portals: Array, last: int) -> tuple[Array, Array]:
        """The cells that a way passes through, and the portals between them, without those that it only touches."""
        cells, crossed = [first], []
        pairs = zip(
            self._standing.portals.pieces[portals].tolist(), self._standing.beyond[portals].tolist(), strict=True
        )
        for portal, (a, b) in zip(portals.tolist(), pairs, strict=True):
            if cells[-1] != a and cells[-1] != b:
                cells.pop()
                crossed.pop()
            cells.append(b if cells[-1] == a else a)
            crossed.append(portal)
        count = cells.index(last)
        return np.array(cells[: count + 1]), np.array(crossed[:count])

    def _draped(
        self, start: Array, end: Array, corners: Array, passed: Array, lefts: Array, rights: Array, cells: Array
    ) -> Array:
        """A way in plan, with a point at each corner and wherever the floor changes."""
        legs = np.searchsorted(passed, np.arange(len(lefts)), side="right") - 1
        ways, widths = corners[legs + 1] - corners[legs], lefts - rights
        turns = cross(widths, ways)
        shares = cross(corners[legs] - rights, ways) / np.where(np.abs(turns) < 1e-14, np.inf, turns)
        plan = rights + np.clip(shares, 0, 1)[:, None] * widths
        plan[passed[1:-1]] = corners[1:-1]
        planes = self._standing.planes[cells]
        kept = (planes[:-1] != planes[1:]).any(axis=1)
        kept[passed[1:-1]] = True
        before, after = heights_on(planes[:-1], plan)[kept], heights_on(planes[1:], plan)[kept]
        points = np.vstack([start, lifted(plan[kept], np.maximum(before, after)), end])
        # The way goes over the edge of each step, and comes down to the lower floor a radius from it.
        arriving, leaving = np.append(before, end[1]), np.append(start[1], after)
        lengths = np.hypot(*np.diff(points[:, ::2], axis=0).T)
        a, b = lifted(points[:-1, ::2], leaving), lifted(points[1:, ::2], arriving)
        inset = (b - a) * (self._radius / np.maximum(lengths, self._radius))[:, None]
        is_long = lengths > 2 * self._radius
        is_down, is_up = points[:-1, 1] > leaving + 0.01, points[1:, 1] > arriving + 0.01
        shown = np.column_stack(
            [is_long & is_down, is_long & is_up, np.linalg.norm(np.diff(points, axis=0), axis=1) > 1e-9]
        )
        shown[-1, -1] = True
        return np.vstack([start, np.stack([a + inset, b - inset, points[1:]], axis=1)[shown]])


def _threaded(corners: Array, passed: Array, lefts: Array, rights: Array) -> tuple[Array, Array]:
    """With more corners, until the way meets every portal. A funnel loses some where cells double back at a crack."""
    portals = np.stack([lefts, rights], axis=1)
    lines = shapely.linestrings(portals)
    while True:
        legs = np.searchsorted(passed, np.arange(len(portals)), side="right") - 1
        ways = np.asarray(shapely.linestrings(np.stack([corners[:-1], corners[1:]], axis=1)))[legs]
        misses = shapely.distance(ways, lines)
        if misses[worst := int(misses.argmax())] <= _ASTRAY:
            return corners, passed
        nearest = shapely.get_coordinates(shapely.shortest_line(ways[worst], np.asarray(lines)[worst]))[1]
        corners, passed = (
            np.insert(corners, legs[worst] + 1, nearest, axis=0),
            np.insert(passed, legs[worst] + 1, worst),
        )


def _pulled(start: Array, lefts: Array, rights: Array, end: Array) -> tuple[Array, Array]:
    """The funnel algorithm: the corners of the shortest way through portals, and the portal that each is on."""
    way = [(*start.tolist(), -1)]
    left, right = deque[_Corner](), deque[_Corner]()  # The funnel's walls, outward from the last corner of the way.

    def add(corner: _Corner, own: deque[_Corner], other: deque[_Corner], sense: int) -> None:
        x, z, _ = corner
        while own:
            bx, bz, _ = own[-1]
            if bx == x and bz == z:
                return
            ax, az, _ = own[-2] if len(own) > 1 else way[-1]
            if sense * ((bx - ax) * (z - az) - (bz - az) * (x - ax)) > 0:
                break
            own.pop()
        while other and not own:
            (ax, az, _), (bx, bz, _) = way[-1], other[0]
            if sense * ((bx - ax) * (z - az) - (bz - az) * (x - ax)) >= -1e-14:
                break
            way.append(other.popleft())
        if way[-1][:2] != (x, z):
            own.append(corner)

    for portal, ((a, b), (c, d)) in enumerate(zip(lefts.tolist(), rights.tolist(), strict=True)):
        add((a, b, portal), left, right, 1)
        add((c, d, portal), right, left, -1)
    add((*end.tolist(), len(lefts)), left, right, 1)
    found = np.array([*way, *(corner for corner in left if corner[2] < len(lefts)), (*end, len(lefts))])
    return found[:, :2], found[:, 2].astype(int)
