"""The locals of a Python function. Each lasts to its end, and must have a value wherever it is read."""

from collections import Counter
from functools import cache, partial

from ....engine.pack.bytecode import Tree
from ..language.expressions import checked, operands
from ..language.lists import check_storable, item
from ..language.scope import Scope
from ..language.statements import Statements
from ..language.subset import refusal
from ..language.syntax import ScriptError, Syntax, Token
from ..language.targets import holds_list, store
from ..language.trees import has_call
from ..language.types import (
    BOOL,
    FIXED,
    INT,
    List,
    Pointer,
    Record,
    Row,
    Type,
    Typed,
    from_words,
    noun,
    part,
    parts_of,
    words,
)
from ..language.values import is_none, recast
from ..rules import TYPE
from .flow import assigned_in, binds_rows, root_of, walk


class WidenedError(Exception):
    """A local that began as an `int` or as `None` is given more. Its function is read again, knowing that."""

    def __init__(self, name: str, type: Type) -> None:
        self.name, self.type = name, type


class Assignments(Statements):
    def __init__(self, scope: Scope, body: Syntax) -> None:
        super().__init__(scope, partial(scope.context.action, scope))
        self.types: dict[str, Type] = {}  # Of the locals that state theirs, or have been widened.
        self._variables: dict[str, Typed] = dict(scope.locals)  # With those that may have no value here.
        self._made_in: dict[str, list[Tree]] = {}  # The block in which each local got its variable.
        targets = list(assigned_in(body))
        self._bindings = Counter(each.token.text for each in targets if each.kind == "name")
        self._edited = {root_of(each) for each in targets if each.kind == "field"}

    def _apart(self, value: Typed) -> Typed:
        """A copy that no assignment changes."""
        scope, token = self.scope, value.token
        trees = [word if word[0] == "const" else scope.copied(word, token) for word in words(check_storable(value))]
        return from_words(trees, value.type, token)

    def _assign_one(self, target: Syntax, source: Syntax) -> None:
        scope = self.scope
        if target.token.is_library and binds_rows(target, source):
            for name, value in zip(target.parts, source.parts, strict=True):
                self._assign_one(name, value)
            return
        if source.kind == "index" and target.kind == "name" and target.token.is_library:
            items, index = operands(scope, source.parts)
            self.put(target, item(scope, items, index, source.token), items.type)
            return
        value = checked(scope, source, self.types.get(target.token.text) if target.kind == "name" else None)
        target_calls = any(each.kind in ("call", "method") for each in walk(target))
        if target_calls or (target.kind != "name" and has_call(value.tree)):
            value = scope.settled(value)  # Python works the right side out first.
        self.put(target, value)

    def put(self, target: Syntax, value: Typed, among: Type | None = None) -> None:
        """`among` is the list that the value is an item of."""
        token = target.token
        if target.kind in ("tuple", "list"):
            names = list(parts_of(value.type))
            if len(names) != len(target.parts):
                what = noun(value.type, is_python=True)
                raise ScriptError(TYPE, token, f"this takes {len(target.parts)} values, and is given {what}")
            value = self._apart(value)
            for inner, name in zip(target.parts, names, strict=True):
                self.put(inner, part(value, name, value.token))
        elif target.kind == "name" and token.text in self.scope.bound:
            self._bind(token, check_storable(value), among)
        else:
            self.assign(token._replace(text="="), target, lambda: value)

    def _bind(self, token: Token, value: Typed, among: Type | None) -> None:
        scope, name = self.scope, token.text
        old = self._variables.get(name)
        if token.is_library and isinstance(among, List) and isinstance(value.type, Record):
            is_row = (
                isinstance(old.type, Row) if old and name in scope.locals else among.is_table != (name in self._edited)
            )
            if is_row:
                value = Typed((value.tree[0][1],), _row_type(value.type), token)
        if name in scope.locals and holds_list(value.type) and not token.is_library:
            raise refusal(token, "a list that is put in the place of another", "Give the new list a new name.")
        is_one_list = self._bindings[name] == 1 and old is None and isinstance(value.type, List)
        if is_one_list and all(word[0] == "const" for word in value.tree):  # Its length stays known.
            scope.locals[name] = recast(value, self.types.get(name, value.type))
            return
        if old is None or not self._takes(old, value, token):
            type = value.type if isinstance(value.type, Row) else self.types.get(name, value.type)
            old = self._variables[name] = scope.variable(token, type)._replace(token=value.token)
            self._made_in[name] = scope.emitted
        store(scope, old, value)
        scope.locals[name] = old

    def _takes(self, old: Typed, value: Typed, token: Token) -> bool:
        """Whether a value goes into the variable of this name. One that has gone out of use may change its type."""
        name = token.text
        if old.type == value.type:
            return True
        is_wider = (old.type, value.type) in ((INT, FIXED), (BOOL, INT))
        if is_wider and name not in self.types and self._made_in.get(name) is self.scope.emitted:
            return False  # No way leads around this line, so in `t = steps; t /= 60` the first `t` can stay an `int`.
        if name not in self.types and (is_wider or (old.token.text == "None" and isinstance(value.type, Pointer))):
            raise WidenedError(name, value.type)
        is_narrower = (old.type, value.type) == (FIXED, INT) or is_none(value)
        return is_narrower or name in self.scope.locals


@cache
def _row_type(record: Record) -> Row:
    return Row(record.name, {"record": record})
