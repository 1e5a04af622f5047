"""Use against limit, for each contract on each target."""

from collections.abc import Iterator
from itertools import groupby

from ..figures import bare, signed
from ..model import Report
from ..results import ContractResult, Usage
from ..words import counted
from .tags import Html, Section, tag
from .widgets import card, change, gauge, name_of, percent, tone_of

_SCOPES = {"total": "All together", "growth": "Growth", "each": "Each file", "package": "Built package"}


def limit_sections(report: Report) -> Iterator[Section]:
    if contracts := report.results_of(ContractResult):
        yield Section("limits", "Limits", tag("div.cards", map(_contract, contracts)))


def _contract(result: ContractResult) -> Html:
    rows = sorted((*result.usage, *_unlimited(result)), key=lambda row: list(_SCOPES).index(row.scope))
    groups = [
        (tag("h4", _SCOPES[scope]), tag("ul.usage", map(_row, group)))
        for scope, group in groupby(rows, lambda row: row.scope)
    ]
    where = (f"on {result.target} · " if result.target else "") + counted(result.files, "file")
    return card(result.name, where, ("good", "Met") if result.ok else ("bad", "Not met"), groups)


def _unlimited(result: ContractResult) -> Iterator[Usage]:
    """Totals that have no limit, but have changed."""
    limited = {row.resource for row in result.usage if row.scope == "total"}
    for name, then in (result.base or {}).items():
        if name not in limited and then != result.total[name]:
            yield Usage("total", name, result.total[name], None, base=then)


def _row(row: Usage) -> Html:
    name, use, limit = row.resource, row.use, row.limit
    amount = "unmeasured" if use is None else signed(name, use) if row.scope == "growth" and use else bare(name, use)
    base = None if row.scope == "growth" else row.base
    label = tag("span.label", name_of(name), " ", row.subject and tag("span.quiet", row.subject))
    of = tag("span.quiet", "" if limit is None else f" of {bare(name, limit)}")
    figures = tag("span.figures", change(name, use, base), " ", tag("b", amount), of)
    if use is None or limit is None:
        return tag("li", label, figures)
    share = tag(f"span.share.{tone_of(use, limit)}", percent(use, limit))
    return tag("li", label, figures, gauge(use, limit, base), share)
