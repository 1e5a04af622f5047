"""A place as it grows: its things, what they cost, and the work that is still to do."""

import hashlib
import heapq
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import Literal, NamedTuple

import shapely

from ...report.diagnostic import Diagnostic, Place
from ...specs.document import Table, place_of
from ...specs.grammar import SIDES
from ...specs.layout_rules import Agent
from .pieces import Kit, Piece, Placed, Volume
from .plots import Chance, Path, Plot, Unmet
from .rules import ENDLESS
from .space import Claim, Space

MOST_STEPS = 300_000
BOX = 12  # The triangles of a box collider.
_SLAB = 45
_ONCE = ("draw", "tex", "mem", "size")  # Copies of a piece share these.


class Step(NamedTuple):
    """A rule at work on a plot."""

    name: str  # The nearest that a rule has.
    rule: Table
    plot: Plot
    chance: Chance


@dataclass(eq=False)
class Thing:
    """What is kept or replaced as one: a prop, a building, a fence or a stretch of ground."""

    id: str
    kind: Literal["prop", "building", "fence", "ground"]  # A prop's one part is the thing itself.
    step: Step
    plot: Plot
    parts: list[Placed] = field(default_factory=list)  # Only seen, unless they are among the next two.
    boxed: list[Placed] = field(default_factory=list)  # Solid by their piece's `solid`.
    meshed: list[Placed] = field(default_factory=list)  # Solid by their triangles, as a doorway is.
    blocks: list[Plot] = field(default_factory=list)  # Solid up to `height`.
    height: float = 0
    stands_on: str = ""  # Another prop.
    painted: list[tuple[str, Plot]] = field(default_factory=list)  # With a colour.
    goals: list[tuple[Literal["door", "access"], float, float]] = field(default_factory=list)


class Purse:
    """An estimate that errs on the high side, of what has been spent. `solid` counts the triangles of colliders."""

    def __init__(self, limits: Mapping[str, int], spent: Mapping[str, int]) -> None:
        self.limits, self.spent = limits, Counter(spent)
        self._owned: dict[object, None] = {}

    def price(self, pieces: Iterable[Piece], solid: int = 0) -> Counter[str]:
        price, seen = Counter(solid=solid), set[object]()
        for piece in pieces:
            price["tri"] += piece.cost.get("tri", 0)
            if piece.scene or (piece.name not in self._owned and piece.name not in seen):
                seen.add(piece.name)
                price.update({resource: piece.cost.get(resource, 0) for resource in _ONCE})
        return price

    def affords(self, pieces: Iterable[Piece], solid: int = 0) -> bool:
        price = self.price(pieces, solid)
        return all(not price[name] or self.spent[name] + price[name] <= most for name, most in self.limits.items())

    def pay(self, pieces: Sequence[Piece], solid: int = 0) -> None:
        self.spent.update(self.price(pieces, solid))
        self._owned.update(dict.fromkeys(piece.name for piece in pieces))

    def pay_for_paint(self, colour: str, planes: int) -> None:
        self.spent.update(tri=2 * planes, draw=colour not in self._owned)
        self._owned[colour] = None

    def mark(self) -> tuple[Counter[str], int]:
        return self.spent.copy(), len(self._owned)

    def undo(self, mark: tuple[Counter[str], int]) -> None:
        self.spent = mark[0].copy()
        while len(self._owned) > mark[1]:
            self._owned.popitem()


