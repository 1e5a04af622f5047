"""Runs a grammar's rules, from the whole site down.

Walls go up first, then what must stand between them, and then whatever the budget still allows. A rule that is not met
makes its plot choose again, and now and then the plots around it.
"""

import math
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import shapely

from ...compiler.logic.baked_solids import faces_of_box
from ...report.diagnostic import InputError
from ...report.words import counted, listed
from ...specs.document import Table
from ...specs.grammar import Grammar, Rule, is_colour
from ...specs.layout_rules import Agent
from .buildings import Building, fence
from .divisions import Part, chosen, fits, lots, streets, strips
from .pieces import Kit, Placed, Volume
from .plots import Chance, Path, Plot, Unmet
from .props import Furnisher
from .rules import ENDLESS, OVER, UNMET
from .site import Purse, Site, Step, Thing, edges_of, floor_of
from .space import Claim

_PASSES, _STUBBORN, _DEEPEST = 48, 8, 120
_RIM = 0.02  # Thinner than any wall.
EXACT = {"tri": "triangles", "solid": "triangles of colliders"}  # The other costs are only bounded from above.


@dataclass(frozen=True)
class Brief:
    """All that decides what grows."""

    grammar: Grammar
    kit: Kit
    agent: Agent
    seed: int
    limits: Mapping[str, int]
    variant: int = 0  # Another place for the same seed, after one has failed its proof.
    retries: Mapping[Path, int] = field(default_factory=dict)  # An earlier site's, to start from the same choices.
    edited: Mapping[str, Placed | None] = field(default_factory=dict)  # What stands there already,
    taken: Sequence[Claim] = ()  # the room that it takes,
    spent: Mapping[str, int] = field(default_factory=dict)  # and what it costs.


def derive(brief: Brief) -> Site:
    """Raises `InputError`, or `Lacking`."""
    retries, failed = Counter[Path](brief.retries or {(): brief.variant * _PASSES}), Counter[Path]()
    blamed: dict[tuple[int, str], list[tuple[Step, Unmet]]] = {}
    stubborn = set[Path]()
    for _ in range(_PASSES):
        # While a plot keeps failing, furnishing the others is wasted work.
        site = _Pass(brief, dict(retries)).run(only=stubborn) if stubborn else None
        if not (site and site.failures):
            site = _Pass(brief, dict(retries)).run()
        if not site.failures:
            _refuse_overspending(brief.grammar, site)
            site.grant_wishes()
            return site
        for step, unmet in site.failures:
            blamed.setdefault((id(unmet.table), unmet.key), []).append((step, unmet))
        for path in dict.fromkeys(step.chance.path for step, _ in site.failures):
            failed[path] += 1
            up = (failed[path] & -failed[path]).bit_length() - 1  # 0, 1, 0, 2, 0, 1, 0, 3: mostly near, seldom far.
            retries[path[: max(0, len(path) - up)] if up < 4 else ()] += 1
        stubborn = {step.chance.path for step, _ in site.failures if failed[step.chance.path] >= _STUBBORN}
    step, unmet = max(blamed.values(), key=len)[0]
    message = f"the rule `{step.name}` cannot be met: {unmet.predicate}"
    advice = f"It was tried {_PASSES} times, with other choices."
    raise UNMET.error(unmet.table.key_place(unmet.key), message, subjects=[step.name], help=advice)


def _refuse_overspending(grammar: Grammar, site: Site) -> None:
    for resource, noun in EXACT.items():
        if (spent := site.purse.spent[resource]) > (limit := site.purse.limits.get(resource, math.inf)):
            costs = Counter[str]()
            for thing in site.things.values():
                own = sum(part.piece.cost.get("tri", 0) for part in thing.parts)
                costs[thing.step.name] += own if resource == "tri" else len(thing.blocks) + len(thing.boxed)
            names = [name for name, _ in costs.most_common(3)] or ["size"]
            table = grammar.table
            raise InputError(
                OVER.at(
                    table.key_place(next(key for key in ("budget", "contract", "size") if key in table)),
                    f"what {grammar.name} must build takes {spent:,} {noun}, and there is room for {limit:,}",
                    subjects=names[:1],
                    data={"resource": resource, "use": spent, "limit": limit},
                    help=f"Most of it comes from {listed([f'`{name}`' for name in names])}.",
                )
            )


