import math
import random

import numpy as np
import pytest
from pytest import approx

from magicengine.scene.level.ground import Edge, grounds
from support.levels import Level, agent, box, pillar, ramp, stairs, terrain, tile, turned

FLOOR, A, B = box(0, 12, -1, 0), (1.5, 0, 0), (10.5, 0, 0)
SEEDS = (None, 1, 2)


def stand(ground, at, tolerance=0.01):
    return next(iter(ground.stands_near(at, tolerance, 0.2, 0.2)), None)


def verdict(parts, start=A, end=B, **changes):
    """The same however the level is turned, or the test fails. None where the two grounds differ."""
    found = set()
    for seed in SEEDS:
        level, walks = Level(parts, seed), set()
        for ground in grounds(level.solids, agent(**changes)):
            a, b = (stand(ground, level.placed(at)) for at in (start, end))
            walks.add(bool(a and b and a.region == b.region))
        found.add(walks.pop() if len(walks) == 1 else None)
    (only,) = found
    return only


def walked(parts, start=A, end=B, seed=1, **changes):
    level = Level(parts, seed)
    ground = grounds(level.solids, agent(**changes))[0]
    return level.local(ground.walk(*(stand(ground, level.placed(at)) for at in (start, end))))


def length(points):
    return np.linalg.norm(np.diff(points, axis=0), axis=1).sum()


def sheet(x0, x1, y0, y1, z0=-3, z1=3):
    a, b, c, d = (x0, y0, z0), (x0, y0, z1), (x1, y1, z1), (x1, y1, z0)
    return np.array([(a, b, c), (a, c, d)], float)


def door(gap):
    return [box(5, 6, 0, 3, -3, -gap / 2), box(5, 6, 0, 3, gap / 2, 3)]


@pytest.mark.parametrize("more, passes", [(-0.005, False), (0, None), (0.005, True)])
def test_limits_hold_to_five_millimetres(more, passes):
    gap = 0.8 + more
    assert verdict([FLOOR, *door(gap)]) is passes
    assert verdict([FLOOR, sheet(5, 5, 0, 3, -3, -gap / 2), sheet(5, 5, 0, 3, gap / 2, 3)]) is passes
    assert verdict([box(0, 5, -1, 0), box(5, 7, -1, 0, -gap / 2, gap / 2), box(7, 12, -1, 0)]) is passes
    assert verdict([FLOOR, box(5, 6, 1.8 + more, 4)]) is passes
    assert verdict([FLOOR, box(6, 12, 0, 0.3 - more)], end=(10.5, 0.3, 0)) is passes


@pytest.mark.parametrize("gap", [0.795, 0.805])
def test_a_gap_between_two_corners(gap):
    half = gap / math.sqrt(8)
    assert verdict([FLOOR, box(4, 6 - half, 0, 3, -3, -half), box(6 + half, 8, 0, 3, half, 3)]) is (gap > 0.8)


@pytest.mark.parametrize("degrees", [44.8, 45.2, 80])
def test_a_slope(degrees):
    top = 4 * math.tan(math.radians(degrees))
    assert verdict([FLOOR, ramp(4, 8, -1, 0, top), box(8, 12, 0, top)], end=(10.5, top, 0)) is (degrees < 45)


def test_a_steep_slope_of_small_triangles_is_no_stair():
    hill = terrain(4, 6, -3, 3, np.linspace(0, 3, 31)[:, None] * np.ones(13))
    assert verdict([FLOOR, hill, box(6, 12, 0, 3)], end=(10.5, 3, 0)) is False


@pytest.mark.parametrize("rise", [0.29, 0.31])
def test_a_step_counts_its_bevel(rise):
    end = (10.5, rise, 0)
    assert verdict([FLOOR, ramp(5.8, 6, -1, 0, rise), box(6, 12, 0, rise)], end=end) is (rise < 0.3)
    assert verdict([FLOOR, ramp(5, 6, -2, rise - 1.5, rise), box(6, 12, 0, rise)], end=end) is (rise < 0.3)
    assert verdict([FLOOR, tile(6, 12, 0, rise, -4, 4, 0.1)], end=end, slope=30) is (rise < 0.3)


