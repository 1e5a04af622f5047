import numpy as np
import pytest

from magicengine.compiler.sprite_tables import sprite_figures
from magicengine.engine.runtime.stage import Stage
from magicengine.scene.fonts import default_font, line_of
from support.pictures import ssim
from support.rendering import PIPELINES, camera, loaded, shown
from support.scenes import as_png, box, node
from support.sprites import BLACK, BLUE, DARK, FLAT, GREEN, RED, WHITE, disc, medley, sprite, strip, text

HUD = node("hud", "screen")


def strongest(pixel):
    return tuple(255 * (pixel > 128))


def covered(picture):
    """Left, top, right and bottom."""
    rows, columns = np.nonzero(picture.max(axis=2) > 100)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


@pytest.mark.parametrize("target", PIPELINES)
def test_every_pipeline_agrees_with_the_reference_and_draws_the_triangles_predicted(studio, target):
    with shown(medley(studio), target) as seen:
        assert ssim(seen.picture(), seen.reference()) >= 0.98
        counts = seen.counts(culling=False)
        predicted = {each["name"]: each["tri"] for each in seen.content.frame_graph["passes"]}
        for name, quads in {"sprites": 4 + 5, "overlay": 1 + 10}.items():
            assert (counts[name].draws, counts[name].triangles, predicted[name]) == (1, 2 * quads, 2 * quads)
        figures = sprite_figures(seen.content.stored, np.ones(len(seen.content.nodes)), {})
        assert figures == {"tri": 40, "draw": 2, "mem": 0}


def test_a_scene_without_sprites_has_no_pass_for_them(studio):
    content, _ = loaded(studio.scene(box("crate")), "tier0")
    assert "draw_sprites" not in {each["op"] for each in content.frame_graph["passes"]}


def test_size_pivot_frames_and_mirroring(studio):
    studio.write({"sheet.png": as_png(np.array([[RED, RED, GREEN, GREEN], [WHITE, WHITE, RED, BLUE]], np.uint8))})
    attrs = 'image="sheet.png", frames=[2, 2], frame=3, filter=nearest, size=0.5, pivot=[0, 0]'
    with shown(studio.scene(FLAT, sprite("hero", attrs)), "tier0") as seen:
        picture = seen.picture()
        assert covered(picture) == (80, 40, 120, 60)
        assert [strongest(picture[50, x]) for x in (80, 99, 100, 119)] == [RED, RED, BLUE, BLUE]
        assert len(np.unique(picture.reshape(-1, 3), axis=0)) == 3
        seen.stage.move(seen.stage.node("hero"), np.eye(3, 4) * (-1, 1, 1, 1))
        assert np.array_equal(seen.picture(), picture[:, ::-1])


def test_depth_then_ids_decide_what_is_in_front_and_meshes_hide_sprites(studio):
    nodes = (
        sprite("a", "color=[0, 0, 1], size=[1, 2], position=[-1, 0, 0.1]"),
        sprite("b", "color=[1, 0, 0], size=[4, 1]"),
        sprite("c", "color=[0, 1, 0], size=0.5"),
        node("soot", "material.unlit", "color=[0, 0, 0]"),
        box("wall", "position=[1, -0.5, 1], material=soot"),
    )
    with shown(studio.scene(FLAT, *nodes), "tier0") as seen:
        assert [strongest(seen.picture()[60, x]) for x in (40, 64, 80, 120)] == [BLUE, RED, GREEN, BLACK]


@pytest.mark.parametrize("target", PIPELINES)
def test_the_screen_is_exact_whatever_is_done_to_the_world(studio, target):
    nodes = (
        node("air", "environment", "background=[0, 0, 0], bloom=1, fog=1, exposure=3"),
        node("corner", "screen", "anchor=top_right"),
        sprite("badge", "size=[0.5, 0.25], pivot=[1, 1], color=[1, 0.2158605, 0], position=[0, 0, 1], parent=corner"),
        sprite("under", "size=0.1, pivot=[1, 1], parent=corner"),
    )
    with shown(studio.scene(camera(), *nodes), target) as seen:
        wanted = np.zeros((120, 160, 3), int)
        wanted[:30, 100:] = 255, 128, 0
        assert np.array_equal(seen.picture(), wanted)


@pytest.mark.parametrize("target", ["tier0", "tier1", "tier3"])
def test_no_frame_bleeds_into_another_at_any_size_and_clear_texels_leave_no_halo(studio, target):
    studio.write({"strip.png": strip(RED, GREEN, BLUE, side=50), "disc.png": disc(WHITE)})
    green = 'image="strip.png", frames=[3, 1], frame=1, color=[0.7, 0.7, 0.7]'  # Too dim for tone mapping to pale.
    sizes = enumerate((0.03, 0.1, 0.23, 0.41, 1.3))
    nodes = [sprite(f"s{n}", f"{green}, size={size}, position=[{n * 0.7 - 1.71}, 0.7, 0]") for n, size in sizes]
    nodes += sprite("page", "size=[4, 1.5], pivot=[0.5, 1]"), sprite("spot", 'image="disc.png", position=[0, -0.7, 1]')
    with shown(studio.scene(FLAT, *nodes), target) as seen:
        picture = seen.picture()
        assert picture[:60, :, 1].max() > 200
        assert picture[:60, :, [0, 2]].max() < 16
        assert np.ptp(picture[60:]) <= 4


