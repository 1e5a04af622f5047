"""Who lends what to whom in a budget that is met."""

from collections.abc import Iterator
from typing import NamedTuple

from .books import Book, Books
from .problem import Problem


class Loan(NamedTuple):
    resource: str
    lender: int
    borrower: int
    amount: int


def ledger(problem: Problem, books: Books) -> list[Loan]:
    return [loan for book in books.values() for loan in _loans(problem, book)]


def _loans(problem: Problem, book: Book) -> Iterator[Loan]:
    """From the root down, because what an account gives its siblings comes out of its children's pool."""
    received = dict.fromkeys(book.terms, 0)  # Net, from parent and siblings.
    for parent, children in book.tree.children.items():
        if not children:
            continue
        pool = book.terms[parent].limit + received[parent] - book.own[parent] - book.allocated(parent)
        wants = [(parent, -pool), *((child, book.need[child] - book.terms[child].limit) for child in children)]
        lenders = sorted(children, key=lambda child: (problem.accounts[child].priority, child))
        offers = iter([(parent, pool), *((child, book.terms[child].limit - book.hold(child)) for child in lenders)])
        lender, spare = parent, 0
        for borrower, wanted in wants:
            while wanted > 0:
                while spare <= 0:
                    lender, spare = next(offers)
                amount = min(wanted, spare)
                wanted, spare = wanted - amount, spare - amount
                received[borrower] += amount
                received[lender] -= amount
                yield Loan(book.tree.resource, lender, borrower, amount)
