"""Jobs with several builders: the vault, files beside the scene, the critic, and publishing whole."""

import json
import os
import shutil
from pathlib import Path

import pytest

from magicengine.authoring.agent import receipts
from magicengine.authoring.agent.workspace import Workspace
from magicengine.authoring.generate.builders import BUILDERS
from magicengine.authoring.generate.recipes import replay
from magicengine.project.rules import CANNOT_WRITE, CHANGED
from magicengine.report.agent import PatchResult
from magicengine.report.text.agent import patch_lines
from support import vaults
from support.agents import Agent, add
from support.providers import Answer, completion, crew, edits, plan
from support.scenes import ball_glb, smooth

YARD = "scenes/yard.mir"


def example(builder):
    """The reply that its prompt shows, so that a model is shown nothing that would be refused."""
    task = BUILDERS[builder].task
    return json.JSONDecoder().raw_decode(task[task.index("{") :])[0]


LAYOUT, SPIN = example("layout")["layout"], example("behaviour")["script"]
BOX, BARE = add("den_box", "shape.box"), completion({"layout": LAYOUT | {"placements": {}}})


@pytest.fixture
def agent(studio):
    studio.write(
        {
            "specs/phone.yaml": "kind: contract\ntargets: [tier0]\ncontent: [scenes/*.mir]\neach: {tri: 900}\n",
            YARD: "node rock : shape.box { attrs: { position=[0, 0, -3] } }\n",
        }
    )
    return Agent(studio, Workspace(studio.root))


@pytest.fixture
def make(generate):
    return lambda *script, args=(): generate(*script, args=args, scene=YARD)


@pytest.fixture
def sofa(agent):
    assert vaults.add(agent.studio, {"in/sofa.glb": ball_glb(2)}, "--unit", "m", "--tag", "tree").status == 0
    shutil.rmtree(agent.studio.root / "in")


def errors(said):
    return [each["code"] for each in said.diagnostics if each["severity"] == "error"]


def own_files(agent):
    return {name: data for name, data in agent.files(receipts=False).items() if ".recipes" not in name}


def test_six_builders_make_one_job_that_replays_and_is_undone(agent, make, provider, sofa):
    assert vaults.add(agent.studio, {"in/brick.png": smooth(16)}).status == 0
    before = own_files(agent)
    said = make(
        crew(spin="behaviour", noise="sound", mill="scene", den="layout", park="grammar", paints="material"),
        edits(*example("material")["edits"], add("brick", "scene.instance", scene="vault:brick")),
        edits(
            *example("scene")["edits"],
            add("windmill_sails", "shape.box", material="brick__surface"),
            add("hearth_logs", "mesh.static", asset="vault:sofa", position=[-2, 3, 0], name="vault:sofa"),
        ),
        completion(example("layout") | {"edits": [add("den_floor", "shape.plane", material="paints_oak")]}),
        completion(example("grammar") | {"position": [-20, 0, 0]}),
        completion(example("sound")),
        completion(example("behaviour")),
    )
    assert said.status == 0, said.diagnostics
    result = said.one("generate")
    assert {part["builder"]: part["files"] for part in result["parts"]} == {
        "material": [],
        "scene": [],
        "layout": ["specs/layouts/yard_den.yaml"],
        "grammar": ["specs/grammars/yard_park.yaml", "scenes/yard.parts/park.mir"],
        "sound": [],
        "behaviour": ["scripts/yard_spin.py"],
    }
    assert [part["budget"].get("tri") for part in result["parts"]] == [None, 296, 296, 296, None, None]
    assert "tri: 296" in agent.text("specs/grammars/yard_park.yaml")
    assert (result["tokens"], result["parts"][0]["tokens"]["input"]) == ({"input": 7000, "output": 350}, 1000)
    tri = agent.query(YARD).cost["tri"]
    assert tri > 4 * 48 and result["share"] == {"nodes": round(14 / 15, 3), "tri": round(1 - 12 / tri, 3)}
    assert 'vault:sofa model {"tags":["tree"]' in provider.said(2) and "vault/files" not in provider.said(2)
    assert "vault:brick material" in provider.said(1) and "village-dusk" in provider.said(5)
    assert "`inputs` lists the ids of below* (a surface), above*" in provider.said(1, 0)
    assert "placements.*.anchor" in provider.said(3, 0) and "turn_toward(" in provider.said(6, 0)
    assert any("hearth_logs" in each["subjects"] for each in said.diagnostics if "float" in each["code"])
    checked = agent.studio.me("check")
    assert (checked.status, checked.found("ai/edited")) == (0, [])

    made = own_files(agent)
    undone = agent.studio.me("generate", "--undo", result["patch"])
    assert (undone.status, own_files(agent)) == (0, before), undone.diagnostics
    assert [each["undoes"].removeprefix(result["patch"]) for each in undone.results] == ["", ".3", ".2", ".1"]
    assert agent.studio.me("generate", "--no-ai", "--scene", YARD).status == 0 and own_files(agent) == made


