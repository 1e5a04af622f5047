"""The ways to cut a plot into smaller ones. The parts of each cover the whole plot."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ...specs.document import Table
from ...specs.grammar import SIDES, Grammar, Rule
from .plots import HAIR, Chance, Plot, Unmet, ends
from .site import Site, Step


class Part(NamedTuple):
    name: str
    rule: Rule | None
    plot: Plot
    floor: Plot | None = None  # What its ground covers, if that is more: a room's goes under its walls.
    is_lot: bool = False  # It may stay empty, which a landmark's may not.


def own(rule: Rule | None, key: str, default: Any = None) -> Any:
    """A key that an item of a list states itself."""
    return rule.get(key, default) if isinstance(rule, Table) else default


def strips(step: Step, key: str) -> Iterator[Part]:
    """For `rows` and `columns`."""
    plot, rules = step.plot, step.rule[key]
    length, cut = (plot.depth, plot.row) if key == "rows" else (plot.width, plot.column)
    sizes = [step.chance.number(own(rule, "size", 0)) for rule in rules]
    shares = [0 if size else step.chance.number(own(rule, "share", 1)) for rule, size in zip(rules, sizes, strict=True)]
    if (left := length - sum(sizes)) < -HAIR:
        raise Unmet(step.rule, key, f"its {key} take {sum(sizes):.1f} m, and the plot has {length:.1f} m")
    start = 0.0
    for index, (rule, size, share) in enumerate(zip(rules, sizes, shares, strict=True)):
        size = size or left * share / sum(shares)
        yield Part(f"{key}{index}", rule, cut(start, size))
        start += size
    yield Part("rest", None, cut(start, length - start))


def chosen(grammar: Grammar, step: Step, key: str) -> Rule:
    """For `choose` and `zones`."""
    plot, distance = step.plot, math.hypot(step.plot.x, step.plot.z)
    able = [rule for rule in step.rule[key] if fits(grammar, rule, plot) and distance <= own(rule, "within", math.inf)]
    if not able:
        raise Unmet(step.rule, key, f"no rule under `{key}` takes a plot of {plot}, {distance:.0f} m from the middle")
    return able[0] if key == "zones" else step.chance.pick(able, [own(rule, "weight", 1) for rule in able])


def fits(grammar: Grammar, rule: Rule, plot: Plot) -> bool:
    width, depth = grammar.stated(rule, "min", (0, 0))
    return plot.width >= width - HAIR and plot.depth >= depth - HAIR


def streets(site: Site, step: Step) -> Iterator[Part]:
    stated = step.rule["streets"]
    shortest, longest = ends(stated["block"])
    pending = [("", step.plot, 0)]
    while pending:
        name, plot, rank = pending.pop()
        site.count(1, step)
        chance = step.chance.below(f"street{name}")
        width = chance.number(stated["widths"][min(rank, len(stated["widths"]) - 1)])
        # The first street runs the length of the plot. The others cut a block's longer side.
        turns = sorted((plot, plot.facing("right")), key=lambda each: each.depth, reverse=rank > 0)
        able = [each for each in turns if each.depth > longest and each.depth >= 2 * shortest + width]
        if not able:
            yield Part(f"block{name}", stated["blocks"], plot)
            continue
        plot, spare = able[0], able[0].depth - width
        near = chance.between(max(shortest, 0.35 * spare), min(spare - shortest, 0.65 * spare))
        yield Part(f"street{name}", stated["street"], plot.row(near, width))
        pending.append((f"{name}a", plot.row(0, near), rank + 1))
        pending.append((f"{name}b", plot.row(near + width, spare - near).facing("back"), rank + 1))


def lots(site: Site, step: Step) -> Iterator[Part]:
    stated, chance = step.rule["lots"], step.chance
    is_inward, sides = stated.get("facing") == "in", stated.get("sides", ["front"])
    if len(sides) > 1 and not is_inward:  # No street runs along the edge of the site.
        sides = [side for side in sides if site.plot.holds(step.plot.facing(side).ahead(0.5))]
    rest, rows = step.plot, dict[str, Plot]()
    for side in sorted(sides, key=lambda side: SIDES.index(side) % 2):
        is_shared = SIDES[SIDES.index(side) - 2] in sides and SIDES[SIDES.index(side) - 2] not in rows
        most = rest.facing(side).depth / (2 if is_shared else 1)
        rows[side], rest = rest.peeled(side, min(most, chance.number(stated.get("depth", most))))
    if is_inward:
        for side, row in rows.items():  # A lot in a corner would face its neighbour's wall.
            left, right, _, _ = row.span_of(rest)
            inner = row.part((left + right) / 2, 0, right - left, row.depth)
            for index, corner in enumerate(row.around(inner)):
                yield Part(f"{side}-corner{index}", stated.get("empty"), corner.facing("back"))
            rows[side] = inner.facing("back")
    rows = {side: row for side, row in rows.items() if not row.is_empty}
    landmarks: dict[str, list[tuple[Rule, float]]] = {side: [] for side in rows}
    for rule in stated.get("landmarks", ()):
        size = chance.number(own(rule, "size", stated["frontage"]))
        able = [side for side, row in rows.items() if row.width >= size + sum(taken for _, taken in landmarks[side])]
        if not able:
            raise Unmet(stated, "landmarks", f"no side of a plot of {step.plot} has {size:.1f} m left for a landmark")
        landmarks[chance.pick(able)].append((rule, size))
    for side, row in rows.items():
        site.count(row.width / ends(stated["frontage"])[0], step)
        yield from _along(stated, side, row, landmarks[side], chance.below(side))
    yield Part("rest", stated.get("rest"), rest)


def _along(
    stated: Table, side: str, row: Plot, landmarks: Sequence[tuple[Rule, float]], chance: Chance
) -> Iterator[Part]:
    least, most = ends(stated["frontage"])
    left = row.width - sum(size for _, size in landmarks)
    widths, gaps = list[float](), list[float]()
    while left - (gap := chance.number(stated.get("gap", 0)) if widths or landmarks else 0) >= least - HAIR:
        widths.append(min(left - gap, chance.between(least, most)))
        gaps.append(gap)
        left -= gap + widths[-1]
    if slack := sum(most - width for width in widths):  # What is left widens the lots, so that a terrace has no hole.
        taken = min(left, slack)
        widths, left = [width + taken * (most - width) / slack for width in widths], left - taken
    density = stated.get("density", 1)
    order = [(stated["lot"] if chance.random() < density else stated.get("empty"), width) for width in widths]
    for landmark in landmarks:
        order.insert(chance.whole((0, len(order))), landmark)
    gaps = gaps if landmarks else gaps[1:]
    start = 0.0
    for index, (rule, width) in enumerate(order):
        is_lot = not any(rule is landmark and width == size for landmark, size in landmarks)
        yield Part(f"{side}{index}", rule, row.column(start, width), is_lot=is_lot)
        gap = gaps[index] if index < len(gaps) else 0
        yield Part("gap", None, row.column(start + width, gap))
        start += width + gap
    yield Part(f"{side}-end", stated.get("empty") if left >= least / 2 else None, row.column(start, row.width - start))
