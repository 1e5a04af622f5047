"""Particles, in every renderer."""

import numpy as np
import pytest

from magicengine.engine.renderer.reference.particles import quads_of
from magicengine.engine.renderer.snapshot import view_of
from support.logic import logic, programs_in
from support.rendering import camera, sharp, shown
from support.rigs import clip, rig
from support.scenes import box, node
from support.sprites import BLUE, FLAT, GREEN, RED, strip

from ..logic.test_steered_animation import at_steps, game_of, until
from .test_renderer import Web, assert_alike
from .test_web_appearance import PLAY, next_frame, playing


def particles(id, attrs, budget=""):
    return node(id, "particles", attrs, budget)


MEDLEY = (
    *(camera("[0, 2, 6]", "[0, 1, 0]"), sharp("fog=0.04, background=[0.05, 0.07, 0.12]")),
    node("floor", "shape.plane", "size=[8, 3]") + box("post", "size=[0.3, 2, 0.3], position=[-2, 0, 0.5]"),
    node("sun", "light.directional", "direction=[1, -2, -1]"),
    particles("jet", "rate=40, life=[0.8, 1.2], speed=[4, 5], gravity=9, size=0.25, form=disc, position=[-2, 0, 0]"),
    particles(
        "fire",
        "rate=30, shape=disc, extent=0.6, blend=add, size=[0.9, 0.5, 0.2], color=[[1, 0.4, 0.1], [1, 0, 0, 0]], "
        "position=[2, 0.2, 0], follow=true",
    ),
    particles(
        "paper",
        "burst=20, form=square, speed=[3, 7], spread=60, drag=3, gravity=[1, -2, 0], size=0.3, size_variation=0.5, "
        "angle=[0, 360], spin=[-200, 200], tumble=[100, 400], color=[1, 1, 1], "
        "palette=[[1, 0, 0], [0, 1, 0], [0, 0, 1]]",
    ),
    particles("cards", 'burst=4, image="strip.png", frames=[3, 1], life=0.5, size=0.5, shape=box, extent=[3, 1, 9]'),
    node("gem", "group", "scale=1.5") + logic("gems", "template", "node=gem, copies=2"),
    particles(
        "glint",
        "parent=gem, burst=6, rate=20, form=star, blend=add, size=0.4, shape=sphere, direction=[1, 1, 0], speed=2, "
        "stretch=0.1",
    ),
    at_steps(
        {
            1: "burst(paper); spawn(gem, 0, 2); spawn(gem, -3, 2)",
            5: "burst_at(cards, Vec3(0, 1, 0)); fire.x = 3; jet.x = -1.5",
            9: "jet.emitting = false; burst(paper, 70); paper.x = 2",
        }
    ),
    at_steps({6: "if self.x < 0 { burst(glint); despawn(self) }"}, "node=gem").replace("cues", "own"),
)


def medley(studio):
    studio.write({"strip.png": strip(RED, GREEN, BLUE)})
    return studio.scene(*MEDLEY)


def living(game):
    return game.stage.snapshot().particles.rows


def quads(game):
    snapshot = game.stage.snapshot()
    view = view_of(snapshot.camera, 1, snapshot.bounds)
    found = quads_of(snapshot.particles.rows, game.stage.content.stored.array("looks"), view)
    return found["corner"] + (found["across"] + found["up"]) / 2, found


@pytest.mark.parametrize("target", ["tier0", "tier1", "tier3"])
def test_each_tier_draws_what_the_reference_does(studio, target):
    with shown(medley(studio), target) as scene:
        scene.stage = until(playing(studio, scene), 20).stage
        assert_alike(scene.picture(), scene.reference())
        counts = scene.counts(culling=False)
        assert (counts["particles"].draws, counts["glowing_particles"].draws) == (1, 1)


def test_the_browser_draws_the_same_particles(studio, workbench):
    with shown(medley(studio), "tier0") as scene:
        game, web = playing(studio, scene), Web(workbench, studio)
        opening = PLAY.replace('"appearance"', '"particles"') + "director.apply();"
        web.run(opening, programs=programs_in((studio.root / "out").rglob("*.pack")))
        last = None
        for steps in (1, 8, 20, 45):
            found = web.picture(f"while (stage.steps < {steps}) step(), stage.step()")
            until(game, steps - 1)
            wanted = next_frame(game, scene)
            assert_alike(found, wanted)
            assert np.abs(found - wanted).mean() < 0.4
            assert last is None or np.abs(wanted - last).mean() > 1
            last = wanted


