"""Budgets as SMT-LIB, so that anyone can check a verdict with a solver of their own."""

import json
from collections.abc import Iterator, Sequence

from ...solver.rule import figure, statement, take
from .case import Case

_LEGEND = """\
; need.RESOURCE.N is what account N needs, over.RESOURCE.N is its need minus its cap, and take.N.M is whether it
; takes its option M (unit.N.M is the same, as 1 or 0). Time is in microseconds."""
_VERDICTS = {"optimal": "sat", "feasible": "sat", "infeasible": "unsat", "unknown": "unknown"}


def smtlib(cases: Sequence[Case]) -> str:
    return "\n(reset)\n\n".join("\n".join(_script(case)) + "\n" for case in cases)


def _script(case: Case) -> Iterator[str]:
    # Names are written as ASCII JSON, so that none can end its comment.
    yield f"; {json.dumps(case.context | {'contract': case.key.contract})}"
    yield f"; MagicEngine's answer is {_VERDICTS[case.solution.status]}."
    yield _LEGEND
    yield from (f"; account {index} is {json.dumps(a.path)}" for index, a in enumerate(case.budget.accounts))
    yield from (f"; {take(pick)} is {json.dumps(case.choice(pick))}" for pick in case.problem.picks)
    yield "(set-logic QF_LIA)"
    yield statement(case.problem).text.rstrip()
    yield from (f"(assert {figure('within', cap)})" for cap in case.problem.caps)
    if case.is_met and case.solution.bound:
        yield "; No choice loses less than the bound, so with the next line the answer is unsat."
        yield f"; (assert (< loss {case.solution.bound}))"
    yield "(check-sat)"
