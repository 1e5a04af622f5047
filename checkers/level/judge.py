"""Applies every rule to one level, for one agent.

Each question goes to the cautious agent first, and to the generous one only if that leaves it open.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from ...report.diagnostic import Diagnostic, Place
from ...report.words import listed
from ...specs.layout_rules import Rules
from .causes import Cause, Causes
from .course import Course, Spot
from .faults import Wording
from .ground import Ground, Stand, grounds
from .judgement import Judgement, Leg, Route
from .reach import Reach

MOST_LISTED = 100  # Traps, and leaks.
_CAUTIOUS, _GENEROUS = 0, 1


class Opened(NamedTuple):
    """The level once every gate that an agent can open is gone."""

    gates: frozenset[str]
    reach: Reach


class Judge:
    def __init__(self, course: Course, rules: Rules) -> None:
        self.course, self.rules = course, rules
        self._level, self._words = course.level, Wording(course, rules)
        self._grounds: dict[frozenset[str], tuple[Ground, Ground]] = {}
        self._reaches: dict[tuple[frozenset[str], int], Reach] = {}
        self._entries = course.named([self._level.entry])
        self.pathways = [
            (pathway.place, start, end)
            for pathway in self._level.pathways
            if rules.covers(pathway.agents)
            for start, end in product(course.named([pathway.start]), course.named([pathway.end]))
        ]
        self.starts = self._entries or list(dict.fromkeys(start for _, start, _ in self.pathways))

    def judgement(self, file: str) -> Judgement:
        course, level, cautious = self.course, self._level, self.cautious
        spots = [spot for each in course.spots.values() for spot in each]
        diagnostics, routes = [fault for spot in self._spots_in_use() for fault in self._floor_faults(spot)], []
        for place, start, end in self.pathways:
            route, fault = self._route(place, start, end)
            routes.append(route)
            diagnostics += filter(None, [fault])
        traps, of_traps = self._traps()
        diagnostics += [*of_traps, *(self._leaks() if level.is_sealed else ())]
        return Judgement(
            name=level.name,
            file=file,
            rules=self.rules,
            ground=cautious.reach.ground,
            reached=frozenset(cautious.reach.reached_from(self.starts)),
            traps=frozenset(traps),
            points={spot.name: spot.at for spot in spots},
            entry=self._entries[0].name if self._entries else None,
            exits=[spot.name for spot in course.named(level.exits)],
            gates={name: (self._triangles_of(name), name in cautious.gates) for name in course.gates},
            routes=routes,
            diagnostics=self._words.with_hint(diagnostics),
        )

    def is_reachable(self, start: Spot, end: Spot) -> bool | None:
        if _leads(self.cautious.reach, start, end):
            return True
        return None if _leads(self.generous.reach, start, end) else False

    @cached_property
    def cautious(self) -> Opened:
        return self._opened(_CAUTIOUS)

    @cached_property
    def generous(self) -> Opened:
        return self._opened(_GENEROUS)

    @cached_property
    def _causes(self) -> Causes:
        return Causes(self.generous.reach.ground, self.generous.reach.moves, self.rules.agent)

    def _reach(self, gone: frozenset[str], side: int) -> Reach:
        if gone not in self._grounds:
            owners = [owner for name in gone for owner in self.course.gates[name].owners]
            self._grounds[gone] = grounds(self.course.solids.without(owners), self.rules.agent)
        if (gone, side) not in self._reaches:
            self._reaches[gone, side] = Reach(self._grounds[gone][side])
        return self._reaches[gone, side]

    def _opened(self, side: int) -> Opened:
        gates, held = self.course.gates, set[Spot]()
        gone = frozenset(name for name, gate in gates.items() if not gate.needs)
        while len(gone) < len(gates):
            reach = self._reach(gone, side)
            regions = reach.reached_from(self._entries)
            held.update(spot for gate in gates.values() for spot in gate.needs if reach.is_within(spot, regions))
            if gone == (more := frozenset(name for name, gate in gates.items() if held.issuperset(gate.needs))):
                break
            gone = more
        return Opened(gone, self._reach(gone, side))

    def _triangles_of(self, gate: str) -> np.ndarray:
        return self.course.solids.triangles[np.isin(self.course.solids.owners, list(self.course.gates[gate].owners))]

    def _spots_in_use(self) -> list[Spot]:
        """A point that only other agents' pathways name is not this one's concern."""
        level, course = self._level, self.course
        others = {word.text for pathway in level.pathways for word in (pathway.start, pathway.end)}
        own = [spot for _, *ends in self.pathways for spot in ends]
        own += [*self._entries, *course.named(level.exits), *(s for gate in course.gates.values() for s in gate.needs)]
        own += [spot for name, spots in course.spots.items() if name not in others for spot in spots]
        return list(dict.fromkeys(own))

    def _floor_faults(self, spot: Spot) -> Iterator[Diagnostic]:
        if self._has_floor(spot, _CAUTIOUS):
            return
        if self._has_floor(spot, _GENEROUS):
            yield self._words.undecided(spot.place, f"`{spot.name}` has a standing place", [spot.name], spot.at)
        else:
            tolerance = self.rules.agent.reach_of(spot.tolerance)
            yield self._words.no_floor(spot, self._causes.no_floor(np.array(spot.at), tolerance))

    def _has_floor(self, spot: Spot, side: int) -> bool:
        """A point may stand in a gate's doorway."""
        opened = self.generous if side == _GENEROUS else self.cautious
        return opened.reach.has_floor(spot) or self._reach(frozenset(self.course.gates), side).has_floor(spot)

    def _route(self, place: Place, start: Spot, end: Spot) -> tuple[Route, Diagnostic | None]:
        if (legs := self.cautious.reach.route(start, end)) is not None:
            return Route(start.name, end.name, True, legs), None
        if _leads(self.generous.reach, start, end):
            question = f"`{end.name}` can be reached from `{start.name}`"
            at = self._doubt(start, end)
            return Route(start.name, end.name, None), self._words.undecided(place, question, [start.name, end.name], at)
        if not all(self._has_floor(spot, _GENEROUS) for spot in (start, end)):  # That point has its own fault.
            return Route(start.name, end.name, False), self._words.unreachable(place, start, end, None)
        cause = self._cause([start], [end])
        return Route(start.name, end.name, False, cause=cause), self._words.unreachable(place, start, end, cause)

    def _doubt(self, start: Spot, end: Spot) -> tuple[float, float, float]:
        """Where the generous route leaves what the cautious agent reaches."""
        reach, points = self.cautious.reach, _along(self.generous.reach.route(start, end) or ())
        regions, _ = reach.ground.regions_at(points, reach.ground.agent.step + 0.01, 0.01)
        known = np.flatnonzero(np.isin(regions, list(reach.reached_from([start]))))
        x, y, z = points[known[-1] if len(known) else 0].tolist()
        return x, y, z

    def _cause(self, starts: Sequence[Spot], ends: Sequence[Spot]) -> Cause:
        if gate := self._gate_in_the_way(starts, ends):
            return gate
        reach = self.generous.reach
        regions, goals = reach.reached_from(starts), reach.goals(ends)
        if regions and goals:
            return self._causes.between(regions, goals)
        spot = (ends if regions else starts)[0]  # A gate that stays shut stands on it.
        return self._causes.no_floor(np.array(spot.at), self.rules.agent.reach_of(spot.tolerance))

    def _gate_in_the_way(self, starts: Sequence[Spot], ends: Sequence[Spot]) -> Cause | None:
        if len(self.generous.gates) == len(self.course.gates):
            return None
        all_open = self._reach(frozenset(self.course.gates), _GENEROUS)
        legs = next(filter(None, (all_open.route(*pair) for pair in product(starts, ends))), None)
        if legs is None:
            return None
        name, reach = self._first_shut_gate(legs), self.generous.reach
        regions = reach.reached_from(self._entries)
        missing = [spot for spot in self.course.gates[name].needs if not reach.is_within(spot, regions)]
        ways = {spot: all_open.route(self._entries[0], spot) for spot in missing}
        behind = [spot for spot, way in ways.items() if way and self._first_shut_gate(way) == name]
        corners = self._triangles_of(name).reshape(-1, 3)
        x, _, z = ((corners.min(axis=0) + corners.max(axis=0)) / 2).tolist()
        at, keys = (x, float(corners[:, 1].min()), z), behind or missing
        needs = listed([f"`{spot.name}`" for spot in keys], most=3)
        why = "behind that very gate" if behind else "out of reach"
        words = f"the gate `{name}` never opens, because it needs {needs}, which {'are' if keys[1:] else 'is'} {why}"
        advice = f"Move {needs} to this side of the gate." if behind else f"Add a pathway to {needs}, to learn why."
        return Cause("gate", {}, (name,), at, (at, keys[0].at), words, advice)

    def _first_shut_gate(self, legs: Sequence[Leg]) -> str:
        """That the way touches, or else comes nearest to."""
        points, ranks = _along(legs), {}
        middles = points + np.array([0, self.rules.agent.height / 2, 0])
        half = np.array([self.rules.agent.radius, self.rules.agent.height / 2, self.rules.agent.radius])
        for name in (name for name in self.course.gates if name not in self.generous.gates):
            corners = self._triangles_of(name).reshape(-1, 3)
            apart = np.linalg.norm(
                np.maximum(corners.min(0) - half - middles, middles - half - corners.max(0)).clip(0), axis=1
            )
            ranks[name] = apart.min(), apart.argmin()
        return min(ranks, key=ranks.__getitem__)

    def _traps(self) -> tuple[set[int], list[Diagnostic]]:
        """With the cautious regions that are in any."""
        goals = self.course.named(self._level.exits) or self._entries
        cautious = self.cautious.reach
        if not (cautious.reached_from(self._entries) and any(self._has_floor(spot, _GENEROUS) for spot in goals)):
            return set(), []  # There is no entry, or a point has its own fault.
        verdicts = [self.is_reachable(self._entries[0], goal) for goal in goals]
        if any(verdicts):
            return self._pits(cautious, self.generous.reach if self._moves_one_way else cautious, goals)
        if None in verdicts:
            at = self._doubt(self._entries[0], goals[verdicts.index(None)])
            return set(), [self._words.undecided(self._words.entry_place, "an exit can be reached", [], at)]
        cause = self._cause(self._entries[:1], goals)
        pits, faults = set[int](), [self._words.no_exit(self._entries[0], cause)]
        if cause.kind == "gate":  # The pits that will be left once that is mended.
            everything = frozenset(self.course.gates)
            sides = [self._reach(everything, side) for side in (_CAUTIOUS, _GENEROUS)]
            if any(_leads(sides[0], self._entries[0], goal) for goal in goals):
                regions, more = self._pits(*sides, goals)
                landings = (move.end for move in sides[0].reached_from(self._entries).values() if move)
                pits, faults = {cautious.region_under(end) for end in landings if end.region in regions}, faults + more
        return pits - {-1}, faults

    @property
    def _moves_one_way(self) -> bool:
        return bool(self.rules.agent.drop or self.rules.agent.jump_height or len(self._entries) > 1)

    def _pits(self, cautious: Reach, generous: Reach, goals: Sequence[Spot]) -> tuple[set[int], list[Diagnostic]]:
        entered = [reach.reached_from(self._entries) for reach in (cautious, generous)]
        stuck, surely_stuck = (r.stuck(e, r.goals(goals)) for r, e in zip((cautious, generous), entered, strict=True))
        pits, faults, told = set[int](), [], set[int]()
        for stand in self._ways_into(cautious, entered[0], stuck):
            region = generous.region_under(stand)
            if region not in surely_stuck:
                faults.append(self._words.doubtful_pit(stand.at))
            elif len(faults) < MOST_LISTED:
                within = generous.reached([region])
                way_out = self._causes_on(generous).between(within, entered[1].keys() - surely_stuck)
                faults.append(self._words.trap(stand.at, entered[0][stand.region], way_out))
                pits.update(cautious.reached([stand.region]))
                told.update(within)
        rest = self._ways_into(generous, entered[1], surely_stuck - told)
        if not faults and (stand := next(rest, None)):
            faults.append(self._words.doubtful_pit(stand.at))
        return pits, faults

    def _causes_on(self, reach: Reach) -> Causes:
        return self._causes if reach is self.generous.reach else Causes(reach.ground, reach.moves, self.rules.agent)

    def _ways_into(self, reach: Reach, entered: Mapping[int, object], stuck: set[int]) -> Iterator[Stand]:
        """Where the agent lands in each set of stuck regions."""
        landings = {stand.region: stand for spot in self._entries for stand in reach.starts(spot)}
        landings |= {region: move.end for region, move in reach.reached_from(self._entries).items() if move}
        told = set[int]()
        for region in entered:
            if region in stuck and region not in told:
                told.update(reach.reached([region]))
                yield landings[region]

    def _leaks(self) -> Iterator[Diagnostic]:
        reach = self.cautious.reach
        leaks = [leak for region in reach.reached_from(self.starts) for leak in reach.moves.leaks(region)]
        yield from map(self._words.leak, sorted(leaks, key=lambda leak: -leak.length)[:MOST_LISTED])
        if not leaks:
            reach = self.generous.reach
            doubts = (leak for region in reach.reached_from(self.starts) for leak in reach.moves.leaks(region))
            if leak := next(doubts, None):
                yield self._words.undecided(self._level.table.key_place("sealed"), "the agent can leave", [], leak.at)


def _leads(reach: Reach, start: Spot, end: Spot) -> bool:
    return reach.is_within(end, reach.reached_from([start]))


def _along(legs: Sequence[Leg]) -> np.ndarray:
    """Points no more than a hand apart."""
    points = np.concatenate([leg.points for leg in legs])
    gone = np.concatenate([[0], np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()])
    stops = np.linspace(0, gone[-1], int(gone[-1] / 0.1) + 2)
    return np.stack([np.interp(stops, gone, axis) for axis in points.T], axis=1)
