"""Floor as flat pieces: each a polygon in plan, on a plane, with the agent's height clear above it."""

from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import shapely
import xxhash

from ....assets.arrays import Array
from ....specs.layout_rules import Agent
from ..columns import BoxIndex, Columns, bounds, cross
from .arrays import Spans, batches, clip, distinct, dot, heights_on, lifted, matches
from .shells import Shells

NOISE = 1e-5  # Surfaces that overlap by less in plan only touch.
_SLIT = 1.1e-4  # What is in the way is grown by this much, so that an upright sheet cuts the floor too.
_SQUARE: dict[str, Any] = {"cap_style": "square", "join_style": "mitre", "mitre_limit": 2}
_CROWD = 150  # A piece with more corners and obstacles is halved, since the cost of one grows faster than they do.

Known = dict[int, shapely.Geometry]  # Cuts by a hash of what went in. Two agents that differ by a hair share most.


class Pieces(NamedTuple):
    polygons: Array
    planes: Array  # (n, 3), as `heights_on` takes them.

    def of(self, rows: Array) -> "Pieces":
        return Pieces(self.polygons[rows], self.planes[rows])


def polygons_of(shapes: Array) -> tuple[Array, Array]:
    """The polygons that the shapes are made of, and the row of each."""
    is_whole = shapely.get_type_id(shapes) == shapely.GeometryType.POLYGON
    parts, rows = shapely.get_parts(shapes[~is_whole], return_index=True)
    parts = np.concatenate([shapes[is_whole], parts])
    rows = np.concatenate([np.flatnonzero(is_whole), np.flatnonzero(~is_whole)[rows]])
    kept = shapely.area(parts) > NOISE * shapely.length(parts)
    return parts[kept], rows[kept]


def grouped(shapes: Array, groups: Array) -> tuple[Array, Array]:
    """The groups that have shapes, and a collection of each one's."""
    order = np.argsort(groups, kind="stable")
    names, indices = np.unique(groups[order], return_inverse=True)
    if not len(names):
        return names, np.zeros(0, object)
    return names, np.asarray(shapely.geometrycollections(shapes[order], indices=indices))


def chained(segments: Array, groups: Array) -> tuple[Array, Array]:
    """The groups that have segments, and each one's joined end to end, which makes them much faster to buffer."""
    names, lines = grouped(segments, groups)
    return names, shapely.line_merge(lines)


def kept_from(polygons: Array, obstacles: Array, distance: float, least: float, **style: Any) -> Array:
    """Each polygon, less a buffer of its obstacles, and confirmed to be `least` from them.

    GEOS can go wrong, with no error, on a buffer of lines that all but coincide. Then they are taken one by one.
    """
    left, is_sound = polygons.copy(), np.zeros(len(polygons), bool)
    for rows in batches(len(polygons), 2000):
        buffers = shapely.buffer(obstacles[rows], distance, **style)
        is_sound[rows] = is_valid = shapely.is_valid(buffers)
        left[rows[is_valid]] = shapely.difference(polygons[rows[is_valid]], buffers[is_valid])
    for row in np.flatnonzero(~is_sound | (shapely.distance(left, obstacles) < least)):
        parts = shapely.get_parts(shapely.get_parts(obstacles[row]))
        is_area = shapely.get_dimensions(parts) == 2
        plan, lines = shapely.get_coordinates(np.append(parts[~is_area], shapely.get_rings(parts)), return_index=True)
        segments = shapely.linestrings(np.stack([plan[:-1], plan[1:]], axis=1)[lines[:-1] == lines[1:]])
        covers = np.append(np.asarray(shapely.buffer(segments, distance, **style)), shapely.make_valid(parts[is_area]))
        left[row] = shapely.union_all(polygons_of(np.array([polygons[row] - shapely.union_all(covers)]))[0])
    return left


