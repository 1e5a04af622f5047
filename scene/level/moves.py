"""The one-way moves between standing regions: drops and jumps, and falls out of the level."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Literal

import numpy as np
import shapely

from ...assets.arrays import Array
from ...specs.layout_rules import Agent
from .flight import arcs
from .flight.effort import Effort
from .flight.leaks import Leak, Leaks
from .flight.patches import Standing
from .flight.search import Hoop, Move, Search, first_move
from .flight.sweep import Sweep
from .ground import Ground

__all__ = ["Leak", "Move", "Moves"]

_PRECISION = 0.002
_UNDER_THE_CROWN = 0.005  # A head that bumps a floor from below has not passed through a point that lies on it.


class Moves:
    """Worked out only for the regions that are asked about. A cautious ground's are confirmed against the triangles.

    A generous ground's include a move to every region that any real move could reach. A search past the `effort`
    raises `Spent`.
    """

    def __init__(self, ground: Ground, effort: Effort | None = None) -> None:
        self._ground, self._agent, self._effort = ground, ground.agent, effort or Effort()
        self._found: dict[tuple[int, int], Move | None] = {}
        self._missed: set[tuple[int, int]] = set()

    def from_region(self, region: int) -> list[Move]:
        """One for each other region that a single move reaches: a drop if one is at hand, and else a short jump."""
        return [move for other in self.neighbours(region) if (move := self.between(region, other))]

    def neighbours(self, region: int) -> list[int]:
        """The other regions that are near enough for a move, by their boxes alone. It costs next to nothing."""
        if not (kinds := _kinds(self._agent)):
            return []
        low, high = self._standing.low, self._standing.high
        runs = np.hypot(*np.maximum(low - high[region], low[region] - high)[:, ::2].clip(0).T)
        rises = low[:, 1] - high[region, 1], high[:, 1] - low[region, 1]
        is_near = np.any([arcs.spare_run(self._agent, kind, runs, *rises) >= 0 for kind in kinds], axis=0)
        return [other for other in np.flatnonzero(is_near).tolist() if other != region]

    def glance(self, start: int, end: int) -> Move | None:
        """As `between`, but only one of the likeliest moves. It is quick, and None proves nothing."""
        if (start, end) not in self._found and (start, end) not in self._missed:
            searches = self._searches(self._agent, _kinds(self._agent), start, end)
            if move := next(filter(None, (search.glance(self._effort) for search in searches)), None):
                self._found[start, end] = move
            else:
                self._missed.add((start, end))
        return self._found.get((start, end))

    def between(self, start: int, end: int) -> Move | None:
        """A move from one region to the other."""
        if (start, end) not in self._found:
            searches = self._searches(self._agent, _kinds(self._agent), start, end)
            self._found[start, end] = first_move(searches, self._ground.is_generous, self._effort)
        return self._found[start, end]

    def over(self, edge: Array, outward: Array, region: int) -> list[Move]:
        """Moves straight out over a point of a region's rim: one to each region, and to its own other storeys."""
        agent, standing, moves = self._agent, self._standing, {}
        for kind in _kinds(agent):
            depth = arcs.deepest(agent, kind)
            reach = float(arcs.longest_run(agent, kind, -depth))
            around = standing.near(edge - [reach, depth, reach], edge + np.array([reach, agent.jump_height, reach]))
            is_level = (around.lows[:, 1] <= edge[1] + agent.step) & (around.highs[:, 1] >= edge[1] - agent.step)
            regions = standing.regions[around.faces]
            is_here = is_level & (regions == region)
            ahead = shapely.LineString([edge[::2], edge[::2] + reach * outward])
            is_ahead = shapely.intersects(around.shapes, ahead) & ~is_here
            for other in set(regions[is_ahead].tolist()) - moves.keys():
                ends = around.take(is_ahead & (regions == other))
                if move := Search(self._ground, agent, kind, around.take(is_here), ends).over(edge[::2], outward):
                    moves[other] = move
        return [moves[other] for other in sorted(moves)]

    def least(
        self,
        start: int,
        end: int,
        ability: Literal["drop", "jump_height", "jump_distance"],
        most: float,
        low: float = 0.0,
        **others: float,
    ) -> tuple[float, Move] | None:
        """The least of one ability, from `low` to `most`, with which a confirmed move joins the regions.

        `others` change more of the agent's abilities, as one that cannot jump at all needs.
        """
        kind, high = "drop" if ability == "drop" else "jump", most

        def attempt(amount: float) -> Move | None:
            agent = replace(self._agent, **others, **{ability: amount})
            return first_move(
                self._searches(agent, [each for each in _kinds(agent) if each == kind], start, end), False, self._effort
            )

        if best := attempt(low):
            return low, best
        if not (best := attempt(most)):
            return None
        while high - low > _PRECISION:
            middle = (low + high) / 2
            if move := attempt(middle):
                high, best = middle, move
            else:
                low = middle
        return high, best

    def through(self, point: Array, tolerance: float) -> dict[int, Callable[[], Move | None]]:
        """For each region in range, the nearest first, a search for a jump that passes through the point and lands."""
        agent = self._agent
        if not arcs.can_jump(agent):
            return {}
        lowest = point[1] - agent.height - 2 * agent.favour + _UNDER_THE_CROWN
        hoop = Hoop(point[::2], tolerance, lowest, point[1] + agent.step)
        depth = arcs.deepest(agent, "jump")
        reach = float(arcs.longest_run(agent, "jump", -depth)) + tolerance
        low, high = point - reach, point + reach
        low[1], high[1] = hoop.bottom - agent.jump_height - depth, hoop.top + depth + agent.jump_height
        around = self._standing.near(low, high)
        runs = shapely.distance(around.shapes, shapely.Point(hoop.at)) - tolerance
        rises = hoop.bottom - around.highs[:, 1], hoop.top - around.lows[:, 1]
        spare, regions = arcs.spare_run(agent, "jump", runs, *rises), self._standing.regions[around.faces]

        def jump_from(region: int) -> Move | None:
            search = Search(self._ground, agent, "jump", around.take((spare >= 0) & (regions == region)), around, hoop)
            return first_move([search], self._ground.is_generous, self._effort)

        nearest = np.argsort(runs + np.maximum(rises[0], -rises[1]).clip(0), kind="stable")
        in_range = dict.fromkeys(regions[nearest[spare[nearest] >= 0]].tolist())
        return {region: cache(partial(jump_from, region)) for region in in_range}

    def leaks(self, region: int) -> list[Leak]:
        """Each opening by which the agent can walk, fall or jump from the region to where there is nothing below."""
        return Leaks(self._ground, self._standing, Sweep(self._ground.columns, self._agent)).of(region)

    @cached_property
    def _standing(self) -> Standing:
        return Standing(self._ground)

    def _searches(self, agent: Agent, kinds: list[arcs.Kind], start: int, end: int) -> Iterator[Search]:
        low, high = self._standing.low, self._standing.high
        rises = low[end, 1] - high[start, 1], high[end, 1] - low[start, 1]
        for kind in kinds:
            reach = float(arcs.spare_run(agent, kind, 0, *rises))
            if reach >= 0:
                up, down = (np.array([reach, rise, reach]) for rise in (agent.jump_height, arcs.deepest(agent, kind)))
                starts = self._standing.near(low[end] - up, high[end] + down, start)
                ends = self._standing.near(low[start] - down, high[start] + up, end)
                yield Search(self._ground, agent, kind, starts, ends)


def _kinds(agent: Agent) -> list[arcs.Kind]:
    kinds: list[arcs.Kind] = ["drop"] if agent.drop else []
    return [*kinds, "jump"] if arcs.can_jump(agent) else kinds
