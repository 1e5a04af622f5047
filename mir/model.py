"""A MIR file in memory, and each value's token. All four kinds of graph share this one form of node."""

import json
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ..report.diagnostic import Place

VERSION = 1
CLOSE = "}"  # As an anchor's key: the end of a section, or of the node.
Section = Literal["inputs", "attrs", "budget", "provenance"]
MAX_BYTES = 64 << 20
MAX_DEPTH = 32
MAX_FAULTS = 50
_LONGEST_NUMBER = 100
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(\.[0-9]*)?|(\.[0-9]+))([eE][-+]?[0-9]+)?([A-Za-zµμ]+|%)?")
_HEX = re.compile(r"0[xX][0-9a-fA-F]+")
_FLAGS = {"true": True, "false": False}
_unquoted = json.JSONDecoder(strict=False).decode
_quoted = json.JSONEncoder(ensure_ascii=False).encode


class Name(str):
    """A bare word: a node's id, or one of an attribute's choices."""

    __slots__ = ()


class Quantity(str):
    """A number with a unit, as typed: `18k`, `6MB`, `20%`."""

    __slots__ = ()


class Hex(int):
    """A whole number that prints as `0x9f2a`."""

    __slots__ = ()


Value = bool | int | float | str | tuple["Value", ...] | Mapping[str, "Value"]
Fields = Mapping[str, Any]  # Of `Value`s. Once a module is checked, each has the type that the op table gives it.
_NONE: Mapping[Any, Any] = {}


class Anchor(NamedTuple):
    """A spot in a node: the node itself, one of its sections, or one key of a section."""

    section: str | None = None
    key: str | None = None


class Node(NamedTuple):
    """A tuple, because a parser makes tens of thousands. Its mappings are never changed in place."""

    id: str
    op: str
    inputs: tuple[str, ...] = ()
    attrs: Fields = _NONE
    budget: Fields = _NONE
    provenance: Fields = _NONE
    comments: Mapping[Anchor, tuple[str, ...]] = _NONE  # The lines before each spot, without their `//`.


Locator = Callable[[str, str | None, str | None], Place | None]


class Namespace(NamedTuple):
    """What the names in one placement of a file mean, in the module that it has been joined into."""

    prefix: str = ""
    ids: Mapping[str, str] = _NONE
    values: Mapping[str, Any] = _NONE  # Of its parameters, except those that stand for nodes.
    whole: frozenset[str] = frozenset()  # The parameters that are `int`s.
    placement: str = ""  # The outermost that it is placed through.
    aliases: Mapping[str, str] = _NONE  # For `PLACEMENT__ID`, of each root, stand-in and shared node in the whole.

    def id_of(self, name: str) -> Name:
        """Any name that the file lacks gets the prefix, so a placed file reaches no node by accident."""
        id = self.ids.get(name) or self.prefix + name
        return Name(self.aliases.get(id, id))


class Origin(NamedTuple):
    """Where a node of a joined module is written."""

    module: "Module"
    path: Path
    id: str
    names: Namespace

    @property
    def node(self) -> Node:
        return self.module.nodes[self.id]

    def place(self, section: Section | None = None, key: str | None = None) -> Place:
        return self.module.place(self.id, section, key)


@dataclass(frozen=True)
class Module:
    """The nodes of one MIR file, or of one and all the scenes that it places."""

    nodes: Mapping[str, Node]
    name: str = field(default="", compare=False)  # The file, as reports spell it.
    header: tuple[str, ...] = ()  # Comments before the `mir 1` line.
    footer: tuple[str, ...] = ()  # Comments after the last node.
    locator: Locator | None = field(default=None, compare=False, repr=False)
    origins: Mapping[str, Origin] = field(default_factory=dict, compare=False, repr=False)  # Once it is joined.

    def names_of(self, id: str) -> Namespace:
        """What the names in a node's text mean."""
        return self.origins[id].names if id in self.origins else Namespace()

    def is_placed(self, id: str) -> bool:
        """Whether the node is written in another file."""
        return bool(self.names_of(id).prefix)

    @property
    def has_root(self) -> bool:
        """Whether it is written to be placed, and so may count on what another scene has, such as a floor."""
        own = next((each.module for each in self.origins.values() if not each.names.prefix), self)
        return any(node.op == "scene.root" for node in own.nodes.values())

    def placement_of(self, id: str) -> str:
        """The node of this file that it is, or is placed through."""
        return self.names_of(id).placement or id

    def place(self, id: str, section: Section | None = None, key: str | None = None) -> Place:
        """Of a node's id, a section, or a key's value; failing that, of what encloses it. Worked out on demand."""
        return (self.locator and self.locator(id, section, key)) or Place(self.name)


def is_id(text: str) -> bool:
    """Letters of any script, digits, `_` and `-`, starting with a letter or `_`."""
    return text not in _FLAGS and (text.isidentifier() or (text[:1] != "-" and text.replace("-", "_").isidentifier()))


def is_op(text: str) -> bool:
    return all(map(is_id, text.split(".")))


def atom(token: str) -> Value | None:
    """None if the token is no value."""
    if token[:1] == '"':
        try:
            return _unquoted(token)
        except ValueError:
            return None
    if is_id(token):
        return Name(token)
    if len(token) > _LONGEST_NUMBER:
        return None
    if token[:2] in ("0x", "0X"):
        return Hex(token, 16) if _HEX.fullmatch(token) else None
    if not (number := _NUMBER.fullmatch(token)):
        return _FLAGS.get(token)
    if number[4]:
        return Quantity(token)
    if number.lastindex is None:
        return int(token)
    if _prints_whole(real := float(token)):  # So that `12.0` means what `me fmt` turns it into.
        return int(real)
    return real if math.isfinite(real) else None


def _prints_whole(real: float) -> bool:
    return real.is_integer() and abs(real) < 1e16


def atom_text(value: object) -> str:
    if isinstance(value, str):
        return str(value) if isinstance(value, Name | Quantity) else quoted(value)
    if isinstance(value, float):
        if _prints_whole(value):
            return str(int(value))
        digits, _, exponent = float.__repr__(value).partition("e")
        return f"{digits}e{int(exponent)}" if exponent else digits
    if isinstance(value, bool):
        return "true" if value else "false"
    return hex(value) if isinstance(value, Hex) else str(value)


def quoted(text: str) -> str:
    """What cannot be seen is escaped, so that a reviewer reads what the compiler does."""
    written = _quoted(text)
    return written if written.isprintable() else "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in written)


def shortened(text: str) -> str:
    """For a message."""
    return text if len(text) <= 60 else text[:59] + "…"
