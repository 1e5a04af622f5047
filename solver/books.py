"""The budget rule in one pass over the tree. `rule.py` states it for Z3, and the tests hold this to that."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from .problem import Cap, Choices, Payers, Problem, Terms


@dataclass(frozen=True)
class Tree:
    """The accounts that count for one resource: the root, and those with a limit on it."""

    resource: str
    payer: Payers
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
    return [_tree(problem, resource, terms) for resource, terms in problem.limits.items()]


def _tree(problem: Problem, resource: str, terms: dict[int, Terms]) -> Tree:
    tree = Tree(resource, problem.payers[resource], {}, {0: []}, terms)
    for account in terms:
        if (parent := problem.accounts[account].parent) is not None:
            tree.above[account], tree.children[account] = tree.payer[parent], []
            tree.children[tree.payer[parent]].append(account)
    return tree


def settle(problem: Problem, choices: Choices, forest: list[Tree] | None = None) -> Books:
    forest = trees(problem) if forest is None else forest
    costs = [(index, account.use) for index, account in enumerate(problem.accounts) if account.use]
    costs += zip(choices, (option.use for option in problem.taken(choices)), strict=True)
    costs += [(s.payer, s.use) for s in problem.shared if any(choices.get(a) == option for a, option in s.picks)]
    payers = {tree.resource: tree.payer for tree in forest}
    owns = {tree.resource: dict.fromkeys(tree.children, 0) for tree in forest}
    for account, use in costs:
        for resource, amount in use.items():
            if resource in owns:
                owns[resource][payers[resource][account]] += amount
    books = {}
    for tree in forest:
        own = owns[tree.resource]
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
