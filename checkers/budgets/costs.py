"""Who pays for which files."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ...report.findings import Findings
from ...report.words import listed
from ...solver.problem import Pick, Shared
from ...specs.budget import Budget
from ..content.device import device_faults
from ..content.files import distinct, expand
from ..content.tally import Item, Tally
from ..run import Run
from .inputs import Claimant, Claims

if TYPE_CHECKING:
    from ...specs.target import Target


@dataclass(frozen=True)
class Costs:
    measured: Mapping[Claimant, Counter[str]]
    shared: tuple[Shared, ...]


def claims_of(run: Run, budget: Budget, root: Path) -> tuple[Claims, Findings]:
    """The findings are the globs that match nothing."""
    claims, findings = {}, Findings()
    for index, account in enumerate(budget.accounts):
        for option, holder in [(None, account), *enumerate(account.options)]:
            if holder.content:
                paths, unmatched = expand(run, root, holder.content)
                claims[index, option] = distinct(run.source, paths)
                findings += unmatched
    return claims, findings


class Bill:
    """Who pays for each file on one target. It is worked out once, however many levels there are."""

    def __init__(self, budget: Budget, claims: Claims, items: Mapping[Path, Item], target: "Target | None") -> None:
        self.budget, self.items = budget, items
        self.barred = _barred_options(budget, claims, items, target) if target else {}
        claimed = {path for paths in claims.values() for path in paths}
        unclaimed = [path for path in items if path not in claimed]  # The root pays for these.
        self._claims = {**claims, (0, None): [*claims.get((0, None), ()), *unclaimed]}
        self._paid_for: dict[tuple[Claimant, ...], frozenset[Path]] = {}
        self.payers: dict[Path, list[Claimant]] = {}
        files: dict[Claimant, dict[Path, int]] = {}
        for claimant, paths in self._claims.items():
            files[claimant] = Tally.of(items[path] for path in paths if path in items).files
            for path in paths:
                self.payers.setdefault(path, []).append(claimant)
        self.sizes: dict[Claimant, int] = {}
        for (account, option), own in files.items():
            paid = {} if option is None else files.get((account, None), {})
            self.sizes[account, option] = sum(size for file, size in own.items() if file not in paid)

    def tallies(self, loaded: Iterable[Path]) -> dict[Claimant, Tally]:
        groups: dict[Claimant, list[Item]] = {claimant: [] for claimant in self._claims}
        for path in loaded:
            for claimant in self.payers[path]:
                groups[claimant].append(self.items[path])
        return {claimant: Tally.of(group) for claimant, group in groups.items()}

    def paid_for(self, choices: Mapping[int, int]) -> frozenset[Path]:
        """All the content but that of options not taken."""
        taken = tuple((account, option) for account, option in self._claims if option in (None, choices.get(account)))
        if taken not in self._paid_for:
            self._paid_for[taken] = frozenset(path for claimant in taken for path in self._claims[claimant])
        return self._paid_for[taken]


def _barred_options(
    budget: Budget, claims: Claims, items: Mapping[Path, Item], target: "Target"
) -> dict[tuple[int, int], str]:
    """The options that the target cannot take, each with the end of a sentence that says why."""
    barred = {}
    for index, account in enumerate(budget.accounts):
        for position, option in enumerate(account.options):
            content = [items[path] for path in claims.get((index, position), ()) if path in items]
            if lacking := [word.text for word in option.needs if word.text not in target.capabilities]:
                barred[index, position] = f"needs {listed(lacking)}, which {target.name} lacks"
            elif faults := [fault for fault in device_faults(content, target) if fault.severity == "error"]:
                barred[index, position] = f"cannot run on {target.name}: {faults[0].message}"
    return barred


def costs_of(bill: Bill, loaded: Iterable[Path]) -> Costs:
    """Files that are not `loaded` belong to other levels, and cost only their size."""
    budget, tallies = bill.budget, bill.tallies(loaded)
    measured: dict[Claimant, Counter[str]] = {}
    users: dict[Hashable, list[Claimant]] = {}
    prices: dict[Hashable, int] = {}
    for (account, option), tally in tallies.items():
        paid = Tally() if option is None else tallies.get((account, None), Tally())
        count = budget.accounts[account].count
        measured[account, option] = Counter(
            tri=tally.sums["tri"] * count,
            draw=tally.sums["draw"] * count,
            mem=sum(size for key, size in tally.data.items() if key not in paid.data),
            size=bill.sizes[account, option],
        )
        for key, price in tally.images.items():
            users.setdefault(key, []).append((account, option))
            prices[key] = max(prices.get(key, 0), price)

    optional: Counter[tuple[int, tuple[Pick, ...]]] = Counter()  # Images that the same options use go together.
    for key, claimants in users.items():
        payer = common_ancestor(budget, {account for account, _ in claimants})
        picks = tuple(sorted(Pick(account, option) for account, option in claimants if option is not None))
        if len(picks) == len(claimants) > 1:
            optional[payer, picks] += prices[key]
        else:
            claimant = claimants[0] if len(claimants) == 1 else (payer, None)
            measured.setdefault(claimant, Counter()).update(tex=prices[key], mem=prices[key])
    shared = (Shared(payer, {"tex": size, "mem": size}, picks) for (payer, picks), size in sorted(optional.items()))
    return Costs(measured, tuple(shared))


def common_ancestor(budget: Budget, accounts: set[int]) -> int:
    lowest, *others = accounts
    for other in others:
        while lowest != other:  # A parent's index is always the smaller, so the larger climbs.
            lowest, other = min(lowest, other), budget.accounts[max(lowest, other)].parent or 0
    return lowest
