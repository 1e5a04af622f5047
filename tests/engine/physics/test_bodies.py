"""Rigid bodies, held to school physics."""

import numpy as np
import pytest
from pytest import approx

from support.logic import logic
from support.physics import FLOOR, body, doing
from support.scenes import box, node

G, STEPS = 9.81, 240
UP = [0, 1, 0]


def var(id, type="int"):
    return logic(id, "var", f"type={type}")


def place(x, y, z):
    return f"position=[{x}, {y}, {z}]"


SCENE = [
    FLOOR,
    body("dropped", place(0, 5, 0)),
    *(var("landings"), var("resting", "bool"), var("hardest", "fixed"), var("sleeping", "bool")),
    doing(
        "dropped",
        "if struck(self, floor) and other == floor { landings += 1 }; resting = in_contact(self);"
        "hardest = max(hardest, self.impact); sleeping = self.asleep",
    ),
    body("bouncer", place(10, 4.5, 0), "bounce=0.8", "shape.sphere"),
    body("slider", place(20, 0, 0), "mass=20, friction=0.25"),
    doing("slider", "if steps == 30 { push(self, Vec3(0, 0, 100)) }"),
    body("roller", place(30, 0.5, 0), "spin_drag=0", "shape.sphere"),
    doing("roller", start="self.vz = 7"),
    body("bullet", "radius=0.05, " + place(40, 1, -20), "gravity=0, mass=0.01", "shape.sphere"),
    doing("bullet", start="self.vz = 300"),
    node("sheet", "shape.plane", "size=[4, 4], rotation=[0.7071068, 0, 0, 0.7071068], " + place(40, 1, 0)),
    body("spun", "size=[2, 1, 1], yaw=90, " + place(50, 5, 0), "gravity=0, spin_drag=0, mass=12"),
    doing("spun", start="push_at(self, Vec3(5, 0, 0), Vec3(50, 5.5, 1))"),
    var("spin_y", "fixed") + logic("spin_reader", "machine", step="spin_y = spun.spin.y"),
    body("moved", place(60, 0, 0)),
    doing("moved", "if steps == 150 { self.x = 63; self.y = 2; self.yaw += 90 }"),
    body("tipped", "size=[0.3, 2, 0.3], " + place(70, 0, 0)),
    doing(
        "tipped",
        "if steps == 1 { self.spin = Vec3(300, 0, 0) }; if steps == 200 { put_down(self, Vec3(70, 0, 5), 30) }",
    ),
    body("steady", "size=[0.3, 2, 0.3], " + place(75, 0, 0), "upright=true"),
    doing("steady", "if steps == 1 { push_at(self, Vec3(0, 0, 20), Vec3(75, 2, 0)) }"),
    box("lift", "size=[3, 0.2, 3], " + place(80, 1, 0))
    + doing("lift", "if steps == 90 { self.vy = 1; self.vx = 0.5 }"),
    body("cargo", place(80, 1.2, 0)),
    box("trap", "size=[3, 0.2, 3], " + place(90, 3, 0)) + doing("trap", "if steps == 150 { self.shown = false }"),
    body("victim", place(90, 3.2, 0)),
    body("frozen", place(100, 50, 0)),
    logic("freezer", "machine", step="frozen.shown = steps < 10 or steps >= 100"),
    node("wing", "group", "yaw=90, scale=2, " + place(110, 1, 0)),
    body("nested", "parent=wing, size=[2, 0.5, 0.5], rotation=[0, 0, 0.3826834, 0.9238795], " + place(1, 2, 0)),
    body("flung", "parent=wing, " + place(-3, 2, 0), "gravity=0") + doing("flung", start="self.vx = 1"),
    *(body(f"stack_{n}", place(120, n, 0)) for n in range(6)),
    body("drop", place(130, 3, 0), op="shape.sphere") + logic("drops", "template", "node=drop, copies=1"),
    var("copy", "actor"),
    logic("dripping", "machine", step="if steps % 100 == 1 { despawn(copy); copy = spawn(drop); copy.z = steps / 10 }"),
    body("lost", place(140, 0, 0), "gravity=0") + doing("lost", "self.vy = 300; if steps == 1 { self.y = 29990 }"),
    var("is_kept", "bool") + logic("keeper", "machine", step="is_kept = lost.alive"),
    body("boxed", place(150, 3, 0)) + node("boxed_ball", "logic.collider", "node=boxed, shape=sphere, radius=1"),
    node("table", "group", place(160, 2, 0)) + logic("table_body", "rigid_body", "node=table"),
    box("table_top", "parent=table, size=[2, 0.1, 2], " + place(0, 1, 0)),
    box("table_foot", "parent=table, size=[1.5, 1, 1.5]"),
]


