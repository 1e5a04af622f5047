"""`me check` on levels: routes, gates, traps and leaks, and what is said of each."""

import json

import numpy as np
import pytest

from magicengine import api
from magicengine.assets.gltf.editable import Gltf
from magicengine.assets.gltf.write import written
from support.documents import add_mesh, terrain
from support.fitting import codes, fitted, project
from support.git import Repo, isolate
from support.levels import Level, box, walls
from support.projects import write

FLOOR, A, B = box(0, 12, -1, 0), (1.5, 0, 0), (10.5, 0, 0)
ENDS = {"a": A, "b": B}
DOOR = {"door": {"node": "door", "needs": ["key"]}}
PIT = {"path": box(0, 12, -4, 0, -3, 0), "pit": box(0, 12, -4, -2, 0, 3)}
BESIDE_PIT = {"a": (1.5, 0, -1.5), "b": (10.5, 0, -1.5)}


@pytest.fixture
def check(tmp_path):
    def check(parts, points=ENDS, agent=None, seed=7, nodes=None, **keys):
        path = Level(parts, seed).write(tmp_path, points, agent, **keys)
        if nodes:
            spec = json.loads(path.read_text())
            spec["points"] |= {name: {"node": glob} for name, glob in nodes.items()}
            path.write_text(json.dumps(spec))
        return api.check(path, cwd=tmp_path)

    return check


def faults(report):
    return [(found.code, *found.subjects) for found in report.diagnostics if found.severity != "note"]


def routes(report):
    return {(route.start, route.end): route for result in report.results_of(api.LevelResult) for route in result.routes}


def slit(width):
    return {"floor": FLOOR, "left": box(5, 6, 0, 3, -3, -width / 2), "right": box(5, 6, 0, 3, width / 2, 3)}


@pytest.mark.parametrize(("width", "reachable", "status"), [(0.806, True, 0), (0.8, None, 2), (0.794, False, 1)])
def test_a_gap_passes_fails_or_is_too_close_to_tell(check, width, reachable, status):
    report = check(slit(width))
    assert (routes(report)["a", "b"].reachable, report.exit_status) == (reachable, status)
    for fault in report.diagnostics:
        assert 4.5 < Level([], 7).local(fault.data["at"])[0] < 6.5


def test_a_closed_route_names_its_gap_in_the_result_and_the_fault(check):
    report = check(slit(0.6))
    route, (fault,) = routes(report)["a", "b"], report.diagnostics
    assert (route.cause, route.width, set(route.between)) == ("gap", pytest.approx(0.6, abs=0.002), {"left", "right"})
    assert (fault.data["from"], fault.data["to"], fault.data["width"]) == ("a", "b", route.width)


def test_each_leg_of_a_path_says_how_it_is_taken(check):
    parts = [box(0, 4, -1, 0), box(5.5, 8, -1, 0), box(8, 12, -4, -3)]
    agent = {"drop": 3.5, "jump": {"height": 0.5, "distance": 2.5}}
    route = routes(check(parts, {"a": A, "b": (11.5, -3, 0)}, agent))["a", "b"]
    assert len(route.legs) == len(route.path) - 1 and {"walk", "jump"} <= set(route.legs)
    assert route.length == pytest.approx(np.linalg.norm(np.diff(route.path, axis=0), axis=1).sum())


def test_a_glob_gives_a_point_for_each_node_and_those_are_in_the_way_of_nothing(check):
    parts = {"floor": FLOOR, "coin1": box(5, 6, 0, 3), "coin2": box(20, 21, 0, 1)}
    report = check(parts, nodes={"coins": "coin*"}, pathways=[{"from": "a", "to": end} for end in ("b", "coins")])
    assert {ends[1]: route.reachable for ends, route in routes(report).items()} == {
        "b": True,
        "coins/coin1": True,
        "coins/coin2": False,
    }
    assert faults(report)[0] == ("level/no-floor", "coins/coin2")


def test_a_wide_tolerance_does_not_start_the_agent_beyond_a_wall(tmp_path):
    level = Level([FLOOR, box(2.5, 2.6, 0, 3)])
    spec = level.spec(ENDS)
    spec["points"]["a"]["tolerance"] = 3
    level.write(tmp_path, ENDS).write_text(json.dumps(spec))
    assert routes(api.check("level.yaml", cwd=tmp_path))["a", "b"].reachable is False


