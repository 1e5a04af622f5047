"""Writes the stub `magicengine.script` and docs/reference/built-ins.md, from core.pyi and the library."""

import ast
import copy
import re
import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from .language.types import ACTOR, BOOL, FIXED, INT, Record, Role
from .language.values import FIELDS, WRITABLE
from .python.classes import Definition, decorators
from .python.modules import Module
from .python.runtime import library

ROOT = Path(__file__).parents[2]
STUB, PAGE = ROOT / "script" / "__init__.pyi", ROOT / "docs" / "reference" / "built-ins.md"
_COMMAND = "python -m magicengine.scene.behaviour.reference"
_TYPES = {INT: "int", FIXED: "float", BOOL: "bool", ACTOR: "Actor | None"}
_INTRODUCTION = f"""# Built-ins

<!-- Written by `{_COMMAND}`. -->

A [script](../guides/scripts.md) imports these from `magicengine.script`. The [strings of a
machine](../guides/behaviour.md) use them with no import. A `float` is the `fixed` of strings. Angles are in degrees.
An argument that is a node is written as `scene.ID` in a script, and as the bare id in a string.
[Actors](../guides/behaviour.md#actors) lists the fields that are single numbers.

A script also has these of Python's own: `abs`, `all`, `any`, `bool`, `divmod`, `float`, `int`, `len`, `max`, `min`,
`round` and `sum`, and in a `for`, `range`, `enumerate`, `zip` and `reversed`.
"""
_OPERATORS = """
def __add__(self, other: {0}) -> {0}: ...
def __sub__(self, other: {0}) -> {0}: ...
def __mul__(self, by: float | {0}) -> {0}: ...
def __rmul__(self, by: float) -> {0}: ...
def __truediv__(self, by: float) -> {0}: ...
def __neg__(self) -> {0}: ...
def __iter__(self) -> Iterator[float]: ...
"""


def _core() -> list[ast.stmt]:
    return ast.parse(Path(__file__).with_name("core.pyi").read_text("utf-8")).body[1:]


class _Public:
    """What scripts can name in the library, as declarations with no bodies."""

    def __init__(self) -> None:
        modules = list(library().modules())
        found = (each for module in modules for each in module.definitions(module.classes))
        self._classes = list(dict.fromkeys(found))
        self._roles = {each.node.name for each in self._classes if isinstance(each.type, Role)}
        self.by_file: dict[Module, list[ast.stmt]] = {module: [] for module in modules}
        for module in modules:
            functions = (node for node in module.public.values() if isinstance(node, ast.FunctionDef))
            self.by_file[module] += map(self._signature, functions)
        for each in self._classes:
            has_public = any("public" in decorators(function) for function in _functions(each.node))
            assert isinstance(each.home, Module)
            if has_public or each.is_public or (each.node.name in each.home.public and not isinstance(each.type, Role)):
                self.by_file[each.home].append(self._class(each))

    def _class(self, definition: Definition) -> ast.stmt:
        node, type = definition.node, definition.type
        is_open = definition.is_public
        public = {each.name for each in _functions(node) if is_open or "public" in decorators(each)}
        body = node.body[:1] if ast.get_docstring(node) and not isinstance(type, Role) else []
        for each in node.body:
            if isinstance(each, ast.FunctionDef) and each.name in public and not each.name.startswith("_"):
                body.append(self._signature(each))
            elif isinstance(each, ast.AnnAssign) and is_open and not ast.unparse(each.target).startswith("_"):
                body.append(ast.AnnAssign(each.target, self._type(each.annotation), _default(each.value), 1))
            elif isinstance(each, ast.Assign) and is_open:
                body.append(each)
        head = f"class {node.name}({', '.join(map(ast.unparse, node.bases))}): ..."
        if isinstance(type, Role):
            head = "class Actor: ..."
        elif isinstance(type, Record):
            head = f"@dataclass(frozen=True)\nclass {node.name}: ..."
            body += ast.parse(_OPERATORS.format(node.name)).body if type.is_vector else []
        [made] = ast.parse(head).body
        assert isinstance(made, ast.ClassDef)
        made.body = body or made.body
        return made

    def _signature(self, function: ast.FunctionDef) -> ast.stmt:
        made = copy.deepcopy(function)
        made.decorator_list = [each for name, each in decorators(made).items() if name not in ("public", "extern")]
        made.body = made.body[:1] if ast.get_docstring(made) else ast.parse("...").body
        made.returns = made.returns and self._type(made.returns)
        made.args.defaults = [_default(each) or each for each in made.args.defaults]
        for each in (*made.args.args, *made.args.kwonlyargs):
            each.annotation = each.annotation and self._type(each.annotation)
        for each, default in zip(reversed(made.args.args), reversed(made.args.defaults), strict=False):
            if ast.unparse(default) == "None" and each.annotation and "None" not in ast.unparse(each.annotation):
                each.annotation = ast.BinOp(each.annotation, ast.BitOr(), default)
        return made

    def _type(self, annotation: ast.expr) -> ast.expr:
        text = re.sub(r"\w+", lambda name: "Actor" if name[0] in self._roles else name[0], ast.unparse(annotation))
        return ast.parse(text.replace("'", ""), mode="eval").body