def free_pieces(columns: Columns, shells: Shells, floors: Array, sources: Array, agent: Agent, known: Known) -> Pieces:
    """What is left of the `floors`, which are triangles, or parts of the `sources` among the columns' triangles."""
    # Rounding lets the triangles of one face share a plane.
    gradients = np.rint(columns.gradients[sources] * 2**18) / 2**18
    centres = columns.triangles[sources].mean(axis=1)
    planes = np.column_stack([gradients, np.round(centres[:, 1] - dot(gradients, centres[:, ::2]) + 1.3e-5, 4)]) + 0.0
    firsts, labels = distinct(*planes.T)
    planes = planes[firsts]
    plan = anticlockwise(floors[:, :, ::2])
    plane_of = np.full(len(columns.triangles), -1)
    plane_of[sources] = labels
    is_open, under, over = _overhead(columns, shells, floors, plan, labels, planes, plane_of, agent)
    some = (_cutters(columns, under[rows], over[rows], planes, plane_of, agent) for rows in batches(len(over), 20_000))
    cutters, under = map(np.concatenate, zip(*some, strict=True))
    polygons, labels = _merged(plan[is_open], labels[is_open])
    pieces, cutting = _meeting(polygons, labels, cutters, under)
    polygons, rows, pieces, cutting = _halved(
        polygons, shapely.bounds(cutters) + _SLIT * np.array([-1, -1, 1, 1]), pieces, cutting, agent.radius
    )
    polygons = _cut(polygons, cutters[cutting], pieces, known)
    polygons, parts = polygons_of(polygons)
    found = Pieces(polygons, planes[labels[rows[parts]]])
    inner = shapely.get_coordinates(shapely.point_on_surface(polygons))
    return found.of(~shells.bury(lifted(inner, heights_on(found.planes, inner) + agent.height / 2)))


def _cut(polygons: Array, cutters: Array, pieces: Array, known: Known) -> Array:
    """Each polygon, less the cutters that are paired with it."""
    cut, covers = grouped(cutters, pieces)
    keys = shapely.to_wkb(polygons[cut]) + shapely.to_wkb(covers)
    keys = [xxhash.xxh3_128_intdigest(key) for key in keys]
    is_new = np.array([key not in known for key in keys], bool)
    kept = np.isin(pieces, cut[is_new])
    cutters, pieces = cutters[kept], pieces[kept]
    is_line = shapely.get_type_id(cutters) == shapely.GeometryType.LINESTRING
    walled, walls = chained(cutters[is_line], pieces[is_line])
    covered, areas = _united(cutters[~is_line], pieces[~is_line])
    new, covers = grouped(np.concatenate([walls, areas]), np.concatenate([walled, covered]))
    known.update(
        zip(compress(keys, is_new), kept_from(polygons[new], covers, _SLIT, _SLIT / 2, **_SQUARE), strict=True)
    )
    left = polygons.copy()
    left[cut] = np.fromiter(map(known.get, keys), object, len(keys))
    return left


def _united(polygons: Array, groups: Array) -> tuple[Array, Array]:
    """The groups that have polygons, and each one's union. A buffer of nothing is ten times as fast as `union_all`."""
    names, collections = grouped(polygons, groups)
    return names, shapely.buffer(collections, 0)


def _merged(plan: Array, labels: Array) -> tuple[Array, Array]:
    """The polygons that triangles make on each plane, with no hairlines in them, and their planes."""
    triangles = np.asarray(shapely.polygons(plan))
    is_alone = np.bincount(labels)[labels] == 1
    names, merged = _united(triangles[~is_alone], labels[~is_alone])
    is_intricate = shapely.get_num_coordinates(merged) > 5
    merged[is_intricate] = shapely.buffer(
        shapely.buffer(merged[is_intricate], 2 * NOISE, **_SQUARE), -2 * NOISE, **_SQUARE
    )
    polygons, rows = polygons_of(np.concatenate([triangles[is_alone], merged]))
    return polygons, np.concatenate([labels[is_alone], names])[rows]


def anticlockwise(plan: Array) -> Array:
    is_turned = cross(plan[:, 1] - plan[:, 0], plan[:, 2] - plan[:, 0]) < 0
    return np.where(is_turned[:, None, None], plan[:, ::-1], plan)


def _rises(columns: Columns, triangles: Array, under: Array, planes: Array, plane_of: Array) -> Array:
    """Triangles, with their heights taken from the planes that they are over.

    Of two floors in one place, just one must cover the other, so both are judged by their rounded planes.
    """
    corners = columns.triangles[triangles]
    corners[:, :, 1] -= 2e-4
    is_floor = plane_of[triangles] >= 0
    corners[is_floor, :, 1] = heights_on(planes[plane_of[triangles[is_floor]], None], corners[is_floor, :, ::2])
    corners[:, :, 1] -= heights_on(planes[under, None], corners[:, :, ::2])
    return corners