@pytest.mark.parametrize(
    ("builder", "code", "answer"),
    [
        ("layout", "ai/bad-reply", edits(BOX)),
        ("layout", "patch/not-granted", completion({"layout": LAYOUT | {"waivers": [], "placements": {}}})),
        ("grammar", "agent/outside", completion({"grammar": "../town.yaml"})),
        ("grammar", "agent/outside", completion({"grammar": {"start": {"entry": {"id": "a", "scene": "../a.mir"}}}})),
        ("behaviour", "ai/bad-reply", edits(add("score", "logic.var", type="int"), script=SPIN)),
        ("behaviour", "logic/unknown-name", edits(add("run", "logic.script", node="rock"), script="import os\n")),
        ("behaviour", "generate/outside-part", edits(add("ask", "logic.service", kind="request"))),
        ("material", "generate/outside-part", edits(add("a", "scene.instance", scene="other.mir"))),
        ("sound", "generate/outside-part", edits(BOX)),
        ("scene", "vault/no-entry", edits(add("a", "mesh.static", asset="vault:sofa"))),
    ],
)
def test_each_builder_is_held_to_the_rules(agent, make, builder, code, answer):
    before = agent.files()
    said = make(crew(den=builder), answer, args=("--rounds", "1"))
    assert (errors(said), agent.files()) == ([code, "generate/gave-up"], before)


def test_a_plan_is_told_of_a_wrong_builder_a_wrong_weight_and_a_file_in_the_way(agent, make, provider):
    agent.studio.write({"scripts/yard_spin.py": "# Mine.\n"})
    heavy = completion({"parts": [{"name": "noise", "builder": "sound", "purpose": "", "weight": 5}]})
    assert make(crew(den="layuot"), heavy, crew(spin="behaviour"), plan(den=1), edits(BOX)).status == 0
    assert "`layout`" in provider.said(1) and "must be 0" in provider.said(2) and "which exists" in provider.said(3)


def furnished(last=None):
    layout = LAYOUT | {
        "placements": {"sofa": LAYOUT["placements"]["sofa"] | {"asset": "ball.glb", "position": [2, 1, 1.5]}}
    }
    return crew(nook="layout", den="scene"), completion({"layout": layout}), last or edits(BOX)


@pytest.fixture
def ball(agent):
    agent.studio.write({"ball.glb": ball_glb(2)})


def test_a_job_is_checked_again_when_what_it_read_has_changed(agent, make, ball):
    after = {}

    def meanwhile():
        agent.studio.write({"ball.glb": ball_glb(12)})
        after.update(agent.files())
        return edits(BOX)

    said = make(*furnished(meanwhile))
    assert "budget/over" in errors(said) and agent.files() == after


def test_a_job_whose_last_write_fails_is_undone(agent, make, ball, monkeypatch):
    before, land, written = agent.files(receipts=False), receipts._land, []

    def on_a_full_disk(root, path, name, *more):
        if name == YARD:
            written.extend(each for each in own_files(agent).keys() - before.keys() if "lock" not in each)
            raise CANNOT_WRITE.error(None, "the disk is full")
        land(root, path, name, *more)

    monkeypatch.setattr(receipts, "_land", on_a_full_disk)
    spin = edits(add("run", "logic.script", node="rock"), script=SPIN)
    assert errors(make(crew(nook="layout", spin="behaviour"), furnished()[1], spin)) == [CANNOT_WRITE.code]
    assert sorted(written) == ["scripts/yard_spin.py", "specs/layouts/yard_nook.yaml"]
    assert agent.files(receipts=False) == before


class Killed(BaseException):
    """Nothing handles it, so the files are left as a kill leaves them."""


