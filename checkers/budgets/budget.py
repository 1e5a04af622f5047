"""Checks one budget on one target."""

from collections.abc import Iterator, Mapping
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ...report import results
from ...report.diagnostic import Diagnostic
from ...report.figures import bare
from ...solver.problem import Problem
from ...solver.solve import Solution, solve
from ...specs.budget import Budget
from ...specs.limits import DEFAULT_HEADROOM, Limit, after_headroom
from ...specs.measures import RESOURCES, reported
from ..contracts.tally import Item
from ..contracts.unmeasured import unmeasured_time
from ..run import Run
from .costs import Claims, costs_of, unclaimed
from .faults import Case, budget_faults
from .problem import problem_of
from .rules import REPLACES_TOTAL

if TYPE_CHECKING:
    from ...specs.contract import Terms
    from ...specs.target import Target


@dataclass(frozen=True)
class Occasion:
    """What a budget is checked with."""

    target: "Target | None"
    items: Mapping[Path, Item]
    loaded: AbstractSet[Path]
    level: str | None = None
    contract: "Terms | None" = None
    complete: bool = True  # False if some content could not be measured.


@dataclass(frozen=True)
class Outcome:
    """What a contract needs to know of its budget."""

    paid_for: set[Path]  # All the content but that of options not taken.
    usage: list[results.Usage]


def check_budget(run: Run, budget: Budget, claims: Claims, occasion: Occasion) -> Outcome:
    target, contract = occasion.target, occasion.contract
    root = budget.accounts[0]
    own = {name: Limit(amount, root.table["limits"].place(name)) for name, amount in root.limits.items()}
    stated = {
        name: limit for name, limit in ({**contract.total, **own} if contract else own).items() if name in RESOURCES
    }
    headroom = {**(contract.headroom if contract else DEFAULT_HEADROOM), **budget.headroom}
    limits = {name: after_headroom(limit.number, name, headroom) for name, limit in stated.items()}
    costs = costs_of(budget, claims, occasion.items, occasion.loaded)
    problem = problem_of(budget, limits, costs, target.capabilities if target else None)
    solution = solve(problem, prove=run.settings.prove)

    case = Case(budget, problem, solution, target.name if target else None, occasion.level, stated)
    run.diagnostics += _replaced_totals(own, contract.total) if contract else ()
    run.diagnostics += budget_faults(case)
    untimed = "ms" in solution.books and not _states_time(problem)
    if untimed:
        holder = next(index for index, account in enumerate(problem.accounts) if "ms" in account.terms)
        run.diagnostics.append(
            unmeasured_time(case.limit_place(holder, "ms"), problem.accounts[holder].terms["ms"].limit)
        )
    if occasion.complete or solution.status == "infeasible":  # Missing costs could only make things worse.
        run.results.append(_result(case))

    taken = (paths for (account, option), paths in claims.items() if option in (None, solution.choices.get(account)))
    usage = [
        results.Usage(
            "total",
            name,
            None if name == "ms" and untimed else reported(name, solution.books[name].need[0]),
            reported(name, limit),
            None if name == "size" else occasion.level,
        )
        for name, limit in limits.items()
        if name in solution.books
    ]
    return Outcome({*unclaimed(claims, occasion.items)}.union(*taken), usage)


def _states_time(problem: Problem) -> bool:
    return any(part.use.get("ms") for account in problem.accounts for part in (account, *account.options))


def _replaced_totals(own: Mapping[str, Limit], total: Mapping[str, Limit]) -> Iterator[Diagnostic]:
    for name, limit in own.items():
        if name in total and limit.number > total[name].number:
            ours, theirs = (bare(name, reported(name, each.number)) for each in (limit, total[name]))
            message = f"this `{name}` limit of {ours} replaces the contract's lower total of {theirs}"
            yield REPLACES_TOTAL.at(limit.place, message, help="Delete it, and the contract's total applies.")


def _result(case: Case) -> results.BudgetResult:
    solution: Solution = case.solution
    specs = case.budget.accounts
    accounts: list[dict[str, results.Standing]] = [{} for _ in specs]
    for name, book in solution.books.items():
        for index, terms in book.terms.items():
            accounts[index][name] = results.Standing(reported(name, terms.limit), reported(name, book.need[index]))
    return results.BudgetResult(
        name=case.budget.name,
        target=case.target,
        level=case.level,
        status=solution.status,
        loss=case.problem.loss(solution.choices),
        bound=solution.bound,
        certified=solution.certified,
        choices={specs[index].path: specs[index].options[n].name for index, n in sorted(solution.choices.items())},
        accounts={spec.path: standing for spec, standing in zip(specs, accounts, strict=True) if standing},
        ledger=tuple(
            results.Loan(name, specs[lender].path, specs[borrower].path, reported(name, amount))
            for name, lender, borrower, amount in solution.loans
        ),
        conflict=tuple(results.Cap(specs[index].path, name) for index, name in solution.conflict),
        shortfall=tuple(
            results.Shortfall(specs[index].path, name, reported(name, amount))
            for (index, name), amount in solution.shortfall.items()
        ),
    )
