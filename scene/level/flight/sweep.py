"""The agent's body, swept along arcs against the triangles.

The body is an upright cylinder. It must clear everything, but for one allowance, which lets it leave a slope and step
onto a ledge: what is at most an end's `lift` above that end may reach as far above the feet. That holds while they are
no lower than the take-off, or no further than that below the landing. What the feet themselves may meet
is left to `feet`.
"""

import math
from typing import NamedTuple

import numpy as np

from ....assets.arrays import Array
from ....specs.layout_rules import Agent
from ..columns import Columns
from ..walking.arrays import lifted
from .triangles import extents, seen_from, spans

SKIN = 0.0008  # A body that stands against a wall touches it. This is less than the cautious agent's margin.
BELOW = 0.01  # A face that bears a drop goes at least this far down. A wall that stands on the floor does not.
_FINEST, _PIECES, _MOST_PIECES = 0.0004, 8, 100_000
_SAMPLES = (0.5,), (0.0, 0.2, 0.8, 1.0)  # Shares of the way past a triangle. The first rules out most.
_AT_ONCE = 100_000  # Pairs of a line and a triangle.
_HUGE = 1e4

Ranges = tuple[Array, Array, Array]  # The row of each, and its two ends.
_NO_RANGES: Ranges = np.zeros(0, int), np.zeros(0), np.zeros(0)


class Places(NamedTuple):
    """Each holds any standing place within `blur` of it in plan, from `low` to `high`."""

    at: Array  # (n, 2)
    blur: Array
    low: Array
    high: Array
    lift: Array

    def take(self, rows: Array) -> "Places":
        return Places(*(column[rows] for column in self))

    @property
    def points(self) -> Array:
        return np.column_stack([self.at[:, 0], self.high, self.at[:, 1]])


class Lines:
    """From each of some places to its fellow."""

    def __init__(self, starts: Places, ends: Places) -> None:
        self.starts, self.ends = starts, ends
        offsets = ends.at - starts.at
        lengths = np.hypot(*offsets.T)
        self.runs = np.maximum(lengths, 1e-9)
        self.headings = np.where(lengths[:, None] > 1e-9, offsets / self.runs[:, None], [1.0, 0.0])
        self.blur = np.maximum(starts.blur, ends.blur)

    def __len__(self) -> int:
        return len(self.runs)

    def take(self, rows: Array) -> "Lines":
        return Lines(self.starts.take(rows), self.ends.take(rows))

    @property
    def least_runs(self) -> Array:
        return np.maximum(self.runs - self.starts.blur - self.ends.blur, 0)

    @property
    def rises(self) -> tuple[Array, Array]:
        return self.ends.low - self.starts.high, self.ends.high - self.starts.low

    def chords(self, rows: Array, shares: Array) -> tuple[Array, Array]:
        """How low and how high the straight line may be."""
        starts, ends = self.starts, self.ends
        low = starts.low[rows] + shares * (ends.low - starts.low)[rows]
        return low, starts.high[rows] + shares * (ends.high - starts.high)[rows]

    def clearing(self, rows: Array, tops: Array) -> Array:
        """How high the feet must be, to pass over."""
        feet = tops
        for end, slack in ((self.starts, SKIN), (self.ends, self.ends.lift[rows])):
            lift = end.lift[rows]
            allowed = np.minimum(feet, np.maximum(tops - lift, end.low[rows] - slack))
            feet = np.where(tops <= end.high[rows] + lift, allowed, feet)
        return feet

    def of_drops(self) -> tuple["Lines", "Lines"]:
        """The level way out, and the way down."""
        brink = self.ends._replace(low=self.starts.low, high=self.starts.high, lift=self.starts.lift)
        return Lines(self.starts, brink), Lines(brink, self.ends)


