"""What an agent can learn with no manual: the reference, searches, a model's parts, and what a play changed."""

import ast
import io
import json
import re

import numpy as np
import PIL.Image
import pytest

from magicengine.authoring.agent.reference import SPEC_KINDS, functions, key_table, primer, primers
from magicengine.authoring.agent.workspace import fenced_workspace
from magicengine.cli.server.tools import answer
from magicengine.mir.ops import OPS
from magicengine.scene.behaviour.language.values import FIELDS
from magicengine.scene.behaviour.reference import STUB
from magicengine.specs import input_script
from magicengine.specs.document import Text
from magicengine.specs.schema import schema_for
from support import vaults
from support.agents import HOUSE, ROOM, add, codes
from support.scenes import ball_glb

RUN = {"input": "run", "at": 0, "hold": 60}


@pytest.fixture
def call(agent):
    workspace = fenced_workspace(agent.studio.root)
    return lambda tool, **arguments: answer(workspace, tool, arguments)


def results(reply):
    assert reply.report.ok, reply.report.diagnostics
    return json.loads(reply.report.to_json())["results"]


def pixels(reply):
    return np.asarray(PIL.Image.open(io.BytesIO(reply.png)))


def example(name):
    return json.loads(primer(name).partition("A patch: ")[2])


def keys_in(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
        schema = [each for key, each in schema.items() if key not in ("not", "if")]
    for each in schema if isinstance(schema, list) else ():
        yield from keys_in(each)


@pytest.mark.parametrize("kind", SPEC_KINDS)
def test_every_key_of_a_spec_is_described(kind):
    named = {re.split(r"[.]", line.split()[0].rstrip(":"))[-1] for line in key_table(kind).splitlines()}
    of_all = {"kind", "$schema", "version", "name", "description", "source", "url", "checked", "note"}
    assert set(keys_in(schema_for(kind))) - named <= of_all


def test_every_function_field_op_and_line_of_input_is_described(call):
    stub = ast.walk(ast.parse(STUB.read_text("utf-8")))
    names = {each.name for each in stub if isinstance(each, ast.FunctionDef) and not each.name.startswith("_")}
    assert names - FIELDS.keys() <= functions().keys()
    assert FIELDS.keys() <= set(re.findall(r"\w+", primer("behaviour")))
    lines = input_script.read_input_script(
        Text("x", f"[{', '.join(re.findall(r'{.[a-z]+.:.*?}+', primer('input-script')))}]")
    )
    assert {next(iter(line)) for line in lines} == input_script._KINDS.keys()
    (topics,) = results(call("query", describe=["topics"]))
    assert all(name in topics["text"] for name in (*OPS, *SPEC_KINDS, *primers()))
    op, kind, rule = results(call("query", describe=["sound", "budget/over"]))
    assert "recipe" in op["text"] and "kind: sound" in kind["text"] and rule["name"] == "budget/over"
    assert "Did you mean `spawn`" in call("query", describe=["spwan"]).report.diagnostics[0].help


def test_each_primers_example_lands(agent, call):
    assert vaults.add(agent.studio, {"in/bush.glb": ball_glb(1)}, "--unit", "m", "--tag", "tree").status == 0
    for name in (name for name in primers() if "example" in primers()[name]):
        assert results(call("patch", **example(name)))[0]["status"] == "applied"
    assert results(call("patch", id="grove", file="scenes/grove.mir", grow={"grammar": "grove"}))[0]["added"]


def test_a_game_is_played_from_any_camera_and_tells_what_changed(agent, call):
    results(call("patch", **example("behaviour")))
    before, small = agent.files(), {"file": "scenes/game.mir", "width": 48, "height": 32, "target": "tier0"}
    idle, ran = (call("measure", **small, view="top", **more) for more in ({"time": 0.5}, {"script": [RUN]}))
    (still,), (frame,) = results(idle), results(ran)
    assert (still["variables"], still["moved"], still["hidden"]) == ({"gems": 0}, {}, [])
    assert (frame["variables"], frame["hidden"]) == ({"gems": 1}, ["gem"])
    assert frame["moved"]["hero"] == pytest.approx([3.8, 0, 0], abs=0.3)
    assert (pixels(idle) != pixels(ran)).any() and agent.files() == before
    (fault,) = call("measure", **small, script=[{"input": "run", "at": 0}]).report.diagnostics
    assert (fault.code, fault.file) == ("spec/invalid", "script")


def test_a_play_tells_what_has_turned_on_the_spot(call):
    starts = {
        "spun": "self.yaw = 90",
        "tilted": "self.yaw = -120; self.pitch = 30; self.roll = 45; self.scale_y = 3",
        "upended": "self.yaw = 40; self.pitch = 90",
        "mirrored": "self.scale_x = -2",
    }
    edits = [add(id, "shape.box") for id in starts]
    edits += [add(f"{id}_logic", "logic.machine", node=id, start=start) for id, start in starts.items()]
    results(call("patch", id="turns", file="scenes/turns.mir", edits=edits))
    (frame,) = results(call("measure", file="scenes/turns.mir", width=16, height=16, target="tier0", time=0.1))
    assert frame["moved"] == {}
    assert frame["turned"] == {"spun": [90, 0, 0], "tilted": [-120, 30, 45], "upended": [40, 90, 0]}


def test_exact_hits_come_first_and_can_be_patched_with_no_query(agent, call):
    agent.studio.write({"assets/ball_old.glb": ball_glb(1)})
    edits = [
        add(id, "mesh.static", asset=f"../assets/{name}.glb")
        for id, name in (("old_ball", "ball"), ("toy", "ball_old"))
    ]
    results(call("patch", id="toys", file="scenes/toys.mir", edits=edits))
    file, toy, *others = results(call("search", words="Ball_old.glb", **{"in": "project"}))
    assert (file["hash"], toy["id"]) == (None, "toy") and "old_ball" in [hit["id"] for hit in others]
    results(call("patch", id="retire", file=toy["where"], read={"toy": toy["hash"]}, edits=[{"remove": "toy"}]))


def test_a_search_of_the_project_or_the_reference_says_where_to_look(agent, call):
    def found(words, where):
        return [(hit["where"], hit["id"]) for hit in results(call("search", words=words, **{"in": where}))]

    assert found("heart", "project") == [(ROOM, "table")] and found("shelves shelf", "project") == [
        (HOUSE, "placements/shelf")
    ]
    assert set(found("ball.glb", "project")[:2]) == {("assets/ball.glb", None), (ROOM, "ball")}
    assert found("zebra", "project") == []
    assert ("camera", "fov") in found("field of view", "reference") and ("despawn", None) in found(
        "despawn", "reference"
    )
    assert codes(call("search", **{"in": "project"}).report) == ["spec/invalid"]
    assert codes(call("search", words="x", tags=["a"], **{"in": "project"}).report) == ["spec/invalid"]
    assert agent.studio.me("query", "--search", "heart").one("hit")["id"] == "table"
    assert "fov" in agent.studio.me("query", "--describe", "camera").one("ops")["text"]


def test_the_vault_is_searched_and_shown_wherever_it_is(agent, call, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("ME_VAULT", str(tmp_path_factory.mktemp("shared")))
    for name, cells in (("small_pot", 1), ("large_pot", 3)):
        assert vaults.add(agent.studio, {f"in/{name}.glb": ball_glb(cells)}, "--unit", "m").status == 0
    both = call("search", words="pot")
    assert len(results(both)) == 2 and pixels(both).shape == (192, 384, 3)
    assert [each["name"] for each in results(call("search", words="pot", max={"tri": 50}, as_is=True))] == ["small_pot"]
    assert codes(call("search", like="../elsewhere.png").report) == ["agent/outside"]
    model = call("query", file="vault:large_pot")
    assert results(model)[0]["cost"]["tri"] == 108 and pixels(model).std() > 1
    assert {"entries": 2} in [node["fields"] for node in results(call("query"))[0]["nodes"]]
    edits = [add("pot", "mesh.static", asset="vault:small_pot")]
    assert results(call("patch", id="pot", file=ROOM, edits=edits))[0]["added"][0] == "assets/vault/small_pot.glb"


def test_a_models_parts_and_clips_come_a_page_at_a_time(agent):
    gltf = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "body", "children": [1, 2]}, {"name": "lid"}, {"name": "latch"}],
        "buffers": [{"byteLength": 32, "uri": "keys.bin"}],
        "bufferViews": [{"buffer": 0, "byteLength": 32}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR", "min": [0], "max": [1.5]},
            {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3"},
        ],
        "animations": [
            {
                "name": "Open",
                "samplers": [{"input": 0, "output": 1}],
                "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}],
            }
        ],
    }
    keys = np.array([0, 1.5, 0, 0, 0, 0, 1, 0], "<f4").tobytes()
    agent.studio.write({"assets/chest.gltf": json.dumps(gltf), "assets/keys.bin": keys})
    first = agent.query("assets/chest.gltf", limit=2)
    assert [(part.index, part.name, part.parent) for part in first.parts] == [(0, "body", None), (1, "lid", 0)]
    assert [(clip.name, clip.seconds) for clip in first.clips] == [("Open", 1.5)]
    rest = agent.query("assets/chest.gltf", after=first.next)
    assert [part.name for part in rest.parts] == ["latch"] and rest.next is None
    assert sum(part.tri for part in agent.query("assets/ball.glb").parts) == 192


