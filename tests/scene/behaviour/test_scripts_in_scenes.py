"""Scripts among a scene's nodes: what runs them, what they reach, and the files that they come from."""

import pytest

from magicengine.report.diagnostic import InputError
from magicengine.scene.behaviour.check import actor_ids
from support.logic import after, kept, logic, session_of
from support.scenes import box, node

HERO = """
from magicengine.script import Actor, Vec3, scene, spawn

import tally
from rules.speeds import RUN


class Hero(Actor):
    health: int = 3
    goal: Vec3 = Vec3(0, 0, 2)
    trail: list[float] = [0] * 4

    def start(self):
        scene.rest.start(0.05)

    def step(self):
        self.position = self.position.move_toward(self.goal, RUN)
        self.trail[steps % 4] = self.z
        if scene.rest.fired() or pressed(scene.jump):
            self.health -= 1
            tally.hits += 1
            scene.cheer()

    @property
    def is_hurt(self) -> bool:
        return self.health < 3


def health_of(hero: Hero, times: int = 1) -> int:
    return hero.health * times if hero.is_hurt else -1
"""
LEVEL = """
import tally
from hero import Hero, health_of


def step():
    scene.hits = tally.hits
    scene.health = health_of(scene.a) + health_of(scene.b, times=10)
    scene.depth = scene.a.z + sum(scene.b.trail)
"""


def test_scripts_run_by_themselves_and_share_their_modules(studio):
    files = {"hero": HERO, "level": LEVEL, "tally": "hits = 0", "rules/speeds": "RUN = 0.5"}
    studio.write({f"scripts/{name}.py": text for name, text in files.items()})
    session = session_of(
        studio,
        box("a") + box("b", "position=[0, 0, 2]"),
        kept(hits="int", health="int", depth="fixed", cheers="int", by_string="int"),
        logic("hero", "script", "node=[a, b]", file="scripts/hero.py"),
        logic("level", "script", "order=1", file="scripts/level.py"),
        logic("rest", "timer", "seconds=9, scope=actor")
        + logic("jump", "input")
        + logic("cheer", "action", do="cheers += 1"),
        logic("m", "machine", "node=a, order=2", step="by_string = hero.health_of(self, 100)"),
    )
    told = after(session, 2)
    assert (told["hits"], told["health"], told["depth"]) == (0, -2, 1 + 2 + 2)
    after(session, 2)
    told = after(session, 1, {"jump"})
    assert [told[id] for id in ("hits", "cheers", "health", "by_string", "depth")] == [4, 4, 11, 100, 10]


def test_each_copy_has_its_own_fields_and_parts(studio):
    text = """
class Bat(Actor):
    age: int = 10

def step(self: Bat):
    self.age += 1
    scene.wing.x = self.age

def hatch():
    spawn(scene.bat, Vec3(0, 0, steps))

def ages() -> float:
    return sum(bat.age + bat.z * 100 for bat in scene.bat)

def look(self):
    scene.reach = max(scene.reach, scene.wing.x) + scene.wing.x * 100
"""
    studio.write({"bat.py": text})
    session = session_of(
        studio,
        box("bat")
        + box("wing", "parent=bat")
        + kept(total="fixed", reach="fixed")
        + logic("t", "template", "node=bat"),
        logic("ai", "script", "node=bat", file="bat.py"),
        logic("m", "machine", "order=1", step="if steps < 3 { ai.hatch() }; total = ai.ages(); reach = 0"),
        logic("n", "machine", "order=2, node=bat", step="ai.look()"),
    )
    told = after(session, 4)
    assert (told["total"], told["reach"]) == (13 + 12 + 300, 13 + 1300 + 1200)


def test_a_script_has_states_outlasts_a_pause_and_passes_nodes_on(studio):
    text = """
from magicengine.script import Axis

def tilt(stick: Axis) -> float:
    return axis(stick).x

def step():
    scene.paused = scene.key.held()
    scene.turns += 1
    scene.x = tilt(scene.stick)

def is_late() -> bool:
    return state_time > 0.03
"""
    studio.write({"s.py": text})
    session = session_of(
        studio,
        box("a") + kept(paused="bool", turns="int", x="fixed", late="int") + logic("key", "input"),
        logic("stick", "axis") + logic("s", "script", file="s.py") + logic("p", "pause", "while=paused, except=s"),
        logic("early", "state", "machine=s, initial=true") + logic("then", "state", "machine=s", enter="late = steps"),
        logic("t", "transition", "to=then", when="s.is_late()"),
    )
    after(session, 3)
    told = after(session, 5, {"key": (), "stick": (32768, 0)})
    assert [told[id] for id in ("turns", "steps", "x", "late")] == [8, 8, 0.5, 2] and told["paused"]


