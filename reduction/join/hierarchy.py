"""Which nodes may give up their mesh, and which of them never move apart."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...assets.gltf.editable import Gltf
from ...assets.gltf.references import Entry, Json, Reference, entries, extension_uses, references
from ...assets.godot.model_nodes import NAME_SUFFIX
from ...geometry.matrices import square
from ...geometry.transforms import IDENTITY, Matrix, compose, from_columns
from .geometry import as_floats
from .materials import slots, uv_set_of
from .primitives import Geometries, canonical, extensions_of, extras_of, is_joinable, target_count
from .vrm import first_person_views

SCENE = -1  # Stands above the roots, as the last row of each table.

# Unreal's colliders and sockets, Unity's and Unreal's levels of detail, and what teams call their colliders.
_NAMED_ROLE = re.compile(r"^(UCX|UBX|USP|UCP|SOCKET)_|(^|[\W_])(LOD_?\d|colli(der|sion))|(?-i:Colli(der|sion))", re.I)
_HARMLESS = {"KHR_lights_punctual", "VRMC_node_constraint"}  # Node extensions that say nothing of the mesh.
_VRM_TINT = "VRMC_vrm", "materials"  # Expressions change the colours and UVs of these.
_WHOLE = 1.001  # The side and the area of a lightmap, with room for rounding.
_MOVED = re.compile(r"/nodes/\d+/(translation|rotation|scale)$")


class Company(NamedTuple):
    """Only nodes for which this is equal are joined, since they are shown together and marked alike."""

    scope: int  # The nearest node above that an engine may hide or swap.
    scenes: int
    view: str  # VRM's: in the first person, the third, or both.
    extras: str  # Of its mesh.


class Part(NamedTuple):
    """A node that may give up its mesh."""

    node: int
    mesh: int
    skin: int | None
    morphs: bool
    anchor: int  # The nearest node, from itself upward, that may move.
    company: Company


class Hierarchy:
    """Nothing recurses, so a chain may be any length."""

    def __init__(self, gltf: Gltf) -> None:
        self.root = root = gltf.json
        self.nodes = nodes = entries(root, "nodes")
        self.moving, self.held = _moving_and_held(gltf)
        self.parents = [SCENE] * (len(nodes) + 1)
        for number, node in enumerate(nodes):
            for child in node.get("children") or ():
                self.parents[child] = number
        self._walk()
        self.tops, self.anchors, self.scopes = ([SCENE] * (len(nodes) + 1) for _ in range(3))
        self.world = square([*map(_matrix, nodes), IDENTITY])
        self.placed = self.world.copy()  # In the space of its anchor.
        for number in self.order:
            node, parent = nodes[number], self.parents[number]
            is_scope = self._is_scope(number)
            self.tops[number] = number if parent == SCENE else self.tops[parent]
            self.scopes[number] = number if is_scope else self.scopes[parent]
            if is_scope or number in self.moving or node.get("extras"):  # A game may move what it has marked.
                self.anchors[number], self.placed[number] = number, self.placed[SCENE]
            else:
                self.anchors[number] = self.anchors[parent]
                self.placed[number] = self.placed[parent] @ self.placed[number]
            self.world[number] = self.world[parent] @ self.world[number]
        self.scenes = [0] * (len(nodes) + 1)  # A bit for each scene that a root is in.
        for place, scene in enumerate(entries(root, "scenes")):
            for number in scene.get("nodes") or ():
                self.scenes[number] |= 1 << place
        self.drawing = [number for number in self.order if "mesh" in nodes[number] and self._is_shown(number)]
        self.refused: dict[int, str] = {}  # Why a node must keep its mesh. It completes "the node ...".
        self.parts = self._parts(self._lightmapped(gltf))

    def common_ancestor(self, nodes: Sequence[int]) -> int:
        """The lowest node that is, or is above, each of them."""
        found, last = min(nodes, key=self._entered.__getitem__), max(self._entered[node] for node in nodes)
        while found != SCENE and self._left[found] <= last:
            found = self.parents[found]
        return found

    def add_node(self, node: Json, parent: int, beside: int) -> int:
        """If it has no parent, it goes in the scenes that show the node `beside`."""
        self.nodes.append(node)
        number = len(self.nodes) - 1
        if parent != SCENE:
            self.nodes[parent]["children"] = self.nodes[parent].get("children") or []
            self.nodes[parent]["children"].append(number)
            return number
        for place, scene in enumerate(entries(self.root, "scenes")):
            if self.scenes[self.tops[beside]] >> place & 1:
                scene["nodes"].append(number)
        return number

    def _walk(self) -> None:
        count = len(self.nodes)
        self.order: list[int] = []  # Each node comes just before those below it.
        pending = [number for number in reversed(range(count)) if self.parents[number] == SCENE]
        while pending:
            self.order.append(pending.pop())
            pending += reversed(self.nodes[self.order[-1]].get("children") or ())
        self._entered, self._left = [-1] * (count + 1), [0] * (count + 1)
        for place, number in reversed(list(enumerate(self.order))):
            self._entered[number], self._left[number] = place, max(self._left[number], place + 1)
            self._left[self.parents[number]] = max(self._left[self.parents[number]], self._left[number])

    def _is_shown(self, number: int) -> bool:
        """By the default scene, which is the one that is counted."""
        return not self.root.get("scenes") or bool(self.scenes[self.tops[number]] >> (self.root.get("scene") or 0) & 1)

    def _is_scope(self, number: int) -> bool:
        """Whether an engine may hide it, swap it or make something else of it, together with all that is below it."""
        node = self.nodes[number]
        names = [node.get("name"), self.root["meshes"][node["mesh"]].get("name") if "mesh" in node else None]
        return (
            ("nodes", number) in self.held
            or not extensions_of(node).keys() <= _HARMLESS
            or any(type(name) is str and (NAME_SUFFIX.search(name) or _NAMED_ROLE.search(name)) for name in names)
        )

    def _lightmapped(self, gltf: Gltf) -> set[int]:
        """The fixed nodes whose second UVs are for an engine's lightmap, if those would overlap in one mesh."""
        meshes = {
            n: self.nodes[n]["mesh"] for n in self.drawing if self.anchors[n] == SCENE and "skin" not in self.nodes[n]
        }
        areas = {mesh: _lightmap_area(gltf, self.root["meshes"][mesh]) for mesh in set(meshes.values())}
        is_overlapping = sum(areas[mesh] for mesh in meshes.values()) > _WHOLE
        return {node for node, mesh in meshes.items() if areas[mesh] and is_overlapping}

    def _parts(self, lightmapped: set[int]) -> list[Part]:
        meshes, views = entries(self.root, "meshes"), first_person_views(self.root)
        is_free = [self._is_free(number, mesh) for number, mesh in enumerate(meshes)]
        marks = [canonical(extras_of(mesh) or None) for mesh in meshes]
        morphs = [target_count(mesh) > 0 for mesh in meshes]
        has_joints = [all(_is_weighted(primitive) for primitive in mesh["primitives"]) for mesh in meshes]
        is_solid, is_mirrored = is_invertible(self.placed), np.linalg.det(self.world) < 0
        is_thick = [any(_thickness(self.root, primitive) for primitive in mesh["primitives"]) for mesh in meshes]
        is_scaled = np.abs(np.linalg.norm(self.world[:, :3, :3], axis=1) - 1).max(axis=1) > 0.01
        for number in self.order:  # A joined mesh may go to any node above.
            is_scaled[number] |= is_scaled[self.parents[number]]
        parts = []
        for number in self.drawing:
            node = self.nodes[number]
            mesh, skin = node["mesh"], node.get("skin")
            if node.get("extras"):
                self.refused[number] = "has extras"
            elif self.scopes[number] == number:
                self.refused[number] = "is a collider or a level of detail, or is marked by an extension"
            elif not is_free[mesh]:
                self.refused[number] = "has a mesh with an extension, or with attributes of its own"
            elif number in lightmapped:
                self.refused[number] = "has lightmap UVs that would overlap those of others"
            elif is_thick[mesh] and is_scaled[number]:
                self.refused[number] = "has a volume whose thickness depends on its scale"
            elif skin is None and not is_solid[number]:
                self.refused[number] = "is scaled flat"
            elif skin is not None and (is_mirrored[number] or not has_joints[mesh] or not self._is_plain_skin(skin)):
                # Engines disagree about which side of a mirrored skin is the front.
                self.refused[number] = "has a skin that is mirrored, incomplete or marked by an extension"
            else:
                company = Company(
                    self.scopes[number], self.scenes[self.tops[number]], views.get(number, "auto"), marks[mesh]
                )
                parts.append(Part(number, mesh, skin, morphs[mesh], self.anchors[number], company))
        return parts

    def _is_plain_skin(self, number: int) -> bool:
        skin = self.root["skins"][number]
        return bool(skin["joints"]) and not extensions_of(skin) and ("skins", number) not in self.held

    def _is_free(self, number: int, mesh: Json) -> bool:
        if ("meshes", number) in self.held or not mesh["primitives"] or not is_joinable(mesh):
            return False
        # An attribute of the user's own with three numbers may be a point or a direction.
        return not any(
            name.startswith("_") and self.root["accessors"][accessor]["type"] not in ("SCALAR", "VEC2")
            for primitive in mesh["primitives"]
            for name, accessor in primitive["attributes"].items()
        )


