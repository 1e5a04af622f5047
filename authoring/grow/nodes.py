"""A grown site as MIR nodes."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ...checkers.run import Run
from ...geometry.color import from_srgb
from ...geometry.transforms import inverse, transform, yawed
from ...mir.model import Name, Node, Quantity, is_id
from ...project.source import relative
from ...specs.document import Table, as_typed
from ...specs.grammar import Grammar
from ...specs.rules import INVALID
from .pieces import Placed, scene_path
from .plots import Plot
from .site import Site, Thing, edges_of, floor_of

ROOT, ENTRY, FLOOR, EDGES = "grown", "grown_entry", "grown_floor", "grown_edges"
_LIFT = 0.01
_ORIGIN = Plot(0, 0, 0, 0)
Units = dict[str, list[Node]]  # Each is kept or replaced whole, and has the id of its first node.


def units_of(run: Run, grammar: Grammar, site: Site, folder: Path, models: Mapping[str, Path]) -> Units:
    """`models` are the pieces' files, by name. Raises `InputError`."""
    writer, table = _Writer(folder, models), grammar.table
    units = {thing.id: list(writer.thing(thing)) for thing in site.things.values()}
    units |= {node.id: [node] for node in writer.paints.values()}
    units |= {nodes[0].id: nodes for nodes in _frame(grammar, site)}
    assert site.entry
    spot, hero = site.entry
    placements = [(id, stated, {}, table["scenes"].key_place(id)) for id, stated in table.get("scenes", {}).items()]
    if hero:
        placements.append((hero["id"], hero, _pose(_ORIGIN, spot, 0), hero.place("id")))
    for id, stated, pose, place in placements:
        if not is_id(id) or id in units or id.startswith(f"{ROOT}_"):
            advice = "An id has letters, digits and `_`, and no other node has it."
            raise INVALID.error(place, f"`{id}` cannot be the id of a placement", help=advice)
        attrs = _instance(folder, scene_path(run, grammar, stated), stated.get("with", {}))
        units[id] = [Node(id, "scene.instance", attrs=attrs | pose)]
    return units


def _frame(grammar: Grammar, site: Site) -> Iterator[list[Node]]:
    """What every grown scene has."""
    table, plot, agent = grammar.table, site.plot, site.agent
    budget = {
        name: Quantity(as_typed(value).replace(" ", "").replace(",", ""))
        for name, value in table.get("budget", {}).items()
    }
    yield [Node(ROOT, "group", attrs={"join": True}, budget=budget)]
    assert site.entry
    yield [Node(ENTRY, "group", attrs={"parent": Name(ROOT)} | _pose(_ORIGIN, site.entry[0], 0))]
    solids = {FLOOR: floor_of(plot)} | ({EDGES: edges_of(plot, agent)} if table.get("sealed", True) else {})
    for id, volumes in solids.items():
        blocks = (_block(f"{id}_{number}", id, _ORIGIN, *volume) for number, volume in enumerate(volumes, 1))
        yield [Node(id, "group", attrs={"parent": Name(ROOT)}), *(node for block in blocks for node in block)]
    if "soundscape" in table:
        yield [Node(f"{ROOT}_sound", "sound.scape", attrs={"soundscape": as_typed(table["soundscape"])})]


