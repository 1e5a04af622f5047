"""Stairs and ramps in world space: straight, turning at landings or winders, or spiral."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import shapely

from ...report.diagnostic import InputError
from ...specs.layout import FlightSpec, Spiral
from .plane import (
    HAIR,
    Point2,
    Point3,
    Segment,
    Shape,
    between,
    dot,
    heading,
    hulls,
    in_plan,
    lifted,
    metres,
    normal,
    opposite,
    stepped,
    union,
)
from .rooms import ON_WALL, SLIVER, Room, located, on_wall
from .rules import BAD_GEOMETRY
from .walking.obstacles import LEEWAY

_USUAL_RISE = 0.18
_SHARPEST_CORNER = math.radians(135)
_SLIGHTEST_WINDERS = math.radians(5)
_SPIRAL_FACET = math.radians(6)  # A spiral is a polygon, which is 0.1% longer than its circle.
_SPIRAL_WELL = math.radians(270)  # The last quarter of the circle is the floor that one steps off onto.


class Rib(NamedTuple):
    """A line across a flight, whose middle is on the centre line."""

    ends: Segment
    y: float  # Of the slope.

    @property
    def middle(self) -> Point2:
        return between(*self.ends)

    def toward(self, other: "Rib", part: float) -> "Rib":
        left, right = (between(start, end, part) for start, end in zip(self.ends, other.ends, strict=True))
        return Rib((left, right), self.y + (other.y - self.y) * part)

    def narrowed(self, part: float) -> "Rib":
        return Rib((between(*self.ends, (1 - part) / 2), between(*self.ends, (1 + part) / 2)), self.y)


class Section(NamedTuple):
    """A straight run, a landing, or one step that turns."""

    ribs: list[Rib]  # From its foot. Only a straight one has just two.
    steps: int  # A landing has none, and a run of a ramp has one.
    going: float  # Its length where one walks, which cuts a corner.

    @property
    def rise(self) -> float:
        return self.ribs[-1].y - self.ribs[0].y

    def treads(self) -> list[list[Rib]]:
        if self.steps <= 1:
            return [self.ribs]
        foot, head = self.ribs
        return [[*pair] for pair in pairwise(foot.toward(head, step / self.steps) for step in range(self.steps + 1))]


@dataclass(frozen=True, eq=False)
class Flight:
    """Stairs, or a ramp."""

    spec: FlightSpec
    name: str
    rooms: tuple[Room, Room]  # The lower, then the upper.
    edges: tuple[Segment, Segment]  # Its bottom and its top, each moved onto any wall that it lies along.
    sections: list[Section]  # From the bottom.

    @property
    def is_straight(self) -> bool:
        return not (self.spec.via or self.spec.spiral)

    @property
    def rise(self) -> float:
        return self.rooms[1].y - self.rooms[0].y

    @property
    def riser(self) -> float:
        return self.rise / sum(section.steps for section in self.sections)

    @cached_property
    def ribs(self) -> list[Rib]:
        return [self.sections[0].ribs[0], *(rib for section in self.sections for rib in section.ribs[1:])]

    @cached_property
    def run(self) -> float:
        """Its centre line's length in plan."""
        return _distances(self.ribs)[-1]

    @cached_property
    def sweep(self) -> float:
        """The angle that it turns through."""
        return sum(abs(_turn(_onward(one), _onward(other))) for one, other in pairwise(self.ribs))

    @property
    def well(self) -> float:
        if self.spec.well is not None:
            return min(self.run, self.spec.well)
        return self.run * min(1, _SPIRAL_WELL / self.sweep) if self.spec.spiral else self.run

    @cached_property
    def footprint(self) -> Shape:
        return area_of(self.ribs_from(0, self.run))

    @cached_property
    def well_area(self) -> Shape:
        return area_of(self.ribs_from(1, self.well))

    @property
    def centre_line(self) -> list[Point3]:
        bottom, top = (lifted(between(*edge), room.y) for edge, room in zip(self.edges, self.rooms, strict=True))
        return [bottom, *(lifted(rib.middle, rib.y) for rib in self.ribs[1:-1]), top]

    def away(self, end: int) -> Point2:
        """The way that one steps off its bottom, which is 0, or its top."""
        return _onward(self.ribs[-1]) if end else opposite(_onward(self.ribs[0]))

    def ribs_from(self, end: int, depth: float) -> list[Rib]:
        """From its edge at one end, for this far along its centre line."""
        first = Rib(self.edges[end], self.rooms[end].y)
        rest = ribs_between(self.ribs[::-1] if end else self.ribs, 0, depth)[1:]
        if self.is_straight:
            left, right = (stepped(corner, self.away(end), -depth) for corner in first.ends)
            return [first, Rib((left, right), rest[-1].y)]
        return [first, *rest]

    def shut_run(self, height: float) -> float:
        """How far from its foot nothing this high walks under it. Only a spiral is open underneath."""
        if self.spec.spiral and self.rise > height + self.riser:
            return self.run * (height + self.riser) / self.rise
        return self.run


