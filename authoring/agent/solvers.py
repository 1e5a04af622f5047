"""`grow`, `fit` and `repair` as parts of a patch. Each gives a draft, which is then judged as any other is."""

import hashlib
import json
import math
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ...checkers.run import Run
from ...mir.binary import to_binary
from ...mir.model import Module, Node
from ...project.root import SPECS
from ...project.source import absolute, relative
from ...project.vault import provenance_of
from ...report.diagnostic import Diagnostic, InputError
from ...report.fits import FitResult
from ...specs.patch import Edit, Patch
from ...specs.quantities import fraction
from ..rules import OUTSIDE, WRONG_FILE
from .additions import IN_VAULT, Files, only_new, vault_copy
from .document import Document
from .loosenings import accounts_above, inherited, limit_and_cap
from .scene_document import SceneDocument
from .spec_document import SpecDocument
from .workspace import Workspace, document_of

FITTED = "assets/fitted"  # From the project's root.
_OF_GEOMETRY = ("asset", "part", "segments")


@dataclass(frozen=True)
class Draft:
    document: Document
    files: Files = field(default_factory=dict)  # New ones that it needs.
    remarks: tuple[Diagnostic, ...] = ()

    def run(self, workspace: Workspace) -> Run:
        """On the project as it would be."""
        own = {} if self.document.data is None else {self.document.path: self.document.data}
        return Run(workspace.with_files(self.files | own).source())

    def holding(self, data: bytes) -> "Draft":
        return replace(self, document=document_of(self.document.path, self.document.name, data))


def solved(workspace: Workspace, patch: Patch, draft: Draft) -> Draft:
    """Raises `InputError`."""
    for key, solver in (("grow", _grown), ("fit", _fitted), ("repair", _repaired)):
        if key not in patch.solvers:
            continue
        document = draft.document
        is_layout = isinstance(document, SpecDocument) and document.is_layout
        if not (is_layout if key == "repair" else isinstance(document, SceneDocument)):
            message = f"`{key}` is for a {'layout' if key == 'repair' else 'scene'}, and {document.name} is none"
            raise WRONG_FILE.error(patch.table.key_place(key), message)
        draft = solver(workspace, patch, draft)
    return draft


