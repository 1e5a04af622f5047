"""Where the nodes of an interface come to stand."""

import numpy as np
import pytest
from PIL import Image

from support.interface import PHONE, PHONE_TURNED, SCREENS, TABLET, WIDE, Play, built, ui
from support.logic import logic
from support.scenes import as_png, node
from support.sprites import BLUE, GREEN, RED, strip


def near(*box):
    return pytest.approx(box, abs=0.03)


def test_roots_keep_to_their_anchors_inside_the_safe_area(studio):
    package = built(
        studio,
        ui("a", "panel", "anchor=top_left, width=20, height=10, margin=[2, 3]", 1),
        ui("b", "panel", "anchor=bottom_right, width=50%, height=10, offset=[-1, 4]", 2),
        ui("c", "panel", "safe=false, width=fill, height=fill", 3),
        ui("d", "panel", "parent=c, width=fill, height=fill", 4),
        ui("e", "panel", "only=touch, width=1, height=1", 5),
        ui("f", "panel", "only=desktop, width=1, height=1", 6),
    )
    tablet, phone, turned = (Play(package, screen) for screen in (TABLET, PHONE, PHONE_TURNED))
    assert (tablet.box(1), phone.box(1), turned.box(1)) == (
        near(2, 3, 20, 10),
        near(2, 15, 20, 10),
        near(14, 3, 20, 10),
    )
    assert (tablet.box(2), phone.box(2)) == (near(65.67, 86, 66.67, 10), near(49, 198, 50, 10))
    assert (phone.box(3), phone.box(4)) == (near(0, 0, 100, 220), near(0, 12, 100, 200))
    assert [len(each.quads(tag)) for each in (tablet, phone) for tag in (5, 6)] == [0, 1, 1, 0]


def test_rows_and_columns_share_out_their_room(studio):
    package = built(
        studio,
        ui("row", "row", "anchor=top_left, width=100, height=20, padding=2, gap=3, align=end"),
        ui("row_z", "panel", "parent=row, order=-1, width=10, height=5", 1),
        ui("row_a", "panel", "parent=row, width=fill, max_width=15, height=fill", 2),
        ui("row_b", "panel", "parent=row, width=fill, height=5", 3),
        ui("row_c", "panel", "parent=row, width=25%, height=5", 4),
        ui("column", "column", "anchor=bottom_left, height=40, justify=apart, align=stretch", 5),
        ui("column_a", "panel", "parent=column, width=30, height=5", 6),
        ui("column_b", "panel", "parent=column, height=5", 7),
    )
    play = Play(package)
    assert [play.box(tag) for tag in (1, 2, 3, 4)] == [
        near(2, 13, 10, 5),
        near(15, 2, 15, 16),
        near(33, 13, 38, 5),
        near(74, 13, 24, 5),
    ]
    assert [play.box(tag) for tag in (5, 6, 7)] == [near(0, 60, 30, 40), near(0, 60, 30, 5), near(0, 95, 30, 5)]


def test_what_is_hidden_takes_no_room_and_behaviour_moves_only_the_node(studio):
    steps = "if steps == 1 { gone = true }", "if steps == 2 { b.scale = 2; b.x = 5; b.y = 1; list.alpha = 0.5 }"
    play = Play(
        built(
            studio,
            logic("gone", "var", "type=bool"),
            logic("rules", "machine", step=[*steps, "hud.shown = steps != 3"]),
            node("hud", "group"),
            ui("list", "column", "parent=hud, anchor=top_left, gap=1"),
            ui("a", "panel", "parent=list, unless=gone, width=10, height=10", 1),
            ui("b", "panel", "parent=list, width=10, height=10", 2),
            ui("c", "panel", "parent=list, while=gone, width=10, height=10", 3),
        )
    )
    assert (play.box(2), len(play.quads(3))) == (near(0, 11, 10, 10), 0)
    play.run(1)
    assert (len(play.quads(1)), play.box(2)) == (0, near(0, 0, 10, 10))
    play.run(1)
    assert (play.box(2), play.box(3)) == (near(0, -6, 20, 20), near(0, 11, 10, 10))
    assert play.quads(3)["color"][0, 3] == 0.5
    play.run(1)
    assert len(play.quads(2)) == 0


def test_text_wraps_and_what_still_does_not_fit_is_scaled_down(studio):
    words = "mmmm " * 8
    package = built(
        studio,
        ui("a", "label", f'text="{words}"', 1),
        ui("b", "label", 'text="mm\\n\\nmm-mm mm\xa0mm", max_width=1', 2),
        ui("c", "button", 'text="mmmmmmmm", width=10', 3),
        ui("tall", "column", "", 4),
        ui("tall_a", "panel", "parent=tall, width=40, height=200", 5),
    )
    wide, phone = Play(package, WIDE), Play(package, PHONE)
    assert (wide.lines(1), phone.lines(1), wide.lines(2)) == ([32], [20, 12], [2, 3, 2, 4])
    assert wide.box(3)[2] > 30
    assert (wide.box(5), phone.box(5)) == (near(78.89, 0, 20, 100), near(30, 12, 40, 200))


def test_images_keep_their_proportions_and_slices_their_edges(studio):
    studio.write({"strip.png": strip(RED, GREEN, BLUE), "frame.png": as_png(np.full((12, 12, 3), 255, np.uint8))})
    play = Play(
        built(
            studio,
            ui("a", "image", 'image="strip.png"', 1),
            ui("b", "image", 'image="strip.png", width=60', 2),
            ui("c", "image", 'image="strip.png", frames=[3, 1], height=7', 3),
            ui("d", "panel", 'image="frame.png", slice=4, slice_size=2, width=30, height=10, anchor=top_left', 4),
            logic("rules", "machine", step="c.frame += 1"),
        )
    )
    assert [play.box(tag)[2:] for tag in (1, 2, 3)] == [near(30, 10), near(60, 20), near(7, 7)]
    assert play.boxes(4)[[0, 4, 8]].tolist() == [near(0, 0, 2, 2), near(2, 2, 26, 6), near(28, 8, 2, 2)]
    frames = [(play.run(1), tuple(play.quads(3)["rect"][0]))[1] for _ in range(4)]
    assert (len(set(frames)), frames[3]) == (3, frames[0])


