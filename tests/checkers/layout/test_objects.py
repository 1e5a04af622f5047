import math

import pytest
from pytest import approx

from support.layouts import box, checked, codes, door, floor, hall
from support.models import Model


def fault(placements, **more):
    (found,) = checked(hall(placements, pathways=[], **more)).diagnostics
    return found


@pytest.mark.parametrize(
    "thing, surface, amount",
    [
        (box(-0.3, 0, 1, 1), "wall", 0.3),
        (box(1, 0, 2, 1, 2.7), "ceiling", 0.1),
        (box(1, 0, 2, 1, y=-0.002), "floor", 0.002),
    ],
)
def test_out_of_bounds_says_where_and_by_how_much(thing, surface, amount):
    found = fault({"thing": thing})
    assert (found.subjects, found.data["surface"], found.data["overhang"]) == (
        ("thing", "hall"),
        surface,
        approx(amount),
    )
    assert codes(checked(hall({"thing": thing | {"embed": amount}}))) == []


def test_an_overhang_over_a_notch_is_measured_in_its_middle():
    notched = {"floor": [[0, 0], [6, 0], [6, 4], [3.2, 4], [3.2, 3], [2.8, 3], [2.8, 4], [0, 4]]}
    assert fault({"bench": box(2, 3.3, 4, 3.7)}, rooms={"hall": notched}).data["overhang"] == approx(0.2, abs=2e-3)


def test_a_wall_between_rooms_that_are_open_only_to_a_third_still_stands():
    rooms = {"left": floor(0, 4, 3, 7), "right": floor(3, 4, 6, 7)}
    found = fault({"bed": box(2, 5, 3.3, 6)}, rooms=rooms, open=[["hall", "left"], ["hall", "right"]])
    assert found.data["overhang"] == approx(0.3)


def test_an_object_with_no_parent_belongs_to_the_room_that_it_stands_in():
    loose = {"size": [1, 1, 1], "position": [3, 3, 1]}
    report = checked(hall({"bed": loose}, rooms={"loft": floor(0, 0, 6, 4, position=[0, 3, 0])}))
    assert (codes(report), report.results[0].objects["bed"].room) == ([], "loft")


@pytest.mark.parametrize(
    "other, depth",
    [
        (box(2.9, 0, 4, 1), 0.1),
        (box(2.999, 0, 4, 1), None),
        (box(2.2, 0.2, 2.6, 0.6, y=0.95), 0.05),
        (box(2.2, 0.2, 2.6, 0.6, y=1), None),
        (box(2.4, 0.4, 2.6, 0.6, 0.2, 0.4), 0.6),
        (box(2.9, 0.2, 3.5, 0.8, yaw=45), 0.3 * math.sqrt(2) - 0.2),
        (box(1, 0, 4, 2, 0.05), None),
        (box(1, 0, 4, 2, 0.05, 0.5), 0.5),
        (box(2.5, 0, 4, 1, solid=False), None),
        (box(2.5, 0, 4, 1, overlaps="set"), None),
    ],
)
def test_collision_depth(other, depth):
    placements = {"crate": box(2, 0, 3, 1, parent="set"), "other": other}
    report = checked(hall(placements, groups={"set": {"parent": "hall"}}, pathways=[]))
    assert [found.data["depth"] for found in report.diagnostics] == ([approx(depth)] if depth else [])


def test_a_heap_is_reported_only_in_part():
    assert len(checked(hall({f"p{n}": box(2, 0, 3, 1) for n in range(300)})).diagnostics) == 1000


def screen(size):
    built = Model()
    built.root(mesh=built.mesh([(0, 0, 0), (0, size, 0), (0, size, 3 * size)]))
    return {"screen.glb": built.glb()}


def test_a_model_in_centimetres_gets_a_hint():
    placement = {"parent": "hall", "asset": "screen.glb", "position": [3, 0, 0]}
    assert "`units: cm`" in checked(hall({"s": placement}), screen(100)).diagnostics[0].help
    report = checked(hall({"s": placement | {"units": "cm"}}), screen(100))
    assert (codes(report), report.results[0].routes[0].width) == ([], approx(1))


def test_a_model_collides_by_its_true_shape():
    placement = {"parent": "hall", "asset": "screen.glb", "position": [3, 0, 0]}
    assert codes(checked(hall({"s": placement, "under": box(2.8, 2, 3.2, 2.5, 0.5)}), screen(1))) == []
    assert codes(checked(hall({"s": placement, "in": box(2.8, 2, 3.2, 2.5, 0.9)}), screen(1))) == ["collision"]


def test_the_hash_follows_the_geometry_and_not_its_spelling():
    def digest(files=None, rules="adult", **placement):
        return checked(hall({"s": {"parent": "hall", **placement}}, rules=rules), files).results[0].hash

    turned = digest(size=[1, 1, 1], yaw=180)
    assert turned == digest(size=[1, 1, 1], rotation=[0, 1, 0, 0], rules={"agent": {"radius": 0.4}})
    assert turned not in (digest(size=[1, 1, 1]), digest(size=[1, 1, 1], yaw=180, rules="wheelchair"))
    assert digest(screen(1), asset="screen.glb") != digest(screen(0.9), asset="screen.glb")