@pytest.mark.parametrize(("key", "opens"), [(3, True), (8, False)])
def test_a_key_must_be_on_this_side_of_its_door(check, key, opens):
    parts, pathways = {"floor": FLOOR, "door": box(5, 6, 0, 3)}, [{"from": "a", "to": "b"}]
    report = check(parts, ENDS | {"key": (key, 0, 0)}, entry="a", gates=DOOR, pathways=pathways)
    assert report.results[0].gates == {"door": opens} and report.ok is opens
    assert opens or "needs `key`, which is behind that very gate" in report.diagnostics[0].message


def test_gates_open_in_turn_and_the_first_that_stays_shut_is_named(check):
    parts = {"floor": FLOOR, "door": box(3, 3.2, 0, 3), "inner": box(8, 8.2, 0, 3), "sky": box(0, 2, 8, 9)}
    gates = DOOR | {"inner": {"node": "inner", "needs": ["gem"]}}
    keys = {"entry": "a", "gates": gates, "pathways": [{"from": "a", "to": "b"}]}
    assert check(parts, ENDS | {"key": A, "gem": (5, 0, 0)}, **keys).ok
    (fault,) = check(parts, ENDS | {"key": A, "gem": (1, 9, 0)}, **keys).diagnostics
    assert fault.data["between"] == ["inner"] and "out of reach" in fault.message


@pytest.mark.parametrize("keys", [{"exits": ["b"]}, {}])
def test_a_pit_is_a_trap_with_or_without_exits(check, keys):
    report = check(PIT, BESIDE_PIT, {"drop": 3}, entry="a", **keys)
    assert faults(report) == [("level/trap", "pit")]
    assert Level([], 7).local(report.diagnostics[0].data["at"])[1] == pytest.approx(-2, abs=0.01)


def test_a_drop_toward_the_exit_is_no_trap(check):
    assert check(PIT, {"a": (1.5, 0, -1.5), "b": (10.5, -2, 1.5)}, {"drop": 3}, entry="a", exits=["b"]).ok


def test_an_exit_that_cannot_be_reached_is_one_fault_and_a_shut_gate_hides_no_pit(check):
    assert faults(check(slit(0.5), entry="a", exits=["b"], pathways=[])) == [("level/trap", "a")]
    keys = {"entry": "a", "exits": ["b"], "gates": DOOR, "pathways": []}
    parts = PIT | {"door": box(5, 6, 0, 3, -3, 0)}
    report = check(parts, BESIDE_PIT | {"key": (8, 0, -1.5)}, {"drop": 3}, **keys)
    assert faults(report) == [("level/trap", "a"), ("level/trap", "pit")]


def test_only_a_sealed_level_may_not_leak(check):
    assert check({"floor": FLOOR, "walls": walls(0, 12, 0, 3)}, sealed=True).ok
    assert check({"floor": FLOOR}).ok
    assert set(faults(check({"floor": FLOOR}, sealed=True))) == {("level/leak", "floor")}


def test_each_agent_has_its_own_verdict_and_pathways(check):
    rules = [{"name": "cat", "agent": {"radius": 0.1}}, {"name": "ox", "agent": {"radius": 0.5}}]
    report = check(slit(0.6), rules=rules)
    assert {result.agent: result.ok for result in report.results} == {"cat": True, "ox": False}
    assert check(slit(0.6), rules=rules, pathways=[{"from": "a", "to": "b", "agents": ["cat"]}]).ok
    assert faults(check(slit(0.6), rules=rules, pathways=[{"from": "a", "to": "b", "agents": ["cta"]}])) == [
        ("spec/unknown-name",)
    ]


@pytest.mark.parametrize(("ceiling", "ok"), [(0.5, True), (0.7, False)])
def test_a_waiver_holds_down_to_its_width(check, ceiling, ok):
    waiver = {"rule": "level/unreachable", "subject": ["a", "b"], "reason": "Later.", "approver": "design"}
    assert check(slit(0.6), waivers=[waiver | {"ceiling": {"width": ceiling}}]).ok is ok


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"entry": "c"}, "no point is named `c`"),
        ({"exits": ["b"]}, "`exits` means nothing without an `entry`"),
        ({"geometry": ["none.obj"]}, "`none.obj` matches no file"),
        ({"rules": {"agent": {"footing": 1}}}, "`footing` must be at most"),
    ],
)
def test_a_spec_that_cannot_be_judged_says_where_and_why(check, keys, words):
    report = check([FLOOR], **keys)
    (fault,) = report.diagnostics
    assert not report.ok and words in fault.message and (fault.file, bool(fault.line)) == ("level.yaml", True)


