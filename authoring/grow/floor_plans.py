"""Cuts a building's ground floor into rooms, and finds a door for each."""

from collections.abc import Sequence
from typing import NamedTuple

from ...specs.document import Table, words
from ...specs.grammar import SIDES, Grammar, Rule
from .divisions import own
from .plots import HAIR, Chance, Plot

_TRIES = 2000
_LONGEST = 3.0  # A room's length, in widths. The first may be a corridor.


class Partition(NamedTuple):
    plot: Plot  # It runs from left to right.
    doors: list[float]  # The `u` of each.


class FloorPlan(NamedTuple):
    rooms: list[Plot]  # Each faces its door.
    partitions: list[Partition]
    entrance: float  # As a `u` of the building.


class Planner:
    """Tries slicing trees at random, and takes the first in which every room is large enough and has a door."""

    def __init__(
        self, grammar: Grammar, rules: Sequence[Rule], thickness: float, entrance: float, doorway: float
    ) -> None:
        self._rules, self._thickness, self._entrance, self._doorway = rules, thickness, entrance, doorway
        self._least = [sorted(grammar.stated(rule, "min", (1, 1))) for rule in rules]
        names = [grammar.name_of(rule) for rule in rules]
        wanted = [{word.text for word in words(rule, "from")} if isinstance(rule, Table) else () for rule in rules]
        self._from = [[index for index, name in enumerate(names) if not each or name in each] for each in wanted]

    def plan(self, inside: Plot, chance: Chance) -> FloorPlan | None:
        for _ in range(_TRIES):
            shares = [chance.number(own(rule, "share", 1)) * chance.between(0.8, 1.2) for rule in self._rules]
            rooms, partitions = dict[int, Plot](), list[Partition]()
            if not self._slice(inside, chance.shuffled(range(len(shares))), shares, chance, rooms, partitions):
                continue
            left, right, _, front = inside.span_of(rooms[0])
            if front < inside.depth / 2 - HAIR or right - left < self._entrance:
                continue
            rooms[0] = _facing_as(rooms[0], inside.yaw)
            if self._connect(rooms, partitions, chance):
                entrance = chance.between(left + self._entrance / 2, right - self._entrance / 2)
                return FloorPlan([rooms[index] for index in range(len(rooms))], partitions, entrance)
        return None

    def _slice(
        self,
        plot: Plot,
        indices: list[int],
        shares: Sequence[float],
        chance: Chance,
        rooms: dict[int, Plot],
        partitions: list[Partition],
    ) -> bool:
        short, long = sorted((plot.width, plot.depth))
        if len(indices) == 1:
            rooms[index := indices[0]] = plot
            is_in_shape = index == 0 or long <= _LONGEST * short
            return short >= self._least[index][0] and long >= self._least[index][1] and is_in_shape
        if (plot.depth < plot.width) == (chance.random() < 0.75):
            plot = plot.facing("right")
        cut, net = chance.whole((1, len(indices) - 1)), plot.depth - self._thickness
        near = net * sum(shares[index] for index in indices[:cut]) / sum(shares[index] for index in indices)
        partitions.append(Partition(plot.row(near, self._thickness), []))
        halves = (plot.row(0, near), indices[:cut]), (plot.row(near + self._thickness, net - near), indices[cut:])
        return net > 0 and all(self._slice(half, each, shares, chance, rooms, partitions) for half, each in halves)

    def _connect(self, rooms: dict[int, Plot], partitions: Sequence[Partition], chance: Chance) -> bool:
        """Breadth first from the entrance, so that a room opens from the hall if it can."""
        reached = [0]
        for source in reached:
            for index in range(len(rooms)):
                if index not in reached and source in self._from[index]:
                    for partition in partitions:
                        if room := self._door(partition, rooms[source], rooms[index], chance):
                            rooms[index] = room
                            reached.append(index)
                            break
        return len(reached) == len(rooms)

    def _door(self, partition: Partition, source: Plot, room: Plot, chance: Chance) -> Plot | None:
        """The room, turned to face its new door, if the partition has room for one between the two."""
        wall = partition.plot
        behind, ahead = sorted(map(wall.span_of, (source, room)), key=lambda span: span[2])
        if abs(behind[3] + wall.depth / 2) > HAIR or abs(ahead[2] - wall.depth / 2) > HAIR:
            return None
        first = max(behind[0], ahead[0], -wall.width / 2) + self._doorway / 2
        last = min(behind[1], ahead[1], wall.width / 2) - self._doorway / 2
        if first > last:
            return None
        partition.doors.append(chance.pick((first, last)))  # By a corner, which leaves a long wall for furniture.
        return _facing_as(room, wall.yaw + (180 if wall.local(room.x, room.z)[1] > 0 else 0))


def _facing_as(plot: Plot, yaw: float) -> Plot:
    return plot.facing(SIDES[round((yaw - plot.yaw) / 90) % 4])
