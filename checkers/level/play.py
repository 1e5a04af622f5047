"""What one agent can do in a level, as its gates open, and what stops it.

Each question goes to the cautious agent first, and to the generous one only if that leaves it open.
"""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from ...report.words import listed
from ...scene.level.flight.effort import Effort
from ...scene.level.ground import Ground, grounds
from ...solver import DEFAULT_EFFORT
from ...specs.layout_rules import Rules
from .causes import Cause, Causes, Point
from .course import Course, Spot
from .judgement import Leg
from .order import Order, Stage
from .reach import Reach

CAUTIOUS, GENEROUS = 0, 1


class Opened(NamedTuple):
    """The level once every gate that an agent can open is gone."""

    gates: frozenset[str]
    reach: Reach


class Play:
    def __init__(self, course: Course, rules: Rules, effort: int = DEFAULT_EFFORT) -> None:
        self.course, self.rules, self._effort = course, rules, Effort(effort)
        self._grounds: dict[frozenset[str], tuple[Ground, Ground]] = {}
        self._reaches: dict[tuple[frozenset[str], int], Reach] = {}
        self._orders: dict[int, Order] = {}
        self.entries = course.named([course.level.entry])
        self.pathways = [
            (pathway.place, start, end)
            for pathway in course.level.pathways
            if rules.covers(pathway.agents)
            for start, end in product(course.named([pathway.start]), course.named([pathway.end]))
        ]
        starts = [start for _, start, _ in self.pathways] or course.named(each.start for each in course.level.pathways)
        self.starts = self.entries or list(dict.fromkeys(starts))

    @cached_property
    def cautious(self) -> Opened:
        return self._opened(CAUTIOUS)

    @cached_property
    def generous(self) -> Opened:
        return self._opened(GENEROUS)

    @cached_property
    def causes(self) -> Causes:
        return Causes(self.generous.reach.ground, self.generous.reach.moves, self.rules.agent)

    def causes_on(self, reach: Reach) -> Causes:
        return self.causes if reach is self.generous.reach else Causes(reach.ground, reach.moves, self.rules.agent)

    def is_reachable(self, start: Spot, end: Spot) -> bool | None:
        if self._leads(start, end, CAUTIOUS):
            return True
        return None if self._leads(start, end, GENEROUS) else False

    def order(self, side: int) -> Order | None:
        """None if the order of play cannot matter."""
        agent = self.rules.agent
        if side not in self._orders and self.course.gates and (agent.drop or agent.jump_height):
            self._orders[side] = Order(self.course, self.entries, partial(self._reach, side=side))
        return self._orders.get(side)

    def _leads(self, start: Spot, end: Spot, side: int) -> bool:
        opened = self.generous if side == GENEROUS else self.cautious
        if not opened.reach.leads(start, end):
            return False
        order = self.order(side) if self.entries == [start] else None
        return order is None or order.leads_to(end)

    def has_floor(self, spot: Spot, side: int) -> bool:
        """A point may stand in a gate's doorway."""
        opened = self.generous if side == GENEROUS else self.cautious
        if spot in self.entries:  # Nobody jumps to it.
            return bool(opened.reach.stands(spot) or opened.reach.falls(spot))
        return opened.reach.has_floor(spot) or self.all_open(side).has_floor(spot)

    def doubt(self, start: Spot, end: Spot) -> tuple[float, float, float]:
        """Where the generous route leaves what the cautious agent reaches."""
        reach, points = self.cautious.reach, _along(self.generous.reach.route(start, end) or ())
        regions, _ = reach.ground.regions_at(points, reach.ground.agent.step + 0.01, 0.01)
        known = np.flatnonzero(np.isin(regions, list(reach.reached_from([start]))))
        x, y, z = points[known[-1] if len(known) else 0].tolist()
        return x, y, z

    def cause(self, starts: Sequence[Spot], ends: Sequence[Spot]) -> Cause:
        reach = self.generous.reach
        if gate := self._gate_out_of_turn(starts, ends) or self._gate_in_the_way(starts, ends):
            return gate
        regions, goals = reach.reached_from(starts), reach.goals(ends)
        if regions and goals:
            return self.causes.between(regions, goals)
        spot = (ends if regions else starts)[0]  # A gate that stays shut stands on it.
        return self.causes.no_floor(np.array(spot.at), self.rules.agent.reach_of(spot.tolerance))

    def triangles_of(self, gate: str) -> np.ndarray:
        return self.course.solids.triangles[np.isin(self.course.solids.owners, list(self.course.gates[gate].owners))]

    def all_open(self, side: int) -> Reach:
        return self._reach(frozenset(self.course.gates), side)

    def _reach(self, gone: frozenset[str], side: int) -> Reach:
        if gone not in self._grounds:
            owners = [owner for name in gone for owner in self.course.gates[name].owners]
            points = [spot.at for spots in self.course.spots.values() for spot in spots]
            self._grounds[gone] = grounds(self.course.solids.without(owners), self.rules.agent, points)
        if (gone, side) not in self._reaches:
            self._reaches[gone, side] = Reach(self._grounds[gone][side], self._effort)
        return self._reaches[gone, side]

    def _opened(self, side: int) -> Opened:
        gates, held = self.course.gates, set[Spot]()
        gone = frozenset(name for name, gate in gates.items() if not gate.needs)
        while len(gone) < len(gates):
            reach = self._reach(gone, side)
            regions = reach.reached_from(self.entries)
            held.update(spot for gate in gates.values() for spot in gate.needs if reach.is_within(spot, regions))
            if gone == (more := frozenset(name for name, gate in gates.items() if held.issuperset(gate.needs))):
                break
            gone = more
        return Opened(gone, self._reach(gone, side))

    def _gate_in_the_way(self, starts: Sequence[Spot], ends: Sequence[Spot]) -> Cause | None:
        if len(self.generous.gates) == len(self.course.gates):
            return None
        all_open = self.all_open(GENEROUS)
        legs = next(filter(None, (all_open.route(*pair) for pair in product(starts, ends))), None)
        if legs is None:
            return None
        gone, reach = self.generous
        name = self._first_shut_gate(legs, gone)
        regions = reach.reached_from(self.entries)
        missing = [spot for spot in self.course.gates[name].needs if not reach.is_within(spot, regions)]
        ways = {spot: all_open.route(self.entries[0], spot) for spot in missing}
        behind = [spot for spot, way in ways.items() if way and self._first_shut_gate(way, gone) == name]
        at, keys = self._foot_of(name), behind or missing
        needs = listed([f"`{spot.name}`" for spot in keys], most=3)
        why = "behind that very gate" if behind else "out of reach"
        words = f"the gate `{name}` never opens, because it needs {needs}, which {'are' if keys[1:] else 'is'} {why}"
        advice = f"Move {needs} to this side of the gate." if behind else f"Add a pathway to {needs}, to learn why."
        return Cause("gate", {}, (name,), at, (at, keys[0].at), words, advice)

    def _gate_out_of_turn(self, starts: Sequence[Spot], ends: Sequence[Spot]) -> Cause | None:
        """It would open, if keys could be taken in any order."""
        reach, order = self.generous.reach, self.order(GENEROUS)
        if not (order and (legs := next(filter(None, (reach.route(*pair) for pair in product(starts, ends))), None))):
            return None
        # The furthest that the agent gets, while the way is still ahead of it.
        ahead = (stage for stage in reversed(order.stages) if self._way_on(stage, ends))
        stage = next((each for each in ahead if len(each.gone) < len(self.course.gates)), order.stages[0])
        name = self._first_shut_gate(self._way_on(stage, ends) or legs, stage.gone)
        at, keys = self._foot_of(name), self.course.gates[name].needs
        needs = listed([f"`{spot.name}`" for spot in keys], most=3)
        words = f"the gate `{name}` needs {needs}, and no play both takes {'them' if keys[1:] else 'it'} and gets there"
        advice = "A drop or a jump goes only one way. Add a way back, or move the key."
        return Cause("gate", {}, (name,), at, (at, keys[0].at), words, advice)

    def left_behind(self, stage: Stage, goals: Sequence[Spot]) -> Cause | None:
        """Why a dead end is one. None if it would be one with the gates open, too."""
        if not (stage.missing and (legs := self._way_on(stage, goals))):
            return None
        name = self._first_shut_gate(legs, stage.gone)
        at, keys = self._foot_of(name), [key for key in self.course.gates[name].needs if key in stage.missing]
        needs = listed([f"`{spot.name}`" for spot in keys or stage.missing], most=3)
        words = f"the gate `{name}` stays shut if it comes without {needs}"
        advice = "Add a way back, or put the key where the agent must pass it."
        return Cause("gate", {}, (name,), at, (at, (keys or stage.missing)[0].at), words, advice)

    def _way_on(self, stage: Stage, goals: Sequence[Spot]) -> list[Leg] | None:
        here = Spot("", stage.stand.at, None, self.entries[0].place)
        return next(filter(None, (self.generous.reach.route(here, goal) for goal in goals)), None)

    def _foot_of(self, gate: str) -> Point:
        corners = self.triangles_of(gate).reshape(-1, 3)
        x, _, z = ((corners.min(axis=0) + corners.max(axis=0)) / 2).tolist()
        return x, float(corners[:, 1].min()), z

    def _first_shut_gate(self, legs: Sequence[Leg], gone: frozenset[str]) -> str:
        """That the way touches, or else comes nearest to."""
        points, ranks = _along(legs), {}
        middles = points + np.array([0, self.rules.agent.height / 2, 0])
        half = np.array([self.rules.agent.radius, self.rules.agent.height / 2, self.rules.agent.radius])
        for name in (name for name in self.course.gates if name not in gone):
            corners = self.triangles_of(name).reshape(-1, 3)
            apart = np.linalg.norm(
                np.maximum(corners.min(0) - half - middles, middles - half - corners.max(0)).clip(0), axis=1
            )
            ranks[name] = apart.min(), apart.argmin()
        return min(ranks, key=ranks.__getitem__)


def _along(legs: Sequence[Leg]) -> np.ndarray:
    """Points no more than a hand apart."""
    points = np.concatenate([leg.points for leg in legs])
    gone = np.concatenate([[0], np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()])
    stops = np.linspace(0, gone[-1], int(gone[-1] / 0.1) + 2)
    return np.stack([np.interp(stops, gone, axis) for axis in points.T], axis=1)
