"""Writes verified bytecode as Python. Nothing but its integers goes into the text.

Python's integers do not wrap, and wrapping one costs more than the sum that made it. So each value carries the range
that it can lie in, and is wrapped only if it can leave a word and its user can tell. Masking an address costs as much,
so a local through which many words are reached is masked once, when it is set.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from ...pack.arithmetic import LEAST, MOST, OPERATIONS
from ...pack.bytecode import ONE, Function, Tree, instructions_in

_SMALL = 2**30 - 1  # CPython compares integers of one digit fastest.
_DEEPEST_INLINE = 24  # Deeper values become calls, since Python parses only so many brackets.
_LARGEST_INLINED = 40  # Instructions.
_HAS_EFFECT = re.compile(r"f\d|index")
_SIGNS = {"add": "+", "sub": "-", "mul": "*", "band": "&", "bor": "|", "xor": "^"}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}


class Value(NamedTuple):
    """Python that gives a number from `low` to `high`. Outside a word's range, it stands for its low 32 bits."""

    text: str
    low: int = LEAST
    high: int = MOST

    @property
    def constant(self) -> int | None:
        return self.low if self.text == f"({self.low})" else None

    @property
    def is_atom(self) -> bool:
        return self.constant is not None or self.text.isidentifier()


def _constant(number: int) -> Value:
    return Value(f"({number})", number, number)


def _either(text: str, *values: Value) -> Value:
    return Value(text, min(each.low for each in values), max(each.high for each in values))


def _products(a: Value, b: Value) -> tuple[int, int]:
    corners = [x * y for x, y in product((a.low, a.high), (b.low, b.high))]
    return min(corners), max(corners)


class Translator:
    def __init__(self, functions: Sequence[Function], size: int) -> None:
        self.functions, self.size = functions, size
        self.inlined = cache(self._inlined)

    def source(self, number: int) -> str:
        return "\n".join(_Writer(self, self.functions[number]).lines(number))

    def _inlined(self, number: int) -> Tree | None:
        """A small function as one value, if it only chooses what to return."""
        body = self.functions[number].body
        parts = list(instructions_in(body))
        if len(parts) > _LARGEST_INLINED or any(part[0] not in _INLINED for part in parts):
            return None

        def returned(block: list[Tree]) -> Tree:
            if not block or block[0][0] == "return":
                return block[0][1] if block else ("const", 0)
            _, condition, body, otherwise = block[0]
            return ("pick", condition, returned(body + block[1:]), returned(otherwise + block[1:]))

        return returned(body) if sum(part[0] == "if" for part in parts) <= 3 else None


_INLINED = {*OPERATIONS, "const", "get", "load", "field", "pick", "and", "or", "return", "if"}


