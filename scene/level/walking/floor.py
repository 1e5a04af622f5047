"""Joined floor: its pieces, where they join, and the borders where they do not."""

from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from ....assets.arrays import Array
from ....specs.layout_rules import Agent
from ..columns import BoxIndex, Columns, bounds
from .arrays import Spans, batches, clip, distinct, dot, lifted, matches
from .bevels import bevels, crack_for
from .pieces import NOISE, Known, free_pieces
from .shells import Shells
from .sides import Links, Sides, facing, joined, outlines, twins

HAIRLINE = 0.001
_LEDGE = 0.003  # What sticks out of a wall by less is no tread.


class Edge(IntEnum):
    """What lies beyond a border."""

    WALL = 0  # Something rises by more than `step`. Its amount is that rise.
    LOW = 1  # There is less than `height` clear. Its amount is the headroom.
    STEEP = 2  # A slope rises more steeply than `slope`. Its amount is in degrees.
    FALL = 3  # The floor falls away, so only `footing` keeps from it. Its amount is the depth, which may be infinite.


class Borders(NamedTuple):
    """Where joined floor ends, as segments at the floor's height."""

    starts: Array  # (n, 3)
    ends: Array
    outward: Array  # (n, 2): the unit [x, z] that points off the floor.
    kinds: Array  # Of `Edge`.
    amounts: Array
    owners: Array  # Of what is in the way, or for a fall, of the floor.