class _Writer:
    def __init__(self, folder: Path, models: Mapping[str, Path]) -> None:
        self._folder, self._assets = folder, {name: relative(folder, path) for name, path in models.items()}
        self.paints: dict[str, Node] = {}

    def thing(self, thing: Thing) -> Iterator[Node]:
        if thing.kind == "prop":
            yield from self._prop(thing, thing.parts[0])
            return
        id, frame = thing.id, thing.plot
        yield Node(id, "group", attrs={"parent": Name(ROOT)} | _pose(_ORIGIN, frame, 0))
        for number, part in enumerate(thing.parts, 1):
            yield self._piece(f"{id}_part{number}", id, frame, part)
        if ways := tuple(Name(f"{id}_part{thing.parts.index(part) + 1}") for part in thing.meshed):
            yield Node(f"{id}_ways", "logic.collider", attrs={"node": ways})
        for number, block in enumerate(thing.blocks, 1):
            yield from _block(f"{id}_block{number}", id, frame, block, 0, thing.height)
        for number, (colour, plot) in enumerate(thing.painted, 1):
            attrs = {"size": _rounded(plot.width, plot.depth), "material": self._paint(colour), "parent": Name(id)}
            yield Node(f"{id}_plane{number}", "shape.plane", attrs=attrs | _pose(frame, plot, 0))
        for number, (kind, x, z) in enumerate(thing.goals, 1):
            attrs = {"parent": Name(id)} | _pose(frame, Plot(x, z, 0, 0, frame.yaw), 0)
            yield Node(f"{id}_{kind}{number}", "group", attrs=attrs)

    def _prop(self, thing: Thing, placed: Placed) -> Iterator[Node]:
        piece, id = placed.piece, thing.id
        if piece.bounds[1][1] < _LIFT:  # A plane on the ground would flicker.
            placed = placed._replace(y=placed.y + _LIFT)
        yield self._piece(id, ROOT, _ORIGIN, placed)
        to_model = inverse(yawed(piece.origin, piece.turn, (piece.scale,) * 3))
        assert to_model
        if thing.boxed and piece.solid:
            low, high = transform(piece.solid, to_model)
            size = _rounded(*(b - a for a, b in zip(low, high, strict=True)))
            offset = _rounded(*((a + b) / 2 for a, b in zip(low, high, strict=True)))
            yield Node(f"{id}_solid", "logic.collider", attrs={"node": Name(id), "size": size, "offset": offset})
        for kind, x, z in thing.goals:
            u, v = placed.plot.local(x, z)
            point = u / placed.rise, -placed.y / placed.rise, v / placed.rise
            position = _rounded(*transform((point, point), to_model)[0])
            yield Node(f"{id}_{kind}1", "group", attrs={"parent": Name(id), "position": position})

    def _piece(self, id: str, parent: str, frame: Plot, placed: Placed) -> Node:
        piece, (across, up, along) = placed.piece, placed.stretch
        u, y, v = piece.origin
        pose = _pose(frame, placed.plot.part(u * across, v * along, 0, 0).turned(piece.turn), placed.y + y * up)
        stretch = (along, up, across) if piece.turn % 180 else (across, up, along)
        scale = _rounded(*(piece.scale * factor for factor in stretch))
        if scale != (1, 1, 1):
            pose["scale"] = scale if len(set(scale)) > 1 else scale[0]
        pose["parent"] = Name(parent)
        if piece.scene:
            return Node(id, "scene.instance", attrs=_instance(self._folder, piece.scene, piece.arguments) | pose)
        return Node(id, "mesh.static", attrs={"asset": self._assets[piece.name]} | pose)

    def _paint(self, colour: str) -> Name:
        if colour not in self.paints:
            linear = _rounded(*from_srgb([channel / 255 for channel in bytes.fromhex(colour[1:])]).tolist())
            self.paints[colour] = Node(f"paint_{colour[1:]}", "material.pbr", attrs={"color": linear, "roughness": 1})
        return Name(self.paints[colour].id)


def _block(id: str, parent: str, frame: Plot, plot: Plot, low: float, high: float) -> Iterator[Node]:
    """An invisible solid."""
    yield Node(id, "group", attrs={"parent": Name(parent)} | _pose(frame, plot, (low + high) / 2))
    size = _rounded(plot.width, high - low, plot.depth)
    yield Node(f"{id}_solid", "logic.collider", attrs={"node": Name(id), "size": size})


def _instance(folder: Path, scene: Path, arguments: Table | Mapping[str, Any]) -> dict[str, Any]:
    def value(given: Any) -> Any:
        if isinstance(given, list):
            return tuple(map(value, given))
        if isinstance(given, str):
            return Name(given) if is_id(given) else str(given)
        return given if isinstance(given, bool) else float(given)

    chosen = {"with": {key: value(given) for key, given in arguments.items()}} if arguments else {}
    return {"scene": relative(folder, scene)} | chosen


def _pose(frame: Plot, plot: Plot, y: float) -> dict[str, Any]:
    u, v = frame.local(plot.x, plot.z)
    position, yaw = _rounded(u, y, v), round((plot.yaw - frame.yaw) % 360)
    return ({"position": position} if any(position) else {}) | ({"yaw": yaw} if yaw else {})


def _rounded(*numbers: float) -> tuple[float, ...]:
    """To a tenth of a millimetre, at which no seam shows. Adding zero turns -0 into 0."""
    return tuple(round(number, 4) + 0.0 for number in numbers)
