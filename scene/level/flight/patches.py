"""Parts of the standing regions, as places for a move to start or end."""

import math
from functools import cached_property

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....assets.arrays import Array
from ....specs.layout_rules import Agent
from ..columns import Columns
from ..ground import Ground, Stand
from ..walking.arrays import lifted
from .sweep import Places
from .triangles import extents, in_box, seen_from

_LEAST_LIFT = 0.005  # So that an agent with no `step` can leave the floor.
_OFF_THE_WALL = 0.005  # The top of a wall that the body touches is not under it.
_INSIDE = 2e-5  # Keeps a place off the very rim.
_OCTANTS = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)])


class Standing:
    """The faces of all the standing regions."""

    def __init__(self, ground: Ground) -> None:
        self.agent: Agent = ground.agent
        vertices, faces, regions = ground.mesh()
        triangles = vertices[faces].astype(float).reshape(-1, 3, 3)
        has_area = ~Columns(triangles).upright
        self.index, self.regions = Columns(triangles[has_area]), regions[has_area]
        self.shapes = np.asarray(shapely.polygons(self.index.triangles[:, :, ::2]))
        self.low, self.high = np.full((ground.count, 3), np.inf), np.full((ground.count, 3), -np.inf)
        np.minimum.at(self.low, self.regions, self.index.lows)
        np.maximum.at(self.high, self.regions, self.index.highs)
        self.is_level = self.high[:, 1] - self.low[:, 1] < 1e-4
        self._solids = ground.columns
        self.step = max(self.agent.step, _LEAST_LIFT)
        steepest = self.agent.radius * math.tan(math.radians(self.agent.slope))
        self.most_rest = min(self.agent.step + steepest, (self.agent.height - self.step) / 2)

    def near(self, low: Array, high: Array, region: int | None = None) -> "Patch":
        if region is not None:
            low, high = np.maximum(low, self.low[region]), np.minimum(high, self.high[region])
        faces = in_box(self.index, low, high)
        return Patch(self, faces if region is None else faces[self.regions[faces] == region])

    def places(self, at: Array, blur: Array, low: Array, high: Array, regions: Array) -> Places:
        """The lift is `step` more than the region's own rise under the body. A region of -1 is any."""
        tops = high.copy()
        uneven = np.flatnonzero(~self.is_level[regions] | (regions < 0))
        if len(uneven):
            radii = (self.agent.radius + self.agent.favour + blur)[:, None]
            boxes = lifted(at - radii, low)[uneven], lifted(at + radii, high + self.most_rest)[uneven]
            rows, faces = self.index.touching(*boxes)
            is_own = (self.regions[faces] == regions[uneven[rows]]) | (regions[uneven[rows]] < 0)
            rows, faces = uneven[rows[is_own]], faces[is_own]
            np.maximum.at(tops, rows, extents(seen_from(self.index.triangles[faces], at[rows]), 0, radii[rows, 0])[1])
            # The floor goes on past the region's rim, and may go on rising, as to the lip of a ramp.
            rows, floors = self.floors_in(*boxes)
            rows, feet = uneven[rows], np.maximum(self.agent.footing - _OFF_THE_WALL + blur, 0)
            np.maximum.at(tops, rows, extents(seen_from(floors, at[rows]), 0, feet[rows])[1])
        return Places(at, blur, low, high, self.step + np.minimum(tops - low, self.most_rest))

    def floors_in(self, lows: Array, highs: Array) -> tuple[Array, Array]:
        """Each box with each of the solids' triangles in it that is gentle enough to be floor."""
        rows, found = self._solids.touching(lows, highs)
        is_gentle = self._solids.slopes[found] <= self.agent.slope
        return rows[is_gentle], self._solids.triangles[found[is_gentle]]

    def on(self, faces: Array, near: Array) -> Places:
        """The point of each face that is nearest in plan."""
        triangles = self.index.triangles[faces]
        at = shapely.get_coordinates(shapely.shortest_line(self.shapes[faces], shapely.points(near)))[::2]
        inward = triangles[:, :, ::2].mean(axis=1) - at
        at += inward * np.minimum(_INSIDE / np.maximum(np.hypot(*inward.T), 1e-12), 1)[:, None]
        heights = triangles[:, 0, 1] + ((at - triangles[:, 0, ::2]) * self.index.gradients[faces]).sum(axis=1)
        heights = heights.clip(self.index.lows[faces, 1], self.index.highs[faces, 1])
        return self.places(at, np.zeros(len(at)), heights, heights, self.regions[faces])

    def stand(self, face: int, point: Array) -> Stand:
        x, y, z = point.tolist()
        return Stand((x, y, z), int(self.regions[face]))


