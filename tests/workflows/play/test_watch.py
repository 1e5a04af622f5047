"""`me run --watch` on a game whose logic is in scripts."""

import time
from contextlib import closing, contextmanager

import pytest

from magicengine.checkers.run import Settings
from magicengine.cli.judge import start
from magicengine.engine.rhi.device import Device
from magicengine.engine.runtime.player import Player
from magicengine.project.stamps import Stamps
from magicengine.report.diagnostic import InputError
from magicengine.workflows.play.reload import Patch, Rebuilder
from magicengine.workflows.play.requests import PlayRequest, opened
from support.logic import after, in_javascript, kept, logic, session_of
from support.pages import Visits, chromium
from support.recording import RecordingBackend
from support.scenes import box, link, node
from support.walking import solid, walker

from .test_window import logged, playing

ROOM = (
    box("pet", "position=[3, 0, 0]"),
    box("drop"),
    logic("drops", "template", "node=drop, copies=3"),
    kept(seen="int"),
    logic("rules", "script", 'file="scripts/rules.py"'),
)
FIRST = """from magicengine.script import *

turns = 0
friends: list[Actor | None] = [None] * 2

def start() -> None:
    friends[1] = spawn(scene.drop, 20, 0)

def step() -> None:
    global turns
    turns += 1
    scene.seen = turns
"""
# A field widens every record, and `pet` gets one for the first time, so the copy in `friends` is at another address.
SECOND = FIRST.replace("turns = 0", "class Tame(Actor):\n    tricks: int = 1000\n\nturns = 0").replace(
    "scene.seen = turns",
    "friend = friends[1]\n    assert friend\n    scene.seen = turns + friend.tricks + round(friend.x + scene.pet.x)",
)


@contextmanager
def watching(studio):
    time.sleep(0.03)  # A file that has only just been written counts as changed.
    path, since, run = studio.root / "room.mir", Stamps(studio.root), start(Settings())
    package, built = opened(run, path)
    with (
        closing(Rebuilder(lambda: start(Settings()), path, PlayRequest((64, 48)), run, built, since)) as rebuilder,
        Player(lambda profile: Device(RecordingBackend(), profile), package, None, (64, 48)) as player,
    ):
        rebuilder.scene = "room"
        yield rebuilder, player


