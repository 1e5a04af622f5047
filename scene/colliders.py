"""Resolves a scene's colliders and characters: their triangles, their shapes and their agents."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, cast

import numpy as np

from ..assets import colliders
from ..assets.arrays import Array
from ..assets.decoded.triangles import Shapes
from ..assets.model import Draw
from ..assets.reading import Reading
from ..geometry.matrices import square
from ..mir.model import Module, Node
from ..mir.ops import attr, ids_in
from ..project.root import project_around
from ..report.diagnostic import InputError
from ..report.words import listed
from ..specs import layout_rules
from ..specs.catalog import Catalog
from ..specs.layout_rules import Agent
from .collision import Collision, Shape
from .hierarchy import unit_of
from .level.scenery import Scenery
from .level.solids import Solids
from .model import Drawn, Scene, corners_of
from .rules import INVALID

if TYPE_CHECKING:
    from ..assets.library import Library

_SIZES = {"mesh": (), "box": ("size",), "sphere": ("radius",)} | dict.fromkeys(
    ("capsule", "cylinder"), ("radius", "height")
)
_SIDES = 16  # Of a round solid. A character is tried against every triangle near it.


def rest_frame(scene: Scene, id: str) -> tuple[Array, Array]:
    """A node's matrix in the world as the scene starts, without its scale, and that scale."""
    matrix = square([scene.slots[scene.slot_of[id]].world])[0]
    scale = np.linalg.norm(matrix[:3, :3], axis=0)
    if abs(np.linalg.det(matrix)) <= 1e-9 * scale.prod():
        raise _invalid(scene.module, scene.module.nodes[id], None, "collides, so it cannot be scaled to nothing")
    return matrix / np.append(scale, 1), scale


def placed(matrix: Array, points: Array) -> Array:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def with_collision(reading: Reading, scene: Scene) -> Scene:
    """Raises `InputError`."""
    module = scene.module
    stated, characters = _by_node(module, "logic.collider"), _by_node(module, "logic.character")
    loose = _by_node(module, "logic.rigid_body")
    for id in sorted(characters.keys() & (stated.keys() | loose.keys())):
        other = stated.get(id) or loose[id]
        advice = "A character has the body of its agent. Put a trigger on a node below it."
        raise _invalid(module, other, "node", f"is on `{id}`, which is a character", advice)
    read = {node.id: _agent(reading, module, node) for node in characters.values()}
    agents = {id: read[node.id] for id, node in characters.items()}
    triggers = frozenset(id for id, node in stated.items() if attr(node, "kind") == "trigger")
    covers = _covers(scene, stated, {*characters, *triggers}, set(loose))
    draws: dict[str, list[Drawn]] = {}
    covered: dict[str | None, list[Drawn]] = {}
    for each in scene.drawn:
        draws.setdefault(each.node, []).append(each)
        covered.setdefault(covers[each.node], []).append(each)

    shapes = {id: _cylinder(agent) for id, agent in agents.items()}
    for id, node in stated.items():
        if (kind := _kind(module, node)) != "mesh" and attr(node, "kind") != "none":
            shapes[id] = _shape(scene, id, node, kind, covered.get(id, []))
    primitives = shapes.keys() - triggers - characters.keys()
    meshed = {id for id, node in stated.items() if attr(node, "kind") == "solid"} - primitives
    meshed |= loose.keys() - stated.keys()
    if any(node.op == "logic.collider" and "node" not in node.attrs for node in module.nodes.values()):
        meshed.add("")
    for id in (id for id in loose if id in meshed and id in covered):
        shapes[id] = _shape(scene, id, Node(loose[id].id, "logic.collider"), "box", covered[id])

    parts: list[tuple[str, Array]] = []
    for id in scene.slot_of:
        if id in primitives:
            parts.append((id, placed(rest_frame(scene, id)[0], _triangles(shapes[id]))))
        elif covers[id] in meshed:
            parts += [(id, body) for body in _own_bodies(reading, scene, id, draws.get(id, [])) if len(body)]
    owning = {covers[id] for id, _ in parts}
    for id in (id for id in stated if id in meshed and id not in owning):
        advice = "Name a node that draws something, or give the collider a `shape` and a size."
        raise _invalid(module, stated[id], "node", f"is on `{id}`, which has no triangles", advice)
    has_solids = bool((meshed | primitives) - loose.keys())
    collision = Collision(characters, agents, triggers, frozenset(loose), shapes, _joined(parts), has_solids)
    return replace(scene, collision=collision)


