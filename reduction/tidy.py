"""The changes that lose nothing: dropping what nothing uses, and storing once what a file holds twice."""

from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..assets.arrays import Array
from ..assets.fault import Fault
from ..assets.gltf.editable import Gltf
from ..assets.gltf.layout import usages
from ..assets.gltf.references import Entry, Json, entries, references, vertex_accessors
from ..report.fits import ChangeName
from ..report.words import counted, listed

_NODE_CONTENT = ("mesh", "camera", "extensions", "extras")
_NODES = {"nodes": ("node", "nodes")}
_NOUNS = {
    "meshes": ("mesh", "meshes"),
    "materials": ("material", "materials"),
    "textures": ("texture", "textures"),
    "images": ("image", "images"),
    "accessors": ("accessor", "accessors"),
    "bufferViews": ("buffer view", "buffer views"),
}


class VertexSet(NamedTuple):
    """Accessors that hold one run of vertices, and the only primitives that use them."""

    accessors: list[int]
    primitives: list[Json]
    arrays: list[Array]  # Of each accessor.
    corners: list[Array]  # Of each primitive.


def tidy(gltf: Gltf) -> list[tuple[ChangeName, str]]:
    """Each change that was made, with its detail in words."""
    details: list[tuple[ChangeName, str | None]] = [
        ("prune", _prune(gltf)),
        ("share-image", _share_images(gltf)),
        ("weld", _weld(gltf)),
        ("prune", _share_accessors(gltf)),
    ]
    gltf.drop_unused()
    return [(change, detail) for change, detail in details if detail]


def prune_idle(gltf: Gltf) -> str | None:
    """For limits that count what a file stores: drops the nodes and materials that play no part, even with names."""
    root, fixed = gltf.json, gltf.unknown_references()
    nodes = set() if "nodes" in fixed else _idle_nodes(gltf)
    gltf.drop_nodes(nodes)
    if "materials" not in fixed:
        materials = set(map(id, entries(root, "materials")))
        gltf.spare = [each for each in gltf.spare if id(each) not in materials]
    return _dropped(gltf.drop_unused() | {("nodes", number) for number in nodes})


def vertex_sets(gltf: Gltf) -> Iterator[VertexSet]:
    """Those whose vertices may be renumbered."""
    fixed, sets, barred = gltf.fixed_meshes(), dict[tuple[int, ...], list[Json]](), set(gltf.in_draco)
    for number, mesh in enumerate(entries(gltf.json, "meshes")):
        for primitive in mesh["primitives"]:
            accessors = tuple(sorted(set(vertex_accessors(primitive))))
            sets.setdefault(accessors, []).append(primitive)
            if number in fixed or "POSITION" not in primitive["attributes"]:
                barred.update(accessors)
    barred.update(each for each, count in Counter(each for key in sets for each in key).items() if count > 1)
    barred.update(gltf.protected("accessors"))
    for accessors, primitives in sets.items():
        if not accessors or not barred.isdisjoint(accessors):
            continue
        arrays = [gltf.array(each) for each in accessors]
        count = len(arrays[0])
        corners = [
            np.arange(count) if each.get("indices") is None else gltf.array(each["indices"])[:, 0]
            for each in primitives
        ]
        is_sound = all(
            len(each) and each.dtype.kind != "f" and each.min() >= 0 and each.max() < count for each in corners
        )
        if is_sound and all(len(each) == count for each in arrays):
            yield VertexSet(list(accessors), primitives, arrays, corners)


def renumber(gltf: Gltf, vertices: VertexSet, kept: Array, corners: list[Array]) -> None:
    """Leaves the vertices that are `kept`, in that order, and gives each primitive its `corners` among those."""
    for accessor, values in zip(vertices.accessors, vertices.arrays, strict=True):
        gltf.set_array(accessor, values[kept])
    made: dict[bytes, int] = {}
    for primitive, indices in zip(vertices.primitives, corners, strict=True):
        indices = indices.astype(np.int64)
        if (key := indices.tobytes()) not in made:
            made[key] = gltf.add_array(indices)
        primitive["indices"] = made[key]


def _prune(gltf: Gltf) -> str | None:
    root, fixed = gltf.json, gltf.unknown_references()
    # Skins and plain materials weigh next to nothing, and code may ask for them by name.
    textured = {each.owner for each in references(root, arrays=["textures"])}
    kept = [each for number, each in enumerate(entries(root, "materials")) if ("materials", number) not in textured]
    kept = [each for each in kept if each.get("name")] + entries(root, "skins")
    # A file that places no mesh is a library of whatever it has.
    if all(node.get("mesh") is None for node in entries(root, "nodes")):
        kept += next(filter(None, (entries(root, array) for array in _NOUNS)), [])
    guarded = {id(each) for array in fixed for each in entries(root, array)}
    gltf.spare = kept + [each for each in gltf.spare if id(each) in guarded]
    return _dropped(gltf.drop_unused())


