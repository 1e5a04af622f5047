"""Makes a stitched floor fit to search: few and plump triangles, with edges along the outline of each gate."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import shapely

from ...assets.arrays import Array
from ...scene.level.short_edges import EditableMesh, without_short_edges
from ...specs.layout_rules import Agent

# As shares of the agent's radius: how far the rim may move either way, and how much more floor a corner may give up.
_ASIDE, _BLUNTING = 0.02, 0.25
_RISE = 0.02  # How far the floor may move up or down, as a share of the agent's height.
_ROOMY = 0.1  # A triangle that is wider than this may become narrower, and so may the way that it is part of.
_HAIR = 1e-3
_PASSES = 8

Face = tuple[int, int, int]


def simplified(vertices: Array, faces: Array, agent: Agent) -> "Floor":
    """It neither joins nor parts any floors."""
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    floor = Floor(vertices, without_short_edges(vertices, faces, math.inf, _ASIDE * agent.radius, _RISE * agent.height))
    for _ in range(_PASSES):
        if not floor.plump() + floor.blunt(_BLUNTING * agent.radius):
            break
    return floor


class Floor(EditableMesh):
    def __init__(self, vertices: Array, faces: Array) -> None:
        super().__init__(vertices, faces, 0, 0)
        self._given_up = [0.0] * len(vertices)  # How far each vertex is from the rim as it was.

    def vertices(self) -> Array:
        return np.array(self._at, float).reshape(-1, 3)

    def plump(self) -> int:
        """Delaunay's flips, wherever two triangles lie in one plane. Returns how many it made."""
        pending, flips = [(a, b) for a, around in enumerate(self._around) for b, _ in sorted(around) if a < b], 0
        while pending:
            a, b = pending.pop()
            c, d = self._apex(a, b), self._apex(b, a)
            if c is None or d is None or self._angle(a, c, b) + self._angle(a, d, b) < math.pi + 0.01:
                continue
            is_new = not any(d in pair for pair in self._around[c])
            if is_new and min(self._width(a, d, c), self._width(d, b, c)) > _HAIR and self._is_flat(a, b, c, d):
                self._replace([(a, b, c), (b, a, d)], [(a, d, c), (d, b, c)])
                pending += (a, d), (d, b), (b, c), (c, a)
                flips += 1
        return flips

    def blunt(self, most: float) -> int:
        """Drops edges from the arcs round corners, by letting their neighbours meet. The floor only shrinks."""
        after = {a: rim[0] for a in range(len(self._at)) if len(rim := self._rim_after(a)) == 1}
        before = {b: a for a, b in after.items()}
        dropped = 0
        for b in sorted(after, key=lambda each: math.dist(self._at[each], self._at[after[each]])):
            if b in after and b in before and (c := after[b]) in after and self._meet(before[b], b, c, after[c], most):
                after[b] = after.pop(c)
                before[after[b]] = b
                dropped += 1
        return dropped

    def cut(self, outline: shapely.Geometry, near: Iterable[int]) -> list[int]:
        """Splits edges until no triangle at the `near` vertices crosses a convex outline. Returns the new vertices."""
        near, first = set(near), len(self._at)
        for start, end in pairwise(shapely.get_coordinates(outline)):
            normal = np.array([start[1] - end[1], end[0] - start[0]]) / math.dist(start, end)
            faces = sorted({(a, b, c) for a in near for b, c in self._around[a] if b in near and c in near})
            shapes = shapely.polygons(np.reshape([self._at[a][::2] for face in faces for a in face], (-1, 3, 2)))
            for row in np.flatnonzero(shapely.intersects(shapes, shapely.LineString([start, end]))):
                a, b, _ = faces[row]
                here, there = (float((self._at[each][::2] - start) @ normal) for each in (a, b))
                if here * there < 0 and min(abs(here), abs(there)) > _HAIR:
                    near.update(self._split(a, b, here / (here - there)))
        return list(range(first, len(self._at)))

    def _split(self, a: int, b: int, share: float) -> list[int]:
        """The new vertex, or none if the edge has been split already."""
        sides = [(p, q, apex) for p, q in ((a, b), (b, a)) if (apex := self._apex(p, q)) is not None]
        if not sides:
            return []
        middle = len(self._at)
        self._at.append([p + share * (q - p) for p, q in zip(self._at[a], self._at[b], strict=True)])
        self._around.append(set())
        self._replace(sides, [face for p, q, apex in sides for face in ((p, middle, apex), (middle, q, apex))])
        return [middle]

    def _meet(self, a: int, b: int, c: int, d: int, most: float) -> bool:
        """Of four vertices along a rim, puts `b` and `c` together where the lines from `a` and `d` cross, if it may."""
        turn, past = self._area(a, b, c), self._area(b, c, d)
        if max(turn, past) >= 0 or a in (c, d) or (apex := self._apex(b, c)) is None:
            return False
        from_a, from_b = self._area(c, d, a), self._area(c, d, b)
        if not from_a < from_b:  # They turn through half a circle or more.
            return False
        point = [q + (q - p) * from_b / (from_a - from_b) for p, q in zip(self._at[a], self._at[b], strict=True)]
        point[1] = (self._at[b][1] + self._at[c][1]) / 2
        old = [(b, *pair) for pair in self._around[b]] + [(c, *pair) for pair in self._around[c] if b not in pair]
        kept = [face for face in old if face != (b, c, apex)]
        if self._neighbours(b) & self._neighbours(c) != {apex}:
            return False
        spare = len(self._at)
        self._at.append(point)
        given_up = max(self._given_up[b], self._given_up[c]) + self._distance(spare, b, c)
        fits = all(self._width(spare, *face[1:]) >= min(_ROOMY, self._width(*face) / 2) > 0 for face in kept)
        fits = fits and all(abs(self._at[each][1] - point[1]) < most / 5 for each in (b, c))
        self._at.pop()
        if given_up > most or not fits:
            return False
        self._replace(old, [(b, *face[1:]) for face in kept])
        self._at[b], self._given_up[b] = point, given_up
        return True

    def _replace(self, old: Sequence[Face], new: Sequence[Face]) -> None:
        for face in old:
            self._remove(*face)
        for face in new:
            self._add(*face)

    def _apex(self, a: int, b: int) -> int | None:
        """The third corner of the face that has an edge from `a` to `b`."""
        return next((last for first, last in self._around[a] if first == b), None)

    def _neighbours(self, a: int) -> set[int]:
        return {each for pair in self._around[a] for each in pair}

    def _rim_after(self, a: int) -> list[int]:
        return list({b for b, _ in self._around[a]} - {c for _, c in self._around[a]})

    def _angle(self, a: int, at: int, b: int) -> float:
        (ax, _, az), (x, _, z), (bx, _, bz) = self._at[a], self._at[at], self._at[b]
        return math.atan2(abs(self._area(at, a, b)), (ax - x) * (bx - x) + (az - z) * (bz - z))

    def _is_flat(self, a: int, b: int, c: int, d: int) -> bool:
        """Whether the diagonals `a b` and `c d` cross at nearly one height."""
        y = [self._at[each][1] for each in (a, b, c, d)]
        near_b, near_a = self._area(a, d, c), self._area(d, b, c)
        near_d, near_c = self._area(a, b, c), self._area(b, a, d)
        return abs(y[0] * near_a + y[1] * near_b - y[2] * near_c - y[3] * near_d) < 5 * _HAIR * (near_a + near_b)
