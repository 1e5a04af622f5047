"""Where the agent can stand: the floor, less what is too near a border, as triangles that know their neighbours."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from ....assets.arrays import Array
from ..columns import BoxIndex, bounds, cross
from .arrays import batches, clip, components, distinct, dot, heights_on, lifted, matches
from .floor import HAIRLINE, Floor
from .pieces import NOISE, Pieces, anticlockwise, chained, kept_from, polygons_of
from .sides import Sides, facing, joined, twins

_SAG = 7e-4  # How far the chords that stand for an arc are inside it.


class Standing:
    """`cells` are anticlockwise triangles on `planes`, and `portals` lead from a cell to the one `beyond`."""

    def __init__(self, floor: Floor) -> None:
        pieces, parents = _clear_pieces(floor)
        plan, rows = _triangulated(pieces.polygons)
        cells = lifted(plan, heights_on(pieces.planes[rows, None], plan))
        sides = Sides(cells.reshape(-1, 3), np.roll(cells, -1, axis=1).reshape(-1, 3), np.arange(3 * len(plan)) // 3)
        twin = twins(sides, HAIRLINE)
        shared, loose = np.flatnonzero(twin > np.arange(len(twin))), sides.of(twin < 0)
        seams = np.flatnonzero(_is_seam(loose, pieces.polygons[rows[loose.pieces]], parents[rows[loose.pieces]]))
        links = facing(loose.of(seams), floor.crack, floor.agent.step + 2e-4)
        linked = links.spans._replace(lines=seams[links.spans.lines])
        a, b = loose.pieces[linked.lines], loose.pieces[seams[links.others]]
        is_first = (a < b) | ~np.isin(a * len(plan) + b, b * len(plan) + a)
        portals = joined(sides.of(shared), loose.parts(linked.of(is_first)))
        beyond = np.concatenate([twin[shared] // 3, b[is_first]])
        regions = components(len(plan), portals.pieces, beyond)[1]
        # A speck that rounding cut off must not be taken for the nearest place to stand.
        areas = np.bincount(regions, cross(plan[:, 1] - plan[:, 0], plan[:, 2] - plan[:, 0]) / 2)
        is_real = areas > 2 * NOISE * np.bincount(regions[loose.pieces], loose.lengths, len(areas))
        kept = is_real[regions]
        numbers = np.cumsum(kept) - 1
        self.count, self.regions = int(is_real.sum()), (np.cumsum(is_real) - 1)[regions[kept]]
        self.cells, self.planes = cells[kept], pieces.planes[rows[kept]]
        self.portals = replace(portals, pieces=numbers[portals.pieces]).of(kept[beyond])
        self.beyond = numbers[beyond[kept[beyond]]]
        self._loose, self._linked = replace(loose, pieces=numbers[loose.pieces]), linked
        self._outline = self._loose.spans(np.flatnonzero(kept[loose.pieces]))

    @cached_property
    def rim(self) -> Sides:
        return self._loose.parts(self._outline.without(self._linked, 1e-4))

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


def _is_seam(sides: Sides, own: Array, parents: Array) -> Array:
    """A side that a border's clearance made has floor beyond it, and leads nowhere, however near the next cell is."""
    outside = (sides.starts + sides.ends)[:, ::2] / 2 + sides.outward * NOISE / 10
    shapely.prepare([own, parents])
    is_seam = shapely.contains_xy(own, outside) | ~shapely.contains_xy(parents, outside)
    shapely.destroy_prepared([own, parents])
    return is_seam


