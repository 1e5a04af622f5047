"""Operators on any values: vectors and records, Python's own signs, and those that may skip an operand."""

from collections.abc import Callable

from ....engine.pack.bytecode import Tree
from ..rules import TYPE
from .scope import Scope
from .subset import refusal
from .syntax import ScriptError, Token
from .trees import const, joined, number_in
from .types import (
    ACTOR,
    BOOL,
    FIXED,
    INT,
    NOTHING,
    Compound,
    List,
    Pointer,
    Record,
    Tuple,
    Typed,
    from_words,
    is_vector,
    noun,
    parts,
    parts_of,
    stored_at,
    width,
    words,
)
from .values import alike, converted, is_none, matched, may_be_large, operated, recast, saturated, simplified

_MOST_MULTIPLIED = 8
_OF_LARGE_INTS = {"/": "quotient", "//": "floored_quotient", "%": "remainder"}


def combined(scope: Scope, sign: str, token: Token, left: Typed, right: Typed) -> Typed:
    if sign in ("not in", "is not"):
        positive = combined(scope, sign.replace("not", "").strip(), token, left, right)
        return Typed(("not", positive.tree), BOOL, token)
    if sign == "in":
        return Typed(_contained(scope, token, scope.settled(left), right), BOOL, token)
    if sign == "is":
        if not all(each.type in (ACTOR, BOOL) or isinstance(each.type, Pointer) for each in (left, right)):
            raise refusal(token, "`is` between these values", "Write `==`. Only an actor or an object can be `None`.")
        sign = "=="
    if isinstance(left.type, Compound) or isinstance(right.type, Compound):
        return _of_compounds(scope, sign, token, scope.pure(left), scope.pure(right))
    if token.is_python:
        return simplified(_as_python(scope, sign, token, left, right))
    return operated(sign, token, left, right)


def negated(scope: Scope, value: Typed, token: Token) -> Typed:
    if is_vector(value.type):
        return combined(scope, "-", token, Typed((const(0),) * width(value.type), value.type, token), value)
    return combined(scope, "-", token, Typed(const(0), INT, token), value)


def truth(value: Typed) -> Tree:
    if value.type in (INT, FIXED, ACTOR) or isinstance(value.type, Pointer):
        return ("ne", words(value)[0], const(0))
    if is_vector(value.type):
        raise ScriptError(TYPE, value.token, "a vector is neither true nor false", "Test its `length()`.")
    return converted(value, BOOL)


def lazily(scope: Scope, sign: Token, left: Tree, make_right: Callable[[], Tree]) -> Typed:
    """`and` or `or`."""
    with scope.block() as statements:
        right = make_right()
    if not statements:
        return simplified(Typed((sign.text, left, right), BOOL, sign))
    result = scope.copied(left, sign)
    is_open = result if sign.text == "and" else ("not", result)
    scope.emitted.append(("if", is_open, [*statements, ("set", result[1], right)], []))
    return Typed(result, BOOL, sign)


def chosen(scope: Scope, token: Token, condition: Tree, *makers: Callable[[], Typed]) -> Typed:
    blocks, values = [], []
    for make in makers:
        with scope.block() as statements:
            values.append(make())
        blocks.append(statements)
    type, trees = matched(*values)
    if not width(type):
        raise ScriptError(TYPE, token, "there is no value to choose here", "Write an `if` statement.")
    if not any(blocks) and not isinstance(type, Compound):
        return simplified(Typed(("pick", condition, *trees), type, token))
    locals = [scope.temporary(token) for _ in range(width(type))]
    for statements, value in zip(blocks, values, strict=True):
        statements += [("set", *pair) for pair in zip(locals, words(recast(value, type)), strict=True)]
    scope.emitted.append(("if", condition, *blocks))
    return from_words([("get", number) for number in locals], type, token)


def or_fault(scope: Scope, tree: Tree, token: Token, message: str) -> Tree:
    """In a game's own Python, a word that stops the game if it is 0."""
    if not token.is_users or (tree[0] == "const" and tree[1]):
        return tree
    word = scope.kept(tree, token)
    return ("or", word, ("index", const(0), const(0), token.site(message)))


def _as_python(scope: Scope, sign: str, token: Token, left: Typed, right: Typed) -> Typed:
    if sign in ("&", "|", "^") and left.type == right.type == BOOL:
        return operated(sign, token, recast(left, INT), recast(right, INT))._replace(type=BOOL)
    if sign not in ("==", "!=") or left.type != right.type:
        left, right = (recast(each, INT) if each.type == BOOL else each for each in (left, right))
    if sign == "**":
        return _power(scope, token, left, right)
    if sign in ("<<", ">>"):
        right = _shift_count(right, token)
    if sign in ("/", "//", "%"):
        if number_in(right.tree) == 0:
            raise ScriptError(TYPE, right.token, "this divides by zero")
        divisor = right
        left, right = scope.in_order([lambda: left, lambda: _divisor(scope, divisor, token)])
    if sign == "/" and left.type == right.type == INT:
        return Typed(("fdiv", left.tree, right.tree), FIXED, token)
    if sign in _OF_LARGE_INTS and token.is_users and may_be_large(left) and right.type == FIXED:
        return scope.library.function(f"maths.{_OF_LARGE_INTS[sign]}").apply(scope, token, left, right)
    if sign in ("//", "%") and token.is_users and left.type == FIXED:
        right = saturated(right)
    if sign != "//":
        return operated(sign, token, left, right)
    type, (a, b) = alike(left, right)
    if (by := number_in(b)) and by > 0 and by & (by - 1) == 0:
        quotient = ("shr", a, const(by.bit_length() - 1))
    else:  # The instruction rounds toward zero, which is one too high if it leaves a remainder below zero.
        a, b = scope.kept(a, token), scope.kept(b, token)
        quotient = ("sub", ("div", a, b), ("and", ("lt", ("xor", a, b), const(0)), ("ne", ("mod", a, b), const(0))))
    return recast(simplified(Typed(quotient, INT, token)), type)


