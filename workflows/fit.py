"""`me fit`, from what a command line or a caller gives."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..authoring.fit.fit import DEFAULT_MAX_ERROR, Request, fit_content
from ..authoring.fit.rules import BAD_REQUEST
from ..authoring.fit.stage import Progress
from ..checkers.run import Lent, Run, Settings
from ..compiler.jobs.runner import Jobs
from ..report.diagnostic import InputError
from ..report.model import Report
from ..specs.quantities import QuantityError, fraction, is_percentage
from .start import started


def fit(
    cwd: Path,
    settings: Settings,
    jobs: Jobs,
    paths: Sequence[Path],
    output: Path | None,
    write: bool,
    max_error: str | float | None,
    progress: Progress | None = None,
) -> Report:
    try:
        if output and write:
            raise BAD_REQUEST.error(None, "`output` and `write` exclude each other")
        request = Request(paths, output, write, error_bound(max_error), progress)
        with started(cwd, settings) as run:
            return fit_content(Run(run.source, settings, cache=run.cache, lent=Lent(jobs=jobs)), request)
    except InputError as error:
        return Report(error.diagnostics)


def error_bound(given: str | float | None) -> float:
    if given is None:
        return DEFAULT_MAX_ERROR
    with suppress(QuantityError, ValueError):
        if 0 <= (part := float(fraction(given) if is_percentage(given) else given)) <= 1:
            return part
    advice = "Give a percentage, such as 10%, or a part of 1, such as 0.1."
    raise BAD_REQUEST.error(None, f"`--max-error {given}` is not from 0% to 100%", help=advice)
