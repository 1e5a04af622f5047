"""Makes, searches and folds trees of instructions."""

import operator
from collections.abc import Callable, Iterator
from typing import Any

from ....engine.pack.arithmetic import OPERATIONS, quotient
from ....engine.pack.bytecode import ONE, Tree

_FOLDS: dict[str, Callable[..., int]] = {
    **OPERATIONS,
    **{"add": operator.add, "sub": operator.sub, "mul": operator.mul},
    "fmul": lambda a, b: quotient(a * b, ONE),
    "fdiv": lambda a, b: quotient(a * ONE, b),
    "shl": lambda a, b: a << (b & 31),
    "and": lambda a, b: a and b,
    "or": lambda a, b: a or b,
    "pick": lambda condition, a, b: a if condition else b,
}


def const(word: int | str) -> Tree:
    return ("const", word)


def number_in(tree: Tree) -> int | None:
    return tree[1] if tree[0] == "const" and isinstance(tree[1], int) else None


def folded(tree: Tree) -> Tree:
    """A constant if it is made of numbers alone. It is not wrapped, so that the caller can tell if it fits."""
    if tree[0] not in _FOLDS:
        return tree
    numbers = []
    for operand in tree[1:]:
        if (number := number_in(folded(operand))) is None:
            return tree
        numbers.append(number)
    return const(int(_FOLDS[tree[0]](*numbers)))


def instructions(part: Any) -> Iterator[Tree]:
    """All that are in a tree, a block or a tuple of words, in no set order."""
    for each in (pending := [part]):
        if type(each) in (tuple, list):
            if each and type(each[0]) is str:
                yield each
            pending += each


def has_call(part: object) -> bool:
    return any(each[0] == "call" for each in instructions(part))


def written(word: Tree, new: Tree) -> Tree:
    """The statement that changes what a `get`, a `load` or a `field` reads."""
    read, *where = word
    return ("put", new, *where) if read == "field" else ("set" if read == "get" else "store", *where, new)


def joined(sign: str, conditions: list[Tree]) -> Tree:
    """By `and` or `or`."""
    half = len(conditions) // 2  # Halving keeps a long list shallow.
    return (sign, joined(sign, conditions[:half]), joined(sign, conditions[half:])) if half else conditions[0]
