"""Animation that behaviour steers, against poses that are worked out one number at a time."""

import numpy as np
import pytest

from magicengine.engine.pack.package import open_package
from magicengine.engine.runtime.game import Game
from support.logic import in_javascript, kept, logic
from support.morphs import HALFWAY, sheet
from support.rigs import ELBOW, HAND, RING, arm, assert_same_points, clip, corners, expected, matrix, mixed, pose, rig
from support.scenes import node

WAVE, IDLE, SWAY = clip("wave", "Wave"), clip("idle", "Idle"), clip("sway", "Sway")  # Of 2, 1 and 1.5 seconds.
ONCE = clip("once", "Sway", "loop=false")


def anim(id, kind, inputs, attrs=""):
    return node(id, f"anim.{kind}", attrs, inputs=inputs)


def at_steps(cues, attrs="", step=()):
    """A machine that runs each statement in its step."""
    return logic("cues", "machine", attrs, step=[*(f"if steps == {n} {{ {text} }}" for n, text in cues.items()), *step])


def game_of(studio, *nodes):
    studio.write({"arm.glb": arm().glb()})
    said = studio.scene(*nodes).build()
    assert said.status == 0, said.diagnostics
    return Game(open_package(studio.root / "out", "out"))


def until(game, step):
    while game.session.steps < step:
        game.step()
    return game


def assert_pose(game, step, wanted):
    assert_same_points(corners(until(game, step).stage), expected(wanted), slack=2e-3)


def steps_when(game, variable, steps):
    return [step for step in range(1, steps + 1) if until(game, step).session.snapshot()[variable]]


def assert_same_in_javascript(studio, steps):
    game, digests = Game(open_package(studio.root / "out", "out")), []
    for _ in range(steps):
        game.step()
        digests.append(game.session.digest())
    packs = list(map(str, (studio.root / "out").rglob("*.pack")))
    (found,) = in_javascript("play", [{"packs": packs, "seed": 0, "presses": [], "steps": steps}])
    assert found["digests"] == digests
    snapshot = game.stage.snapshot()
    assert np.allclose(found["shown"], game.stage.world_matrices(snapshot.draws["node"]).reshape(-1, 12), atol=1e-4)


def test_a_player_crossfades_and_an_interruption_makes_no_jump(studio):
    cues = at_steps({30: "animate(hero, wave, 0.5)", 45: "animate(hero, sway)", 50: "animate(hero, sway)"})
    game = game_of(studio, IDLE, WAVE, SWAY, anim("body", "player", "idle, wave, sway"), rig("hero", "body"), cues)
    assert_pose(game, 30, pose("Idle", 0.5))
    assert_pose(game, 36, mixed(pose("Idle", 0.6), pose("Wave", 0.1), 0.2))
    assert_pose(game, 45, mixed(pose("Idle", 0.75), pose("Wave", 0.25), 0.5))
    assert_pose(game, 48, mixed(mixed(pose("Idle", 0.8), pose("Wave", 0.3), 0.5), pose("Sway", 0.05), 0.25))
    assert_pose(game, 57, pose("Sway", 0.2))
    assert_pose(game, 45 + 90 * 3 + 30, pose("Sway", 0.5))
    assert_same_in_javascript(studio, 48)


def test_a_clip_that_plays_once_starts_when_it_is_asked_for_and_finishes_on_time(studio):
    cues = {200: "animate(hero, once, 0)", 300: "animate(hero, once)", 310: "restart_animation(hero, once)"}
    notes = ["done = finished(hero, once); on = playing(hero, once); seconds = animation_time(hero, body)"]
    nodes = IDLE, ONCE, anim("body", "player", "idle, once"), rig("hero", "body"), at_steps(cues, step=notes)
    game = game_of(studio, *nodes, kept(done="bool", on="bool", seconds="fixed"))
    assert_pose(game, 230, pose("Sway", 0.5))
    assert game.session.snapshot().items() >= {"on": True, "done": False, "seconds": 0.5}.items()
    assert not until(game, 289).session.snapshot()["done"]
    assert until(game, 290).session.snapshot().items() >= {"on": False, "done": True}.items()
    assert_pose(game, 309, pose("Sway", 1.5))
    assert_pose(game, 325, pose("Sway", 0.25))