@pytest.mark.parametrize("seed", range(3))
def test_any_tree_stays_on_any_screen_and_no_siblings_in_a_line_overlap(studio, seed):
    random, nodes, parents, ops = np.random.default_rng(seed), [], {}, {}
    for tag in range(1, 40):
        parent = parents[tag] = int(random.choice([each for each in ops if ops[each] != "button"] or [0]))
        op = ops[tag] = random.choice(["panel", "row", "column", "button"]) if parent else "column"
        sizes = [f"{key}={random.choice(['fill', '40%', 5, 30, 120])}" for key in ("width", "height")]
        attrs = [each for each in (*sizes, "margin=1", "padding=1") if random.random() < 0.4]
        attrs += [f'text="{"word " * random.integers(1, 9)}"'] if op == "button" else []
        attrs += [f"align={random.choice(['start', 'stretch', 'end'])}"] if op in ("row", "column") else []
        nodes.append(ui(f"n{tag:02}", op, ", ".join([*attrs, f"parent=n{parent:02}"] if parent else attrs), tag))
    package = built(studio, *nodes)
    for screen in SCREENS:
        play = Play(package, screen)
        boxes = {0: np.array([0, 0, *play.size])} | {tag: box for tag in ops for box in play.boxes(tag)}
        assert len(boxes) > 20
        for tag in boxes.keys() - {0}:
            own, outer = boxes[tag], boxes.get(parents[tag])
            if outer is None:  # Its parent has no room, and so is not drawn.
                assert own[2:].min() < 0.1, tag
                continue
            assert (own[:2] > outer[:2] - 0.1).all() and (own[:2] + own[2:] < outer[:2] + outer[2:] + 0.1).all(), tag
            if (axis := {"row": 0, "column": 1}.get(ops.get(parents[tag]))) is not None:
                later = (boxes[each] for each in boxes if each > tag and parents[each] == parents[tag])
                assert all(own[axis] + own[axis + 2] < each[axis] + 0.1 for each in later), tag


def test_a_placed_scene_brings_its_interface_and_its_own_variables(studio):
    hud = logic("n", "var", "type=int, value=42"), ui("count", "label", 'text="{n}"', 1)
    studio.scene(*hud, name="hud.mir")
    play = Play(built(studio, node("hud", "scene.instance", 'scene="hud.mir"'), ui("like", "label", 'text="42"', 2)))
    assert play.glyphs(1) == play.glyphs(2) != []


def test_behaviour_changes_colours(studio):
    package = built(
        studio,
        logic(
            "rules",
            "machine",
            step="if released(go) { words.color = Vec3(9.0 / 64, 0, 0); health.color = words.color }",
        ),
        logic("left", "var", "type=int, value=1") + ui("go", "button") + ui("words", "label", 'text="a"', 1),
        ui("health", "bar", "value=left, max=4, color=[0.125, 0, 0]", 2),
    )
    play = Play(package, WIDE, {"input": "go", "at": 0, "hold": 1})
    assert (len(play.quads(1)), play.box(2)[2:], play.box(8)[2:]) == (1, near(30, 3), near(7.5, 3))
    play.run(2)
    assert [len(play.quads(tag)) for tag in (1, 2, 8, 9)] == [0, 1, 0, 2]


def test_a_style_places_nodes_and_a_labels_color_is_its_texts(studio):
    def red(tag):
        return f"[{tag / 64}, 0, 0]"

    package = built(
        studio,
        node("corner", "ui.style", f"anchor=top_left, offset=[3, -4], order=1, color={red(1)}, background={red(2)}"),
        node("gold", "ui.style", f"color={red(3)}, text_color={red(4)}"),
        ui("a", "label", 'style=corner, text="a"') + ui("b", "label", 'style=gold, text="b"'),
        ui("c", "label", f'style=gold, text="c", color={red(5)}'),
    )
    play = Play(package)
    assert [len(play.glyphs(tag)) for tag in range(1, 6)] == [1, 0, 0, 1, 1]
    assert (play.box(2)[:2], len(play.quads(3))) == (near(3, 4), 0)
    drawn = play.game.stage.snapshot().quads.on_screen()["color"][:, 0] * 64
    assert drawn.tolist() == pytest.approx([4, 5, 2, 1])


@pytest.mark.parametrize(
    ("script", "shape"),
    [
        ("[{screen: [390, 844]}]", (30, 64)),
        ("[{screen: [390, 844]}, {screen: [800, 200], at: 2}]", (96, 24)),
        ("[{screen: [1501, 1000]}]", (96, 64)),
    ],
)
def test_a_frame_has_the_shape_of_its_scripts_screen(studio, script, shape):
    studio.write({"screen.yaml": script})
    studio.scene(ui("corner", "panel", "anchor=top_right, width=20, height=20, color=[1, 0, 0]"))
    options = "--size", "96x64", "--backend", "reference", "--script", "screen.yaml"
    assert studio.me("render", "room.mir", "-o", "frame.png", *options).status == 0
    frame = Image.open(studio.root / "frame.png").convert("RGB")
    assert (frame.size, frame.getpixel((shape[0] - 2, 1))) == (shape, (255, 0, 0))
