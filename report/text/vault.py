"""A vault's entries."""

from collections.abc import Iterator, Sequence

from ..vault import EntryResult
from ..words import counted, decimal, listed
from .spans import Line, Span, table


def entry_lines(results: Sequence[EntryResult]) -> Iterator[Line]:
    for result, line in zip(results, table([*map(_row, results)], "<<<>><<", indent=0), strict=True):
        yield line
        if result.status in ("added", "replaced"):
            yield from ([Span(f"  {change}", "dim")] for change in result.changes)


def _row(result: EntryResult) -> list[Span | str]:
    return [
        "" if result.status == "stored" else result.status,
        Span(result.name, "bold"),
        result.type,
        counted(result.cost["tri"], "triangle") if result.type == "model" else "",
        f"{' × '.join(decimal(side, 2) for side in result.extent)} m" if result.extent else "",
        result.licence,
        Span(listed(result.tags, most=5), "dim"),
    ]
