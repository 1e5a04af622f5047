"""Holds a module to the op table, and gives the likely mend for each fault."""

import math
import re
from bisect import bisect
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ..report.diagnostic import Diagnostic, Rule
from ..report.words import counted, listed, nearest, suggestion
from . import rules
from .kinds import ANY, FURTHEST, POINT, Kind
from .model import Module, Name, Node, Quantity, atom, is_id, quoted, shortened
from .ops import BUDGET, OPS, PROVENANCE, Attr, Op
from .order import KEYED, declared, id_key, names_in, paths_in
from .parameters import FORMS, LIMITS, SEPARATOR, defaults_of, kind_of, parameters_of, substituted
from .parser import capped
from .printer import value_text

_NOT_IN_PATHS = re.compile(r"[\\\x00-\x1f]")  # `"art\new"` parses, but holds a line break.
_NEIGHBOURS = 250  # Comparing with every id of a large scene would take seconds.
_UNITS = ("m", "in", "ft", "deg", "rad")


class Fault(NamedTuple):
    """Cheap to make. Its place and its help are worked out only if it is shown."""

    rule: Rule
    message: str
    id: str
    section: Any = None
    key: str | None = None
    others: tuple[str, ...] = ()  # The other nodes that have a part in it.


def check(module: Module, sound: Container[str] = ()) -> list[Diagnostic]:
    """Its faults, up to a limit. With none, every value has the type that the op table gives it.

    The nodes in `sound` are known to have none, and nothing refers to them.
    """
    return capped((_diagnostic(module, fault) for fault in faults(module, sound)), module.name)


def _diagnostic(module: Module, fault: Fault) -> Diagnostic:
    place = module.place(fault.id, fault.section, fault.key)
    if fault.rule is rules.UNKNOWN_KEY and place.excerpt and place.column and fault.key:
        before = place.excerpt[: place.column - 1].rstrip().removesuffix("=").rstrip()
        if before.endswith(fault.key):
            place = replace(place, column=len(before) - len(fault.key) + 1, length=len(fault.key))
    advice = hint(module, fault.rule, module.nodes[fault.id], fault.section, fault.key, fault.others)
    return fault.rule.at(place, fault.message, subjects=map(str, (fault.id, *fault.others)), help=advice)


def faults(module: Module, sound: Container[str] = ()) -> Iterator[Fault]:
    checker = _Checker(module.nodes)
    defaults = defaults_of(parameters_of(module.nodes))
    for id, node in module.nodes.items():
        if node.op == "scene.parameter":
            checker.parameter(id, node)
        elif id not in sound:
            checker.node(id, substituted(node, defaults) if defaults else node)
        if checker.found:
            yield from checker.found
            checker.found.clear()
    for ring in rings(checker.edges):
        yield _cycle(module.nodes, ring)


def _cycle(nodes: Mapping[str, Node], ring: list[str]) -> Fault:
    start = ring.index(min(ring, key=id_key))
    first, *others = ring[start:] + ring[:start]
    following = others[0] if others else first
    shown = [first, *(others if len(others) < 10 else [*others[:7], f"{len(others) - 7:,} more"]), first]
    key = next((key for key, value in nodes[first].attrs.items() if following in names_in(value)), None)
    spot = ("inputs", following) if following in nodes[first].inputs else ("attrs", key)
    return Fault(rules.CYCLE, f"{first} depends on itself: {' → '.join(shown)}", first, *spot, tuple(others))