@pytest.mark.parametrize("bevel", [0.01, 0.04, 0.1])
def test_bevelled_tiles_are_one_floor(bevel):
    tiles = [tile(x + z % 2 / 2, x + z % 2 / 2 + 1, -0.3, 0, z, z + 1, bevel) for x in range(6) for z in range(-1, 2)]
    assert verdict(tiles, end=(5, 0, 1), slope=30) is True


@pytest.mark.parametrize("crack, passes", [(1e-5, True), (0.002, True), (0.045, True), (0.055, False)])
def test_a_crack_too_narrow_for_a_foot(crack, passes):
    tiles = [box(x, x + 2 - crack, -1, 0, z, z + 0.6 - crack) for x in range(0, 12, 2) for z in (-0.9, -0.3, 0.3)]
    assert verdict(tiles, (1, 0, 0), (11, 0, 0)) is passes


def test_a_crack_along_a_narrow_door():
    assert verdict([box(0, 12, -1, 0, -3, -0.02), box(0, 12, -1, 0, 0.02, 3), *door(0.81)]) is True


@pytest.mark.parametrize(
    "wall", [sheet(6, 6, 0, 3), sheet(6, 6.02, 0, 3), sheet(5.99, 6.01, 1, 1), sheet(6, 6, 0, 0.31)]
)
def test_a_thin_wall_is_no_crack(wall):
    for floors in ([FLOOR], [box(0, 6, -1, 0), box(6, 12, -1, 0.001)], [box(0, 5.99, -1, 0), box(6.01, 12, -1, 0)]):
        assert verdict([*floors, wall]) is False


def test_courses_that_are_a_hair_out_of_line_are_no_stairs():
    courses = [box(6 + 0.001 * n, 12, 0.2 * n, 0.2 * n + 0.2) for n in range(5)]
    assert verdict([FLOOR, *courses], end=(10.5, 1, 0)) is False


@pytest.mark.parametrize("width", [0.795, 0.805])
def test_stairs_with_short_treads_and_open_sides(width):
    parts = [FLOOR, stairs(4, 0, 12, z0=-width / 2, z1=width / 2), box(7.36, 12, 0, 2.16)]
    assert verdict(parts, end=(10.5, 2.16, 0)) is (width > 0.8)
    assert verdict(parts, end=(10.5, 2.16, 0), footing=0.05) is True


def test_a_wall_below_takes_nothing_from_the_floor_above():
    assert verdict([FLOOR, box(5, 6, 0, 1.9), box(0, 12, 1.9, 2)], (1.5, 2, 0), (10.5, 2, 0)) is True


def test_footing_keeps_from_a_fall_and_the_radius_from_a_wall():
    ledge = [box(0, 4, -1, 0), box(4, 8, -1, 0, 0, 0.3), box(8, 12, -1, 0)]
    assert verdict(ledge, footing=0.05) is True
    for away, passes in ((0, False), (0.145, False), (0.155, True)):
        assert verdict([*ledge, box(5, 7, -5, 3, -3, -away)], footing=0.05) is passes


def test_floor_inside_a_solid_is_not_offered():
    level = Level([box(0, 12, -4, 0), box(4, 8, 0, 3, -2, 2), pillar(10, 0, 0, 3, 1), box(9, 11, 3, 4, -1, 1)], 1)
    for ground in grounds(level.solids, agent()):
        regions, _ = ground.regions_at(level.placed([(6, 0, 0), (2, -4, 0), (2, 0, 0), (6, 3, 0)]), 0.1, 0.1)
        assert (regions >= 0).tolist() == [False, False, True, True]


def test_a_shell_that_faces_inward_around_the_points_is_a_room():
    level = Level([box(0, 12, 0, 3)[:, ::-1]], 1)
    ground = grounds(level.solids, agent(), level.placed([A, B]))[0]
    assert length(ground.walk(*(stand(ground, level.placed(at)) for at in (A, B)))) == approx(9)