def _onward(rib: Rib) -> Point2:
    return opposite(normal(heading(*rib.ends)))


def _distances(ribs: Sequence[Rib]) -> list[float]:
    return list(accumulate((math.dist(one.middle, other.middle) for one, other in pairwise(ribs)), initial=0.0))


def ribs_between(ribs: Sequence[Rib], start: float, end: float) -> list[Rib]:
    """Those between two distances along the centre line, with a new one at each."""
    distances = _distances(ribs)

    def rib_at(distance: float) -> Rib:
        after = next((index for index in range(1, len(ribs)) if distances[index] >= distance), len(ribs) - 1)
        part = (distance - distances[after - 1]) / (distances[after] - distances[after - 1])
        return ribs[after - 1].toward(ribs[after], min(part, 1))

    inner = (rib for rib, distance in zip(ribs, distances, strict=True) if start + SLIVER < distance < end - SLIVER)
    return [rib_at(start), *inner, rib_at(end)]


def quads_of(ribs: Sequence[Rib]) -> Shape:
    """What lies between each rib and the next."""
    return hulls([[*one.ends, *other.ends] for one, other in pairwise(ribs)])


def area_of(ribs: Sequence[Rib]) -> Shape:
    quads = quads_of(ribs)
    if len(quads) == 1:
        return quads[0]
    # Out and back, or rounding leaves slits between them.
    whole = union(shapely.buffer(quads, SLIVER, join_style="mitre"))
    return shapely.simplify(shapely.buffer(whole, -SLIVER, join_style="mitre"), LEEWAY / 4)


class _Course(NamedTuple):
    """A section in plan, before it has heights."""

    lines: list[Segment]
    steps: int
    going: float


def flight_of(spec: FlightSpec, first: Room, last: Room) -> Flight:
    """`first` is the room of its `from`."""
    start = located(spec.name, spec.start.at, first, spec.start.place)
    end = None if spec.end.at is None else located(spec.name, spec.end.at, last, spec.end.place)
    if first is last or (not spec.via and not spec.spiral and end and math.dist(start, end) < 0.01):
        raise _refusal(spec, "must run from one room to another, and not straight up")
    rise = abs(last.y - first.y)
    steps = spec.steps or max(1, math.ceil(rise / _USUAL_RISE - LEEWAY))
    if spec.spiral:
        courses = _spiral(spec, spec.spiral, first, last, start, end, steps)
    else:
        assert end is not None
        courses = _runs(spec, [start, *(in_plan(first.matrix, corner) for corner in spec.via), end], steps)
    lower, upper = first, last
    if last.y < first.y:
        lower, upper = last, first
        courses = [each._replace(lines=[(b, a) for a, b in each.lines[::-1]]) for each in courses[::-1]]
    bottom, top = _on_any_wall(courses[0].lines[0], lower), _on_any_wall(courses[-1].lines[-1], upper)
    if not spec.via and not spec.spiral:
        (foot, head), moved = courses[0].lines, between(*bottom)
        shift, by = heading(between(*foot), moved), math.dist(between(*foot), moved)
        courses[0].lines[:] = [(stepped(a, shift, by), stepped(b, shift, by)) for a, b in (foot, head)]
    flight = Flight(spec, spec.name, (lower, upper), (bottom, top), list(_raised(courses, lower.y, rise, spec.is_ramp)))
    if spec.via and shapely.area(quads_of(flight.ribs)).sum() > area_of(flight.ribs).area + 1e-3:
        raise _refusal(spec, "runs into itself", "Keep its runs a `width` apart, or make it a `spiral`.")
    return flight


