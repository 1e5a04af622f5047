"""Joins a scene and the scenes that it places into one module, which has no placements and no parameters."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ..report.diagnostic import InputError, Place
from ..report.words import suggestion
from .check import check
from .model import Module, Name, Namespace, Node, Origin, Section, Value, shortened
from .ops import OPS, attr
from .order import declared, names_in, rebased, references
from .parameters import FORMS, LIMITS, SEPARATOR, kind_of, parameters_of, substituted
from .printer import value_text
from .rules import BAD_VALUE, EXCLUSIVE, TOO_LARGE, UNKNOWN_ID, UNKNOWN_KEY

MOST_PLACED_NODES = 250_000
_PLACEMENT_KEYS = ("scene", "with", "files")
_DEVICES = ("logic.input", "logic.axis")

# From the files that are being placed, outermost first, and a placement in the last, to the file that it places.
Loader = Callable[[tuple[Path, ...], Module, Node], tuple[Path, Module]]


def joined(module: Module, path: Path, load: Loader) -> Module:
    """Its own nodes come first, and then each placed scene's. Raises `InputError`."""
    joiner = _Joiner(path, load)
    joiner.count((path,), module)
    whole = replace(module, nodes=joiner.nodes, origins=joiner.origins, locator=joiner.place)
    pending = [_Placing((path,), module, "", None)]
    for each in pending:
        pending += joiner.add(each)
    joiner.follow_aliases()
    joiner.check_chosen_nodes()
    if faults := check(whole):
        raise InputError(*faults)
    return whole


def is_shared(node: Node) -> bool:
    """Inputs, and variables that are not one scene's, belong to the game. They keep their ids wherever they are."""
    return node.op in _DEVICES or (node.op == "logic.var" and attr(node, "scope") != "scene")


class _Placing(NamedTuple):
    paths: tuple[Path, ...]  # Outermost first, and its own last.
    module: Module
    prefix: str
    placement: Node | None  # With the ids of the whole, except in `with`.


