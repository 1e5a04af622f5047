"""Where an agent can get to on one ground, by walking, dropping and jumping."""

import heapq
import math
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import count

import numpy as np

from .course import Spot
from .ground import Ground, Stand
from .judgement import Leg
from .moves import Move, Moves

_MOVE = 2.0  # The metres of walking that a route would rather take than a drop or a jump.


class Reach:
    def __init__(self, ground: Ground) -> None:
        self.ground = ground
        self._stands: dict[Spot, list[Stand]] = {}
        self._passes: dict[Spot, list[Move]] = {}
        self._onward: dict[int, list[Move]] = {}

    @cached_property
    def moves(self) -> Moves:
        return Moves(self.ground)

    def tolerance(self, spot: Spot) -> float:
        """The generous agent's radius is the smaller, but it must reach the further."""
        return self.ground.agent.reach_of(spot.tolerance)

    def stands(self, spot: Spot) -> list[Stand]:
        if spot not in self._stands:
            agent = self.ground.agent
            below = agent.height + 2 * agent.favour
            self._stands[spot] = self.ground.stands_near(np.array(spot.at), self.tolerance(spot), below, agent.step)
        return self._stands[spot]

    def passes(self, spot: Spot) -> list[Move]:
        """The jumps through it."""
        if spot not in self._passes:
            can_jump = self.ground.agent.jump_height > 0
            self._passes[spot] = self.moves.through(np.array(spot.at), self.tolerance(spot)) if can_jump else []
        return self._passes[spot]

    def has_floor(self, spot: Spot) -> bool:
        return bool(self.stands(spot) or self.passes(spot))

    def starts(self, spot: Spot) -> list[Stand]:
        """The nearest standing place, since a wide tolerance must not start the agent beyond a wall."""
        if not (stands := self.stands(spot)):
            return [move.end for move in self.passes(spot)]
        distances = [math.dist(stand.at[::2], spot.at[::2]) for stand in stands]
        doubt = max(0.0, 4 * self.ground.agent.favour)
        return [stand for stand, distance in zip(stands, distances, strict=True) if distance <= distances[0] + doubt]

    def goals(self, spots: Iterable[Spot]) -> set[int]:
        """The regions from which any of them is reached with no more than one jump."""
        return {
            region
            for spot in spots
            for region in (*(each.region for each in self.stands(spot)), *(m.start.region for m in self.passes(spot)))
        }

    def is_within(self, spot: Spot, regions: Collection[int]) -> bool:
        if any(stand.region in regions for stand in self.stands(spot)):
            return True
        return any(move.start.region in regions for move in self.passes(spot))

    def onward(self, region: int) -> list[Move]:
        if region not in self._onward:
            agent = self.ground.agent
            self._onward[region] = self.moves.from_region(region) if agent.drop or agent.jump_height else []
        return self._onward[region]

    def reached(self, regions: Iterable[int]) -> dict[int, Move | None]:
        """Each region that these lead to, the nearest first, with the move that first enters it."""
        found: dict[int, Move | None] = dict.fromkeys(regions)
        pending = list(found)
        for region in pending:
            for move in self.onward(region):
                if move.end.region not in found:
                    found[move.end.region] = move
                    pending.append(move.end.region)
        return found

    def reached_from(self, spots: Iterable[Spot]) -> dict[int, Move | None]:
        return self.reached(stand.region for spot in spots for stand in self.starts(spot))

    def leads(self, start: Spot, end: Spot) -> bool:
        return self.is_within(end, self.reached_from([start]))

    def stuck(self, regions: Collection[int], goals: Collection[int]) -> set[int]:
        """Those of the regions that lead to no goal. They must include all that they lead to."""
        sources: dict[int, list[int]] = {}
        for region in regions:
            for move in self.onward(region):
                sources.setdefault(move.end.region, []).append(region)
        stuck, pending = set(regions) - set(goals), list(goals)
        for region in pending:
            freed = stuck.intersection(sources.get(region, ()))
            stuck -= freed
            pending += freed
        return stuck

    def region_under(self, stand: Stand) -> int:
        """Its own region at a standing place of another ground, or -1."""
        near = self.ground.stands_near(np.array(stand.at), 0.01, self.ground.agent.step + 0.01, 0.01)
        return near[0].region if near else -1

    def route(self, start: Spot, end: Spot) -> list[Leg] | None:
        """By Dijkstra's search over regions, in which a walk is taken to be straight."""
        order, done = count(), set[int]()
        heap: list[tuple[float, int, Stand, Stand, Sequence[Move]]] = [
            (0.0, next(order), stand, stand, ()) for stand in self.starts(start)
        ]
        while heap:
            cost, _, first, here, moves = heapq.heappop(heap)
            if here.region in done:
                continue
            done.add(here.region)
            if last := next((stand for stand in self.stands(end) if stand.region == here.region), None):
                return self._legs(first, moves, last)
            if jump := next((move for move in self.passes(end) if move.start.region == here.region), None):
                return self._legs(first, [*moves, jump], jump.end)
            for move in self.onward(here.region):
                more = math.dist(here.at, move.start.at) + math.dist(move.start.at, move.end.at) + _MOVE
                heapq.heappush(heap, (cost + more, next(order), first, move.end, [*moves, move]))
        return None

    def _legs(self, first: Stand, moves: Sequence[Move], last: Stand) -> list[Leg]:
        legs, here = [], first
        for move in moves:
            legs += Leg("walk", self.ground.walk(here, move.start)), Leg(move.kind, move.path)
            here = move.end
        return [*legs, Leg("walk", self.ground.walk(here, last))]