def test_a_thousand_sprites_from_many_pages_and_both_filters_are_one_draw(studio):
    random = np.random.default_rng(2)
    studio.write({f"{n}.png": disc(random.integers(0, 256, 3)) for n in range(36)})
    studio.write({f"{n}.png": disc(random.integers(0, 256, 3), 700) for n in range(1, 3)})
    studio.write({"small.yaml": "kind: target\nextends: tier0\nlimits: {texture_size: 1024}\n"})
    nodes = (
        sprite(f"s{n}", f'image="{n % 36}.png", filter={"linear" if n % 3 else "nearest"}, size=0.4, position={at}')
        for n, at in enumerate(random.uniform(-2, 2, (1000, 3)).round(3).tolist())
    )
    with shown(studio.scene(FLAT, *nodes), "small.yaml", (96, 72)) as seen:
        assert [page.format for page in seen.content.pages] == ["etc2-rgba"] * 2 + ["rgba8"]
        assert (seen.counts()["sprites"].draws, seen.counts()["sprites"].triangles) == (1, 2000)
        assert ssim(seen.picture(), seen.reference()) >= 0.98


def test_sprites_follow_the_stage(studio):
    studio.write({"strip.png": strip(RED, GREEN, BLUE)})
    nodes = node("team", "group"), sprite("hero", 'image="strip.png", frames=[3, 1], size=0.5, parent=team')
    with shown(studio.scene(FLAT, *nodes), "tier0") as seen:
        stage, team, hero = seen.stage, seen.stage.node("team"), seen.stage.node("hero")

        def row():
            picture = seen.picture()
            return [strongest(picture[60, x]) for x in (40, 80, 120)]

        assert row() == [BLACK, RED, BLACK]
        stage.paint(hero, frame=4)
        stage.paint(team, frame=2)
        stage.place(team, [-1, 0, 0])
        assert row() == [GREEN, BLACK, BLACK]
        twin = stage.spawn(hero)
        assert row() == [GREEN, GREEN, BLACK]
        stage.paint([hero, twin], frame=[0, 2])
        assert row() == [RED, BLUE, BLACK]
        stage.hide(team)
        stage.place(twin, [1, 0, -30])
        assert row() == [BLACK, BLACK, BLUE]
        stage.paint(twin, alpha=0.1)
        assert 70 < seen.picture()[60, 120, 2] < 100
        stage.despawn(twin)
        assert row() == [BLACK] * 3
        stage.hide(team, False)
        assert row() == [RED, BLACK, BLACK]


def test_quads_are_made_again_only_when_something_changes(studio):
    stage = Stage(loaded(medley(studio), "tier0")[0])
    first = stage.snapshot().quads
    stage.place(stage.node("crate"), [0, 0, 0])
    assert stage.snapshot().quads is first
    stage.variables["points"] = "12"
    assert len(stage.snapshot().quads.rows) == 21


def test_a_variable_looks_as_its_value_would_if_typed(studio):
    with shown(studio.scene(DARK, HUD, text("t", "-4.5 x\\n0", "size=0.3, parent=hud")), "tier0") as seen:
        typed = seen.picture()
    with shown(
        studio.scene(DARK, HUD, text("t", "{a}\\n{b}", 'characters="x ", size=0.3, parent=hud')), "tier0"
    ) as seen:
        assert ssim(seen.picture(), typed) < 0.9
        seen.stage.variables["a"] = "-4.5 x"
        assert abs(seen.picture() - typed).max() <= 2


@pytest.mark.parametrize("pixels", [14, 40, 200])
def test_text_is_as_freetype_draws_it_at_that_size(studio, pixels):
    from PIL import Image, ImageDraw, ImageFont

    font, large = ImageFont.load_default(8 * pixels), Image.new("L", (8 * 320, 8 * 240))
    ImageDraw.Draw(large).text((0, 8 * pixels * line_of(default_font())[0]), "Ro", 255, font, "ls")
    wanted = np.asarray(large.reduce(8), float)
    attrs = f"size={pixels / 240}, align=left, valign=top, parent=hud"
    with shown(
        studio.scene(DARK, node("hud", "screen", "anchor=top_left"), text("t", "Ro", attrs)), "tier0", (320, 240)
    ) as seen:
        picture = seen.picture()[..., 0]
    outline = np.hypot(*np.gradient(wanted)).sum()
    assert abs(picture - wanted).sum() / outline < 0.5  # How far its edges stray, in pixels.
    ours, theirs = (((each > 25) & (each < 230)).sum() for each in (picture, wanted))
    assert ours < 1.2 * theirs  # How many pixels are neither in nor out.


def test_sprites_alone_are_framed_from_the_front(studio):
    with shown(studio.scene(DARK, sprite("wide", "size=[40, 10], position=[100, 7, -3]")), "tier0") as seen:
        assert covered(seen.picture()) == (7, 42, 153, 78)
