"""What pointers, keys and input scripts do to an interface."""

import pytest

from support.interface import PHONE, SCREENS, WIDE, Play, built, ui
from support.logic import kept, logic
from support.scenes import Studio

COUNTING = [
    "if clicked(fire) { fires += 1 }; if pressed(jump) { jumps += 1 }; if held(fire) { holds += 1 }",
    "if clicked(open) or clicked(menu_back) { paused = not paused }; if clicked(menu_more) { mores += 1 }",
    "x += axis(move).x; y += axis(move).y; turned += axis(look).x",
]
FIRE, OPEN, BACK, LOUD, STICK, WALL = range(1, 7)


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return built(
        Studio(tmp_path_factory.mktemp("controls")),
        kept(fires="int", jumps="int", holds="int", mores="int", loud="int", paused="bool"),
        kept(x="fixed", y="fixed", turned="fixed"),
        logic("jump", "input") + logic("move", "axis") + logic("look", "axis", "drag=stick"),
        logic("rules", "machine", step=COUNTING) + logic("pause", "pause", "while=paused, except=rules"),
        ui("fire", "button", "anchor=bottom_right, width=20, height=20, input=jump", FIRE),
        ui("fire_icon", "panel", "parent=fire, width=10, height=10, color=[1, 1, 1]"),
        ui("open", "button", 'anchor=top_right, text="II"', OPEN),
        ui("stick", "joystick", "anchor=bottom_left, axis=move, width=50, height=50, reach=10, only=touch", STICK),
        ui("wall", "panel", "while=paused, order=1, width=fill, height=fill", WALL),
        ui("menu", "column", "parent=wall, menu=true"),
        ui("menu_back", "button", 'parent=menu, text="Back"', BACK),
        ui("menu_loud", "slider", "parent=menu, value=loud, min=0, max=10, step=2", LOUD),
        ui("menu_more", "button", 'parent=menu, text="More"'),
    )


def press(id, at, hold=1):
    return {"input": id, "at": at, "hold": hold}


def touch(place, at, hold=2, **more):
    return {"pointer": place, "at": at, "hold": hold, **more}


def test_one_script_gives_one_digest_on_every_screen(package):
    lines = [
        *(press("fire", 0, 3), press("menu_more", 4), {"axis": "stick", "value": [3, 4], "at": 5, "hold": 5}),
        *(press("open", 10), {"axis": "menu_loud", "value": 6.4, "at": 13, "hold": 1}, press("menu_more", 15)),
    ]
    plays = [Play(package, screen, *lines) for screen in SCREENS]
    states = [play.run(20) for play in plays]
    plays[0].quads(FIRE)  # Drawing changes nothing.
    assert len({play.game.session.digest() for play in plays}) == 1
    expected = {"fires": 1, "jumps": 1, "holds": 3, "mores": 1, "loud": 6, "x": 3, "y": 4}
    assert {key: states[0][key] for key in expected} == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize("screen", SCREENS)
def test_a_button_is_its_own_touch_area(package, screen):
    still = Play(package, screen)
    left, top, _, _ = still.box(FIRE)
    inside, outside = ([(left + by) / still.size[0], (top + 1) / still.size[1]] for by in (0.2, -0.2))
    lines = touch(still.middle(FIRE), 0), touch(inside, 4), touch(outside, 8), touch(outside, 12, to=inside)
    state = Play(package, screen, *lines, touch(inside, 16, to=outside)).run(20)
    assert (state["fires"], state["jumps"]) == (2, 3)


def test_a_button_looks_hovered_and_pressed(package):
    middle = Play(package).middle(FIRE)
    play = Play(package, WIDE, {"hover": middle, "at": 1, "hold": 2}, touch(middle, 2, 1))
    assert [(play.run(1), play.quads(FIRE)["color"][0, 1])[1] for _ in range(4)] == [0, 0.25, 0.5, 0]


def test_an_interruption_is_no_click(package):
    state = Play(package, WIDE, press("fire", 0, 3), press("ui interruption", 3)).run(6)
    assert (state["jumps"], state["fires"]) == (1, 0)


def test_a_background_blocks_what_is_behind_it_and_a_control_blocks_a_drag(package):
    fire = Play(package).middle(FIRE)
    assert Play(package, WIDE, press("open", 0), touch(fire, 4)).run(8)["fires"] == 0
    assert Play(package, WIDE, touch(fire, 0, 10, to=[0.5, 0.5])).run(12)["turned"] == 0
    assert Play(package, WIDE, touch([0.6, 0.5], 0, 10, to=[0.5, 0.5])).run(12)["turned"] < 0


def test_two_thumbs_work_at_once_and_the_stick_goes_to_where_one_lands(package):
    still = Play(package, PHONE)
    start, up = [0.3, 180 / 220], [0.3, 175 / 220]
    thumb = touch(start, 0, 1), touch(up, 1, 4), touch([0.9, 180 / 220], 5, 3)
    play = Play(package, PHONE, *thumb, touch(still.middle(FIRE), 2, finger=1))
    play.run(3)
    assert play.boxes(STICK / 2)[0] == pytest.approx([20, 170, 20, 20], abs=0.03)  # Darker, as it is held.
    state = play.run(10)
    assert (state["x"], state["y"], state["fires"], state["turned"]) == pytest.approx((3, 2, 1, 0), abs=0.01)


