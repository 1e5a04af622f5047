"""The published JSON Schema of each kind, from its file in `schemas/`, and the check of a spec against it.

A compiled validator accepts good files; jsonschema is imported only to word faults.
"""

import json
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

from ..report.diagnostic import InputError
from .document import Table, decode
from .formats import FORMATS
from .measures import CAPABILITIES, DEVICE_LIMITS, MEASURES, PACKAGE_LIMITS, RESOURCES, SOUND_LIMITS, Measure
from .quantities import DIMENSIONS, PERCENT, Dimension
from .yaml_reader import parse

KINDS = (
    "target",
    "contract",
    "budget",
    "layout",
    "layout-rules",
    "level",
    "sectors",
    "game",
    "gate",
    "sound",
    "sound-role",
    "soundscape",
    "texts",
    "style",
    "grammar",
    "feature",
)
Schema = dict[str, Any]


@cache
def schema_for(kind: str) -> Schema:
    common, own = _load("common"), _load(kind)
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": own["title"],
        "description": own["description"],
        "type": "object",
        "required": [*([] if own.get("implied") else ["kind"]), *own.get("required", [])],
        "additionalProperties": False,
        "properties": {"kind": {"const": kind}} | common["properties"] | own["properties"],
    }
    available = _generated() | common["definitions"] | own.get("definitions", {})
    used: Schema = {}
    pending = list(_references(schema))
    while pending:
        if (name := pending.pop()) not in used:
            used[name] = available[name]
            pending += _references(used[name])
    return schema | {"definitions": dict(sorted(used.items()))}


def _load(name: str) -> Schema:
    path = Path(__file__).with_name("schemas") / f"{name}.yaml"
    return json.loads(json.dumps(parse(decode(path.read_bytes(), path.name))))


def _references(node: object) -> Iterator[str]:
    if isinstance(node, dict):
        if "$ref" in node:
            yield node["$ref"].rpartition("/")[2]
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _references(child)


def _generated() -> Schema:
    """Definitions made from the tables that the code itself reads, so that the two cannot drift apart."""
    definitions = {dimension.name: _quantity(dimension) for dimension in DIMENSIONS}
    definitions["percent"]["maximum"] = 0  # Only zero needs no sign.
    measures = _table(MEASURES, _plain)
    measures["properties"]["extent"] |= {"type": ["number", "string", "array"], "minItems": 3, "maxItems": 3}
    measures["properties"]["extent"]["items"] = definitions["length"]
    package: Schema = _table(PACKAGE_LIMITS, _plain) | {"required": ["path"]}
    package["properties"]["path"] = {"$ref": "#/definitions/text"}
    package["properties"]["optional"] = {"type": "boolean", "description": "Whether a check passes before it is built."}
    capabilities = {name: {"type": "boolean", "description": meaning} for name, meaning in CAPABILITIES.items()}
    of_sounds = {name: {"type": "number", "description": "A figure of a sound."} for name in SOUND_LIMITS}
    return definitions | {
        "measures": measures,
        "ceiling": measures | {"properties": of_sounds | measures["properties"]},
        "resources": _table(RESOURCES, _plain),
        "percent_by_resource": _table(RESOURCES, lambda _: definitions["percent"]),
        "allowance_by_resource": _table(RESOURCES, _or_percent),
        "growth_by_resource": _table({name: RESOURCES[name] for name in RESOURCES if name != "ms"}, _or_percent),
        "device_limits": _table(DEVICE_LIMITS, _plain),
        "package_limits": _table(PACKAGE_LIMITS, _plain),
        "built_package": package,
        "capabilities": {"type": "object", "additionalProperties": False, "properties": capabilities},
        "format": {"enum": list(FORMATS)},
        "format_or_target": {"enum": [*FORMATS, "target"]},
    }


def _quantity(dimension: Dimension) -> Schema:
    return {"title": dimension.noun, "type": ["number", "string"], "minimum": 0, "pattern": dimension.pattern}


def _plain(measure: Measure) -> Schema:
    return _quantity(measure.dimension)


def _or_percent(measure: Measure) -> Schema:
    return _plain(measure) | {"pattern": f"{measure.dimension.pattern}|{PERCENT.pattern}"}


def _table(measures: Mapping[str, Measure], value: Callable[[Measure], Schema]) -> Schema:
    properties = {name: value(measure) | {"description": measure.meaning} for name, measure in measures.items()}
    return {"type": "object", "additionalProperties": False, "properties": properties}


@cache
def _validator(kind: str) -> Callable[[Any], object]:
    import fastjsonschema

    return fastjsonschema.compile(schema_for(kind), use_default=False)  # pyright: ignore


def validate(kind: str, spec: Table, known_valid: set[str] | None = None) -> None:
    """A choice in another letter case is put into the schema's, in place.

    `known_valid` has the digests of specs that passed as they were. Compiling a schema takes longer than a small check.
    """
    digest = "" if known_valid is None else blake2b(ascii((kind, spec)).encode(), digest_size=16).hexdigest()
    if known_valid and digest in known_valid:
        return
    import fastjsonschema

    try:
        _validator(kind)(spec)
        if known_valid is not None:
            known_valid.add(digest)
    except fastjsonschema.JsonSchemaException:
        from .schema_errors import respell_choices, schema_faults

        # jsonschema takes about ten frames for each level of a spec, and a spec may have 200.
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 4000))
        respell_choices(schema_for(kind), spec)
        if faults := schema_faults(schema_for(kind), spec):
            raise InputError(*faults) from None
