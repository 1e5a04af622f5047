"""A measured style, and a row for each frame that the critic saw."""

from collections.abc import Iterator, Sequence

from ..styles import CritiqueResult, StyleResult
from ..words import counted
from .spans import Line, Span, table


def style_lines(result: StyleResult) -> Iterator[Line]:
    counts = f"{counted(len(result.palette), 'colour')}, from {counted(result.pictures, 'picture')}"
    yield [Span(f"style {result.name}", "bold"), Span(f": {counts}")]
    yield from table([[name, f"{low:.2f}", "to", f"{high:.2f}"] for name, (low, high) in result.ranges.items()], "<><>")


def critique_lines(results: Sequence[CritiqueResult]) -> list[Line]:
    names = list(results[0].measures)
    rows: list[list[str | Span]] = [[Span(each, "dim") for each in ("frame", "style", "score", *names)]]
    for result in results:
        frame = f"{result.file} ({result.view})" if result.view else result.file
        figures = {name: f"{result.measures[name]:.2f}" for name in names}
        marked = [Span(figure, "red") if name in result.differs else figure for name, figure in figures.items()]
        rows.append([frame if result.ok else Span(frame, "red"), result.style, f"{result.score:.2f}", *marked])
    return table(rows, "<<>" + ">" * len(names), indent=0)
