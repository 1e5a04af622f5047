import math

import pytest
from pytest import approx

from support.layouts import box, checked, codes, door, floor, hall


def desk(others=None, entry="a", **slot):
    """The desk's middle is at (3, 0.5), and its front is at z = 1."""
    placements = {"desk": box(2.5, 0, 3.5, 1, 0.75, slots={"use": slot}), **(others or {})}
    report = checked(hall(placements, pathways=[], **({"entry": entry} if entry else {})))
    return report.results[0].slots[0], codes(report)


def square(x0, z0, x1, z1):
    return floor(x0, z0, x1, z1)["floor"]


def test_a_slot_records_its_stance_pose_floor_and_route():
    slot, faults = desk(foot=[0, 0.7], tolerance=0.25, touch=[0, 0.75, 0], reach=1)
    assert (faults, slot.target, slot.floor) == ([], (3, 0, 1.2), "hall")
    assert [*slot.foot, slot.offset, abs(slot.pose.yaw)] == approx([3, 0, 1.4, 0.2, 180], abs=1e-4)
    assert (slot.path[0], slot.path[-1]) == ((1, 0, 2), slot.foot)


@pytest.mark.parametrize("tolerance, expected", [(0.199, ["no-stance"]), (0.2, [])])
def test_the_tolerance_is_exact(tolerance, expected):
    assert desk(foot=[0, 0.7], tolerance=tolerance)[1] == expected


def test_a_niche_exactly_as_wide_as_the_agent_has_a_stance():
    slot, faults = desk({"l": box(2, 1, 2.6, 2), "r": box(3.4, 1, 4, 2)}, foot=[0.1, 1], tolerance=0.2)
    assert (faults, slot.foot) == ([], approx((3, 0, 1.5), abs=1e-5))


def test_the_stance_is_the_nearest_that_can_be_reached():
    screen = {"screen": box(3.5, 0, 3.6, 4)}
    assert desk(screen, foot=[0.7, 1.5], tolerance=0.7)[0].foot == approx((3.1, 0, 2), abs=1e-3)
    slot, faults = desk(screen, foot=[0.7, 1.5], tolerance=0.4)
    assert (faults, slot.width, slot.path) == (["unreachable"], 0, ())


def test_the_stance_is_not_behind_a_wall_of_its_own_room():
    slit = [[0, 0], [3.6, 0], [3.6, 3], [3.7, 3], [3.7, 0], [6, 0], [6, 4], [0, 4]]
    placements = {"desk": box(2.5, 0, 3.5, 1, slots={"use": {"foot": [1.2, 0], "tolerance": 0.3}})}
    assert codes(checked(hall(placements, rooms={"hall": {"floor": slit}}, entry="a"))) == ["no-stance"]


@pytest.mark.parametrize(
    "side, foot", [("front", (3, 0, 1.4)), ("left", (3.9, 0, 0.6)), ("right", (2.1, 0, 0.6)), ("back", None)]
)
def test_the_approach_side(side, foot):
    slot, faults = desk(foot=[0, 0.1], tolerance=1.5, side=side)
    assert (slot.foot, faults) == ((approx(foot, abs=1e-3), []) if foot else (None, ["no-stance"]))


def test_facing_sets_the_pose_and_must_not_turn_from_the_touch_point():
    assert desk(foot=[0, 1], facing=90)[0].pose.yaw == 90
    assert desk(foot=[0, 1], facing=0, touch=[0, 0.75, 0])[1] == ["out-of-reach"]


@pytest.mark.parametrize(
    "height, reach, expected",
    [(1, 1, []), (1, 0.99, ["out-of-reach"]), (2.55, 1.25, []), (2.56, 1.25, ["out-of-reach"])],
)
def test_reach_is_from_the_axis_up_to_the_head(height, reach, expected):
    assert desk(foot=[0, 1], touch=[0, height, 0], reach=reach)[1] == expected


@pytest.mark.parametrize(
    "screen, expected", [({}, ["out-of-reach"]), ({"solid": False}, []), ({"overlaps": "desk"}, [])]
)
def test_the_line_of_sight(screen, expected):
    assert desk({"screen": box(2.5, 1, 3.5, 1.05, 1.6, **screen)}, foot=[0, 1], touch=[0, 0.75, 0])[1] == expected
    assert desk({"screen": box(2.5, 1, 3.5, 1.05, 1.1)}, foot=[0, 1], touch=[0, 0.75, 0])[1] == []


