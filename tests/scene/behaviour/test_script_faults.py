"""What a script may not do, and what it is told instead. `§` marks where the error must point."""

import random
import re
from pathlib import Path

import pytest

from magicengine.compiler.logic import logic_bytes
from magicengine.scene.behaviour.check import logic_faults
from support.logic import kept, logic
from support.scenes import box

ROUNDS = 60
WORLD = box("hero") + kept(score="int") + logic("rest", "timer", "seconds=1") + logic("jump", "input")
IN_A_FUNCTION = [
    ("name = §'hero'", "unsupported", "`scene.ID`"),
    ("table = §{1: 2}", "unsupported", "`IntEnum`"),
    ("f = §lambda: 1", "unsupported", "function at the top"),
    ("§try: pass\nexcept Exception: pass", "unsupported", "with `if`"),
    ("§print(1)", "unsupported", "`text` node"),
    ("items = [1, 2]; items.§append(3)", "unsupported", "keeps its length"),
    ("items = §[]", "type", "[0] * 16"),
    ("items = [0] * §steps", "unsupported", "constant"),
    ("items = [1, 2]; rest = items[§1:]", "unsupported", "range"),
    ("items = [1, 2]; n = items[§2]", "type", "first is at 0"),
    ("a = [1]; b = [2]; §a = b", "unsupported", "new name"),
    ("v = Vec3(); v.§y = 1", "type", "replace(v, y="),
    ("self.velocity.§y = 1", "type", "`vy`"),
    ("v = §1 + Vec3()", "type", "scaled by numbers"),
    ("if §Vec3(): pass", "type", "length()"),
    ("n = §steps or 3", "type", "n != 0"),
    ("n = 1 / §0", "type", None),
    ("n = §0.000001", "type", "smallest"),
    ("n = §200.0 * 200", "type", None),
    ("n = 1 << §40", "type", None),
    ("if steps: n = 1\nscene.score = §n", "unknown-name", "before the `if`"),
    ("for n in range(steps): pass\nscene.score = §n", "unknown-name", "before the `if`"),
    ("§count += 1", "unknown-name", "`global count`"),
    ("global LIMIT\n§LIMIT = 2", "type", "constant"),
    ("scene.score = §steps / 2", "type", "`//`"),
    ("n = §score", "unknown-name", "`scene.score`"),
    ("n = §scene.scor", "unknown-name", "`scene.score`"),
    ("self.§health = 1", "unknown-name", "class Hero(Actor)"),
    ("self.§grounded = True", "type", None),
    ("n = §true", "unknown-name", "`True`"),
    ("§start(scene.rest)", "type", "scene.rest.start()"),
    ("§twice(1, 2)", "type", "twice(n)"),
    ("twice(§m=1)", "unknown-name", "`n`"),
    ("twice(§0.5)", "type", "`round`"),
    ("n = §twice", "type", "Call it"),
    ("§step(self)", "unsupported", "Use a loop"),
    ("return §1", "type", "`-> int`"),
    ("it = §Thing()", "unsupported", "frozen=True"),
    ("match steps:\n    case §n: pass", "unsupported", "Mode.IDLE"),
    ("match steps:\n    case §True: pass", "type", "`case 1`"),
    ("while steps: pass\nelse: §pass", "unsupported", "before `break`"),
    ("§steps == 1", "syntax", "`=`"),
    ("n = sin(§degrees=1)", "type", "Drop `degrees=`"),
]
PRELUDE = """from dataclasses import dataclass
LIMIT, count = 1, 0
@dataclass
class Thing:
    n: int = 0
def start(self): pass
def twice(n: int) -> int: return 2 * n
def step(self):
"""
AT_THE_TOP = [
    ("def f(n §n): pass", "syntax", None),
    ("import §numpy", "unknown-name", "files beside it"),
    ("import §random", "unknown-name", "a replay repeats"),
    ("from magicengine.script import §Vec4", "unknown-name", "`Vec"),
    ("from other import §hits", "unsupported", "`other.hits`"),
    ("from other import §miss", "unknown-name", "`hits`"),
    ("§for n in range(3): pass", "unsupported", "`start`"),
    ("a = 1\nb = §a", "unsupported", "capitals"),
    ("a = §random()", "unsupported", "`start`"),
    ("A = B\nB = §A", "invalid", None),
    ("a = 1\n§a = 2", "invalid", "Rename"),
    ("def f(§n): pass", "type", "`n: float`"),
    ("def f(n: §dict): pass", "unsupported", "list"),
    ("def f(n: §int | None): pass", "unsupported", "`bool` beside it"),
    ("def §f(n: int) -> int:\n    if n: return 1", "type", "`return`"),
    ("def §f() -> list[int]: return [1]", "unsupported", "fill it"),
    ("def step(self, §dt: float): pass", "type", "def step(self)"),
    ("@dataclass(frozen=True, §eq=False)\nclass A: n: int = 0", "unsupported", "frozen=True"),
    ("import math\nFAR = math.§inf", "unknown-name", "32767.0"),
    ("class §A: pass", "unsupported", "@dataclass"),
    ("class §A(Enum): X = 1", "unsupported", "`IntEnum`"),
    ("class A(Actor):\n    def §__init__(self): pass", "unsupported", "default"),
    ("class A(Actor): §yaw: float = 0", "invalid", "another name"),
    ("class A(Actor): n: int = 0\nclass B(A): §n: int = 1", "unsupported", "overridden"),
    ("class A(Actor): n: int = 0\nclass B(Actor): n: int = 1\ndef f(): other.§n += 1", "type", "both extend"),
    ("class A(Actor): n: int = 0\nclass B(Actor): m: int = 1\ndef f(a: A): b: B = §a", "type", "both extend"),
    ("def unused():\n    n = 1; n = §Vec3()", "type", None),
    ("N = " + "1 + " * 400 + "1", "too-large", "Split"),
]


