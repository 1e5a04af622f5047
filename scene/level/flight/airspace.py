"""A quick proof that walls, floors and ceilings shut a move out, whatever its arc.

The heights of the feet are cut into layers. In each, the body is kept from all that it would touch at every height of
the layer. What is left is open air, through which the agent may go any way that first rises and then sinks.
"""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....assets.arrays import Array
from ....specs.layout_rules import Agent
from ..columns import Columns
from .patches import Patch
from .sweep import BELOW, SKIN
from .triangles import shadow

_MOST_SILLS, _MOST_LAYERS = 12, 24


class Layer(NamedTuple):
    bottom: float
    top: float
    air: Array  # Of polygons.


def grown(shape: BaseGeometry, distance: float) -> BaseGeometry:
    """By no less than that, and at most 1% more. An outline with fewer corners is far quicker to grow."""
    slack = distance / 250
    return shapely.simplify(shape, slack).buffer(distance + 1.4 * slack, quad_segs=16)


class Airspace:
    """Within `bounds` in plan, from the faces of `start`. `lift` and `base` are the most that any move has.

    The feet go over nothing that is higher than `brink`, since the fall from there would be too far.
    """

    def __init__(
        self, triangles: Array, bounds: BaseGeometry, start: Patch, lift: float, base: float, brink: float = np.inf
    ) -> None:
        self._agent: Agent = start.standing.agent
        self._bounds, self._start, self._lift, self._base, self._brink = bounds, start, lift, base, brink
        self._layers: dict[tuple[float, float], Array] = {}
        shapely.prepare(bounds)
        outlines = shapely.convex_hull(shapely.linestrings(triangles[:, :, ::2]))
        self._triangles = triangles[shapely.dwithin(bounds, outlines, self._agent.radius)]

    def flooded(self, bottom: float, top: float, *cuts: float) -> Iterator[Iterator[Layer]]:
        """The air that is reached between those heights, from the top down: roughly, and then with the sills."""
        thickest = (self._agent.height - self._lift) / 2.01  # So that a floor blocks one layer from bottom to top.
        levels = np.linspace(bottom, top, min(math.ceil((top - bottom) / thickest), _MOST_LAYERS) + 2)
        levels = np.union1d(levels, [cut for cut in cuts if bottom < cut < top])
        yield self._flood(levels)
        if len(sills := self._sills(bottom, top, thickest)):
            yield self._flood(np.union1d(levels, sills))

    def open_between(self, bottom: float, top: float) -> Array:
        """The air where something is not in the way of the feet at every one of those heights."""
        over = min(top + self._lift, max(self._base, top))
        if (bottom, top) not in self._layers:
            head = bottom + self._agent.height
            air = self.clear_of(over, head)
            if self._brink < min(over, head):
                air = shapely.get_parts(shapely.difference(air, shadow(self._triangles, self._brink, head, SKIN / 8)))
            self._layers[bottom, top] = air[~shapely.is_empty(air)]
        return self._layers[bottom, top]

    def clear_of(self, bottom: float, top: float) -> Array:
        air = shapely.get_parts(self._bounds - shadow(self._triangles, bottom, top, self._agent.radius - SKIN))
        return air[~shapely.is_empty(air)]

    def _flood(self, levels: Array) -> Iterator[Layer]:
        start, risen, below = self._start, list[tuple[Layer, Array]](), np.empty(0, object)
        for bottom, top in pairwise(levels[levels >= levels[levels <= start.low[1]].max()].tolist()):
            air = self.open_between(bottom, top)
            floors = start.shapes[(start.lows[:, 1] <= top) & (start.highs[:, 1] >= bottom)]
            below = touching(air, np.concatenate([below, floors]))
            risen.append((Layer(bottom, top, air), below))
        above = np.empty(0, object)
        for top, bottom in pairwise(levels[::-1].tolist()):
            if risen:
                layer, reached = risen.pop()
                above = touching(layer.air, np.concatenate([above, reached]))
            elif len(above):
                above = touching(self.open_between(bottom, top), above)
            yield Layer(bottom, top, above)

    def _sills(self, bottom: float, top: float, thickest: float) -> Array:
        """Just under the feet's height over each corner that has another not quite a body's height above it."""
        heights = np.unique(self._triangles[:, :, 1].round(5))
        feet = np.where(heights <= self._base, heights - self._lift, heights) - 1e-4
        heads = feet + self._agent.height
        has_lintel = np.searchsorted(heights, heads) > np.searchsorted(heights, heads - thickest)
        return feet[has_lintel & (feet > bottom) & (feet < top)][:_MOST_SILLS]


def sliding_room(start: Patch, triangles: Array, bottom: float) -> BaseGeometry:
    """Where the axis may be in a drop, until its last radius: just past the edge, or over steep faces."""
    agent = start.standing.agent
    heights = triangles[:, :, 1]
    is_between = (heights.max(axis=1) >= bottom) & (heights.min(axis=1) <= start.high[1] - BELOW)
    triangles = triangles[is_between]
    steep = shadow(triangles[Columns(triangles).slopes > agent.slope], -np.inf, np.inf, 1.01 * agent.radius + 0.003)
    return steep | grown(start.outline, agent.footing + agent.radius + 0.005)


def touching(polygons: Array, shapes: Array) -> Array:
    return polygons[np.unique(shapely.STRtree(shapes).query(polygons, "intersects")[0])]
