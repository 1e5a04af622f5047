"""The statements that play, stop and steer sound. Each becomes a `cue`, which leaves the game's state alone."""

from collections.abc import Iterator, Mapping

from ....engine.pack.bytecode import CONTROLS, ONE, PLAY, SET, STOP, Function, Tree
from ....mir.model import Node
from ....mir.ops import GRAPH_OF, OPS
from ....report.words import suggestion
from ..rules import INVALID, TYPE, UNKNOWN_NAME
from .expressions import condition, typed
from .scope import Scope
from .syntax import ScriptError, Syntax
from .trees import const
from .types import ACTOR, BOOL, FIXED

_PLAYABLE = ("sound", "emitter", "scape")
_CHANGE_THE_GAME = ("random", "spawn", "touching", "entered")


def cue_of(scope: Scope, syntax: Syntax) -> Tree | None:
    """None if the statement is not about sound. An action called `play` keeps its name."""
    name, parts = syntax.token.text, syntax.parts
    if syntax.kind == "assign":
        node = sound_node(scope, parts[0].parts[0]) if parts[0].kind == "field" else None
        return node and _set(scope, node, syntax)
    if syntax.kind != "call" or name not in ("play", "stop") or scope.defined(syntax.token):
        return None
    if (node := scope.resolve(syntax.token)) and node.op == "logic.action":
        return None
    if name == "play":
        return _play(scope, syntax)
    if name == "stop" and len(parts) == 1 and sound_node(scope, parts[0]):
        return _cue(STOP, _playable(scope, parts[0]), const(0), const(0), const(0))
    return None


def only_cues(body: list[Tree], functions: Mapping[str, Function]) -> bool:
    """Whether a script is there for its sound alone."""
    names = set(_statements(body, functions))
    return "cue" in names and names <= {"cue", "set", "return", "at"}


def _statements(body: list[Tree], functions: Mapping[str, Function]) -> Iterator[str]:
    for name, *operands in body:
        if name == "if":
            yield from _statements(operands[1] + operands[2], functions)
        elif name == "drop" and operands[0][0] == "call" and operands[0][1] in functions:
            yield from _statements(functions[operands[0][1]].body, functions)
        else:
            yield name


def _cue(what: int, node: Node, *values: Tree) -> Tree:
    return ("cue", const(what), const(f"#{node.id}"), *values)


def sound_node(scope: Scope, syntax: Syntax) -> Node | None:
    node = scope.named(syntax)
    return node if node and GRAPH_OF[node.op] == "sound" and node.op != "sound.listener" else None


def _playable(scope: Scope, syntax: Syntax) -> Node:
    token = syntax.token
    if (node := sound_node(scope, syntax)) and OPS[node.op].gives in _PLAYABLE:
        return node
    rule = UNKNOWN_NAME if syntax.kind == "name" and not scope.named(syntax) else TYPE
    advice = suggestion(token.text, scope.ids(token, lambda node: OPS[node.op].gives in _PLAYABLE))
    raise ScriptError(rule, syntax.token, "this must be the id of a sound, an emitter or a soundscape", advice)


def _play(scope: Scope, call: Syntax) -> Tree:
    if not 1 <= len(call.parts) <= 4:
        advice = "Write `play(sound, where, volume, pitch)`. The last three may be left out."
        raise ScriptError(TYPE, call.token, "`play` has the wrong number of arguments", advice)
    node, rest = _playable(scope, call.parts[0]), call.parts[1:]
    if rest and node.op != "sound":
        message = f"`{node.id}` is a `{node.op}`, which has its own place and volume"
        raise ScriptError(TYPE, rest[0].token, message, f"Write `play({node.id})`.")
    volume, pitch, *_ = (*(_value(scope, each, FIXED) for each in rest[1:]), const(ONE), const(ONE))
    return _cue(PLAY, node, _where(scope, rest[0]) if rest else const(0), volume, pitch)


def _where(scope: Scope, syntax: Syntax) -> Tree:
    """A node that only sounds are placed at does not become an actor, which would change the game's memory."""
    if id := scope.place(syntax):
        scope.findings.sounded.add(id)
        return scope.in_own_copy(id, const(f"at {id}"))
    if syntax.kind == "pick":
        test, *choices = syntax.parts
        return ("pick", _value(scope, test, BOOL), *(_where(scope, each) for each in choices))
    return _value(scope, syntax, ACTOR)


def _set(scope: Scope, node: Node, assignment: Syntax) -> Tree:
    (target, source), sign = assignment.parts, assignment.token
    controls, name = [*CONTROLS, *sorted(node.attrs.get("parameters", ()))], target.token
    if name.text not in controls:
        advice = suggestion(name.text, controls)
        if node.attrs.keys() & {"recipe", "layer", "soundscape"}:
            advice += " To steer a parameter of a bed, state it in the node's `parameters`."
        raise ScriptError(UNKNOWN_NAME, name, f"`{node.id}` has no `{name.text[:60]}`", advice)
    if sign.text != "=":
        message = f"`{sign.text}` would read a sound, and a game cannot depend on its sound"
        raise ScriptError(TYPE, sign, message, "Keep the value in a variable, and assign that with `=`.")
    if name.text not in CONTROLS:
        scope.findings.steered.add(node.id)
    return _cue(SET, node, const(controls.index(name.text)), _value(scope, source, FIXED), const(0))


def _value(scope: Scope, syntax: Syntax, type: str) -> Tree:
    for part in (pending := [syntax]):
        if part.kind == "call" and (name := part.token.text) in _CHANGE_THE_GAME:
            advice = "Let `detune` and `variants` vary a sound." if name == "random" else "Call it on a line before."
            raise ScriptError(INVALID, part.token, f"`{name}` changes the game, which a sound may not do", advice)
        pending += part.parts
    scope.is_cue, before = True, len(scope.emitted)
    tree = condition(scope, syntax) if type == BOOL else typed(scope, syntax, type)
    scope.is_cue = False
    if scope.library.has_effects([tree, scope.emitted[before:]]):
        message = "this calls a function that may change the game, which a sound may not do"
        raise ScriptError(INVALID, syntax.token, message, "Work the value out on a line before.")
    return tree
