"""What stands in the way of one other choice, while all the rest stay as they are."""

from collections import Counter, defaultdict

from .books import Books
from .problem import Cap, Choices, Pick, Problem, Shared


class WhatIf:
    def __init__(self, problem: Problem, choices: Choices, books: Books) -> None:
        self._problem, self._choices, self._books = problem, choices, books
        self._shared: dict[int, list[Shared]] = defaultdict(list)
        for shared in problem.shared:
            for account in {pick.account for pick in shared.picks}:
                self._shared[account].append(shared)
        self._watchers: dict[int, list[Pick]] = defaultdict(list)
        for taken in choices.items():
            option = problem.option(taken)
            for other in (*option.requires, *option.excludes):
                self._watchers[other.account].append(Pick(*taken))

    def broken_tie(self, pick: Pick) -> tuple[Pick, bool, Pick] | None:
        """An option, whether it requires or excludes, and the other option."""

        def is_taken(other: Pick) -> bool:
            return other == pick if other.account == pick.account else self._choices[other.account] == other.option

        for own in filter(is_taken, (pick, *self._watchers[pick.account])):
            option = self._problem.option(own)
            for others, wanted in ((option.requires, True), (option.excludes, False)):
                if broken := [other for other in others if is_taken(other) != wanted]:
                    return own, wanted, broken[0]
        return None

    def broken_cap(self, pick: Pick) -> tuple[Cap, int] | None:
        """The first cap on the way up that would break, and by how much."""
        old = Pick(pick.account, self._choices[pick.account])
        changes = [(pick.account, self._problem.option(pick).use, 1), (pick.account, self._problem.option(old).use, -1)]
        for shared in self._shared[pick.account]:
            if not any(self._choices[account] == n for account, n in shared.picks if account != pick.account):
                changes.append((shared.payer, shared.use, (pick in shared.picks) - (old in shared.picks)))
        for resource, book in self._books.items():
            more = Counter[int]()
            for payer, use, sign in changes:
                if book.tree.payer[payer] in book.tree.terms:  # An empty pool grows with the root's own cost.
                    more[book.tree.payer[payer]] += sign * use.get(resource, 0)
            while more:
                account = max(more)
                need, terms = book.need[account] + more.pop(account), book.terms[account]
                if need > terms.cap:
                    return Cap(account, resource), need - terms.cap
                if account:
                    more[book.tree.above[account]] += max(need, terms.reserve) - book.hold(account)
        return None
