"""What a model is told of each tool."""

from typing import Any, get_args

from mcp.types import Tool, ToolAnnotations

from ...authoring.agent.query import MOST, PAGE
from ...authoring.agent.reference import primers
from ...engine.runtime.viewpoint import SIDES
from ...mir.ops import OPS
from ...specs.schema import schema_for
from ...specs.vault import Kind

OPS_URI = "magicengine://ops"
LARGEST_SIDE, MOST_FRAMES, MOST_SECONDS = 2048, 600, 600

INSTRUCTIONS = """\
Edit this game's scenes (.mir), layouts and levels (.yaml) with these tools, and never by writing files. Start with \
`query` and no arguments, to list its files. `search` finds ready-made models, and anything in the project. \
Before you write a kind of node or spec that is new to you, ask `query` to `describe` it. Then `patch` a file, and \
`measure` it to see the result or to play it. A patch lands only if every rule and budget holds. If it is refused, \
nothing has changed: read each diagnostic's `message` and `help`, and send a better one. One that lands may warn of \
objects that overlap or float. Units are metres and degrees, with Y up. Before you write any other file with \
your own tools, in a project that has an ownership policy, ask `may_write`."""

_SEARCH = """\
Find things by words, best first. In the `vault`: ready-made models, materials, sounds, grammars and features, each \
with its `name`, `cost`, `extent` in metres and `licence`, and one image of their thumbnails, numbered from 1. A patch \
places one as `"asset": "vault:NAME"`. A match with a `fitted_cost` is within `max` only in a patch that has `fit`. \
In the `project`: files, and the nodes of every scene and spec, by id, name, asset or any other text, with exact \
matches first. A node comes with the `hash` that a patch needs. In the \
`reference`: ops, attributes, keys, functions and rules, where `where` is what to `describe`."""

_QUERY = """\
Read the project, or the reference. With no arguments: its scenes, layouts, specs and assets, with each asset's cost \
and bounds. With a scene or a spec as `file`: its faults, as warnings, and its nodes, each with `fields` (as a patch \
spells them), `hash` (which a patch quotes in `read`), `bounds` (its box in the world), `cost` (in the source files, \
which no limit holds), `shipped` (for each target, the `cost` that limits hold, and what is `left` of them) and `left` \
(the least of those; negative if over budget). A node must match every selector that is given. If `next` is not null, \
send it as `after` for more. With a model or `vault:NAME` as `file`: its bounds, clips, thumbnail, and parts, \
whose own bounds show which way it faces. With \
`describe`: the reference, so that you need no manual."""

_DESCRIBE = f"""\
Topics to explain: ops, such as `mesh.static` or `light.*`; {", ".join(f"`{name}`" for name in primers())}, which say \
how to write each; the keys of any kind of spec, such as `contract`; `functions`, or one such as `spawn`; the `code` \
of a diagnostic; or `topics`, for a list."""

_PATCH = f"""\
Change or create one scene, layout, level or grammar. It lands whole, or is refused with diagnostics and nothing \
changes. Give `id` and `file`, with `edits`, `grow`, `fit` or `repair`; or give `id` and `undo`. Each edit has exactly \
one of `add`, `set` and `remove`. For each node that is set or removed, `read` needs its `hash`, from `query`, \
`search` or the last receipt's `hashes`.
In a scene, node ids, choices and quantities are plain strings, and a path starts at the scene's own folder: \
{{"id": "seat-1", "file": "scenes/room.mir", "read": {{"lamp": "d7b7e5cd031b"}}, "edits": [{{"add": "chair", "op": \
"mesh.static", "attrs": {{"asset": "../assets/chair.glb", "parent": "hall", "position": [1, 0, 2], "yaw": 90}}}}, \
{{"set": "lamp", "attrs": {{"intensity": 40}}}}]}}. An `asset` of `vault:NAME` copies that entry of the vault into the \
project. Adding nodes to a .mir file that does not exist creates it. The ops are {", ".join(OPS)}. `query` with \
`describe` gives their attributes, and so does the resource {OPS_URI}.
In a layout, an id is a section and a name, and there is no `op`: {{"add": "placements/stool", "attrs": {{"parent": \
"hall", "size": [0.4, 0.5, 0.4], "position": [1, 0, 2]}}}}. A refusal brings the floor plan, with the faults marked. \
To start a layout, a level or a grammar, `describe` it for an example, and use `create`.
Raising a budget, removing a node that has one, or changing the rules of a spec is refused, unless whoever started \
this server allowed it."""

