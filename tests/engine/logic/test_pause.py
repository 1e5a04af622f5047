"""`logic.pause`, in Python and in JavaScript."""

import pytest

from magicengine.engine.pack.package import open_package
from magicengine.engine.runtime.game import Game
from support.logic import after, kept, logic, session_of
from support.presses import Press, held_at

from .test_games import HERO, KEY, played_in_javascript

FLAG, PAUSE = logic("v_paused", "var", "type=bool"), logic("p", "pause", "while=v_paused, except=m_menu")
MENU = logic("m_menu", "machine", "order=-1", step="if pressed(i_key) { v_paused = not v_paused }")
COUNT = "v_time = time; v_luck += random(0, 9); if fired(t) { v_fires += 1 }"
WORLD = (
    *(KEY, HERO, MENU, kept(v_time="fixed", v_luck="int", v_fires="int")),
    *(logic("t", "timer", "seconds=0.05, repeat=true, running=true"), logic("m_count", "machine", step=COUNT)),
)


@pytest.mark.parametrize("start", [4, 5])  # The timer fires in the step that the second interrupts.
def test_a_pause_stops_everything_and_the_game_goes_on_as_it_would_have(studio, start):
    plain = after(session_of(studio, *WORLD, FLAG, PAUSE), 20)
    game, seen = Game(open_package(studio.root / "out", "out")), []
    presses = [Press("i_key", start, 1), Press("i_key", start + 10, 1)]
    for step in range(30):
        game.step(held_at(presses, step))
        seen.append(game.session.snapshot() | {"steps": game.stage.steps})  # Animation goes by the stage's steps.
    assert seen[start - 2] != seen[start - 1] == seen[start + 9] != seen[start + 10]
    assert seen[-1] == plain and plain["v_fires"] == 6 and plain["v_y"] < 1
    (theirs,) = played_in_javascript(studio, (0, presses, 30))
    assert theirs["digests"][-1] == game.session.digest()


@pytest.mark.parametrize(
    ("nodes", "code"),
    [
        ((logic("v_paused", "var", "type=int"), PAUSE), "logic/type"),
        ((logic("v_paused", "var", "type=bool, scope=actor"), PAUSE), "logic/type"),
        ((FLAG, PAUSE, logic("q", "pause", "while=v_paused, except=m_menu")), "logic/invalid"),
    ],
)
def test_a_scene_has_one_pause_with_one_bool(studio, nodes, code):
    said = studio.scene(logic("m_menu", "machine"), *nodes).build()
    assert [fault[0] for fault in said.faults] == [code]
