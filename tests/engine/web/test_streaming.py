"""A web build on a host that delays, refuses, cuts and damages its packs."""

from itertools import pairwise

import pytest

from magicengine.engine.pack.package import open_package
from magicengine.engine.runtime.logic.session import Session
from support.pages import (
    TAPS,
    Visits,
    drawn,
    frames_pass,
    parts_become,
    scene_becomes,
    shown,
    snapshot_has,
    steps_pass,
    wait_until,
    walk,
)
from support.playing import BLUE, GREEN, RED, area
from support.presses import Press, held_at

# Keeps count of the GPU objects that are alive.
COUNTING = """
window.alive = new Set();
for (const kind of "Buffer Framebuffer Program Renderbuffer Sampler Shader Texture VertexArray".split(" ")) {
  const gl = WebGL2RenderingContext.prototype, create = gl["create" + kind], remove = gl["delete" + kind];
  gl["create" + kind] = function (...args) { const made = create.apply(this, args); alive.add(made); return made; };
  gl["delete" + kind] = function (made) { alive.delete(made); remove.call(this, made); };
}"""


@pytest.fixture
def visits(browser):
    with Visits(browser) as visits:
        yield visits
    assert [text for text in visits.said if not text.startswith("Failed to load resource")] == []


@pytest.fixture
def host(studio, visits):
    walk(studio, "web")
    return visits.host(studio.package())


def test_the_first_frame_needs_only_the_main_part_and_neighbours_wait_their_turn(visits, host):
    host.held.add(host.file("room"))
    page = visits.started(host.url)
    steps_pass(page)
    placeholder = shown(page)
    assert area(placeholder, RED) == 0 and placeholder[48, 80].min() > 50 and placeholder[0, 0].max() == 0
    assert page.evaluate("magicengine.stats.parts") == ["main"] and not host.times("cave")
    host.held.clear()
    parts_become(page, "main", "room", "cave")
    steps_pass(page)
    assert area(shown(page), RED) > 500 and not host.times("lake")
    assert visits.said == []


def test_what_is_left_behind_is_freed(visits, host):
    host.held.add(host.file("room"))
    (page := visits.page()).add_init_script(COUNTING)
    page.goto(f"{host.url}?manual")
    page.evaluate("magicengine.ready")
    host.held.clear()
    page.evaluate("magicengine.advance(0)")
    parts_become(page, "main", "room", "cave")
    memory = "[alive.size, magicengine.stats.gpuBytes, magicengine.stats.packBytes]"
    used = [page.evaluate(memory)]
    for colour, parts in ((GREEN, ["cave", "lake"]), (BLUE, ["lake", "peak"])):
        page.evaluate("(script) => magicengine.advance(6, script)", TAPS)
        parts_become(page, "main", *parts)
        assert area(drawn(page), colour) > 500
        used.append(page.evaluate(memory))
    # The scenes are alike, but that the first also had a placeholder of one texel, and its tables in the main part.
    objects, on_gpu, in_packs = used[0]
    assert used[1:] == [[objects - 1, on_gpu - 4, pytest.approx(in_packs, rel=0.1)]] * 2


def test_a_bad_line_delays_a_run_and_does_not_change_it(studio, visits, host):
    host.faults[host.file("main")] = ["short"]
    host.faults[host.file("cave")] = ["refuse", "cut", "flip"]
    page = visits.started(f"{host.url}?manual&seed=7")
    page.evaluate("(script) => magicengine.advance(20, script)", TAPS)
    with open_package(studio.root / "out", "out") as package:
        session = Session(package, seed=7)
        for step in range(20):
            session.step(held_at([Press(**tap) for tap in TAPS], step))
        assert session.scene == "peak"
        assert page.evaluate("[magicengine.snapshot(), magicengine.digest()]") == [session.snapshot(), session.digest()]
    waits = [later - earlier for earlier, later in pairwise(host.times("cave"))]
    assert all(wait >= least for wait, least in zip(waits, (0.24, 0.49, 0.99), strict=True))
    assert not page.is_visible("#notice")


def test_the_last_scene_stays_on_screen_and_says_why_until_the_next_arrives(visits, host):
    host.faults[host.file("cave")] = faults = ["flip"] * 100
    page = visits.started(host.url)
    page.wait_for_function("magicengine.stats.parts.includes('room')")
    wait_until(page, lambda: len(faults) <= 96)  # It asks a fourth time only once it has counted three failures.
    assert not page.is_visible("#notice")  # Nobody is waiting for it yet.
    page.keyboard.press("Space")
    page.wait_for_selector("#notice:has-text('is damaged')")
    waiting = page.evaluate("magicengine.snapshot()")
    page.add_style_tag(content="#notice { opacity: 0 }")  # It would cover so small a window.
    page.set_viewport_size({"width": 200, "height": 120})
    frames_pass(page)
    assert area(shown(page), RED) > 500 and page.evaluate("magicengine.snapshot()") == waiting
    faults.clear()
    scene_becomes(page, "cave")
    assert area(shown(page), GREEN) > 500 and page.text_content("#notice") == ""


def test_a_stalled_download_is_dropped_and_tried_again(visits, host):
    host.held.add(host.file("main"))
    (page := visits.page()).clock.install(time=0)
    page.clock.pause_at(3600)
    page.goto(f"{host.url}?manual")
    wait_until(page, lambda: host.times("main"))
    with page.expect_event("requestfailed"):
        page.clock.run_for(10_000)
    host.held.clear()
    page.clock.run_for(250)
    page.evaluate("magicengine.ready")
    assert len(host.times("main")) == 2


def test_a_damaged_main_pack_is_named_in_place_of_a_blank_page(visits, host):
    host.files[host.file("main")] = b"<html>Not found</html>"
    host.held.add(host.file("main"))
    (page := visits.page()).goto(host.url)
    assert page.inner_text("#notice") == "Loading…"
    host.held.clear()
    page.wait_for_selector(f"#notice:has-text('{host.file('main')} is not a pack')")


def bar_reaches_half(page):
    page.wait_for_function("Math.abs(document.querySelector('progress').value - 0.5) < 0.01")
    assert page.is_visible("progress")


def test_a_bar_follows_each_download_that_the_game_waits_for(visits, host):
    host.halted |= {host.file(part) for part in ("main", "room", "cave")}
    (page := visits.page()).goto(host.url)
    bar_reaches_half(page)
    host.halted.remove(host.file("main"))
    page.evaluate("magicengine.ready")
    bar_reaches_half(page)
    host.halted.remove(host.file("room"))
    page.wait_for_selector("progress", state="hidden")  # Nobody is waiting for the cave yet.
    page.keyboard.press("Space")
    page.wait_for_selector("progress")
    bar_reaches_half(page)
    host.halted.clear()
    scene_becomes(page, "cave")
    assert not page.is_visible("progress")


def test_presses_made_while_a_scene_downloads_are_dropped(visits, host):
    host.held.add(host.file("cave"))
    page = visits.started(host.url)
    parts_become(page, "main", "room")
    page.keyboard.down("Space")
    page.wait_for_selector("progress")
    page.keyboard.up("Space")
    for _ in range(2):
        page.keyboard.press("Space")
        page.mouse.click(140, 60)
        frames_pass(page, 2)
    host.held.clear()
    parts_become(page, "main", "cave", "lake")
    snapshot_has(page, scene="cave")
    page.keyboard.press("Space")  # It was let go during the wait, so this is a new press.
    scene_becomes(page, "lake")
