"""Answers questions on budgets too large for Z3: price the caps, round, search nearby, and branch if a gap remains."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache

from .highs import Highs, Work
from .market import Market, suits
from .network import Network
from .problem import Cap
from .program import UNIT, Fractional, Goal, Program, goal_of, program_of, relaxed
from .question import Answer, Engine, Question, usual_gap
from .walk import Walk

# What one unit of effort buys.
_PIVOTS_PER_HUNDRED_COLUMNS = 5
_POLLS_TIMES_PICKS = 40_000
_PICKS_BRANCHED_ON = 100  # Once a fit is known. No limit bounds the searches that HiGHS nests in its first node.

_SPARSE = 600  # Picks. With more, cuts fill the matrix, and the work between polls grows with the square.
_WINDOW = 60  # Menus that are branched on together, while the others stay as they are.
_PICKS_FOR_A_MARKET = 10_000  # With fewer, the simplex method is as quick, and its prices are exact.


def large_engine(network: Network, least_gap: float) -> Engine:
    program = program_of(network)
    highs = cache(lambda: Highs(program))
    market = Market(program) if len(network.picks) >= _PICKS_FOR_A_MARKET and suits(program) else None

    def answer(question: Question) -> Answer:
        return _Search(network, program, highs, market, question, goal_of(network, question), least_gap).answer()

    return answer


@dataclass
class _Search:
    network: Network
    program: Program
    highs: Callable[[], Highs]
    market: Market | None
    question: Question
    goal: Goal
    least_gap: float
    best: Walk | None = None
    bound: int = 0
    order: list[int] = field(default_factory=list)  # The picks, from the most promising.

    @property
    def gap(self) -> float:
        """How far above the bound a score may stay: 1% for a large budget, at the default effort."""
        if self.question.any_will_do:
            return math.inf
        return max(self.least_gap, usual_gap(len(self.network.menus), self.question.effort))

    def is_within(self, gap: float) -> bool:
        return self.best is not None and self.best.score - self.bound <= max(self.bound, 1e-9) * gap

    def answer(self) -> Answer:
        network, start = self.network, self.question.start
        if hopeless := [node.cap for node, most in zip(network.nodes, self.goal.most, strict=True) if most < 0]:
            return Answer(core=hopeless[-1:])
        for menu in network.menus:
            if not any(self.goal.upper[menu.start : menu.stop]):
                return Answer(core=self._barring(menu))
        if self.market and self.gap:
            if (core := self._bargain(self.market)) is not None:
                return Answer(core=core)
            if self.is_within(self.gap):
                return self._found()
        mixed = self._relax(self.goal.costs, self.goal.upper)
        if mixed is None and (core := self._refute()) is not None:
            return Answer(core=core)
        self._price(mixed)
        if start is not None:
            self._consider(network.taken(start))
        if mixed and not self.is_within(self.gap):
            self._round(mixed)
        # Branching on the whole of a large budget is slow, so it is worth it only for a wide gap.
        if not self.is_within(2 * self.gap) and not self._branch():
            return Answer(core=list(self.question.caps))
        return self._found()

    def _found(self) -> Answer:
        if self.best is None:
            return Answer(bound=self.bound)
        return Answer(self.network.choices(self.best.taken), min(self.bound, self.best.score))

    def _bargain(self, market: Market) -> list[Cap] | None:
        """A quick try with rough prices. It returns a core if they show that nothing fits."""
        network, question = self.network, self.question
        mixed = market.relax(self.goal, network.loss if question.any_will_do else self.goal.costs[: len(network.picks)])
        self._price(mixed)
        if question.start is not None:
            self._consider(network.taken(question.start))
        if not self.is_within(self.gap):
            self._consider([max(menu, key=mixed.values.__getitem__) for menu in network.menus])
        return self._core(mixed.prices) if self.best is None else None

    def _barring(self, picks: Iterable[int]) -> list[Cap]:
        return list(dict.fromkeys(self.network.nodes[self.goal.barred[pick]].cap for pick in picks))

    def _relax(self, costs: list[int], upper: list[int]) -> Fractional | None:
        return self.highs().relax(
            costs, upper, self.question.effort * _PIVOTS_PER_HUNDRED_COLUMNS * (len(costs) // 100 + 1)
        )

    def _price(self, mixed: Fractional | None) -> None:
        network, goal = self.network, self.goal
        bound, reduced, least = relaxed(self.program, goal.costs, goal.upper, mixed.prices if mixed else [])
        self._raise_bound(goal.offset - (-bound // UNIT))
        regret = [reduced[pick] - least[menu] for pick, menu in enumerate(network.menu_of)]
        self.order = sorted(filter(goal.upper.__getitem__, range(len(regret))), key=regret.__getitem__)

    def _raise_bound(self, bound: int) -> None:
        step = 1 if self.question.fines else math.gcd(*self.network.loss) or 1
        self.bound = max(self.bound, -(-bound // step) * step)

    def _refute(self) -> list[Cap] | None:
        """Looks for prices at which even mixed options overspend (Farkas's lemma). The caps with a price are a core."""
        program, nodes = self.program, self.network.nodes
        costs, upper = [0] * len(self.goal.costs), list(self.goal.upper)
        for index, node in enumerate(nodes):
            if self.goal.most[index] < node.span:
                upper[program.held(index)] += upper[program.overrun(index)]
                upper[program.overrun(index)] = node.span
                costs[program.overrun(index)] = self.network.scale // node.scale
        mixed = self._relax(costs, upper)
        return None if mixed is None else self._core(mixed.prices)

    def _core(self, prices: list[int]) -> list[Cap] | None:
        program, network, goal = self.program, self.network, self.goal
        bound, reduced, least = relaxed(program, [0] * len(goal.costs), goal.upper, prices)
        if bound <= 0:
            return None
        priced = [node.cap for index, node in enumerate(network.nodes) if reduced[program.held(index)] < 0]
        barring = self._barring(pick for pick in goal.barred if reduced[pick] < least[network.menu_of[pick]])
        return [cap for cap in dict.fromkeys(priced + barring) if cap in self.question.caps]

    def _consider(self, taken: list[int]) -> None:
        walk = Walk(self.network, self.goal, taken)
        walk.mend(self.order)
        if not self.question.any_will_do:
            walk.improve(self.order, enough=self.bound * (1 + self.gap / 10), tolerable=self.bound * (1 + self.gap))
        if walk.is_valid and (self.best is None or walk.score < self.best.score):
            self.best = walk

    def _round(self, mixed: Fractional) -> None:
        """Where choices agree with the relaxation they are likely right, so branch only on the rest (RINS)."""
        network = self.network
        rounded = [max(menu, key=mixed.values.__getitem__) for menu in network.menus]
        self._consider(rounded)
        if self.best is None:  # Too tight to mend: free the mixed menus, and those whose second pick is nearly as good.
            seconds = (pick for pick in self.order if mixed.values[pick] < 0.99)
            self._branch_on(set(list(dict.fromkeys(network.menu_of[pick] for pick in seconds))[:_WINDOW]), rounded)
        doubtful = [menu for menu, pick in enumerate(self.best.taken) if mixed.values[pick] < 0.99] if self.best else []
        for start in range(0, min(len(doubtful), self.question.effort * _WINDOW // 4), _WINDOW):
            if self.best and self.gap and not self.is_within(self.gap):
                self._branch_on(set(doubtful[start : start + _WINDOW]), self.best.taken)

    def _branch_on(self, menus: set[int], taken: list[int]) -> None:
        upper = list(self.goal.upper)
        for pick, menu in enumerate(self.network.menu_of):
            upper[pick] &= int(menu in menus or pick == taken[menu])
        gap, start = (1 if self.question.any_will_do else 0), (taken if self.best else None)
        work = Work(nodes=self.question.effort // 5, polls=self.question.effort * 20)
        if proposed := self.highs().branch(self.goal, upper, [], start, gap, work).taken:
            self._consider(proposed)

    def _branch(self) -> bool:
        """False if there are no choices at all."""
        effort, picks, cuts = self.question.effort, len(self.network.picks), []
        if self.best and picks > effort * _PICKS_BRANCHED_ON:
            return True
        polls = effort * max(1, _POLLS_TIMES_PICKS * _SPARSE // (picks * max(picks, _SPARSE)))
        for _ in range(effort // 5 + 1):
            steps = polls // (len(cuts) + 1)
            start, work = self.best.taken if self.best else None, Work(steps, steps)
            proposal = self.highs().branch(self.goal, self.goal.upper, cuts, start, min(self.gap, 1), work)
            if proposal.bound is None:
                return self.best is not None
            self._raise_bound(proposal.bound)
            if proposal.taken is None:
                break
            self._consider(proposal.taken)
            broken = Walk(self.network, self.goal, proposal.taken).broken_nodes()
            if not broken or self.is_within(self.gap):
                break
            cuts += [_lighter_picks(self.network, proposal.taken, node) for node in broken]
        return True


def _lighter_picks(network: Network, taken: list[int], node: int) -> list[int]:
    """`taken` breaks the node's cap by less than HiGHS can see. Whatever keeps to it takes one of these picks."""
    below = {node}
    for index, other in enumerate(network.nodes):
        if other.above in below:
            below.add(index)
    charge = [sum(amount for payer, amount in charges if payer in below) for charges in network.charges]
    shared = [{column for column in columns if charge[column]} for columns in network.triggers]
    return [
        pick
        for menu, held in zip(network.menus, taken, strict=True)
        for pick in menu
        if charge[pick] < charge[held] or shared[held] - shared[pick]
    ]