def test_a_job_that_is_killed_at_any_write_is_finished_by_a_replay(agent, make, sofa, monkeypatch, tmp_path_factory):
    root, rename, moments = agent.studio.root, os.replace, []

    def copying(source, target):
        if Path(target).is_relative_to(root) and ".magicengine" not in Path(target).parts:
            moments.append(shutil.copytree(root, tmp_path_factory.mktemp("killed") / "project"))
        rename(source, target)

    with monkeypatch.context() as patched:
        patched.setattr(os, "replace", copying)
        spin = edits(add("run", "logic.script", node="rock"), script=SPIN)
        seat = edits(add("den_seat", "mesh.static", asset="vault:sofa"))
        assert make(crew(nook="layout", den="scene", spin="behaviour"), BARE, seat, spin).status == 0
    whole = own_files(agent)
    assert len(moments) == 6  # Before the recipe, the layout, the copy's two files, the script and the scene.
    for moment in moments[1:]:
        assert "den_seat" not in (moment / YARD).read_text()
        assert replay(Workspace(moment), None).ok
        assert {name: (moment / name).read_bytes() for name in whole if (moment / name).exists()} == whole


def test_a_job_that_is_killed_before_its_verdict_leaves_nothing_to_replay(agent, make, monkeypatch):
    def killed(*_):
        raise Killed

    before = agent.files()
    monkeypatch.setattr("magicengine.authoring.generate.generate.refuse_worse", killed)
    with pytest.raises(Killed):
        make(plan(den=1), edits(BOX))
    assert agent.files() == before


def test_a_file_that_is_saved_while_the_job_is_judged_is_not_replaced(agent, make, monkeypatch):
    mine = {"scripts/yard_spin.py": "# Mine.\n"}
    monkeypatch.setattr("magicengine.authoring.generate.generate.refuse_worse", lambda *_: agent.studio.write(mine))
    said = make(crew(spin="behaviour"), edits(add("run", "logic.script", node="rock"), script=SPIN))
    assert (errors(said), agent.text("scripts/yard_spin.py")) == ([CHANGED.code], "# Mine.\n")


def test_a_missing_script_is_judged_before_it_is_restored(agent, make):
    script, path = SPIN.replace("self.yaw", "scene.rock.yaw").replace("dt\n", "dt, scene\n", 1), "scripts/yard_spin.py"
    run = add("run", "logic.script", node="den_box")
    assert make(crew(den="scene", spin="behaviour"), edits(BOX), edits(run, script=script)).status == 0
    scene = (agent.studio.root / YARD).read_bytes()
    (agent.studio.root / path).unlink()
    agent.studio.write({YARD: scene.replace(b"node rock", b"node stone")})
    before = agent.files()
    assert (errors(agent.studio.me("generate", "--no-ai")), agent.files()) == (["logic/unknown-name"], before)
    agent.studio.write({YARD: scene})
    assert agent.studio.me("generate", "--no-ai").one("replay")["files"] == [path]
    assert (agent.text(path), agent.files()[YARD]) == (script, scene)


def test_an_edited_file_is_kept_by_an_undo_and_a_replay_and_drift_sees_another(agent, make, provider, ball):
    name = "specs/layouts/yard_nook.yaml"
    id, text = make(*furnished()).one("generate")["patch"], agent.text(name)
    agent.studio.write({name: text + "# Mine.\n"})
    before = agent.files()
    assert errors(agent.studio.me("generate", "--undo", id)) == ["patch/stale"]
    assert agent.studio.me("generate", "--no-ai").status == 0 and agent.files() == before
    (agent.studio.root / name).unlink()
    assert agent.studio.me("generate", "--no-ai").one("replay")["files"] == [name] and agent.text(name) == text

    provider.script += [furnished()[0], completion({"layout": LAYOUT}), edits(BOX)]
    (drift,) = agent.studio.me("drift").diagnostics
    assert drift["message"] == "the layout builder would now write another layout"


def test_an_undo_keeps_a_copy_that_a_file_names_with_escapes(agent, make):
    assert vaults.add(agent.studio, {"in/沙发.glb": ball_glb(2)}, "--unit", "m").status == 0
    id = make(plan(den=1), edits(add("seat", "mesh.static", asset="vault:沙发"))).one("generate")["patch"]
    layout = {"kind": "layout", **LAYOUT, "placements": {"sofa": LAYOUT["placements"]["sofa"].copy()}}
    layout["placements"]["sofa"]["asset"] = "assets/vault/沙发.glb"
    agent.studio.write({"drafts/den.json": json.dumps(layout)})
    assert agent.studio.me("generate", "--undo", id).status == 0 and "assets/vault/沙发.glb" in agent.files()


