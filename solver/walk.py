"""Local search in exact integers: changes one choice at a time, and keeps every need up to date."""

from collections import defaultdict
from collections.abc import Sequence

from .network import Network
from .program import Goal

_WHOLE = 1 << 70  # An overrun as large as a node's largest charge weighs this much.
_PATIENCE = 500


class Walk:
    """Some choices, and their `standing`: broken ties between options, then broken caps, then score. Less is better."""

    def __init__(self, network: Network, goal: Goal, taken: Sequence[int]) -> None:
        self._network, self._goal = network, goal
        self._weights = [_WHOLE // node.scale + 1 for node in network.nodes]
        self._ties: dict[int, list[tuple[int, int, bool]]] = defaultdict(list)
        for pairs, wanted in ((network.requires, True), (network.excludes, False)):
            for pick, other in pairs:
                for menu in {network.menu_of[pick], network.menu_of[other]}:
                    self._ties[menu].append((pick, other, wanted))
        menus = zip(network.menus, taken, strict=True)
        self.taken = [pick if goal.upper[pick] else next(filter(goal.upper.__getitem__, menu)) for menu, pick in menus]
        self.need = [0] * len(network.nodes)
        self._users = [0] * len(network.charges)
        self._excess, self.score = 0, goal.offset
        for pick in self.taken:
            self._add(pick, 1)
        self._clashes = len({tie for menu in self._ties for tie in self._broken_ties(menu)})

    @property
    def standing(self) -> tuple[int, int, int]:
        return self._clashes, self._excess, self.score

    @property
    def is_valid(self) -> bool:
        return not (self._clashes or self._excess)

    def broken_nodes(self) -> list[int]:
        return [node for node, most in enumerate(self._goal.most) if self.need[node] > most]

    def mend(self, order: Sequence[int]) -> None:
        """Takes each pick of `order` that leaves less broken, until nothing is, or nothing helps."""
        before = None
        while not self.is_valid and before != self.standing:
            before = self.standing
            strained = self._strained()
            for pick in order:
                if self._clashes or self._relieves(pick, strained):
                    self._try(pick, judged=2)
                if self.is_valid:
                    return

    def improve(self, order: Sequence[int], enough: float, tolerable: float) -> None:
        """Takes each pick of `order` that scores better and breaks nothing, until the score is down to `enough`.

        Once it is `tolerable`, a long run of picks that do not help ends the search too.
        """
        costs, menu_of, is_fined = self._goal.costs, self._network.menu_of, any(self._goal.fines)
        before, misses = None, 0
        while self.is_valid and before != self.score:
            before = self.score
            for pick in order:
                if is_fined or costs[pick] < costs[self.taken[menu_of[pick]]]:
                    score = self.score
                    if is_fined or self._may_fit(pick):
                        self._try(pick)
                    misses = misses + 1 if self.score == score else 0
                    if self.score <= enough or (misses > _PATIENCE and self.score <= tolerable):
                        return

    def _strained(self) -> set[int]:
        """The broken nodes, and those under them."""
        strained = set(self.broken_nodes())
        for index, node in enumerate(self._network.nodes):
            if node.above in strained:
                strained.add(index)
        return strained

    def _relieves(self, pick: int, strained: set[int]) -> bool:
        """A quick look, to spare trying the many moves that cannot help."""
        network = self._network
        held = self.taken[network.menu_of[pick]]
        if held == pick or network.triggers[held]:
            return held != pick
        new = dict(network.charges[pick])
        return any(node in strained and amount > new.get(node, 0) for node, amount in network.charges[held])

    def _may_fit(self, pick: int) -> bool:
        """Likewise, for the many moves that plainly break a cap."""
        network, need, most = self._network, self.need, self._goal.most
        held = self.taken[menu := network.menu_of[pick]]
        if network.triggers[held] or menu in self._ties:
            return True
        old = dict(network.charges[held])
        for index, amount in network.charges[pick]:
            more = amount - old.get(index, 0)
            while more > 0 and index is not None:
                if need[index] + more > most[index]:
                    return False
                index = None if network.nodes[index].reserve else network.nodes[index].above
        return True

    def _try(self, pick: int, judged: int = 3) -> None:
        """Keeps the move only if the first `judged` parts of the standing are better for it."""
        if self.taken[self._network.menu_of[pick]] != pick:
            before, replaced = self.standing, self._take(pick)
            if self.standing[:judged] >= before[:judged]:
                for old in reversed(replaced):
                    self._move(old)

    def _take(self, pick: int) -> list[int]:
        """Moves to a pick, and to those that it requires. Returns the picks that they replaced."""
        undo, menu = [self._move(pick)], self._network.menu_of[pick]
        if menu in self._ties:
            required = [other for own, other, wanted in self._broken_ties(menu) if wanted and own == pick]
            undo += [self._move(other) for other in required if self._goal.upper[other]]
        return undo

    def _move(self, pick: int) -> int:
        menu = self._network.menu_of[pick]
        old, is_tied = self.taken[menu], menu in self._ties
        self._clashes -= len(self._broken_ties(menu)) if is_tied else 0
        self.taken[menu] = pick
        self._add(old, -1)
        self._add(pick, 1)
        self._clashes += len(self._broken_ties(menu)) if is_tied else 0
        return old

    def _broken_ties(self, menu: int) -> list[tuple[int, int, bool]]:
        users = self._users
        return [tie for tie in self._ties[menu] if users[tie[0]] and bool(users[tie[1]]) != tie[2]]

    def _add(self, column: int, sign: int) -> None:
        network, goal, need = self._network, self._goal, self.need
        self._users[column] += sign
        if self._users[column] != (sign > 0):  # A shared cost is paid by its first user, and refunded by its last.
            return
        self.score += sign * goal.costs[column]
        for shared in network.triggers[column] if column < len(network.picks) else ():
            self._add(shared, sign)
        for index, change in network.charges[column]:
            change *= sign
            while change and index is not None:
                node, most, old = network.nodes[index], goal.most[index], need[index]
                new = need[index] = old + change
                if new > most or old > most:
                    self._excess += self._weights[index] * (max(new, most) - max(old, most))
                if goal.fines[index]:
                    self.score += goal.fines[index] * (max(new, node.room) - max(old, node.room))
                if node.reserve:
                    change = max(new, node.reserve) - max(old, node.reserve)
                index = node.above
