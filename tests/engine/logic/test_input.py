"""Axes, pointers, services and saves, as input scripts give them to both players."""

import json
import random

import numpy as np
import pytest

from magicengine.engine.pack.package import open_package
from magicengine.engine.platform.window import FINGER, Change, Input
from magicengine.engine.renderer.snapshot import view_of
from magicengine.engine.runtime.game import Game
from magicengine.engine.runtime.host import Host
from magicengine.engine.runtime.logic.script import Playback
from magicengine.engine.runtime.logic.session import Session
from support.hosting import STEERED, asking, played
from support.logic import in_javascript, kept, logic
from support.scenes import box, link, node

SQUARE = {"screen": [400, 400]}


def line(at=0, hold=1, **keys):
    return {**keys, "at": at, "hold": hold}


def built(studio, *nodes):
    said = studio.scene(*nodes).build()
    assert said.status == 0, said.diagnostics
    return studio


def hold_to(studio, cases, steps):
    """Each script ends with its values, and has the same digests in JavaScript."""
    packs = list(map(str, (studio.root / "out").rglob("*.pack")))
    runs = [{"packs": packs, "seed": 0, "presses": script, "steps": steps} for script, _ in cases]
    for (script, values), theirs in zip(cases, in_javascript("play", runs), strict=True):
        session, digests = played(studio, script, steps)
        assert {id: session.snapshot()[id] for id in values} == pytest.approx(values, abs=2e-3), script
        assert (theirs["digests"], theirs["snapshot"]) == (digests, session.snapshot()), script


def test_axes_and_pointers(studio):
    def tilt(x, y):
        return {"tilt_x": x, "tilt_y": y}

    drag = line(hold=5, pointer=[0.2, 0.5], to=[0.3, 0.45])
    cases = [
        ([line(hold=5, input="move.right"), line(hold=5, input="move.up")], tilt(0.7071, 0.7071)),
        ([line(hold=5, input="move.right"), line(hold=5, input="move.left")], tilt(0, 0)),
        ([line(hold=4, axis="move", value=[0.5, 0])], {**tilt(0, 0), "walked": 2}),
        ([line(hold=5, axis="move", value=0, to=[1, 0])], {**tilt(1, 0), "walked": 2.5}),
        ([line(hold=5, axis="move", value=[1, 0]), line(2, 3, axis="move", value=[0, -3])], tilt(0, -1)),
        ([line(hold=5, stick="left", value=[0.1, 0.15])], tilt(0, 0)),
        ([line(hold=5, stick="left", value=[0, -0.6]), line(hold=5, stick="right", value=[1, 0])], tilt(0, -0.5)),
        ([SQUARE, drag], {**tilt(0.4, 0.2), "taps": 1, "lifts": 0, "turned": 0}),
        ([{"screen": [800, 400]}, drag], tilt(0.8, 0.2)),
        ([SQUARE, line(hold=5, pointer=[0.4, 0.5], to=[1, 0.5])], {**tilt(1, 0), "turned": 0}),
        ([SQUARE, drag, line(1, 3, pointer=[1, 0.5], to=[0.25, 0.5], finger=1)], {"tilt_x": 0.4, "turned": -0.75}),
        ([line(1, 2, pointer=[0.6, 0], to=[0.7, 0])], {"taps": 1, "lifts": 1, "at_x": 0.7}),
        ([line(hold=5, hover=[0.25, 0])], {"taps": 0, "at_x": 0.25}),
        ([{"save": {"jumps": 4}}, line(input="jump")], {"jumps": 5}),
    ]
    hold_to(built(studio, *STEERED), cases, 5)
    keys = [line(hold=3, input="move.up")]
    assert played(studio, keys, 5)[1] == played(studio, [SQUARE, {"language": "zh-TW"}, *keys], 5)[1]


def test_a_finger_that_is_down_is_no_new_press_in_the_next_scene(studio):
    studio.scene(box("rock"), *STEERED, name="cave.mir")
    built(studio, box("rock"), link("on", "cave.mir"), logic("leave", "machine", step="if steps == 2 { go(on) }"))
    state = played(studio, [line(hold=4, pointer=[0.2, 0.2])], 6)[0].snapshot()
    assert (state["scene"], state["taps"], state["lifts"]) == ("cave", 0, 1)


