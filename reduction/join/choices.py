"""The ways in which a model's parts can be joined, and how to carry one out."""

from collections.abc import Mapping, Set
from typing import Literal, NamedTuple

from ...assets.fault import printable
from ...assets.gltf.editable import Gltf
from ...report.fits import ChangeName
from ...report.words import counted, listed
from .atlas import Atlas, merge_materials
from .hierarchy import Hierarchy
from .instances import INSTANCING, instance
from .materials import merge_identical, uses
from .nodes import join_nodes, needs_skin
from .plan import COUNTS, Plan, Planner
from .primitives import Geometries, join_within

Change = tuple[ChangeName, str]
Materials = Literal["identical", "palette", "atlas"]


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


class _Stage(NamedTuple):
    """A model whose materials have been merged."""

    hierarchy: Hierarchy
    planner: Planner
    changes: list[Change]
    merged: int


def joinings(gltf: Gltf, extensions: Set[str], limits: Mapping[str, int] | None = None) -> list[Joining]:
    """From the mildest to the most. Some of them join just enough to meet the `limits`, which are by measure."""
    limits = limits or {}
    can_instance = INSTANCING in extensions or INSTANCING in (gltf.json.get("extensionsUsed") or ())
    in_use = len({each["material"] for each in uses(gltf.json)})
    found: dict[object, Joining] = {}
    seen: list[list[Change]] = []
    levels: list[tuple[Materials, int | None]] = [("identical", None), ("palette", None), ("atlas", None)]
    for materials, most in levels:
        trial = gltf.copy()
        stage = _with_materials(trial, materials, most, paint=False)
        if stage.changes in seen:
            continue
        seen.append(stage.changes)
        if materials == "identical" and (over := in_use - stage.merged - limits.get("materials", in_use)) > 0:
            levels += [("palette", over), ("atlas", over)]
        for instances in (False, True) if can_instance and stage.planner.has_repeats else (False,):
            for skins, goal in _goals(stage.planner, limits, instances, is_graded=materials == "identical"):
                plan = stage.planner.plan(goal, instances=instances, skins=skins)
                changes, loses = _described(trial, stage, plan)
                if changes:
                    joining = Joining(materials, most, instances, skins, goal, plan.counts, changes, loses)
                    found.setdefault((*changes, *plan.counts.values()), joining)
    return sorted(found.values(), key=lambda joining: joining.loses)


def join(gltf: Gltf, joining: Joining) -> list[Change]:
    """What falls out of use is left for the writer to drop."""
    stage = _with_materials(gltf, joining.materials, joining.most_merged, paint=True)
    plan = stage.planner.plan(joining.goal, instances=joining.instances, skins=joining.skins)
    changes, _ = _described(gltf, stage, plan)
    geometries = Geometries(gltf)
    for parts in plan.instances:
        instance(gltf, stage.hierarchy, parts)
    join_nodes(gltf, stage.hierarchy, geometries, plan.joins)
    drawn = {node.get("mesh") for node in stage.hierarchy.nodes}
    for mesh in stage.planner.crowded:
        if mesh in drawn:
            join_within(gltf, geometries, gltf.json["meshes"][mesh])
    return changes


def _with_materials(gltf: Gltf, materials: Materials, most: int | None, *, paint: bool) -> _Stage:
    hierarchy = Hierarchy(gltf)
    changes: list[Change] = []
    if merged := merge_identical(gltf, hierarchy.held):
        changes.append(("join", f"{counted(merged, 'material')} replaced by an identical one"))
    if materials != "identical":
        atlases = merge_materials(gltf, hierarchy.held, textured=materials == "atlas", most=most, paint=paint)
        changes += map(_atlas_change, atlases)
        merged += sum(atlas.materials - 1 for atlas in atlases)
    return _Stage(hierarchy, Planner(gltf, hierarchy), changes, merged)


def _goals(
    planner: Planner, limits: Mapping[str, int], instances: bool, is_graded: bool
) -> list[tuple[bool, dict[str, int]]]:
    """Each with whether it may make bones of nodes."""
    goals: list[tuple[bool, dict[str, int]]] = [(False, {})]
    stated = {name: limits[name] for name in COUNTS if name in limits}
    for skins in (False, True):
        least = planner.plan(dict.fromkeys(("draw", "meshes"), 0), instances=instances, skins=skins).counts
        goals += [(skins, stated), (skins, {"draw": least["draw"]}), (skins, {"draw": 0, "meshes": 0})]
        if is_graded:  # For a limit that several files share.
            saved = planner.counts["draw"] - least["draw"]
            goals += [(skins, {"draw": least["draw"] + saved * sixteenths // 16}) for sixteenths in (12, 8, 4, 1)]
    return [goal for place, goal in enumerate(goals) if goal not in goals[:place]]


def _described(gltf: Gltf, stage: _Stage, plan: Plan) -> tuple[list[Change], int]:
    """The changes, and the separate parts that they give up."""
    changes = list(stage.changes)
    if stage.planner.doubled:
        detail = f"{counted(stage.planner.doubled, 'primitive')} joined to another of the same mesh and material"
        changes.append(("join", detail))
    if plan.instances:
        nodes = sum(map(len, plan.instances))
        changes.append(("instance", f"{nodes:,} nodes drawn as instances, by {len(plan.instances):,}"))
    kinds: tuple[tuple[ChangeName, bool, str], ...] = (("join", False, "mesh"), ("join-skins", True, "skinned mesh"))
    for name, has_skin, noun in kinds:
        if groups := [parts for parts in plan.joins if needs_skin(parts) == has_skin]:
            nodes = [part.node for parts in groups for part in parts]
            into = counted(len(groups), noun, f"{noun}es")
            changes.append((name, f"{len(nodes):,} meshes joined into {into}: {_names(gltf, nodes)}"))
    nodes_lost = sum(len(parts) - 1 for parts in (*plan.instances, *plan.joins))
    return changes, stage.merged + stage.planner.doubled + nodes_lost


def _atlas_change(atlas: Atlas) -> Change:
    size = "{}×{}".format(*atlas.size)
    if atlas.is_palette:
        return "palette", f"{atlas.materials:,} plain materials became one, with a palette of {size}"
    shrunk = f", at {atlas.scale:.0%} of their size" if atlas.scale < 1 else ""
    return "atlas", f"{atlas.materials:,} materials became one, with an atlas of {size}{shrunk}"


def _names(gltf: Gltf, nodes: list[int]) -> str:
    return listed(
        [printable(str(gltf.json["nodes"][node].get("name") or f"node {node}"), 40) for node in nodes], most=4
    )