@pytest.mark.parametrize("gap", [0.795, 0.805])
def test_untidy_triangles_change_nothing(gap):
    tidy = np.concatenate([FLOOR, box(2, 9, -0.5, 0, -2, 2), *door(gap)])
    slivers = np.stack([tidy[:, 0], (tidy[:, 0] + tidy[:, 1]) / 2, tidy[:, 1]], axis=1)
    assert verdict([tidy[::2, ::-1], tidy[1::2], tidy[::3], slivers, tidy[:, [0, 0, 0]]]) is (gap > 0.8)


@pytest.mark.parametrize("parts", [[np.zeros((0, 3, 3))], [sheet(0, 0, 0, 3)], [box(0, 0.5, -1, 0)]])
def test_a_level_with_nowhere_to_stand(parts):
    for ground in grounds(Level(parts).solids, agent(footing=0.3)):
        assert (ground.count, len(ground.rim.starts), len(ground.mesh()[1])) == (0, 0, 0)
        assert stand(ground, A, 5) is None and set(ground.borders.kinds) <= {Edge.FALL}


def test_borders_say_what_is_beyond():
    parts = {"floor": FLOOR, "crate": box(1, 2, 0, 0.7, -1, 1), "beam": box(4, 5, 1.5, 2, -1, 1)}
    level = Level(parts | {"hill": ramp(7, 8, -1, 0, 2, -1, 1)}, 1)
    borders = grounds(level.solids, agent())[0].borders
    a, b = level.local(borders.starts), level.local(borders.ends)
    crossing = (np.abs(a[:, 1]) < 0.01) & ((a[:, 2] - 0.1) * (b[:, 2] - 0.1) < 0)
    found = {
        round(a[row, 0]): (borders.kinds[row], round(borders.amounts[row], 1), level.solids.names[borders.owners[row]])
        for row in np.flatnonzero(crossing)
    }
    fall, crate, beam = (Edge.FALL, math.inf, "floor"), (Edge.WALL, 0.7, "crate"), (Edge.LOW, 1.5, "beam")
    hill = {7: (Edge.STEEP, 63.4, "hill"), 8: (Edge.WALL, 2, "hill")}
    assert found == {0: fall, 1: crate, 2: crate, 4: beam, 5: beam, 12: fall} | hill


def test_the_mesh_and_the_rim_bound_the_standing_places():
    ground = grounds(Level([FLOOR, box(5, 7, 0, 0.2, -1, 1)], 1).solids, agent())[0]
    vertices, faces, regions = ground.mesh()
    a, b, c = vertices[faces].transpose(1, 0, 2)
    areas = np.cross(b - a, c - a)[:, 1] / 2
    assert areas.min() > 0 and areas.sum() == approx(11.2 * 5.2, abs=0.06) and set(regions) == {0}
    assert np.linalg.norm(ground.rim.ends - ground.rim.starts, axis=1).sum() == approx(32.8, abs=0.02)


def test_a_walk_is_short_and_keeps_its_distance():
    posts = np.array([(x, z) for x in range(3, 40, 3) for z in range(3, 40, 3)], float)
    parts = [box(0, 42, -1, 0, 0, 42), *(pillar(x, z, 0, 3, 0.3, 12) for x, z in posts)]
    for end in ((40.5, 0, 40.5), (40.5, 0, 1.5), (22.5, 0, 37.5)):
        points = walked(parts, (1.5, 0, 1.5), end)
        assert length(points) < 1.05 * math.dist((1.5, 0, 1.5), end)
        along = np.linspace(points[:-1], points[1:], 100).reshape(-1, 1, 3)
        assert np.linalg.norm(along[..., ::2] - posts, axis=2).min() > 0.4 + 0.3 * math.cos(math.pi / 12)


