"""A scene with its repetition folded away, so that judging an edit need not visit every node.

Most nodes of a large scene are leaves that differ from their siblings only in where they stand. One of each such flock
is resolved, and counts for all. The rules then run unchanged, and come to the same verdict.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from ..assets.reading import Reading
from ..geometry.matrices import square
from ..geometry.transforms import IDENTITY, Matrix
from ..mir.check import check
from ..mir.model import Module, Node
from ..mir.ops import GRAPH_OF, OPS
from ..mir.ops.placing import PLACING_OPS
from ..mir.order import id_key, references
from ..mir.printer import value_text
from ..report.diagnostic import InputError
from .hierarchy import matrix_of
from .model import Drawn, Folded, Scene, corners_of
from .resolve import FURTHEST, MOST_PLACED, resolve, resolved

_OWN = ("name", "position", "yaw", "rotation", "scale", "matrix")
_PLAIN_GRAPHS = ("scene", "material")  # Rigs and behaviour tell nodes apart that look alike.
_order = lru_cache(1 << 17)(id_key)


@dataclass(frozen=True, eq=False)
class Flock:
    like: Node
    matrices: Mapping[str, Matrix]  # Of each member.
    boxes: dict[Hashable, np.ndarray] = field(default_factory=dict)  # Worked out before, by what went into them.
    sound_with: set[Hashable] = field(default_factory=set)  # The ops of its `mentioned`, when its leader had no fault.

    @cached_property
    def leader(self) -> Node:
        attrs = {key: value for key, value in self.like.attrs.items() if key not in _OWN}
        return self.like._replace(id=min(self.matrices, key=_order), attrs=attrs)

    @cached_property
    def folded(self) -> Folded:
        return Folded(square(list(self.matrices.values())), len("".join(self.matrices).encode()), {})

    @cached_property
    def mentioned(self) -> tuple[str, ...]:
        return tuple(references(self.leader))


@dataclass(frozen=True)
class Folding:
    nodes: Mapping[str, Node] = field(default_factory=dict)
    kept: Mapping[str, Node] = field(default_factory=dict)  # Those in no flock.
    flocks: Mapping[Hashable, Flock] = field(default_factory=dict)
    flock_of: Mapping[str, Hashable] = field(default_factory=dict)
    mentions: Counter[str] = field(default_factory=Counter)

    def updated(self, module: Module, changed: Iterable[str]) -> "Folding":
        """`changed` has the id of every node that `module` has gained, lost or changed."""
        mentions, touched = self.mentions.copy(), dict.fromkeys(changed)
        for id in list(touched):
            for sign, node in ((-1, self.nodes.get(id)), (1, module.nodes.get(id))):
                if node:
                    for other in references(node):
                        mentions[other] += sign
                        touched[other] = None
        kept, flock_of = dict(self.kept), dict(self.flock_of)
        members: dict[Hashable, tuple[Node, dict[str, Matrix]]] = {}

        def flock(key: Hashable, like: Node) -> dict[str, Matrix]:
            if key not in members:
                members[key] = like, dict(self.flocks[key].matrices) if key in self.flocks else {}
            return members[key][1]

        for id in touched:
            kept.pop(id, None)
            if (key := flock_of.pop(id, None)) is not None:
                del flock(key, self.nodes[id])[id]
            if (node := module.nodes.get(id)) and not mentions[id] and (key := _kind_of(node)):
                flock(key, node)[id], flock_of[id] = matrix_of(module, node), key
            elif node:
                kept[id] = node
        flocks = {**self.flocks, **{key: Flock(*made) for key, made in members.items()}}
        return Folding(module.nodes, kept, {k: each for k, each in flocks.items() if each.matrices}, flock_of, mentions)


def _kind_of(node: Node) -> Hashable | None:
    """None for a node that must be judged on its own."""
    if not node.op.startswith(("mesh.static", "shape.")) or node.op not in OPS or node.budget or node.inputs:
        return None
    if not node.attrs.keys().isdisjoint(("ms", "tint", "glow")) or "model" in node.provenance:
        return None
    known = OPS[node.op].attrs
    for key in (key for key in _OWN if key in node.attrs):
        if not (known[key].kind.fits(node.attrs[key]) and node.attrs.keys().isdisjoint(known[key].excludes)):
            return None
    shared = {key: value for key, value in node.attrs.items() if key not in _OWN}
    return node.op, value_text(shared), value_text(node.provenance)


def resolve_folded(module: Module, folding: Folding, reading: Reading) -> Scene:
    """For checks, and never for a build. A scene with a fault is resolved in full, which names every node at fault."""
    if any(GRAPH_OF.get(node.op) not in _PLAIN_GRAPHS or node.op in PLACING_OPS for node in folding.kept.values()):
        return resolve(reading)
    flocks = {flock.leader.id: flock for flock in folding.flocks.values()}
    nodes = {**folding.kept, **{id: flock.leader for id, flock in flocks.items()}}
    if any(node.attrs.get("join") for node in nodes.values()):  # What can be joined depends on where each stands.
        return resolve(reading)
    small = replace(module, nodes={id: nodes[id] for id in sorted(nodes, key=_order)})
    try:
        scene = _multiplied(resolved(reading, small, apart=flocks), flocks) if _is_sound(small, flocks) else None
    except InputError:
        scene = None
    return scene or resolve(reading)


def _is_sound(module: Module, flocks: Mapping[str, Flock]) -> bool:
    """A leader's faults follow from itself and the ops of the nodes that it mentions, so most need no second check."""
    ops = {id: node.op for id, node in module.nodes.items()}
    around = {id: tuple(map(ops.get, flock.mentioned)) for id, flock in flocks.items()}
    if check(module, sound={id for id, flock in flocks.items() if around[id] in flock.sound_with}):
        return False
    for id, flock in flocks.items():
        flock.sound_with.add(around[id])
    return True


def _multiplied(scene: Scene, flocks: Mapping[str, Flock]) -> Scene | None:
    counts = {id: len(flock.matrices) for id, flock in flocks.items()}
    drawn = tuple(each._replace(calls=counts.get(each.node, 1)) for each in scene.drawn)
    boxes = [_box(scene, each, flocks[each.node]) for each in drawn if each.node in flocks and each.copies]
    points = np.array([*boxes, *filter(None, [scene.bounds])]).reshape(-1, 3)
    if sum(each.copies for each in drawn) > MOST_PLACED or not np.abs(points).max(initial=0) < FURTHEST**0.5:
        return None
    return replace(
        scene,
        drawn=drawn,
        lamps=tuple(each for lamp in scene.lamps for each in [lamp] * counts.get(scene.slots[lamp.slot].node, 1)),
        bounds=(tuple(points.min(axis=0).tolist()), tuple(points.max(axis=0).tolist())) if len(points) else None,
        folded={id: flock.folded for id, flock in flocks.items()},
    )


def _box(scene: Scene, each: Drawn, flock: Flock) -> np.ndarray:
    own = scene.slot_of[each.node]
    above = IDENTITY if (parent := scene.slots[own].parent) is None else scene.slots[parent].world
    inner = IDENTITY if each.slot == own else scene.slots[each.slot].local
    if (key := (each.primitive, id(each.instances), above, inner)) not in flock.boxes:
        matrices = square([above]) @ flock.folded.squares @ square([inner])
        points = (matrices @ corners_of(each))[:, :3]
        flock.boxes[key] = np.array([points.min(axis=(0, 2)), points.max(axis=(0, 2))])
    return flock.boxes[key]
