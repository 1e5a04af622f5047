import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from support.layouts import box, checked, codes, door, floor, hall, route, spot


@pytest.mark.parametrize("gap", [0.8, 0.8 - 9e-7, 0.8 - 2e-6, 0.79, 0.81])
@pytest.mark.parametrize("yaw, away", [(0, 0), (37, 0), (211, 10_000)])
def test_a_gap_passes_down_to_a_micrometre_under_the_diameter(gap, yaw, away):
    spec = hall({"p": box(2, 0, 3, 1.5), "q": box(3 + 0.6 * gap, 1.5 + 0.8 * gap, 4.5, 4)}, (1, 3), (5.2, 0.8))
    spec["rooms"]["hall"] |= {"yaw": yaw, "position": [away, 0, away]}
    found = route(spec)
    assert (found.width, {*found.between}) == (approx(gap, abs=1e-8), {"p", "q"})
    assert found.reachable == bool(found.path) == (gap > 0.8 - 1e-6)


def test_a_blocked_route_names_the_gap_and_where_it_is():
    (fault,) = checked(hall({"sofa": box(2.5, 0, 3.5, 1.7), "table": box(3.5, 2.3, 4, 4)})).diagnostics
    assert ({*fault.subjects}, fault.data["width"], fault.data["at"]) == ({"sofa", "table"}, 0.6, (3.5, 0, 2))
    assert "0.2 m short" in fault.message


def test_a_sealed_route_blames_the_furniture():
    found = route(hall({"screen": box(2.9, 0, 3.1, 4)}))
    assert (found.width, found.between, found.length, found.path) == (0, ("screen", "hall"), None, ())


def test_an_end_that_limits_the_width_is_named():
    found = route(hall({"crate": box(1.3, 1.5, 2, 2.5)}))
    assert (found.width, found.between) == (approx(0.6), ("a", "crate"))


def two_rooms(wall, **more):
    return hall(rooms={"den": floor(6 + wall, 0, 9, 4, **more)}, points={"b": spot(8, 2, "den")})


@pytest.mark.parametrize("wall", [0, 0.2, 0.5])
@pytest.mark.parametrize("both_sides", [False, True])
def test_a_door_joins_rooms_through_the_wall_and_is_named(wall, both_sides):
    doors = {"d": door([6, 1], [6, 1.9])} | ({"e": door([6 + wall, 1], [6 + wall, 1.9], "den")} if both_sides else {})
    found = route(two_rooms(wall) | {"doors": doors})
    assert (found.reachable, found.width, found.between) == (True, approx(0.9), ("d", "d"))


@pytest.mark.parametrize(
    "wall, den, opening",
    [(0.51, {}, {}), (0, {"position": [0, 0.21, 0]}, {}), (0, {"height": 1.7}, {}), (0, {}, {"height": 1.7})],
    ids=["wall too thick", "step too high", "room too low", "door too low"],
)
def test_rooms_that_a_door_does_not_join(wall, den, opening):
    found = route(two_rooms(wall, **den) | {"doors": {"d": door([6, 1], [6, 2], **opening)}})
    assert (found.reachable, found.width, found.between) == (False, 0, ("hall", "den"))


def test_a_path_takes_a_low_step():
    found = route(two_rooms(0, position=[0, 0.2, 0]) | {"open": [["hall", "den"]]})
    assert (found.path[0], found.path[-1]) == ((1, 0, 2), (8, 0.2, 2))


def test_an_open_plan_bridges_a_thick_wall_with_a_corner_in_it():
    spec = two_rooms(0.2) | {"open": [["hall", "den"]], "placements": {"bar": box(5.5, 0, 7, 0.5)}}
    spec["rooms"]["hall"] = {"floor": [[0, 0], [6, 0], [6, 2], [6, 4], [0, 4]]}
    report = checked(spec)
    assert (codes(report), report.results[0].routes[0].width) == ([], approx(2))


def test_a_door_in_a_booth_leads_to_the_room_around_it():
    spec = hall(rooms={"booth": floor(4, 1, 5.8, 3)}, points={"b": spot(5, 2, "booth")})
    assert not route(spec).reachable
    assert codes(checked(spec | {"doors": {"d": door([4, 1.5], [4, 2.5], "booth")}})) == []


def test_a_platform_is_in_the_way():
    stage = floor(2.5, 0, 3.5, 3.5, position=[0, 0.5, 0], height=2)
    assert route(hall(rooms={"stage": stage})).between == ("stage", "hall")


