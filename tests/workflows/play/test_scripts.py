import codecs
import json

import numpy as np
import pytest

from magicengine.engine.pack.package import open_package
from magicengine.engine.runtime.logic.session import Session
from support.games import WALKER
from support.gl import require_gl
from support.pages import Visits, chromium, drawn
from support.playing import BLACK, CAMERA, GREEN, RED, area, coloured, pixels
from support.scenes import link, node

TAPS = "- {input: n_right, at: 2, hold: 1}\n- {input: n_right, at: 10, hold: 4, name: second}\n"


def render(studio, *flags):
    return studio.me("render", "room.mir", "-o", "frame.png", "--size", "64x48", "--backend", "reference", *flags)


def middle(studio):
    return np.nonzero(pixels(studio.root / "frame.png")[..., 0] > 200)[1].mean()


def test_a_script_is_played_before_the_frame_is_drawn(studio):
    studio.scene(*WALKER).write({"taps.yaml": codecs.BOM_UTF16_LE + TAPS.replace("\n", "\r\n").encode("utf-16-le")})
    frame = render(studio, "--script", "taps.yaml", "--seed", "4294967295").one("frame")
    assert middle(studio) == pytest.approx(31.5, abs=0.5)
    studio.build()
    session = Session(open_package(studio.root / "out", "out"), 4294967295)
    for step in range(15):
        session.step({"n_right"} if step in (2, 10, 11, 12, 13) else ())
    assert (frame["digest"], frame["state"]) == (session.digest(), session.snapshot())
    assert render(studio, "--script", "taps.yaml").one("frame")["digest"] != frame["digest"]
    assert render(studio, "--script", "taps.yaml", "--time", "0.1").one("frame")["state"]["n_taps"] == 1
    assert middle(studio) < 28


@pytest.mark.parametrize(
    "script, code, line",
    [
        ("input: n_right", "spec/invalid", 1),
        (TAPS + "- 3", "spec/invalid", 3),
        (TAPS + "- {input: n_right, at: 1}", "spec/invalid", 3),
        (TAPS + "- {input: n_right, at: -1, hold: 1}", "spec/invalid", 3),
        (TAPS + "- {input: n_right, at: 1, hold: 0.5}", "spec/invalid", 3),
        (TAPS + "- {input: n_right, at: 1, hodl: 1}", "spec/unknown-key", 3),
        (TAPS + "- {at: 1, hold: 1}", "spec/invalid", 3),
        (TAPS + "- {input: n_right, pointer: [0, 0], at: 1, hold: 1}", "spec/invalid", 3),
        (TAPS + "- {pointer: [200, 90], at: 1, hold: 1}", "spec/invalid", 3),
        (TAPS + "- {pointer: [0, 0], finger: 4, at: 1, hold: 1}", "spec/invalid", 3),
        (TAPS + "- {axis: move, value: [.nan, 0], at: 1, hold: 1}", "spec/invalid", 3),
        (TAPS + "- {screen: [0, 90]}", "spec/invalid", 3),
        (TAPS + "- {reply: advert}", "spec/invalid", 3),
        (TAPS + "- {save: {best: fast}}", "spec/invalid", 3),
        (TAPS + "- {save: {best: 1}}", "render/unknown-input", 3),
        (TAPS + "- {input: n_rihgt, at: 1, hold: 1}", "render/unknown-input", 3),
        (TAPS + f"- {{input: n_right, at: {10**12}, hold: 1}}", "render/bad-request", None),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_bad_script_is_told_where(studio, script, code, line):
    studio.scene(*WALKER).write({"taps.yaml": script})
    assert [each["line"] for each in render(studio, "--script", "taps.yaml").found(code)] == [line]


def test_a_fault_is_named_and_no_frame_is_written(studio):
    studio.scene(*WALKER).write({"hang.json": '[{"input": "n_hang", "at": 0, "hold": 1}]'})
    said = render(studio, "--script", "hang.json")
    assert (said.status, said.faults, (studio.root / "frame.png").exists()) == (2, [("logic/endless", "n_rule")], False)


def test_a_run_is_of_what_the_logic_shows_and_stays_in_its_scene(studio):
    require_gl()
    studio.scene(CAMERA, BLACK, coloured("n_box", GREEN), name="cave.mir")
    rule = node("n_rule", "logic.machine", 'start="n_secret.shown = false", step="go(n_door)"')
    shapes = coloured("n_box", RED), coloured("n_secret", GREEN, "position=[1.5, 0, 0]")
    studio.scene(CAMERA, BLACK, *shapes, link("n_door", "cave.mir"), rule)
    run = studio.me("measure", "room.mir", "--scene", "room", "--size", "64x48", "--frames", "2", "--frame", "a.png")
    frame = pixels(studio.root / "a.png")
    assert (area(frame, RED) > 0, area(frame, GREEN), run.one("run")["tri"]) == (True, 0, 12)
    assert render(studio, "--time", "1").one("frame")["scene"] == "cave"


@pytest.mark.parametrize("command", [("render", "-o", "a.png"), ("measure",)])
def test_a_frame_is_no_larger_than_the_targets_textures(studio, command):
    require_gl()
    said = studio.scene(*WALKER).me(*command, "room.mir", "--size", "2560x1440")
    assert (said.status, said.found("render/bad-request")[0]["help"][:22]) == (2, "Use `--size 2048x1152`")


def test_a_browser_gives_the_same_digest_and_frame(studio):
    require_gl()
    script = [{"input": input, "at": at, "hold": 2} for input, at in (("n_right", 2), ("n_again", 9), ("n_right", 20))]
    studio.scene(*WALKER).write({"taps.json": json.dumps(script)})
    studio.build(target="web")
    flags = "--size", "160x120", "--script", "taps.json", "--seed", "7", "--time", "0.5"
    frame = studio.me("render", "out", "-o", "frame.png", *flags).one("frame")
    with chromium() as browser, Visits(browser) as visits:
        page = visits.started(visits.host(studio.package()).url + "?manual&seed=7")
        page.evaluate("(script) => magicengine.advance(30, script)", script)
        assert page.evaluate("[magicengine.digest(), magicengine.snapshot()]") == [frame["digest"], frame["state"]]
        assert np.abs(drawn(page).astype(int) - pixels(studio.root / "frame.png")).mean() < 0.5
    assert frame["state"]["n_taps"] == 2
