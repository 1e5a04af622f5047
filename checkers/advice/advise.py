"""Gathers and ranks advice, and leaves with the report what its HTML page may ask for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

from ...project.source import Source
from ...report.advice import AdviceResult
from ...report.model import Report
from ..run import Run
from .copies import sharing
from .load import Load
from .meshes import simplifying
from .textures import compression, halving

if TYPE_CHECKING:
    from ...report.html.extras import Breakdown


def advised(run: Run) -> Report:
    """The run's report, with advice on its loads."""
    report, loads, source = run.report(), run.loads, run.source
    results = list(report.results)
    for _, levels in groupby(loads, lambda load: id(load.shipped)):
        results += _advice(list(levels), source)
    return replace(report, results=tuple(results), _breakdowns=partial(_breakdowns, loads, source))


def _advice(levels: Sequence[Load], source: Source) -> Iterator[AdviceResult]:
    """Each resource is advised on in the level that uses most of it."""
    worst = {name: max(levels, key=lambda load: load.total(name)) for name in ("tex", "tri", "size")}
    tips = [
        *halving(worst["tex"]),
        *compression(worst["tex"]),
        *sharing(worst["size"], source),
        *simplifying(worst["tri"]),
    ]
    for tip in sorted(tips, key=lambda tip: (not tip.pressing, -tip.saves / worst[tip.resource].total(tip.resource))):
        load = worst[tip.resource]
        target, level = load.target and load.target.name, None if tip.resource == "size" else load.level
        yield AdviceResult(contract=load.contract, target=target, level=level, **tip._asdict())


def _breakdowns(loads: Sequence[Load], source: Source) -> "list[Breakdown]":
    from .breakdown import breakdown_of

    return [breakdown_of(load, source) for load in loads]