def _refusal(spec: FlightSpec, cause: str, advice: str | None = None) -> InputError:
    return BAD_GEOMETRY.error(spec.place, f"`{spec.name}` {cause}", subjects=[spec.name], help=advice)


def _on_any_wall(line: Segment, room: Room) -> Segment:
    cuts = on_wall(room, line)
    is_on_wall = cuts and sum(cut.length for cut in cuts) > math.dist(*line) - 1e-3
    return (cuts[0].ends[0], cuts[-1].ends[1]) if is_on_wall else line


def _raised(courses: list[_Course], y: float, rise: float, is_ramp: bool) -> Iterator[Section]:
    """Every step is as high as the next, and every run of a ramp as steep."""
    shares = [each.going * each.steps if is_ramp else each.steps for each in courses]
    reached = list(accumulate(shares, initial=0.0))
    for course, (low, high) in zip(courses, pairwise(y + rise * (part / reached[-1]) for part in reached), strict=True):
        distances = _distances([Rib(line, 0) for line in course.lines])
        heights = (low + (high - low) * distance / distances[-1] for distance in distances)
        yield Section(list(map(Rib, course.lines, heights)), course.steps, course.going)


def _across(middle: Point2, onward: Point2, width: float) -> Segment:
    return stepped(middle, normal(onward), -width / 2), stepped(middle, normal(onward), width / 2)


def _turn(before: Point2, after: Point2) -> float:
    """It is positive from +X toward +Z, which is to the right."""
    return math.atan2(dot(normal(before), after), dot(before, after))


def _turned(direction: Point2, angle: float) -> Point2:
    return stepped(stepped((0, 0), direction, math.cos(angle)), normal(direction), math.sin(angle))


def _runs(spec: FlightSpec, points: list[Point2], steps: int) -> list[_Course]:
    """Straight runs between `points`, with a landing or winders at each corner."""
    width, winders = spec.width, spec.winders or 0
    if any(math.dist(*leg) < 0.001 for leg in pairwise(points)):
        raise _refusal(spec, "has a corner at the same place as the point before or after it")
    ways = [heading(*leg) for leg in pairwise(points)]
    turns = [_turn(*pair) for pair in pairwise(ways)]
    for number, turn in enumerate(turns, 1):
        by = f"turns by {abs(math.degrees(turn)):.0f}° at corner {number}"
        if abs(turn) > _SHARPEST_CORNER + HAIR:
            raise _refusal(spec, f"{by}, and the most is 135°", "A U has two corners, at least a `width` apart.")
        if winders and abs(turn) < _SLIGHTEST_WINDERS:
            raise _refusal(spec, f"{by}, which is too little for `winders`")
    # A landing is at least as long as it is wide.
    taken = [0.0, *(width / 2 * max(math.tan(abs(turn) / 2), 0 if winders else 1) for turn in turns), 0.0]
    lengths = [math.dist(*leg) - sum(ends) for leg, ends in zip(pairwise(points), pairwise(taken), strict=True)]
    names = ["`from`", *(f"corner {number}" for number in range(1, len(turns) + 1)), "`to`"]
    for length, ends in zip(lengths, pairwise(names), strict=True):
        if length < -0.001:
            raise _refusal(spec, f"needs {metres(-length)} more between {ends[0]} and {ends[1]}, to have room to turn")
    lengths = [length if length > 0.001 else 0.0 for length in lengths]
    if (left := steps - winders * len(turns)) < 0:
        raise _refusal(spec, f"has {steps} steps, and its `winders` alone are {winders * len(turns)}")
    if left and not any(lengths):
        advice = (
            f"Give it `steps: {steps - left}`, or lengthen it." if winders else "Lengthen it, or give it `winders`."
        )
        raise _refusal(spec, "has no straight run to climb on", advice)
    counts = [1] * len(lengths) if spec.is_ramp else _shared_out(left, lengths)
    courses = []
    for index, way in enumerate(ways):
        if lengths[index]:
            ends = stepped(points[index], way, taken[index]), stepped(points[index + 1], way, -taken[index + 1])
            courses.append(_Course([_across(end, way, width) for end in ends], counts[index], lengths[index]))
        if index < len(turns):
            courses += _corner(points[index + 1], way, turns[index], taken[index + 1], width, winders)
    return courses