def next_made(rebuilder):
    deadline = time.monotonic() + 60
    while not (made := rebuilder.take()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return made


def test_an_edited_script_is_patched_in_and_the_game_goes_on(studio, monkeypatch):
    monkeypatch.chdir(studio.root)
    studio.write({"scripts/rules.py": FIRST})
    studio.scene(*ROOM[2:], box("drop"), box("pet"), name="next.mir").scene(*ROOM, link("on", "next.mir"))
    with watching(studio) as (rebuilder, player):
        renderer = player.scene.renderer
        after(player.game.session, 5)

        studio.write({"scripts/rules.py": SECOND + "import later\n"})
        [fault] = next_made(rebuilder).findings.diagnostics
        assert (fault.file, fault.line) == ("scripts/rules.py", SECOND.count("\n") + 1)

        studio.write({"scripts/later.py": ""})
        patches = [next_made(rebuilder), next_made(rebuilder)]
        assert [patch.scene for patch in patches] == ["room", "next"]
        for patch in patches:
            player.patch(*patch)
        assert after(player.game.session, 1)["seen"] == 6 + 1000 + 20 + 3 and player.scene.renderer is renderer

        rebuilder.ask_for_a_build()
        package = next_made(rebuilder).package
        package.load_scene("next")
        assert all(package.get(entry.id).fingerprint == entry.fingerprint for _, [entry] in patches)
        player.swap(package)
        assert after(player.game.session, 1)["seen"] == 7 + 1023


def test_a_walker_its_camera_and_its_particles_go_on_through_an_edit(studio, monkeypatch):
    monkeypatch.chdir(studio.root)
    script = """from magicengine.script import *

def step() -> None:
    scene.seen = round(100 * scene.view.position.distance_to(scene.guard.position))
    if steps % 20 == 0:
        burst(scene.dust)
"""
    studio.write({"scripts/rules.py": script})
    studio.scene(
        *ROOM[3:],
        solid("floor", -8, 8, -1, 0, -6, 6) + solid("wall", -0.2, 0.2, 0, 3, -6, 2),
        walker("guard", (-4, 0, -3), start="go_to(self, Vec3(4, 0, -3))"),
        node("view", "camera") + logic("rig", "camera", "target=guard, distance=3"),
        node("dust", "particles", "parent=guard, burst=5, life=0.9"),
    )
    with watching(studio) as (rebuilder, player):
        for _ in range(50):
            player.game.step()
        before = player.game.session.snapshot()
        studio.write({"scripts/rules.py": script + "\nclass Tame(Actor):\n    tricks: int = 1\n"})
        player.patch(*next_made(rebuilder))
        player.game.step()
        assert player.game.session.snapshot()["seen"] == pytest.approx(before["seen"], abs=10)
        for _ in range(20):
            player.game.step()
        assert len(player.game.stage.snapshot().particles.rows) == 5
        assert not before["guard_arrived"] and after(player.game.session, 150)["guard_arrived"]


def test_a_script_that_moves_what_was_joined_takes_a_build(studio, monkeypatch):
    monkeypatch.chdir(studio.root)
    studio.write({"scripts/rules.py": FIRST})
    studio.scene(*ROOM[1:], box("pet", "join=true"))
    with watching(studio) as (rebuilder, _):
        studio.write({"scripts/rules.py": FIRST + "    scene.pet.x += 1\n"})
        assert not isinstance(made := next_made(rebuilder), Patch) and made.package


def test_a_served_page_takes_the_edit_and_keeps_its_state(studio):
    studio.write({"scripts/rules.py": FIRST})
    running = playing(studio.scene(*ROOM), "room.mir", "--target", "web", "--watch")
    with chromium() as browser, running, Visits(browser) as visits:
        page = visits.started(logged(studio, r"Open (http://127\.0\.0\.1:\d+/)\n")[1] + "?manual")
        page.evaluate("magicengine.advance(5)")
        studio.write({"scripts/rules.py": "def step(:\n"})
        page.wait_for_function("document.querySelector('#notice').textContent.includes('scripts/rules.py:1')")

        program = "magicengine.player.running.game.session.compiled.stored.meta.program"
        first = page.evaluate(program)
        studio.write({"scripts/rules.py": SECOND})
        page.wait_for_function(f"{program} !== {first!r}")
        page.evaluate("magicengine.advance(1)")
        assert page.evaluate("magicengine.snapshot().seen") == 6 + 1023 and not page.text_content("#notice")

        with page.expect_navigation():
            studio.scene(*ROOM, box("more"))
        page.evaluate("magicengine.ready.then(() => magicengine.advance(1))")
        assert page.evaluate("magicengine.snapshot().seen") == 1 + 1023 and not visits.said


@pytest.mark.parametrize(
    "body, code, line",
    [
        ("    scene.seen = [1, 2][n]", "logic/fault", 4),
        ("    assert n < 2", "logic/fault", 4),
        ("    scene.seen = n\n    while n == 2:\n        scene.seen += 1", "logic/endless", 5),
    ],
)
def test_a_fault_names_its_line_and_its_caller_in_both_players(studio, body, code, line):
    script = f"from magicengine.script import *\n\ndef check(n: int) -> None:\n{body}\n"
    script += "def step() -> None:\n    check(steps)\n"
    studio.write({"scripts/rules.py": script})
    session, caller = session_of(studio, *ROOM), f"called from scripts/rules.py:{script.count(chr(10))}"
    with pytest.raises(InputError) as raised:
        after(session, 3)
    [fault] = raised.value.diagnostics
    assert (fault.code, fault.file, fault.line, session.steps) == (code, "scripts/rules.py", line, 2)
    packs = list(map(str, (studio.root / "out").rglob("*.pack")))
    [other] = in_javascript("play", [{"packs": packs, "seed": 0, "presses": [], "steps": 3}])
    assert other["code"] == code and other["message"].startswith(f"scripts/rules.py:{line}: ")
    assert fault.message.endswith(caller) and other["message"].endswith(caller)
