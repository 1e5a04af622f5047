"""The names at the top of a Python file. Each is worked out when it is first asked for."""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from ....engine.pack.bytecode import MOST_WORDS
from ....report.words import suggestion
from ...script_files import Import, ScriptFile
from ..language.expressions import builtin_names, checked
from ..language.lists import start_of
from ..language.scope import GIVEN, SEVERAL_PLACEMENTS, Context, Scope
from ..language.subset import Converter, is_inert, parse_file, refusal
from ..language.syntax import SCENE_PREFIX, ScriptError, Syntax, Token
from ..language.targets import holds_list
from ..language.trees import const, instructions
from ..language.types import (
    ACTOR,
    BOOL,
    FIXED,
    INT,
    NOTHING,
    ActorField,
    Callee,
    Compound,
    List,
    Pointer,
    Role,
    Tuple,
    Type,
    Typed,
    from_words,
    kinds,
    stored_at,
    suffixes,
    width,
)
from ..language.values import recast
from ..rules import INVALID, TYPE, UNKNOWN_NAME
from .classes import Definition, decorators, routine_of
from .flow import walk
from .functions import Routine
from .intrinsics import INTRINSICS, LIBRARY_INTRINSICS, REFUSED

STUB = "magicengine.script"
STANDARD = (
    "__future__",
    "collections.abc",
    "dataclasses",
    "enum",
    "typing",
)  # Their names are known by their spelling.
_TYPES = {"int": INT, "float": FIXED, "bool": BOOL, "Actor": ACTOR, "None": NOTHING}
_GIVEN_BY_SYSTEMS = ("given", "cell", "table", "scratch")
_TYPE_ADVICE = "Use `int`, `float`, `bool`, `Vec2`, `Vec3`, `Actor`, a class, `list[int]` or `tuple[int, float]`."


