"""Chooses which nodes to join, mildest first, and stops when the counts are low enough. It changes nothing."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ...assets.gltf.editable import Gltf
from ...assets.gltf.references import entries
from .hierarchy import SCENE, Hierarchy, Part, is_invertible
from .instances import sides
from .primitives import Call, call_of, is_joinable, target_count

COUNTS: tuple[str, ...] = ("draw", "skinned_nodes", "static_nodes", "meshes")
MOST_JOINTS = 256  # That joining puts in one skin. Engines skin no more on phones, or in WebGL.
MOST_COPIED = 4_000_000  # Vertices that joining adds, by baking a mesh that several nodes shared.


class Plan(NamedTuple):
    instances: list[list[Part]]
    joins: list[list[Part]]
    counts: dict[str, int]  # Once it is carried out.


@dataclass(eq=False)
class _Group:
    parts: list[Part]
    calls: set[Call]
    bones: set[int]  # The joints or anchors that its vertices follow.
    has_skin: bool
    morphs: bool

    @property
    def measure(self) -> str:
        return "skinned_nodes" if self.has_skin or self.morphs else "static_nodes"


class Planner:
    def __init__(self, gltf: Gltf, hierarchy: Hierarchy) -> None:
        self._hierarchy, root = hierarchy, gltf.json
        meshes, nodes = entries(root, "meshes"), hierarchy.nodes
        self._users = Counter(nodes[node]["mesh"] for node in hierarchy.drawing)
        self._calls = {
            mesh: list(dict.fromkeys(call_of(gltf, primitive) for primitive in meshes[mesh]["primitives"]))
            for mesh in self._users
            if is_joinable(meshes[mesh]) and ("meshes", mesh) not in hierarchy.held
        }
        self.crowded = [mesh for mesh, calls in self._calls.items() if len(calls) < len(meshes[mesh]["primitives"])]
        self.doubled = sum(len(meshes[mesh]["primitives"]) - len(self._calls[mesh]) for mesh in self.crowded)
        self._vertices = {
            mesh: sum(root["accessors"][each["attributes"]["POSITION"]]["count"] for each in meshes[mesh]["primitives"])
            for mesh in self._calls
        }
        self._joints = [skin["joints"] for skin in entries(root, "skins")]
        self.counts = dict.fromkeys(COUNTS, 0) | {"meshes": len(self._users)}  # With primitives joined in each mesh.
        for number in hierarchy.drawing:
            mesh = nodes[number]["mesh"]
            self.counts["draw"] += len(self._calls.get(mesh) or meshes[mesh]["primitives"])
            self.counts[
                "skinned_nodes" if "skin" in nodes[number] or target_count(meshes[mesh]) else "static_nodes"
            ] += 1
        blended = {n for n, each in enumerate(entries(root, "materials")) if each.get("alphaMode") == "BLEND"}
        self._blended = {mesh for mesh, calls in self._calls.items() if any(c.material in blended for c in calls)}
        self._still_top = self._still_skeleton()
        self._repeats = self._repeated()
        self._pairs = self._candidates(hierarchy.parts)

    @property
    def has_repeats(self) -> bool:
        return bool(self._repeats)

    def plan(self, goal: Mapping[str, int], *, instances: bool, skins: bool) -> Plan:
        """`skins` allows nodes that move apart to become bones of one skin."""
        counts, users = dict(self.counts), self._users.copy()

        def is_wanted(change: dict[str, int], opens_way: str = "") -> bool:
            if any(change[name] > 0 and counts[name] + change[name] > goal[name] for name in goal.keys() - {"meshes"}):
                return False
            return any(counts[name] > goal[name] and (change[name] < 0 or name == opens_way) for name in goal)

        def take(change: dict[str, int]) -> None:
            for name in COUNTS:
                counts[name] += change[name]

        batches = []
        for parts in self._repeats if instances else ():
            change = dict.fromkeys(COUNTS, 0) | {"draw": -len(self._calls[parts[0].mesh]), "static_nodes": -1}
            size = 1
            while size < len(parts) and is_wanted(change):
                take(change)
                size += 1
            if size > 1:
                batches.append(parts[:size])
        instanced = {part.node for batch in batches for part in batch}
        rest = [part for part in self._hierarchy.parts if part.node not in instanced]
        groups = {part.node: self._alone(part) for part in rest}
        copied = 0
        for first, second in self._candidates(rest) if instanced else self._pairs:
            if all(counts[name] <= goal[name] for name in goal):
                break
            large, small = groups[first], groups[second]
            if large is small:
                continue
            if len(large.parts) < len(small.parts):
                large, small = small, large
            bones = len(large.bones) + len(small.bones - large.bones)
            has_skin = large.has_skin or small.has_skin or bones > 1
            if has_skin and not skins and not (large.has_skin and small.has_skin):
                continue
            leaving = Counter(group.parts[0].mesh for group in (large, small) if len(group.parts) == 1)
            freed = [mesh for mesh in leaving if users[mesh] == leaving[mesh]]
            added = sum(self._vertices[mesh] * (leaving[mesh] - (mesh in freed)) for mesh in leaving)
            if bones > max(MOST_JOINTS, len(large.bones), len(small.bones)) or copied + added > MOST_COPIED:
                continue
            change = dict.fromkeys(COUNTS, 0)
            change["draw"] = -len(large.calls & small.calls)
            change["meshes"] = leaving.total() - 1 - len(freed)
            change[large.measure] -= 1
            change[small.measure] -= 1
            change["skinned_nodes" if has_skin or large.morphs or small.morphs else "static_nodes"] += 1
            if not is_wanted(change, opens_way="meshes"):  # A shared mesh goes only with its last node.
                continue
            take(change)
            users.subtract(leaving)
            copied += added
            large.parts += small.parts
            large.calls |= small.calls
            large.bones |= small.bones
            large.has_skin, large.morphs = has_skin, large.morphs or small.morphs
            groups.update((part.node, large) for part in small.parts)
        joins: dict[_Group, list[Part]] = {}
        for part in rest:
            if len(groups[part.node].parts) > 1:
                joins.setdefault(groups[part.node], []).append(part)
        return Plan(batches, list(joins.values()), counts)

    def _alone(self, part: Part) -> _Group:
        bones = {part.anchor} if part.skin is None else set(self._joints[part.skin])
        return _Group([part], set(self._calls[part.mesh]), bones, part.skin is not None, part.morphs)

    def _repeated(self) -> list[list[Part]]:
        """The nodes that could be instances of one mesh. The most numerous come first."""
        hierarchy = self._hierarchy
        rigid = [part for part in hierarchy.parts if part.skin is None and not part.morphs]
        repeats: dict[Hashable, list[Part]] = {}
        for part, side in zip(rigid, sides(hierarchy.placed[[part.node for part in rigid]]), strict=True):
            if side and part.company.view == "auto" and part.mesh not in self._blended:  # Instances are not sorted.
                repeats.setdefault((part.mesh, part.anchor, part.company, side), []).append(part)
        return sorted((parts for parts in repeats.values() if len(parts) > 1), key=len, reverse=True)

    def _candidates(self, parts: list[Part]) -> list[tuple[int, int]]:
        """Pairs of nodes whose groups may be joined, in order of what that gives up."""
        parts = sorted(parts, key=lambda part: (part.skin is None, not part.morphs))  # Each kind is an unbroken chain.
        # Joining spreads morph targets over more vertices, and ends the sorting of what is see-through.
        plain = [part for part in parts if not part.morphs and part.mesh not in self._blended]
        pairs = []
        for among in (plain, parts) if len(plain) < len(parts) else (parts,):
            together = [(self._together(part), part) for part in among]
            rigged = [(place, part) for part in among if (place := self._rig(part))]
            for placed in (together, rigged):
                calls = self._calls
                pairs += _chained(((place, frozenset(calls[part.mesh])), part) for place, part in placed)
                pairs += _chained(((place, call), part) for place, part in placed for call in calls[part.mesh])
                pairs += _chained(placed)
        return list(dict.fromkeys(pairs))

    def _together(self, part: Part) -> Hashable:
        """Equal for nodes that lose no freedom to move by being joined."""
        return (part.company, "skin", part.skin) if part.skin is not None else (part.company, part.anchor)

    def _rig(self, part: Part) -> Hashable:
        """Equal for nodes that one skin can move. A skin's joints must have one root."""
        tops = self._hierarchy.tops
        if part.skin is not None:
            top = tops[self._joints[part.skin][0]]
        else:
            top = self._still_top if part.anchor == SCENE else tops[part.node]
        return None if top == SCENE else (part.company, top)

    def _still_skeleton(self) -> int:
        """A root that never moves, and has parts below it that do. Fixed parts can be bound to it."""
        hierarchy = self._hierarchy
        for part in sorted(hierarchy.parts, key=lambda part: part.skin is None):
            bones = [part.anchor] if part.skin is None else self._joints[part.skin]
            top = hierarchy.tops[bones[0]]
            if top != SCENE and hierarchy.anchors[top] == SCENE and is_invertible(hierarchy.world[top]):
                return top
        return SCENE


def _chained(keyed: Iterable[tuple[Hashable, Part]]) -> list[tuple[int, int]]:
    """Each node, paired with the last one before it that has its key."""
    last: dict[Hashable, int] = {}
    pairs = []
    for key, part in keyed:
        if key in last:
            pairs.append((last[key], part.node))
        last[key] = part.node
    return pairs
