"""Drops, jumps and leaks with known answers. Both grounds must agree, or the verdict would be undecided."""

import numpy as np
import pytest
from pytest import approx

from magicengine.scene.level.ground import grounds
from magicengine.scene.level.moves import Moves
from support.levels import Level, agent, box, ramp, stairs, walls

JUMP = {"jump_height": 1, "jump_distance": 3}
NEAR, FAR, FLOOR = box(0, 5, -1, 0), box(6.5, 12, -1, 0), box(0, 12, -1, 0)
A, B = (1.5, 0, 0), (10.5, 0, 0)


class Played:
    def __init__(self, parts, seed=7, **abilities):
        self.level = Level(parts, seed)
        self.sides = [(ground, Moves(ground)) for ground in grounds(self.level.solids, agent(**abilities))]

    def region(self, ground, point):
        return ground.stands_near(self.level.placed(point), 0.01, 0.2, 0.2)[0].region

    def moves(self, start, end):
        return [moves.between(self.region(ground, start), self.region(ground, end)) for ground, moves in self.sides]

    def kind(self, start=A, end=B):
        cautious, generous = (move and move.kind for move in self.moves(start, end))
        assert cautious == generous
        return cautious

    def leaks(self, start=A):
        cautious, generous = (moves.leaks(self.region(ground, start)) for ground, moves in self.sides)
        assert len(cautious) == len(generous)
        return cautious

    def passes(self, point, tolerance=0.4):
        cautious, generous = (
            [move for jump in moves.through(self.level.placed(point), tolerance).values() if (move := jump())]
            for _, moves in self.sides
        )
        assert len(cautious) == len(generous)
        return cautious


def holed(x0, x1, bottom, top, width, sill, lintel):
    """A wall with a window in its middle."""
    sides = [box(x0, x1, bottom, top, -9, -width / 2), box(x0, x1, bottom, top, width / 2, 9)]
    return np.concatenate([*sides, box(x0, x1, bottom, sill, -1, 1), box(x0, x1, lintel, top, -1, 1)])


@pytest.mark.parametrize("rise, reach", [(0, 3), (0.75, 2.25), (-0.44, 3.3)])
@pytest.mark.parametrize("miss", [-0.01, 0.01])
def test_how_far_a_jump_carries(rise, reach, miss):
    played = Played([NEAR, box(5 + reach - 0.8 + miss, 12, -3, rise)], **JUMP)
    assert played.kind(A, (10.5, rise, 0)) == ("jump" if miss < 0 else None)


def test_a_jump_is_a_parabola_from_one_standing_place_to_another():
    played = Played([NEAR, FAR], **JUMP)
    move, _ = played.moves(A, B)
    path = played.level.local(move.path)
    assert (tuple(move.path[0]), tuple(move.path[-1])) == (move.start.at, move.end.at)
    assert (path[0, 0], path[-1, 0]) == approx((4.6, 6.9), abs=0.01)
    assert 0 < path[:, 1].max() <= 1 and np.ptp(np.diff(path[:, 1], 2)) < 1e-9


@pytest.mark.parametrize("rise, kind", [(0.5, "jump"), (0.99, "jump"), (1.01, None)])
def test_a_ledge_takes_a_run_up(rise, kind):
    assert Played([FLOOR, box(6, 12, 0, rise)], **JUMP).kind(A, (10.5, rise, 0)) == kind


@pytest.mark.parametrize("depth, drop, kind", [(0.99, 0, "jump"), (1.01, 0, None), (1.99, 2, "jump"), (2.01, 2, None)])
def test_how_far_down_a_jump_lands(depth, drop, kind):
    assert Played([NEAR, box(6.5, 12, -4, -depth)], **JUMP, drop=drop).kind(A, (10.5, -depth, 0)) == kind


@pytest.mark.parametrize("top, kind", [(0.85, "jump"), (1.01, None), (1.25, None), (5, None)])
def test_a_hurdle_must_be_cleared_by_the_feet(top, kind):
    assert Played([FLOOR, box(6, 6.1, 0, top)], **JUMP).kind() == kind


@pytest.mark.parametrize("ceiling, kind", [(2.25, None), (2.29, None), (2.5, "jump")])
def test_a_hurdle_under_a_ceiling(ceiling, kind):
    assert Played([FLOOR, box(6, 6.1, 0, 0.5), box(0, 12, ceiling, 4)], **JUMP).kind() == kind


@pytest.mark.parametrize(
    "width, lintel, kind", [(0.79, 3, None), (0.85, 3, "jump"), (2, 2.29, None), (2, 2.5, "jump"), (0.9, 2.5, "jump")]
)
def test_a_window(width, lintel, kind):
    assert Played([FLOOR, holed(6, 6.2, 0, 4, width, 0.5, lintel)], **JUMP).kind() == kind


