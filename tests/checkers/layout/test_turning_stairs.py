import math

import pytest
from pytest import approx

from support.layouts import box, checked, codes, floor, hall, route, spot

L = {"from": spot(1.5, 0.5), "via": [[5, 0.5]], "to": spot(5, 3, "loft")}
U = {"from": spot(2, 0.5), "via": [[5, 0.5], [5, 1.5]], "to": spot(2, 1.5, "loft")}
ROUND = {"centre": [4, 3], "direction": "clockwise"}
SPIRAL = {"from": spot(4.7, 3), "to": {"room": "loft"}, "spiral": ROUND | {"angle": 360}}


def house(flight, placements=None, kind="stairs", y=2.8, rules="adult", **keys):
    rooms = {"hall": floor(0, 0, 8, 6, height=max(2.6, y - 0.2)), "loft": floor(0, 0, 8, 6, position=[0, y, 0])}
    flights = {kind: {"up": {"width": 1, **flight, **keys}}}
    return hall(placements, (1, 5), rooms=rooms, points={"b": spot(7, 5, "loft")}, rules=rules, **flights)


def climb(found, y=2.8):
    """The part of a path from the last point downstairs to the first upstairs."""
    heights = [point[1] for point in found.path]
    return found.path[heights.count(0) - 1 : heights.index(y) + 1]


def length(path):
    return sum(map(math.dist, path, path[1:]))


def test_an_l_shares_its_steps_between_its_runs_and_rests_on_the_landing():
    found, landing = route(house(L)), 2.8 * 10 / 16
    corners = [(1.5, 0, 0.5), (4.5, landing, 0.5), (5, landing, 0.5), (5, landing, 1), (5, 2.8, 3)]
    assert list(climb(found)) == [approx(corner) for corner in corners]
    assert (found.width, found.length) == (approx(1), approx(length(found.path)))


def test_a_u_has_one_level_landing_and_is_the_same_from_either_end():
    downward = {"from": U["to"], "via": U["via"][::-1], "to": U["from"]}
    for flight in (U, downward):
        assert length(climb(route(house(flight)))) == approx(2 * math.hypot(2.5, 1.4) + 2)
    back = route(house(U) | {"pathways": [{"from": "b", "to": "a"}]})
    assert back.length == approx(route(house(U)).length)


def test_winders_climb_where_a_landing_would_leave_the_runs_too_steep():
    short = {"from": spot(3.2, 0.5), "via": [[5, 0.5]], "to": spot(5, 2.3, "loft")}
    assert codes(checked(house(short))) == ["stairs", "unreachable"]
    assert codes(checked(house(short, winders=3))) == []


@pytest.mark.parametrize("angle", [270, 360])
@pytest.mark.parametrize("direction, side", [("clockwise", 1), ("anticlockwise", -1)])
def test_a_spiral_is_walked_along_its_helix(angle, direction, side):
    path = climb(route(house(SPIRAL, spiral=ROUND | {"direction": direction, "angle": angle})))
    assert length(path) == approx(math.hypot(0.7 * math.radians(angle), 2.8), rel=1e-3)
    turns = (side * math.radians(angle) * y / 2.8 for _, y, _ in path)
    assert [(x, z) for x, _, z in path] == [
        approx((4 + 0.7 * math.cos(a), 3 + 0.7 * math.sin(a)), abs=2e-3) for a in turns
    ]


@pytest.mark.parametrize("at, angle", [((4, 2.3), 270), ((4.7, 3), 360)])
def test_a_spiral_with_no_angle_goes_as_far_as_its_end(at, angle):
    given = route(house(SPIRAL, to=spot(*at, "loft"), spiral=ROUND))
    assert given.length == approx(route(house(SPIRAL, spiral=ROUND | {"angle": angle})).length)


