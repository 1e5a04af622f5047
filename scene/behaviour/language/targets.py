"""What can be assigned to."""

from collections.abc import Callable
from typing import NamedTuple

from ....engine.pack.bytecode import Tree
from ..rules import TYPE
from .expressions import checked
from .lists import address_of_item, item
from .members import member, present
from .scope import GIVEN, Scope
from .subset import refusal
from .syntax import ScriptError, Syntax, Token
from .trees import instructions, written
from .types import (
    ACTOR,
    Callee,
    Class,
    Compound,
    List,
    NodeNumber,
    NodePointer,
    Record,
    Role,
    Type,
    Typed,
    from_words,
    parts_of,
    span,
    stored_at,
    width,
    words,
)
from .values import SELF, WRITABLE, converted, recast

_SET_BY_CALL = ("x", "y", "z", "shown", "scale")  # More than one word follows from each.
_PARTS_BY_FIELD = {"position": "{}", "velocity": "v{}"}


class Target(NamedTuple):
    read: Callable[[], Typed]
    write: Callable[[Typed], None]
    is_direct: bool = False  # Writing a word is all there is to do, so a part can be written alone.
    guard: Tree | None = None  # An actor. If it is `none`, the assignment is skipped.


def store(scope: Scope, place: Typed, value: Typed) -> None:
    """Into the locals or the memory that `place` reads. No word is written before the others have read it."""
    pairs = list(zip(words(place), words(recast(value, place.type)), strict=True))
    pairs = [(old, new) for old, new in pairs if old != new] if pairs[1:] else pairs
    for at, (old, new) in enumerate(pairs):
        reads = list(instructions(new)) if at else []
        earlier = [word for word, _ in pairs[:at]]
        if any(_may_be(word, read) for read in reads for word in earlier):
            pairs[at] = (old, scope.copied(new, value.token))
    scope.emitted += [written(old, new) for old, new in pairs]


def _may_be(word: Tree, read: Tree) -> bool:
    if word[0] == read[0] == "field":
        is_by_name = isinstance(word[2], str) and isinstance(read[2], str)
        return word[2] == read[2] or not (is_by_name or word[1] == read[1])
    return word == read


def target_of(scope: Scope, syntax: Syntax) -> Target:
    token, parts = syntax.token, syntax.parts
    if syntax.kind == "field":
        return _field(scope, target_of(scope, parts[0]), token)
    if syntax.kind == "index":
        owner = checked(scope, parts[0])
        items, index = scope.in_order([lambda: owner, lambda: checked(scope, parts[1])])
        if isinstance(items.type, List) and not items.type.is_table:
            address = scope.kept(address_of_item(scope, items, index, token), token)
            return _direct(scope, stored_at(address, items.type.item, token))
        return _fixed(item(scope, items, index, token), "the items of a tuple or a table cannot be assigned to")
    value = checked(scope, syntax)
    if syntax.kind == "name" and _is_variable(value) and (token.text not in GIVEN or scope.defined(token)):
        return _direct(scope, value)
    if token.is_python and syntax.kind == "name":
        advice = "A name in capitals is a constant. A variable's name has small letters."
        return _fixed(value, f"`{token.text}` cannot be assigned to", advice if token.text.isupper() else None)
    return _fixed(value, "only a variable or a field of an actor can be assigned to")


def _is_variable(value: Typed) -> bool:
    return bool(width(value.type)) and all(word[0] in ("get", "load", "field") for word in words(value))


def _direct(scope: Scope, place: Typed, guard: Tree | None = None) -> Target:
    def write(value: Typed) -> None:
        if holds_list(place.type) and not place.token.is_library:
            advice = "Copy its items in a loop, or pass it to a function."
            raise refusal(place.token, "a list that is put in the place of another", advice)
        store(scope, place, value)

    return Target(lambda: place, write, is_direct=True, guard=guard)


def holds_list(type: Type) -> bool:
    return isinstance(type, List) or any(map(holds_list, parts_of(type).values()))


def _fixed(value: Typed, message: str, advice: str | None = None) -> Target:
    def write(_: Typed) -> None:
        raise ScriptError(TYPE, value.token, message, advice)

    return Target(lambda: value, write)


def _field(scope: Scope, parent: Target, token: Token) -> Target:
    owner, name = parent.read(), token.text
    type = owner.type
    if isinstance(type, (Class, NodeNumber)) and name in type.methods:
        return _property(scope, type.methods[name], scope.settled(owner), token)
    if not isinstance(type, Compound):
        return _of_actor(scope, owner, token)
    value = member(scope, owner, token)
    if isinstance(type, NodePointer) and not token.is_library:
        return _fixed(value, f"`{name}` can only be read")
    if not isinstance(type, Record):  # A field of an object, or a variable of another file.
        return _direct(scope, value) if _is_variable(value) else _fixed(value, f"`{name}` cannot be assigned to")
    if not token.is_library:  # In Python the change would show through every other name for it.
        old = owner.token.text
        advice = f"Assign a new one, as in `{old} = replace({old}, {name}=…)`."
        if type.is_vector and (field := _PARTS_BY_FIELD.get(old)):
            advice = f"Assign to the actor's `{field.format(name)}`."
        return _fixed(value, f"{type.noun} is frozen, so its `{name}` cannot be assigned to", advice)
    if parent.is_direct:
        return _direct(scope, value, parent.guard)

    def write(new: Typed) -> None:
        new = scope.pure(recast(new, value.type))
        trees = words(owner)
        trees[span(type.fields, name)] = words(new)
        parent.write(from_words(trees, type, token))

    return Target(lambda: value, write, guard=parent.guard)


def _property(scope: Scope, getter: Callee, owner: Typed, token: Token, guard: Tree | None = None) -> Target:
    def write(value: Typed) -> None:
        if getter.setter is None:
            raise ScriptError(TYPE, token, f"`{token.text}` can only be read")
        scope.emitted.append(("drop", getter.setter.apply(scope, token, owner, value).tree))

    return Target(lambda: member(scope, owner, token), write, guard=guard)


def _of_actor(scope: Scope, owner: Typed, token: Token) -> Target:
    actor, name = converted(owner, ACTOR), token.text
    found = scope.actor_member(owner.type, token)
    is_built_in = found is None and not scope.own_variable(token)
    if is_built_in and name in WRITABLE:
        scope.changes(actor)
    is_known = (actor == SELF and not token.is_library) or (actor[0] == "const" and actor[1] != 0)
    held = present(scope, actor if is_known else scope.kept(actor, token), token)
    is_sure = is_known or token.is_users or (isinstance(owner.type, Role) and owner.type.is_never_none)
    guard = None if is_sure else held
    if isinstance(found, Callee):
        return _property(scope, found, owner._replace(tree=held), token, guard)
    old = scope.declared_field(held, found, token) if found else scope.field(held, token)
    is_closed = not token.is_library and (found.is_library if found else is_built_in and name not in WRITABLE)
    if is_closed:
        return _fixed(old, f"`{name}` can only be read")
    if not is_built_in or name not in _SET_BY_CALL:
        return _direct(scope, old, guard)

    def write(value: Typed) -> None:
        scope.emitted.append(("drop", ("call", f"set_{name}", held, converted(value, old.type))))

    return Target(lambda: old, write, guard=guard)