def test_a_door_waits_opens_stops_and_closes_again(studio):
    cues = {10: "animate(door, once)", 40: "stop_animation(door, once)", 60: "animate(door, once)"}
    cues |= {130: "set_animation_speed(door, once, -2)", 190: "seek_animation(door, once, 1)"}
    nodes = ONCE, anim("hinge", "player", "once", "autoplay=false"), rig("door", "hinge")
    game = game_of(studio, *nodes, at_steps(cues, step=["done = finished(door, hinge)"]), kept(done="bool"))
    for step, seconds, done in ((10, 0, 0), (59, 0.5, 0), (125, 1.5, 1), (145, 1, 0), (180, 0, 1), (205, 0.5, 0)):
        assert_pose(game, step, pose("Sway", seconds))
        assert game.session.snapshot()["done"] == done


def test_a_blend_space_follows_its_variable_and_keeps_its_clips_in_step(studio):
    space = anim("gait", "blend_space", "idle, sway, wave", "at=[0, 2, 6], by=pace")
    pace = logic("pace", "var", "type=fixed, value=-1")
    game = game_of(
        studio, IDLE, SWAY, WAVE, space, rig("hero", "gait"), pace, at_steps({15: "pace = 3", 54: "pace = 9"})
    )
    assert_pose(game, 14, pose("Idle", 14 / 60))
    assert_pose(game, 15, mixed(pose("Sway", 0.25 * 1.5), pose("Wave", 0.25 * 2), 0.25))
    phase = 0.25 + (38 / 60) / (0.75 * 1.5 + 0.25 * 2)
    assert_pose(game, 53, mixed(pose("Sway", phase * 1.5), pose("Wave", phase * 2), 0.25))
    assert_pose(game, 60, pose("Wave", 0.65 * 2 + 0.1))
    assert_same_in_javascript(studio, 53)


def test_a_blend_takes_a_call_or_a_variable_and_a_speed_may_be_one(studio):
    nodes = (
        clip("wave", "Wave", "speed=haste"),
        SWAY,
        anim("both", "blend", "wave, sway", "weight=0"),
        rig("hero", "both"),
    )
    haste = logic("haste", "var", "type=fixed, value=2")
    game = game_of(studio, *nodes, haste, at_steps({30: "set_blend(hero, both, 0.75); haste = -1"}))
    assert_pose(game, 15, pose("Wave", 0.5))
    assert_pose(game, 45, mixed(pose("Wave", 0.75), pose("Sway", 0.75), 0.75))


def test_a_layer_covers_its_bones_alone_and_fades_out_when_its_clip_ends(studio):
    def covered(below, above, weight):
        return [
            a if part in (ELBOW, HAND, RING) else b
            for part, (a, b) in enumerate(zip(mixed(below, above, weight), below, strict=True))
        ]

    layer = anim("arms", "layer", "wave, once", 'bones="Elbow", weight=0.8, fade=0.5')
    game = game_of(studio, WAVE, ONCE, layer, rig("hero", "arms"), at_steps({6: "animate(hero, once)"}))
    assert_pose(game, 6, pose("Wave", 0.1))
    assert_pose(game, 21, covered(pose("Wave", 0.35), pose("Sway", 0.25), 0.4))
    assert_pose(game, 66, covered(pose("Wave", 1.1), pose("Sway", 1), 0.8))
    assert_pose(game, 111, covered(pose("Wave", 1.85), pose("Sway", 1.5), 0.4))
    assert_pose(game, 126, pose("Wave", 0.1))
    assert_same_in_javascript(studio, 21)


