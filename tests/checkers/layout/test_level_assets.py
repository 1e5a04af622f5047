import pytest

from support.layouts import checked, codes, floor, hall

FACES = [(1, 2, 4, 3), (5, 7, 8, 6), (1, 5, 6, 2), (3, 4, 8, 7), (1, 3, 7, 5), (2, 6, 8, 4)]


def block(x0, x1, y0, y1, z0=-1, z1=1, rise=0):
    return [(x, y + (rise if (x, y) == (x1, y1) else 0), z) for x in (x0, x1) for y in (y0, y1) for z in (z0, z1)]


def steps(x, count=4, y=0, rise=0.18, half=1):
    return [block(x + 0.28 * n, x + 3, y, y + rise * (n + 1), -half, half) for n in range(count)]


def placed(blocks, flipped=False, size=8, **keys):
    """A model in the middle of a room, with a pathway along one wall."""
    lines = []
    for index, corners in enumerate(blocks):
        lines += ["v {} {} {}".format(*corner) for corner in corners]
        lines += ["f " + " ".join(str(8 * index + at) for at in face[:: -1 if flipped else 1]) for face in FACES]
    rooms = {"hall": floor(-size, -size, size, size, height=9)}
    thing = {"parent": "hall", "asset": "thing.obj", **keys.pop("thing", {})}
    spec = hall({"thing": thing}, (-7, -7), (7, -7), rooms=rooms, **keys)
    return checked(spec, {"thing.obj": "\n".join(lines).encode()})


SUNK = {"embed": 5}
RING = [(-6, 6, -6, -1), (-6, 6, 1, 6), (-6, -1, -1, 1), (1, 6, -1, 1)]
LEVELS = {
    "stairs": (steps(0), "climb"),
    "stairs as wide as the agent": (steps(0, half=0.43), "climb"),
    "a ramp": ([block(0, 4, -0.1, 0, rise=1)], "climb"),
    "a pit": ([block(-2, 2, -2, -1.5)], "below"),
    "a hole": ([block(x0, x1, -1, 0, z0, z1) for x0, x1, z0, z1 in RING], "hole"),
    "islands": ([block(-6, -0.3, -1, -0.1), block(0.3, 6, -1, -0.1)], "hole"),
    "too high": ([block(-6, 6, 1, 2, -6, 6), *steps(0, y=2)], "above"),
}


@pytest.mark.parametrize("name", LEVELS)
@pytest.mark.parametrize("yaw, flipped", [(0, False), (20, True), (-20, False)])
def test_a_model_with_floors_of_its_own_needs_a_level(name, yaw, flipped):
    blocks, reason = LEVELS[name]
    report = placed(blocks, flipped, thing=SUNK | {"yaw": yaw})
    (fault,) = report.diagnostics
    assert (fault.code, fault.data["reason"], report.results) == ("layout/needs-level", reason, ())
    assert "`kind: level`" in fault.message and report.exit_status == 2


def test_short_treads_are_found_in_a_large_level():
    assert codes(placed([block(-200, 200, -1, 0, -200, 200), *steps(90)], size=200, thing=SUNK)) == ["needs-level"]


FURNITURE = {
    "a platform": ([block(-3, 3, 0, 0.3, -3, 3)], {}),
    "a tiered platform that it cannot get onto": ([block(-3, 3, 0, 0.5, -3, 3), *steps(0, y=0.5)], {}),
    "a low deck": ([block(-3, 3, 0, 0.18, -3, 3)], {}),
    "a rug with a hole": ([block(x0, x1, 0, 0, z0, z1) for x0, x1, z0, z1 in RING], {}),
    "a deck with a hole": ([block(x0, x1, 0, 0.15, z0, z1) for x0, x1, z0, z1 in RING], {}),
    "a bed with a rim": ([block(-1.04, 1.04, 0, 0.18, -1.04, 1.04), block(-1, 1, 0.18, 0.36)], {}),
    "a stepladder": (steps(0, half=0.25), {}),
    "a column on two plinths": (
        [block(-1, 1, 0, 0.15), block(-0.6, 0.6, 0.15, 0.3, -0.6, 0.6), block(-0.6, 0.6, 0.3, 4, -0.6, 0.6)],
        {},
    ),
    "shelves": ([block(-1, 1, y, y + 0.02) for y in (0.1, 0.28, 0.46, 0.64)], {}),
    "a sunken pillar": ([block(-1, 1, -1, 4)], SUNK),
    "a slab in place of the floor": ([block(-6, 6, -3, 0, -6, 6), block(0, 1, 0, 2)], SUNK),
    "stairs that are not solid": (steps(0), {"solid": False}),
    "stairs with a size": (steps(0), {"size": [3, 1, 2]}),
    "a cellar outside the room": ([block(9, 12, -2, -1.5), block(0, 1, 0, 2)], {"embed": 9}),
}


@pytest.mark.parametrize("name", FURNITURE)
def test_furniture_is_no_level(name):
    blocks, thing = FURNITURE[name]
    assert codes(placed(blocks, thing=thing)) == []


def test_furniture_under_the_floor_is_only_out_of_bounds():
    assert codes(placed([block(-1, 1, -1, -0.5)])) == ["out-of-bounds"]


def test_stairs_are_a_level_only_to_an_agent_that_climbs_them_and_has_somewhere_to_go():
    assert codes(placed(steps(0), rules="wheelchair")) == []
    assert codes(placed(steps(0), pathways=[])) == []
    assert codes(placed(steps(0), rules=["wheelchair", "adult"])) == ["needs-level"]
