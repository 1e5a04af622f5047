"""An agent's operations. Bad input is a diagnostic in the report, never an exception."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from ..authoring.agent import patch as patching
from ..authoring.agent import query as querying
from ..authoring.agent.workspace import Workspace
from ..project.source import absolute
from ..report.diagnostic import InputError
from ..report.model import Report
from ..specs.patch import patch_of_value
from ..specs.rules import INVALID

PathLike = str | os.PathLike[str]
Grant = Literal["specs", "budget"]


def query(
    path: PathLike | None = None,
    *,
    ids: str | Iterable[str] = (),
    ops: str | Iterable[str] = (),
    under: str | None = None,
    over_budget: bool = False,
    targets: PathLike | Iterable[PathLike] = (),
    limit: int = querying.PAGE,
    after: str | None = None,
    cwd: PathLike | None = None,
) -> Report:
    """Does what `me query` does: one `QueryResult`, or for a model a `ModelResult`, unless the query is refused."""
    try:
        if not isinstance(limit, int) or limit < 1:
            raise INVALID.error(None, f"`limit` must be a whole number from 1 up, not {limit!r:.60}")
        selector = querying.Selector(_texts("ids", ids), _texts("ops", ops), _text("under", under), over_budget)
        workspace, file = Workspace(_folder(cwd)), _text("path", path)
        return querying.query(workspace, file, selector, _texts("targets", targets), limit, _text("after", after))
    except InputError as error:
        return Report(error.diagnostics)


def patch(
    patch: Mapping[str, Any] | None = None,
    *,
    undo: str | None = None,
    dry_run: bool = False,
    sector: str | None = None,
    grants: Grant | Iterable[Grant] = (),
    cwd: PathLike | None = None,
) -> Report:
    """Does what `me patch` does: one `PatchResult`, unless the patch is malformed."""
    try:
        if (patch is None) == (undo is None):
            raise INVALID.error(None, "give either a patch, or the id of one as `undo`")
        granted = _texts("grants", grants)
        if unknown := [grant for grant in granted if grant not in ("specs", "budget")]:
            raise INVALID.error(None, f"a grant is `specs` or `budget`, not {unknown[0]!r:.60}")
        value = {"id": f"undo-{undo}", "undo": undo} if patch is None else patch
        given = patch_of_value(dict(value) if isinstance(value, Mapping) else value)
        return patching.patch(Workspace(_folder(cwd), _text("sector", sector), granted), given, dry_run)
    except InputError as error:
        return Report(error.diagnostics)


def _folder(cwd: PathLike | None) -> Path:
    name = _text("cwd", cwd) or "."
    if not os.path.isdir(name):
        raise INVALID.error(None, f"`cwd` is {name}, which is not a folder")
    return absolute(Path.cwd(), name)


def _text(name: str, given: object) -> str | None:
    text = os.fspath(given) if isinstance(given, os.PathLike) else given
    if text is None or isinstance(text, str):
        return text
    raise INVALID.error(None, f"`{name}` takes text, not {given!r:.60}")


def _texts(name: str, given: object) -> tuple[str, ...]:
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return tuple(text for each in several if (text := _text(name, each)) is not None)
