"""Checks expressions, the built-in functions among them, and turns them into instructions."""

from collections.abc import Callable, Iterable
from functools import partial

from ....engine.pack.bytecode import ONE, Tree
from ....mir.ops import attr
from ....report.words import listed, suggestion
from ..rules import INVALID, SYNTAX, TYPE, UNKNOWN_NAME
from .lists import check_length, item, list_of, repeated, tuple_of
from .members import member
from .operators import chosen, combined, lazily, negated, truth
from .scope import GIVEN, Scope
from .subset import refusal, text_refusal
from .syntax import ScriptError, Syntax
from .trees import const, number_in
from .types import ACTOR, BOOL, FIXED, INT, NOTHING, Compound, List, Type, Typed
from .values import alike, comparable, converted, fitting, literal, simplified

Made = tuple[Tree, str]
Builtin = Callable[..., Made]  # Takes the scope, the call and its arguments.
_BUILTINS: dict[str, tuple[Builtin, tuple[str, ...]]] = {}
_METHODS = {  # In a script, `start` is often the name of its own function.
    "logic.timer": ("start", "stop", "fired", "running"),
    "logic.input": ("held", "pressed", "released"),
}
_MENDS = {
    "int": "Use `floor`, `ceil` or `round`.",
    "play": "`play` gives nothing, so make it a statement of its own.",
    "range": "Write `for i in 0..5`.",
    **{name: f"Write `{name}` without brackets." for name in GIVEN},
}


def checked(scope: Scope, syntax: Syntax, wanted: Type | None = None) -> Typed:
    """`wanted` tells a list what it holds. The result may be of any type."""
    token, parts = syntax.token, syntax.parts
    match syntax.kind:
        case "number":
            return literal(token)
        case "name":
            return scope.value(token)
        case "field" if scope.is_cue and scope.is_word(token) and (id := scope.place(parts[0])):
            return scope.peek(id, token)
        case "field":
            return member(scope, checked(scope, parts[0]), token)
        case "index":
            whole, index = operands(scope, parts)
            return item(scope, whole, index, token)
        case "not":
            return simplified(Typed(("not", condition(scope, parts[0])), BOOL, token))
        case "negate" if parts[0].kind == "number":
            return literal(parts[0].token, -1)
        case "negate":
            return negated(scope, checked(scope, parts[0]), token)
        case "binary" if token.text in ("and", "or"):
            return lazily(scope, token, typed(scope, parts[0], BOOL), lambda: typed(scope, parts[1], BOOL))
        case "binary" if token.text in ("in", "not in") and parts[1].kind == "list":
            return checked(scope, syntax._replace(parts=(parts[0], parts[1]._replace(kind="tuple"))))
        case "binary":
            return combined(scope, token.text, token, *operands(scope, parts))
        case "chain":
            return _chained(scope, checked(scope, parts[0].parts[0]), parts)
        case "pick":
            return chosen(scope, token, condition(scope, parts[0]), *(partial(checked, scope, p) for p in parts[1:]))
        case "tuple":
            return tuple_of(scope, operands(scope, parts), token)
        case "list":
            return list_of(scope, operands(scope, parts, _item_type(wanted)), _item_type(wanted), token)
        case "repeat":
            value, count = operands(scope, parts, _item_type(wanted))
            return repeated(scope, value, count, _item_type(wanted), token)
        case "comprehension":
            return _comprehended(scope, syntax, _item_type(wanted))
        case "method" if (node := scope.named(parts[0])) and token.text in _METHODS.get(node.op, ()):
            return built_in(scope, syntax)
        case "method":
            return _applied(scope, member(scope, checked(scope, parts[0]), token, is_called=True), parts[1:])
        case "call":
            return _called(scope, syntax)
        case "text":
            raise text_refusal(token)
        case "keyword":
            raise ScriptError(TYPE, token, "this function takes no argument by its name", f"Drop `{token.text}=`.")
        case _:
            raise refusal(token, "a generator here", "Only `any`, `all` and `sum` take one. Write a `for` loop.")


def typed(scope: Scope, syntax: Syntax, type: Type) -> Tree:
    return converted(checked(scope, syntax, type), type)