def test_no_route_between_two_outside_doors_goes_outside():
    doors = {"west": door([1, 0], [2, 0]), "east": door([4, 0], [5, 0])}
    spec = hall({"screen": box(2.9, 0, 3.1, 3)}, doors=doors, pathways=[{"from": "west", "to": "east"}])
    found = route(spec)
    assert (found.path[0], found.path[-1], max(z for _, _, z in found.path)) == (
        (1.5, 0, 0),
        (4.5, 0, 0),
        approx(3.4, abs=1e-3),
    )
    spec["placements"]["screen"] = box(2.9, 0, 3.1, 3.5)
    assert route(spec).width == approx(0.5)


def test_an_outside_door_is_entered_where_there_is_room():
    spec = hall({"bin": box(1, 0.05, 2.1, 0.5)}, doors={"d": door([1, 0], [3, 0])}, pathways=[{"from": "d", "to": "b"}])
    found = route(spec)
    assert (found.width, found.path[0][0]) == (approx(math.hypot(0.9, 0.05)), approx(2.497, abs=1e-3))


def test_a_tilted_box_blocks_only_where_it_is_low():
    turn = [math.sin(-math.pi / 8), 0, 0, math.cos(-math.pi / 8)]
    plank = {"parent": "hall", "size": [0.2, 0, 3.2], "position": [3, 1.2, 1.2], "rotation": turn}
    assert route(hall({"plank": plank}, (1.5, 2), (4.5, 2))).width == approx(4 - 1.8)


def corridor(*lengths):
    """Cabinets in a row, which leave 0.85 m."""
    starts = [2.5 + sum(lengths[:index]) for index in range(len(lengths))]
    cabinets = {f"c{n}": box(x, 0, x + length, 3.15) for n, (x, length) in enumerate(zip(starts, lengths, strict=True))}
    return hall(cabinets, rules=["adult", "wheelchair"])


@pytest.mark.parametrize("lengths, passes", [([0.6], True), ([0.62], False), ([0.3, 0.3], True), ([0.4, 0.4], False)])
def test_a_wheelchair_takes_a_pinch_only_if_it_is_short(lengths, passes):
    report = checked(corridor(*lengths))
    assert [(result.agent, result.ok) for result in report.results] == [("adult", True), ("wheelchair", passes)]
    assert [(d.data["width"], d.data["needed"]) for d in report.diagnostics] == [(0.85, 0.915)] * (not passes)


def test_a_wheelchair_goes_round_a_long_pinch():
    spec = hall({"island": box(2, 0.85, 4, 3)}, (1, 0.5), (5, 0.5))
    assert route(spec).length < 4.1 < 7 < route(spec, rules=("wheelchair",)).length


def test_a_wheelchair_needs_wide_doors_and_a_place_to_turn():
    spec = hall(rooms={"wc": floor(6, 1, 7.5, 3)}, points={"b": spot(7, 2, "wc")}, rules="wheelchair")
    spec["doors"] = {"d": door([6, 1.5], [6, 2.32]), "cupboard": door([0, 1], [0, 1.6])}
    report = checked(spec)
    assert codes(report) == ["door-width"]  # The circle fits by reaching into the doorway.
    spec["rooms"]["wc"], spec["doors"]["cupboard"]["agents"] = floor(6, 1.3, 8, 2.7), ["adult"]
    (fault,) = checked(spec).diagnostics
    assert (fault.code, fault.subjects, fault.data["width"]) == ("layout/turning-space", ("wc",), approx(1.4, abs=2e-3))


def loft(kind="stairs", foot=1.5, y=2.8, placements=None, **flight):
    rooms = {"loft": floor(0, 0, 8, 4, position=[0, y, 0]), "hall": floor(0, 0, 8, 4, height=min(2.6, y))}
    flights = {"up": {"from": spot(foot, 0.5), "to": spot(6, 0.5, "loft"), "width": 1, **flight}}
    return hall(placements, rooms=rooms, points={"b": spot(2, 3, "loft")}, **{kind: flights})


def test_a_route_climbs_stairs_and_goes_round_the_well():
    found = route(loft())
    climb = found.path.index((1.5, 0, 0.5))
    assert (found.width, found.path[climb + 1], found.path[-1]) == (approx(1), (6, 2.8, 0.5), (2, 2.8, 3))
    assert found.length > math.hypot(4.5, 2.8) + 1.5 + 5.3


def test_a_route_takes_two_flights_down():
    spec = loft() | {"pathways": [{"from": "c", "to": "a"}]}
    spec["rooms"]["attic"], spec["points"]["c"] = floor(0, 0, 8, 4, position=[0, 5.6, 0]), spot(4, 1, "attic")
    spec["stairs"]["higher"] = {"from": spot(1.5, 3.5, "attic"), "to": spot(6, 3.5, "loft"), "width": 0.9}
    found = route(spec)
    assert (found.between, list(dict.fromkeys(y for _, y, _ in found.path))) == (("higher", "higher"), [5.6, 2.8, 0])


