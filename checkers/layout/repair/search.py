"""Chooses which objects move, among those that may be to blame for a fault.

Taking an object away never adds a fault. So suspects are lifted out until a fault is gone, and then put down where they
do no harm. The search is best first: by the objects touched, and by how many more the faults that are left must need.
"""

import heapq
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count, islice

import shapely

from ....report.diagnostic import Diagnostic
from ..judge import judge
from ..plane import Shape
from ..rooms import Room
from ..rules import TURNING_SPACE, UNREACHABLE
from .placing import placings
from .trials import Fault, Trial, Workshop
from .walks import Walks

_MOST = 7  # Bystanders that are suspected of one fault.
_WORK, _WORK_PER_FAULT, _MOST_WORK = 20_000, 3_000, 400_000
_FEWEST_TRIALS = 30  # However large the layout is.
_SECOND_THOUGHTS = 1_500  # Work to spend on a better repair, once there is one.
_GREED = 1.5  # Over 1, the search finishes a repair before it looks at others that are as good.
_PUT_DOWN, _GO_ON, _LIFT_MORE = range(3)


def suspects(shop: Workshop, trial: Trial, fault: Fault, sketches: dict[object, Walks]) -> list[str]:
    """The nodes that might mend it by moving, likeliest first. `sketches` is shared by the faults of one trial."""
    found, judgement = fault.diagnostic, fault.judgement
    named = [name for name in _involved(found) if name in trial.world.bodies]
    visit = next((visit for visit in judgement.visits if visit.fault is found), None)
    radius, near = judgement.rules.agent.radius, []
    if found.code == UNREACHABLE.code:
        # The gap that is named is only the widest in a ring of obstacles, and any other in the ring may be moved.
        room = _room_at(trial, found)
        walks = sketches.setdefault((judgement.rules, judgement.navigator.storey(room)), Walks(judgement, room, False))
        sides = [walks.beside(found.data[end]) for end in ("from", "to")]
        near = _nearest(shop, trial, set(walks.storey.obstacles.names), [s for s in sides if not s.is_empty], 2)
    elif found.code == TURNING_SPACE.code:
        room = trial.world.house.rooms[found.subjects[0]]
        inside = {body.name for body in trial.world.bodies_near(trial.world.house.spaces[room].floor)}
        inside &= set(judgement.navigator.storey(room).obstacles.names)
        near = _nearest(shop, trial, inside, [shapely.Point(found.data["at"][::2])], 10)
    elif visit and not visit.slot.region.is_empty:
        blockers = set(judgement.navigator.storey(visit.slot.room).obstacles.names)
        near = _nearest(shop, trial, blockers, [visit.slot.region], radius)
    nodes = _movers(shop, trial, [*named, *near])
    is_pair = len(named) == 2 and not visit and found.code != UNREACHABLE.code
    return [node for node in nodes if not (is_pair and {*named} <= {*shop.under[node]})]


def neighbours(shop: Workshop, trial: Trial) -> list[tuple[str, ...]]:
    """What else to lift when there is nowhere to put the lifted down: what is tied to them, or near them."""
    world, gone = shop.world, shop.bodies_of(trial.lifted)
    riders = [body.name for body in world.listed if body.name not in gone and gone & {*body.spec.anchors}]
    pairs = [(pair.first, pair.second) for pair in world.layout.constraints]
    tied = [name for pair in pairs if gone & {*pair} for name in pair]
    tied += [anchor for name in sorted(gone) for anchor in world.bodies[name].spec.anchors if anchor in world.bodies]
    taken = shapely.union_all([trial.world.bodies[name].outline for name in sorted(gone)])
    near = _nearest(shop, trial, {body.name for body in world.listed if world.is_obstacle(body)}, [taken], 10)
    together = tuple(name for name in riders if name in shop.movable)
    singly = _movers(shop, trial, [*tied, *near, *sorted(gone)])
    return ([together] if together else []) + [(name,) for name in singly]


def beyond_repair(shop: Workshop) -> list[Diagnostic]:
    """The faults that are there even if the agent walks through all that can be moved."""
    world, house, loose = shop.world, shop.world.house, shop.bodies_of(shop.movable)
    ghosts = {name: replace(body := world.bodies[name], spec=replace(body.spec, solid=False)) for name in loose}
    bare = replace(world, bodies={**world.bodies, **ghosts})

    def is_confined(name: str) -> bool:
        return len(house.rooms) == 1 or any(node.name in house.rooms for node in world.lineage(name))

    def is_built_in(found: Diagnostic) -> bool:
        movers, ways = loose.intersection(_involved(found)), house.doors.keys() | house.flights.keys()
        if found.code == UNREACHABLE.code and (found.data["gap"] is None or {*found.subjects} <= ways):
            return all(map(is_confined, movers))  # Wherever in its room a slot goes, the way there is the same.
        return not movers

    found = [each for rules in shop.agents for each in shop.failures(judge(bare, rules, False).diagnostics)]
    return [each for each in dict.fromkeys(found) if is_built_in(each)]


def _involved(found: Diagnostic) -> Iterator[str]:
    """A slot stands for its object."""
    ends = (found.data.get(key, "") for key in ("from", "to"))
    names = [*found.subjects, *(end for end in ends if "." in end), found.data.get("hidden_by", "")]
    return iter(dict.fromkeys(name.partition(".")[0] for name in names))


def _room_at(trial: Trial, found: Diagnostic) -> Room:
    x, y, z = found.data["at"]
    at, house = shapely.Point(x, z), trial.world.house
    return min(house.rooms_near(at, 1) or house.rooms.values(), key=lambda r: abs(r.y - y) + at.distance(r.floor))


