"""`me check` on levels: routes, gates, traps and leaks, and what is said of each."""

import json

import numpy as np
import pytest

from magicengine import api
from support.git import Repo, isolate
from support.levels import Level, box, walls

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
