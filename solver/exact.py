"""Z3 answers questions straight from the statement of the rule. It is exact, and quick only on small budgets."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, wait

import z3

from .interrupt import deferred_ctrl_c
from .problem import Choices, Problem
from .question import Answer, Question
from .rule import Statement, combined, figure, take

STEPS_PER_EFFORT = 20_000


def verdict(solver: z3.Solver, *assumed: z3.BoolRef) -> bool | None:
    """Whether it can all hold, or None if Z3 gave up."""
    solver.set(ctrl_c=False)  # Otherwise Z3 swallows the signal, and reports `unknown`.
    with deferred_ctrl_c() as pressed, ThreadPoolExecutor(1) as worker:
        found = worker.submit(solver.check, *assumed)
        while wait([found], timeout=0.1).not_done:
            if pressed.is_set():
                solver.ctx.interrupt()
    return None if found.result() == z3.unknown else found.result() == z3.sat


class Prover:
    """Z3 with a fixed amount of work to spend. Its count of work repeats only in a fresh context."""

    def __init__(self, text: str, effort: int) -> None:
        self._context = z3.Context()
        self._solver = z3.SimpleSolver(ctx=self._context)
        self._solver.from_string(text)
        self._steps = effort * STEPS_PER_EFFORT

    def demand(self, formula: str) -> None:
        self._solver.from_string(f"(assert {formula})")

    def check(self, assumed: Iterable[str] = ()) -> bool | None:
        """Whether it can all hold, with the `assumed` constants true. None once the work is spent."""
        statistics = self._solver.statistics()
        spent = statistics.get_key_value("rlimit count") if "rlimit count" in statistics.keys() else 0  # noqa: SIM118
        if spent >= self._steps:
            return None
        self._solver.set(rlimit=min(self._steps - spent, 2**32 - 1))
        return verdict(self._solver, *(z3.Bool(name, self._context) for name in assumed))

    def core(self) -> set[str]:
        return {str(constant) for constant in self._solver.unsat_core()}  # pyright: ignore[reportGeneralTypeIssues]

    def choices(self, problem: Problem) -> Choices:
        model = self._solver.model()
        true = {constant.name() for constant in model.decls() if z3.is_true(model[constant])}
        return dict(pick for pick in problem.picks if take(pick) in true)


def answer_exactly(problem: Problem, stated: Statement, question: Question) -> Answer:
    switches = {figure("kept", cap): cap for cap in question.caps}
    lines = [stated.text]
    for switch, cap in switches.items():
        kept = f"(<= {figure('over', cap)} {question.caps[cap]})"
        lines.append(f"(declare-const {switch} Bool) (assert (=> {switch} {kept}))")
    prover = Prover("\n".join(lines), question.effort)

    best = question.start
    if best is None or question.score(problem, best) is None:
        found = prover.check(switches)
        if not found:
            core = None if found is None else prover.core()
            return Answer(core=None if core is None else [cap for switch, cap in switches.items() if switch in core])
        best = prover.choices(problem)
    if question.any_will_do:
        return Answer(best)
    prover.demand(combined("and", switches))
    while score := question.score(problem, best):
        prover.demand(f"(< {_score(question)} {score})")
        improved = prover.check()
        if not improved:
            return Answer(best, 0 if improved is None else score)
        best = prover.choices(problem)
    return Answer(best)


def _score(question: Question) -> str:
    overs = ((figure("over", cap), fine) for cap, fine in question.fines.items())
    fined = [f"(ite (> {over} 0) (* {fine} {over}) 0)" for over, fine in overs]
    return combined("+", fined) if fined else "loss"
