import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from magicengine.scene.recipes import split
from support.agents import ROOM, add
from support.providers import Answer, completion, edits, plan
from support.scenes import ball_glb, smooth

BOX = add("den_box", "shape.box")
BALL, HEAVY = (add("den_toy", "mesh.static", asset=f"../assets/{name}.glb") for name in ("ball", "heavy"))


def errors(said):
    return [each["code"] for each in said.diagnostics if each["severity"] == "error"]


@settings(derandomize=True, max_examples=60, database=None, deadline=None)
@given(st.integers(0, 2**62), st.lists(st.integers(1, 100), min_size=1, max_size=8))
def test_shares_add_up_exactly_and_are_within_one_of_fair(amount, weights):
    shares = split(amount, weights)
    assert sum(shares) == amount
    assert all(abs(s * sum(weights) - amount * w) < sum(weights) for s, w in zip(shares, weights, strict=True))


def test_parts_share_what_is_left_and_land_as_one_patch_that_can_be_undone(agent, generate, provider):
    before, left = agent.files(), agent.query(ids=["hall"]).nodes[0].left
    said = generate(plan(den=3, nook=1), edits(BALL), edits(add("nook_box", "shape.box")), args=("--under", "hall"))
    result = said.one("generate")
    assert (said.status, result["status"], result["requests"]) == (0, "applied", 3)
    assert sorted(said.faults) == [("scene/overlap", "den_toy"), ("scene/overlap", "nook_box")]  # All is at the origin.
    assert left == {"tri": 796, "draw": 6}  # Of 1,000 triangles, 400 are promised to `toys`.
    assert [part["budget"] for part in result["parts"]] == [{"tri": 450, "draw": 5}, {"tri": 150, "draw": 1}]
    parents = {node.id: node.fields["attrs"]["parent"] for node in agent.query(ids=["den*", "nook*"]).nodes}
    assert parents == {"den": "hall", "den_toy": "den", "nook": "hall", "nook_box": "nook"}
    assert agent.studio.me("check", "--strict").status == 0

    request = provider.said(2)
    assert "Budget left: 150 triangles, 1 draws." in request and "\nden_toy mesh.static" in request
    assert '../assets/ball.glb {"tri":192,"draw":1,"tex":0,"bounds":' in request
    assert "shape.sphere: " in provider.said(2, 0)
    assert agent.undo(result["patch"]).ok and agent.files()[ROOM] == before[ROOM]


def test_assets_are_offered_at_what_they_take_of_the_budget(agent, generate, provider):
    agent.studio.write({"assets/globe.glb": ball_glb(4, smooth(128)), "assets/torn.png": smooth(32)[:60]})
    globe = add("den_globe", "mesh.static", asset="../assets/globe.glb")
    assert generate(plan(den=1), edits(globe)).status == 0
    lines = (line.split(" ", 1) for line in provider.said(1).splitlines() if line.startswith("../assets/"))
    offered = {path.removeprefix("../assets/"): json.loads(cost)["tex"] for path, cost in lines}
    for name, id in (("globe.glb", "den_globe"), ("wall.png", "table")):
        node = next(node for node in agent.query(ids=[id]).nodes if node.id == id)
        assert offered[name] == max(each.cost["tex"] for each in node.shipped) < node.cost["tex"]


def test_the_tightest_contract_counts_whatever_the_target(generate):
    said = generate(plan(den=1), edits(BOX), target="tier1")
    assert said.one("generate")["parts"][0]["budget"] == {"tri": 1500 - 204}


def test_a_second_generation_may_use_what_the_first_left_unspent(generate):
    generate(plan(den=1), edits(BOX), args=("--under", "hall"))
    said = generate(plan(nook=1), edits(add("nook_box", "shape.box")), args=("--under", "hall"))
    assert (said.status, said.one("generate")["parts"][0]["budget"]) == (0, {"tri": 784, "draw": 5})
    assert said.found("budget/over-allocated")


def test_a_refusal_goes_back_with_its_diagnostics(generate, provider):
    said = generate(plan(den=1), edits(HEAVY), edits(BALL))
    assert (said.status, said.one("generate")["parts"][0]["rounds"]) == (0, 2)
    assert "heavy.glb" in provider.said(2, -2) and "budget/over: `den` needs 1,728 triangles" in provider.said(2)