def _shift_count(count: Typed, token: Token) -> Typed:
    message = "an `int` has 32 bits, so a shift goes from 0 to 31"
    if (number := number_in(count.tree)) is not None and not 0 <= number < 32:
        raise ScriptError(TYPE, count.token, message)
    if number is None and token.is_users and count.type == INT:
        return count._replace(tree=("index", count.tree, const(32), token.site(f"{message}, and not to {{}}")))
    return count


def _divisor(scope: Scope, value: Typed, token: Token) -> Typed:
    if value.type not in (INT, FIXED):
        return value
    return value._replace(tree=or_fault(scope, value.tree, token, "this divides by zero"))


def _power(scope: Scope, token: Token, base: Typed, exponent: Typed) -> Typed:
    times = number_in(exponent.tree) if exponent.type == INT else None
    if times is not None and times > 0 and (times <= _MOST_MULTIPLIED or (number_in(base.tree) and times < 32)):
        product = base = scope.settled(base)
        for _ in range(times - 1):
            product = simplified(operated("*", token, product, base))
        return product
    if not (base.type == exponent.type == INT and (times is None or times >= 0)):
        return scope.library.function("math.pow" if token.is_users else "maths.pow").apply(scope, token, base, exponent)
    if token.is_users:
        site = token.site("an `int` to the power of {} is no `int`: make the base a `float`")
        exponent = exponent._replace(tree=("index", exponent.tree, const(2**31 - 1), site))
    return scope.library.function("maths.whole_power").apply(scope, token, base, exponent)


def _of_compounds(scope: Scope, sign: str, token: Token, left: Typed, right: Typed) -> Typed:
    if sign in ("==", "!="):
        equal = _equal(token, left, right)
        return Typed(equal if sign == "==" else ("not", equal), BOOL, token)
    if is_vector(left.type) and (sign in ("+", "-") or (sign == "*" and right.type == left.type)):
        type, pairs = left.type, zip(parts(left), parts(recast(right, left.type)), strict=True)
    elif is_vector(left.type) and sign in ("*", "/") and right.type in (INT, FIXED):
        by = scope.settled(_divisor(scope, right, token) if sign == "/" else right)
        type, pairs = left.type, ((each, by) for each in parts(left))
    elif is_vector(right.type) and sign == "*" and left.type in (INT, FIXED):
        return _of_compounds(scope, sign, token, right, left)
    else:
        nouns = " and ".join(noun(each.type, is_python=token.is_python) for each in (left, right))
        advice = None
        if is_vector(left.type) or is_vector(right.type):
            advice = "Vectors add to vectors, and are scaled by numbers. To compare sizes, use `length()`."
        elif isinstance(left.type, List):
            advice = "A list keeps its length. Make it as long as it may need to be, as in `[0] * 16`."
        raise ScriptError(TYPE, token, f"`{sign}` does not join {nouns}", advice)
    return Typed(tuple(simplified(operated(sign, token, *pair)).tree for pair in pairs), type, token)


def _equal(token: Token, left: Typed, right: Typed) -> Tree:
    type, _ = matched(left, right)
    is_pointer = isinstance(type, Pointer) and (token.text.startswith("is") or is_none(left) or is_none(right))
    if not (is_pointer or token.is_library or _is_plain(type)):
        advice = "Write `is` to ask whether they are one object, or compare their fields or items."
        raise refusal(token, f"`==` on {noun(type, is_python=True)}", advice)
    pairs = zip(words(recast(left, type)), words(recast(right, type)), strict=True)
    return joined("and", [("eq", *pair) for pair in pairs] or [const(1)])


def _is_plain(type: object) -> bool:
    if isinstance(type, (Record, Tuple)):
        return all(map(_is_plain, parts_of(type).values()))
    return isinstance(type, str) and type != NOTHING


def _contained(scope: Scope, token: Token, value: Typed, among: Typed) -> Tree:
    if isinstance(among.type, Tuple):
        return joined("or", [combined(scope, "==", token, value, each).tree for each in parts(among)] or [const(0)])
    if not isinstance(among.type, List):
        advice = "Write `a in (1, 2, 3)`, or `low <= a < high`."
        raise ScriptError(TYPE, among.token, "`in` looks in a tuple or a list", advice)
    (start, length), size = scope.settled(among).tree, width(among.type.item)
    found, at = scope.copied(const(0), token), scope.temporary(token)
    with scope.block() as body:
        is_it = combined(scope, "==", token, value, stored_at(("get", at), among.type.item, token))
        body.append(("if", is_it.tree, [("set", found[1], const(1)), ("break",)], []))
    scope.emitted.append(("for", at, start, ("add", start, ("mul", length, const(size))), size, body))
    return found
