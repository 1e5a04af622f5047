"""The statements of a Python function."""

from collections.abc import Callable
from functools import partial

from ....engine.pack.bytecode import Tree
from ..language.cues import sound_node
from ..language.expressions import checked, condition, operands
from ..language.operators import combined, lazily
from ..language.scope import File, Scope
from ..language.syntax import ScriptError, Syntax, Token
from ..language.trees import const, joined
from ..language.types import (
    ACTOR,
    BOOL,
    INT,
    NOTHING,
    Pointer,
    Type,
    Typed,
    noun,
    words,
)
from ..language.values import converted, is_none, recast
from ..rules import TYPE
from .flow import ends, is_default
from .loops import Loops

RESULT = "result {}"  # A function returns its first word, and leaves the others in these cells.


class Body(Loops):
    def __init__(self, scope: Scope, body: Syntax, result: Type, file: File) -> None:
        super().__init__(scope, body)
        self._result, self._type_of = result, file.type_of

    def one(self, syntax: Syntax) -> None:
        scope, token, parts = self.scope, syntax.token, syntax.parts
        if token.is_users and syntax.kind != "block":
            self.emit(("at", token.site()))
        match syntax.kind:
            case "block":
                self.run(syntax)
            case "if":
                self._branch([(partial(condition, scope, parts[0]), parts[1])], parts[2] if parts[2:] else None)
            case "match":
                self._match(scope.settled(checked(scope, parts[0])), parts[1:])
            case "while":
                self._at_breaks.append([])
                super().one(syntax)
                first, *others = self._at_breaks.pop() or [scope.locals]
                if parts[0].token.text == "True":  # It is left only by `break`.
                    scope.locals = {k: each for k, each in first.items() if all(o.get(k) is each for o in others)}
            case "break" if self._at_breaks:
                self._at_breaks[-1].append(dict(scope.locals))
                super().one(syntax)
            case "each":
                self._each(token, *parts)
            case "declare":
                self.types[token.text] = self._type_of(parts[0])
                if parts[1:]:
                    self._assign_one(Syntax("name", token), parts[1])
            case "assign" if token.text == "=" and not self._is_sound(parts[0]):
                self._assign_one(*parts)
            case "assign" if parts[0].kind == "name" and parts[0].token.text in scope.bound:
                self.put(parts[0], combined(scope, token.text[:-1], token, *operands(scope, parts)))
            case "assign all":
                value = self._apart(checked(scope, parts[-1]))
                for target in parts[:-1]:
                    self.put(target, value)
            case "return":
                self._return(token, *parts)
            case "assert":
                self._assert(token, *parts)
            case _:
                super().one(syntax)

    def _is_sound(self, target: Syntax) -> bool:
        return target.kind == "field" and sound_node(self.scope, target.parts[0]) is not None

    def _branch(self, arms: list[tuple[Callable[[], Tree], Syntax]], otherwise: Syntax | None) -> None:
        """After it, a local has a value if it has one at the end of every arm that goes on."""
        scope, (make_test, body) = self.scope, arms[0]
        test, before = make_test(), dict(scope.locals)
        with scope.block() as first:
            self.run(body)
        after_first, scope.locals = scope.locals, before
        with scope.block() as second:
            if arms[1:]:
                self._branch(arms[1:], otherwise)
            elif otherwise:
                self.run(otherwise)
        self.emit(("if", test, first, second))
        if otherwise and ends(otherwise) and all(ends(each) for _, each in arms[1:]):
            scope.locals = after_first
        elif not ends(body):
            scope.locals = {name: each for name, each in scope.locals.items() if after_first.get(name) is each}

    def _match(self, subject: Typed, cases: tuple[Syntax, ...]) -> None:
        scope, subject = self.scope, self._apart(subject)

        def matches(pattern: Syntax, sign: Token) -> Tree:
            if pattern.token.text in ("True", "False") and subject.type != BOOL:
                raise ScriptError(TYPE, pattern.token, "only a `bool` can match this", "Write `case 1` or `case 0`.")
            return combined(scope, "==", sign, subject, checked(scope, pattern)).tree

        def test(case: Syntax) -> Tree:
            sign = case.token._replace(text="==")
            equals = [matches(each, sign) for each in case.parts[2:]]
            is_it = joined("or", equals) if equals else const(1)
            if case.parts[1].token.text == "True":
                return is_it
            return lazily(scope, sign._replace(text="and"), is_it, lambda: condition(scope, case.parts[1])).tree

        default = cases[-1] if cases[1:] and is_default(cases[-1]) else None
        arms = [(partial(test, case), case.parts[0]) for case in cases if case is not default]
        self._branch(arms, default and default.parts[0])

    def _return(self, token: Token, syntax: Syntax | None = None) -> None:
        scope = self.scope
        value = checked(scope, syntax) if syntax else Typed(const(0), ACTOR, token)
        if self._result == NOTHING:
            if not is_none(value) and value.type != NOTHING:
                advice = "State what the function gives, as in `-> int`."
                raise ScriptError(TYPE, value.token, "this function gives nothing, and returns a value", advice)
            self.emit(("return", value.tree))
            return
        if syntax is None and not (self._result == ACTOR or isinstance(self._result, Pointer)):
            raise ScriptError(TYPE, token, f"this must return {noun(self._result, is_python=True)}")
        first, *rest = words(recast(value, self._result))
        for at, word in enumerate(rest, 1):
            scope.findings.scratch[RESULT.format(at)] = 1
            self.emit(("store", RESULT.format(at), word))
        self.emit(("return", first))

    def _assert(self, token: Token, test: Syntax, said: Syntax | None = None) -> None:
        holds, message, shown = condition(self.scope, test), "an `assert` failed", const(0)
        with self.scope.block() as trees:
            if said and said.kind == "text":
                message += f": {said.token.text[:200].replace('{}', '{ }')}"
            elif said:
                message, shown = f"{message}, with {{}}", converted(checked(self.scope, said), INT)
            trees.append(("fault", token.site(message), shown))
        self.emit(("if", holds, [], trees))