@pytest.fixture
def repo(tmp_path, monkeypatch):
    isolate(monkeypatch)
    repo, level = Repo.init(tmp_path), Level(slit(1))
    repo.commit({"level.obj": level.obj(), "specs/level.yaml": level.spec(ENDS)})
    return repo


def test_the_base_says_what_a_change_cut_off_even_with_no_pathway_to_it(repo):
    arguments = "check", "specs/level.yaml", "--base", "main"
    assert repo.me(*arguments).diagnostics == []
    repo.write({"level.obj": Level(slit(0.5)).obj()})
    outcome = repo.me(*arguments)
    closed, cut_off = outcome.diagnostics
    assert closed["message"].endswith("it could at main") and outcome.results[0]["routes"][0]["base"] is True
    assert (cut_off["subjects"], cut_off["data"]["area"]) == (["b"], pytest.approx(5.2 * 5.2, rel=0.05))
    repo.write({"specs/level.yaml": Level([]).spec({"a": A}, entry="a")})
    assert [found["code"] for found in repo.me(*arguments).diagnostics] == ["level/cut-off"]


def test_a_baseline_accepts_a_fault_until_it_gets_worse(repo):
    repo.write({"level.obj": Level(slit(0.6)).obj()})
    repo.me("check", "--write-baseline")
    assert repo.me("check").status == 0
    repo.write({"level.obj": Level(slit(0.5)).obj()})
    assert repo.me("check").status == 1


@pytest.mark.parametrize("format", ["text", "markdown", "junit", "sarif", "html"])
def test_every_report_tells_the_route_and_its_fault(repo, format):
    repo.write({"level.obj": Level(slit(0.6)).obj()})
    status, printed = repo.text("check", "--format", format)
    assert status == 1 and "cannot be reached from" in printed


# A top floor, then a hall 2 m below it with a door across it. The exit is beyond the door.
DESCENT = {"top": box(0, 3, -5, 0), "hall": box(3, 12, -5, -2), "door": box(8, 8.2, -2, 3)}
DOWN = {"a": A, "b": (10.5, -2, 0)}
PLAYED = {"entry": "a", "exits": ["b"], "gates": DOOR, "pathways": [{"from": "a", "to": "b"}]}


def test_a_key_that_the_agent_can_come_back_from_is_taken_before_a_drop(check):
    assert check(DESCENT, DOWN | {"key": (1, 0, 2)}, {"drop": 2.5}, **PLAYED).diagnostics == ()


def test_a_drop_that_skips_the_key_is_a_trap(check):
    parts = DESCENT | {"shelf": box(3, 6, -5, -1, 1, 3)}
    report = check(parts, DOWN | {"key": (4.5, -1, 2)}, {"drop": 2.5}, **PLAYED)
    assert faults(report) == [("level/trap", "hall")] and routes(report)["a", "b"].reachable
    assert "the gate `door` stays shut if it comes without `key`" in report.diagnostics[0].message


def test_two_keys_of_which_only_one_can_be_had_open_nothing(check):
    parts = DESCENT | {"left": box(3, 6, -5, -1, -3, -1.5), "right": box(3, 6, -5, -1, 1.5, 3)}
    keys = PLAYED | {"gates": {"door": {"node": "door", "needs": ["key", "gem"]}}}
    report = check(parts, DOWN | {"key": (4.5, -1, 2.3), "gem": (4.5, -1, -2.3)}, {"drop": 2.5}, **keys)
    assert (routes(report)["a", "b"].reachable, routes(report)["a", "b"].cause) == (False, "gate")


def test_a_key_with_no_way_back_to_its_gate_opens_nothing(check):
    parts = {"top": box(0, 8, -5, 0), "hall": box(8, 12, -5, -2), "door": box(3, 3.2, 0, 3)}
    points = {"a": (6, 0, 0), "b": (10, -2, 0), "key": (11, -2, 0), "chest": A}
    report = check(parts, points, {"drop": 2.5}, **PLAYED | {"pathways": [{"from": "a", "to": "chest"}]})
    assert faults(report) == [("level/unreachable", "a", "chest")]
    assert "needs `key`, and no play both takes it and gets there" in report.diagnostics[0].message


