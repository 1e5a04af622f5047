"""A quick sketch of where one agent can walk. It picks the places worth the checker's time, and decides nothing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from ....specs.layout import SlotSpec
from ..judge import Judgement
from ..plane import Piece, Point2, Shape, hulls, in_plan, opposite, placed, points_of
from ..rooms import Room
from ..slots import Slot, slot_of
from ..storey import Storey
from ..walking.gap import long_pinches
from ..walking.obstacles import gates_of
from ..world import Body
from .offsets import moved, pieces_of

MARGIN = 0.002  # For rounding, and for the chords of a buffer.
_QUARTER = 16


@dataclass(frozen=True, eq=False)
class Walks:
    """On the storey that holds `room`."""

    judgement: Judgement
    room: Room
    strict: bool

    @cached_property
    def storey(self) -> Storey:
        return self.judgement.navigator.storey(self.room)

    @cached_property
    def area(self) -> Shape:
        """Where the agent's axis can be."""
        rules, area = self.judgement.rules, self._clear(self.judgement.rules.agent.radius)
        if rules.route_width <= 2 * rules.agent.radius:
            return area
        pinches = long_pinches(
            self.storey.obstacles, 2 * rules.agent.radius, rules.route_width, rules.pinch, self._gates
        )
        return area.difference(shapely.union_all(shapely.buffer(hulls([gap.ends for gap in pinches]), 1e-4)))

    def end(self, name: str) -> Shape:
        """A door, point or slot. One on another storey is wherever the flights arrive on this one."""
        if slot := self._slots.get(name):
            room, shape = slot.room, _in_reach(slot.region, slot.body, slot.spec)
        else:
            room, end = self.judgement.navigator.stop(name)
            shape = shapely.LineString(end.gate.edge) if end.gate else shapely.Point(end.at)
        landings = [end.gate.edge for end in self.storey.landings.values() if end.gate]
        return shape if self.judgement.navigator.share_a_storey(room, self.room) else shapely.MultiLineString(landings)

    def beside(self, name: str) -> Shape:
        """All that can be walked to from there, or else just the end itself."""
        parts, end = shapely.get_parts(self.area), self.end(name)
        reached = parts[shapely.intersects(parts, end)]
        return shapely.multipolygons(reached) if len(reached) else end

    def stances(self, bodies: list[Body]) -> Iterator[Shape]:
        """For each of their slots, the offsets that bring it to where the agent can get."""
        for body, slot in self._wanted(bodies):
            if slot.area:
                region = _region(body, slot)
                points = [*points_of(region.centroid), *points_of(region.simplify(0.05))[1:]]
                yield shapely.union_all([moved(self._reachable, opposite(point)) for point in points])
            else:
                spread = self._reachable.buffer(slot.tolerance, quad_segs=4) if slot.tolerance else self._reachable
                yield moved(spread, opposite(in_plan(body.matrix, slot.foot or (0, 0))))

    def in_the_way(self, bodies: list[Body]) -> list[Piece]:
        agent, y = self.judgement.rules.agent, self.room.y
        return [p for body in bodies if body.spec.solid for p in pieces_of(body, y + agent.step, y + agent.height)]

    def test(self, bodies: list[Body], berth: float) -> Callable[[Point2], bool]:
        """Whether all that works now still would with these at an offset, and their own slots too."""
        rules, shapes = self.judgement.rules, hulls(self.in_the_way(bodies))
        blocked = shapely.union_all(shapely.buffer(shapes, rules.agent.radius + berth + MARGIN, quad_segs=_QUARTER))
        no_turning = shapely.union_all(shapely.buffer(shapes, rules.turning / 2 + MARGIN, quad_segs=_QUARTER))
        own = {slot.name: _region(body, slot).buffer(berth + 2 * MARGIN) for body, slot in self._wanted(bodies)}
        errands = [*self._errands, *((self._entry or name, name) for name in own)]
        others = list(dict.fromkeys(name for errand in errands for name in errand if name not in own))
        still, carried = np.array([self.end(name) for name in others], object), np.array([*own.values()], object)
        index = {name: place for place, name in enumerate([*others, *own])}
        starts, goals = ([index[errand[side]] for errand in errands] for side in (0, 1))

        def holds(offset: Point2) -> bool:
            if not errands:
                return True
            parts = shapely.get_parts(self.area.difference(moved(blocked, offset)) if len(shapes) else self.area)
            shapely.prepare(parts)
            reached = shapely.intersects(parts[:, None], np.append(still, moved(carried, offset)))
            done = reached[:, starts] & reached[:, goals]
            if not done.any(axis=0).all():
                return False
            if self._turning.is_empty or not len(shapes):
                return True
            circles = self._turning.difference(moved(no_turning, offset))
            return bool(shapely.intersects(parts[done.any(axis=1)], circles).any())

        return holds

    def _wanted(self, bodies: list[Body]) -> list[tuple[Body, SlotSpec]]:
        slots = ((body, slot) for body in bodies for slot in body.spec.slots)
        return [(b, s) for b, s in slots if (s.required or self.strict) and self.judgement.rules.covers(s.agents)]

    def _clear(self, radius: float) -> Shape:
        storey = self.storey
        doorways = hulls([passage.footprint for passage in storey.doorways])
        floor = shapely.union_all(
            shapely.buffer([*(room.floor for room in storey.rooms), *doorways], 0.001, quad_segs=1)
        )
        shapes = np.delete(storey.obstacles.shapes, list(self._gates))
        return floor.difference(shapely.union_all(shapely.buffer(shapes, radius - 1e-5, quad_segs=_QUARTER)))

    @cached_property
    def _gates(self) -> set[int]:
        return set(gates_of(*self.storey.doors.values(), *self.storey.landings.values()))

    @cached_property
    def _slots(self) -> dict[str, Slot]:
        world, slots = self.judgement.world, {visit.slot.spec.name: visit.slot for visit in self.judgement.visits}
        others = [(body, spec) for body in world.listed for spec in body.spec.slots if spec.name not in slots]
        return slots | {spec.name: slot_of(world, body, spec) for body, spec in others}

    @cached_property
    def _entry(self) -> str | None:
        """A judgement has none while the only slots are lifted."""
        return self.judgement.world.entrance

    @cached_property
    def _reachable(self) -> Shape:
        return (self.beside(self._entry) if self._entry else self.area).buffer(-MARGIN, quad_segs=4)

    @cached_property
    def _errands(self) -> list[tuple[str, str]]:
        """The pairs of ends that are joined now, and must stay so."""
        judgement = self.judgement
        visited = [v.slot.spec for v in judgement.visits if not v.fault and (v.slot.spec.required or self.strict)]
        pairs = [(self._entry or slot.name, slot.name) for slot in visited]
        pairs += [(pathway.first, pathway.second) for pathway, route in judgement.routes if route.is_open]
        parts = shapely.get_parts(self.area)
        return [(a, b) for a, b in pairs if shapely.intersects(parts[:, None], [self.end(a), self.end(b)]).all(1).any()]

    @cached_property
    def _turning(self) -> Shape:
        """Where the middle of a turning circle can be, if this room needs one."""
        rules, floor = self.judgement.rules, self.judgement.world.house.spaces[self.room].floor
        is_visited = any(floor.contains(self.end(name).centroid) for errand in self._errands for name in errand)
        if not (rules.turning and is_visited and rules.covers(self.room.spec.agents)):
            return shapely.Polygon()
        return self._clear(rules.turning / 2).intersection(floor.buffer(-rules.turning / 2 + 1e-5))


def _region(body: Body, slot: SlotSpec) -> Shape:
    """Whatever walls there are."""
    if slot.area:
        return _in_reach(shapely.Polygon([in_plan(body.matrix, point) for point in slot.area]), body, slot)
    foot = shapely.Point(in_plan(body.matrix, slot.foot or (0, 0)))
    return _in_reach(foot.buffer(slot.tolerance) if slot.tolerance else foot, body, slot)


def _in_reach(region: Shape, body: Body, slot: SlotSpec) -> Shape:
    if not (slot.touch and slot.reach):
        return region
    near = region.intersection(shapely.Point(placed(body.matrix, *slot.touch)[::2]).buffer(slot.reach))
    return region if near.is_empty else near
