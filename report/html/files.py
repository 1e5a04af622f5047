"""Tables of files: those whose cost changed since the base, and those that no contract covers."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ..figures import bare
from ..model import Report
from ..results import AssetResult, ContractResult
from .tags import Html, Section, table, tag
from .widgets import COSTS, MOST_ROWS, card, change, left_out, name_of

_NOTHING: Mapping[str, int] = dict.fromkeys(COSTS, 0)


class _Change(NamedTuple):
    file: str
    status: str
    now: Mapping[str, int]
    then: Mapping[str, int]

    @property
    def weight(self) -> int:
        return sum(abs(self.now[name] - self.then[name]) for name in ("mem", "size"))


def change_sections(report: Report) -> Iterator[Section]:
    contracts = report.results_of(ContractResult)
    if report.base is None or not contracts:
        return
    assets = report.results_of(AssetResult)
    places: dict[tuple[tuple[object, ...], ...], tuple[list[_Change], list[ContractResult]]] = {}
    for contract in contracts:  # Most changes are the same on every target.
        if changes := _changes(contract, assets):
            key = tuple((c.file, contract.name, *(c.now[n] - c.then[n] for n in COSTS)) for c in changes)
            places.setdefault(key, (changes, []))[1].append(contract)
    cards = [_change_card(changes, results) for changes, results in places.values()]
    yield Section("changes", "Changes", tag("div.stack", cards) if cards else tag("p.quiet", "No file's cost changed."))


def _changes(contract: ContractResult, assets: Sequence[AssetResult]) -> list[_Change]:
    own = (asset for asset in assets if (asset.contract, asset.target) == (contract.name, contract.target))
    found = [_Change(a.file, "changed" if a.base else "new", _costs(a), a.base or _NOTHING) for a in own]
    found += [_Change(file, "removed", _NOTHING, costs) for file, costs in contract.removed.items()]
    return sorted((c for c in found if any(c.now[n] != c.then[n] for n in COSTS)), key=lambda c: -c.weight)


def _costs(asset: AssetResult) -> dict[str, int]:
    return {name: getattr(asset, name) for name in COSTS}


def _change_card(changes: Sequence[_Change], results: Sequence[ContractResult]) -> Html:
    rows = (
        tag(
            "tr",
            tag("th", each.file, " ", tag("span.pill", each.status), scope="row"),
            (tag("td", change(name, each.now[name], each.then[name])) for name in COSTS),
        )
        for each in changes[:MOST_ROWS]
    )
    targets = ", ".join(result.target for result in results if result.target)
    body = table("files", ["File", *map(name_of, COSTS)], rows)
    caveat = tag(
        "p.quiet", "Each file is measured on its own here, so a shared image shows in every file that uses it."
    )
    return card(results[0].name, targets and f"on {targets}", None, body, left_out(changes, "file"), caveat)


def file_sections(report: Report) -> Iterator[Section]:
    by_target: dict[str | None, list[AssetResult]] = {}
    for asset in sorted(report.results_of(AssetResult), key=lambda asset: (-asset.mem, -asset.size)):
        if asset.contract is None:
            by_target.setdefault(asset.target, []).append(asset)
    if by_target:
        yield Section("files", "Files", tag("div.stack", (_file_card(*pair) for pair in by_target.items())))


def _file_card(target: str | None, assets: Sequence[AssetResult]) -> Html:
    rows = (
        tag("tr", tag("th", asset.file, scope="row"), (tag("td", bare(*cost)) for cost in _costs(asset).items()))
        for asset in assets[:MOST_ROWS]
    )
    body = table("files", ["File", *map(name_of, COSTS)], rows)
    return card("Each on its own", f"on {target}" if target else "", None, body, left_out(assets, "file"))
