"""Turns Python's syntax tree into the `Syntax` that strings have, and refuses what lies outside the subset."""

import ast
from decimal import Decimal
from itertools import pairwise

from ...script_files import ScriptFile
from ..rules import SYNTAX, UNSUPPORTED
from .syntax import DEEPEST, SCENE_PREFIX, ScriptError, Syntax, Token, made, too_deep

_SIGNS: dict[type[ast.AST], str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**"},
    **{ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.LShift: "<<", ast.RShift: ">>"},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
    **{ast.Is: "is", ast.IsNot: "is not", ast.In: "in", ast.NotIn: "not in", ast.And: "and", ast.Or: "or"},
}
_TEXT = ("text", "Name a node as `scene.ID`, and tell cases apart with an `IntEnum`. A `text` node shows variables.")
_WAITING = "Keep a state in a variable, and go on from it at the next step."
_REFUSED: dict[str, tuple[str, str]] = {
    "JoinedStr": _TEXT,
    **dict.fromkeys(("Dict", "DictComp"), ("dictionaries", "Use a record, or a list that an `IntEnum` indexes.")),
    **dict.fromkeys(("Set", "SetComp"), ("sets", "Use a tuple, or a list of `bool`.")),
    **dict.fromkeys(("Try", "TryStar"), ("exceptions", "Test for the case first, with `if`.")),
    **dict.fromkeys(("Yield", "YieldFrom"), ("generators", _WAITING)),
    **dict.fromkeys(("Await", "AsyncFunctionDef", "AsyncFor", "AsyncWith"), ("coroutines", _WAITING)),
    **dict.fromkeys(("Import", "ImportFrom"), ("imports inside a block", "Move it to the top of the file.")),
    "Raise": ("exceptions", 'To stop the game, write `assert False, "why"`.'),
    "Lambda": ("lambdas", "Write a function at the top of the file, and call it by its name."),
    "FunctionDef": ("functions inside functions", "Move it to the top of the file, and pass it what it needs."),
    "ClassDef": ("classes inside a block", "Move it to the top of the file."),
    "Nonlocal": ("`nonlocal`", "Keep the variable at the top of the file, and declare it `global`."),
    "With": ("`with`", "Write its statements without it."),
    "Delete": ("`del`", "Assign another value. To remove an actor, call `despawn`."),
    "NamedExpr": ("`:=`", "Assign it on the line before."),
    "Starred": ("unpacking with `*`", "Write each value out, as in `v.x, v.y, v.z`."),
    "Slice": ("slices", "Loop over the indices, as in `for i in range(2, 5)`."),
    "MatMult": ("`@`", "Write `a.dot(b)`."),
}


