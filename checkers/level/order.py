"""The order of play: drops and jumps go one way, so a key may be left behind, or cost the way back to its gate.

The agent takes every key that it can fetch and still come back. So whatever stops it stops the most thorough player.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ...assets.fault import Fault
from ...scene.level.ground import Stand
from ...scene.level.moves import Move
from ...scene.level.rules import UNDECIDED
from .course import Course, Spot
from .reach import Reach

MOST_STAGES = 2_000


@dataclass(eq=False)
class Stage:
    """Regions that all lead to each other, with some gates gone."""

    gone: frozenset[str]
    reach: Reach
    regions: frozenset[int]
    stand: Stand  # Where the agent first came.
    way_in: Move | None
    missing: Sequence[Spot]  # The keys of shut gates that it does not hold.
    earlier: list["Stage"] = field(default_factory=list)


class Order:
    """Raises `Fault` if there are too many ways to play. `reach_of` gives the level without some gates."""

    def __init__(self, course: Course, entries: Sequence[Spot], reach_of: Callable[[frozenset[str]], Reach]) -> None:
        self._gates, self._entries, self._reach_of = course.gates, entries, reach_of

    @cached_property
    def stages(self) -> list[Stage]:
        """The earliest first."""
        gone = frozenset(name for name, gate in self._gates.items() if not gate.needs)
        found: dict[object, Stage] = {}
        stands = (stand for entry in self._entries for stand in self._reach_of(gone).starts(entry))
        pending: list[tuple[frozenset[str], frozenset[Spot], Stand, Move | None, Stage | None]]
        pending = [(gone, frozenset(), stand, None, None) for stand in stands]
        for gone, held, stand, way_in, before in pending:
            reach = self._reach_of(gone)
            regions = reach.round_trips(stand.region)
            shut = {name: gate.needs for name, gate in self._gates.items() if name not in gone}
            held |= {key for needs in shut.values() for key in needs if _is_fetched(reach, key, regions)}
            useful = self._useful(held, list(shut.values()), stand)
            if (key := (gone, regions, useful)) not in found:
                if len(found) == MOST_STAGES:
                    message = f"has more than {MOST_STAGES:,} ways to take its keys"
                    raise Fault(UNDECIDED, message, "Check it in parts, or with fewer gates.")
                missing = [key for needs in shut.values() for key in needs if key not in held]
                stage = found[key] = Stage(gone, reach, regions, stand, way_in, list(dict.fromkeys(missing)))
                if opened := {name for name, needs in shut.items() if held.issuperset(needs)}:
                    stands = self._stands_after(stage, gone | opened)
                    pending += [(gone | opened, held, each, way_in, stage) for each in stands]
                elif shut:
                    pending += [(gone, held, move.end, move, stage) for move in reach.ways_out(regions)]
                    passing = ((key, move) for key in stage.missing for move in reach.passes(key, sorted(regions)))
                    pending += [(gone, held | {key}, move.end, move, stage) for key, move in passing]
            if before:
                found[key].earlier.append(before)
        return list(found.values())

    def leads_to(self, spot: Spot) -> bool:
        return any(_reaches(stage, spot) for stage in self.stages)

    def dead_ends(self, goals: Sequence[Spot]) -> Iterator[Stage]:
        """Each first stage from which no play reaches a goal."""
        pending = [stage for stage in self.stages if any(_reaches(stage, goal) for goal in goals)]
        hopeful = set(pending)
        for stage in pending:
            pending += (more := [each for each in stage.earlier if each not in hopeful])
            hopeful.update(more)
        for stage in self.stages:
            if stage not in hopeful and (not stage.earlier or hopeful.intersection(stage.earlier)):
                yield stage

    def _useful(self, held: frozenset[Spot], gates: Sequence[Sequence[Spot]], stand: Stand) -> frozenset[Spot]:
        """Which keys are held no longer matters, for a gate that needs one that is lost for good."""
        all_open = self._reach_of(frozenset(self._gates))
        if (region := all_open.region_under(stand)) >= 0:
            onward = all_open.reached([region])
            gates = [needs for needs in gates if all(key in held or all_open.is_within(key, onward) for key in needs)]
        return held & {key for needs in gates for key in needs}

    def _stands_after(self, stage: Stage, gone: frozenset[str]) -> list[Stand]:
        """Where the agent is as gates open: where it came, unless that was on one of them."""
        reach = self._reach_of(gone)
        if (region := reach.region_under(stage.stand)) >= 0:
            return [Stand(stage.stand.at, region)]
        keys = (key for name in sorted(gone - stage.gone) for key in self._gates[name].needs)
        return [stand for key in keys if stage.reach.is_within(key, stage.regions) for stand in reach.starts(key)]


def _is_fetched(reach: Reach, key: Spot, regions: frozenset[int]) -> bool:
    """A jump through a key that lies on another floor may have no way back. One in the air is taken in passing."""
    if not (stands := reach.stands(key)):
        return reach.is_within(key, regions)
    if any(stand.region in regions for stand in stands):
        return True
    return any(move.end.region in regions for move in reach.passes(key, sorted(regions)))


def _reaches(stage: Stage, spot: Spot) -> bool:
    return stage.reach.is_within(spot, stage.reach.reached([stage.stand.region]))