def _nearest(shop: Workshop, trial: Trial, among: set[str], shapes: list[Shape], limit: float) -> list[str]:
    """The movable bodies that are within `limit` of every shape, by their distance from them all."""
    gone, ranked = shop.bodies_of(trial.lifted), []
    if shapes:
        for body in trial.world.bodies_near(shapes[-1], limit):
            if body.name in among and body.name in shop.movable and body.name not in gone:
                distances = shapely.distance(body.outline, shapes).tolist()
                if max(distances) <= limit:
                    ranked.append((round(sum(distances), 2), body.name))
    return [name for _, name in sorted(ranked)[:_MOST]]


def _movers(shop: Workshop, trial: Trial, bodies: Iterable[str]) -> list[str]:
    """Those that may move, and then the nodes that would carry them."""
    bodies = list(bodies)
    nodes = [*bodies, *(node.name for name in bodies for node in shop.world.lineage(name))]
    return [name for name in dict.fromkeys(nodes) if name in shop.movable and name not in trial.lifted]


@dataclass(frozen=True, order=True)
class _Step:
    rank: tuple[float, ...]
    task: int = field(compare=False)
    trial: Trial = field(compare=False)
    suspects: list[str] = field(compare=False)  # Of the fault that has fewest.
    fewest: int = field(compare=False)  # Objects that a repair along this way will have moved.
    before: frozenset[Hashable] = field(compare=False)  # The faults with nothing lifted.


class Search:
    def __init__(self, shop: Workshop, start: Trial) -> None:
        self.shop = shop
        self.best: Trial | None = None
        self._queue: list[_Step] = []
        self._seen: set[Hashable] = set()
        self._tickets = count()
        allowed = min(_WORK + _WORK_PER_FAULT * len(start.faults) * shop.size, _MOST_WORK)
        self._limit = max(allowed, _FEWEST_TRIALS * shop.trial_work)
        self._add(_GO_ON, start, frozenset(start.faults))

    def run(self) -> Trial | None:
        while self._queue and self.shop.work < self._limit:
            step = heapq.heappop(self._queue)
            if self.best and (step.fewest, self.shop.travel(step.trial)) >= self._merit(self.best):
                continue
            if step.task == _PUT_DOWN:
                self._put_down(step)
            else:
                self._lift(step)
        return self.best

    def _merit(self, trial: Trial) -> tuple[int, float]:
        return len(trial.poses), self.shop.travel(trial)

    def _lift(self, step: _Step) -> None:
        trial, choices = step.trial, [(name,) for name in step.suspects]
        if trial.lifted and trial.faults.keys() != step.before:
            choices += neighbours(self.shop, trial)[: 2 if choices else None]
        for names in choices:
            lifted = trial.lifted.union(names)
            if self._is_new(trial, lifted) and self.shop.work < self._limit:
                after = self.shop.trial(trial.poses, lifted)
                self._add(_PUT_DOWN if step.before - after.faults.keys() else _LIFT_MORE, after, step.before)

    def _put_down(self, step: _Step) -> None:
        self._add(_LIFT_MORE, step.trial, step.before)
        placed = step.trial
        for attempt in self._attempts(step.trial):
            placed = min(placed, attempt, key=lambda trial: len(trial.lifted))
            if not placed.lifted or self.shop.work > self._limit:
                break
        if not self._is_new(placed, placed.lifted):
            return
        if placed.lifted or placed.faults:
            self._add(
                _LIFT_MORE if placed.lifted else _GO_ON,
                placed,
                step.before if placed.lifted else frozenset(placed.faults),
            )
        elif not self.best or self._merit(placed) < self._merit(self.best):
            self._limit = self._limit if self.best else self.shop.work + _SECOND_THOUGHTS * self.shop.size
            self.best = placed

    def _attempts(self, trial: Trial) -> Iterator[Trial]:
        """Each goes as far as it can. The first choice of one object can take the only place of the next."""
        order = sorted(trial.lifted, key=self._precedence)
        for choice in range(2 if order[1:] else 1):
            for names in (order, order[::-1]) if order[1:] else (order,):
                placed = next(islice(placings(self.shop, trial, names[0]), choice, None), None)
                if placed:
                    for name in names[1:]:
                        placed = next(placings(self.shop, placed, name), placed)
                    yield placed

    def _precedence(self, name: str) -> tuple[int, float, str]:
        """Parents before children, and the large before the small."""
        area = sum(self.shop.world.bodies[each].outline.area for each in self.shop.under[name])
        return -len(self.shop.under[name]), -round(area, 6), name

    def _is_new(self, trial: Trial, lifted: frozenset[str]) -> bool:
        key = frozenset(pose for pose in trial.poses.items() if pose[0] not in lifted), lifted
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def _add(self, task: int, trial: Trial, before: frozenset[Hashable]) -> None:
        sketches: dict[object, Walks] = {}
        blamed = sorted((suspects(self.shop, trial, fault, sketches) for fault in trial.faults.values()), key=len)
        if blamed and not blamed[0]:
            return
        touched = trial.poses.keys() | trial.lifted
        taken, needed = set(touched), 0
        for names in blamed:  # Faults that share no suspect need an object each.
            if taken.isdisjoint(names):
                taken, needed = taken.union(names), needed + 1
        needed = max(needed, task == _LIFT_MORE)
        rank = len(touched) + _GREED * needed, len(blamed), task, self.shop.travel(trial), next(self._tickets)
        heapq.heappush(
            self._queue, _Step(rank, task, trial, blamed[0] if blamed else [], len(touched) + needed, before)
        )
