"""The normaliser of models: from a file in any format to one GLB, with what goes with it."""

import math
from pathlib import Path

from ...assets.arrays import FlatModel
from ...assets.cost import cost
from ...assets.decoded.geometry import MAX_SHAPE_TRIANGLES
from ...assets.decoded.triangles import triangles
from ...assets.export.formats import standalone
from ...assets.export.to_gltf import converted
from ...assets.fault import Fault, printable
from ...assets.gltf.editable import Gltf
from ...assets.gltf.flat import flattened, model_of
from ...assets.gltf.references import Json, entries
from ...assets.library import Library
from ...assets.reading import Reading
from ...checkers.content.tally import measured, priced_on
from ...checkers.run import Run
from ...project.source import EmptySource, OverlaySource
from ...reduction.images.files import image_file
from ...reduction.render.previews import previews
from ...reduction.tidy import tidy
from ...report.diagnostic import Diagnostic, InputError, Place
from ...report.words import decimal
from ...specs.vault import Lod, Point
from .details import Details
from .mending import drop_degenerates, mend_winding, unpack_draco, unwrap
from .rules import REFUSED, UNIT
from .stand_ins import FAITHFUL, collider, lods
from .store import Normalised

THUMBNAIL = 192  # Pixels along a side.
_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
_HALF = math.sqrt(0.5)
_UPRIGHT = {"x": [0, 0, _HALF, _HALF], "z": [-_HALF, 0, 0, _HALF]}  # Each turns that axis to y.
_UNITLESS = (".obj", ".stl", ".ply")
_LIKELY = 0.01, 30.0  # The longest side, in metres. A chair in inches or in centimetres is past it.
_POSSIBLE = 0.005, 70.0  # The same for a file that states its unit.
_IN_PLACE = 1e-4  # Metres.


def normalised_model(run: Run, path: Path, details: Details) -> Normalised:
    """It runs in the library, which gives a `Fault` the name of its file."""
    return run.library.read(path, lambda reading: _normalised(reading, details))


def _normalised(reading: Reading, details: Details) -> Normalised:
    model = reading.library.model(reading.file.path)
    gltf, warnings = converted(model)
    if flaws := [each for each in warnings if each.severity == "error"]:
        raise InputError(*flaws)
    suffix = model.path.suffix.lower()
    _require_triangles(gltf, "draws no triangle")
    gltf.embed()
    made = Normalised("model", warnings=list(warnings))
    changes = [] if suffix == ".glb" else [f"converted from {suffix} to .glb"]
    changes += _mend(gltf, details)
    changes += _place(gltf, details)
    low, high = bounds = _bounds(gltf)
    if not details.unit:
        made.warnings += _doubts(model.name, suffix, [b - a for a, b in zip(low, high, strict=True)])
    flat, levels, faithful = flattened(gltf), list[Lod](), gltf
    picture = thumbnail(flat)
    # Seams hold the simplifier back, so a model is unwrapped after it.
    for lighter, error in lods(gltf, flat, cost(model_of(gltf)).tri):
        unwrap(lighter)
        faithful = lighter if error <= FAITHFUL else faithful
        glb = standalone(lighter, is_binary=True)
        levels.append(Lod(made.keep(glb, ".glb"), error, cost_of(glb, ".glb")))
    changes += filter(None, [unwrap(gltf)])
    shape, solid = collider(triangles(model_of(faithful)))
    glb = standalone(gltf, is_binary=True)
    made.fields = {
        "bounds": bounds,
        "cost": cost_of(glb, ".glb"),
        "lods": tuple(levels),
        "collider": shape,
        "clips": tuple(printable(clip.name) for clip in flat.clips if clip.name),
        "changes": tuple(changes),
        "files": {
            "main": made.keep(glb, ".glb"),
            "thumbnail": made.keep(picture, ".png"),
            "collider": made.keep(standalone(solid, is_binary=True), ".glb"),
        },
    }
    return made


def _require_triangles(gltf: Gltf, otherwise: str) -> None:
    if (tri := cost(model := model_of(gltf)).tri) > MAX_SHAPE_TRIANGLES:
        predicate = f"draws {tri:,} triangles, and an entry may have at most {MAX_SHAPE_TRIANGLES:,}"
        raise Fault(REFUSED, predicate, "Split it, or simplify it first.")
    if not tri:
        raise Fault(REFUSED, otherwise, "Export the model with its surfaces.")
    triangles(model)  # It refuses positions that are no numbers.


