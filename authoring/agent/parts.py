"""What is in a model, by the names and the numbers that a scene's nodes use for it."""

from collections import defaultdict
from pathlib import Path

from ...assets.arrays import FlatModel, Part
from ...assets.decoded.read import decode_model
from ...checkers.content.tally import priced, pricing_on
from ...checkers.run import Run
from ...geometry.transforms import IDENTITY, Box, multiply, transform, union
from ...report.agent import ClipFacts, ModelResult, PartFacts
from ...scene.hierarchy import part_world
from ...scene.references import variant_names
from ...specs.rules import INVALID
from ...specs.vault import entry_named
from ..rules import WRONG_FILE
from .additions import IN_VAULT
from .workspace import Workspace


def model_facts(workspace: Workspace, file: str, limit: int, after: str | None) -> tuple[ModelResult, FlatModel]:
    """`file` is a model of the project or of the vault. Raises `InputError`."""
    if not (after is None or (after.isascii() and after.isdigit() and len(after) < 10)):
        raise INVALID.error(None, f"for a model, `after` is the index of a part, so not `{after[:60]}`")
    run, path, name = _located(workspace, file)
    asset, flat = run.library.measure(path), run.library.read(path, decode_model)
    figures = priced(name, asset, pricing_on(None)).figures
    rest = [index for index in sorted(flat.shown) if after is None or index > int(after)]
    clips = [
        ClipFacts(index, clip.name, round(max(float(each.times[-1]) for each in (*clip.channels, *clip.weights)), 4))
        for index, clip in enumerate(flat.clips)
    ]
    boxes = _boxes(flat)
    result = ModelResult(
        file=name,
        cost={key: figures[key] for key in ("tri", "draw", "tex")},
        bounds=_rounded(asset.bounds),
        parts=tuple(_part(index, flat.parts[index], boxes[index]) for index in rest[:limit]),
        next=str(rest[limit - 1]) if len(rest) > limit else None,
        clips=tuple(clips),
        variants=tuple(variant_names(flat)),
    )
    return result, flat


def _located(workspace: Workspace, file: str) -> tuple[Run, Path, str]:
    if not file.startswith(IN_VAULT):
        path, run = workspace.inside(file), Run(workspace.source())
        return run, path, run.source.name(path)
    vault = workspace.vault()
    if (entry := entry_named(vault, file.removeprefix(IN_VAULT))).kind != "model":
        raise WRONG_FILE.error(
            None, f"`{entry.name}` is a {entry.kind}, and has no parts", help="A search describes it."
        )
    return Run(vault.source), vault.path(entry.files["main"]), IN_VAULT + entry.name


def _boxes(model: FlatModel) -> dict[int, Box | None]:
    """In the model, round what each part and those below it draw. Joints place a skinned mesh, so it is left out."""
    inside: dict[int | None, list[Box]] = defaultdict(list)
    boxes = {}
    for index in reversed(model.shown):
        part, world = model.parts[index], part_world(model.parts, index)
        if not part.skin:
            copies = [IDENTITY] if part.instances is None else part.instances[:, :3].reshape(-1, 12).tolist()
            matrices = [multiply(world, tuple(copy)) for copy in copies]
            inside[index] += [transform(each.geometry.bounds, at) for each in part.primitives for at in matrices]
        boxes[index] = box = union(inside[index])
        inside[part.parent] += [box] if box else []
    return boxes


def _rounded(box: Box | None) -> list[list[float]] | None:
    return box and [[round(x, 4) + 0 for x in corner] for corner in box]


def _part(index: int, part: Part, box: Box | None) -> PartFacts:
    solid = [each for each in part.primitives if each.geometry.tri]
    materials = tuple(dict.fromkeys(each.material.name for each in solid if each.material.name))
    tri = sum(each.geometry.tri for each in solid)
    return PartFacts(index, part.name, part.parent, tri, materials, bool(part.skin), _rounded(box))
