"""Rigid bodies with the rest of a game: models, placed scenes, scripts, pauses, reloads and restarts."""

import numpy as np
import pytest
from pytest import approx

from magicengine.compiler.physics import bodies
from magicengine.compiler.physics.module import module_bytes
from magicengine.compiler.physics.world import Collider, Form
from magicengine.engine.pack.package import open_package
from magicengine.engine.runtime.logic.session import Session
from magicengine.report.diagnostic import InputError
from support.logic import after, kept, logic, session_of
from support.physics import FLOOR, Film, body, doing, joint
from support.scenes import ball_glb, box, mesh, node

RULES = logic("rules", "script", 'file="scripts/rules.py"')
SCRIPT = """from magicengine.script import *

def start() -> None:
    push(scene.puck, Vec3(10, 0, 0))
    drive(scene.axle, 60)

def step() -> None:
    scene.far = scene.puck.x
    scene.high = scene.wheel.y
    scene.turning = scene.wheel.spin.y
"""


def test_a_model_comes_to_rest_at_the_bottom_of_a_hollow_one(studio):
    studio.write({"ball.glb": ball_glb(4)})
    marble = mesh("marble", "ball.glb", "scale=0.3, position=[2, 0, 1]")
    matter = logic("marble_is", "rigid_body", "node=marble, drag=1, spin_drag=2")
    film = Film(
        session_of(studio, mesh("globe", "ball.glb", "scale=5"), node("s", "logic.collider"), marble, matter), 400
    )
    radius = np.linalg.norm(studio.resolved().collision.triangles_by_node()["globe"], axis=2)
    assert -radius.max() < film.path("marble")[-1, 1] < -0.75 * radius.min()
    assert np.linalg.norm(film.path("marble"), axis=1).max() < radius.max()


def test_each_placing_of_a_scene_has_its_own_bodies_and_joints(studio):
    gate = body("leaf", "size=[2, 1, 0.1], position=[1, 0.1, 0]")
    hinge = joint("hinge", "hinge", "node=leaf, at=[-1, 0, 0], limits=[0, 90], motor=100")
    studio.scene(gate, hinge, doing("leaf", start="drive(hinge, 90)"), name="gate.mir")
    placings = (
        node(id, "scene.instance", f'scene="gate.mir", {where}')
        for id, where in [("a", ""), ("b", "yaw=40, position=[9, 0, 0]")]
    )
    film = Film(session_of(studio, FLOOR, *placings), 90)
    assert [film.path(f"{id}__leaf")[-1] for id in "ab"] == [approx([0, 0.1, -1], abs=0.02)] * 2


def test_a_pause_changes_nothing(studio):
    pause = logic("still", "var", "type=bool") + logic("pause", "pause", "while=still, except=menu")
    menu = logic("key", "input", 'keys=["p"]') + logic("menu", "machine", "order=-1", step="still = held(key)")
    die = body("die", "position=[0, 2, 0]", "bounce=0.5") + doing(
        "die", "far = self.x", start="self.spin = Vec3(90, 200, 300)"
    )
    plain = session_of(studio, FLOOR, pause, menu, die, kept(far="fixed"))
    paused = Session(plain.package)
    after(paused, 40), after(paused, 25, ["key"])
    assert after(paused, 80)["far"] == after(plain, 120)["far"] != 0


@pytest.mark.parametrize(
    "edit", ["    pass\n", "    scene.door.y += dt\n"], ids=["the same world", "one more solid moves"]
)
def test_bodies_and_joints_go_on_after_a_reload(studio, edit):
    studio.write({"scripts/rules.py": SCRIPT})
    wheel = body("wheel", "position=[0, 3, 5]") + joint("axle", "hinge", "node=wheel, motor=100, speed=60")
    parts = FLOOR, box("door", "position=[0, 0, -5]"), body("puck", matter="friction=0"), wheel
    session = session_of(studio, *parts, RULES, kept(far="fixed", high="fixed", turning="fixed"))
    after(session, 60)
    studio.write({"scripts/rules.py": SCRIPT + edit})
    assert studio.build(output="later").status == 0
    seen = after(session.continued(open_package(studio.root / "later", "later")), 60)
    assert [seen["far"], seen["high"], seen["turning"]] == approx([2, 3, 60], rel=0.005)


def test_a_script_may_ask_after_bodies_in_a_scene_that_has_none(studio):
    session = session_of(studio, box("hero"), kept(hit="bool"), doing("hero", "hit = not struck(self)"))
    assert after(session, 1)["hit"] and "physics" not in session.package.vfs


def test_a_hundred_restarts_take_one_course_and_leave_the_module_no_larger(studio):
    heap = (body(f"ball_{n}", f"position=[{n / 50}, {n * 0.9}, 0]", op="shape.sphere") for n in range(10))
    again = kept(far="fixed") + logic("again", "machine", step="far = ball_9.x; if steps == 5 { restart() }")
    session = session_of(studio, FLOOR, *heap, joint("tie", "ball", "node=ball_0"), again)
    seen = [(after(session, 5)["far"], session.drivers["physics"].world) for _ in range(100)]
    size = session.drivers["physics"].world.memory_bytes
    assert len(set(seen)) == 1 and seen[0][0] != approx(0.18, abs=1e-4)
    after(session, 500)
    assert session.visits == 200 and session.drivers["physics"].world.memory_bytes == size


def test_a_failure_in_the_module_stops_the_game_cleanly(studio, monkeypatch):
    monkeypatch.setattr(bodies, "solid", lambda _: Collider(Form.HULL))  # Of no points.
    session = session_of(studio, FLOOR, body("crate"))
    with pytest.raises(InputError, match="could not be simulated, in step 1 of room"):
        session.step()


def test_a_gate_plays_it(studio):
    rules = "if steps == 1 { self.spin = Vec3(random(-900.0, 900.0), 0, 500) }; far = self.x; if self.asleep { end() }"
    studio.scene(FLOOR, body("die", "position=[0, 2, 0]"), kept(far="fixed"), doing("die", rules))
    checks = "fields: [scene, steps, far, ended], invariants: far < 9, terminal: ended, outcome: far"
    variant = f"{{package: room.mir, axis: {{seeds: 3}}, {checks}}}"
    studio.write({"specs/dice.yaml": f"kind: gate\nvariants:\n  die: {variant}\n"})
    said = studio.me("gate")
    assert (said.status, said.faults) == (0, [])


@pytest.mark.parametrize("op, shape", [("shape.box", ""), ("shape.sphere", ", scale=[1, 1.1, 1]")])
def test_a_check_and_a_build_count_the_memory_that_a_tight_heap_takes(studio, op, shape):
    places = (f"position={[n % 5, n // 25, n // 5 % 5]}{shape}" for n in range(100))
    heap = (body(f"c{n}", place, op=op) for n, place in enumerate(places))
    studio.write({"specs/c.yaml": "kind: contract\ntargets: [tier0]\ncontent: [room.mir]\ntotal: {mem: 40MB}\n"})
    (built,) = studio.scene(FLOOR, *heap).build().one("build")["scenes"]
    (checked,) = (row["use"] for row in studio.me("check").one("contract")["usage"] if row["resource"] == "mem")
    session = Session(open_package(studio.root / "out", "out"))
    after(session, 10)
    used = session.drivers["physics"].world.memory_bytes + len(module_bytes())
    assert used <= built["mem"] == checked <= 1.5 * used
