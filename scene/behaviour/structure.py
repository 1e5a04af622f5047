"""Checks that the nodes of a behaviour fit together, and finds the words that its variables and actors start as.

Each word comes from its decimals by one exact rounding.
"""

import re
from collections.abc import Iterator
from fractions import Fraction
from string import ascii_lowercase, digits

from ...engine.pack.bytecode import POSE
from ...mir.model import Node
from ...mir.ops import attr, ids_in
from ...mir.ops.host import SIDES
from ...report.diagnostic import Diagnostic, Rule
from ...report.words import suggestion
from .graph import Graph
from .language.expressions import builtin_names
from .language.scope import GIVEN, RATE
from .language.syntax import KEYWORDS
from .language.values import ACTOR, BOOL, FIELDS, FIXED, INT, LATER_FIELDS, RANGES, exact, fits, fixed, nearest_whole
from .rules import INVALID, TYPE, UNKNOWN_NAME

KEYS = frozenset(
    (
        *ascii_lowercase,
        *digits,
        *(f"f{number}" for number in range(1, 13)),
        *(f"kp_{key}" for key in (*digits, "enter", "add", "subtract", "multiply", "divide", "decimal")),
        *(f"{side}_{key}" for side in ("left", "right") for key in ("shift", "control", "alt", "bracket")),
        *("space", "enter", "escape", "tab", "backspace", "left", "right", "up", "down"),
        *("insert", "delete", "home", "end", "page_up", "page_down"),
        *("apostrophe", "comma", "minus", "period", "slash", "semicolon", "equal", "backslash", "grave_accent"),
        *(f"pad_{button}" for button in ("a", "b", "x", "y", "back", "start", "up", "down", "left", "right")),
        *(f"pad_{side}_{button}" for side in ("left", "right") for button in ("bumper", "trigger", "thumb")),
        "interruption",  # No key: the players press it when the game loses the keyboard or the screen.
    )
)
_KEY_ALIASES = {"ctrl": "left_control", "return": "enter", " ": "space"}
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")
_IN_SNAPSHOTS = ("scene", "steps", "ended")


def variable_start(node: Node) -> int:
    value = node.attrs.get("value", 0)
    return fixed(exact(value)) if node.attrs["type"] == FIXED else int(value)


def timer_steps(node: Node) -> int:
    return max(1, nearest_whole(exact(node.attrs["seconds"]) * RATE))


def scale_of(node: Node) -> tuple[Fraction, ...]:
    scale = 1 if "look_at" in node.attrs else node.attrs.get("scale", 1)
    return tuple(map(exact, scale if isinstance(scale, tuple) else (scale,) * 3))


def actor_start(node: Node) -> dict[str, int]:
    attrs = node.attrs
    position = attrs["matrix"][12:15] if "matrix" in attrs else attrs.get("position", (0, 0, 0))
    pose = (*map(exact, (*position, 0, attrs.get("yaw", 0))), *scale_of(node))
    painted = {"frame": int(attrs.get("frame", 0)), "alpha": fixed(exact(attrs.get("alpha", 1)))}
    return dict(zip(POSE, map(fixed, pose), strict=True)) | painted


def body_start(body: Node, node: Node) -> dict[str, int]:
    """Its edges are measured from the node's origin."""
    x, y = map(exact, attr(body, "offset"))
    if "size" in body.attrs:
        width, height = map(exact, body.attrs["size"])
    else:
        width, height, _ = (exact(side) * by for side, by in zip(attr(node, "size"), scale_of(node), strict=True))
        width, height, y = abs(width), abs(height), y + height / 2
    edges = {"left": x - width / 2, "right": x + width / 2, "bottom": y - height / 2, "top": y + height / 2}
    return {name: fixed(edge) for name, edge in edges.items()} | {"gravity": fixed(exact(attr(body, "gravity")))}


def fault(graph: Graph, rule: Rule, node: Node, key: str | None, predicate: str, help: str | None = None) -> Diagnostic:
    place = graph.module.place(node.id, "attrs" if key else None, key)
    return rule.at(place, f"`{node.id}` {predicate}", subjects=[str(node.id)], help=help)


def structure_faults(graph: Graph) -> Iterator[Diagnostic]:
    for check in (_names, _variables, _inputs, _machines, _pauses, _templates, _bodies, _texts):
        yield from check(graph)


def _names(graph: Graph) -> Iterator[Diagnostic]:
    for node in (*graph.all("var"), *graph.all("action")):
        if node.op == "logic.action":
            taken = set(builtin_names()) - {"exited"}  # A released scene may have an action of that name.
        else:
            taken = [
                *GIVEN,
                *{"actor": FIELDS.keys() - LATER_FIELDS, "scene": ()}.get(attr(node, "scope"), _IN_SNAPSHOTS),
            ]
        if node.id in KEYWORDS or node.id in taken:
            yield fault(graph, INVALID, node, None, "is a name that the language has taken", "Choose another id.")


