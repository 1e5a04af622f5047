"""Opens the review of each kind of spec."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ...report.diagnostic import InputError
from ...specs.catalog import Spec
from ...specs.waivers import read_waivers
from ..run import Run
from .faults import file_subject
from .grants import grants_of
from .review import Review, open_review

if TYPE_CHECKING:
    from ...specs.budget import Budget
    from ...specs.contract import Contract


def review_contract(
    run: Run, contract: "Contract", budget: "Budget | None", named: Sequence[Path] | None, start: int
) -> Review:
    review = open_review(run, contract.place, contract.name, contract.root)
    review.start = start  # Its content has been read already.
    folder, root = contract.root or review.root, review.root
    review.grants = [
        *grants_of(run, "contract", contract.waivers, folder, root),
        *(grants_of(run, "budget", budget.waivers, budget.root or folder, root) if budget else ()),
    ]
    with suppress(InputError):  # A bad target is reported if it is checked.
        names = [run.target(word.text, folder, word.place).name for word in contract.targets]
        review.usual = frozenset(names or [""])
    if named is not None or contract.is_preset:
        review.named = frozenset((file_subject(path, root),) for path in named or ())
    return review


def review_budget(run: Run, budget: "Budget") -> Review:
    review = open_review(run, budget.accounts[0].place, budget.name, budget.root)
    review.grants = grants_of(run, "budget", budget.waivers, budget.root or review.root, review.root)
    review.usual = frozenset([""])
    return review


def review_layout(run: Run, spec: Spec, agents: Iterable[str]) -> Review:
    review = open_review(run, spec.table.place("kind"), spec.name, spec.root)
    review.grants = grants_of(run, "layout", read_waivers(spec.table), review.root, review.root)
    review.usual = frozenset(() if run.settings.rules else agents)
    return review
