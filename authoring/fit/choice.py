"""Has the solver take one option from each menu, so that every limit holds and the least is lost.

An option's costs are estimates of what it adds to the real figures. They need not be exact, since each choice is
checked for real, and the next starts from those figures.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...assets.image import Image
from ...assets.pricing import Pricing, on_device, texture_bytes
from ...checkers.budgets.costs import common_ancestor
from ...solver import problem as integers
from ...solver.solve import solve
from .bounds import Bound

OF_IMAGES = ("tex", "mem", "size", "texture_size", "textures")
_LOSS_UNITS = 10**8  # In an error of 1.
_CHANGE = 1e-7  # What any change loses, so that a file is touched only if that helps.
_POWER = 1.5  # Of each error. At 2 many files lose a little to spare the worst, and at 1 a few lose much.
_GAP = 0.01  # The estimates of loss are no finer.
_FOR_EACH_COPY = ("tri", "draw", "skinned_nodes", "static_nodes")
_FOR_EACH_FILE = ("materials", "meshes")

Parts = Callable[[Path], Mapping[Path, float]]  # The models that a file draws, with how many copies.


@dataclass(frozen=True)
class Option:
    how: Any = None  # What its stage needs in order to apply it.
    loss: float = 0.0  # The weighted sum of squared errors.
    adds: Mapping[str, int] = field(default_factory=dict)  # By measure. A saving is negative.
    image: Callable[[Image], Image | None] | None = None  # What becomes of the menu's images.


@dataclass(eq=False)
class Menu:
    """The ways to change a model, or some images. The first option leaves them as they are."""

    options: Sequence[Option]
    model: Path | None = None
    images: Sequence[str] = ()  # By name.
    barred: set[int] = field(default_factory=set)


Choices = Mapping[Menu, int]
Effects = Mapping[tuple[Menu, int], Sequence[int]]  # For a menu and the account that pays, what each option adds.


class Chooser:
    def __init__(self, menus: Sequence[Menu], parts: Parts, effort: int) -> None:
        self._menus, self._parts, self._effort = menus, parts, effort
        self._of_model: dict[Path, list[Menu]] = {}
        for menu in menus:
            if menu.model:
                self._of_model.setdefault(menu.model, []).append(menu)
        self._of_image = {name: menu for menu in menus for name in menu.images}
        self._effects: dict[Bound, Effects] = {}

    def add(self, bound: Bound) -> None:
        """From the check that the menus were made for."""
        effects = {**dict(self._on_models(bound)), **dict(self._on_images(bound))}
        self._effects[bound] = {(m, at): adds for (m, at), adds in effects.items() if bound.payer[at] is not None}

    @property
    def bounds(self) -> list[Bound]:
        return list(self._effects)

    def reasons(self, choices: Choices) -> dict[Menu, list[str]]:
        """The limits that each change eases."""
        found: dict[Menu, list[str]] = {}
        for bound, effects in self._effects.items():
            for (menu, _), adds in effects.items():
                if adds[choices.get(menu, 0)] < 0:
                    found.setdefault(menu, []).append(bound.title)
        return found

    def choose(self, uses: Mapping[Bound, Mapping[int, int]], applied: Choices) -> Choices:
        """`uses` are the real figures with `applied`. If the limits cannot be met, this is the nearest miss."""
        builder = _ProblemBuilder()
        for bound, effects in self._effects.items():
            builder.add(bound, effects, uses[bound], applied)
        problem, accounts = builder.problem()
        taken = solve(problem, effort=self._effort, certify=False, gap=_GAP).choices if accounts else None
        return applied if taken is None else {menu: taken[at] for menu, at in accounts.items() if taken[at]}

    def _on_models(self, bound: Bound) -> Iterator[tuple[tuple[Menu, int], list[int]]]:
        times: dict[tuple[Menu, int], float] = {}
        for path, _, account, count in bound.charges if self._of_model else ():
            for model, copies in self._parts(path).items():
                for menu in self._of_model.get(model, ()):
                    so_far = times.get((menu, account), 0)
                    if bound.resource in _FOR_EACH_COPY:
                        times[menu, account] = so_far + copies * count
                    else:
                        times[menu, account] = so_far + 1 if bound.resource in _FOR_EACH_FILE else 1
        for (menu, account), factor in times.items():
            if any(adds := [round(option.adds.get(bound.resource, 0) * factor) for option in menu.options]):
                yield (menu, account), adds

    def _on_images(self, bound: Bound) -> Iterator[tuple[tuple[Menu, int], list[int]]]:
        if bound.resource not in OF_IMAGES:
            return
        uses: dict[Menu, dict[str, dict[tuple[Image, Pricing], None]]] = {}
        accounts: dict[Menu, set[int]] = {}
        for _, item, account, _ in bound.charges:
            for image in item.asset.images:
                if menu := self._of_image.get(image.name):
                    uses.setdefault(menu, {}).setdefault(image.name, {})[image, item.pricing] = None
                    accounts.setdefault(menu, set()).add(account)
        for menu, by_name in uses.items():
            if bound.resource == "size":  # Each account pays for all the files that it needs.
                adds, payers = [option.adds.get("size", 0) for option in menu.options], sorted(accounts[menu])
            else:
                figures = [sum(_figure(bound, o, list(each)) for each in by_name.values()) for o in menu.options]
                adds = [figure - figures[0] for figure in figures]
                payers = [common_ancestor(bound.budget, accounts[menu]) if bound.budget else 0]
            if any(adds):
                yield from (((menu, payer), adds) for payer in payers)


def _figure(bound: Bound, option: Option, uses: Sequence[tuple[Image, Pricing]]) -> int:
    """An image counts once, at the highest price that any file pays for it."""
    changed = ((option.image(image) if option.image else image, pricing) for image, pricing in uses)
    if not (made := [(on_device(image, pricing), pricing) for image, pricing in changed if image]):
        return 0
    if bound.resource == "textures":
        return 1
    if bound.resource == "texture_size":
        return max(0, max(image.side for image, _ in made) - bound.side)
    return max(texture_bytes(image, pricing) for image, pricing in made)


class _ProblemBuilder:
    """One tree holds all the limits, each on a resource of its own.

    A contract's stand at the root, and each budget is a branch. A menu is an account in the branch that pays for it.
    Where another pays too, that cost is shared.
    """

    def __init__(self) -> None:
        self._parents: list[int | None] = [None]
        self._terms: list[dict[str, integers.Terms]] = [{}]
        self._uses: list[dict[str, int]] = [{}]
        self._branches: dict[Path, int] = {}  # Where each budget's accounts start.
        self._costs: dict[Menu, list[tuple[str, int, list[int]]]] = {}  # With the resource and the payer.
        self._resources: list[str] = []

    def add(self, bound: Bound, effects: Effects, use: Mapping[int, int], applied: Choices) -> None:
        resource, start, least = str(len(self._resources)), self._branch(bound), Counter(use)
        self._resources.append(resource)
        for (menu, account), adds in effects.items():
            lowest = min(amount for option, amount in enumerate(adds) if option not in menu.barred)
            least[bound.payer[account] or 0] += lowest - adds[applied.get(menu, 0)]
            costs = [max(0, amount - lowest) for amount in adds]
            self._costs.setdefault(menu, []).append((resource, start + account, costs))
        if bound.budget is None:  # A limit that is out of reach is brought as near as can be.
            self._terms[0][resource] = integers.Terms(max(0, bound.terms[0].limit - least[0]))
            return
        for account, terms in bound.terms.items():
            self._terms[start + account][resource] = terms
            self._uses[start + account][resource] = max(0, least[account])

    def _branch(self, bound: Bound) -> int:
        if bound.budget is None:
            return 0
        if bound.budget.path not in self._branches:
            start = self._branches[bound.budget.path] = len(self._parents)
            for account in bound.budget.accounts:
                self._parents.append(0 if account.parent is None else start + account.parent)
                self._terms.append({})
                self._uses.append({})
        return self._branches[bound.budget.path]

    def problem(self) -> tuple[integers.Problem, dict[Menu, int]]:
        """With each menu's account."""
        accounts = [integers.Account(*each) for each in zip(self._parents, self._terms, self._uses, strict=True)]
        shared, placed = [], {}
        for menu, costs in self._costs.items():
            at = placed[menu] = len(accounts)
            parent = next((payer for _, payer, _ in costs if payer), 0)
            uses: list[dict[str, int]] = [{} for _ in menu.options]
            for resource, payer, amounts in costs:
                for option, amount in enumerate(amounts):
                    if amount and payer in (0, parent):
                        uses[option][resource] = amount
                    elif amount:
                        shared.append(integers.Shared(payer, {resource: amount}, (integers.Pick(at, option),)))
            options = (
                integers.Option(use, _price(option) if n else 0, n not in menu.barred)
                for n, (option, use) in enumerate(zip(menu.options, uses, strict=True))
            )
            accounts.append(integers.Account(parent, options=tuple(options)))
        return integers.Problem(tuple(accounts), tuple(self._resources), tuple(shared)), placed


def _price(option: Option) -> int:
    return round((option.loss + _CHANGE) ** (_POWER / 2) * _LOSS_UNITS)