def operands(scope: Scope, parts: Iterable[Syntax], wanted: Type | None = None) -> list[Typed]:
    return scope.in_order(partial(checked, scope, part, wanted) for part in parts)


def condition(scope: Scope, syntax: Syntax) -> Tree:
    """In Python, any number or actor can be tested."""
    if not syntax.token.is_python:
        return typed(scope, syntax, BOOL)
    if syntax.kind == "binary" and syntax.token.text in ("and", "or"):
        left, right = syntax.parts
        return lazily(scope, syntax.token, condition(scope, left), lambda: condition(scope, right)).tree
    return truth(checked(scope, syntax))


def family(scope: Scope, syntax: Syntax, *, is_listed: bool = False) -> Tree:
    """An actor that stands for its copies or for what is in it. A template's id means all copies, even to one."""
    tree, id = typed(scope, syntax, ACTOR), scope.place(syntax)
    if id in scope.graph.templates:
        return const(f"@{id}")
    if is_listed and not syntax.token.is_library:
        if id is None:
            raise ScriptError(TYPE, syntax.token, "this must be the id of a scene node")
        scope.list_children(id, syntax.token)
    return tree


def _item_type(wanted: Type | None) -> Type | None:
    return wanted.item if isinstance(wanted, List) else None


def _chained(scope: Scope, left: Typed, links: tuple[Syntax, ...]) -> Typed:
    """`a < b < c` works `b` out once, and `c` only if it matters."""
    token = links[0].token
    left, right = scope.in_order([lambda: left, lambda: scope.settled(checked(scope, links[0].parts[1]))])
    first = combined(scope, token.text, token, left, right)
    if not links[1:]:
        return first
    return lazily(scope, token._replace(text="and"), first.tree, lambda: _chained(scope, right, links[1:]).tree)


def _comprehended(scope: Scope, syntax: Syntax, wanted: Type | None) -> Typed:
    """It is written out item by item, since its length must be known."""
    element, name, source, *tests = syntax.parts
    is_range = (source.kind, source.token.text) == ("call", "range") and 1 <= len(source.parts) <= 3
    bounds = [number_in(typed(scope, each, INT)) for each in source.parts] if is_range else [None]
    numbers = [bound for bound in bounds if bound is not None]
    if tests or name.kind != "name" or numbers != bounds or numbers[2:] == [0]:
        advice = "Write `[… for i in range(N)]` with a constant `N`, or make `[0] * N` and fill it in a loop."
        raise refusal(syntax.token, "a list whose length is not known", advice)
    check_length(len(range(*numbers)), syntax.token)
    outer = scope.locals

    def made(number: int) -> Typed:
        scope.locals = outer | {name.token.text: Typed(const(number), INT, name.token)}
        return checked(scope, element, wanted)

    values = scope.in_order(partial(made, number) for number in range(*numbers))
    scope.locals = outer
    return list_of(scope, values, wanted, syntax.token)


def _applied(scope: Scope, callee: Typed, arguments: tuple[Syntax, ...]) -> Typed:
    type = callee.type
    if not isinstance(type, Compound):
        raise ScriptError(TYPE, callee.token, f"`{callee.token.text}` is no function", "Drop the brackets.")
    return type.call(scope, callee, callee.token, arguments)


def _called(scope: Scope, call: Syntax) -> Typed:
    token, name = call.token, call.token.text
    if (node := scope.resolve(token)) and node.op == "logic.action":
        raise ScriptError(SYNTAX, token, f"the action `{name}` gives nothing", "Make it a statement of its own.")
    if token.is_python and (callee := scope.defined(token)):
        if call.parts and (node := scope.named(call.parts[0])) and name in _METHODS.get(node.op, ()):
            advice = f"Write `{call.parts[0].token.text}.{name}()`."
            raise ScriptError(TYPE, token, f"this file's own `{name}` hides the built-in one", advice)
        return _applied(scope, callee, call.parts)
    if name not in _BUILTINS:
        if callee := scope.library.find(token):
            return _applied(scope, callee, call.parts)
        known = [*_BUILTINS, *scope.library.names(), *scope.ids(token, lambda node: node.op == "logic.action")]
        advice = _MENDS.get(name) or suggestion(name, {*known, *(scope.file.names() if scope.file else ())})
        raise ScriptError(UNKNOWN_NAME, token, f"there is no function or action `{name[:60]}`", advice)
    return built_in(scope, call)