def test_a_walk_follows_the_floor():
    points = walked([FLOOR, stairs(4, 0, 12), box(7.36, 12, 0, 2.16)], end=(10.5, 2.16, 0))
    assert 9 < length(points) < 10 and np.abs(points[:, 2]).max() < 1e-3
    assert np.interp([3.5, 5.4, 8], points[:, 0], points[:, 1]) == approx([0, 1.08, 2.16], abs=0.01)


def test_a_spiral_passes_over_itself():
    steps = [turned(box(0, 2, 0.15 * n, 0.15 * n + 0.15, -0.45, 0.45), 15 * n) for n in range(50)]
    end = turned((1.3, 7.35, 0), 15 * 47)
    points = walked(steps, turned((1.3, 0.75, 0), 60), end)
    assert points[-1] == approx(end, abs=0.01) and np.diff(points[:, 1]).max() < 0.16


def clutter(seed):
    """Boxes, ramps, stairs and bevelled blocks that run through each other."""
    rng, parts = random.Random(seed), [box(0, 12, -1, 0, -6, 6)]
    for _ in range(14):
        width, depth, rise = rng.uniform(0.3, 4), rng.uniform(0.3, 4), rng.choice([0.1, 0.2, 0.5, 1, 2.5])
        kinds = box(0, width, 0, rise, 0, depth), ramp(0, width, -0.1, 0, rise, 0, depth)
        part = rng.choice([*kinds, stairs(0, 0, 8, z0=0, z1=depth), tile(0, width, 0, rise, 0, depth, 0.07)])
        parts.append(turned(part, rng.uniform(0, 360)) + np.array([rng.uniform(0, 10), 0, rng.uniform(-5, 5)]))
    return parts


@pytest.mark.parametrize("seed, footing", [(0, 0.4), (1, 0.1), (2, 0.1), (3, 0.1)])
def test_the_generous_ground_holds_the_cautious_one_however_it_is_turned(seed, footing):
    vertices, faces, regions = grounds(Level(clutter(seed)).solids, agent(footing=footing))[0].mesh()
    level = Level(clutter(seed), seed)
    generous = grounds(level.solids, agent(footing=footing))[1]
    found, _ = generous.regions_at(level.placed(vertices[faces].mean(axis=1)), 0.02, 0.02)
    assert found.min() >= 0 and len(set(zip(regions, found, strict=True))) == len(set(regions))


def test_a_fan_of_triangles_has_no_seam():
    ring = np.array([turned((2, 0, 0), 22.5 * n) for n in range(17)])
    fan = np.stack([0 * ring[1:], ring[:-1], ring[1:]], axis=1)
    assert verdict([fan], (0, 0, 0), (1.5, 0, 0)) is True


@pytest.mark.parametrize("ledge", [0.005, 0.02])
def test_narrow_ledges_are_no_stairs(ledge):
    courses = [box(6 + ledge * n, 12, 0, 0.2 * n + 0.2) for n in range(7)]
    assert verdict([FLOOR, *courses], end=(10.5, 1.4, 0)) is False


def test_floor_seen_between_open_treads_is_no_border():
    treads = [box(4 + 0.3 * n, 4.27 + 0.3 * n, 0.2 * n + 0.16, 0.2 * n + 0.2) for n in range(8)]
    assert verdict([FLOOR, *treads, box(6.4, 12, 0, 1.6)], end=(10.5, 1.6, 0)) is True


def test_a_border_does_not_wind_up_the_post_of_a_spiral():
    (a, b), (d, c) = (turned([(0.2, 0, 0), (1.6, 0, 0)], degrees) for degrees in (0, 15))
    treads = [turned([(a, b, c), (a, c, d)], 15 * n) + np.array([0, 0.15 * n + 0.15, 0]) for n in range(30)]
    parts = [box(-4, 4, -1, 0, -4, 4), pillar(0, 0, 0, 7, 0.2), *treads, box(-4, 0, 4.4, 4.5, -2.6, -0.2)]
    assert verdict(parts, (3, 0, 3), (-2.5, 4.5, -1.2)) is True
