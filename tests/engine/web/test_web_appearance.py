"""What behaviour changes must look like a scene that states the same, in every renderer."""

import numpy as np
import pytest

from magicengine.engine.pack.package import open_package
from magicengine.engine.runtime.game import Game
from support.logic import logic, programs_in
from support.rendering import camera, sharp, shown
from support.rigs import HAND, RING, arm, assert_same_points, clip, corners, expected, matrix, pose, rig, world
from support.scenes import box, mesh, node
from support.sprites import text

from ..logic.test_steered_animation import anim, assert_same_in_javascript, at_steps, game_of, until
from .test_renderer import Web, assert_alike

SET = camera("[0, 3, 7]", "[0, 0.8, 0]"), sharp(), node("floor", "shape.plane", "size=[12, 12]")
SUN = node("sun", "light.directional", "direction=[1, -2, -1], intensity=0.6, shadows=true")


def things(lamp, sign, heat, cut, first, second):
    return (
        *(*SET, SUN, node("lamp", "light.point", f"position=[0, 2, 1], shadows=true, {lamp}")),
        node("sign", "sprite", f"position=[-2.5, 2, 0], color={sign}"),
        text("word", "Hi", f"position=[2.5, 2.5, 0], size=1, color={sign}"),
        node("lava", "material.pbr", "emissive=heat, roughness=0.5")
        + heat
        + box("pool", "material=lava, position=[2, 0, 0]"),
        node("solid", "material.constant", "value=[1, 1, 1, 1]")
        + node("gone", "material.constant", "value=[1, 1, 1, 0]"),
        node("fading", "material.lerp", inputs="solid, gone, cut")
        + node("veil", "material.pbr", "color=fading, alpha=mask"),
        cut + box("ghost", "material=veil, position=[0, 0, -2], scale=1.5"),
        *(first, second),
    )


CHANGED = things(
    "intensity=1, range=3",
    "[1, 1, 1]",
    node("heat", "material.parameter"),
    node("cut", "material.parameter"),
    box("crate", "tint=[1, 1, 1], glow=[0, 0, 0]") + logic("crates", "template", "node=crate, copies=3"),
    logic("hit", "var", "type=actor")
    + at_steps(
        {
            1: "crate.glow = Vec3(0, 0, 1); spawn(crate, -2, 0).glow = Vec3(); hit = spawn(crate, 0, 0)",
            2: "lamp.color = Vec3(0, 0.5, 1); lamp.intensity *= 6; lamp.range = 8; hit.tint = Vec3(0, 1, 0)",
            3: "sign.color = Vec3(1, 0, 1); word.color = sign.color; hit.glow = Vec3(0.25, 0, 0)",
            4: "set_parameter_color(heat, Vec3(1, 0.25, 0))",
            5: "set_parameter(cut, 1)",
        }
    ),
)
STATED = things(
    "color=[0, 0.5, 1], intensity=6, range=8",
    "[1, 0, 1]",
    node("heat", "material.constant", "value=[1, 0.25, 0]"),
    node("cut", "material.constant", "value=1"),
    box("plain", "position=[-2, 0, 0]"),
    node("green", "material.pbr", "color=[0, 0.8, 0], emissive=[0.25, 0, 0]") + box("hit", "material=green"),
)
PLAY = """
    for (const name of ["animation", "appearance"]) rig.features[`system_${name}`] = await load(`systems/${name}.js`);
    rig.features.programs = (0, eval)(`(${programs})`);
    const { Playback } = await load("logic/script.js");
    const { Session } = await load("logic/session.js");
    const session = new Session(rig.get, "room", 0, new Playback([]).start, rig.features);
    const director = new (await load("logic/directing.js")).Director(stage, session);
    window.step = () => (session.step(new Map()), director.apply());
"""


def playing(studio, scene):
    return Game(open_package(studio.root / "out", "out"), load=lambda _: scene.content)