def _clear_pieces(floor: Floor) -> tuple[Pieces, Array]:
    """The standing parts of the pieces, and the polygon that each is part of."""
    agent = floor.agent
    if agent.footing < agent.radius - HAIRLINE / 10:
        walls = _towering(floor, _reached(floor, joined(floor.walls, _overhangs(floor)), agent.radius))
        limits = [(walls, agent.radius), (_reached(floor, floor.falls, agent.footing), agent.footing)]
    else:
        limits = [(_reached(floor, floor.limits, agent.radius), agent.radius)]
    origins = np.concatenate([np.arange(len(floor.pieces.polygons)), floor.bridged])
    whole = np.concatenate([floor.pieces.polygons, floor.bridges])
    clear = whole.copy()
    for sides, radius in limits:
        order = np.argsort(sides.pieces, kind="stable")
        parts = np.split(order, np.searchsorted(sides.pieces[order], np.arange(2000, len(whole), 2000)))
        shaded, chains = map(
            np.concatenate, zip(*(_chains(floor, sides.of(part), radius) for part in parts), strict=True)
        )
        rows, found = matches(origins, shaded)
        chords = math.ceil(math.pi / 4 / math.acos(1 - min(_SAG / (radius + _SAG), 0.3)))
        least = max(radius / 2, radius - 2 * _SAG)
        clear[rows] = kept_from(clear[rows], chains[found], radius + _SAG / 2, least, quad_segs=chords)
    polygons, rows = polygons_of(clear)
    return Pieces(polygons, floor.pieces.planes[origins[rows]]), whole[rows]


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


def _towering(floor: Floor, walls: Sides) -> Sides:
    """Of walls that rise from below a piece, only what is still a wall to it. The rest may be its own side."""
    planes, boxes = floor.pieces.planes[walls.pieces], shapely.bounds(floor.pieces.polygons)[walls.pieces]
    tops = np.maximum(planes[:, :2] * boxes[:, :2], planes[:, :2] * boxes[:, 2:]).sum(axis=1) + planes[:, 2]
    starts, ends = (
        lifted(end[:, ::2], np.minimum(heights_on(planes, end[:, ::2]), tops)) for end in (walls.starts, walls.ends)
    )
    is_below = np.maximum(starts[:, 1] - walls.starts[:, 1], ends[:, 1] - walls.ends[:, 1]) > HAIRLINE
    raised = Sides(starts, ends, walls.pieces).of(is_below)
    # The side of a flight is a wall to the ground in front of it, and not to its own lower treads.
    along, inward = floor.agent.radius * raised.ways[:, ::2], -raised.outward
    a, b = raised.starts[:, ::2] - along + HAIRLINE * inward, raised.ends[:, ::2] + along + HAIRLINE * inward
    depth = floor.agent.radius * inward
    fronts = shapely.polygons(np.stack([a, b, b + depth, a + depth], axis=1))
    raised = raised.of(shapely.intersects(fronts, floor.pieces.polygons[raised.pieces]))
    against = raised.spans(np.arange(len(raised.pieces)))
    return joined(walls.of(~is_below), raised.parts(against.without(against.without(floor.against(raised)[0], 0), 0)))


def _chains(floor: Floor, limits: Sides, radius: float) -> tuple[Array, Array]:
    """The pieces that have limits, and for each, those that matter as lines in plan."""
    limits = limits.of(limits.lengths > NOISE)  # A shorter one may be rounded to nothing.
    rows, boxes = np.arange(len(limits.pieces)), shapely.bounds(floor.pieces.polygons[limits.pieces])
    corners = limits.local(rows, lifted(boxes[:, [[0, 1], [0, 3], [2, 1], [2, 3]]], np.zeros((len(rows), 4))))
    past = corners[:, :, 0] - np.clip(corners[:, :, 0], 0, limits.lengths[:, None])
    # A piece that one limit shades wholly needs no other.
    whole = np.flatnonzero(bounds(np.hypot(past, corners[:, :, 2]))[1] < radius - 3 * _SAG)
    lost, firsts = np.unique(limits.pieces[whole], return_index=True)
    limits = limits.of(np.concatenate([whole[firsts], np.flatnonzero(~np.isin(limits.pieces, lost))]))
    # Rounding lets the ends of limits meet.
    ends = np.sort(np.round(np.stack([limits.starts, limits.ends], axis=1), 6) @ np.array([1, 0, 1j]), axis=1)
    once = distinct(limits.pieces, *ends.real.T, *ends.imag.T)[0]
    segments = np.stack([ends.real, ends.imag], axis=2)
    return chained(np.asarray(shapely.linestrings(segments[once])), limits.pieces[once])


