"""Finds a clear drop or jump from one patch to another, or proves that there is none.

The likeliest moves are tried first. Then the airspace may show that all are shut out. Last comes branch and bound over
pairs of cells: a pair is dropped when every move between them is blocked, and the others are tried and split.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....assets.arrays import Array
from ....specs.layout_rules import Agent
from ..columns import Columns
from ..ground import Ground, Stand
from . import arcs, feet
from .airspace import Airspace, grown, sliding_room, touching
from .effort import GLANCE, PROOF, Effort
from .patches import Cells, Patch
from .sweep import SKIN, Lines, Places, Sweep
from .triangles import in_box, shadow

# The most pairs of a line and a triangle, and of cells, at one size: for a proof, and for a search without one.
_PROOF_EFFORT, _PROOF_PAIRS = 2_000_000, 150_000
_BEAM_EFFORT, _BEAM_PAIRS = 200_000, 2_000
_TRIED, _CONFIRMED, _SEEDS = 64, 6, 12
_MOST_TRIANGLES = 50_000  # For an airspace.
_BENDS = 8  # The places along a steered jump at which its reach is measured.
_SMALLEST = 0.002  # Of a cell.


class Move(NamedTuple):
    kind: arcs.Kind
    start: Stand
    end: Stand
    path: Array  # (n, 3): of the feet, from the start to the end.


class Hoop(NamedTuple):
    """The feet must pass within `radius` of it in plan, between those heights."""

    at: Array
    radius: float
    bottom: float
    top: float


class Search:
    def __init__(
        self, ground: Ground, agent: Agent, kind: arcs.Kind, start: Patch, end: Patch, hoop: Hoop | None = None
    ) -> None:
        self._ground, self._standing, self._agent = ground, start.standing, agent
        self._sweep, self._hoop = Sweep(ground.columns, agent), hoop
        self._kind: arcs.Kind = kind
        # A game may carry feet over a floor that they scrape. That takes them to no point that lies under it.
        self._may_scrape = ground.is_generous and hoop is None
        self._start = self._within_reach(start, end, 1)
        self._end = self._within_reach(end, self._start, -1)

    def glance(self, effort: Effort) -> Move | None:
        """One of the likeliest moves."""
        if not len(self._start) or not len(self._end):
            return None
        effort.spend(GLANCE)
        return self._first_of(self._crossings(self._start, self._end))

    def over(self, edge: Array, heading: Array) -> Move | None:
        """One of the likeliest moves that go straight out over a point of the rim. Both are in plan."""
        if not len(self._start) or not len(self._end):
            return None
        return self._first_of([(edge[None], edge[None], heading[None])])

    def settle(self, is_granted: bool, effort: Effort) -> Move | None:
        """With `is_granted`, a move that could not be ruled out is returned as if it were clear."""
        start, end = self._start, self._end
        if not len(start) or not len(end):
            return None
        effort.spend(PROOF)
        if is_granted and self._agent.steers and self._kind == "jump" and not self._hoop:
            return self._steered(start, end)
        local = Sweep(Columns(self._triangles_about(start, end)), self._agent)
        if len(local.index.triangles) <= _MOST_TRIANGLES and self._is_shut_out(start, end, local.index.triangles):
            return None
        return self._branch_and_bound(start, end, local, is_granted)

    def _steered(self, start: Patch, end: Patch) -> Move | None:
        """A jump that may bend round what is in its way. Only the airspace can rule it out."""
        run = float(arcs.longest_run(self._agent, "jump", end.low[1] - start.high[1]))
        if start.high[1] - start.low[1] > self._agent.step and (halves := start.halves(1)):
            # An airspace lets the agent jump from the top of the patch anywhere on it.
            searches = (Search(self._ground, self._agent, "jump", half, end) for half in halves)
            moves = (each._steered(each._start, each._end) for each in searches if len(each._start) and len(each._end))
            return next(filter(None, moves), None)
        gone = np.linspace(0, run, _BENDS + 1)
        lenses = [grown(start.outline, far) & grown(end.outline, run - near) for near, far in pairwise(gone)]
        if self._is_shut_out(start, end, self._triangles_about(start, end, run), shapely.union_all(lenses)):
            return None
        nearest = shapely.get_coordinates(shapely.shortest_line(start.outline, end.outline))
        return self._granted(*start.under(nearest[:1]), *end.under(nearest[1:]))

    def _within_reach(self, patch: Patch, other: Patch, sign: int) -> Patch:
        """`sign` is 1 if the move starts on `patch`, and -1 if it ends there."""
        if not len(patch) or not len(other):
            return patch.take(np.zeros(0, int))
        rises = other.low[1] - patch.highs[:, 1], other.high[1] - patch.lows[:, 1]
        spare = arcs.spare_run(self._agent, self._kind, 0, *(rises if sign > 0 else (-rises[1], -rises[0])))
        rows = np.flatnonzero(spare >= 0)
        return patch.take(rows[other.nearest(patch.shapes[rows])[1] <= spare[rows]])

    def _first_of(self, crossings: Iterable[tuple[Array, Array, Array]]) -> Move | None:
        """Each crossing is tried with more and less room at each end."""
        radius, half = self._agent.radius, self._agent.jump_distance / 2
        rooms = [(0, 0), (0, 1.01 * (radius + self._agent.footing)), (0, arcs.stride(self._agent) - 1e-3)]
        if self._kind == "jump":
            rooms += [(radius, 0), (half / 2, 0), (half, 0), (0, half), (0, 1.5 * half), (half / 2, half / 2)]
            rooms += [(0.95 * half, 0.95 * half)]
        before, after = np.array(rooms).T[:, :, None, None]
        for leaving, arriving, headings in crossings:
            starts, ends = (leaving - before * headings).reshape(-1, 2), (arriving + after * headings).reshape(-1, 2)
            if len(starts) and (move := self._first_clear(*self._start.under(starts), *self._end.under(ends))):
                return move
        return None

    def _crossings(self, start: Patch, end: Patch) -> Iterator[tuple[Array, Array, Array]]:
        """Where to leave, where to arrive, and the heading: the shortest ways, and then those out from each rim."""
        if hoop := self._hoop:
            offset = hoop.at - start.under(hoop.at[None])[1].at[0]
            turns = np.arctan2(offset[1], offset[0]) + np.linspace(0, 2 * np.pi, _SEEDS, endpoint=False)
            headings = np.column_stack([np.cos(turns), np.sin(turns)])
            yield hoop.at[None], hoop.at[None], headings[:1]
            yield hoop.at[None], hoop.at[None], headings[1:]
            return
        faces, distances = end.nearest(start.shapes)
        rows = np.argsort(distances, kind="stable")[:_SEEDS]
        ways = shapely.get_coordinates(shapely.shortest_line(start.shapes[rows], self._standing.shapes[faces[rows]]))
        shortest = ways[::2], ways[1::2], (ways[1::2] - ways[::2]) / np.maximum(distances[rows, None], 1e-9)
        for some in (slice(1), slice(1, None)) if distances[rows[0]] else ():
            yield shortest[0][some], shortest[1][some], shortest[2][some]
        rim = self._ground.rim
        for patch, other, sign in ((start, end, 1), (end, start, -1)):
            rows = np.flatnonzero(rim.regions == self._standing.regions[patch.faces[0]])
            middles = (rim.starts[rows] + rim.ends[rows]) / 2
            is_near = ((middles >= patch.low - 0.01) & (middles <= patch.high + 0.01)).all(axis=1)
            rows, middles = rows[is_near], middles[is_near, ::2]
            beyond = middles + rim.outward[rows] * arcs.stride(self._agent)
            lengths = np.linalg.norm(rim.ends[rows] - rim.starts[rows], axis=1)
            misses = other.nearest(np.asarray(shapely.points(beyond)))[1]
            best = np.argsort(misses - lengths.clip(0, 1), kind="stable")[:_SEEDS]
            yield middles[best], middles[best], sign * rim.outward[rows[best]]

    def _first_clear(self, firsts: Array, starts: Places, lasts: Array, ends: Places) -> Move | None:
        """The shortest of these that is confirmed."""
        lines = Lines(starts, ends)
        bulges = self._open(lines, self._sweep)
        rows = np.flatnonzero(~np.isnan(bulges))
        rows = rows[np.argsort(lines.runs[rows].round(3), kind="stable")]
        others = rows[np.unique(np.linspace(1, len(rows) - 1, _CONFIRMED).astype(int))] if len(rows) > 1 else rows[:0]
        for tried in (rows[:1], others):
            if not len(tried):
                break
            some = lines.take(tried)
            is_clear = self._sweep.drops_clear(some) if self._kind == "drop" else self._sweep.clear(some, bulges[tried])
            for row in map(int, tried[is_clear]):
                if (path := self._path(lines.take(np.array([row])), bulges[row])) is not None:
                    return self._move(firsts[row], lasts[row], path)
        return None

    def _path(self, line: Lines, bulge: float) -> Array | None:
        if self._kind == "drop":
            return feet.drop_path(self._sweep, line)
        if self._may_scrape:
            return arcs.jump_path(line.starts.points[0], line.ends.points[0], bulge)
        return feet.jump_path(self._sweep, line, bulge)

    def _move(self, first: int, last: int, path: Array) -> Move:
        return Move(self._kind, self._standing.stand(first, path[0]), self._standing.stand(last, path[-1]), path)

    def _granted(self, first: Array, start: Places, last: Array, end: Places) -> Move:
        """One that stands for those that could not be ruled out."""
        ends, bulge = (start.points[0], end.points[0]), self._agent.jump_height / 2
        path = arcs.drop_path(*ends) if self._kind == "drop" else arcs.jump_path(*ends, bulge)
        return self._move(first[0], last[0], path)

    def _open(self, lines: Lines, sweep: Sweep) -> Array:
        """For each line, the bulge of a move that is not ruled out, or NaN."""
        bulges = np.full(len(lines), np.nan)
        rows = np.flatnonzero(arcs.spare_run(self._agent, self._kind, lines.least_runs, *lines.rises) >= 0)
        for part in sweep.batches(lines.take(rows)):
            batch = rows[part]
            some = lines.take(batch)
            if self._kind == "drop":
                kept = np.flatnonzero(sweep.may_drop(some))
                bulges[batch[kept[~feet.falls_too_far(sweep, some.take(kept))]]] = 0
                continue
            least, most = arcs.bulges(self._agent, some.least_runs, *some.rises)
            if self._hoop:
                least, most = _through(self._hoop, some, least, most)
            kept = np.flatnonzero(least <= most)
            some, least, most = some.take(kept), least[kept], most[kept]
            if self._may_scrape or some.blur.any():
                bulges[batch[kept]] = sweep.open_bulges(some, least, most)
            else:
                bulges[batch[kept]] = sweep.open_bulges(some, least, most, feet.blocked_bulges(sweep, some))
        return bulges

    def _heights(self, start: Patch, end: Patch) -> tuple[float, float]:
        """Between which the feet stay."""
        rise = self._agent.jump_height if self._kind == "jump" else 0.0
        return min(start.low[1], end.low[1]) - 1e-6, start.high[1] + rise + 1e-6

    def _triangles_about(self, start: Patch, end: Patch, further: float = 0.0) -> Array:
        margin = self._agent.radius + 0.01 + further
        low, high = np.minimum(start.low, end.low) - margin, np.maximum(start.high, end.high) + margin
        low[1], high[1] = np.add(self._heights(start, end), [0, self._agent.height])
        return self._sweep.index.triangles[in_box(self._sweep.index, low, high)]

    def _is_shut_out(self, start: Patch, end: Patch, triangles: Array, bounds: BaseGeometry | None = None) -> bool:
        """Within `bounds` in plan, or else for straight moves."""
        agent, (bottom, top) = self._agent, self._heights(start, end)
        if bounds is None:
            corners = self._standing.index.triangles[np.concatenate([start.faces, end.faces])].reshape(-1, 3)
            bounds = shapely.LineString(corners[:, ::2]).convex_hull
        bounds &= grown(start.outline, float(arcs.longest_run(agent, self._kind, bottom - start.high[1])))
        if self._kind == "drop":
            bounds &= sliding_room(start, triangles, end.low[1] + agent.step / 2) | grown(
                end.outline, agent.radius + 0.01
            )
        base = max(start.high[1] + start.lift, end.high[1] + end.lift)
        brink = end.high[1] + agent.drop if self._kind == "drop" else np.inf
        airspace = Airspace(triangles, bounds, start, max(start.lift, end.lift), base, brink)
        shapes, lows, highs = end.shapes, end.lows[:, 1], end.highs[:, 1]
        if hoop := self._hoop:
            covered = shadow(triangles, hoop.top + SKIN, max(bottom, hoop.bottom) + agent.height, SKIN / 8)
            shapes = np.array([grown(shapely.Point(hoop.at), hoop.radius) - covered])
            lows, highs = np.array([hoop.bottom]), np.array([hoop.top])
        return not all(
            any(len(touching(layer.air, shapes[(lows <= layer.top) & (highs >= layer.bottom)])) for layer in layers)
            for layers in airspace.flooded(bottom, top, *([hoop.bottom - 1e-4] if hoop else []))
        )

    def _branch_and_bound(self, start: Patch, end: Patch, sweep: Sweep, is_granted: bool) -> Move | None:
        """A search that proves nothing follows a sample of the pairs, which gathers where the moves are."""
        cells, pairs = [Cells.around(start), Cells.around(end)], np.zeros((2, 1), int)
        chance = np.random.default_rng(0)
        effort, most = (_PROOF_EFFORT, _PROOF_PAIRS) if is_granted else (_BEAM_EFFORT, _BEAM_PAIRS)

        def some(count: int) -> Array:
            return chance.choice(pairs.shape[1], min(count, pairs.shape[1]), replace=False)

        while True:
            lines = Lines(cells[0].places.take(pairs[0]), cells[1].places.take(pairs[1]))
            is_sharp = lines.blur.mean() < self._agent.radius  # Until then, little is swept.
            allowed = min(most, int(effort / sweep.crowding(lines)) + 1) if is_sharp else 2 * most
            is_spent = len(lines) > allowed
            if is_spent:
                rows = some(min(allowed, _BEAM_PAIRS) if is_granted else allowed)
                pairs, lines = pairs[:, rows], lines.take(rows)
            is_open = ~np.isnan(self._open(lines, sweep))
            side = int(cells[1].size > cells[0].size)
            is_finest = cells[side].size < _SMALLEST
            if is_granted and (is_spent or (is_finest and is_open.any())):
                best = pairs[:, [is_open.argmax()]]
                return self._granted(*cells[0].stands(best[0]), *cells[1].stands(best[1]))
            pairs = pairs[:, is_open]
            if is_finest or not is_open.any():
                return None
            if cells[0].size == cells[1].size and cells[0].size < 8 * self._agent.radius:
                tried = pairs[:, some(_TRIED)]
                if move := self._first_clear(*cells[0].stands(tried[0]), *cells[1].stands(tried[1])):
                    return move
            cells[side], rows, parts = cells[side].split(pairs[side])
            pairs = pairs[:, rows]
            pairs[side] = parts
            if not len(rows):
                return None


def first_move(searches: Iterable[Search], is_granted: bool, effort: Effort) -> Move | None:
    """A glance is much cheaper than a proof, so each search has one first."""
    unsettled = []
    for search in searches:
        if move := search.glance(effort):
            return move
        unsettled.append(search)
    return next(filter(None, (search.settle(is_granted, effort) for search in unsettled)), None)


def _through(hoop: Hoop, lines: Lines, least: Array, most: Array) -> tuple[Array, Array]:
    """Those of the bulges that pass through it. With blur, none is missed, and without, none is wrong."""
    offsets, headings = hoop.at - lines.starts.at, lines.headings
    ahead, aside = (offsets * headings).sum(axis=1), offsets[:, 1] * headings[:, 0] - offsets[:, 0] * headings[:, 1]
    room = (hoop.radius + lines.blur) ** 2 - aside**2
    half = np.sqrt(np.maximum(room, 0))
    first, last = np.maximum((ahead - half) / lines.runs, 1e-7), np.minimum((ahead + half) / lines.runs, 1 - 1e-7)
    shares = np.linspace(first, last, 17).clip(1e-7, 1 - 1e-7)
    slack = np.where(lines.blur > 0, most * (shares[1] - shares[0]) ** 2, 0)
    (low, high), bow = lines.chords(np.arange(len(lines)), shares), 4 * shares * (1 - shares)
    least = np.maximum(least, ((hoop.bottom - slack - high) / bow).min(axis=0))
    most = np.minimum(most, ((hoop.top + slack - low) / bow).max(axis=0))
    return least, np.where((room >= 0) & (first <= last), most, -np.inf)
