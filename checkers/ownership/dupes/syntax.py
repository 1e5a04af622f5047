"""What the readers that use tree-sitter have in common."""

from collections.abc import Callable, Iterable

from tree_sitter import Language, Node, Parser

from .symbols import Reading, Symbol


def parse(grammar: object, content: str) -> Node:
    return Parser(Language(grammar)).parse(content.encode()).root_node


def text(node: Node | None) -> str:
    return node.text.decode("utf-8", "replace") if node and node.text else ""


def field(node: Node, name: str) -> Node | None:
    return node.child_by_field_name(name)


def reading(root: Node, names: Callable[[Node], Iterable[Node | None]]) -> Reading:
    symbols = [Symbol(text(name), name.start_point[0] + 1) for name in names(root) if name and not name.is_missing]
    return Reading([symbol for symbol in symbols if not symbol.name.startswith("_")], _broken_line(root))


def _broken_line(node: Node) -> int | None:
    """Grammars lag behind their languages, and a fault inside braces that close hides no top-level name."""
    pending = [node]
    while pending:
        node = pending.pop()
        if node.is_error or (node.is_missing and node.type in ("}", ")")):
            return node.start_point[0] + 1
        if node.has_error and not _is_closed(node):
            pending += reversed(node.children)
    return None


def _is_closed(node: Node) -> bool:
    if node.parent and node.parent.type in ("namespace_definition", "linkage_specification"):
        return False  # These braces do hold top-level names.
    if not node.children:
        return False
    first, last = node.children[0], node.children[-1]
    return first.type in ("{", "(", "<") and last.type in ("}", ")", ">") and not last.is_missing
