"""A budget that no contract applies."""

from ...specs.budget import Budget
from ..contracts.device import device_faults
from ..contracts.tally import priced, pricing_on
from ..contracts.unmeasured import unmeasured_file
from ..run import Run
from .budget import Occasion, check_budget
from .costs import claims_of


def check_budget_alone(run: Run, budget: Budget) -> None:
    claims = claims_of(run, budget, budget.root or run.source.cwd)
    paths = sorted({path for claimed in claims.values() for path in claimed})
    assets, limited = run.measure(paths), budget.limited
    for target in run.targets(budget.root):
        items = {path: priced(run.source.name(path), asset, pricing_on(target)) for path, asset in assets.items()}
        unreadable = [fault for item in items.values() for fault in unmeasured_file(item, limited)]
        run.diagnostics += unreadable
        complete = len(assets) == len(paths) and not unreadable
        outcome = check_budget(run, budget, claims, Occasion(target, items, items.keys(), complete=complete))
        if target:
            run.diagnostics += device_faults((item for path, item in items.items() if path in outcome.paid_for), target)
