"""What hangs on the nodes of a stage: draws, lights, sprites, joints and bones."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..pack.content import BONE, JOINT
from ..renderer.content import Content, Mesh
from .sprites import sprite_rows
from .validation import require, table

RIGGED_BONE = np.dtype([*BONE.descr, ("rig", "<i4")])  # `rig` is the slot of the rig that behaviour steers, or -1.


@dataclass(frozen=True, eq=False)
class Fixtures:
    """Each row's `node` is an entity's slot. A skin's joints are a run of rows, which its draws share."""

    draws: np.ndarray
    lights: np.ndarray
    joints: np.ndarray
    bones: np.ndarray
    sprites: np.ndarray
    spans: np.ndarray  # For each mesh, how many joints it uses.

    def without(self, gone: np.ndarray) -> "Fixtures":
        """`gone` marks slots. A skinned draw goes with any of its joints."""
        lost = np.concatenate([[0], np.cumsum(gone[self.joints["node"]])])
        first, end = self._runs(self.draws)
        draws, joints = self._with_joints(self.draws[~gone[self.draws["node"]] & (lost[first] == lost[end])])
        lights, bones, sprites = (rows[~gone[rows["node"]]] for rows in (self.lights, self.bones, self.sprites))
        return Fixtures(draws, lights, joints, bones, sprites, self.spans)

    def with_copies(self, twins: np.ndarray, materials: Mapping[int, int]) -> "Fixtures":
        """`twins` gives each slot's copy, or the slot itself if it has none. The copies swap some `materials`."""
        copied = twins != np.arange(len(twins))
        draws, lights, bones = (rows[copied[rows["node"]]] for rows in (self.draws, self.lights, self.bones))
        sprites = self.sprites[copied[self.sprites["node"]]]
        draws, joints = self._with_joints(draws, len(self.joints))
        if materials:
            draws["material"] = [materials.get(number, number) for number in draws["material"].tolist()]
        lights["shadow"] = -1  # The compiler has given out every tile of the atlas.
        bones["rig"] = np.where(bones["rig"] < 0, -1, twins[bones["rig"]])
        added = {"draws": draws, "lights": lights, "joints": joints, "bones": bones, "sprites": sprites}
        for rows in added.values():
            rows["node"] = twins[rows["node"]]
        return replace(self, **{name: np.concatenate([getattr(self, name), rows]) for name, rows in added.items()})

    def with_weights(self, slots: np.ndarray) -> np.ndarray:
        """These slots, and those outside them that carry the morph weights of a steered rig among them."""
        nodes = self.bones["node"][np.isin(self.bones["rig"], slots)]
        return np.concatenate([slots, np.setdiff1d(nodes, slots)]).astype(slots.dtype) if len(nodes) else slots

    def _runs(self, draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        spans = self.spans[draws["mesh"]]
        first = np.where(spans > 0, draws["joints"].astype(np.intp), 0)
        return first, first + spans

    def _with_joints(self, draws: np.ndarray, start: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Only the joints that the draws use, numbered from `start`."""
        (first, end), size = self._runs(draws), len(self.joints) + 1
        used = np.cumsum(np.bincount(first, minlength=size) - np.bincount(end, minlength=size)) > 0
        draws["joints"] = np.where(end > first, start + np.cumsum(used)[first] - 1, 0)
        return draws, self.joints[used[:-1]]


def _span(mesh: Mesh) -> int:
    weights = mesh.morphs.weight_nodes if mesh.morphs else 0
    return weights if mesh.skin is None else max(weights, int(mesh.skin["joints"].max()) + 1)


def fixtures_of(content: Content) -> Fixtures:
    scene, draws = content.stored, content.draws
    joints, bones = table(scene, "joints", JOINT), table(scene, "bones", BONE)
    spans = np.array(list(map(_span, content.meshes)), np.intp)
    needed = spans[draws["mesh"]]
    require(scene, (needed == 0) | (draws["joints"] + needed <= len(joints)), "a skin with joints that it lacks")
    for rows, numbers, noun in ((joints, "inverse_bind", "joint"), (bones, "rest", "bone")):
        require(scene, rows["node"] < len(content.nodes), f"a {noun} on a node that it lacks")
        require(scene, np.isfinite(rows[numbers]), f"a {noun} whose transform is not a number")
    return Fixtures(draws, content.lights.copy(), joints, _rigged(content, bones), sprite_rows(content), spans)


def _rigged(content: Content, bones: np.ndarray) -> np.ndarray:
    scene, rows = content.stored, np.zeros(len(bones), RIGGED_BONE)
    rigs = table(scene, "bone_rigs", RIGGED_BONE["rig"]) if scene.has("bone_rigs") else np.full(len(bones), -1)
    require(scene, len(rigs) == len(bones) and rigs < len(content.nodes), "a bone in a rig that it lacks")
    rows[list(BONE.names or ())], rows["rig"] = bones, rigs
    return rows
