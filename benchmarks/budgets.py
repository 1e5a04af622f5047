"""Seeded budgets for the benchmarks: leaves in groups of twenty, under one root."""

import random
from collections import Counter
from typing import Any

from magicengine.solver.problem import Account, Option, Pick, Problem, Shared, Terms

GROUP = 20
RANGES = {"tri": (500, 20_000), "draw": (2, 12), "tex": (1 << 16, 1 << 23)}
Use = dict[str, int]


def _full_cost(rng: random.Random) -> Use:
    return {resource: rng.randint(*span) for resource, span in RANGES.items()}


def _part(use: Use, factor: float) -> Use:
    return {resource: int(amount * factor) for resource, amount in use.items()}


def _sum(uses: list[Use]) -> Use:
    return {resource: sum(use.get(resource, 0) for use in uses) for resource in RANGES}


def _levels_of_detail(rng: random.Random, full: Use) -> list[Option]:
    """Each costs about half of the one before, and the loss grows with the square."""
    weight = rng.randint(1, 9)
    return [
        Option({name: max(1, int(n * rng.uniform(0.4, 0.6) ** level)) for name, n in full.items()}, weight * level**2)
        for level in range(3)
    ]


def _terms(limits: Use, borrow: int = 0, lend: int = 100) -> dict[str, Terms]:
    return {resource: Terms(n, n * borrow // 100, n * lend // 100) for resource, n in limits.items()}


def _assemble(root: Use, groups: list[tuple[dict[str, Terms], list[Account]]], shared: tuple = ()) -> Problem:
    accounts = [Account(None, _terms(root))]
    for terms, leaves in groups:
        parent = len(accounts)
        accounts += [Account(0, terms), *(Account(parent, leaf.terms, leaf.use, 0, leaf.options) for leaf in leaves)]
    return Problem(tuple(accounts), tuple(RANGES), shared)


def _leaf_index(leaf: int) -> int:
    return leaf + leaf // GROUP + 2


def borrowing(leaves: int, seed: int = 0) -> Problem:
    """No options. Over a third of the leaves need a loan."""
    rng = random.Random(seed)
    groups, costs = [], []
    for _ in range(leaves // GROUP):
        uses = [_full_cost(rng) for _ in range(GROUP)]
        limits = [{name: int(n * rng.uniform(0.85, 1.25)) + 1 for name, n in use.items()} for use in uses]
        members = [Account(0, _terms(limit, 25), use) for limit, use in zip(limits, uses, strict=True)]
        groups.append((_terms(_part(_sum(uses), 0.95), 15), members))
        costs += uses
    return _assemble(_part(_sum(costs), 1.01), groups)


def choosing(leaves: int, seed: int = 0, root: float = 0.55) -> Problem:
    """Three levels of detail for each leaf. The root allows `root` of the full cost."""
    rng = random.Random(seed)
    groups, costs = [], []
    for _ in range(leaves // GROUP):
        uses = [_full_cost(rng) for _ in range(GROUP)]
        members = [Account(0, options=tuple(_levels_of_detail(rng, use))) for use in uses]
        groups.append((_terms(_part(_sum(uses), 0.6), 15), members))
        costs += uses
    return _assemble(_part(_sum(costs), root), groups)


def entangled(leaves: int, seed: int = 0) -> Problem:
    """As `choosing`, and also: each finer level needs an atlas that two to five leaves share, a third of them across
    groups; a third of the groups lend only a tenth; and a fifth of the leaves require or exclude another's option."""
    rng = random.Random(seed)
    uses = [_full_cost(rng) for _ in range(leaves)]
    menus = [_levels_of_detail(rng, use) for use in uses]
    for leaf in rng.sample(range(leaves), leaves // 5):
        other = _leaf_index(rng.choice([n for n in range(max(0, leaf - 30), min(leaves, leaf + 30)) if n != leaf]))
        level, tie = rng.randrange(2), rng.choice(["requires", "excludes"])  # The coarsest level stays free.
        option = menus[leaf][level]
        menus[leaf][level] = Option(option.use, option.loss, **{tie: (Pick(other, rng.randrange(2)),)})

    shared, atlases = [], Counter[int]()
    for _ in range(leaves // 4):
        group, size = rng.randrange(leaves // GROUP), rng.randint(1 << 21, 1 << 24)
        is_local = rng.random() < 2 / 3
        users = rng.sample(range(group * GROUP, (group + 1) * GROUP) if is_local else range(leaves), rng.randint(2, 5))
        homes = {user // GROUP for user in users}
        payer = homes.pop() * (GROUP + 1) + 1 if len(homes) == 1 else 0
        atlases[payer] += size
        for level, part in enumerate((size, size // 4)):
            shared.append(Shared(payer, {"tex": part}, tuple(sorted(Pick(_leaf_index(u), level) for u in users))))

    groups = []
    for group in range(leaves // GROUP):
        members = slice(group * GROUP, (group + 1) * GROUP)
        full = _sum([*uses[members], {"tex": atlases[group * (GROUP + 1) + 1]}])
        terms = _terms(_part(full, 0.6), 15, 10 if rng.random() < 1 / 3 else 100)
        groups.append((terms, [Account(0, options=tuple(menu)) for menu in menus[members]]))
    return _assemble(_part(_sum([*uses, {"tex": atlases.total()}]), 0.55), groups, tuple(shared))


def colliding(leaves: int, seed: int = 0) -> Problem:
    """Each leaf trades triangles against draws. Either fits alone, so the conflict is the root's `tri` with many of
    the groups' `draw`."""
    rng = random.Random(seed)
    groups, costs = [], []
    for _ in range(leaves // GROUP):
        uses = [_full_cost(rng) for _ in range(GROUP)]
        menus = [(Option(use | {"draw": 1}), Option(use | {"tri": use["tri"] // 4}, rng.randint(1, 9))) for use in uses]
        groups.append((_terms({"draw": _sum(uses)["draw"] // 3}), [Account(0, options=menu) for menu in menus]))
        costs += uses
    return _assemble({"tri": int(_sum(costs)["tri"] * 0.4), "draw": _sum(costs)["draw"]}, groups)


def fitting(files: int, seed: int = 0, level: float | None = 0.3, whole: float | None = 0.25) -> Problem:
    """As `me fit` poses it: every limit is a resource of its own at the root. Each file has one, each level of fifty
    files allows `level` of their triangles, and the project allows `whole` of its bytes."""
    rng = random.Random(seed)
    accounts, limits = [], Counter[str]()
    for file in range(files):
        tri, size, weight = rng.randint(500, 50_000), rng.randint(10**4, 10**7), 10 ** rng.uniform(3, 6)
        steps, own, its_level = rng.randint(5, 40), f"file{file}", f"level{file // 50}"
        options = []
        for step in range(steps):
            kept = 0.05 ** (step / (steps - 1))
            use = {own: int(tri * kept), its_level: int(tri * kept), "size": int(size * kept * rng.uniform(0.8, 1))}
            options.append(Option(use, int(weight * (1 / kept - 1) ** 1.5)))
        accounts.append(Account(0, options=tuple(options)))
        limits[own] = 10_000
        if level:
            limits[its_level] += int(tri * level)
        if whole:
            limits["size"] += int(size * whole)
    return Problem((Account(None, _terms(limits)), *accounts), tuple(limits))


def as_spec(problem: Problem) -> dict[str, Any]:
    """The same budget as a user would write it. Shared costs and ties are left out."""
    specs: list[dict[str, Any]] = []
    for index, account in enumerate(problem.accounts):
        spec: dict[str, Any] = {"use": dict(account.use)} if account.use else {}
        if account.terms:
            spec["limits"] = {resource: terms.limit for resource, terms in account.terms.items()}
        if any(terms.borrow for terms in account.terms.values()):
            spec["borrow"] = "25%" if account.parent else "15%"
        if account.options:
            spec["options"] = {f"lod{n}": {"use": dict(o.use), "loss": o.loss} for n, o in enumerate(account.options)}
        if account.parent is not None:
            specs[account.parent].setdefault("accounts", {})[f"a{index}"] = spec
        specs.append(spec)
    return {"kind": "budget", **specs[0]}
