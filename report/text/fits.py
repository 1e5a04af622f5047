"""What `me fit` changed: each file before and after, then what was given up and why."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..fits import ChangeName, FitChange, FitResult
from ..model import Report
from ..results import BudgetResult, ContractResult
from ..words import COSTS, bare, counted, decimal, listed
from .spans import Line, Span, heading, left_out, table

MOST_PREVIEWS = 48  # The HTML page shows pictures of the first so many of `changed_files`.
_MOST_FILES, _MOST_CHANGES, _MOST_KEPT = 12, 6, 8


class Tally(NamedTuple):
    """One kind of change, over all files."""

    change: ChangeName
    files: int
    error: float  # The worst.
    because: str  # Of the worst.


def changed_files(results: Sequence[FitResult]) -> list[FitResult]:
    """The worst error first."""
    return sorted((r for r in results if r.status == "changed"), key=lambda result: (-result.error, result.file))


def kept_files(results: Sequence[FitResult]) -> list[FitResult]:
    return [result for result in results if result.status == "kept"]


def changes_of(result: FitResult) -> list[FitChange]:
    return sorted(result.changes, key=lambda change: -change.error)


def moved_measures(results: Sequence[FitResult]) -> list[str]:
    """Those that changed in any of the files, the usual costs first."""
    moved = {name: None for r in results for name, amount in r.after.items() if r.before.get(name, amount) != amount}
    return [name for name in COSTS if name in moved] + [name for name in moved if name not in COSTS]


def columns(report: Report, results: Sequence[FitResult]) -> list[str]:
    """A table has room only for those of the moved measures that have a limit."""
    limited = {row.resource for contract in report.results_of(ContractResult) for row in contract.usage}
    limited.update(name for budget in report.results_of(BudgetResult) for name in budget.accounts.get("/", ()))
    moved = moved_measures(results)
    return [name for name in moved if name in limited] or moved


def tallies(results: Sequence[FitResult]) -> list[Tally]:
    made: dict[ChangeName, list[tuple[str, FitChange]]] = defaultdict(list)
    for result in results:
        for change in result.changes:
            made[change.change].append((result.file, change))
    rows = []
    for name, changes in made.items():
        worst = max((change for _, change in changes), key=lambda change: change.error)
        rows.append(Tally(name, len({file for file, _ in changes}), worst.error, worst.because))
    return sorted(rows, key=lambda row: (-row.error, -row.files))


def error_text(error: float) -> str:
    """Only a change that loses nothing reads as 0."""
    return "<0.1%" if 0 < error < 0.001 else f"{decimal(100 * error, 1)}%"


def move_text(result: FitResult, measure: str) -> str:
    """`9,828 → 4,914`, or one figure if it stayed."""
    before, after = result.before.get(measure), result.after.get(measure)
    if before is None or after is None:
        return ""
    return bare(measure, after) if before == after else f"{bare(measure, before)} → {bare(measure, after)}"


def what_text(result: FitResult, change: FitChange) -> str:
    if change.subject == result.file:
        return change.detail
    file, _, number = change.subject.rpartition("#")
    return f"{f'image {number}' if file == result.file else change.subject}: {change.detail}"


def why_text(change: FitChange) -> str:
    return f"{error_text(change.error)} error" + (f", for {change.because}" if change.because else "")


def overview(report: Report) -> str:
    results = report.results_of(FitResult)
    changed, kept = changed_files(results), kept_files(results)
    if not changed:
        words = f"no change to {counted(len(results), 'file')}"
    else:
        words = f"changes to {len(changed):,} of {counted(len(results), 'file')}"
        words += f", with an error of at most {error_text(changed[0].error)}"
        if any(found.code == "fit/no-fit" for found in report.diagnostics):
            words = f"nothing was written; the nearest miss has {words}"
    return f"{words}; {len(kept):,} left alone" if kept else words


def fit_lines(report: Report) -> Iterator[Line]:
    results = report.results_of(FitResult)
    changed = changed_files(results)
    yield [Span("fit", "bold"), Span(f": {overview(report)}")]
    if changed:
        shown = changed[:_MOST_FILES]
        yield from _cost_lines(shown, columns(report, shown))
        yield from left_out(len(changed) - len(shown), "file")
        yield []
        yield from _change_lines(shown) if shown == changed else _tally_lines(changed)
    yield from _kept_lines(kept_files(results))


def _cost_lines(results: Sequence[FitResult], measures: Sequence[str]) -> list[Line]:
    rows: list[Sequence[Span | str]] = [heading("file", *measures, "error")]
    for result in results:
        moved = moved_measures([result])
        costs = (Span(move_text(result, name), "" if name in moved else "dim") for name in measures)
        rows.append([result.file, *costs, error_text(result.error)])
    return table(rows, "<" + ">" * len(measures) + ">")


def _change_lines(results: Sequence[FitResult]) -> Iterator[Line]:
    shown = [changes_of(result)[:_MOST_CHANGES] for result in results]
    rows = [
        [Span(change.change, "yellow" if change.error else "green"), error_text(change.error)]
        for changes in shown
        for change in changes
    ]
    starts = iter(table(rows, "<>", indent=4))
    for result, changes in zip(results, shown, strict=True):
        written = f" → {result.output}" if result.output not in (None, result.file) else ""
        yield [Span(f"  {result.file}", "bold"), Span(written, "dim")]
        for change in changes:
            why = f", for {change.because}" if change.because else ""
            yield [*next(starts), Span(f"  {what_text(result, change)}"), Span(why, "dim")]
        for line in left_out(len(result.changes) - len(changes), "change"):
            yield [Span("  "), *line]
        if result.reason:
            yield [Span("    but ", "yellow"), Span(result.reason)]


def _tally_lines(results: Sequence[FitResult]) -> list[Line]:
    rows = [[row.change, f"{row.files:,}", error_text(row.error), Span(row.because, "dim")] for row in tallies(results)]
    return table([heading("change", "files", "worst error", "for"), *rows], "<>><")


def _kept_lines(results: Sequence[FitResult]) -> Iterator[Line]:
    files: dict[str | None, list[str]] = defaultdict(list)
    for result in results:
        files[result.reason].append(result.file)
    for reason, names in list(files.items())[:_MOST_KEPT]:
        why = f": {reason}" if reason else ""
        yield [Span("  left alone: ", "yellow"), Span(listed(names, most=3) + why)]
    yield from left_out(sum(map(len, list(files.values())[_MOST_KEPT:])), "file")
