"""The statements of a Python function. Its locals last to its end, and each must have a value wherever it is read."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, partial

from ...engine.pack.bytecode import Tree
from .cues import sound_node
from .expressions import checked, condition, family, operands
from .lists import as_list, check_storable, item, tuple_of
from .operators import combined, lazily
from .rules import TYPE
from .scope import File, Scope
from .statements import Statements, each_actor
from .subset import refusal
from .syntax import SCENE_PREFIX, ScriptError, Syntax, Token
from .targets import holds_list, store
from .trees import const, has_call, joined, number_in
from .types import (
    ACTOR,
    BOOL,
    FIXED,
    INT,
    NOTHING,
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
    stored_at,
    width,
    words,
)
from .values import alike, converted, is_none, recast

RESULT = "result {}"  # A function returns its first word, and leaves the others in these cells.
Make = Callable[[], Typed]


class WidenedError(Exception):
    """A local that began as an `int` or as `None` is given more. Its function is read again, knowing that."""

    def __init__(self, name: str, type: Type) -> None:
        self.name, self.type = name, type


def walk(syntax: Syntax) -> Iterator[Syntax]:
    yield syntax
    for inner in syntax.parts:
        yield from walk(inner)


def assigned_in(body: Syntax) -> Iterator[Syntax]:
    """Each name, field and item that these statements assign to."""
    for syntax in walk(body):
        if syntax.kind == "declare":
            yield syntax._replace(kind="name", parts=())
        elif syntax.kind in ("assign", "each", "assign all"):
            for target in syntax.parts[: -1 if syntax.kind == "assign all" else 1]:
                yield from _unpacked(target)


def _unpacked(target: Syntax) -> Iterator[Syntax]:
    if target.kind in ("tuple", "list"):
        for inner in target.parts:
            yield from _unpacked(inner)
    else:
        yield target


def names_assigned_in(body: Syntax) -> set[str]:
    names = (each.token.text for each in assigned_in(body) if each.kind == "name")
    return {name for name in names if not name.startswith(SCENE_PREFIX)}


def _binds_rows(target: Syntax, source: Syntax) -> bool:
    """Whether it is like `a, b = xs[i], ys[j]`, and means the same as one assignment after another."""
    if not (target.kind == source.kind == "tuple" and len(target.parts) == len(source.parts)):
        return False
    read = {each.token.text for each in walk(source) if each.kind == "name"}
    is_apart = all(each.kind == "name" and each.token.text not in read for each in target.parts)
    return is_apart and any(each.kind == "index" for each in source.parts)


def _root(target: Syntax) -> str:
    return _root(target.parts[0]) if target.kind == "field" else target.token.text


def ends(syntax: Syntax) -> bool:
    """Whether what follows it can never run."""
    parts = syntax.parts
    match syntax.kind:
        case "block":
            return any(map(ends, parts))
        case "if":
            return len(parts) == 3 and ends(parts[1]) and ends(parts[2])
        case "match":
            return _is_default(parts[-1]) and all(ends(case.parts[0]) for case in parts[1:])
        case "while":
            return parts[0].token.text == "True" and not _breaks(parts[1])
        case "assert":
            return parts[0].token.text == "False"
    return syntax.kind in ("return", "break", "continue")


def _is_default(case: Syntax) -> bool:
    return len(case.parts) == 2 and case.parts[1].token.text == "True"


def _breaks(syntax: Syntax) -> bool:
    return syntax.kind == "break" or (syntax.kind not in ("while", "each") and any(map(_breaks, syntax.parts)))


class Body(Statements):
    def __init__(self, scope: Scope, body: Syntax, result: Type, file: File) -> None:
        super().__init__(scope, partial(scope.context.action, scope))
        self._result, self._type_of = result, file.type_of
        scope.reduce = self._reduced
        self.types: dict[str, Type] = {}  # Of the locals that state theirs, or have been widened.
        self._variables: dict[str, Typed] = dict(scope.locals)
        self._at_breaks: list[list[dict[str, Typed]]] = []  # For each loop, the locals at each of its `break`s.
        self._bindings = Counter(each.token.text for each in assigned_in(body) if each.kind == "name")
        self._edited = {_root(each) for each in assigned_in(body) if each.kind == "field"}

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

    def _apart(self, value: Typed) -> Typed:
        """A copy that no assignment changes."""
        scope, token = self.scope, value.token
        trees = [word if word[0] == "const" else scope.copied(word, token) for word in words(check_storable(value))]
        return from_words(trees, value.type, token)

    def _assign_one(self, target: Syntax, source: Syntax) -> None:
        scope = self.scope
        if target.token.is_library and _binds_rows(target, source):
            for name, value in zip(target.parts, source.parts, strict=True):
                self._assign_one(name, value)
            return
        if source.kind == "index" and target.kind == "name" and target.token.is_library:
            items, index = operands(scope, source.parts)
            self.put(target, item(scope, items, index, source.token), items.type)
            return
        value = checked(scope, source, self.types.get(target.token.text) if target.kind == "name" else None)
        target_calls = any(each.kind in ("call", "method") for each in walk(target))
        if target_calls or ((target.depth > 2 or target.kind == "index") and has_call(value.tree)):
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
        if self._bindings[name] == 1 and old is None and isinstance(value.type, List) and name not in scope.locals:
            if all(word[0] == "const" for word in value.tree):  # Its length stays known, so an index can be checked.
                scope.locals[name] = recast(value, self.types[name]) if name in self.types else value
                return
        if old is None or not self._takes(old, value, token):
            type = value.type if isinstance(value.type, Row) else self.types.get(name, value.type)
            old = self._variables[name] = scope.variable(token, type)._replace(token=value.token)
        store(scope, old, value)
        scope.locals[name] = old

    def _takes(self, old: Typed, value: Typed, token: Token) -> bool:
        """Whether a value goes into the variable of this name. One that has gone out of use may change its type."""
        name = token.text
        if old.type == value.type:
            return True
        is_wider = (old.type, value.type) in ((INT, FIXED), (BOOL, INT))
        if name not in self.types and (is_wider or (old.token.text == "None" and isinstance(value.type, Pointer))):
            raise WidenedError(name, value.type)
        is_narrower = (old.type, value.type) == (FIXED, INT) or is_none(value)
        return is_narrower or name in self.scope.locals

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

        def test(case: Syntax) -> Tree:
            sign = case.token._replace(text="==")
            equals = [combined(scope, "==", sign, subject, checked(scope, each)).tree for each in case.parts[2:]]
            is_it = joined("or", equals) if equals else const(1)
            if case.parts[1].token.text == "True":
                return is_it
            return lazily(scope, sign._replace(text="and"), is_it, lambda: condition(scope, case.parts[1])).tree

        default = cases[-1] if cases[1:] and _is_default(cases[-1]) else None
        arms = [(partial(test, case), case.parts[0]) for case in cases if case is not default]
        self._branch(arms, default and default.parts[0])

    def _each(self, token: Token, target: Syntax, source: Syntax, body: Syntax) -> None:
        """A name that only loops use may have another type in each."""
        own = {each.token.text for each in _unpacked(target)} - self.scope.locals.keys()
        earlier = {name: self._variables.pop(name) for name in own & self._variables.keys()}
        self._at_breaks.append([])
        self.each(target, source, lambda: self.loop(token, body), names_assigned_in(body))
        self._at_breaks.pop()
        self._variables = {name: each for name, each in self._variables.items() if name not in own} | earlier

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
        if not call.parts or (token.text != "zip" and call.parts[1:]):
            raise ScriptError(TYPE, token, f"`{token.text}` has the wrong number of arguments", "Give it one list.")
        lists = [scope.settled(as_list(scope, each)) for each in operands(scope, call.parts)]
        count = joined("min", [each.tree[1] for each in lists])
        index = Typed(("get", at := scope.temporary(token)), INT, token)

        def value() -> Typed:
            if token.text == "reversed":
                return item(scope, lists[0], index._replace(tree=("add", count, ("xor", index.tree, const(-1)))), token)
            items = [item(scope, each, index, token) for each in lists]
            return tuple_of(scope, items if token.text == "zip" else [index, *items], token)

        return count, at, value

    def _reduced(self, token: Token, generator: Syntax) -> Typed:
        """`any`, `all`, `sum`, `min` or `max`, as a loop. The generator's names are its own."""
        scope, (element, target, source, *tests), name = self.scope, generator.parts, token.text
        outer = scope.locals, scope.bound, self._variables, self.types
        own = {each.token.text for each in _unpacked(target)}
        scope.bound = scope.bound | own
        scope.locals, self._variables, self.types = (
            {k: v for k, v in each.items() if k not in own} for each in (scope.locals, self._variables, self.types)
        )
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


@cache
def _row_type(record: Record) -> Row:
    return Row(record.name, {"record": record})


def _is_shadowed(scope: Scope, token: Token) -> bool:
    return token.text in scope.bound or (scope.file is not None and token.text in scope.file.names())