class Module(Compound):
    noun = "a module"

    def __init__(
        self, file: ScriptFile, context: Context, prefix: str, load: Callable[[Import], "Module | None"]
    ) -> None:
        """`prefix` starts the symbol of each of its functions and variables."""
        self.file, self.context, self.converter = file, context, Converter(file)
        self._prefix, self._load = prefix, load
        self._found: dict[str, Typed | None] = {}  # None while it is worked out.
        self.public: dict[str, ast.FunctionDef | ast.ClassDef] = {}
        self._makers: dict[str, Callable[[], Typed]] = {}
        self._tokens: dict[str, Token] = {}
        self._checks: list[Callable[[], object]] = []
        self.classes: list[str] = []  # Those that it declares or imports may be among these names.
        self._is_read = False
        self._unparsed: ScriptError | None = None
        self.contexts: dict[str, Context] = {}  # By prefix, of each placement that has it as a `logic.script`.

    def read(self) -> "Module":
        """A file that imports this one back sees the names that came before."""
        if not self._is_read:
            self._is_read = True
            for node in self._parsed():
                try:
                    self._statement(node)
                except ScriptError as error:
                    self.context.report(error)
        return self

    def _parsed(self) -> list[ast.stmt]:
        try:
            return parse_file(self.file).body
        except ScriptError as error:
            self._unparsed = error
            self.context.report(error)
            return []

    def context_for(self, caller: Context) -> Context:
        """`scene` is the placement whose `logic.script` names this file. To any other file, it is the caller's."""
        if not self.contexts or caller.names.prefix in self.contexts:
            return caller
        only, *others = self.contexts.values()
        return caller._replace(names=SEVERAL_PLACEMENTS if others else only.names)

    def _statement(self, node: ast.stmt) -> None:
        token = self.converter.token
        match node:
            case ast.Import():
                for alias in node.names:
                    self._import(token(alias, alias.name), alias)
            case ast.ImportFrom():
                for alias in node.names:
                    self._import_from(token(node), Import(node.module or "", node.level), alias)
            case ast.FunctionDef() | ast.ClassDef():
                self._define(token(node, node.name), partial(self._declared, node))
                if isinstance(node, ast.ClassDef):
                    self.classes.append(node.name)
                if decorators(node).keys() & {"public", "node"}:  # A script may pass a node on to its own functions.
                    self.public[node.name] = node
            case ast.Assign([ast.Name(name) as target]) | ast.AnnAssign(ast.Name(name) as target):
                stated = self.converter.annotation(node.annotation) if isinstance(node, ast.AnnAssign) else None
                given = node.value and self.converter.value(node.value)
                self._define(token(target, name), partial(self._assigned, token(target, name), stated, given))
            case ast.Assign([ast.Tuple(targets)]) if all(isinstance(each, ast.Name) for each in targets):
                for at, target in enumerate(targets):
                    named, given = token(target, ast.unparse(target)), self.converter.value(node.value)
                    self._define(named, partial(self._assigned, named, None, _nth(given, at, len(targets))))
            case _ if not is_inert(node):
                advice = "The top of a file holds imports, classes, functions and `name = value`. Put this in `start`."
                raise refusal(token(node), "this outside a function", advice)

    def _define(self, token: Token, make: Callable[[], Typed]) -> None:
        if token.text == "scene":
            raise ScriptError(INVALID, token, "the name `scene` is taken", "Choose another.")
        if first := self._tokens.get(token.text):
            raise ScriptError(INVALID, token, f"line {first.item} has the name `{token.text}` already", "Rename one.")
        self._makers[token.text], self._tokens[token.text] = make, token

    def _module(self, token: Token, name: Import) -> "Module":
        if name == Import("math"):
            return self.context.library.module("math")
        if module := self._load(name):
            return module
        advice = f"A script imports the `.py` files beside it, `{STUB}`, `math`, `dataclasses`, `enum` and `typing`."
        if name.dotted == "random":
            advice = f"Use `random()` or `random(low, high)` from `{STUB}`, which a replay repeats."
        raise ScriptError(UNKNOWN_NAME, token, f"there is no script `{name.dotted[:60]}` to import", advice)

    def _import(self, token: Token, alias: ast.alias) -> None:
        if alias.name == STUB or (alias.name not in STANDARD and "." in alias.name and not alias.asname):
            raise refusal(token, "this form of `import`", f"Write `from {alias.name} import …`.")
        if alias.name not in STANDARD:
            value = Typed((), self._module(token, Import(alias.name)), token)
            self._define(token._replace(text=alias.asname or alias.name), lambda: value)

    def _import_from(self, at: Token, source: Import, alias: ast.alias) -> None:
        token = self.converter.token(alias, alias.name)
        if not source.level and source.dotted in (STUB, *STANDARD):
            if alias.asname:
                raise refusal(token, "a built-in under another name", f"Drop `as {alias.asname}`.")
            if source.dotted == STUB and token.is_users and alias.name != "*":
                self._checks.append(partial(self._check_built_in, token))
        elif alias.name == "*":
            module = self._module(at, source).read()
            for name in (name for name in module.names() if not name.startswith("_") and name not in self._makers):
                self._makers[name] = partial(module.exported, token._replace(text=name))
                self.classes.append(name)
        elif inner := self._load(source.inside(alias.name)):
            self._define(token._replace(text=alias.asname or alias.name), lambda: Typed((), inner, token))
        else:
            self._define(
                token._replace(text=alias.asname or alias.name),
                partial(self._imported, self._module(at, source), token),
            )
            self.classes.append(alias.asname or alias.name)

    def _check_built_in(self, token: Token) -> None:
        known = {*builtin_names(), *GIVEN, "scene", "Actor", "play", "replace"}
        if token.text not in known and not self.context.library.find(token):
            advice = suggestion(token.text, known | set(self.context.library.names()))
            raise ScriptError(UNKNOWN_NAME, token, f"`{STUB}` has no `{token.text[:60]}`", advice)

    def _imported(self, module: "Module", token: Token) -> Typed:
        value = module.exported(token)
        if token.is_users and any(each[0] == "load" for each in instructions(value.tree)):
            name = module.file.key.rpartition("/")[2].removesuffix(".py")
            advice = f"Python would copy its first value. Write `import {name}`, and then `{name}.{token.text}`."
            raise refusal(token, "a variable that is imported by its name", advice)
        return value

    def exported(self, token: Token) -> Typed:
        if token.text not in self.read()._makers:
            if self._unparsed:
                raise self._unparsed
            advice, name = suggestion(token.text, self._makers), self.file.name
            if self.file.is_library and token.is_users:
                name = "a script's `math`"
                advice = "No `float` is that large. Write 32767.0." if token.text == "inf" else advice
            raise ScriptError(UNKNOWN_NAME, token, f"{name} has no `{token.text[:60]}`", advice)
        if token.text not in self._found:
            self._found[token.text] = None
            try:
                self._found[token.text] = self._makers[token.text]()
            except ScriptError:
                del self._found[token.text]
                raise
        if (value := self._found[token.text]) is None:
            raise ScriptError(INVALID, token, f"`{token.text}` is made from itself")
        return value._replace(token=token)

    def member(self, scope: Scope, value: Typed, token: Token) -> Typed:
        return self.exported(token)

    def names(self) -> Iterable[str]:
        return self._makers.keys()

    def find(self, token: Token) -> Typed | None:
        name = token.text
        if name in self._makers:
            return self.exported(token)
        if intrinsic := INTRINSICS.get(name) or (self.file.is_library and LIBRARY_INTRINSICS.get(name)):
            return Typed((), intrinsic, token)
        if self.file.is_library and name == "memory":
            return Typed((const(0), const(MOST_WORDS)), List(INT), token)
        if name in REFUSED and not self.context.library.find(token):
            raise refusal(token, f"`{name}` here", REFUSED[name])
        return None

    def _declared(self, node: ast.FunctionDef | ast.ClassDef) -> Typed:
        token, link = self._tokens[node.name], self._prefix + node.name
        if isinstance(node, ast.FunctionDef):
            return Typed((), routine_of(self, node, link), token)
        definition = Definition(self, node, link)
        value = self._found[node.name] = Typed((), definition, token)
        definition.declare()
        return value

    def _assigned(self, token: Token, stated: Syntax | None, given: Syntax | None) -> Typed:
        is_constant = token.text.isupper() or (stated is not None and _head(stated) == "Final")
        is_loose = stated is None or (stated.kind == "name" and _head(stated) == "Final") or _is_open_tuple(stated)
        wanted, link = None if is_loose or stated is None else self.type_of(stated), self._prefix + token.text
        if given is None:
            raise ScriptError(TYPE, token, f"`{token.text}` needs a first value", "Add one, as in `= 0` or `= None`.")
        if token.is_library and given.kind == "call" and given.token.text in _GIVEN_BY_SYSTEMS:
            held = wanted.item if isinstance(wanted, List) else wanted or INT
            self.context.findings.kinds[given.parts[0].token.text] = kinds(held)
            return _from_system(given, wanted or INT)
        value = self.constant(given, wanted, link)
        if is_constant or holds_list(value.type) or not width(value.type):
            return value
        symbols = [link + end for end in suffixes(value.type)]
        self.context.findings.cells |= {symbol: (word,) for symbol, word in zip(symbols, start_of(value), strict=True)}
        self.context.findings.kinds |= zip(symbols, kinds(value.type), strict=True)
        return from_words([("load", symbol) for symbol in symbols], value.type, token)

    def constant(self, syntax: Syntax, wanted: Type | None, name: str) -> Typed:
        """A value that needs no code to have run."""
        of_scene = (each.token for each in walk(syntax) if each.token.text.startswith(SCENE_PREFIX))
        if len(self.contexts) > 1 and (token := next(of_scene, None)):
            message = f"this file's scene is placed several times, so `{token.text}` is not one thing here"
            raise ScriptError(INVALID, token, message, "Name it inside a function.")
        scope = Scope(self.context, None, name, self)
        scope.is_top_level = True
        value = checked(scope, syntax, wanted)
        reads = any(each[0] in ("get", "load", "field") for each in instructions(value.tree))
        if scope.emitted or reads or self.context.library.has_effects(value.tree):
            advice = "Only constants, whose names are in capitals, can be used here. Work the rest out in `start`."
            raise refusal(syntax.token, "a value here that is known only as the game runs", advice)
        return recast(value, wanted) if wanted else value

    def type_of(self, syntax: Syntax) -> Type:
        token, parts, head = syntax.token, syntax.parts, _head(syntax)
        if syntax.kind == "binary" and token.text == "|" and "None" in (sides := [each.token.text for each in parts]):
            return self._optional(parts[1 - sides.index("None")])
        if syntax.kind == "index":
            inner = parts[1].parts if parts[1].kind == "tuple" else parts[1:]
            if head == "tuple" and not _is_open_tuple(syntax):
                return Tuple(tuple(map(self._held, inner)))
            if head in ("list", "Sequence") and len(inner) == 1:
                return List(self._held(inner[0]))
            if head in ("Optional", "Final"):
                return self._optional(inner[0]) if head == "Optional" else self.type_of(inner[0])
        elif syntax.kind == "name" and token.text in _TYPES and token.text not in self._makers:
            return _TYPES[token.text]
        elif syntax.kind in ("name", "field") and head not in ("list", "tuple"):
            found = checked(Scope(self.context, None, "", self), syntax).type
            if isinstance(found, Definition):
                return found.type
        raise ScriptError(TYPE, token, "this is not a type that a script can have", _TYPE_ADVICE)

    def _held(self, syntax: Syntax) -> Type:
        if (type := self.type_of(syntax)) == NOTHING:
            raise ScriptError(TYPE, syntax.token, "this is not a type that a script can have", _TYPE_ADVICE)
        return type

    def _optional(self, syntax: Syntax) -> Type:
        if (type := self.type_of(syntax)) != ACTOR and not isinstance(type, Pointer):
            advice = "Only an actor or an object can be `None`. Keep a `bool` beside it, or return both in a tuple."
            raise refusal(syntax.token, "this type with `None`", advice)
        return type

    def definitions(self, names: Iterable[str]) -> Iterator[Definition]:
        for name in names:
            value = self.exported(Token(name, 1, 0, self.file))
            if isinstance(value.type, Definition):
                yield value.type

    def actor_members(self) -> dict[str, ActorField | Callee]:
        """Of the classes that it can name. An actor of no stated class has these."""
        members: dict[str, ActorField | Callee] = {}
        for role in (each.type for each in self.definitions(self.classes) if isinstance(each.type, Role)):
            members = role.members | members
        return members

    def actor_member(self, name: str) -> ActorField | Callee | None:
        return self.actor_members().get(name)

    def checks(self) -> Iterator[Callable[[], object]]:
        """For each thing in it, what raises its fault."""
        yield from self._checks
        yield from (partial(self.exported, token) for token in self._tokens.values())

    def declared(self) -> Iterator[Definition]:
        """The classes among the names that have been worked out."""
        return (each.type for each in self._found.values() if each and isinstance(each.type, Definition))

    def routines(self) -> Iterator[Routine]:
        """Its own, among the names that have been worked out."""
        for value in filter(None, list(self._found.values())):
            found = value.type.routines() if isinstance(value.type, Definition) else [value.type]
            yield from (each for each in found if isinstance(each, Routine) and each.home is self)


