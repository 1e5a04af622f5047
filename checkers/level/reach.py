"""Where an agent can get to on one ground, by walking, dropping and jumping."""

import math
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from ...scene.level.flight.effort import Effort
from ...scene.level.ground import Ground, Stand
from ...scene.level.moves import Move, Moves
from .course import Spot
from .judgement import Leg

_ROUNDING = 0.001  # A point this far under a floor is on it, even for an agent that takes no step.


class _Spread:
    """The regions found so far from some starts, or that lead to them. It goes on from where it stopped."""

    def __init__(
        self, moves: Moves, starts: Iterable[int], neighbours: Callable[[int], Iterable[int]], is_backward: bool = False
    ) -> None:
        self._moves, self._neighbours, self._is_backward = moves, neighbours, is_backward
        self.found: dict[int, Move | None] = dict.fromkeys(starts)
        self._easy = deque((region, other) for region in self.found for other in neighbours(region))
        self._hard = deque[tuple[int, int]]()

    def grow(self) -> bool:
        """Until it finds a region, or has no easy move left: to rule one out is slow. False once nothing is left."""
        while pairs := self._easy or self._hard:
            is_easy, (region, other) = bool(self._easy), pairs[0]
            ends = (other, region) if self._is_backward else (region, other)
            search = self._moves.glance if is_easy else self._moves.between
            move = None if other in self.found else search(*ends)
            pairs.popleft()  # Only now, so that a search that was cut short is not taken for one that failed.
            if move:
                self.found[other] = move
                self._easy += ((other, each) for each in self._neighbours(other))
                return True
            if is_easy and other not in self.found:
                self._hard.append((region, other))
            if is_easy and not self._easy:
                return True
        return False

    def whole(self) -> Mapping[int, Move | None]:
        while self.grow():
            pass
        return self.found

    @property
    def has_easy_moves(self) -> bool:
        return bool(self._easy)


def moves_to(region: int, entered: Mapping[int, Move | None]) -> list[Move]:
    """From a start, by the move that first enters each region."""
    moves: list[Move] = []
    while move := entered[region]:
        moves.insert(0, move)
        region = move.start.region
    return moves


class Reach:
    def __init__(self, ground: Ground, effort: Effort | None = None) -> None:
        self.ground, self._effort = ground, effort
        self._stands: dict[Spot, list[Stand]] = {}
        self._passes: dict[Spot, Mapping[int, Callable[[], Move | None]]] = {}
        self._spreads: dict[tuple[int, ...], _Spread] = {}
        self._round_trips: dict[int, frozenset[int]] = {}

    @cached_property
    def moves(self) -> Moves:
        return Moves(self.ground, self._effort)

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
        return self._spread(regions).whole()

    def reached_from(self, spots: Iterable[Spot]) -> Mapping[int, Move | None]:
        return self.reached(stand.region for spot in spots for stand in self.starts(spot))

    def leads(self, start: Spot, end: Spot) -> bool:
        return self.is_within(end, self._toward(end, (stand.region for stand in self.starts(start))))

    def stuck(self, regions: Collection[int], goals: Collection[int]) -> set[int]:
        """Those of the regions that lead to no goal. They must include all that they lead to."""
        sources: dict[int, list[int]] = {}
        for region in regions:
            for other in self.moves.neighbours(region):
                sources.setdefault(other, []).append(region)
        back = _Spread(self.moves, sorted(goals), lambda to: sources.get(to, ()), is_backward=True)
        return set(regions).difference(back.whole())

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
        entered = self._toward(end, firsts)
        if goals := [region for region in entered if region in lasts]:
            region, moves, last = goals[0], [], lasts[goals[0]]
        elif jump := next(self.passes(end, entered), None):
            region, moves, last = jump.start.region, [jump], jump.end
        else:
            return None
        moves = [*moves_to(region, entered), *moves]
        return self._legs(firsts[moves[0].start.region if moves else region], moves, last)

    def _spread(self, regions: Iterable[int]) -> _Spread:
        starts = tuple(dict.fromkeys(regions))
        if starts not in self._spreads:
            self._spreads[starts] = _Spread(self.moves, starts, self.moves.neighbours)
        return self._spreads[starts]

    def _toward(self, spot: Spot, regions: Iterable[int]) -> Mapping[int, Move | None]:
        """As `reached`, but it stops once the spot is within them. Jumps through it wait for all the easy moves."""
        spread, goals = self._spread(regions), {stand.region for stand in self.stands(spot)}
        while spread.found.keys().isdisjoint(goals):
            if not goals and not spread.has_easy_moves and self.is_within(spot, spread.found):
                break
            if not spread.grow():
                break
        return spread.found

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