@pytest.mark.parametrize(
    "opening, thing, expected",
    [
        ({"swing": "in"}, box(2, 0.5, 2.2, 0.7), ["door-swing"]),
        ({"swing": "in"}, box(2.3, 0.8, 2.5, 1), []),
        ({"swing": "in"}, box(1, 0, 1.5, 1), []),
        ({"swing": "in"}, box(1, 0, 3, 1, 0.05), []),
        ({"swing": "in"}, box(2, 0.5, 2.2, 0.7, 0.2, 2.2), []),
        ({"swing": "in", "hinge": "to"}, box(2.3, 0.8, 2.5, 1), ["door-swing"]),
        ({"swing": "out"}, box(2, 0.5, 2.2, 0.7), []),
        ({"clearance": 0.81}, box(2.3, 0.8, 2.5, 1), ["door-clearance"]),
        ({"clearance": 0.8}, box(2.3, 0.8, 2.5, 1), []),
        ({"clearance": 9}, box(2, 4.5, 3, 5, parent="den"), []),
    ],
)
def test_the_space_at_a_door(opening, thing, expected):
    spec = hall({"thing": thing}, doors={"d": door([1.5, 0], [2.5, 0], **opening)}, rooms={"den": floor(0, 4, 6, 6)})
    assert codes(checked(spec)) == expected


@pytest.mark.parametrize("height, solid, blocks", [(0.9, True, False), (1, True, True), (2, False, False)])
def test_the_space_at_a_window(height, solid, blocks):
    spec = hall({"thing": box(2, 0, 3, 0.5, height, solid=solid)}, windows={"w": door([2, 0], [3, 0], clearance=0.3)})
    assert codes(checked(spec)) == ["window-clearance"] * blocks


@pytest.mark.parametrize(
    "thing, anchor, gap",
    [
        (box(1, 0.3, 2, 1), "wall", 0.3),
        (box(1, 0.02, 2, 1), ["wall", "floor"], None),
        (box(1, 0, 2, 1, y=0.1), ["wall", "floor"], 0.1),
        (box(1, 0, 2, 1, y=1.5), "ceiling", 0.1),
        (box(4.2, 0.2, 4.4, 0.4, 0.1, 0.75), "table", None),
        (box(4.2, 0.2, 4.4, 0.4, 0.1, 0.8), "table", 0.05),
        (box(5.2, 0.2, 5.4, 0.4, 0.1, 0.75), "table", 0.2),
    ],
)
def test_anchors(thing, anchor, gap):
    report = checked(hall({"table": box(4, 0, 5, 1, 0.75), "thing": thing | {"anchor": anchor}}))
    assert [(found.code, found.data["gap"]) for found in report.diagnostics] == [("layout/anchor", approx(gap))] * bool(
        gap
    )


def test_a_zone_is_inherited_and_a_clear_one_takes_nothing_else():
    zones = {"nook": {"room": "hall", "area": floor(0, 0, 2, 1)["floor"], "clear": True}}
    more = {"zones": zones, "groups": {"set": {"parent": "hall", "zone": "nook"}}}
    assert fault({"stool": box(1.5, 0, 2.2, 0.5, parent="set")}, **more).data["overhang"] == approx(0.2)
    assert fault({"stool": box(1.8, 0.3, 2.2, 0.7)}, **more).data["depth"] == approx(0.2)
    assert codes(checked(hall({"a": box(1, 0, 2, 1, parent="set"), "b": box(2, 0, 3, 1)}, **more))) == []


@pytest.mark.parametrize(
    "limits, expected",
    [
        ({"min": 2, "max": 2, "facing": 90}, []),
        ({"min": 2.1}, ["distance"]),
        ({"max": 1.9}, ["distance"]),
        ({"facing": 89}, ["facing"]),
    ],
)
def test_constraints(limits, expected):
    placements = {"sofa": box(1, 0, 2, 1), "tv": box(4, 0, 5, 1)}
    assert codes(checked(hall(placements, constraints=[{"from": "sofa", "to": "tv", **limits}]))) == expected


def test_another_agent_keeps_the_layouts_tolerance():
    spec = hall({"p": box(2, 0, 3, 0.5), "q": box(2.99, 0, 4, 0.5)}, rules={"tolerance": 0.02})
    assert codes(checked(spec, rules=("wheelchair",))) == []


def test_a_leaf_does_not_sweep_what_is_behind_a_wall():
    rooms = {"lobby": floor(0, -0.9, 6, 0)}
    doors = {"d": door([2, -0.9], [3.2, -0.9], "lobby", swing="in")}
    assert codes(checked(hall({"shelf": box(2, 0, 3, 0.4)}, rooms=rooms, doors=doors))) == []


def test_floors_that_overlap_are_a_warning():
    assert codes(checked(hall(rooms={"den": floor(5.8, 0, 9, 4)}))) == ["rooms-overlap"]


@pytest.mark.parametrize("y, subjects", [(0, [("chest", "closet")]), (0.4, [("chest", "closet")]), (1, [])])
def test_the_walls_of_a_room_within_a_room_bound_its_objects(y, subjects):
    closet = floor(3, 2.8, 4.5, 4, position=[0, y, 0])
    report = checked(hall({"chest": box(2.5, 3, 3.5, 3.5)}, rooms={"closet": closet}))
    assert [tuple(fault.subjects) for fault in report.diagnostics] == subjects


def test_the_overhang_of_an_object_that_also_lies_along_a_wall():
    room = floor(0, 0, 4, 4.1, yaw=223.54049189813378, position=[10_000, 3.3, 5], scale=[-1, 1, 1])
    chest = {"parent": "hall", "size": [0.3, 2, 1], "position": [3.85, 0, 3.9]}
    (fault,) = checked(hall({"chest": chest}, b=(2, 2), rooms={"hall": room})).diagnostics
    assert fault.data["overhang"] == approx(0.3)
