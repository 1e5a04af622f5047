"""Writes a scene's bytecode as JavaScript. That happens as the game is built, since mini games may not use `eval`.

Nothing but verified integers goes into the text. engine/web/logic/vm.js has the functions that it calls.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from ...engine.pack.bytecode import Function, Tree, decode, instructions_in
from ...engine.pack.entry import Entry, Stored

_HELPERS = {"mul": "U", "fmul": "F", "muldiv": "Q", "dot": "D", "length": "L", "sqrt": "R", "mod": "O", "index": "I"}
_HELPERS |= {"min": "N", "max": "X", "burn": "B", "cue": "C", "fault": "T", "host": "H"}
_COMPARISONS = {"eq": "===", "ne": "!==", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_VALUES = {
    "add": "({}+{}|0)",
    "sub": "({}-{}|0)",
    "div": "({}/{}|0)",
    "fdiv": "({}*65536/{}|0)",
    "band": "({}&{})",
    "bor": "({}|{})",
    "xor": "({}^{})",
    "shl": "({}<<{})",
    "shr": "({}>>{})",
    "and": "({}&&{})",
    "or": "({}||{})",
    "get": "l{}",
    "load": "m[{}]",
}


def programs_of(entries: Iterable[Entry | Stored]) -> str:
    """An object that has the program of each scene's behaviour, under the name that its entry gives."""
    programs = {entry.meta["program"]: program_of(entry) for entry in entries if entry.kind == "logic"}
    return "{" + ",\n".join(f"{name}:{text}" for name, text in sorted(programs.items())) + "}"


def program_of(entry: Entry | Stored) -> str:
    code = entry.arrays["code"] if isinstance(entry, Entry) else entry.array("code", "<i4")
    return program_text(tuple(code.tolist()), entry.meta["size"])


@lru_cache(maxsize=16)  # It is priced, and then written once for each way to split the package.
def program_text(code: tuple[int, ...], size: int) -> str:
    """A function of memory and a `Machine`, which gives the functions of no parameters, by their numbers."""
    functions = decode(code, size)
    helpers = ",".join(f"{name}:{short}" for name, short in _HELPERS.items())
    texts = "\n".join(_Writer(size).function(number, each) for number, each in enumerate(functions))
    roots = ",".join(f"{number}:f{number}" for number, each in enumerate(functions) if not each.parameters)
    return f"(m,v)=>{{const{{{helpers}}}=v;{texts}return{{{roots}}}}}"


def _has(trees: Sequence[object], names: Sequence[str]) -> bool:
    return any(part[0] in names for part in instructions_in(list(trees)))


class _Writer:
    """Of one function."""

    def __init__(self, size: int) -> None:
        self._mask = size - 1
        self._site: int | None = None

    def function(self, number: int, function: Function) -> str:
        names = [f"l{each}" for each in range(function.locals)]
        own = "".join(f",{name}=0" for name in names[function.parameters :])
        body = self._block(function.body) + ("" if function.body and function.body[-1][0] == "return" else "return 0")
        if self._site is not None:
            own, body = f"{own},a=-1", f"try{{{body}}}catch(e){{throw v.passing(e,a)}}"
        return f"function f{number}({','.join(names[: function.parameters])}){{let t=0{own};{body}}}"

    def _block(self, block: list[Tree]) -> str:
        return "".join(map(self._statement, block))

    def _statement(self, tree: Tree) -> str:
        value = self._value
        match tree:
            case "set", local, new:
                return f"l{local}={value(new)};"
            case "store", address, new:
                return f"m[{address}]={value(new)};"
            case "put", new, base, offset:
                if base[0] not in ("get", "const") and _has([new, base], ("call", "index")):  # The value comes first.
                    return f"t={value(new)};{self._word_at(base, offset)}=t;"
                return f"{self._word_at(base, offset)}={value(new)};"
            case "drop", dropped:
                return f"{value(dropped)};"
            case "return", result:
                return f"return {value(result)};"
            case "if", condition, body, otherwise:
                text = f"if({self._test(condition)}){{{self._block(body)}}}"
                return f"{text}else{{{self._block(otherwise)}}}" if otherwise else text
            case "while", condition, body:
                site = "" if self._site is None else f"a={self._site},"
                return f"while({site}{self._test(condition)}){{B(1);{self._block(body)}}}"
            case "for", local, start, stop, stride, body:
                turns = "e-i" if stride == 1 else f"Math.ceil((e-i)/{stride})"
                head = f"let i={value(start)},e={value(stop)};if(i<e)B({turns});"
                return f"{{{head}for(;i<e;i+={stride}){{l{local}=i;{self._block(body)}}}}}"
            case "at", site:
                self._site = site
                return f"a={site};"
            case "refuel", amount:
                return f"v.fuel={amount};"
            case ("burn",):
                return "B(1);"
            case ("break" | "continue" as name,):
                return f"{name};"
            case _:
                return f"{value(tree)};"

    def _word_at(self, base: Tree, offset: int) -> str:
        if base[0] == "const":
            return f"m[{base[1] + offset & self._mask}]"
        return f"m[{self._value(base)}{f'+{self._value(offset)}' if offset else ''}&{self._mask}]"

    def _test(self, tree: Tree) -> str:
        """Of a value that matters only in whether it is 0."""
        name, *operands = tree
        if name in _COMPARISONS:
            return _COMPARISONS[name].join(map(self._value, operands))
        if name in ("and", "or"):
            return _VALUES[name].format(*map(self._test, operands))
        return f"!({self._test(tree[1])})" if name == "not" else self._value(tree)

    def _value(self, tree: Tree | int) -> str:
        match tree:
            case int(number) | ("const", number):
                return f"({number})" if number < 0 else str(number)
            case "field", base, offset:
                return self._word_at(base, offset)
            case "call", number, *arguments:
                return f"f{number}({','.join(map(self._value, arguments))})"
            case "pick", condition, a, b:
                return f"({self._test(condition)}?{self._value(a)}:{self._value(b)})"
            case name, *operands if name in _HELPERS:
                return f"{_HELPERS[name]}({','.join(map(self._value, operands))})"
            case name, *operands if name in _VALUES:
                return _VALUES[name].format(*map(self._value, operands))
            case _:
                return f"({self._test(tree)}?1:0)"
