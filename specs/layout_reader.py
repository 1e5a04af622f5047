"""Reads a layout, and refuses what its schema cannot: unknown names, cycles, and keys that contradict each other."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, TypeVar

from ..project.source import absolute
from ..report.diagnostic import Diagnostic, InputError, Place
from ..report.words import suggestion
from .catalog import Spec
from .document import Span, Table, Word, as_typed, place_of, words
from .layout import (
    UNITS,
    Agents,
    Arrival,
    FlightSpec,
    Layout,
    Node,
    OpeningSpec,
    Pair,
    Placement,
    RoomSpec,
    SlotSpec,
    Spiral,
    Spot,
    Transform,
    ZoneSpec,
)
from .rules import CYCLE, DUPLICATE_NAME, INVALID, UNKNOWN_NAME

SURFACES = ("floor", "wall", "ceiling")
_NODES, _ENDS = ("rooms", "groups", "placements"), ("doors", "points")
_MOST_FAULTS = 50
_NOTHING = Table()
T = TypeVar("T")


def read_layout(spec: Spec) -> Layout:
    table = spec.table
    reader = _Reader(table, spec.root or spec.path.parent)
    nodes = reader.each("rooms", reader.room) | reader.each("groups", reader.group)
    nodes |= reader.each("placements", reader.placement)
    layout = Layout(
        name=spec.name,
        path=spec.path,
        root=reader.root,
        table=table,
        nodes=reader.parents_first(nodes),
        doors=reader.each("doors", lambda *entry: reader.opening(*entry, sill=0, height=None)),
        windows=reader.each("windows", lambda *entry: reader.opening(*entry, sill=0.9, height=1.2)),
        flights=reader.each("ramps", lambda *entry: reader.flight(*entry, is_ramp=True))
        | reader.each("stairs", lambda *entry: reader.flight(*entry, is_ramp=False)),
        points=reader.each("points", reader.spot),
        zones=reader.each("zones", reader.zone),
        open=tuple(map(reader.open_pair, table.get("open", ()))),
        pathways=tuple(reader.pair(entry, "door, point or slot", reader.ends) for entry in table.get("pathways", ())),
        constraints=tuple(map(reader.constraint, table.get("constraints", ()))),
        entry=reader.name(table, "entry", "door or point", reader.names(*_ENDS)),
    )
    for sections in (_NODES, _ENDS, ("ramps", "stairs")):
        reader.faults += _namesakes(table, sections)
    if reader.faults:
        raise InputError(*sorted(reader.faults[:_MOST_FAULTS], key=lambda fault: fault.line or 0))
    return layout


def _namesakes(table: Table, sections: tuple[str, ...]) -> Iterator[Diagnostic]:
    seen: dict[str, str] = {}
    for section in sections:
        for name in table.get(section, ()):
            if seen.setdefault(name, section) != section:
                message = f"`{name}` is in both `{seen[name]}` and `{section}`, so a reference could mean either"
                yield DUPLICATE_NAME.at(table[section].key_place(name), message, subjects=[name], help="Rename one.")


def _floats(values: Any) -> Any:
    return None if values is None else tuple(map(float, values))


def _polygon(points: Any) -> Any:
    return None if points is None else tuple(map(_floats, points))


def _agents(table: Table) -> Agents:
    return frozenset(word.text for word in words(table, "agents")) if "agents" in table else None


class _Reader:
    """Collects faults and goes on, so that one run reports them all."""

    def __init__(self, table: Table, root: Path) -> None:
        self.table, self.root = table, root
        self.faults: list[Diagnostic] = []
        self.rooms, self.zones, self.placements = map(self.names, ("rooms", "zones", "placements"))
        self.nodes, self.movables = self.names(*_NODES), self.names("groups", "placements")
        self.anchors = self.placements | {*SURFACES}
        slots = {f"{name}.{s}" for name, entry in table.get("placements", {}).items() for s in entry.get("slots", ())}
        self.ends = self.names(*_ENDS) | slots

    def names(self, *sections: str) -> set[str]:
        return {name for section in sections for name in self.table.get(section, ())}

    def each(self, section: str, read: Callable[[str, Span, Table], T], holder: Table | None = None) -> dict[str, T]:
        entries = (self.table if holder is None else holder).get(section, _NOTHING)
        return {name: read(name, entries.spans[name][0], entries[name] or _NOTHING) for name in sorted(entries)}

    def known(self, word: Word, noun: str, names: Collection[str]) -> str:
        if word.text not in names and len(self.faults) < _MOST_FAULTS:
            message, advice = f"no {noun} is named `{word.text}`", suggestion(word.text, names)
            self.faults.append(UNKNOWN_NAME.at(word.place, message, subjects=[word.text], help=advice))
        return word.text

    def name(self, table: Table, key: str, noun: str, names: Collection[str]) -> Any:
        return self.known(Word(as_typed(table[key]), table.spans[key][1]), noun, names) if key in table else None

    def refuse(self, place: Place, message: str, advice: str | None = None) -> None:
        self.faults.append(INVALID.at(place, message, help=advice))

    def exclusive(self, table: Table, key: str, *others: str) -> None:
        for other in (other for other in others if key in table and other in table):
            self.refuse(table.key_place(other), f"`{other}` cannot stand beside `{key}`", "Keep one of the two.")

    def transform(self, table: Table) -> Transform:
        scale, rotation, matrix = table.get("scale", 1), _floats(table.get("rotation")), _floats(table.get("matrix"))
        if rotation or matrix:
            self.exclusive(table, "matrix", "position", "yaw", "rotation", "scale")
            self.exclusive(table, "rotation", "yaw")
        if rotation and max(map(abs, rotation)) < 1e-9:
            self.refuse(table.place("rotation"), "`rotation` is all zeros", "No rotation is [0, 0, 0, 1].")
        if matrix and matrix[3::4] != (0, 0, 0, 1):
            advice = "Write it column by column, with the translation as numbers 13 to 15."
            self.refuse(table.place("matrix"), "the last row of `matrix` must be 0, 0, 0, 1", advice)
        position, scale = table.get("position", (0, 0, 0)), scale if isinstance(scale, list) else (scale,) * 3
        return Transform(_floats(position), float(table.get("yaw", 0)), rotation, _floats(scale), matrix)

    def node(self, name: str, span: Span, table: Table) -> tuple[Any, ...]:
        parent = self.name(table, "parent", "room, group or placement", self.nodes)
        zone = self.name(table, "zone", "zone", self.zones)
        return name, span, table, parent, self.transform(table), zone, table.get("fixed", False)

    def group(self, name: str, span: Span, table: Table) -> Node:
        return Node(*self.node(name, span, table))

    def room(self, name: str, span: Span, table: Table) -> Node:
        floor, height = _polygon(table["floor"]), float(table.get("height", 2.6))
        return RoomSpec(*self.node(name, span, table), floor=floor, height=height, agents=_agents(table))

    def placement(self, name: str, span: Span, table: Table) -> Node:
        if "size" not in table and "asset" not in table:
            self.refuse(place_of(span), f"`{name}` needs a `size` or an `asset`", "With no body, it goes in `groups`.")
        if "units" in table and "asset" not in table:
            self.refuse(table.key_place("units"), "`units` is for an `asset`: `size` is always in metres")
        slots = self.each("slots", lambda slot, *entry: self.slot(f"{name}.{slot}", *entry), table)
        return Placement(
            *self.node(name, span, table),
            size=_floats(table.get("size")),
            asset=absolute(self.root, as_typed(table["asset"]).replace("\\", "/")) if "asset" in table else None,
            unit=UNITS[table.get("units", "m")],
            solid=table.get("solid", True),
            overlaps=tuple(self.known(word, "placement or group", self.movables) for word in words(table, "overlaps")),
            embed=float(table.get("embed", 0)),
            anchors=tuple(self.known(word, "surface or placement", self.anchors) for word in words(table, "anchor")),
            slots=tuple(slots.values()),
        )

    def slot(self, name: str, span: Span, table: Table) -> SlotSpec:
        self.exclusive(table, "area", "foot", "tolerance")
        if "foot" not in table and "area" not in table:
            self.refuse(place_of(span), f"`{name}` needs a `foot` or an `area`")
        if "reach" in table and "touch" not in table:
            self.refuse(table.key_place("reach"), "`reach` needs a `touch` point to reach for")
        foot, touch, area = _floats(table.get("foot")), _floats(table.get("touch")), _polygon(table.get("area"))
        stance = foot, float(table.get("tolerance", 0)), area, table.get("side"), table.get("facing")
        return SlotSpec(
            name, span, table, *stance, touch, table.get("reach"), table.get("required", True), _agents(table)
        )

    def opening(self, name: str, span: Span, table: Table, sill: float, height: float | None) -> OpeningSpec:
        where = self.name(table, "room", "room", self.rooms), _floats(table["from"]), _floats(table["to"])
        size = table.get("sill", sill), table.get("height", height), table.get("clearance", 0)
        leaf = table.get("swing", "none"), table.get("hinge", "from")
        return OpeningSpec(name, span, table, *where, *size, *leaf, _agents(table))

    def spot(self, name: str, span: Span, table: Table) -> Spot:
        return Spot(name, span, table, self.name(table, "room", "room", self.rooms), _floats(table["at"]))

    def flight(self, name: str, span: Span, table: Table, is_ramp: bool) -> FlightSpec:
        start, to = self.spot(name, table.spans["from"][0], table["from"]), table["to"]
        end = Arrival(name, table.spans["to"][0], to, self.name(to, "room", "room", self.rooms), _floats(to.get("at")))
        self.exclusive(table, "spiral", "via")
        if "winders" in table and "via" not in table:
            self.refuse(table.key_place("winders"), "`winders` needs `via`, the corners that they go round")
        spiral = None
        if given := table.get("spiral"):
            spiral = Spiral(_floats(given["centre"]), given["direction"] == "clockwise", given.get("angle"))
        if end.at is None and not (spiral and spiral.angle):
            self.refuse(
                end.place, f"the `to` of `{name}` needs an `at`", "Only a `spiral` with an `angle` does without."
            )
        size = table["width"], table.get("well"), table.get("steps")
        turns = _polygon(table.get("via", ())), table.get("winders"), spiral
        return FlightSpec(name, span, table, is_ramp, start, end, *size, *turns, _agents(table))

    def zone(self, name: str, span: Span, table: Table) -> ZoneSpec:
        room = self.name(table, "room", "room", self.rooms)
        return ZoneSpec(name, span, table, room, _polygon(table["area"]), table.get("clear", False))

    def open_pair(self, entry: Any) -> Pair:
        first, second = (self.known(Word(as_typed(entry[n]), entry.spans[n]), "room", self.rooms) for n in (0, 1))
        return Pair(entry.spans[0], first, second)

    def pair(self, table: Table, noun: str, names: Collection[str]) -> Pair:
        first, second = (self.name(table, key, noun, names) for key in ("from", "to"))
        return Pair(table.spans["from"][0], first, second, _agents(table), *map(table.get, ("min", "max", "facing")))

    def constraint(self, table: Table) -> Pair:
        pair = self.pair(table, "placement", self.placements)
        if (pair.least, pair.most, pair.facing) == (None, None, None):
            self.refuse(pair.place, "a constraint needs `min`, `max` or `facing`")
        elif pair.first == pair.second:
            self.refuse(pair.place, "a constraint is between two different placements")
        elif pair.most is not None and (pair.least or 0) > pair.most:
            self.refuse(table.place("min"), "`min` is more than `max`")
        return pair

    def parents_first(self, nodes: dict[str, Node]) -> dict[str, Node]:
        ordered: dict[str, Node] = {}
        for name in nodes:
            chain: dict[str, Node] = {}
            while name in nodes and name not in ordered and name not in chain:
                chain[name] = nodes[name]
                name = nodes[name].parent or ""
            if name in chain:
                circle = [*list(chain)[list(chain).index(name) :][:10], name]
                message = f"`parent` goes round in a circle: {' → '.join(circle)}"
                self.faults.append(CYCLE.at(chain[name].table.place("parent"), message, subjects=circle[:-1]))
            ordered.update(reversed(chain.items()))
        return ordered