@pytest.mark.parametrize(
    ("attrs", "moments", "wanted"),
    [
        ("", "at=[0.25, 1]", [15, 60, 75, 120]),
        ("", "at=0", [1, 61, 121]),
        ("speed=7", "phase=0.5", [5, 13, 22, 30, 39, 48, 56, 65, 73, 82, 90, 99, 108, 116, 125]),
        ("speed=-1", "at=0.25", [46, 106]),
        ("loop=false", "phase=[0, 1]", [1, 60]),
    ],
)
def test_an_event_happens_once_each_time_that_it_is_passed(studio, attrs, moments, wanted):
    nodes = clip("idle", "Idle", attrs), node("tap", "anim.event", f"clip=idle, {moments}"), rig("hero", "idle")
    game = game_of(studio, *nodes, kept(heard="bool"), logic("ears", "machine", step="heard = happened(hero, tap)"))
    assert steps_when(game, "heard", 125) == wanted


def test_only_the_main_clip_of_a_mix_has_its_events_heard(studio):
    graph = IDLE, WAVE, SWAY, anim("gait", "blend_space", "idle, wave", "at=[0, 1], by=0.4, sync=false")
    graph += anim("body", "player", "gait, sway", "fade=2"), node("tap", "anim.event", "clip=[idle, wave], at=0.5")
    cues = at_steps({100: "animate(hero, sway)"}, step=["heard = happened(hero, tap)"])
    assert steps_when(game_of(studio, *graph, rig("hero", "body"), kept(heard="bool"), cues), "heard", 160) == [30, 90]


def test_each_copy_has_its_own_clock_and_reads_its_own_variables(studio):
    space = anim("gait", "blend_space", "wave, sway", "at=[0, 1], by=pace, sync=false")
    nodes = WAVE, SWAY, space, node("guard", "group"), rig("model", "gait", "parent=guard")
    nodes += logic("guards", "template", "node=guard, copies=2"), logic("pace", "var", "type=fixed, scope=actor")
    cues = {6: "first = spawn(guard)", 18: "let late = spawn(guard, 9, 0); late.pace = 1"}
    cues |= {40: "despawn(first); first = spawn(guard, 0, 9)"}
    game = game_of(studio, *nodes, logic("first", "var", "type=actor"), at_steps(cues))
    aside, above = matrix((9, 0, 0)), matrix((0, 9, 0))
    wanted = np.vstack([expected(pose("Wave", 0.4)), expected(pose("Sway", 0.2), aside)])
    assert_same_points(corners(until(game, 30).stage), wanted, slack=2e-3)
    wanted = np.vstack([expected(pose("Wave", 1 / 3), above), expected(pose("Sway", 0.7), aside)])
    assert_same_points(corners(until(game, 60).stage), wanted, slack=2e-3)
    assert_same_in_javascript(studio, 60)


def test_each_copy_has_its_own_morph_weights(studio):
    studio.write({"sheet.glb": sheet().glb()})
    nodes = node("bend", "anim.clip", 'asset="sheet.glb", clip="Linear"'), anim("own", "player", "bend")
    nodes += (
        node("flag", "mesh.animated", 'asset="sheet.glb", animation=own'),
        logic("flags", "template", "node=flag, copies=2"),
    )
    game = game_of(studio, *nodes, at_steps({1: "spawn(flag)", 11: "spawn(flag)"}))

    def weights(step):
        snapshot = until(game, step).stage.snapshot()
        return snapshot.joints[snapshot.draws["joints"], :, 3]

    early, late = weights(31).copy(), weights(41)
    assert np.allclose(early[0], late[1], atol=1e-5) and not np.allclose(early[0], early[1], atol=1e-2)
    assert np.ptp(HALFWAY["Linear"]) and not np.allclose(late[0], late[1], atol=1e-2)


def test_a_pause_holds_a_crossfade_where_it_is(studio):
    pause = logic("paused", "var", "type=bool"), logic("pause", "pause", "while=paused, except=menu")
    menu = logic("menu", "machine", "order=-1", step="ticks += 1; paused = ticks > 6 and ticks <= 26")
    nodes = IDLE, WAVE, anim("body", "player", "idle, wave"), rig("hero", "body"), logic("ticks", "var", "type=int")
    game = game_of(studio, *nodes, *pause, menu, at_steps({1: "animate(hero, wave)"}))
    for step in (7, 20, 27):
        assert_pose(game, step, mixed(pose("Idle", 7 / 60), pose("Wave", 0.1), 0.5))
    assert_pose(game, 33, pose("Wave", 0.2))