class _Pass:
    """One try at all that must be built."""

    def __init__(self, brief: Brief, retries: Mapping[Path, int]) -> None:
        self._grammar, self._chance = brief.grammar, Chance(str(brief.seed), (), retries)
        width, depth = (round(self._chance.number(side), 1) for side in brief.grammar.table["size"])
        purse = Purse(brief.limits, brief.spent)
        plot = Plot(0, 0, width, depth)
        frame = [*floor_of(plot), *edges_of(plot, brief.agent)]
        purse.pay([], sum(faces_of_box(each.width, high - low, each.depth) for each, low, high in frame))
        self._site = Site(brief.seed, plot, brief.agent, brief.kit, purse)
        self._site.edited, self._site.retries = brief.edited, retries
        for claim in brief.taken:
            if claim.role == "obstacle":
                self._site.space.obstruct(claim.shape)
            else:
                self._site.space.add(claim)
        self._buildings: list[tuple[Step, Building]] = []
        self._furnished: list[Step] = []
        self._entries: list[Step] = []
        self._lots: set[Path] = set()

    def run(self, only: Container[Path] | None = None) -> Site:
        """With `only`, no other plots are furnished."""
        site, table = self._site, self._grammar.table
        self._apply(table["start"], "start", site.plot, site.plot, self._chance, 0)
        for step, building in self._buildings:
            with site.trying(step):
                building.dress()
        step = min(self._entries, key=lambda each: math.hypot(each.plot.x, each.plot.z), default=None)
        with site.trying(step := step or Step("start", table, site.plot, self._chance)):
            self._enter(step)
        for step in reversed(self._furnished):  # The innermost first: they have the least room to choose from.
            if only is None or step.chance.path in only:
                with site.trying(step):
                    Furnisher(site, step).furnish()
        return site

    def _apply(self, rule: Rule, name: str, plot: Plot, floor: Plot, chance: Chance, depth: int) -> list[Plot] | None:
        """Gives the parts of `floor` that have no ground yet, or None if that is all of it."""
        if isinstance(rule, str):
            self._refuse_depth(depth, rule, self._grammar.table["rules"])
            return self._apply(self._grammar.rules[rule], rule, plot, floor, chance, depth + 1)
        step = Step(name, rule, plot, chance)
        self._site.count(1, step)
        with self._site.trying(step):
            step = step._replace(plot=self._shaped(step))
            area = step.plot if "max" in rule or "inset" in rule else floor
            bare = self._fill(step, area, depth + 1)
            if "ground" in rule:
                self._lay(step, [area] if bare is None else bare)
                bare = []
            return None if bare is None else bare + floor.around(area)
        return None

    def _refuse_depth(self, depth: int, name: str, rules: Table) -> None:
        if depth >= _DEEPEST:
            advice = "Give it a `min`, and put it under a `choose` that has another way out."
            message = f"the rule `{name}` does not end: it was stopped {counted(_DEEPEST, 'rule')} deep"
            raise ENDLESS.error(rules.key_place(name), message, subjects=[name], help=advice)

    def _shaped(self, step: Step) -> Plot:
        rule, plot = step.rule, step.plot
        if "min" in rule and not self._is_large_enough(step):
            raise Unmet(rule, "min", f"it needs {rule['min'][0]} × {rule['min'][1]} m, and its plot is {plot}")
        plot = plot.facing(rule.get("face", "front"))
        if "max" in rule:
            width, depth = (
                min(side, step.chance.number(most)) for side, most in zip(plot[2:4], rule["max"], strict=True)
            )
            plot = plot.part(0, (plot.depth - depth) / 2, width, depth)
        if "inset" in rule and (plot := plot.inset(step.chance.number(rule["inset"]))).is_empty:
            raise Unmet(rule, "inset", f"its `inset` leaves nothing of a plot of {step.plot}")
        return plot

    def _is_large_enough(self, step: Step) -> bool:
        """A room faces its door, wherever that is, so its `min` holds either way round."""
        is_room = next((name for name in reversed(step.chance.path) if name != "rule"), "").startswith("room")
        plots = [step.plot, step.plot.facing("right")] if is_room else [step.plot]
        return any(fits(self._grammar, step.rule, plot) for plot in plots)

    def _fill(self, step: Step, area: Plot, depth: int) -> list[Plot] | None:
        site, rule = self._site, step.rule
        if rule.get("keep_clear"):
            site.space.take("zone", Volume(step.plot, 0, math.inf), step.chance.path)
        if "fence" in rule:
            step = step._replace(plot=fence(site, step))
        if rule.get("entry"):
            self._entries.append(step)
        if "place" in rule:
            self._furnished.append(step)
        for key in filter(rule.__contains__, ("rule", "choose", "zones")):
            then = rule[key] if key == "rule" else chosen(self._grammar, step, key)
            return self._apply(then, step.name, step.plot, area, step.chance.below("rule"), depth)
        bare, is_bare = area.around(step.plot), True
        for part in (part for part in self._parts(step) if not part.plot.is_empty):
            floor, left = part.floor or part.plot, None
            if part.is_lot:
                self._lots.add((*step.chance.path, part.name))
            if part.rule is not None:
                left = self._apply(part.rule, step.name, part.plot, floor, step.chance.below(part.name), depth)
            bare += [floor] if left is None else left
            is_bare = is_bare and left is None
        return None if is_bare else bare

    def _parts(self, step: Step) -> Iterable[Part]:
        site, rule = self._site, step.rule
        if "rows" in rule or "columns" in rule:
            return list(strips(step, "rows" if "rows" in rule else "columns"))
        if "streets" in rule:
            return list(streets(site, step))
        if "lots" in rule:
            return list(lots(site, step))
        if "building" in rule and not self._gives_way(step):
            self._buildings.append((step, building := Building(site, self._grammar, step)))
            return building.rooms()
        return ()

    def _gives_way(self, step: Step) -> bool:
        """A lot stays empty if something is in the way of its building. What is inside a room is not."""
        site, plot, path = self._site, step.plot, step.chance.path
        if not any(path[:end] in self._lots for end in range(len(path) + 1)):
            return False
        ground = plot.around(plot.inset(_RIM)) if "rooms" in step.rule["building"] else [plot]
        return bool(site.in_the_way(ground, site.id_for(step.name, path)))

    def _lay(self, step: Step, plots: Sequence[Plot]) -> None:
        site, ground, chance = self._site, step.rule["ground"], step.chance.below("ground")
        if not plots:
            return
        thing = site.add(Thing(site.id_for("ground", chance.path), "ground", step, step.plot))
        if is_colour(ground):
            thing.painted += ((ground.lower(), plot) for plot in plots)
            site.purse.pay_for_paint(ground.lower(), len(plots))
            return
        tiles = site.kit.of(ground)
        first = chance.pick(tiles)
        tiles = [tile for tile in tiles if (tile.set, tile.width, tile.depth) == (first.set, first.width, first.depth)]
        for plot in plots:
            across, along = max(1, round(plot.width / first.width)), max(1, round(plot.depth / first.depth))
            site.count(across * along, step)
            for cell in plot.tiles(across, along):
                tile = chance.pick(tiles)
                is_sunk = tile.bounds[0][1] < -0.001  # It was made with its top at its origin.
                thing.parts.append(Placed(tile, cell, 0 if is_sunk else -tile.height))
        site.purse.pay([part.piece for part in thing.parts])

    def _enter(self, step: Step) -> None:
        """At the free place that is nearest to the plot's middle."""
        site, plot, reach = self._site, step.plot, self._site.space.reach
        shares = sorted(
            ((u / 20, v / 20) for u in range(-9, 10) for v in range(-9, 10)), key=lambda at: math.hypot(*at)
        )
        for u, v in shares:
            spot = plot.part(u * plot.width, v * plot.depth, 2 * reach, 2 * reach)
            room = Volume(spot, 0, site.agent.height)
            if site.space.can_stand(spot.x, spot.z) and not site.space.overlapping(room, ["body"]):
                site.space.take("clear", room)
                site.space.add(Claim("goal", shapely.Point(spot.x, spot.z)))
                site.entry = spot, step.rule["entry"] if isinstance(step.rule.get("entry"), Table) else None
                return
        raise Unmet(step.rule, "entry" if "entry" in step.rule else "start", "the agent has nowhere to stand")
