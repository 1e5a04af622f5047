"""Python's own functions, with Python's meanings, and those by which the library reaches memory."""

from collections.abc import Callable

from ....report.words import suggestion
from ..language.expressions import built_in, checked, condition, operands, typed
from ..language.lists import as_list
from ..language.operators import combined
from ..language.scope import Scope
from ..language.subset import refusal
from ..language.syntax import ScriptError, Syntax, Token
from ..language.trees import const, joined
from ..language.types import (
    ACTOR,
    BOOL,
    FIXED,
    INT,
    Callee,
    Compound,
    Record,
    Tuple,
    Typed,
    from_words,
    span,
    width,
    words,
)
from ..language.values import alike, comparable, converted, recast, simplified
from ..rules import TYPE, UNKNOWN_NAME

Make = Callable[..., Typed]  # Takes the scope, the name and the arguments.


class Intrinsic(Callee):
    def __init__(self, make: Make, form: str) -> None:
        self._make, self._form = make, form

    def call(self, scope: Scope, value: Typed, token: Token, arguments: tuple[Syntax, ...]) -> Typed:
        wanted = self._form.split(", ")
        if not (len(arguments) >= len(wanted) - 1 if wanted[-1] == "…" else len(arguments) == len(wanted)):
            advice = f"Write `{token.text}({self._form})`."
            raise ScriptError(TYPE, token, f"`{token.text}` has the wrong number of arguments", advice)
        return simplified(self._make(scope, token, *arguments))


INTRINSICS: dict[str, Intrinsic] = {}
LIBRARY_INTRINSICS: dict[str, Intrinsic] = {}
REFUSED = {
    "print": "Show a variable in a `text` node, or stop with `assert False, value`.",
    **dict.fromkeys(("str", "repr", "format", "chr", "ord"), "There is no text. A `text` node shows variables."),
    **dict.fromkeys(("dict", "set", "list", "tuple"), "Write a list of fixed length, such as `[0] * 16`."),
    **dict.fromkeys(("isinstance", "type", "hasattr", "getattr"), "Every type is known before the game runs."),
    **dict.fromkeys(("sorted", "map", "filter", "next", "iter"), "Write a `for` loop."),
    **dict.fromkeys(("range", "enumerate", "zip", "reversed"), "Use it straight after the `in` of a `for`."),
    **dict.fromkeys(("open", "input", "exec", "eval"), "A game takes only its inputs and saved variables."),
    "super": "Call the other method by its own name.",
}


def _intrinsic(names: str, form: str, table: dict[str, Intrinsic] = INTRINSICS) -> Callable[[Make], Make]:
    def register(make: Make) -> Make:
        table.update(dict.fromkeys(names.split(), Intrinsic(make, form)))
        return make

    return register


@_intrinsic("int", "a")
def _int(scope: Scope, token: Token, syntax: Syntax) -> Typed:
    value = checked(scope, syntax)
    return Typed(("div", value.tree, const(1 << 16)) if value.type == FIXED else converted(value, INT), INT, token)


@_intrinsic("float", "a")
def _float(scope: Scope, token: Token, syntax: Syntax) -> Typed:
    return Typed(typed(scope, syntax, FIXED), FIXED, token)


@_intrinsic("bool", "a")
def _bool(scope: Scope, token: Token, syntax: Syntax) -> Typed:
    return Typed(condition(scope, syntax), BOOL, token)


@_intrinsic("round", "a")
def _round(scope: Scope, token: Token, syntax: Syntax) -> Typed:
    """A game's halves go to the even side, as Python's do. The library's go up, which costs less."""
    if token.is_library:
        return built_in(scope, Syntax("call", token, (syntax,)))
    value = checked(scope, syntax)
    return value if value.type == INT else scope.library.function("maths.round_to_even").apply(scope, token, value)


@_intrinsic("divmod", "a, b")
def _divmod(scope: Scope, token: Token, *arguments: Syntax) -> Typed:
    values = list(map(scope.settled, operands(scope, arguments)))
    both = [scope.settled(combined(scope, sign, token, *values)) for sign in ("//", "%")]
    return Typed(tuple(each.tree for each in both), Tuple(tuple(each.type for each in both)), token)


