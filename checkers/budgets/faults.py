"""A budget's faults, in words that say what to change."""

import heapq
import math
from collections.abc import Iterator, Mapping
from fractions import Fraction

from ...report.diagnostic import Diagnostic
from ...report.figures import bare, excess, spelled
from ...report.words import listed
from ...solver.books import Book, over_allocations
from ...solver.problem import Cap
from ...specs.measures import reported
from .case import Case, shown
from .rules import OVER, OVER_ALLOCATED


def budget_faults(case: Case) -> Iterator[Diagnostic]:
    for cap, amount in case.solution.shortfall.items():
        yield _over(case, cap, amount)
    by_account: dict[int, dict[str, int]] = {}
    for cap, allocated in over_allocations(case.solution.books):
        by_account.setdefault(cap.account, {})[cap.resource] = allocated
    for account, allocated in sorted(by_account.items()):
        yield _over_allocated(case, account, allocated)


def _over(case: Case, cap: Cap, amount: int) -> Diagnostic:
    account, resource = cap
    book = case.solution.books[resource]
    terms = book.terms[account]
    need, limit, most = (reported(resource, value) for value in (book.need[account], terms.limit, terms.cap))
    allowed = f"its limit of {bare(resource, limit)}"
    if terms.borrow:
        allowed += f" plus the {shown(resource, terms.borrow)} that it may borrow"
    elif account == 0 and resource not in case.root_limits:
        allowed = f"the {bare(resource, limit)} that its accounts have between them"
    elif account == 0 and terms.limit != case.root_limits[resource].number:
        allowed += " (after headroom)"
    level = case.key.level if resource != "size" else None
    where = "" if level is None else f" in level {level}"
    where += " in the nearest miss" if case.problem.menus else ""
    return OVER.at(
        case.limit_place(account, resource),
        f"{case.who(account)} needs {spelled(resource, need)}{where}, {excess(resource, need, most)} over {allowed}",
        subjects=[*([] if level is None else [level]), case.budget.accounts[account].path],
        data={"resource": resource, "use": need, "limit": limit, "cap": most, "amount": reported(resource, amount)}
        | case.context
        | {"level": level},
        help="\n".join([*_where_it_goes(case, book, account), _remedy(case, cap, amount)]),
    )


def _where_it_goes(case: Case, book: Book, account: int) -> Iterator[str]:
    resource, children = book.tree.resource, book.tree.children[account]
    parts = [(book.hold(child), case.who(child)) for child in children] + [(book.own[account], "its own cost")]
    if children:
        largest = [f"{who} ({shown(resource, held)})" for held, who in heapq.nlargest(3, parts) if held]
        yield f"Most of it is {listed(largest)}."
    idle = heapq.nlargest(3, ((book.hold(child) - book.need[child], case.who(child)) for child in children))
    if kept := [f"{who} keeps {shown(resource, unused)}" for unused, who in idle if unused]:
        yield f"{listed(kept)} unused, which a higher `lend` would free."


def _remedy(case: Case, cap: Cap, amount: int) -> str:
    account, resource = cap
    cut = f"Cut {spelled(resource, reported(resource, amount))}"
    if account:
        borrow = case.solution.books[resource].terms[account].borrow + amount
        return f"{cut}, or let it borrow more: `borrow: {{{resource}: {reported(resource, borrow)}}}`."
    if resource not in case.root_limits:
        return f"{cut}, or give the budget a `{resource}` limit of its own, so that it has a pool to lend from."
    kept = Fraction(1) - case.headroom.get(resource, 0)
    if not kept:
        return f"{cut}, or lower the headroom, which takes the whole limit."
    enough = math.ceil(case.solution.books[resource].need[0] / kept)
    return f"{cut}, or raise the limit: `{resource}: {reported(resource, enough)}`."


def _over_allocated(case: Case, account: int, allocated: Mapping[str, int]) -> Diagnostic:
    limits = {resource: case.solution.books[resource].terms[account].limit for resource in allocated}
    sums = [f"{spelled(name, reported(name, allocated[name]))} against {shown(name, limits[name])}" for name in limits]
    figures = {
        name: {"allocated": reported(name, allocated[name]), "limit": reported(name, limits[name])} for name in limits
    }
    return OVER_ALLOCATED.at(
        case.limit_place(account, next(iter(allocated))),
        f"the limits under {case.who(account)} add up to more than its own: {listed(sums)}",
        subjects=[case.budget.accounts[account].path],
        data={"resources": figures, "budget": case.budget.name, "target": case.key.target},
    )
