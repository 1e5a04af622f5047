"""What a TypeScript module both defines and exports."""

from collections.abc import Iterator

import tree_sitter_typescript
from tree_sitter import Node

from .symbols import Reading
from .syntax import field, parse, reading, text


def read(content: str) -> Reading:
    return reading(parse(tree_sitter_typescript.language_typescript(), content), _names)


def read_tsx(content: str) -> Reading:
    return reading(parse(tree_sitter_typescript.language_tsx(), content), _names)


def _names(root: Node) -> Iterator[Node | None]:
    local = {text(name) for node in root.named_children for name in _declared(node)}
    for node in root.named_children:
        if node.type != "export_statement" or field(node, "source"):
            continue
        if declaration := field(node, "declaration"):
            yield from _declared(declaration)
        elif text(field(node, "value")) in local:  # `export default Name`
            yield field(node, "value")
        for clause in (child for child in node.named_children if child.type == "export_clause"):
            for item in (each for each in clause.named_children if text(field(each, "name")) in local):
                alias = field(item, "alias")
                yield alias if alias and text(alias) != "default" else field(item, "name")


def _declared(node: Node) -> Iterator[Node]:
    if node.type in ("ambient_declaration", "lexical_declaration", "variable_declaration"):
        for child in node.named_children:
            yield from _declared(child)
    elif (name := field(node, "name")) and name.type in ("identifier", "type_identifier"):
        # `const f = other.f` passes on what is defined elsewhere, and namespaces are made to be reopened.
        is_reexport = text(field(node, "value")).endswith(f".{text(name)}")
        if not is_reexport and not node.type.endswith("module"):
            yield name