def _errors(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    return [each for each in diagnostics if each.severity == "error"]


def _repaired(workspace: Workspace, patch: Patch, draft: Draft) -> Draft:
    from ...checkers.layout.repair.repair import Repaired, repair_findings

    findings = repair_findings(draft.run(workspace), draft.document.path)
    if found := findings.evidence_of(Repaired):
        return draft.holding(found[0].data)
    if errors := _errors(findings.diagnostics):
        raise InputError(*errors)
    return draft


def _fitted(workspace: Workspace, patch: Patch, draft: Draft) -> Draft:
    """The scene is given lighter copies of its models. Their sources stay, for other scenes and for an undo."""
    from ..fit.fit import DEFAULT_MAX_ERROR, Request, fit_content

    scene = draft.document
    assert isinstance(scene, SceneDocument)
    contract = workspace.root / SPECS / ".budgets.json"
    limits = _budgets_as_contract(scene, contract, workspace.root)
    run, paths = replace(draft, files=draft.files | limits).run(workspace), [scene.path, *limits]
    stated = patch.solvers["fit"].get("max_error")
    max_error = DEFAULT_MAX_ERROR if stated is None else float(stated.rstrip("% ")) / 100
    nodes: dict[Path, list[str]] = {}
    for node in scene.module.nodes.values():
        if node.op.startswith("mesh.") and isinstance(asset := node.attrs.get("asset"), str):
            nodes.setdefault(absolute(scene.path.parent, asset), []).append(node.id)
    for file in (*nodes, *run.library.files_behind(scene.path)):
        if not file.is_relative_to(workspace.root):
            name = run.source.name(file)
            message = f"`fit` cannot copy {name}, which is outside the project"
            raise OUTSIDE.error(patch.table.key_place("fit"), message, subjects=[name], help="Use `me fit` instead.")
    edits, files = list[Edit](), dict(draft.files)
    with TemporaryDirectory() as scratch, run.closing_jobs():
        report = fit_content(run, Request(paths, Path(scratch), max_error=max_error))
        if errors := _errors(report.diagnostics):
            made = set(map(run.source.name, limits))
            raise InputError(*(_for_a_patch(each) for each in errors if each.file not in made))
        changed = {absolute(run.source.cwd, each.file): each for each in report.results_of(FitResult) if each.changes}
        for model, ids in nodes.items():
            behind = {model, *run.library.files_behind(model)}
            results = [changed[path] for path in behind & changed.keys()]
            free = [id for id in ids if all(_may_take(scene.module, id, each) for each in results)]
            if not (free and behind & changed.keys()):
                continue
            copy, copies = _copied(workspace.root, Path(scratch), model, behind)
            if free == ids:  # A copy that this very patch took from the vault is then of no use.
                files = {path: data for path, data in files.items() if path not in (model, provenance_of(model))}
            files |= only_new(workspace, copies)
            edits += [
                Edit("set", id, {"attrs": {"asset": relative(scene.path.parent, copy)}}, patch.table) for id in free
            ]
    return replace(draft, document=scene.edited(edits), files=files)


def _may_take(module: Module, id: str, result: FitResult) -> bool:
    reduce, most = (inherited(module, module.nodes[id], key) for key in ("reduce", "max_error"))
    lossy = {"textures" if each.change.endswith("-image") else "meshes" for each in result.changes if each.error}
    is_allowed = reduce in (None, True) or (reduce is not False and all(kind == reduce for kind in lossy))
    return is_allowed and (most is None or result.error <= fraction(most))


def _for_a_patch(error: Diagnostic) -> Diagnostic:
    """Its advice names a flag of `me fit`."""
    advice = re.sub(r"`--max-error (\S+%)`.*", r'`fit: {"max_error": "\1"}`.', error.help or "")
    return replace(error, help=advice.replace("--max-error", "max_error") or None)


def _budgets_as_contract(scene: SceneDocument, contract: Path, root: Path) -> Files:
    """`me fit` heeds contracts alone. So what each node's budget covers becomes a scene, with that as its limit."""
    covered: dict[str, dict[str, Node]] = {}
    for node in scene.module.nodes.values():
        if node.op.startswith(("mesh.", "shape.")):
            attrs = {key: value for key, value in node.attrs.items() if key in _OF_GEOMETRY}
            for account in (node.id, *accounts_above(scene.module, node)):
                covered.setdefault(account, {})[node.id] = Node(
                    node.id, node.op.replace("animated", "static"), (), attrs
                )
    files, overrides = Files(), []
    for id, nodes in covered.items():
        caps = {name: limit_and_cap(scene.module.nodes[id].budget, name)[1] for name in ("tri", "tex")}
        if each := {name: int(cap) for name, cap in caps.items() if math.isfinite(cap)}:
            files[path := scene.path.with_name(f".{id}.mirb")] = to_binary(Module(nodes))
            overrides.append({"content": [relative(root, path)], "each": each})
    if overrides:
        content = [each["content"][0] for each in overrides]
        files[contract] = json.dumps({"kind": "contract", "content": content, "overrides": overrides}).encode()
    return files


def _copied(root: Path, output: Path, model: Path, behind: set[Path]) -> tuple[Path, Files]:
    """A model and its side files, from where `me fit` wrote them to a folder that is named for their content."""
    paths = sorted({*behind, *map(provenance_of, behind)})
    written = {path: file.read_bytes() for path in paths if (file := output / path.relative_to(root)).is_file()}
    folder = root / FITTED / hashlib.sha256(b"".join(written.values())).hexdigest()[:8]
    common = os.path.commonpath([path.parent for path in written])
    return folder / model.relative_to(common), {folder / path.relative_to(common): written[path] for path in written}


def _grown(workspace: Workspace, patch: Patch, draft: Draft) -> Draft:
    from ..grow.grow import grammar_named, grown

    asked, path = patch.solvers["grow"], draft.document.path
    if (name := str(asked["grammar"])).startswith(IN_VAULT):
        copy, files = vault_copy(workspace, name)
        name, draft = workspace.source().name(copy), replace(draft, files=draft.files | files)
    workspace.inside(name, patch.table["grow"].place("grammar"))  # A bare name passes, as a file in the root.
    run = draft.run(workspace)
    growth = grown(run, workspace.vault(), grammar_named(run, name), int(asked.get("seed", 1)), path)
    if not growth.files:
        raise InputError(*growth.findings.diagnostics)
    pieces = only_new(workspace, {each: data for each, data in growth.files.items() if each != path})
    gaps = tuple(each for each in growth.findings.diagnostics if each.code.startswith("grow/"))
    return replace(draft.holding(growth.files[path]), files=draft.files | pieces, remarks=gaps)
