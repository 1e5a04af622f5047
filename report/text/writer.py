"""The whole report: results first, then diagnostics, so that what needs doing is the last thing on screen."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, cast

from ..model import Report
from ..words import counted, listed
from .diagnostics import across_targets, diagnostic_lines
from .spans import Line, Span

if TYPE_CHECKING:
    from ..layouts import LayoutResult

_LEAST_URGENT_FIRST = ("note", "warning", "error")


def report_lines(report: Report, summary: bool = True) -> list[Line]:
    diagnostics = sorted(across_targets(report.diagnostics), key=lambda d: _LEAST_URGENT_FIRST.index(d.severity))
    blocks = [*_result_blocks(report), *map(diagnostic_lines, diagnostics)]
    if summary or diagnostics:
        blocks.append([_summary(report, Counter(diagnostic.severity for diagnostic in diagnostics))])
    return [line for block in blocks for line in (*block, [])][:-1]


def _result_blocks(report: Report) -> Iterator[Iterable[Line]]:
    if not report.results:
        return
    from ..results import AssetResult, BudgetResult, ContractResult, TargetResult
    from .budgets import budget_lines
    from .costs import asset_lines, contract_lines, target_lines

    if targets := report.results_of(TargetResult):
        yield target_lines(targets)
    loose = [asset for asset in report.results_of(AssetResult) if asset.contract is None]
    devices = dict.fromkeys(asset.target for asset in loose)
    total = report.total if len(devices) == 1 else None  # It is the worst target's.
    for target in devices:
        caption = [[Span(f"on {target}", "bold")]] if target else []
        yield [*caption, *asset_lines([asset for asset in loose if asset.target == target], total)]
    for result in report.results:
        if isinstance(result, ContractResult):
            yield contract_lines(result)
        elif isinstance(result, BudgetResult):
            yield budget_lines(result)
        elif result.kind == "layout":
            from .layouts import layout_lines

            yield layout_lines(cast("LayoutResult", result))


def _summary(report: Report, counts: Counter[str]) -> Line:
    found = listed([counted(counts[severity], severity) for severity in ("error", "warning") if counts[severity]])
    if report.ok:
        return [Span("Passed", "green"), Span(f", with {found}." if found else ".")]
    code = next(diagnostic.code for diagnostic in report.diagnostics if diagnostic.severity == "error")
    verdict = "Failed" if report.exit_status == 1 else "Could not judge"
    return [Span(verdict, "bold red"), Span(f": {found}. "), Span(f"`me explain {code}` says more.", "dim")]