def faults_of(studio, text, attrs="node=hero"):
    studio.write({"s.py": text, "other.py": "hits = 0"})
    return logic_faults(studio.scene(WORLD, logic("s", "script", attrs, file="s.py")).resolved())


def test_each_fault_has_its_place_and_its_advice(studio):
    inside = [(PRELUDE + "    " + text.replace("\n", "\n    "), *rest) for text, *rest in IN_A_FUNCTION]
    wrong = []
    for text, code, advice in inside + AT_THE_TOP:
        found = faults_of(studio, text.replace("§", ""))
        before = text.partition("§")[0].split("\n")
        place = (len(before), len(before[-1]) + 1) if "§" in text else found and (found[0].line, found[0].column)
        told = [(each.code, (each.line, each.column), (advice or "") in (each.help or "")) for each in found[:1]]
        if told != [(f"logic/{code}", place, True)]:
            wrong.append(
                (text.removeprefix(PRELUDE)[:70], [(e.code, e.line, e.column, e.message, e.help) for e in found])
            )
    assert not wrong, wrong


def test_each_function_tells_its_own_fault(studio):
    found = faults_of(studio, "def a(): oops\ndef b(): a(); 'x'.upper()\ndef step(self): b(); missing()")
    assert sorted(each.line for each in found) == [1, 2, 3]


def test_a_step_that_nothing_would_run_is_refused(studio):
    [found] = faults_of(studio, "def step(self): self.x += 1", attrs="")
    assert found.line == 1 and "`node`" in found.help


def test_two_classes_with_a_step_need_a_choice(studio):
    text = "class A(Actor):\n    def step(self): pass\nclass B(Actor):\n    def step(self): pass"
    [found] = faults_of(studio, text)
    assert 'class="A"' in found.help and not faults_of(studio, text, 'node=hero, class="B"')


@pytest.mark.parametrize(
    ("name", "data"), [("s.py", None), ("s.txt", b""), ("s.py", b"# \xff\n"), ("s.py", b"a = 1\n\0")]
)
def test_a_file_that_is_no_script_is_refused(studio, name, data):
    studio.write({} if data is None else {name: data})
    said = studio.scene(WORLD, logic("s", "script", file=name)).check()
    assert said.status == 2 and [each["code"][:6] for each in said.diagnostics] == ["logic/"]


def test_a_mangled_script_is_refused_or_compiles(studio):
    head, *cases = Path(__file__).with_name("python_cases.py").read_text().split("def case_")
    rng, compiled = random.Random(1), 0
    spare = [
        "None",
        "self",
        "scene.hero",
        "scene.rest",
        "Vec3",
        "Vec3()",
        "boss",
        "log",
        "Mode",
        "math",
        "bump",
        "()",
        "1.5",
    ]
    for _ in range(ROUNDS):
        name, body = rng.choice(cases).split("\n", 1)
        spot = rng.choice(list(re.finditer(r"\b[\w.]+\b", body)))
        body = body[: spot.start()] + rng.choice(spare) + body[spot.end() :]
        studio.write({"s.py": f"{head}def case_{name}\n{body}\ndef step(self): n = case_{name.partition('(')[0]}()"})
        scene = studio.scene(WORLD, logic("s", "script", "node=hero", file="s.py")).resolved()
        compiled += not logic_faults(scene) and logic_bytes(scene) > 0
    assert 0 < compiled < ROUNDS / 2
