"""Cuts the floor at its chokes. Each part holds a standing region, or is a pocket too cramped to stand in.

A part is known by the stretches of border around it, which run from the foot of one choke to the next.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from ....assets.arrays import Array
from ....scene.level.columns import cross
from ....scene.level.ground import Ground
from ....scene.level.walking.arrays import dot
from .outline import Outline
from .segments import PLAN, best_of_each, boxes, lengths, level, nearest_shares


class Pockets:
    """Places are numbered from 0 to `count`: the ground's regions, and then the pockets."""

    def __init__(self, ground: Ground) -> None:
        self.ground, self.outline = ground, Outline(ground)
        self.chokes = self.outline.chokes()
        before = self._cut()
        self._places = self._numbered(self._links(before))
        self.count = max(ground.count, int(self._places.max(initial=0)) + 1)
        self.sides = self._places[np.stack([before[:, 0], before[:, 0] + 1], axis=1)]  # Of each choke.

    def stretches(self) -> tuple[Array, Array, Array]:
        """The segment of each, how far along that its middle is, and its length."""
        segments = self._segments
        ends = np.where(np.roll(segments, -1) == segments, np.roll(self._shares, -1), 1)
        return segments, (self._shares + ends) / 2, (ends - self._shares) * self.outline.lengths[segments]

    def place_at(self, segments: Array, shares: Array) -> Array:
        return self._places[self._stretch_at(segments, shares)]

    def _stretch_at(self, segments: Array, shares: Array) -> Array:
        return np.searchsorted(self._segments + self._shares / 2, segments + shares / 2, side="right") - 1

    def _cut(self) -> Array:
        """Numbers the stretches in order. Returns the one that ends at each foot of each choke."""
        outline, chokes, count = self.outline, self.chokes, len(self.outline.starts)
        chords, runs = (chokes.ends[:, ::-1] - chokes.ends)[..., PLAN], outline.runs[chokes.segments]
        # Round a corner, the chords that point further back are passed first.
        angles = np.arctan2(dot(chords, runs), cross(runs, chords))
        angles = np.where(angles > np.pi / 2, angles - 2 * np.pi, angles)
        segments = np.concatenate([np.arange(count), chokes.segments.ravel()])
        shares = np.concatenate([np.zeros(count), chokes.shares.ravel()])
        order = np.lexsort((np.concatenate([np.full(count, -np.inf), angles.ravel()]), shares, segments))
        self._segments, self._shares = segments[order], shares[order]
        return np.argsort(order)[count:].reshape(-1, 2) - 1

    def _links(self, before: Array) -> csr_array:
        """Between stretches that follow each other round a part."""
        following, count = self.outline.following, len(self._segments)
        bounds = np.searchsorted(self._segments, np.arange(len(following) + 1))
        joined = np.flatnonzero(following >= 0)
        ones = np.concatenate([bounds[joined + 1] - 1, before.ravel()])
        others = np.concatenate([bounds[following[joined]], before[:, ::-1].ravel() + 1])
        return csr_array((np.ones(len(ones)), (ones, others)), (count, count))

    def _numbered(self, links: csr_array) -> Array:
        ground, outline = self.ground, self.outline
        segments, shares, sizes = self.stretches()
        inset = outline.clearances[segments] + 0.005
        inside = outline.at(segments, shares) - level(outline.outward[segments] * inset[:, None])
        reach = ground.agent.step + ground.agent.radius
        regions = np.where(sizes > 0, ground.regions_at(inside, reach, reach)[0], -1)
        stretches, others = self._beside_the_rim()
        regions[stretches] = others
        # The nearest stretch decides, so that a flaw in the borders cannot mislead far from it.
        known = np.flatnonzero(regions >= 0)
        nearest = dijkstra(links, False, known, True, min_only=True)[2]
        pockets = ground.count + connected_components(links, directed=False)[1]
        places = np.where(nearest >= 0, regions[nearest.clip(0)], pockets)
        ones, others = links.nonzero()
        is_unmarked = places[ones] != places[others]
        # Two regions with no choke between them, as where a wall stands off a ledge: both, and a point near there.
        self.unmarked = np.column_stack([places[ones], places[others]])[is_unmarked], inside[ones[is_unmarked]]
        return np.unique(np.concatenate([np.arange(ground.count), places]), return_inverse=True)[1][ground.count :]

    def _beside_the_rim(self) -> tuple[Array, Array]:
        """A stretch for each region, as a small one may face the middle of none."""
        rim, outline = self.ground.rim, self.outline
        chosen = best_of_each(rim.regions, -lengths((rim.ends - rim.starts)[:, PLAN]))
        points = (rim.starts[chosen] + rim.ends[chosen]) / 2
        rows, near = outline.index.touching(*boxes(points, points, 1.1 * outline.agent.radius, outline.agent.height))
        shares = nearest_shares(points[rows], outline.starts[near], outline.ends[near])
        offsets = outline.at(near, shares) - points[rows]
        distances = lengths(offsets[:, PLAN])
        is_seen = outline.is_one_floor(offsets[:, 1], distances) & (dot(offsets[:, PLAN], outline.outward[near]) > 0)
        is_seen &= (shares > 0) & (shares < 1)
        rows, near, shares, distances = rows[is_seen], near[is_seen], shares[is_seen], distances[is_seen]
        best = best_of_each(rows, distances)
        best = best[distances[best] < 1.1 * outline.clearances[near[best]]]
        return self._stretch_at(near[best], shares[best]), rim.regions[chosen[rows[best]]]
