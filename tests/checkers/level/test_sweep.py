"""The swept body and the algebra of jumps, against dense samples."""

import numpy as np
import pytest

from magicengine.scene.level.columns import Columns
from magicengine.scene.level.flight import arcs
from magicengine.scene.level.flight.sweep import Lines, Places, Sweep, in_gaps
from magicengine.scene.level.flight.triangles import extents, seen_from, shadow, spans
from support.levels import agent, box

JUMPER = agent(jump_height=1, jump_distance=3)


def places(points, blur=0.0):
    points = np.array(points, float)
    return Places(points[:, ::2], np.full(len(points), blur), points[:, 1], points[:, 1], np.full(len(points), 0.3))


def dense(triangle, count=120):
    u, v = (each.ravel() for each in np.meshgrid(*[np.linspace(0, 1, count)] * 2))
    kept = u + v <= 1 + 1e-9
    return np.column_stack([1 - u - v, u, v])[kept] @ triangle


def some_triangles(count, seed):
    """A third are upright, and some are level or have no area."""
    triangles = np.random.default_rng(seed).uniform(-1, 1, (count, 3, 3))
    triangles[::3, 2, ::2] = triangles[::3, 1, ::2]
    triangles[1::7, :, 1] = 0.25
    triangles[2::11, 2] = triangles[2::11, 0]
    return triangles


def test_a_disc_meets_triangles_where_their_points_are():
    triangles = some_triangles(150, 1)
    seen = seen_from(triangles, np.zeros((1, 2)))
    found = np.column_stack([*extents(seen, 0, 0.4), *spans(seen, np.full(150, 0.4))])
    for triangle, (bottom, top, first, last) in zip(triangles, found, strict=True):
        x, y, z = dense(triangle).T
        inside, nearly = np.hypot(x, z) <= 0.4, np.hypot(x, z) <= 0.43
        assert y[nearly].min(initial=np.inf) - 0.03 <= bottom <= y[inside].min(initial=np.inf) + 1e-9
        assert y[nearly].max(initial=-np.inf) + 0.03 >= top >= y[inside].max(initial=-np.inf) - 1e-9
        for radius, slack in (0.4, 1e-9), (0.43, -0.03):
            half = np.sqrt(radius**2 - z[abs(z) <= radius] ** 2)
            least, most = (x[abs(z) <= radius] - half).min(initial=9), (x[abs(z) <= radius] + half).max(initial=-9)
            within = [min(first, 9) <= least + abs(slack), max(last, -9) >= most - abs(slack)]
            around = [min(first, 9) >= least - abs(slack), max(last, -9) <= most + abs(slack)]
            assert all(within if slack > 0 else around)


def test_a_shadow_is_of_the_part_between_two_heights():
    slanted = np.array([[[0, 0, 0], [4, 4, 0], [0, 0, 4]]], float)
    assert shadow(slanted, 1, 2, 0).area == pytest.approx(2.5)
    assert shadow(slanted * [1, 1, 0], 1, 2, 0.5).bounds == (0.5, -0.5, 2.5, 0.5)
    assert shadow(slanted, 4, 5, 1).is_empty


def test_the_widest_gap_of_each_range():
    rows, firsts, lasts = np.array([[0, -1, 2], [0, 3, 4], [1, -1, 5], [1, 4, 11], [3, 1, 2]]).T
    middles = in_gaps(rows, firsts * 1.0, lasts * 1.0, np.zeros(4), np.array([10.0, 10, 10, 0]))
    np.testing.assert_array_equal(middles, [7, np.nan, 5, 0])


def test_a_clear_arc_touches_nothing_and_a_blocked_one_touches_something():
    rng, verdicts = np.random.default_rng(2), []
    for triangle in some_triangles(120, 3) + np.array([0, 1, 0]):
        start, end, bulge = [-1.5, rng.uniform(-2, 2), 0], [1.5, rng.uniform(-2, 2), rng.uniform(-1, 1)], rng.random(1)
        lines = Lines(*(places([at])._replace(lift=np.zeros(1)) for at in (start, end)))
        sweep = Sweep(Columns(triangle[None]), JUMPER)
        shares = np.linspace(0, 1, 150)[:, None]
        feet = start + shares * np.subtract(end, start) + 4 * bulge * shares * (1 - shares) * [0, 1, 0]
        x, y, z = np.moveaxis(dense(triangle, 40)[:, None] - feet, 2, 0)
        depth = np.minimum(0.4 - np.hypot(x, z), np.minimum(y, 1.8 - y)).max()
        (is_clear,), (is_open,) = sweep.clear(lines, bulge), ~np.isnan(sweep.open_bulges(lines, bulge, bulge))
        assert (depth < 0.001 and is_open) if is_clear else depth > -0.06
        verdicts.append(is_clear)
    assert 20 < sum(verdicts) < 100


def test_what_blocks_two_cells_blocks_every_jump_between_them():
    rng, proofs = np.random.default_rng(4), 0
    for triangle in some_triangles(60, 5) * [1, 2, 1]:
        sweep, ends = Sweep(Columns(triangle[None]), JUMPER), np.array([[-1.2, 0, 0], [1.2, 0, 0]])
        cells = Lines(places(ends[:1], 0.2), places(ends[1:], 0.2))
        if np.isnan(sweep.open_bulges(cells, np.zeros(1), np.ones(1))[0]):
            lines = Lines(*(places(end + rng.uniform(-0.14, 0.14, (30, 3)) * [1, 0, 1]) for end in ends))
            assert not sweep.clear(lines, rng.random(30)).any()
            proofs += 1
    assert proofs > 5


@pytest.mark.parametrize("top, is_clear", [(0.29, True), (0.31, False)])
def test_the_feet_pass_through_only_what_is_within_a_step(top, is_clear):
    sweep, lines = Sweep(Columns(box(1, 1.1, -1, top)), JUMPER), Lines(places([(0, 0, 0)]), places([(2, 0, 0)]))
    assert sweep.clear(lines, np.zeros(1)).tolist() == [is_clear]


@pytest.mark.parametrize("run, rise", [(3, 0), (1, 0), (1.5, 1), (2.4, 0.5), (0.5, 0.5), (3.6, -1), (0.1, -1)])
def test_the_lowest_and_highest_jumps_keep_to_the_limits(run, rise):
    for bulge in np.concatenate(arcs.bulges(JUMPER, *np.array([[run], [rise], [rise]], float))):
        if bulge:
            climb = rise + 4 * bulge
            assert climb**2 / (16 * bulge) <= 1 + 1e-9 and run * climb / (4 * bulge) <= 3 + 1e-9
            assert climb >= 0 >= rise - 4 * bulge
    assert (rise + 4 * bulge) ** 2 / (16 * bulge) == pytest.approx(1)


def test_a_jump_goes_further_to_a_lower_landing():
    runs = arcs.longest_run(JUMPER, "jump", np.array([1, 0.75, 0, -3]))
    assert runs.tolist() == [1.5, 2.25, 3, 4.5]
    assert arcs.least_height(np.array([1, 2.25, 3.1]), 0.75, 3).tolist() == [0.75, 1, np.inf]
