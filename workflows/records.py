"""The files that `me check` writes when asked to."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from ..checkers.rules import NOT_WRITTEN, WRITTEN
from ..checkers.run import Run
from ..project.atomic import write_file, write_output
from ..report.diagnostic import Place
from ..specs.lock import lock_path, lock_text, read_lock

if TYPE_CHECKING:
    from ..checkers.budgets.case import Case


def write_locks(run: Run) -> None:
    """Entries for occasions that this run did not settle stay as they are."""
    by_lock: dict[Path, list[Case]] = {}
    for case in run.budgets:
        path = lock_path(case.budget.path)
        if case.is_met and case.complete and (case.choices or run.source.is_file(path)):
            by_lock.setdefault(path, []).append(case)
    if not by_lock:
        run.diagnostics.append(NOT_WRITTEN.at(None, "no lock was written, because no budget with options was met"))
    for path, cases in by_lock.items():
        with run.guard():
            old = read_lock(run.source, path)
            entries = {key: choices for key, choices in (old | {c.key: c.choices for c in cases}).items() if choices}
            if entries != old:
                write(run, path, lock_text(entries), write_file)


def write_smtlib(run: Run, path: Path) -> None:
    from ..checkers.budgets.smtlib import smtlib

    if run.budgets:
        write(run, path, smtlib(run.budgets))
    else:
        message = f"{run.source.name(path)} was not written, because no budget was checked"
        run.diagnostics.append(NOT_WRITTEN.at(None, message))


def write(
    run: Run, path: Path, content: str | bytes, writer: Callable[[Path, str | bytes, str], None] = write_output
) -> None:
    name = run.source.name(path)
    with run.guard():
        writer(path, content, name)
        run.diagnostics.append(WRITTEN.at(Place(name), f"wrote {name}", subjects=[name]))
