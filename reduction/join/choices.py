"""The ways in which a model's parts can be joined, and how to carry one out."""

from collections.abc import Iterator, Mapping, Set
from typing import Literal, NamedTuple, get_args

from ...assets.fault import printable
from ...assets.gltf.editable import Gltf
from ...report.fits import ChangeName
from ...report.words import counted, listed
from .atlas import Atlas, Reach, merge_materials
from .hierarchy import Hierarchy
from .instances import INSTANCING, instance, share_identical
from .materials import merge_identical, uses
from .nodes import join_nodes, needs_skin
from .plan import COUNTS, Plan, Planner
from .primitives import Geometries, join_within

Change = tuple[ChangeName, str]
Materials = Literal["kept", "identical"] | Reach  # Each does what the ones before it do.


class Joining(NamedTuple):
    """Complete in itself: it is applied to the model as it was. `Joining(*fields)` undoes a trip through JSON."""

    materials: Materials  # The most that is done to them.
    most_merged: int | None  # How many of them a palette or an atlas may do away with.
    instances: bool
    skins: bool  # Whether nodes that move apart may become bones of one skin.
    goal: dict[str, int]  # Nodes are joined until these counts are reached.
    counts: dict[str, int]  # Of draws, nodes and meshes, once it is applied.
    changes: list[Change]
    loses: int  # The separate primitives, materials and nodes that it gives up.


class _Merged(NamedTuple):
    """What was done to materials and meshes, before any nodes are joined."""

    changes: list[Change]
    loses: int


def joinings(gltf: Gltf, extensions: Set[str], limits: Mapping[str, int] | None = None) -> list[Joining]:
    """From the mildest to the most. Some of them join just enough to meet the `limits`, which are by measure."""
    gltf, limits = gltf.copy(), limits or {}
    hierarchy, geometries = Hierarchy(gltf), Geometries(gltf)
    can_instance = INSTANCING in extensions or INSTANCING in (gltf.json.get("extensionsUsed") or ())
    found: dict[object, Joining] = {}

    def offer(trial: Gltf, materials: Materials, most: int | None, merged: _Merged) -> int:
        """Returns the fewest draws that it reaches."""
        planner = Planner(trial, hierarchy)
        fewest = planner.counts["draw"]
        for instances in (False, True) if can_instance and planner.has_repeats else (False,):
            is_graded = materials in ("kept", "identical")
            for skins, goal, plan in _plans(planner, limits, instances=instances, is_graded=is_graded):
                changes, loses = _described(trial, merged, planner, plan)
                if changes:
                    joining = Joining(materials, most, instances, skins, goal, plan.counts, changes, loses)
                    found.setdefault((*changes, *plan.counts.values()), joining)
                fewest = min(fewest, plan.counts["draw"])
        return fewest

    draws = offer(gltf, "kept", None, _Merged([], 0))
    if (identical := _merge_identical(gltf, hierarchy)).changes:
        draws = offer(gltf, "identical", None, identical)
    in_use = len({each["material"] for each in uses(gltf.json)})
    over = max(in_use - limits.get("materials", in_use), draws - limits.get("draw", draws))
    seen = [identical]
    for reach in get_args(Reach):
        for most in (None, over) if over > 0 else (None,):
            trial = gltf.copy()
            atlases = merge_materials(trial, geometries, hierarchy.held, reach, most=most, paint=False)
            merged = _with_atlases(identical, atlases)
            if merged not in seen:
                seen.append(merged)
                offer(trial, reach, most, merged)
            elif most is None:
                break
    return sorted(found.values(), key=lambda joining: joining.loses)


def join(gltf: Gltf, joining: Joining) -> list[Change]:
    """What falls out of use is left for the writer to drop."""
    hierarchy, geometries, materials = Hierarchy(gltf), Geometries(gltf), joining.materials
    merged = _Merged([], 0) if materials == "kept" else _merge_identical(gltf, hierarchy)
    if materials not in ("kept", "identical"):
        atlases = merge_materials(gltf, geometries, hierarchy.held, materials, most=joining.most_merged, paint=True)
        merged = _with_atlases(merged, atlases)
    planner = Planner(gltf, hierarchy)
    plan = planner.plan(joining.goal, instances=joining.instances, skins=joining.skins)
    changes, _ = _described(gltf, merged, planner, plan)
    for parts in plan.instances:
        instance(gltf, hierarchy, parts)
    join_nodes(gltf, hierarchy, geometries, plan.joins)
    drawn = {node.get("mesh") for node in hierarchy.nodes}
    for mesh in planner.crowded:
        if mesh in drawn:
            join_within(gltf, geometries, gltf.json["meshes"][mesh])
    return changes


