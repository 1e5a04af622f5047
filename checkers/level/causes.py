"""Why the agent cannot get somewhere, in terms that a designer can act on."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Literal, NamedTuple

from ...assets.arrays import Array
from ...scene.level.ground import Ground
from ...scene.level.moves import Moves
from ...specs.layout_rules import Agent
from .barriers.obstacle import Kind, Obstacle
from .barriers.section import Sections
from .barriers.stranded import Stranded
from .barriers.ways import Ways
from .barriers.wording import change_of, worded

Point = tuple[float, float, float]


class Cause(NamedTuple):
    kind: Kind | Literal["gate"]
    # Such as `width`, `headroom`, `step`, `slope`, `drop` or `jump_height`, and the `change` that would mend it.
    figures: Mapping[str, float]
    between: tuple[str, ...]  # The nodes that make it.
    at: Point
    span: tuple[Point, Point]  # For a picture: across the gap, or from the last place reached to the first beyond.
    words: str  # A clause, such as "the gap between `a` and `b` is 0.79 m wide, and the agent needs 0.8 m".
    help: str
    further: int = 0  # How many more obstacles the best route has.


class Causes:
    """On a generous ground. Figures are those of the level and the real `agent`, with no margin in them."""

    def __init__(self, ground: Ground, moves: Moves, agent: Agent) -> None:
        self._ground, self._moves, self._agent = ground, moves, agent
        self._sections = Sections(ground)
        self._found: dict[tuple[frozenset[int], frozenset[int]], Cause] = {}

    def between(self, reached: Collection[int], goals: Collection[int]) -> Cause:
        """What stops the best route from any of these regions to any of those. It also tells what would free a trap."""
        key = frozenset(reached), frozenset(goals)
        if key not in self._found:
            worst, further = self._ways.worst(*key)
            if change := change_of(worst, self._agent):
                worst = worst._replace(figures=worst.figures | {"change": change})
            self._found[key] = self._cause(worst, *worded(worst, self._agent, self._ground.solids.names), further)
        return self._found[key]

    def no_floor(self, point: Array, tolerance: float) -> Cause:
        """Why no standing place reaches a point."""
        return self._cause(*Stranded(self._ground, self._sections, self._agent, point, tolerance).told())

    @cached_property
    def _ways(self) -> Ways:
        return Ways(self._ground, self._moves, self._sections, self._agent)

    def _cause(self, obstacle: Obstacle, words: str, advice: str, further: int = 0) -> Cause:
        start, end = obstacle.span
        at = start if obstacle.kind == "headroom" else (start + end) / 2
        names = tuple(self._ground.solids.names[owner] for owner in dict.fromkeys(obstacle.owners))
        span = _point(start), _point(end)
        figures = {name: round(figure, 3) for name, figure in obstacle.figures.items()}
        return Cause(obstacle.kind, figures, names, _point(at), span, words, advice, further)


def _point(at: Array) -> Point:
    x, y, z = at.tolist()
    return x, y, z
