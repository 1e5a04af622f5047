"""The types of values. A value is a run of words, and each word is a tree of instructions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from ....engine.pack.bytecode import ADDRESS, Tree
from ..rules import TYPE
from .syntax import ScriptError, Syntax, Token

INT, FIXED, BOOL, ACTOR, NOTHING = "int", "fixed", "bool", "actor", "nothing"
_NOUNS = {INT: "an `int`", FIXED: "a `fixed`", BOOL: "a `bool`", ACTOR: "an `actor`", NOTHING: "nothing"}
_PYTHON_NOUNS = _NOUNS | {FIXED: "a `float`", ACTOR: "an `Actor`"}


class Compound:
    """Any type but a number, a `bool` or an actor. Modules, classes and functions are types of no words.

    The `scope` that its methods take is a `Scope`, which is made of these types and so cannot be named here.
    """

    noun = "a value"

    def member(self, scope: Any, value: "Typed", token: Token) -> "Typed":
        raise ScriptError(TYPE, token, f"{self.noun} has no `{token.text[:60]}`")

    def call(self, scope: Any, value: "Typed", token: Token, arguments: tuple[Syntax, ...]) -> "Typed":
        raise ScriptError(TYPE, token, f"`{token.text}` is {self.noun}, which cannot be called", "Drop the brackets.")


Type = str | Compound


class Typed(NamedTuple):
    tree: Tree  # Of a `Compound`, the tuple of its words. None of those calls a function.
    type: Type
    token: Token


class Callee(Compound):
    """A function. As a method, its value holds the receiver, as one `Typed`."""

    noun = "a function"
    is_property = False
    setter: "Callee | None" = None

    def apply(self, scope: Any, token: Token, *values: Typed) -> Typed:
        raise NotImplementedError


@dataclass(eq=False)
class Class(Compound):
    """What a `class` statement declares."""

    name: str
    fields: dict[str, Type] = field(default_factory=dict)
    methods: dict[str, Callee] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.noun = f"{'an' if self.name[0] in 'AEIOU' else 'a'} `{self.name}`"


@dataclass(eq=False)
class Record(Class):
    """Its fields' words, which are copied whenever it is."""

    is_vector: bool = False


class Pointer(Class):
    """The address of its fields' words, or 0 for `None`."""


class NodeKind(NamedTuple):
    """The nodes whose ids are values of a type, and the symbol that each becomes."""

    ops: tuple[str, ...]
    form: str


@dataclass(eq=False)
class NodePointer(Pointer):
    kind: NodeKind | None = None


class NodeNumber(str):
    """It equals `INT`."""

    kind: NodeKind
    methods: dict[str, Callee]

    def __new__(cls, kind: NodeKind) -> "NodeNumber":
        type = super().__new__(cls, INT)
        type.kind, type.methods = kind, {}
        return type


class Row(Class):
    """A record in a list, by its address. Only a local has this type, and reading it gives the record."""


@dataclass(frozen=True)
class Tuple(Compound):
    items: tuple[Type, ...]

    @property
    def noun(self) -> str:  # pyright: ignore[reportIncompatibleVariableOverride]
        return f"a tuple of {len(self.items)}"


@dataclass(frozen=True)
class List(Compound):
    """An address and a length."""

    item: Type
    is_table: bool = field(default=False, compare=False)  # It is never written.

    @property
    def noun(self) -> str:  # pyright: ignore[reportIncompatibleVariableOverride]
        return f"a list that holds {noun(self.item, is_python=True)}"


class ActorField(NamedTuple):
    symbol: str  # Its offset in a record. Each word of a vector or a record has its own, with a suffix.
    type: Type
    length: int = 0  # Of a list, whose items lie in the actor's record.
    is_library: bool = False


class Role(str):
    """An actor, as a subclass of `Actor` sees it. It equals `ACTOR`, since every actor has every field."""

    members: dict[str, ActorField | Callee]
    kind: NodeKind | None
    name: str
    is_library = False
    is_never_none = False  # The library then assigns to its fields without asking.

    def __new__(cls, name: str, kind: NodeKind | None) -> "Role":
        role = super().__new__(cls, ACTOR)
        role.name, role.members, role.kind = name, {}, kind
        return role

    def is_related_to(self, other: "Role") -> bool:
        """Whether one extends the other. Any class fits one of the library's."""
        mine, theirs = set(self.members.values()), set(other.members.values())
        return mine <= theirs or theirs <= mine or self.is_library or other.is_library


def node_kind(type: Type) -> NodeKind | None:
    return type.kind if isinstance(type, (NodePointer, NodeNumber, Role)) else None


def noun(type: Type, *, is_python: bool) -> str:
    return type.noun if isinstance(type, Compound) else (_PYTHON_NOUNS if is_python else _NOUNS)[type]


def parts_of(type: Type) -> Mapping[str, Type]:
    """Of a value that is made of others, in the order of its words."""
    if isinstance(type, Tuple):
        return {str(at): item for at, item in enumerate(type.items)}
    return type.fields if isinstance(type, Record) else {}


def suffixes(type: Type) -> Iterator[str]:
    """A name for each word, such as `_goal_x`."""
    if isinstance(type, List):
        yield from ("", "_length")
    elif isinstance(type, (Record, Tuple)):
        yield from (f"_{name}{rest}" for name, part in parts_of(type).items() for rest in suffixes(part))
    elif type != NOTHING and isinstance(type, (str, Pointer, Row)):
        yield ""


def kinds(type: Type) -> str:
    """A letter for each word, by which `--watch` tells an address, and a variable whose type has changed."""
    if isinstance(type, (Record, Tuple)):
        return "".join(map(kinds, parts_of(type).values()))
    if isinstance(type, List):
        return f"{ADDRESS}i"
    return ADDRESS if type == ACTOR or isinstance(type, (Pointer, Row)) else str(type)[0] * width(type)


def width(type: Type) -> int:
    return sum(1 for _ in suffixes(type))


def words(value: Typed) -> list[Tree]:
    return list(value.tree) if isinstance(value.type, Compound) else [value.tree]


def from_words(trees: list[Tree], type: Type, token: Token) -> Typed:
    return Typed(tuple(trees) if isinstance(type, Compound) else trees[0], type, token)


def span(fields: Mapping[str, Type], name: str) -> slice:
    """Where a field's words are among those of all."""
    names = list(fields)
    start = sum(width(fields[each]) for each in names[: names.index(name)])
    return slice(start, start + width(fields[name]))


def part(value: Typed, name: str, token: Token) -> Typed:
    fields = parts_of(value.type)
    return from_words(words(value)[span(fields, name)], fields[name], token)


def parts(value: Typed) -> list[Typed]:
    remaining = iter(words(value))
    types = parts_of(value.type).values()
    return [from_words(list(islice(remaining, width(type))), type, value.token) for type in types]


def stored_at(address: Tree, type: Type, token: Token, offset: int = 0) -> Typed:
    return from_words([("field", address, offset + at) for at in range(width(type))], type, token)


def is_vector(type: Type) -> bool:
    return isinstance(type, Record) and type.is_vector
