"""Gives the meshes of several nodes to one. Every node stays, with its name, its transform and its children."""

from copy import deepcopy
from dataclasses import replace

import numpy as np

from ...assets.gltf.editable import Gltf
from ...assets.gltf.references import Json
from . import vrm
from .geometry import baked
from .hierarchy import Hierarchy, Part
from .morphs import Morphs
from .primitives import Geometries, extras_of, joined_primitives
from .skins import JoinedSkin, unskinned


def needs_skin(parts: list[Part]) -> bool:
    return any(part.skin is not None or part.anchor != parts[0].anchor for part in parts)


def join_nodes(gltf: Gltf, hierarchy: Hierarchy, geometries: Geometries, groups: list[list[Part]]) -> None:
    morphs, moves = Morphs(gltf), []
    for parts in groups:
        skin = JoinedSkin(gltf, hierarchy, parts) if needs_skin(parts) else None
        if skin:  # Its node's transform plays no part, and validators warn of any parent.
            host = next((part.node for part in parts if part.skin is not None), None)
            parent = parts[0].company.scope
        else:
            parent = hierarchy.common_ancestor([part.node for part in parts])
            host = parent if parent == parts[0].node else None
        to_parent, targets = np.linalg.inv(hierarchy.placed[parent]), morphs.targets(parts)
        pieces = []
        for part, places in zip(parts, targets.places, strict=True):
            primitives = gltf.json["meshes"][part.mesh]["primitives"]
            own = [geometries.of(primitive) for primitive in primitives]
            if skin:
                own = skin.bound(part, own)
            else:
                matrix = np.eye(4) if part.node == host else to_parent @ hierarchy.placed[part.node]
                own = [baked(unskinned(geometry), matrix) for geometry in own]
            if places:
                own = [replace(each, targets={places[n]: moved for n, moved in each.targets.items()}) for each in own]
            pieces += zip(primitives, own, strict=True)
        mesh: Json = {"name": "joined", "primitives": joined_primitives(gltf, pieces, len(targets.names))}
        if not mesh["primitives"]:  # None of them draws anything.
            continue
        if extras := extras_of(gltf.json["meshes"][parts[0].mesh]):
            mesh["extras"] = deepcopy(extras)
        if any(targets.weights):
            mesh["weights"] = targets.weights
        if any(targets.names):
            _name_targets(mesh, [name or str(number) for number, name in enumerate(targets.names)])
        if host is None:
            host = hierarchy.add_node({"name": "joined"}, parent, parts[0].node)
        elif name := gltf.json["meshes"][hierarchy.nodes[host]["mesh"]].get("name"):
            mesh["name"] = name
        morphs.drive(host, parts, targets)
        number = gltf.add("meshes", mesh)
        for part, places in zip(parts, targets.places, strict=True):
            moves.append(vrm.Move(part.node, part.mesh, host, number, places))
            for key in ("mesh", "skin", "weights"):
                hierarchy.nodes[part.node].pop(key, None)
        hierarchy.nodes[host]["mesh"] = number
        if skin:
            hierarchy.nodes[host]["skin"] = skin.store()
    morphs.drop_old_channels()
    vrm.follow(gltf.json, moves)


def _name_targets(mesh: Json, names: list[str]) -> None:
    """Most programs look in the mesh. Old versions of UniVRM write to, and read from, its primitives."""
    if type(mesh.setdefault("extras", {})) is dict:
        mesh["extras"]["targetNames"] = names
    for primitive in mesh["primitives"]:
        if type(primitive.get("extras")) is dict and "targetNames" in primitive["extras"]:
            primitive["extras"]["targetNames"] = list(names)
