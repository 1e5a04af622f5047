import json
import re
import shutil
from pathlib import Path

import pytest

from magicengine.authoring.generate import prompts
from magicengine.report.agent import DriftResult, GeneratedPart, GenerateResult, ReplayResult, Tokens
from magicengine.report.mir import KeyChange, NodeChange
from magicengine.report.text.agent import drift_lines, generate_lines, replay_lines
from magicengine.report.text.spans import plain
from support.agents import ROOM, add, put
from support.providers import MODEL, completion, edits, plan

PAINT = add("den_paint", "material.pbr", color=[0.5, 0.25, 1e-7], roughness="0.5")
BOX = add("den_box", "shape.box", material="den_paint", name="Café 🫖\u2028", ms="0.1 ms", position=[1.0, 0, 0.1])
SCRIPT = (plan(den=1), edits(PAINT, BOX))


@pytest.fixture
def recipe(agent, generate, provider):
    said = generate(*SCRIPT, args=("--seed", "7", "--under", "hall"))
    assert said.status == 0, said.diagnostics
    provider.asked.clear()
    agent.workspace.grants = ["budget"]  # To remove parts, which have budgets.
    return agent.studio.root / said.one("generate")["recipe"]


def found(said):
    return [each["code"] for each in said.diagnostics if each["code"].startswith(("ai/", "spec/"))]


def replace_in(path, old, new):
    text = path.read_text("utf-8")
    assert re.search(old, text)
    path.write_text(re.sub(old, new, text), "utf-8")


def test_a_node_records_its_request_and_builds_offline(agent, recipe, provider):
    stored = json.loads(recipe.read_bytes())["exchanges"][1]
    assert agent.query(ids=["den_box"]).nodes[0].fields["provenance"] == {
        "by": "agent:builder",
        "seed": 7,
        "model": MODEL,
        "recipe": f"room.recipes/{recipe.name}",
        "request": stored["request_hash"],
    }
    built = agent.studio.build(path=ROOM)
    assert (built.status, found(built), provider.asked) == (0, [], [])
    recipe.unlink()
    assert found(agent.studio.build(path=ROOM)) == ["ai/no-recipe"]


@pytest.mark.parametrize(
    ("code", "in_recipe", "old", "new"),
    [
        ("ai/damaged-recipe", True, "Plan this", "Plan that"),
        ("ai/damaged-recipe", True, '"seed": 7', '"seed": 8'),
        ("ai/damaged-recipe", True, "0.25", "0.75"),
        ("spec/newer-version", True, '"version": 1', '"version": 2'),
        ("spec/syntax", True, r"\]\n}\n", ""),
        ("ai/mismatch", False, "seed=7", "seed=8"),
        ("ai/mismatch", False, "2026-03-01", "2026-04-01"),
        ("ai/mismatch", False, "sha256:", "sha256:0"),
        ("ai/mismatch", False, r' *request="[^"]*",?\n', ""),
        ("ai/no-recipe", False, r"room\.recipes/\w+\.json", "../specs/phone.yaml"),
    ],
)
def test_the_lock_is_verified(agent, recipe, code, in_recipe, old, new):
    replace_in(recipe if in_recipe else agent.studio.root / ROOM, old, new)
    said = agent.studio.me("check")
    assert said.status and set(found(said)) == {code}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_how_a_recipe_is_saved_does_not_count(agent, recipe, encoding):
    recipe.write_text(json.dumps(json.loads(recipe.read_bytes()), indent=8, sort_keys=True), encoding, newline="\r\n")
    assert found(agent.studio.me("check")) == []


def test_an_edit_is_noted_and_fails_nothing_and_survives_a_replay(agent, recipe):
    assert agent.edit(put("den_box", yaw=30), {"set": "den", "comment": "Mine."}).ok
    said, before = agent.studio.me("check", "--strict"), agent.files()
    assert (said.status, [each["subjects"] for each in said.found("ai/edited")]) == (0, [["den_box"]])
    assert agent.studio.me("generate", "--no-ai").one("replay")["edited"] == ["den_box"]
    assert agent.files() == before


