"""Behaviour from MIR to a running session."""

import math
import random

import numpy as np
import pytest

from magicengine.compiler.logic import logic_bytes
from magicengine.engine.pack.package import open_package
from magicengine.engine.renderer.content import load_content
from magicengine.engine.runtime.game import Director
from magicengine.engine.runtime.loading import content_of
from magicengine.engine.runtime.logic.session import Session
from magicengine.engine.runtime.stage import Stage
from magicengine.report.diagnostic import InputError
from support.logic import after, in_javascript, kept, logic, session_of
from support.playing import repack
from support.presses import Press, held_at
from support.rigs import owner_of_draws
from support.scenes import box, link, node

KEY = logic("i_key", "input", 'keys=["space"]')
HERO = (
    box("n_hero", "position=[0, 2, 0]")
    + logic("b_hero", "body", "node=n_hero, kind=mover, gravity=30")
    + logic("m_watch", "machine", "node=n_hero, order=9", step="v_x = self.x; v_y = self.y; v_wall = self.wall")
    + kept(v_x="fixed", v_y="fixed", v_wall="int")
)


def slab(id, position, size, kind="solid", attrs=""):
    return box(id, f"position={position}, size={size}{attrs}") + logic(f"b{id}", "body", f"node={id}, kind={kind}")


def played_in_javascript(studio, *runs):
    packs = list(map(str, (studio.root / "out").rglob("*.pack")))
    cases = [{"packs": packs, "seed": s, "presses": [p._asdict() for p in ps], "steps": n} for s, ps, n in runs]
    return in_javascript("play", cases)


def test_expressions_mean_what_the_manual_says(studio):
    wanted = {
        **{"1 / 2": 0, "1.0 / 2": 0.5, "-7 / 2": -3, "-7 % 3": 2, "5 / 0": 0, "2 + 3 * -4": -10, "1 << 2 + 1": 8},
        **{"1.5 * 1.5": 2.25, "3 / 1.5": 2, "round(2.5)": 3, "floor(-0.5)": -1, "ceil(0.01)": 1, "sign(-0.1)": -1},
        **{"clamp(5, 0, 2.5)": 2.5, "lerp(2, 4, 0.25)": 2.5, "approach(1, 2, 5)": 2, "sqrt(6.25)": 2.5, "abs(-2)": 2},
        **{"sin(90)": 1, "cos(180)": -1, "sin(0)": 0, "not 1 > 2 and 2147483647 + 1 < 0 ? 4 : 5": 4},
    }
    ids = {f"v_{number}": text for number, text in enumerate(wanted)}
    machine = logic("m", "machine", start=[f"{id} = {text}" for id, text in ids.items()])
    snapshot = session_of(studio, kept(**dict.fromkeys(ids, "fixed")), machine).snapshot()
    assert {text: snapshot[id] for id, text in ids.items()} == wanted


def test_sines_are_close_and_random_numbers_even(studio):
    machine = logic("m", "machine", step="v_sin = sin(steps * 0.75 - 400); v_die = random(1, 6)")
    session = session_of(studio, kept(v_sin="fixed", v_die="int"), machine)
    seen = [after(session, 1) for _ in range(1200)]
    assert max(abs(each["v_sin"] - math.sin(math.radians(each["steps"] * 0.75 - 400))) for each in seen) < 1e-4
    counts = np.bincount([each["v_die"] for each in seen])
    assert len(counts) == 7 and counts[0] == 0 and counts[1:].min() > 160


def test_a_mover_stops_at_thin_walls_and_floors_at_any_speed(studio):
    walls = slab("n_floor", [0, -0.01, 0], [40, 0.01, 1]), slab("n_wall", [5.05, 0, 0], [0.1, 9, 1])
    throw = logic("m", "machine", "node=n_hero", start="self.vx = 20000; self.vy = -20000")
    seen = after(session_of(studio, HERO, *walls, throw), 1)
    assert (seen["v_x"], seen["v_y"], seen["v_wall"]) == (4.5, 0, 1)


@pytest.mark.parametrize(("kind", "rest"), [("one_way", 4.5), ("solid", 0)])
def test_only_a_one_way_ledge_is_jumped_through(studio, kind, rest):
    ledges = slab("n_floor", [0, -1, 0], [9, 1, 1]), slab("n_ledge", [0, 4, 0], [9, 0.5, 1], kind)
    jump = logic("m", "machine", "node=n_hero", start="self.vy = 15")
    assert after(session_of(studio, HERO, *ledges, jump), 120)["v_y"] == rest


def test_a_platform_carries_its_rider_every_way_until_it_is_hidden(studio):
    lift = node("n_level", "group"), slab("n_lift", [0, 1, 0], [2, 1, 1], attrs=", parent=n_level"), KEY
    script = "if steps > 1 { self.x = sin(steps * 4) * 3; self.y = cos(steps * 6) }; n_level.shown = not held(i_key)"
    note = logic("m_a", "machine", step="v_gap = abs(n_hero.x - n_lift.x) + abs(n_hero.y - n_lift.y - 1)")
    session = session_of(
        studio, HERO, *lift, note, kept(v_gap="fixed"), logic("m_b", "machine", "node=n_lift", step=script)
    )
    assert {after(session, 1)["v_gap"] for _ in range(200)} == {0}
    assert after(session, 60, ["i_key"])["v_y"] < -5


