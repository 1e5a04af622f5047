import pytest
from pytest import approx

from support.layouts import box, checked, codes, door, floor, hall, route, spot


def with_porch(width, **front):
    """A ramp of 1 m runs from the garden up to the front door."""
    return hall(
        rooms={"garden": floor(0, -8, 6, -4, position=[0, -0.3, 0])},
        doors={"front": door([3 - width / 2, 0], [3 + width / 2, 0], **front)},
        ramps={"porch": {"from": spot(3, -4, "garden"), "to": spot(3, 0), "width": 1}},
        points={"a": spot(1, -6, "garden")},
        pathways=[{"from": "a", "to": "b"}, {"from": "front", "to": "b"}],
    )


@pytest.mark.parametrize("width", [0.7, 0.9, 1, 1.6])
def test_a_ramp_may_end_at_the_front_door_and_does_not_widen_it(width):
    from_garden, from_door = checked(with_porch(width)).results[0].routes
    assert (from_garden.width, from_garden.reachable) == (approx(min(width, 1)), width > 0.8)
    assert from_door.reachable == (width > 0.8)


def test_a_ramp_gets_nobody_through_a_door_that_is_too_low():
    assert not route(with_porch(1, height=1.2)).reachable


@pytest.mark.parametrize("wall", [None, 0, 0.2])
@pytest.mark.parametrize("second, width", [(1.7, 1.4), (1.75, 0.7)])
def test_doors_with_no_wall_between_them_make_one_doorway(wall, second, width):
    spec = hall(doors={"left": door([6, 1], [6, 1.7]), "right": door([6, 2.4], [6, second])})
    if wall is None:
        spec["pathways"] = [{"from": "left", "to": "a"}]
    else:
        spec["rooms"]["den"], spec["points"]["b"] = floor(6 + wall, 0, 9, 4), spot(8, 2, "den")
    found = route(spec)
    assert (found.width, found.reachable) == (approx(width), width > 0.8)


@pytest.mark.parametrize("wall", [0, 0.1])
@pytest.mark.parametrize("is_open, width", [(True, 1), (False, 0.5)])
def test_a_door_joins_both_of_the_rooms_beyond_it(wall, is_open, width):
    spec = hall(
        rooms={"den": floor(6 + wall, 0, 9, 2), "nook": floor(6 + wall, 2, 9, 4)},
        open=[["den", "nook"]] * is_open,
        doors={"door": door([6, 1.5], [6, 2.5])},
        points={"b": spot(8, 3, "nook")},
    )
    assert route(spec).width == approx(width)


@pytest.mark.parametrize("rooms", [{}, {"den": floor(6.2, 0, 9, 4)}], ids=["outside", "inner"])
@pytest.mark.parametrize("ends", [("door", "a"), ("a", "door")])
def test_a_route_takes_the_free_part_of_a_wide_door(rooms, ends):
    spec = hall({"chest": box(5.5, 1, 6, 1.8)}, rooms=rooms, doors={"door": door([6, 1], [6, 3])})
    found = route(spec | {"pathways": [{"from": ends[0], "to": ends[1]}]})
    assert (found.width, found.reachable, bool(found.path)) == (approx(1.2), True, True)


def test_a_low_ceiling_is_named_as_the_cause():
    report = checked(hall(rooms={"hall": floor(0, 0, 6, 4, height=1.5)}))
    assert codes(report) == ["unreachable"] and "`hall` is 1.5 m high" in report.diagnostics[0].message