def built_in(scope: Scope, call: Syntax) -> Typed:
    name = call.token.text
    make, forms = _BUILTINS[name]
    if len(call.parts) not in [len(form.split()) for form in forms]:
        advice = f"Write {listed([f'`{name}({form})`' for form in forms], 'or')}."
        raise ScriptError(TYPE, call.token, f"`{name}` has the wrong number of arguments", advice)
    return simplified(Typed(*make(scope, call, *call.parts), call.token))


def builtin_names() -> list[str]:
    return list(_BUILTINS)


def _builtin(names: str, *forms: str) -> Callable[[Builtin], Builtin]:
    def register(make: Builtin) -> Builtin:
        _BUILTINS.update(dict.fromkeys(names.split(), (make, forms)))
        return make

    return register


@_builtin("min max", "a, b")
@_builtin("abs sign", "a")
@_builtin("clamp", "a, low, high")
@_builtin("approach", "a, target, by")
def _of_numbers(scope: Scope, call: Syntax, *arguments: Syntax) -> Made:
    name = call.token.text
    type, trees = comparable(*operands(scope, arguments))
    return (name, *trees) if name in ("min", "max") else ("call", name, *trees), INT if name == "sign" else type


@_builtin("sin cos", "degrees")
def _of_angle(scope: Scope, call: Syntax, degrees: Syntax) -> Made:
    if (angle := checked(scope, degrees)).type == INT:  # One such as `steps * 3` soon outgrows a `fixed`.
        angle = angle._replace(tree=("mod", angle.tree, const(360)))
    return ("call", call.token.text, converted(angle, FIXED)), FIXED


@_builtin("floor ceil round", "a")
def _rounded(scope: Scope, call: Syntax, argument: Syntax) -> Made:
    value = checked(scope, argument)
    return value.tree if value.type == INT else ("call", call.token.text, converted(value, FIXED)), INT


@_builtin("sqrt fixed", "a")
@_builtin("lerp", "a, b, t")
def _of_fixed(scope: Scope, call: Syntax, *arguments: Syntax) -> Made:
    name, values = call.token.text, operands(scope, arguments)
    trees = [converted(fitting(each) if name == "sqrt" else each, FIXED) for each in values]
    tree = trees[0] if name == "fixed" else ("sqrt", *trees) if name == "sqrt" else ("call", name, *trees)
    return tree, FIXED


@_builtin("random", "", "low, high")
def _random(scope: Scope, _: Syntax, *bounds: Syntax) -> Made:
    type, trees = alike(*operands(scope, bounds)) if bounds else (FIXED, [const(0), const(ONE)])
    high = trees[1] if type == INT else ("sub", ("max", trees[1], const(1 - 2**31)), const(1))
    return ("call", "random", trees[0], high), type


@_builtin("held pressed released", "input")
def _input(scope: Scope, call: Syntax, input: Syntax) -> Made:
    bits = ("load", f"${scope.node(input, 'logic.input', 'ui.button').id}")  # 1 if it is down, and 2 if it was.
    name = call.token.text
    return ("band", bits, const(1)) if name == "held" else ("eq", bits, const(1 if name == "pressed" else 2)), BOOL


@_builtin("stop fired running", "timer")
@_builtin("start", "timer", "timer, seconds")
def _timer(scope: Scope, call: Syntax, timer: Syntax, seconds: Syntax | None = None) -> Made:
    name, node = call.token.text, scope.node(timer, "logic.timer")
    is_own = attr(node, "scope") == "actor"
    address = ("add", scope.own(timer.token), const(f".own {node.id}")) if is_own else const(f"${node.id}")
    if name == "start":
        length = ("call", "in_steps", typed(scope, seconds, FIXED)) if seconds else const(f"#{node.id} steps")
        return ("call", name, address, length), NOTHING
    return ("call", name, address), NOTHING if name == "stop" else BOOL


