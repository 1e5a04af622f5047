"""The public functions, classes and constants of a Python module."""

import ast
import warnings
from collections.abc import Iterable, Iterator

from .symbols import Reading, Symbol

_TYPE_VARIABLES = {"TypeVar", "TypeVarTuple", "ParamSpec"}


def read(content: str) -> Reading:
    with warnings.catch_warnings(action="ignore"):  # Such as those about a bad escape in the user's strings.
        statements = list(_top_level(ast.parse(content).body))
    exported = _exported(statements)
    # A name that is both imported and defined is a fallback for someone else's.
    imports = (each for each in statements if isinstance(each, ast.Import | ast.ImportFrom))
    imported = {alias.asname or alias.name for each in imports for alias in each.names}
    symbols = []
    for statement in statements:
        for name, is_variable in _defined(statement):
            looks_public = not name.startswith("_") and (name.isupper() or not is_variable)
            if name not in imported and (looks_public if exported is None else name in exported):
                symbols.append(Symbol(name, statement.lineno))
    return Reading(symbols)


def _top_level(body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        match statement:
            case ast.If(test=ast.Compare(left=ast.Name(id="__name__"))):
                pass
            case ast.If():
                yield from _top_level(statement.body + statement.orelse)
            case ast.Try():
                handlers = [each for handler in statement.handlers for each in handler.body]
                yield from _top_level(statement.body + handlers + statement.orelse + statement.finalbody)
            case _:
                yield statement


def _defined(statement: ast.stmt) -> Iterator[tuple[str, bool]]:
    """Each name, and whether it is a variable's."""
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            yield statement.name, False
        case ast.Assign(targets=targets, value=value) if not _is_borrowed(value):
            names = (node for target in targets for node in ast.walk(target) if isinstance(node, ast.Name))
            yield from ((name.id, True) for name in names if isinstance(name.ctx, ast.Store))
        case ast.AnnAssign(target=ast.Name(id=name), value=value) if value and not _is_borrowed(value):
            yield name, True


def _is_borrowed(value: ast.expr) -> bool:
    """Another name for what is defined elsewhere, a type variable, or what is made from the module's own name."""
    match value:
        case ast.Name() | ast.Attribute():
            return True
        case ast.Call(func=ast.Name(id=called) | ast.Attribute(attr=called)) if called in _TYPE_VARIABLES:
            return True
    return any(isinstance(node, ast.Name) and node.id in ("__file__", "__name__") for node in ast.walk(value))


def _exported(statements: Iterable[ast.stmt]) -> set[str] | None:
    """None if there is no `__all__`, or only running the module would tell what it holds."""
    names = None
    for statement in statements:
        match statement:
            case (
                ast.Assign(targets=[ast.Name(id="__all__")], value=value)
                | ast.AnnAssign(target=ast.Name(id="__all__"), value=ast.expr() as value)
                | ast.AugAssign(target=ast.Name(id="__all__"), value=value)
                | ast.Expr(ast.Call(ast.Attribute(ast.Name(id="__all__"), "extend" | "append"), [value]))
            ):
                if any(isinstance(node, ast.comprehension | ast.Call) for node in ast.walk(value)):
                    return None
                texts = (node.value for node in ast.walk(value) if isinstance(node, ast.Constant))
                names = (names or set()) | {text for text in texts if isinstance(text, str)}
    return names