def _reached(floor: Floor, limits: Sides, radius: float) -> Sides:
    """Each limit, once for each piece that can be walked to within the radius of it: so not a floor above or below."""
    count, joins, radius = len(floor.pieces.polygons), floor.joins, radius + _SAG
    rise = max(floor.agent.height, 4 * radius)
    pairs = []
    for rows, near in BoxIndex(*joins.boxes(0, 0, 0)).batches(*limits.boxes(radius, rise, rise)):
        ends = limits.local(rows, np.stack([joins.starts[near], joins.ends[near]], axis=1))
        kept = _apart(ends[:, 0, ::2], ends[:, 1, ::2], limits.lengths[rows]) < radius
        # The way leads straight off the limit's front, or it would wind up the post of a spiral.
        kept &= bounds(ends[:, :, 2])[0] < floor.crack
        rows, near = rows[kept], near[kept]
        ends = joins.local(near, np.stack([limits.starts[rows], limits.ends[rows]], axis=1))
        kept = bounds(ends[:, :, 2])[0] < HAIRLINE
        pairs.append(rows[kept] * count + np.array([joins.pieces[near[kept]], floor.beyond[near[kept]]]))
    sources, targets = np.concatenate(pairs, axis=1)
    own = np.arange(len(limits.pieces)) * count + limits.pieces
    keys, nodes = np.unique(np.concatenate([own, sources, targets]), return_inverse=True)
    root = len(keys)
    sources = np.append(np.full(len(own), root), nodes[len(own) : len(own) + len(sources)])
    targets = np.append(nodes[: len(own)], nodes[len(nodes) - len(targets) :])
    graph = csr_array((np.ones(len(sources)), (sources, targets)), (root + 1, root + 1))
    reached = np.sort(breadth_first_order(graph, root, return_predecessors=False)[1:])
    rows, pieces = np.divmod(keys[reached], max(1, count))
    return Sides(limits.starts[rows], limits.ends[rows], pieces)


def _apart(first: Array, last: Array, lengths: Array) -> Array:
    """How far segments are from the stretch of the first axis between 0 and `lengths`."""
    way = last - first
    distances = [np.hypot(end[:, 0] - np.clip(end[:, 0], 0, lengths), end[:, 1]) for end in (first, last)]
    for offset in (first, first - lengths[:, None] * [1, 0]):
        shares = np.clip(-dot(offset, way) / np.maximum(dot(way, way), 1e-24), 0, 1)
        distances.append(np.hypot(*(offset + shares[:, None] * way).T))
    is_across = (first[:, 1] * last[:, 1] < 0) & (cross(first, way) * cross(first - lengths[:, None] * [1, 0], way) < 0)
    return np.where(is_across, 0, np.minimum.reduce(distances))


def _triangulated(polygons: Array) -> tuple[Array, Array]:
    """Anticlockwise triangles in plan, and the polygon of each."""
    found = []
    for rows in batches(len(polygons), 2000):
        shapes = polygons[rows]
        is_larger = shapely.get_num_coordinates(shapes) > 4
        shapes[is_larger] = shapely.constrained_delaunay_triangles(shapes[is_larger])
        plan, owners = shapely.get_coordinates(shapes, return_index=True)
        found.append((plan, rows[owners]))
    plan, rows = map(np.concatenate, zip(*found, strict=True))
    plan, rows = anticlockwise(plan.reshape(-1, 4, 2)[:, :3]), rows[::4]
    lows, highs = bounds(plan)
    # Three corners in a line make a triangle whose sides have no true direction.
    kept = cross(plan[:, 1] - plan[:, 0], plan[:, 2] - plan[:, 0]) > 3e-7 * np.hypot(*(highs - lows).T)
    return plan[kept], rows[kept]
