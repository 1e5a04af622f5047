"""Simplifies a glTF file's meshes together, so that its triangles go where the picture needs them most.

`simplification_curve` collapses edges and measures a few points on the way. `simplify` replays the collapses, as far as
any count along that curve. Points, lines, meshes that the default scene does not draw or that have an invisible
material, and meshes whose vertices an extension may name by number are left as they are.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..assets.arrays import Array, FlatModel, Material
from ..assets.cost import cost
from ..assets.gltf.editable import Gltf
from ..assets.gltf.flat import flattened, model_of
from ..assets.gltf.references import primitives
from ..geometry.collapse import Collapser, Limits, running_sums
from ..geometry.quadrics import TINY, normals_of
from ..geometry.vectors import Floats, dot
from .loss import Judge
from .render.textures import Textures
from .simplification.drawn import Drawn, drawn_meshes
from .simplification.exposure import exposure_of
from .simplification.refit import Collapsed, Refit
from .simplification.soup import Soup, accessors_of, simplifiable
from .simplification.weights import Frame, frame_of, surface_of

Curve = Mapping[str, Array]

_FIRST_ERROR, _LEAP = 0.04, 3.0  # Where the first point is aimed at most, and how far each is from the one before.
_AIM, _NEAR_ENOUGH = 0.93, 0.84  # Shares of the bound on the error.
_CLOSE_AIM, _CLOSE_ENOUGH = 0.99, 0.97
_LEAST_GROWTH = 1.5  # Of the cost, from one measured point to the next.
_FAINTEST = 0.05  # The least opacity at which pictures can judge a shape.
_MOST_POINTS = 8  # That are measured.
_MOST_ALONE = 5  # Meshes that are also measured on their own: those that have spent most for their size.
_SUSPECT = 0.15  # The share of the squared bound that a mesh must have spent, to be measured.
_STEP = 0.9  # The share of the triangles that is left at each point between the measured ones.
_FREE = 1e-7  # A cost that is no more than rounding. Costs here are for each unit of the area that is seen.
# A squared error is about a rate times a cost to this power. The rate is found for each file.
_POWER, _USUAL_RATE = 0.8, 0.35


def simplification_curve(
    gltf: Gltf, max_error: float, least_tri: int = 0, judge: Judge | None = None
) -> dict[str, Array]:
    """`tri`, `bytes` of geometry and `error` at points from the original down. The rest is for `simplify`.

    It ends at a measured point within `max_error`, and goes no further than `least_tri`. Between the points that
    `is_measured` marks, errors follow the costs of the collapses. `gltf` is not changed. A caller that has a
    `judge` of it can lend that.
    """
    flat, whole = flattened(gltf), _Point(cost(model_of(gltf)).tri, _geometry_bytes(gltf), 0.0)
    drawn = drawn_meshes(gltf, flat)
    seen = [mesh for mesh, each in drawn.items() if not any(map(_is_invisible, each.materials.values()))]
    soup = Soup(gltf, simplifiable(gltf, seen))
    if not soup.pieces or whole.tri <= least_tri:
        return _columns([whole], np.ones(1, bool))
    groups = [[drawn[mesh] for mesh in each] for each in soup.meshes]
    return _Study(gltf, flat, judge or Judge(flat), soup, groups, whole).curve(max_error, least_tri)


def simplify(gltf: Gltf, curve: Curve, tri: int) -> None:
    """To at most `tri`, which must not be below the end of the curve. The meshes must be those it was made from."""
    if tri >= curve["tri"][0]:
        return
    if tri < curve["tri"][-1]:
        raise ValueError(f"the curve ends at {curve['tri'][-1]} triangles, above {tri}")
    groups = [each.tolist() for each in np.split(curve["meshes"], np.cumsum(curve["group_sizes"])[:-1])]
    _replay(gltf, Soup(gltf, groups), curve, int(np.searchsorted(-curve["left"], -tri)))


def _is_invisible(material: Material) -> bool:
    """No picture tells what such a mesh loses, yet it may be a collider, or fade in."""
    least = {"blend": _FAINTEST, "mask": material.cutoff}.get(material.alpha, 0)
    return material.color[3] < least


class _Point(NamedTuple):
    tri: int
    bytes: int
    error: float


class _Study:
    """Follows one file's collapses, and measures it where their costs foretell errors that are worth knowing."""

    def __init__(
        self, gltf: Gltf, flat: FlatModel, judge: Judge, soup: Soup, drawn: list[list[Drawn]], whole: _Point
    ) -> None:
        """`drawn` goes with the soup's groups of meshes."""
        self._gltf, self._flat, self._soup, self._judge = gltf, flat, soup, judge
        self._parts, every = [group[0].part for group in drawn], np.arange(len(drawn))
        self._copies = np.array([sum(each.copies for each in group) for group in drawn])
        matrices = np.array([group[0].matrix for group in drawn])
        materials = [drawn[piece.mesh][0].materials.get(piece.slot, Material()) for piece in soup.pieces]
        frame, exposure = frame_of(soup, matrices), exposure_of(soup, materials, matrices).astype(np.float16)
        surface = surface_of(gltf, soup, frame, materials, matrices, exposure.astype(np.float64), Textures())
        box = frame.into(soup.low, every), frame.into(soup.high, every)
        self._collapser = Collapser(surface, Limits(soup.mesh_of, *box, soup.piece_of))
        normals = normals_of(surface.points[:, soup.corners])
        areas = np.bincount(soup.mesh_of[soup.corners[0]], np.sqrt(dot(normals, normals)) / 2 * exposure, len(drawn))
        self._areas = np.maximum(areas, TINY)
        self._is_lone = self._copies.sum() == sum(bool(part.primitives) for part in flat.parts) == 1
        self._record: dict[str, Array] = {
            "meshes": np.concatenate(soup.meshes),
            "group_sizes": np.array([len(each) for each in soup.meshes]),
            "frame": np.array(frame),
            "exposure": exposure,
            "held": np.unique(surface.held).astype(np.int32),
        }
        self._points, self._rate = {0: whole}, _USUAL_RATE  # Points are by their number of collapses.
        self._last: FlatModel | None = flat  # At the last of them.
        self._ceilings = np.full(len(drawn), np.inf)  # On each mesh's own cost.
        self._own_judges: dict[int, Judge] = {}
        self._take_record()

    def curve(self, max_error: float, least_tri: int) -> dict[str, Array]:
        """A mesh that turns out to be past the bound on its own gives some of its collapses back."""
        while True:
            self._measure_towards(max_error, least_tri)
            steps = max(self._points)
            spent = np.bincount(self._meshes[:steps], self._own_costs[:steps], len(self._areas)).astype(np.float64)
            errors = {} if self._is_lone else self._own_errors(spent, _SUSPECT * max_error**2)
            over = [mesh for mesh, error in errors.items() if error > max_error]
            if not over:
                return self._record | self._filled_in()
            bounds = {mesh: spent[mesh] * (_NEAR_ENOUGH * max_error / errors[mesh]) ** (2 / _POWER) for mesh in over}
            # The meshes that are not measured may be as far out as any that is.
            ceilings = np.full(len(spent), min(bounds.values()))
            ceilings[list(self._own_judges)] = [bounds.get(mesh, np.inf) for mesh in self._own_judges]
            self._ceilings = np.minimum(self._ceilings, ceilings)
            before = self._record["ends"]
            self._take_record()
            after = self._record["ends"]
            kept = np.append((before[0, : after.shape[1]] == after[0]), False).argmin()
            self._points = {each: point for each, point in self._points.items() if each <= kept}
            self._last = None

    def _measure_towards(self, max_error: float, least_tri: int) -> None:
        points, bad = self._points, None
        # Where a count is asked for, to stop short of the bound would refuse a fit that is there.
        aim, near_enough = (_CLOSE_AIM, _CLOSE_ENOUGH) if least_tri else (_AIM, _NEAR_ENOUGH)
        for _ in range(_MOST_POINTS):
            good = max(points)
            if good and points[good].error >= near_enough * max_error and (bad or not least_tri):
                break
            if bad:
                squares, costs = np.square([points[good].error, bad[1]]), self._costs[[good, bad[0]]]
                wanted = np.interp((aim * max_error) ** 2, squares, costs**_POWER) ** (1 / _POWER) + _FREE
            else:
                wanted = self._cost_of(min(aim * max_error, max(_FIRST_ERROR, _LEAP * points[good].error)))
                if len(points) > 2:  # The error grows more slowly than was foretold, so go twice as far.
                    wanted = 2 * wanted - self._costs[good]
                if least_tri:  # An error may stay level for a long way.
                    wanted = max(wanted, _LEAST_GROWTH * self._costs[good])
                self._collapse(wanted, np.inf if self._is_lone else self._cost_of(_AIM * max_error), least_tri)
            most = min(
                bad[0] - 1 if bad else len(self._meshes), int(np.searchsorted(-self._record["left"], -least_tri))
            )
            steps = min(most, max(good + 1, int(np.searchsorted(self._costs, wanted, "right")) - 1))
            if steps <= good:
                break
            size, flat = self._replayed(steps)
            if (error := self._judge.error(flat)) > max_error:
                bad = steps, error
                continue
            points[steps], self._last = _Point(self._record["left"][steps], size, error), flat
            if self._costs[steps] > 10 * _FREE:
                self._rate = max(error**2 / self._costs[steps] ** _POWER, self._rate / _LEAP**2)

    def _cost_of(self, error: float) -> float:
        return (error**2 / self._rate) ** (1 / _POWER) + _FREE

    def _collapse(self, wanted: float, most_of_each: float, least_tri: int) -> None:
        collapser, copies = self._collapser, self._copies
        collapser.allow(self._areas * np.minimum(most_of_each, self._ceilings))
        most_spent = (collapser.spent * copies).sum() + (wanted - self._costs[-1]) * (self._areas * copies).sum()
        most_removed = (collapser.removed * copies).sum() + self._record["left"][-1] - least_tri
        while (collapser.spent * copies).sum() <= most_spent and (collapser.removed * copies).sum() < most_removed:
            if not collapser.collapse_some():
                break
        self._take_record()

    def _take_record(self) -> None:
        """Of the collapses that are within their meshes' ceilings. No mesh depends on another's."""
        soup, made = self._soup, self._collapser.collapses()
        meshes = soup.mesh_of[made.ends[0]]
        own_costs = made.costs / self._areas[meshes]
        is_kept = running_sums(meshes, own_costs) <= self._ceilings[meshes]
        merges = made.vertices[:, is_kept[made.vertices[2]]]
        merges[2] = (np.cumsum(is_kept) - 1)[merges[2]]
        self._meshes, self._own_costs, copies = meshes[is_kept], own_costs[is_kept], self._copies[meshes[is_kept]]
        self._costs = np.append(0, np.cumsum(made.costs[is_kept] * copies)) / (self._areas * self._copies).sum()
        start = self._points[0].tri - sum(self._copies[piece.mesh] * piece.lost for piece in soup.pieces)
        self._record |= {
            "left": start - np.append(0, np.cumsum(made.removed[is_kept] * copies)),
            "ends": made.ends[:, is_kept].astype(np.int32),
            "places": made.places[:, is_kept],
            "vertices": merges.astype(np.int32),
        }

    def _replayed(self, steps: int) -> tuple[int, FlatModel]:
        """The bytes of its geometry, and the model."""
        trial = self._gltf.copy()
        trial.json.pop("animations", None)  # They are slow to decode, and have not changed.
        _replay(trial, self._soup, self._record, steps)
        return _geometry_bytes(trial), replace(flattened(trial), clips=self._flat.clips)

    def _own_errors(self, spent: Floats, least: float) -> dict[int, float]:
        """At the last point, of the few meshes that had spent most when they were first asked for."""
        suspects = [mesh for mesh in np.argsort(-spent, kind="stable").tolist() if spent[mesh] > max(least, _FREE)]
        for mesh in suspects:
            if mesh not in self._own_judges and len(self._own_judges) < _MOST_ALONE:
                self._own_judges[mesh] = Judge(_alone(self._flat, self._parts[mesh]))
        errors = {}
        for mesh in self._own_judges.keys() & suspects:
            self._last = self._last or self._replayed(max(self._points))[1]
            errors[mesh] = self._own_judges[mesh].error(_alone(self._last, self._parts[mesh]))
        return errors

    def _filled_in(self) -> dict[str, Array]:
        left, known, growth = self._record["left"], sorted(self._points), self._costs**_POWER
        tri, sizes, errors = np.array([self._points[steps] for steps in known]).T
        counts = tri[0] * _STEP ** np.arange(1, np.log(tri[-1] / tri[0]) / np.log(_STEP))
        between = {*np.searchsorted(-left, -counts).tolist(), int(np.searchsorted(self._costs, _FREE, "right")) - 1}
        steps = np.array(sorted({*known, *(each for each in between if each < known[-1])}))
        left = np.where(steps, left[steps], tri[0])
        squares = np.interp(growth[steps], growth[known], np.square(np.maximum.accumulate(errors)))
        filled = zip(left, np.interp(-left, -tri, sizes), np.minimum(np.sqrt(squares), errors.max()), strict=True)
        return _columns([_Point(*each) for each in filled], np.isin(steps, known))