def is_invertible(matrices: np.ndarray) -> np.ndarray:
    """With room to spare for rounding, however large or small they are as a whole."""
    linear = matrices[..., :3, :3]
    return np.abs(np.linalg.det(linear)) > 1e-12 * np.abs(linear).max(axis=(-2, -1)) ** 3


def _moving_and_held(gltf: Gltf) -> tuple[set[int], set[Entry]]:
    """The nodes that something moves, and the entries that an extension counts on in ways that we cannot follow."""
    root, uses = gltf.json, extension_uses(gltf.json)
    held = set(gltf.possible_references(uses))
    moving = {use.owner[1] for use in uses if use.name == "VRMC_node_constraint" and use.owner}
    for each in references(root, uses):
        if type(each.holder[each.key]) is float:  # Some exporters write `1.0`.
            each.point_to(each.number)
        if each.array == "nodes" and _moves(each):
            moving.add(each.number)
        elif each.extension in ("KHR_animation_pointer", "MSFT_lod") or (each.extension, each.array) == _VRM_TINT:
            held.add((each.array, each.number))
    return moving | _swinging(root), held


def _moves(reference: Reference) -> bool:
    """Whether the node that it names is a joint, or has its transform set by a clip or an extension."""
    holder, extension = reference.holder, reference.extension
    if extension == "KHR_animation_pointer":
        return bool(_MOVED.match(holder[reference.key]))
    if extension:  # VRM's expressions and first-person views name a node for its mesh. All else names a bone.
        return extension != "MSFT_lod" and not (type(holder) is dict and ("index" in holder or "type" in holder))
    if reference.key == "node":
        return holder.get("path") != "weights"
    return reference.owner is not None and reference.owner[0] == "skins"


