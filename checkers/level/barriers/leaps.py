"""Jumps from edge to edge that the agent cannot make, and the jump that it would need."""

import math
from collections.abc import Collection
from typing import Any, Literal

import numpy as np
from scipy.spatial import KDTree

from ....assets.arrays import Array
from ....scene.level.flight.arcs import can_jump, least_height
from ....scene.level.ground import Edge, Ground
from ....scene.level.moves import Moves
from ....scene.level.walking.arrays import dot
from ....specs.layout_rules import Agent
from .crossings import Lines
from .obstacle import WALL, Obstacle, drop_cost, is_cliff, pace, rise_cost
from .pockets import Pockets
from .section import Sections
from .segments import PLAN, best_of_each, divided, lengths, level, nearest_points
from .wording import DOUBT

_NEIGHBOURS = 32


def needed_jump(agent: Agent, run: Any, rise: Any) -> tuple[Array, Array, Array]:
    """Its cost, height and distance. Neither is less than the agent's own."""
    if not can_jump(agent):
        height = np.maximum(rise, 0) + agent.height / 2
        cost = 3 + run / (2 * pace(agent)) + rise_cost(agent, rise) + drop_cost(agent, -rise)
        return cost, height, 2 * run / (1 + np.sqrt(1 - rise / height))
    higher = np.minimum(least_height(run, rise, agent.jump_distance), np.maximum(4 * rise, 0))
    heights = np.maximum(np.stack([rise, higher]), agent.jump_height)
    distances = np.maximum(2 * run / (1 + np.sqrt(1 - rise / heights)), agent.jump_distance)
    costs = heights / agent.jump_height + distances / agent.jump_distance - 2
    cost, height, distance = (np.where(costs[1] < costs[0], each[1], each[0]) for each in (costs, heights, distances))
    cost = cost + np.where(-rise > height, drop_cost(agent, -rise, height), 0) + WALL * is_cliff(agent, rise)
    return cost, height, distance


