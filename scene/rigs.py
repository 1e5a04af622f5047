"""A scene's rigs: which slots each drives, and which of them each skin follows."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..assets.arrays import FlatModel, Pose
from ..assets.fault import printable
from ..mir.model import Module, Node
from .hierarchy import part_world
from .model import Binding, Bone, Drawn, Morphing, Motion, Slot
from .motions import Motions
from .references import Sources
from .rules import INVALID


@dataclass(frozen=True, eq=False)
class Rig:
    """A node that plays a motion, and the slots that it moves."""

    node: Node
    motion: Motion
    steered_at: int  # Its own slot if behaviour steers it, or -1.
    slots: dict[int, list[int]] = field(default_factory=dict)  # Those that stand for each part, rising.


class Rigging:
    def __init__(self, module: Module, sources: Sources, slots: Sequence[Slot]) -> None:
        self.motions = Motions(module, sources)
        self.bones: list[Bone] = []
        self._module, self._sources, self._slots = module, sources, slots
        self._rigs: list[Rig] = []
        self._over: dict[str | None, Mapping[Path, Rig]] = {}  # For each node, the nearest rig of each model.
        self._parts: dict[int, tuple[Rig, int]] = {}  # What each slot stands for.
        self._bindings: dict[int, Binding] = {}

    @property
    def steered(self) -> dict[str, str]:
        return {rig.node.id: rig.motion.node.id for rig in self._rigs if rig.motion.is_steered}

    def enter(self, node: Node, slot: int) -> None:
        """Parents come first."""
        if over := self._over.get(node.attrs.get("parent"), {}):
            self._over[node.id] = over
        if "animation" in node.attrs:
            motion = self.motions.played(node.attrs["animation"])
            self._rigs.append(rig := Rig(node, motion, slot if motion.is_steered else -1))
            self._over[node.id] = {**over, rig.motion.file: rig}

    def rig_of(self, node: Node) -> Rig | None:
        """The one that drives its `asset`."""
        over = self._over.get(node.id)
        return over.get(self._sources.path(node.attrs["asset"])) if over else None

    def stand(self, rig: Rig, part: int, slot: int, rest: Pose) -> None:
        """The slot stands for that part, and is a bone if any clip of the rig moves it."""
        rig.slots.setdefault(part, []).append(slot)
        self._parts[slot] = rig, part
        if part in rig.motion.parts:
            self.bones.append(Bone(slot, rig.motion.node.id, part, rest, rig.steered_at))

    def bend(self, rig: Rig, part: int, slot: int) -> None:
        """A slot inside the one that stands for that part takes its place in skins, and carries its meshes."""
        rig.slots[part][-1] = slot
        self._parts[slot] = rig, part

    def check(self) -> None:
        for rig in self._rigs:
            if not rig.slots:
                id, name = rig.node.id, rig.motion.file.name
                message = f"the animation of `{id}` is for {name}, and nothing at or below it stands for a part of that"
                advice = "Place the model with `mesh.animated`, or use the nodes that `me convert` writes for it."
                raise INVALID.error(self._module.place(id, "attrs", "animation"), message, subjects=[id], help=advice)

    def bound(self, each: Drawn) -> Drawn:
        """With its joints and its weights, once every node has its slot."""
        if each.slot not in self._parts:
            return each
        rig, part = self._parts[each.slot]
        if part in rig.motion.morphed and (targets := each.geometry.morphs):
            defaults = tuple(one.weight for one in targets)
            each = each._replace(morphing=Morphing(rig.motion.node.id, part, defaults, rig.steered_at))
        if not each.primitive.bind or each.instances is not None:  # glTF does not say how GPU instances are skinned.
            return each
        if each.slot not in self._bindings:
            self._bindings[each.slot] = self._binding(each.slot, rig, part)
        return each._replace(binding=self._bindings[each.slot])

    def _binding(self, slot: int, rig: Rig, part: int) -> Binding:
        model = rig.motion.model
        skin = model.parts[part].skin
        assert skin
        followed, inverse_binds = [], skin.inverse_binds.copy()
        for row, joint in enumerate(skin.joints):
            if joint in rig.slots:
                followed.append(_closest(self._slots, slot, rig.slots[joint]))
            elif joint not in model.shown:  # The model leaves it out of its scene, so it stays at rest beside the mesh.
                followed.append(slot)
                inverse_binds[row] = np.linalg.pinv(_world(model, part)) @ _world(model, joint) @ inverse_binds[row]
            else:
                id, name = self._slots[slot].node, printable(model.parts[joint].name, 80)
                lacking = f"part {joint}" + (f" ({name})" if name else "")
                message = f"`{id}` is skinned to {lacking}, and no node in the rig `{rig.node.id}` stands for it"
                advice = "Move `animation` to a node above the whole skeleton, or convert the model again."
                raise INVALID.error(self._module.place(id), message, subjects=[id], help=advice)
        return Binding(tuple(followed), inverse_binds)


def _closest(slots: Sequence[Slot], slot: int, candidates: list[int]) -> int:
    """The one with the nearest common ancestor. Subtrees come whole, so it is next to `slot` on one side."""

    def common_ancestor(other: int) -> int:
        low, high = sorted((slot, other))
        while low != high:
            low, high = sorted((low, slots[high].parent or 0))
        return low

    at = bisect(candidates, slot)
    return candidates[0] if len(candidates) == 1 else max(candidates[max(at - 1, 0) : at + 1], key=common_ancestor)


def _world(model: FlatModel, part: int) -> np.ndarray:
    return np.reshape((*part_world(model.parts, part), 0, 0, 0, 1), (4, 4))