class _Checker:
    def __init__(self, nodes: Mapping[str, Node]) -> None:
        self.nodes = nodes
        self.found: list[Fault] = []
        self.edges: dict[str, list[str]] = {}
        # Most nodes of a large scene repeat another's keys, and its amounts, which are slow to read.
        self._sound_keys: set[tuple[str, ...]] = set()
        self._sound_amounts: set[tuple[int, str]] = set()

    def report(self, *fault: Any) -> None:
        self.found.append(Fault(*fault))

    def node(self, id: str, node: Node) -> None:
        if id != node.id or not is_id(id):
            self.report(rules.BAD_VALUE, f"`{shortened(node.id)}` cannot be the id of this node", id)
        if (op := OPS.get(node.op)) is None:
            self.report(rules.UNKNOWN_OP, f"there is no op `{shortened(node.op)}`", id, "op")
            return
        if node.inputs or op.inputs:
            self.inputs(id, node.inputs, op)
        self.fields(id, op, "attrs", node.attrs, op.attrs)
        if (keys := (op.name, *node.attrs)) not in self._sound_keys and self.combination(id, node, op):
            self._sound_keys.add(keys)
        if node.budget and op.gives != "place":
            self.report(rules.EXCLUSIVE, f"{id} is a `{op.name}`, which cannot have a budget", id, "budget")
        elif node.budget:
            self.fields(id, op, "budget", node.budget, BUDGET)
        if node.provenance:
            self.fields(id, op, "provenance", node.provenance, PROVENANCE)

    def parameter(self, id: str, node: Node) -> None:
        self.node(id, node)
        if node.attrs.keys().isdisjoint(FORMS):
            self.report(rules.MISSING, f"{id} needs a default: a `value`, a `path` or a `node`", id)
        elif "value" in node.attrs and not (kind := kind_of(node)).fits(node.attrs["value"]):
            self.report(rules.BAD_VALUE, f"`value` of {id} must be {kind.noun}", id, "attrs", "value")
        elif (other := self.nodes.get(node.attrs.get("node", ""))) and other.op == node.op:
            self.report(rules.BAD_VALUE, f"`node` of {id} is another parameter", id, "attrs", "node")

    def inputs(self, id: str, given: tuple[str, ...], op: Op) -> None:
        least = sum(not each.optional for each in op.inputs)
        repeats = bool(op.inputs) and op.inputs[-1].repeats
        if len(given) < least or (len(given) > len(op.inputs) and not repeats):
            bound = "" if least == len(op.inputs) and not repeats else "at least " if len(given) < least else "at most "
            takes = bound + counted(least if len(given) < least else len(op.inputs), "input")
            names = f" ({listed([f'`{each.name}`' for each in op.inputs])})" if op.inputs else ""
            self.report(rules.INPUTS, f"`{op.name}` takes {takes}{names}, and {id} has {len(given)}", id, "inputs")
        for index, target in enumerate(given if repeats else given[: len(op.inputs)]):
            self.reference(id, "inputs", target, target, op.inputs[min(index, len(op.inputs) - 1)].takes)

    def fields(self, id: str, op: Op, section: str, given: Mapping[str, Any], known: Mapping[str, Attr]) -> None:
        for key, value in given.items():
            if key not in known:
                owner = f"`{op.name}` has no attribute" if section == "attrs" else f"`{section}` has no key"
                self.report(rules.UNKNOWN_KEY, f"{owner} `{shortened(key)}`", id, section, key)
                continue
            kind = known[key].kind
            if not (self.amount_fits(kind, value) if type(value) is Quantity else kind.fits(value)):
                message = f"`{key}` of {id} must be {kind.noun}, not `{shortened(value_text(value))}`"
                self.report(rules.BAD_VALUE, message, id, section, key)
            elif kind.refers_to:
                for target in names_in(value, kind.choices):
                    self.reference(id, section, key, target, kind.refers_to)
            elif kind.is_path and any(map(_NOT_IN_PATHS.search, paths_in(value))):
                self.report(rules.BAD_VALUE, f"`{key}` of {id} is a path with a backslash in it", id, section, key)

    def amount_fits(self, kind: Kind, value: Quantity) -> bool:
        if (amount := (id(kind), value)) not in self._sound_amounts and kind.fits(value):
            self._sound_amounts.add(amount)
        return amount in self._sound_amounts

    def combination(self, id: str, node: Node, op: Op) -> bool:
        """Whether its attributes can stand together, and are enough."""
        before = len(self.found)
        for key, attr in op.attrs.items():
            if key not in node.attrs:
                if attr.required:
                    self.report(rules.MISSING, f"{id} needs `{key}`, as every `{op.name}` does", id, "attrs", key)
                continue
            for other in attr.needs:
                if other not in node.attrs:
                    self.report(rules.MISSING, f"`{key}` of {id} needs `{other}` beside it", id, "attrs", key)
            for other in attr.excludes:
                if other in node.attrs:
                    self.report(rules.EXCLUSIVE, f"{id} cannot have both `{key}` and `{other}`", id, "attrs", key)
        return len(self.found) == before

    def reference(self, id: str, section: str, key: str, target: str, takes: tuple[str, ...]) -> None:
        if (other := self.nodes.get(target)) is None:
            if self.is_in_placed_scene(target):
                return
            message = f"{id} refers to `{shortened(target)}`, and no node has that id"
            self.report(rules.UNKNOWN_ID, message, id, section, key, (target,))
        elif other.op in OPS and (gives := OPS[other.op].gives) not in takes and takes != ANY:
            spot = "an input" if section == "inputs" else f"`{key}`"
            wanted = listed([f"`{each}`" for each in dict.fromkeys(takes)], "or")
            message = f"{spot} of {id} takes {wanted}, but {target} is a `{other.op}`, which gives `{gives}`"
            self.report(rules.WRONG_NODE, message, id, section, key, (target,))
        else:
            self.edges.setdefault(id, []).append(target)

    def is_in_placed_scene(self, id: str) -> bool:
        """Then it is checked once the scenes are joined."""
        ends = (match.start() for match in re.finditer(f"(?={SEPARATOR})", id))
        return any((node := self.nodes.get(id[:end])) and node.op == "scene.instance" for end in ends)


