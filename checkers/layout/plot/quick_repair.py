"""A short search for the moves that mend a layout, for a report to draw."""

from collections.abc import Sequence
from contextlib import suppress

from ....report.breakdowns import Mend
from ..judge import Judgement
from ..repair.fit import oversized
from ..repair.placing import polished
from ..repair.search import Search, beyond_repair
from ..repair.trials import Trial, Workshop, moves_of
from .building import Moved


class _Spent(Exception):
    pass


class _RationedWorkshop(Workshop):
    """The bound is on work and not on time, so that a page is the same on every machine."""

    allowance: float = 0

    def spend(self, units: float) -> None:
        super().spend(units)
        if self.work > self.allowance:
            raise _Spent


def mend(judgements: Sequence[Judgement], strict: bool, allowance: float) -> tuple[Mend, list[Moved], float]:
    """For one layout and all its agents. The last figure is the work that it took."""
    shop = _RationedWorkshop(judgements[0].world, [each.rules for each in judgements], strict)
    shop.allowance, search, found, status = allowance, None, None, "stopped"
    with suppress(_Spent):
        start = shop.trial({})
        if any(oversized(shop, start)) or beyond_repair(shop):
            return Mend("impossible"), [], shop.work
        search = Search(shop, start)
        if best := search.run():
            found = polished(shop, best)
        status = "none"
    if not (found := found or (search and search.best)):
        return Mend(status), [], shop.work
    return Mend("found", list(moves_of(shop, found))), [_moved(shop, found, name) for name in found.poses], shop.work


def _moved(shop: Workshop, trial: Trial, name: str) -> Moved:
    before, after = shop.world.bodies, trial.world.bodies
    return Moved({body: (before[body].outline, after[body].outline) for body in shop.under[name]})