def _variables(graph: Graph) -> Iterator[Diagnostic]:
    for node in graph.all("var"):
        type, value = node.attrs["type"], node.attrs.get("value")
        if type == ACTOR and attr(node, "scope") in ("game", "saved"):
            yield fault(graph, TYPE, node, "scope", "cannot be kept, since an actor ends with its scene")
        elif value is None:
            continue
        elif type == ACTOR or (type == BOOL) != isinstance(value, bool) or (type == INT and value != int(value)):
            advice = "An `actor` starts as `none`." if type == ACTOR else "Change its `value` or its `type`."
            yield fault(graph, TYPE, node, "value", f"is of the type `{type}`, and its `value` is not", advice)
        elif not fits(variable_start(node)):
            yield fault(graph, TYPE, node, "value", f"must lie from {RANGES[type]}")


def _inputs(graph: Graph) -> Iterator[Diagnostic]:
    for node in (*graph.all("input"), *graph.all("axis"), *graph.by_op.get("ui.button", ())):
        for name in SIDES if node.op == "logic.axis" else ("keys",):
            for key in (key for key in attr(node, name) if key not in KEYS):
                advice = suggestion(_KEY_ALIASES.get(key.lower()) or key, KEYS)
                yield fault(graph, UNKNOWN_NAME, node, name, f"has the unknown key {key[:40]!a}", advice)
        left, top, right, bottom = node.attrs.get("touch", (0, 0, 1, 1))
        if left >= right or top >= bottom:
            yield fault(graph, INVALID, node, "touch", "has an empty `touch`", "It is `[left, top, right, bottom]`.")


def _machines(graph: Graph) -> Iterator[Diagnostic]:
    for id, machine in graph.machines.items():
        initial = [state for state in machine.states if attr(state, "initial")]
        if machine.states and not initial:
            yield fault(graph, INVALID, machine.node, None, "has no initial state", "Give one `initial=true`.")
        for state in initial[1:]:
            yield fault(graph, INVALID, state, "initial", f"is a second initial state, after `{initial[0].id}`")
        for node in machine.transitions:
            for state in ids_in(node, "from"):
                if (other := graph.module.nodes[state].attrs["machine"]) != id:
                    yield fault(graph, INVALID, node, "from", f"leads from a state of `{other}` to one of `{id}`")


def _pauses(graph: Graph) -> Iterator[Diagnostic]:
    for node in graph.all("pause"):
        flag = graph.module.nodes[node.attrs["while"]]
        if node is not graph.pause:
            yield fault(graph, INVALID, node, None, "is a second `logic.pause`", "A scene has at most one.")
        elif flag.attrs["type"] != BOOL or attr(flag, "scope") == "actor":
            advice = f"Give `{flag.id}` `type=bool`, and a `scope` of `scene` or `game`."
            yield fault(graph, TYPE, node, "while", "needs one `bool` for the whole scene", advice)


def _templates(graph: Graph) -> Iterator[Diagnostic]:
    for node in graph.all("template"):
        original = graph.module.nodes[node.attrs["node"]]
        if (first := graph.templates[original.id]) is not node:
            yield fault(graph, INVALID, node, "node", f"is a second template of `{original.id}`, after `{first.id}`")
        elif outer := graph.template_over(original.attrs.get("parent")):
            advice = f"Move `{original.id}` out of `{outer}`."
            yield fault(graph, INVALID, node, "node", "is a template inside a template", advice)


def _bodies(graph: Graph) -> Iterator[Diagnostic]:
    nodes = graph.module.nodes
    for body in graph.all("body"):
        for id in ids_in(body, "node"):
            if (first := graph.bodies[id]) is not body:
                yield fault(graph, INVALID, body, "node", f"is a second body of `{id}`, after `{first.id}`")
            elif "size" not in body.attrs and (nodes[id].op != "shape.box" or is_turned(nodes[id])):
                yield fault(graph, INVALID, body, "node", f"needs a `size`, since `{id}` is no unturned `shape.box`")
            for above in list(graph.upward(id))[1:]:
                if is_turned(nodes[above]) or scale_of(nodes[above])[:2] != (1, 1):
                    advice = "Bodies follow positions alone, so it would not be where it is drawn."
                    yield fault(graph, INVALID, body, "node", f"is in `{above}`, which is turned or scaled", advice)
                    break


def is_turned(node: Node) -> bool:
    return any(node.attrs.get(key) for key in ("yaw", "rotation", "matrix", "look_at"))


def _texts(graph: Graph) -> Iterator[Diagnostic]:
    shown = [node.id for node in graph.all("var") if attr(node, "scope") != "actor" and node.attrs["type"] != ACTOR]
    for node in graph.module.nodes.values():
        if node.op == "text":
            for name in _PLACEHOLDER.findall(node.attrs.get("text", "")):
                if name and graph.module.names_of(node.id).id_of(name) not in shown:
                    predicate = f"shows `{name[:60]}`, which is no number or `bool` of the scene or the game"
                    yield fault(graph, UNKNOWN_NAME, node, "text", predicate, suggestion(name, shown))