def _overhead(
    columns: Columns,
    shells: Shells,
    floors: Array,
    plan: Array,
    labels: Array,
    planes: Array,
    plane_of: Array,
    agent: Agent,
) -> tuple[Array, Array, Array]:
    """Which floors no one triangle hides, and pairs of a plane of those and a triangle that is in its way."""
    lows, highs = bounds(floors)
    is_open = np.ones(len(floors), bool)
    keys = []
    for below, above in columns.batches(lows - 2 * _SLIT, highs + np.array([_SLIT, agent.height, _SLIT])):
        kept = (plane_of[above] != labels[below]) & shells.counted[above]
        kept &= ~columns.upright[above] | (columns.highs[above, 1] > lows[below, 1] + agent.step)
        below, above = below[kept], above[kept]
        corners = _rises(columns, above, labels[below], planes, plane_of)
        least, most = bounds(corners[:, :, 1])
        kept = (most > 0) & (least < agent.height)
        is_within = ((least > 0) & (most < agent.height))[kept]
        below, above, shadows = below[kept], above[kept], anticlockwise(corners[kept, :, ::2])
        is_upright = columns.upright[above]
        reach = np.where(is_upright, -_SLIT, NOISE)
        kept = _depths(plan[below], shadows)[1] > reach
        below, above, reach, is_within = below[kept], above[kept], reach[kept], (is_within & ~is_upright)[kept]
        least, most = _depths(shadows[kept], plan[below])
        is_open[below[is_within & (least > -NOISE / 2)]] = False
        kept = (most > reach) & is_open[below]
        keys.append(labels[below[kept]] * len(plane_of) + above[kept])
    pairs = np.concatenate(keys)
    return is_open, *np.divmod(pairs[distinct(pairs)[0]], max(1, len(plane_of)))


def _depths(triangles: Array, others: Array) -> tuple[Array, Array]:
    """How far inside each triangle's sides the other lies wholly, and how far it reaches past the worst of them."""
    wholly, partly = np.full(len(triangles), np.inf), np.full(len(triangles), np.inf)
    for corner in range(3):
        side = triangles[:, (corner + 1) % 3] - triangles[:, corner]
        side /= np.maximum(np.sqrt(dot(side, side)), 1e-12)[:, None]
        least, most = bounds(cross(side[:, None], others - triangles[:, corner, None]))
        wholly, partly = np.minimum(wholly, least), np.minimum(partly, most)
    return wholly, partly


def _cutters(
    columns: Columns, under: Array, over: Array, planes: Array, plane_of: Array, agent: Agent
) -> tuple[Array, Array]:
    """The polygons and segments in plan that triangles take from planes, and the plane of each."""
    is_upright = columns.upright[over]
    corners = _rises(columns, over, under, planes, plane_of)
    # A steep face is followed to below the plane, or it would leave a sliver at its foot that serves as a tread.
    lowest = np.select([is_upright, plane_of[over] < 0], [agent.step - 2e-4, -3e-4])
    corners, rows = clip(corners, 1, lowest, agent.height)
    under, over, is_upright, plan = under[rows], over[rows], is_upright[rows], corners[:, :, ::2]
    outlines, covered = plan[~is_upright], under[~is_upright]
    is_area = (
        np.abs(cross(outlines - outlines[:, :1], np.roll(outlines, -1, axis=1) - outlines[:, :1]).sum(axis=1)) > 1e-11
    )
    outlines, covered = outlines[is_area], covered[is_area]
    segments, walled = _slits(columns.triangles[over[is_upright], :, ::2], plan[is_upright], under[is_upright])
    # The side of a crate adds nothing to its top.
    sides = np.stack([outlines, np.roll(outlines, -1, axis=1)], axis=2).reshape(-1, 2, 2)
    ends = np.sort(np.concatenate([segments, sides]) @ np.array([1, 1j]), axis=1)
    owners = np.concatenate([walled, np.repeat(covered, plan.shape[1])])
    labels = distinct(owners, *np.real(ends).T, *np.imag(ends).T)[1]
    is_bare = ~np.isin(labels[: len(walled)], labels[len(walled) :])
    areas = np.asarray(shapely.convex_hull(shapely.linestrings(outlines)))
    shapes = np.append(areas, np.asarray(shapely.linestrings(segments[is_bare])))
    return shapes, np.concatenate([covered, walled[is_bare]])


