from dataclasses import replace

import pytest
from hypothesis import given, settings

from magicengine.solver.books import overruns, settle
from magicengine.solver.certify import certify
from magicengine.solver.ledger import Loan, ledger
from magicengine.solver.problem import Account, Pick, Problem, Terms
from magicengine.solver.solve import solve
from magicengine.solver.whatif import WhatIf
from support.budgets import broken_caps, every_outcome, problems


@settings(max_examples=150)
@given(problems(most_menus=0))
def test_the_tree_pass_agrees_with_z3_and_with_brute_force(problem):
    books = settle(problem, {})
    assert overruns(books) == broken_caps(problem, {})
    assert certify(problem, {}, books, [] if overruns(books) else ledger(problem, books))


@given(problems())
def test_what_if_agrees_with_settling_again(problem):
    for choices in [choices for choices, broken in every_outcome(problem) if not broken][:2]:
        what_if = WhatIf(problem, choices, settle(problem, choices))
        for pick in (pick for pick in problem.picks if problem.option(pick).available):
            other = {**choices, pick.account: pick.option}
            broken, found = broken_caps(problem, other), what_if.broken_cap(Pick(*pick))
            assert found in broken.items() if broken else found is None
            assert (what_if.broken_tie(pick) is None) == problem.allows(other)


def family(priorities=(0, 0)):
    """The root has a pool of 10. Account 1 is 30 over, and accounts 2 and 3 each have 15 to spare."""
    lenders = (Account(0, {"tri": Terms(20, 0, 20)}, {"tri": 5}, priority) for priority in priorities)
    borrower = Account(0, {"tri": Terms(50, 30, 50)}, {"tri": 80})
    return Problem((Account(None, {"tri": Terms(100)}), borrower, *lenders), ("tri",))


def test_the_pool_lends_first_and_then_siblings_by_priority():
    assert [(loan.lender, loan.amount) for loan in solve(family()).loans] == [(0, 10), (2, 15), (3, 5)]
    assert [(loan.lender, loan.amount) for loan in solve(family((1, 0))).loans] == [(0, 10), (3, 15), (2, 5)]


@pytest.mark.parametrize(
    "loans",
    [
        [(0, 1, 10), (2, 1, 15)],
        [(0, 1, 10), (2, 1, 15), (3, 1, 6)],
        [(0, 1, 10), (2, 1, 20)],
        [(0, 1, 30)],
        [(0, 1, 10), (2, 1, 15), (3, 1, 5), (3, 3, 1)],
        [(0, 1, 10), (2, 1, 15), (1, 3, -5)],
    ],
    ids=["too little", "too much", "more than is spare", "more than the pool", "to itself", "negative"],
)
def test_z3_rejects_a_wrong_ledger(loans):
    assert not certify(family(), {}, settle(family(), {}), [Loan("tri", *loan) for loan in loans])


def test_z3_rejects_wrong_books():
    books = settle(family(), {})
    cooked = {"tri": replace(books["tri"], need=books["tri"].need | {0: 1})}
    assert not certify(family(), {}, cooked, ledger(family(), books))


def test_a_large_budget_is_certified_only_on_request():
    problem = Problem((Account(None, {"tri": Terms(500)}), *[Account(0, {"tri": Terms(2, 1, 2)})] * 150), ("tri",))
    assert (solve(problem).certified, solve(problem, prove=True).certified) == (False, True)
