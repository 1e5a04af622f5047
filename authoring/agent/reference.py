"""Every op, spec key and function in few words, for a model that has no manual. Each comes from its own table."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ...mir.ops import BUDGET, OPS, PROVENANCE, Attr, Op
from ...mir.printer import value_text
from ...specs.catalog import built_in_names
from ...specs.document import decode
from ...specs.patch import plain
from ...specs.schema import KINDS, Schema, schema_for
from ...specs.yaml_reader import parse

SPEC_KINDS = (*KINDS, "patch")
_OF_EVERY_SPEC = ("kind", "$schema", "version", "name", "description", "source")
_TYPES = {"array": "a list", "object": "a mapping", "string": "text", "boolean": "true or false"}
_TYPES |= {"integer": "a whole number", "number": "a number", "null": "null"}


def op_table(ops: Iterable[Op], meanings: bool = True) -> str:
    """An attribute that ops share is described under the first of them."""
    ops, described = list(ops), set[tuple[str, int]]()
    lines = [line for op in ops for line in _op(op, described, meanings)]
    if any(op is OPS["logic.input"] or op is OPS["logic.axis"] for op in ops):
        from ...scene.behaviour.structure import KEYS

        lines.append(f"keys: {' '.join(sorted(KEYS))}")
    if any(op.gives == "place" for op in ops):
        lines += ["budget, of any node that gives a place:", *_attrs(BUDGET, meanings)]
    return "\n".join([*lines, f"provenance, of any node: {', '.join(PROVENANCE)}"])


def _op(op: Op, described: set[tuple[str, int]], meanings: bool) -> Iterator[str]:
    yield f"{op.name} (gives {op.gives}): {op.summary}"
    if op.inputs:
        inputs = (
            f"{i.name} ({' or '.join(i.takes)}){'?' if i.optional else ''}{'…' if i.repeats else ''}" for i in op.inputs
        )
        yield f"  inputs: {', '.join(inputs)}"
    own = {key: attr for key, attr in op.attrs.items() if (key, id(attr)) not in described}
    described.update((key, id(attr)) for key, attr in own.items())
    yield from _attrs(own, meanings)
    if shared := [key for key in op.attrs if key not in own]:
        yield f"  as above: {', '.join(shared)}"


def _attrs(attrs: Mapping[str, Attr], meanings: bool) -> Iterator[str]:
    for key, attr in attrs.items():
        if attr.required:
            usual = " (required)"
        elif attr.default is None:
            usual = ""
        else:
            usual = f" = {value_text(attr.default)}"
        yield f"  {key}{usual}: {attr.kind.noun}{f'. {attr.meaning}' if meanings else ''}".replace("`", "")


def key_table(kind: str) -> str:
    """Each key by its path, in which `*` is any name and `[]` an item of a list."""
    schema = schema_for(kind)
    own = {key: rule for key, rule in schema["properties"].items() if key not in _OF_EVERY_SPEC}
    lines = [f"kind: {kind}. {schema['description']}", *_Keys(schema).below("", schema | {"properties": own})]
    if names := built_in_names(kind):
        lines.append(f"built in: {', '.join(names)}")
    return "\n".join(lines)


class _Keys:
    def __init__(self, schema: Schema) -> None:
        self._definitions = schema["definitions"]
        self._first: dict[int, str] = {}  # Where each set of keys was listed. A rule of a grammar holds rules.

    def below(self, path: str, rule: Schema) -> Iterator[str]:
        for form in self._forms(rule):
            if keys := form.get("properties"):
                if (first := self._first.setdefault(id(keys), path)) != path:
                    yield f"  {path}: has the keys of {first}"
                    continue
                for key, inner in keys.items():
                    name, need = f"{path}.{key}".lstrip("."), " (required)" if key in form.get("required", ()) else ""
                    yield f"  {name}{need}: {self._words(inner)}"
                    yield from self.below(name, inner)
            for step, inner in ((".*", form.get("additionalProperties")), ("[]", form.get("items"))):
                if isinstance(inner, dict):
                    yield from self.below(path + step, inner)

    def _resolved(self, rule: Schema) -> Schema:
        if "$ref" not in rule:
            return rule
        own = {key: value for key, value in rule.items() if key != "$ref"}
        return self._resolved(self._definitions[rule["$ref"].rpartition("/")[2]]) | own

    def _forms(self, rule: Schema) -> Iterator[Schema]:
        yield (rule := self._resolved(rule))
        for each in (*rule.get("anyOf", ()), *rule.get("oneOf", ())):
            yield from self._forms(each)

    def _words(self, rule: Schema) -> str:
        rule = self._resolved(rule)
        types = [rule["type"]] if isinstance(rule.get("type"), str) else rule.get("type", ())
        choices = ", ".join(map(str, rule.get("enum", ())))
        noun = rule.get("title") or choices or " or ".join(_TYPES[each] for each in types) or "a value"
        return f"{noun}. {rule.get('description', '')}".rstrip().replace("`", "")


@cache
def functions() -> dict[str, list[str]]:
    """The lines of each name that behaviour can use, without the name of its class."""
    from ...scene.behaviour.reference import rows_by_subject

    found: dict[str, list[str]] = {}
    for rows in rows_by_subject().values():
        for signature, meaning in rows:
            name = signature.partition("(")[0].partition(":")[0].rpartition(".")[2]
            found.setdefault(name, []).append(f"{signature}  # {meaning}".removesuffix("  # "))
    return found


@cache
def primers() -> dict[str, Any]:
    path = Path(__file__).with_name("primers.yaml")
    return plain(parse(decode(path.read_bytes(), path.name)))


def primer(name: str) -> str:
    text, example = primers()[name]["text"].rstrip(), primers()[name].get("example")
    return f"{text}\nA patch: {json.dumps({'id': f'new-{name}', **example})}" if example else text
