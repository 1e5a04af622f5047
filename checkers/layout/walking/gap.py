"""The narrowest gap on the widest route between two points, exactly, and the gaps that stay narrow for too long.

A disc is kept from its goal when the pieces, together with the gaps too narrow for it, make a ring that has one end
inside and the other outside. So pairs of pieces are joined from the nearest up, and the pair that closes the first
such ring is the gap.
"""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
import shapely

from ..plane import HAIR, Point2, Segment, along, between, heading, hulls, normal, points_of, stepped, union
from .obstacles import LEEWAY, End, Obstacles, gates_of, roomiest_points

_JOINED = 0.05  # Narrow stretches within twice this of each other are one, as along a row of cabinets.


class Gap(NamedTuple):
    width: float
    between: tuple[str, str]
    ends: Segment


def narrowest_gap(obstacles: Obstacles, start: End, goal: End) -> Gap:
    starts, goals = (
        [end._replace(at=at) for at in roomiest_points(obstacles, end, start, goal)] for end in (start, goal)
    )
    return max((_between_points(obstacles, *ends) for ends in product(starts, goals)), key=lambda gap: gap.width)


def _between_points(obstacles: Obstacles, start: End, goal: End) -> Gap:
    limit = min((_room_at(obstacles, end, start, goal) for end in (start, goal)), key=lambda gap: gap.width)
    if limit.width <= LEEWAY:
        return limit
    link = obstacles.rings(gates_of(start, goal)).first_between(_inside(start), _inside(goal), limit.width - HAIR)
    if link is None:
        return limit
    names = obstacles.names[link.pieces[1]], obstacles.names[link.pieces[0]]
    return Gap(link.width if link.width > LEEWAY else 0.0, names, (link.ends[1], link.ends[0]))


def _room_at(obstacles: Obstacles, end: End, *ends: End) -> Gap:
    """The widest disc that can start there."""
    distance, piece = obstacles.nearest(end.at, *ends)
    if end.gate and distance > math.dist(*end.gate.edge) / 2 - 10 * HAIR:
        return Gap(math.dist(*end.gate.edge), (end.name, end.name), end.gate.edge)
    if end.gate:  # A post is as near as whatever narrows the way. Walls come first, so the last is the one to name.
        piece = obstacles.near(shapely.Point(end.at), distance + LEEWAY, *ends)[-1]
    touching = points_of(shapely.shortest_line(obstacles.shapes[piece], shapely.Point(end.at)))[0]
    width = 2 * distance if 2 * distance > LEEWAY else 0.0
    return Gap(width, (end.name, obstacles.names[piece]), (between(touching, end.at, 2), touching))


def _inside(end: End) -> Point2:
    return stepped(end.at, end.gate.inward, 10 * HAIR) if end.gate and end.gate.inward else end.at


def long_pinches(obstacles: Obstacles, least: float, wanted: float, longest: float, gates: set[int]) -> list[Gap]:
    gaps, middles = [], []
    for first, second in obstacles.tree.query(obstacles.shapes, "dwithin", wanted - LEEWAY).T.tolist():
        if first < second and not gates & {first, second}:
            near, far = points_of(shapely.shortest_line(obstacles.shapes[first], obstacles.shapes[second]))
            width = math.dist(near, far)
            if width >= least - LEEWAY and not obstacles.near(shapely.Point(between(near, far)), least / 4):
                gaps.append(Gap(width, (obstacles.names[second], obstacles.names[first]), (far, near)))
                middles.append(_narrow_stretch(obstacles, first, second, (near, far), wanted))
    stretches = hulls(middles)
    runs = shapely.get_parts(union(shapely.buffer(stretches, _JOINED)))
    too_long = runs[2 * (shapely.minimum_bounding_radius(runs) - _JOINED) > longest + 1e-4] if longest else runs
    return [gaps[index] for index in np.unique(shapely.STRtree(stretches).query(too_long, "intersects")[1])]


def _narrow_stretch(obstacles: Obstacles, first: int, second: int, ends: Segment, wanted: float) -> Segment:
    """The centre line of the gap, for as far as the way straight across is under `wanted`."""
    across, middle = heading(*ends), between(*ends)
    corners = points_of(obstacles.shapes[first])
    swept = hulls([[*corners, *(stepped(corner, across, wanted) for corner in corners)]])[0]
    facing = points_of(shapely.intersection(swept, obstacles.shapes[second]))
    # A wall that is seen end on sweeps a mere sliver, and GEOS may then return all of the other piece.
    extent = [along(corner, middle, normal(across)) for corner in corners]
    offsets = [0, *(min(max(along(point, middle, normal(across)), min(extent)), max(extent)) for point in facing)]
    return stepped(middle, normal(across), min(offsets)), stepped(middle, normal(across), max(offsets))