class _Joiner:
    def __init__(self, path: Path, load: Loader) -> None:
        self.nodes: dict[str, Node] = {}
        self.origins: dict[str, Origin] = {}
        self._folder, self._load = path.parent, load
        self._counts: dict[Path, int] = {}
        self._rebased: dict[Path, Module] = {}
        self._settings: set[str] = set()
        self._aliases: dict[str, str] = {}
        self._placements: dict[str, Origin] = {}  # Of the outermost that each node has become.
        self._chosen_at: dict[tuple[str, str, str], Origin] = {}  # The placement that gave an attribute its value.
        self._choosers: dict[str, dict[str, Origin]] = {}  # By prefix and parameter.
        self._chosen_nodes: list[tuple[Origin, Name]] = []  # Each as its placement wrote it.

    def count(self, paths: tuple[Path, ...], module: Module) -> int:
        """Of the nodes that it places. Each file is counted once, so that too many are refused before any is made."""
        total = 0
        for node in (node for node in module.nodes.values() if node.op == "scene.instance"):
            if type(node.attrs["scene"]) is not str:
                message, advice = f"`scene` of {node.id} cannot be a parameter", "Write the path in quotes."
                raise BAD_VALUE.error(module.place(node.id, "attrs", "scene"), message, help=advice)
            path, inner = self._load(paths, module, node)
            if path not in self._counts:
                self._counts[path] = len(inner.nodes) + self.count((*paths, path), inner)
            if (total := total + self._counts[path]) > MOST_PLACED_NODES:
                message = f"with `{node.id}`, {module.name} places over {MOST_PLACED_NODES:,} nodes"
                advice = "Place what has no behaviour as the `asset` of a `mesh.static`, which shares its nodes."
                raise TOO_LARGE.error(module.place(node.id), message, subjects=[node.id], help=advice)
        return total

    def place(self, id: str, section: str | None, key: str | None) -> Place | None:
        if chooser := self._chosen_at.get((id, section or "", key or "")):
            return chooser.place("attrs", "with" if "with" in chooser.node.attrs else "files")
        origin, placement = self.origins.get(id), self._placements.get(id)
        stated: Any = section
        if placement and (key in getattr(placement.node, section) if section and key else section is None):
            return placement.place(stated, key)
        return origin and origin.place(stated, key)

    def add(self, placing: _Placing) -> list[_Placing]:
        """Adds one file's nodes, and gives the placements among them."""
        path, prefix = placing.paths[-1], placing.prefix
        if path not in self._rebased:
            self._rebased[path] = rebased(placing.module, path.parent, self._folder)
        nodes, root = self._rebased[path].nodes, _root_of(placing.module)
        names, replaced = self._namespace(placing, nodes, root)
        inner, settings = [], set[str]()
        has_rig = any(node.op == "logic.camera" for node in nodes.values())  # It moves its camera in the world.
        for stated in nodes.values():
            gives = OPS[stated.op].gives
            if stated.id in replaced or gives in ("parameter", "root") or stated.op in self._settings:
                continue
            if gives == "setting":
                settings.add(stated.op)
            node, origin = _renamed(stated, names), Origin(placing.module, path, stated.id, names)
            if placing.placement:
                if stated.id == root:
                    _refuse_overrides(node, placing.placement, self._placements[node.id], placing.module.name)
                is_loose = root is not None or (has_rig and node.op == "camera")
                node = _placed(node, placing.placement, is_root=stated.id == root, is_loose=is_loose)
            if node.op == "scene.instance":
                file, module = self._load(placing.paths, placing.module, origin.node)
                inner.append(_Placing((*placing.paths, file), module, f"{prefix}{stated.id}{SEPARATOR}", node))
                self._placements.setdefault(node.id, origin)
                self._choosers[inner[-1].prefix] = {"": origin}
                node = Node(node.id, "group", attrs=_standing(node), budget=node.budget)
            self._keep(node, origin, replaces=bool(placing.placement and stated.id == root))
            self._blame(node.id, stated, self._choosers.get(prefix, {}))
        self._settings |= settings
        return inner

    def follow_aliases(self) -> None:
        """A node may have named a placed one before it was known which id that would get."""
        for id in self._aliases:
            seen = {id}
            while (other := self._aliases[id]) in self._aliases and other not in seen:
                seen.add(other)
                self._aliases[id] = self._aliases[other]
        for id, node in self.nodes.items():
            if found := {each: Name(self._aliases[each]) for each in references(node) if each in self._aliases}:
                self.nodes[id] = _referring(node, found)

    def check_chosen_nodes(self) -> None:
        """One that only behaviour names is in no attribute, where the check of the whole would find it."""
        for origin, name in self._chosen_nodes:
            if origin.names.id_of(name) not in self.nodes:
                message = f"`with` of {origin.id} names `{shortened(name)}`, and no node has that id"
                advice = suggestion(name, origin.names.ids if origin.names.prefix else self.nodes)
                raise UNKNOWN_ID.error(origin.place("attrs", "with"), message, subjects=[origin.id], help=advice)

    def _namespace(self, placing: _Placing, nodes: Mapping[str, Node], root: str | None) -> tuple[Namespace, set[str]]:
        """And the stand-ins that chosen nodes have replaced."""
        parameters, placement = parameters_of(nodes), placing.placement
        ids = {id: id if is_shared(node) else placing.prefix + id for id, node in nodes.items() if id not in parameters}
        if placement and root:
            ids[root] = placement.id
        chosen = self._choices(placing, parameters) if placement else {}
        stand_ins = {id: str(node.attrs["node"]) for id, node in parameters.items() if "node" in node.attrs}
        replaced = {stand_ins[id]: str(chosen[id]) for id in stand_ins if id in chosen}
        ids |= replaced
        ids |= {id: ids.get(stand_in, placing.prefix + stand_in) for id, stand_in in stand_ins.items()}
        self._aliases |= {placing.prefix + id: other for id, other in ids.items() if placing.prefix + id != other}
        values = {
            id: chosen.get(id, node.attrs.get("value", node.attrs.get("path")))
            for id, node in parameters.items()
            if id not in stand_ins
        }
        whole = frozenset(id for id in values if attr(parameters[id], "whole"))
        outer = self._choosers[placing.prefix][""] if placement else None
        outermost = (outer.names.placement or outer.id) if outer else ""
        return Namespace(placing.prefix, ids, values, whole, outermost, self._aliases), set(replaced)

    def _choices(self, placing: _Placing, parameters: Mapping[str, Node]) -> dict[str, Value]:
        assert placing.placement
        choosers = self._choosers[placing.prefix]
        origin, chosen = choosers[""], dict[str, Value]()
        outer = self._choosers.get(origin.names.prefix, {})
        for key in ("with", "files"):
            for id, stated in placing.placement.attrs.get(key, {}).items():
                value = origin.names.id_of(stated) if _takes_node(parameters.get(id), stated) else stated
                value = _in_values(value, origin.names)
                if fault := _choice_fault(placing.module, parameters, key, id, value):
                    rule, predicate, advice = fault
                    message = f"`{shortened(id)}` in `{key}` of {origin.id} {predicate}"
                    raise rule.error(origin.place("attrs", key), message, subjects=[origin.id], help=advice)
                if _takes_node(parameters.get(id), stated):
                    self._chosen_nodes.append((origin, stated))
                passed_on = next((outer[name] for name in names_in(stated) if name in outer), None)
                chosen[id], choosers[id] = value, passed_on or origin
        return chosen

    def _keep(self, node: Node, origin: Origin, replaces: bool) -> None:
        """A root `replaces` the group that has stood for its placement."""
        if replaces or (first := self.nodes.get(node.id)) is None:
            self.nodes[node.id], self.origins[node.id] = node, origin
            return
        is_twin = is_shared(node) and is_shared(first)
        if is_twin and _meaning(first) == _meaning(node):
            return
        other = self.origins[node.id].module.name
        if is_twin:
            message = f"`{node.id}` is the whole game's, and {other} declares it differently"
            advice = "Declare it alike in both, or rename one. To start an actor's own differently, assign it."
        else:
            message = f"`{origin.id}` is placed as `{node.id}`, and a node of {other} has that id"
            advice = "Rename one of them, or the placement."
        raise EXCLUSIVE.error(origin.place(), message, subjects=[node.id], help=advice)

    def _blame(self, id: str, stated: Node, choosers: Mapping[str, Origin]) -> None:
        if len(choosers) > 1:
            for key, value in stated.attrs.items():
                if chooser := next((choosers[name] for name in names_in(value) if name in choosers), None):
                    self._chosen_at[id, "attrs", key] = chooser


