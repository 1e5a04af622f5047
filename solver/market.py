"""Prices on the caps, found without a linear program: each rises while its cap is overrun, and falls while it is not.

That climbs the Lagrangian dual, with a step for each price as in Rprop (Riedmiller and Braun, 1993). A round takes time
in proportion to the charges, where the simplex method takes ever more pivots. Callers verify in integers.
"""

from itertools import chain

import numpy as np

from .network import Network
from .program import UNIT, Fractional, Goal, Program

_ROUNDS = 40
_FASTER, _SLOWER, _LONGEST = 1.2, 0.5, 1.5  # Steps are in the logarithm of a price.
_SOFTNESS = 0.05  # How far picks near a menu's best are mixed in, as a part of what a menu scores.


def suits(program: Program) -> bool:
    """Whether menus bear on each other only through caps, and no cap keeps a reserve."""
    network = program.network
    return len(program.rows) == len(network.nodes) and not any(node.reserve for node in network.nodes)


class Market:
    def __init__(self, program: Program) -> None:
        network = self._network = program.network
        picks = len(network.picks)
        lengths = np.fromiter(map(len, network.charges[:picks]), np.intp, picks)
        flat = np.fromiter(chain.from_iterable(chain.from_iterable(network.charges[:picks])), float)
        self._picks, self._nodes, self._amounts = (
            np.arange(picks).repeat(lengths),
            flat[::2].astype(np.intp),
            flat[1::2],
        )
        self._starts = np.array([menu.start for menu in network.menus])
        self._menu_of = np.array(network.menu_of)
        self._below, self._above = _lineages(network)

    def relax(self, goal: Goal, costs: list[int]) -> Fractional:
        """`costs` are of the picks. If no mix of them keeps to the caps, prices grow until they show that."""
        nodes, count = self._network.nodes, len(self._network.nodes)
        own = np.where(goal.upper[: len(costs)], np.array(costs, float), np.inf)
        spans, fines = np.array([node.span for node in nodes], float), np.array(goal.fines, float)
        most = np.where(fines > 0, [float(max(0, node.room)) for node in nodes], np.array(goal.most, float))
        dearest = np.where(most >= spans, 0, np.where(fines > 0, fines, np.inf))
        worth = max(1.0, float(np.maximum.reduceat(np.array(costs, float), self._starts).mean()))
        first = np.where(fines > 0, fines / 2, worth / np.array([node.scale for node in nodes], float) / 4)
        tolls, steps, last = np.minimum(first, dearest), np.full(count, 0.5), np.zeros(count)
        best, best_tolls, best_shares = -np.inf, tolls, own
        for _ in range(_ROUNDS):
            reduced = own + np.bincount(self._picks, self._amounts * self._summed(tolls)[self._nodes], len(own))
            least = np.minimum.reduceat(reduced, self._starts)
            scales = np.maximum(_SOFTNESS * least, 1e-9)
            shares = np.exp(np.maximum((least[self._menu_of] - reduced) / scales[self._menu_of], -50))
            shares /= np.add.reduceat(shares, self._starts)[self._menu_of]
            if (bound := least.sum() - (tolls * most).sum()) > best:
                best, best_tolls, best_shares = bound, tolls, shares
            spent = np.bincount(self._nodes, self._amounts * shares[self._picks], count)
            signs = np.sign(np.bincount(self._above, spent[self._below], count) - most)
            steps = np.minimum(steps * np.choose(1 + (signs * last).astype(int), (_SLOWER, 1, _FASTER)), _LONGEST)
            last = np.where(signs * last < 0, 0, signs)
            tolls = np.minimum(np.maximum(tolls * np.exp(steps * last), first * 1e-6), dearest)

        prices = [int(toll) for toll in (best_tolls * float(UNIT)).tolist()]
        for index, node in enumerate(nodes):
            if goal.fines[index]:
                prices[index] = min(prices[index], goal.fines[index] * UNIT)
            if node.above is not None:
                prices[index] += prices[node.above]
        return Fractional(best_shares.tolist(), prices)

    def _summed(self, tolls: np.ndarray) -> np.ndarray:
        """What a unit costs at each node: its own toll, and those of all above it."""
        return np.bincount(self._below, tolls[self._above], len(tolls))


def _lineages(network: Network) -> tuple[np.ndarray, np.ndarray]:
    """Each node, paired with itself and with each that is above it."""
    parents = np.array([-1 if node.above is None else node.above for node in network.nodes], np.intp)
    below, above = [np.arange(len(parents))], [np.arange(len(parents))]
    while (has_parent := parents[above[-1]] >= 0).any():
        below.append(below[-1][has_parent])
        above.append(parents[above[-1][has_parent]])
    return np.concatenate(below), np.concatenate(above)