def _swinging(root: Json) -> set[int]:
    """VRM 0 names only the first bone of a spring, and swings all that is below it."""
    groups = (extensions_of(root).get("VRM", {}).get("secondaryAnimation") or {}).get("boneGroups") or ()
    nodes = entries(root, "nodes")
    pending = [bone for group in groups for bone in group.get("bones") or () if 0 <= bone < len(nodes)]
    found: set[int] = set()
    for bone in pending:
        if bone not in found:
            found.add(bone)
            pending += nodes[bone].get("children") or ()
    return found


def _lightmap_area(gltf: Gltf, mesh: Json) -> float:
    """What its second UVs cover. It is 0 if they copy the first, a material reads them, or they fit in no lightmap."""
    area = 0.0
    for primitive in mesh["primitives"] if is_joinable(mesh) else ():
        if "TEXCOORD_1" not in primitive["attributes"]:
            continue
        geometry = Geometries(gltf).of(primitive)
        uvs, first = as_floats(geometry.attributes["TEXCOORD_1"]), geometry.attributes.get("TEXCOORD_0")
        is_read = any(uv_set_of(slot) == 1 for slot in slots(_material(gltf.json, primitive)).values())
        is_copy = first is not None and np.array_equal(uvs, as_floats(first))
        if is_read or is_copy or geometry.indices.shape[1] < 3 or (np.abs(uvs - 0.5) > _WHOLE / 2).any():
            return 0
        a, b, c = uvs[geometry.indices.T].transpose(0, 2, 1)
        area += float(np.abs((b - a)[0] * (c - a)[1] - (b - a)[1] * (c - a)[0]).sum()) / 2
    return area if area <= _WHOLE else 0


def _material(root: Json, primitive: Json) -> Json:
    return {} if primitive.get("material") is None else root["materials"][primitive["material"]]


def _thickness(root: Json, primitive: Json) -> float:
    return extensions_of(_material(root, primitive)).get("KHR_materials_volume", {}).get("thicknessFactor", 0)


def _is_weighted(primitive: Json) -> bool:
    names = primitive["attributes"]
    return "JOINTS_0" in names and all(f"WEIGHTS{name[6:]}" in names for name in names if name.startswith("JOINTS_"))


def _matrix(node: Json) -> Matrix:
    if node.get("matrix"):
        return from_columns(node["matrix"])
    return compose(
        node.get("translation") or (0, 0, 0), node.get("rotation") or (0, 0, 0, 1), node.get("scale") or (1, 1, 1)
    )
