"""A layout's routes and slots."""

from collections.abc import Iterator

from ..layouts import LayoutResult, RouteResult, SlotResult
from ..words import counted, decimal
from .spans import Line, Span, heading, table

_MOST_ROWS = 30


def layout_lines(result: LayoutResult) -> Iterator[Line]:
    verdict = Span("passes", "green") if result.ok else Span("fails", "red")
    objects = counted(len(result.objects), "object")
    yield [Span("layout "), Span(result.name, "bold"), Span(f" for {result.agent}: "), verdict, Span(f" ({objects})")]
    rows = [_row(f"{route.start} → {route.end}", route.reachable, route) for route in result.routes]
    rows += [_row(slot.slot, slot.ok, slot) for slot in result.slots]
    if len(rows) > _MOST_ROWS:
        rows.sort(key=lambda row: row[1].text == "ok")
    if rows:
        yield from table([heading("", "", "length", "width", "narrowest"), *rows[:_MOST_ROWS]], "<<>><")
    if len(rows) > _MOST_ROWS:
        yield [Span(f"  … and {len(rows) - _MOST_ROWS:,} more, which --format json lists", "dim")]


def _row(name: str, ok: bool, route: RouteResult | SlotResult) -> list[Span]:
    figures = ("" if n is None else f"{decimal(n, digits)} m" for n, digits in ((route.length, 2), (route.width, 3)))
    sides = Span(" | ".join(dict.fromkeys(route.between or ())), "dim")
    return [Span(name), Span("ok", "green") if ok else Span("fails", "red"), *map(Span, figures), sides]
