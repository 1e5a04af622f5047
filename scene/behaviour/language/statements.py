"""Checks statements, and turns them into instructions."""

from collections.abc import Callable

from ....engine.pack.bytecode import Tree
from ....mir.model import Node
from ..rules import SYNTAX, TOO_LARGE, TYPE
from .cues import cue_of
from .expressions import checked, condition, family, operands
from .lists import check_storable
from .operators import combined
from .scope import Scope
from .syntax import ScriptError, Syntax, Token
from .targets import store, target_of
from .trees import const, has_call
from .types import ACTOR, INT, NOTHING, Typed
from .values import SELF, converted

DEEPEST_LOOP = 8


def each_actor(local: int, what: Tree, body: list[Tree]) -> Tree:
    """A loop over a template's living copies, or a node's living children."""
    guarded = ("if", ("call", "belongs", ("get", local), what), body, [])
    return ("for", local, what, ("call", "past", what), "STRIDE", [guarded])


class Statements:
    """Those that strings have. `action` checks one that is run, and gives the name of its function."""

    def __init__(self, scope: Scope, action: Callable[[Node, Token], str]) -> None:
        self.scope, self._action, self._loops = scope, action, 0

    def block(self, syntax: Syntax) -> list[Tree]:
        outer = dict(self.scope.locals)
        with self.scope.block() as trees:
            self.run(syntax)
        self.scope.locals = outer
        return trees

    def run(self, syntax: Syntax) -> None:
        for part in syntax.parts if syntax.kind == "block" else [syntax]:
            with self.scope.statement():
                self.one(part)

    def emit(self, tree: Tree) -> None:
        self.scope.emitted.append(tree)

    def one(self, syntax: Syntax) -> None:
        scope, token, parts = self.scope, syntax.token, syntax.parts
        if cue := cue_of(scope, syntax):
            self.emit(cue)
            return
        is_continue = (syntax.kind, token.text) == ("name", "continue") and not scope.resolve(token)
        match "continue" if is_continue else syntax.kind:
            case "if":
                test, body = condition(scope, parts[0]), self.block(parts[1])
                self.emit(("if", test, body, self.block(parts[2]) if parts[2:] else []))
            case "while":
                self._while(token, *parts)
            case "for":
                self._for(token, *parts)
            case "let":
                if (value := checked(scope, parts[0])).type == NOTHING:
                    raise ScriptError(TYPE, value.token, f"`{value.token.text}` gives nothing to keep")
                store(scope, scope.declare(token, check_storable(value).type), value)
            case "break" | "continue" if self._loops:
                self.emit((token.text,))
            case "return" if not parts:
                self.emit(("return", const(0)))
            case "break" | "continue" | "return":
                message = "`return` takes no value" if parts else f"`{token.text}` is outside any loop"
                raise ScriptError(SYNTAX, token, message, "A bare `return` leaves these statements.")
            case "assign":
                self.assign(token, parts[0], lambda: checked(scope, parts[1]))
            case _:
                self._effect(syntax)

    def _effect(self, syntax: Syntax) -> None:
        token, node = syntax.token, self.scope.resolve(syntax.token)
        if syntax.kind == "call" and node and node.op == "logic.action":
            if syntax.parts:
                raise ScriptError(TYPE, token, "an action takes no arguments", "Set a variable before it runs.")
            self.emit(("drop", ("call", self._action(node, token), SELF)))
            return
        before = len(self.scope.emitted)
        value = checked(self.scope, syntax)
        is_call = syntax.kind in ("call", "method")
        code = [value.tree, self.scope.emitted[before:]]
        if value.type != NOTHING and not (is_call and (token.is_library or self._is_worth_calling(token, code))):
            advice = "To assign, write `=`." if token.text == "==" else "Assign it to something, or test it with `if`."
            raise ScriptError(SYNTAX, token, "this gives a value, and nothing uses it", advice)
        if isinstance(value.type, str) and has_call(value.tree):
            self.emit(("drop", value.tree))

    def _is_worth_calling(self, token: Token, code: object) -> bool:
        return token.text not in ("random", "touching", "entered") and self.scope.library.has_effects(code)

    def loop(self, token: Token, body: Syntax) -> list[Tree]:
        if self._loops == DEEPEST_LOOP:
            raise ScriptError(TOO_LARGE, token, f"loops nest over {DEEPEST_LOOP} deep")
        self._loops += 1
        trees = self.block(body)
        self._loops -= 1
        return trees

    def _while(self, token: Token, test: Syntax, body: Syntax) -> None:
        with self.scope.block() as before:
            goes_on = condition(self.scope, test)
        trees = self.loop(token, body)
        if before:
            goes_on, trees = const(1), [*before, ("if", goes_on, [], [("break",)]), *trees]
        self.emit(("while", goes_on, trees))

    def _for(self, name: Token, *parts: Syntax) -> None:
        scope, (*over, body) = self.scope, parts
        if over[1:]:
            bounds = [converted(each, INT) for each in operands(scope, over)]
            self.emit(("for", scope.declare(name, INT).tree[1], *bounds, 1, self.loop(name, body)))
        else:
            what = family(scope, over[0], is_listed=True)
            self.emit(each_actor(scope.declare(name, ACTOR).tree[1], what, self.loop(name, body)))
        del scope.locals[name.text]

    def assign(self, sign: Token, syntax: Syntax, make: Callable[[], Typed]) -> None:
        scope = self.scope
        target = target_of(scope, syntax)
        with scope.block() as trees:
            if sign.text == "=":
                target.write(make())
            else:
                target.write(combined(scope, sign.text[:-1], sign, *scope.in_order([target.read, make])))
        scope.emitted += [("if", target.guard, trees, [])] if target.guard else trees