def _columns(points: list[_Point], is_measured: Array) -> dict[str, Array]:
    tri, sizes, errors = np.array(points).T
    return {"tri": tri.astype(np.int64), "bytes": sizes.astype(np.int64), "error": errors, "is_measured": is_measured}


def _alone(model: FlatModel, part: int) -> FlatModel:
    parts = list(model.parts)
    parts[part] = replace(parts[part], instances=None)
    return replace(model, parts=tuple(parts), shown=(part,))


def _replay(gltf: Gltf, soup: Soup, curve: Curve, steps: int) -> None:
    frame, ends = Frame(*curve["frame"]), curve["ends"][:, :steps].astype(np.intp)
    points = frame.into(soup.points, soup.mesh_of)
    targets, latest = np.unique(ends[1, ::-1], return_index=True)
    points[:, targets] = curve["places"][:, steps - 1 - latest]
    collapsed = Collapsed(points, ends, curve["vertices"][:2, curve["vertices"][2] < steps].astype(np.intp))
    for piece, arrays, triangles in Refit(
        soup, frame, curve["exposure"].astype(np.float64), curve["held"], collapsed
    ).pieces():
        soup.store(gltf, piece, arrays, triangles)


def _geometry_bytes(gltf: Gltf) -> int:
    numbers = {
        number for each in primitives(gltf.json) for number in (each.get("indices"), *accessors_of(each).values())
    }
    return sum(gltf.accessor(int(number)).decoded_bytes for number in numbers if number is not None)