def test_an_entry_in_the_air_falls_straight_down(check):
    parts, agent = {"floor": FLOOR, "stage": box(3, 12, 0, 1.5)}, {"jump": {"height": 1, "distance": 4}, "drop": 3}
    points = {"a": (2, 2.5, 0), "b": (10, 1.5, 0)}
    assert routes(check(parts, points, agent, entry="a"))["a", "b"].reachable is False
    report = check([box(0, 4, -1, 0), box(6, 12, -1, 0)], {"a": (5, 1, 0), "b": B}, agent, entry="a")
    assert ("level/no-floor", "a") in faults(report)


def test_a_baseline_of_one_leak_accepts_no_other_on_the_same_node(repo):
    def room(*parts):
        return Level({"floor": FLOOR, "walls": np.concatenate([box(0, 12, 0, 3, -3, -2.8), *parts])}).obj()

    side, end = box(0, 12, 0, 3, 2.8, 3), box(11.8, 12, 0, 3)
    repo.write({"level.obj": room(side, end), "specs/level.yaml": Level([]).spec(ENDS, sealed=True)})
    repo.me("check", "--write-baseline")
    assert repo.me("check").status == 0
    repo.write({"level.obj": room(side)})
    assert repo.me("check").status == 1


SCENE = """node floor : shape.box { attrs: { size=[12, 1, 6], position=[6, -1, 0] } }
node wall : shape.box { attrs: { size=[1, 3, 2], position=[6, 0, 0] } }
"""


def test_a_file_is_held_to_the_levels_that_it_is_part_of(repo):
    scene = 'node part : mesh.static { attrs: { asset="level.obj" } }\n'
    spec = Level([]).spec(ENDS) | {"geometry": ["main.mir"]}
    repo.write({"level.obj": Level(slit(0.6)).obj(), "other.obj": Level([FLOOR]).obj()})
    repo.write({"main.mir": scene, "specs/level.yaml": spec})
    for paths in (["level.obj"], ["main.mir"], ["main.mir", "specs/level.yaml"]):
        outcome = repo.me("check", *paths)
        assert (outcome.status, [each["ok"] for each in outcome.results if each["kind"] == "level"]) == (1, [False])
    assert repo.me("check", "other.obj").status == 0


def test_a_patch_that_closes_a_route_is_refused(repo):
    repo.write({"main.mir": SCENE, "specs/level.yaml": Level([]).spec(ENDS) | {"geometry": ["main.mir"]}})
    edit = {"set": "wall", "attrs": {"size": [1, 3, 6]}}
    read = {"wall": repo.me("query", "main.mir", "--id", "wall").results[0]["nodes"][0]["hash"]}
    repo.write({"wide.json": json.dumps({"id": "wide", "file": "main.mir", "read": read, "edits": [edit]})})
    outcome = repo.me("patch", "wide.json")
    assert (outcome.status, [found["code"] for found in outcome.diagnostics]) == (1, ["level/unreachable"])


@pytest.mark.parametrize(
    ("paths", "options"), [([], {}), (["specs/c.yaml"], {}), (["m.glb"], {}), (["m.glb"], {"contract": "c"})]
)
def test_no_fit_is_written_that_flattens_a_level(tmp_path, paths, options):
    gltf, (attributes, indices) = Gltf.empty(), terrain(16)
    positions = attributes["POSITION"] * np.float32([20, 0, 20])
    middle = (positions.min(axis=0) + positions.max(axis=0)) / 2
    positions[:, 1] = 0.5 * (np.abs(positions - middle).max(axis=1) < 2.5)
    add_mesh(gltf, {"POSITION": positions}, indices)
    level = Level([]).spec({"top": middle + np.array([0, 0.5, 0])}, {"height": 0.3, "step": 0.05}, entry="top")
    files = written(gltf, "m.glb") | {"specs/level.yaml": json.dumps(level | {"geometry": ["m.glb"]})}
    game = project(tmp_path / "game", files, each={"tri": 4})
    assert api.check("specs/level.yaml", cwd=game).ok
    report, _ = fitted(game, *paths, **options)
    assert "level/no-floor" in codes(report) and not game.with_name("out").exists()


def test_a_level_in_centimetres_gets_its_hint_even_if_it_passes(check):
    report = check({name: part * 100 for name, part in slit(0.5).items()}, {"a": (150, 0, 0), "b": (1050, 0, 0)})
    (note,) = report.diagnostics
    assert note.code == "level/odd-geometry" and "centimetres" in note.help


