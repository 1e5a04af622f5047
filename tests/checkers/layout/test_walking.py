"""Gaps and paths, against slow methods that share nothing with the fast ones."""

import heapq
import math
import random
from itertools import islice, pairwise

import numpy as np
import pytest
import shapely
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pytest import approx

from magicengine.checkers.layout.walking import rings
from magicengine.checkers.layout.walking.gap import narrowest_gap
from magicengine.checkers.layout.walking.obstacles import End, Obstacles
from magicengine.checkers.layout.walking.path import Rays, shortest_path

RADIUS = 0.4


def clutter(seed):
    """Odd seeds lie on a grid, where corners line up, boxes touch, and gaps are exactly the diameter."""
    rng, corners = random.Random(seed), [(0, 0), (10, 0), (10, 8), (0, 8)]
    pieces = [[corners[index - 1], corner] for index, corner in enumerate(corners)]
    for _ in range(rng.randint(3, 22)):
        if seed % 2:
            x, z, dx, dz = (0.4 * rng.randint(0, most) for most in (24, 19, 4, 4))
            pieces.append([(x, z), (x + dx, z), (x + dx, z + dz), (x, z + dz)])
        else:
            x, z, reach = rng.uniform(0, 10), rng.uniform(0, 8), rng.choice([0.3, 0.9, 2])
            count = rng.randint(1, 2 if reach > 1 else 6)
            pieces.append([(x + rng.uniform(-reach, reach), z + rng.uniform(-reach, reach)) for _ in range(count)])
    obstacles = Obstacles(pieces, [str(index) for index in range(len(pieces))])
    spots = ((0.4 * rng.randint(1, 24), 0.4 * rng.randint(1, 19)) for _ in range(1000))
    free = (End("end", at) for at in spots if obstacles.nearest(at)[0] > RADIUS - 1e-9)
    return obstacles, next(free), next(free)


def thin_walls(seed):
    """Runs of walls from no width to a millimetre, whose joints miss by as little, as slices of a model do."""
    rng, corners = random.Random(seed), [(0, 0), (10, 0), (10, 8), (0, 8)]
    pieces = [[corners[index - 1], corner] for index, corner in enumerate(corners)]
    finest = rng.randint(3, 9)

    def near(x, z):
        size = rng.choice([0, 10 ** -rng.uniform(finest - 1, finest), 10 ** -rng.uniform(3, 9)])
        return x + rng.uniform(-size, size), z + rng.uniform(-size, size)

    for _ in range(rng.randint(1, 5)):
        at, course = (rng.uniform(1, 9), rng.uniform(1, 7)), rng.choice([0, math.pi / 2, rng.uniform(0, math.tau)])
        for _ in range(rng.randint(1, 5)):
            length = rng.choice([0, 1e-6, 1e-3, 0.5, 1, 2])
            to = at[0] + length * math.cos(course), at[1] + length * math.sin(course)
            for _ in range(rng.randint(1, 3)):
                pieces.append([near(*end) for end in (at, to) for _ in range(rng.randint(1, 2))])
            at, course = to, course + rng.choice([0, 0, 1e-7, -1e-4, math.pi / 2, math.pi, rng.uniform(-2, 2)])
    obstacles = Obstacles(pieces, [str(index) for index in range(len(pieces))])
    spots = ((rng.uniform(0, 10), rng.uniform(0, 8)) for _ in range(1000))
    free = [End("end", at) for at in islice((at for at in spots if obstacles.nearest(at)[0] > RADIUS), 6)]
    return obstacles, free


def assert_open_ways_have_clear_paths(seed):
    obstacles, ends = thin_walls(seed)
    for start, goal in pairwise(ends):
        path = shortest_path(Rays(obstacles, RADIUS, frozenset()), start, goal.at)
        assert (path is not None) == (narrowest_gap(obstacles, start, goal).width >= 2 * RADIUS - 1e-6)
        if path:
            assert shapely.distance(obstacles.shapes, shapely.LineString(path)).min() > RADIUS - 5e-4
            back = shortest_path(Rays(obstacles, RADIUS, frozenset()), goal, start.at)
            assert shapely.LineString(back).length == approx(shapely.LineString(path).length, abs=1e-3)


