"""The order of nodes and keys, and the nodes and files that a node names."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

from ..project.source import relative
from .model import Fields, Module, Name, Node
from .ops import BUDGET, OPS, PROVENANCE, Attr

KEYED = ("attrs", "budget", "provenance")
SECTIONS = ("inputs", *KEYED)
_DIGITS = re.compile("[0-9]+")
PROVENANCE_PATHS = ("source", "recipe")


def id_key(id: str) -> str:
    """Sorts `n_2` before `n_10`. No two ids have the same key. Binary files are in this order, so it never changes."""
    return f"{_DIGITS.sub(_with_length, id)}\0{id}"


def _with_length(digits: re.Match[str]) -> str:
    number = digits[0].lstrip("0")
    return f"0{chr(min(len(number) + 1, 0x10FFFF))}{number}"


def in_order(nodes: Mapping[str, Node]) -> dict[str, Node]:
    return {id: nodes[id] for id in sorted(nodes, key=id_key)}


def declared(op: str, section: str) -> Mapping[str, Attr]:
    """The keys that a section may have, in the order that they print."""
    if section == "attrs":
        return OPS[op].attrs if op in OPS else {}
    return BUDGET if section == "budget" else PROVENANCE


def keys_in_order(op: str, section: str, fields: Fields) -> list[str]:
    """Keys that the op table lacks come last."""
    known = declared(op, section)
    keys = [key for key in known if key in fields]
    return keys if len(keys) == len(fields) else keys + sorted((key for key in fields if key not in known), key=id_key)


def references(node: Node) -> Iterator[str]:
    """The ids in its inputs and attributes."""
    yield from node.inputs
    known = declared(node.op, "attrs")
    for key, value in node.attrs.items():
        if key not in known:
            yield from names_in(value)
        elif known[key].kind.refers_to:
            yield from names_in(value, known[key].kind.choices)


def names_in(value: Any, choices: tuple[str, ...] = ()) -> list[str]:
    if type(value) is Name:
        return [] if value in choices else [value]
    parts = value if type(value) is tuple else value.values() if isinstance(value, Mapping) else ()
    return [name for part in parts for name in names_in(part, choices)]


def paths_in(value: Any) -> list[str]:
    """Of an attribute whose kind `is_path`."""
    parts = value if type(value) is tuple else value.values() if isinstance(value, Mapping) else (value,)
    return [part for part in parts if type(part) is str]


def rebased(module: Module, old: Path, new: Path) -> Module:
    """A module from the folder `old`, naming the same files from the folder `new`. Paths are from a file's folder."""

    @cache
    def moved(path: str) -> str:
        if not path or PureWindowsPath(path).anchor or "://" in path:
            return path
        return relative(new, old / path)

    if old == new:
        return module
    return replace(module, nodes={id: _with(node, moved) for id, node in module.nodes.items()})


def _with(node: Node, moved: Callable[[str], str]) -> Node:
    def each(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: each(part) for key, part in value.items()}
        return tuple(map(each, value)) if type(value) is tuple else moved(value) if type(value) is str else value

    known = declared(node.op, "attrs")
    return node._replace(
        attrs={
            key: each(value) if key in known and known[key].kind.is_path else value for key, value in node.attrs.items()
        },
        provenance={key: each(value) if key in PROVENANCE_PATHS else value for key, value in node.provenance.items()},
    )
