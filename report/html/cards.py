"""The sections on packages, gates, layouts, levels and advice, with a card for each result."""

from collections.abc import Iterator, Sequence

from ..breakdowns import Mend, Panel, Plan
from ..builds import BuildResult, Reduction, SceneCost
from ..gates import CRITERIA, GateResult
from ..layouts import LayoutResult
from ..levels import LevelResult, LevelRoute
from ..model import Report
from ..results import AdviceResult, Usage, is_about_fit
from ..text.advice import across_targets
from ..text.builds import change_text, largest_sources, users_text, worst_first
from ..text.gates import by_gate, figure, tally
from ..text.layouts import Way, in_words, way_rows
from ..text.levels import length_text, remark
from ..words import COSTS, bare, counted
from .tags import MOST_ROWS, Html, Section, card, gauge, left_out, name_of, prose, table, table_row, tag

_TONES = {"pass": "good", "fixed": "good", "known": "near"}


def build_sections(report: Report) -> Iterator[Section]:
    if builds := report.results_of(BuildResult):
        yield Section("package", "Package", tag("div.stack", map(_build, builds)))


def _build(result: BuildResult) -> Html:
    reductions, sources = worst_first(result), largest_sources(result)
    given_up = tag("h4", "Given up"), tag("ul.ledger", map(_given_up, reductions[:MOST_ROWS]))
    return card(
        result.name,
        f"on {result.target}",
        ("good", "Built"),
        table("files", ["Scene", *map(name_of, COSTS)], map(_scene, result.scenes[:MOST_ROWS])),
        left_out(result.scenes, "scene"),
        table("files", ["Part", "Size"], map(_part, result.usage[:MOST_ROWS])),
        left_out(result.usage, "part"),
        (given_up, left_out(reductions, "reduction")) if reductions else None,
        table("files", ["Source", "Size"], (table_row(name, [bare("size", n)]) for name, n in sources[:MOST_ROWS])),
        left_out(sources, "source"),
    )


def _scene(scene: SceneCost) -> Html:
    return table_row(scene.name, (bare(name, getattr(scene, name)) for name in COSTS))


def _part(part: Usage) -> Html:
    use, limit = part.use or 0, part.limit
    room = (tag("span.quiet", f" of {bare('size', limit)}"), gauge(use, limit)) if limit else None
    return table_row(part.subject, [(bare("size", use), room)])


def _given_up(reduction: Reduction) -> Html:
    return tag("li.near", tag("b", reduction.source), f" ({users_text(reduction)}): {change_text(reduction)}")


def gate_sections(report: Report) -> Iterator[Section]:
    if gates := by_gate(report.results_of(GateResult)):
        yield Section("gates", "Gates", tag("div.stack", map(_gate, gates)))


def _gate(rows: Sequence[GateResult]) -> Html:
    shown = sorted(rows, key=lambda row: row.ok)[:MOST_ROWS]
    return card(
        rows[0].name,
        tally(rows),
        ("good", "Passed") if all(row.ok for row in rows) else ("bad", "Failed"),
        table("files", ["Variant", *CRITERIA, "Points", "Outcomes"], map(_variant, shown)),
        left_out(rows, "variant"),
    )


def _variant(row: GateResult) -> Html:
    pills = (tag(f"span.pill.{_TONES.get(word, 'bad')}", word.lower()) for word in map(row.standing, CRITERIA))
    return table_row(row.variant, [*pills, figure(row.points), figure(row.outcomes)])


def plan_sections(report: Report) -> Iterator[Section]:
    plans = {(plan.file, plan.agent): plan for plan in report._plans()}
    if levels := sorted(report.results_of(LevelResult), key=lambda result: result.ok):
        cards = [_level(result, plans.get((result.file, result.agent))) for result in levels[:MOST_ROWS]]
        yield Section("levels", "Levels", (tag("div.stack", cards), left_out(levels, "level")))
    if layouts := sorted(report.results_of(LayoutResult), key=lambda result: result.ok):
        cards = [_layout(result, plans.get((result.file, result.agent))) for result in layouts[:MOST_ROWS]]
        yield Section("layouts", "Floor plans", (tag("div.stack", cards), left_out(layouts, "layout")))


