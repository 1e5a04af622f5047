"""Checks one contract on each of its targets."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from ...report.diagnostic import InputError, Place
from ...report.results import ContractResult, Usage
from ...report.words import counted
from ...specs.budget import Budget, read_budget
from ...specs.contract import Contract, Terms
from ...specs.measures import MEASURES
from ...specs.target import Target
from ..budgets.budget import Occasion
from ..budgets.costs import Claims, claims_of
from ..rules import NO_LIMITS
from ..run import Run
from .content import expand, matcher
from .device import device_faults
from .limits import Reading, file_fault, readings
from .rules import UNCHECKED
from .scope import Scope, pricing_for, scope_of, terms_on
from .tally import Item, Tally, asset_result, priced
from .totals import check_totals
from .unmeasured import no_figure, unmeasured_file


def budget_of(run: Run, contract: Contract) -> Budget | None:
    if contract.budget is None:
        return None
    name, folder = contract.budget, contract.root or run.source.cwd
    return read_budget(run.catalog.find("budget", name.text, run.names_root(contract.root), folder, name.place))


def files_of(run: Run, contract: Contract, root: Path) -> set[Path]:
    """The identity of every file that the contract's verdict depends on, such as a model's buffers and images."""
    if contract.is_preset:
        return set()
    budget, is_excluded = budget_of(run, contract), matcher(root, contract.exclude)
    claims = claims_of(run, budget, budget.root or root, required=False) if budget else {}
    files: set[Path] = set()
    for path in chain(expand(run, root, contract.all_content, required=False), *claims.values()):
        if not is_excluded(path):
            files.add(run.source.identity(path))
            with suppress(InputError):
                files.update(run.library.measure(path).files)
    return files


def check_contract(run: Run, contract: Contract, named: Sequence[Path] | None = None) -> None:
    start = len(run.diagnostics)
    budget, claims = None, {}
    with run.guard():
        budget = budget_of(run, contract)
        if budget:
            claims = claims_of(run, budget, budget.root or contract.root or run.source.cwd, required=named is None)
    scope = scope_of(run, contract, named, [path for paths in claims.values() for path in paths])
    already_failed = run.failed_since(start)
    for target in run.targets(scope.root, contract.targets):
        with run.guard():
            _check_on_target(run, contract, scope, target, budget, claims, already_failed)
    if contract.unchecked:
        message = f"{contract.name} cannot check {counted(len(contract.unchecked), 'rule')} of its platform"
        rules = [word.text for word in contract.unchecked]
        place = Place(contract.unchecked[0].place.file, contract.unchecked[0].place.line)
        run.diagnostics.append(UNCHECKED.at(place, message, data={"rules": rules}, help="\n".join(rules)))


def _check_on_target(
    run: Run,
    contract: Contract,
    scope: Scope,
    target: Target | None,
    budget: Budget | None,
    claims: Claims,
    already_failed: bool,
) -> None:
    start, first_result = len(run.diagnostics), len(run.results)
    terms_for = terms_on(run, contract, scope.root, target)
    overall, terms = terms_for(None), {path: terms_for(path) for path in scope.assets}
    items = {
        path: priced(run.source.name(path), asset, pricing_for(run, terms[path], target))
        for path, asset in scope.assets.items()
    }
    context = {"contract": contract.name, "target": target.name if target else None}
    pooled = {*overall.total, *(budget.limited if budget else ())}
    unreadable = [f for path, item in items.items() for f in unmeasured_file(item, {*terms[path].each, *pooled})]
    run.diagnostics += unreadable
    usage = _check_each(run, ((item, terms[path]) for path, item in items.items()), context)

    occasion = Occasion(target, items, items.keys(), None, overall, scope.complete and not unreadable, contract.name)
    totals = check_totals(run, occasion, {**scope.levels} or {None: items.keys()}, budget, claims, context)
    usage += totals.usage
    run.diagnostics += device_faults(totals.shipped, target) if target else ()
    if items and not (target or usage or budget):
        advice = "Give it `each`, `total` or `targets`."
        run.diagnostics.append(NO_LIMITS.at(contract.place, f"{contract.name} limits nothing", help=advice))
    result = ContractResult(
        name=contract.name,
        target=context["target"],
        ok=not (already_failed or run.failed_since(start)),
        files=len(items),
        total=totals.worst,
        levels=totals.levels,
        usage=tuple(sorted(dict.fromkeys(usage), key=lambda row: (row.scope, list(MEASURES).index(row.resource)))),
    )
    run.results.insert(first_result, result)
    run.results += [asset_result(item, target, contract.name) for item in items.values()]


def _check_each(run: Run, files: Iterable[tuple[Item, Terms]], context: Mapping[str, object]) -> list[Usage]:
    """Reports each file that is over, and returns the one that is nearest to each limit."""
    nearest: dict[str, tuple[Reading, str]] = {}
    for item, terms in files:
        for reading in readings(Tally.of([item]), terms.each, terms.headroom):
            run.diagnostics += [file_fault(reading, item, context)] if reading.is_over else no_figure(reading)
            if reading.resource not in nearest or reading.pressure > nearest[reading.resource][0].pressure:
                nearest[reading.resource] = reading, item.name
    return [reading.usage(False, name if reading.use else None) for reading, name in nearest.values()]