def test_what_a_window_records_plays_again_exactly(studio):
    built(studio, *STEERED, asking("share", "q"))
    rng, host, size = random.Random(3), Host("pt_BR", records=True), (300, 200)
    session, digests = Session(open_package(studio.root / "out", "out"), 0, None, host.start(size), host.open_save), []
    for _ in range(300):
        point = rng.random(), rng.uniform(-0.1, 1.1)
        sources = rng.sample(["a", "d", "w", "q", "pad_a", FINGER, FINGER, "interruption"], rng.choice([0, 0, 0, 1, 2]))
        changes = [Change(each, rng.random() < 0.7, point if each == FINGER else None) for each in sources]
        size = rng.choice([size] * 30 + [(rng.randrange(1, 900), 300)])
        sticks = {"left": (rng.choice([0, 0, rng.uniform(-1, 1)]), 0)}
        host.take(Input(changes=tuple(changes), hover=rng.choice([None, point]), sticks=sticks), size)
        session.step(host.next(session))
        digests.append(session.digest())
    state, script = session.snapshot(), json.loads(json.dumps(host.recording.lines))
    assert all(state[id] for id in ("walked", "turned", "taps", "jumps", "share_losses"))
    assert {"language": "pt-br"} in script and played(studio, script, 300)[1] == digests
    hold_to(studio, [(script, {"walked": state["walked"]})], 300)
    studio.write({"run.json": json.dumps(script)})
    flags = "--size", "8x8", "--backend", "reference", "--script", "run.json", "--time", "5"
    said = studio.me("render", "out", "-o", "a.png", *flags)
    assert (said.one("frame")["digest"], said.diagnostics) == (digests[-1], [])


def test_a_tap_between_two_steps_reaches_the_pointer(studio):
    session, host = Session(open_package(built(studio, *STEERED).root / "out", "out")), Host()
    host.take(Input(changes=(Change(FINGER, True, (0.75, 0)), Change(FINGER, False, (0.75, 0))) * 2), (4, 3))
    for _ in range(5):
        session.step(host.next(session))
    assert [session.snapshot()[id] for id in ("taps", "lifts", "at_x")] == [2, 2, 0.75]


def test_a_service_answers_fails_or_runs_out_of_time(studio):
    pause = (
        logic("p", "input") + logic("paused", "var", "type=bool") + logic("pause", "pause", "while=paused, except=m")
    )
    menu = logic("m", "machine", "order=-1", step="paused = held(p)")
    built(studio, asking("advert", "a", "timeout=0.1"), asking("message", "b"), pause, menu)

    def ends(wins, losses):
        return {"advert_wins": wins, "advert_losses": losses}

    ask, again = line(input="advert_key"), line(2, input="advert_key")
    cases = [
        ([ask, {"reply": "advert", "after": 6, "value": 4}], ends(5, 0)),
        ([ask, {"reply": "advert", "after": 7}], ends(0, 1)),
        ([ask, {"reply": "advert", "after": 1, "ok": False}], ends(0, 1)),
        ([ask], ends(0, 1)),
        ([{"reply": "advert", "at": 1}], ends(0, 0)),
        ([ask, {"reply": "advert", "at": 1}, {"reply": "advert", "at": 2}], ends(1, 0)),
        ([ask, again, {"reply": "advert", "after": 6}], ends(1, 0)),
        ([ask, again, {"reply": "advert", "after": 1}], ends(2, 0)),
        ([ask, line(1, 8, input="p"), {"reply": "advert", "after": 2}], ends(1, 0)),
        (
            [line(input="message_key"), {"reply": "message", "at": 9, "value": 2}],
            {"message_wins": 3, "message_losses": 0},
        ),
    ]
    hold_to(studio, cases, 12)


def test_an_old_save_is_brought_up_to_date_once(studio):
    coins = logic("coins", "var", "type=int, value=5, scope=saved")
    upgrade = logic("up", "machine", start="if saved_version() < 3 { coins *= 10 }", step="restart()")
    built(studio, coins, logic("save", "save", "version=3"), upgrade)
    old, new = ([{"save": {"coins": 2}, "version": version}] for version in (2, 4))
    hold_to(studio, [([], {"coins": 5}), (old, {"coins": 20}), (new, {"coins": 2})], 3)
    assert [played(studio, script, 1)[0].saved["the version"] for script in ([], old, new)] == [3, 3, 4]


@pytest.mark.parametrize(
    ("lens", "rule"),
    [
        ("position=[1, 6, 8], look_at=[0, 1, 0], fov=50, min_aspect=1.5", "cart.x = 1"),
        ("position=[1, 6, 8], look_at=[0, 1, 0], height=7", "eye.y = 5; eye.yaw = 20"),
        ("position=[0, 2, 3], yaw=15", "eye.pitch = -30; eye.roll = 10; cart.yaw = 40; cart.scale = 2"),
    ],
)
def test_a_ray_passes_through_what_is_drawn_at_its_point(studio, lens, rule):
    mounts = node("yard", "group", "position=[3, 0, 0], yaw=30") + node("cart", "group", "parent=yard")
    cast = "let ray = screen_ray(pointer()); let far = ray.start + ray.direction * 9; let on = pointer_on_ground(0.5)"
    keep = "; ".join(f"{name}_{axis} = {name}.{axis}" for name in ("far", "on") for axis in "xyz")
    variables = kept(**{f"{name}_{axis}": "fixed" for name in ("far", "on") for axis in "xyz"})
    built(
        studio,
        mounts,
        node("eye", "camera", f"parent=cart, {lens}"),
        variables,
        logic("m", "machine", step=[rule, cast, keep]),
    )
    playback = Playback([{"screen": [300, 400]}, line(pointer=[0.2, 0.7])])
    game = Game(open_package(studio.root / "out", "out"), given=playback.start)
    game.step(playback.next(game.session))
    view, state = (
        view_of(game.stage.snapshot().camera, 0.75, np.array([[-9.0] * 3, [9.0] * 3])),
        game.session.snapshot(),
    )
    for name in ("far", "on"):
        x, y, _, w = view.matrix @ [*(state[f"{name}_{axis}"] for axis in "xyz"), 1]
        assert (0.5 + x / w / 2, 0.5 - y / w / 2) == pytest.approx((0.2, 0.7), abs=1e-3)
    assert state["on_y"] == 0.5