def next_frame(game, scene):
    """The renderer keeps whatever it thinks has not changed."""
    game.step()
    scene.renderer.draw(game.stage.snapshot())
    return scene.renderer.read().astype(int)


def in_browser(workbench, studio):
    web = Web(workbench, studio)
    web.run(PLAY, programs=programs_in((studio.root / "out").rglob("*.pack")))
    return web


@pytest.mark.parametrize("target", ["tier0", "tier1", "tier3"])
def test_changes_look_as_if_they_were_stated_and_record_nothing_again(studio, target, monkeypatch):
    with shown(studio.scene(*STATED), target) as scene:
        wanted, wanted_reference = scene.picture(), scene.reference()
    with shown(studio.scene(*CHANGED), target) as scene:
        game = playing(studio, scene)
        frames = [next_frame(game, scene)]
        monkeypatch.setattr(scene.device, "record", None)
        frames += [next_frame(game, scene) for _ in range(4)]
        scene.stage = game.stage
        assert np.abs(scene.reference() - wanted_reference).mean() < 0.1
    assert np.abs(frames[-1] - wanted).mean() < 0.1
    assert np.abs(np.diff(frames, axis=0)).mean(axis=(1, 2, 3)).min() > 0.5


def test_the_browser_shows_each_change(studio, workbench):
    with shown(studio.scene(*CHANGED), "tier0") as scene:
        game, web = playing(studio, scene), in_browser(workbench, studio)
        for _ in range(5):
            wanted, found = next_frame(game, scene), web.picture("step()")
            assert_alike(found, wanted)
            assert np.abs(found - wanted).mean() < 0.4


def test_copies_past_one_table_of_materials_each_keep_their_tint(studio, workbench):
    tile = box("tile", "size=[0.2, 0.2, 0.2], tint=[1, 1, 1], glow=[0, 0, 0]")
    laying = "for i in 0..600 { let t = spawn(tile, i % 30 * 0.2 - 3, i / 30 * 0.2); t.glow = Vec3(i / 570, 0, 0) }"
    nodes = *SET, SUN, tile, logic("tiles", "template", "node=tile, copies=600"), at_steps({1: laying})
    with shown(studio.scene(*nodes), "tier0") as scene:
        assert len(scene.content.frame_graph["tables"]) > 2
        frame = next_frame(playing(studio, scene), scene)
        assert_alike(in_browser(workbench, studio).picture("step()"), frame)
    reds = np.flatnonzero((frame[..., 0] > frame[..., 1] + 60).any(axis=1))
    assert 0 < len(reds) < 8  # The top row of tiles alone.


def test_a_part_is_hidden_turned_and_given_things_to_hold(studio):
    guard = clip("wave", "Wave"), anim("body", "player", "wave"), rig("guard", "body")
    parts = node("hand", "part", 'parent=guard, name="Hand"'), node("ring", "part", f"parent=guard, index={RING}")
    parts += logic("guards", "template", "node=guard, copies=1"), box("torch", "position=[5, 0, 0], size=[1, 1, 1]")
    cues = {10: "ring.shown = false; attach(torch, hand)", 20: "ring.shown = true; hand.roll = 90", 30: "despawn(self)"}
    spawning = logic("world", "machine", start="spawn(guard)")
    game = game_of(studio, *guard, *parts, spawning, at_steps(cues, "node=guard"))

    def torch(step):
        return until(game, step).stage.world_matrices([game.stage.node("torch")])[0]

    assert np.allclose(torch(15), world(pose("Wave", 0.25), HAND)[:3], atol=1e-3)
    assert_same_points(corners(game.stage, "guard"), expected(pose("Wave", 0.25))[3:], slack=2e-3)
    rolled = world(pose("Wave", 0.4), HAND) @ matrix(rotation=(0, 0, 0.5**0.5, 0.5**0.5))
    assert np.allclose(torch(24), rolled[:3], atol=1e-3)
    assert np.allclose(corners(game.stage, "ring").min(axis=0), min_corner(rolled), atol=2e-3)
    assert np.allclose(torch(30), matrix((5, 0, 0))[:3])
    for steps in (15, 24, 30):
        assert_same_in_javascript(studio, steps)


