"""What a model is told, and the bounded rounds of asking in which each refusal is handed back.

A recipe stores the words, so they can change without harm to any that exists.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ...mir.ops import OPS, Attr
from ...report.agent import FoundNode, QueryResult
from ...report.diagnostic import Diagnostic, InputError
from ...report.words import counted
from ...scene.recipes import MOST_EDITS, MOST_PARTS, MOST_WEIGHT, Addition, Part, additions
from ...scene.rules import BAD_REPLY
from ...specs.recipe import Exchange, Message, Request, Role
from ..rules import GAVE_UP, OTHER_MODEL
from .providers.apis import AskModel, Reply, is_served_as, served_name

_FAMILIES = ("group", "mesh.static", "shape.", "light.", "material.pbr", "material.unlit", "material.texture")
OFFERED = [name for name, op in OPS.items() if name.startswith(_FAMILIES) and op.gives != "setting"]
_COMMON = ("parent", "position", "yaw", "scale")
_UNSAID = (
    *_COMMON,
    "tint",
    "glow",
    "name",
    "rotation",
    "matrix",
    "reduce",
    "max_error",
    "importance",
    "ms",
    "part",
    "animation",
    "uv",
)
_UNITS = {"tri": "triangles", "draw": "draws", "tex": "bytes of textures", "mem": "bytes of memory"}
_MOST_FAULTS = 8
MAX_TOKENS = 8192
_LONGEST_ECHO = 16_000  # Characters of a refused reply that go back with its refusal.


def _list_schema(key: str, most: int, properties: Mapping[str, Any], required: Sequence[str]) -> str:
    item = {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
    items = {"type": "array", "minItems": 1, "maxItems": most, "items": item}
    return json.dumps({"type": "object", "properties": {key: items}, "required": [key], "additionalProperties": False})


_ID = {"type": "string", "pattern": "^[a-z][a-z0-9_]{0,39}$"}
_WEIGHT = {"type": "integer", "minimum": 1, "maximum": MOST_WEIGHT}
_EDIT = {
    "add": _ID,
    "op": {"type": "string", "enum": OFFERED},
    "attrs": {"type": "object", "additionalProperties": True},
}
SCHEMAS = {
    "planner": _list_schema(
        "parts", MOST_PARTS, {"name": _ID, "purpose": {"type": "string"}, "weight": _WEIGHT}, Part._fields
    ),
    "builder": _list_schema("edits", MOST_EDITS, _EDIT, list(_EDIT)),
}

_PLANNER = f"""\
You plan part of a 3D game scene. Divide the work into 1 to {MOST_PARTS} parts, as few as it needs.
Each part gets a share of the budget in proportion to its weight, from 1 to {MOST_WEIGHT}, and is then built on its own.
A part's name is a new id, in lower case with underscores. Its purpose says what it holds, and where, in metres.
Reply with JSON alone, in this form:
{{"parts": [{{"name": "floor", "purpose": "A stone floor, 6 m square, around the origin.", "weight": 10}}]}}"""

_BUILDER = f"""\
You build one part of a 3D game scene by adding nodes to it. Lengths are in metres, and Y is up.
Each model or shape costs at least one draw. A box has 12 triangles and a plane 2. Round shapes cost far more.
Every id must be new, so start it with the name of the part. You cannot change or remove what is there.
Reply with JSON alone, with 1 to {MOST_EDITS} edits, in this form:
{{"edits": [{{"add": "floor_slab", "op": "shape.box", "attrs": {{"size": [6, 0.1, 6], "position": [0, -0.1, 0]}}}}]}}