def test_the_terminal_shows_only_the_start_of_a_long_diff():
    def printed(status):
        return list(patch_lines(PatchResult("grow", YARD, status, diff="---\n+++\n" + "+node\n" * 1500)))

    assert (len(printed("applied")), len(printed("would-apply"))) == (62, 1501)
    assert printed("applied")[-1][0].text.startswith("and 1,440 more lines")


def test_tokens_are_not_summed_unless_every_reply_has_a_count(make):
    uncounted = Answer(edits(BOX).body | {"usage": None})
    assert make(plan(den=1), uncounted).one("generate")["tokens"] is None


def test_a_recipe_with_every_key_gives_the_same_bytes_for_ever(studio):
    kept = Path(__file__).with_name("version_1") / "mill"
    shutil.copytree(kept / "mill.recipes", studio.root / "mill.recipes")
    studio.write({"assets/vault/sofa.glb": ball_glb(2)})
    assert studio.me("generate", "--no-ai", "--scene", "mill.mir").status == 0  # There is no vault.
    for made, sample in (("mill.mir", "mill.mir"), ("scripts/mill_spin.py", "mill_spin.txt")):
        assert (studio.root / made).read_text() == (kept / sample).read_text()


@pytest.fixture
def styled(agent):
    """The camera sees a green field, and a board on it that is built."""
    field = """
        node eye : camera { attrs: { position=[0, 1, 3] } }
        node green : material.unlit { attrs: { color=[0.03, 0.35, 0.03] } }
        node field : shape.box { attrs: { size=[40, 40, 1], position=[0, -20, -3], material=green } }
    """
    style = 'kind: style\npalette: {"#30a030": 1}\noff_palette: [0, 0.05]\nscenes: scenes/*.mir\n'
    agent.studio.write({YARD: field, "specs/meadow.yaml": style})


def paint(color):
    return edits(add("paint", "material.unlit", color=color))


BOARD = edits(add("den_board", "shape.box", size=[3, 2, 0.1], material="paint"))


def test_the_critic_sends_its_differences_to_the_builder_and_the_revision_is_stored(agent, make, provider, styled):
    said = make(crew(paints="material", den="scene"), paint([1, 0, 1]), BOARD, paint([0.03, 0.35, 0.03]))
    result = said.one("generate")
    assert (said.status, said.found("style/differs"), result["requests"]) == (0, [], 4)
    assert result["scores"][0] < 0.5 < result["scores"][1] and "#30a030 [0.03, 0.352, 0.03]" in provider.said(1)
    assert "style/differs" in provider.said(3) and "`den_board`" in provider.said(3)
    assert "[1, 0, 1]" not in agent.text(YARD) and not agent.studio.me("check").found("ai/edited")


def test_a_style_that_is_named_holds_though_it_covers_no_scene(agent, make, provider, styled):
    agent.studio.write({"specs/meadow.yaml": agent.text("specs/meadow.yaml").replace("scenes: scenes/*.mir\n", "")})
    assert make(args=("--style", "medow")).status == 2 and not provider.asked
    script = crew(paints="material", den="scene"), paint([1, 0, 1]), BOARD
    assert errors(make(*script, args=("--style", "meadow", "--revisions", "0"))) == [
        "style/differs",
        "generate/gave-up",
    ]


def test_revisions_are_bounded_and_the_style_then_refuses(agent, make, provider, styled):
    before, board = agent.files(), edits(add("den_board", "shape.box", size=[3, 2, 0.1]))
    said = make(plan(den=1), board, completion("No."), args=("--revisions", "1", "--rounds", "1"))
    assert (errors(said), len(provider.asked), agent.files()) == (["style/differs", "generate/gave-up"], 3, before)


def test_the_critic_looks_again_at_a_style_that_changed_meanwhile(agent, make, styled):
    def meanwhile():
        agent.studio.write({"specs/meadow.yaml": agent.text("specs/meadow.yaml").replace("#30a030", "#3030a0")})
        agent.studio.write({YARD: agent.text(YARD).replace("[0.03, 0.35, 0.03]", "[0.03, 0.03, 0.35]")})
        return BOARD

    said = make(crew(paints="material", den="scene"), paint([0.03, 0.35, 0.03]), meanwhile, args=("--revisions", "0"))
    assert errors(said) == ["style/differs", "generate/gave-up"]
