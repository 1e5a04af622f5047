"""Trying an arrangement with the checker itself, and counting the work.

Moves and turns are made in world space, and kept as the tidy local numbers that a file can hold.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ....geometry.transforms import IDENTITY, Matrix, compose
from ....report.diagnostic import Diagnostic
from ....report.layouts import Move
from ....scene.layout import local_matrix
from ....specs.layout import RoomSpec, Transform
from ....specs.layout_rules import Rules
from ..judge import Judgement, judge, placement_faults
from ..plane import tidied, tidy
from ..world import World

Poses = Mapping[str, Transform]  # Of the nodes that have moved.

MM, CM = 3, 2  # Decimals of a metre.
_FINE = 9  # Decimals of a quaternion or a matrix.
Names = frozenset[str]


def linear(matrix: Matrix) -> np.ndarray:
    return np.array(matrix).reshape(3, 4)[:, :3]


def frame_of(world: World, name: str) -> np.ndarray:
    """What turns a step in the node's `position` into a step in the world."""
    parent = world.layout.nodes[name].parent
    return linear(IDENTITY if parent is None else world.matrices[parent])


def position_of(transform: Transform) -> tuple[float, ...]:
    return transform.matrix[12:15] if transform.matrix else transform.position


def positioned(transform: Transform, position: Sequence[float]) -> Transform:
    if transform.matrix:
        return replace(transform, matrix=(*transform.matrix[:12], *position, 1.0))
    return replace(transform, position=tuple(position))


def decimals(frame: np.ndarray, unit: int) -> list[int]:
    """How many each local coordinate needs, for steps of at most about that unit in the world."""
    return [unit + math.ceil(math.log10(scale) - 0.05) for scale in np.linalg.norm(frame, axis=0)]


def shifted(transform: Transform, frame: np.ndarray, offset: Sequence[float]) -> Transform:
    """To the millimetre. A coordinate that need not change keeps all its digits."""
    steps = zip(position_of(transform), np.linalg.solve(frame, offset).tolist(), decimals(frame, MM), strict=True)
    return positioned(transform, [round(old + step, n) + 0.0 if round(step, n) else old for old, step, n in steps])


def turned(transform: Transform, frame: np.ndarray, degrees: float) -> Transform | None:
    """About the world's vertical, to a whole degree. None if its parents would stretch it or tip it as it turned."""
    axis = np.linalg.solve(frame, (0, 1, 0)) * np.sign(np.linalg.det(frame))
    axis /= np.linalg.norm(axis)
    half = math.radians(round(degrees)) / 2
    vector, scalar = axis * math.sin(half), math.cos(half)
    if transform.matrix:
        columns = np.array(transform.matrix).reshape(4, 4)
        columns[:3, :3] = columns[:3, :3] @ linear(compose((0, 0, 0), (*vector, scalar), (1, 1, 1))).T
        finest = _FINE - math.floor(math.log10(np.abs(columns[:3, :3]).max()) + 0.5)
        columns[:3, :3] = columns[:3, :3].round(finest) + 0.0
        new = replace(transform, matrix=tuple(columns.ravel().tolist()))
    elif transform.rotation:
        *old, w = np.array(transform.rotation) / np.linalg.norm(transform.rotation)
        product = np.append(scalar * np.array(old) + w * vector + np.cross(vector, old), scalar * w - vector @ old)
        new = replace(transform, rotation=tuple((product.round(_FINE) + 0.0).tolist()))
    else:
        yaw = round(transform.yaw + math.copysign(1, axis[1]) * degrees) % 360
        new = replace(transform, yaw=float(yaw - 360 if yaw > 180 and transform.yaw <= 180 else yaw))
    change = frame @ linear(local_matrix(new)) @ np.linalg.inv(frame @ linear(local_matrix(transform)))
    is_rigid = np.abs(change @ change.T - np.eye(3)).max() < 1e-5 and change[1, 1] > 1 - 1e-9
    return new if is_rigid else None


def turn_between(before: Matrix, after: Matrix) -> float:
    """In degrees, as `yaw` counts them."""
    change = linear(after) @ np.linalg.inv(linear(before))
    turn = round(math.degrees(math.atan2(change[0, 2], change[2, 2])), 3) + 0.0
    return 180.0 if turn == -180 else turn


@dataclass(frozen=True, eq=False)
class Fault:
    diagnostic: Diagnostic
    judgement: Judgement


@dataclass(frozen=True, eq=False)
class Trial:
    """An arrangement, judged as if the `lifted` nodes, and all under them, were not there."""

    poses: Poses
    lifted: Names
    world: World
    judgements: list[Judgement]
    faults: dict[Hashable, Fault]  # A key stays the same for as long as the same thing is wrong.


