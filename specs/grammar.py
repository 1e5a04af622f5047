"""A grammar: the rules that grow a place, and the pieces that they require. Rules stay tables, with their lines."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..report.diagnostic import Diagnostic, InputError, Place
from ..report.words import listed, suggestion
from .catalog import Spec
from .document import Items, Table, words
from .rules import INVALID, UNKNOWN_NAME

Rule = str | Table
DIVISIONS = ("rule", "rows", "columns", "choose", "zones", "streets", "lots", "building")
SIDES = ("front", "right", "back", "left")  # Each is a quarter turn from the one before.
_COLOUR = re.compile("#[0-9a-fA-F]{6}")
_MOST_ROOMS = 12
# Keys that mean something only to the list that a rule is written in.
_ONLY_IN = {
    "size": ("rows", "columns", "landmarks"),
    "share": ("rows", "columns", "rooms"),
    "weight": ("choose",),
    "within": ("zones",),
    "from": ("rooms",),
}
_RULE_KEYS = {"streets": ("street", "blocks"), "lots": ("lot", "empty", "rest", "landmarks"), "building": ("rooms",)}
_PIECE_KEYS = {
    "fence": ("piece", "gate"),
    "building": ("wall", "door", "window", "front", "upper", "roof", "partition", "doorway"),
}
_RANGES = (
    "size",
    "share",
    "inset",
    "gap",
    "frontage",
    "depth",
    "block",
    "storeys",
    "count",
    "density",
    "every",
    "scale",
)
_IN_PLOT = ("anywhere", "centre", "wall", "corner", "door", *SIDES)
_BY_PIECE = (*SIDES, "around", "top", "under")


@dataclass(frozen=True)
class Grammar:
    name: str
    path: Path
    root: Path
    table: Table
    rules: Mapping[str, Rule]
    requires: Mapping[str, Any]
    entries: tuple[Table, ...]  # Those that place a scene.

    def chain(self, rule: Rule) -> Iterator[Rule]:
        """A rule, and each that it goes on with, as far as a division or a circle."""
        seen = set[str]()
        while not (isinstance(rule, str) and rule in seen):
            yield rule
            if isinstance(rule, str):
                seen.add(rule)
                rule = self.rules[rule]
            elif "rule" in rule:
                rule = rule["rule"]
            else:
                return

    def name_of(self, rule: Rule) -> str:
        return next((each for each in self.chain(rule) if isinstance(each, str)), "")

    def stated(self, rule: Rule, key: str, default: Any = None) -> Any:
        """The first value of a key along a rule's chain."""
        return next((each[key] for each in self.chain(rule) if isinstance(each, Table) and key in each), default)


def is_colour(ground: str) -> bool:
    return ground.startswith("#")


def read_grammar(spec: Spec) -> Grammar:
    """Raises `InputError`."""
    table, reader = spec.table, _Reader(spec.table)
    faults = [*reader.rule(table, "start", ""), *_range_faults(table["size"], range(2))]
    for name in table["rules"]:
        faults += reader.rule(table["rules"], name, "")
    for name, wanted in table.get("requires", {}).items():
        faults += _requirement_faults(name, wanted, table["requires"].key_place(name))
    if not faults:
        root = spec.root or spec.path.parent
        grammar = Grammar(spec.name, spec.path, root, table, table["rules"], table.get("requires", {}), reader.entries)
        if not (faults := [fault for rooms in reader.rooms for fault in _room_faults(grammar, rooms)]):
            return grammar
    raise InputError(*faults)


