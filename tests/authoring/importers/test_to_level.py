import json
import tempfile
from pathlib import Path

import pytest
import yaml
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pytest import approx

from magicengine.authoring.importers.to_level import layout_to_level
from magicengine.checkers.check import check
from magicengine.checkers.run import Run, Settings
from magicengine.project.conversion import Job
from magicengine.project.source import DiskSource
from support import levels
from support.conversions import me  # noqa: F401
from support.layouts import box, checked, codes, door, floor, hall, spot

TURN = {"centre": [3, 2.5], "direction": "clockwise"}
FLIGHTS = [
    {"from": spot(1, 0.6), "to": spot(4.6, 0.6, "loft")},
    {"from": spot(1.2, 0.6), "via": [[5, 0.6]], "to": spot(5, 3, "loft")},
    {"from": spot(2, 0.6), "via": [[4.6, 0.6], [4.6, 1.8]], "to": spot(2, 1.8, "loft")},
    {"from": spot(2.4, 0.6), "via": [[4.6, 0.6], [4.6, 1.8]], "to": spot(2.4, 1.8, "loft"), "winders": 3},
    {"from": spot(3.8, 2.5), "to": {"room": "loft"}, "spiral": TURN | {"angle": 270}},
    {"from": spot(3.8, 2.5), "to": {"room": "loft"}, "spiral": TURN | {"angle": 360, "direction": "anticlockwise"}},
]


