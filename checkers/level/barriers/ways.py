"""The way between two sets of regions whose worst obstacle is the least, and of those, the one with the fewest.

Chokes are exact from the start. A line has a guessed cost, and is measured only once a best way takes it.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from ....assets.arrays import Array
from ....specs.layout_rules import Agent
from ..ground import Edge, Ground
from ..moves import Moves
from .crossings import Lines, crossings, joined
from .leaps import Leaps, confirmed
from .obstacle import WALL, Obstacle, room_cost
from .pockets import Pockets
from .profile import obstacles_along
from .section import Sections
from .segments import PLAN, lengths

_ALIKE = 2e-4  # Costs that differ by less are the same but for rounding.


class Barrier(NamedTuple):
    obstacle: Obstacle
    regions: tuple[int, int]  # The last that the way stands on before it, and the first after.


class Ways:
    def __init__(self, ground: Ground, moves: Moves, sections: Sections, agent: Agent) -> None:
        self._ground, self._moves, self._sections, self._agent = ground, moves, sections, agent
        self._pockets, self._leaps = Pockets(ground), Leaps(ground, sections, agent)
        chokes, outline = self._pockets.chokes, self._pockets.outline
        self._falls = outline.kinds[chokes.segments] == Edge.FALL
        self._widths = lengths((chokes.ends[:, 1] - chokes.ends[:, 0])[:, PLAN])
        self._needs = np.where(self._falls, agent.footing, agent.radius).sum(axis=1)
        costs = room_cost(self._widths, self._needs)
        costs[costs > WALL] = np.inf
        sides, owners = self._pockets.sides, outline.owners[chokes.segments[:, 0]]
        through = joined(Lines(sides, chokes.ends, costs, owners), Lines(sides[:, ::-1], chokes.ends, costs, owners))
        over = crossings(self._pockets, agent)
        self._first_crossing, self._first_leap = len(through.costs), len(through.costs) + len(over.costs)
        self._measured: dict[int, list[Obstacle]] = {}
        self._confirmed: dict[tuple[str, tuple[int, int]], Obstacle | None] = {}
        self._link(joined(through, over, self._leaps.lines(self._pockets)))

    def worst(self, starts: Collection[int], goals: Collection[int]) -> tuple[Obstacle, int]:
        """Of the obstacles on the best way, the first of the worst, and how many others there are."""
        barriers = self._best(starts, goals)
        most = max(each.obstacle.cost for each in barriers)
        obstacle, regions = next(each for each in barriers if each.obstacle.cost >= most - _ALIKE)
        if (obstacle.kind, regions) not in self._confirmed:
            self._confirmed[obstacle.kind, regions] = confirmed(obstacle, regions, self._moves, self._agent)
        return self._confirmed[obstacle.kind, regions] or obstacle, len(barriers) - 1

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
        place, way = targets[totals[targets].argmin()], []
        if np.isinf(totals[place]):
            return None
        while before[place] >= 0:
            lines = self._lines_between(before[place], place)[1]
            way.append(int(lines[self._lines.costs[lines].argmin()]))
            place = before[place]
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
        obstacles = [self._choke(line % len(self._widths))] if line < self._first_crossing else self._obstacles(line)
        self._measured[line] = obstacles or []
        self._lines.costs[line] = np.inf if obstacles is None else max((each.cost for each in obstacles), default=0)
        pair, lines = self._lines_between(*self._lines.places[line])
        self._costs[pair] = self._lines.costs[lines].min()

    def _choke(self, choke: int) -> Obstacle:
        chokes, width, need = self._pockets.chokes, float(self._widths[choke]), float(self._needs[choke])
        order = np.argsort(~self._falls[choke], kind="stable")  # A ledge comes before the wall beside it.
        owners = tuple(self._pockets.outline.owners[chokes.segments[choke, order]].tolist())
        kind, (one, other) = "ledge" if self._falls[choke].any() else "gap", chokes.ends[choke]
        owners = owners[:1] if self._falls[choke].all() else owners
        return Obstacle(kind, float(room_cost(width, need)), {"width": width}, owners, (one, other), need)

    def _obstacles(self, line: int) -> list[Obstacle] | None:
        """None if the line leads nowhere."""
        places, ends, _, owner = (each[line] for each in self._lines)
        is_standing = places < self._ground.count
        if is_standing.all() and self._moves.between(*places.tolist()):
            return []
        if line >= self._first_leap:
            obstacle, blocker = self._leaps.obstacle(places, ends)
            if blocker is None:
                return [obstacle] if obstacle.cost > 0 else [obstacle._replace(cost=1.0)]
            if obstacle.cost > 0:
                return None
            return [Obstacle("wall", WALL / 2, {"distance": obstacle.figures["distance"]}, (blocker,), obstacle.span)]
        found = obstacles_along(self._sections, self._agent, ends, int(owner))
        if found != []:
            return found
        # Only a lack of room keeps the agent from crossing here.
        chokes = np.flatnonzero(np.isin(self._pockets.sides, places[~is_standing]).any(axis=1))
        if len(chokes):
            return [self._choke(int(chokes[self._widths[chokes].argmax()]))]
        return [Obstacle("ledge", WALL / 2, {}, (self._sections.owner_under(ends[1]),), (ends[0], ends[1]))]

    def _barriers(self, way: list[int]) -> list[Barrier]:
        """The chokes of one corridor are one obstacle, and so are the two faces of a wall."""
        places = [int(self._lines.places[way[0], 0]), *self._lines.places[way, 1].tolist()]
        stands = [index for index, place in enumerate(places) if place < self._ground.count]
        found: list[Barrier] = []
        for index, line in enumerate(way):
            regions = places[max(i for i in stands if i <= index)], places[min(i for i in stands if i > index)]
            for obstacle in self._measured[line]:
                same = (n for n in range(len(found))[-2:] if _is_same(found[n], Barrier(obstacle, regions)))
                if (n := next(same, None)) is None:
                    found.append(Barrier(obstacle, regions))
                elif obstacle.cost > found[n].obstacle.cost + _ALIKE:
                    found[n] = Barrier(obstacle, regions)
        return found


def _is_same(one: Barrier, other: Barrier) -> bool:
    kinds = {one.obstacle.kind, other.obstacle.kind}
    if kinds == {"wall"}:
        return one.obstacle.owners == other.obstacle.owners and one.regions[1] in other.regions
    return one.regions == other.regions and (kinds <= {"gap", "ledge"} or kinds in ({"headroom"}, {"slope"}))
