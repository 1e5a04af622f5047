"""Simplifies a glTF file's meshes together, so that its triangles go where the picture needs them most.

`simplification_curve` collapses edges and measures a few points on the way. `simplify` replays the collapses, as far as
any count along that curve. Points, lines, meshes that the default scene does not draw, and meshes whose vertices an
extension may name by number are left as they are.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..assets.arrays import Array, FlatModel, Material
from ..assets.cost import cost
from ..assets.gltf.editable import Gltf
from ..assets.gltf.flat import flattened, model_of
from ..assets.gltf.references import entries, primitives
from ..geometry.collapse import Collapser, Collapses, Limits
from ..geometry.quadrics import Ids, normals_of
from ..geometry.vectors import Floats, dot
from .loss import Judge
from .render.poses import REST, world_matrices
from .simplification.exposure import exposure_of
from .simplification.refit import Collapsed, Refit
from .simplification.soup import Soup, accessors_of, simplifiable
from .simplification.weights import Frame, frame_of, surface_of

Curve = Mapping[str, Array]
Point = tuple[int, int, float]  # Triangles, bytes and error.

_STEP = 0.62  # The share of the triangles that is left at each measured point, of those at the one before.
_NARROWINGS = 2  # Points that are measured to find where the error reaches its bound.
_NEAR_BOUND = 0.9  # The share of that bound which is near enough.
_FREE = 1e-7  # A mesh's squared error that is no more than rounding.
_ESTIMATE = 1.0  # The squared error that `Judge` finds, for each that the collapses' costs foretell.


class _Drawn(NamedTuple):
    copies: int
    matrix: Floats  # Of the largest copy.
    materials: dict[int, Material]  # By primitive.


def simplification_curve(gltf: Gltf, max_error: float, least_tri: int = 0) -> dict[str, Array]:
    """`tri`, `bytes` of geometry and `error` at measured points, from the original down. The rest is for `simplify`.

    It ends within `max_error`, or at the first point with at most `least_tri`. `gltf` is not changed.
    """
    flat = flattened(gltf)
    drawn = _drawn(gltf, flat)
    measured = {0: (cost(model_of(gltf)).tri, _geometry_bytes(gltf), 0.0)}  # By the number of collapses.
    soup = Soup(gltf, simplifiable(gltf, drawn))
    if not soup.pieces or measured[0][0] <= least_tri:
        return _points(measured)
    collapser, curve = _prepared(gltf, soup, drawn, max_error)
    copies = np.array([sum(drawn[number].copies for number in group) for group in soup.meshes])
    start = measured[0][0] - sum(copies[piece.mesh] * piece.lost for piece in soup.pieces)
    judge = Judge(flat)

    def measure(steps: int) -> float:
        trial = gltf.copy()
        _replay(trial, soup, curve, steps)
        measured[steps] = curve["left"][steps], _geometry_bytes(trial), judge.error(flattened(trial))
        return measured[steps][2]

    good = 0
    while True:
        collapser.collapse_to(int(len(collapser.triangles) * _STEP))
        made = collapser.collapses()
        curve |= _record(made, start, copies[soup.mesh_of[made.ends[0]]])
        steps = min(len(made.costs), _steps_to(curve, least_tri))
        if steps == good:
            break
        if measure(steps) > max_error:
            _narrow(measure, measured, np.append(0, np.cumsum(made.costs)), good, steps, max_error)
            break
        good = steps
    return curve | _points({steps: point for steps, point in measured.items() if point[2] <= max_error})


def simplify(gltf: Gltf, curve: Curve, tri: int) -> None:
    """To at most `tri`, which must not be below the end of the curve. The meshes must be those it was made from."""
    if tri >= curve["tri"][0]:
        return
    if tri < curve["tri"][-1]:
        raise ValueError(f"the curve ends at {curve['tri'][-1]} triangles, above {tri}")
    groups = [each.tolist() for each in np.split(curve["meshes"], np.cumsum(curve["group_sizes"])[:-1])]
    _replay(gltf, Soup(gltf, groups), curve, _steps_to(curve, tri))


def _prepared(
    gltf: Gltf, soup: Soup, drawn: Mapping[int, _Drawn], max_error: float
) -> tuple[Collapser, dict[str, Array]]:
    """Also gives what a replay needs besides the collapses."""
    firsts = [drawn[group[0]] for group in soup.meshes]
    matrices = np.array([each.matrix for each in firsts])
    materials = [firsts[piece.mesh].materials.get(piece.slot, Material()) for piece in soup.pieces]
    frame, exposure = frame_of(soup, matrices), exposure_of(soup, materials, matrices).astype(np.float16)
    surface = surface_of(gltf, soup, frame, materials, matrices, exposure.astype(np.float64))
    normals, every = normals_of(surface.points[:, soup.corners]), np.arange(len(firsts))
    areas = np.bincount(soup.mesh_of[soup.corners[0]], np.sqrt(dot(normals, normals)) / 2 * exposure, len(firsts))
    # A lone mesh is measured on its own anyway.
    allowances = areas * max(max_error**2 / _ESTIMATE, _FREE) if len(firsts) > 1 else np.full(1, np.inf)
    limits = Limits(soup.mesh_of, frame.into(soup.low, every), frame.into(soup.high, every), allowances, soup.piece_of)
    given = {"meshes": np.concatenate(soup.meshes), "group_sizes": np.array([len(each) for each in soup.meshes])}
    given |= {"frame": np.array(frame), "exposure": exposure, "held": np.unique(surface.held).astype(np.int32)}
    return Collapser(surface, limits), given


def _record(made: Collapses, start: int, copies: Ids) -> dict[str, Array]:
    return {
        "left": start - np.append(0, np.cumsum(made.removed * copies)),
        "ends": made.ends.astype(np.int32),
        "places": made.places,
        "vertices": made.vertices.astype(np.int32),
    }


def _steps_to(curve: Curve, tri: int) -> int:
    return int(np.searchsorted(-curve["left"], -tri))


def _narrow(
    measure: Callable[[int], float], measured: Mapping[int, Point], spent: Floats, good: int, bad: int, max_error: float
) -> None:
    """Measures between two points, where the costs so far suggest that the error is just within its bound."""
    for _ in range(_NARROWINGS):
        low, high = (measured[steps][2] ** 2 for steps in (good, bad))
        wanted = np.interp((0.97 * max_error) ** 2, (low, high), spent[[good, bad]]) + _FREE * spent[bad]
        steps = int(np.searchsorted(spent, wanted, "right")) - 1
        if low > (_NEAR_BOUND * max_error) ** 2 or not good < steps < bad:
            return
        good, bad = (steps, bad) if measure(steps) <= max_error else (good, steps)


def _points(measured: Mapping[int, Point]) -> dict[str, Array]:
    tri, size, error = zip(*(measured[steps] for steps in sorted(measured)), strict=True)
    return {"tri": np.array(tri, np.int64), "bytes": np.array(size, np.int64), "error": np.maximum.accumulate(error)}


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


def _drawn(gltf: Gltf, flat: FlatModel) -> dict[int, _Drawn]:
    """By mesh, in order."""
    nodes, world, drawn = entries(gltf.json, "nodes"), world_matrices(flat, REST), dict[int, _Drawn]()
    loose = iter(range(len(entries(gltf.json, "meshes"))))  # A file with no scene and no node draws each mesh once.
    for index in flat.shown:
        part = flat.parts[index]
        if part.source is None:
            continue
        mesh = int(nodes[index]["mesh"]) if index < len(nodes) else next(loose)
        matrices = world[index, None] if part.instances is None else world[index] @ part.instances
        copies = len(matrices)
        if part.skin and part.skin.joints:
            matrices = world[part.skin.joints[0], None] @ part.skin.inverse_binds[0]
        if before := drawn.get(mesh):
            matrices, copies = np.concatenate([before.matrix[None], matrices]), copies + before.copies
        largest = matrices[np.square(matrices[:, :3, :3]).sum(axis=(1, 2)).round(9).argmax()]
        materials = before.materials if before else _materials(gltf, mesh, [each.material for each in part.primitives])
        drawn[mesh] = _Drawn(copies, largest, materials)
    return dict(sorted(drawn.items()))


def _materials(gltf: Gltf, mesh: int, decoded: Sequence[Material]) -> dict[int, Material]:
    """Decoding leaves out the primitives that draw nothing."""
    slots = []
    for slot, primitive in enumerate(gltf.json["meshes"][mesh]["primitives"]):
        if (positions := primitive["attributes"].get("POSITION")) is not None:
            count = gltf.json["accessors"][int(primitive.get("indices", positions))]["count"]
            slots += [slot] if count >= (1, 2, 2, 2, 3, 3, 3)[int(primitive.get("mode", 4))] else []
    return dict(zip(slots, decoded, strict=False))


def _geometry_bytes(gltf: Gltf) -> int:
    numbers = {
        number for each in primitives(gltf.json) for number in (each.get("indices"), *accessors_of(each).values())
    }
    return sum(gltf.accessor(int(number)).decoded_bytes for number in numbers if number is not None)