def as_level(spec):
    """The report on the level that is made of a layout."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        (folder / "house.yaml").write_text(json.dumps(spec))
        list(layout_to_level(Job(DiskSource(folder), folder / "house.yaml", folder / "level.yaml")))
        return check(Run(DiskSource(folder), Settings()), [folder / "level.yaml"])


def tenths(low, high):
    return st.integers(round(low * 10), round(high * 10)).map(lambda count: count / 10)


@st.composite
def houses(draw):
    """A hall, a den beside it and a loft over it. No object is a step up to another, which only a level would climb."""

    def one_of(*choices):
        return draw(st.sampled_from(choices))

    def thing():
        room, (height, y) = (
            one_of("hall", "hall", "den", "loft"),
            one_of((0.7, 0), (2, 0), (0.04, 0), (0.3, 1.6), (0.3, 2.1)),
        )
        position = [draw(tenths(6.5, 9.5) if room == "den" else tenths(0.3, 5.7)), y, draw(tenths(0.3, 4.7))]
        size = [draw(tenths(0.1, 3)), height, draw(tenths(0.1, 1))]
        return {"parent": room, "size": size, "position": position, "yaw": one_of(0, 90, 30, 75)}

    start, den = draw(tenths(2.5, 3.8)), one_of(0, 0.15, -0.15, 0.4)
    opened = one_of([], [], [["hall", "den"]])
    plans = {"hall": (0, 0, 6, 0), "den": (one_of(6, 6.2), 0, 10, den), "loft": (0, 0, 6, 2.8)}
    site = {"yaw": draw(st.integers(0, 359)), "position": [31.7, -4, 12], "scale": [one_of(1, -1), 1, 1]}
    inner = door([6, start], [6, start + one_of(0.9, 1.2, 0.78, 0.82)], height=one_of(2.1, 2.1, 1.7))
    points = {
        "a": spot(draw(tenths(0.5, 5.5)), 4.4),
        "b": spot(9, draw(tenths(0.5, 4.5)), "den"),
        "c": spot(1, 4.4, "loft"),
    }
    return {
        "kind": "layout",
        "groups": {"site": site},
        "rooms": {n: floor(x0, z, x1, 5, parent="site", position=[0, y, 0]) for n, (x0, z, x1, y) in plans.items()},
        "doors": {"front": door([0, 3], [0, 4]), "inner": inner},
        "open": opened,
        "stairs": {"up": one_of(*FLIGHTS) | {"width": one_of(0.9, 1.1)}},
        "points": points,
        "placements": {f"thing{n}": thing() for n in range(draw(st.integers(0, 6)))},
        "pathways": [{"from": start, "to": end} for start, end in (("front", "a"), "ab", "ac", "cb")]
        + ([] if opened else [{"from": "inner", "to": "c"}]),
    }


@settings(max_examples=15)
@given(houses())
def test_a_layout_and_its_level_agree_on_every_route(spec):
    # A layout lets an object stick out of a flight by less than a step, which a level measures from the tread.
    assume("stairs" not in codes(checked(spec | {"rules": {"agent": {"step": 0}, "stairs": {"rise": 0.2}}})))
    layout = checked(spec)
    (level,) = as_level(spec).results
    for ours, theirs in zip(layout.results[0].routes, level.routes, strict=True):
        if abs(ours.width - 0.8) > 0.005:
            assert theirs.reachable is ours.reachable, ours


@pytest.mark.parametrize("flight", FLIGHTS)
def test_the_level_of_each_flight_is_climbed_by_an_agent_that_takes_its_steps(flight):
    rooms = {"hall": floor(0, 0, 6, 5), "loft": floor(0, 0, 6, 5, position=[0, 2.8, 0])}
    points, stairs = {"b": spot(1, 4.4, "loft")}, {"up": flight | {"width": 1}}
    rules = ["adult", {"name": "toddler", "agent": {"step": 0.15}}, {"name": "ogre", "agent": {"radius": 0.52}}]
    spec = hall(a=(0.6, 4.4), rooms=rooms, points=points, stairs=stairs, rules=rules)
    for report in (checked(spec), as_level(spec)):
        assert [result.routes[0].reachable for result in report.results] == [True, False, False]


@pytest.mark.parametrize("y, passes", [(0.6, True), (0.7, False)])
def test_the_limit_on_a_ramps_slope_is_carried_over(y, passes):
    rooms = {"hall": floor(0, 0, 12, 6, height=4), "deck": floor(0, 1.5, 3, 6, position=[0, y, 0])}
    ramp = {"from": spot(3, 0.7), "via": [[7.5, 0.7], [7.5, 2.2]], "to": spot(3, 2.2, "deck"), "width": 1.2}
    spec = hall(a=(1, 0.7), rooms=rooms, points={"b": spot(1.5, 4, "deck")}, ramps={"up": ramp}, rules="wheelchair")
    assert [report.results[0].routes[0].reachable for report in (checked(spec), as_level(spec))] == [passes] * 2


def test_a_well_leaves_no_sliver_of_ceiling_across_a_turned_flight():
    site = {"yaw": 163, "position": [31.7, -4, 12]}
    rooms = {"hall": floor(0, 0, 6, 5, parent="site"), "loft": floor(0, 0, 6, 5, parent="site", position=[0, 2.8, 0])}
    keys = {"points": {"b": spot(1, 4.4, "loft")}, "stairs": {"up": FLIGHTS[2] | {"width": 0.9}}}
    assert codes(as_level(hall(a=(0.6, 4.4), rooms=rooms, groups={"site": site}, **keys))) == []


def test_a_flight_runs_over_the_top_of_a_wall():
    rooms = {"hall": floor(0, 0, 4.2, 5), "loft": floor(0, 0, 6, 5, position=[0, 2.8, 0])}
    keys = {"points": {"b": spot(1, 4.4, "loft")}, "stairs": {"up": FLIGHTS[0] | {"width": 1}}}
    rooms["hall"]["height"] = 2.68
    spec = hall(a=(0.6, 4.4), rooms=rooms, **keys)
    assert codes(checked(spec)) == codes(as_level(spec)) == []


def test_a_door_or_point_that_nobody_needs_or_fits_does_not_fail_the_level():
    doors = {"back": door([0, 1], [0, 2]), "hatch": door([6, 1], [6, 2], height=1), "slit": door([2, 0], [2.5, 0])}
    doors["side"] = door([2, 4], [3, 4])
    spec = hall(doors=doors, points={"corner": spot(0.1, 0.1)})
    (idle,) = as_level(spec).diagnostics
    assert (codes(checked(spec)), idle.severity, idle.subjects) == ([], "note", ("side",))


def test_doors_slots_and_assets_are_carried_over_and_the_rest_is_named(me):  # noqa: F811
    screen = levels.Level({"screen": levels.box(0, 0.1, 0, 2, 0, 3.3)}).obj()
    slots = {
        "write": {"foot": [0, 0.8], "tolerance": 0.2, "touch": [0, 0.7, 0]},
        "dust": {"foot": [0, 2], "agents": ["wheelchair"]},
    }
    placements = {
        "desk": box(4, 0, 5, 0.6, slots=slots),
        "screen": {"parent": "hall", "asset": "screen.obj", "position": [3, 0, 0]},
        "curtain": box(2, 0, 2.1, 4, solid=False),
    }
    spec = hall(placements, doors={"front": door([0, 1], [0, 2])}, rules={"extends": "adult", "turning": 1})
    files = {"house.yaml": json.dumps(spec), "screen.obj": screen}
    outcome = me("convert", "house.yaml", "specs/level.yaml", "--to", "level", files=files)
    level = yaml.safe_load(Path("specs/level.yaml").read_text())
    assert (outcome.status, level["geometry"], level["entry"]) == (0, ["specs/level.obj"], "front")
    assert level["pathways"] == [{"from": "a", "to": "b"}, {"from": "front", "to": "desk_write"}]
    assert level["points"]["desk_write"] == {"at": [4.5, 0, 1.1], "tolerance": 0.2}
    left_out = {name for found in outcome.found("convert/left-out") for name in found["subjects"]}
    assert left_out == {"adult", "desk.write", "curtain", "`placements`"}
    for route in me("check", "specs/level.yaml").report["results"][0]["routes"]:
        assert (route["reachable"], route["width"], {*route["between"]}) == (
            False,
            approx(0.7, abs=0.005),
            {"hall", "screen"},
        )


def test_neither_file_is_written_over_a_model_and_a_rerun_gives_the_same_bytes(me):  # noqa: F811
    spec = hall({"crate": {"asset": "crate.obj", "position": [3, 0, 0.5]}})
    files = {"house.yaml": json.dumps(spec), "crate.obj": levels.Level({"crate": levels.box(0, 1, 0, 1, 0, 1)}).obj()}
    refused = me("convert", "house.yaml", "crate.yaml", "--to", "level", "--force", files=files)
    assert (refused.faults, Path("crate.yaml").exists()) == ([("file/exists", "crate.obj")], False)
    written = []
    for _ in range(2):
        assert me("convert", "house.yaml", "level.yaml", "--to", "level").status == 0
        written.append([Path(name).read_bytes() for name in ("level.yaml", "level.obj")])
    assert written[0] == written[1]