@pytest.mark.parametrize(
    ("nodes", "code", "words"),
    [
        (logic("move", "axis", 'up=["pad_north"]'), "logic/unknown-name", "unknown key 'pad_north'"),
        (logic("move", "axis", "drag=stick, touch=[1, 0, 0, 1]"), "logic/invalid", "an empty `touch`"),
        (logic("save", "save", 'name="../up"'), "logic/invalid", "small letters"),
        (logic("who", "var", "type=actor, scope=saved"), "logic/type", "cannot be kept"),
        (logic("ad", "service", 'kind=advert, text="Hi"'), "logic/invalid", "no use for `text`"),
        (logic("shop", "service", 'kind=message, origin="*"'), "logic/invalid", "an origin with no path"),
        (logic("me", "service", 'kind=sign_in, url="example.com"'), "logic/invalid", "`https://`"),
        (logic("m", "machine", step="let at = pointer_on_ground()"), "logic/invalid", "camera"),
    ],
)
def test_a_mistake_is_an_error_at_its_line(studio, nodes, code, words):
    (fault,) = studio.scene(box("rock"), nodes).check().found(code)
    assert (fault["line"], words in fault["message"]) == (2, True)


@pytest.mark.parametrize(
    ("here", "there", "key"),
    [("scope=saved", "scope=game", "scope"), ("version=2", "version=1", "version"), ('name="a"', "", "name")],
)
def test_scenes_agree_on_what_is_saved(studio, here, there, key):
    kind, more = ("var", "type=int, ") if key == "scope" else ("save", "")
    studio.scene(logic("x", kind, more + there), name="cave.mir")
    (fault,) = studio.scene(logic("x", kind, more + here), link("on", "cave.mir")).build().found("logic/disagree")
    assert f"another `{key}`" in fault["message"]


def test_a_script_reads_axes_and_asks_for_services(studio):
    script = """from magicengine.script import Actor, axis, request, scene, succeeded

def start(self: Actor) -> None:
    request(scene.advert)

def step(self: Actor) -> None:
    scene.best = max(scene.best, axis(scene.move).y)
    if succeeded(scene.advert):
        scene.best += 10
"""
    nodes = (
        logic("move", "axis"),
        logic("advert", "service", "kind=advert"),
        logic("best", "var", "type=fixed, scope=saved"),
    )
    studio.write({"scripts/hero.py": script})
    built(studio, box("hero"), *nodes, logic("rules", "script", 'file="scripts/hero.py", node=hero'))
    lines = [line(axis="move", value=[0, 0.5]), {"reply": "advert", "after": 2}]
    assert played(studio, lines, 3)[0].saved["best"] == 10.5


def test_the_pointer_picks_a_trigger_unless_a_solid_is_in_front_of_it(studio):
    chests = node("chests", "group", "") + "".join(
        box(f"c{x}", f"parent=chests, position=[{x - 2}, 0, 0]") for x in (0, 4)
    )
    colliders = logic("a", "collider", "node=[c0, c4], kind=trigger") + logic("b", "collider", "node=wall")
    rule = (
        "let hit = pointed(chests); found = hit.found; far = hit.distance; x = hit.point.x; is_chest = hit.actor == c4"
    )
    nodes = (
        node("eye", "camera", "position=[0, 0.5, 9], height=8"),
        box("wall", "position=[-2, 0, 3]"),
        chests,
        colliders,
    )
    built(studio, *nodes, kept(found="bool", far="fixed", x="fixed", is_chest="bool"), logic("m", "machine", step=rule))
    cases = [
        ([SQUARE, line(hover=[0.75, 0.5])], {"found": True, "is_chest": True, "far": 8.5, "x": 2}),
        ([SQUARE, line(hover=[0.25, 0.5])], {"found": True, "is_chest": False, "far": 5.5, "x": -2}),
        ([SQUARE, line(hover=[0.5, 0.5])], {"found": False}),
    ]
    hold_to(studio, cases, 1)


@pytest.mark.parametrize(
    ("attrs", "wanted"),
    [("touch=[0, 0, 0.5, 1]", "drag"), ("drag=motion, reach=0.2", "drag=stick"), ("dead_zone=0.1", "stick")],
)
def test_an_axis_refuses_a_setting_that_would_do_nothing(studio, attrs, wanted):
    (fault,) = studio.scene(logic("move", "axis", attrs)).me("check", "room.mir").diagnostics
    assert (fault["code"], fault["message"].rpartition(" without ")[2]) == ("logic/invalid", f"`{wanted}`")