Every op but a material takes position [x, y, z], yaw in degrees, scale, and parent, which is your part unless you name
a node that you add. These are the ops, with their other attrs. A * marks one that is required."""


def planner_messages(intent: str, left: Mapping[str, int], assets: str, there: str) -> list[Message]:
    facts = [assets, there, _budget_line(left), f"Plan this: {intent}"]
    return [Message("system", _PLANNER), Message("user", "\n\n".join(facts))]


def builder_messages(intent: str, part: Part, left: Mapping[str, int], assets: str, there: str) -> list[Message]:
    task = f"The whole scene: {intent}\nBuild only the part `{part.name}`: {part.purpose}"
    facts = [assets, there, _budget_line(left), task]
    return [Message("system", "\n".join([_BUILDER, *map(_op_line, OFFERED)])), Message("user", "\n\n".join(facts))]


def refusal_message(faults: Sequence[Diagnostic]) -> Message:
    lines = (" ".join(f"- {each.code}: {each.message}. {each.help or ''}".split()) for each in faults[:_MOST_FAULTS])
    closing = "No limit can be raised or borrowed from. Send the whole reply again, corrected, as JSON alone."
    return Message("user", "\n".join(["That was refused, and none of it was kept:", *lines, closing]))


def for_builder(fault: Diagnostic, edits: Sequence[Addition]) -> Diagnostic:
    """The advice for people may be to move a key to `budget`, which a builder has none of."""
    if fault.code != "mir/unknown-key" or "edit" not in fault.data:
        return fault
    return replace(fault, help=f"Use the attrs of {_op_line(edits[fault.data['edit']]['op'])}")


def node_lines(found: QueryResult | None) -> str:
    if found is None or not found.nodes:
        return "The scene is empty."
    lines = [f"{node.id} {node.op} {_compact(node.fields.get('attrs', {}))}" for node in found.nodes]
    return _section("Nodes that are there already:", lines, found.matches)


def _op_line(name: str) -> str:
    def told(key: str, attr: Attr) -> str:
        default = "" if attr.default is None else f", default {_compact(attr.default)}"
        star = "*" if attr.required else ""
        return f"{key}{star} ({attr.kind.noun.replace('`', '')}{default})"

    op = OPS[name]
    attrs = [told(key, attr) for key, attr in op.attrs.items() if key not in _UNSAID and name != "group"]
    return f"{name}: {op.summary} {'; '.join(attrs)}".rstrip()


def _budget_line(left: Mapping[str, int]) -> str:
    amounts = ", ".join(f"{amount} {_UNITS.get(name, 'bytes on disk')}" for name, amount in left.items())
    return f"Budget left: {amounts or 'no limit is set'}."


def asset_lines(shown: Sequence[FoundNode], total: int) -> str:
    if not shown:
        return "The project has no models or images, so use shapes."
    lines = [f"{asset.id} {_compact({**(asset.cost or {}), **asset.fields})}" for asset in shown]
    return _section("Models and images, with what each takes of the budget, and bounds as [min, max]:", lines, total)


def _section(title: str, lines: Sequence[str], total: int) -> str:
    if total > len(lines):
        lines = [*lines, f"and {total - len(lines)} more"]
    return "\n".join([title, *lines])


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


@dataclass
class Conversation:
    ask: AskModel
    model: str
    seed: int
    rounds: int
    max_tokens: int = MAX_TOKENS
    requests: int = 0
    exchanges: list[Exchange] = field(default_factory=list)  # Those that were accepted.

    def settle(
        self,
        role: Role,
        under: str | None,
        left: Mapping[str, int],
        opening: Sequence[Message],
        accept: Callable[[list[Addition]], None],
    ) -> list[Addition]:
        """`accept` refuses by raising `InputError`, as this does when the rounds are spent."""
        messages, faults, cut_short = tuple(opening), (), 0
        for _ in range(self.rounds):
            request = Request(self.model, self.seed, role, under, left, self.max_tokens, messages, SCHEMAS[role])
            self.requests += 1
            reply = self.ask(request)
            if other := other_model(request, reply):
                raise InputError(other)
            if reply.stop == "cut short":
                cut_short += 1
            try:
                accept(edits := nodes_in(request, reply))
            except InputError as error:
                faults = error.diagnostics
                echo = reply.text[:_LONGEST_ECHO].strip() or "(nothing)"  # Anthropic refuses an empty turn.
                messages += (Message("assistant", echo), refusal_message(faults))
            else:
                self.exchanges.append(Exchange(request, reply.text))
                return edits
        who = "the planner" if role == "planner" else f"the builder of `{under}`"
        message = f"{who} gave no reply that could be accepted in {counted(self.rounds, 'round')}"
        # Their places are in a draft that the user never sees, and a reply's faults are no fault of the input.
        last = (replace(each, _place=None, _unjudged=False) for each in faults)
        advice = "Nothing was written."
        if cut_short:
            message += f", and {counted(cut_short, 'reply was', 'replies were')} cut short"
            advice += f" {more_tokens(self.max_tokens)}"
        raise InputError(*last, GAVE_UP.at(None, message, help=advice))


def more_tokens(limit: int) -> str:
    return f"Raise `--max-tokens` from {limit:,}: a model's reasoning counts toward it."


def nodes_in(request: Request, reply: Reply) -> list[Addition]:
    if reply.stop == "cut short":
        raise BAD_REPLY.error(
            None, f"the reply was cut short, at a limit of {request.max_tokens:,} tokens", help="It must be shorter."
        )
    if reply.stop == "declined":
        raise BAD_REPLY.error(None, "the model, or its provider's filter, declined to reply")
    return additions(request, reply.text)


def other_model(request: Request, reply: Reply) -> Diagnostic | None:
    if reply.model is None or is_served_as(request.model, reply.model):
        return None
    return OTHER_MODEL.at(
        None,
        f"`{served_name(request.model)}` was asked, and `{reply.model[:120]}` answered",
        data={"model": request.model, "reported": reply.model[:120]},
        help="Pin the one that answered, or have a local server give its model the pinned name.",
    )
