"""The solver's one entry point."""

from dataclasses import dataclass, field, replace
from typing import Literal

from . import DEFAULT_EFFORT
from .books import Books, overruns, settle
from .engines import Engines
from .ledger import Loan, ledger
from .parts import Part, parts_of
from .problem import Cap, Choices, Pick, Problem
from .question import Answer, Engine, Question, usual_gap

ALWAYS_CERTIFIED = 100  # Accounts, besides the root. Z3 needs about 30 ms for that many.


@dataclass(frozen=True)
class Solution:
    """The choices that the solver made, or why none meet the budget."""

    status: Literal["optimal", "feasible", "infeasible", "unknown"]
    choices: Choices | None  # A nearest miss if infeasible. None if no choices are known to be allowed.
    books: Books  # With no choices, of the costs that do not depend on any.
    bound: int | None = None
    loans: list[Loan] = field(default_factory=list)
    conflict: list[Cap] = field(default_factory=list)
    shortfall: dict[Cap, int] = field(default_factory=dict)
    clash: list[Pick] = field(default_factory=list)  # Options whose conditions alone leave no choice.
    minimal: bool = False  # The conflict and the shortfall are both proven to be as small as can be.
    certified: bool = False
    least_loss: int | None = None  # Of all the choices met with, which locked ones may not be.


def solve(
    problem: Problem,
    *,
    effort: int = DEFAULT_EFFORT,
    prove: bool = False,
    locked: Choices | None = None,
    engine: Engine | None = None,
    certify: bool = True,
    gap: float = 0,
) -> Solution:
    """`locked` choices are kept if the budget can be met with them. They may leave accounts out.

    A caller that checks the answer in its own way can do without `certify`, and so without Z3. One that gives a `gap`
    is content with a loss that is about that part above the bound, however small the budget.
    """
    if not problem.menus:
        solution = _settle(problem)
    elif engine or locked or len(parts := parts_of(problem)) < 2:
        engine = engine or Engines(problem, with_z3=certify, least_gap=gap)
        solution = _choose(problem, engine, effort, locked or {})
    else:
        gap = max(gap, usual_gap(len(problem.menus), effort))
        solution = _choose_in_parts(problem, parts, effort, gap, with_z3=certify and not gap)
    if certify and (prove or len(problem.accounts) <= ALWAYS_CERTIFIED + 1):
        return _certified(problem, solution, effort)
    return solution


def _certified(problem: Problem, solution: Solution, effort: int) -> Solution:
    if solution.choices is None:
        return solution
    if not (problem.caps or problem.menus):  # With no limit and no choice, there is no claim for Z3 to check.
        return replace(solution, certified=True)
    from .certify import certify, certify_conflict

    if not certify(problem, solution.choices, solution.books, solution.loans):
        raise AssertionError("Z3 rejects the solver's answer")
    return replace(solution, certified=not solution.conflict or certify_conflict(problem, solution.conflict, effort))


def _settle(problem: Problem) -> Solution:
    books = settle(problem, {})
    if broken := overruns(books):
        # With nothing to choose, each broken cap is a conflict on its own. A later one is never above an earlier.
        return Solution("infeasible", {}, books, conflict=[list(broken)[-1]], shortfall=broken, minimal=True)
    return Solution("optimal", {}, books, bound=0, loans=ledger(problem, books), least_loss=0)


def _choose_in_parts(problem: Problem, parts: list[Part], effort: int, gap: float, with_z3: bool) -> Solution:
    choices, bound, missed, is_decided = {}, 0, [], True
    for part in parts:
        engine = Engines(part.problem, with_z3=with_z3, least_gap=gap)
        found = _choose(part.problem, engine, effort, {}) if part.problem.menus else _settle(part.problem)
        if found.clash:
            clash = [Pick(part.accounts[account], option) for account, option in found.clash]
            return replace(found, books=settle(problem, {}), clash=clash)
        choices |= {part.accounts[account]: option for account, option in (found.choices or {}).items()}
        bound += found.bound or 0
        is_decided &= found.choices is not None
        if found.status == "infeasible":
            missed.append(found)
    if not is_decided:
        return Solution("unknown", None, settle(problem, {}), bound)
    choices = dict(sorted(choices.items()))
    books, loss = settle(problem, choices), problem.loss(choices)
    if missed:
        conflict, minimal = missed[0].conflict, all(found.minimal for found in missed)
        return Solution("infeasible", choices, books, conflict=conflict, shortfall=overruns(books), minimal=minimal)
    return Solution("optimal" if loss == bound else "feasible", choices, books, bound, least_loss=loss)


def _choose(problem: Problem, engine: Engine, effort: int, locked: Choices) -> Solution:
    finest = _finest(problem)
    question = Question(dict.fromkeys(problem.caps, 0), effort, start={**finest, **locked} if locked else None)
    floor = problem.loss(finest)
    answer = Answer(finest, floor) if question.score(problem, finest) is not None else engine(question)
    if answer.core is not None:
        return _explain(problem, engine, effort, finest, answer.core)
    kept = _completed(problem, locked, effort)
    found = [choices for choices in (kept, answer.choices) if choices is not None]
    bound = max(floor, answer.bound)
    if not found:
        return Solution("unknown", None, settle(problem, {}), bound)
    books, status = settle(problem, found[0]), "optimal" if problem.loss(found[0]) == bound else "feasible"
    return Solution(status, found[0], books, bound, ledger(problem, books), least_loss=min(map(problem.loss, found)))


def _finest(problem: Problem) -> Choices:
    """What each account would take if nothing were short. No choices lose less."""

    def best(account: int) -> int:
        ranks = [(not option.available, option.loss) for option in problem.accounts[account].options]
        return ranks.index(min(ranks))

    return {account: best(account) for account in problem.menus}


def _completed(problem: Problem, locked: Choices, effort: int) -> Choices | None:
    """Choices that include the locked ones and meet the budget."""
    question = Question(dict.fromkeys(problem.caps, 0), effort)
    if len(locked) == len(problem.menus):
        return None if question.score(problem, locked) is None else locked
    return Engines(problem.pinned(locked))(question).choices if locked else None


def _explain(problem: Problem, engine: Engine, effort: int, finest: Choices, core: list[Cap]) -> Solution:
    from .impossible import conflict, nearest_miss, untangle

    allowed, clash = (finest, []) if problem.allows(finest) else untangle(problem, finest, effort)
    if allowed is None:
        return Solution(
            "infeasible" if clash else "unknown", None, settle(problem, {}), clash=clash, minimal=bool(clash)
        )
    caps, is_minimal = conflict(problem, engine, core, effort)
    choices, is_nearest = nearest_miss(problem, engine, allowed, effort)
    books = settle(problem, choices)
    if not (shortfall := overruns(books)):
        raise AssertionError("a budget that was refuted has been met")
    return Solution("infeasible", choices, books, conflict=caps, shortfall=shortfall, minimal=is_minimal and is_nearest)
