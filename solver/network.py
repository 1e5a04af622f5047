"""A problem flattened for searching: caps are numbered nodes, and whatever can be taken is a numbered column."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from .books import Book, settle
from .problem import Amounts, Cap, Choices, Pick, Problem

Charges = list[tuple[int, int]]  # Nodes, and what each pays.


@dataclass(slots=True)
class Node:
    """One cap. Its figures count from `floor`, a need that no choices can go below."""

    cap: Cap
    above: int | None
    floor: int = 0
    reserve: int = 0
    room: int = 0  # Negative if the cap is broken whatever is chosen.
    span: int = 0  # No choices need more.
    grain: int = 0  # Every possible need is a multiple of this.
    scale: int = 1  # The largest single charge at or below it.
    sole: range | None = None  # The picks of one menu, if nothing else bears on this cap, nor it on any other.


@dataclass(frozen=True)
class Network:
    nodes: list[Node]  # Parents come first.
    picks: list[Pick]  # The first columns. The shared costs follow.
    menus: list[range]
    menu_of: list[int]
    loss: list[int]
    charges: list[Charges]  # For every column. A pick pays what it costs above the least in its menu.
    triggers: list[list[int]]  # For each pick, the shared columns that it takes with it.
    requires: list[tuple[int, int]]
    excludes: list[tuple[int, int]]

    @cached_property
    def scale(self) -> int:
        return max((node.scale for node in self.nodes), default=1)

    def choices(self, taken: list[int]) -> Choices:
        return dict(self.picks[column] for column in taken)

    def taken(self, choices: Choices) -> list[int]:
        """A choice that can never be taken gives way to the first that can."""
        wanted = set(choices.items())
        return [next((column for column in menu if self.picks[column] in wanted), menu[0]) for menu in self.menus]


class _Spender(NamedTuple):
    """A menu, or a shared cost."""

    account: int
    columns: range
    uses: list[Amounts]
    is_shared: bool


def usable_picks(problem: Problem) -> list[Pick]:
    """Those that are not ruled out by what they need, by themselves, or by requiring one that is."""
    required_by: dict[Pick, list[Pick]] = defaultdict(list)
    ruled_out = []
    options = (option for account in problem.menus for option in problem.accounts[account].options)
    for pick, option in zip(problem.picks, options, strict=True):
        if option.available and not (option.requires or option.excludes):
            continue
        for other in option.requires:
            required_by[other].append(pick)
        rival = any(other.account == pick.account and other != pick for other in option.requires)
        if rival or not option.available or pick in option.excludes:
            ruled_out.append(pick)
    for pick in ruled_out:
        ruled_out += required_by.pop(pick, ())
    unusable = set(ruled_out)
    return [pick for pick in problem.picks if pick not in unusable] if unusable else problem.picks


def network_of(problem: Problem) -> Network | None:
    """None if some account has no usable option."""
    picks = usable_picks(problem)
    starts = [column for column, pick in enumerate(picks) if not column or picks[column - 1].account != pick.account]
    if len(starts) < len(problem.menus):
        return None
    menus = [range(start, end) for start, end in zip(starts, [*starts[1:], len(picks)], strict=True)]
    column_of = dict(zip(picks, range(len(picks)), strict=True))
    options = [problem.accounts[account].options[option] for account, option in picks]
    network = Network(
        nodes=[],
        picks=picks,
        menus=menus,
        menu_of=[index for index, menu in enumerate(menus) for _ in menu],
        loss=[option.loss for option in options],
        charges=[[] for _ in range(len(picks) + len(problem.shared))],
        triggers=[[] for _ in picks],
        requires=[(c, column_of[p]) for c, option in enumerate(options) for p in option.requires if p != picks[c]],
        excludes=[(c, column_of[p]) for c, option in enumerate(options) for p in option.excludes if p in column_of],
    )
    for column, shared in enumerate(problem.shared, len(picks)):
        for pick in filter(column_of.__contains__, shared.picks):
            network.triggers[column_of[pick]].append(column)
    uses = [option.use for option in options]
    spenders = [_Spender(picks[menu.start].account, menu, uses[menu.start : menu.stop], False) for menu in menus]
    spenders += [_Spender(s.payer, range(c, c + 1), [s.use], True) for c, s in enumerate(problem.shared, len(picks))]
    spenders_of: dict[str, list[_Spender]] = defaultdict(list)
    for spender in spenders:
        for resource in set().union(*spender.uses):
            spenders_of[resource].append(spender)
    for book in settle(problem, {}).values():
        _add_nodes(network, book, spenders_of[book.tree.resource])
    return network


def _add_nodes(network: Network, book: Book, spenders: list[_Spender]) -> None:
    """`book` has the costs that depend on no choice."""
    tree, resource, nodes, charges = book.tree, book.tree.resource, network.nodes, network.charges
    number = {account: index for index, account in enumerate(tree.children, len(nodes))}
    for account in number:
        floor = book.own[account] if account in tree.terms else 0
        nodes.append(Node(Cap(account, resource), number[tree.above[account]] if account else None, floor))
    if len(number) == len(spenders) == 1 and not spenders[0].is_shared:
        nodes[-1].sole = spenders[0].columns

    for account, columns, uses, is_shared in spenders:
        payer = tree.payer[account]
        if payer not in tree.terms:  # A root with no limit has an empty pool, whatever it spends itself.
            continue
        amounts = [use.get(resource, 0) for use in uses]
        least, index = 0 if is_shared else min(amounts), number[payer]
        node, span = nodes[index], max(amounts) - least
        node.floor += least
        node.span += span
        if span > node.scale:
            node.scale = span
        for column, amount in enumerate(amounts, columns.start):
            if amount > least:
                charges[column].append((index, amount - least))
                if node.grain != 1:
                    node.grain = math.gcd(node.grain, amount - least)

    for account in reversed(number):
        node, terms = nodes[number[account]], tree.terms.get(account)
        node.room = (terms.cap if terms else sum(tree.terms[c].limit for c in tree.children[0])) - node.floor
        if terms and node.above is not None:
            node.reserve = max(0, terms.reserve - node.floor)
            parent = nodes[node.above]
            parent.floor += node.floor + node.reserve
            if node.span > node.reserve:
                parent.span += node.span - node.reserve
                parent.grain = math.gcd(parent.grain, node.grain, node.reserve)
                parent.scale = max(parent.scale, node.scale)
