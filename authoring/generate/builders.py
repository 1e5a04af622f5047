"""The builders that a planner can give a part to: what each is told, may add, and may take from the vault."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...mir.ops import OPS
from ...specs.recipe import Role


@dataclass(frozen=True)
class Builder:
    role: Role
    skill: str  # For the planner.
    task: str
    ops: tuple[str, ...]
    takes: tuple[str, ...]  # Kinds of vault entry.
    turn: int  # It may use what the builders of earlier turns have made.
    has_share: bool = False  # Of the budget, as a group.
    keys: Mapping[str, Any] = field(default_factory=dict)  # Of its reply, besides `edits`.
    needs: str = "edits"
    files: Mapping[str, str] = field(default_factory=dict)  # What it writes, from the project's root.

    @property
    def is_seen(self) -> bool:
        return self.has_share or self.role == "material"


def _ops(*families: str) -> tuple[str, ...]:
    return tuple(name for name, op in OPS.items() if name.startswith(families) and op.gives != "setting")


_SEEN = _ops("group", "mesh.static", "shape.", "light.", "material.pbr", "material.unlit", "material.texture")
_PLACEMENT = {"position": {"type": "array", "items": {"type": "number"}}, "yaw": {"type": "number"}}
_STANDING = """\
Each model or shape costs at least one draw. A box has 12 triangles and a plane 2. Round shapes cost far more.
Every op but a material takes position [x, y, z], yaw in degrees, scale, and parent, which is your part unless you name
a node that you add. `"asset": "vault:NAME"` takes a model from the vault."""

_SCENE = f"""\
You build one part of a 3D game scene by adding nodes to it. Reply in this form:
{{"edits": [{{"add": "floor_slab", "op": "shape.box", "attrs": {{"size": [6, 0.1, 6], "position": [0, -0.1, 0]}}}}]}}
{_STANDING}"""

_LAYOUT = f"""\
You furnish rooms for a 3D game scene by writing a layout. Nothing in it may collide, and every pathway must be open.
Furniture that is in the way is moved for you, unless it is `fixed`. Reply in this form:
{{"layout": {{"rooms": {{"den": {{"floor": [[0, 0], [4, 0], [4, 3], [0, 3]]}}}},
"doors": {{"front": {{"room": "den", "from": [0, 1], "to": [0, 2]}}}},
"placements": {{"sofa": {{"parent": "den", "asset": "vault:sofa", "position": [2, 0, 0.6]}}}}}}, "position": [0, 0, 0]}}
A placement's `asset` is `vault:NAME`, or a path from the project's root. The scene draws only those assets, at
`position` and `yaw`. To draw floors and walls, add shapes in `edits`, as {{"add": ID, "op": OP, "attrs": {{...}}}}.
{_STANDING}"""

_GRAMMAR = f"""\
You make a whole place for a 3D game scene, by writing a grammar that grows it from the vault's pieces. Nothing may
collide, and every door must be reachable. It is grown inside your budget. Reply in this form:
{{"grammar": {{"size": [12, 8], "sealed": false, "requires": {{"tree": ["tree"]}}, "start": "park",
"rules": {{"park": {{"ground": "#7fb854", "place": [{{"piece": "tree", "count": [3, 5]}}]}}}}}}, "position": [0, 0, 0]}}
`grammar` may instead be the name of one that the project has, or `vault:NAME`. The place stands at `position` and
`yaw`. You may add more in `edits`, each as {{"add": ID, "op": OP, "attrs": {{...}}}}.
{_STANDING}"""

_MATERIAL = """\
You make the materials of a 3D game scene. The parts that are built after you wear them, by their ids.
Reply in this form:
{"edits": [{"add": "paints_oak", "op": "material.pbr", "attrs": {"color": [0.25, 0.1, 0.02], "roughness": 0.7}}]}
To take a material from the vault, add a `scene.instance` whose `scene` is `vault:NAME`. It is worn as `ID__surface`."""

_BEHAVIOUR = """\
You give behaviour to a 3D game scene. Reply in this form:
{"script": "from magicengine.script import Actor, dt\\ndef step(self: Actor) -> None:\\n    self.yaw += 90 * dt\\n",
"edits": [{"add": "spin_script", "op": "logic.script", "attrs": {"node": "windmill_sails"}}]}
A `logic.script` with no `file` runs your `script`, which is optional. A script is typed Python that imports only from
`magicengine.script`. Its `start` runs once, and its `step` 60 times a second. `scene.ID` is the node with that id.
To take a feature from the vault, add a `scene.instance` whose `scene` is `vault:NAME`."""

_SOUND = """\
You give sound to a 3D game scene. Reply in this form:
{"edits": [{"add": "noise_fire", "op": "sound", "attrs": {"recipe": "fire"}},
{"add": "noise_hearth", "op": "sound.emitter", "attrs": {"sound": "noise_fire", "node": "hearth_logs"}}]}
An `asset`, a `recipe` or a `soundscape` may be `vault:NAME`."""

# Behaviour is offered nothing that reaches the game's host, its save or its camera.
_LOGIC = "var", "input", "axis", "timer", "script", "collider", "rigid_body", "joint", "character", "walker"

BUILDERS = {
    "scene": Builder("builder", "places models, shapes and lights", _SCENE, _SEEN, ("model",), 1, has_share=True),
    "layout": Builder(
        "layout",
        "furnishes rooms that a person must get about in",
        _LAYOUT,
        _SEEN,
        ("model",),
        1,
        has_share=True,
        keys={"layout": {"type": "object", "additionalProperties": True}, **_PLACEMENT},
        needs="layout",
        files={"layout": "specs/layouts/{scene}_{part}.yaml"},
    ),
    "grammar": Builder(
        "grammar",
        "grows a street, a village or a wood from many of the vault's pieces",
        _GRAMMAR,
        _SEEN,
        ("grammar", "model"),
        1,
        has_share=True,
        keys={"grammar": {"type": ["object", "string"], "additionalProperties": True}, **_PLACEMENT},
        needs="grammar",
        files={"grammar": "specs/grammars/{scene}_{part}.yaml", "scene": "{folder}/{scene}.parts/{part}.mir"},
    ),
    "material": Builder(
        "material",
        "makes materials for the other parts to share",
        _MATERIAL,
        _ops("material.", "scene.instance"),
        ("material",),
        0,
    ),
    "sound": Builder(
        "sound", "adds sounds and ambience", _SOUND, ("sound", "sound.emitter", "sound.scape"), ("sound",), 2
    ),
    "behaviour": Builder(
        "behaviour",
        "makes things move, collide and answer the player",
        _BEHAVIOUR,
        (*(f"logic.{name}" for name in _LOGIC), "scene.instance"),
        ("feature",),
        3,
        keys={"script": {"type": "string"}},
        files={"script": "scripts/{scene}_{part}.py"},
    ),
}
