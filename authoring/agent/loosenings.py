"""The ways in which an edit could meet a scene's budget, or a layout's rules, by loosening them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ...mir.model import Module, Node
from ...report.words import listed
from ...specs.measures import RESOURCES
from ...specs.quantities import TIME, QuantityError, fraction, is_percentage
from .document import Document, Loosening

_THINGS = ("rooms", "doors", "windows", "stairs", "ramps", "groups", "placements")
SECTIONS = (*_THINGS, "points", "zones")
# What a layout asks of a thing, as opposed to what the thing is. Some make a rule, and some exempt from one.
_DEMANDS = ("slots", "anchor", "clearance", "swing", "sill")
_EXEMPTIONS = ("solid", "overlaps", "embed", "agents")
_PLACING = ("parent", "position", "yaw", "rotation", "scale", "matrix")


def raised_budgets(old: Module, new: Module, ids: Sequence[str]) -> Iterator[Loosening]:
    """What needs the grant in one patch needs it in two, so a rule cannot go with its node, or be deleted first."""
    for id in ids:
        before, after = old.nodes.get(id), new.nodes.get(id)
        if before and after:
            found = _raises(old, new, before, after)
        elif before:
            found = _losses(before)
        else:
            found = _overrides(old, new, new.nodes[id])
        yield from (Loosening("budget", id, what) for what in found)


def _losses(removed: Node) -> Iterator[str]:
    stated = {
        "`budget`": _is_account(removed),
        "`ms`": _time(removed) > 0,
        "`max_error`": "max_error" in removed.attrs,
        "`reduce`": removed.attrs.get("reduce", True) is not True,
    }
    if lost := [key for key, is_stated in stated.items() if is_stated]:
        yield f"removes `{removed.id}`, and its {listed(lost)} with it"


def _overrides(old: Module, new: Module, added: Node) -> Iterator[str]:
    """A new node is held to what was said of the place where it stands."""
    if above := next((old.nodes[each.id] for each in _ancestors(new, added) if each.id in old.nodes), None):
        yield from _coarsenings(old, new, above, added)


def _raises(old: Module, new: Module, before: Node, after: Node) -> Iterator[str]:
    for resource in RESOURCES:
        if resource not in before.budget:
            continue
        (limit, cap), (new_limit, new_cap) = (limit_and_cap(node.budget, resource) for node in (before, after))
        if resource not in after.budget:
            yield f"removes the `{resource}` budget of `{before.id}`"
        elif new_limit > limit:
            yield f"raises the `{resource}` budget of `{before.id}`"
        elif new_cap > cap:
            yield f"lets `{before.id}` borrow more `{resource}`"
        elif _kept(after.budget, resource, new_limit) < min(_kept(before.budget, resource, limit), new_limit):
            yield f"lends out the `{resource}` that `{before.id}` keeps in reserve"
    if before.attrs.get("parent") != after.attrs.get("parent"):
        above = accounts_above(new, after)
        if left := [id for id in accounts_above(old, before) if id not in above]:
            yield f"takes `{before.id}` out from under the budget of `{left[0]}`"
    if _time(after) < _time(before):
        yield f"lowers the `ms` that `{before.id}` is known to take"
    yield from _coarsenings(old, new, before, after)


def _coarsenings(old: Module, new: Module, before: Node, after: Node) -> Iterator[str]:
    """What the compiler may give up is open to a patch only where nothing has been said of it."""
    if (error := inherited(old, before, "max_error")) is not None:
        with suppress(QuantityError):  # The check refuses it.
            if (now := inherited(new, after, "max_error")) is None:
                yield f"drops the `max_error` that holds for `{after.id}`"
            elif fraction(now) > fraction(error):
                yield f"raises the `max_error` that holds for `{after.id}`"
    if (said := inherited(old, before, "reduce")) is not None and said is not True:
        if (now := inherited(new, after, "reduce")) is None:
            yield f"drops the `reduce` that holds for `{after.id}`"
        elif now not in (said, False):
            yield f"lets the compiler `reduce` more of `{after.id}` than was allowed"


def inherited(module: Module, node: Node, key: str) -> Any:
    """By the node, or else by the nearest above it."""
    return next((each.attrs[key] for each in (node, *_ancestors(module, node)) if key in each.attrs), None)


def limit_and_cap(budget: Mapping[str, Any], resource: str) -> tuple[float, float]:
    """A value that cannot be read gives NaN, which raises nothing. The check refuses it."""
    try:
        limit = RESOURCES[resource].dimension.limit(budget[resource])
        return limit, limit + _allowance(budget.get("borrow"), resource, limit, 0)
    except (KeyError, QuantityError):
        return math.nan, math.nan


def _kept(budget: Mapping[str, Any], resource: str, limit: float) -> float:
    try:
        return max(0, limit - _allowance(budget.get("lend"), resource, limit, limit))
    except QuantityError:
        return math.nan


def _allowance(stated: Any, resource: str, limit: float, default: float) -> float:
    amount = stated.get(resource) if isinstance(stated, Mapping) else stated
    if amount is None:
        return default
    return limit * float(fraction(amount)) if is_percentage(amount) else RESOURCES[resource].dimension.limit(amount)


def _time(node: Node) -> float:
    try:
        return TIME.cost(node.attrs.get("ms", 0))
    except QuantityError:
        return math.nan


def _is_account(node: Node) -> bool:
    return not RESOURCES.keys().isdisjoint(node.budget)


def accounts_above(module: Module, node: Node) -> list[str]:
    return [each.id for each in _ancestors(module, node) if _is_account(each)]


def _ancestors(module: Module, node: Node) -> list[Node]:
    seen: dict[str, Node] = {}
    while isinstance(id := node.attrs.get("parent"), str) and id in module.nodes and id not in seen:
        node = seen[id] = module.nodes[id]
    return list(seen.values())


def eased_rules(old: Document, new: Document, ids: Sequence[str]) -> Iterator[Loosening]:
    """Those that the keys alone show. What depends on an object's size or place is in `exemptions`."""
    fixed = (id for id in old.ids if attrs_of(old, id).get("fixed") is True)
    carried = {above: id for id in fixed for above in lineage_of(old, id)[1:]}
    for id in ids:
        if old.op(id) in _THINGS and id in old.ids:
            yield from (Loosening("specs", id, what) for what in _eased(old, new, id, carried))
        elif id in old.ids or old.op(id) not in SECTIONS:
            yield Loosening("specs", id, f"changes the layout's rule `{id}`")
        elif "agents" in attrs_of(new, id):
            yield Loosening("specs", id, f"exempts `{id}` from the rules that its `agents` leave out")


