"""The patches that builders' replies stand for: those that make files, and then one that adds the nodes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...project.root import SPECS
from ...scene.recipes import Addition, additions, content_of
from ...specs.patch import Patch, patch_of_value
from ...specs.recipe import Exchange
from ..agent.loosenings import SECTIONS
from ..agent.scene_document import SceneDocument
from ..agent.workspace import Workspace

_DRAFT = "generate (draft)"  # A patch gets its real id when it is published.


def files_of(workspace: Workspace, scene: SceneDocument, exchange: Exchange) -> dict[str, Path]:
    """Those that a reply fills."""
    request = exchange.request
    if not (content := content_of(request, exchange.response)):
        return {}
    paths = {key: workspace.inside(spelling, folder=scene.path.parent) for key, spelling in request.files.items()}
    if isinstance(content, str):
        paths.pop("grammar", None)  # It names one that exists.
    return paths


def file_patches(workspace: Workspace, scene: SceneDocument, exchange: Exchange) -> Iterator[Patch]:
    request, content = exchange.request, content_of(exchange.request, exchange.response)
    names = {key: workspace.source().name(path) for key, path in files_of(workspace, scene, exchange).items()}
    if "layout" in names:
        edits = _spec_edits(content, SECTIONS)
        yield _patch(names["layout"], create="layout", edits=edits, repair=True)
    if "grammar" in names:
        share = {name: amount for name, amount in request.left.items() if name in ("tri", "draw")}
        edits = _spec_edits({"budget": share} | content if share else content, ())
        yield _patch(names["grammar"], create="grammar", edits=edits)
    if "scene" in names:
        yield _patch(names["scene"], grow={"grammar": names.get("grammar", content), "seed": request.seed})


def _patch(file: str, **fields: Any) -> Patch:
    return patch_of_value({"id": _DRAFT, "file": file, **fields})


def _spec_edits(spec: Mapping[str, Any], sections: Sequence[str]) -> list[Addition]:
    nodes = {}
    for key, value in spec.items():
        if key in sections and isinstance(value, dict):
            nodes |= {f"{key}/{name}": entry for name, entry in value.items()}
        elif key not in ("kind", "version"):
            nodes[key] = value
    return [{"add": id, "attrs" if isinstance(value, dict) else "value": value} for id, value in nodes.items()]


def scripts_of(workspace: Workspace, scene: SceneDocument, exchanges: Sequence[Exchange]) -> dict[Path, bytes]:
    return {
        path: content_of(exchange.request, exchange.response).encode()
        for exchange in exchanges
        if (path := files_of(workspace, scene, exchange).get("script"))
    }


def node_patch(scene: SceneDocument, edits: Sequence[Addition], scripts: Mapping[Path, bytes]) -> Patch:
    if not edits:  # Only scripts are missing. A written patch may leave out its edits only for a solver.
        return replace(_patch(scene.name, fit=True), solvers={}, files=scripts)
    return replace(_patch(scene.name, edits=edits), files=scripts)


def signed(workspace: Workspace, scene: SceneDocument, exchange: Exchange, recipe: str) -> Iterator[Addition]:
    """With their provenance. A copy that the project has is named as it is, so that a replay needs no vault."""
    request = exchange.request
    provenance = {"by": f"agent:{request.role}", "seed": request.seed, "model": request.model}
    provenance |= {"recipe": recipe, "request": request.hash}
    source, specs = workspace.source(), workspace.root / SPECS

    def exists(key: str, copy: str) -> bool:
        if key in ("asset", "scene"):
            return source.is_file(scene.path.parent / copy)
        return any(Path(name).stem == copy for name in source.entries(specs))

    for edit in additions(request, exchange.response):
        copies = {key: copy for key, copy in exchange.copies.get(edit["add"], {}).items() if exists(key, copy)}
        yield edit | {"attrs": edit["attrs"] | copies, "provenance": provenance}