@pytest.mark.parametrize("gone", [["den_box"], ["den", "den_box", "den_paint"]])
def test_replay_restores_the_bytes_with_no_model_and_other_prompts(agent, recipe, provider, monkeypatch, gone):
    assert agent.studio.text("fmt", ROOM)[0] == 0
    before = agent.files(receipts=False)
    monkeypatch.setattr(prompts, "_BUILDER", "Other words.")
    for _ in range(2):
        assert agent.edit(*({"remove": id} for id in gone)).ok
        assert sorted(agent.studio.me("generate", "--no-ai").one("replay")["restored"]) == gone
        assert (agent.files(receipts=False), provider.asked) == (before, [])


@pytest.mark.parametrize("gone", [["den_box"], ["den_box", "den_paint"], ["den", "den_box", "den_paint"]])
def test_replay_restores_the_bytes_of_a_file_that_is_not_in_order(agent, recipe, gone):
    agent.studio.write({ROOM: agent.text() + "".join(f"node a{n} : group {{}}\n" for n in range(12))})
    before = agent.text()
    assert agent.edit(*({"remove": id} for id in gone)).ok
    assert agent.studio.me("generate", "--no-ai").status == 0 and agent.text() == before


@pytest.mark.parametrize("name", ["new.mir", "new.mirb"])
def test_replay_remakes_a_deleted_scene_whose_recipes_build_on_each_other(agent, generate, name):
    scene = agent.studio.root / "scenes" / name
    for part, under in (("a", ()), ("b", ("--under", "a")), ("c", ("--under", "b"))):
        assert (
            generate(plan(**{part: 1}), edits(add(f"{part}1", "shape.box")), scene=str(scene), args=under).status == 0
        )
    before = scene.read_bytes()
    scene.unlink()
    assert agent.studio.me("generate", "--no-ai", "--scene", f"scenes/{name}").status == 0
    assert scene.read_bytes() == before


def test_a_discarded_recipe_is_not_mixed_into_its_successor(agent, generate, recipe):
    agent.undo(f"generate-{recipe.stem}")
    generate(plan(den=1), edits(add("den_other", "shape.box")))
    before = agent.files()
    assert agent.studio.me("generate", "--no-ai").found("generate/superseded") and agent.files() == before


def test_a_damaged_recipe_is_not_replayed(agent, recipe):
    agent.edit({"remove": "den_box"})
    replace_in(recipe, "0.25", "0.75")
    before = agent.files()
    assert found(agent.studio.me("generate", "--no-ai")) == ["ai/damaged-recipe"] and agent.files() == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: stored.update(intent="another corner"),
        lambda stored: stored.update(description="Approved."),
        lambda stored: stored["exchanges"].pop(),
        lambda stored: stored["exchanges"].reverse(),
        lambda stored: stored["exchanges"].append(stored["exchanges"][0]),
    ],
)
def test_all_of_a_recipe_is_locked(agent, recipe, provider, damage):
    damage(stored := json.loads(recipe.read_bytes()))
    recipe.write_text(json.dumps(stored))
    for command in (["check"], ["generate", "--no-ai"], ["drift"]):
        said = agent.studio.me(*command)
        assert (said.status, set(found(said)), provider.asked) == (1, {"ai/damaged-recipe"}, [])


@pytest.mark.parametrize(
    ("code", "old", "new"),
    [
        ("ai/mismatch", "sha256:", "sha256:0"),
        ("ai/mismatch", "seed=7", "seed=8"),
        ("ai/no-recipe", r"room\.recipes/", "other.recipes/"),
        ("ai/no-recipe", r"room\.recipes/", "recipes/"),
    ],
)
def test_replay_fails_where_the_lock_does(agent, recipe, code, old, new):
    assert agent.edit({"remove": "den_box"}).ok
    replace_in(agent.studio.root / ROOM, old, new)
    before, said = agent.files(), agent.studio.me("generate", "--no-ai")
    assert (said.status, set(found(said)), agent.files()) == (1, {code}, before)


