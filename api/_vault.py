"""The public functions of the vault. Bad input is a diagnostic in the report, never an exception."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal

from ..checkers.run import Run, Settings
from ..project.vault import vault_of
from ..report.findings import Findings
from ..report.model import Report
from ._commands import PathLike, _path, _run, _texts


def vault_add(
    paths: PathLike | Iterable[PathLike],
    *,
    licence: str = "",
    source: str = "",
    author: str = "",
    name: str = "",
    prefix: str = "",
    description: str = "",
    tags: str | Iterable[str] = (),
    unit: Literal["", "m", "cm", "mm", "in", "ft"] = "",
    up: Literal["", "x", "y", "z"] = "",
    pivot: Literal["", "base", "keep"] = "",
    winding: Literal["", "mend", "keep"] = "",
    replace: bool = False,
    vault: PathLike | None = None,
    cwd: PathLike | None = None,
) -> Report:
    """Does what `me vault add` does: an `EntryResult` for each file that was taken."""
    from ..authoring.vault.add import add
    from ..authoring.vault.details import Details

    run = _run(cwd, Settings())
    details = Details(licence, source, author, name, prefix, description, _texts(tags), unit, up, pivot, winding)
    files = [_path(run, path) for path in _texts(paths)]
    return _report(run, lambda: add(run, vault_of(run.source, vault), files, details, replace))


def vault_list(*, vault: PathLike | None = None, cwd: PathLike | None = None) -> Report:
    """Does what `me vault list` does: an `EntryResult` for each entry."""
    from ..authoring.vault.store import listed

    run = _run(cwd, Settings())
    return _report(run, lambda: listed(vault_of(run.source, vault)))


def vault_search(
    words: str = "",
    *,
    like: PathLike | None = None,
    limits: Mapping[str, int | str] | None = None,
    size: Sequence[float] | None = None,
    as_is: bool = False,
    max_error: float | str = 0.04,
    type: str | None = None,
    tags: str | Iterable[str] = (),
    licences: str | Iterable[str] = (),
    by_words: bool = False,
    top: int = 10,
    vault: PathLike | None = None,
    cwd: PathLike | None = None,
) -> Report:
    """Does what `me vault search` does: a `MatchResult` for each match, the best first."""
    from ..authoring.vault.search.search import Query, search
    from ..workflows.fit import error_bound

    run = _run(cwd, Settings())

    def found() -> Findings:
        file, bound = None if like is None else _path(run, like), error_bound(max_error)
        query = Query(
            words, file, limits or {}, size, as_is, bound, type, _texts(tags), _texts(licences), by_words, top
        )
        return search(run, vault_of(run.source, vault), query)

    return _report(run, found)


def vault_use(
    names: str | Iterable[str],
    *,
    output: PathLike | None = None,
    limits: Mapping[str, int | str] | None = None,
    contract: PathLike | None = None,
    max_error: float | str = 0.04,
    lod: int = 0,
    collider: bool = False,
    as_is: bool = False,
    force: bool = False,
    vault: PathLike | None = None,
    cwd: PathLike | None = None,
) -> Report:
    """Does what `me vault use` does: a `CopyResult` for each entry that was written."""
    from ..authoring.vault.take import Wanted, take
    from ..workflows.fit import error_bound

    run = _run(cwd, Settings(_texts(contract)[0] if contract else None, force=force))

    def taken() -> Findings:
        folder = None if output is None else _path(run, output)
        wanted = Wanted(folder, dict(limits or {}), error_bound(max_error), lod, collider, as_is)
        return take(run, vault_of(run.source, vault), _texts(names), wanted)

    return _report(run, taken)


def vault_credits(*, cwd: PathLike | None = None) -> Report:
    """Does what `me vault credits` does: a `CreditResult` for each source, author and licence."""
    from ..authoring.vault.credits import credits

    run = _run(cwd, Settings())
    return _report(run, lambda: credits(run))


def grow(
    grammar: PathLike,
    output: PathLike,
    *,
    seed: int = 1,
    targets: str | Iterable[str] = (),
    force: bool = False,
    vault: PathLike | None = None,
    cwd: PathLike | None = None,
) -> Report:
    """Does what `me grow` does: a `GrowResult`, if the scene was written."""
    from ..authoring.grow import grow

    run = _run(cwd, Settings(targets=_texts(targets), force=force))
    [reference], [scene] = _texts(grammar), _texts(output)
    return run.report_of(grow.grow(run, vault_of(run.source, vault), reference, seed, _path(run, scene)))


def _report(run: Run, job: Callable[[], Findings]) -> Report:
    findings = Findings()
    with findings.guard():
        findings += job()
    return run.report_of(findings)