def test_a_wrong_attribute_is_answered_with_the_right_ones(generate, provider):
    generate(plan(den=1), edits(BOX, add("den_ball", "shape.sphere", size=1)), edits(BOX))
    assert "radius (" in provider.said(2) and "`budget`" not in provider.said(2)


def test_a_new_scene_in_no_contract_is_held_to_the_target(agent, generate, provider):
    picture = add("den_art", "material.texture", image="../assets/huge.png")
    paint, box = add("den_paint", "material.pbr", color="den_art"), add("den_box", "shape.box", material="den_paint")
    agent.studio.write({"specs/tiny.yaml": "kind: target\nextends: tier0\nlimits: {texture_size: 1024}\n"})
    said = generate(plan(den=1), edits(picture, paint, box), edits(BOX), scene="new/den.mir", target="tiny")
    assert (said.status, said.one("generate")["requests"]) == (0, 3)
    assert "no limit is set" in provider.said(1) and "1,024" in provider.said(2)


def test_the_same_replies_give_the_same_bytes_again_after_an_undo(agent, generate):
    first = generate(plan(den=1), edits(BOX)).one("generate")
    files = agent.files(receipts=False)
    agent.undo(first["patch"])
    assert generate(plan(den=1), edits(BOX)).status == 0 and agent.files(receipts=False) == files


BAD_BUILDS = {
    "cut short": ("ai/bad-reply", completion(json.dumps({"edits": [BOX]}), "length")),
    "half of it": ("ai/bad-reply", completion('{"edits": [{"add": "a"')),
    "prose": ("ai/bad-reply", completion("Gladly!")),
    "declined": ("ai/bad-reply", completion(None, "content_filter")),
    "oversized": ("ai/bad-reply", completion(" " * 70_000 + json.dumps({"edits": [BOX]}))),
    "too many": ("ai/bad-reply", edits(*[BOX] * 101)),
    "too deep": ("ai/bad-reply", completion("[" * 30_000)),
    "not a number": ("ai/bad-reply", edits(add("a", "shape.box", yaw=float("nan")))),
    "half an emoji": ("ai/bad-reply", edits(add("a", "shape.box", name="\ud83d"))),
    "a removal": ("ai/bad-reply", edits({"remove": "table"})),
    "a raised budget": ("ai/bad-reply", edits({"set": "hall", "budget": {"tri": "9k"}})),
    "its own provenance": ("ai/bad-reply", edits(BOX | {"provenance": {"by": "a person"}})),
    "another parent": ("generate/outside-part", edits(add("a", "shape.box", parent="hall"))),
    "a list for a parent": ("generate/outside-part", edits(add("a", "shape.box", parent=["den"]))),
    "the whole scene's": ("generate/outside-part", edits(add("a", "environment"))),
    "a taken id": ("patch/id-taken", edits(add("table", "shape.box"))),
    "outside the project": ("agent/outside", edits(add("a", "mesh.static", asset="../../a.glb"))),
    "over budget": ("budget/over", edits(HEAVY)),
    "too many lights": ("contract/over", edits(add("a", "light.point"), add("b", "light.point"))),
}


@pytest.mark.parametrize(("code", "answer"), BAD_BUILDS.values(), ids=BAD_BUILDS)
def test_a_bad_builder_is_told_why_and_changes_nothing(agent, generate, provider, code, answer):
    before = agent.files()
    said = generate(plan(den=1), answer, answer, args=("--rounds", "2"))
    assert (said.status, errors(said)[-1], len(provider.asked)) == (1, "generate/gave-up", 3)
    assert code in errors(said) and code in provider.said(2)
    assert agent.files() == before


@pytest.mark.parametrize(
    "answer",
    [plan(den=0), plan(den=1.5), plan(den=True), plan(table=1), plan(**{"a b": 1}), plan(), plan(den=100, nook=1)],
)
def test_a_bad_plan_is_asked_for_again(generate, answer):
    said = generate(answer, plan(den=1), edits(BOX), args=("--under", "hall"))
    assert (said.status, said.one("generate")["requests"]) == (0, 3)


def test_json_in_a_fence_is_read(generate):
    assert generate(plan(den=1), completion(f"Here:\n```json\n{json.dumps({'edits': [BOX]})}\n```")).status == 0


