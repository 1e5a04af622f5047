"""A level's routes."""

from collections.abc import Iterator
from itertools import groupby

from ..levels import LevelResult, LevelRoute
from ..words import counted, decimal
from .spans import Line, Span, heading, left_out, table

_MOST_ROWS = 30
_VERDICTS = {True: Span("ok", "green"), False: Span("fails", "red"), None: Span("undecided", "yellow")}


def level_lines(result: LevelResult) -> Iterator[Line]:
    verdict = Span("passes", "green") if result.ok else Span("fails", "red")
    size = counted(result.triangles, "triangle")
    yield [Span("level "), Span(result.name, "bold"), Span(f" for {result.agent}: "), verdict, Span(f" ({size})")]
    routes = list(result.routes)
    if len(routes) > _MOST_ROWS:
        routes.sort(key=lambda route: bool(route.reachable))
    if routes:
        yield from table([heading("", "", "length", ""), *map(_row, routes[:_MOST_ROWS])], "<<><")
    yield from left_out(len(routes) - _MOST_ROWS)


def remark(route: LevelRoute) -> str:
    """The moves that it takes, or what stops it."""
    if route.reachable:
        kinds = [kind for kind, _ in groupby(route.legs)]
        words = [counted(kinds.count(kind), kind) for kind in ("jump", "drop") if kind in kinds]
    else:
        words = [" ".join([route.cause, " | ".join(route.between or ())]).strip()] if route.cause else []
    if route.base is not None and route.base != route.reachable:
        words.append("was open" if route.base else "was closed")
    return ", ".join(words)


def length_text(route: LevelRoute) -> str:
    return "" if route.length is None else f"{decimal(route.length, 2)} m"


def _row(route: LevelRoute) -> list[Span | str]:
    return [f"{route.start} → {route.end}", _VERDICTS[route.reachable], length_text(route), Span(remark(route), "dim")]
