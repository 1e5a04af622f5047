"""Removes a navmesh's short edges and slivers. Engines round its vertices, and then take near edges for one.

The simplifier of models will not do: this must neither join nor part any floors, and must bound how far a rim moves.
"""

import math

import numpy as np

from ...assets.arrays import Array
from .stitch import plan_areas

_PASSES = 6
_SLIVER = 1e-3  # The least height of a triangle that a collapse leaves.


def without_short_edges(vertices: Array, faces: Array, longest: float, aside: float, rise: float) -> Array:
    """Faces on the same vertices. No rim moves further than `aside`, and no floor up or down further than `rise`."""
    mesh = EditableMesh(vertices, faces, aside, rise)
    for _ in range(_PASSES):
        edges = np.unique(np.sort(np.stack([faces, np.roll(faces, 1, axis=1)], axis=2).reshape(-1, 2)) @ (1 << 32, 1))
        edges = np.stack(np.divmod(edges, 1 << 32), axis=1)
        lengths = np.hypot(*np.diff(vertices[edges], axis=1)[:, 0, ::2].T)
        short = edges[np.argsort(lengths, kind="stable")[: (lengths < longest).sum()]].tolist()
        changes = sum(mesh.collapse(a, b) or mesh.collapse(b, a) for a, b in short)
        faces = mesh.faces()
        thin = faces[plan_areas(vertices[faces]) < _SLIVER * np.ptp(vertices[faces], axis=1).max(axis=1)].tolist()
        if not changes + sum(mesh.flip(*face) for face in thin):
            break
        faces = mesh.faces()
    return faces


class EditableMesh:
    def __init__(self, vertices: Array, faces: Array, aside: float, rise: float) -> None:
        self._at: list[list[float]] = vertices.tolist()
        # Each face is at each of its corners, as the two corners that follow that one.
        self._around: list[set[tuple[int, int]]] = [set() for _ in self._at]
        for a, b, c in faces.tolist():
            self._add(a, b, c)
        self._aside, self._rise = aside, rise
        self._moved: dict[tuple[int, int], float] = {}  # How far each edge of a rim may be from where the rim was.
        self._raised = [0.0] * len(self._at)

    def faces(self) -> Array:
        rows = [(a, *rest) for a, around in enumerate(self._around) for rest in sorted(around) if a < min(rest)]
        return np.array(rows, np.int64).reshape(-1, 3)

    def collapse(self, gone: int, kept: int) -> bool:
        """Moves one vertex onto its neighbour, if it may."""
        around = self._around[gone]
        staying = [pair for pair in around if kept not in pair]
        if not staying or len(staying) == len(around):
            return False
        firsts, seconds = {b for b, _ in around}, {c for _, c in around}
        after, before = firsts - seconds, seconds - firsts
        rim, moved = None, 0.0
        if after or before:
            if len(after) != 1 or len(before) != 1 or kept not in (rim := (*before, *after)):
                return False
            moved = max(self._moved.get((rim[0], gone), 0), self._moved.get((gone, rim[1]), 0))
            if (moved := moved + self._distance(gone, rim[0], rim[1])) > self._aside:
                return False
        shared = {each for pair in self._around[kept] for each in pair} & (firsts | seconds)
        if len(shared) != len(around) - len(staying):  # Otherwise two edges would become one.
            return False
        least = min(_SLIVER, *(self._width(gone, b, c) for b, c in around))
        if any(self._width(kept, b, c) < least for b, c in staying):
            return False
        if (raised := self._raised[gone] + self._height_over(gone, kept, staying)) > self._rise:
            return False
        for b, c in list(around):
            self._remove(gone, b, c)
        for b, c in staying:
            self._add(kept, b, c)
        self._raised[kept] = max(self._raised[kept], raised)
        if rim:
            self._moved[rim[0], rim[1]] = moved
        return True

    def flip(self, *face: int) -> bool:
        """Turns the longest edge of a sliver, if that leaves wider triangles. A sliver along a rim is dropped."""
        turns = [(*face[turn:], *face[:turn]) for turn in range(3)]
        a, b, c = max(turns, key=lambda each: math.dist(self._at[each[0]][::2], self._at[each[1]][::2]))
        if (b, c) not in self._around[a] or (width := self._width(a, b, c)) >= _SLIVER:
            return False
        d = next((last for first, last in self._around[b] if first == a), None)
        if d is None:
            if {first for first, _ in self._around[c]} != {last for _, last in self._around[c]}:
                return False
            self._remove(a, b, c)
            return True
        is_better = min(self._width(a, d, c), self._width(d, b, c)) > min(width, self._width(b, a, d))
        if not is_better or any(d in pair for pair in self._around[c]):
            return False
        self._remove(a, b, c)
        self._remove(b, a, d)
        self._add(a, d, c)
        self._add(d, b, c)
        return True

    def _add(self, a: int, b: int, c: int) -> None:
        for first, rest in ((a, (b, c)), (b, (c, a)), (c, (a, b))):
            self._around[first].add(rest)

    def _remove(self, a: int, b: int, c: int) -> None:
        for first, rest in ((a, (b, c)), (b, (c, a)), (c, (a, b))):
            self._around[first].discard(rest)

    def _area(self, a: int, b: int, c: int) -> float:
        """Twice that in plan, and negative if it faces down."""
        (ax, _, az), (bx, _, bz), (cx, _, cz) = self._at[a], self._at[b], self._at[c]
        return (bz - az) * (cx - ax) - (bx - ax) * (cz - az)

    def _width(self, a: int, b: int, c: int) -> float:
        p, q, r = self._at[a], self._at[b], self._at[c]
        return self._area(a, b, c) / (max(math.dist(p, q), math.dist(q, r), math.dist(r, p)) or 1)

    def _distance(self, point: int, start: int, end: int) -> float:
        """From a segment, in plan."""
        (x, _, z), (ax, _, az), (bx, _, bz) = self._at[point], self._at[start], self._at[end]
        share = ((x - ax) * (bx - ax) + (z - az) * (bz - az)) / ((bx - ax) ** 2 + (bz - az) ** 2 or 1)
        share = min(1, max(0, share))
        return math.hypot(ax + share * (bx - ax) - x, az + share * (bz - az) - z)

    def _height_over(self, point: int, apex: int, bases: list[tuple[int, int]]) -> float:
        """How far a point is above or below the triangle that it comes nearest to being in."""
        found = []
        for b, c in bases:
            areas = self._area(point, b, c), self._area(apex, point, c), self._area(apex, b, point)
            weights = [max(area, 0) + 1e-18 for area in areas]
            y = sum(weight * self._at[each][1] for weight, each in zip(weights, (apex, b, c), strict=True))
            found.append((-min(areas) / sum(weights), abs(y / sum(weights) - self._at[point][1])))
        return min(found)[1]