def _by_node(module: Module, op: str) -> dict[str, Node]:
    found: dict[str, Node] = {}
    for node in (node for node in module.nodes.values() if node.op == op):
        for id in ids_in(node, "node"):
            if (first := found.setdefault(id, node)) is not node:
                raise _invalid(module, node, "node", f"is a second `{op}` of `{id}`, after `{first.id}`")
    return found


def _covers(scene: Scene, stated: Mapping[str, Node], passable: set[str], loose: set[str]) -> dict[str, str | None]:
    """For each scene node, the node whose collider covers it. The whole scene's is "", and stops at a template."""
    module, covers, around = scene.module, dict[str, str | None](), dict[str, str | None]()
    apart = {node.attrs["node"] for node in module.nodes.values() if node.op == "logic.template"}
    for node in module.nodes.values():
        if node.op == "logic.body" and attr(node, "kind") in ("mover", "trigger"):
            apart.update(ids_in(node, "node"))
    for id in scene.slot_of:
        parent = module.nodes[id].attrs.get("parent")
        outer = around.get(parent or "")
        if outer and id in stated and attr(stated[id], "kind") == "solid":
            predicate = f"makes `{id}` solid inside `{outer}`, which is a character or a trigger"
            raise _invalid(module, stated[id], "node", predicate, f"Move `{id}` out of `{outer}`.")
        around[id] = id if id in passable else outer
        if id in stated or id in passable or id in loose:
            covers[id] = id
        elif id in apart:
            covers[id] = None
        else:
            covers[id] = covers[parent] if parent else ""
    return covers


def _agent(reading: Reading, module: Module, node: Node) -> Agent:
    given = node.attrs.get("agent")
    if "rules" not in node.attrs:
        if isinstance(given, str):
            raise _invalid(module, node, "agent", "names an agent, and no `rules` to find it in", "Give it `rules`.")
        agent = layout_rules.agent_of(given or {})
        if fault := layout_rules.agent_fault(agent):
            raise _invalid(module, node, "agent", f"cannot be: {fault}")
        return agent
    if isinstance(given, Mapping):
        raise _invalid(module, node, "agent", "has both `rules` and an agent of its own", "Remove one of them.")
    found = _rules(reading, module, node)
    if given in found or (given is None and len(found) == 1):
        return found[given or next(iter(found))]
    advice = f"Set `agent` to {listed([f'`{name}`' for name in found], 'or')}, in quotes."
    raise _invalid(module, node, "rules", f"does not say which agent of {node.attrs['rules']} it is", advice)


def _rules(reading: Reading, module: Module, node: Node) -> dict[str, Agent]:
    source, spelling = reading.files.source, node.attrs["rules"]
    if not (path := reading.files.find(reading.file.path.parent, [spelling])):
        advice = "A path starts at the folder of the scene's own file."
        raise _invalid(module, node, "rules", f"names {spelling}, which does not exist", advice)
    catalog = Catalog(source)
    try:
        spec = catalog.load(path)
        if spec.kind == layout_rules.KIND:
            rules = [layout_rules.read_rules(spec)]
        elif spec.kind in ("level", "layout"):
            rules = layout_rules.rules_of(catalog, spec, project_around(source, path.parent))
        else:
            raise _invalid(module, node, "rules", f"names {spelling}, which is a {spec.kind} and has no agent")
    finally:
        reading.files.consulted.update(map(str, catalog.paths))
    return {each.name: each.agent for each in rules}


def _cylinder(agent: Agent) -> Shape:
    middle = np.array([0, agent.height / 2, 0])
    return Shape("cylinder", middle, middle, disc=agent.radius)


def _kind(module: Module, collider: Node) -> str:
    is_trigger = attr(collider, "kind") == "trigger"
    kind = collider.attrs.get("shape", "box" if is_trigger or "size" in collider.attrs else "mesh")
    if is_trigger and kind == "mesh":
        advice = "Use a `box`, a `sphere`, a `capsule` or a `cylinder`."
        raise _invalid(module, collider, "shape", "is a trigger, which cannot be a mesh", advice)
    for key in ("size", "radius", "height", *(["offset"] if kind == "mesh" else [])):
        if key in collider.attrs and key not in _SIZES[kind]:
            raise _invalid(module, collider, key, f"is a {kind}, which has no `{key}`", "Remove it, or change `shape`.")
    return kind


