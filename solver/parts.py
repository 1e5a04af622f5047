"""Splits a budget whose limits are all on the root into parts that do not bear on each other."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

from .problem import Account, Pick, Problem, Shared


class Part(NamedTuple):
    problem: Problem
    accounts: list[int]  # What each of its accounts is in the whole.


def parts_of(problem: Problem) -> list[Part]:
    """Accounts are in one part if a tie, a shared cost, or a limit that some choices would break joins them.

    Empty if the budget has limits below the root, or does not come apart.
    """
    if any(account.terms for account in problem.accounts[1:]):
        return []
    fixed = problem.spent({})
    groups = _connected(_links(problem, fixed))
    if len(groups) < 2:
        return []
    shared_of: dict[int, list[Shared]] = defaultdict(list)
    for shared in problem.shared:
        if shared.picks:
            shared_of[shared.picks[0].account].append(shared)
    return [_part(problem, group, fixed, shared_of) for group in groups]


def _links(problem: Problem, fixed: Counter[str]) -> dict[int | str, list[int | str]]:
    """A graph of accounts and resources."""
    links: dict[int | str, list[int | str]] = {account: [] for account in problem.menus}

    def link(one: int | str, other: int | str) -> None:
        links[one].append(other)
        links[other].append(one)

    most, users = Counter(fixed), defaultdict(list)
    for account in problem.menus:
        largest: dict[str, int] = {}
        for option in problem.accounts[account].options:
            for resource, amount in option.use.items():
                if amount > largest.get(resource, 0):
                    largest[resource] = amount
            for other in option.requires + option.excludes:
                link(account, other.account)
        for resource, amount in largest.items():
            most[resource] += amount
            users[resource].append(account)
    for shared in problem.shared:
        for pick in shared.picks:
            link(pick.account, shared.picks[0].account)
        if shared.picks:
            most.update(shared.use)
            for resource in shared.use:
                users[resource].append(shared.picks[0].account)
    for resource, terms in problem.limits.items():
        if most[resource] > terms[0].cap:
            links[resource] = []
            for account in users[resource]:
                link(resource, account)
    return links


def _connected(links: dict[int | str, list[int | str]]) -> list[list[int | str]]:
    groups, seen = [], set()
    for first in links:
        if first not in seen:
            seen.add(first)
            groups.append(group := [first])
            for member in group:
                found = [other for other in dict.fromkeys(links[member]) if other not in seen]
                seen.update(found)
                group += found
    return groups


def _part(problem: Problem, group: list[int | str], fixed: Counter[str], shared_of: dict[int, list[Shared]]) -> Part:
    menus = sorted(member for member in group if isinstance(member, int))
    resources = tuple(member for member in group if isinstance(member, str))
    number = {account: index for index, account in enumerate(menus, 1)}

    def renumbered(picks: tuple[Pick, ...]) -> tuple[Pick, ...]:
        return tuple(Pick(number[account], option) for account, option in picks)

    terms = problem.accounts[0].terms
    accounts = [Account(None, {name: terms[name] for name in resources}, {name: fixed[name] for name in resources})]
    for account in menus:
        options = tuple(
            replace(o, requires=renumbered(o.requires), excludes=renumbered(o.excludes))
            if o.requires or o.excludes
            else o
            for o in problem.accounts[account].options
        )
        accounts.append(Account(0, options=options))
    shared = tuple(Shared(0, s.use, renumbered(s.picks)) for account in menus for s in shared_of.get(account, ()))
    return Part(Problem(tuple(accounts), resources, shared), [0, *menus])