@_intrinsic("len", "items")
def _len(scope: Scope, token: Token, syntax: Syntax) -> Typed:
    value = checked(scope, syntax)
    if isinstance(value.type, Tuple):
        return Typed(const(len(value.type.items)), INT, token)
    if value.type == ACTOR:
        raise ScriptError(TYPE, token, "an actor has no length", f"Write `count({syntax.token.text})`.")
    return Typed(as_list(scope, value).tree[1], INT, token)


@_intrinsic("min max", "a, …")
def _extreme(scope: Scope, token: Token, *arguments: Syntax) -> Typed:
    if not arguments[1:]:
        return _reduced(scope, token, arguments[0])
    type, trees = comparable(*operands(scope, arguments))
    return Typed(joined(token.text, trees), type, token)


@_intrinsic("any all sum", "items")
def _reduced(scope: Scope, token: Token, syntax: Syntax) -> Typed:
    if scope.reduce is None:
        raise refusal(token, f"`{token.text}` of several items outside a function", "Write the value out.")
    if syntax.kind not in ("generator", "comprehension"):
        name = Syntax("name", token._replace(text="an item"))
        syntax = Syntax("generator", token, (name, name, syntax))
    elif syntax.kind == "comprehension" and token.text in ("any", "all"):
        raise refusal(syntax.token, "a list here", "Drop the square brackets.")
    return scope.reduce(token, syntax)


@_intrinsic("replace", "record, …")
def _replace(scope: Scope, token: Token, *arguments: Syntax) -> Typed:
    names = [each.token for each in arguments[1:] if each.kind == "keyword"]
    old, *values = operands(scope, [each.parts[0] if each.kind == "keyword" else each for each in arguments])
    if not isinstance(old.type, Record) or len(names) != len(values):
        raise ScriptError(TYPE, token, "`replace` takes a vector or a frozen record", "Write `replace(v, y=0)`.")
    trees, fields = words(old), old.type.fields
    for name, value in zip(names, values, strict=True):
        if name.text not in fields:
            raise ScriptError(
                UNKNOWN_NAME, name, f"{old.type.noun} has no `{name.text}`", suggestion(name.text, fields)
            )
        trees[span(fields, name.text)] = words(scope.pure(recast(value, fields[name.text])))
    return from_words(trees, old.type, token)


@_intrinsic("cast", "type, value")
def _cast(scope: Scope, token: Token, annotation: Syntax, syntax: Syntax) -> Typed:
    """The library may take a word for any other."""
    assert scope.file
    type, value = scope.file.type_of(annotation), checked(scope, syntax)
    if token.is_library and width(type) == width(value.type):
        return from_words(
            [scope.kept(each, token) for each in words(value)] if isinstance(type, Compound) else words(value),
            type,
            token,
        )
    if (value.type, type) == (INT, FIXED):
        raise ScriptError(TYPE, token, "`cast` changes no value", "Write `float(a)`.")
    return recast(value, type)


@_intrinsic("bits", "a", LIBRARY_INTRINSICS)
def _bits(scope: Scope, token: Token, syntax: Syntax) -> Typed:
    return Typed(typed(scope, syntax, FIXED), INT, token)


@_intrinsic("from_bits", "n", LIBRARY_INTRINSICS)
def _from_bits(scope: Scope, token: Token, syntax: Syntax) -> Typed:
    return Typed(typed(scope, syntax, INT), FIXED, token)


@_intrinsic("address_of", "items", LIBRARY_INTRINSICS)
def _address_of(scope: Scope, token: Token, syntax: Syntax) -> Typed:
    return Typed(as_list(scope, checked(scope, syntax)).tree[0], INT, token)


@_intrinsic("muldiv", "a, b, c", LIBRARY_INTRINSICS)
def _muldiv(scope: Scope, token: Token, *arguments: Syntax) -> Typed:
    type, trees = alike(*operands(scope, arguments))
    return Typed(("muldiv", *trees), type, token)


@_intrinsic("given", "symbol", LIBRARY_INTRINSICS)
def _given(scope: Scope, token: Token, symbol: Syntax) -> Typed:
    """Inside an expression, where no type is stated."""
    return Typed(const(symbol.token.text), FIXED, token)