class Leaps:
    def __init__(self, ground: Ground, sections: Sections, agent: Agent) -> None:
        self._ground, self._sections, self._agent = ground, sections, agent
        self._cell = max(4 * pace(agent), agent.jump_distance / 3)

    def lines(self, pockets: Pockets) -> Lines:
        """The likeliest few between each pair of regions whose edges face each other."""
        outline, (segments, shares, _) = pockets.outline, pockets.stretches()
        regions = pockets.place_at(segments, shares)
        is_kept = (outline.kinds[segments] == Edge.FALL) & (regions < self._ground.count)
        segments, shares, regions = segments[is_kept], shares[is_kept], regions[is_kept]
        outward = outline.outward[segments]
        points = outline.at(segments, shares) - level(outward * self._agent.footing)
        cells = np.column_stack([regions, points // self._cell, np.round(outward)])
        rows = np.unique(cells, axis=0, return_index=True)[1]
        near = KDTree(points[rows]).query(points[rows], k=_NEIGHBOURS)[1].ravel()
        pairs = np.stack([np.arange(len(near)) // _NEIGHBOURS, near], axis=1)
        pairs = rows[pairs[near < len(rows)]]
        pairs = pairs[regions[pairs[:, 0]] != regions[pairs[:, 1]]]
        pairs = np.concatenate([pairs, pairs[:, ::-1]])
        offsets = points[pairs[:, 1]] - points[pairs[:, 0]]
        is_ahead = (dot(offsets[:, PLAN], outward[pairs[:, 0]]) > 0) & (dot(offsets[:, PLAN], outward[pairs[:, 1]]) < 0)
        pairs, offsets = pairs[is_ahead], offsets[is_ahead]
        runs = lengths(offsets[:, PLAN])
        costs = needed_jump(self._agent, np.maximum(0, runs - self._cell), offsets[:, 1])[0]
        best = best_of_each(regions[pairs] @ [self._ground.count, 1], costs, runs, most=4)
        return Lines(regions[pairs[best]], points[pairs[best]], costs[best], outline.owners[segments[pairs[best, 0]]])

    def shortest(self, starts: Collection[int], ends: Collection[int]) -> Lines:
        """One line, however far apart the two sets of regions are."""
        rim = self._ground.rim
        points, _, whole = divided(rim.starts, rim.ends, self._cell)
        regions = rim.regions[whole]
        ones, others = (np.flatnonzero(np.isin(regions, list(each))) for each in (starts, ends))
        distances, nearest = map(np.asarray, KDTree(points[ones]).query(points[others]))
        pair = np.array([[ones[nearest[distances.argmin()]], others[distances.argmin()]]])
        return Lines(
            regions[pair], points[pair], np.zeros(1), np.array([self._sections.owner_under(points[pair[0, 0]])])
        )

    def obstacle(self, regions: Array, about: Array) -> tuple[Obstacle, int | None]:
        """The shortest jump near that line, and the node that is in the way of it, if any."""
        agent, (start, end) = self._agent, self.closest(regions, about)
        run, rise = float(lengths((end - start)[PLAN])) + self._ground.agent.favour, float(end[1] - start[1])
        cost, height, distance = map(float, needed_jump(agent, np.array(run), np.array(rise)))
        figures = {"distance": run, "rise": rise}
        figures |= {"jump_height": height} if height > agent.jump_height else {}
        figures |= {"jump_distance": distance} if distance > agent.jump_distance else {}
        figures |= {"drop": -rise} if -rise > max(agent.drop, height) else {}
        owners = self._sections.owner_under(start), self._sections.owner_under(end)
        _, higher, further = needed_jump(agent.tightened(), np.array(run + DOUBT), np.array(rise + DOUBT / 5))
        safe = {"jump_height": float(higher), "jump_distance": float(further)}
        obstacle = Obstacle("jump" if can_jump(agent) else "void", cost, figures, owners, (start, end), safe=safe)
        return obstacle, self._in_the_way(start, end, height) if run > agent.radius / 10 else None

    def confirmed(self, obstacle: Obstacle, regions: tuple[int, int], moves: Moves) -> Obstacle:
        """With the figure of a move that clears the triangles, which may be more than the two edges alone ask for."""
        agent, figures = self._agent, obstacle.figures
        wanted = {key: figures[key] + DOUBT for key in ("jump_height", "jump_distance", "drop") if key in figures}
        abilities: list[Literal["drop", "jump_height", "jump_distance"]]
        abilities = ["drop"] if obstacle.kind == "drop" else ["jump_distance", "jump_height"]
        for ability in sorted(abilities, key=lambda key: key not in wanted):
            others = {key: amount for key, amount in wanted.items() if key != ability}
            least = wanted.get(ability) or float(getattr(agent, ability))
            if not (found := moves.least(*regions, ability, least + agent.height, least, **others)):
                continue
            amount, (start, end) = found[0], found[1].path[[0, -1]]
            if amount <= least:
                return obstacle
            figures = figures | {
                ability: amount,
                "distance": math.dist(start[PLAN], end[PLAN]),
                "rise": end[1] - start[1],
            }
            owners = self._sections.owner_under(start), self._sections.owner_under(end)
            if owners[0] == owners[1]:  # It goes over something, whose name says more.
                return obstacle._replace(figures=figures)
            return obstacle._replace(figures=figures, owners=owners, span=(start, end))
        return obstacle._replace(is_confirmed=False)

    def closest(self, regions: Array, about: Array) -> tuple[Array, Array]:
        """The places on the rims of two regions, each near its point, that the least jump would join."""
        rim, sides = self._ground.rim, []
        for region, point in zip(regions, about, strict=True):
            rows = np.flatnonzero(rim.regions == region)
            starts, ends = rim.starts[rows], rim.ends[rows]
            nearest = nearest_points(point, starts, ends)
            rows = np.argsort(np.linalg.norm(nearest - point, axis=1), kind="stable")[:150]
            rows = rows[np.linalg.norm(nearest[rows] - nearest[rows[0]], axis=1) <= 2 * self._cell]
            sides.append((starts[rows], ends[rows], np.concatenate([nearest[rows], starts[rows], ends[rows]])))
        found = []
        for order in 1, -1:
            (_, _, points), (starts, ends, _) = sides[::order]
            pair = np.broadcast_arrays(points[:, None], nearest_points(points[:, None], starts, ends))
            found.append(np.stack(pair[::order], axis=2).reshape(-1, 2, 3))
        pairs = np.concatenate(found)
        offsets = pairs[:, 1] - pairs[:, 0]
        runs = lengths(offsets[:, PLAN])
        costs = needed_jump(self._agent, runs, offsets[:, 1])[0] + runs / 100
        start, end = pairs[np.argmax(costs < costs.min() + 1e-6)]
        return start, end

    def _in_the_way(self, start: Array, end: Array, height: float) -> int | None:
        """What the upper body meets on the flattest arc, if it meets something on every arc."""
        agent, shares, rise = self._agent, (np.arange(24) + 0.5) / 24, end[1] - start[1]
        slabs = self._sections.through(start, end).spans(np.linspace(0, lengths((end - start)[PLAN]), 25))
        highest = (height**0.5 + max(0, height - rise) ** 0.5) ** 2 / 4
        blamed = []
        for bulge in np.linspace(min(highest, max(abs(rise) / 4, agent.jump_height / 2)), highest, 3):
            for feet, spans in zip(start[1] + rise * shares + 4 * bulge * shares * (1 - shares), slabs, strict=True):
                span = next(span for span in spans if span.ceiling > feet + agent.height / 2)
                if span.floor > feet + agent.height / 2 or span.ceiling < feet + agent.height:
                    blamed.append(span.below if span.floor > feet + agent.height / 2 else span.above)
                    break
            else:
                return None
        return self._sections.owner(blamed[0])