def _idle_nodes(gltf: Gltf) -> set[int]:
    """Those that hold nothing that a scene shows, that nothing names, and that are above no other kind."""
    nodes, scenes = entries(gltf.json, "nodes"), entries(gltf.json, "scenes")
    shown = [int(each) for scene in scenes for each in scene.get("nodes") or ()]
    if not shown:
        return set()
    for number in shown:
        shown += map(int, nodes[number].get("children") or ())
    needed = gltf.protected_nodes() | {
        number for number in shown if any(nodes[number].get(key) is not None for key in _NODE_CONTENT)
    }
    if "VRM" in gltf.had:  # Its springs swing all that is below the bones that they name.
        needed.update(shown)
    parents = {int(child): number for number, node in enumerate(nodes) for child in node.get("children") or ()}
    for number in (pending := list(needed)):
        if number in parents and parents[number] not in needed:
            needed.add(parents[number])
            pending.append(parents[number])
    return set(range(len(nodes))) - needed if needed else set()


def _dropped(unused: set[Entry]) -> str | None:
    counts = Counter(array for array, _ in unused)
    dropped = [counted(counts[array], *nouns) for array, nouns in (_NODES | _NOUNS).items() if counts[array]]
    return f"dropped {listed(dropped)} that nothing used" if dropped else None


def _share_images(gltf: Gltf) -> str | None:
    if "images" in gltf.unknown_references():
        return None
    firsts: dict[bytes, int] = {}
    same: dict[int, int] = {}
    for number, image in enumerate(entries(gltf.json, "images")):
        with suppress(Fault):  # It is missing.
            if "extras" not in image and "extensions" not in image:
                same[number] = firsts.setdefault(gltf.image_bytes(number), number)
    count = _repoint(gltf, "images", same)
    return f"dropped {counted(count, 'duplicate image')}" if count else None


def _weld(gltf: Gltf) -> str | None:
    if gltf.draco:  # The writer would round what had changed.
        return None
    before = after = 0
    for vertices in vertex_sets(gltf):
        if any(_is_compact(gltf, each) for each in vertices.accessors):
            continue
        count = len(vertices.arrays[0])
        is_used = np.zeros(count, bool)
        for corners in vertices.corners:
            is_used[corners] = True
        used = np.flatnonzero(is_used)
        rows = np.hstack([values.view(np.uint8) for values in vertices.arrays])[used]
        _, firsts, kinds = np.unique(rows.view(f"V{rows.shape[1]}")[:, 0], return_index=True, return_inverse=True)
        indexed = zip(vertices.primitives, vertices.corners, strict=True)
        old_bytes = count * rows.shape[1] + sum(
            corners.nbytes for each, corners in indexed if each.get("indices") is not None
        )
        new_bytes = len(firsts) * rows.shape[1] + sum(map(len, vertices.corners)) * (2 if len(firsts) <= 0xFFFF else 4)
        if new_bytes >= old_bytes:
            continue
        order, numbers = np.argsort(firsts), np.zeros(count, np.int64)
        numbers[used] = np.argsort(order)[kinds]
        renumber(gltf, vertices, used[firsts[order]], [numbers[corners] for corners in vertices.corners])
        before, after = before + count, after + len(firsts)
    if after < before:
        return f"welded {before:,} vertices into {after:,}"
    return "stored indices in 16 bits" if before else None


def _is_compact(gltf: Gltf, number: int) -> bool:
    """Whether it takes less room than it would if it were stored again."""
    accessor = gltf.accessor(number)
    if accessor.view is None:
        return not gltf.has_sparse
    return bool(accessor.view.meshopt and accessor.view.meshopt.text("filter") not in (None, "NONE", "EXPONENTIAL"))


def _share_accessors(gltf: Gltf) -> str | None:
    if "accessors" in gltf.unknown_references():
        return None
    usage_of, alike = usages(gltf), dict[Hashable, list[int]]()
    owners = {each.number: each.owner and each.owner[0] for each in references(gltf.json, arrays=["accessors"])}
    for number in sorted(owners.keys() - gltf.in_draco.keys()):
        accessor = gltf.json["accessors"][number]
        if "extras" not in accessor and "extensions" not in accessor:
            kind = [accessor.get(key) for key in ("componentType", "type", "count", "normalized", "min", "max")]
            alike.setdefault((owners[number], usage_of.get(number), repr(kind)), []).append(number)
    same: dict[int, int] = {}
    for numbers in alike.values():
        firsts: dict[bytes, int] = {}
        for number in numbers if len(numbers) > 1 else ():
            same[number] = firsts.setdefault(gltf.array(number).tobytes(), number)
    count = _repoint(gltf, "accessors", same)
    return f"dropped {counted(count, 'duplicate accessor')}" if count else None


def _repoint(gltf: Gltf, array: str, same: dict[int, int]) -> int:
    """Turns references to each entry toward the one that is the same, and tells how many entries that frees."""
    freed = set()
    for each in references(gltf.json, arrays=[array]):
        if same.get(each.number, each.number) != each.number:
            each.point_to(same[each.number])
            freed.add(each.number)
    return len(freed)