def _functions(node: ast.ClassDef) -> list[ast.FunctionDef]:
    return [each for each in node.body if isinstance(each, ast.FunctionDef)]


def _default(value: ast.expr | None) -> ast.expr | None:
    """A constant of the library means nothing outside it."""
    names = (each.id for each in ast.walk(value) if isinstance(each, ast.Name)) if value else ()
    return ast.Constant(...) if set(names) - {"Vec2", "Vec3"} else value


def stub() -> str:
    body = _core()
    actor = next(each for each in body if isinstance(each, ast.ClassDef) and each.name == "Actor")
    for name, type in FIELDS.items():
        form = "{}: {}" if name in WRITABLE else "@property\ndef {}(self) -> {}: ..."
        actor.body += ast.parse(form.format(name, _TYPES[type])).body
    for node in (node for nodes in _Public().by_file.values() for node in nodes):
        if isinstance(node, ast.ClassDef) and node.name == "Actor":
            actor.body += node.body
        else:
            body.append(node)
    head = f"# Written by `{_COMMAND}`.\nfrom dataclasses import dataclass\nfrom enum import IntEnum as _IntEnum\n"
    return head + ast.unparse(ast.Module(body, [])).replace("(IntEnum)", "(_IntEnum)") + "\n"


def rows_by_subject() -> dict[str, list[tuple[str, str]]]:
    """Each name's signature, and its meaning."""
    subjects = {"The scene, input and actors": _core()}
    subjects |= {
        Path(module.file.key).stem.replace("ui_", "interface ").replace("_", " ").capitalize(): nodes
        for module, nodes in _Public().by_file.items()
    }
    return {subject: list(_rows(nodes, "")) for subject, nodes in subjects.items()}


def page() -> str:
    text = _INTRODUCTION
    for subject, found in rows_by_subject().items():
        if rows := ["| `{}` | {} |\n".format(*(cell.replace("|", "\\|") for cell in row)) for row in found]:
            text += f"\n## {subject}\n\n| Name | Meaning |\n|---|---|\n{''.join(rows)}"
    return text


def _rows(nodes: list[ast.stmt], owner: str) -> Iterator[tuple[str, str]]:
    for node, after in pairwise([*nodes, None]):
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
            fields = [ast.unparse(each) for each in node.body if isinstance(each, (ast.AnnAssign, ast.Assign))]
            if node.name == "Actor":
                yield from ((f"actor.{each.partition(' =')[0]}", "Read only.") for each in fields)
            if _meaning(node) or (fields and node.name != "Actor"):
                yield f"{node.name}({', '.join(fields)})" if fields else node.name, _meaning(node)
            yield from _rows(list(_functions(node)), "actor." if node.name == "Actor" else f"{node.name}.")
        elif isinstance(node, ast.FunctionDef) and not node.name.startswith("_") and "setter" not in decorators(node):
            result = ast.unparse(node.returns) if node.returns else "None"
            if "property" in decorators(node):
                is_set = sum(getattr(each, "name", "") == node.name for each in nodes) > 1
                yield f"{owner}{node.name}: {result}", _meaning(node) + ("" if is_set else " Read only.")
            else:
                parameters = re.sub(r"^self(, )?|, /|: Any", "", ast.unparse(node.args)).replace("_Number", "float")
                result = "" if result == "None" else f" -> {result.replace('_Number', 'float')}"
                yield f"{owner}{node.name}({parameters}){result}", _meaning(node)
        elif isinstance(node, ast.AnnAssign) and isinstance(after, ast.Expr):
            yield ast.unparse(node).removesuffix(": _Scene"), ast.literal_eval(after.value)


def _meaning(node: ast.FunctionDef | ast.ClassDef) -> str:
    return " ".join((ast.get_docstring(node) or "").split())


if __name__ == "__main__":
    if faults := dict.fromkeys(error.diagnostic() for error in library().faults()):
        sys.exit("\n".join(f"{each.file}:{each.line}: {each.message}. {each.help or ''}" for each in faults))
    STUB.write_text(stub(), "utf-8", newline="\n")
    PAGE.write_text(page(), "utf-8", newline="\n")
