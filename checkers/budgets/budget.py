"""Checks a budget on a target, under a contract or alone, from its spec to the solver's integers."""

from collections.abc import Callable, Iterator, Mapping
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ...report import results
from ...report.diagnostic import Diagnostic, InputError
from ...report.findings import Findings
from ...report.words import bare
from ...solver.problem import Account, Amounts, Option, Pick, Problem, Terms
from ...specs.budget import AccountSpec, Budget, split_choice
from ...specs.document import Word
from ...specs.lock import LockKey
from ...specs.measures import DEFAULT_HEADROOM, RESOURCES, Limit, after_headroom, reported
from ...specs.rules import INVALID
from ..content.device import device_faults
from ..content.tally import lower_bounds_of, priced_on
from ..content.unmeasured import base_faults, limited_by, read_content, under_limits
from ..run import Run
from ..waivers.apply import accepted, excused, judged_in_full
from ..waivers.review import review_budget
from .costs import Bill, Costs, claims_of, costs_of
from .inputs import BudgetInputs
from .rules import REPLACES_TOTAL
from .solved_budget import SolvedBudget
from .solving import case_findings, is_untimed, solved, with_needs_of, with_verdicts

if TYPE_CHECKING:
    from ...specs.target import Target


@dataclass(frozen=True)
class Outcome:
    """What a contract needs to know of its budget."""

    paid_for: frozenset[Path]  # All the content but that of options not taken.
    usage: list[results.Usage]
    size_limit: Limit | None  # After headroom.
    spent: Callable[[], Mapping[str, int]]


@dataclass(frozen=True)
class Billed:
    """Evidence of the files behind a solved budget's figures."""

    case: SolvedBudget
    bill: Bill
    inputs: BudgetInputs


def check_budget(run: Run, bill: Bill, occasion: BudgetInputs) -> tuple[Outcome, Findings]:
    budget, barred, target, contract = bill.budget, bill.barred, occasion.target, occasion.contract
    root = budget.accounts[0]
    own = {name: Limit(amount, root.table["limits"].place(name)) for name, amount in root.limits.items()}
    stated = {
        name: limit for name, limit in ({**contract.total, **own} if contract else own).items() if name in RESOURCES
    }
    headroom = {**(contract.headroom if contract else DEFAULT_HEADROOM), **budget.headroom}
    limits = {name: after_headroom(limit.number, name, headroom) for name, limit in stated.items()}
    problem = problem_of(budget, limits, costs_of(bill, occasion.loaded), barred.keys())
    key = LockKey(occasion.contract_name, target.name if target else None, occasion.level)
    solution, entry, findings = solved(run, budget, key, problem)
    if contract:
        findings.diagnostics += _replaced_totals(own, contract.total)
    unsure = lower_bounds_of(occasion.items[path] for path in occasion.loaded)
    case = SolvedBudget(budget, key, problem, solution, stated, headroom, barred, occasion.complete, entry)
    findings += case_findings(case, run.settings, at_least=unsure)
    findings.evidence.append(Billed(case, bill, occasion))

    choices, untimed = solution.choices, is_untimed(case)
    usage = [
        results.Usage(
            "total",
            name,
            None if choices is None or (name == "ms" and untimed) else reported(name, solution.books[name].need[0]),
            reported(name, limit),
            None if name == "size" else occasion.level,
            at_least=name in unsure,
        )
        for name, limit in limits.items()
        if name in solution.books
    ]
    size_limit = Limit(limits["size"], stated["size"].place) if "size" in limits else None
    return Outcome(bill.paid_for(choices or {}), usage, size_limit, partial(problem.spent, choices or {})), findings


def _replaced_totals(own: Mapping[str, Limit], total: Mapping[str, Limit]) -> Iterator[Diagnostic]:
    for name, limit in own.items():
        if name in total and limit.number > total[name].number:
            ours, theirs = (bare(name, reported(name, each.number)) for each in (limit, total[name]))
            message = f"this `{name}` limit of {ours} replaces the contract's lower total of {theirs}"
            yield REPLACES_TOTAL.at(limit.place, message, help="Delete it, and the contract's total applies.")