def test_a_player_runs_with_no_logic_at_all_and_a_start_has_nothing_to_fade_from(studio):
    nodes = IDLE, WAVE, anim("body", "player", "idle, wave"), rig("hero", "body")
    assert_pose(game_of(studio, *nodes), 30, pose("Idle", 0.5))
    assert_pose(
        game_of(studio, *nodes, logic("m", "machine", "node=hero", start="animate(self, wave)")), 0, pose("Wave", 0)
    )


BODY = IDLE, WAVE, anim("body", "player", "idle, wave"), rig("hero", "body")


@pytest.mark.parametrize(
    ("nodes", "statement", "said"),
    [
        ((SWAY, rig("other", "sway")), "animate(other, sway)", "`sway` is in no rig that behaviour steers"),
        ((node("crate", "group"),), "animate(crate, wave)", "no rig at or in `crate` has `wave`"),
        ((SWAY,), "animate(hero, steps > 1 ? wave : sway)", "`sway` is in no rig"),
        ((), "animate(hero, wav)", "wave"),
        ((), "if finished(hero, wave) { end() }", "`wave` loops, so it never finishes"),
        ((), "set_blend(hero, body, 1)", "has no blend to set"),
        ((anim("twice", "player", "wave, body"), rig("other", "twice")), "", "leads to `twice` by two ways"),
        ((anim("space", "blend_space", "idle, wave", "at=[0]"),), "", "2 poses, and 1 number"),
        ((anim("space", "blend_space", "idle, wave", "at=[1, 1]"),), "", "does not rise"),
        ((ONCE, anim("space", "blend_space", "idle, once", "at=[0, 1]")), "", "cannot keep `once` in step"),
        ((anim("arms", "layer", "idle, wave", 'bones="Elbo"'),), "", "Elbow"),
        ((anim("arms", "layer", "idle, wave", 'bones="Ring"'),), "", "none of its poses moves"),
        ((node("tap", "anim.event", "clip=idle, at=1.5"),), "", "is at 1.5 s, and `idle` lasts 1 s"),
        ((node("tap", "anim.event", "clip=body, at=0"),), "", "is no `anim.clip`"),
        ((node("tap", "anim.event", "clip=idle"),), "", "has no moment"),
        ((logic("n", "var", "type=int"), anim("both", "blend", "idle, wave", "weight=n")), "", "which is no `fixed`"),
    ],
)
def test_a_mistake_is_an_error_at_its_place(studio, nodes, statement, said):
    studio.write({"arm.glb": arm().glb()})
    found = studio.scene(*BODY, *nodes, logic("m", "machine", step=statement)).check()
    (error,) = (each for each in found.diagnostics if each["severity"] == "error")
    assert said in error["message"] + (error.get("help") or "") and error["line"]


SCRIPT = """
from magicengine.script import Actor, Pose, Vec3, animate, scene, set_blend, steps


def act(actor: Actor, pose: Pose) -> None:
    animate(actor, pose, fade=0)


def step(self: Actor) -> None:
    scene.pace = 1
    act(self, scene.gait if steps > self.x else scene.idle)
    scene.model.tint = Vec3(1, 0, self.x)
"""


def test_each_placed_scene_is_steered_by_its_own_script(studio):
    graph = IDLE, WAVE, SWAY, anim("gait", "blend_space", "wave, sway", "at=[0, 1], by=pace")
    graph += anim("body", "player", "idle, gait"), logic("pace", "var", "type=fixed, scope=actor")
    hero = node("hero", "group", "position=[9, 0, 0]"), rig("model", "body", "parent=hero, tint=[1, 1, 1]")
    studio.scene(*graph, *hero, logic("brain", "script", 'file="scripts/hero.py", node=hero'), name="hero.mir")
    studio.write({"scripts/hero.py": SCRIPT})
    placed = (node(id, "scene.instance", f'scene="hero.mir", position=[0, {y}, 0]') for id, y in (("a", 0), ("b", 9)))
    wanted = [expected(pose("Sway", 0.5), matrix((9, y, 0))) for y in (0, 9)]
    assert_same_points(corners(until(game_of(studio, *placed), 40).stage), np.vstack(wanted), slack=2e-3)