@pytest.mark.parametrize(
    "spec, measure, value",
    [
        (loft(width=0.7), "width", 0.7),
        (loft(steps=10), "rise", 0.28),
        (loft(foot=3.5), "slope", math.degrees(math.atan2(2.8, 2.5))),
        (loft(well=2.25), "headroom", 1.2),
        (loft(placements={"lamp": box(2.3, 0.3, 2.625, 0.7, 0.3, 2.2)}), "headroom", 1.5),
        (loft(placements={"crate": box(1.6, 0.3, 2, 0.7)}), "headroom", 0),
        (loft("ramps"), "slope", math.degrees(math.atan2(2.8, 4.5))),
    ],
)
def test_a_faulty_flight_is_reported_and_not_taken(spec, measure, value):
    report = checked(spec)
    assert codes(report) == ["stairs", "unreachable"]
    assert (report.diagnostics[0].data["measure"], report.diagnostics[0].data["value"]) == (measure, approx(value))


def test_furniture_can_block_the_foot_of_the_stairs():
    assert {*route(loft(placements={"chest": box(0, 0, 1.2, 1.2)})).between} == {"chest", "up"}


@pytest.mark.parametrize("kind, passes", [("ramps", True), ("stairs", False)])
def test_a_wheelchair_takes_a_ramp_to_a_raised_room_but_no_stairs(kind, passes):
    flights = {"up": {"from": spot(2, 1), "to": spot(6, 1, "den"), "width": 1}}
    spec = two_rooms(0, position=[0, 0.3, 0]) | {
        "open": [["hall", "den"]],
        kind: flights,
        "rules": ["adult", "wheelchair"],
    }
    assert [result.ok for result in checked(spec).results] == [True, passes]


@st.composite
def houses(draw):
    def furniture(room, x):
        size = [draw(st.integers(1, 8)) / 5, draw(st.sampled_from([0.04, 0.5, 2])), draw(st.integers(1, 8)) / 5]
        position = [x + draw(st.integers(0, 25)) / 5, 0, draw(st.integers(0, 20)) / 5]
        slots = {"use": {"foot": [0, 0.9], "tolerance": 0.35, "touch": [0, 0.3, 0], "reach": 1.07}}
        yaw = draw(st.sampled_from([0, 90, 30]))
        return {"parent": room, "size": size, "position": position, "yaw": yaw} | draw(
            st.sampled_from([{}, {"slots": slots}])
        )

    homes = draw(st.lists(st.sampled_from([("hall", 0), ("den", 6.2)]), min_size=1, max_size=9))
    spec = hall({f"p{n}": furniture(*home) for n, home in enumerate(homes)}, points={"b": spot(10, 2, "den")})
    spec["rooms"] = {"hall": floor(0, 0, 6, 4, parent="site"), "den": floor(6.2, 0, 11.2, 4, parent="site")}
    spec["doors"] = {"front": door([0, 1], [0, 2], swing="in"), "inner": door([6, 2], [6, 2.8], clearance=0.6)}
    spec["pathways"].append({"from": "front", "to": "b"})
    return spec | {"groups": {"site": {}}}


@settings(max_examples=60)
@given(houses(), st.floats(0, 360), st.sampled_from([0, 3.3, 10_000]), st.sampled_from([1, -1]))
def test_moving_turning_or_mirroring_a_house_changes_no_verdict(spec, yaw, away, mirror):
    def outcome(site):
        report = checked(spec | {"groups": {"site": site}})
        (result,) = report.results
        faults = [(d.code, d.data.get("to") or d.subjects) for d in report.diagnostics]
        return faults, [figure for found in result.routes for figure in (found.width, found.length or 0)]

    faults, figures = outcome({})
    assert outcome({"yaw": yaw, "position": [away, 7, -away], "scale": [mirror, 1, 1]}) == (
        faults,
        approx(figures, abs=2e-3),
    )


@settings(max_examples=60)
@given(houses(), st.data())
def test_removing_an_object_never_narrows_a_route(spec, data):
    before = checked(spec).results[0].routes
    del spec["placements"][data.draw(st.sampled_from(sorted(spec["placements"])))]
    for was, now in zip(before, checked(spec).results[0].routes, strict=True):
        assert now.width >= was.width - 1e-9


def test_what_stands_just_behind_a_threshold_narrows_it():
    spec = hall({"bin": box(1.7, -0.3, 2.2, -0.05, embed=1)}, doors={"d": door([1, 0], [2, 0])})
    found = route(spec | {"pathways": [{"from": "d", "to": "b"}]})
    assert (found.reachable, found.width, found.between) == (False, approx(0.70357, abs=1e-5), ("d", "bin"))