def test_a_trigger_is_entered_once_and_names_the_other(studio):
    zone = slab("n_zone", [0, -2, 0], [1, 1, 1], "trigger"), logic("v_worth", "var", "type=int, value=7, scope=actor")
    script = "if entered(n_hero) { v_in += other.v_worth }; if touching(n_hero) { v_on += 1 }"
    machine = logic("m", "machine", "node=n_zone", step=script)
    seen = after(session_of(studio, HERO, *zone, machine, kept(v_in="int", v_on="int")), 90)
    assert seen["v_in"] == 7 and 7 <= seen["v_on"] <= 9


def test_a_toggle_takes_one_transition_a_press_with_its_actions_in_order(studio):
    session = session_of(
        studio,
        KEY + kept(v_log="int", v_ticks="int") + logic("t_clock", "timer", "seconds=0.5, repeat=true, running=true"),
        logic("m", "machine", step="if fired(t_clock) { v_ticks += 1 }"),
        logic("s_off", "state", "machine=m, initial=true", exit="v_log = v_log * 10 + 1"),
        logic("s_on", "state", "machine=m", enter="v_log = v_log * 10 + 3"),
        logic("t_on", "transition", "from=s_off, to=s_on", when="pressed(i_key)", do="v_log = v_log * 10 + 2"),
        logic("t_off", "transition", "to=s_off", when="pressed(i_key)", do="v_log = -v_log"),
    )
    assert after(session, 5, ["i_key"])["v_log"] == 123
    assert after(session, 54)["v_ticks"] == 1
    assert after(session, 1, ["i_key"]) == {"scene": "room", "steps": 60, "ended": False, "v_log": -123, "v_ticks": 2}


RAIN = (
    box("n_drop", "rotation=[0.6, 0, 0, 0.8]")
    + box("n_tail", "parent=n_drop, yaw=30")
    + logic("p", "template", "node=n_drop, copies=5")
    + logic("v_age", "var", "type=int, scope=actor")
    + logic("m_drop", "machine", "node=n_drop", step="v_age += 1; n_tail.y = v_age; if v_age == 9 { despawn(self) }")
)


def test_copies_run_alone_are_limited_and_are_drawn(studio):
    script = "if held(i_key) and spawn(n_drop, steps, 0) == none { v_refused += 1 }; v_count = count(n_drop)"
    session = session_of(studio, RAIN, KEY, kept(v_refused="int", v_count="int"), logic("m", "machine", step=script))
    stage = Stage(load_content(open_package(studio.root / "out", "out").get, "room"))
    director = Director(stage, session)
    for steps, held, count in ((7, ["i_key"], 5), (3, [], 4), (10, [], 0), (2, ["i_key"], 2)):
        assert after(session, steps, held)["v_count"] == count
        director.apply()
        alive = sum(session.memory[actor.address + 11] for actor in session.compiled.actors)
        assert len(owner_of_draws(stage)) == alive
    assert stage.variables == {"v_count": "2", "v_refused": "2"}


def test_the_memory_of_behaviour_counts_as_mem(studio):
    studio.write({"specs/c.yaml": "kind: contract\ntargets: [tier0]\ncontent: [room.mir]\ntotal: {mem: 200KB}\n"})
    studio.write({"s.py": "grid = [0] * 100\ndef step(): grid[steps % 9] += 1"})
    assert studio.scene(logic("s", "script", file="s.py")).me("check").status == 0
    studio.write({"s.py": "grid = [0] * 60000\ndef step(): grid[steps % 9] += 1"})
    said = studio.me("check")
    [checked] = (row["use"] for row in said.one("contract")["usage"] if row["resource"] == "mem")
    assert (said.status, checked) == (1, 4 * 65536)
    studio.write({"specs/c.yaml": "kind: contract\ntargets: [tier0]\ncontent: [room.mir]\ntotal: {mem: 1MB}\n"})
    assert [each["mem"] for each in studio.build().one("build")["scenes"]] == [checked]


def test_scenes_keep_only_what_is_kept_and_must_agree_on_it(studio):
    leave = logic("m", "machine", step="v_n += 1; v_sum += v_n; if v_sum == 3 { restart() }; if v_sum == 6 { go(l) }")
    studio.scene(kept(v_sum="int", v_won="bool"), logic("m", "machine", step="v_won = true; end()"), name="last.mir")
    session = session_of(studio, kept(v_sum="int"), logic("v_n", "var", "type=int"), leave, link("l", "last.mir"))
    assert after(session, 4) == {"scene": "room", "steps": 4, "ended": False, "v_sum": 6, "v_won": False}
    assert (session.visits, session.wanted_scene) == (2, "last")
    assert after(session, 2) == {"scene": "last", "steps": 6, "ended": True, "v_sum": 6, "v_won": True}
    assert played_in_javascript(studio, (0, [], 6))[0]["digests"][-1] == session.digest()
    assert session.compiled.stored.size < logic_bytes(studio.resolved())
    assert studio.scene(kept(v_sum="fixed"), name="last.mir").build().faults == [("logic/disagree", "v_sum")]


