"""Where an agent can get to on one ground, by walking, dropping and jumping."""

import math
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from .course import Spot
from .ground import Ground, Stand
from .judgement import Leg
from .moves import Move, Moves

_ROUNDING = 0.001  # A point this far under a floor is on it, even for an agent that takes no step.


class Reach:
    def __init__(self, ground: Ground) -> None:
        self.ground = ground
        self._stands: dict[Spot, list[Stand]] = {}
        self._passes: dict[Spot, Mapping[int, Callable[[], Move | None]]] = {}
        self._reached: dict[tuple[int, ...], Mapping[int, Move | None]] = {}
        self._round_trips: dict[int, frozenset[int]] = {}

    @cached_property
    def moves(self) -> Moves:
        return Moves(self.ground)

    def tolerance(self, spot: Spot) -> float:
        return self.ground.agent.reach_of(spot.tolerance)

    def stands(self, spot: Spot) -> list[Stand]:
        if spot not in self._stands:
            agent = self.ground.agent
            below, above = agent.height + 2 * agent.favour, max(agent.step, _ROUNDING)
            self._stands[spot] = self.ground.stands_near(np.array(spot.at), self.tolerance(spot), below, above)
        return self._stands[spot]

    def passes(self, spot: Spot, regions: Iterable[int] | None = None) -> Iterator[Move]:
        """The jumps through it, from any region or from these. Each is searched for only when it is wanted."""
        jumps = self._jumps(spot)
        return filter(None, (jumps[region]() for region in (jumps if regions is None else regions) if region in jumps))

    def falls(self, spot: Spot) -> list[Stand]:
        """Where the agent comes down from a point in the air that a jump passes through."""
        agent = self.ground.agent
        depth = agent.height + agent.jump_height + max(agent.drop, agent.jump_height)
        stands = self.ground.stands_near(np.array(spot.at), min(self.tolerance(spot), agent.radius), depth, 0)
        return [max(stands, key=lambda stand: stand.at[1])] if stands and any(self.passes(spot)) else []

    def has_floor(self, spot: Spot) -> bool:
        return bool(self.stands(spot)) or any(self.passes(spot))

    def starts(self, spot: Spot) -> list[Stand]:
        """The nearest standing place, since a wide tolerance must not start the agent beyond a wall.

        From a point in the air it falls, unless there is nothing below: then it can only have come by a jump.
        """
        if not (stands := self.stands(spot) or self.falls(spot)):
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
        return any(self.passes(spot, (region for region in self._jumps(spot) if region in regions)))

    def reached(self, regions: Iterable[int]) -> Mapping[int, Move | None]:
        """Each region that these lead to, the nearest first, with the move that first enters it."""
        starts = tuple(regions)
        if starts not in self._reached:
            self._reached[starts] = self._spread(starts, self.moves.neighbours, is_backward=False)
        return self._reached[starts]

    def reached_from(self, spots: Iterable[Spot]) -> Mapping[int, Move | None]:
        return self.reached(stand.region for spot in spots for stand in self.starts(spot))

    def leads(self, start: Spot, end: Spot) -> bool:
        return self.is_within(end, self.reached_from([start]))

    def stuck(self, regions: Collection[int], goals: Collection[int]) -> set[int]:
        """Those of the regions that lead to no goal. They must include all that they lead to."""
        sources: dict[int, list[int]] = {}
        for region in regions:
            for other in self.moves.neighbours(region):
                sources.setdefault(other, []).append(region)
        return set(regions).difference(self._spread(sorted(goals), lambda to: sources.get(to, ()), is_backward=True))

    def round_trips(self, region: int) -> frozenset[int]:
        """The regions that it leads to, and that lead back to it."""
        if region not in self._round_trips:
            onward = self.reached([region])
            found = frozenset(onward.keys() - self.stuck(onward, [region]))
            self._round_trips |= dict.fromkeys(found, found)
        return self._round_trips[region]

    def ways_out(self, regions: Collection[int]) -> list[Move]:
        """One move into each other region that a single move reaches."""
        found: dict[int, Move] = {}
        for region in sorted(regions):
            for other in self.moves.neighbours(region):
                if other not in regions and other not in found and (move := self.moves.between(region, other)):
                    found[other] = move
        return list(found.values())

    def region_under(self, stand: Stand) -> int:
        """Its own region at a standing place of another ground, or -1."""
        near = self.ground.stands_near(np.array(stand.at), 0.01, self.ground.agent.step + 0.01, 0.01)
        return near[0].region if near else -1

    def route(self, start: Spot, end: Spot) -> list[Leg] | None:
        """With few drops and jumps, and easy ones if it can."""
        firsts = {stand.region: stand for stand in self.starts(start)}
        lasts = {stand.region: stand for stand in self.stands(end)}
        if shared := [region for region in firsts if region in lasts]:
            return self._legs(firsts[shared[0]], [], lasts[shared[0]])
        entered = self.reached(firsts)
        if goals := [region for region in entered if region in lasts]:
            region, moves, last = goals[0], [], lasts[goals[0]]
        elif jump := next(self.passes(end, entered), None):
            region, moves, last = jump.start.region, [jump], jump.end
        else:
            return None
        while move := entered[region]:
            moves.insert(0, move)
            region = move.start.region
        return self._legs(firsts[region], moves, last)

    def _spread(
        self, starts: Iterable[int], neighbours: Callable[[int], Iterable[int]], is_backward: bool
    ) -> dict[int, Move | None]:
        """To rule a move out is slow, so that waits until no easy move is left, and is spared where one got there."""
        found: dict[int, Move | None] = dict.fromkeys(starts)
        easy = deque((region, other) for region in found for other in neighbours(region))
        hard = deque[tuple[int, int]]()
        while easy or hard:
            is_easy = bool(easy)
            region, other = (easy or hard).popleft()
            if other in found:
                continue
            ends = (other, region) if is_backward else (region, other)
            if move := self.moves.glance(*ends) if is_easy else self.moves.between(*ends):
                found[other] = move
                easy += ((other, each) for each in neighbours(other))
            elif is_easy:
                hard.append((region, other))
        return found

    def _jumps(self, spot: Spot) -> Mapping[int, Callable[[], Move | None]]:
        if spot not in self._passes:
            self._passes[spot] = self.moves.through(np.array(spot.at), self.tolerance(spot))
        return self._passes[spot]

    def _legs(self, first: Stand, moves: Sequence[Move], last: Stand) -> list[Leg]:
        legs, here = [], first
        for move in moves:
            legs += Leg("walk", self.ground.walk(here, move.start)), Leg(move.kind, move.path)
            here = move.end
        return [*legs, Leg("walk", self.ground.walk(here, last))]