class Site:
    def __init__(self, seed: int, plot: Plot, agent: Agent, kit: Kit, purse: Purse) -> None:
        self.seed, self.plot, self.agent, self.kit, self.purse = seed, plot, agent, kit, purse
        self.space = Space(plot, agent)
        self.things: dict[str, Thing] = {}
        self.edited: Mapping[str, Placed | None] = {}  # What is as someone left it, and where, if it is a prop.
        self.retries: Mapping[Path, int] = {}  # How often each plot had to choose again.
        self.warnings: list[Diagnostic] = []
        self.entry: tuple[Plot, Table | None] | None = None
        self.failures: list[tuple[Step, Unmet]] = []
        self.unaffordable = 0
        self._wishes: list[tuple[float, int, Callable[[], object]]] = []
        self._order, self._steps = count(), 0

    def id_for(self, name: str, path: Path) -> str:
        """It follows from the seed and the path alone, so growing again finds the same thing."""
        stem = re.sub(r"_+", "_", re.sub(r"[^A-Za-z0-9]", "_", name)).strip("_")[:40]
        stem = stem if stem[:1].isalpha() else f"n{stem}"
        digest = hashlib.sha256(repr((self.seed, path)).encode()).hexdigest()
        return next(id for at in range(58) if (id := f"{stem}_{digest[at : at + 6]}") not in self.things)

    def add(self, thing: Thing) -> Thing:
        self.things[thing.id] = thing
        return thing

    def count(self, steps: float, step: Step) -> None:
        """Call it before the work, so that an endless grammar is stopped early."""
        self._steps += max(1, steps)
        if self._steps > MOST_STEPS:
            message = f"the grammar was stopped in `{step.name}`, at over {MOST_STEPS:,} plots, panels and props"
            raise ENDLESS.error(place_in(step), message, subjects=[step.name])

    def in_the_way(self, plots: Iterable[Plot], id: str) -> str | None:
        """The node that is not grown, and stands where a thing would."""
        volumes = (Volume(plot, 0, self.agent.height) for plot in plots)
        claims = (claim for volume in volumes for claim in self.space.overlapping(volume, ["body"]))
        return next((claim.owner for claim in claims if claim.owner not in ("", id)), None)

    def wall(self, plot: Plot, height: float) -> None:
        self.space.take("wall", Volume(plot, 0, height))
        self.space.obstruct(plot.shape)

    def doorstep(self, thing: Thing, panel: Plot) -> None:
        """Keeps the ground in front of a door's panel free, and makes it a goal."""
        reach = self.space.reach
        ground = panel.ahead(2 * reach + 0.2, max(2 * reach + 0.2, 0.7 * panel.width))
        self.space.take("clear", Volume(ground, 0, self.agent.height))
        self.space.add(Claim("door", ground.shape, plot=ground))
        self.goal(thing, "door", ground)

    def goal(self, thing: Thing, kind: Literal["door", "access"], ground: Plot) -> None:
        thing.goals.append((kind, ground.x, ground.z))
        self.space.add(Claim("goal", shapely.Point(ground.x, ground.z)))

    @contextmanager
    def trying(self, step: Step) -> Iterator[None]:
        """Notes a rule that is not met and goes on, so that one pass finds them all."""
        try:
            yield
        except Unmet as unmet:
            self.failures.append((step, unmet))

    def attempt(self, work: Callable[[], bool]) -> bool:
        """Undoes `work` if it fails."""
        things, claims, spent = len(self.things), self.space.mark(), self.purse.mark()
        if work():
            return True
        while len(self.things) > things:
            self.things.popitem()
        self.space.undo(claims)
        self.purse.undo(spent)
        return False

    def wish(self, priority: float, work: Callable[[], object]) -> None:
        """Work that the place can do without. A random `priority` spreads the budget over the whole site."""
        heapq.heappush(self._wishes, (priority, next(self._order), work))

    def grant_wishes(self) -> None:
        while self._wishes:
            heapq.heappop(self._wishes)[2]()


def place_in(step: Step) -> Place:
    return place_of(step.rule.span)


def floor_of(site: Plot) -> list[Volume]:
    return [Volume(tile, -1, 0) for tile in _slabs(site)]


def edges_of(site: Plot, agent: Agent) -> list[Volume]:
    """Invisible walls round a site."""
    high = agent.height + agent.jump_height + 1
    return [Volume(tile, -1, high) for side in SIDES for tile in _slabs(site.facing(side).ahead(1))]


def _slabs(plot: Plot) -> list[Plot]:
    """The compiler would cut a vast collider into a great many slivers."""
    if max(plot.width, plot.depth) <= 3 * _SLAB:
        return [plot]
    return plot.tiles(math.ceil(plot.width / _SLAB), math.ceil(plot.depth / _SLAB))