def _root_of(module: Module) -> str | None:
    roots = [node for node in module.nodes.values() if node.op == "scene.root"]
    if not roots:
        return None
    root = module.nodes.get(roots[0].attrs["node"])
    if roots[1:]:
        message = f"`{roots[1].id}` is a second `scene.root`, after `{roots[0].id}`"
        raise EXCLUSIVE.error(module.place(roots[1].id), message, subjects=[roots[1].id], help="Keep one of them.")
    if root is None or root.op == "scene.parameter" or "parent" in root.attrs:
        message = f"`node` of {roots[0].id} must be one of this file's own nodes, with no parent"
        raise BAD_VALUE.error(module.place(roots[0].id, "attrs", "node"), message, subjects=[roots[0].id])
    return root.id


def _takes_node(parameter: Node | None, value: Value) -> bool:
    return parameter is not None and "node" in parameter.attrs and type(value) is Name


def _in_values(value: Any, names: Namespace) -> Value:
    return substituted(Node("", "", attrs={"": value}), names.values).attrs[""]


def _choice_fault(module: Module, parameters: Mapping[str, Node], key: str, id: str, value: Value) -> Any:
    if id not in parameters:
        advice = suggestion(id, parameters) if parameters else "Declare it there, as a `scene.parameter`."
        return UNKNOWN_KEY, f"is no parameter of {module.name}", advice
    form = next(form for form in FORMS if form in parameters[id].attrs)
    if (form == "path") != (key == "files"):
        return BAD_VALUE, f"has a `{form}` in {module.name}", f"Move it to `{'with' if key == 'files' else 'files'}`."
    if form == "node" and type(value) is not Name:
        return BAD_VALUE, f"must be the id of a node, not `{shortened(value_text(value))}`", None
    if form == "value" and not (kind := kind_of(parameters[id])).fits(value):
        return BAD_VALUE, f"must be {kind.noun}, not `{shortened(value_text(value))}`", None
    return None


