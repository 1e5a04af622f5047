"""Every name that programs and stored files rely on. Run this file to add today's to `released.txt`."""

import argparse
import dataclasses
import inspect
import json
import pkgutil
import typing
from importlib import import_module
from pathlib import Path

from magicengine import api, report
from magicengine.cli.parser import build_parser
from magicengine.cli.server.descriptions import TOOLS
from magicengine.mir.ops import BUDGET, OPS, PROVENANCE
from magicengine.report.json_writer import _keys
from magicengine.scene.behaviour.language.expressions import _BUILTINS
from magicengine.specs import gate_language, schema
from magicengine.specs.catalog import built_in_names
from magicengine.workflows.rules import all_rules

RELEASED = Path(__file__).parent.parent / "promises" / "released.txt"
_HEADER = "# What has been released. Nothing ever leaves this list. `python tests/support/surface.py` adds to it.\n"


def released():
    """Pairs of an owner and a name."""
    lines = (line.split(": ") for line in RELEASED.read_text("utf-8").splitlines()[1:])
    return {(owner, name) for owner, names in lines for name in names.split()}


def offered():
    parts = (_python(), _commands(build_parser(), "me"), _reports(), _rules(), _tools(), _formats(), _languages())
    return {(owner, str(name).replace(" ", "")) for part in parts for owner, names in part for name in names}


def listing(pairs):
    by_owner = {}
    for owner, name in sorted(pairs):
        by_owner.setdefault(owner, []).append(name)
    return "".join(f"{owner}: {' '.join(names)}\n" for owner, names in by_owner.items())


def _python():
    yield "api", api.__all__
    for name in api.__all__:
        if inspect.isclass(value := getattr(api, name)):
            yield from _members(f"api.{name}", value, _attributes)
            continue
        arguments = inspect.signature(value).parameters.values()
        yield f"api.{name}", [each.name for each in arguments]
        yield f"api.{name} defaults", [f"{a.name}={a.default!r}" for a in arguments if a.default is not a.empty]
        yield f"api.{name} positions", [f"{n}={a.name}" for n, a in enumerate(arguments) if a.kind != a.KEYWORD_ONLY]


def _attributes(kind):
    return [(name, name) for name in {*dir(kind), *kind.__annotations__} if not name.startswith("_")]


def _members(owner, kind, names_of):
    """A class within a result goes by the way to it, because its own name is private."""
    yield owner, [name for name, _ in names_of(kind)]
    hints = {field.name: field.type for field in dataclasses.fields(kind)} if kind is not api.Report else {}
    for name, attribute in names_of(kind):
        for part in _within(hints.get(attribute)):
            if dataclasses.is_dataclass(part):
                yield from _members(f"{owner}.{name}", part, names_of)
            elif typing.get_origin(part) is typing.Literal:
                yield f"{owner}.{name} values", typing.get_args(part)


def _within(hint):
    return [hint, *(part for inner in typing.get_args(hint) for part in _within(inner))]


def _commands(parser, command):
    for action in parser._actions:
        yield command, action.option_strings
        if isinstance(action, argparse._SubParsersAction):
            yield command, action.choices
            for name, child in action.choices.items():
                yield from _commands(child, f"{command} {name}")
        elif action.choices:
            yield f"{command} {(action.option_strings or [action.dest])[0]}", action.choices


def _reports():
    yield "json", json.loads(api.Report(total={}, base={}).to_json())
    yield from _members("json diagnostic", api.Diagnostic, _keys)
    modules = [import_module(f"{report.__name__}.{each.name}") for each in pkgutil.iter_modules(report.__path__)]
    for kind in (value for module in modules for value in vars(module).values()):
        if dataclasses.is_dataclass(kind) and hasattr(kind, "kind"):
            yield from _members(f"json {kind.kind}", kind, _keys)


def _rules():
    """With the exit status that each gives as an error."""
    for code, rule in all_rules().items():
        yield f"rule {code.partition('/')[0]}, status {2 if rule.unjudged else 1}", [code]


def _tools():
    for name, tool in TOOLS.items():
        yield from _schema(f"mcp {name}", tool.input_schema, {})


def _formats():
    for path in Path(schema.__file__).with_name("schemas").glob("*.yaml"):
        if (kind := path.stem) != "common":
            whole = schema.schema_for(kind)
            yield from _schema(f"file {kind}", whole, whole["definitions"])
            yield f"built-in {kind}", built_in_names(kind)


def _schema(owner, node, definitions):
    """Keys and choices by their path, because a definition's name is private."""
    if not isinstance(node, dict):
        return
    if name := node.get("$ref", "").rpartition("/")[2]:
        others = {key: value for key, value in definitions.items() if key != name}  # An account holds accounts.
        yield from _schema(owner, definitions.get(name), others)
    yield owner, node.get("properties", ())
    yield f"{owner} values", node.get("enum", ())
    for key, child in node.get("properties", {}).items():
        yield from _schema(f"{owner}.{key}", child, definitions)
    forms = [form for key in ("anyOf", "oneOf", "allOf") for form in node.get(key, ())]
    for child in [*forms, *map(node.get, ("items", "additionalProperties", "then", "else"))]:
        yield from _schema(owner, child, definitions)


def _languages():
    yield "mir", OPS
    for owner, attrs in {"budget": BUDGET, "provenance": PROVENANCE, **{n: op.attrs for n, op in OPS.items()}}.items():
        yield f"mir {owner}", attrs
        for name, attr in attrs.items():
            yield f"mir {owner} {name}", attr.kind.choices
    yield "behaviour functions", _BUILTINS
    yield "gate functions", gate_language.FUNCTIONS


if __name__ == "__main__":
    RELEASED.write_text(_HEADER + listing(released() | offered()), "utf-8")
