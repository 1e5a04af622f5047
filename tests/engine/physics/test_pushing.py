"""Characters among rigid bodies."""

import numpy as np
from pytest import approx

from support.logic import logic
from support.physics import FLOOR, body, doing, joint
from support.scenes import box, node

STEPS = 240


def walker(id, x, y=0, step="walk(self, 0, 1)"):
    shape = node(id, "shape.cylinder", f"radius=0.3, height=1.7, position=[{x}, {y}, 0]")
    return shape + logic(f"{id}_is", "character", f"node={id}, speed=3, agent={{ radius=0.3 }}") + doing(id, step)


SCENE = [
    FLOOR,
    walker("porter", 0) + body("crate", "position=[0.2, 0, 2]", "mass=30"),
    walker("mover", -10) + body("askew", "yaw=25, position=[-10, 0, 2]", "mass=30"),
    walker("weakling", 10) + body("safe", "position=[10, 0, 2]", "mass=200"),
    walker("giant", 20, step="self.strength = 3000; walk(self, 0, 1)")
    + body("vault", "position=[20, 0, 2]", "mass=200"),
    walker("rammer", 30) + body("pinned", "position=[30, 0, 2]") + box("wall", "size=[5, 3, 0.1], position=[30, 0, 4]"),
    walker("climber", 40.4, 2, "stands = self.ground == stool") + body("stool", "position=[40, 0, 0]", "mass=2"),
    logic("stands", "var", "type=bool"),
    walker("rider", 50, 1, "if steps > 20 { raft.vz = 1 }") + body("raft", "size=[3, 0.6, 3], position=[50, 0, 0]"),
    walker("child", 61.5, 1, "") + body("seesaw", "size=[4, 0.1, 1], position=[60, 0.5, 0]", "spin_drag=2"),
    joint("fulcrum", "hinge", "node=seesaw, at=[0, 0.05, 0], axis=[0, 0, 1], limits=[-10, 10]"),
    walker("target", 70, step="if struck(self, shot) and other == shot { hits += 1 }")
    + logic("hits", "var", "type=int"),
    body("shot", "radius=0.2, position=[70, 1, 5]", "gravity=0, bounce=1", "shape.sphere")
    + doing("shot", start="self.vz = -10"),
    walker("guest", 80) + body("door", "size=[1.4, 2, 0.1], position=[80, 0.05, 2]", "spin_drag=1"),
    joint("door_hinge", "hinge", "node=door, at=[-0.7, 0, 0]"),
    walker("loader", 90) + body("parcel", "position=[90, 0, 2]"),
    node("plate", "group", "position=[90, 0, 6]")
    + node("plate_is", "logic.collider", "node=plate, kind=trigger, size=[1, 1, 1]"),
    logic("loaded", "var", "type=int") + doing("plate", "if entered(parcel) { loaded += 1 }"),
]


def test_a_character_pushes_a_crate_straight_and_at_an_even_pace(film):
    crate, porter = film.path("crate"), film.path("porter")
    assert np.diff(crate[90:, 2]) * 60 == approx(3 * 0.7, abs=0.15)
    assert (crate - porter)[90:, 2] == approx(0.8, abs=0.05)
    assert crate[-1, :2] == approx([0.2, 0], abs=0.05)
    assert film.turns("crate")[-1].magnitude() < 0.05


def test_a_crate_that_stands_at_an_angle_goes_the_way_that_the_character_does(film):
    assert film.path("askew")[-1] == approx(film.path("crate")[-1] - [10.2, 0, 0], abs=0.35)


def test_strength_decides_what_can_be_moved(film):
    assert film.path("safe")[-1, 2] == approx(2, abs=0.03)
    assert film.path("weakling")[-1, 2] == approx(1.2, abs=0.05)
    assert film.path("vault")[-1, 2] > 4


def test_a_crate_is_not_pushed_through_a_wall(film):
    assert film.path("pinned")[:, 2].max() == approx(3.45, abs=0.03)
    assert film.path("rammer")[-1] == approx([30, 0, 2.65], abs=0.05)


def test_a_light_crate_stays_still_under_a_character(film):
    assert film.values("stands")[-1]
    assert film.path("climber")[-1] == approx([40.4, 1, 0], abs=0.01)
    assert film.path("stool")[-1] == approx([40, 0, 0], abs=0.01)


def test_a_character_rides_a_body(film):
    assert film.path("raft")[-1, 2] > 3
    assert (film.path("rider") - film.path("raft"))[-1] == approx([0, 0.6, 0], abs=0.1)


def test_a_character_weighs_on_a_body_that_has_a_joint(film):
    assert film.turns("seesaw")[-1].as_rotvec(degrees=True) == approx([0, 0, -10], abs=1)


def test_a_body_bounces_off_a_character(film):
    assert film.values("hits")[-1] == 1
    assert film.path("shot")[-1, 2] > 20
    assert film.path("target")[-1] == approx([70, 0, 0], abs=0.05)


def test_a_character_goes_through_a_swinging_door(film):
    assert film.path("guest")[-1, 2] > 6
    assert film.turns("door").magnitude().max() > 1


def test_a_trigger_senses_a_body(film):
    assert film.values("loaded")[-1] == 1
