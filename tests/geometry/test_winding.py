import numpy as np
import pytest

from magicengine.geometry.winding import backward
from support.solids import box, grid, normals, ring, turned


def found(*meshes, stated=None):
    marks = backward([(each, np.zeros((len(each), 3)) if stated is None else stated) for each in meshes])
    return np.flatnonzero(np.concatenate(marks)).tolist()


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.9, 1])
def test_a_closed_surface_faces_out_however_much_of_it_was_turned(share):
    shape = ring() + 1000
    wrong = np.random.default_rng(1).random(len(shape)) < share
    assert found(turned(shape, wrong)) == np.flatnonzero(wrong).tolist()


def test_a_mirrored_leg_is_turned():
    assert found(np.vstack([box(), turned(box(low=(2, 0, 0)))])) == list(range(12, 24))


def test_an_outline_a_room_and_a_cavity_are_left():
    assert found(box(), turned(box((2, 2, 2), (-1, -0.5, -1)))) == []
    assert found(np.vstack([box((2, 2, 2), (-1, -0.5, -1)), turned(box())])) == []


def test_a_floor_that_meets_the_back_of_a_wall_is_left():
    assert found(turned(box()[[0, 1, 4, 5]], [2, 3])) == []


def test_a_card_with_two_sides_is_left():
    assert found(np.vstack([box()[:1], turned(box()[:1])])) == []


def test_an_open_sheet_follows_its_surroundings_and_its_normals():
    x, z = np.meshgrid(np.arange(5.0), np.arange(5.0))
    sheet = grid(np.stack([x, 0 * x, z], -1))
    assert found(turned(sheet, [10])) == [10]
    assert found(turned(sheet)) == []
    assert found(turned(sheet), stated=normals(sheet)) == list(range(32))