_MEASURE = """\
See a scene, or play it. It is built and run, and you get a frame as an image, with what it really cost: triangles, \
draws, memory and milliseconds, by pass and by node. The image is from the scene's own camera, or from any `camera` or \
`view`. A scene that breaks its budget does not build, and you get the reasons. A frame or a node that is slower than \
its limit is an error too, and still has its image. With `script` or `time`, the game is played instead of timed, and \
you get its last frame, its `variables`, the place in the world of each node that `moved`, the yaw, pitch and roll \
of each that `turned`, and which are `hidden`. For a layout you get its \
floor plan, routes and faults, or with a `view` or a `camera`, a frame in 3D, best from the `top` or from inside. It \
takes seconds, and writes nothing."""

_MAY_WRITE = """\
Ask whether your sector may change, add or delete some files, before you do. It gives what the commit guard will say: \
`allowed` for each path, and for each refusal a diagnostic with the owner and the command that asks them. A note marks \
a file that is frozen, generated or shared. It needs an ownership policy, and writes nothing."""


def _text(description: str) -> dict[str, Any]:
    return {"type": "string", "maxLength": 1000, "description": description}


def _texts(description: str) -> dict[str, Any]:
    items = {"type": "string", "maxLength": 1000}
    return {"type": "array", "items": items, "maxItems": 100, "description": description}


def _whole(most: int, default: int, description: str) -> dict[str, Any]:
    return {"type": "integer", "minimum": 1, "maximum": most, "default": default, "description": description}


def _point(description: str) -> dict[str, Any]:
    return {"type": "array", "items": {"type": "number"}, "minItems": 3, "maxItems": 3, "description": description}


def _flag(description: str) -> dict[str, Any]:
    return {"type": "boolean", "default": False, "description": description}


def _object(*required: str, **properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


def _edit() -> dict[str, Any]:
    """The patch format's own, with no `$ref`, which some clients cannot follow."""
    keys = schema_for("patch")["definitions"]["edit"]["properties"]
    return _object(**{key: _text(rule["description"]) if "$ref" in rule else rule for key, rule in keys.items()})


def _of_patch(key: str) -> str:
    return schema_for("patch")["properties"][key]["description"]


_FILE = "From the project's root, as `query` lists it."
_TARGET = "A device, such as `tier0` or `wechat-android`."
_REPORT = {
    "type": "object",
    "required": ["version", "ok", "diagnostics", "results"],
    "properties": {
        "version": {"type": "integer"},
        "ok": {"type": "boolean"},
        "diagnostics": {"type": "array", "items": {"type": "object", "required": ["code", "severity", "message"]}},
        "results": {"type": "array", "items": {"type": "object", "required": ["kind"]}},
    },
}
_READS = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)
_WRITES = ToolAnnotations(read_only_hint=False, destructive_hint=True, idempotent_hint=True, open_world_hint=False)