def _head(syntax: Syntax) -> str:
    return _head(syntax.parts[0]) if syntax.kind == "index" else syntax.token.text


def _is_open_tuple(syntax: Syntax) -> bool:
    """As `tuple[int, ...]` is."""
    return syntax.kind == "index" and any(each.token.text == "..." for each in syntax.parts[1].parts)


def _nth(values: Syntax, at: int, count: int) -> Syntax:
    """For `A, B = 1, 2` and `A, B = range(2)`."""
    if values.kind == "tuple" and len(values.parts) == count:
        return values.parts[at]
    if (values.kind, values.token.text) == ("call", "range") and [p.token.text for p in values.parts] == [str(count)]:
        return Syntax("number", values.token._replace(text=str(at)))
    raise refusal(values.token, "this unpacking outside a function", "Give each name a line of its own.")


def _from_system(call: Syntax, type: Type) -> Typed:
    kind, symbol, token = call.token.text, call.parts[0].token.text, call.token
    if not isinstance(type, List):
        if kind == "given":
            return from_words([const(symbol + end) for end in suffixes(type)], type, token)
        if width(type) == 1:
            return from_words([("load", symbol)], type, token)
        return stored_at(const(symbol), type, token)
    length = ("div", ("sub", const(f"{symbol} end"), const(symbol)), const(width(type.item)))
    return Typed((const(symbol), length), List(type.item, is_table=kind == "table"), token)
