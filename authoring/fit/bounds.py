"""The limits that a check held the content to, each with the files that count toward it."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...checkers.budgets.budget import Billed
from ...checkers.budgets.rules import OVER as BUDGET_OVER
from ...checkers.content.tally import Item, Tally
from ...checkers.contracts.limits import Reading, readings
from ...checkers.contracts.on_target import Held
from ...checkers.contracts.rules import OVER
from ...report.diagnostic import Diagnostic
from ...report.findings import Findings
from ...report.words import bare
from ...scene.formats import is_scene
from ...solver.problem import Terms
from ...specs.budget import Budget


class Key(NamedTuple):
    """Names one limit in any draft."""

    spec: str
    target: str | None
    scope: str  # `each`, `total`, `scene`, `budget` or `device`.
    subject: str | None  # The file or the level.
    resource: str


class Charge(NamedTuple):
    path: Path
    item: Item
    account: int = 0
    copies: int = 1


@dataclass(frozen=True, eq=False)
class Bound:
    """A contract's limit has one account. A budget's has those of its accounts that limit the resource."""

    key: Key
    title: str
    terms: Mapping[int, Terms]
    use: Mapping[int, int]  # Of each of those accounts itself. For `texture_size`, the pixels by which sides are over.
    charges: Sequence[Charge]
    budget: Budget | None = None
    payer: Sequence[int | None] = (0,)  # By account, the one of `terms` that bears its costs, if any.
    side: int = 0  # The limit on `texture_size`.

    @property
    def resource(self) -> str:
        return self.key.resource


class Bounds:
    """A limit goes as far as a waiver or the baseline lets it. `broken` has the errors that tell of each."""

    def __init__(self, findings: Findings) -> None:
        self._makers: dict[Key, Callable[[], Bound]] = {}
        self.broken: dict[Key, list[Diagnostic]] = {}
        self._faults: dict[Hashable, list[Diagnostic]] = {}
        for found in findings.diagnostics:
            if "resource" in found.data:
                self._faults.setdefault(_topic(found), []).append(found)
        for held in (all_held := findings.evidence_of(Held)):
            self._add_contract(held)
        if any(is_scene(path) for held in all_held for path in held.items):
            self._add_scenes(findings, all_held)
        for billed in findings.evidence_of(Billed):
            self._add_budget(billed)

    def get(self, key: Key) -> Bound | None:
        return maker() if (maker := self._makers.get(key)) else None

    def explain(self, faults: Iterable[Diagnostic]) -> bool:
        """Whether each of them tells of one of these limits."""
        return {found for errors in self.broken.values() for found in errors}.issuperset(faults)

    def _add_contract(self, held: Held) -> None:
        name, target, overall = held.content.contract.name, held.target, held.terms_for(None)
        on = target and target.name
        for path, item in held.items.items():
            if (terms := held.terms_for(path)).each:
                for reading in readings(Tally.of([item]), terms.each, terms.headroom):
                    self._add_reading(Key(name, on, "each", item.name, reading.resource), reading, {path: item})
        path_of = {id(item): path for path, item in held.items.items()}
        on_disk = {resource: limit for resource, limit in overall.total.items() if resource == "size"}
        in_memory = {resource: limit for resource, limit in overall.total.items() if resource != "size"}
        groups = [(level, members, in_memory) for level, members in held.totals.members.items()]
        for level, members, limits in [*groups, (None, held.totals.shipped, on_disk)]:
            items = {path_of[id(item)]: item for item in members}
            for reading in readings(Tally.of(members), limits, overall.headroom) if limits else ():
                self._add_reading(Key(name, on, "total", level, reading.resource), reading, items)
        if target and (most := target.limits.get("texture_size")):
            items = {path_of[id(item)]: item for item in held.totals.shipped}
            side = max((item.figures["texture_size"] for item in items.values()), default=0)
            reading = Reading("texture_size", side, most, target.table["limits"].place("texture_size"), 0)
            self._add_reading(Key(name, on, "device", None, "texture_size"), reading, items)

    def _add_reading(self, key: Key, reading: Reading, items: Mapping[Path, Item], topic: Hashable = None) -> None:
        if key.resource in ("ms", "extent"):
            return
        own = self._faults.get(topic or (reading.place, key.target, key.subject), []) if reading.is_over else []
        limit = max([reading.limit, *map(_accepted, own)])
        self._makers[key] = partial(_of_reading, key, replace(reading, limit=limit), items)
        if reading.is_over:
            self._add_faults(key, [*own, *self._faults.get(reading.place, ())])

    def _add_scenes(self, findings: Findings, all_held: Iterable[Held]) -> None:
        """A MIR scene is held to a contract's limits by its own budget, as it would be compiled."""
        from ...checkers.scene import Fitted  # It brings the compiler.

        items = {(held.content.contract.name, held.target and held.target.name): held.items for held in all_held}
        for fitted in findings.evidence_of(Fitted):
            case, path = fitted.case, fitted.fit.constraints.path
            if not (item := items.get((case.key.contract or "", case.key.target), {}).get(path)):
                continue
            for resource, stated in case.root_limits.items():
                if book := case.solution.books.get(resource):
                    key = Key(case.key.contract or "", case.key.target, "scene", item.name, resource)
                    reading = Reading(resource, book.need[0], book.terms[0].cap, stated.place, 0)
                    self._add_reading(key, reading, {path: item}, ("scene", case.budget.name, key.target, resource))

    def _add_budget(self, billed: Billed) -> None:
        case = billed.case
        spec, short = f"{case.key.contract} {case.budget.name}", {cap.resource for cap in case.solution.shortfall}
        for resource in case.solution.books:
            key = Key(spec, case.key.target, "budget", case.key.level, resource)
            topic = case.budget.name, key.target, None if resource == "size" else key.subject, resource
            faults = self._faults.get(topic, []) if resource in short else []
            self._makers[key] = partial(_of_budget, key, billed, faults)
            self._add_faults(key, faults)

    def _add_faults(self, key: Key, faults: Iterable[Diagnostic]) -> None:
        if errors := [found for found in faults if found.severity == "error"]:
            self.broken[key] = errors


