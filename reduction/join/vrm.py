"""What VRM says of meshes and materials. Version 0 names a mesh, where version 1 names its node."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ...assets.gltf.references import Json, entries


class Expression(NamedTuple):
    binds: list[Json]  # Each has the `index` of a morph target, and its `weight`.
    key: str  # `mesh` or `node`.


def expressions(root: Json) -> Iterator[Expression]:
    for group in _at(root, "VRM", "blendShapeMaster", "blendShapeGroups") or ():
        yield Expression(group.get("binds") or [], "mesh")
    for kind in ("preset", "custom"):
        for expression in (_at(root, "VRMC_vrm", "expressions", kind) or {}).values():
            yield Expression(expression.get("morphTargetBinds") or [], "node")


def annotations(root: Json) -> Iterator[tuple[list[Json], str]]:
    """Each list of the views in which meshes are shown, and its key."""
    for extension, key in (("VRM", "mesh"), ("VRMC_vrm", "node")):
        if found := _at(root, extension, "firstPerson", "meshAnnotations"):
            yield found, key


def first_person_views(root: Json) -> dict[int, str]:
    """By node, in lower case."""
    views = {}
    for notes, key in annotations(root):
        stated = {note.get(key): str(note.get("firstPersonFlag", note.get("type", "auto"))).lower() for note in notes}
        for number, node in enumerate(entries(root, "nodes")):
            if "mesh" in node and (named := node["mesh"] if key == "mesh" else number) in stated:
                views[number] = stated[named]
    return views


def viewed_meshes(root: Json) -> set[int | None]:
    return {note.get("mesh") for notes, _ in annotations(root) for note in notes}


def toon_settings(root: Json) -> list[Json]:
    """Version 0 keeps these in a list of its own, in step with the materials."""
    return _at(root, "VRM", "materialProperties") or []


def driven_material_names(root: Json) -> set[str]:
    groups = _at(root, "VRM", "blendShapeMaster", "blendShapeGroups") or ()
    return {value.get("materialName") for group in groups for value in group.get("materialValues") or ()}


def scrolls(material: Json) -> bool:
    toon = _at(material, "VRMC_materials_mtoon") or {}
    return any(key.startswith("uvAnimation") and value for key, value in toon.items())


class Move(NamedTuple):
    """A node's mesh has become part of another."""

    node: int
    mesh: int
    to_node: int
    to_mesh: int
    targets: list[int]  # The new number of each of its morph targets.


def follow(root: Json, moves: list[Move]) -> None:
    """Points expressions and first-person views at the joined meshes."""
    moved: dict[tuple[str, Any], list[Move]] = {}
    for move in moves:
        moved.setdefault(("node", move.node), []).append(move)
        moved.setdefault(("mesh", move.mesh), []).append(move)
    in_use = {node.get("mesh") for node in entries(root, "nodes")}
    for notes, key in (*expressions(root), *annotations(root)):
        kept: dict[Any, Json] = {}
        for place, note in enumerate(notes):
            named = key, note.get(key)
            if named not in moved or (key == "mesh" and note[key] in in_use):
                kept[place] = note
            for move in moved.get(named, ()):
                new = note | {key: move.to_mesh if key == "mesh" else move.to_node}
                if "index" in note:
                    if note["index"] not in range(len(move.targets)):  # It drove nothing, and must not start to.
                        continue
                    new["index"] = move.targets[int(note["index"])]
                kept.setdefault((new[key], new.get("index")), new)
        notes[:] = kept.values()


def _at(root: Json, *path: str) -> Any:
    value: Any = root.get("extensions")
    for key in path:
        value = value.get(key) if type(value) is dict else None
    return value
