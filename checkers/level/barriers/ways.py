"""The way between two sets of regions whose worst obstacle is the least, and of those, the one with the fewest.

Chokes are exact from the start. A line has a guessed cost, and is measured only once a best way takes it.
"""

from bisect import bisect_right
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from ....assets.arrays import Array
from ....scene.level.flight.arcs import can_jump
from ....scene.level.ground import Edge, Ground
from ....scene.level.moves import Moves
from ....specs.layout_rules import Agent
from .crawls import Crawls
from .crossings import Lines, both_ways, crossings, joined
from .leaps import Leaps
from .obstacle import WALL, Obstacle, room_cost
from .pockets import Pockets
from .profile import obstacles_along, obstacles_on, squeeze
from .section import Sections
from .segments import PLAN, lengths

_ALIKE = 8e-4  # Costs that differ by less are the same but for rounding.


class Barrier(NamedTuple):
    obstacle: Obstacle
    regions: tuple[int, int]  # The last that the way stands on before it, and the first after.


class Ways:
    def __init__(self, ground: Ground, moves: Moves, sections: Sections, agent: Agent) -> None:
        self._ground, self._moves, self._sections, self._agent = ground, moves, sections, agent
        self._pockets, self._leaps = Pockets(ground), Leaps(ground, sections, agent)
        chokes, outline = self._pockets.chokes, self._pockets.outline
        self._falls = outline.kinds[chokes.sides] == Edge.FALL
        self._widths = lengths((chokes.ends[:, 1] - chokes.ends[:, 0])[:, PLAN])
        self._needs = np.where(self._falls, agent.footing, agent.radius).sum(axis=1)
        costs = room_cost(self._widths, self._needs)
        costs[costs > WALL] = np.inf
        through = both_ways(Lines(self._pockets.sides, chokes.ends, costs, np.zeros(len(costs), int)))
        self._crawls, (regions, points) = Crawls(self._pockets, agent), self._pockets.unmarked
        unmarked = Lines(regions, np.stack([points, points], axis=1), np.zeros(len(points)), np.zeros(len(points), int))
        self._sources = [
            (through, lambda row, _: [self._choke(row % len(self._widths))]),
            (both_ways(unmarked), self._squeeze),
            (crossings(self._pockets, agent), self._crossing),
            (self._crawls.lines, lambda row, _: obstacles_on(sections, agent, self._crawls.tracks[row])),
            (self._leaps.lines(self._pockets), self._leap),
        ]
        self._measured: dict[int, list[Obstacle]] = {}
        self._confirmed: dict[tuple, Obstacle] = {}
        self._link(joined(*(lines for lines, _ in self._sources)))

    def worst(self, starts: Collection[int], goals: Collection[int]) -> tuple[Obstacle, int]:
        """Of the obstacles on the best way, the first of the worst, and how many others there are."""
        barriers = self._best(starts, goals)
        most = max(each.obstacle.cost for each in barriers)
        obstacle, regions = next(each for each in barriers if each.obstacle.cost >= most - _ALIKE)
        if obstacle.figures.keys() & {"drop", "jump_height", "jump_distance"}:
            key = regions, *obstacle.figures.values()
            if key not in self._confirmed:
                self._confirmed[key] = self._leaps.confirmed(obstacle, regions, self._moves)
            obstacle = self._confirmed[key]
        return obstacle, len(barriers) - 1

    def _best(self, starts: Collection[int], goals: Collection[int]) -> list[Barrier]:
        sources, targets = np.array(sorted(starts)), np.array(sorted(goals))
        way, worst = None, 0.0
        while True:
            way = way and self._plainest(sources, targets, worst)
            if not way:
                worst = self._least_worst(sources, targets)
                way = self._plainest(sources, targets, worst) or []
            guessed = self._lines.costs[way]
            for line in way:
                self._measure(line)
            if (self._lines.costs[way] <= guessed + _ALIKE).all():
                return self._barriers(way)

    def _link(self, lines: Lines) -> None:
        self._lines, count = lines, self._pockets.count
        pairs = lines.places.astype(np.int64) @ [count, 1]
        self._order = np.argsort(pairs, kind="stable")
        self._pairs, self._firsts = np.unique(pairs[self._order], return_index=True)
        self._costs = np.minimum.reduceat(lines.costs[self._order], self._firsts) if len(pairs) else np.zeros(0)
        rows = np.searchsorted(self._pairs // count, np.arange(count + 1))
        self._graph = csr_array((self._costs.copy(), self._pairs % count, rows), shape=(count, count))

    def _lines_between(self, one: int, other: int) -> tuple[int, Array]:
        pair = int(np.searchsorted(self._pairs, int(one) * self._pockets.count + int(other)))
        end = self._firsts[pair + 1] if pair + 1 < len(self._firsts) else None
        return pair, self._order[self._firsts[pair] : end]

    def _lightest(self, sources: Array, targets: Array, weights: Array, most: float) -> list[int] | None:
        """The lines of a way, none of which costs more than `most`."""
        self._graph.data = np.where(self._costs <= most, weights, np.inf)
        totals, before, _ = dijkstra(self._graph, indices=sources, min_only=True, return_predecessors=True, limit=1e300)
        place, way = int(targets[totals[targets].argmin()]), []
        if np.isinf(totals[place]):
            return None
        while before[place] >= 0:
            lines = self._lines_between(before[place], place)[1]
            way.append(int(lines[self._lines.costs[lines].argmin()]))
            place = int(before[place])
        return way[::-1]

    def _plainest(self, sources: Array, targets: Array, worst: float) -> list[int] | None:
        return self._lightest(sources, targets, np.where(self._costs > 0, 1 + self._costs, 0.01), worst + _ALIKE)

    def _least_worst(self, sources: Array, targets: Array) -> float:
        """A high power makes the worst cost outweigh the rest, so few searches are needed."""
        weights, worst = (self._costs + 1e-3) ** 16, 1e12
        while way := self._lightest(sources, targets, weights, worst - _ALIKE):
            worst = float(self._lines.costs[way].max())
        return worst if worst < 1e12 else self._bridge(sources, targets)

    def _bridge(self, sources: Array, targets: Array) -> float:
        """Nothing leads there, so it links the nearest rims that the two ends lead to."""
        self._graph.data = np.where(self._costs < 1e12, 1, np.inf)
        count = self._ground.count
        ahead, behind = (
            np.flatnonzero(np.isfinite(dijkstra(graph, indices=each, min_only=True, limit=1e300)[:count]))
            for graph, each in ((self._graph, sources), (self._graph.T, targets))
        )
        line = self._leaps.shortest(ahead.tolist(), behind.tolist())
        obstacle, blocker = self._leaps.obstacle(line.places[0], line.ends[0])
        obstacle = (
            obstacle if blocker is None else Obstacle("wall", obstacle.cost + WALL, {}, (blocker,), obstacle.span)
        )
        self._measured[len(self._lines.costs)] = [obstacle]
        self._link(joined(self._lines, line._replace(costs=np.array([obstacle.cost]))))
        return self._least_worst(sources, targets)

    def _measure(self, line: int) -> None:
        if line in self._measured:
            return
        obstacles = self._obstacles(line)
        self._measured[line] = obstacles or []
        self._lines.costs[line] = np.inf if obstacles is None else max((each.cost for each in obstacles), default=0)
        pair, lines = self._lines_between(*self._lines.places[line])
        self._costs[pair] = self._lines.costs[lines].min()

    def _choke(self, choke: int) -> Obstacle:
        chokes, width, need = self._pockets.chokes, float(self._widths[choke]), float(self._needs[choke])
        order = np.argsort(~self._falls[choke], kind="stable")  # A ledge comes before the wall beside it.
        owners = tuple(self._pockets.outline.owners[chokes.sides[choke, order]].tolist())
        kind, (one, other) = "ledge" if self._falls[choke].any() else "gap", chokes.ends[choke]
        owners = owners[:1] if self._falls[choke].all() else owners
        return Obstacle(kind, float(room_cost(width, need)), {"width": width}, owners, (one, other), need)

    def _obstacles(self, line: int) -> list[Obstacle] | None:
        """None if the line leads nowhere."""
        row, (start, end) = line, self._lines.places[line].tolist()
        for lines, measure in self._sources:
            if row < len(lines.costs):
                obstacles = measure(row, Lines(*(each[row] for each in lines)))
                may_move = can_jump(self._agent) or self._agent.drop
                is_free = may_move and max(start, end) < self._ground.count and self._moves.between(start, end)
                return [] if is_free else obstacles
            row -= len(lines.costs)
        raise IndexError(line)

    def _squeeze(self, _: int, line: Lines) -> list[Obstacle] | None:
        obstacle = squeeze(self._sections, self._agent, np.array(self._leaps.closest(line.places, line.ends)))
        return [obstacle] if obstacle else None

    def _leap(self, _: int, line: Lines) -> list[Obstacle] | None:
        obstacle, blocker = self._leaps.obstacle(line.places, line.ends)
        if blocker is None:
            return [obstacle] if obstacle.cost > 0 else [obstacle._replace(cost=WALL / 2)]
        if obstacle.cost > 0:
            return None
        return [Obstacle("wall", WALL / 2, {"distance": obstacle.figures["distance"]}, (blocker,), obstacle.span)]

    def _crossing(self, _: int, line: Lines) -> list[Obstacle] | None:
        places, ends = line.places, line.ends
        found = obstacles_along(self._sections, self._agent, ends, int(line.owners))
        if found != []:
            return found
        # Only a lack of room keeps the agent from crossing here.
        if ends[0, 1] - ends[1, 1] > self._agent.step:
            brink = np.array([ends[0], ends[0] + (ends[1] - ends[0]) * [0.001, 0, 0.001]])
            if gap := squeeze(self._sections, self._agent, brink):
                return [gap]
            if places[0] >= self._ground.count > places[1]:  # Such as off a parapet, which was an obstacle to get onto.
                return []
        chokes = np.flatnonzero(np.isin(self._pockets.sides, places[places >= self._ground.count]).any(axis=1))
        if len(chokes):
            return [self._choke(int(chokes[self._widths[chokes].argmax()]))]
        return [Obstacle("ledge", WALL / 2, {}, (self._sections.owner_under(ends[1]),), (ends[0], ends[1]))]

    def _barriers(self, way: list[int]) -> list[Barrier]:
        """The chokes of one corridor are one obstacle, and so are the two faces of a wall."""
        places = [int(self._lines.places[way[0], 0]), *self._lines.places[way, 1].tolist()]
        stands = [index for index, place in enumerate(places) if place < self._ground.count]
        groups: list[list[Barrier]] = []
        for index, line in enumerate(way):
            after = bisect_right(stands, index)
            for obstacle in self._measured[line]:
                barrier = Barrier(obstacle, (places[stands[after - 1]], places[stands[after]]))
                if group := next((group for group in groups[-3:] if _is_same(group[-1], barrier)), None):
                    group.append(barrier)
                else:
                    groups.append([barrier])
        return [_middle_of_worst(group) for group in groups]


def _middle_of_worst(group: list[Barrier]) -> Barrier:
    """At the mouth of an even corridor, a side may be named for its neighbour."""
    most = max(each.obstacle.cost for each in group)
    worst = [each for each in group if each.obstacle.cost >= most - _ALIKE]
    return worst[len(worst) // 2]


def _is_same(one: Barrier, other: Barrier) -> bool:
    kinds = {one.obstacle.kind, other.obstacle.kind}
    if kinds == {"wall"}:
        return one.obstacle.owners == other.obstacle.owners and one.regions[1] in other.regions
    return one.regions == other.regions and (kinds <= {"gap", "ledge"} or kinds in ({"headroom"}, {"slope"}))
