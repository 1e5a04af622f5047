"""Patches that create a spec, bring copies from the vault, repair and fit."""

import json

import pytest

from magicengine.authoring.agent.additions import vault_copy
from magicengine.authoring.agent.workspace import Workspace
from support import vaults
from support.agents import HOUSE, ROOM, Agent, add, codes, put
from support.scenes import ball_glb

DEN, YARD = "specs/layouts/den.yaml", "specs/yard.json"
ROOMS = [
    add("rooms/den", floor=[[0, 0], [4, 0], [4, 3], [0, 3]]),
    add("doors/front", room="den", to=[0, 2], **{"from": [0, 1]}),
    add("points/window", room="den", at=[3.5, 1.5]),
    {"add": "pathways", "value": [{"from": "front", "to": "window"}]},
]


def thing(name, size, position, **more):
    return add(f"placements/{name}", parent="den", size=size, position=position, **more)


def test_a_layout_is_created_whole_and_undone(agent):
    before = agent.files(receipts=False)
    rug = thing("rug", [2, 0.01, 1], [2, 0, 1.5], solid=False)
    made = agent.edit(*ROOMS, rug, file=DEN, create="layout")
    assert made.ok and agent.studio.me("check", DEN).status == 0
    assert agent.text(DEN).startswith("kind: layout\nversion: 1\nrooms:\n  den:")
    later = agent.edit(thing("desk", [1, 0.7, 0.5], [2, 0, 0.3]), file=DEN)
    assert codes(agent.undo(made.results[0].id)) == ["patch/stale"]
    assert agent.undo(later.results[0].id).ok
    undone = agent.undo(made.results[0].id)
    assert undone.ok and agent.files(receipts=False) == before
    assert agent.undo(undone.results[0].id).ok and "rug" in agent.text(DEN)


@pytest.mark.parametrize(
    ("edits", "more", "code"),
    [
        ([thing("wall", [0.5, 2, 3], [2, 0, 1.5])], {}, "layout/unreachable"),
        ([thing("ghost", [0.5, 2, 3], [2, 0, 1.5], solid=False)], {}, "patch/not-granted"),
        ([{"add": "waivers", "value": []}], {}, "patch/not-granted"),
        ([], {"file": "den.yaml"}, "agent/wrong-file"),
        ([], {"file": HOUSE}, "agent/wrong-file"),
        ([], {"file": "scenes/den.mir"}, "agent/wrong-file"),
        ([], {"create": "castle"}, "patch/bad-edit"),
    ],
)
def test_a_new_layout_is_held_to_every_rule(agent, edits, more, code):
    before = agent.files(receipts=False)
    assert codes(agent.edit(*ROOMS, *edits, **{"file": DEN, "create": "layout"} | more)) == [code]
    assert agent.files(receipts=False) == before


def test_a_new_spec_that_could_replace_a_limit_needs_the_grant(agent):
    lax = {"file": "specs/adult.yaml", "create": "layout-rules"}
    assert codes(agent.edit(add("agent", radius=0.01), **lax)) == ["patch/not-granted"]
    assert Agent(agent.studio, Workspace(agent.studio.root, grants=["specs"])).edit(add("agent", radius=0.3), **lax).ok


def test_a_level_is_created_only_if_it_can_be_played(agent):
    assert agent.edit(add("floor", "shape.box", size=[8, 1, 4], position=[0, -1, 0]), file="scenes/yard.mir").ok

    def level(goal, geometry="scenes/yard.mir"):
        edits = [{"add": "geometry", "value": [geometry]}, add("points", start={"at": [-3, 0, 0]}, flag={"at": goal})]
        return agent.edit(
            *edits, {"add": "pathways", "value": [{"from": "start", "to": "flag"}]}, file=YARD, create="level"
        )

    assert not level([30, 0, 0]).ok and codes(level([3, 0, 0], "../yard.mir")) == ["agent/outside"]
    assert level([3, 0, 0]).ok and json.loads(agent.text(YARD))["kind"] == "level"