def test_a_particle_flies_as_small_steps_of_its_physics_would_take_it(studio):
    shot = "burst=1, life=2, spread=0, speed=6, direction=[0, 3, 4], gravity=[1, -9, 0], drag=1.5, yaw=90"
    game = game_of(studio, FLAT, particles("shot", f"{shot}, position=[1, 2, 3]"), at_steps({1: "burst(shot)"}))
    position, velocity = np.array([1.0, 2, 3]), np.array([4.8, 3.6, 0])
    for _ in range(10_000):
        velocity += (np.array([1, -9, 0]) - 1.5 * velocity) / 10_000
        position += velocity / 10_000
    assert np.allclose(quads(until(game, 60))[0], [position], atol=2e-3)
    assert len(living(until(game, 119))) == 1 and len(living(until(game, 120))) == 0


def test_shapes_are_filled_evenly(studio):
    shapes = "box", "sphere", "disc", "ring"
    nodes = (
        particles(f"p{n}", f"rate=2000, speed=0, shape={shape}, extent=[2, 4, 6]") for n, shape in enumerate(shapes)
    )
    game = game_of(studio, FLAT, *nodes)
    box, sphere, disc, ring = quads(game)[0].reshape(4, 2000, 3) / (1, 2, 3)
    assert np.allclose(box.std(axis=0), 3**-0.5, atol=0.03) and abs(box).max() <= 1.001
    assert np.allclose(np.quantile(np.linalg.norm(sphere, axis=1), (1 / 8, 1)), (0.5, 1), atol=0.03)
    assert np.allclose(np.quantile(np.linalg.norm(disc, axis=1), (1 / 4, 1)), (0.5, 1), atol=0.03)
    assert np.allclose(np.linalg.norm(ring[:, ::2], axis=1), 1, atol=1e-3)
    assert abs(np.mean([box, sphere, disc, ring], axis=1)).max() < 0.06


def test_seeking_gives_what_stepping_does(studio):
    nodes = particles("warm", "rate=47, life=1.3"), particles("cold", "rate=90, life=3, prewarm=false")
    stepped, sought = game_of(studio, FLAT, *nodes), game_of(studio, FLAT, *nodes)
    assert len(living(stepped)) in (61, 62)
    sought.stage.seek(2)
    assert np.array_equal(*(np.sort(living(each), order="seed") for each in (until(stepped, 120), sought)))


def test_seeking_leaves_the_trail_of_a_bone(studio):
    guard = clip("wave", "Wave"), rig("guard", "wave"), node("hand", "part", 'parent=guard, name="Hand"')
    stepped, sought = (
        game_of(studio, FLAT, *guard, particles("trail", "rate=60, life=0.5, parent=hand")) for _ in "ab"
    )
    sought.stage.seek(0.75)
    trail = living(until(stepped, 45))
    assert np.array_equal(trail, living(sought)) and np.ptp(trail["matrix"][:, :, 3], axis=0).max() > 0.1


def test_they_stop_in_a_pause_and_outlive_their_node_unless_they_follow_it(studio):
    game = game_of(
        studio,
        *(
            FLAT,
            node("cart", "group"),
            logic("paused", "var", "type=bool"),
            logic("pause", "pause", "while=paused, except=cues"),
        ),
        *(particles("trail", "rate=60, parent=cart"), particles("halo", "rate=30, parent=cart, follow=true")),
        at_steps({1: "cart.x = 5", 10: "cart.shown = false", 20: "paused = true"}),
    )
    assert np.unique(living(until(game, 9))["matrix"][:, 0, 3], return_counts=True)[1].tolist() == [51, 9 + 30]
    assert len(living(until(game, 19))) == 50
    frozen = until(game, 21).stage.snapshot().particles
    assert until(game, 200).stage.snapshot().particles is frozen and len(frozen.rows)


def test_no_setting_of_theirs_and_no_count_reaches_the_digest(studio):
    def digest(*nodes, cue="hero.x = random()"):
        return until(game_of(studio, FLAT, box("hero"), *nodes, at_steps({3: cue})), 3).session.digest()

    assert digest() == digest(particles("rain", "rate=50"))
    few, many = particles("dust", "burst=2"), particles("dust", "burst=90, speed=7")
    assert digest(few, cue="burst(dust)") == digest(many, cue="burst(dust, 5); burst_at(dust, Vec3(1, 2, 3))")


