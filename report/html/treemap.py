"""The treemap's frame and data. `static/treemap.js` draws it."""

from collections.abc import Iterator, Sequence

from ..model import Report
from ..results import ContractResult
from ..text.spans import visible
from .extras import Breakdown
from .tags import Section, data, tag
from .widgets import name_of, tone_of

_RESOURCES = ("mem", "tex", "size", "tri", "draw")


def treemap_sections(report: Report) -> Iterator[Section]:
    breakdowns = [each for each in report._breakdowns() if any(each.parts.values())]
    if not breakdowns:
        return
    first, resource = _tightest(report, breakdowns)
    radios = (
        tag(
            "label",
            tag("input", type="radio", name="resource", value=n, checked=n == resource),
            tag("span", name_of(n)),
        )
        for n in _RESOURCES
    )
    options = (tag("option", _title(each), selected=each is first) for each in breakdowns)
    controls = (
        tag("div.segments", radios, role="radiogroup", aria_label="Resource"),
        tag("select", options, id="load", aria_label="Contract and target", hidden=len(breakdowns) == 1),
    )
    frame = tag(
        "div.card.needs-script",
        tag("div.controls", controls),
        tag("nav.trail", id="trail", aria_label="Folder"),
        tag("div.explorer", tag("div", id="map", aria_hidden="true"), tag("ul", id="parts", aria_label="Parts")),
        tag("p.quiet", id="caption"),
    )
    yield Section("breakdown", "Where it goes", (frame, data("breakdown-data", _packed(breakdowns))))


def _tightest(report: Report, breakdowns: Sequence[Breakdown]) -> tuple[Breakdown, str]:
    """The treemap opens on the total that presses hardest on its limit, or if none does, on memory."""
    pressing = [
        (row.use / row.limit, each, row.resource)
        for contract in report.results_of(ContractResult)
        for row in contract.usage
        if row.scope in ("total", "growth") and row.use and row.limit and tone_of(row.use, row.limit) != "good"
        for each in breakdowns
        if (each.contract, each.target) == (contract.name, contract.target) and row.subject in (None, each.level)
        if each.parts.get(row.resource)
    ]
    return max(pressing, key=lambda entry: entry[0])[1:] if pressing else (breakdowns[0], _RESOURCES[0])


def _title(breakdown: Breakdown) -> str:
    places = (("", breakdown.contract or "Files"), ("on ", breakdown.target), ("in level ", breakdown.level))
    return " ".join(word + name for word, name in places if name)


def _packed(breakdowns: Sequence[Breakdown]) -> dict[str, object]:
    """Each text is stored once, since every resource and target names the same files."""
    texts: dict[str, int] = {}

    def index(text: str) -> int:
        return texts.setdefault(text, len(texts))

    loads = [
        {
            name: [(index(p.file), index(p.detail), p.amount, index(p.note)) for p in each.parts[name]]
            for name in _RESOURCES
        }
        for each in breakdowns
    ]
    return {"loads": loads, "texts": list(map(visible, texts))}