def _topic(found: Diagnostic) -> Hashable:
    """What a limit finds its faults by. Those in other words, such as a device's, have only the limit's place."""
    data = found.data
    if found.code == OVER.code and data.get("scope") in ("each", "total"):
        return found._place, data.get("target"), found.subjects[0] if data["scope"] == "each" else data.get("level")
    if found.code == BUDGET_OVER.code and "scene" not in data:
        return data.get("budget"), data.get("target"), data.get("level"), data["resource"]
    if found.code == BUDGET_OVER.code and found.subjects[-1] == "/":
        return "scene", data["scene"], data.get("target"), data["resource"]
    return found._place


def _accepted(found: Diagnostic) -> int:
    """A figure that a waiver or the baseline is known to accept for this fault, or else 0."""
    data = found.data
    if found.severity == "note":
        return int(data["use"])
    if (waiver := data.get("lapsed_waiver")) and waiver["why"] == "exceeded":
        return int(waiver["ceiling"])
    return int(data["lapsed_baseline"]["recorded"]) if "lapsed_baseline" in data else 0


def _of_reading(key: Key, reading: Reading, items: Mapping[Path, Item]) -> Bound:
    charges, limit = [Charge(path, item) for path, item in items.items()], bare(key.resource, reading.limit)
    total = f"level {key.subject}'s" if key.subject else "the total"
    whose = {"each": "each file's", "total": total, "scene": f"{key.subject}'s", "device": "the device's"}[key.scope]
    title = f"{whose} `{key.resource}` of {limit}{_on(key)}"
    if key.resource != "texture_size":
        return Bound(key, title, {0: Terms(reading.limit)}, {0: reading.use or 0}, charges)
    excess = _excess(items.values(), reading.limit)
    return Bound(key, title, {0: Terms(0)}, {0: excess}, charges, side=reading.limit)


def _excess(items: Iterable[Item], most: int) -> int:
    sides = {image.name: image.side for item in items for image in item.asset.images}
    return sum(max(0, side - most) for side in sides.values())


def _of_budget(key: Key, billed: Billed, faults: Sequence[Diagnostic]) -> Bound:
    case = billed.case
    book = case.solution.books[key.resource]
    terms, use, accounts = dict(book.terms), dict(book.own), billed.bill.budget.accounts
    payer: list[int | None] = [book.tree.payer[account] for account in range(len(accounts))]
    if 0 not in book.tree.terms:  # With no limit of its own, the root has what its accounts have, and spends for free.
        terms[0], use[0] = Terms(book.allocated(0)), 0
        payer = [account or None for account in payer]
    excused = {found.subjects[-1]: max(0, _accepted(found) - found.data["cap"]) for found in faults}
    for account, (limit, borrow, lend) in terms.items():
        more = excused.get(accounts[account].path, 0)
        terms[account] = Terms(limit, borrow + more, lend) if account else Terms(limit + more, borrow, lend)
    level = f" in level {key.subject}" if key.subject and key.resource != "size" else ""
    title = f"budget {case.budget.name}'s `{key.resource}`{level}{_on(key)}"
    return Bound(key, title, terms, use, list(_charges(billed, key.resource)), billed.bill.budget, payer)


def _charges(billed: Billed, resource: str) -> Iterator[Charge]:
    """Of the options that the budget took, which are its nearest miss if it is over."""
    bill, taken = billed.bill, billed.case.solution.choices or {}
    for path, item in bill.items.items():
        if resource == "size" or path in billed.inputs.loaded:
            for account, option in bill.payers[path]:
                if option in (None, taken.get(account)):
                    yield Charge(path, item, account, bill.budget.accounts[account].count)


def _on(key: Key) -> str:
    return f" on {key.target}" if key.target else ""