class Floor:
    """`joins` are where a piece leads to the one `beyond`, and `limits` are the rest of the pieces' sides."""

    def __init__(self, columns: Columns, shells: Shells, agent: Agent, is_generous: bool, known: Known) -> None:
        self.columns, self.agent = columns, agent
        self.crack = crack_for(agent) + (HAIRLINE if is_generous else -HAIRLINE) * min(1, agent.radius * 10)
        self._body = agent.step + 4e-4, agent.height - HAIRLINE  # The heights at which something is a wall.
        usable = shells.counted & ~shells.undersides & ~columns.upright
        gentle = np.flatnonzero(usable & (columns.slopes <= agent.slope))
        parts, steep = bevels(columns, usable, agent, is_generous)
        floors, sources = np.concatenate([columns.triangles[gentle], parts]), np.concatenate([gentle, steep])
        self.pieces = free_pieces(columns, shells, floors, sources, agent, known)
        sides = outlines(self.pieces)
        twin = twins(sides, HAIRLINE)
        shared, loose = np.flatnonzero(twin >= 0), sides.of(twin < 0)
        links = self._unblocked(loose, self._with_treads(loose, facing(loose, self.crack, agent.step + 2e-4)))
        self.joins = joined(sides.of(shared), loose.parts(links.spans))
        self.beyond = np.concatenate([sides.pieces[twin[shared]], loose.pieces[links.others]])
        self.limits = loose.parts(self._unlinked(loose, links.spans).without(self._overstepped(loose, links), 0))
        self.bridges, self.bridged = _bridges(loose, links)

    def _with_treads(self, sides: Sides, links: Links) -> Links:
        """A ledge too narrow for a foot makes no two steps of one rise."""
        middles = sides.at(links.spans.lines, (links.spans.lows + links.spans.highs) / 2)
        rises = -sides.local(links.others, middles[:, None])[:, 0, 1]
        bare = np.flatnonzero(np.abs(rises) > HAIRLINE)
        for back in (self.crack / 2, self.crack):
            offsets = np.where(rises[bare] > 0, -back, back + links.gaps[bare].mean(axis=1))
            probes = middles[bare] + lifted(
                sides.outward[links.spans.lines[bare]] * offsets[:, None], rises[bare].clip(0)
            )
            below = self.agent.step + back * np.tan(np.radians(min(self.agent.slope, 60)))
            bare = bare[self.columns.highest(probes, below, self.agent.height)[0] < 0]
        return links.of(np.delete(np.arange(len(rises)), bare))

    def _overstepped(self, sides: Sides, links: Links) -> Spans:
        """The stretches of sides at the bottom of a crack that is walked over, as between open treads."""
        wide = links.of(links.gaps.min(axis=1) > HAIRLINE)
        over = sides.parts(wide.spans)
        lows, highs = over.boxes(self.crack, self.agent.step + HAIRLINE, -HAIRLINE)
        rows, under = BoxIndex(lows, highs).touching(*sides.boxes(0, 0, 0))[::-1]
        ends = sides.local(under, np.stack([over.starts[rows], over.ends[rows]], axis=1))
        least, most = bounds(ends)
        kept = (least[:, 1] > HAIRLINE) & (most[:, 2] < 0) & (least[:, 2] > -wide.gaps[rows].max(axis=1) - HAIRLINE)
        kept &= dot(sides.outward[under], over.outward[rows]) > 0.9
        return Spans(under, least[:, 0] - HAIRLINE, most[:, 0] + HAIRLINE).of(kept)

    def _unblocked(self, sides: Sides, links: Links) -> Links:
        """The parts of links that have no wall in their gap."""
        parts = sides.parts(links.spans)
        is_higher = (
            np.maximum(sides.starts[links.others, 1], sides.ends[links.others, 1]) > parts.starts[:, 1] + HAIRLINE
        )
        margins = np.where(is_higher, _LEDGE, 3e-4)
        reach = links.gaps.max(axis=1) + margins
        rows, _, walls = parts.beside(self.columns, -3e-4, reach, *self._body)
        widening = (links.gaps[:, 1] - links.gaps[:, 0]) / parts.lengths
        walls[:, :, 2] -= walls[:, :, 0] * widening[rows, None]
        walls, kept = clip(walls, 2, -np.inf, (links.gaps[:, 0] + margins)[rows])
        left = parts.spans(np.arange(len(reach))).without(Spans(rows[kept], *bounds(walls[:, :, 0])), 5e-5)
        whole = links.of(left.lines)
        gaps = whole.gaps[:, :1] + np.column_stack([left.lows, left.highs]) * widening[left.lines, None]
        spans = Spans(whole.spans.lines, whole.spans.lows + left.lows, whole.spans.lows + left.highs)
        return Links(spans, whole.others, gaps)

    def _unlinked(self, sides: Sides, linked: Spans) -> Spans:
        """Where a crack ends against a side, or a corner is clipped, the side has a short stretch with no link."""
        left = sides.spans(np.arange(len(sides.pieces))).without(linked, 0)
        short = np.flatnonzero(left.highs - left.lows <= self.crack)
        parts = sides.parts(left.of(short))
        middles = (parts.starts + parts.ends) / 2
        # Such a stretch is no border if there is a link on either hand, of this side or of the next piece's.
        joins = sides.parts(linked)
        rows, near = BoxIndex(*joins.boxes(self.crack, self.agent.step, self.agent.step)).touching(middles, middles)
        kept = dot(parts.outward[rows], joins.outward[near]) > 0.9
        rows, near = rows[kept], near[kept]
        ends = parts.local(rows, np.stack([joins.starts[near], joins.ends[near]], axis=1))
        is_close = np.abs(ends[:, :, 2]) < self.crack
        gaps = self.crack - parts.lengths[rows]
        before = is_close[:, 1] & (ends[:, 1, 0] > -gaps - 1e-4) & (ends[:, 0, 0] < 0)
        after = is_close[:, 0] & (ends[:, 0, 0] < self.crack + 1e-4) & (ends[:, 1, 0] > parts.lengths[rows])
        is_slight = parts.lengths < HAIRLINE
        is_slight[np.intersect1d(rows[before], rows[after])] = True
        slight = np.flatnonzero(is_slight)
        walled = parts.of(slight).beside(self.columns, 0, _LEDGE, *self._body)[0]
        left = left.of(np.delete(np.arange(len(left.lines)), short[np.delete(slight, walled)]))
        return left.of(left.highs - left.lows > 5 * NOISE)

    def against(self, sides: Sides) -> tuple[Spans, Array]:
        """The stretches of sides that a wall, a beam or a steep slope stands against, and the triangle at each."""
        found = []
        for rows in batches(len(sides.pieces), 2000):
            spans, triangles = self._against(sides.of(rows))
            found.append((rows[spans.lines], spans.lows, spans.highs, triangles))
        lines, lows, highs, triangles = map(np.concatenate, zip(*found, strict=True))
        return Spans(lines, lows, highs), triangles

    def _against(self, sides: Sides) -> tuple[Spans, Array]:
        agent, columns = self.agent, self.columns
        rows, triangles, polygons = sides.beside(columns, -3e-4, 2 * _LEDGE, 4e-4, agent.height + HAIRLINE)
        least, most = bounds(polygons)
        is_kept = ~columns.upright[triangles] & (columns.slopes[triangles] > agent.slope) & (most[:, 2] > HAIRLINE)
        is_kept &= dot(columns.gradients[triangles], sides.outward[rows]) > 0.5 * np.hypot(
            *columns.gradients[triangles].T
        )
        # What is too low to be a wall is clipped off, since it may be most of a ramp's side.
        plain = np.flatnonzero(~is_kept)
        tall, kept = clip(polygons[plain], 1, agent.step, np.inf)
        least[plain[kept]], most[plain[kept]] = bounds(tall)
        is_kept[plain[kept]] = True
        spans = Spans(rows, np.maximum(least[:, 0], 0), np.minimum(most[:, 0], sides.lengths[rows]))
        is_kept &= spans.highs > spans.lows
        return spans.of(is_kept), triangles[is_kept]

    @cached_property
    def _parted(self) -> tuple[Spans, Spans, Array]:
        """The falls among the limits, the stretches that triangles stand against, and those triangles."""
        against, triangles = self.against(self.limits)
        falls = self.limits.spans(np.arange(len(self.limits.pieces))).without(against, 0)
        return falls.of(~self._is_scrap(falls)), against, triangles

    def _is_scrap(self, spans: Spans) -> Array:
        """What stands beside the end of a limit seems to stand against its last few millimetres."""
        return spans.highs - spans.lows < np.minimum(2 * _LEDGE + HAIRLINE, self.limits.lengths[spans.lines] / 2)

    @cached_property
    def falls(self) -> Sides:
        return self.limits.parts(self._parted[0])

    @cached_property
    def walls(self) -> Sides:
        """The limits that are not falls."""
        return self.limits.parts(self._wall_spans)

    @cached_property
    def _wall_spans(self) -> Spans:
        falls, against, _ = self._parted
        walls = against.without(falls, 0)
        return walls.of(~self._is_scrap(walls))

    def borders(self, owners: Array) -> Borders:
        """The limits, each with what is beyond it."""
        walls, falls = self._described_walls(owners), self._described_falls()
        sides = joined(walls[0], self.falls)
        kinds, amounts, triangles = (np.concatenate(pair) for pair in zip(walls[1:], falls, strict=True))
        return Borders(sides.starts, sides.ends, sides.outward, kinds, amounts, owners[triangles])

    def _described_falls(self) -> tuple[Array, Array, Array]:
        middles = (self.falls.starts + self.falls.ends) / 2
        aside = lifted(self.falls.outward, np.zeros(len(middles)))
        depths = middles[:, 1] - self.columns.highest(middles + (self.crack + HAIRLINE) * aside, np.inf, -HAIRLINE)[1]
        floors = self.columns.highest(middles - 1e-5 * aside, 0.01, 0.01)[0]
        return np.full(len(middles), Edge.FALL), depths, floors

    def _described_walls(self, owners: Array) -> tuple[Sides, Array, Array, Array]:
        """Walls are split where what stands against them changes, and each part is judged by the vertical beyond."""
        agent, columns = self.agent, self.columns
        _, against, triangles = self._parted
        is_overhead = columns.lows[triangles, 1] > self.limits.starts[against.lines, 1] + agent.step
        firsts, things = distinct(against.lines, owners[triangles], is_overhead, columns.upright[triangles])
        runs = Spans(things, against.lows - 1e-6, against.highs + 1e-6).without(against.of(firsts[:0]), 0)
        lines, places = np.tile(against.lines[firsts[runs.lines]], 2), np.concatenate([runs.lows, runs.highs])
        marks = distinct(lines, np.rint(places / (4 * _LEDGE)))[0]
        inner = Spans(lines[marks], places[marks], places[marks])
        spans = self._wall_spans.without(inner, HAIRLINE)
        rows, near = matches(spans.lines, against.lines)
        halfway = (spans.lows + spans.highs)[rows] / 2
        kept = (against.lows[near] <= halfway) & (halfway <= against.highs[near])
        rows, near = rows[kept], triangles[near[kept]]
        order = np.lexsort((columns.lows[near, 1], rows))
        rows, firsts = np.unique(rows[order], return_index=True)
        sides, blocking = self.limits.parts(spans.of(rows)), near[order[firsts]]
        middles = (sides.starts + sides.ends) / 2
        probes = middles + lifted(sides.outward, np.zeros(len(middles))) * _LEDGE
        hits = columns.hits(probes, -2e-4)
        rises = hits.heights - middles[hits.points, 1]
        # The top of a wall is the first surface with room above it, and a beam's underside has no wall below it.
        is_top = (np.diff(hits.points, append=-1) != 0) | (np.diff(rises, append=0) >= agent.height)
        tallest = np.full(len(middles), -np.inf)
        np.maximum.at(
            tallest,
            np.searchsorted(rows, np.repeat(rows, np.diff(firsts, append=len(order)))),
            columns.highs[near[order], 1],
        )
        amounts = tallest - middles[:, 1]
        is_top &= (rises > agent.step) & (rises <= amounts[hits.points] + HAIRLINE)
        topped, tops = np.unique(hits.points[is_top], return_index=True)
        amounts[topped] = rises[is_top][tops]
        kinds = np.full(len(middles), Edge.WALL)
        is_steep = (
            ~columns.upright[blocking] & (columns.slopes[blocking] > agent.slope) & (columns.slopes[blocking] < 85)
        )
        kinds[is_steep], amounts[is_steep] = Edge.STEEP, columns.slopes[blocking[is_steep]]
        centres = Sides(middles, middles + sides.ways * 1e-4, sides.pieces)
        met, found, polygons = centres.beside(columns, -3e-4, 2 * _LEDGE, 4e-4, agent.height + HAIRLINE)
        polygons, kept = clip(polygons, 0, 0, 1e-4)
        bottoms, tops = bounds(polygons[:, :, 1])
        is_tall = tops > agent.step  # A ramp or a riser may go on under a ceiling.
        met, found, bottoms = met[kept][is_tall], found[kept][is_tall], bottoms[is_tall]
        order = np.lexsort((bottoms, met))
        lowest = order[np.unique(met[order], return_index=True)[1]]
        lowest = lowest[bottoms[lowest] > agent.step]
        kinds[met[lowest]], amounts[met[lowest]], blocking[met[lowest]] = Edge.LOW, bottoms[lowest], found[lowest]
        return sides, kinds, amounts, blocking


