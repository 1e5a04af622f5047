"""The public functions of styles. Bad input is a diagnostic in the report, never an exception."""

from collections.abc import Iterable

from ..checkers.run import Settings
from ..report.model import Report
from ._commands import PathLike, _path, _run, _texts


def style_measure(
    paths: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    scenes: str | Iterable[str] = (),
    target: str | None = None,
    force: bool = False,
    cwd: PathLike | None = None,
) -> Report:
    """Does what `me style measure` does: a `StyleResult`, if the style was written."""
    from ..authoring.style.commands import measure

    run = _run(cwd, Settings(targets=(target,) if target else (), force=force))
    references = [_path(run, path) for path in _texts(paths)]
    return run.report_of(measure(run, references, _path(run, output), _texts(scenes)))


def style_check(
    paths: PathLike | Iterable[PathLike] = (),
    *,
    style: str | None = None,
    output: PathLike | None = None,
    target: str | None = None,
    force: bool = False,
    cwd: PathLike | None = None,
) -> Report:
    """Does what `me style check` does, and asks no model: a `CritiqueResult` for each frame."""
    from ..authoring.style.commands import check

    run = _run(cwd, Settings(targets=(target,) if target else (), force=force))
    files = [_path(run, path) for path in _texts(paths)]
    return run.report_of(check(run, files, style, _path(run, output) if output else None))