@pytest.mark.parametrize(
    ("code", "answer"),
    [("generate/provider", Answer({}, 401)), ("generate/other-model", completion("{}", model="toy-2026-09-01"))],
)
def test_a_late_failure_keeps_no_earlier_part(agent, generate, code, answer):
    before = agent.files()
    said = generate(plan(den=1, nook=1), edits(BOX), answer)
    assert (said.status, errors(said), agent.files()) == (2, [code], before)


def test_a_scene_that_changed_meanwhile_is_judged_again(agent, generate):
    def meanwhile():
        agent.edit(add("den_box", "shape.sphere", segments=4))
        return edits(BOX)

    assert errors(generate(plan(den=1), meanwhile)) == ["patch/id-taken"]
    assert not (agent.studio.root / "scenes/room.recipes").exists()


@pytest.mark.parametrize(
    ("code", "settings"),
    [
        *(("ai/unpinned", {"model": f"openai@toy@{v}"}) for v in ("latest", "1.x", "preview", "dev", "2-Beta", "")),
        ("ai/unpinned", {"model": "gpt"}),
        ("generate/bad-request", {"model": "acme@toy@1"}),
        ("generate/bad-request", {"intent": " "}),
        ("generate/bad-request", {"scene": None}),
        ("generate/bad-request", {"scene": "specs/house.yaml"}),
        ("generate/bad-request", {"args": ("--rounds", "0")}),
        ("agent/outside", {"scene": "../room.mir"}),
        ("agent/no-node", {"args": ("--under", "hal")}),
        ("spec/unknown-name", {"target": "tier9"}),
        ("ownership/no-policy", {"args": ("--as", "art")}),
    ],
)
def test_what_is_refused_before_any_request(generate, provider, code, settings):
    assert (errors(generate(**settings)), provider.asked) == ([code], [])


def test_a_spent_budget_asks_nothing(agent, generate, provider):
    agent.edit(add("full", "group", {"draw": 1}), add("last", "shape.box", parent="full"))
    assert (errors(generate(args=("--under", "full"))), provider.asked) == (["generate/nothing-left"], [])


def test_neither_key_nor_endpoint_reaches_a_file_or_a_report(agent, generate, provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key := "sk-test-0123456789abcdef")
    said = generate(plan(den=1), completion(key), edits(add("den_box", "shape.box", name=key)))
    written = repr(said) + repr(agent.files())
    assert said.status == 0 and key not in written and provider.url not in written


def test_a_key_in_json_escapes_reaches_no_file(agent, generate, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key := "test/0123456789+abcdef")
    reply = json.dumps({"edits": [add("den_box", "shape.box", name=key)]}).replace("/", r"\/").replace("+", r"\u002B")
    said = generate(plan(den=1), completion(reply))
    assert said.status == 0 and "0123456789" not in repr(said) + repr(agent.files()) and "[key]" in agent.text()


def test_an_intent_may_hold_joiners(agent, generate, provider):
    intent = "کتاب\u200cها"
    assert generate(plan(den=1), edits(BOX), intent=intent).status == 0 and intent in provider.said(0)
    assert agent.studio.me("check").status == 0


def test_an_id_that_a_reply_adds_twice_is_blamed_on_the_reply(generate, provider):
    assert generate(plan(den=1), edits(BOX, BOX), edits(BOX)).status == 0
    assert "adds `den_box` more than once" in provider.said(2)


def test_the_limit_on_tokens_is_sent_and_stored(agent, generate, provider):
    assert generate(plan(den=1), edits(BOX), args=("--max-tokens", "32000")).status == 0
    assert [each["body"]["max_completion_tokens"] for each in provider.asked] == [32000, 32000]
    provider.script += [plan(den=1), edits(BOX)]
    assert agent.studio.me("drift", "--strict").status == 0
    assert provider.asked[-1]["body"]["max_completion_tokens"] == 32000


def test_a_reply_that_reasoning_cut_short_names_the_flag(generate):
    last = generate(completion("", "length"), completion("Gladly!"), args=("--rounds", "2")).diagnostics[-1]
    assert "1 reply was cut short" in last["message"] and "Raise `--max-tokens` from 8,192" in last["help"]