class _Writer:
    """Of one function."""

    def __init__(self, translator: Translator, function: Function) -> None:
        self._translator, self._function, self._size = translator, function, translator.size
        self._known = {number: Value(f"l{number}") for number in range(function.parameters)}  # Those surely set.
        self._read_unset: set[int] = set()
        self._arguments: Mapping[int, Value] | None = None  # Of the function that is being inlined.
        self._temporaries = self._depth = 0
        self._site: int | None = None
        parts = list(instructions_in(function.body))
        self._has_sites = any(part[0] == "at" for part in parts)
        self._reach = _pointers(parts, self._size)

    def lines(self, number: int) -> list[str]:
        parameters = range(self._function.parameters)
        body = [*self._block(self._function.body, "  "), "  return 0"]
        head = [f"def f{number}({','.join(f'l{each}' for each in parameters)}):", " global fuel"]
        head += [f" l{each}=0" for each in sorted(self._read_unset)]
        head += [f" {line}" for each in (*parameters, *sorted(self._read_unset)) for line in self._masking(each)]
        if not self._has_sites:
            return [*head, *(line[1:] for line in body)]
        return [*head, " at=-1", " try:", *body, " except Stop as stop:", "  stop.sites.append(at)", "  raise"]

    def _masking(self, local: int) -> Iterator[str]:
        """Python counts a negative index from the end, so an address near the end still wraps round."""
        if local in self._reach:
            name, last = f"l{local}", self._size - self._reach[local]
            yield f"p{local}={name} if {name}>=0 and {name}<{last} else ({name}&{self._size - 1})-{self._size}"

    def _block(self, block: list[Tree], margin: str) -> list[str]:
        lines = []
        for tree in block:
            self._temporaries = 0
            lines += [margin + line for line in self._statement(*tree)]
        return lines or [f"{margin}pass"]

    def _statement(self, name: str, *operands: Tree) -> list[str]:
        match name, *operands:
            case "set", int(local), value:
                word = self._word(value)
                self._known[local] = word if word.constant is not None else word._replace(text=f"l{local}")
                return [f"l{local}={word.text}", *self._masking(local)]
            case "store", address, value:
                return [f"m[{address}]={self._word(value).text}"]
            case "put", value, base, int(offset):
                return [f"m[{self._address(base, offset)}]={self._word(value).text}"]
            case "drop", value:
                return [self._value(value).text]
            case "return", value:
                return [f"return {self._word(value).text}"]
            case "if", condition, list(body), list(otherwise):
                return self._if(condition, body, otherwise)
            case "while", condition, list(body):
                return self._while(condition, body)
            case "for", int(local), start, stop, int(stride), list(body):
                return self._for(local, self._word(start), self._word(stop), stride, body)
            case "fault", site, value:
                return [f"raise FaultError({site},{self._word(value).text})"]
            case "at", int(site):
                self._site = site
                return [f"at={site}"]
            case "host", number:
                return [f"host({number})"]
            case "refuel", amount:
                return [f"fuel={amount}"]
            case ("burn",):
                return _burning("1")
            case ("break" | "continue",):
                return [name]
            case _:
                return [f"cue({','.join(self._word(each).text for each in operands)})"]

    def _if(self, condition: Tree, body: list[Tree], otherwise: list[Tree]) -> list[str]:
        before = dict(self._known)
        lines = [f"if {self._word(condition).text}:", *self._block(body, " ")]
        after_body, self._known = self._known, before
        if otherwise:
            lines += ["else:", *self._block(otherwise, " ")]
        self._known = {
            local: _either(f"l{local}", value, after_body[local])
            for local, value in self._known.items()
            if local in after_body
        }
        return lines

    def _forget_set_in(self, body: list[Tree], *others: int) -> dict[int, Value]:
        """What is known at the start of any turn of a loop, and after it."""
        changed = {*others, *(part[1] for part in instructions_in(body) if part[0] in ("set", "for"))}
        self._known |= {local: Value(f"l{local}") for local in changed & self._known.keys()}
        return dict(self._known)

    def _while(self, condition: Tree, body: list[Tree]) -> list[str]:
        known, test = self._forget_set_in(body), self._word(condition).text
        head = f"while {test}:" if self._site is None else f"while (at:={self._site}) is None or {test}:"
        lines = [head, *(f" {line}" for line in _burning("1")), *self._block(body, " ")]
        self._known = known
        return lines

    def _for(self, local: int, start: Value, stop: Value, stride: int, body: list[Tree]) -> list[str]:
        known = self._forget_set_in(body, local)
        self._known[local] = Value(f"l{local}", start.low, max(stop.high - 1, start.low))
        lines = [f"turns=range({start.text},{stop.text},{stride})", *_burning("len(turns)"), f"for l{local} in turns:"]
        lines += [*(f" {line}" for line in self._masking(local)), *self._block(body, " ")]
        self._known = known
        return lines

    def _temporary(self) -> str:
        self._temporaries += 1
        return f"t{self._temporaries}"

    def _twice(self, value: Value) -> tuple[str, str]:
        """Its text where it is first needed, and after that."""
        if value.is_atom:
            return value.text, value.text
        name = self._temporary()
        return f"({name}:={value.text})", name

    def _word(self, tree: Tree) -> Value:
        return self._wrapped(self._value(tree))

    def _wrapped(self, value: Value) -> Value:
        if value.low >= LEAST and value.high <= MOST:
            return value
        first, name = self._twice(value)
        if value.low >= LEAST or value.high <= MOST:
            test = f"{first}<{_SMALL}" if value.low >= LEAST else f"{first}>-{_SMALL}"
        else:
            test = f"{first}<{_SMALL} and {name}>-{_SMALL}"
        return Value(f"({name} if {test} else wrapped({name}))")

    def _address(self, base: Tree, offset: int) -> str:
        value, more = self._value(base), f"+{offset}" if offset else ""
        if value.constant is not None:
            return str(value.constant + offset & self._size - 1)
        if -self._size <= value.low + offset and value.high + offset < self._size:
            return value.text + more
        if value.text[0] == "l" and 0 <= offset <= self._reach.get(int(value.text[1:]), -1):
            return f"p{value.text[1:]}{more}"
        return f"{value.text}{more}&{self._size - 1}"

    def _value(self, tree: Tree) -> Value:
        self._depth += 1
        value = self._any_value(*tree)
        self._depth -= 1
        return value

    def _any_value(self, name: str, *operands: Tree) -> Value:
        match name, *operands:
            case "const", int(number):
                return _constant(number)
            case "get", int(local) if self._arguments is not None:
                return self._arguments.get(local, _constant(0))
            case "get", int(local):
                if local not in self._known:
                    self._read_unset.add(local)
                return self._known.get(local) or Value(f"l{local}")
            case "load", address:
                return Value(f"m[{address}]")
            case "field", base, int(offset):
                return Value(f"m[{self._address(base, offset)}]")
            case "call", int(number), *arguments:
                return self._call(number, list(map(self._word, arguments)))
            case "pick", *_:
                condition, a, b = map(self._word, operands)
                return _either(f"({a.text} if {condition.text} else {b.text})", a, b)
            case "and" | "or", *_:
                a, b = map(self._word, operands)
                return _either(f"({a.text} {name} {b.text})", a, b)
            case "index", index, length, int(site):
                return self._index(self._word(index), self._word(length), site)
            case _ if self._depth > _DEEPEST_INLINE:
                return _called(name, list(map(self._word, operands)))
            case _:
                # Sums, products and bitwise operators keep the low 32 bits right whatever lies above them.
                values = list(map(self._value if name in _SIGNS else self._word, operands))
                if all(each.constant is not None for each in values):
                    return _constant(OPERATIONS[name](*(each.low for each in values)))
                return self._arithmetic(name, *values)

    def _call(self, number: int, arguments: list[Value]) -> Value:
        tree = self._translator.inlined(number)
        if tree is None or self._depth > _DEEPEST_INLINE // 2:
            return Value(f"f{number}({','.join(each.text for each in arguments)})")
        texts = list(map(self._twice, arguments))
        self._arguments = {at: arguments[at]._replace(text=name) for at, (_, name) in enumerate(texts)}
        value = self._value(tree)
        self._arguments = None
        setting = "".join(f"{first} is None or " for first, name in texts if first != name)
        return value._replace(text=f"({setting}{value.text})") if setting else value

    def _index(self, index: Value, length: Value, site: int) -> Value:
        if length.is_atom and index.low >= 0 and index.high < length.low:
            return index
        bounds = 0, max(length.high - 1, 0)
        if not length.is_atom or self._depth > _DEEPEST_INLINE:
            return Value(f"index({index.text},{length.text},{site})", *bounds)
        first, name = self._twice(index)
        return Value(f"({name} if {first}>=0 and {name}<{length.text} else index({name},0,{site}))", *bounds)

    def _arithmetic(self, name: str, *values: Value) -> Value:
        a, b = values[0], values[-1]
        if name in _COMPARISONS:
            return Value(f"({a.text}{_COMPARISONS[name]}{b.text})", 0, 1)
        if name in _SIGNS:
            return self._combined(name, a, b)
        match name:
            case "not":
                return Value(f"(not {a.text})", 0, 1)
            case "min" | "max":
                (first, x), (second, y) = self._twice(a), self._twice(b)
                choose, sign = (min, "<") if name == "min" else (max, ">")
                text = f"({x} if {first}{sign}{second} else {y})"
                return Value(text, choose(a.low, b.low), choose(a.high, b.high))
            case "shl" if b.constant is not None:
                return self._combined("mul", a, _constant(1 << (b.constant & 31)))
            case "shr" if b.constant is not None:
                by = b.constant & 31
                return Value(f"({a.text}>>{by})", a.low >> by, a.high >> by)
            case "shr":
                return _either(f"({a.text}>>({b.text}&31))", a, _constant(0))
            case "mod" if b.low > 0:
                return Value(f"({a.text}%{b.text})", 0, b.high - 1)
            case "mod":
                return Value(f"({a.text}%({b.text} or 1))")
            case "length":
                (a1, a2), (b1, b2), (c1, c2) = map(self._twice, values)
                root = f"isqrt({a1}*{a2}+{b1}*{b2}+{c1}*{c2})"
                return self._arithmetic("min", Value(root, 0, 2**32), _constant(MOST))
            case "div":
                return self._quotient(a, b)
            case "fdiv":
                return self._quotient(self._combined("mul", a, _constant(ONE)), b)
            case "fmul":
                return self._quotient(self._combined("mul", a, b), _constant(ONE))
            case "muldiv":
                return self._quotient(self._combined("mul", a, values[1]), b)
            case "dot" if not any(_HAS_EFFECT.search(each.text) for each in values):  # It reorders them.
                x, y, z = (self._combined("mul", values[axis], values[3 + axis]) for axis in range(3))
                return self._quotient(self._combined("add", self._combined("add", x, y), z), _constant(ONE))
            case _:
                return _called(name, values)

    def _combined(self, name: str, a: Value, b: Value) -> Value:
        if name in ("band", "bor", "xor"):
            masks = [each.high for each in (a, b) if name == "band" and 0 <= each.low <= each.high <= MOST]
            if masks:
                return Value(f"({a.text}&{b.text})", 0, min(masks))
            return Value(f"({self._wrapped(a).text}{_SIGNS[name]}{self._wrapped(b).text})")
        if name == "mul":
            low, high = _products(a, b)
        else:
            low, high = (a.low + b.low, a.high + b.high) if name == "add" else (a.low - b.high, a.high - b.low)
        return Value(f"({a.text}{_SIGNS[name]}{b.text})", low, high)

    def _quotient(self, a: Value, b: Value) -> Value:
        """Of whole numbers of any size, toward zero."""
        most = max(-a.low, a.high) // max(b.low, 1)
        if b.low <= 0 or not b.is_atom:
            (first, x), (second, y) = self._twice(a), self._twice(b)
            setting = "" if first == x else f"{first} is not None and "
            text = f"(({x}//{y} if {x}>=0 else -(-{x}//{y})) if {setting}{second}>0 else quotient({x},{y}))"
            return Value(text, -most, most)
        by = ">>16" if b.constant == ONE else f"//{b.text}"
        if a.low >= 0:
            return Value(f"({a.text}{by})", 0, most)
        first, name = self._twice(a)
        return Value(f"({name}{by} if {first}>=0 else -(-{name}{by}))", -most, most)


def _called(name: str, values: Sequence[Value]) -> Value:
    low = 0 if name in ("sqrt", "length") else LEAST
    return Value(f"op_{name}({','.join(each.text for each in values)})", low, 2**24 if name == "sqrt" else MOST)


def _burning(amount: str) -> list[str]:
    return [f"fuel-={amount}", "if fuel<0: raise OutOfFuelError"]


def _pointers(parts: list[Tree], size: int) -> dict[int, int]:
    """The locals that are worth masking once, each with the furthest offset from it."""
    sets = Counter(part[1] for part in parts if part[0] in ("set", "for"))
    offsets: dict[int, list[int]] = {}
    for *_, base, offset in (part for part in parts if part[0] in ("field", "put")):
        if base[0] == "get" and 0 <= offset < size:
            offsets.setdefault(base[1], []).append(offset)
    return {local: max(each) for local, each in offsets.items() if len(each) > 2 * max(sets[local], 1)}
