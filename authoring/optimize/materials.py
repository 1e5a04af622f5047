"""Merged materials, and opaque for blended. A model's own material is changed by a graph that overrides it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Any

from ...assets.arrays import Material, TextureUse
from ...project.source import Source, absolute, relative
from ...report.agent import Change
from ...report.words import counted
from ...scene.model import Drawn, Scene
from ...scene.surface import Surface
from .likeness import MOST_ERROR, Likeness
from .trials import Edits, Move


class _Ids:
    """For the nodes of new graphs. Many models call their material the same."""

    def __init__(self, scene: Scene) -> None:
        self._taken = set(scene.module.nodes)
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))

    def fresh(self, stem: str) -> str:
        while True:
            id = f"{stem}_{number}" if (number := next(self._numbers[stem])) > 1 else stem
            ids = {id + end for end in ("", "_image", "_tint", "_color")}
            if self._taken.isdisjoint(ids):
                self._taken |= ids
                return id


def merges(source: Source, scene: Scene, likeness: Likeness) -> Iterator[Move]:
    """The largest first. Each set of alike materials becomes one of them, a graph if there is one."""
    users = _users(scene)
    sets = likeness.sets_of(sorted(users, key=lambda surface: not _is_graph(scene, surface)))
    surfaces_of, taken = _surfaces_of(scene), _Ids(scene)
    for alike in sorted(sets, key=len, reverse=True):
        # An override replaces every material of its node.
        members = set(alike)
        movable = [s for s in alike if all(surfaces_of[each.node] <= members for each in users[s])]
        if _is_graph(scene, alike[0]):
            id, added, replaced = alike[0].name, [], [s for s in movable if s is not alike[0]]
        elif len(movable) > 1 and (copy := _graph_of(source, scene, users[alike[0]][0], taken)):
            (id, added), replaced = copy, movable
        else:
            continue
        if ids := tuple(dict.fromkeys(each.node for surface in replaced for each in users[surface])):
            change = Change("merge", ids, f"`{id}` in place of {counted(len(replaced), 'material')} like it")
            yield Move(change, [*added, *_overrides(ids, id)], id)


def opaques(source: Source, scene: Scene, likeness: Likeness) -> Iterator[Move]:
    nodes, surfaces_of, taken = scene.module.nodes, _surfaces_of(scene), _Ids(scene)
    for surface, drawn in _users(scene).items():
        if surface.alpha != "blend" or surface.is_glass:
            continue
        error = likeness.error_if_opaque(surface, list(dict.fromkeys(each.geometry for each in drawn)))
        if error > MOST_ERROR:
            continue
        ids = tuple(dict.fromkeys(each.node for each in drawn))
        if _is_graph(scene, surface):
            id = material = surface.name
            while nodes[id].inputs:  # The lowest layer decides.
                id = str(nodes[id].inputs[0])
            edits: Edits = [{"set": id, "attrs": {"alpha": None}}]
        elif all(len(surfaces_of[id]) == 1 for id in ids) and (copy := _graph_of(source, scene, drawn[0], taken, True)):
            id = material = copy[0]
            edits = [*copy[1], *_overrides(ids, id)]
        else:
            continue
        yield Move(Change("opaque", ids, f"`{id}` is not blended, with an error of {error:.1%}"), edits, material)


def _users(scene: Scene) -> dict[Surface, list[Drawn]]:
    users: dict[Surface, list[Drawn]] = {}
    for each in scene.drawn:
        users.setdefault(each.surface, []).append(each)
    placed = {each.surface for each in scene.drawn if scene.module.is_placed(each.node)}  # A patch has one file.
    changing = {surface.name for surface in users if surface.parameters}  # Behaviour tells these from their like.
    return {
        surface: drawn for surface, drawn in users.items() if surface not in placed and surface.name not in changing
    }


def _surfaces_of(scene: Scene) -> dict[str, set[Surface]]:
    surfaces: dict[str, set[Surface]] = {}
    for each in scene.drawn:
        surfaces.setdefault(each.node, set()).add(each.surface)
    return surfaces


def _is_graph(scene: Scene, surface: Surface) -> bool:
    return scene.surfaces.get(surface.name) is surface


def _overrides(ids: tuple[str, ...], material: str) -> Edits:
    return [{"set": id, "attrs": {"material": material}} for id in ids]


def _graph_of(
    source: Source, scene: Scene, drawn: Drawn, taken: _Ids, opaque: bool = False
) -> tuple[str, Edits] | None:
    """The id of a graph that looks the same, and its nodes. A graph cannot name an image that is inside a model."""
    own: Material = drawn.primitive.material
    if own.metallic_roughness_texture or own.normal_texture or own.occlusion_texture or own.emissive_texture:
        return None
    if drawn.surface.extensions:
        return None
    stem = "m_" + (re.sub("[^a-z0-9]+", "_", own.name.lower()).strip("_")[:40] or "shared")
    id = taken.fresh(stem)
    color: Any = [round(x, 6) for x in own.color]
    edits: list[dict[str, Any]] = []
    if use := own.color_texture:
        if not (image := _image_file(source, scene, drawn, use)):
            return None
        edits.append({"add": f"{id}_image", "op": "material.texture", "attrs": {"image": image}})
        if color != [1] * 4:
            edits.append({"add": f"{id}_tint", "op": "material.constant", "attrs": {"value": color}})
            edits.append({"add": f"{id}_color", "op": "material.multiply", "inputs": [f"{id}_image", f"{id}_tint"]})
        color = edits[-1]["add"]
    attrs: dict[str, Any] = {"color": color}
    if own.double_sided:
        attrs["double_sided"] = True
    if not (opaque or own.alpha == "opaque"):
        attrs |= {"alpha": own.alpha, "cutoff": round(own.cutoff, 6)}
    if not own.unlit:
        attrs |= {"metallic": round(own.metallic, 6), "roughness": round(own.roughness, 6)}
        if any(own.emissive):
            attrs |= {"emissive": [round(x, 6) for x in own.emissive]}
    return id, [*edits, {"add": id, "op": "material.unlit" if own.unlit else "material.pbr", "attrs": attrs}]


def _image_file(source: Source, scene: Scene, drawn: Drawn, use: TextureUse) -> str | None:
    """From the scene's folder, if it is a file of its own, and is used plainly."""
    if drawn.file is None or use != TextureUse(use.picture):
        return None
    for path in (absolute(folder, use.picture.header.name) for folder in (source.cwd, drawn.file.parent)):
        if source.is_file(path) and source.read(path) == use.picture.data:
            return relative(scene.path.parent, path)
    return None