@pytest.mark.parametrize("z0, kind", [(-9, None), (-3, None), (-1.5, "jump")])
def test_a_wall_in_the_gap(z0, kind):
    assert Played([NEAR, box(5.7, 5.8, -9, 5, z0, 9), FAR], **JUMP).kind() == kind


def test_a_wall_of_twelve_thousand_triangles():
    wall = box(6, 6.2, 0, 4)
    for _ in range(5):
        middles = (wall + np.roll(wall, -1, axis=1)) / 2
        corners = (np.stack([wall[:, n], middles[:, n], middles[:, n - 1]], axis=1) for n in range(3))
        wall = np.concatenate([middles, *corners])
    assert Played([FLOOR, wall], **JUMP).kind() is None


def test_a_jump_does_not_bend_round_a_wall():
    pads = [box(3.5, 5, -1, 0, -0.75, 0.75), box(6.5, 8, -1, 0, -0.75, 0.75)]
    screens = [box(5.4, 5.45, -9, 5, -3, 0.1), box(6.3, 6.35, -9, 5, -0.1, 3)]
    assert Played(pads + screens, **JUMP).kind((4.2, 0, 0), (7.2, 0, 0)) is None


def test_closed_rooms_beside_and_below():
    house = [FLOOR, walls(0, 12, -4, 3), box(6, 6.2, 0, 3), box(0, 12, 3, 3.2), box(0, 12, -5, -4)]
    played = Played(house, **JUMP, drop=5)
    assert [moves.from_region(played.region(ground, A)) for ground, moves in played.sides] == [[], []]


@pytest.mark.parametrize("depth, kind", [(0.35, "drop"), (1.99, "drop"), (2.01, None)])
def test_a_drop_goes_one_way(depth, kind):
    played, below = Played([box(0, 5, -4, 0), box(5, 12, -4, -depth)], drop=2), (10.5, -depth, 0)
    assert (played.kind(A, below), played.kind(below, A)) == (kind, None)


@pytest.mark.parametrize("gap, kind", [(0.3, "drop"), (1, None)])
def test_a_drop_crosses_no_gap(gap, kind):
    assert Played([NEAR, box(5 + gap, 12, -4, -3)], drop=5).kind(A, (10.5, -3, 0)) == kind


def test_a_drop_does_not_fly_over_a_wall_below():
    played = Played([NEAR, box(0, 12, -5, -4), box(6.5, 6.6, -4, -3)], drop=5)
    assert (played.kind(A, (5.7, -4, 0)), played.kind(A, (10.5, -4, 0))) == ("drop", None)


def test_a_drop_slides_down_a_steep_bank():
    assert Played([NEAR, ramp(5, 7, -4, 0, -3), box(7, 12, -4, -3)], drop=4).kind(A, (10.5, -3, 0)) == "drop"


@pytest.mark.parametrize("abilities, kind", [({}, None), (JUMP, "jump")])
def test_a_parapet_stops_a_drop(abilities, kind):
    parts = [NEAR, walls(0, 5, 0, 0.5), box(-3, 12, -3, -2, -6, 6)]
    assert Played(parts, drop=3, **abilities).kind(A, (10.5, -2, 0)) == kind


def hatch(width):
    half = width / 2
    around = [
        box(0, 6 - half, -0.2, 0),
        box(6 + half, 12, -0.2, 0),
        box(5, 7, -0.2, 0, half),
        box(5, 7, -0.2, 0, -3, -half),
    ]
    return [*around, walls(0, 12, -4, 3)]


@pytest.mark.parametrize("width, kind", [(0.79, None), (0.82, "drop")])
def test_the_body_must_fit_a_hatch(width, kind):
    assert Played([*hatch(width), box(0, 12, -4, -3)], drop=4).kind(A, (1.5, -3, 0)) == kind


@pytest.mark.parametrize("climb", [ramp(2, 6, 0, 0, 3.6), stairs(2, 0, 20)])
def test_moves_from_the_side_of_a_slope(climb):
    beside = [box(4, 5.5, 0, 2.2, 4, 8), box(0, 12, -2, -1, -9, -3)]
    played = Played([FLOOR, climb, box(-0.2, 2.5, 0, 9, -3.2, -3), *beside], **JUMP, drop=5)
    assert (played.kind(A, (4.7, 2.2, 6)), played.kind(A, (6, -1, -6))) == ("jump", "drop")


def test_a_jump_does_not_pass_through_a_hill_of_its_own_floor():
    hill = [box(0, 5, -1, 0), ramp(3, 4.5, 0, 0, 1.4), ramp(4.5, 5, 0, 1.4, 1.4), box(4.5, 5, 2, 6)]
    assert Played([*hill, box(5, 12, -1, 0)], jump_height=1, jump_distance=8).kind() is None


