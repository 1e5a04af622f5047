"""The places that an agent can get into and not out of."""

from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from ...report.diagnostic import Diagnostic
from ...scene.level.ground import Stand
from .causes import Cause, Point
from .course import Spot
from .faults import MOST_LISTED, Wording
from .order import Stage
from .play import CAUTIOUS, GENEROUS, Play
from .reach import Reach, moves_to


class Traps(NamedTuple):
    regions: AbstractSet[int] = frozenset()  # Of the cautious ground.
    faults: Sequence[Diagnostic] = ()


def traps_of(play: Play, words: Wording) -> Traps:
    exits, cautious = play.course.named(play.course.level.exits), play.cautious.reach
    entries = [spot for spot in play.entries if play.has_floor(spot, CAUTIOUS)]
    goals = [spot for spot in exits or entries if play.has_floor(spot, GENEROUS)]
    if not (entries and goals):  # There is no entry, or a point has a fault of its own.
        return Traps()
    verdicts = [play.is_reachable(entries[0], goal) for goal in goals]
    if any(verdicts):
        agent = play.rules.agent
        can_be_stuck = agent.drop or agent.jump_height or len(entries) > 1
        pits = _pits(play, words, cautious, play.generous.reach, goals) if can_be_stuck else Traps()
        return pits._replace(faults=[*pits.faults, *_lockouts(play, words, goals)][:MOST_LISTED])
    if None in verdicts:
        at = play.doubt(entries[0], goals[verdicts.index(None)])
        return Traps(faults=[words.undecided(words.entry_place, "an exit can be reached", [], at)])
    cause = play.cause(entries[:1], goals)
    no_exit = words.no_exit(entries[0], cause)
    if cause.kind != "gate" or not any(play.all_open(CAUTIOUS).leads(entries[0], goal) for goal in goals):
        return Traps(faults=[no_exit])
    # Every place is a trap until the gate is mended, so those that would remain are the ones worth telling.
    all_open = play.all_open(CAUTIOUS)
    pits = _pits(play, words, all_open, play.all_open(GENEROUS), goals)
    landings = (stand for region, stand in _landings(all_open, entries).items() if region in pits.regions)
    return Traps({cautious.region_under(stand) for stand in landings} - {-1}, [no_exit, *pits.faults])


def _pits(play: Play, words: Wording, cautious: Reach, generous: Reach, goals: Sequence[Spot]) -> Traps:
    """A pit is one that the cautious agent gets into, and that even the generous one cannot leave."""
    entered, maybe_entered = (reach.reached_from(play.entries) for reach in (cautious, generous))
    stuck = cautious.stuck(entered, cautious.goals(goals))
    surely_stuck = generous.stuck(maybe_entered, generous.goals(goals))
    regions, faults, causes = set[int](), [], play.causes_on(generous)
    for stand in _ways_into(cautious, play.entries, stuck):
        if len(faults) == MOST_LISTED:
            break
        if (region := generous.region_under(stand)) in surely_stuck:
            way_out = None
            if not words.character:  # Its figures are not those that a spec states, so advice on them would mislead.
                way_out = causes.between(generous.reached([region]), maybe_entered.keys() - surely_stuck)
            faults.append(words.trap(stand.at, entered[stand.region], way_out))
            regions.update(cautious.reached([stand.region]))
        else:
            faults.append(words.doubtful_pit(stand.at))
    if not faults and (stand := next(_ways_into(generous, play.entries, surely_stuck), None)):
        way = moves_to(stand.region, maybe_entered)
        unsure = next((move for move in way if cautious.region_under(move.end) not in entered), None)
        faults.append(words.doubtful_pit(stand.at, unsure))
    return Traps(regions, faults)


def _lockouts(play: Play, words: Wording, goals: Sequence[Spot]) -> Iterator[Diagnostic]:
    """The places that are traps only for an agent that comes without a key."""

    def found_by(side: int) -> dict[Point, tuple[Stage, Cause]]:
        stages = order.dead_ends(goals) if (order := play.order(side)) else ()
        return {stage.stand.at: (stage, cause) for stage in stages if (cause := play.left_behind(stage, goals))}

    cautious, generous = found_by(CAUTIOUS).values(), found_by(GENEROUS).values()
    for stage, cause in cautious:
        if any(other.reach.region_under(stage.stand) in other.regions for other, _ in generous):
            yield words.trap(stage.stand.at, stage.way_in, cause)
        else:
            yield words.doubtful_pit(stage.stand.at)
    if not cautious:
        yield from (words.doubtful_pit(stage.stand.at) for stage, _ in list(generous)[:1])


def _landings(reach: Reach, entries: Sequence[Spot]) -> dict[int, Stand]:
    """Where the agent first stands in each region, the nearest first."""
    starts = {stand.region: stand for spot in entries for stand in reach.starts(spot)}
    return starts | {region: move.end for region, move in reach.reached(starts).items() if move}


def _ways_into(reach: Reach, entries: Sequence[Spot], stuck: AbstractSet[int]) -> Iterator[Stand]:
    """One for each stuck region that no earlier one leads to."""
    told = set[int]()
    for region, stand in _landings(reach, entries).items():
        if region in stuck and region not in told:
            told.update(reach.reached([region]))
            yield stand
