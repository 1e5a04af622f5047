"""What holds of every level, tried on some with known answers and on some made at random."""

import math
import random
from itertools import product, takewhile
from typing import NamedTuple

import numpy as np
import pytest

from magicengine import api
from support import levels
from support.buildings import Building
from support.levels import LIMITS, Level, box, course, pillar, ramp, stairs, terrain, tile, turned, walls
from support.witness import route_faults, sampled

FLOOR, A, B = box(0, 12, -1, 0), (1.5, 0, 0), (10.5, 0, 0)
JUMP = {"jump": {"height": 1, "distance": 3}}


class Case(NamedTuple):
    parts: list
    end: tuple = B
    agent: dict = {}  # noqa: RUF012 - never changed
    start: tuple = A


def report_on(folder, level, points, agent, **keys):
    """Every route in it has been confirmed against the triangles."""
    report = api.check(level.write(folder, points, agent, **keys), cwd=folder)
    assert report.results, report.diagnostics
    for route in report.results[0].routes:
        assert route_faults(level.solids.triangles, agent_of(agent), route.path, route.legs) == []
        if route.path:
            assert math.dist(level.local(route.path[0])[::2], points[route.start][::2]) <= agent_of(agent).radius + 0.01
            assert arrives(route, level.placed(points[route.end]), agent_of(agent))
    return report


def arrives(route, point, agent):
    """It ends at the point, or with a jump that passes through it."""
    jumped = len(list(takewhile(lambda leg: leg == "jump", reversed(route.legs))))
    offsets = point - sampled(np.array(route.path[-1 - jumped :]), 0.005)
    is_beside = np.hypot(*offsets[:, ::2].T) <= agent.radius + 0.01
    return (is_beside & (offsets[:, 1] >= -agent.step - 0.01) & (offsets[:, 1] <= agent.height + 0.01)).any()


def agent_of(keys):
    jump = {f"jump_{key}": value for key, value in keys.get("jump", {}).items()}
    return levels.agent(**{key: value for key, value in keys.items() if key != "jump"}, **jump)


def verdict(folder, case, seed, damage=None):
    parts = damaged(case.parts, damage, seed) if damage else case.parts
    report = report_on(folder, Level(parts, seed), {"a": case.start, "b": case.end}, case.agent)
    return report.results[0].routes[0].reachable


def flipped(part, rng):
    return np.where(rng.random((len(part), 1, 1)) < 0.5, part, part[:, ::-1])


def doubled(part, rng):
    return rng.permutation(np.concatenate([part, part[::2], part[::3, ::-1]]))


def with_degenerates(part, rng):
    """Points, and lines along edges and across the air."""
    a, b = part[::3, 0], part[::3, 1]
    far = a + rng.uniform(-3, 3, a.shape)
    return np.concatenate([part, np.stack([a, a, a], 1), np.stack([a, (a + b) / 2, b], 1), np.stack([a, far, far], 1)])


def with_t_junctions(part, rng):
    a, b, c = np.roll(part, rng.integers(3), axis=1).transpose(1, 0, 2)
    cut = a + (b - a) * rng.uniform(0.1, 0.9, (len(part), 1))
    return np.concatenate([np.stack([a, cut, c], 1), np.stack([cut, b, c], 1)])


def cracked(part, rng):
    """No two triangles share a corner any more."""
    return part + rng.uniform(-0.0002, 0.0002, part.shape)


DAMAGE = [with_t_junctions, flipped, doubled, with_degenerates]


def damaged(parts, kinds, seed):
    rng = np.random.default_rng(seed)
    for kind in kinds:
        parts = [kind(part, rng) for part in parts]
    return parts


def hill(degrees, strips=1):
    top = 3 * math.tan(math.radians(degrees))
    heights = np.linspace([0, 0], [top, top], strips + 1)
    return Case([FLOOR, terrain(4, 7, -3, 3, heights), box(7, 12, 0, top)], (10.5, top, 0))


def corners(gap):
    """Two blocks that leave only a diagonal gap."""
    half = gap / math.sqrt(8)
    return Case([FLOOR, box(4, 6 - half, 0, 3, -3, -half), box(6 + half, 8, 0, 3, half, 3)])


def bridge(width, **agent):
    return Case([box(0, 4, -1, 0), box(4, 8, -0.1, 0, -width / 2, width / 2), box(8, 12, -1, 0)], agent=agent)


def chasm(width, top=0, more=(), **agent):
    return Case([box(0, 5, -5, 0), box(5 + width, 12, -5, top), *more], (10.5, top, 0), agent)


def beam_over_a_step(headroom):
    return Case([FLOOR, box(6, 12, 0, 0.2), box(5, 6.5, 0.2 + headroom, 4)], (10.5, 0.2, 0))