def test_a_body_falls_on_a_parabola_lands_once_and_sleeps(film):
    heights = film.path("dropped")[:, 1]
    assert heights[50] == approx(5 - G * (50 / 60) ** 2 / 2, abs=0.03)
    assert heights[-1] == approx(0, abs=0.005)
    assert film.values("landings")[-1] == 1
    assert film.values("hardest")[-1] == approx((2 * G * 5) ** 0.5, rel=0.05)
    assert [film.values(id)[[30, -1]].tolist() for id in ("resting", "sleeping")] == [[0, 1], [0, 1]]


def test_a_bounce_keeps_its_share_of_the_speed(film):
    assert film.path("bouncer")[70:130, 1].max() - 0.5 == approx(4 * 0.8**2, rel=0.05)


def test_friction_stops_a_pushed_body(film):
    assert film.path("slider")[-1] == approx([20, 0, 5**2 / (2 * 0.25 * G)], abs=0.1)


def test_a_sliding_sphere_ends_by_rolling_at_five_sevenths_of_its_speed(film):
    path = film.path("roller")
    assert path[-1] - path[-61] == approx([0, 0, 5], abs=0.05)


def test_a_bullet_does_not_pass_through_a_sheet(film):
    assert -0.2 < film.path("bullet")[:, 2].max() < 0


def test_a_push_off_centre_spins_a_body_by_its_inertia(film):
    inertia = 12 * (2**2 + 1**2) / 12
    assert film.values("spin_y")[5] == approx(np.degrees(5 * 1 / inertia), rel=0.01)
    assert film.turns("spun")[60].as_rotvec() == approx([0, np.pi / 2 + 1, 0], abs=0.02)


def test_assigning_a_position_teleports_and_wakes_a_body(film):
    assert film.path("moved")[-1] == approx([63, 0, 0], abs=0.02)
    assert film.turns("moved")[-1].as_rotvec(degrees=True) == approx([0, 90, 0], abs=1)


def test_put_down_stands_up_a_body_that_fell_over(film):
    assert film.turns("tipped")[199].apply(UP)[1] < 0.1
    assert film.turns("tipped")[-1].as_rotvec(degrees=True) == approx([0, 30, 0], abs=0.5)
    assert film.path("tipped")[-1] == approx([70, 0, 5], abs=0.01)


def test_an_upright_body_never_tips(film):
    assert film.path("steady")[-1, 2] > 0.2
    assert film.turns("steady").apply(UP)[:, 1].min() == approx(1)


def test_a_lift_wakes_and_carries_a_body_with_no_lag(film):
    assert film.path("lift")[-1, 1] > 3
    assert (film.path("cargo") - film.path("lift"))[-1] == approx([0, 0.2, 0], abs=0.03)
    assert (film.path("cargo") - film.path("lift"))[120:, 1] == approx(0.2, abs=0.008)


def test_a_hidden_solid_lets_go_of_a_sleeping_body(film):
    assert film.path("victim")[[149, -1], 1] == approx([3.2, 0], abs=0.01)


def test_a_hidden_body_waits(film):
    heights = film.path("frozen")[:, 1]
    assert heights[10] == heights[100]
    assert heights[140] == approx(50 - G * (50 / 60) ** 2 / 2, abs=0.05)


def test_a_body_in_a_turned_and_scaled_parent_lives_in_the_world(film):
    assert film.path("flung")[60] == approx([-3, 2, 0.5], abs=0.01)
    stated = np.array([[0.7071068, 0.7071068, 0], [-0.7071068, 0.7071068, 0], [0, 0, 1]])
    corners = np.array([(x, y, z) for x in (-1, 1) for y in (0, 0.5) for z in (-0.25, 0.25)]) @ stated
    heights = 1 + 2 * (film.turns("nested")[-1].apply(corners) + film.path("nested")[-1])[:, 1]
    assert np.sort(heights) == approx([0] * 4 + [1] * 4, abs=0.02)


def test_a_stack_stands(film):
    assert film.path("stack_5")[-1] == approx([120, 5, 0], abs=0.03)


@pytest.mark.parametrize("step", [1, 101])
def test_a_copy_that_takes_the_place_of_another_starts_afresh(film, step):
    path = film.path("drop", copy=1)
    assert path[step + 30] == approx([130, 3 - G / 8, step // 10], abs=0.03)
    assert path[step + 99] == approx([130, 0.5, step // 10], abs=0.01)


def test_a_body_that_leaves_the_world_is_despawned(film):
    assert film.values("is_kept")[[1, 10]].tolist() == [1, 0]


def test_a_collider_or_the_hull_of_its_parts_is_the_shape_of_a_body(film):
    assert film.path("boxed")[-1, 1] == approx(0.5, abs=0.01)
    assert film.path("table")[-1] == approx([160, 0, 0], abs=0.02)
