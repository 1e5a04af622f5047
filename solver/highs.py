"""The only place where a budget meets floating point. HiGHS proposes here, and callers verify in integers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, count
from typing import NamedTuple

import highspy
import numpy as np

from .interrupt import deferred_ctrl_c
from .program import UNIT, Fractional, Goal, Program

# Every cap is loosened by this part of its largest charge, which is ten times HiGHS's tolerance. So what HiGHS rules
# out is out, and its errors all lie on the side that checking a proposal catches.
MARGIN = 1e-5
_Status = highspy.HighsModelStatus
_BOUNDED = (_Status.kOptimal, _Status.kSolutionLimit, _Status.kInterrupt)


class Work(NamedTuple):
    """When to stop branching. One node can take a thousand times as long as another, so nodes alone bound little."""

    nodes: int
    polls: int  # HiGHS asks whether to stop after each round of cuts, trial branch and node, on any machine alike.


@dataclass(frozen=True)
class Proposal:
    taken: list[int] | None
    bound: int | None  # None if nothing keeps to the rows.


class Highs:
    """Keeps its linear program between questions, so that each starts from the last one's basis."""

    def __init__(self, program: Program) -> None:
        self._program = program
        network = program.network
        # Bytes and draw calls differ by nine orders of magnitude, so each node is counted in its own largest charge.
        scales = np.array([float(node.scale) for node in network.nodes])
        self._column_scale = np.concatenate([np.ones(len(network.charges)), scales.repeat(2)])
        self._row_scale = np.concatenate([scales, np.ones(len(program.rows) - len(scales))])
        self._model = self._build()
        self._linear = _load(self._model)
        self._linear.setOptionValue("presolve", "off")  # It finds little here, and would lose the basis.

    def _build(self) -> highspy.HighsLp:
        rows, menus = self._program.rows, self._program.network.menus
        lengths = [len(row.weights) for row in rows]
        columns = np.fromiter(chain(*(row.weights for row in rows), *menus), np.int32)
        weights = np.fromiter(chain(*(row.weights.values() for row in rows)), float)
        weights *= self._column_scale[columns[: len(weights)]] / self._row_scale.repeat(lengths)
        most = np.array([float(row.most) for row in rows]) / self._row_scale
        most[: len(self._program.network.nodes)] += MARGIN

        model = highspy.HighsLp()
        model.num_col_, model.num_row_ = len(self._column_scale), len(rows) + len(menus)
        model.col_cost_ = model.col_lower_ = model.col_upper_ = np.zeros(model.num_col_)
        model.row_lower_ = np.concatenate([np.full(len(rows), -np.inf), np.ones(len(menus))])
        model.row_upper_ = np.concatenate([most, np.ones(len(menus))])
        model.a_matrix_.format_ = highspy.MatrixFormat.kRowwise
        model.a_matrix_.start_ = [0, *accumulate(chain(lengths, map(len, menus)))]
        model.a_matrix_.index_ = columns
        model.a_matrix_.value_ = np.concatenate([weights, np.ones(len(columns) - len(weights))])
        return model

    def _pose(self, highs: highspy.Highs, costs: Sequence[int], upper: Sequence[int]) -> float:
        """Returns the score that one unit of HiGHS's objective stands for."""
        scaled = np.array(costs, float) * self._column_scale
        unit = 2.0 ** max(0, math.ceil(math.log2(max(scaled.max(), 1))) - 16)
        every = np.arange(len(scaled), dtype=np.int32)
        highs.changeColsCost(len(every), every, scaled / unit)
        highs.changeColsBounds(len(every), every, np.zeros(len(every)), np.array(upper, float) / self._column_scale)
        return unit

    def relax(self, costs: Sequence[int], upper: Sequence[int], steps: int) -> Fractional | None:
        """The best answer in which options may be mixed. None if there is none, or if `steps` did not reach it."""
        unit = self._pose(self._linear, costs, upper)
        self._linear.setOptionValue("simplex_iteration_limit", min(steps, 2**31 - 1))
        if _run(self._linear) != _Status.kOptimal:
            return None
        solution = self._linear.getSolution()
        duals = np.maximum(0, -np.array(solution.row_dual[: len(self._row_scale)])) * unit / self._row_scale
        prices = [int(dual) for dual in (duals * float(UNIT)).tolist()]
        for index, node in enumerate(self._program.network.nodes):
            # A cap that does not bind passes its parent's price on. Rounding must not make it seem to add to it.
            if node.above is not None and math.isclose(prices[index], prices[node.above], rel_tol=1e-9):
                prices[index] = prices[node.above]
        return Fractional(solution.col_value, prices)

    def branch(
        self, goal: Goal, upper: Sequence[int], cuts: list[list[int]], start: list[int] | None, gap: float, work: Work
    ) -> Proposal:
        """Branch and bound. At least one pick of each of `cuts` is taken."""
        network, highs = self._program.network, _load(self._model)
        unit = self._pose(highs, goal.costs, upper)
        whole = np.arange(len(network.charges), dtype=np.int32)
        highs.changeColsIntegrality(len(whole), whole, np.ones(len(whole), np.uint8))
        for cut in cuts:
            highs.addRow(1, np.inf, len(cut), np.array(cut, np.int32), np.ones(len(cut)))
        highs.setOptionValue("mip_rel_gap", gap)
        highs.setOptionValue("mip_max_nodes", min(work.nodes, 2**31 - 1))
        if start is not None:
            values = np.zeros(len(whole))
            values[start + [shared for pick in start for shared in network.triggers[pick]]] = 1
            highs.setSolution(len(whole), whole, values)
        with deferred_ctrl_c() as pressed:  # HiGHS swallows an exception that is raised in its callback.
            polls = count(1)
            highs.cbMipInterrupt.subscribe(lambda event: event.interrupt(next(polls) > work.polls or pressed.is_set()))
            status = _run(highs)
        if status == _Status.kInfeasible:
            return Proposal(None, None)
        information, solution = highs.getInfo(), highs.getSolution()
        bound = max(0.0, information.mip_dual_bound) if status in _BOUNDED else 0.0
        values = solution.col_value
        taken = [max(menu, key=values.__getitem__) for menu in network.menus] if solution.value_valid else None
        return Proposal(taken, goal.offset + max(0, math.ceil((bound * (1 - 1e-9) - MARGIN) * unit)))


def _load(model: highspy.HighsLp) -> highspy.Highs:
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("threads", 1)  # The answer must not depend on the machine's cores.
    highs.passModel(model)
    return highs


def _run(highs: highspy.Highs) -> highspy.HighsModelStatus:
    if highs.run() == highspy.HighsStatus.kError:  # The program around us may have started HiGHS with more threads.
        highspy.Highs.resetGlobalScheduler(True)
        highs.run()
    return highs.getModelStatus()