def rings(edges: Mapping[str, Sequence[str]]) -> Iterator[list[str]]:
    """At least one ring if there is any. No two share a node, so the work is linear.

    It does not recurse, since a chain of parents may be as long as the file.
    """
    done: set[str] = set()
    for root in edges:
        if root in done:
            continue
        path, ahead, depths = [root], [iter(edges[root])], {root: 0}
        while path:
            following = next(ahead[-1], None)
            if following is None or following in depths:
                depth = len(path) - 1 if following is None else depths[following]
                if following is not None:
                    yield path[depth:]
                for id in path[depth:]:
                    done.add(id)
                    del depths[id]
                del path[depth:], ahead[depth:]
            elif following in edges and following not in done:
                depths[following] = len(path)
                path.append(following)
                ahead.append(iter(edges[following]))


def hint(module: Module, rule: Rule, node: Node, section: str, key: str | None, others: tuple[str, ...]) -> str | None:
    attr = declared(node.op, section).get(key or "") if section in KEYED else None
    if rule is rules.UNKNOWN_OP:
        return suggestion(next((op for op in OPS if node.op in op.split(".")), node.op), OPS)
    if rule is rules.UNKNOWN_KEY and key:
        home = next((other for other in KEYED if key in declared(node.op, other)), None)
        return f"It belongs in `{home}`." if home else suggestion(key, declared(node.op, section))
    if rule is rules.UNKNOWN_ID:
        ids = sorted(id for id in module.nodes if id != node.id)
        middle = bisect(ids, others[0])
        near = ids[max(0, middle - _NEIGHBOURS) : middle + _NEIGHBOURS]
        match = nearest(others[0], [*near, *(attr.kind.choices if attr else ())])
        return f"Did you mean `{match}`?" if match else "Add that node, or remove the reference."
    if rule is rules.BAD_VALUE and attr:
        value = getattr(node, section)[key]
        if (section != "attrs" or key in LIMITS) and not parameters_of(module.nodes).keys().isdisjoint(names_in(value)):
            return "A limit cannot be a parameter. State it here, or on the placement."
        if key == "rotation" and POINT.fits(value):
            return _for_angles(value)
        return _for_image_or_colour(attr.kind, value) or _for_value(attr.kind, value) or _for_numbers(attr.kind, value)
    if rule is rules.MISSING and not key:
        return "A scene must be whole by itself, so that it can be checked alone."
    if rule is rules.MISSING and attr and key not in node.attrs:
        return f"Add `{key}=…` to its `attrs`: {attr.kind.noun}."
    if rule is rules.WRONG_NODE and attr:
        fitting = [f"`{op.name}`" for op in OPS.values() if op.gives in attr.kind.refers_to]
        return f"Name a {listed(fitting, 'or')}."
    if rule is rules.EXCLUSIVE:
        return "Keep one of them." if attr else "Put the budget on the scene node that uses it."
    return "Remove one of these links." if rule is rules.CYCLE else None