def test_a_recipe_of_version_1_gives_the_same_bytes_for_ever(studio):
    kept = Path(__file__).with_name("version_1")
    shutil.copytree(kept / "den.recipes", studio.root / "den.recipes")
    assert studio.me("generate", "--no-ai", "--scene", "den.mir").status == 0
    assert (studio.root / "den.mir").read_text("utf-8") == (kept / "den.mir").read_text("utf-8")
    assert found(studio.me("check", "den.mir")) == []


def test_drift_sends_the_very_same_requests(agent, generate, provider, monkeypatch):
    generate(plan(den=1), completion("No JSON."), SCRIPT[1])
    monkeypatch.setattr(prompts, "_BUILDER", "Other words.")
    provider.script += SCRIPT
    said = agent.studio.me("drift", "--strict")
    assert (said.status, said.one("drift")["identical"]) == (0, 2)
    assert [each["body"] for each in provider.asked[3:]] == [provider.asked[n]["body"] for n in (0, 2)]


def test_drift_is_reported_by_node_and_changes_nothing(agent, recipe, provider):
    before = agent.files()
    provider.script += [plan(den=9), edits(BOX | {"attrs": BOX["attrs"] | {"yaw": 5}}, add("den_new", "group"))]
    said = agent.studio.me("drift")
    changes = {each["id"]: each["status"] for each in said.one("drift")["changes"]}
    assert changes == {"den_box": "changed", "den_new": "added", "den_paint": "removed"}
    assert (said.status, agent.files()) == (0, before)


def test_drift_tries_another_model_and_notices_an_unusable_reply(agent, recipe, provider):
    provider.script += [plan(den=1), completion("{", "length", "toy-2")]
    said = agent.studio.me("drift", "--model", "openai@toy@2", "--strict")
    assert (said.status, said.one("drift")["unusable"], provider.asked[0]["body"]["model"]) == (1, 1, "toy-2")
    assert [code for code, *_ in said.faults] == ["generate/other-model", "generate/drift"]


def test_drift_takes_another_limit_on_tokens(agent, recipe, provider):
    provider.script += [plan(den=1), completion("", "length")]
    said = agent.studio.me("drift", "--max-tokens", "500")
    assert [each["body"]["max_completion_tokens"] for each in provider.asked] == [500, 500]
    assert "Raise `--max-tokens` from 500" in said.diagnostics[0]["help"]


def test_the_text():
    parts = (GeneratedPart("den", "", {"tri": 1200}, ("a", "b"), 1), GeneratedPart("nook", "", {}))
    spin, share = GeneratedPart("spin", "", {}, ("a",), 1, "behaviour", ("a.py",)), {"nodes": 0.5, "tri": 0.25}
    change = NodeChange("a", "changed", "group", (KeyChange("attrs", "yaw", "1", "2"),))
    lines = [
        *generate_lines(GenerateResult("a.mir", MODEL, 7, "refused", 3, parts)),
        *generate_lines(
            GenerateResult("a.mir", MODEL, 7, "applied", 2, (spin,), "r.json", "job", Tokens(2000, 90), share, (0.2, 1))
        ),
        *replay_lines(ReplayResult("a.mir", "r.json", ("a",), (), ("b", "c"))),
        *drift_lines(DriftResult("a.mir", "r.json", MODEL, 3, 1, 1, (change,))),
    ]
    assert plain(lines).splitlines() == [
        f"generate a.mir: refused ({MODEL}, seed 7, 3 requests)",
        "  den: 2 nodes in 1 round, within tri 1,200",
        "  nook: not built",
        f"generate a.mir: applied ({MODEL}, seed 7, 2 requests, 2,000 tokens in and 90 out)",
        "  spin: behaviour, 1 node in 1 round",
        "  style: 0.20 → 1.00",
        "  generated: 50% of the scene's nodes, and 25% of its triangles",
        "Commit r.json and a.py with the scene.",
        "To discard it all, delete the recipe and run `me generate --undo job`.",
        "replay r.json: 1 node restored and 2 nodes edited and left alone",
        "drift r.json: 1 of 3 replies identical, 1 unusable",
        f"stored → {MODEL}: 1 node changed",
        "~ a : group",
        "    yaw: 1 → 2",
    ]
