"""A limit on the search for moves in a whole level. It counts work, not time, so all machines agree."""

import math

from ....assets.fault import Fault
from ..rules import UNDECIDED

GLANCE, PROOF = 1, 10  # The work of trying the likeliest moves between two regions, and of trying them all.
_WORK_PER_EFFORT = 100


class Spent(Fault):
    """No answer may rest on a search that this cut short."""


class Effort:
    def __init__(self, effort: float = math.inf) -> None:
        self._effort, self._left = effort, effort * _WORK_PER_EFFORT

    def spend(self, work: int) -> None:
        self._left -= work
        if self._left < 0:
            advice = f"Run it again with `--effort {max(100, 10 * self._effort)}`, or check the level in parts."
            raise Spent(UNDECIDED, "could not be judged: the effort ran out in the search for drops and jumps", advice)
