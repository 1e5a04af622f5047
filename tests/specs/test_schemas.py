"""The published schemas, and the two validators that apply them."""

import copy
import json
from functools import cache
from pathlib import Path

import fastjsonschema
import pytest
from jsonschema import Draft7Validator

from magicengine.api import check
from magicengine.project.source import DiskSource
from magicengine.specs.catalog import Catalog, built_in_names
from magicengine.specs.schema import KINDS, schema_for

SAMPLES = {
    "target": {
        "extends": "tier0",
        "source": {"checked": "2026-12-25"},
        "capabilities": {"compute": True},
        "limits": {"uniform_block": "16KB"},
        "gpu_formats": ["astc"],
        "package": {"main": "4MB"},
    },
    "contract": {
        "version": 1,
        "content": ["*.glb"],
        "levels": {"cave": "*.glb"},
        "each": {"tri": "8k", "extent": [1, 2, "3cm"]},
        "fps": 30,
        "headroom": {"ms": "5%"},
        "overrides": [{"targets": ["web"], "total": {"tex": 4096}, "textures_as": "target"}],
    },
    "budget": {
        "limits": {"tri": 100},
        "defaults": {"borrow": "25%"},
        "accounts": {"ui": {"share": "10%", "lend": {"tri": 2}, "priority": 1, "use": {"tri": 5}}},
    },
}
ODD = [None, True, 0, -1, 1.5, 1.0, 10**30, "", "8k", "8k\n", "5%", "a/b", [], [None], [1, 2, 3], {}, {"a.b": {}}]


def mutants(value):
    """`value` with one part of it replaced, in every way."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        for replacement in (*ODD, *mutants(value[key])):
            changed = copy.copy(value)
            changed[key] = replacement
            yield changed


@cache
def compiled(kind):
    return fastjsonschema.compile(schema_for(kind), use_default=False)


def is_accepted_when_compiled(kind, spec):
    try:
        compiled(kind)(spec)
    except fastjsonschema.JsonSchemaException:
        return False
    return True


@pytest.mark.parametrize("kind", KINDS)
def test_the_schema_is_draft_7_json(kind):
    schema = json.loads(json.dumps(schema_for(kind), allow_nan=False))
    Draft7Validator.check_schema(schema)
    assert schema["$schema"] == Draft7Validator.META_SCHEMA["$id"]


@pytest.mark.parametrize("kind", SAMPLES)
def test_an_editor_accepts_the_built_in_specs(kind):
    catalog, validator = Catalog(DiskSource(Path.cwd())), Draft7Validator(schema_for(kind))
    specs = [catalog.find(kind, name, None, Path.cwd()) for name in built_in_names(kind)]
    assert [spec.name for spec in specs if validator.is_valid(spec.table)] == built_in_names(kind)


@pytest.mark.parametrize("kind", SAMPLES)
def test_the_validators_agree(kind):
    validator, verdicts = Draft7Validator(schema_for(kind)), set()
    for fields in (SAMPLES[kind], *mutants(SAMPLES[kind])):
        spec = {"kind": kind} | fields
        assert is_accepted_when_compiled(kind, spec) == validator.is_valid(spec), spec
        verdicts.add(validator.is_valid(spec))
    assert verdicts == {True, False}


@pytest.mark.parametrize("kind", ["target", "contract"])
def test_what_the_schema_refuses_is_refused_with_a_place_and_nothing_crashes(tmp_path, kind):
    validator = Draft7Validator(schema_for(kind))
    for fields in mutants(SAMPLES[kind]):
        spec = {"kind": kind} | fields
        (tmp_path / "a.json").write_text(json.dumps(spec))
        report = check("a.json", cwd=tmp_path)
        if not validator.is_valid(spec):
            assert report.exit_status == 2, spec
            assert all(d.code.startswith("spec/") and d.file == "a.json" and d.column for d in report.diagnostics), spec
