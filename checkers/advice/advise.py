"""Gathers and ranks advice, and leaves with the report what its HTML page may ask for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

from ...assets.library import Library
from ...project.source import Source
from ...report.findings import Findings
from ...report.model import Report
from ...report.words import listed
from ..contracts.load import Load
from ..run import Run

if TYPE_CHECKING:
    from ...report.breakdowns import Breakdown
    from ...report.results import AdviceResult


def advised(run: Run, findings: Findings) -> Report:
    """Their report, with advice on the loads among their evidence."""
    report, loads, source = run.report_of(findings), findings.evidence_of(Load), run.source
    results = list(report.results)
    for _, levels in groupby(loads, lambda load: id(load.shipped)):
        results += _advice(list(levels), source)
    diagnostics = report.diagnostics
    if not report.ok:
        from .fitting import fit_advice
        from .nodes import with_heaviest

        results += fit_advice(source, findings, diagnostics)
        diagnostics = tuple(with_heaviest(run.library, loads, diagnostics))
    return replace(
        report, diagnostics=diagnostics, results=tuple(results), _breakdowns=partial(_breakdowns, run.library, loads)
    )


def _advice(levels: Sequence[Load], source: Source) -> "Iterator[AdviceResult]":
    """Each resource is advised on in the level that uses most of it."""
    worst = {name: max(levels, key=lambda load: load.total(name)) for name in ("tex", "tri", "size")}
    from ...report.results import AdviceResult
    from .savings import compression, halving, sharing, simplifying

    tips = [
        *halving(worst["tex"], source),
        *compression(worst["tex"], source),
        *sharing(worst["tex"], source),
        *simplifying(worst["tri"], source),
    ]
    for tip in sorted(tips, key=lambda tip: (not tip.pressing, -tip.saves / worst[tip.resource].total(tip.resource))):
        load = worst[tip.resource]
        target, level = load.target and load.target.name, None if tip.resource == "size" else load.level
        if tip.saves and (options := load.given_up(tip.resource)):
            spent = f"The budget may spend what is saved on a finer option for {listed(options, 'or', 3)}."
            tip = tip._replace(message=f"{tip.message} {spent}")
        yield AdviceResult(contract=load.contract, target=target, level=level, **tip._asdict())


def _breakdowns(library: Library, loads: Sequence[Load]) -> "list[Breakdown]":
    from .breakdown import breakdown_of

    return [breakdown_of(load, library) for load in loads]