def _shared_out(steps: int, lengths: list[float]) -> list[int]:
    """Each step goes to the run whose treads it leaves the longest."""
    counts, queue = [0] * len(lengths), sorted((-round(length, 6), index) for index, length in enumerate(lengths))
    for _ in range(steps):
        index = queue[0][1]
        counts[index] += 1
        heapq.heapreplace(queue, (-round(lengths[index] / (counts[index] + 1), 6), index))
    return counts


def _corner(at: Point2, way: Point2, turn: float, taken: float, width: float, winders: int) -> list[_Course]:
    """Its lines fan out from the inside of the corner."""
    angle, side, after = abs(turn), math.copysign(1, turn), _turned(way, turn)
    reach = width / 2 * math.tan(angle / 2)
    pivot = stepped(stepped(at, way, -reach), normal(way), side * width / 2)

    def line(part: float) -> Segment:
        length = width / math.cos(angle * min(part, 1 - part))
        outer = stepped(pivot, normal(_turned(way, turn * part)), -side * length)
        return (outer, pivot) if side > 0 else (pivot, outer)

    if winders:
        parts = [[step / winders, (step + 1) / winders] for step in range(winders)]
        if winders % 2:
            parts[winders // 2].insert(1, 0.5)
        return [_Course(list(map(line, each)), 1, angle * width / 2 / winders) for each in parts]
    lines = [line(0), line(0.5), line(1)] if reach > SLIVER else [line(0.5)]
    if taken > reach + SLIVER:
        lines = [
            _across(stepped(at, way, -taken), way, width),
            *lines,
            _across(stepped(at, after, taken), after, width),
        ]
    return [_Course(lines, 0, 2 * taken)]


def _spiral(
    spec: FlightSpec, spiral: Spiral, first: Room, last: Room, start: Point2, end: Point2 | None, steps: int
) -> list[_Course]:
    """Its sides are tangent to their circles, so that it is nowhere narrower than its `width`."""
    centre, matrix = in_plan(first.matrix, spiral.centre), first.matrix
    radius, outward = math.dist(centre, start), heading(centre, start)
    if radius < max(spec.width / 2 - 0.001, 0.01):
        cause = f"starts {metres(radius)} from its `centre`, which is less than half of its `width`"
        raise _refusal(spec, cause, "`from` is the middle of the first step.")
    is_mirrored = matrix[0] * matrix[10] < matrix[2] * matrix[8]
    side = 1 if spiral.is_clockwise != is_mirrored else -1
    if spiral.angle is not None:
        angle = math.radians(spiral.angle)
    else:
        assert end is not None
        angle = side * _turn(outward, heading(centre, end)) % math.tau
        angle = math.tau if angle * radius < ON_WALL else angle
    arrival = stepped(centre, _turned(outward, side * angle), radius)
    if end and (away := math.dist(arrival, end)) > ON_WALL:
        advice = "`from` and `to` are equally far from the `centre`. With an `angle`, `to` needs only its `room`."
        raise _refusal(spec, f"ends {metres(away)} from the `at` of its `to`", advice)
    located(spec.name, last.local(arrival), last, spec.end.place)

    facets = 2 * math.ceil(angle / steps / _SPIRAL_FACET - HAIR)  # Of each step, in halves.
    half = angle / steps / facets

    def line(index: int) -> Segment:
        spoke, stretch = _turned(outward, side * half * index), 1 / math.cos(half) if index % 2 else 1
        inner, outer = (stepped(centre, spoke, (radius + sign * spec.width / 2) * stretch) for sign in (-1, 1))
        return (outer, inner) if side > 0 else (inner, outer)

    lines = list(map(line, range(steps * facets + 1)))
    return [_Course(lines[at : at + facets + 1], 1, radius * angle / steps) for at in range(0, steps * facets, facets)]