def _merge_identical(gltf: Gltf, hierarchy: Hierarchy) -> _Merged:
    materials, meshes = merge_identical(gltf, hierarchy.held), share_identical(gltf, hierarchy)
    changes: list[Change] = []
    if materials:
        changes.append(("join", f"{counted(materials, 'material')} replaced by an identical one"))
    if meshes:
        changes.append(("join", f"{counted(meshes, 'mesh', 'meshes')} replaced by an identical one"))
    return _Merged(changes, materials + meshes)


def _with_atlases(merged: _Merged, atlases: list[Atlas]) -> _Merged:
    loses = sum(atlas.materials - 1 + atlas.one_sided for atlas in atlases)
    return _Merged([*merged.changes, *map(_atlas_change, atlases)], merged.loses + loses)


def _plans(
    planner: Planner, limits: Mapping[str, int], *, instances: bool, is_graded: bool
) -> Iterator[tuple[bool, dict[str, int], Plan]]:
    """Each after whether it may make bones of nodes, and its goal."""
    yield False, {}, planner.plan({}, instances=False, skins=False)
    stated = {name: limits[name] for name in COUNTS if name in limits}
    before = None
    for skins in (False, True):
        everything = {"draw": 0, "meshes": 0}
        most = planner.plan(everything, instances=instances, skins=skins)
        if most.counts == before:
            break
        before, least = most.counts, most.counts["draw"]
        goals = [stated, {"draw": least}]
        if is_graded:  # For a limit that several files share.
            saved = planner.counts["draw"] - least
            goals += [{"draw": least + saved * sixteenths // 16} for sixteenths in (12, 8, 4, 1)]
        for place, goal in enumerate(goals):
            if goal and goal not in goals[:place]:
                yield skins, goal, planner.plan(goal, instances=instances, skins=skins)
        yield skins, everything, most


def _described(gltf: Gltf, merged: _Merged, planner: Planner, plan: Plan) -> tuple[list[Change], int]:
    """The changes, and the separate parts that they give up."""
    changes = list(merged.changes)
    if planner.doubled:
        changes.append(
            ("join", f"{counted(planner.doubled, 'primitive')} joined to another of the same mesh and material")
        )
    if plan.instances:
        nodes = sum(map(len, plan.instances))
        changes.append(("instance", f"{nodes:,} meshes drawn as instances, by {counted(len(plan.instances), 'node')}"))
    kinds: tuple[tuple[ChangeName, bool, str], ...] = (("join", False, "mesh"), ("join-skins", True, "skinned mesh"))
    for name, has_skin, noun in kinds:
        if groups := [parts for parts in plan.joins if needs_skin(parts) == has_skin]:
            nodes = [part.node for parts in groups for part in parts]
            into = counted(len(groups), noun, f"{noun}es")
            changes.append((name, f"{len(nodes):,} meshes joined into {into}: {_names(gltf, nodes)}"))
    nodes_lost = sum(len(parts) - 1 for parts in (*plan.instances, *plan.joins))
    return changes, merged.loses + planner.doubled + nodes_lost


def _atlas_change(atlas: Atlas) -> Change:
    size = "{}×{}".format(*atlas.size)
    if atlas.scale < 1:
        size += f", at {atlas.scale:.0%} of their size"
    if atlas.one_sided:
        size += f"; {atlas.one_sided:,} of them had one side, and now {'has' if atlas.one_sided == 1 else 'have'} two"
    if atlas.is_palette:
        return "palette", f"{atlas.materials:,} plain materials became one, with a palette of {size}"
    return "atlas", f"{atlas.materials:,} materials became one, with an atlas of {size}"


def _names(gltf: Gltf, nodes: list[int]) -> str:
    return listed(
        [printable(str(gltf.json["nodes"][node].get("name") or f"node {node}"), 40) for node in nodes], most=4
    )