@pytest.mark.parametrize(
    "flight", [L, U | {"winders": 3, "via": [[5, 0.5], [5, 1.3]], "to": spot(2, 1.3, "loft")}, SPIRAL]
)
def test_a_flight_just_as_wide_as_the_agent_passes_however_the_house_is_turned_or_mirrored(flight):
    spec = house(flight, width=0.8)
    before = route(spec)
    spec["groups"] = {"site": {"yaw": 37, "scale": [-1, 1, 1], "position": [900, 3, 5]}}
    for room in spec["rooms"].values():
        room["parent"] = "site"
    after = route(spec)
    assert (before.reachable, after.reachable, after.length) == (True, True, approx(before.length, abs=2e-3))


TOWER = SPIRAL | {"from": spot(5, 3), "spiral": ROUND | {"angle": 720}}


@pytest.mark.parametrize(
    "spec, measure, value, other",
    [
        (house(L, width=0.7), "width", 0.7, None),
        (house(U, steps=10), "rise", 0.28, None),
        (house(L, winders=5), "slope", math.degrees(math.atan2(0.175, math.pi / 4 / 5)), None),
        (house(SPIRAL, spiral=ROUND | {"angle": 180}), "slope", math.degrees(math.atan2(2.8, 0.7 * math.pi)), None),
        (house(L, well=2.5), "headroom", 2.6 - 1.75, "hall"),
        (house(U, {"lamp": box(4.9, 0.9, 5.1, 1.1, 0.2, 2.3)}), "headroom", 0.9, "lamp"),
        (house(U, {"post": box(5.2, 0.2, 5.3, 0.3, 2.5)}), "headroom", 0, "post"),
        (house(SPIRAL, well=0.7 * math.pi), "headroom", 1.2, "hall"),
        (house(SPIRAL, {"pole": box(3.2, 2.9, 3.4, 3.1, 2.5)}), "headroom", 0, "pole"),
        (house(TOWER, y=3.6, well=20), "headroom", 1.8 - 0.18, "up"),
    ],
)
def test_a_faulty_turning_flight_is_reported_and_not_taken(spec, measure, value, other):
    report = checked(spec)
    assert codes(report) == ["stairs", "unreachable"]
    fault = report.diagnostics[0]
    assert (fault.data["measure"], fault.data["value"]) == (measure, approx(value, abs=2e-3))
    assert fault.subjects[1:] == ((other,) if other else ())


def test_a_tower_of_two_turns_and_a_newel_post_pass():
    assert codes(checked(house(TOWER, {"newel": box(3.8, 2.8, 4.2, 3.2, 5)}, y=5.6))) == []


def test_a_wall_across_the_second_run_blocks_it():
    spec = house(L)
    spec["rooms"]["closet"] = floor(4, 2, 6, 2.5)
    assert checked(spec).diagnostics[0].subjects == ("up", "closet")


@pytest.mark.parametrize(
    "flight, between_them",
    [(U, (0, 0.9, 1.9, 1.1)), (SPIRAL | {"spiral": ROUND | {"angle": 270}}, (4.2, 2.5, 4.5, 2.8))],
)
def test_flights_may_be_stacked_and_the_way_between_them_is_not_through_their_well(flight, between_them):
    spec = house(flight)
    spec["rooms"]["attic"], spec["points"]["b"] = floor(0, 0, 8, 6, position=[0, 5.6, 0]), spot(7, 5, "attic")
    ends = {"from": flight["from"] | {"room": "loft"}, "to": flight["to"] | {"room": "attic"}}
    spec["stairs"]["higher"] = spec["stairs"]["up"] | ends
    assert codes(checked(spec)) == []
    spec["placements"] = {"screen": box(*between_them, parent="loft")}
    assert codes(checked(spec)) == ["unreachable"]


def test_two_flights_cannot_share_a_place():
    spec = house(U)
    spec["stairs"]["across"] = {"from": spot(3, 3.5), "to": spot(3, 0.1, "loft"), "width": 1}
    assert ("up", "across") in [fault.subjects for fault in checked(spec).diagnostics]