def _eased(old: Document, new: Document, id: str, carried: Mapping[str, str]) -> Iterator[str]:
    before, after = attrs_of(old, id), attrs_of(new, id)
    if before.get("fixed") is True:
        yield f"changes `{id}`, which is `fixed`"
        return
    if id in carried and _differ(before, after, _PLACING):
        yield f"moves `{id}`, and with it the `fixed` `{carried[id]}`"
    if id not in new.ids:
        if old.op(id) == "doors" or before.get("slots") or before.get("clearance"):
            yield f"removes `{id}`, and the space or the routes that it asks for"
        elif ties := [key for key in ("anchor", "zone") if before.get(key)]:
            yield f"removes `{id}`, and its `{ties[0]}` with it"
        return
    keys = [*(key for key in _DEMANDS if key in before), *(key for key in _EXEMPTIONS if key in after)]
    yield from (f"changes the `{key}` of `{id}`" for key in _differ(before, after, keys))
    if (zone := zone_of(old, id)) and zone_of(new, id) != zone:
        yield f"takes `{id}` out of the zone `{zone}`"
    elif not zone and (zone := zone_of(new, id)) and attrs_of(old, f"zones/{zone}").get("clear"):
        yield f"lets `{id}` into the clear zone `{zone}`"


def attrs_of(document: Document, id: str) -> Mapping[str, Any]:
    return document.fields(id).get("attrs", {}) if id in document.ids else {}


def _differ(before: Mapping[str, Any], after: Mapping[str, Any], keys: Sequence[str]) -> list[str]:
    return [key for key in keys if before.get(key) != after.get(key)]


def lineage_of(document: Document, id: str) -> list[str]:
    """The node, and then each that it stands in."""
    found = [id]
    while (above := document.parent(found[-1])) and above not in found:
        found.append(above)
    return found


def zone_of(document: Document, id: str) -> Any:
    return next(filter(None, (attrs_of(document, each).get("zone") for each in lineage_of(document, id))), None)