def _bridges(sides: Sides, links: Links) -> tuple[Array, Array]:
    """Polygons that fill the cracks, so that a way may run along one, and the piece that each extends."""
    is_wide = links.gaps.max(axis=1) > HAIRLINE
    wide, tight = links.of(is_wide & (links.spans.lines < links.others)), links.spans.of(~is_wide)
    rows, near = matches(wide.spans.lines, tight.lines)
    numbered = wide.spans._replace(lines=np.arange(len(wide.others)))
    left = numbered.without(tight.of(near)._replace(lines=rows), 5 * HAIRLINE)
    wide = wide.of(left.lines)
    parts = sides.parts(left._replace(lines=wide.spans.lines))
    widening = (wide.gaps[:, 1:] - wide.gaps[:, :1]) / (wide.spans.highs - wide.spans.lows)[:, None]
    gaps = wide.gaps[:, :1] + (np.column_stack([left.lows, left.highs]) - wide.spans.lows[:, None]) * widening
    gaps = np.maximum(gaps, 1e-6)
    a, b = parts.starts[:, ::2], parts.ends[:, ::2]
    corners = np.stack([b, a, a + gaps[:, :1] * parts.outward, b + gaps[:, 1:] * parts.outward], axis=1)
    return np.asarray(shapely.polygons(corners)), parts.pieces