TOOLS = {
    "search": Tool(
        name="search",
        title="Search the vault, the project or the reference",
        description=_SEARCH,
        input_schema=_object(
            words=_text("What to find. In the vault they may be left out, to list what the other arguments allow."),
            **{"in": {"type": "string", "enum": ["vault", "project", "reference"], "default": "vault"}},
            limit=_whole(50, 10, "How many results."),
            max={
                "type": "object",
                "additionalProperties": {"type": ["string", "integer"]},
                "description": 'The most that an entry may cost, such as {"tri": 600, "tex": "1MB"}.',
            },
            size=_point("A box in metres, [x, y, z], that an entry must fit in. A match may say that it is `turned`."),
            as_is=_flag("Only entries that are within `max` with no fitting."),
            type={"type": "string", "enum": list(get_args(Kind)), "description": "Only entries of this type."},
            tags=_texts("Only entries that have all of these."),
            licences=_texts("Only entries that one of these allows, such as `CC0-1.0`."),
            like=_text(f"A model or a picture that an entry should look like. {_FILE}"),
        ),
        output_schema=_REPORT,
        annotations=_READS,
    ),
    "query": Tool(
        name="query",
        title="Read nodes and their costs",
        description=_QUERY,
        input_schema=_object(
            file=_text(f"A scene, a spec, a model, or `vault:NAME`. {_FILE}"),
            ids=_texts("Nodes with these ids, with the materials that they use. `*` stands for any text."),
            ops=_texts("Nodes with these ops, such as `light.*`."),
            under=_text("This node, and all that stands in it."),
            over_budget=_flag("Only the nodes that are blamed for a broken limit."),
            target=_text(f"{_TARGET} The default is the tightest of the contract's."),
            limit=_whole(MOST, PAGE, "Nodes on a page."),
            after=_text("The `next` of the page before."),
            plan=_flag("For a layout: also give its floor plan, as an image."),
            describe=_texts(_DESCRIBE),
        ),
        output_schema=_REPORT,
        annotations=_READS,
    ),
    "patch": Tool(
        name="patch",
        title="Edit or create a scene, a layout or a level",
        description=_PATCH,
        input_schema=_object(
            "id",
            id=_text("A new name for this operation. Sent again, it gets its first receipt and is not applied twice."),
            file=_text(f"The file to edit or create. {_FILE}"),
            read={"type": "object", "additionalProperties": {"type": "string"}, "description": "Hashes, by node id."},
            edits={"type": "array", "items": _edit(), "minItems": 1, "maxItems": 1000},
            create=_text(_of_patch("create")),
            grow=_object(
                "grammar", grammar=_text("Its name or its file."), seed={"type": "integer", "minimum": 0, "default": 1}
            )
            | {"description": _of_patch("grow")},
            fit={
                "type": ["boolean", "object"],
                "description": f'{_of_patch("fit")} Each may lose 4%, or as {{"max_error": "10%"}} allows.',
            },
            repair=_flag(_of_patch("repair")),
            undo=_text("The `id` of a patch to take back, in place of `file`, `read` and `edits`."),
            dry_run=_flag("Judge it, and give its diff and cost, without landing it."),
        ),
        output_schema=_REPORT,
        annotations=_WRITES,
    ),
    "measure": Tool(
        name="measure",
        title="See a scene, and what it costs",
        description=_MEASURE,
        input_schema=_object(
            "file",
            file=_text(f"A scene, a model, a layout or a level. {_FILE}"),
            target=_text(f"{_TARGET} The default is the contract's only one, or else `tier0`."),
            width=_whole(LARGEST_SIDE, 640, "Of the frame, in pixels."),
            height=_whole(LARGEST_SIDE, 360, "Of the frame, in pixels."),
            frames=_whole(MOST_FRAMES, 10, "How many frames to time."),
            camera=_point("Where the image is seen from. The figures stay those of the scene's own camera."),
            look_at=_point("The default is the middle of the scene."),
            fov={"type": "number", "minimum": 1, "maximum": 179, "description": "Vertical, in degrees."},
            view={"type": "string", "enum": list(SIDES), "description": "In place of `camera`: shows everything."},
            script={
                "type": "array",
                "items": {"type": "object"},
                "maxItems": 10_000,
                "description": 'Inputs to play, at 60 steps a second, such as [{"input": "jump", "at": 10, "hold": 2}, '
                '{"axis": "move", "value": [1, 0], "at": 0, "hold": 60}]. Each names a node. Describe `input-script`.',
            },
            time={
                "type": "number",
                "minimum": 0,
                "maximum": MOST_SECONDS,
                "description": "Seconds to play. The default is until the script ends.",
            },
            seed={
                "type": "integer",
                "minimum": 0,
                "maximum": 2**31 - 1,
                "default": 0,
                "description": "Of the game that is played.",
            },
        ),
        output_schema=_REPORT,
        annotations=_READS,
    ),
    "may_write": Tool(
        name="may_write",
        title="Ask before writing files",
        description=_MAY_WRITE,
        input_schema=_object(
            "paths", paths=_texts("Files or folders, from the project's root. They need not exist.") | {"minItems": 1}
        ),
        output_schema=_REPORT,
        annotations=_READS,
    ),
}
