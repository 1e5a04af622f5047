"""What keeps a model's parts apart, in words, for when joining cannot reach a limit."""

from collections.abc import Mapping
from typing import Any

from ...assets.fault import printable
from ...assets.gltf.editable import Gltf
from ...assets.gltf.references import entries
from ...report.words import listed
from .atlas import material_obstacles
from .hierarchy import Hierarchy
from .plan import MOST_COPIED, MOST_JOINTS, Planner
from .primitives import Geometries

_COMPANY = (
    "are below nodes that an engine may hide or swap",
    "are in different scenes",
    "are shown in different VRM views",
    "have meshes with different extras",
)


def why_apart(gltf: Gltf) -> list[str]:
    """Clauses such as "the node Door has extras". There are none if it can all become one draw."""
    hierarchy = Hierarchy(gltf)
    clauses = _clauses(gltf, "node", hierarchy.refused) if len(hierarchy.drawing) > 1 else []
    companies = {part.company for part in hierarchy.parts}
    for field, predicate in enumerate(_COMPANY):
        if len({company[field] for company in companies}) > 1:
            clauses.append(f"some nodes {predicate}")
    plan = Planner(gltf, hierarchy).plan({"meshes": 0}, instances=False, skins=True)
    if len(hierarchy.parts) - sum(len(parts) - 1 for parts in plan.joins) > len(companies):
        clauses.append(
            f"one mesh would need bones with no common root, over {MOST_JOINTS} bones, "
            f"or over {MOST_COPIED:,} copied vertices"
        )
    refused, differing = material_obstacles(gltf, Geometries(gltf), hierarchy.held)
    if len({each.get("material") for mesh in entries(gltf.json, "meshes") for each in mesh["primitives"]}) > 1:
        clauses += _clauses(gltf, "material", refused)
    if differing:
        clauses.append(f"its materials differ in {listed([f'`{printable(key, 60)}`' for key in differing])}")
    return clauses


def _clauses(gltf: Gltf, noun: str, reasons: Mapping[Any, str]) -> list[str]:
    """One for each reason, which names the first entry that has it."""
    by_reason: dict[str, list[int | None]] = {}
    for number, reason in reasons.items():
        by_reason.setdefault(reason, []).append(number)
    clauses = []
    for reason, (first, *others) in by_reason.items():
        name = "default" if first is None else gltf.json[f"{noun}s"][first].get("name") or first
        like = f" (like {len(others):,} more)" if others else ""
        clauses.append(f"the {noun} `{printable(str(name), 40)}`{like} {reason}")
    return clauses
