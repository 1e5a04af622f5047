"""Where the agent can stand: the floor, less what is too near a border, as triangles that know their neighbours."""

import math
from functools import cached_property

import numpy as np
import shapely

from ....assets.arrays import Array
from ..columns import BoxIndex, bounds, cross
from .arrays import clip, components, dot, heights_on, lifted, matches, within
from .floor import HAIRLINE, Floor
from .pieces import NOISE, Pieces, anticlockwise, chained, polygons_of
from .sides import Sides, facing, joined, twins

_SAG = 7e-4  # How far the chords that stand for an arc are inside it.


class Standing:
    """Side `3 * n + k` of `sides` starts at corner `k` of cell `n`. `portals` lead from a cell to the one `beyond`."""

    def __init__(self, floor: Floor) -> None:
        pieces, parents, is_shaded = _clear_pieces(floor)
        plan, rows = _triangulated(pieces.polygons)
        self.planes = pieces.planes[rows]
        self.cells = lifted(plan, heights_on(self.planes[:, None], plan))
        self.sides = sides = Sides(
            self.cells.reshape(-1, 3), np.roll(self.cells, -1, axis=1).reshape(-1, 3), np.arange(3 * len(plan)) // 3
        )
        twin = twins(sides, HAIRLINE)
        shared, self._loose = np.flatnonzero(twin >= 0), sides.of(twin < 0)
        # A side that a border's clearance made has floor beyond it, and leads nowhere however near the next cell is.
        outside = (self._loose.starts + self._loose.ends)[:, ::2] / 2 + self._loose.outward * NOISE / 10
        tested = np.flatnonzero(is_shaded[rows[self._loose.pieces]])
        shapely.prepare([parents[is_shaded], pieces.polygons[is_shaded]])
        is_made = shapely.contains_xy(parents[rows[self._loose.pieces[tested]]], outside[tested])
        is_made[is_made] = ~shapely.contains_xy(
            pieces.polygons[rows[self._loose.pieces[tested[is_made]]]], outside[tested[is_made]]
        )
        seams = np.delete(np.arange(len(outside)), tested[is_made])
        links = facing(self._loose.of(seams), floor.crack, floor.agent.step + 2e-4)
        self._linked = links.spans._replace(lines=seams[links.spans.lines])
        a, b = self._loose.pieces[self._linked.lines], self._loose.pieces[seams[links.others]]
        across = self._loose.parts(self._linked)
        is_once = shared < twin[shared]
        is_first = (a < b) | ~np.isin(a * len(plan) + b, b * len(plan) + a)
        self.portals = joined(sides.of(shared[is_once]), across.of(is_first))
        self.beyond = np.concatenate([twin[shared[is_once]] // 3, b[is_first]])
        self.count, self.regions = components(len(plan), self.portals.pieces, self.beyond)

    @cached_property
    def rim(self) -> Sides:
        return self._loose.parts(self._loose.spans(np.arange(len(self._loose.pieces))).without(self._linked, 1e-4))

    @cached_property
    def _index(self) -> BoxIndex:
        return BoxIndex(*bounds(self.cells))

    def near(self, points: Array, tolerance: float, below: float, above: float) -> tuple[Array, Array, Array, Array]:
        """Pairs of a point and a cell with a place in its reach, the nearest such place in plan, and how far it is."""
        lows, highs = points - [tolerance, below, tolerance], points + np.array([tolerance, above, tolerance])
        rows, cells = self._index.touching(lows, highs)
        polygons, kept = clip(self.cells[cells], 1, lows[rows, 1], highs[rows, 1])
        rows, cells = rows[kept], cells[kept]
        corners = polygons[:, :, ::2] - points[rows, None, ::2]
        sides = np.roll(corners, -1, axis=1) - corners
        shares = np.clip(-dot(corners, sides) / np.maximum(dot(sides, sides), 1e-24), 0, 1)
        offsets = corners + shares[:, :, None] * sides
        offsets = offsets[np.arange(len(rows)), dot(offsets, offsets).argmin(axis=1)]
        turns = cross(corners, sides)
        offsets[(turns >= 0).all(axis=1) & (turns.sum(axis=1) > 1e-14)] = 0
        plan, distances = points[rows, ::2] + offsets, np.hypot(*offsets.T)
        kept = distances <= tolerance
        return rows[kept], cells[kept], lifted(plan, heights_on(self.planes[cells], plan))[kept], distances[kept]


def _clear_pieces(floor: Floor) -> tuple[Pieces, Array, Array]:
    """The standing parts of the pieces, the polygon that each is part of, and whether any of that was taken."""
    agent = floor.agent
    if agent.footing < agent.radius - HAIRLINE / 10:
        limits = [
            (joined(floor.walls, _overhangs(floor)), agent.radius),
            (floor.falls, min(agent.footing, agent.radius)),
        ]
    else:
        limits = [(floor.limits, agent.radius)]
    origins = np.concatenate([np.arange(len(floor.pieces.polygons)), floor.bridged])
    whole = np.concatenate([floor.pieces.polygons, floor.bridges])
    clear, is_shaded = whole.copy(), np.zeros(len(whole), bool)
    for sides, radius in limits:
        shaded, shadows = _shadows(floor, sides, radius)
        rows, found = matches(origins, shaded)
        clear[rows], is_shaded[rows] = shapely.difference(clear[rows], shadows[found]), True
    polygons, rows = polygons_of(clear)
    return Pieces(polygons, floor.pieces.planes[origins[rows]]), whole[rows], is_shaded[rows]


def _overhangs(floor: Floor) -> Sides:
    """What the body would touch where it hangs over a fall, as segments at the floor's height that face the floor."""
    agent, falls = floor.agent, floor.falls
    rows, _, polygons = falls.beside(
        floor.columns, HAIRLINE, agent.radius - agent.footing, agent.step + HAIRLINE, agent.height - HAIRLINE
    )
    polygons, kept = clip(polygons, 0, HAIRLINE, falls.lengths[rows] - HAIRLINE)
    rows = np.repeat(rows[kept], polygons.shape[1])
    first, last = polygons.reshape(-1, 3), np.roll(polygons, -1, axis=1).reshape(-1, 3)
    kept = np.hypot(*(last - first)[:, ::2].T) > NOISE
    rows, first, last = rows[kept], first[kept], last[kept]
    is_back = (first[:, 0] > last[:, 0])[:, None]
    aside = lifted(falls.outward[rows], np.zeros(len(rows)))
    starts, ends = (
        falls.at(rows, end[:, 0]) + end[:, 2:] * aside
        for end in (np.where(is_back, last, first), np.where(is_back, first, last))
    )
    return Sides(starts, ends, falls.pieces[rows])


def _shadows(floor: Floor, limits: Sides, radius: float) -> tuple[Array, Array]:
    """The pieces that limits come too near, and for each, all that is too near in plan."""
    radius += _SAG / 2
    rows, pieces = _reached(floor, limits, radius)
    boxes = shapely.bounds(floor.pieces.polygons)[pieces]
    corners = limits.local(rows, lifted(boxes[:, [[0, 1], [0, 3], [2, 1], [2, 3]]], np.zeros((len(rows), 4))))
    past = corners[:, :, 0] - np.clip(corners[:, :, 0], 0, limits.lengths[rows, None])
    # A piece that one limit shades wholly needs no other.
    whole = np.flatnonzero(bounds(np.hypot(past, corners[:, :, 2]))[1] < radius - 3 * _SAG)
    lost, firsts = np.unique(pieces[whole], return_index=True)
    kept = np.concatenate([whole[firsts], np.flatnonzero(~np.isin(pieces, lost))])
    rows, pieces = rows[kept], pieces[kept]
    # Rounding lets the ends of limits meet.
    segments = shapely.linestrings(np.round(np.stack([limits.starts[:, ::2], limits.ends[:, ::2]], axis=1), 6))
    shaded, chains = chained(np.asarray(segments)[rows], pieces, directed=True)
    chords = math.ceil(math.pi / 4 / math.acos(1 - min(_SAG / radius, 0.3)))
    return shaded, shapely.buffer(chains, radius, quad_segs=chords)


def _reached(floor: Floor, limits: Sides, radius: float) -> tuple[Array, Array]:
    """Pairs of a limit and a piece that can be walked to from it within the radius, so not a floor above or below."""
    count = len(floor.pieces.polygons)
    joins = floor.joins
    rise = max(floor.agent.height, 4 * radius)
    rows, near = BoxIndex(*joins.boxes(0, 0, 0)).touching(*limits.boxes(radius, rise, rise))
    ends = limits.local(rows, np.stack([joins.starts[near], joins.ends[near]], axis=1))
    first, last = ends[:, 0, ::2], ends[:, 1, ::2]
    # A limit bears on the floor in front of it. That behind may be the top of the very wall.
    low, high = within(first[:, 1], last[:, 1], -radius, -HAIRLINE / 2)
    first, last = first + low[:, None] * (last - first), first + high[:, None] * (last - first)
    kept = (high > low) & (_apart(first, last, limits.lengths[rows]) < radius)
    sources, targets = rows[kept] * count + joins.pieces[near[kept]], rows[kept] * count + floor.beyond[near[kept]]
    own = np.arange(len(limits.pieces)) * count + limits.pieces
    keys, nodes = np.unique(np.concatenate([own, sources, targets]), return_inverse=True)
    groups = components(len(keys), *nodes[len(own) :].reshape(2, -1))[1]
    return np.divmod(keys[np.isin(groups, groups[nodes[: len(own)]])], max(1, count))


def _apart(first: Array, last: Array, lengths: Array) -> Array:
    """How far segments are from the first axis between 0 and `lengths`, which they do not cross."""
    way = last - first
    distances = [np.hypot(end[:, 0] - np.clip(end[:, 0], 0, lengths), end[:, 1]) for end in (first, last)]
    for offset in (first, first - lengths[:, None] * [1, 0]):
        shares = np.clip(-dot(offset, way) / np.maximum(dot(way, way), 1e-24), 0, 1)
        distances.append(np.hypot(*(offset + shares[:, None] * way).T))
    return np.minimum.reduce(distances)


def _triangulated(polygons: Array) -> tuple[Array, Array]:
    """Anticlockwise triangles in plan, and the polygon of each."""
    shapes = polygons.copy()
    is_larger = shapely.get_num_coordinates(polygons) > 4
    shapes[is_larger] = shapely.constrained_delaunay_triangles(polygons[is_larger])
    plan, rows = shapely.get_coordinates(shapes, return_index=True)
    plan, rows = anticlockwise(plan.reshape(-1, 4, 2)[:, :3]), rows[::4]
    lows, highs = bounds(plan)
    # Three corners in a line make a triangle whose sides have no true direction.
    kept = cross(plan[:, 1] - plan[:, 0], plan[:, 2] - plan[:, 0]) > 3e-7 * np.hypot(*(highs - lows).T)
    return plan[kept], rows[kept]
