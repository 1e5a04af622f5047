"""One skin for meshes that had several, or that followed a node rigidly."""

from copy import deepcopy

import numpy as np

from ...assets.fault import malformed
from ...assets.gltf.editable import Gltf
from ...assets.gltf.references import Json
from .geometry import Geometry, baked
from .hierarchy import SCENE, Hierarchy, Part, is_invertible


class JoinedSkin:
    """It starts as the first skin among the parts, and gains the joints that the others need."""

    def __init__(self, gltf: Gltf, hierarchy: Hierarchy, parts: list[Part]) -> None:
        self._gltf, self._hierarchy = gltf, hierarchy
        self._number = next((part.skin for part in parts if part.skin is not None), None)
        self._joints: list[int] = []
        self._binds: list[np.ndarray] = []
        self._places: dict[int, list[int]] = {}  # Of each node and its stand-ins, among the joints.
        self._bind_space = np.eye(4)  # From there to the world, at rest.
        if self._number is not None:
            for joint, bind in zip(*self._read(self._number), strict=True):
                self._add(joint, joint, bind)
            if is_invertible(space := hierarchy.world[self._joints[0]] @ self._binds[0]):
                self._bind_space = space
        self._kept = len(self._joints)
        bones = self._joints[:1] or [part.anchor for part in parts if part.anchor != SCENE]
        self._top = hierarchy.tops[bones[0]]

    def bound(self, part: Part, geometries: list[Geometry]) -> list[Geometry]:
        """The part's primitives, moved into this skin's space and weighted to its joints."""
        if part.skin is None:
            return self._rigid(part, geometries)
        if part.skin == self._number:
            for geometry in geometries:
                _used_joints(geometry, self._kept, part)
            return geometries
        joints, binds = self._read(part.skin)
        used = np.unique(np.concatenate([_used_joints(geometry, len(joints), part) for geometry in geometries]))
        # Skins that were bound in one pose differ by one matrix, which goes into the vertices.
        matrix = np.eye(4)
        for joint in used:
            if joints[joint] in self._places and is_invertible(ours := self._binds[self._places[joints[joint]][0]]):
                if is_invertible(found := np.linalg.solve(ours, binds[joint])) and np.linalg.det(found) > 0:
                    matrix = found
                break
        places, back = np.zeros(len(joints), np.uint16), np.linalg.inv(matrix)
        for joint in used:
            places[joint] = self._place(joints[joint], binds[joint] @ back)
        return [baked(_renumbered(geometry, places), matrix) for geometry in geometries]

    def store(self) -> int:
        """Its number. If it has gained joints it is a new skin, since other meshes may use the first."""
        gltf = self._gltf
        if self._number is not None and len(self._joints) == self._kept:
            return self._number
        skin: Json = {"name": "joined"} if self._number is None else deepcopy(gltf.json["skins"][self._number])
        binds = np.array(self._binds)
        binds[:, 3] = 0, 0, 0, 1
        skin["joints"] = self._joints
        skin["inverseBindMatrices"] = gltf.add_array(binds.transpose(0, 2, 1).reshape(-1, 16), type="MAT4")
        if "skeleton" in skin:
            skin["skeleton"] = self._hierarchy.common_ancestor([skin["skeleton"], *self._places])
            if skin["skeleton"] == SCENE:
                del skin["skeleton"]
        return gltf.add("skins", skin)

    def _rigid(self, part: Part, geometries: list[Geometry]) -> list[Geometry]:
        world, placed = self._hierarchy.world, self._hierarchy.placed[part.node]
        bone = part.anchor
        if bone == SCENE:
            bone, placed = self._top, np.linalg.solve(world[self._top], placed)
        place = next((each for each in self._places.get(bone, ()) if is_invertible(self._binds[each])), None)
        if place is None:
            bind = np.linalg.solve(world[bone], self._bind_space) if is_invertible(world[bone]) else np.eye(4)
            place = self._place(bone, bind)
        matrix = np.linalg.solve(self._binds[place], placed)
        # A mirrored node has its faces turned over by the engine, and a mirrored bone does not.
        mirrored = bool(np.linalg.det(world[part.node] if is_invertible(world[part.node]) else placed) < 0)
        bound = []
        for geometry in geometries:
            joints = np.zeros((geometry.count, 4), np.uint8 if place < 256 else np.uint16)
            weights = np.zeros((geometry.count, 4), np.uint8)
            joints[:, 0], weights[:, 0] = place, 255
            moved = baked(unskinned(geometry), matrix, mirrored=mirrored)
            attributes = moved.attributes | {"JOINTS_0": joints, "WEIGHTS_0": weights}
            bound.append(Geometry(attributes, moved.indices, moved.targets))
        return bound

    def _place(self, node: int, bind: np.ndarray) -> int:
        """A skin lists a node once, so a second bind matrix goes to a stand-in that is fixed to the node."""
        for place in self._places.get(node, ()):
            if np.abs(self._binds[place] - bind).max() <= 1e-5 * np.abs(bind[:3]).max():
                return place
        joint = node
        if node in self._places:
            name = f"{self._hierarchy.nodes[node].get('name') or node} bind {len(self._places[node]) + 1}"
            joint = self._hierarchy.add_node({"name": name}, node, node)
        return self._add(node, joint, bind)

    def _add(self, node: int, joint: int, bind: np.ndarray) -> int:
        self._places.setdefault(node, []).append(len(self._joints))
        self._joints.append(joint)
        self._binds.append(bind)
        return len(self._joints) - 1

    def _read(self, number: int) -> tuple[list[int], np.ndarray]:
        skin = self._gltf.json["skins"][number]
        joints = skin["joints"]
        if skin.get("inverseBindMatrices") is None:
            return joints, np.tile(np.eye(4), (len(joints), 1, 1))
        binds = self._gltf.floats(skin["inverseBindMatrices"])
        if binds.shape[1] != 16 or len(binds) < len(joints):
            raise malformed(f"`/skins/{number}` lacks an inverse bind matrix for each joint")
        return joints, binds[: len(joints)].reshape(-1, 4, 4).transpose(0, 2, 1)


def unskinned(geometry: Geometry) -> Geometry:
    """A node with no skin ignores its mesh's joints."""
    kept = {name: each for name, each in geometry.attributes.items() if not name.startswith(("JOINTS_", "WEIGHTS_"))}
    return Geometry(kept, geometry.indices, geometry.targets)


def _influences(geometry: Geometry) -> list[tuple[str, np.ndarray, np.ndarray]]:
    """Each set's name and joints, and which of those have any weight."""
    attributes = geometry.attributes
    names = [name for name in attributes if name.startswith("JOINTS_")]
    return [(name, attributes[name], attributes[f"WEIGHTS{name[6:]}"] > 0) for name in names]


def _used_joints(geometry: Geometry, count: int, part: Part) -> np.ndarray:
    used = np.unique(np.concatenate([joints[counts] for _, joints, counts in _influences(geometry)]))
    if len(used) and used[-1] >= count:
        raise malformed(f"`/meshes/{part.mesh}` names joint {used[-1]}, and its skin has only {count}")
    return used


def _renumbered(geometry: Geometry, places: np.ndarray) -> Geometry:
    places = places.astype(np.uint8) if places.max() < 256 else places
    new = {name: places[joints * counts] * counts for name, joints, counts in _influences(geometry)}
    return Geometry(geometry.attributes | new, geometry.indices, geometry.targets)
