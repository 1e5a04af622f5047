"""A plan, and each builder's reply, are held to their bounds and then staged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ...mir.model import shortened
from ...project.source import absolute, relative
from ...report.diagnostic import InputError
from ...report.words import listed, suggestion
from ...scene.recipes import Addition, Part, additions, parts_of
from ...scene.rules import BAD_REPLY
from ...specs.recipe import Exchange
from ..agent.additions import IN_VAULT
from ..rules import OUTSIDE_PART
from .builders import BUILDERS, Builder
from .draft import Draft
from .patches import file_patches, node_patch, scripts_of
from .prompts import for_builder

VITAL = {"tri": "triangles", "draw": "draws"}  # Nothing can be seen without some of each.


@dataclass(frozen=True)
class Plan:
    exchange: Exchange
    parts: Sequence[Part]  # In the order in which they are built.
    budgets: Mapping[str, Mapping[str, int]]
    draft: Draft  # With the parts' groups.


@dataclass(frozen=True)
class Built:
    part: Part
    exchange: Exchange
    nodes: tuple[str, ...]
    draft: Draft  # With this part, and those before it.


def planned(draft: Draft, exchange: Exchange) -> Plan:
    """Raises `InputError`."""
    parts = [part._replace(builder=part.builder or "scene") for part in parts_of(exchange.response)]
    for part in parts:
        _refuse_misfit(draft, part)
    groups = additions(exchange.request, exchange.response)
    for group in groups:
        if lacking := [noun for name, noun in VITAL.items() if group["budget"].get(name) == 0]:
            message = f"the reply's weights leave `{group['add']}` no {listed(lacking, 'or')}"
            raise BAD_REPLY.error(None, message, help="It must have fewer parts, or more even weights.")
    budgets = {group["add"]: group["budget"] for group in groups}
    parts.sort(key=lambda part: BUILDERS[part.builder].turn)
    return Plan(exchange, parts, budgets, draft.adding(groups) if groups else draft)


def _refuse_misfit(draft: Draft, part: Part) -> None:
    name = shortened(part.name)
    if not (isinstance(part.builder, str) and part.builder in BUILDERS):
        message = f"the reply gives `{name}` to `{shortened(str(part.builder))}`, which is no builder"
        raise BAD_REPLY.error(None, message, help=suggestion(str(part.builder), BUILDERS))
    builder = BUILDERS[part.builder]
    if builder.has_share != bool(part.weight):
        wanted = "at least 1" if builder.has_share else "0"
        raise BAD_REPLY.error(None, f"`{name}` is a {part.builder} part, so its `weight` must be {wanted}")
    for spelling in files_for(draft, part).values():
        source = draft.stage.source()
        if source.exists(path := absolute(draft.scene.path.parent, spelling)):
            message = f"`{name}` would write {source.name(path)}, which exists"
            raise BAD_REPLY.error(None, message, help="Give the part another name.")


def files_for(draft: Draft, part: Part) -> dict[str, str]:
    """From the scene's folder."""
    root, scene = draft.stage.root, draft.scene.path
    words = {"folder": scene.parent, "scene": scene.stem, "part": part.name}
    return {
        key: relative(scene.parent, root / form.format(**words)) for key, form in BUILDERS[part.builder].files.items()
    }


def built(draft: Draft, part: Part, exchange: Exchange) -> Built:
    """Raises `InputError`."""
    edits = additions(exchange.request, exchange.response)
    _refuse_strays(BUILDERS[part.builder], exchange.request.under, edits)
    for given in file_patches(draft.stage, draft.scene, exchange):
        draft = draft.then(given)
    try:
        draft = draft.then(node_patch(draft.scene, edits, scripts_of(draft.stage, draft.scene, [exchange])))
    except InputError as error:
        raise InputError(*(for_builder(each, edits) for each in error.diagnostics)) from error
    copies: dict[str, dict[str, str]] = {}
    for edit in edits:
        landed = draft.scene.module.nodes[edit["add"]].attrs
        for key, value in edit["attrs"].items():
            if _is_in_vault(value) and landed[key] != value:
                copies.setdefault(edit["add"], {})[key] = str(landed[key])
    return Built(part, replace(exchange, copies=copies), tuple(edit["add"] for edit in edits), draft)


def _is_in_vault(value: object) -> bool:
    return isinstance(value, str) and value.startswith(IN_VAULT)


def _refuse_strays(builder: Builder, under: str | None, edits: Sequence[Addition]) -> None:
    ids = [edit["add"] for edit in edits]
    for edit in edits:
        id, attrs = shortened(edit["add"]), edit["attrs"]
        places_its_file = edit is edits[0] and builder.needs != "edits"
        if ids.count(edit["add"]) > 1:  # The patch would say that the scene has it, which the model cannot see.
            raise BAD_REPLY.error(None, f"the reply adds `{id}` more than once", help="Each node needs its own id.")
        if edit["op"] not in builder.ops and not places_its_file:
            message = f"`{id}` is a `{shortened(edit['op'])}`, which is not an op that this part may hold"
            raise OUTSIDE_PART.error(None, message, subjects=[id], help=suggestion(edit["op"], builder.ops))
        if edit["op"] == "scene.instance" and not (places_its_file or _is_in_vault(attrs.get("scene"))):
            message = f"`{id}` places a scene that is not from the vault"
            raise OUTSIDE_PART.error(None, message, subjects=[id], help="Its `scene` must be `vault:NAME`.")
        if attrs.get("parent", under) not in (under, *ids):
            advice = "Leave out `parent`, or name a node that the same reply adds."
            message = f"`{id}` would stand outside {f'`{under}`' if under else 'its part'}"
            raise OUTSIDE_PART.error(None, message, subjects=[id], help=advice)
