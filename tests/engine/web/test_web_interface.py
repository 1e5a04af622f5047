"""An interface in Chromium, against Python."""

import json

import numpy as np
import pytest

from magicengine.engine.pack.package import open_package
from support.interface import Play, ui
from support.logic import kept, logic
from support.pages import drawn, snapshot_has, steps_pass
from support.pictures import ssim
from support.playing import pixels
from support.scenes import node
from support.sprites import DARK, disc, text

WORDS = "kind: texts\nlanguages: [en, nl]\ntexts: {hi: {en: 'Count {count}, and more words', nl: 'Tel {count}'}}"
MEDLEY = (
    DARK + kept(count="int", loud="fixed") + logic("move", "axis"),
    logic(
        "rules", "machine", step="if clicked(menu_go) { count += 1 }; menu.alpha = 0.9; menu.color = Vec3(0.1, 0, 0.3)"
    ),
    node("hud", "screen") + text("under", "Under it", "parent=hud, size=0.2"),
    node("words", "ui.texts", 'table="words.yaml"'),
    ui("menu", "column", "menu=true, padding=4, radius=6, border=2, color=[0.02, 0.05, 0.3], max_width=80"),
    ui("menu_count", "label", 'parent=menu, key="hi", size=11, shadow=[1, 0, 0]'),
    ui("menu_go", "button", 'parent=menu, text="Go", size=10', 40),
    ui("menu_loud", "slider", "parent=menu, value=loud, height=14, color=[1, 0.5, 0]"),
    ui("frame", "panel", 'image="disc.png", slice=12, slice_size=6, width=40, height=15, anchor=top_right'),
    ui("stick", "joystick", "axis=move, anchor=bottom_left"),
)
SCRIPT = [
    {"input": "menu_go", "at": 0, "hold": 2},
    {"axis": "menu_loud", "value": 0.7, "at": 1, "hold": 1},
    {"axis": "stick", "value": [1, 1], "at": 2, "hold": 3},
]


@pytest.fixture
def host(studio, visits):
    studio.write({"words.yaml": WORDS, "disc.png": disc((40, 200, 90)), "script.json": json.dumps(SCRIPT)})
    studio.scene(*MEDLEY).build(target="web").one("build")
    return visits.host(studio.package())


def test_each_screen_looks_as_in_python_and_all_give_one_digest(studio, visits, host):
    play = Play(open_package(studio.root / "out", "out"), {"screen": [9, 9]}, *SCRIPT)
    assert play.run(5)["count"] == 1
    page = visits.page()
    for width, height, backend in ((256, 144, "gl"), (192, 144, "reference"), (130, 280, "gl")):
        page.set_viewport_size({"width": width, "height": height})
        page.goto(f"{host.url}?manual")
        page.evaluate("(script) => magicengine.ready.then(() => magicengine.advance(5, script))", SCRIPT)
        size = f"{width}x{height}"
        played = "--script", "script.json", "--time", str(5 / 60)
        studio.me("render", "out", "-o", "frame.png", "--size", size, "--backend", backend, *played)
        ours, theirs = drawn(page).astype(int), pixels(studio.root / "frame.png").astype(int)
        assert ssim(ours, theirs) >= 0.98 and (abs(ours - theirs).max(axis=2) > 32).mean() < 0.004, size
        assert page.evaluate("magicengine.digest()") == play.game.session.digest()


def test_a_real_mouse_and_real_keys_click_a_button(studio, visits, host):
    page = visits.started(host.url, locale="nl-BE")
    size = list(page.viewport_size.values())
    in_dutch = Play(open_package(studio.root / "out", "out"), {"screen": size}, {"language": "nl"})
    steps_pass(page)
    page.mouse.click(*np.multiply(in_dutch.middle(40), size).tolist())
    snapshot_has(page, count=1)
    page.keyboard.press("Enter")
    snapshot_has(page, count=2)