def test_a_slider_follows_a_pointer_by_steps_and_past_its_ends(package):
    opened = Play(package, WIDE, press("open", 0))
    opened.run(3)
    x, y = opened.middle(LOUD)
    play = Play(package, WIDE, press("open", 0), touch([x + 0.02, y], 3, 1), touch([1, 0], 4, 1), touch([0, 1], 5, 1))
    assert [play.run(steps)["loud"] for steps in (4, 1, 1)] == [6, 10, 0]


def test_keys_go_round_the_menu_that_shows(package):
    keys = ["accept", "down", "right", "right", "left", "down", "accept", "down", "accept"]
    lines = [press(f"ui {key}", 3 * number) for number, key in enumerate(keys)]
    play = Play(package, WIDE, *lines[:1], press("open", 1), *lines[1:])
    states = [play.run(3) for _ in keys]
    assert [each["loud"] for each in states] == [0, 0, 2, 4, 2, 2, 2, 2, 2]
    assert [each["mores"] for each in states[-4:]] == [0, 1, 1, 1]
    assert [each["paused"] for each in states] == [True] * 8 + [False]


def test_a_stick_that_stays_tilted_repeats_unless_it_was_tilted_before_the_menu(package):
    def tilt(value, at, hold):
        return {"stick": "left", "value": value, "at": at, "hold": hold}

    play = Play(package, WIDE, tilt([0, -1], 0, 50), press("open", 1), tilt([0, -1], 60, 1), tilt([1, 0], 70, 30))
    assert [play.run(steps)["loud"] for steps in (70, 1, 20, 20)] == [0, 2, 2, 6]


def test_a_press_that_began_before_a_button_showed_does_not_click_it(package):
    assert (
        Play(package, WIDE, press("open", 0), press("menu_more", 0, 6), press("ui accept", 0, 6)).run(9)["mores"] == 0
    )


def test_a_gate_plays_a_menu_that_a_script_reads(studio):
    rules = "from magicengine.script import *\n\ndef step() -> None:\n    scene.won = scene.won or clicked(scene.go)\n"
    variant = {"package": "room.mir", "steps": 20, "script": [press("go", 3, 2) | {"name": "tap"}]}
    variant["axis"] = {"shifts": {"tap": [0, 1]}}
    variant |= {"fields": ["won", "scene", "steps", "ended"], "invariants": "steps < 9", "terminal": "won"}
    studio.write({"scripts/rules.py": rules, "specs/menu.yaml": {"kind": "gate", "variants": {"menu": variant}}})
    nodes = logic("rules", "script", 'file="scripts/rules.py"'), kept(won="bool")
    assert studio.scene(*nodes, ui("go", "button")).me("gate").status == 0
    assert studio.scene(*nodes, ui("go", "button", "while=won")).me("gate").status == 1


@pytest.fixture(scope="module")
def revisited(tmp_path_factory):
    """Its left half is `tap`, its right half drags `look`, and `again` enters it anew."""
    counting = "if pressed(tap) { taps += 1 }; if held(tap) { holds += 1 }; if released(tap) { lifts += 1 }"
    moving = "if clicked(fire) { fires += 1 }; x += axis(move).x; turned += axis(look).x"
    return built(
        Studio(tmp_path_factory.mktemp("revisited")),
        kept(taps="int", holds="int", lifts="int", fires="int", x="fixed", turned="fixed"),
        logic("tap", "input", "touch=[0, 0, 0.5, 1]") + logic("again", "input") + logic("move", "axis"),
        logic("look", "axis", "drag=stick, touch=[0.5, 0, 1, 1]"),
        logic("rules", "machine", step=[counting, moving, "if pressed(again) { restart() }"]),
        ui("fire", "button", "anchor=top_left, width=20, height=20"),
        ui("stick", "joystick", "anchor=bottom_left, axis=move, width=50, height=50, reach=10"),
    )


@pytest.mark.parametrize(
    ("lines", "counts"),
    [
        ([touch([0.3, 0.3], 1, 3)], (1, 3, 1, 0)),
        ([touch([0.05, 0.05], 1, 3)], (0, 0, 0, 1)),
        ([touch([0.05, 0.05], 1, 3, to=[0.3, 0.3])], (0, 0, 0, 0)),
        ([touch([0.3, 0.3], 1, 3, to=[0.8, 0.3])], (1, 1, 1, 0)),
        ([touch([0.3, 0.3], 1, 6), press("again", 3)], (1, 6, 1, 0)),
        ([touch([0.05, 0.05], 1, 6), press("again", 3)], (0, 0, 0, 0)),
    ],
)
def test_an_inputs_touch_is_held_only_by_fingers_that_are_not_on_the_interface(revisited, lines, counts):
    play = Play(revisited, WIDE, *lines)
    state = play.run(9)
    assert (state["taps"], state["holds"], state["lifts"], state["fires"]) == counts
    assert play.game.session.inputs["tap"].touch is None  # Or a host would hold it too.


def test_thumbs_go_on_steering_in_the_next_scene(revisited):
    resting = touch([0.1, 0.75], 0, 5), touch([0.6, 0.5], 0, 5, finger=1)
    pushing = touch([0.4, 0.75], 5, 4), touch([0.9, 0.5], 5, 4, finger=1)
    state = Play(revisited, WIDE, *resting, press("again", 2), *pushing).run(12)
    assert (state["x"], state["turned"], state["taps"]) == pytest.approx((4, 4, 0), abs=0.01)
