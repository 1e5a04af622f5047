import json
from pathlib import Path

import pytest

from support.projects import write
from support.scenes import box, node

# It counts the steps for which the key is held, and ends when it is let go.
SCENE = "".join(
    (
        box("floor"),
        node("jump", "logic.input", 'keys=["space"]'),
        *(node(name, "logic.var", "type=int, scope=game") for name in ("charge", "luck", "dip")),
        node(
            "rules",
            "logic.machine",
            'start="luck = random(0, 999)", '
            'step=["if held(jump) { charge += 1 }", "dip = charge == 2 ? -1 : 0", "if released(jump) { end() }"]',
        ),
    )
)
PLAYED = {
    "package": "room.mir",
    "script": [{"input": "jump", "at": 5, "hold": 4, "name": "leap"}],
    "axis": {"seeds": 2},
    "fields": ["scene", "steps", "ended", "charge", "luck", "dip"],
    "invariants": "charge >= 0",
    "terminal": "ended",
}


@pytest.fixture
def playing(arcade):
    write(".", {"room.mir": SCENE})
    return lambda **keys: arcade.add(**PLAYED | keys)


def test_a_scene_is_built_and_played_with_each_seed(playing):
    told = playing(outcome="luck").run()
    assert (told.diagnostics, told.false()) == ([], [])
    assert sorted(path.name for path in Path().iterdir()) == ["room.mir", "specs"]


def test_shifts_move_and_lengthen_the_presses_of_a_script_file_in_a_built_package(playing):
    write(".", {"run.json": json.dumps(PLAYED["script"]).encode("utf-16")})
    arcade = playing(package="out", script="run.json", axis={"shifts": {"leap": [0, 1], "leap.hold": [0, 1]}})
    assert arcade.run("room.mir", "--target", "tier0", "-o", "out", command="build").status == 0
    plain, shifted = (arcade.run("--point", at).results[0]["snapshot"] for at in ("leap=0", "leap=20,leap.hold=3"))
    assert (plain["charge"], shifted["charge"], shifted["steps"] - plain["steps"]) == (4, 7, 23)


def test_invariants_hold_after_every_step(playing):
    told = playing(invariants="dip == 0").run("--point", "seed=0")
    assert told.results[0]["snapshot"]["dip"] == 0
    assert told.message == "game at seed=0: `dip == 0` is false, with dip = -1, after step 7"


def test_play_stops_at_the_terminal_state(playing):
    told = playing(terminal="charge == 3").run("--point", "seed=0")
    assert (told.diagnostics, told.results[0]["snapshot"]["steps"]) == ([], 8)


def test_a_misspelt_input_is_pointed_out(playing):
    told = playing(script=[{"input": "jmup", "at": 5, "hold": 4}], steps=50).run("--point", "seed=0")
    assert (told.codes, told.results[0]["snapshot"]["steps"]) == (["gate/terminal"], 50)
    assert "Did you mean `jump`?" in told.diagnostics[0]["help"]


def test_a_behaviour_that_never_ends_its_step_is_named(playing):
    write(".", {"room.mir": box("floor") + node("spin", "logic.machine", 'step="while steps >= 0 { }"')})
    told = playing().run()
    assert told.codes == ["gate/no-snapshot"]
    assert "spin" in told.message


def test_a_scene_that_does_not_build_fails_its_own_row(playing):
    write(".", {"room.mir": "node {"})
    told = playing().scoring(name="other").run()
    assert (len(told.false()), told.false("other")) == (5, [])
    assert told.codes == ["gate/no-snapshot"]
    assert "That is at room.mir:1:" in told.diagnostics[0]["help"]


def test_missing_images_are_one_short_cause_and_no_regression(playing):
    arcade = playing()
    arcade.run("--write-baseline")
    write(".", {"room.mir": SCENE + "".join(node(id, "sprite", f'image="{id}.png"') for id in "abc")})
    status, text = arcade.printed("gate")
    assert (status, text.count("FAIL"), text.count("error["), "regress" in text.lower()) == (1, 5, 1, False)
    assert "room.mir does not build: `a` cannot be used: a.png does not exist" in text
    assert "first of 3 errors, which `me build room.mir --target tier0 -o out` lists" in text
    assert len(arcade.run("room.mir", "--target", "tier0", "-o", "out", command="build").codes) == 3


@pytest.mark.parametrize(
    ("files", "cause"), [({}, "cannot read run.yaml"), ({"run.yaml": "- {input: a, at: -1, hold: 2}"}, "at least 0")]
)
def test_a_bad_script_file_fails_only_its_own_row(playing, files, cause):
    write(".", files)
    arcade = playing(script="run.yaml").scoring(name="other")
    assert arcade.run("--variant", "other").diagnostics == []
    told = arcade.run()
    assert (told.status, len(told.false()), told.false("other")) == (1, 5, [])
    assert cause in told.message


def test_a_script_gives_a_save_and_a_reply_that_a_shift_delays(playing, monkeypatch, tmp_path):
    monkeypatch.setenv("ME_SAVE_DIR", str(tmp_path / "saves"))
    rules = 'start="request(advert)", step="if succeeded(advert) { lives += 1; end() }"'
    nodes = node("lives", "logic.var", "type=int, scope=saved"), node("advert", "logic.service", "kind=advert")
    write(".", {"room.mir": "".join((box("floor"), *nodes, node("rules", "logic.machine", rules)))})
    script = [{"save": {"lives": 2}}, {"reply": "advert", "after": 5, "name": "late"}]
    keys = {"fields": ["scene", "steps", "ended", "lives"], "invariants": "lives > 0"}
    told = playing(script=script, axis={"shifts": {"late": [0, 1]}}, **keys).run("--point", "late=10")
    assert [told.results[0]["snapshot"][key] for key in ("lives", "steps")] == [3, 15]
    assert not (tmp_path / "saves").exists()