def parse_file(file: ScriptFile) -> ast.Module:
    try:
        return ast.parse(file.text)
    except SyntaxError as error:
        token = Token("", error.lineno or 1, max((error.offset or 1) - 1, 0), file)
        raise ScriptError(SYNTAX, token, f"this is not Python: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError):  # A NUL, or more nesting than Python's parser has room for.
        raise ScriptError(SYNTAX, Token("", 1, 0, file), "Python cannot parse this file") from None


def refusal(token: Token, what: str, advice: str) -> ScriptError:
    return ScriptError(UNSUPPORTED, token, f"a script cannot have {what}", advice)


def is_inert(statement: ast.stmt) -> bool:
    """`pass`, `...` or a docstring."""
    is_literal = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_literal or isinstance(statement, ast.Pass)


class Converter:
    def __init__(self, file: ScriptFile) -> None:
        self._file, self._depth = file, 0

    def token(self, node: ast.AST, text: str = "") -> Token:
        line, offset = getattr(node, "lineno", 1), getattr(node, "col_offset", 0)
        if isinstance(node, ast.Attribute) and node.attr == text and node.end_lineno and node.end_col_offset:
            line, offset = node.end_lineno, node.end_col_offset - len(text.encode())
        elif isinstance(node, (ast.FunctionDef, ast.ClassDef)) and node.name == text:
            offset += len("def " if isinstance(node, ast.FunctionDef) else "class ")
        before = self._file.lines[line - 1].encode()[:offset]  # Python counts bytes.
        return Token(text, line, len(before.decode(errors="ignore")), self._file)

    def refused(self, node: ast.AST, at: ast.AST | None = None) -> ScriptError:
        what, advice = _REFUSED.get(type(node).__name__, ("this", "Write it with functions, `if`, `for` and `while`."))
        return refusal(self.token(at or node), what, advice)

    def block(self, statements: list[ast.stmt]) -> Syntax:
        parts = [self._statement(each) for each in statements if not is_inert(each)]
        return made("block", self.token(statements[0]), *parts)

    def _statement(self, node: ast.stmt) -> Syntax:
        value, token = self.value, self.token(node)
        match node:
            case ast.Expr():
                return value(node.value)
            case ast.Assign([target]):
                return made("assign", token._replace(text="="), value(target), value(node.value))
            case ast.Assign():
                return made("assign all", token, *map(value, node.targets), value(node.value))
            case ast.AugAssign():
                sign = token._replace(text=f"{self._sign(node.op, node)}=")
                return made("assign", sign, value(node.target), value(node.value))
            case ast.AnnAssign(ast.Name() as name):
                given = [value(node.value)] if node.value else []
                return made("declare", self.token(name, name.id), self.annotation(node.annotation), *given)
            case ast.AnnAssign():
                raise refusal(token, "a type on a field here", "Declare the field in its class, and assign to it here.")
            case ast.If():
                otherwise = [self._otherwise(node.orelse)] if node.orelse else []
                return made("if", token, value(node.test), self.block(node.body), *otherwise)
            case ast.For(orelse=[first, *_]) | ast.While(orelse=[first, *_]):
                raise refusal(self.token(first), "`else` after a loop", "Set a `bool` before `break`, and test that.")
            case ast.While():
                return made("while", token, value(node.test), self.block(node.body))
            case ast.For():
                return made("each", token, value(node.target), value(node.iter), self.block(node.body))
            case ast.Break() | ast.Continue():
                name = "break" if isinstance(node, ast.Break) else "continue"
                return made(name, token._replace(text=name))
            case ast.Return():
                return made("return", token._replace(text="return"), *([value(node.value)] if node.value else []))
            case ast.Global():
                return made("block", token)
            case ast.Assert(test, None):
                return made("assert", token, value(test))
            case ast.Assert(test, ast.Constant(str(message))):
                return made("assert", token, value(test), made("text", token._replace(text=message)))
            case ast.Assert(test, ast.expr() as shown):
                return made("assert", token, value(test), value(shown))
            case ast.Match():
                return made("match", token, value(node.subject), *map(self._case, node.cases))
        raise self.refused(node)

    def _otherwise(self, statements: list[ast.stmt]) -> Syntax:
        is_elif = len(statements) == 1 and isinstance(statements[0], ast.If)
        return self._statement(statements[0]) if is_elif else self.block(statements)

    def _case(self, case: ast.match_case) -> Syntax:
        """Its body, its guard, and the values that it matches. With none, it matches any."""
        token = self.token(case.pattern)
        guard = self.value(case.guard) if case.guard else made("name", token._replace(text="True"))
        is_wildcard = isinstance(case.pattern, ast.MatchAs) and not (case.pattern.name or case.pattern.pattern)
        return made("case", token, self.block(case.body), guard, *([] if is_wildcard else self._values(case.pattern)))

    def _values(self, pattern: ast.pattern) -> list[Syntax]:
        match pattern:
            case ast.MatchValue():
                return [self.value(pattern.value)]
            case ast.MatchSingleton():
                return [made("name", self.token(pattern, str(pattern.value)))]
            case ast.MatchOr():
                return [value for each in pattern.patterns for value in self._values(each)]
        advice = "A `case` takes numbers, members of an enum such as `Mode.IDLE`, or `_`. A bare name matches anything."
        raise refusal(self.token(pattern), "this pattern", advice)

    def annotation(self, node: ast.expr) -> Syntax:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            try:
                inner = ast.parse(node.value, mode="eval").body
            except (SyntaxError, ValueError):
                raise ScriptError(SYNTAX, self.token(node), "this is not a type") from None
            for part in ast.walk(inner):
                ast.copy_location(part, node)
            node = inner
        return self.value(node)

    def _sign(self, operator: ast.AST, at: ast.AST) -> str:
        if type(operator) not in _SIGNS:
            raise self.refused(operator, at)
        return _SIGNS[type(operator)]

    def value(self, node: ast.expr) -> Syntax:
        if self._depth > DEEPEST:
            raise too_deep(self.token(node))
        self._depth += 1
        try:
            return self._value(node)
        finally:
            self._depth -= 1

    def _value(self, node: ast.expr) -> Syntax:
        value, token = self.value, self.token(node)
        match node:
            case ast.Constant():
                return self._literal(node)
            case ast.Name():
                return made("name", token._replace(text=node.id))
            case ast.Attribute(ast.Name("scene")):
                return made("name", token._replace(text=SCENE_PREFIX + node.attr))
            case ast.Attribute():
                return made("field", self.token(node, node.attr), value(node.value))
            case ast.Subscript():
                return made("index", token, value(node.value), value(node.slice))
            case ast.Call():
                return self._call(node)
            case ast.UnaryOp(ast.Not() | ast.USub()):
                return made("not" if isinstance(node.op, ast.Not) else "negate", token, value(node.operand))
            case ast.UnaryOp():  # `+a` is `0 + a`, and `~a` is `-1 ^ a`.
                sign, left = ("+", "0") if isinstance(node.op, ast.UAdd) else ("^", "-1")
                number = made("number", token._replace(text=left))
                return made("binary", token._replace(text=sign), number, value(node.operand))
            case ast.BinOp(ast.List([item]), ast.Mult(), count) | ast.BinOp(count, ast.Mult(), ast.List([item])):
                return made("repeat", token, value(item), value(count))
            case ast.BinOp():
                sign = token._replace(text=self._sign(node.op, node))
                return made("binary", sign, value(node.left), value(node.right))
            case ast.BoolOp():
                joined, *rest = map(value, node.values)
                for each in rest:
                    joined = made("binary", token._replace(text=self._sign(node.op, node)), joined, each)
                return joined
            case ast.Compare():
                sides = pairwise(map(value, (node.left, *node.comparators)))
                signs = (token._replace(text=self._sign(operator, node)) for operator in node.ops)
                links = [made("binary", sign, *pair) for sign, pair in zip(signs, sides, strict=True)]
                return made("chain", token, *links) if links[1:] else links[0]
            case ast.IfExp():
                return made("pick", token, value(node.test), value(node.body), value(node.orelse))
            case ast.Tuple() | ast.List():
                return made("tuple" if isinstance(node, ast.Tuple) else "list", token, *map(value, node.elts))
            case ast.ListComp(item, [source]) | ast.GeneratorExp(item, [source]):
                kind = "comprehension" if isinstance(node, ast.ListComp) else "generator"
                return made(kind, token, *map(value, (item, source.target, source.iter, *source.ifs)))
            case ast.ListComp() | ast.GeneratorExp():
                raise refusal(token, "two `for`s in one comprehension", "Write one loop inside another.")
        raise self.refused(node)

    def _literal(self, node: ast.Constant) -> Syntax:
        token = self.token(node)
        match node.value:
            case True | False | None:
                return made("name", token._replace(text=str(node.value)))
            case int(number):
                return made("number", token._replace(text=str(min(number, 2**64))))
            case float(number):
                text = f"{Decimal(repr(min(number, 1e9))):f}"
                return made("number", token._replace(text=text if "." in text else f"{text}.0"))
            case str(text):
                return made("text", token._replace(text=text))
            case complex():
                raise refusal(token, "complex numbers", "Use a `Vec2`.")
        if node.value is ...:
            return made("name", token._replace(text="..."))
        raise refusal(token, *_TEXT)

    def _call(self, node: ast.Call) -> Syntax:
        arguments = list(map(self.value, node.args))
        for keyword in node.keywords:
            if keyword.arg is None:
                raise refusal(self.token(keyword), "unpacking with `**`", "Write each argument out.")
            arguments.append(made("keyword", self.token(keyword, keyword.arg), self.value(keyword.value)))
        callee = self.value(node.func)
        if callee.kind not in ("name", "field"):
            raise refusal(callee.token, "functions as values", "Choose with `if`, and call each function by its name.")
        return made("call" if callee.kind == "name" else "method", callee.token, *callee.parts, *arguments)


def text_refusal(token: Token) -> ScriptError:
    return refusal(token, *_TEXT)
