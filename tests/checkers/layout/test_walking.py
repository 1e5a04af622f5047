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

from magicengine.checkers.layout.walking import path as paths
from magicengine.checkers.layout.walking import rings
from magicengine.checkers.layout.walking.gap import narrowest_gap
from magicengine.checkers.layout.walking.obstacles import End, Obstacles
from magicengine.checkers.layout.walking.path import Pathfinder
from magicengine.checkers.layout.walking.rays import Rays
from support import venues
from support.layouts import checked, route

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
        path = Pathfinder(obstacles, RADIUS, frozenset()).path(start, goal.at)
        assert (path is not None) == (narrowest_gap(obstacles, start, goal).width >= 2 * RADIUS - 1e-6)
        if path:
            assert shapely.distance(obstacles.shapes, shapely.LineString(path)).min() > RADIUS - 5e-4
            back = Pathfinder(obstacles, RADIUS, frozenset()).path(goal, start.at)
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
    path = Pathfinder(obstacles, RADIUS, frozenset()).path(start, goal.at)
    assert (path is not None) == (width >= 2 * RADIUS - 1e-6)
    if path:
        line = shapely.LineString(path)
        assert (path[0], path[-1]) == (start.at, goal.at)
        assert shapely.distance(obstacles.shapes, line).min() > RADIUS - 5e-4
        least = by_visibility_graph(obstacles, start, goal)
        # The chords may let that disc through a gap that is a few millimetres too narrow for the true one.
        if line.length > least * 1.004:
            assert shapely.LineString(Pathfinder(obstacles, 0.396, frozenset()).path(start, goal.at)).length <= least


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


def slot_lengths(layout):
    report = checked(layout)
    assert not report.diagnostics
    return [slot.length for slot in report.results[0].slots]


@pytest.mark.parametrize("layout", [venues.theatre(50), venues.restaurant(50), venues.hotel(12)])
def test_a_tree_of_paths_gives_the_lengths_that_single_searches_do(layout, monkeypatch):
    monkeypatch.setattr(paths, "_WORK_PER_PIECE", math.inf)
    singly = slot_lengths(layout)
    monkeypatch.setattr(paths, "_WORK_PER_PIECE", -1)
    assert slot_lengths(layout) == approx(singly, abs=1e-3)


@pytest.mark.parametrize("seed", range(1, 20, 2))
def test_a_tree_of_paths_is_as_short_across_the_bare_floor_between_heaps(seed, monkeypatch):
    rng, corners = random.Random(seed), [(0, 0), (40, 0), (40, 40), (0, 40)]
    pieces = [[corners[index - 1], corner] for index, corner in enumerate(corners)]
    for _ in range(rng.randint(1, 4)):
        middle, spread = (rng.uniform(0, 40), rng.uniform(0, 40)), rng.uniform(2, 12)
        for _ in range(rng.randint(10, 50)):
            x, z, size = rng.gauss(middle[0], spread), rng.gauss(middle[1], spread), rng.choice([0.3, 0.3, 0.9, 4])
            count = 2 if size > 1 else 4
            pieces.append([(x + rng.uniform(-size, size), z + rng.uniform(-size, size)) for _ in range(count)])
    obstacles = Obstacles(pieces, [""] * len(pieces))
    spots = [(rng.uniform(0, 40), rng.uniform(0, 40)) for _ in range(15)]
    start, *goals = (End("", at) for at in spots if obstacles.nearest(at)[0] > RADIUS)
    goals, lengths = [goal for goal in goals if narrowest_gap(obstacles, start, goal).width > 2 * RADIUS], []
    for work in (math.inf, -1):
        monkeypatch.setattr(paths, "_WORK_PER_PIECE", work)
        pathfinder = Pathfinder(obstacles, RADIUS, frozenset())
        lengths.append([shapely.LineString(pathfinder.path(start, goal.at)).length for goal in goals])
    assert lengths[1] == approx(lengths[0], rel=0.01)


@pytest.mark.parametrize("seed", range(20))
def test_a_tree_of_paths_goes_only_where_the_way_is_open(seed, monkeypatch):
    monkeypatch.setattr(paths, "_WORK_PER_PIECE", -1)
    obstacles, (start, *goals) = thin_walls(seed)
    pathfinder = Pathfinder(obstacles, RADIUS, frozenset())
    for goal in goals:
        path = pathfinder.path(start, goal.at)
        assert (path is not None) == (narrowest_gap(obstacles, start, goal).width >= 2 * RADIUS - 1e-6)
        assert not path or shapely.distance(obstacles.shapes, shapely.LineString(path)).min() > RADIUS - 5e-4


def test_a_path_across_a_large_hall_is_within_a_percent_of_the_shortest(monkeypatch):
    layout = venues.warehouse(1000)
    found = route(layout)
    monkeypatch.setattr(paths, "_GREED", 1)
    shortest = route(layout)
    assert found.width == shortest.width and shortest.length <= found.length < 1.01 * shortest.length


@pytest.mark.parametrize("venue, size", [(venues.theatre, 40), (venues.restaurant, 40), (venues.warehouse, 200)])
def test_rays_do_not_grow_with_the_square_of_the_hall(venue, size, monkeypatch):
    first_hit, counts = Rays.first_hit, []

    def counted(*arguments):
        counts[-1] += 1
        return first_hit(*arguments)

    monkeypatch.setattr(Rays, "first_hit", counted)
    for layout in (venue(size), venue(10 * size)):
        counts.append(0)
        checked(layout)
    assert counts[1] < 20 * counts[0]  # A search for each seat shoots a hundred times as many.