def test_repair_makes_room_for_what_the_edits_add(agent):
    crate = add("placements/crate", parent="hall", size=[1, 1, 1], position=[0.6, 0, 2])
    assert not agent.edit(crate, file=HOUSE).ok
    report = agent.edit(crate, file=HOUSE, repair=True)
    assert (
        report.ok and agent.studio.me("check", HOUSE).status == 0 and "# Against the north wall." in agent.text(HOUSE)
    )
    assert "crate" in agent.text(HOUSE) and "[0.6, 0, 2]" not in agent.text(HOUSE)
    assert codes(agent.send({"id": "again", "file": HOUSE, "repair": True})) == ["patch/bad-edit"]
    assert codes(agent.send({"id": "scene", "file": ROOM, "repair": True})) == ["agent/wrong-file"]
    giant = add("placements/giant", parent="hall", size=[7, 1, 7], position=[3, 0, 2])
    assert "repair/impossible" in codes(agent.edit(giant, file=HOUSE, repair=True))


def test_fit_gives_the_scene_a_lighter_copy_and_leaves_the_source(agent):
    agent.studio.write({"globe.mir": "node globe : shape.sphere { attrs: { segments=32 } }\n"})
    (agent.studio.root / "assets/heavy.glb").unlink()
    agent.studio.me("convert", "globe.mir", "assets/heavy.glb")  # Within the contract, and over the hall's budget.
    before, heavy = agent.files(receipts=False), add("heavy", "mesh.static", asset="../assets/heavy.glb", parent="hall")
    assert "budget/over" in codes(agent.edit(heavy))
    kept = add("heavy", "mesh.static", asset="../assets/heavy.glb", parent="hall", reduce=False)
    assert "budget/over" in codes(agent.edit(kept, fit=True))
    painted = add("heavy", "mesh.static", asset="../assets/heavy.glb", parent="hall", reduce="textures")
    assert "budget/over" in codes(agent.edit(painted, fit={"max_error": "20%"}))
    exact = add("heavy", "mesh.static", asset="../assets/heavy.glb", parent="hall", max_error="0.01%")
    assert "budget/over" in codes(agent.edit(exact, fit={"max_error": "20%"}))
    assert codes(agent.edit(exact | {"attrs": exact["attrs"] | {"max_error": "a lot"}}, fit=True)) == ["mir/value"]
    draft = agent.draft(heavy, fit={"max_error": "20%"})
    assert agent.send(draft, dry_run=True).ok and agent.files(receipts=False) == before
    (result,) = agent.send(draft).results
    (copy,) = result.added
    assert copy.startswith("assets/fitted/") and copy in agent.text() and agent.studio.me("check").status == 0
    assert agent.files()["assets/heavy.glb"] == before["assets/heavy.glb"]
    assert agent.send(draft).results[0].added == (copy,)
    assert agent.undo(draft["id"]).ok and agent.files(receipts=False) == before


def test_fit_refuses_a_model_outside_the_project(agent):
    agent.studio.write({"far.mir": 'node far : mesh.static { attrs: { asset="../far.glb" } }\n'})
    assert codes(agent.edit(add("near", "group"), file="far.mir", fit=True)) == ["agent/outside"]


def test_an_edited_copy_of_a_spec_is_used_as_it_is(agent):
    grammar = "kind: grammar\nsize: [4, 4]\nstart: lawn\nrules: {lawn: {ground: '#7fb854'}}\n"
    assert vaults.add(agent.studio, {"in/lawn.yaml": grammar}).status == 0
    assert agent.studio.me("vault", "use", "lawn").status == 0
    agent.studio.write({"specs/lawn.yaml": grammar + "# Mine.\n"})
    assert vault_copy(agent.workspace, "vault:lawn") == (agent.studio.root / "specs/lawn.yaml", {})


