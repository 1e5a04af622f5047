"""Gaps that the agent fits through, but that stay under the rules' route width for longer than they allow."""

import math

import numpy as np
import shapely

from ..plane import Segment, along, between, heading, hulls, normal, points_of, stepped, union
from .gap import Gap
from .obstacles import LEEWAY, Obstacles

_JOINED = 0.05  # Narrow stretches within twice this of each other are one, as along a row of cabinets.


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