def min_corner(hand):
    return np.min([hand @ (0.25 + x, y, 0, 1) for x, y in ((0, 0), (0.5, 0), (0, 0.5))], axis=0)[:3]


def test_a_part_of_a_still_model_is_hidden_even_where_all_else_is_joined(studio):
    nodes = mesh("statue", "arm.glb", "units=cm, scale=100"), node("ring", "part", 'parent=statue, name="Ring"')
    game = game_of(studio, *nodes, node("all", "batching", "join=true"), at_steps({1: "ring.shown = false"}))
    assert_same_points(corners(game.stage), expected(pose()), slack=2e-3)
    assert_same_points(corners(until(game, 1).stage), expected(pose())[3:], slack=2e-3)


def test_no_order_of_attaching_makes_a_thing_hold_itself(studio):
    nodes = [box(f"n{n}", f"position=[{n}, 1, 0]" + f", parent=n{n - 1}" * (n % 2)) for n in range(4)]
    pick = "random() < 0.5 ? (random() < 0.5 ? n0 : n1) : (random() < 0.5 ? n2 : n3)"
    chance = [f"let a = {pick}", f"if random() < 0.6 {{ attach(a, {pick}) }} else {{ detach(a) }}"]
    game_of(studio, *nodes, logic("m", "machine", step=["for i in 0..3 {", *chance, "}"]))
    assert_same_in_javascript(studio, 300)


def test_baked_light_leaves_out_what_behaviour_changes(studio):
    def baked(*nodes):
        probes = node("probes", "light.probes", "min=[-1, 1, -1], max=[1, 2, 1], spacing=2, rays=16")
        return game_of(studio, *SET, SUN, probes, *nodes).stage.content.probes.sh[..., 0].astype(float)

    lamp, dark = node("lamp", "light.point", "position=[0, 3, 0], intensity=9"), baked(box("crate"))
    assert np.array_equal(baked(box("crate", "glow=[5, 0, 0]"), lamp, at_steps({9: "lamp.intensity = 0"})), dark)
    assert baked(box("crate"), lamp, at_steps({9: "if lamp.intensity > 9 { end() }"})).sum() > 1.2 * dark.sum()


@pytest.mark.parametrize(
    ("nodes", "statement", "said"),
    [
        ((), "crate.tint = Vec3(1, 0, 0)", "Give `crate` `tint=[1, 1, 1]`."),
        ((), "crate.color = Vec3(1, 0, 0)", "and set its `tint`"),
        ((SUN,), "sun.range = 3", "`sun` has no `range`"),
        ((node("noon", "light.directional", "intensity=100000"),), "noon.color = Vec3(1, 0, 0)", "must lie from"),
        ((node("heat", "material.parameter"),), "set_parameter(heat, 1)", "nothing that is drawn uses `heat`"),
        ((node("hand", "part", 'parent=statue, name="Hnd"'),), "", "Hand"),
        ((node("hand", "part", 'parent=crate, name="Hand"'),), "", "which is no whole model"),
        ((node("hand", "part", "parent=statue"),), "", "needs the `name` or the `index`"),
        ((node("hand", "part", 'parent=statue, name="Hand"'),), "attach(hand, crate)", "stays on that model"),
        ((node("hand", "part", 'parent=statue, name="Hand"'),), "attach(statue, hand)", "so it cannot hold it"),
    ],
)
def test_a_mistake_says_what_to_write(studio, nodes, statement, said):
    studio.write({"arm.glb": arm().glb()})
    found = studio.scene(box("crate"), mesh("statue", "arm.glb"), *nodes, logic("m", "machine", step=statement)).check()
    (error,) = (each for each in found.diagnostics if each["severity"] == "error")
    assert said in error["message"] + (error.get("help") or "") and error["line"] > 2
