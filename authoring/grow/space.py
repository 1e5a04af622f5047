"""What has been taken of a site, and whether the agent can still get about it.

Every question looks only at its neighbourhood, so a place takes time in proportion to its size.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import shapely

from ...specs.layout_rules import Agent
from .pieces import Volume
from .plots import Path, Plot

Role = Literal["wall", "body", "rug", "clear", "zone", "obstacle", "goal", "door"]
_CELL = 4.0
_MARGIN = 0.03  # Beyond the agent's radius, so that no gap is too close to call.
_NEIGHBOURHOOD = 3.0
_TOUCH = 0.002  # Things may touch, and positions are rounded to a millimetre.


class Claim(NamedTuple):
    """
    - A `wall` is part of a building or a fence, a `body` is any other thing, and a `rug` lies under bodies.
    - `clear` ground takes only rugs. A `zone` takes only what the rules below its `path` place.
    - An `obstacle` is where the agent's axis cannot be, and a `goal` is a point that it must get to.
    - A `door` is the ground in front of one, as its `plot`.
    """

    role: Role
    shape: Any
    low: float = 0
    high: float = math.inf
    path: Path = ()
    owner: str = ""  # The node that was edited by hand, if it is one's.
    plot: Plot | None = None


class Space:
    def __init__(self, site: Plot, agent: Agent) -> None:
        self._site, self.reach = site, agent.radius + _MARGIN
        self._claims: list[tuple[Claim, tuple[float, ...]]] = []
        self._cells: dict[tuple[int, int], list[int]] = defaultdict(list)
        self._inside = site.inset(self.reach).shape

    def add(self, claim: Claim) -> None:
        bounds = claim.shape.bounds
        for cell in self._cells_of(bounds):
            self._cells[cell].append(len(self._claims))
        self._claims.append((claim, bounds))

    def take(self, role: Role, volume: Volume, path: Path = ()) -> None:
        self.add(Claim(role, volume.plot.shape, volume.low, volume.high, path))

    def obstruct(self, shape: Any) -> None:
        self.add(Claim("obstacle", self._widened(shape)))

    def mark(self) -> int:
        return len(self._claims)

    def undo(self, mark: int) -> None:
        while len(self._claims) > mark:
            for cell in self._cells_of(self._claims.pop()[1]):
                self._cells[cell].pop()

    def near(self, shape: Any, roles: Sequence[Role]) -> list[Claim]:
        """The claims that meet a shape, oldest first."""
        left, back, right, front = bounds = shape.bounds
        indices = sorted({index for cell in self._cells_of(bounds) for index in self._cells.get(cell, ())})
        return [
            claim
            for claim, box in map(self._claims.__getitem__, indices)
            if claim.role in roles and box[0] <= right and box[2] >= left and box[1] <= front and box[3] >= back
            if claim.shape.intersects(shape)
        ]

    def overlapping(self, volume: Volume, roles: Sequence[Role]) -> list[Claim]:
        margin = min(_TOUCH, volume.plot.width / 4, volume.plot.depth / 4)
        found = self.near(volume.plot.inset(margin).shape, roles)
        return [claim for claim in found if claim.low < volume.high - _TOUCH and claim.high > volume.low + _TOUCH]

    def can_stand(self, x: float, z: float) -> bool:
        point = shapely.Point(x, z)
        return self._inside.contains(point) and not self.near(point, ["obstacle"])

    def try_obstructing(self, shape: Any) -> bool:
        """Adds an obstacle, unless it would part any two places that the agent must get between.

        Seen through a window round it, each stretch of free ground must stay in one piece. Only a pocket may be cut
        off, which has no goal and ends inside the window. Pockets become obstacles, so that no goal is put in one.
        """
        obstacle = self._widened(shape)
        if self.near(obstacle, ["goal"]):
            return False
        pockets = []
        if self.near(obstacle, ["obstacle"]) or not self._inside.contains(obstacle):
            left, back, right, front = obstacle.bounds
            far = _NEIGHBOURHOOD + self.reach
            window = shapely.box(left - far, back - far, right + far, front + far)
            others = shapely.union_all([claim.shape for claim in self.near(window, ["obstacle"])])
            rim = window.exterior.buffer(_TOUCH, join_style="mitre")
            anchors = [rim, *(claim.shape for claim in self.near(window, ["goal"]))]
            for stretch in shapely.get_parts(window.intersection(self._inside).difference(others)):
                if stretch.intersects(obstacle):
                    parts = [part for part in shapely.get_parts(stretch.difference(obstacle)) if not part.is_empty]
                    loose = [part for part in parts if not shapely.intersects(part, anchors).any()]
                    if len(parts) - len(loose) > 1:
                        return False
                    pockets += loose
        for each in (obstacle, *pockets):
            self.add(Claim("obstacle", each))
        return True

    def _widened(self, shape: Any) -> Any:
        return shape.buffer(self.reach, join_style="mitre")

    def _cells_of(self, bounds: Sequence[float]) -> Iterator[tuple[int, int]]:
        """What lies off the site is in the cells at its edge."""
        halves = (self._site.width / 2, self._site.depth / 2) * 2
        left, back, right, front = (int(max(-h, min(h, b)) // _CELL) for b, h in zip(bounds, halves, strict=True))
        return ((x, z) for x in range(left, right + 1) for z in range(back, front + 1))
