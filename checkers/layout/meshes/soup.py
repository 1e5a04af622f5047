"""A heap of triangles, and the two questions that everything else asks of one: what is near, and what is inside."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ....assets.mesh import Floats, Triangles

Indices = NDArray[np.intp]
Boxes = Floats  # (n, 2, 3): least and greatest corners.

_BATCH = 16_384
_COMPARED_AT_ONCE = 65_536
# Rays are cast along axes that are slightly askew, so that they do not run along a model's faces or into its edges.
_ASKEW = np.array([[1, 0.00731, -0.00419], [-0.00577, 1, 0.00313], [0.00947, -0.00229, 1]])


@dataclass(frozen=True)
class Soup:
    triangles: Triangles

    @cached_property
    def boxes(self) -> Boxes:
        return boxes_of(self.triangles)

    @cached_property
    def bounds(self) -> Boxes:
        return _bounds(self.boxes)[None]

    @cached_property
    def _askew(self) -> "Soup":
        return Soup(self.triangles @ _ASKEW)

    def contains(self, points: Floats) -> NDArray[np.bool_]:
        """Whether the surface winds around each point, as seen from all four sides and from above.

        Shells may overlap. A model with no underside is solid, as its maker meant; a bin with no lid is not.
        """
        points, inside = points @ _ASKEW, np.arange(len(points))
        for axis, ways in ((1, 1), (0, 2), (2, 2)):
            inside = inside[self._askew._windings(points[inside], axis)[:ways].all(axis=0)]
        return np.bincount(inside, minlength=len(points)) > 0

    def _windings(self, points: Floats, axis: int) -> Floats:
        """Exits less entries along a ray from each point: one row looks up the axis, and one down."""
        lines = np.stack([points, points], axis=1)
        lines[:, :, axis] = -np.inf, np.inf
        windings = np.zeros((2, len(points)))
        for point, triangle in near_pairs(lines, self.boxes):
            corners = self.triangles[triangle] - points[point, None]
            u, v = corners[:, :, (axis + 1) % 3], corners[:, :, (axis + 2) % 3]
            shares = u[:, [1, 2, 0]] * v[:, [2, 0, 1]] - v[:, [1, 2, 0]] * u[:, [2, 0, 1]]
            facing = (shares > 0).all(axis=1) * 1.0 - (shares < 0).all(axis=1)
            behind = dot(shares, corners[:, :, axis]) * facing < 0
            np.add.at(windings, (behind.astype(np.intp), point), facing)
        return windings


def near_pairs(first: Boxes, second: Boxes, margin: float = 0.0) -> Iterator[tuple[Indices, Indices]]:
    """The pairs of boxes that come within `margin` along every axis, in batches that bound the memory used."""
    first = first + np.array([[-margin], [margin]])
    pending = [(np.arange(len(first)), np.arange(len(second)))] if len(first) and len(second) else []
    while pending:
        ones, others = pending.pop()
        ones = ones[meet(first[ones], _bounds(second[others]))]
        if not len(ones) or not len(others := others[meet(second[others], _bounds(first[ones]))]):
            continue
        if len(ones) * len(others) <= _COMPARED_AT_ONCE:
            rows, columns = np.nonzero(meet(first[ones, None], second[others]))
            for at in range(0, len(rows), _BATCH):
                yield ones[rows[at : at + _BATCH]], others[columns[at : at + _BATCH]]
        elif len(ones) > len(others):
            pending += [(half, others) for half in _halves(first, ones)]
        else:
            pending += [(ones, half) for half in _halves(second, others)]


def meet(first: Boxes, second: Boxes) -> NDArray[np.bool_]:
    x, y, z = ((first[..., 0, k] <= second[..., 1, k]) & (second[..., 0, k] <= first[..., 1, k]) for k in range(3))
    return x & y & z


def boxes_of(triangles: Triangles) -> Boxes:
    a, b, c = triangles[:, 0], triangles[:, 1], triangles[:, 2]
    return np.stack([np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)], axis=1)


def normals_of(triangles: Triangles) -> Floats:
    """Each as long as twice its triangle's area."""
    return cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


def edges_of(triangles: Triangles) -> Floats:
    """From each corner to the next."""
    return triangles[:, [1, 2, 0]] - triangles


def dot(first: Floats, second: Floats) -> Floats:
    return np.einsum("...i,...i->...", first, second)


def cross(first: Floats, second: Floats) -> Floats:
    """`np.cross` takes several times as long on the small arrays that are usual here."""
    return first[..., [1, 2, 0]] * second[..., [2, 0, 1]] - first[..., [2, 0, 1]] * second[..., [1, 2, 0]]


def unit(vectors: Floats) -> Floats:
    """A zero vector stays zero."""
    return vectors / np.maximum(np.sqrt(dot(vectors, vectors)), 1e-300)[..., None]


def _bounds(boxes: Boxes) -> Floats:
    return np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])


def _halves(boxes: Boxes, chosen: Indices) -> list[Indices]:
    centres = np.nan_to_num(boxes[chosen], posinf=0, neginf=0).sum(axis=1)
    order = np.argpartition(centres[:, np.ptp(centres, axis=0).argmax()], len(chosen) // 2)
    return np.array_split(chosen[order], 2)
