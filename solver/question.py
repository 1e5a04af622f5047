"""The one thing that is asked of an engine, whether to meet a budget, to shrink a conflict or to find a near miss."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from .books import overruns, settle
from .problem import Cap, Choices, Problem

_MENUS_SOLVED_EXACTLY = 2  # For each unit of effort.


def usual_gap(menus: int, effort: int) -> float:
    return 0 if menus <= effort * _MENUS_SOLVED_EXACTLY else 1 / max(effort, 1)


@dataclass(frozen=True)
class Question:
    """Which allowed choices keep to `caps` and score least?"""

    caps: Mapping[Cap, int]  # How far each may be overrun. A cap that is left out is lifted.
    effort: int
    fines: Mapping[Cap, int] = field(default_factory=dict)  # If given, the score is these on each unit of overrun.
    any_will_do: bool = False
    start: Choices | None = None  # Kept unless something scores better. It need not keep to the caps.

    def score(self, problem: Problem, choices: Choices) -> int | None:
        """By the plain rule, in exact integers. None if the choices are no answer to this question."""
        broken = overruns(settle(problem, choices))
        if not problem.allows(choices) or any(over > self.caps.get(cap, over) for cap, over in broken.items()):
            return None
        if self.fines:
            return sum(self.fines.get(cap, 0) * over for cap, over in broken.items())
        return problem.loss(choices)


@dataclass(frozen=True)
class Answer:
    """With neither `choices` nor `core`, the effort ran out."""

    choices: Choices | None = None
    bound: int = 0  # No choices score less.
    core: list[Cap] | None = None  # There are none: even these caps alone cannot all hold.

    @property
    def is_decided(self) -> bool:
        return self.choices is not None or self.core is not None


Engine = Callable[[Question], Answer]