def spiral(width):
    """A turn and a quarter of open treads around a post, so that it passes over itself."""
    sector = turned([(0.2, 0, 0), (0.2 + width, 0, 0)], 0), turned([(0.2, 0, 0), (0.2 + width, 0, 0)], 15)
    (a, b), (d, c) = sector
    treads = [turned([(a, b, c), (a, c, d)], 15 * n) + np.array([0, 0.15 * (n + 1), 0]) for n in range(30)]
    landing = box(-4, 0, 4.4, 4.5, -0.2 - width - 1, -0.2)
    parts = [box(-4, 4, -1, 0, -4, 4), pillar(0, 0, 0, 7, 0.2), np.concatenate(treads), landing]
    return Case(parts, (-2.5, 4.5, -1.2), start=(3, 0, 3))


def hatch(width):
    """An upper floor whose only opening is a square hole."""
    half = width / 2
    upper = [box(0, 6 - half, -0.2, 0), box(6 + half, 12, -0.2, 0), box(0, 12, -0.2, 0, -3, -half)]
    upper += [box(0, 12, -0.2, 0, half, 3), walls(0, 12, -4, 3), box(0, 12, -4, -3)]
    return Case(upper, (10.5, -3, 0), {"drop": 4})


def hurdle(height, **agent):
    return Case([FLOOR, box(6, 6.1, 0, height, -9, 9)], agent=agent)


def paved(bevel, apart=0.0):
    cells = product(range(6), range(-1, 2))
    tiles = [tile(x, x + 1 - apart, -0.5, 0, z, z + 1 - apart, bevel) for x, z in cells]
    return Case(tiles, (5.5, 0, 1.5), start=(0.5, 0, -0.5))


def near_the_limit(kind, spare):
    parts, start, end = course(kind, spare)
    return Case(parts, end, start=start)


def posts(gap):
    return Case([FLOOR, *(pillar(6, (n - 2.5) * (gap + 0.4), 0, 3, 0.2) for n in range(6))])


def open_stairs(rise):
    treads = [box(4 + 0.3 * n, 4.29 + 0.3 * n, rise * (n + 1) - 0.04, rise * (n + 1)) for n in range(8)]
    return Case([FLOOR, *treads, box(6.4, 12, 0, 8 * rise)], (10.5, 8 * rise, 0))


# Each is a level that the agent can cross, and one much like it that it cannot.
CASES = {
    **{kind: (near_the_limit(kind, 0.01), near_the_limit(kind, -0.01)) for kind in LIMITS},
    "slope": (hill(44), hill(46)),
    "slope in strips lower than a step": (hill(44, 40), hill(50, 40)),
    "diagonal gap": (corners(0.81), corners(0.79)),
    "round posts": (posts(0.81), posts(0.78)),
    "bridge": (bridge(0.81), bridge(0.79)),
    "plank": (bridge(0.21, footing=0.1), bridge(0.19, footing=0.1)),
    "crack": (chasm(0.01), chasm(0.5)),
    "kerb": (hurdle(0.29), hurdle(0.31)),
    "bar": (Case([FLOOR, box(6, 6.03, 0.25, 0.28)]), Case([FLOOR, box(6, 6.03, 0.5, 0.53)])),
    "sheet": (Case([FLOOR, box(6, 6, 0, 3, -3, 2.1)]), Case([FLOOR, box(6, 6, 0, 3, -3, 2.3)])),
    "beam over a step": (beam_over_a_step(1.81), beam_over_a_step(1.79)),
    "stairs": tuple(
        Case([FLOOR, stairs(4, 0, 8, rise, 0.32), box(6.56, 12, 0, 8 * rise)], (10.5, 8 * rise, 0))
        for rise in (0.29, 0.31)
    ),
    "open stairs": (open_stairs(0.2), open_stairs(0.31)),
    "spiral stairs": (spiral(1.4), spiral(0.7)),
    "bevelled tiles": (paved(0.05), paved(0.05, apart=0.4)),
    "drop": (chasm(0, -1.99, drop=2), chasm(0, -2.01, drop=2)),
    "drop goes one way": (chasm(0, -1, drop=2), chasm(0, 1, drop=2)),
    "drop past a rail": tuple(chasm(0, -1, [box(4.9, 5, 0.9, 1, -9, z)], drop=2) for z in (0, 9)),
    "hatch": (hatch(0.9), hatch(0.75)),
    "long jump": (chasm(2.18, **JUMP), chasm(2.22, **JUMP)),
    "long jump from the toes": (chasm(2.88, footing=0.05, **JUMP), chasm(2.92, footing=0.05, **JUMP)),
    "high jump": (chasm(0.3, 0.9, **JUMP), chasm(0.3, 1.02, **JUMP)),
    "jump over a hurdle": (hurdle(0.6, **JUMP), hurdle(1.4, **JUMP)),
    "jump through a slot": tuple(
        chasm(1.5, more=[box(5.7, 5.8, -9, 9, -9, -half), box(5.7, 5.8, -9, 9, half, 9)], **JUMP)
        for half in (0.45, 0.39)
    ),
    "stepping stone": tuple(chasm(4, more=[box(7 - h, 7 + h, -5, 0, -h, h)], **JUMP) for h in (0.5, 0.39)),
}


