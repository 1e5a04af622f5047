"""The `pub` items and exported macros of a Rust file."""

import re
from collections.abc import Iterator

import tree_sitter_rust
from tree_sitter import Node

from .symbols import Reading
from .syntax import field, parse, reading, text

_ITEMS = {f"{kind}_item" for kind in ("const", "enum", "function", "static", "struct", "trait", "type", "union")}
_NOT_FOR_USERS = re.compile(r"#!?\[(cfg\((all\()?test\b|(\w+::)?test\b|doc\(hidden\))")


def read(content: str) -> Reading:
    return reading(parse(tree_sitter_rust.language(), content), _names)


def _names(root: Node) -> Iterator[Node | None]:
    attributes = []
    for node in root.named_children:
        if node.type == "inner_attribute_item" and _NOT_FOR_USERS.match(text(node)):
            return
        if node.type == "attribute_item":
            attributes.append(text(node))
        elif not node.type.endswith("comment"):
            if _is_public(node, attributes) and not any(map(_NOT_FOR_USERS.match, attributes)):
                yield field(node, "name")
            attributes = []


def _is_public(node: Node, attributes: list[str]) -> bool:
    if node.type == "macro_definition":
        return any(attribute.startswith("#[macro_export") for attribute in attributes)
    is_reexport = node.type == "type_item" and text(field(node, "type")).endswith(f"::{text(field(node, 'name'))}")
    # A sector may be part of a crate, so what the crate can see is public to other sectors.
    return node.type in _ITEMS and text(node.children[0]) in ("pub", "pub(crate)") and not is_reexport