@pytest.mark.parametrize(
    "nodes",
    [
        logic("culprit", "state", "machine=m, initial=true", step="while steps > 0 { }"),
        logic("s", "state", "machine=m, initial=true") + logic("culprit", "transition", "from=s, to=s, chain=true"),
    ],
    ids=["loop", "chase"],
)
def test_an_endless_step_is_stopped_and_named(studio, nodes):
    session = session_of(studio, logic("m", "machine"), nodes)
    with pytest.raises(InputError) as raised:
        session.step(())
    assert [(each.code, each.subjects) for each in raised.value.diagnostics] == [("logic/endless", ("culprit",))]
    [other] = played_in_javascript(studio, (0, [], 1))
    assert other["code"] == "logic/endless" and "`culprit`" in other["message"]


@pytest.mark.parametrize("change", [{"size": 3}, {"step": 999}, {"cells": {}}, {"inputs": [["i", 10**9, [], None]]}])
def test_a_damaged_entry_is_refused(studio, change):
    session_of(studio, HERO)
    repack(studio.root / "out", "logic", lambda entry: entry.meta.update(change))
    with pytest.raises(InputError) as raised:
        Session(open_package(studio.root / "out", "out"))
    assert raised.value.diagnostics[0].code == "pack/malformed"


def test_random_play_is_the_same_in_javascript(studio):
    script = [
        "if released(i_key) { self.vy = random(2.0, 14.0); self.vx = random(-9, 9) }",
        "if self.wall != 0 { self.vx = -self.hit_vx * 0.6 }; if steps == 140 { restart() }",
        "let drop = spawn(n_drop, self.x, sqrt(time))",
        "drop.roll = time * 90; drop.yaw = v_x; drop.scale_x = cos(steps)",
    ]
    room = (
        slab("n_floor", [0, -1, 0], [9, 1, 1]),
        slab("n_a", [-3, 0, 0], [1, 30, 1]),
        slab("n_b", [3, 0, 0], [1, 30, 1]),
    )
    session_of(studio, HERO, KEY, RAIN, *room, logic("m", "machine", "node=n_hero", step=script))
    rng, package = random.Random(3), open_package(studio.root / "out", "out")
    runs = [
        (seed, [Press("i_key", rng.randrange(200), rng.randrange(9)) for _ in range(9)], 200)
        for seed in (0, 1, -5, 2**32 - 9)
    ]
    others = played_in_javascript(studio, *runs)
    for (seed, presses, steps), other in zip(runs, others, strict=True):
        session, stage, digests = Session(package, seed), Stage(load_content(package.get, "room")), []
        director = Director(stage, session)
        for step in range(steps):
            session.step(held_at(presses, step))
            director.apply()
            digests.append(session.digest())
        assert (digests, session.snapshot(), stage.variables) == (other["digests"], other["snapshot"], other["texts"])
        worlds = stage.world_matrices(stage.world.entities.ids[: stage.world.entities.slots]).reshape(-1, 12)
        assert all(np.abs(worlds - world).max(axis=1).min() < 1e-4 for world in other["worlds"])
    assert len({other["snapshot"]["v_x"] for other in others}) > 2


def test_depth_and_pitch_follow_a_parent_and_are_drawn_alike(studio):
    moving = logic("m", "machine", start="cart.vz = 6; load.pitch = 90; load.yaw = 90", step="v_z = load.world_z")
    nodes = node("cart", "group", "position=[0, 0, 1]"), box("load", "parent=cart, position=[0, 0, 2]")
    session = session_of(studio, kept(v_z="fixed"), *nodes, moving)
    stage = Stage(content_of(session.package, "room"))
    director = Director(stage, session)
    assert after(session, 10)["v_z"] == pytest.approx(4, abs=0.001)
    director.apply()
    wanted = [0, 1, 0, 0, 0, 0, -1, 0, -1, 0, 0, 4]  # Pitch tips its Z down, and then yaw turns it about Y.
    assert stage.world_matrices([stage.node("load")]).ravel().tolist() == pytest.approx(wanted, abs=0.001)
    assert played_in_javascript(studio, (0, [], 10))[0]["worlds"] == [pytest.approx(wanted, abs=0.001)]


def test_too_much_memory_is_refused_with_its_largest_part(studio):
    lists = "".join(f"xs{n} = [0] * {60_000 + 99 * (n == 5)}\n" for n in range(18))
    uses = "".join(f"    xs{n}[0] = 1\n" for n in range(18))
    studio.write({"scripts/big.py": f"{lists}def step() -> None:\n{uses}"})
    found = studio.scene(logic("s", "script", 'file="scripts/big.py"')).build().diagnostics
    [fault] = (each for each in found if each["severity"] == "error")
    assert fault["code"] == "logic/too-large" and "xs5" in fault["help"]