def test_the_inner_corner_of_an_l_is_free_and_its_runs_are_not():
    def reaches(x, z, room="hall"):
        spec = house(L)
        spec["points"]["b"] = spot(x, z, room)
        return route(spec).reachable

    assert [reaches(4, 1.5), reaches(4, 1.5, "loft")] == [True, True]
    assert [reaches(5, 2), reaches(5, 0.5), reaches(5, 2, "loft")] == [False, False, False]


def test_only_the_high_part_of_a_spiral_can_be_walked_under():
    spec = house(SPIRAL) | {"pathways": [{"from": "a", "to": "high"}, {"from": "a", "to": "low"}]}
    spec["points"] |= {"high": spot(4.5, 2.5), "low": spot(3.3, 3)}
    assert [found.reachable for found in checked(spec).results[0].routes] == [True, False]


def test_each_run_of_a_turning_ramp_has_its_own_rise():
    ramp = {"from": spot(3, 5), "via": [[16, 5], [16, 6]], "to": spot(3, 6, "deck"), "width": 1}
    rooms = {"hall": floor(0, 0, 20, 9, height=4), "deck": floor(0, 5.5, 3, 9, position=[0, 1.4, 0])}
    spec = hall(rooms=rooms, points={"b": spot(1.5, 7.5, "deck")}, ramps={"up": ramp}, rules="wheelchair")
    assert codes(checked(spec)) == []
    rooms["deck"]["position"][1] = 1.6
    assert checked(spec).diagnostics[0].data["value"] == approx(0.8)


@pytest.mark.parametrize(
    "spec, words",
    [
        (house(U, via=[[5, 0.5], [5, 1.2]], to=spot(2, 1.2, "loft")), "needs 0.3 m more between corner 1 and corner 2"),
        (house(L, to=spot(2, 0.6, "loft")), "turns by 178° at corner 1"),
        (house(L, via=[[1.5, 0.5]]), "a corner at the same place"),
        (house(L, via=[[6, 0.5], [6, 4], [3, 4]], to=spot(3, 0.2, "loft")), "runs into itself"),
        (house(L, winders=9, steps=8), "its `winders` alone are 9"),
        (house(L, to=spot(5, 1, "loft")) | {"stairs": {"up": L | {"width": 7}}}, "more between corner 1 and `to`"),
        (house(SPIRAL, width=1.6), "less than half of its `width`"),
        (house(SPIRAL, to=spot(4, 2.3, "loft")), "ends 0.9899 m from the `at`"),
        (house(SPIRAL, spiral=ROUND | {"centre": [7.5, 3], "angle": 180}), "is 2.3 m outside `loft`"),
        (house(SPIRAL, spiral=ROUND), "needs an `at`"),
        (house(L, to={"room": "loft"}), "needs an `at`"),
        (house(SPIRAL, via=[[1, 1]]), "`via` cannot stand beside `spiral`"),
        (house(SPIRAL, winders=3), "`winders` needs `via`"),
    ],
)
def test_a_flight_that_cannot_be_built_is_refused(spec, words):
    (fault,) = checked(spec).diagnostics
    assert words in fault.message and fault.line


def test_the_hash_covers_the_turns_and_a_straight_flight_keeps_its_own():
    flights = [
        L,
        L | {"winders": 3},
        L | {"winders": 2},
        SPIRAL,
        SPIRAL | {"spiral": ROUND | {"direction": "anticlockwise", "angle": 360}},
    ]
    assert len({checked(house(flight)).results[0].hash for flight in flights}) == len(flights)
    straight = {"from": spot(1.5, 0.5), "to": spot(6, 0.7, "loft")}
    assert (
        checked(house(straight)).results[0].hash == "de140bdbf0137db01907370879070bba87048c36a3bb25c0c1be68dd1db618e8"
    )