def are_joined(obstacles, start, goal, radius):
    free = shapely.box(0, 0, 10, 8).difference(
        shapely.union_all(shapely.buffer(obstacles.shapes, radius, quad_segs=64))
    )
    parts = shapely.get_parts(free)
    return any(shapely.intersects_xy(parts, *start.at) & shapely.intersects_xy(parts, *goal.at))


def by_visibility_graph(obstacles, start, goal):
    """The length for a disc made of 24 chords, which is a little under the true one."""
    solid = shapely.union_all(shapely.buffer(obstacles.shapes, RADIUS - 1e-5, quad_segs=6))
    points = np.array([start.at, goal.at, *shapely.get_coordinates(solid)])
    shapely.prepare(core := solid.buffer(-1e-7, join_style="mitre"))
    queue, is_open = [(0, 0, 0)], np.ones(len(points), bool)
    while queue[0][2] != 1:
        _, travelled, here = heapq.heappop(queue)
        if is_open[here]:
            is_open[here] = False
            others = np.flatnonzero(is_open)
            lines = shapely.linestrings(np.stack([points[[here] * len(others)], points[others]], axis=1))
            for there in others[~shapely.intersects(core, lines)]:
                further = travelled + math.dist(points[here], points[there])
                heapq.heappush(queue, (further + math.dist(points[there], goal.at), further, there))
    return queue[0][1]


def assert_agrees(seed):
    obstacles, start, goal = clutter(seed)
    width = narrowest_gap(obstacles, start, goal).width
    assert not are_joined(obstacles, start, goal, width / 2 + 5e-4)
    assert width < 0.002 or are_joined(obstacles, start, goal, width / 2 - 5e-4)
    path = shortest_path(Rays(obstacles, RADIUS, frozenset()), start, goal.at)
    assert (path is not None) == (width >= 2 * RADIUS - 1e-6)
    if path:
        line = shapely.LineString(path)
        assert (path[0], path[-1]) == (start.at, goal.at)
        assert shapely.distance(obstacles.shapes, line).min() > RADIUS - 5e-4
        least = by_visibility_graph(obstacles, start, goal)
        # The chords may let that disc through a gap that is a few millimetres too narrow for the true one.
        if line.length > least * 1.004:
            assert (
                shapely.LineString(shortest_path(Rays(obstacles, 0.396, frozenset()), start, goal.at)).length <= least
            )


@settings(max_examples=80)
@given(st.integers(0, 10**6))
def test_gap_and_path_agree_with_buffers_and_a_visibility_graph(seed):
    assert_agrees(seed)


@settings(max_examples=150)
@given(st.integers(0, 10**6))
@example(53)  # Joints that miss by less than a micrometre, along the way and across it.
@example(115)
@example(196)
def test_an_open_way_among_thin_walls_has_a_clear_path_of_one_length_both_ways(seed):
    assert_open_ways_have_clear_paths(seed)


@pytest.mark.parametrize("seed", range(5))
def test_skipping_buried_pieces_changes_no_gap(seed, monkeypatch):
    rng, corners = random.Random(seed), [(0, 0), (60, 0), (60, 40), (0, 40)]
    heaps = [(rng.uniform(20, 40), z) for z in range(2, 40, 9)]
    pieces = [[corners[index - 1], corner] for index, corner in enumerate(corners)]
    pieces += [[(x + rng.gauss(0, 1), z + rng.gauss(0, 1))] for x, z in heaps for _ in range(60)]
    obstacles, ends = Obstacles(pieces, [""] * len(pieces)), (End("a", (8, 20)), End("b", (52, 20)))
    plain = narrowest_gap(obstacles, *ends)
    monkeypatch.setattr(rings, "_CROWD", 10)
    assert 4 < plain.width == approx(narrowest_gap(Obstacles(pieces, obstacles.names), *ends).width)