def test_geometry_that_is_too_far_out_is_refused_by_name(check):
    (fault,) = check({"floor": FLOOR, "sky": box(0, 1e12, 5, 6)}).diagnostics
    assert (fault.code, fault.message) == ("level/too-large", "`sky` reaches more than 1,000 km from the origin")


def test_a_floor_that_is_a_point_is_named_as_the_reason_that_there_is_none(check):
    report = check({"floor": FLOOR, "pad": box(12, 15, -1, 0)}, nodes={"b": "pad"})
    assert "`pad` is not solid, because it is a point" in report.diagnostics[0].help


def test_a_point_that_nothing_asks_about_is_told(check):
    (note,) = check([FLOOR], entry="a", pathways=[]).diagnostics
    assert (note.severity, note.message) == ("note", "nothing asks whether `b` can be reached")


def test_a_sealed_level_is_searched_for_an_agent_with_no_pathway(check):
    rules, pathways = [{"name": "cat"}, {"name": "ox"}], [{"from": "a", "to": "b", "agents": ["cat"]}]
    report = check([FLOOR], rules=rules, pathways=pathways, sealed=True)
    assert {found.data["agent"] for found in report.diagnostics} == {"cat", "ox"}


def test_a_file_that_is_new_since_the_base_is_what_closed_the_route(repo):
    spec = Level([]).spec(ENDS) | {"geometry": ["level.obj", "crate.obj"]}
    repo.write({"crate.obj": Level([box(7, 8, 0, 3)]).obj(), "specs/level.yaml": spec})
    assert repo.me("check", "specs/level.yaml", "--base", "main").results[0]["routes"][0]["base"] is True


def test_with_several_agents_on_the_command_line_each_fault_names_its_own(repo):
    repo.write({"level.obj": Level(slit(0.1)).obj()})
    outcome = repo.me("check", "specs/level.yaml", "--rules", "adult", "--rules", "wheelchair")
    assert [found["message"].rpartition(" (")[2] for found in outcome.diagnostics] == ["for adult)", "for wheelchair)"]


GRID = """[gd_scene format=3]
[sub_resource type="BoxShape3D" id="box"]
size = Vector3(2, 2, 2)
[sub_resource type="BoxMesh" id="mesh"]
[sub_resource type="MeshLibrary" id="tiles"]
item/0/mesh = SubResource("mesh")
item/0/shapes = [SubResource("box"), Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0)]
[node name="Grid" type="GridMap"]
mesh_library = SubResource("tiles")
data = {"cells": PackedInt32Array(0, 0, 0, 1, 0, 0, 2, 0, 0)}
"""


def test_there_is_no_floor_inside_the_cells_of_a_grid_that_touch(tmp_path):
    spec = Level([]).spec({"a": (1, 2, 1), "b": (5, 2, 1), "inside": (3, 0, 1)}, entry="a", pathways=[])
    write(tmp_path, {"grid.tscn": GRID, "level.yaml": json.dumps(spec | {"geometry": ["grid.tscn"]})})
    assert faults(api.check("level.yaml", cwd=tmp_path)) == [("level/no-floor", "inside")]


@pytest.mark.parametrize("effort", [1, 100])
def test_questions_that_are_open_when_the_effort_runs_out_are_undecided(tmp_path, effort):
    """Each of the shelves behind the wall is in range, so a jump to it must be ruled out."""
    parts = {"start": box(0, 2, -1, 0), "next": box(3, 5, -1, 0), "wall": box(5, 5.2, -9, 9, -30, 30)}
    parts |= {f"shelf{n}": box(5.2, 6.2, -1, 0, 1.5 * n - 9, 1.5 * n - 8) for n in range(12)}
    points = {"a": (1, 0, 0), "near": (4, 0, 0), "far": (5.7, 0, 0.5), "also_far": (5.7, 0, 2)}
    pathways = [{"from": "a", "to": name} for name in ("near", "far", "also_far")]
    jumper = {"jump": {"height": 1, "distance": 9}, "footing": 0.1}
    path = Level(parts, 7).write(tmp_path, points, jumper, pathways=pathways, entry="a")
    report = api.check(path, cwd=tmp_path, effort=effort)
    far = None if effort == 1 else False
    assert [route.reachable for route in routes(report).values()] == [True, far, far]
    assert sum("the effort ran out" in found.message for found in report.diagnostics) == (3 if effort == 1 else 0)
    assert report.exit_status == (2 if effort == 1 else 1)