def _slits(triangles: Array, parts: Array, under: Array) -> tuple[Array, Array]:
    """The segments that parts of upright triangles stand on, and the plane of each. A quad's two make one."""
    rows = np.arange(len(triangles))
    sides = np.roll(triangles, -1, axis=1) - triangles
    longest = dot(sides, sides).argmax(axis=1)
    starts, ends = triangles[rows, longest], triangles[rows, (longest + 1) % 3]
    is_back = (dot(ends - starts, np.array([1, 0.618])) < 0)[:, None]
    starts, ends = np.where(is_back, ends, starts), np.where(is_back, starts, ends)
    firsts, lines = distinct(under, *starts.T, *ends.T)
    ways = ends - starts
    low, high = bounds(dot(parts - starts[:, None], ways[:, None]) / np.maximum(dot(ways, ways), 1e-24)[:, None])
    spans = Spans(lines, low - 1e-9, high + 1e-9)
    spans = spans.without(spans.of(rows[:0]), 1e-6)
    rows = firsts[spans.lines]
    shares = np.round(np.column_stack([spans.lows, spans.highs]), 7)[:, :, None]
    segments = (1 - shares) * starts[rows, None] + shares * ends[rows, None]
    return segments, under[rows]


def _meeting(polygons: Array, labels: Array, cutters: Array, under: Array) -> tuple[Array, Array]:
    """Pairs of a polygon and a cutter of its plane whose boxes touch."""

    def boxes(shapes: Array, planes: Array) -> tuple[Array, Array]:
        box = shapely.bounds(shapes)
        return lifted(box[:, :2] - _SLIT, planes), lifted(box[:, 2:] + _SLIT, planes)

    rows = np.flatnonzero(np.isin(labels, under))
    cutting, found = BoxIndex(*boxes(polygons[rows], labels[rows])).touching(*boxes(cutters, under))
    return rows[found], cutting


def _halved(
    polygons: Array, boxes: Array, pieces: Array, cutting: Array, radius: float
) -> tuple[Array, Array, Array, Array]:
    """Polygons of which none is crowded, the row that each came from, and the pairs of them with cutters."""
    rows = np.arange(len(polygons))
    while True:
        box = shapely.bounds(polygons)
        sizes = box[:, 2:] - box[:, :2]
        crowds = shapely.get_num_coordinates(polygons) + np.bincount(pieces, minlength=len(polygons))
        is_halved = (crowds > _CROWD) & (sizes.max(axis=1) > 8 * radius)
        if not is_halved.any():
            return polygons, rows, pieces, cutting
        halved, whole = np.flatnonzero(is_halved), np.flatnonzero(~is_halved)
        axes = sizes[halved].argmax(axis=1)
        middles = box[halved, axes] + 0.4871 * sizes[halved, axes]  # Off the middle, where a wall often is.
        halves = np.stack([box[halved], box[halved]]) + np.array([-1, -1, 1, 1])
        halves[0, np.arange(len(halved)), axes + 2] = halves[1, np.arange(len(halved)), axes] = middles
        left, near, right, far = halves.reshape(-1, 4).T
        frames = shapely.box(left, near, right, far)
        parts, of = polygons_of(shapely.intersection(np.tile(polygons[halved], 2), frames))
        parents = np.concatenate([whole, np.tile(halved, 2)[of]])
        polygons, rows = np.concatenate([polygons[whole], parts]), rows[parents]
        pairs, pieces = matches(pieces, parents)
        cutting, box = cutting[pairs], shapely.bounds(polygons)
        near, far = box[pieces], boxes[cutting]
        kept = (near[:, :2] <= far[:, 2:]).all(axis=1) & (far[:, :2] <= near[:, 2:]).all(axis=1)
        pieces, cutting = pieces[kept], cutting[kept]
