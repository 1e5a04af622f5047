"""A network as a linear program in exact integers, and the lower bound that any prices on its rows prove.

After the network's columns come two for each node: what it holds above its reserve and within its cap, and what it
holds past its cap. So a question changes only the columns' costs and upper bounds, never the rows.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

from .network import Network
from .question import Question

UNIT = 1 << 100  # Prices are whole multiples of 1 / UNIT.


class Row(NamedTuple):
    """The weighted columns add up to at most `most`."""

    weights: dict[int, int]
    most: int


@dataclass(frozen=True)
class Program:
    network: Network
    rows: list[Row]  # One for each node, and then those that tie picks together.

    def held(self, node: int) -> int:
        return len(self.network.charges) + 2 * node

    def overrun(self, node: int) -> int:
        return self.held(node) + 1


@dataclass(frozen=True)
class Goal:
    """One question, as figures on a program's nodes and columns."""

    most: list[int]  # For each node, the need that it may have.
    fines: list[int]
    costs: list[int]
    upper: list[int]
    offset: int  # The part of the score that no choices avoid.
    barred: dict[int, int]  # Picks that break a cap whatever else is taken, and the node of that cap.


@dataclass(frozen=True)
class Fractional:
    """An answer in which options may be mixed, and the prices on the rows at which it is best."""

    values: list[float]
    prices: list[int]


class Relaxation(NamedTuple):
    bound: int  # In multiples of 1 / UNIT.
    reduced: list[int]  # What each column costs, with its rows priced in.
    least: list[int]  # For each menu, the least of that among the picks that may be taken.


def program_of(network: Network) -> Program:
    program = Program(network, [Row({}, node.reserve) for node in network.nodes])
    rows = program.rows
    for column, charges in enumerate(network.charges):
        for node, amount in charges:
            rows[node].weights[column] = amount
    for index, node in enumerate(network.nodes):
        for column in (program.held(index), program.overrun(index)):
            rows[index].weights[column] = -1
            if node.above is not None and node.span > node.reserve:
                rows[node.above].weights[column] = 1

    # Picks of one menu exclude each other, so they can share a row, and the relaxation is the tighter for it.
    triggered = [(pick, shared) for pick, columns in enumerate(network.triggers) for shared in columns]
    excluded = {*network.excludes, *((b, a) for a, b in network.excludes)}
    for pairs, sign, most in ((network.requires + triggered, -1, 0), (sorted(excluded), 1, 1)):
        together: dict[tuple[int, int], list[int]] = defaultdict(list)
        for pick, other in pairs:
            together[other, network.menu_of[pick]].append(pick)
        distinct = {
            tuple(sorted([(other, sign), *((pick, 1) for pick in picks)])): 0 for (other, _), picks in together.items()
        }
        rows += [Row(dict(weights), most) for weights in distinct]
    return program


def goal_of(network: Network, question: Question) -> Goal:
    goal = Goal([], [], [0] * len(network.charges), [1] * len(network.charges), 0, {})
    if not (question.fines or question.any_will_do):
        goal.costs[: len(network.loss)] = network.loss
    offset = 0
    for index, node in enumerate(network.nodes):
        most = min(node.span, node.room + question.caps[node.cap]) if node.cap in question.caps else node.span
        most -= most % node.grain if node.grain and most > 0 else 0  # So that a near miss is a clear one.
        fine, within = question.fines.get(node.cap, 0), max(0, min(most, node.room))
        offset += fine * max(0, -node.room)
        if node.sole and (fine or most < node.span):
            _fold(network, goal, index, most, fine)
            most, fine = node.span if most >= 0 else most, 0
        goal.most.append(most)
        goal.fines.append(fine)
        # With nothing else to minimise, aim away from the caps: that leaves the most room for rounding.
        goal.costs.extend((network.scale // node.scale if question.any_will_do and most < node.span else 0, fine))
        goal.upper.extend((max(0, within - node.reserve), max(0, most - max(within, node.reserve))))
    return replace(goal, offset=offset)


def _fold(network: Network, goal: Goal, index: int, most: int, fine: int) -> None:
    """Puts a cap that only one menu bears on into that menu's picks. As a row, a mix of them could slip under it."""
    node = network.nodes[index]
    for pick in node.sole or ():
        for charged, amount in network.charges[pick]:
            if charged == index:
                goal.costs[pick] += fine * max(0, amount - max(0, node.room))
                if amount > most:
                    goal.upper[pick] = 0
                    goal.barred.setdefault(pick, index)


def relaxed(program: Program, costs: list[int], upper: list[int], prices: list[int]) -> Relaxation:
    """Charges for the rows instead of enforcing them, which can only lower the least score (Lagrangian relaxation).

    It holds for any prices that are not negative, so an error in the solver that proposed them cannot make it false.
    """
    reduced, bound = [cost * UNIT for cost in costs], 0
    for row, price in zip(program.rows, prices, strict=False):
        if price > 0:
            bound -= price * row.most
            for column, weight in row.weights.items():
                reduced[column] += price * weight
    least = [min(compress(reduced[m.start : m.stop], upper[m.start : m.stop])) for m in program.network.menus]
    free = range(len(program.network.picks), len(costs))
    bound += sum(least) + sum(reduced[column] * upper[column] for column in free if reduced[column] < 0)
    return Relaxation(bound, reduced, least)