def problem_of(budget: Budget, root_limits: Amounts, costs: Costs, barred: AbstractSet[tuple[int, int]]) -> Problem:
    picks = {
        (account.path, option.name): Pick(index, position)
        for index, account in enumerate(budget.accounts)
        for position, option in enumerate(account.options)
    }

    def named(words: tuple[Word, ...]) -> tuple[Pick, ...]:
        return tuple(sorted({picks[split_choice(word.text)] for word in words})) if words else ()

    accounts = []
    for index, (account, terms) in enumerate(zip(budget.accounts, _all_terms(budget, root_limits), strict=True)):
        options = tuple(
            Option(
                _plus(option.use, costs.measured.get((index, position))),
                option.loss,
                (index, position) not in barred,
                named(option.requires),
                named(option.excludes),
            )
            for position, option in enumerate(account.options)
        )
        use = _plus(account.use, costs.measured.get((index, None)))
        accounts.append(Account(account.parent, terms, use, account.priority, options))
    return Problem(tuple(accounts), tuple(RESOURCES), costs.shared)


def _plus(stated: Amounts, measured: Amounts | None) -> Amounts:
    return {name: stated.get(name, 0) + measured.get(name, 0) for name in RESOURCES} if measured else stated


def _all_terms(budget: Budget, root_limits: Amounts) -> list[Mapping[str, Terms]]:
    terms: list[Mapping[str, Terms]] = [{resource: Terms(limit) for resource, limit in root_limits.items()}]
    nearest = [root_limits]  # For each account, the nearest limit on each resource at or above it.
    faults = []
    for account in budget.accounts[1:]:
        above = nearest[account.parent or 0]
        shares = {name: _part(share, above[name]) for name, share in account.share.items() if name in above}
        if account.share and not shares:
            message = f"`{account.path}` has a share, but nothing above it has a limit to take a share of"
            advice = "Give the budget `limits`, or check it through a contract that has a `total`."
            faults.append(INVALID.at(account.table.place("share"), message, subjects=[account.path], help=advice))
        limits = {**shares, **account.limits}
        terms.append({name: _terms(budget, account, name, limit) for name, limit in limits.items()})
        nearest.append({**above, **limits})
    if faults:
        raise InputError(*faults)
    return terms


def _terms(budget: Budget, account: AccountSpec, resource: str, limit: int) -> Terms:
    borrow = account.borrow.get(resource, budget.borrow.get(resource, 0))
    lend = account.lend.get(resource, budget.lend.get(resource, limit))
    return Terms(limit, _part(borrow, limit), _part(lend, limit))


def _part(allowance: int | Fraction, limit: int) -> int:
    return allowance if isinstance(allowance, int) else limit * allowance.numerator // allowance.denominator


def check_budget_alone(run: Run, budget: Budget, targets: "list[Target | None] | None" = None) -> Findings:
    review, findings = review_budget(run, budget)
    claims, unmatched = claims_of(run, budget, budget.root or run.source.cwd)
    paths = sorted({path for claimed in claims.values() for path in claimed})
    assets, unread = read_content(run, paths, run.library)
    findings += unmatched
    findings += unread
    if targets is None:
        targets, unknown = run.chosen_targets(budget.root)
        findings += unknown
    for target in targets:
        on, limited = target and target.name, {*budget.limited, *limited_by(target)}
        own = (finding for asset in assets.values() for finding in under_limits(run.source, asset, limited))
        findings += (of_files := accepted(review, own, on))
        items = priced_on(run.source, assets, target)
        complete = len(assets) == len(paths) and not of_files.is_unjudged
        bill = Bill(budget, claims, items, target)
        outcome, found = check_budget(run, bill, BudgetInputs(target, items, items.keys(), complete=complete))
        if target:
            found.diagnostics += device_faults((items[path] for path in items if path in outcome.paid_for), target)
        found = with_verdicts(excused(review, found, on))
        findings += judged_in_full(review, [*findings.diagnostics, *found.diagnostics], on)
        findings += _beside_base(run, run.base, budget, target, found) if run.base and claims else found
    return findings


def _beside_base(run: Run, base: Run, budget: Budget, target: "Target | None", today: Findings) -> Findings:
    earlier = check_budget_alone(base, budget, [target])
    diagnostics = [*today.diagnostics, *base_faults(run, earlier.diagnostics, is_limited=False)]
    return Findings(diagnostics, with_needs_of(today.results, earlier.results), today.evidence)
