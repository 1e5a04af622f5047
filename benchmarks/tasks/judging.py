"""What a task is, how it is set up, and what every answer must keep to."""

import hashlib
import json
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np

import magicengine.api as me
from magicengine.authoring.agent.receipts import FOLDER
from magicengine.authoring.agent.workspace import Workspace, document_of
from magicengine.cli.server.tools import answer
from magicengine.report.diagnostic import InputError

from . import content

Patch = dict[str, Any]

CONTRACT = 'kind: contract\ntargets: [tier1]\ncontent: ["scenes/*.mir"]\neach: {tri: 20k}\n'


class Wrong(Exception):
    """Why an answer fails."""


def require(condition: object, why: str) -> None:
    if not condition:
        raise Wrong(why)


def near(found: Any, wanted: Any, within: float = 0.02) -> bool:
    return found is not None and np.shape(found) == np.shape(wanted) and np.allclose(found, wanted, 0, within)


class Project:
    """An answer, as a judge reads it."""

    def __init__(self, root: Path) -> None:
        self.root, self.workspace = root, Workspace(root)

    def ask(self, tool: str, **arguments: Any) -> Any:
        report = answer(self.workspace, tool, arguments).report
        require(report.ok, f"`{tool}` fails: {'; '.join(each.message for each in report.diagnostics)}")
        return report.results[0]

    def nodes(self, file: str) -> dict[str, Any]:
        return {node.id: node for node in self.ask("query", file=file, limit=1000).nodes}

    def attrs(self, file: str, op: str = "*") -> dict[str, Any]:
        document = self.workspace.document(self.root / file)
        return {id: document.fields(id).get("attrs", {}) for id in document.ids if fnmatchcase(document.op(id), op)}

    def placing(self, file: str, model: str) -> dict[str, Any]:
        """The nodes of a scene that place a model of this name."""
        return {id: attrs for id, attrs in self.attrs(file, "mesh.*").items() if Path(attrs["asset"]).stem == model}

    def bounds(self, file: str, id: str) -> np.ndarray:
        (node,) = (each for each in self.ask("query", file=file, ids=[id]).nodes if each.id == id)
        require(node.bounds, f"`{id}` draws nothing")
        return np.array(node.bounds)

    def spec(self, file: str) -> dict[str, Any]:
        return self.workspace.document(self.root / file).table

    def played(self, file: str, seconds: float, *script: Mapping[str, Any]) -> Any:
        return self.ask("measure", file=file, time=seconds, script=list(script), width=16, height=16)


@dataclass(frozen=True)
class Task:
    name: str
    grade: int  # 1 is one edit, 2 needs something to be found out first, and 3 is several steps.
    prompt: str
    files: Mapping[str, str]
    judge: Callable[[Project], None]  # Raises `Wrong`.
    solution: Sequence[Patch]
    cheat: Sequence[Patch]  # It lands, and looks like an answer.
    free: Sequence[
        str
    ] = ()  # `FILE:NODE` globs of what may be changed or removed. Nodes and files may always be added.
    models: Sequence[str] = ()
    has_vault: bool = False
    copies: Mapping[str, str] = field(default_factory=dict)  # More names for models.

    def start(self) -> dict[str, bytes]:
        files: content.Files = {"specs/game.yaml": CONTRACT}
        files |= {name: textwrap.dedent(text).lstrip("\n") for name, text in self.files.items()}
        files |= {f"assets/{name}.glb": content.model(name) for name in self.models}
        files |= {f"assets/{name}.glb": content.model(model) for name, model in self.copies.items()}
        files |= content.vault() if self.has_vault else {}
        return {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}


def set_up(task: Task, root: Path) -> None:
    root.mkdir(parents=True)
    for name, data in task.start().items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)


def verdict(task: Task, root: Path) -> str | None:
    """Why the answer fails, or None if it passes."""
    project = Project(root)
    try:
        _only_patched(task.start(), root)
        require(not (lost := list(_disturbed(task, project))), f"it changes {', '.join(lost)}, which was not asked")
        task.judge(project)
        errors = [each.message for each in me.check(cwd=root).diagnostics if each.severity == "error"]
        require(not errors, f"`me check` fails: {'; '.join(errors)}")
    except Wrong as wrong:
        return str(wrong)
    except InputError as error:
        return error.diagnostics[0].message
    return None


def _only_patched(start: Mapping[str, bytes], root: Path) -> None:
    """Each file is as it started, or as the receipt of a patch that had no grant says."""
    receipts = [json.loads(path.read_bytes())["receipt"] for path in (root / FOLDER).glob("*.json")]
    require(not any(each["held"] for each in receipts), "a patch had a grant")
    written = {(each["file"], each["written"]) for each in receipts}
    written |= {pair for each in receipts for pair in each["added"].items()}
    now = {path.relative_to(root).as_posix(): path for path in root.rglob("*") if path.is_file()}
    for name in sorted({*start, *now}):
        if any(part.startswith(".") for part in name.split("/")):
            continue
        require(name in now, f"{name} is gone")
        data = now[name].read_bytes()
        is_patched = (name, hashlib.sha256(data).hexdigest()) in written
        require(data == start.get(name) or is_patched, f"{name} was not written by a patch")


def _disturbed(task: Task, project: Project) -> Iterator[str]:
    for name, data in task.start().items():
        if (path := project.root / name).read_bytes() != data:
            old, new = document_of(path, name, data), project.workspace.document(path)
            changed = (f"{name}:{id}" for id in old.ids if old.saved(id) != new.saved(id))
            yield from (each for each in changed if not any(fnmatchcase(each, glob) for glob in task.free))


def completed(root: Path, patch: Patch, id: str) -> Patch:
    """With an id, and the hashes of what it edits."""
    ids = [edit.get("set") or edit["remove"] for edit in patch.get("edits", ()) if "add" not in edit]
    document = Workspace(root).document(root / patch["file"]) if ids else None
    return {"id": id, **patch, **({"read": {each: document.hash(each) for each in ids}} if document else {})}


def add(id: str, op: str | None = None, **attrs: Any) -> dict[str, Any]:
    return {"add": id, "attrs": attrs} | ({"op": op} if op else {})


def put(id: str, **attrs: Any) -> dict[str, Any]:
    return {"set": id, "attrs": attrs}


def edits(file: str, *each: Mapping[str, Any], **more: Any) -> list[Patch]:
    return [{"file": file, **({"edits": list(each)} if each else {}), **more}]