def _shape(scene: Scene, id: str, collider: Node, kind: str, drawn: list[Drawn]) -> Shape:
    """What the collider leaves out fits the box around what it covers."""
    attrs, (frame, scale) = collider.attrs, rest_frame(scene, id)
    corners = [square([scene.slots[each.slot].world])[0] @ corners_of(each) for each in drawn if each.copies]
    if not corners and (missing := [key for key in _SIZES[kind] if key not in attrs]):
        raise _invalid(scene.module, collider, "node", f"needs a `{missing[0]}`, since `{id}` draws no mesh")
    points = np.linalg.solve(frame, np.hstack(corners))[:3] if corners else np.zeros((3, 1))
    low, high = points.min(axis=1), points.max(axis=1)
    centre = attrs["offset"] * scale if "offset" in attrs else (low + high) / 2
    half = (attrs["size"] * scale if "size" in attrs else high - low) / 2
    if kind == "box":
        return Shape(kind, centre, half)
    across = slice(None) if kind == "sphere" else slice(None, None, 2)
    radius = float(attrs["radius"] * scale[across].max() if "radius" in attrs else half[across].max())
    up = attrs["height"] * scale[1] / 2 if "height" in attrs else half[1]
    if kind == "cylinder":
        return Shape(kind, centre, np.array([0, up, 0]), disc=radius)
    return Shape(kind, centre, np.array([0, max(up - radius, 0) if kind == "capsule" else 0, 0]), ball=radius)


def _triangles(shape: Shape) -> Array:
    centre = shape.centre.tolist()
    if shape.kind == "box":
        mesh = colliders.box((2 * shape.half).tolist(), centre)
    else:
        kind, radius = "cylinder" if shape.disc else "capsule", shape.disc + shape.ball
        mesh = colliders.rounded(kind, radius, 2 * shape.half[1], colliders.UNSCALED, centre, sides=_SIDES)
    return np.reshape(Shapes("a collider").of(Draw(mesh)), (-1, 3, 3))


def _own_bodies(reading: Reading, scene: Scene, id: str, drawn: list[Drawn]) -> Iterator[Array]:
    """The triangles of one node, by the bodies that they close. A whole model is solid as it would be in a level."""
    node = scene.module.nodes[id]
    if node.op.startswith("mesh.") and "part" not in node.attrs:
        solids = reading.library.read(scene.assets[node.attrs["asset"]], _solids_of_file)
        world = square([scene.slots[scene.slot_of[id]].world])[0]
        order = np.argsort(solids.bodies, kind="stable")
        triangles = placed(world, solids.triangles[order] * unit_of(node))
        yield from np.split(triangles, np.flatnonzero(np.diff(solids.bodies[order])) + 1)
        return
    own = [np.zeros((0, 3, 3))]
    for each in (each for each in drawn if each.geometry.mode == "triangles"):
        world = square([scene.slots[each.slot].world])
        corners = each.geometry.positions[each.geometry.indices.reshape(-1, 3)].astype(float)
        own += [placed(matrix, corners) for matrix in (world if each.instances is None else world @ each.instances)]
    yield np.concatenate(own)


def _solids_of_file(reading: Reading) -> Solids:
    return Scenery(cast("Library", reading.library), [reading.file.path], (), may_be_empty=True).solids


def _joined(parts: list[tuple[str, Array]]) -> Solids:
    numbers = {id: number for number, id in enumerate(dict.fromkeys(id for id, _ in parts))}
    bodies = np.repeat(np.arange(len(parts)), [len(triangles) for _, triangles in parts])
    owners = np.array([numbers[id] for id, _ in parts], int)[bodies]
    return Solids(np.concatenate([np.zeros((0, 3, 3)), *(each for _, each in parts)]), owners, list(numbers), bodies)


def _invalid(module: Module, node: Node, key: str | None, predicate: str, help: str | None = None) -> InputError:
    place = module.place(node.id, "attrs" if key else None, key)
    return INVALID.error(place, f"`{node.id}` {predicate}", subjects=[node.id], help=help)
