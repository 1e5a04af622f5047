"""Sends each question to the engine that suits it, and checks what comes back."""

from dataclasses import replace
from functools import cached_property

from .problem import Choices, Problem
from .question import Answer, Engine, Question

Z3_MENUS, Z3_ACCOUNTS = 12, 300  # Up to here Z3 is done before HiGHS has been imported.


class Engines:
    """Each is built when it is first needed, because importing it can take longer than the answer."""

    def __init__(self, problem: Problem, *, with_z3: bool = True, least_gap: float = 0) -> None:
        self._problem, self._with_z3, self._least_gap = problem, with_z3, least_gap

    @cached_property
    def exact(self) -> Engine:
        from .exact import answer_exactly
        from .rule import statement

        stated = statement(self._problem)
        return lambda question: answer_exactly(self._problem, stated, question)

    @cached_property
    def large(self) -> Engine:
        from .large import large_engine
        from .network import network_of

        network = network_of(self._problem)
        return large_engine(network, self._least_gap) if network else lambda _: Answer(core=[])

    def __call__(self, question: Question) -> Answer:
        problem = self._problem
        if not question.effort:
            return Answer()
        if len(problem.menus) == 1 and len(problem.accounts) <= Z3_ACCOUNTS:
            return self._try_each(question)
        if self._with_z3 and len(problem.menus) <= Z3_MENUS and len(problem.accounts) <= Z3_ACCOUNTS:
            answer = self.exact(question)
            if answer.core is not None or (answer.choices is not None and self._is_final(question, answer)):
                return answer
            question = replace(question, start=answer.choices or question.start)
        answer = self.large(question)
        if answer.choices is not None and question.score(problem, answer.choices) is None:
            raise AssertionError("the search proposed choices that break the rule")
        return answer

    def _try_each(self, question: Question) -> Answer:
        problem = self._problem
        picks = sorted(problem.picks, key=lambda pick: problem.option(pick).loss)
        tried: list[Choices] = [{account: option} for account, option in picks]
        if question.start:
            tried.insert(0, question.start)
        best = Answer(core=list(question.caps))
        for choices in tried:
            if best.choices is not None and not question.fines and problem.loss(choices) >= best.bound:
                break
            score = question.score(problem, choices)
            if score is not None and (best.choices is None or score < best.bound):
                best = Answer(choices, score)
        return best

    def _is_final(self, question: Question, answer: Answer) -> bool:
        return question.any_will_do or question.score(self._problem, answer.choices or {}) == answer.bound
