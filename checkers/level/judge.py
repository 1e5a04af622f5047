"""Applies every rule to one level, for one agent."""

from collections.abc import Iterator

import numpy as np

from ...report.diagnostic import Diagnostic, Place
from .course import Spot
from .faults import MOST_LISTED, Wording
from .judgement import Judgement, Route
from .moves import Leak
from .play import CAUTIOUS, GENEROUS, Play
from .reach import Reach
from .traps import traps_of


def judge(play: Play, file: str) -> Judgement:
    course, level, cautious = play.course, play.course.level, play.cautious
    words = Wording(course, play.rules)
    faults, routes = list(_floor_faults(play, words)), []
    for place, start, end in play.pathways:
        route, fault = _route(play, words, place, start, end)
        routes.append(route)
        if fault:
            faults.append(fault)
    traps = traps_of(play, words)
    faults += traps.faults
    if level.is_sealed:
        faults += _leak_faults(play, words)
    return Judgement(
        name=level.name,
        file=file,
        rules=play.rules,
        ground=cautious.reach.ground,
        reached=frozenset(cautious.reach.reached_from(play.starts)),
        traps=frozenset(traps.regions),
        points={spot.name: spot.at for spots in course.spots.values() for spot in spots},
        entry=play.entries[0].name if play.entries else None,
        exits=[spot.name for spot in course.named(level.exits)],
        gates={name: (play.triangles_of(name), name in cautious.gates) for name in course.gates},
        routes=routes,
        diagnostics=words.with_hint(faults),
    )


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
        if play.has_floor(spot, CAUTIOUS):
            continue
        if play.has_floor(spot, GENEROUS):
            yield words.undecided(spot.place, f"`{spot.name}` has a standing place", [spot.name], spot.at)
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
    return [words.undecided(place, "the agent can leave", [], leak.at) for leak in leaks(play.generous.reach)[:1]]
