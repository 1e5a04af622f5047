"""Layout rules: who must get about a layout, and how exactly it must be built."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .catalog import Catalog, Spec
from .document import Items, Table, as_typed, merged, place_of
from .layout import Agents
from .rules import DUPLICATE_NAME, INVALID

KIND, DEFAULT = "layout-rules", "adult"
MARGIN, SLOPE_MARGIN = 0.002, 0.05  # In metres and degrees. With what a level's method adds, a doubt is under 5 mm.


@dataclass(frozen=True, slots=True)
class Agent:
    radius: float
    height: float
    step: float
    eye: float
    # Only levels use the rest.
    slope: float = 45.0  # In degrees.
    drop: float = 0.0
    footing: float = 0.0
    jump_height: float = 0.0
    jump_distance: float = 0.0
    favour: float = 0.0  # The margin by which it has been loosened, or if negative, tightened.
    # No spec states these. They come from a game's character.
    has_one_jump: bool = False  # It always leaves the floor at full power, so a ceiling cuts its jump short.
    overrun: float = 0.0  # Metres that are added to each jump.
    slip: float = 0.0  # A jump carries as if it landed so much lower.
    steers: bool = False  # In the air.

    def reach_of(self, tolerance: float | None) -> float:
        """How far from a point it may stand, in plan. The default is the real agent's radius."""
        return max(0.0, (self.radius + self.favour / 2 if tolerance is None else tolerance) + self.favour / 2)

    def tightened(self) -> "Agent":
        """Whatever this one can do, the real one can do with a margin to spare."""
        return self._favoured(-1)

    def loosened(self) -> "Agent":
        """Whatever this one cannot do, the real one misses by a margin."""
        return self._favoured(1)

    def _favoured(self, sign: int) -> "Agent":
        """A gap has two sides, so radii take half of the margin."""
        margin = sign * MARGIN

        def further(reach: float) -> float:
            return max(0.0, reach + margin) if reach else 0.0

        return replace(
            self,
            radius=max(self.radius / 2, self.radius - margin / 2),
            footing=max(0.0, self.footing - margin / 2),
            favour=margin,
            height=self.height - margin,
            step=max(0.0, self.step + margin),
            slope=min(89.9, max(0.0, self.slope + sign * SLOPE_MARGIN)),
            drop=further(self.drop),
            jump_height=further(self.jump_height),
            jump_distance=further(self.jump_distance),
        )


@dataclass(frozen=True, slots=True)
class Climb:
    """What stairs, or ramps, must keep to."""

    usable: bool
    width: float
    rise: float  # Of one step, or of a whole ramp.
    slope: float  # In degrees.
    headroom: float


@dataclass(frozen=True, slots=True)
class Rules:
    name: str
    agent: Agent
    tolerance: float
    anchor_gap: float
    route_width: float
    pinch: float
    door_width: float
    turning: float
    stairs: Climb
    ramps: Climb

    def covers(self, agents: Agents) -> bool:
        return agents is None or self.name in agents


def agent_of(stated: Mapping[str, Any]) -> Agent:
    """What it leaves out is an adult's."""
    given = {"radius": 0.4, "height": 1.8, "step": 0.2, **stated}
    radius, height, step = (float(given[key]) for key in ("radius", "height", "step"))
    jump = given.get("jump", {})
    return Agent(
        radius,
        height,
        step,
        eye=float(given.get("eye", 0.93 * height)),
        slope=float(given.get("slope", 45)),
        drop=float(given.get("drop", 0)),
        footing=float(given.get("footing", radius)),
        jump_height=float(jump.get("height", 0)),
        jump_distance=float(jump.get("distance", 0)),
    )


def agent_fault(agent: Agent) -> str | None:
    if agent.footing > agent.radius:
        return "the agent's `footing` must be at most its `radius`"
    if agent.step >= agent.height:
        return "the agent's `step` must be less than its `height`"
    return None


def read_rules(spec: Spec, replaced: Rules | None = None) -> Rules:
    """How exactly a layout is built carries over from the `replaced` rules."""
    table = spec.table
    agent = agent_of(table.get("agent", {}))
    if fault := agent_fault(agent):
        raise INVALID.error(table.key_place("agent"), fault)
    if agent.radius < 0.001:
        raise INVALID.error(table["agent"].place("radius"), "`radius` must be at least 0.001")
    route = table.get("route", {})
    width = max(2 * agent.radius, route.get("width", 0))

    def climb(key: str, rise: float, slope: float) -> Climb:
        get = table.get(key, {}).get
        least = max(width, get("width", 0)), max(agent.height, get("headroom", 0))
        return Climb(get("usable", True), least[0], get("rise", rise), get("slope", slope), least[1])

    return Rules(
        name=spec.name,
        agent=agent,
        tolerance=float(table.get("tolerance", replaced.tolerance if replaced else 0.001)),
        anchor_gap=float(table.get("anchor_gap", replaced.anchor_gap if replaced else 0.02)),
        route_width=float(width),
        pinch=float(route.get("pinch", 0)),
        door_width=float(table.get("door_width", 0)),
        turning=float(table.get("turning", 0)),
        stairs=climb("stairs", agent.step, 45),
        ramps=climb("ramps", math.inf, 20),
    )


def rules_of(catalog: Catalog, spec: Spec, project: Path | None) -> list[Rules]:
    """Those that a layout or a level names, or writes in place."""
    folder = spec.root or spec.path.parent
    if "rules" not in spec.table:
        return [read_rules(catalog.find(KIND, DEFAULT, project, folder))]
    given: Any = spec.table["rules"]
    spans = given.spans if isinstance(given, Items) else [spec.table.spans["rules"][1]]
    found: dict[str, Rules] = {}
    for entry, span in zip(given if isinstance(given, Items) else [given], spans, strict=True):
        if isinstance(entry, Table):
            name = as_typed(entry.get("name", entry.get("extends", "agent")))
            own = catalog.complete(Spec(KIND, name, spec.path, project or spec.root, _with_kind(entry)))
        else:
            own = catalog.find(KIND, as_typed(entry), project, folder, place_of(span))
        if own.name in found:
            raise DUPLICATE_NAME.error(
                place_of(span), f"two of the rules are named `{own.name}`", help="Give one a `name`."
            )
        found[own.name] = read_rules(own)
    return list(found.values())


def _with_kind(entry: Table) -> Table:
    kind = Table(kind=KIND)
    kind.span, kind.spans = entry.span, {"kind": (entry.span, entry.span)}
    return merged(kind, entry)