@_builtin("in_state", "state", "actor, state")
def _in_state(scope: Scope, call: Syntax, *arguments: Syntax) -> Made:
    state = scope.node(arguments[-1], "logic.state")
    machine, here = scope.graph.machines[state.attrs["machine"]], scope.machine
    if arguments[1:]:
        actor = typed(scope, arguments[0], ACTOR)
    elif not machine.actors:
        actor = const("SCENE")
    elif here is None or (here.actors and set(here.actors) <= set(machine.actors)):
        actor = scope.own(call.token)
    elif len(machine.actors) == 1:
        actor = scope.actor(machine.actors[0], call.token)
    else:
        message = f"several nodes run `{machine.node.id}`, and this does not say which"
        raise ScriptError(INVALID, call.token, message, f"Write `in_state({machine.actors[0]}, {state.id})`.")
    return ("eq", ("field", actor, f".{machine.node.id} state"), const(f"#{state.id}")), BOOL


@_builtin("touching entered exited", "what", "actor, what")
def _touching(scope: Scope, call: Syntax, *arguments: Syntax) -> Made:
    actor = typed(scope, arguments[0], ACTOR) if arguments[1:] else scope.own(call.token)
    what, graph = family(scope, arguments[-1]), scope.graph
    mine = [scope.place(arguments[0])] if arguments[1:] else scope.machine.actors if scope.machine else ()
    theirs = scope.place(arguments[-1])
    ways = graph.ways_to_touch(theirs, with_descendants=True) if theirs else {"2D", "3D"}
    for id in filter(None, [*mine, None if ways else theirs]):
        if not (own := graph.ways_to_touch(id)) or (not ways and id == theirs):
            op = "logic.collider" if graph.colliding else "logic.body"
            message = f"`{id}` has no body, so it touches nothing"
            raise ScriptError(INVALID, call.token, message, f"Add a `{op}` with `node={id}, kind=trigger`.")
        if ways and not own & ways:
            message = f"`{id}` collides in {min(own)} and `{theirs}` in {min(ways)}, so they never touch"
            raise ScriptError(INVALID, call.token, message, "Give both a `logic.collider`, or both a `logic.body`.")
    return ("call", call.token.text, actor, what), BOOL


@_builtin("within", "actor, what")
def _within(scope: Scope, _: Syntax, actor: Syntax, what: Syntax) -> Made:
    return ("call", "within", typed(scope, actor, ACTOR), family(scope, what)), BOOL


@_builtin("count", "what")
def _count(scope: Scope, _: Syntax, what: Syntax) -> Made:
    return ("call", "count", family(scope, what, is_listed=True)), INT


@_builtin("spawn", "template", "template, position", "template, x, y")
def _spawn(scope: Scope, _: Syntax, original: Syntax, *position: Syntax) -> Made:
    typed(scope, original, ACTOR)
    if (id := scope.place(original)) not in scope.graph.templates:
        advice = "Give the id of a scene node that a `logic.template` has as its `node`."
        raise ScriptError(TYPE, original.token, "only the original of a template can be spawned", advice)
    copy = ("call", "spawn", const(f"@{id}"))
    if not position:
        return copy, ACTOR
    makers = (partial(checked, scope, each) for each in position)
    made, *place = scope.in_order([partial(Typed, copy, ACTOR, original.token), *makers])
    if place[1:]:
        return ("call", "placed", made.tree, *(converted(each, FIXED) for each in place)), ACTOR
    return ("call", "actors.placed", made.tree, *converted(place[0], scope.library.vector)), ACTOR


@_builtin("despawn", "actor")
def _despawn(scope: Scope, _: Syntax, actor: Syntax) -> Made:
    scope.changes(tree := typed(scope, actor, ACTOR))
    return ("call", "despawn", tree), NOTHING


@_builtin("go", "link")
@_builtin("restart end", "")
def _leave(scope: Scope, call: Syntax, link: Syntax | None = None) -> Made:
    if call.token.text == "end":
        return ("call", "end"), NOTHING
    return ("call", "go", const(f"#{scope.node(link, 'scene.link').id}" if link else 1)), NOTHING
