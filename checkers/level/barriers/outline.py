"""A ground's borders as loops of short segments, and the chokes where two of them leave the agent too little room."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ....assets.arrays import Array
from ....scene.level.columns import BoxIndex, cross
from ....scene.level.ground import Borders, Edge, Ground
from ....scene.level.walking.arrays import components, distinct, dot
from .obstacle import HAIR, pace
from .segments import PLAN, along, boxes, divided, lengths, nearest_points, nearest_shares

_WELD = 0.002  # The borders' ends miss each other by about this much.
_STRAIGHT = 3e-4


class Chokes(NamedTuple):
    """Each is a chord across the floor, with no other border in the circle on it. So none crosses another."""

    segments: Array  # (n, 2)
    shares: Array  # (n, 2): how far along each.
    ends: Array  # (n, 2, 3)
    sides: Array  # (n, 2): the segments that make it. At a corner, those in `segments` may be the next ones.


class Outline:
    """Each segment has the floor on its left, with x to the right and z up."""

    def __init__(self, ground: Ground) -> None:
        borders, self.agent = ground.borders, ground.agent
        rows = np.flatnonzero(lengths((borders.ends - borders.starts)[:, PLAN]) > 2 * _WELD)
        starts, ends = borders.starts[rows], borders.ends[rows]
        following = self._following(starts, ends, 2 * ground.floor.crack + 2 * _WELD)
        sizes, misses = lengths((ends - starts)[:, PLAN]), lengths((starts[following] - ends)[:, PLAN])
        is_welded = (following >= 0) & (misses < np.minimum(5 * _WELD, sizes / 2))
        ends[is_welded, PLAN] = starts[following[is_welded], PLAN]
        firsts, lasts, runs = self._straight_runs(
            Borders(starts, ends, *(each[rows] for each in borders[2:])), following
        )
        starts, ends, rows = starts[firsts], ends[lasts], rows[firsts]
        following = np.where(following >= 0, runs[following], -1)[lasts]
        self.starts, self.ends, whole = divided(starts, ends, 5 * pace(self.agent))
        self.kinds, self.amounts, self.owners = (each[rows[whole]] for each in borders[3:6])
        self.runs = (self.ends - self.starts)[:, PLAN]
        self.lengths = lengths(self.runs)
        self.outward = self.runs[:, ::-1] * [1, -1] / self.lengths[:, None]
        self.clearances = np.where(self.kinds == Edge.FALL, max(self.agent.footing, 1e-4), self.agent.radius)
        self.index = BoxIndex(*boxes(self.starts, self.ends))
        beyond = np.where(following >= 0, np.searchsorted(whole, following), -1)[whole]
        self.following = np.where(np.diff(whole, append=-1) == 0, np.arange(len(whole)) + 1, beyond)

    def at(self, segments: Array, shares: Array) -> Array:
        return along(self.starts[segments], self.ends[segments], shares)

    def is_one_floor(self, rises: Array, distances: Array) -> Array:
        return np.abs(rises) <= self.agent.step + distances * np.tan(np.radians(min(self.agent.slope, 60)))

    def chokes(self) -> Chokes:
        reach = self.clearances + self.agent.radius
        pairs = np.column_stack(self.index.touching(*boxes(self.starts, self.ends, reach, self.agent.step + 2 * reach)))
        pairs = pairs[(pairs[:, 0] < pairs[:, 1]) & (self.following[pairs] != pairs[:, ::-1]).all(axis=1)]
        pairs = pairs[self._faces(*pairs.T) & self._faces(*pairs.T[::-1])]
        shares = self._nearest_shares(*pairs.T)
        ends = self.at(pairs, shares)
        chords = ends[:, 1] - ends[:, 0]
        widths = lengths(chords[:, PLAN])
        is_kept = (
            (widths > HAIR) & (widths < self.clearances[pairs].sum(axis=1)) & self.is_one_floor(chords[:, 1], widths)
        )
        is_kept &= (dot(chords[:, PLAN], self.outward[pairs[:, 0]]) <= HAIR) & (
            dot(chords[:, PLAN], self.outward[pairs[:, 1]]) >= -HAIR
        )
        pairs, shares, ends = pairs[is_kept], shares[is_kept], ends[is_kept]
        # A corner is the start of a segment, so that the chords which meet there can be put in order.
        is_corner = ((1 - shares) * self.lengths[pairs] < HAIR) & (self.following[pairs] >= 0)
        cornered = np.where(is_corner, self.following[pairs], pairs)
        shares = np.where(is_corner | (shares * self.lengths[pairs] < HAIR), 0, shares)
        rows = np.flatnonzero(self._is_square(cornered, shares, ends))
        rows = rows[distinct(*np.sort(cornered[rows] + np.round(shares[rows], 5) / 2, axis=1).T)[0]]
        rows = rows[self._is_clear(pairs[rows], ends[rows])]
        return Chokes(cornered[rows], shares[rows], ends[rows], pairs[rows])

    def _following(self, starts: Array, ends: Array, seam: float) -> Array:
        """The segment that starts where each ends, or -1. It may be a step higher or lower, or across a crack."""
        scale = np.array([1, 0.01 / (self.agent.step + 0.01), 1])
        misses, found = map(np.asarray, KDTree(starts * scale).query(ends * scale, k=4, distance_upper_bound=seam))
        rises = starts[np.minimum(found, len(found) - 1), 1] - ends[:, 1:2]
        misses[(found == np.arange(len(found))[:, None]) | ~self.is_one_floor(rises, misses.clip(0, seam) + 0.001)] = (
            np.inf
        )
        rows, best = np.arange(len(found)), np.argmin(misses, axis=1)
        return np.where(np.isfinite(misses[rows, best]), found[rows, best], -1)

    def _straight_runs(self, borders: Borders, following: Array) -> tuple[Array, Array, Array]:
        """A wall comes in many pieces. Returns the first and last of each run of them, and the run that each is in."""
        starts, ends, _, kinds, amounts, owners = borders
        count, runs, amounts = len(starts), (ends - starts)[:, PLAN], np.minimum(amounts, 1e6)
        goes_on = (following >= 0) & (np.bincount(following + 1, minlength=count + 1)[following + 1] == 1)
        goes_on &= (kinds == kinds[following]) & (owners == owners[following]) & (dot(runs, runs[following]) > 0)
        goes_on &= np.abs(amounts - amounts[following]) <= np.where(kinds == Edge.STEEP, 0.5, 0.05 * amounts)
        goes_on &= np.abs(cross(runs, runs[following])) < _STRAIGHT / 2 * lengths(runs + runs[following])
        goes_on &= np.abs(ends[:, 1] - starts[following, 1]) < _WELD

        def grouped() -> tuple[Array, Array, Array]:
            size, groups = components(count, np.flatnonzero(goes_on), following[goes_on])
            firsts, lasts = np.zeros(size, int), np.zeros(size, int)
            heads = np.delete(np.arange(count), following[goes_on])
            firsts[groups[heads]], lasts[groups[~goes_on]] = heads, np.flatnonzero(~goes_on)
            return firsts, lasts, groups

        firsts, lasts, groups = grouped()
        misses = nearest_points(starts, starts[firsts[groups]], ends[lasts[groups]]) - starts
        is_bent = (lengths(misses[:, PLAN]) > _STRAIGHT) | (np.abs(misses[:, 1]) > self.agent.step / 4 + _STRAIGHT)
        goes_on &= ~np.isin(groups, groups[is_bent])
        return grouped()

    def _faces(self, one: Array, other: Array) -> Array:
        """Whether some of the other is on the floor's side of the one."""
        sides = (dot((each[other] - self.starts[one])[:, PLAN], self.outward[one]) for each in (self.starts, self.ends))
        return np.minimum(*sides) < -HAIR

    def _nearest_shares(self, one: Array, other: Array) -> Array:
        """Between parallel segments, it takes the middle of the stretch that they share."""
        a, b, c, d = self.starts[one], self.ends[one], self.starts[other], self.ends[other]
        first, last = nearest_shares(c, a, b), nearest_shares(d, a, b)
        own = np.stack([(first + last) / 2, first, last, np.zeros(len(a)), np.ones(len(a))])
        points = along(a, b, own)
        others = nearest_shares(points, c, d)
        widths = lengths((along(c, d, others) - points)[..., PLAN])
        widths[0] -= 1e-9
        best, rows = widths.argmin(axis=0), np.arange(len(a))
        return np.stack([own[best, rows], others[best, rows]], axis=1)

    def _is_square(self, segments: Array, shares: Array, ends: Array) -> Array:
        """Whether a chord could not be shortened by sliding a foot away from its corner."""
        ways, joined = self.runs / self.lengths[:, None], np.flatnonzero(self.following >= 0)
        backs = np.zeros_like(ways)
        backs[self.following[joined]] = -ways[joined]
        chords = (ends[:, ::-1] - ends)[..., PLAN]
        slides = np.maximum(dot(chords, ways[segments]), dot(chords, backs[segments]))
        return np.all((shares > 0) | (slides < 0.001), axis=1)

    def _is_clear(self, pairs: Array, ends: Array) -> Array:
        """Whether no third border cramps the agent more, where it passes the chord."""
        needs = self.clearances[pairs]
        fits = lengths((ends[:, 1] - ends[:, 0])[:, PLAN]) / needs.sum(axis=1)
        middles = along(ends[:, 0], ends[:, 1], needs[:, 0] / needs.sum(axis=1))
        rows, near = self.index.touching(*boxes(middles, middles, fits * self.agent.radius, self.agent.height))
        offsets = nearest_points(middles[rows], self.starts[near], self.ends[near]) - middles[rows]
        distances = lengths(offsets[:, PLAN])
        cramps = (distances < fits[rows] * self.clearances[near] - HAIR) & self.is_one_floor(offsets[:, 1], distances)
        # One that faces away counts only if it is on this very floor: then the chord runs through a post.
        cramps &= (dot(offsets[:, PLAN], self.outward[near]) > -HAIR) | (
            np.abs(offsets[:, 1]) < self.agent.step / 2 + _WELD
        )
        return np.bincount(rows[cramps], minlength=len(pairs)) == 0