def _for_value(kind: Kind, value: Any) -> str | None:
    if kind.is_path and type(value) is str and value:
        return "Write `/` between folders, on Windows too."
    if type(value) is str and (bare := atom(value.replace(" ", ""))) is not None and kind.fits(bare):
        return f"Write it without quotes: `{shortened(value_text(bare))}`."
    if kind.fits(text := value_text(value)) and not isinstance(value, tuple | dict):
        return f"Put it in quotes: `{shortened(quoted(text))}`."
    if type(value) is Name and kind.fits(True) and value.lower() in ("true", "false", "yes", "no", "on", "off"):
        return f"Write `{'true' if value.lower() in ('true', 'yes', 'on') else 'false'}`."
    if isinstance(value, str) and kind.choices:
        return suggestion(value, kind.choices)
    return None


def _for_numbers(kind: Kind, value: Any) -> str | None:
    parts = value if type(value) is tuple else (value,)
    if any(type(part) in (int, float) and abs(part) > FURTHEST for part in parts):
        return "That number is too large."
    lengths_or_angles = any(type(part) is Quantity and part.endswith(_UNITS) for part in parts)
    if lengths_or_angles and kind.fits((1,) * len(parts) if type(value) is tuple else 0.5):
        return "It takes no unit. Lengths are in metres, and angles in degrees."
    return _for_number(kind, value) if isinstance(value, int | float) and type(value) is not bool else None


def _for_number(kind: Kind, number: float) -> str | None:
    if kind.fits(percentage := Quantity(f"{100 * number if number < 1 else number:g}%")):
        return f"For a percentage, write `{percentage}`."
    alike = next(filter(kind.fits, ((number,) * 3, (number,) * 2)), None)
    return f"Give each part: `{value_text(alike)}`." if alike else None


def _for_image_or_colour(kind: Kind, value: Any) -> str | None:
    if type(value) is not str:
        return None
    if re.fullmatch("#[0-9a-fA-F]{6}", value):
        from ..geometry.color import from_srgb  # It loads NumPy.

        srgb = [byte / 255 for byte in bytes.fromhex(value[1:])]
        linear = tuple(round(part, 4) for part in from_srgb(srgb).tolist())
        return f"As a linear colour, that is `{value_text(linear)}`." if kind.fits(linear) else None
    if "value" in kind.refers_to and re.search(r"\.[A-Za-z]\w+$", value):
        return "Name the file as the `image` of a `material.texture` node, and give that node's id here."
    return None


def _for_angles(degrees: tuple[float, ...]) -> str:
    """Programs disagree on the order of Euler angles, so only a turn about one axis can be worked out."""
    if degrees.count(0) < 2:
        return "It does not take Euler angles. Use `yaw`, or a `group` for each axis."
    half = math.radians(sum(degrees)) / 2
    parts = (*(math.sin(half) if angle else 0.0 for angle in degrees), math.cos(half))
    return f"If those are degrees, write `{value_text(tuple(round(part, 6) for part in parts))}`."