def test_an_area_is_searched_for_a_place_that_works():
    slot, faults = desk({"screen": box(2.6, 1, 3.4, 1.05, 2)}, area=square(-2, 1, 2, 2), touch=[0, 0.75, 0], reach=1.6)
    assert faults == [] and abs(slot.foot[0] - 3) > 0.7


def test_an_empty_area_a_distant_one_and_a_failed_search_are_told_apart():
    touch = {"touch": [0, 0.75, 0], "reach": 2}
    assert desk(area=square(-0.5, 0.5, 0.5, 0.8), **touch)[1] == ["no-stance"]
    assert desk(area=square(-0.5, 2.1, 0.5, 3), **touch)[1] == ["out-of-reach"]
    assert desk({"screen": box(2, 1, 4, 1.05, 2)}, area=square(-0.5, 1, 0.5, 2), **touch)[1] == ["exhausted"]


def test_an_optional_slot_only_warns():
    report = checked(hall({"desk": box(2.5, 0, 3.5, 1, slots={"use": {"foot": [0, 0], "required": False}})}, entry="a"))
    assert (report.ok, codes(report), report.results[0].slots[0].ok) == (True, ["no-stance"], False)


def test_with_no_entry_there_is_no_route_and_a_warning():
    slot, faults = desk(entry=None, foot=[0, 1])
    assert (slot.ok, slot.path, faults) == (True, (), ["no-entry"])


def test_the_entry_is_the_first_outside_door_and_a_pathway_may_end_at_a_slot():
    doors = {"side": door([0, 1], [0, 2]), "back": door([6, 1], [6, 2])}
    placements = {"desk": box(2.5, 0, 3.5, 1, slots={"use": {"foot": [0, 0.7], "tolerance": 0.3}})}
    (result,) = checked(hall(placements, doors=doors, pathways=[{"from": "side", "to": "desk.use"}])).results
    assert (result.slots[0].path[0], result.routes[0].path[-1]) == ((6, 0, 1.5), result.slots[0].foot)


@pytest.mark.parametrize("yaw", [0, 4.45, 37, 223.4])
@pytest.mark.parametrize("foot, stance", [([0, 0.7], (0, 0.9)), ([0.62, 0.66], (0.74, 0.82))], ids=["side", "corner"])
def test_a_tolerance_that_just_reaches_does_so_at_any_angle(yaw, foot, stance):
    placements = {"desk": box(2.5, 0, 3.5, 1, slots={"use": {"foot": foot, "tolerance": 0.2}})}
    report = checked(hall(placements, rooms={"hall": floor(0, 0, 6, 4, yaw=yaw)}, entry="a"))
    (slot,) = report.results[0].slots
    assert (codes(report), slot.offset) == ([], approx(0.2, abs=1e-6))
    assert math.dist(slot.foot, report.results[0].objects["desk"].position) == approx(math.hypot(*stance), abs=1e-6)


@pytest.mark.parametrize("y, expected", [(-0.5, ["no-stance"]), (0.5, ["no-stance"]), (0.1, [])])
def test_a_stance_is_on_no_floor_that_is_more_than_a_step_away(y, expected):
    placements = {"desk": box(5.5, 0, 6, 1, slots={"use": {"foot": [1, 0.5]}})}
    spec = hall(placements, rooms={"den": floor(6, 0, 9, 4, position=[0, y, 0])}, open=[["hall", "den"]], entry="a")
    assert codes(checked(spec)) == expected


def test_a_stance_is_not_inside_a_closet_that_stands_in_the_room():
    placements = {"desk": box(2.5, 0, 3, 0.5, slots={"use": {"foot": [1, 0.25]}})}
    rooms, doors = {"closet": floor(3, 0, 4.5, 1.2)}, {"door": door([3.2, 1.2], [4.2, 1.2], "closet")}
    assert codes(checked(hall(placements, rooms=rooms, doors=doors, entry="a"))) == ["no-stance"]


def test_nothing_is_seen_through_the_joint_of_two_walls():
    spec = hall({"desk": box(5.5, 1.5, 6, 2.5, slots={"use": {"foot": [-1, 0], "touch": [1, 1, 0]}})}, entry="a")
    spec["rooms"]["hall"]["floor"].insert(2, [6, 2])
    assert [fault.data["hidden_by"] for fault in checked(spec).diagnostics] == ["hall"]