class _Reader:
    """Finds what a schema cannot: names that lead nowhere, and keys that would be ignored where they stand."""

    def __init__(self, table: Table) -> None:
        self._rules, self._requires = table["rules"], table.get("requires", {})
        self.entries: tuple[Table, ...] = ()
        self.rooms: list[Items] = []
        self._seen = set[tuple[int, str]]()  # YAML's aliases may share one table many times.

    def rule(self, holder: Any, key: str | int, list_name: str) -> Iterator[Diagnostic]:
        rule = holder[key]
        if isinstance(rule, str):
            if rule not in self._rules:
                advice = suggestion(rule, self._rules)
                yield UNKNOWN_NAME.at(holder.place(key), f"no rule is named `{rule}`", subjects=[rule], help=advice)
        elif isinstance(rule, Items):
            for index in range(len(rule)):
                yield from self.rule(rule, index, str(key))
        elif (id(rule), list_name) not in self._seen:
            self._seen.add((id(rule), list_name))
            yield from self._keys(rule, list_name)
            yield from self._parts(rule)

    def _keys(self, rule: Table, list_name: str) -> Iterator[Diagnostic]:
        yield from _range_faults(rule, _RANGES)
        yield from _range_faults(rule.get("max", ()), range(len(rule.get("max", ()))))
        yield from _only_one(rule, DIVISIONS, "Put one in a rule of its own, inside the other.")
        yield from _only_one(rule, ("size", "share"))
        for key, lists in _ONLY_IN.items():
            if key in rule and list_name not in lists:
                message = f"`{key}` means something only in an item of {listed([f'`{n}`' for n in lists], 'or')}"
                yield INVALID.at(rule.key_place(key), message, help=f"Write the item as `{{{key}: …, rule: NAME}}`.")
        if "ground" in rule and not is_colour(rule["ground"]):
            yield from self._piece(rule, "ground")
        elif "ground" in rule and not _COLOUR.fullmatch(rule["ground"]):
            yield INVALID.at(rule.place("ground"), "a colour is `#` and six hexadecimal digits")
        if isinstance(rule.get("entry"), Table):
            self.entries += (rule["entry"],)

    def _parts(self, rule: Table) -> Iterator[Diagnostic]:
        for key in ("rule", "rows", "columns", "choose", "zones"):
            if key in rule:
                yield from self.rule(rule, key, "")
        for name in ("fence", "streets", "lots", "building"):
            part = rule.get(name, {})
            yield from _range_faults(part, _RANGES)
            for key in filter(part.__contains__, _RULE_KEYS.get(name, ())):
                yield from self.rule(part, key, "")
            for key in filter(part.__contains__, _PIECE_KEYS.get(name, ())):
                yield from self._piece(part, key)
        yield from _only_one(rule.get("fence", {}), ("gate", "gap"))
        if "rooms" in (building := rule.get("building", {})):
            self.rooms.append(building["rooms"])
            if "door" not in building:
                yield INVALID.at(building.key_place("rooms"), "a building with `rooms` needs a `door` to go in by")
        for prop in rule.get("place", ()):
            yield from self._prop(prop, _IN_PLOT)

    def _prop(self, prop: Table, spots: tuple[str, ...]) -> Iterator[Diagnostic]:
        yield from self._piece(prop, "piece")
        yield from _range_faults(prop, (*_RANGES, "turn"))
        yield from _only_one(prop, ("count", "density", "every"))
        if prop.get("at", spots[0]) not in spots:
            message = f"`at` cannot be `{prop['at']}` {'under `with`' if spots is _BY_PIECE else 'in a plot'}"
            yield INVALID.at(prop.place("at"), message, help=f"Write {listed([f'`{s}`' for s in spots], 'or', 9)}.")
        elif spots is _BY_PIECE:
            for key in filter(prop.__contains__, ("density", "every")):
                yield INVALID.at(prop.key_place(key), f"under `with`, a prop has a `count`, and no `{key}`")
        elif "every" in prop and prop.get("at") not in (*SIDES, "wall", "centre"):
            yield INVALID.at(prop.key_place("every"), "`every` needs a line: `at` a side, `wall` or `centre`")
        for other in prop.get("with", ()):
            yield from self._prop(other, _BY_PIECE)

    def _piece(self, table: Table, key: str) -> Iterator[Diagnostic]:
        if (name := table[key]) not in self._requires:
            advice = suggestion(name, self._requires) if self._requires else f"Add `requires: {{{name}: [TAG]}}`."
            yield UNKNOWN_NAME.at(table.place(key), f"`requires` has no `{name}`", subjects=[name], help=advice)
        elif key != "piece" and "scene" in self._requires[name]:
            yield INVALID.at(table.place(key), f"`{name}` is a scene, so only `place` can use it")


def _only_one(table: Any, keys: tuple[str, ...], advice: str | None = None) -> Iterator[Diagnostic]:
    if len(found := [key for key in table if key in keys]) > 1:
        yield INVALID.at(table.key_place(found[1]), f"`{found[0]}` and `{found[1]}` cannot go together", help=advice)


def _range_faults(holder: Any, keys: Any) -> Iterator[Diagnostic]:
    for key in keys:
        value = holder[key] if isinstance(key, int) else holder.get(key)
        if isinstance(value, list) and value[0] > value[1]:
            yield INVALID.at(holder.place(key), "a range starts with its lower end", help=f"Write `{value[::-1]}`.")


def _requirement_faults(name: str, wanted: Table | Items, place: Place) -> Iterator[Diagnostic]:
    if isinstance(wanted, Items):
        return
    if "scene" in wanted:
        yield from _only_one(wanted, ("scene", "tags", "names", "without"))
        if "size" not in wanted:
            yield INVALID.at(place, f"`{name}` is a scene, so it needs a `size`: the room that it takes")
    elif not (wanted.get("tags") or wanted.get("names")):
        yield INVALID.at(place, f"`{name}` needs `tags`, `names` or a `scene`")
    elif "with" in wanted:
        yield INVALID.at(wanted.key_place("with"), "`with` is for a `scene`")


def _room_faults(grammar: Grammar, rooms: Items) -> Iterator[Diagnostic]:
    names = [grammar.name_of(room) for room in rooms]
    if len(rooms) > _MOST_ROOMS:
        yield INVALID.at(rooms.place(_MOST_ROOMS), f"a building has at most {_MOST_ROOMS} rooms")
    for word in (word for room in rooms if isinstance(room, Table) for word in words(room, "from")):
        if word.text not in names:
            message = f"this building has no room whose rule is `{word.text}`"
            yield UNKNOWN_NAME.at(word.place, message, subjects=[word.text], help=suggestion(word.text, names))
