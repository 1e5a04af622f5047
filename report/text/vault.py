"""A vault's entries, the copies that were taken, and credits."""

from collections.abc import Iterator, Sequence

from ..vault import CopyResult, CreditResult, EntryResult, MatchResult
from ..words import counted, decimal, listed
from .spans import Line, Span, table


def entry_lines(results: Sequence[EntryResult]) -> Iterator[Line]:
    rows = [["" if result.status == "stored" else result.status, *_cells(result)] for result in results]
    for result, line in zip(results, table(rows, "<<<>><<", indent=0), strict=True):
        yield line
        if result.status in ("added", "replaced"):
            yield from ([Span(f"  {change}", "dim")] for change in result.changes)


def match_lines(results: Sequence[MatchResult]) -> Iterator[Line]:
    rows = [[Span(f"{result.score:.2f}", "dim"), *_cells(result)] for result in results]
    for result, line in zip(results, table(rows, "<<<>><<", indent=0), strict=True):
        yield line
        if result.turned:
            yield [Span("      within the size after a quarter turn")]
        if result.fitted_cost is not None:
            yield [Span(f"      within the limits once fitted, with an error of {result.error:.1%}")]
            yield from ([Span(f"        {change}", "dim")] for change in result.changes)


def _cells(result: EntryResult | MatchResult) -> list[Span | str]:
    return [
        Span(result.name, "bold"),
        result.type,
        counted(result.cost["tri"], "triangle") if result.type == "model" else "",
        f"{' × '.join(decimal(side, 2) for side in result.extent)} m" if result.extent else "",
        result.licence,
        Span(listed(result.tags, most=5), "dim"),
    ]


def copy_lines(results: Sequence[CopyResult]) -> Iterator[Line]:
    for result in results:
        triangles = f", {counted(result.cost['tri'], 'triangle')}" if result.cost.get("tri") else ""
        yield [Span("wrote "), Span(result.file, "bold"), Span(f": {result.name}{triangles}, {result.licence}")]
        yield from ([Span(f"  {change}", "dim")] for change in result.changes)


def credit_lines(results: Sequence[CreditResult]) -> Iterator[Line]:
    """As they could stand in a game, so no list is cut short."""
    for required, title in ((True, "Credits"), (False, "With thanks, though their licences ask for no credit")):
        if credits := [result for result in results if result.required == required]:
            yield [Span(title, "bold")]
        for credit in credits:
            by, modified = f" by {credit.author}" if credit.author else "", ", modified" if credit.modified else ""
            names = listed(credit.names, most=len(credit.names))
            yield [Span(f"  {names}{by}, from {credit.source} ({credit.licence}{modified})")]
