"""The budget rule, stated once, in SMT-LIB. Z3 certifies answers with it, and solves small budgets from it.

It works from the problem alone and shares no code with the faster paths, so that agreeing with them means something.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from .ledger import Loan
from .problem import Cap, Problem


def take(pick: tuple[int, int]) -> str:
    return f"take.{pick[0]}.{pick[1]}"


def unit(pick: tuple[int, int]) -> str:
    """1 if the option is taken, else 0."""
    return f"unit.{pick[0]}.{pick[1]}"


def figure(name: str, cap: Cap) -> str:
    """`own`, `limit`, `need`, `hold`, `over` (need - cap) or `within` (the cap holds), for one account and resource."""
    return f"{name}.{cap.resource}.{cap.account}"


def number(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


def combined(operator: str, terms: Iterable[str]) -> str:
    terms = list(terms)
    if len(terms) > 1:
        return f"({operator} {' '.join(terms)})"
    return terms[0] if terms else {"+": "0", "and": "true", "or": "false"}[operator]


@dataclass(frozen=True)
class Statement:
    """Asserts only which options go together. Each cap is defined, for a caller to assert or not."""

    text: str
    children: dict[Cap, list[Cap]]  # Every cap, and the caps directly under it.


def statement(problem: Problem) -> Statement:
    lines = list(_options(problem))
    children: dict[Cap, list[Cap]] = {}
    for resource in problem.resources:
        if any(resource in account.terms for account in problem.accounts):
            lines += _accounts(problem, resource, children)
    return Statement("\n".join(lines) + "\n", children)


def one_of(problem: Problem, account: int) -> Iterator[str]:
    menu = [take((account, option)) for option in range(len(problem.accounts[account].options))]
    yield from (f"(declare-const {taken} Bool)" for taken in menu)
    yield f"(assert {combined('or', menu)})"
    if len(menu) <= 10:  # Pairs are what a solver handles best, but their number grows with the square.
        yield from (f"(assert (not (and {one} {other})))" for one, other in combinations(menu, 2))
    else:
        yield f"(assert (<= {combined('+', (_when(taken, 1) for taken in menu))} 1))"


def condition(problem: Problem, pick: tuple[int, int]) -> str:
    """What an option needs, requires and excludes."""
    option = problem.option(pick)
    implied = [*map(take, option.requires), *(f"(not {take(other)})" for other in option.excludes)]
    if not option.available:
        return f"(not {take(pick)})"
    return f"(=> {take(pick)} {combined('and', implied)})" if implied else "true"


def _options(problem: Problem) -> Iterator[str]:
    for account in problem.menus:
        yield from one_of(problem, account)
        yield from _units(problem, account)
    conditions = (condition(problem, pick) for pick in problem.picks)
    yield from (f"(assert {formula})" for formula in conditions if formula != "true")
    losses = (_times(pick, problem.option(pick).loss) for pick in problem.picks)
    yield f"(define-fun loss () Int {combined('+', filter(None, losses))})"


def _units(problem: Problem, account: int) -> Iterator[str]:
    """Costs as plain sums let a solver refute a budget by arithmetic, and not one set of choices at a time."""
    menu = [(account, option) for option in range(len(problem.accounts[account].options))]
    for pick in menu:
        yield f"(declare-const {unit(pick)} Int) (assert (<= 0 {unit(pick)} 1))"
        yield f"(assert (= {take(pick)} (>= {unit(pick)} 1)))"
    yield f"(assert (= {combined('+', map(unit, menu))} 1))"


def _times(pick: tuple[int, int], amount: int) -> str:
    return f"(* {amount} {unit(pick)})" if amount else ""


def _when(condition: str, amount: int) -> str:
    return f"(ite {condition} {amount} 0)" if amount else ""


def _accounts(problem: Problem, resource: str, children: dict[Cap, list[Cap]]) -> Iterator[str]:
    def payer(index: int) -> Cap:
        while resource not in problem.accounts[index].terms and (parent := problem.accounts[index].parent) is not None:
            index = parent
        return Cap(index, resource)

    costs: dict[Cap, list[str]] = defaultdict(list)
    caps = [cap for index in range(len(problem.accounts)) if (cap := payer(index)).account == index]
    for cap in caps:
        children[cap] = []
        if (parent := problem.accounts[cap.account].parent) is not None:
            children[payer(parent)].append(cap)
    for index, account in enumerate(problem.accounts):
        costs[payer(index)] += [str(account.use[resource])] if resource in account.use else []
        costs[payer(index)] += (_times((index, n), o.use.get(resource, 0)) for n, o in enumerate(account.options))
    for shared in problem.shared:
        costs[payer(shared.payer)].append(_when(combined("or", map(take, shared.picks)), shared.use.get(resource, 0)))

    for cap in reversed(caps):
        own, limit, need, hold, over = (figure(name, cap) for name in ("own", "limit", "need", "hold", "over"))
        terms = problem.accounts[cap.account].terms.get(resource)
        empty_pool = combined("+", [own, *(figure("limit", child) for child in children[cap])])
        yield f"(define-fun {own} () Int {combined('+', filter(None, costs[cap]))})"
        yield f"(define-fun {limit} () Int {terms.limit if terms else empty_pool})"
        yield f"(define-fun {need} () Int {combined('+', [own, *(figure('hold', child) for child in children[cap])])})"
        if terms and cap.account:
            kept = f"(- {limit} {terms.lend})"
            held = need if terms.lend >= terms.limit else f"(ite (> {need} {kept}) {need} {kept})"
            yield f"(define-fun {hold} () Int {held})"
        yield f"(define-fun {over} () Int (- {need} (+ {limit} {terms.borrow if terms else 0})))"
        yield f"(define-fun {figure('within', cap)} () Bool (<= {over} 0))"


def balanced(stated: Statement, loans: Sequence[Loan]) -> Iterator[str]:
    """What the ledger of a met budget satisfies."""
    above = {child: cap for cap, children in stated.children.items() for child in children}
    flows: dict[Cap, list[str]] = defaultdict(list)
    outward: dict[Cap, list[str]] = defaultdict(list)  # With parent and siblings only.
    for loan in loans:
        lender, borrower = Cap(loan.lender, loan.resource), Cap(loan.borrower, loan.resource)
        related = above.get(lender) in (borrower, above.get(borrower, borrower)) or above.get(borrower) == lender
        yield f"(> {number(loan.amount)} 0)" if related and lender != borrower else "false"
        for cap, other, amount in ((lender, borrower, -loan.amount), (borrower, lender, loan.amount)):
            flows[cap].append(number(amount))
            if above.get(other) != cap:
                outward[cap].append(number(amount))
    for cap, children in stated.children.items():
        own, limit, need, hold = (figure(name, cap) for name in ("own", "limit", "need", "hold"))
        spent = combined("+", [own, *(figure("limit", child) for child in children)])
        yield f"(>= {combined('+', [limit, *flows[cap]])} {spent})"
        if cap in above:
            net = combined("+", outward[cap])
            yield f"(ite (> {need} {limit}) (= {net} (- {need} {limit})) (<= (- {hold} {limit}) {net} 0))"