class Patch:
    """Some of those faces."""

    def __init__(self, standing: Standing, faces: Array) -> None:
        self.standing, self.faces = standing, faces
        self.lows, self.highs = standing.index.lows[faces], standing.index.highs[faces]
        self.low, self.high = self.lows.min(axis=0, initial=np.inf), self.highs.max(axis=0, initial=-np.inf)
        self.shapes = standing.shapes[faces]

    def __len__(self) -> int:
        return len(self.faces)

    def take(self, rows: Array) -> "Patch":
        return Patch(self.standing, self.faces[rows])

    def halves(self, axis: int) -> list["Patch"]:
        """Or none, if the middles of its faces are all alike on that axis."""
        middles = (self.lows + self.highs)[:, axis] / 2
        is_low = middles < (middles.min() + middles.max()) / 2 - 1e-6
        return [self.take(is_low), self.take(~is_low)] if is_low.any() else []

    def under(self, at: Array) -> tuple[Array, Places]:
        """For each point in plan, the nearest face and the nearest place on it."""
        faces = self.nearest(np.asarray(shapely.points(at)))[0]
        return faces, self.standing.on(faces, at)

    def holding(self, points: Array) -> tuple[Array, Array]:
        """The rows of the points that are on it, and a face for each."""
        rows, found = self._tree.query(shapely.points(points[:, ::2]), "dwithin", 0.001)
        is_on = np.abs(points[rows, 1] - points[rows, 1].clip(self.lows[found, 1], self.highs[found, 1]))
        is_on = is_on <= self.standing.step
        rows, firsts = np.unique(rows[is_on], return_index=True)
        return rows, self.faces[found[is_on][firsts]]

    @cached_property
    def _tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.shapes)

    def nearest(self, shapes: Array) -> tuple[Array, Array]:
        """For each shape, the nearest face in plan, and how far that is."""
        (_, rows), distances = self._tree.query_nearest(shapes, return_distance=True, all_matches=False)
        return self.faces[rows], distances

    @cached_property
    def outline(self) -> BaseGeometry:
        """With the hairlines between its faces closed."""
        return shapely.union_all(shapely.buffer(self.shapes, 1e-5, quad_segs=1, join_style="bevel"))

    @cached_property
    def lift(self) -> float:
        """The most that any place on it has."""
        standing = self.standing
        reach = standing.agent.radius + standing.agent.favour
        low, high = self.low - [reach, 0, reach], self.high + np.array([reach, standing.most_rest, reach])
        around = standing.near(low, high)
        own = around.take(np.isin(standing.regions[around.faces], standing.regions[self.faces]))
        top = own.high[1]
        if not standing.is_level[standing.regions[self.faces]].all():
            top = standing.floors_in(low[None], high[None])[1][:, :, 1].max(initial=top)
        return standing.step + min(top - self.low[1], standing.most_rest)


class Cells:
    """The cubes of an octree that hold some of a patch, all of one size."""

    def __init__(self, standing: Standing, size: float, corners: Array, cubes: Array, faces: Array) -> None:
        """Each face is listed with each cube that it may meet, in the order of the cubes."""
        index = standing.index
        low, high = np.maximum(index.lows[faces], corners[cubes]), np.minimum(index.highs[faces], corners[cubes] + size)
        kept = np.flatnonzero((low <= high).all(axis=1) & (low < corners[cubes] + size).all(axis=1))
        cubes, faces, low, high = cubes[kept], faces[kept], low[kept], high[kept]
        seen = seen_from(index.triangles[faces], (low + high)[:, ::2] / 2)
        bottom, top = extents(seen, 0, np.hypot(*(high - low)[:, ::2].T) / 2 + 1e-6)
        low[:, 1], high[:, 1] = np.maximum(low[:, 1], bottom - 1e-9), np.minimum(high[:, 1], top + 1e-9)
        kept = low[:, 1] <= high[:, 1]

        self.standing, self.size, self.faces = standing, size, faces[kept]
        self.cubes, self._firsts, self._counts = np.unique(cubes[kept], return_index=True, return_counts=True)
        self._corners = corners[self.cubes]
        low, high = np.minimum.reduceat(low[kept], self._firsts), np.maximum.reduceat(high[kept], self._firsts)
        least, most = (each.reduceat(standing.regions[self.faces], self._firsts) for each in (np.minimum, np.maximum))
        at, blur = (low + high)[:, ::2] / 2, np.hypot(*(high - low)[:, ::2].T) / 2
        self.places = standing.places(at, blur, low[:, 1], high[:, 1], np.where(least == most, least, -1))

    @classmethod
    def around(cls, patch: Patch) -> "Cells":
        """One cube, which halves down to a size whose blur leaves half of the body."""
        unit = 0.7 * patch.standing.agent.radius
        size = unit * 2 ** math.ceil(math.log2(max((patch.high - patch.low).max() * 1.001 / unit, 1)))
        return cls(patch.standing, size, patch.low[None], np.zeros(len(patch), int), patch.faces)

    def split(self, cells: Array) -> tuple["Cells", Array, Array]:
        """The parts of these cells, which may repeat. Then each row of `cells`, with each of its parts."""
        parents, parent_of = np.unique(cells, return_inverse=True)
        corners = (self._corners[parents, None] + _OCTANTS * self.size / 2).reshape(-1, 3)
        cubes, listed = ranges(self._firsts[parents].repeat(8), self._counts[parents].repeat(8))
        parts = Cells(self.standing, self.size / 2, corners, cubes, self.faces[listed])
        counts = np.bincount(parts.cubes // 8, minlength=len(parents))
        return parts, *ranges((counts.cumsum() - counts)[parent_of], counts[parent_of])

    def stands(self, cells: Array) -> tuple[Array, Places]:
        """The face and the standing place nearest to the middle of each."""
        rows, listed = ranges(self._firsts[cells], self._counts[cells])
        faces, at = self.faces[listed], self.places.at[cells]
        distances = shapely.distance(self.standing.shapes[faces], np.asarray(shapely.points(at))[rows])
        faces = faces[np.lexsort((distances, rows))[self._counts[cells].cumsum() - self._counts[cells]]]
        return faces, self.standing.on(faces, at)


def ranges(firsts: Array, counts: Array) -> tuple[Array, Array]:
    """Each number of each range, after the row that it is from."""
    rows = np.arange(len(firsts)).repeat(counts)
    return rows, np.arange(len(rows)) + (firsts - counts.cumsum() + counts)[rows]