def _layout(result: LayoutResult, plan: Plan | None) -> Html:
    ways = sorted(way_rows(result), key=lambda way: way.ok)
    rows = [_way(way) for way in ways[:MOST_ROWS]]
    return card(
        result.name,
        f"for {result.agent} · {counted(len(result.objects), 'object')} · {result.file}",
        ("good", "Passes") if result.ok else ("bad", "Fails"),
        _mend(plan.mend) if plan and plan.mend and not result.ok else None,
        map(_panel, plan.panels) if plan else None,
        table("routes", ["Route or slot", "Length", "Width", "Narrowest at"], rows) if rows else None,
        left_out(ways, "route"),
    )


def _level(result: LevelResult, plan: Plan | None) -> Html:
    routes = sorted(result.routes, key=lambda route: bool(route.reachable))
    rows = [_route(route) for route in routes[:MOST_ROWS]]
    return card(
        result.name,
        f"for {result.agent} · {counted(result.triangles, 'triangle')} · {result.file}",
        ("good", "Passes") if result.ok else ("bad", "Fails"),
        map(_panel, plan.panels) if plan else None,
        table("routes", ["Route", "Length", "Takes, or is stopped by"], rows) if rows else None,
        left_out(routes, "route"),
    )


def _route(route: LevelRoute) -> Html:
    pills = {False: tag("span.pill.bad", "Fails"), None: tag("span.pill.near", "Undecided")}
    name = tag("th", f"{route.start} → {route.end} ", pills.get(route.reachable), scope="row")
    return tag("tr", name, tag("td", length_text(route)), tag("td.quiet", remark(route)))


def _panel(panel: Panel) -> Html:
    return tag(
        "div.plan",
        tag("h4", panel.storey) if panel.storey else None,
        tag("label.enlarge", tag("input", type="checkbox"), " Full size, with more names"),
        tag("div.wide.scrolls", Html(panel.wide), tabindex=0),
        tag("div.narrow.scrolls", Html(panel.narrow), tabindex=0),
        tag("div.notes.scrolls", Html(panel.notes)),
    )


def _mend(mend: Mend) -> Html:
    command = mend.command
    if mend.status == "found":
        moves = tag("ul", (tag("li", tag("b", move.name), f": {in_words(move)}") for move in mend.moves))
        lead = tag("p", f"It passes after {counted(len(mend.moves), 'move')}, drawn in green:")
        return tag("div.mend.good", lead, moves, tag("p.quiet", tag("code", f"{command} --write"), " mends the file."))
    words = {
        "impossible": "No move can mend it: the cause is the building, or objects that are fixed or too large.",
        "none": "No move that mends it was found.",
        "stopped": ("A short search found no move that mends it. ", tag("code", command), " searches for longer."),
    }
    return tag("p.mend.near", words[mend.status])


def _way(way: Way) -> Html:
    name = tag("th", way.name, " ", None if way.ok else tag("span.pill.bad", "Fails"), scope="row")
    return tag("tr", name, tag("td", way.length), tag("td", way.width), tag("td.quiet", " | ".join(way.between)))


def advice_sections(report: Report) -> Iterator[Section]:
    advice = sorted(report.results_of(AdviceResult), key=lambda each: not is_about_fit(each))
    if rows := [_advice(*pair) for pair in across_targets(advice)]:
        yield Section("advice", "Advice", tag("ul.card.advice", rows))


def _advice(advice: AdviceResult, where: str) -> Html:
    if is_about_fit(advice):
        outlook = tag("b.quiet", "By hand") if advice.name == "beyond-fit" else tag("b", "Worth trying")
        return tag("li", tag("p.saves", outlook), tag("p", prose(advice.message)))
    amount = tag("b", f"−{bare(advice.resource, advice.saves)}"), tag("span.quiet", name_of(advice.resource).lower())
    if advice.restores and not advice.saves:
        amount = tag("b.quiet", "No saving"), tag("span.quiet", "restores quality")
    context = tag("span.quiet", " ".join(filter(None, (advice.contract, where))))
    pressing = tag("span.pill.near", "Eases a tight limit") if advice.pressing else None
    return tag("li", tag("p.saves", amount), tag("p", prose(advice.message), tag("span.context", context, pressing)))