def test_each_placement_has_its_own_scene(studio):
    studio.write({"door.py": "def step():\n    scene.leaf.x += scene.speed\n    scene.total += scene.leaf.x"})
    parts = box("leaf") + kept(total="fixed") + node("speed", "scene.parameter", "value=1")
    studio.scene(parts, logic("s", "script", file="door.py"), name="door.mir")
    doors = (node(f"d{n}", "scene.instance", f'scene="door.mir", with={{ speed={n} }}') for n in (1, 10))
    assert after(session_of(studio, *doors), 2)["total"] == 11 + 22


def test_what_a_script_moves_is_kept_from_batching_and_what_nothing_calls_is_not(studio):
    def moved(*lines):
        helpers = "def push(it: Actor):\n    it.position += Vec3(scene.b.x)\ndef spare():\n    scene.c.x = 1\n"
        studio.write({"s.py": helpers + "\n    ".join(("def step():", *lines))})
        nodes = box("a") + box("b") + box("c") + node("g", "group") + box("in_g", "parent=g")
        return actor_ids(studio.scene(nodes, logic("s", "script", file="s.py")).resolved())

    assert moved("it = scene.a", "push(it)") == {"a"}
    assert moved("for each in scene.g:", "    push(each if steps > 1 else scene.a)") == {"a", "in_g"}
    assert moved("push(other)") == {"b"}  # Any that can be reached.


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("items[steps] = 1", "the index 2 is outside"),
        ("items[0] = 6 // (2 - steps)", "divides by zero"),
        ("items[0] = (scene.a if steps < 2 else None).frame", "`None`, which has no `frame`"),
        ("assert steps < 2, 'too late'", "too late"),
        ("scene.a.x = math.sqrt(1 - steps)", "negative"),
        ("while steps == 2: items[0] += 1", "step"),
        ("items[0] = 1000 >> steps * 20", "not to 40"),
        ("scene.a.x = (1.5 - steps) ** 0.5", "only whole powers"),
        ("scene.a.x = (2.0 - steps) ** -1", "no negative power"),
        ("scene.a.x = math.sqrt(steps * 30000)", "does not fit a `float`"),
        ("scene.a.x = sqrt(steps * 30000)", "does not fit a `float`"),
    ],
    ids=range(11),
)
def test_what_python_would_raise_stops_the_game_at_its_line(studio, statement, said):
    studio.write({"scripts/s.py": f"import math\nitems = [0, 0]\n\ndef step():\n    {statement}\n"})
    session = session_of(studio, box("a"), logic("s", "script", file="scripts/s.py"))
    after(session, 1)
    with pytest.raises(InputError) as raised:
        after(session, 1)
    [fault] = raised.value.diagnostics
    assert (fault.file, fault.line) == ("scripts/s.py", 5) and said in fault.message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_fault_has_one_place_however_the_file_is_saved(studio, encoding):
    text = "# é\r\ndef step():\r\n\tcafé = 1; café = oops\r\n"
    studio.write({"s.py": text.encode(encoding)})
    [fault] = studio.scene(box("a"), logic("s", "script", file="s.py")).check().diagnostics
    assert (fault["file"], fault["line"], fault["column"]) == ("s.py", 3, 19)


def test_a_check_sees_an_edit_of_an_imported_file(studio):
    studio.write({"s.py": "import more\ndef step():\n    more.tick()", "more.py": "def tick():\n    pass"})
    assert studio.scene(box("a"), logic("s", "script", file="s.py")).check().status == 0
    studio.write({"more.py": "def tock():\n    pass"})
    assert [each["code"] for each in studio.check().diagnostics] == ["logic/unknown-name"]


def test_a_script_that_is_named_alone_is_checked_through_its_scenes(studio):
    studio.write({"scripts/s.py": "import more", "scripts/more.py": "def tick():\n    oops()"})
    said = studio.scene(box("a"), logic("s", "script", file="scripts/s.py")).me("check", "scripts/more.py")
    assert said.status == 2 and (said.diagnostics[0]["file"], said.diagnostics[0]["line"]) == ("scripts/more.py", 2)


def test_a_check_never_runs_a_script(studio):
    studio.write({"s.py": "open('ran', 'w')"})
    assert studio.scene(box("a"), logic("s", "script", file="s.py")).check().status == 2
    assert not (studio.root / "ran").exists()


def test_world_position_follows_turned_and_scaled_ancestors(studio):
    nodes = (
        node("room", "group", "position=[10, 0, 0], yaw=90, scale=2"),
        node("lid", "group", "parent=room, position=[1, 0, 0], rotation=[0.70711, 0, 0, 0.70711]"),
        node("knob", "shape.box", "parent=lid, position=[0, 1, 0]"),
    )
    text = "def step():\n    scene.x, scene.y, scene.z = scene.knob.world_position\n    scene.room.yaw = 0"
    studio.write({"s.py": text})
    session = session_of(studio, *nodes, kept(x="fixed", y="fixed", z="fixed"), logic("s", "script", file="s.py"))
    for where in ([12, 0, -2], [12, 0, 2]):
        told = after(session, 1)
        assert [told[axis] for axis in "xyz"] == pytest.approx(where, abs=0.001)