def test_a_burst_stays_where_it_was_asked_for_though_its_copy_is_reused_at_once(studio):
    game = game_of(
        studio,
        *(FLAT, node("coin", "group", "yaw=90"), logic("coins", "template", "node=coin, copies=1")),
        particles("glint", "parent=coin, burst=2, position=[0, 0, 1]"),
        logic("world", "machine", start="spawn(coin, 3, 4); burst(glint)"),
        at_steps({2: "burst(glint); despawn(self); spawn(coin, -5, 0)", 3: "burst(glint, 1)"}, "node=coin"),
    )
    assert np.allclose(living(until(game, 3))["matrix"][:, :, 3], [(4, 4, 0), (4, 4, 0), (-4, 0, 0)], atol=1e-4)


def test_a_check_and_a_build_count_them_alike_and_other_games_ship_none(studio):
    def built(*nodes):
        result = studio.scene(FLAT, box("crate"), *nodes).build(target="web").one("build")
        (player,) = (data for path, data in studio.package().items() if path.endswith(".js"))
        return result["scenes"][0], b"draw_particles" in player, b"draw_sprites" in player

    (before, *plain), (after, *shipped) = built(), built(particles("rain", "rate=100, life=2, burst=10"))
    assert (plain, shipped) == ([False, False], [True, False])
    assert [after[key] - before[key] for key in ("tri", "draw", "tex", "mem")] == [2 * 240, 1, 0, 64 * 240]
    for limit, status in ((64 * 240, 0), (64 * 240 - 1, 1)):
        scene = studio.scene(particles("rain", "rate=100, life=2, burst=10", f"mem={limit}"))
        assert scene.check().status == scene.build().status == status


def test_a_flood_of_bursts_stays_within_what_the_budget_counted(studio):
    game = game_of(
        studio,
        *(FLAT, node("gem", "group"), logic("gems", "template", "node=gem, copies=3")),
        particles("glint", "parent=gem, burst=5, rate=10") + particles("dust", "burst=9, most=25, blend=add"),
        at_steps({1: "for i in 0..3 { spawn(gem) }"}, step=["for i in 0..20 { burst(dust, 1000); burst(dust, -7) }"]),
        at_steps({}, "node=gem", step=["burst(glint)"]).replace("cues", "own"),
    )
    passes = {each["name"]: each["tri"] for each in game.stage.content.frame_graph["passes"]}
    assert (passes["particles"], passes["glowing_particles"]) == (2 * 3 * 30, 2 * 25)
    assert np.bincount(living(until(game, 30))["adds"].astype(int)).tolist() == [90, 25]


@pytest.mark.parametrize(
    ("nodes", "statement", "said"),
    [
        ((particles("p", "size=1"),), "", "gives off nothing"),
        ((particles("p", "rate=50000, life=3"),), "", "keeps 150,000 particles alive"),
        ((particles("p", "burst=30, most=20"),), "", "its `burst` needs 30"),
        ((particles("p", "rate=1, life=[2, 1]"),), "", "[least, most]"),
        ((particles("p", "rate=1, color=[1, 1, 1, 255]"),), "", "an alpha of at most 1"),
        ((node("hud", "screen"), particles("p", "rate=1, parent=hud")), "", "stands in a `screen`"),
        ([particles(f"p{n}", f"rate=1, speed={n}") for n in range(49)], "", "over 48 kinds of particles"),
        ((particles("p", "rate=1", "tri=1"),), "", "tri"),
        ((particles("p", "rate=1"),), "burst(p)", "`p` has no `burst`"),
        ((particles("p", "burst=1"),), "p.emitting = true", "`p` has no `rate`"),
        ((particles("p", "burst=1"),), "burst(crate)", "gives off no particles"),
    ],
)
def test_a_mistake_says_what_to_write(studio, nodes, statement, said):
    found = studio.scene(box("crate"), *nodes, logic("m", "machine", step=statement)).check()
    (error,) = (each for each in found.diagnostics if each["severity"] == "error")
    assert said in error["message"] + (error.get("help") or "")
    line = (studio.root / "room.mir").read_text().splitlines()[error["line"] - 1]
    assert (statement or ": particles") in line