def test_a_parts_bounds_are_in_the_model_and_hold_the_parts_below(agent):
    corners = {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]}
    gltf = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [
            {"name": "sofa", "children": [1, 2, 3], "scale": [2, 2, 2]},
            {"name": "back", "mesh": 0, "translation": [0, 0, -1]},
            {"name": "front", "mesh": 0, "translation": [0, 0, 1]},
            {"name": "socket"},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "buffers": [{"byteLength": 36, "uri": "corners.bin"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [corners],
    }
    points = np.array([0, 0, 0, 1, 0, 0, 0, 1, 0], "<f4").tobytes()
    agent.studio.write({"assets/sofa.gltf": json.dumps(gltf), "assets/corners.bin": points})
    assert {part.name: part.bounds for part in agent.query("assets/sofa.gltf").parts} == {
        "sofa": [[0, 0, -2], [2, 2, 2]],
        "back": [[0, 0, -2], [2, 2, -2]],
        "front": [[0, 0, 2], [2, 2, 2]],
        "socket": None,
    }


def test_a_nodes_bounds_are_in_the_world_and_hold_its_descendants(agent):
    stand = add("stand", "group", position=[10, 1, 0], yaw=90)
    assert agent.edit(stand, add("plank", "shape.box", parent="stand", size=[2, 0.5, 1], position=[0, 0, 3])).ok
    boxes = {node.id: node.bounds for node in agent.query().nodes}
    assert boxes["plank"] == boxes["stand"] == [[12.5, 1, -1], [13.5, 1.5, 1]] and boxes["lamp"] is None


def test_what_floats_or_overlaps_is_told_with_a_patch_and_a_query(call):
    def told(reply):
        assert reply.report.ok
        return {(each.code, *each.subjects[:1]) for each in reply.report.diagnostics}

    porch, floating = "scenes/porch.mir", {("scene/floating", "box")}
    assert told(call("patch", **example("scene"))) == set()
    box = {"id": "box", "file": porch, "edits": [add("box", "shape.box", position=[-1, 0.4, 0])]}
    assert told(call("patch", **box, dry_run=True)) == told(call("patch", **box)) == floating
    assert told(call("query", file=porch)) == floating and told(call("query", file=porch, ids=["sun"])) == set()
    sunk = call("patch", id="sunk", file=porch, edits=[add("twin", "shape.box", position=[1.5, 0, 0.2])])
    assert [code for code, _ in told(sunk)] == ["scene/overlap"]
