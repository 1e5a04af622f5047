"""The example game, built as someone who has just cloned the repository would, and played in Python and in Chromium."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
import yaml

from magicengine.compiler.budget.charges import ENTRY_BYTES
from magicengine.compiler.web.features import player_bytes
from magicengine.engine.pack.bytecode import ONE
from magicengine.engine.pack.package import open_package
from magicengine.engine.renderer.snapshot import view_of
from magicengine.engine.runtime.game import Director
from magicengine.engine.runtime.loading import content_of
from magicengine.engine.runtime.logic.session import Session
from magicengine.engine.runtime.stage import Stage
from support.gl import require_gl
from support.pages import ENCODED, HIDE, Visits, chromium, drawn, floats
from support.pictures import ssim
from support.playing import pixels
from support.presses import Press, held_at
from support.projects import me
from support.scenes import files_under

EXAMPLE = Path(__file__).parents[1] / "examples" / "jumper"
SCRIPT = yaml.safe_load((EXAMPLE / "scripts" / "win.yaml").read_text())
WIN = [Press(press["input"], press["at"], press["hold"]) for press in SCRIPT]
SEED, WIDTH, HEIGHT = 7, 480, 270
CHARGING, RESULT = 1830, 3840  # Before the first vent of level 2, and once the result is all there.
STOPS = (30, 780, CHARGING, 3300, RESULT)
STAND_IN = {
    "index.html": b'<link rel="icon" href="data:,"><canvas></canvas><script src="wx.js"></script>',
    "wx.js": (Path(__file__).parent / "engine" / "web" / "wx.js").read_bytes(),
}
# Frames come when the test asks, so that a key goes down at an exact step. All else is as for a person.
OWN_CLOCK = """
let frame, now = 0;
window.requestAnimationFrame = (next) => void (frame = next);
window.runTo = async (stop) => {
  for (let steps; (steps = magicengine.snapshot().steps) < stop; ) {
    frame((now += (Math.min(stop - steps, 6) * 1000) / 60));
    if (magicengine.snapshot().steps === steps) await new Promise((wake) => setTimeout(wake, 10));
  }
  return magicengine.snapshot();
};
"""


def make_images(jumper, *args):
    subprocess.run([sys.executable, jumper / "make_images.py", *args], check=True)


def results(jumper, *args):
    report = json.loads(me(*args, "--strict", "--format", "json", cwd=jumper).stdout)
    assert report["diagnostics"] == []
    return report["results"]


def played(site, presses, stops):
    """The snapshot and the digest at each of these steps."""
    with open_package(site, "site") as package:
        session, states = Session(package, SEED), []
        for stop in stops:
            while session.steps < stop:
                session.step(held_at(presses, session.steps))
            states.append([session.snapshot(), session.digest()])
    return states


def advance(page, stop):
    page.evaluate(
        "([stop, script]) => magicengine.advance(stop - magicengine.snapshot().steps, script)", [stop, SCRIPT]
    )
    return page.evaluate("[magicengine.snapshot(), magicengine.digest()]")


@pytest.fixture(scope="module")
def jumper(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example") / "jumper"
    shutil.copytree(EXAMPLE, folder, ignore=shutil.ignore_patterns("assets", "build"))
    make_images(folder)
    return folder


@pytest.fixture(scope="module")
def site(jumper):
    results(jumper, "build", "--target", "web", "-o", "build/web")
    return jumper / "build" / "web"


@pytest.fixture(scope="module")
def in_python(site):
    return dict(zip(STOPS, played(site, WIN, STOPS), strict=True))


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def in_chromium(browser, site):
    """The states and the frames of one whole game, and all that it logged."""
    with Visits(browser) as visits:
        (page := visits.page()).set_viewport_size({"width": WIDTH, "height": HEIGHT})
        page.goto(f"{visits.host(files_under(site)).url}?manual&seed={SEED}")
        page.evaluate("magicengine.ready")
        states, frames = {}, {}
        for stop in STOPS:
            states[stop], frames[stop] = advance(page, stop), drawn(page)
    return states, frames, visits.said


@pytest.fixture
def visits(browser):
    with Visits(browser) as visits:
        yield visits
    assert visits.said == []


def test_the_images_are_the_same_every_time(jumper, tmp_path):
    make_images(jumper, tmp_path)
    assert files_under(tmp_path) == files_under(jumper / "assets") != {}


def test_the_scenes_are_canonical_and_keep_the_contract(jumper):
    assert me("fmt", "--check", "scenes", cwd=jumper).returncode == 0
    targets = [result["target"] for result in results(jumper, "check") if result["kind"] == "contract"]
    assert targets == ["web", "wechat-android", "tier0"]


def test_the_script_wins_in_chromium_with_nothing_on_the_console(in_chromium):
    states, _, said = in_chromium
    route = [(snapshot["scene"].removeprefix("scenes/"), snapshot.get("level")) for snapshot, _ in states.values()]
    assert route[1:] == [("play", 1), ("play", 2), ("play", 3), ("result", 3)] and route[0][0] == "title"
    assert (states[RESULT][0]["coins"], states[RESULT][0]["falls"], said) == (20, 0, [])


def test_python_goes_through_the_same_states(in_chromium, in_python):
    assert in_chromium[0] == in_python
    assert len({digest for _, digest in in_python.values()}) == len(STOPS)


@pytest.mark.parametrize("stop", [CHARGING, RESULT])
def test_python_draws_the_same_frame(jumper, site, in_chromium, tmp_path, stop):
    require_gl()
    play = "--script", "scripts/win.yaml", "--seed", SEED, "--time", stop / 60
    frame = "--backend", "gl", "--size", f"{WIDTH}x{HEIGHT}", "-o", tmp_path / "frame.png"
    assert me("render", site, *play, *frame, cwd=jumper).returncode == 0
    ours, frames = pixels(tmp_path / "frame.png"), in_chromium[1]
    assert ssim(ours, frames[stop]) >= 0.98 and ssim(ours, frames[STOPS[0]]) < 0.8


@pytest.fixture
def by_hand(visits, site):
    """The title, on a small upright screen."""
    (page := visits.page()).add_init_script(OWN_CLOCK)
    page.set_viewport_size({"width": 30, "height": 64})
    page.goto(f"{visits.host(files_under(site)).url}?seed={SEED}")
    page.evaluate("magicengine.ready")
    page.wait_for_function("`${magicengine.stats.parts}` === 'main,scenes/play'", polling=20)
    return page


def hold_space(page, at, steps):
    page.evaluate("runTo", at)
    page.keyboard.down("Space")
    page.evaluate("runTo", at + steps)
    page.keyboard.up("Space")


def test_real_keys_start_it_win_it_and_restart_it_with_no_jump(by_hand, in_python):
    for press in WIN:
        hold_space(by_hand, press.at, press.hold)
    assert by_hand.evaluate("runTo", RESULT) == in_python[RESULT][0]
    hold_space(by_hand, RESULT, 12)
    again = by_hand.evaluate("runTo", RESULT + 24)
    assert [again[key] for key in ("scene", "level", "coins", "jumps", "seconds")] == ["scenes/play", 1, 0, 0, 0]


def test_changing_tab_pauses_and_calls_a_charged_jump_off(by_hand):
    hold_space(by_hand, 2, 2)
    by_hand.evaluate("runTo", 50)
    by_hand.keyboard.down("Space")
    charging = by_hand.evaluate("runTo", 70)
    by_hand.evaluate(HIDE, True)
    by_hand.evaluate(HIDE, False)
    by_hand.keyboard.up("Space")
    assert by_hand.evaluate("runTo", 90) == charging | {"steps": 90} and charging["scene"] == "scenes/play"
    hold_space(by_hand, 90, 10)  # This one only ends the pause.
    going = by_hand.evaluate("runTo", 110)
    assert (going["jumps"], going["ticks"]) == (0, charging["ticks"] + 20)
    hold_space(by_hand, 110, 10)
    assert by_hand.evaluate("runTo", 125)["jumps"] == 1


def test_the_pause_button_stops_the_clock_and_is_no_jump(by_hand):
    hold_space(by_hand, 2, 2)
    before = by_hand.evaluate("runTo", 50)
    by_hand.mouse.click(3, 8)
    assert by_hand.evaluate("runTo", 70) == before | {"steps": 70}
    by_hand.keyboard.press("p")
    after = by_hand.evaluate("runTo", 80)
    assert (after["jumps"], after["ticks"]) == (0, before["ticks"] + 10)


def test_a_pause_in_the_air_changes_nothing_but_the_count_of_steps(site, in_python):
    presses = [press._replace(at=press.at + 100 * (press.at > 260)) for press in WIN]
    ((state, _),) = played(site, [*presses, Press("pause_key", 260, 1), Press("pause_key", 360, 1)], [880])
    assert state == in_python[780][0] | {"steps": 880}


@pytest.mark.parametrize("scene", ["title", "play"])
def test_it_states_its_goal(jumper, scene):
    assert re.search(r'text="[^"]*the noodle stall', (jumper / "scenes" / f"{scene}.mir").read_text())


def test_a_tall_phone_shows_the_hero_and_a_metre_past_where_each_jump_comes_down(site):
    with open_package(site, "site") as package:
        session, stage = Session(package, SEED, "scenes/play"), Stage(content_of(package, "scenes/play"))
        director, sights, aiming, fell = Director(stage, session), [], None, 0
        at = next(actor.address for actor in session.compiled.actors if actor.row == stage.node("hero"))
        late = played(site, WIN, [100])[0][0]["ticks"] - 100  # The title's steps.
        presses, y = [press._replace(at=press.at + late) for press in WIN[1:]], 0
        while session.scene == "scenes/play":
            before, (x, y) = y, (word / ONE for word in session.memory[at : at + 2])
            if any(session.steps == press.at + press.hold for press in presses):
                director.apply()
                seen = stage.snapshot()
                aiming = view_of(seen.camera, 9 / 21, seen.bounds).matrix, [x - 0.5, y, 0, 1]
            elif aiming and fell > 0.03 > before - y:
                sights.append(aiming[0] @ np.transpose([aiming[1], [x + 1, y, 0, 1]]))
                aiming = None
            fell = before - y
            session.step(held_at(presses, session.steps))
    assert len(sights) == len(presses)
    assert max(abs(sight[:2] / sight[3]).max() for sight in sights) < 1


def test_it_sounds_the_same_in_python_and_chromium_and_a_pause_is_silent(jumper, site, visits, tmp_path):
    script = [*SCRIPT[:2], {"input": "pause_key", "at": 240, "hold": 1}]
    (tmp_path / "script.json").write_text(json.dumps(script))
    play = "--script", tmp_path / "script.json", "--seed", SEED, "--time", 5.5, "--sound", tmp_path / "run.wav"
    frame = "--backend", "reference", "--size", "8x8", "-o", tmp_path / "frame.png"
    assert me("render", site, *play, *frame, cwd=jumper).returncode == 0
    ours = soundfile.read(tmp_path / "run.wav")[0].reshape(330, -1, 2)  # A row for each step.
    page = visits.started(f"{visits.host(files_under(site)).url}?manual&seed={SEED}")
    theirs = floats(page.evaluate(f"(script) => magicengine.record(330, script).then({ENCODED})", script))
    assert (ours.ravel() - theirs).std() < 0.01 * ours.std()
    rain, jump, paused = ours[100:135], ours[149:160], ours[300:]
    assert jump.std() > 2 * rain.std() > 0.01
    assert ours[241:250].std() > 0.001 and not paused.any()  # After its own click.


def test_its_sound_adds_under_100_kb_to_the_main_package(site):
    with open_package(site, "site") as package:
        entries = [package.get(id) for kind in ("sound", "bed", "mix") for id in package.vfs.paths(kind)]
        assert package.mounted == ("main",) and entries
        mixer = player_bytes("web", has_sound=True) - player_bytes("web")
        assert mixer + sum(entry.size + ENTRY_BYTES for entry in entries) < 100 * 1024


@pytest.mark.parametrize(
    ("instead_of", "at", "hold"), [(1284, 1284, 12), (1802, 1935, 36)], ids=["too short", "into the steam"]
)
def test_a_mistake_costs_a_fall_and_the_hero_goes_on_from_a_lamp(site, instead_of, at, hold):
    presses = [press for press in WIN if press.at < instead_of]
    presses += [Press("button", at, hold), Press("button", at + 200, 5)]
    (before, _), (after, _) = played(site, presses, (at, at + 330))
    assert (before["falls"], after["falls"], after["level"], after["jumps"]) == (0, 1, 2, before["jumps"] + 2)


def test_the_mini_game_fits_and_plays_against_the_stand_in(jumper, visits):
    built = results(jumper, "build", "--target", "wechat-android", "-o", "build/wechat")[-1]
    files = files_under(folder := jumper / "build" / "wechat")
    assert sum(len(data) for path, data in files.items() if not path.startswith("parts/")) < 2**20
    assert built["size"] < 4 * 2**20 and len(json.loads(files["game.json"])["subpackages"]) == 2
    (page := visits.page()).goto(visits.host(files | STAND_IN).url)
    page.evaluate("(query) => launch(query).then(() => magicengine.ready)", {"manual": "", "seed": str(SEED)})
    state = advance(page, 300)
    assert [state] == played(folder, WIN, [300]) and state[0]["coins"] == 1
    assert drawn(page).std() > 20 and page.evaluate("host.dialogs") == []