class Sweep:
    def __init__(self, index: Columns, agent: Agent) -> None:
        self.index, self.agent = index, agent

    def crowding(self, lines: Lines) -> float:
        """About how many triangles a line must be tried against."""
        some = lines.take(np.arange(0, len(lines), len(lines) // 8 + 1))
        bottom, top = np.minimum(some.starts.low, some.ends.low), np.maximum(some.starts.high, some.ends.high)
        radii = np.full(len(some), self.agent.radius)
        return 1 + len(self._near(some, radii, bottom, top + self.agent.jump_height + self.agent.height)[0]) / len(some)

    def batches(self, lines: Lines) -> list[Array]:
        """Their rows, in parts that take little memory."""
        count = math.ceil(len(lines) * self.crowding(lines) / _AT_ONCE) if len(lines) > 16 else 1
        return np.array_split(np.arange(len(lines)), min(count, len(lines))) if len(lines) else []

    def open_bulges(self, lines: Lines, least: Array, most: Array, blocked: Ranges = _NO_RANGES) -> Array:
        """For each line, a bulge in that range that is not known to be blocked, or NaN.

        NaN is a proof, for all that the line's places hold: at each sample, only the part of the body is used that all
        their arcs share. An arc cannot go from under a triangle to over it, so each blocks one range of bulges.
        Those that are `blocked` for some other reason are left out too.
        """
        radii = self.agent.radius - SKIN - lines.blur
        rows, seen, first, last = self._beside(lines, radii, least, most)
        bottoms, tops = np.full(len(rows), np.inf), np.full(len(rows), -np.inf)
        bulges = (
            in_gaps(*blocked, least, most) if len(blocked[0]) else np.where(least <= most, (least + most) / 2, np.nan)
        )
        for samples in _SAMPLES:
            if not len(live := np.flatnonzero(~np.isnan(bulges[rows]))):
                break
            own, ahead = rows[live], first[live] + np.array(samples)[:, None] * (last - first)[live]
            bottom, top = extents(seen[:, :, None, live], ahead, radii[own] + 1e-6)
            shares = (ahead / lines.runs[own]).clip(1e-7, 1 - 1e-7)
            (low, high), bow = lines.chords(own, shares), 4 * shares * (1 - shares)
            bottoms[live] = np.minimum(bottoms[live], ((bottom - self.agent.height - low) / bow).min(axis=0))
            tops[live] = np.maximum(tops[live], ((lines.clearing(own, top) - high) / bow).max(axis=0))
            owners, firsts, lasts = map(np.append, blocked, (rows, bottoms, tops))
            bulges = in_gaps(owners, firsts, lasts, least, most)
        return bulges

    def clear(self, lines: Lines, bulges: Array) -> Array:
        """Whether each arc between exact places is surely clear. Its pieces are split wherever they may touch."""
        radius, height = self.agent.radius - SKIN, self.agent.height
        rows, seen, first, last = self._beside(lines, np.full(len(lines), radius), bulges, bulges)
        first, last = first / lines.runs[rows], last / lines.runs[rows]
        is_clear = np.ones(len(lines), bool)
        while len(rows):
            runs, bulge, middle = lines.runs[rows], bulges[rows], (first + last) / 2
            feet = [lines.chords(rows, t)[0] + 4 * bulge * t * (1 - t) for t in (first, middle, last)]
            bottom, top = extents(seen, middle * runs, radius)
            is_clear[rows[(bottom - height < feet[1]) & (lines.clearing(rows, top) > feet[1])]] = False
            half = (last - first) / 2
            lowest, highest = np.minimum(feet[0], feet[2]), np.maximum(feet[0], feet[2]) + 4 * bulge * half**2
            bottom, top = extents(seen, middle * runs, radius + half * runs)
            may_touch = (bottom - height < highest) & (lines.clearing(rows, top) > lowest)
            is_last = (np.maximum(half * runs, highest - lowest) < _FINEST) | (len(rows) > _MOST_PIECES)
            is_clear[rows[may_touch & is_last]] = False
            kept = np.flatnonzero(may_touch & is_clear[rows]).repeat(_PIECES)
            width = 2 * half[kept] / _PIECES
            rows, seen, first = rows[kept], seen[:, :, kept], first[kept] + np.arange(len(kept)) % _PIECES * width
            last = first + width
        return is_clear

    def may_drop(self, lines: Lines) -> Array:
        """False is a proof, for all that the line's places hold."""
        rows = np.flatnonzero(self._is_borne(lines))
        for leg in lines.of_drops():
            flat = np.zeros(len(rows))
            rows = rows[~np.isnan(self.open_bulges(leg.take(rows), flat, flat))]
        return np.isin(np.arange(len(lines)), rows)

    def drops_clear(self, lines: Lines) -> Array:
        out, down = lines.of_drops()
        return self.clear(out, np.zeros(len(lines))) & self.clear(down, np.zeros(len(lines)))

    def _is_borne(self, lines: Lines) -> Array:
        """A drop crosses no gap: between the edge and its last radius, the body is over faces too steep to stand on."""
        agent, starts, ends = self.agent, lines.starts, lines.ends
        radius = agent.radius + agent.favour
        least = agent.footing + agent.favour + radius + 2 * starts.blur + ends.blur
        most = lines.runs - radius - 2 * ends.blur - starts.blur
        is_borne = least >= most
        far = np.flatnonzero(~is_borne)
        lines, radii = lines.take(far), radius + lines.blur[far]
        rows, found = self._near(lines, radii, lines.ends.low + agent.step / 2, lines.starts.high - BELOW)
        is_steep = self.index.slopes[found] > agent.slope
        rows, found = rows[is_steep], found[is_steep]
        seen = seen_from(self.index.triangles[found], lines.starts.at[rows], lines.headings[rows])
        is_borne[far] = np.isnan(in_gaps(rows, *spans(seen, radii[rows]), least[far], most[far]))
        return is_borne

    def _beside(self, lines: Lines, radii: Array, least: Array, most: Array) -> tuple[Array, Array, Array, Array]:
        """Each line with each triangle that may block those bulges, as seen from its start, and along what stretch."""
        starts, ends = lines.starts, lines.ends
        bottom = np.minimum(starts.high + starts.lift, ends.high + ends.lift)
        rows, found = self._near(lines, radii, bottom, np.maximum(starts.low, ends.low) + most + self.agent.height)
        seen = seen_from(self.index.triangles[found], starts.at[rows], lines.headings[rows])
        (behind, left, _), (ahead, right, top) = seen.min(axis=1), seen.max(axis=1)
        radius, runs = radii[rows], lines.runs[rows]
        shares = (np.array([behind - radius, ahead + radius]) / runs).clip(0, 1)
        feet = (lines.chords(rows, shares)[1] + 4 * least[rows] * shares * (1 - shares)).min(axis=0)
        is_near = (left < radius) & (right > -radius) & (lines.clearing(rows, top) > feet)
        rows, seen = rows[is_near], seen[:, :, is_near]
        first, last = spans(seen, radii[rows])
        first, last = np.maximum(first, 0), np.minimum(last, lines.runs[rows])
        kept = first <= last
        return rows[kept], seen[:, :, kept], first[kept], last[kept]

    def _near(self, lines: Lines, radii: Array, bottom: Array, top: Array) -> tuple[Array, Array]:
        wide = np.flatnonzero(radii > 0)
        low = np.minimum(lines.starts.at, lines.ends.at) - radii[:, None]
        high = np.maximum(lines.starts.at, lines.ends.at) + radii[:, None]
        rows, found = self.index.touching(lifted(low, bottom)[wide], lifted(high, top)[wide])
        return wide[rows], found


def in_gaps(rows: Array, firsts: Array, lasts: Array, least: Array, most: Array) -> Array:
    """For each range from `least` to `most`, the middle of the widest part that its rows do not cover, or NaN."""
    count = len(least)
    kept = (firsts < lasts) & (firsts < most[rows]) & (lasts > least[rows])
    every = np.arange(count)
    rows = np.concatenate([every, rows[kept], every])
    firsts = np.concatenate([np.full(count, -np.inf), firsts[kept], most])
    lasts = np.concatenate([least, lasts[kept], np.full(count, np.inf)]).clip(-_HUGE, _HUGE)
    order = np.lexsort((firsts, rows))
    rows, firsts, lasts = rows[order], firsts[order], lasts[order]

    # A running maximum within each row, on ranks so that nothing is rounded.
    by_last = np.lexsort((lasts, rows))
    covered = lasts[by_last[np.maximum.accumulate(np.argsort(by_last))]]
    widths = np.where(rows[1:] == rows[:-1], firsts[1:] - covered[:-1], -1)
    gaps = np.flatnonzero(widths >= 0)
    gaps = gaps[np.argsort(widths[gaps], kind="stable")]
    middles = np.full(count, np.nan)
    middles[rows[gaps]] = covered[gaps] + widths[gaps] / 2
    return middles
