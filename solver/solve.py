"""The solver's one entry point."""

from dataclasses import dataclass, field
from typing import Literal

from .books import Books, overruns, settle
from .ledger import Loan, ledger
from .problem import Cap, Choices, Problem

ALWAYS_CERTIFIED = 100  # Accounts, besides the root. Z3 needs about 30 ms for that many.


@dataclass(frozen=True)
class Solution:
    status: Literal["optimal", "feasible", "infeasible", "unknown"]
    choices: Choices
    books: Books
    bound: int | None = None
    loans: list[Loan] = field(default_factory=list)
    conflict: list[Cap] = field(default_factory=list)
    shortfall: dict[Cap, int] = field(default_factory=dict)
    certified: bool = False


def solve(problem: Problem, *, prove: bool = False) -> Solution:
    books = settle(problem, {})
    broken = overruns(books)
    loans = [] if broken else ledger(problem, books)
    if certified := prove or len(problem.accounts) <= ALWAYS_CERTIFIED + 1:
        from .certify import certify

        if not certify(problem, {}, books, loans):
            raise AssertionError("Z3 rejects the solver's answer")
    if broken:
        # With nothing to choose, each broken cap is a conflict on its own. A later one is never above an earlier.
        return Solution("infeasible", {}, books, conflict=[list(broken)[-1]], shortfall=broken, certified=certified)
    return Solution("optimal", {}, books, bound=0, loans=loans, certified=certified)
