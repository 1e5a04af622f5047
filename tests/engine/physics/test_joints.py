import numpy as np
from pytest import approx

from support.logic import logic
from support.physics import FLOOR, body, doing, joint
from support.scenes import node

G, STEPS = 9.81, 300
SMALL = "radius=0.05, position="
SCENE = [
    FLOOR,
    body("bob", SMALL + "[0.1, 4, 0]", "spin_drag=0", "shape.sphere"),
    joint("pivot", "ball", "node=bob, at=[-0.1, 1, 0]"),
    body("door", "size=[0.1, 2, 1], yaw=90, position=[10, 0.1, 0]")
    + doing("door", start="self.spin = Vec3(0, 900, 0)"),
    joint("door_hinge", "hinge", "node=door, at=[0, 0, 0.5], limits=[-10, 60]"),
    body("fan", "size=[2, 0.1, 0.2], position=[20, 3, 0]"),
    joint("fan_hinge", "hinge", "node=fan, motor=500, speed=30"),
    doing("fan", "if steps == 120 { drive(fan_hinge, -60) }; if steps == 200 { drive(fan_hinge, 0) }"),
    *(body(id, f"position=[{x}, 3, 0]") for id, x in (("strong", 30), ("weak", 35))),
    joint("strong_rail", "slider", "node=strong, limits=[-1, 2], motor=200, speed=1"),
    joint("weak_rail", "slider", "node=weak, limits=[-1, 2], motor=50, speed=1"),
    body("hung", SMALL + "[40, 5, 0]", op="shape.sphere") + doing("hung", "if steps == 200 { cut(line) }"),
    joint("line", "rope", "node=hung, end=[40, 6, 0], length=3"),
    body("sprung", SMALL + "[50, 5, 0]", "mass=2", "shape.sphere"),
    joint("coil", "spring", "node=sprung, end=[50, 6, 0], stiffness=40, damping=8"),
    node("crane", "group", "position=[60, 5, 0]") + doing("crane", "self.yaw += 0.3; self.vy = 0.2"),
    body("load", "position=[62, 4, 0]") + joint("weld", "fixed", "node=load, to=crane"),
    node("pair", "group", "position=[70, 0, 0]") + logic("pairs", "template", "node=pair, copies=2"),
    body("balloon", "parent=pair, " + SMALL + "[0, 2, 0]", "gravity=-5, mass=1", "shape.sphere"),
    body("weight", "parent=pair") + joint("string", "rope", "node=balloon, to=weight, end=[0, 1, 0]"),
    logic("first", "var", "type=actor"),
    logic(
        "pairing",
        "machine",
        start="first = spawn(pair); spawn(pair, 75, 0)",
        step="if steps == 60 { cut(string, first) }; if steps == 180 { despawn(first); spawn(pair, 80, 0) }",
    ),
]


def yaws(film, id):
    return np.degrees(np.unwrap(film.turns(id).as_euler("YXZ")[:, 0]))


def test_a_pendulum_has_its_period(film):
    crossings = np.flatnonzero(np.diff(np.sign(film.path("bob")[:, 0])))
    assert (crossings[4] - crossings[0]) / 2 / 60 == approx(2 * np.pi * (1.005 / G) ** 0.5, rel=0.02)


def test_a_hinge_turns_about_its_point_as_far_as_its_limit(film):
    assert yaws(film, "door")[1:].max() == approx(90 + 60, abs=2)
    hinges = film.path("door") + film.turns("door").apply([0, 0, 0.5])
    assert np.abs(hinges[1:] - [10.5, 0.1, 0]).max() < 0.02


def test_a_motor_turns_at_the_speed_that_logic_sets(film):
    turned = yaws(film, "fan")
    assert [turned[end] - turned[end - 60] for end in (110, 190, 290)] == approx([30, -60, 0], abs=0.5)


def test_a_motor_lifts_only_what_its_force_can(film):
    assert film.path("strong")[[60, -1], 1] == approx([4, 5], abs=0.06)
    assert film.path("weak")[-1] == approx([35, 2, 0], abs=0.02)


def test_a_rope_holds_at_its_length_until_it_is_cut(film):
    assert film.path("hung")[[199, -1], 1] == approx([3, 0.05], abs=0.02)


def test_a_spring_stretches_by_hookes_law(film):
    assert film.path("sprung")[-1, 1] == approx(5 - 2 * G / 40, abs=0.02)


def test_a_fixed_joint_follows_a_node_that_logic_moves(film):
    assert film.path("load")[-1] == approx([60, 5, -2], abs=0.03)


def test_each_copy_of_a_template_has_a_joint_of_its_own(film):
    first, second = (film.path("balloon", copy)[:, 1] for copy in (1, 2))
    assert second == approx(2, abs=0.02)
    assert first[60] == approx(2, abs=0.02) and first[179] > 10
    assert first[-1] == approx(2, abs=0.02)