def _renamed(node: Node, names: Namespace) -> Node:
    """With the ids of the whole, and its parameters' values. A placement's choices are read where they are used."""
    mentioned = {id: names.id_of(id) for id in references(node)}
    choices = {key: node.attrs[key] for key in ("with", "files") if node.op == "scene.instance" and key in node.attrs}
    made = _referring(substituted(node, names.values) if names.values else node, mentioned)
    return made._replace(id=names.ids[node.id], attrs={**made.attrs, **choices})


def _referring(node: Node, ids: Mapping[str, Name]) -> Node:
    """With these other ids, in its inputs and in the attributes that name nodes."""
    known = declared(node.op, "attrs")
    referring = {key: value for key, value in node.attrs.items() if known[key].kind.refers_to}
    made = substituted(node._replace(attrs=referring), ids)
    return made._replace(attrs={**node.attrs, **made.attrs})


def _standing(placement: Node) -> dict[str, Any]:
    return {key: value for key, value in placement.attrs.items() if key not in _PLACEMENT_KEYS}


def _refuse_overrides(root: Node, placement: Node, origin: Origin, file: str) -> None:
    restated: dict[Section, set[str]] = {
        "attrs": root.attrs.keys() & placement.attrs.keys() & set(LIMITS),
        "budget": root.budget.keys() & placement.budget.keys(),
    }
    for section, keys in restated.items():
        if keys:
            message = f"{origin.id} states `{min(keys)}`, and so does the root of {file}"
            advice = "A placement cannot ease a scene's own rules. State it on a `group` around the placement."
            raise EXCLUSIVE.error(origin.place(section, min(keys)), message, subjects=[origin.id], help=advice)


def _placed(node: Node, placement: Node, is_root: bool, is_loose: bool) -> Node:
    """A root stands as the placement says. What has no parent stands in the placement, unless it `is_loose`.

    Its provenance stays behind, since that is checked in its own file.
    """
    known = OPS[node.op].attrs
    if is_root:
        standing = _standing(placement)
        ousted = {other for key in standing if key in known for other in known[key].excludes}
        ousted |= {key for key in known if not standing.keys().isdisjoint(known[key].excludes)}
        attrs = {key: value for key, value in node.attrs.items() if key not in ousted}
        return Node(node.id, node.op, node.inputs, attrs | standing, {**node.budget, **placement.budget})
    if not is_loose and OPS[node.op].gives == "place" and "parent" in known and "parent" not in node.attrs:
        return Node(node.id, node.op, node.inputs, {**node.attrs, "parent": Name(placement.id)}, node.budget)
    return Node(node.id, node.op, node.inputs, node.attrs, node.budget)


def _meaning(node: Node) -> tuple[str, dict[str, Any]]:
    """A default that is stated means the same as one that is not."""
    stated = {key: attr(node, key) for key in OPS[node.op].attrs}
    return node.op, {key: value for key, value in stated.items() if value}
