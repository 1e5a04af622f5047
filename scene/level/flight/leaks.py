"""Where the agent can walk or jump out of the level, to fall with nothing below it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import KDTree
from shapely.geometry.base import BaseGeometry

from ....assets.arrays import Array
from ..ground import Ground, Stand
from ..walking.arrays import components, distinct, lifted
from . import arcs
from .airspace import Airspace, grown, sliding_room, touching
from .patches import Patch, Standing, ranges
from .sweep import Lines, Places, Sweep
from .triangles import extents, in_box, seen_from

_PAST = 0.005  # How far into the void to aim.
_CROWDED = 4_000  # A wide patch with more triangles about it is split.
_MOST_SPLITS = 4  # By height.


class Leak(NamedTuple):
    start: Stand
    at: tuple[float, float, float]  # Where the agent leaves.
    owner: int  # Of the floor that it leaves.
    length: float  # Of the opening.


class _Rim(NamedTuple):
    """In pieces that are about as long as the radius, or shorter."""

    middles: Array
    outward: Array
    lengths: Array


class _Exits(NamedTuple):
    """Pieces of the rim that the agent leaves by."""

    starts: Array  # (n, 3)
    at: Array  # (n, 3)
    lengths: Array


class Leaks:
    """The airspace shows where there may be one. Moves from the rim, swept against the triangles, confirm it."""

    def __init__(self, ground: Ground, standing: Standing, sweep: Sweep) -> None:
        self._ground, self._standing, self._sweep, self._agent = ground, standing, sweep, sweep.agent
        self._abyss = sweep.index.lows[:, 1].min(initial=np.inf) - 2 * self._agent.height
        self._jumps = arcs.can_jump(self._agent)
        self._depth = arcs.deepest(self._agent, "jump") if self._jumps else 0.0
        self._leap = float(arcs.longest_run(self._agent, "jump", -self._depth)) if self._jumps else 0.0

    def of(self, region: int) -> list[Leak]:
        patch = Patch(self._standing, np.flatnonzero(self._standing.regions == region))
        found = list(self._exits(patch, self._rim_pieces(region), 0)) if len(patch) else []
        if not found:
            return []
        exits = _Exits(*map(np.concatenate, zip(*found, strict=True)))
        pairs = KDTree(exits.at).query_pairs(3 * self._agent.radius, output_type="ndarray")
        count, openings = components(len(exits.at), *pairs.T)
        return [self._leak(region, _Exits(*(each[openings == n] for each in exits))) for n in range(count)]

    def _leak(self, region: int, exits: _Exits) -> Leak:
        """From the middle of the opening. The body is wider than its axis by a radius on each side."""
        middle = np.linalg.norm(exits.at - np.average(exits.at, axis=0, weights=exits.lengths + 1e-6), axis=1).argmin()
        start, index, step = exits.starts[middle], self._sweep.index, self._standing.step
        near = in_box(index, start - [self._agent.radius, step, self._agent.radius], start + self._agent.radius)
        seen = seen_from(index.triangles[near], start[None, ::2])
        misses = [np.abs(extents(seen, 0, radius)[1] - start[1]).clip(0, 9) for radius in (0.001, self._agent.radius)]
        owner = self._ground.solids.owners[near[np.add(*misses).argmin()]]
        (x, y, z), at = start.tolist(), exits.at[middle].tolist()
        length = float(exits.lengths.sum()) + 2 * self._agent.radius
        return Leak(Stand((x, y, z), region), (at[0], at[1], at[2]), int(owner), length)

    def _rim_pieces(self, region: int) -> _Rim:
        rim = self._ground.rim
        own = np.flatnonzero(rim.regions == region)
        edges = rim.ends[own] - rim.starts[own]
        lengths = np.hypot(edges[:, 0], edges[:, 2])
        counts = np.ceil(lengths / self._agent.radius).astype(int)
        rows, steps = ranges(np.zeros_like(counts), counts)
        middles = rim.starts[own[rows]] + ((steps + 0.5) / counts[rows])[:, None] * edges[rows]
        outward, lengths = rim.outward[own[rows]], lengths[rows] / counts[rows]

        # A rounded corner has many short pieces. The longest of those that are alike stands for them all.
        order = np.argsort(-lengths, kind="stable")
        keys = np.column_stack([middles / self._agent.radius, 4 * outward]).round()
        firsts, alike = distinct(*keys[order].T)
        return _Rim(middles[order[firsts]], outward[order[firsts]], np.bincount(alike, lengths[order]))

    def _exits(self, patch: Patch, rim: _Rim, splits: int) -> Iterator[_Exits]:
        """An airspace lets the agent jump from the top of the patch anywhere on it, so uneven ones are split."""
        agent, index = self._agent, self._sweep.index
        slide = float(arcs.longest_run(agent, "drop", self._abyss - patch.high[1]))
        reach = max(slide, self._leap) + agent.radius
        low, high = patch.low - reach, patch.high + reach
        low[1], high[1] = self._abyss, patch.high[1] + agent.jump_height + agent.height
        triangles = index.triangles[in_box(index, low, high)]
        size, parts = patch.high - patch.low, []
        if size[1] > agent.height:
            parts = patch.halves(1)
        if not parts and len(triangles) > _CROWDED and size[::2].max() > 4 * reach:
            parts = patch.halves(2 * int(size[::2].argmax()))
        if not parts and (way := self._way_out(patch, triangles, slide)):
            exits = self._confirmed(patch, rim, *way, reach)
            if len(exits.at):
                yield exits
            elif splits < _MOST_SPLITS and size[1] > 0.01 and (parts := patch.halves(1)):
                splits += 1
            elif self._ground.is_generous:
                start = patch.under(shapely.get_coordinates(shapely.shortest_line(patch.outline, way[0]))[:1])[1].points
                yield _Exits(start, start, np.zeros(1))
        for part in parts:
            yield from self._exits(part, rim, splits)

    def _way_out(self, patch: Patch, triangles: Array, slide: float) -> tuple[BaseGeometry, BaseGeometry] | None:
        """In plan, the void that the agent may get to, and the air that it may pass through."""
        agent = self._agent
        room = sliding_room(patch, triangles, self._abyss) & grown(patch.outline.convex_hull, slide)
        bounds = grown(shapely.union_all(touching(shapely.get_parts(room), patch.shapes)), agent.radius + 0.01)
        if self._jumps:
            bounds |= grown(patch.outline, self._leap)
        airspace = Airspace(triangles, bounds, patch, patch.lift, patch.high[1] + max(patch.lift, agent.jump_height))
        bottom, top = patch.low[1] - self._depth - 1e-6, patch.high[1] + self._jumps * agent.jump_height + 1e-6
        void, air = airspace.clear_of(self._abyss, bottom + agent.height), []
        for layers in airspace.flooded(bottom, top) if len(void) else ():
            air = [layer.air for layer in layers]
            if not len(void := touching(void, air[-1])):
                break
        return (shapely.MultiPolygon(list(void)), shapely.union_all(np.concatenate(air))) if len(void) else None

    def _confirmed(self, patch: Patch, rim: _Rim, void: BaseGeometry, air: BaseGeometry, reach: float) -> _Exits:
        """From each piece of rim: straight out, toward the nearest void, and toward the middle of the nearest hole."""
        rows, faces = patch.holding(rim.middles)
        middles, outward, lengths = (each[rows] for each in rim)
        starts, points = self._standing.on(faces, middles[:, ::2]), shapely.points(middles[:, ::2])
        nearest = shapely.get_coordinates(shapely.shortest_line(points, void))[1::2] - starts.at
        centres = shapely.multipoints(shapely.point_on_surface(shapely.get_parts(void)))
        central = shapely.get_coordinates(shapely.shortest_line(points, centres))[1::2] - starts.at
        distances, farther = (np.hypot(*offsets.T) + 1e-9 for offsets in (nearest, central))
        rays = _rays(starts.at, outward, 0, np.full(len(rows), reach))
        ahead = np.fmin(shapely.distance(points, shapely.intersection(rays, void)), reach)
        aims = [(outward, ahead + _PAST), (outward, np.maximum(ahead, arcs.stride(self._agent) - _PAST))]
        aims += [(nearest / distances[:, None], distances + _PAST), (central / farther[:, None], farther)]

        shapely.prepare(air)
        is_open = [shapely.covers(air, _rays(starts.at, heading, _PAST, runs)) for heading, runs in aims]

        takeoffs, edges, widths = starts.points, starts.at.copy(), np.zeros(len(rows))
        is_out = np.zeros(len(rows), bool)
        radius, half = self._agent.radius, self._agent.jump_distance / 2
        for run_up in (None, 0, radius, half / 2, half) if self._jumps else (None,):
            for (heading, runs), may_lead in zip(aims, is_open, strict=True):
                pending = np.flatnonzero(may_lead & ~is_out & (runs < (reach if run_up is None else self._leap)))
                targets = _in_the_air(starts.at + heading * runs[:, None], starts.high)
                for part in self._sweep.batches(Lines(starts, targets).take(pending)):
                    some = pending[part]
                    ends, places = targets.at[some], starts.take(some)
                    if run_up is None:
                        leaves = self._falls(places, ends)
                    else:
                        back = places.at - run_up * heading[some]
                        places = patch.under(back)[1] if run_up else places
                        leaves = self._leaps(places, ends, heading[some])
                    some = some[leaves]
                    is_out[some], takeoffs[some] = True, places.points[leaves]
                    edges[some] += heading[some] * ((ahead if heading is outward else runs)[some, None] - radius)
                    widths[some] = lengths[some] if heading is outward else 0
        return _Exits(takeoffs[is_out], lifted(edges, starts.high)[is_out], widths[is_out])

    def _falls(self, starts: Places, ends: Array) -> Array:
        """Whether the agent can walk out to each end, and fall for ever."""
        lines = Lines(starts, _in_the_air(ends, np.full(len(ends), self._abyss)))
        leaves = self._sweep.may_drop(lines)
        leaves[leaves] = self._sweep.drops_clear(lines.take(np.flatnonzero(leaves)))
        return leaves

    def _leaps(self, starts: Places, ends: Array, headings: Array) -> Array:
        """Whether it can jump to each end or beyond, at some height, and fall for ever from there."""
        agent, count = self._agent, len(ends)
        rises = np.repeat([0.99 * agent.jump_height, 0, 0, 0, -self._depth, -self._depth], count)
        shares = np.repeat([0, 0, 0.4, 0.99, 0, 0.99], count)  # Of the run that is to spare.
        rows = np.tile(np.arange(count), 6)
        spare = arcs.longest_run(agent, "jump", rises) - np.hypot(*(ends - starts.at).T)[rows]
        rows, rises, further = (each[spare >= 0] for each in (rows, rises, shares * spare))
        landings = _in_the_air(ends[rows] + headings[rows] * further[:, None], starts.high[rows] + rises)
        kept = self._falls(landings, landings.at)
        rows, lines = rows[kept], Lines(starts.take(rows[kept]), landings.take(kept))
        bulges = self._sweep.open_bulges(lines, *arcs.bulges(agent, lines.runs, *lines.rises))
        kept = np.flatnonzero(~np.isnan(bulges))
        return np.isin(np.arange(count), rows[kept[self._sweep.clear(lines.take(kept), bulges[kept])]])


def _rays(starts: Array, headings: Array, first: float, lasts: Array) -> Array:
    return np.asarray(
        shapely.linestrings(np.stack([starts + headings * first, starts + headings * lasts[:, None]], axis=1))
    )


def _in_the_air(at: Array, heights: Array) -> Places:
    return Places(at, np.zeros(len(at)), heights, heights, np.zeros(len(at)))
