"""The top of the page: did it pass, and if not, why."""

from collections import Counter
from collections.abc import Sequence

from ..figures import bare
from ..model import Report
from ..results import AssetResult, ContractResult
from ..words import counted, listed
from .findings import Finding
from .tags import Content, Html, prose, tag
from .widgets import COSTS, name_of

_MOST_ERRORS = 3


def headline(report: Report) -> tuple[str, str]:
    """A tone, and its words. `me inspect` gives no verdict."""
    if not report.ok:
        return ("bad", "Failed") if report.exit_status == 1 else ("near", "Could not judge")
    return ("good", "Passed") if report.total is None else ("plain", "Measured")


def verdict(report: Report, findings: Sequence[Finding]) -> Html:
    tone, words = headline(report)
    errors = [finding for finding in findings if finding["severity"] == "error"]
    first = [tag("li", tag("a", prose(e["message"]), href="#findings")) for e in errors[:_MOST_ERRORS]]
    return tag(
        f"header.verdict.{tone}",
        tag("h1", words),
        tag("p.summary", _counts(findings), " ", tag("span.quiet", _extent(report))),
        _base(report),
        tag("ul.first", first) if first else None,
        _totals(report),
    )


def _counts(findings: Sequence[Finding]) -> str:
    counts = Counter(finding["excuse"] or finding["severity"] for finding in findings)
    found = [counted(counts[name], name) for name in ("error", "warning") if counts[name]]
    found += [counted(counts[name], f"{name} fault") for name in ("waived", "baselined") if counts[name]]
    return f"{listed(found)}." if found else "No errors or warnings."


def _extent(report: Report) -> str:
    kinds = Counter(result.kind for result in report.results)
    contracts, assets = report.results_of(ContractResult), report.results_of(AssetResult)
    amounts = {
        "file": len({asset.file for asset in assets}),
        "contract": len({contract.name for contract in contracts}),
        "target": len({result.target for result in (*contracts, *assets)} - {None}),
        "layout check": kinds["layout"],
    }
    return " · ".join(counted(amount, noun) for noun, amount in amounts.items() if amount)


def _base(report: Report) -> Content:
    if report.base is None:
        return None
    ref, commit = tag("code", report.base["ref"]), tag("code", report.base["commit"][:10])
    return tag("p.quiet", "Changes are since ", commit, ", the merge base with ", ref, ".")


def _totals(report: Report) -> Content:
    if not report.total:
        return None
    figures = (tag("div", tag("dt", name_of(name)), tag("dd", bare(name, report.total[name]))) for name in COSTS)
    return tag("dl.totals", figures)