@pytest.mark.parametrize("name", CASES)
def test_a_verdict_is_right_however_the_level_is_placed(tmp_path, name):
    assert [verdict(tmp_path, case, list(CASES).index(name)) for case in CASES[name]] == [True, False]


@pytest.mark.parametrize("name", CASES)
def test_a_damaged_mesh_has_the_same_verdict(tmp_path, name):
    seed = 100 + list(CASES).index(name)
    assert [verdict(tmp_path, case, seed, DAMAGE) for case in CASES[name]] == [True, False]


@pytest.mark.parametrize("name", [*LIMITS, "slope", "sheet", "bridge", "drop"])
def test_hairline_cracks_change_no_verdict(tmp_path, name):
    assert [verdict(tmp_path, case, 200, [cracked]) for case in CASES[name]] == [True, False]


def cluttered(seed):
    """A yard with blocks, ramps and slabs overhead at any angle, and points on the ground and on the blocks."""
    rng = random.Random(seed)
    parts, points = [box(-6, 6, -1, 0, -6, 6)], {"a": (-5.5, 0, -5.5), "b": (5.5, 0, 5.5)}
    for n in range(14):
        x, z, top = rng.uniform(0.6, 2), rng.uniform(0.3, 1.2), rng.choice([0.2, 0.45, 0.7, 1.4])
        shape, y = rng.choice(
            [
                (box(-x, x, 0, top, -z, z), top),
                (ramp(-x, x, -0.1, 0, top, -z, z), top / 2),
                (box(-x, x, top + 1, top + 1.2, -z, z), 0),
            ]
        )
        at = np.array([rng.uniform(-4, 4), 0, rng.uniform(-4, 4)])
        parts.append(turned(shape, rng.uniform(0, 360)) + at)
        points[f"p{n}"] = (at[0], y, at[2])
    return parts, points


def verdicts(folder, level, points, agent):
    return [route.reachable for route in report_on(folder, level, points, agent).results[0].routes]


@pytest.mark.parametrize(
    "seed, agent",
    [
        (0, {}),
        (1, {"footing": 0.1}),
        (2, {"drop": 2}),
        (3, JUMP),
    ],
)
def test_placing_and_damage_change_no_verdict_in_a_cluttered_yard(tmp_path, seed, agent):
    parts, points = cluttered(seed)
    plain = verdicts(tmp_path, Level(parts), points, agent)
    assert {True, False} == set(plain)
    assert verdicts(tmp_path, Level(damaged(parts, DAMAGE, seed), seed), points, agent) == plain


def test_a_walk_keeps_its_corners_where_the_floor_doubles_back_at_a_crack(tmp_path):
    parts, points = cluttered(6)
    assert verdicts(tmp_path, Level(parts), {"a": points["a"], "b": points["p9"]}, {"footing": 0.05}) == [True]


def test_the_walks_in_a_building_are_those_of_its_plan(tmp_path):
    building = Building(2, 2, seed=1)
    first, *others = building.rooms
    truth = [building.joined.connected(first, room) for room in others]
    points = {f"room{n}": building.middle(room) for n, room in enumerate(building.rooms)}
    assert {True, False} == set(truth)
    assert verdicts(tmp_path, building.level, points, {}) == truth


@pytest.mark.parametrize(
    "name, fault",
    [
        ("gap", "the body is hit"),
        ("beam", "the body is hit"),
        ("step", "the body is hit"),
        ("hole", "there is no floor"),
        ("ledge", "the floor falls away"),
    ],
)
def test_the_witness_refuses_a_straight_walk_that_is_barred(name, fault):
    others = {"hole": [box(0, 3, -1, 0), box(3.3, 6, -1, 0)], "ledge": [box(0, 6, -1, 0, -3, 0.35)]}
    parts = others[name] if name in others else course(name, -0.05)[0]
    faults = route_faults(Level(parts).solids.triangles, levels.agent(), [(1, 0, 0), (5, 0, 0)], ["walk"])
    assert any(found.startswith(fault) for found in faults)


@pytest.mark.parametrize(
    "rise, across, fault", [(1.1, 2, "a jump is too high"), (1, 3.1, "a jump is too long"), (0.2, 2, "the body is hit")]
)
def test_the_witness_refuses_a_jump_that_cannot_be_made(rise, across, fault):
    path = [(6 + across * (t - 0.5), 4 * rise * t * (1 - t), 0) for t in np.linspace(0, 1, 9)]
    faults = route_faults(Level(hurdle(0.5).parts).solids.triangles, agent_of(JUMP), path, ["jump"] * 8)
    assert any(found.startswith(fault) for found in faults)