def test_an_entry_of_the_vault_comes_with_the_patch_and_goes_with_its_undo(agent):
    assert vaults.add(agent.studio, {"in/pot.glb": ball_glb(2)}, "--unit", "m").status == 0
    before, copy = agent.files(receipts=False), "assets/vault/pot.glb"
    pots = [add(f"pot{n}", "mesh.static", asset="vault:pot", parent="toys") for n in range(9)]
    assert "budget/over" in codes(agent.edit(*pots)) and agent.files(receipts=False) == before
    assert codes(agent.edit(add("pan", "mesh.static", asset="vault:pan"))) == ["vault/no-entry"]

    first = agent.edit(pots[0], add("label", "group", name="vault:pot")).results[0]
    assert first.added == (copy, f"{copy}.provenance")
    assert f'asset="../{copy}"' in agent.text() and 'name="vault:pot"' in agent.text()
    assert agent.undo(first.id).ok and agent.files(receipts=False) == before

    first = agent.edit(pots[0]).results[0]
    placed = agent.edit(add("placements/pot", parent="hall", asset="vault:pot", position=[3, 0, 3]), file=HOUSE)
    assert placed.ok and placed.results[0].added == () and f"asset: {copy}" in agent.text(HOUSE).replace('"', "")
    assert agent.undo(first.id).ok and copy in agent.files()  # The layout still places it.


def test_a_copy_replaces_no_file_and_needs_an_allowed_licence(agent):
    terms = "--licence", "CC-BY-NC-4.0", "--source", "A kit"
    assert vaults.add(agent.studio, {"in/pot.glb": ball_glb(2)}, "--unit", "m", terms=terms).status == 0
    agent.studio.write({"assets/vault/pot.glb": ball_glb(1)})
    assert codes(agent.edit(put("ball", asset="vault:pot"))) == ["file/exists"]
    (agent.studio.root / "assets/vault/pot.glb").unlink()
    contract = agent.studio.root / "specs/phone.yaml"
    contract.write_text(contract.read_text() + 'licences: {allow: [CC0-1.0], own: ["assets/*", "scenes/*"]}\n')
    assert [code.split("/")[0] for code in codes(agent.edit(put("ball", asset="vault:pot")))] == ["licence"]


def test_a_scene_is_grown_with_its_pieces_and_grown_again_around_an_edit(agent):
    assert vaults.add(agent.studio, {"in/rock.glb": ball_glb(2)}, "--unit", "m", "--tag", "rock").status == 0
    before, field = agent.files(receipts=False), "scenes/field.mir"
    keys = {"size": [20, 20], "start": "field", "requires": {"rock": ["rock"]}}
    keys["rules"] = {"field": {"ground": "#7fb854", "entry": True, "place": [{"piece": "rock", "count": 3}]}}
    grammar = agent.edit(*({"add": key, "value": keys[key]} for key in keys), file="specs/field.yaml", create="grammar")
    assert grammar.ok

    def grow(seed, name="field"):
        return agent.send({"id": f"grow{seed}", "file": field, "grow": {"grammar": name, "seed": seed}})

    assert codes(grow(1, "../field.yaml")) == ["agent/outside"]
    assert "assets/vault/rock.glb" in grow(1).results[0].added
    agent.studio.me("grow", "field", "-o", "scenes/twin.mir")
    assert agent.text(field) == agent.text("scenes/twin.mir")
    (agent.studio.root / "scenes/twin.mir").unlink()
    rock = next(node.id for node in agent.query(field, ops=["mesh.static"]).nodes)
    renamed = agent.edit(put(rock, name="mine"), file=field)
    assert grow(2).ok and 'name="mine"' in agent.text(field)
    for id in ("grow2", renamed.results[0].id, "grow1", grammar.results[0].id):
        assert agent.undo(id).ok
    assert agent.files(receipts=False) == before
