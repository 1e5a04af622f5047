"""Each layout's floor plan, routes and slots."""

from collections.abc import Iterator

from ..layouts import LayoutResult, RouteResult, SlotResult
from ..model import Report
from ..words import counted, decimal
from .tags import Html, Section, table, tag
from .widgets import MOST_ROWS, card, left_out


def layout_sections(report: Report) -> Iterator[Section]:
    if layouts := sorted(report.results_of(LayoutResult), key=lambda result: result.ok):
        plans = {(plan.file, plan.agent): plan.svg for plan in report._plans()}
        cards = [_layout(result, plans.get((result.file, result.agent))) for result in layouts[:MOST_ROWS]]
        yield Section("layouts", "Floor plans", (tag("div.stack", cards), left_out(layouts, "layout")))


def _layout(result: LayoutResult, svg: str | None) -> Html:
    ways = [(f"{route.start} → {route.end}", route.reachable, route) for route in result.routes]
    ways += [(slot.slot, slot.ok, slot) for slot in result.slots]
    rows = [_row(*way) for way in sorted(ways, key=lambda way: way[1])[:MOST_ROWS]]
    return card(
        result.name,
        f"for {result.agent} · {counted(len(result.objects), 'object')} · {result.file}",
        ("good", "Passes") if result.ok else ("bad", "Fails"),
        tag("div.plan.scrolls", Html(svg), tabindex=0) if svg else None,
        table("routes", ["Route or slot", "Length", "Width", "Narrowest at"], rows) if rows else None,
        left_out(ways, "route"),
    )


def _row(name: str, ok: bool, way: RouteResult | SlotResult) -> Html:
    lengths = ("" if n is None else f"{decimal(n, digits)} m" for n, digits in ((way.length, 2), (way.width, 3)))
    return tag(
        "tr",
        tag("th", name, " ", None if ok else tag("span.pill.bad", "Fails"), scope="row"),
        (tag("td", length) for length in lengths),
        tag("td.quiet", " | ".join(dict.fromkeys(way.between or ()))),
    )