def test_an_agent_that_only_walks_costs_nothing():
    moves = Played([NEAR, FAR]).sides[0][1]
    assert (moves.from_region(0), moves.through(np.zeros(3), 1)) == ([], {})
    assert "_standing" not in vars(moves)


def test_the_least_abilities_that_would_do():
    def least(parts, end, ability, **more):
        played = Played(parts, **JUMP)
        ground, moves = played.sides[1]
        found = moves.least(played.region(ground, A), played.region(ground, end), ability, 10, **more)
        return found and found[0]

    assert least([NEAR, box(8, 12, -1, 0)], B, "jump_distance") == approx(3.8, abs=0.006)
    assert least([FLOOR, box(6, 12, 0, 1.5)], (10.5, 1.5, 0), "jump_height", jump_distance=5) == approx(1.5, abs=0.006)
    assert least([NEAR, box(0, 12, -5, -4)], (10.5, -4, 0), "drop") == approx(4, abs=0.006)
    assert least([FLOOR, box(6, 6.2, 0, 20)], B, "jump_height") is None


@pytest.mark.parametrize("height, count", [(2.79, 1), (2.81, 0)])
def test_a_point_overhead(height, count):
    assert len(Played([FLOOR], **JUMP).passes((6, height, 0))) == count


@pytest.mark.parametrize("gap, count", [(2, 2), (5, 0)])
def test_a_point_over_a_gap_is_passed_only_by_a_jump_that_lands(gap, count):
    played, point = Played([NEAR, box(5 + gap, 15, -1, 0)], **JUMP), (5 + gap / 2, 2.2, 1)
    passes = played.passes(point)
    assert len(passes) == count
    for move in passes:
        feet = played.level.local(move.path)
        assert ((np.hypot(*(feet - point)[:, ::2].T) < 0.5) & (feet[:, 1] > 0.35)).any()


def test_a_point_above_a_ceiling_is_not_passed():
    assert Played([FLOOR, box(0, 12, 2.2, 4)], **JUMP).passes((6, 2.55, 0)) == []


def test_a_point_on_a_sheet_overhead_is_not_passed_from_below():
    passes = Played([FLOOR, box(-9, 20, 1.9, 1.9, -9, 9)], **JUMP).passes((6, 1.9, 0))
    assert [move.start.at[1] - move.end.at[1] for move in passes] == [approx(0, abs=1e-6)]


def test_an_open_floor_leaks_all_round():
    (leak,) = Played([FLOOR]).leaks()
    assert (leak.owner, leak.length) == (0, approx(36, abs=3))


@pytest.mark.parametrize(
    "top, abilities, count", [(0.5, {}, 0), (0.5, {"drop": 9}, 0), (0.8, JUMP, 1), (1.01, JUMP, 0), (3, JUMP, 0)]
)
def test_a_walled_yard(top, abilities, count):
    assert len(Played([FLOOR, walls(0, 12, -1, top)], **abilities).leaks()) == count


def room(*last_wall):
    return [FLOOR, box(-1, 0, 0, 4), box(-1, 12, 0, 4, 3, 4), box(-1, 12, 0, 4, -4, -3), *last_wall]


@pytest.mark.parametrize("width, lintel, count", [(0.79, 3, 0), (0.81, 3, 1), (1.5, 1.79, 0), (1.5, 1.81, 1)])
def test_the_body_must_fit_the_door(width, lintel, count):
    played = Played(room(holed(11.8, 12, -1, 4, width, 0, lintel)))
    leaks = played.leaks()
    assert len(leaks) == count
    for leak in leaks:
        assert played.level.local(leak.at) == approx([12, 0, 0], abs=0.3) and leak.length == approx(width, abs=0.15)


@pytest.mark.parametrize("abilities, width, count", [({}, 1.5, 0), (JUMP, 1.5, 1), (JUMP, 0.7, 0)])
def test_a_leak_by_a_window(abilities, width, count):
    assert len(Played(room(holed(11.8, 12, -1, 4, width, 0.6, 3)), **abilities).leaks()) == count


@pytest.mark.parametrize("width, count", [(0.05, 0), (0.79, 0), (0.82, 1), (2, 1)])
def test_a_hole_in_the_floor(width, count):
    assert len(Played(hatch(width)).leaks()) == count


def test_a_deep_fall_onto_something_is_no_leak():
    assert Played([*hatch(2), box(0, 12, -40, -39)]).leaks() == []


def test_a_slide_off_the_world():
    assert len(Played(room(ramp(12, 16, -9, 0, -8))).leaks()) == 1


def test_two_openings_are_two_leaks():
    assert len(Played([FLOOR, box(0, 12, 0, 3, 3, 4), box(0, 12, 0, 3, -4, -3)]).leaks()) == 2
