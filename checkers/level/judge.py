"""Applies every rule to one level, for one agent."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...report.diagnostic import Diagnostic, Place
from ...scene.level.flight.effort import Spent
from ...scene.level.moves import Leak
from .course import Spot
from .faults import MOST_LISTED, Wording
from .judgement import Judgement, Route
from .play import CAUTIOUS, GENEROUS, Play
from .reach import Reach
from .traps import Traps, traps_of


def judge(play: Play, file: str, character: tuple[str, Play] | None = None) -> Judgement:
    """`character` is the id of the game's own, and all that it can do. It can be trapped, or leave, too."""
    course, level, cautious = play.course, play.course.level, play.cautious
    words = Wording(course, play.rules)
    faults, routes = list(_floor_faults(play, words)), []
    for place, start, end in play.pathways:
        try:
            route, fault = _route(play, words, place, start, end)
        except Spent as spent:
            route, question = Route(start.name, end.name, None), f"`{end.name}` can be reached from `{start.name}`"
            fault = words.cut_short(place, question, [start.name, end.name], spent)
        routes.append(route)
        if fault:
            faults.append(fault)
    traps = _hazards(play, words)
    faults += traps.faults
    if character:
        id, at_most = character
        told = {(fault.code, *fault.subjects) for fault in faults}
        further = _hazards(at_most, Wording(course, at_most.rules, id)).faults
        faults += [fault for fault in further if (fault.code, *fault.subjects) not in told]
    return Judgement(
        name=level.name,
        file=file,
        rules=play.rules,
        ground=cautious.reach.ground,
        find_reached=partial(_reached, play),
        traps=frozenset(traps.regions),
        points={spot.name: spot.at for spots in course.spots.values() for spot in spots},
        entry=play.entries[0].name if play.entries else None,
        exits=[spot.name for spot in course.named(level.exits)],
        gates={name: (play.triangles_of(name), name in cautious.gates) for name in course.gates},
        routes=routes,
        diagnostics=[*words.with_hint(faults), *words.doubtful_rooms(cautious.reach.ground)],
    )


def _hazards(play: Play, words: Wording) -> Traps:
    """With the leaks among their faults."""
    level, leaks = play.course.level, []
    try:
        traps = traps_of(play, words)
    except Spent as spent:
        traps = Traps(faults=[words.cut_short(words.entry_place, f"{words.who} can be trapped", [], spent)])
    if level.is_sealed:
        try:
            leaks = _leak_faults(play, words)
        except Spent as spent:
            leaks = [words.cut_short(level.table.key_place("sealed"), f"{words.who} can leave", [], spent)]
    return traps._replace(faults=[*traps.faults, *leaks])


def _reached(play: Play) -> frozenset[int]:
    try:
        return frozenset(play.cautious.reach.reached_from(play.starts))
    except Spent:  # A part of them would show the rest as out of reach.
        return frozenset()


def _spots_in_use(play: Play) -> list[Spot]:
    """A point that only other agents' pathways name is not this one's concern."""
    course, level = play.course, play.course.level
    on_pathways = {word.text for pathway in level.pathways for word in (pathway.start, pathway.end)}
    spots = [spot for _, *ends in play.pathways for spot in ends]
    spots += [*play.entries, *course.named(level.exits)]
    spots += [spot for gate in course.gates.values() for spot in gate.needs]
    spots += [spot for name, each in course.spots.items() if name not in on_pathways for spot in each]
    return list(dict.fromkeys(spots))


def _floor_faults(play: Play, words: Wording) -> Iterator[Diagnostic]:
    for spot in _spots_in_use(play):
        question = f"`{spot.name}` has a standing place"
        try:
            if play.has_floor(spot, CAUTIOUS):
                continue
            may_have = play.has_floor(spot, GENEROUS)
        except Spent as spent:
            yield words.cut_short(spot.place, question, [spot.name], spent)
            continue
        if may_have:
            yield words.undecided(spot.place, question, [spot.name], spot.at)
        else:
            tolerance = play.rules.agent.reach_of(spot.tolerance)
            yield words.no_floor(spot, play.causes.no_floor(np.array(spot.at), tolerance))


def _route(play: Play, words: Wording, place: Place, start: Spot, end: Spot) -> tuple[Route, Diagnostic | None]:
    ends = start.name, end.name
    if reachable := play.is_reachable(start, end):
        return Route(*ends, True, play.cautious.reach.route(start, end) or ()), None
    if reachable is None:
        question = f"`{end.name}` can be reached from `{start.name}`"
        return Route(*ends, None), words.undecided(place, question, ends, play.doubt(start, end))
    has_floors = play.has_floor(start, GENEROUS) and play.has_floor(end, GENEROUS)
    cause = play.cause([start], [end]) if has_floors else None
    return Route(*ends, False, cause=cause), words.unreachable(place, start, end, cause)


def _leak_faults(play: Play, words: Wording) -> list[Diagnostic]:
    def leaks(reach: Reach) -> list[Leak]:
        found = (leak for region in reach.reached_from(play.starts) for leak in reach.moves.leaks(region))
        return sorted(found, key=lambda leak: -leak.length)

    if sure := leaks(play.cautious.reach):
        return [words.leak(leak) for leak in sure[:MOST_LISTED]]
    place = play.course.level.table.key_place("sealed")
    return [words.undecided(place, f"{words.who} can leave", [], leak.at) for leak in leaks(play.generous.reach)[:1]]