class Workshop:
    """One layout under repair. A unit of `work` is about what one test of a route costs, among a few objects."""

    def __init__(self, world: World, agents: list[Rules], strict: bool) -> None:
        self.world, self.agents, self.strict, self.work = world, agents, strict, 0.0
        self.under: dict[str, list[str]] = defaultdict(list)  # The bodies that move with each node.
        for body in world.listed:
            for node in world.lineage(body.name):
                self.under[node.name].append(body.name)
        nodes = world.layout.nodes
        pinned = [node for node in nodes.values() if node.fixed or isinstance(node, RoomSpec)]
        holders = {above.name for node in pinned for above in world.lineage(node.name)}
        self.movable = {
            name for name in self.under if name not in holders and not any(node.fixed for node in world.lineage(name))
        }
        ends = len(world.layout.pathways) + sum(len(body.spec.slots) for body in world.listed)
        self.size, routes = 1 + len(world.listed) / 40, (1 + ends) * len(agents)
        # In a large layout, the routes share most of their work.
        self.trial_work = 5 * min(routes * self.size, 2 * (routes + self.size))

    def spend(self, units: float) -> None:
        self.work += units * self.size

    def bodies_of(self, nodes: Iterable[str]) -> Names:
        return frozenset(name for node in nodes for name in self.under[node])

    def arranged(self, poses: Poses) -> World:
        layout = self.world.layout
        moved = {name: replace(layout.nodes[name], transform=transform) for name, transform in poses.items()}
        return self.world.rearranged(replace(layout, nodes={**layout.nodes, **moved}))

    def trial(self, poses: Poses, lifted: Names = frozenset()) -> Trial:
        poses, gone = self._changed(poses), self.bodies_of(lifted)
        world = _without(self.arranged(poses), gone)
        self.spend(self.trial_work / self.size)
        judgements = [judge(world, rules, with_paths=False) for rules in self.agents]
        faults = {}
        for judgement in judgements:
            slots = {id(visit.fault): visit.slot.spec.name for visit in judgement.visits}
            for found in self.failures(judgement.diagnostics, gone):
                faults[judgement.rules.name, slots.get(id(found)) or _key(found)] = Fault(found, judgement)
        return Trial(poses, lifted, world, judgements, faults)

    def no_worse(self, poses: Poses, lifted: Names, known: Collection[Hashable]) -> Trial | None:
        """The trial, if it has only faults that are `known`. The rules that need no route are asked first."""
        gone, rules = self.bodies_of(lifted), self.agents[0]
        self.spend(5)
        found = self.failures(placement_faults(_without(self.arranged(self._changed(poses)), gone), rules), gone)
        if any((rules.name, _key(each)) not in known for each in found):
            return None
        trial = self.trial(poses, lifted)
        return trial if all(key in known for key in trial.faults) else None

    def failures(self, diagnostics: list[Diagnostic], gone: Names = frozenset()) -> list[Diagnostic]:
        failing = ("error", "warning") if self.strict else ("error",)
        return [found for found in diagnostics if found.severity in failing and gone.isdisjoint(found.subjects)]

    def travel(self, trial: Trial) -> float:
        """How far the objects have gone in all. Each counts by its corners, so that a turn counts too."""
        total = 0.0
        for name in sorted(self.bodies_of(trial.poses) - self.bodies_of(trial.lifted)):
            distances = map(math.dist, self.world.bodies[name].corners, trial.world.bodies[name].corners)
            total += math.hypot(*distances) / math.sqrt(8)
        return total

    def _changed(self, poses: Poses) -> Poses:
        return {name: poses[name] for name in sorted(poses) if poses[name] != self.world.layout.nodes[name].transform}


def moves_of(shop: Workshop, trial: Trial) -> Iterator[Move]:
    for name in trial.poses:
        before, after = shop.world.matrices[name], trial.world.matrices[name]
        start, end = tidied(before[3::4]), tidied(after[3::4])
        carries = tuple(other for other in shop.under[name] if other != name)
        yield Move(name, start, end, tidy(math.dist(start, end)), turn_between(before, after), carries)


def _key(found: Diagnostic) -> Hashable:
    names = (found.data["from"], found.data["to"]) if "from" in found.data else found.subjects
    return found.code, names, found.line, found.column, found.data.get("anchor")


def _without(world: World, gone: Names) -> World:
    """The bodies stay, as ghosts, because others refer to them."""
    if not gone:
        return world
    ghosts = {
        name: replace(body := world.bodies[name], spec=replace(body.spec, solid=False, slots=(), anchors=()))
        for name in gone
    }
    slots = {slot.name for name in gone for slot in world.bodies[name].spec.slots}
    pathways = tuple(pair for pair in world.layout.pathways if slots.isdisjoint((pair.first, pair.second)))
    return replace(world, layout=replace(world.layout, pathways=pathways), bodies={**world.bodies, **ghosts})
