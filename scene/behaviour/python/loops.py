"""Python's `for`, and the generators that `any`, `all`, `sum`, `min` and `max` take."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from ....engine.pack.bytecode import Tree
from ..language.expressions import checked, condition, family, operands, typed
from ..language.lists import as_list, item, tuple_of
from ..language.operators import combined
from ..language.scope import Scope
from ..language.statements import each_actor
from ..language.subset import refusal
from ..language.syntax import ScriptError, Syntax, Token
from ..language.targets import store
from ..language.trees import const, joined, number_in
from ..language.types import (
    ACTOR,
    BOOL,
    INT,
    List,
    Type,
    Typed,
    stored_at,
    width,
    words,
)
from ..language.values import alike, converted
from ..rules import TYPE
from .assignments import Assignments
from .flow import names_assigned_in, unpacked

Make = Callable[[], Typed]
T = TypeVar("T")


class Loops(Assignments):
    def __init__(self, scope: Scope, body: Syntax) -> None:
        super().__init__(scope, body)
        scope.reduce = self._reduced
        self._at_breaks: list[list[dict[str, Typed]]] = []  # For each loop, the locals at each of its `break`s.

    def _each(self, token: Token, target: Syntax, source: Syntax, body: Syntax) -> None:
        """A name that only loops use may have another type in each."""
        own = {each.token.text for each in unpacked(target)} - self.scope.locals.keys()
        earlier = {name: self._variables.pop(name) for name in own & self._variables.keys()}
        self._at_breaks.append([])
        self.each(target, source, lambda: self.loop(token, body), names_assigned_in(body))
        self._at_breaks.pop()
        self._variables = _without(self._variables, own) | earlier

    def each(self, target: Syntax, source: Syntax, make_body: Callable[[], list[Tree]], changed: set[str]) -> None:
        """A loop. `changed` has the names that its body assigns to."""
        scope, token = self.scope, source.token
        before, name = dict(scope.locals), target.token.text
        builtin = token.text if source.kind == "call" and not _is_shadowed(scope, token) else None
        is_plain = target.kind == "name" and name in scope.bound and name not in before and name not in changed

        def turn(value: Callable[[], Typed], among: Type | None = None) -> list[Tree]:
            with scope.block() as trees:
                self.put(target, value(), among)
                trees += make_body()
            return trees

        if builtin == "range":
            self._range(source, target if is_plain and self.types.get(name, INT) == INT else None, turn, make_body)
        elif builtin == "records" and token.is_library:
            start, stop = (converted(each, INT) for each in operands(scope, source.parts))
            actor = self._variables[name] = scope.locals[name] = scope.variable(
                target.token, self.types.get(name, ACTOR)
            )
            self.emit(("for", actor.tree[1], start, stop, "STRIDE", make_body()))
        elif builtin in ("enumerate", "zip", "reversed"):
            count, at, value = self._in_step(source)
            self.emit(("for", at, const(0), count, 1, turn(value)))
        elif scope.place(source) or (items := checked(scope, source)).type == ACTOR:
            what, at = scope.kept(family(scope, source, is_listed=True), token), scope.fresh(token)
            self.emit(each_actor(at, what, turn(lambda: Typed(("get", at), ACTOR, token))))
        else:
            items = as_list(scope, items)
            assert isinstance(items.type, List)
            (start, length), size, at = scope.settled(items).tree, width(items.type.item), scope.temporary(token)
            end = ("add", start, length if size == 1 else ("mul", length, const(size)))
            each_item = partial(stored_at, ("get", at), items.type.item, token)
            self.emit(("for", at, start, end, size, turn(each_item, items.type)))
        scope.locals = before

    def _range(
        self, call: Syntax, name: Syntax | None, turn: Callable[[Make], list[Tree]], make_body: Callable[[], list[Tree]]
    ) -> None:
        """With a `name`, the loop may count in that local itself."""
        scope, token = self.scope, call.token
        if not 1 <= len(call.parts) <= 3:
            raise ScriptError(TYPE, token, "`range` has the wrong number of arguments", "Write `range(start, stop)`.")
        bounds = [converted(each, INT) for each in operands(scope, call.parts)]
        start, stop, step = (const(0), *bounds, const(1)) if len(bounds) == 1 else (*bounds, const(1))[:3]
        if not (by := number_in(step)):
            raise refusal(
                call.parts[2].token, "a `range` whose step is not a constant, or is 0", "Write a `while` loop."
            )
        if by > 0 and name:
            counter = self._variables.get(name.token.text)
            if counter is None or counter.type != INT:
                counter = self._variables[name.token.text] = scope.variable(name.token, INT)
            scope.locals[name.token.text] = counter
            self.emit(("for", counter.tree[1], start, stop, by, make_body()))
            return
        at = scope.temporary(token)
        number: Tree = ("get", at)
        if by < 0:  # The instruction only counts up, so it counts the complements.
            start, stop, number = (("xor", each, const(-1)) for each in (start, stop, number))
        self.emit(("for", at, start, stop, abs(by), turn(lambda: Typed(number, INT, token))))

    def _in_step(self, call: Syntax) -> tuple[Tree, int, Make]:
        """For `enumerate`, `zip` and `reversed`: the number of turns, the local that counts them, and each value."""
        scope, token = self.scope, call.token
        given, first = list(call.parts), None
        if token.text == "enumerate" and len(given) == 2:
            first = given.pop()
            first = first.parts[0] if (first.kind, first.token.text) == ("keyword", "start") else first
        if not given or (token.text != "zip" and given[1:]):
            raise ScriptError(TYPE, token, f"`{token.text}` has the wrong number of arguments", "Give it one list.")
        lists = [scope.settled(as_list(scope, each)) for each in operands(scope, given)]
        offset = first and scope.copied(typed(scope, first, INT), token)
        count = joined("min", [each.tree[1] for each in lists])
        index = Typed(("get", at := scope.temporary(token)), INT, token)

        def value() -> Typed:
            if token.text == "reversed":
                return item(scope, lists[0], index._replace(tree=("add", count, ("xor", index.tree, const(-1)))), token)
            items = [item(scope, each, index, token) for each in lists]
            number = index._replace(tree=("add", index.tree, offset)) if offset else index
            return tuple_of(scope, items if token.text == "zip" else [number, *items], token)

        return count, at, value

    def _reduced(self, token: Token, generator: Syntax) -> Typed:
        """`any`, `all`, `sum`, `min` or `max`, as a loop. The generator's names are its own."""
        scope, (element, target, source, *tests), name = self.scope, generator.parts, token.text
        outer = scope.locals, scope.bound, self._variables, self.types
        own = {each.token.text for each in unpacked(target)}
        scope.bound = scope.bound | own
        scope.locals, self._variables = _without(scope.locals, own), _without(self._variables, own)
        self.types = _without(self.types, own)
        start, results = len(scope.emitted), list[Typed]()

        def body() -> list[Tree]:
            with scope.block() as trees:
                for test in tests:
                    self.emit(("if", condition(scope, test), [], [("continue",)]))
                value = (
                    Typed(condition(scope, element), BOOL, token) if name in ("any", "all") else checked(scope, element)
                )
                results.append(self._accumulate(token, value, is_first))
            return trees

        is_first = ("get", scope.temporary(token))
        self.each(target, source, body, set())
        scope.locals, scope.bound, self._variables, self.types = outer
        firsts = [("set", word[1], const(int(name == "all"))) for word in words(results[0])]
        is_extreme = name in ("min", "max")
        scope.emitted[start:start] = [*firsts, ("set", is_first[1], const(1))] if is_extreme else firsts
        if is_extreme and token.is_users:
            self.emit(("if", is_first, [("fault", token.site(f"`{name}` is given no items"), const(0))], []))
        return results[0]

    def _accumulate(self, token: Token, value: Typed, is_first: Tree) -> Typed:
        scope, name = self.scope, token.text
        total = scope.variable(token, INT if value.type == BOOL and name not in ("any", "all") else value.type)
        if name == "sum":
            store(scope, total, combined(scope, "+", token, total, value))
        elif name in ("min", "max"):
            word = scope.kept(alike(value)[1][0], token)
            self.emit(("set", total.tree[1], ("pick", is_first, word, (name, total.tree, word))))
            self.emit(("set", is_first[1], const(0)))
        else:
            found = [("set", total.tree[1], const(int(name == "any"))), ("break",)]
            self.emit(("if", value.tree, *((found, []) if name == "any" else ([], found))))
        return total


def _is_shadowed(scope: Scope, token: Token) -> bool:
    return token.text in scope.bound or (scope.file is not None and token.text in scope.file.names())


def _without(by_name: dict[str, T], names: set[str]) -> dict[str, T]:
    return {name: each for name, each in by_name.items() if name not in names}
