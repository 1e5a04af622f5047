"""Why a point has no standing place."""

import math
from typing import NamedTuple

import numpy as np

from ....assets.arrays import Array
from ....scene.level.flight.arcs import can_jump
from ....scene.level.ground import Edge, Ground
from ....scene.level.walking.arrays import dot
from ....specs.layout_rules import Agent
from .obstacle import Obstacle
from .section import Sections, Span
from .segments import PLAN, lengths, nearest_points
from .wording import enough, length, spelled, worded


class Told(NamedTuple):
    obstacle: Obstacle
    words: str
    help: str


class Stranded:
    def __init__(self, ground: Ground, sections: Sections, agent: Agent, point: Array, tolerance: float) -> None:
        self._ground, self._sections, self._agent = ground, sections, agent
        self._point, self._tolerance = point, tolerance

    def told(self) -> Told:
        agent, point, spans = self._agent, self._point, self._sections.column(self._point)
        within = next(span for span in spans if span.ceiling > point[1] + 0.001)
        # It may be sunk by a step, and still count as on the floor.
        span = [span for span in spans if span.floor <= point[1] + agent.step + 0.001][-1]
        if span.above >= 0 and self._ground.shells.bury(_at_height(point, max(point[1], span.floor) + 0.002)[None])[0]:
            return self._inside(span)
        if span.below < 0:
            return self._off_the_level(within)
        if point[1] - span.floor > agent.height:
            return self._in_the_air(span)
        at, room = _at_height(point, span.floor), span.ceiling - span.floor
        if room < agent.height:
            figures, owners = {"headroom": room}, (self._sections.owner(span.above),)
            return self._under(Obstacle("headroom", 0, figures, owners, (at, _at_height(point, span.ceiling))))
        if (degrees := float(self._sections.degrees(span.below))) > agent.slope:
            return self._under(Obstacle("slope", 0, {"slope": degrees}, (self._sections.owner(span.below),), (at, at)))
        return self._cramped(at, self._sections.owner(span.below))

    def _inside(self, span: Span) -> Told:
        owner, depth = self._sections.owner(span.above), span.ceiling - self._point[1]
        obstacle = Obstacle("wall", 0, {"depth": depth}, (owner,), (self._point, _at_height(self._point, span.ceiling)))
        words = f"it is inside {self._name(owner)}, {length(depth)} below its top"
        advice = self._advice()
        if self._ground.shells.is_visited(span.above):
            advice += f" If {self._name(owner)} is a room or a sky, flip its faces to point inward."
        return Told(obstacle, words, advice)

    def _off_the_level(self, span: Span) -> Told:
        point, nearest = self._point, self._nearest()
        figures = {} if nearest is None else {"distance": float(np.linalg.norm(nearest - point))}
        owners = () if span.above < 0 else (self._sections.owner(span.above),)
        words = "there is nothing below it"
        if owners:
            words += f", and it is {length(span.ceiling - point[1])} under {self._name(owners[0])}"
        obstacle = Obstacle("void", 0, figures, owners, (point, point if nearest is None else nearest))
        return Told(obstacle, words, self._advice())

    def _in_the_air(self, span: Span) -> Told:
        agent, owner, height = self._agent, self._sections.owner(span.below), float(self._point[1] - span.floor)
        words = f"it is {length(height)} above {self._name(owner)}, and the agent is {length(agent.height)} tall"
        words += f" and jumps {length(agent.jump_height)}" if can_jump(agent) else ""
        reach = agent.height + (
            agent.jump_height if height > agent.height + agent.jump_height and can_jump(agent) else 0
        )
        at, change = _at_height(self._point, span.floor), enough(height - reach)
        obstacle = Obstacle("void", 0, {"height": height}, (owner,), (at, self._point))
        if not self._ground.stands_near(at, self._tolerance, agent.step, agent.step):
            return Told(
                obstacle,
                f"it is {length(height)} above {self._name(owner)}, where the agent cannot stand",
                self._advice(),
            )
        return Told(
            obstacle._replace(figures={"height": height, "change": change}), words, f"Lower it by {length(change)}."
        )

    def _under(self, obstacle: Obstacle) -> Told:
        words, advice = worded(obstacle, self._agent, self._ground.solids.names)
        name = self._name(obstacle.owners[0])
        return Told(obstacle, words, f"{advice.replace(' it ', f' {name} ', 1)} {self._advice('Or move')}")

    def _cramped(self, at: Array, floor: int) -> Told:
        agent, borders = self._agent, self._ground.borders
        feet = nearest_points(at, borders.starts, borders.ends)
        offsets = feet - at
        distances, falls = lengths(offsets[:, PLAN]), borders.kinds == Edge.FALL
        needs = np.where(falls, agent.footing, agent.radius)
        is_near = (np.abs(offsets[:, 1]) <= agent.step + distances) & (dot(offsets[:, PLAN], borders.outward) > -1e-6)
        rows = np.flatnonzero(is_near & (distances < 2 * agent.radius))
        if not len(rows):
            words = f"the agent has no room to stand on {self._name(floor)}"
            return Told(Obstacle("ledge", 0, {}, (floor,), (at, at)), words, self._advice())
        one = rows[(distances - needs)[rows].argmin()]
        widths = lengths((feet - feet[one])[rows][:, PLAN])
        is_across = (dot(borders.outward[rows], borders.outward[one]) < -0.7) & (widths < needs[rows] + needs[one])
        if is_across.any():
            other = rows[is_across][widths[is_across].argmin()]
            pair = sorted([one, other], key=lambda row: not falls[row])
            owners = tuple(borders.owners[pair[: 1 if falls[pair].all() else 2]].tolist())
            figures, kind = {"width": float(widths[is_across].min())}, "ledge" if falls[pair].any() else "gap"
            obstacle = Obstacle(kind, 0, figures, owners, (feet[one], feet[other]), float(needs[pair].sum()))
            words, advice = worded(obstacle, agent, self._ground.solids.names)
            return Told(obstacle, words, f"{advice} {self._advice('Or move')}")
        owner, distance = int(borders.owners[one]), float(distances[one])
        thing = f"{'the edge of ' if falls[one] else ''}{self._name(owner)}"
        obstacle = Obstacle("ledge" if falls[one] else "wall", 0, {"distance": distance}, (owner,), (at, feet[one]))
        return Told(
            obstacle,
            f"it is {length(distance)} from {thing}, and the agent needs {length(float(needs[one]))}",
            self._advice(),
        )

    def _nearest(self, is_level: bool = False) -> Array | None:
        """The nearest standing place, or of those whose height would do."""
        agent, point, rim = self._agent, self._point, self._ground.rim
        places = nearest_points(point, rim.starts, rim.ends)
        for span in self._sections.column(point)[1:]:
            at = _at_height(point, span.floor)
            if self._ground.regions_at(at[None], 0.01, 0.01)[0][0] >= 0:
                places = np.vstack([places, at])
        if is_level:
            places = places[(places[:, 1] >= point[1] - agent.height) & (places[:, 1] <= point[1] + agent.step)]
        return places[np.linalg.norm(places - point, axis=1).argmin()] if len(places) else None

    def _advice(self, move: str = "Move") -> str:
        if (nearest := self._nearest()) is None:
            return "The agent can stand nowhere in this level. Check its size against the level's."
        distance, on = math.dist(nearest, self._point), self._name(self._sections.owner_under(nearest))
        advice = (
            f"{move} the point {length(round(distance, 2))}, to the nearest standing place: {spelled(nearest)} on {on}."
        )
        beside = self._nearest(is_level=True)
        if beside is not None and (reach := float(lengths((beside - self._point)[PLAN]))) < self._agent.height:
            advice += f" A `tolerance` of {length(enough(reach))} would also do."
        return advice

    def _name(self, owner: int) -> str:
        return f"`{self._ground.solids.names[owner]}`"


def _at_height(point: Array, height: float) -> Array:
    return np.array([point[0], height, point[2]])
