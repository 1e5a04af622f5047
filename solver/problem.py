"""A budget as integers. Accounts and options are known by index, and resources by any name."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

Amounts = Mapping[str, int]
Choices = Mapping[int, int]  # The option taken by each account that has any.


class Cap(NamedTuple):
    account: int
    resource: str


class Pick(NamedTuple):
    account: int
    option: int


class Terms(NamedTuple):
    """One account's standing on one resource."""

    limit: int
    borrow: int = 0
    lend: int = 0

    @property
    def cap(self) -> int:
        return self.limit + self.borrow

    @property
    def reserve(self) -> int:
        """What it holds even when it needs nothing."""
        return max(0, self.limit - self.lend)


@dataclass(frozen=True, slots=True)
class Option:
    """One way to ship an account's content, with its cost and its loss."""

    use: Amounts = field(default_factory=dict)
    loss: int = 0
    available: bool = True
    requires: tuple[Pick, ...] = ()
    excludes: tuple[Pick, ...] = ()


@dataclass(frozen=True, slots=True)
class Account:
    """A node of the budget's tree."""

    parent: int | None
    terms: Mapping[str, Terms] = field(default_factory=dict)  # A resource that is left out has no limit here.
    use: Amounts = field(default_factory=dict)
    priority: int = 0
    options: tuple[Option, ...] = ()


@dataclass(frozen=True, slots=True)
class Shared:
    """A cost that `payer` bears once if any of `picks` is taken."""

    payer: int
    use: Amounts
    picks: tuple[Pick, ...]


class Payers(dict[int, int]):
    """For an account: itself if it counts, else the nearest above that does. Most never touch a given resource, so
    each is found when it is asked for."""

    def __init__(self, accounts: Sequence[Account], counting: Mapping[int, Terms]) -> None:
        super().__init__({account: account for account in (0, *counting)})
        self._accounts = accounts

    def __missing__(self, account: int) -> int:
        passed = []
        while account not in self:
            passed.append(account)
            account = self._accounts[account].parent or 0
        payer = self[account]
        for below in passed:
            self[below] = payer
        return payer


@dataclass(frozen=True)
class Problem:
    """The root is account 0 and parents come before their children. That order also breaks every tie."""

    accounts: tuple[Account, ...]
    resources: tuple[str, ...]
    shared: tuple[Shared, ...] = ()

    @cached_property
    def menus(self) -> list[int]:
        """The accounts that have options."""
        return [index for index, account in enumerate(self.accounts) if account.options]

    @cached_property
    def picks(self) -> list[Pick]:
        return [Pick(index, n) for index in self.menus for n in range(len(self.accounts[index].options))]

    @cached_property
    def limits(self) -> dict[str, dict[int, Terms]]:
        """For each resource that anything limits, the accounts that do."""
        limits: dict[str, dict[int, Terms]] = {name: {} for name in self.resources}
        for index, account in enumerate(self.accounts):
            for name, terms in account.terms.items():
                if name in limits:
                    limits[name][index] = terms
        return {name: terms for name, terms in limits.items() if terms}

    @cached_property
    def payers(self) -> dict[str, Payers]:
        return {name: Payers(self.accounts, terms) for name, terms in self.limits.items()}

    @cached_property
    def caps(self) -> list[Cap]:
        """The root has one on every resource that anything limits."""
        return [Cap(account, name) for name, terms in self.limits.items() for account in dict.fromkeys((0, *terms))]

    def pinned(self, choices: Choices) -> "Problem":
        """The same problem, in which these accounts have no other option."""
        accounts = list(self.accounts)
        for index, kept in choices.items():
            options = (o if n == kept else replace(o, available=False) for n, o in enumerate(accounts[index].options))
            accounts[index] = replace(accounts[index], options=tuple(options))
        return replace(self, accounts=tuple(accounts))

    def option(self, pick: tuple[int, int]) -> Option:
        return self.accounts[pick[0]].options[pick[1]]

    def taken(self, choices: Choices) -> list[Option]:
        accounts = self.accounts
        return [accounts[account].options[option] for account, option in choices.items()]

    def loss(self, choices: Choices) -> int:
        return sum(option.loss for option in self.taken(choices))

    def spent(self, choices: Choices) -> Counter[str]:
        """All that is paid for, whoever pays it."""
        shared = (s for s in self.shared if any(choices.get(account) == option for account, option in s.picks))
        total = Counter[str]()
        for part in (*self.accounts, *self.taken(choices), *shared):
            total.update(part.use)
        return total

    def allows(self, choices: Choices) -> bool:
        """Whether the choices keep to what their options need, require and exclude."""
        taken = set(choices.items())
        bound = (o for o in self.taken(choices) if o.requires or o.excludes or not o.available)
        return all(o.available and taken.issuperset(o.requires) and taken.isdisjoint(o.excludes) for o in bound)
