"""The run-time library as a whole, its mathematics, and what is written from it."""

import ast
import math
import random

import pytest

from magicengine.scene.behaviour import reference
from magicengine.scene.behaviour.check import logic_faults
from magicengine.scene.behaviour.language.expressions import builtin_names
from magicengine.scene.behaviour.python.intrinsics import INTRINSICS
from magicengine.scene.behaviour.python.runtime import library
from support.logic import after, kept, logic, session_of
from support.scenes import box

UNIT = 1 / 65536


def test_all_of_it_compiles():
    assert [(each.token.place(), each.message) for each in library().faults()] == []


def test_the_stub_and_the_reference_are_up_to_date():
    """`python -m magicengine.scene.behaviour.reference` writes them."""
    assert reference.STUB.read_text("utf-8") == reference.stub()
    assert reference.PAGE.read_text("utf-8") == reference.page()


def test_each_built_in_is_declared_once_and_explained():
    public = library().names()
    assert len({*public, *builtin_names()}) == len(public) + len(builtin_names())
    declared = [each for each in ast.parse(reference.stub()).body if isinstance(each, ast.FunctionDef)]
    assert {*builtin_names()} - {*INTRINSICS, "abs"} <= {each.name for each in declared}
    assert [each.name for each in declared if not ast.get_docstring(each)] == []


def test_a_script_can_import_each_name_of_the_stub(studio):
    names = {each.name for each in ast.parse(reference.stub()).body if hasattr(each, "name")}
    studio.write({"s.py": f"from magicengine.script import {', '.join(sorted(names - {'_Scene'}))}"})
    assert logic_faults(studio.scene(box("a"), logic("s", "script", file="s.py")).resolved()) == []


def degrees_of(function):
    return lambda *values: math.degrees(function(*values))


def unit(x, y, z):
    return x / math.hypot(x, y, z)


# The call, what it should give, the range of each argument, and the error allowed beyond the last bit.
FUNCTIONS = {
    "atan2(a, b)": (degrees_of(math.atan2), [(-30000, 30000), (-30000, 30000)], 0.0001),
    "atan2(a, b) + 0": (degrees_of(math.atan2), [(-0.001, 0.001), (-0.001, 0.001)], 0.0001),
    "asin(a)": (degrees_of(math.asin), [(-1, 1)], 0.001),
    "acos(a)": (degrees_of(math.acos), [(0.999, 1)], 0.001),
    "tan(a)": (lambda a: math.tan(math.radians(a)), [(-70, 70)], 0.001),
    "log(a)": (math.log, [(UNIT, 32000)], 0),
    "log(a) + 0": (math.log, [(UNIT, 0.01)], 0),
    "exp(a)": (math.exp, [(-12, 10)], 0.001),
    "pow(a, b)": (math.pow, [(0.01, 20), (-2, 3)], 0.001),
    "hypot(a, b)": (math.hypot, [(-20000, 20000), (-20000, 20000)], 0),
    "Vec3(a, b, c).normalized().x": (unit, [(-9000, 9000)] * 3, 0.0001),
    "Vec3(a, b, c).normalized().x + 0": (unit, [(-0.001, 0.001)] * 3, 0.0001),
    "Vec3(a, b, c).cross(Vec3(1, 2, 3)).y": (lambda x, _, z: z - 3 * x, [(-100, 100)] * 3, 0),
    "Vec3(0, 0, 1).turned(a).yaw()": (lambda a: a, [(-179, 179)], 0.01),
    "Vec2(1, 0).turned(a).angle()": (lambda a: a, [(-179, 179)], 0.01),
    "angle_between(a, b)": (lambda a, b: math.remainder(b - a, 360), [(-30000, 30000)] * 2, 0),
    "turn_toward(a, -170, 5)": (lambda a: math.remainder(a + 5, 360), [(20, 179)], 0),
}


def test_the_mathematics_is_accurate(studio):
    rng, lines = random.Random(1), []
    for number, (call, (exact, ranges, _)) in enumerate(FUNCTIONS.items()):
        ends = zip(*ranges, strict=True)
        drawn = [[rng.uniform(*each) for each in ranges] for _ in range(60)]
        rows = [[round(value / UNIT) * UNIT for value in row] for row in (*drawn, *ends)]
        table = tuple((*row, round(exact(*row), 5)) for row in rows)
        lines += [
            f"    for {', '.join('abc'[: len(ranges)])}, right in {table}:",
            f"        scene.e{number} = max(scene.e{number}, abs({call} - right))",
        ]
    studio.write({"s.py": "\n".join(("def start():", *lines))})
    errors = kept(**{f"e{number}": "fixed" for number in range(len(FUNCTIONS))})
    told = after(session_of(studio, box("a"), errors, logic("s", "script", file="s.py")), 0)
    worst = {call: told[f"e{number}"] for number, call in enumerate(FUNCTIONS)}
    assert {call: error for call, error in worst.items() if error > FUNCTIONS[call][2] + 1.5 * UNIT} == {}


def test_it_stops_at_the_ends_of_its_range(studio):
    calls = {"exp(30)": 32768, "exp(-30)": 0, "pow(1000, 1000)": 32768, "pow(0.001, 900)": 0, "pow(-2, 3)": -8}
    calls |= {"atan2(0, 0)": 0, "atan2(0, -1)": 180, "asin(2)": 90, "Vec3().normalized().length()": 0}
    start = [f"r{number} = {call}" for number, call in enumerate(calls)]
    names = kept(**{f"r{number}": "fixed" for number in range(len(calls))})
    told = after(session_of(studio, box("a"), names, logic("m", "machine", start=start)), 0)
    assert {call: told[f"r{number}"] for number, call in enumerate(calls)} == pytest.approx(calls, abs=0.0001)
