"""The budget rule in one pass over the tree. `rule.py` states it for Z3, and the tests hold this to that."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from .problem import Cap, Choices, Problem, Terms


@dataclass(frozen=True)
class Tree:
    """The accounts that count for one resource: the root, and those with a limit on it."""

    resource: str
    payer: list[int]  # For every account: itself if it counts, else the nearest above that does.
    above: dict[int, int]
    children: dict[int, list[int]]  # Parents come first.
    terms: dict[int, Terms]  # The root is missing if it states no limit.


@dataclass(frozen=True)
class Book:
    """One resource's figures, for one set of choices."""

    tree: Tree
    terms: dict[int, Terms]
    own: dict[int, int]
    need: dict[int, int]

    def hold(self, account: int) -> int:
        return max(self.need[account], self.terms[account].reserve)

    def allocated(self, account: int) -> int:
        return sum(self.terms[child].limit for child in self.tree.children[account])


Books = Mapping[str, Book]


def trees(problem: Problem) -> list[Tree]:
    """One for each resource that anything limits."""
    return [tree for resource in problem.resources if (tree := _tree(problem, resource)).terms]


def _tree(problem: Problem, resource: str) -> Tree:
    tree = Tree(resource, [], {}, {0: []}, {})
    for index, account in enumerate(problem.accounts):
        above = 0 if account.parent is None else tree.payer[account.parent]
        terms = account.terms.get(resource)
        tree.payer.append(above if terms is None else index)
        if terms is not None:
            tree.terms[index] = terms
            if index:
                tree.above[index], tree.children[index] = above, []
                tree.children[above].append(index)
    return tree


def settle(problem: Problem, choices: Choices, forest: list[Tree] | None = None) -> Books:
    costs = [(index, account.use) for index, account in enumerate(problem.accounts) if account.use]
    costs += [(pick[0], problem.option(pick).use) for pick in choices.items()]
    costs += [(s.payer, s.use) for s in problem.shared if any(choices.get(a) == option for a, option in s.picks)]
    books = {}
    for tree in trees(problem) if forest is None else forest:
        own = dict.fromkeys(tree.children, 0)
        for account, use in costs:
            own[tree.payer[account]] += use.get(tree.resource, 0)
        need = dict(own)
        for account, above in reversed(tree.above.items()):
            need[above] += max(need[account], tree.terms[account].reserve)
        empty_pool = Terms(own[0] + sum(tree.terms[child].limit for child in tree.children[0]))
        books[tree.resource] = Book(tree, {0: empty_pool} | tree.terms, own, need)
    return books


def overruns(books: Books) -> dict[Cap, int]:
    """need - cap, for each cap that is broken, in order of account."""
    found = [
        (Cap(account, resource), book.need[account] - terms.cap)
        for resource, book in books.items()
        for account, terms in book.terms.items()
        if book.need[account] > terms.cap
    ]
    return dict(sorted(found, key=lambda entry: entry[0].account))


def over_allocations(books: Books) -> Iterator[tuple[Cap, int]]:
    """The accounts whose children's limits add up to more than their own, with that sum."""
    for resource, book in books.items():
        for account, children in book.tree.children.items():
            if children and book.allocated(account) > book.terms[account].limit:
                yield Cap(account, resource), book.allocated(account)