def _mend(gltf: Gltf, details: Details) -> list[str]:
    changes = [unpack_draco(gltf), drop_degenerates(gltf)]
    _require_triangles(gltf, "has no triangle with any area")
    if details.winding != "keep":
        changes.append(mend_winding(gltf))
    gltf.drop_unused()
    return [*filter(None, changes), *(detail for _, detail in tidy(gltf))]


def cost_of(data: bytes, suffix: str) -> dict[str, int]:
    """What `me inspect` says of a file that stands alone."""
    path = Path(f"entry{suffix}").absolute()
    source = OverlaySource(EmptySource(path.parent), {path: data})
    return measured(priced_on(source, {path: Library(source).measure(path)}, None)[path].figures)


def thumbnail(flat: FlatModel, side: int = THUMBNAIL) -> bytes:
    return image_file(previews(flat, flat, side)[0], "png", None)


def _bounds(gltf: Gltf) -> tuple[Point, Point]:
    corners = triangles(model_of(gltf)).reshape(-1, 3)
    low, high = ([round(float(each), 6) + 0.0 for each in end] for end in (corners.min(axis=0), corners.max(axis=0)))
    return (low[0], low[1], low[2]), (high[0], high[1], high[2])


def _place(gltf: Gltf, details: Details) -> list[str]:
    """With one new node above the rest, so that skins, clips and morphs hold as they are."""
    changes, top = [], {}
    if (scale := _METRES[details.unit or "m"]) != 1:
        top["scale"] = [scale] * 3
        changes.append(f"scaled from {details.unit} to metres")
    if details.up in _UPRIGHT:
        top["rotation"] = _UPRIGHT[details.up]
        changes.append(f"turned from {details.up} up to y up")
    if details.pivot != "keep":
        put_under(trial := gltf.copy(), dict(top))
        low, high = _bounds(trial)
        base = [round((low[0] + high[0]) / 2, 6), low[1], round((low[2] + high[2]) / 2, 6)]
        if entries(gltf.json, "skins") and all(low[axis] <= 0 <= high[axis] for axis in (0, 2)):
            base[0] = base[2] = 0.0  # A character turns about its feet, however far its sword reaches.
        if max(map(abs, base)) > _IN_PLACE:
            top["translation"] = [0.0 - each for each in base]
            changes.append(f"moved the pivot to the base, from {decimal(math.hypot(*base), 4)} m away")
    if top:
        put_under(gltf, top)
    return changes


def put_under(gltf: Gltf, top: dict[str, object]) -> None:
    root: Json = gltf.json
    if not entries(root, "nodes"):
        root["nodes"] = [{"mesh": number} for number in range(len(entries(root, "meshes")))]
    if not entries(root, "scenes"):
        children = {child for node in entries(root, "nodes") for child in node.get("children") or ()}
        root["scenes"] = [{"nodes": [number for number in range(len(root["nodes"])) if number not in children]}]
    scene = root["scenes"][int(root.get("scene") or 0)]
    scene["nodes"] = [gltf.add("nodes", {"name": "pivot", **top, "children": scene["nodes"]})]
    root["scenes"], root["scene"] = [scene], 0  # Another scene may have had the same roots.


def _doubts(name: str, suffix: str, extent: list[float]) -> list[Diagnostic]:
    size = f"{' × '.join(decimal(side, 3) for side in extent)} m"
    advice = "State it with `--unit m`, `cm`, `mm`, `in` or `ft`. If it lies on its side, add `--up z`."
    if suffix not in _UNITLESS:
        is_possible = _POSSIBLE[0] <= max(extent) <= _POSSIBLE[1]
        message = f"{name} says that it is {size}, which may be the wrong unit"
        return [] if is_possible else [UNIT.at(Place(name), message, subjects=[name], help=advice)]
    if not _LIKELY[0] <= max(extent) <= _LIKELY[1]:
        message = f"{name} states no unit, and in metres it would be {size}"
        raise InputError(UNIT.at(Place(name), message, subjects=[name], help=advice, severity="error"))
    message = f"{name} states no unit, and was taken to be in metres: {size}"
    return [UNIT.at(Place(name), message, subjects=[name], help=advice)]
