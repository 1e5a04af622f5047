"""Types, and the instructions that operators become.

In these trees a number may still be a symbol, which the compiler fills in: `.id` is an offset in an actor's record,
`$id` the address of a variable, input or timer, `@id` that of an actor, and `#id` the number of a node.
"""

from fractions import Fraction
from functools import lru_cache

from ....engine.pack.bytecode import ONE, Tree, wrapped
from ..rules import TYPE
from .syntax import COMPARISONS, ScriptError, Token
from .trees import const, folded, number_in
from .types import ACTOR, BOOL, FIXED, INT, Compound, List, Pointer, Role, Tuple, Type, Typed, noun, parts, words

SELF: Tree = ("get", 0)
SIGNS = {
    **{"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "mod", "and": "and", "or": "or"},
    **{"&": "band", "|": "bor", "^": "xor", "<<": "shl", ">>": "shr"},
    **dict(zip(COMPARISONS, ("eq", "ne", "lt", "le", "gt", "ge"), strict=True)),
}
WRITABLE = {
    **dict.fromkeys(("x", "y", "z", "vx", "vy", "gravity", "roll", "yaw"), FIXED),
    **dict.fromkeys(("vz", "pitch"), FIXED),
    **dict.fromkeys(("scale", "scale_x", "scale_y", "scale_z", "alpha"), FIXED),
    **{"frame": INT, "shown": BOOL},
}
FIELDS = {
    **WRITABLE,
    **dict.fromkeys(("world_x", "world_y", "world_z", "hit_vx", "hit_vy"), FIXED),
    **dict.fromkeys(("alive", "grounded", "ceiling", "crushed"), BOOL),
    **{"wall": INT, "ground": ACTOR},
}
LATER_FIELDS = ("vz", "pitch", "world_z")  # A variable may have one of these names, and then it wins.
RANGES = {INT: "-2147483648 to 2147483647", FIXED: "-32768 to just under 32768"}
_MENDS: dict[tuple[Type, Type], str] = {
    (FIXED, INT): "Use `floor`, `ceil` or `round`, or make the variable `fixed`. A local takes `0.0` for that.",
    (INT, BOOL): "Compare it, as in `n != 0`.",
    (FIXED, BOOL): "Compare it, as in `n > 0`.",
    (ACTOR, BOOL): "Compare it with `none`, or read its `alive`.",
    (BOOL, INT): "Write `b ? 1 : 0`.",
    (BOOL, FIXED): "Write `b ? 1 : 0`.",
    (INT, ACTOR): "Name a scene node. A `for` over numbers is written `for i in 0..5`.",
    (ACTOR, FIXED): "Name one of its fields, such as `.x`.",
}
_PYTHON_MENDS = _MENDS | {
    (FIXED, INT): "Use `int`, `round`, `floor` or `//`, or declare what takes it as a `float`.",
    (ACTOR, BOOL): "Write `is not None`, or read its `alive`.",
    (INT, ACTOR): "Name a scene node, as in `scene.hero`.",
}


@lru_cache(maxsize=4096, typed=True)  # A scene's tables say the same few numbers thousands of times.
def exact(number: float | str) -> Fraction:
    """The decimal as it was typed, and not the float nearest to it."""
    return Fraction(str(number))


def nearest_whole(number: Fraction) -> int:
    """Halves go away from zero."""
    return _nearest(*number.as_integer_ratio())


def fixed(number: Fraction) -> int:
    return _nearest(number.numerator * ONE, number.denominator)


def _nearest(numerator: int, denominator: int) -> int:
    size = (2 * abs(numerator) + denominator) // (2 * denominator)
    return size if numerator > 0 else -size


def fits(word: int) -> bool:
    return -(2**31) <= word < 2**31


def literal(token: Token, sign: int = 1) -> Typed:
    number = exact(token.text) * sign
    if "." not in token.text:
        return constant(int(number), INT, token)
    if token.is_python and number and not fixed(number):
        advice = "The smallest `float` above 0 is 0.00002. Use that, or a larger unit."
        raise ScriptError(TYPE, token, "this is so small that it would become 0", advice)
    return constant(fixed(number), FIXED, token)


def constant(word: int, type: str, token: Token) -> Typed:
    if not fits(word) and not (token.is_library and type == INT):  # Hashes wrap on purpose.
        what = noun(type, is_python=token.is_python)
        raise ScriptError(TYPE, token, f"this does not fit {what}, which goes from {RANGES[type]}")
    return Typed(const(wrapped(word)), type, token)


def simplified(value: Typed) -> Typed:
    """Strings are left as they are written, since their constants may wrap around."""
    if not value.token.is_python or isinstance(value.type, Compound):
        return value
    number = number_in(folded(value.tree))
    return value if number is None else constant(number, value.type, value.token)


def is_none(value: Typed) -> bool:
    return value.type == ACTOR and value.tree == const(0)


def converted(value: Typed, wanted: Type) -> Tree:
    type, token = value.type, value.token
    if isinstance(type, List) and isinstance(wanted, List) and type.is_table > wanted.is_table and token.is_users:
        raise ScriptError(TYPE, token, "this list can only be read", "Go through it here, with `for`.")
    if isinstance(type, Role) and isinstance(wanted, Role) and token.is_users and not type.is_related_to(wanted):
        advice = "Declare what they share in a class that both extend, and ask for that."
        raise ScriptError(TYPE, token, f"this gives a `{type.name}`, where a `{wanted.name}` is needed", advice)
    if type == wanted or (token.is_python and (type, wanted) == (BOOL, INT)):
        return value.tree
    if wanted == FIXED and (type == INT or (type == BOOL and token.is_python)):
        number = number_in(value.tree)
        return ("shl", value.tree, const(16)) if number is None else constant(number * ONE, FIXED, token).tree
    if isinstance(wanted, Pointer) and is_none(value):
        return (value.tree,)
    if isinstance(type, Tuple) and isinstance(wanted, Tuple) and len(type.items) == len(wanted.items):
        items = map(recast, parts(value), wanted.items)
        return tuple(word for item in items for word in words(item))
    has, needs = (noun(each, is_python=token.is_python) for each in (type, wanted))
    advice = (_PYTHON_MENDS if token.is_python else _MENDS).get((type, wanted))
    if has == needs:
        advice = "The types of their parts differ."
    elif has == "a function":
        advice = f"Call it, as in `{token.text}()`."
    raise ScriptError(TYPE, token, f"this gives {has}, where {needs} is needed", advice)


def recast(value: Typed, wanted: Type) -> Typed:
    return Typed(converted(value, wanted), wanted, value.token)


def may_be_large(value: Typed) -> bool:
    """Whether it is an `int` of a game's own Python that may outgrow a `float`, as `steps` does in nine minutes."""
    return value.type == INT and value.token.is_users and number_in(value.tree) is None


def saturated(value: Typed) -> Typed:
    """The nearest `int` that fits a `float`."""
    if not may_be_large(value):
        return value
    return value._replace(tree=("max", ("min", value.tree, const(2**15 - 1)), const(-(2**15))))


def fitting(value: Typed) -> Typed:
    """An `int` that stops the game unless it fits a `float`."""
    if not may_be_large(value):
        return value
    site = value.token.site(f"this `int` does not fit a `float`, which goes from {RANGES[FIXED]}")
    return value._replace(tree=("sub", ("index", ("add", value.tree, const(2**15)), const(2**16), site), const(2**15)))


def comparable(*values: Typed) -> tuple[str, list[Tree]]:
    """As `alike`, and a large `int` keeps its order among `float`s."""
    return alike(*map(saturated, values)) if any(each.type == FIXED for each in values) else alike(*values)


def alike(*values: Typed) -> tuple[str, list[Tree]]:
    """Numbers, as `int` if they all are, and otherwise as `fixed`."""
    type = INT if all(each.type == INT or (each.type == BOOL and each.token.is_python) for each in values) else FIXED
    return type, [converted(value, type) for value in values]


def common_type(*values: Typed) -> Type:
    """The one that they can all become, if any is."""
    first = next((value for value in values if not is_none(value)), values[0])
    type = first.type
    if all(each.type is type for each in values):  # Two poses make a pose, and not just an `int`.
        return type
    if isinstance(type, Tuple) and all(_is_tuple_like(each.type, type) for each in values):
        columns = zip(*map(parts, values), strict=True)
        return Tuple(tuple(common_type(*column) for column in columns))
    if type in (INT, FIXED) or (type == BOOL and first.token.is_python and any(v.type != BOOL for v in values)):
        return alike(*values)[0]
    if isinstance(type, Role) and any(each.type is not type and not is_none(each) for each in values):
        return ACTOR
    return type


def _is_tuple_like(type: Type, other: Tuple) -> bool:
    return isinstance(type, Tuple) and len(type.items) == len(other.items)


def matched(left: Typed, right: Typed) -> tuple[Type, list[Tree]]:
    """Two of any one type."""
    type = common_type(left, right)
    return type, [converted(left, type), converted(right, type)]


def operated(sign: str, token: Token, left: Typed, right: Typed) -> Typed:
    name = SIGNS[sign]
    if sign in ("and", "or", "&", "|", "^", "<<", ">>"):
        type = BOOL if sign.isalpha() else INT
        return Typed((name, converted(left, type), converted(right, type)), type, token)
    if sign in COMPARISONS:
        return Typed((name, *_compared(sign, left, right)), BOOL, token)
    types = (left.type, right.type)
    if sign == "/" and types == (INT, FIXED) and (by := number_in(right.tree)) is not None and by % ONE == 0:
        return Typed(("fdiv", left.tree, const(by // ONE)), FIXED, token)  # As `steps / 60.0` must not wrap.
    if (sign in "*/" and types == (FIXED, INT)) or (sign == "*" and types == (INT, FIXED)):
        return Typed((name, left.tree, right.tree), FIXED, token)  # Exact, and the `int` may be of any size.
    type, trees = alike(left, right)
    return Typed((f"f{name}" if sign in "*/" and type == FIXED else name, *trees), type, token)


def _compared(sign: str, left: Typed, right: Typed) -> list[Tree]:
    """An `int` such as a score may not fit a `fixed`, so the `fixed` is rounded, the way that keeps the answer."""
    if left.token.text in COMPARISONS and not left.token.is_python and right.type in (INT, FIXED):
        raise ScriptError(TYPE, left.token, "comparisons do not chain", "Join two with `and`, as in `0 < n and n < 5`.")
    whole, other = (left, right) if left.type == INT else (right, left)
    if (whole.type, other.type) != (INT, FIXED) or number_in(whole.tree) is not None:
        return (matched(left, right) if sign in ("==", "!=") else alike(left, right))[1]
    if sign in ("==", "!="):
        trees = [("min", whole.tree, const(ONE)), ("call", "if_whole", other.tree, const(ONE + 1))]
    else:
        is_raised = (sign in ("<", ">=")) == (whole is left)
        trees = [whole.tree, ("call", "ceil" if is_raised else "floor", other.tree)]
    return trees if whole is left else trees[::-1]
