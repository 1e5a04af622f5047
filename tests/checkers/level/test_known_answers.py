"""Small levels whose limit is known exactly. Each is open with a centimetre to spare, and closed with one too few."""

import math
from typing import NamedTuple

import numpy as np
import pytest

from magicengine import api
from support.levels import Level, box, pillar, ramp, stairs, terrain, tile, turned, walls

FLOOR = box(0, 6, -1, 0, -2, 2)
LOW_JUMP = {"height": 0.5, "distance": 3}
PLAN = (4, -2), (6, -2), (6, 2), (4, 2)
CASES = {}


class Case(NamedTuple):
    parts: list
    start: tuple = (1, 0, 0)
    end: tuple = (5, 0, 0)
    agent: dict | None = None
    figures: dict | None = None  # Of the cause, when it is closed.


def case(build):
    CASES[build.__name__] = build
    return build


def quad(a, b, c, d):
    return np.array([(a, b, c), (a, c, d)], float)


def sheet(x0, z0, x1, z1, y0=0, y1=3):
    return quad((x0, y0, z0), (x1, y0, z1), (x1, y1, z1), (x0, y1, z0))


def polar(radius, degrees, y):
    return tuple(turned((radius, y, 0), degrees).tolist())


def helix(pitch, width, steps=24, turns=1.5, is_stepped=False):
    """A sheet that winds up around the vertical, from a radius of 2 m outward."""
    parts = []
    for n in range(int(steps * turns)):
        a, b, low = 360 * n / steps, 360 * (n + 1) / steps, pitch * n / steps
        high = low if is_stepped else low + pitch / steps
        parts.append(quad(polar(2, a, low), polar(2 + width, a, low), polar(2 + width, b, high), polar(2, b, high)))
    return parts


def slit(width, x0=2.5, x1=3.5, height=3):
    return [box(x0, x1, 0, height, -2, -width / 2), box(x0, x1, 0, height, width / 2, 2)]


def banks(width, depth=0):
    """Two floors with a chasm between them that starts at x = 3."""
    return [box(0, 3, -6, 0, -1, 1), box(3 + width, 6 + width, -6, -depth, -1, 1)]


def scaled(known, by):
    sizes = {"radius": 0.4 * by, "height": 1.8 * by, "step": 0.3 * by}
    start, end = (tuple(by * value for value in point) for point in (known.start, known.end))
    figures = {name: by * value for name, value in known.figures.items()}
    return Case([part * by for part in known.parts], start, end, sizes, figures)


@case
def spiral_stairs_by_their_risers(spare):
    rise = 0.3 - spare
    parts = helix(24 * rise, 2, is_stepped=True)
    return Case(parts, polar(3.5, 22.5, rise), polar(3.5, 502.5, 33 * rise), figures={"step": rise})


@case
def spiral_ramp_under_itself(spare):
    pitch = 1.8 + spare
    return Case(helix(pitch, 1.5), polar(2.75, 30, pitch / 12), polar(2.75, 510, 34 * pitch / 24))


@case
def spiral_ramp_by_its_width(spare):
    width = (0.8 + spare) / math.cos(math.pi / 24)
    return Case(helix(3, width), polar(2.4, 30, 0.25), polar(2.4, 510, 4.25))


@case
def open_risers(spare):
    rise = 0.3 - spare
    treads = [box(2 + 0.28 * n, 2.31 + 0.28 * n, (n + 1) * rise - 0.04, (n + 1) * rise, -2, 2) for n in range(5)]
    parts = [FLOOR, *treads, box(3.4, 6, 6 * rise - 0.04, 6 * rise, -2, 2)]
    return Case(parts, end=(5, 6 * rise, 0), figures={"step": rise})


@case
def stairs_under_a_beam(spare):
    parts = [FLOOR, stairs(2, 0, 5, z0=-2, z1=2), box(3.4, 6, 0, 0.9, -2, 2), box(2.6, 2.7, 2.34 + spare, 4, -2, 2)]
    return Case(parts, end=(5, 0.9, 0), figures={"headroom": 1.8 + spare})


@case
def ramp_under_a_sloping_ceiling(spare):
    low = 1.8 + spare
    ceiling = quad((2, low, -2), (4, 1 + low, -2), (4, 1 + low, 2), (2, low, 2))
    parts = [FLOOR, ramp(2, 4, -1, 0, 1, -2, 2), box(4, 6, 0, 1, -2, 2), ceiling]
    return Case(parts, end=(5, 1, 0), figures={"headroom": low})


@case
def diagonal_gap(spare):
    side = (0.8 + spare) / math.sqrt(2)
    parts = [FLOOR, box(2, 2.7, 0, 3, -2, 0), box(2.7 + side, 4, 0, 3, side, 2)]
    return Case(parts, figures={"width": 0.8 + spare})


@case
def staggered_sheets(spare):
    parts = [FLOOR, sheet(2.5, -2, 2.5, 1), sheet(3.3 + spare, -1, 3.3 + spare, 2)]
    return Case(parts, figures={"width": 0.8 + spare})


@case
def sheets_end_to_end(spare):
    half = 0.4 + spare / 2
    return Case([FLOOR, sheet(3, -2, 3, -half), sheet(3, half, 3, 2)], figures={"width": 2 * half})


@case
def thin_posts(spare):
    pitch = 0.82 + spare
    posts = [pillar(3, n * pitch, 0, 1, 0.01, 4) for n in range(-2, 3)]
    return Case([FLOOR, *posts], figures={"width": 0.8 + spare})


@case
def low_kerbs(spare):
    return Case([FLOOR, *slit(0.8 + spare, height=0.32)])


@case
def kerbs_with_little_footing(spare):
    return Case([FLOOR, *slit(0.8 + spare, height=0.5)], agent={"footing": 0.05})


@case
def low_sheet(spare):
    return Case([FLOOR, sheet(3, -2, 3, 2, 0, 0.3 - spare)], figures={"step": 0.3 - spare})


@case
def hanging_sheet(spare):
    return Case([FLOOR, sheet(3, -2, 3, 2, 1.8 + spare)], figures={"headroom": 1.8 + spare})


@case
def bridge(spare):
    half = 0.4 + spare / 2
    return Case([*banks(2), box(3, 5, -0.1, 0, -half, half)], end=(7, 0, 0), figures={"width": 2 * half})


@case
def plank(spare):
    half = 0.05 + spare / 2
    parts = [*banks(2), box(3, 5, -0.1, 0, -half, half)]
    return Case(parts, end=(7, 0, 0), agent={"footing": 0.05}, figures={"width": 2 * half})


@case
def ledge_along_a_wall(spare):
    parts = [*banks(2), box(3, 5, -0.1, 0, 0, 0.45 + spare), box(3, 5, -1, 3, -1, 0)]
    return Case(parts, end=(7, 0, 0), agent={"footing": 0.05}, figures={"width": 0.45 + spare})


@case
def plank_beside_a_wall_that_it_does_not_touch(spare):
    parts = [*banks(2), box(3, 5, -0.1, 0, 0.2, 0.45 + spare), box(3.5, 4.5, -1, 3, -1, 0)]
    return Case(parts, end=(7, 0, 0), agent={"footing": 0.05})


@case
def plank_under_a_beam_at_its_side(spare):
    parts = [*banks(2), box(3, 5, -0.1, 0, 0.2, 0.45 + spare), box(3.5, 4.5, 1.5, 3, -1, 0)]
    return Case(parts, end=(7, 0, 0), agent={"footing": 0.05})


@case
def gap_on_a_cross_slope(spare):
    tilted = quad((0, -1.6, -2), (6, -1.6, -2), (6, 1.6, 2), (0, 1.6, 2))
    half = 0.4 + spare / 2
    parts = [tilted, box(2.5, 3.5, -3, 5, -2, -half), box(2.5, 3.5, -3, 5, half, 2)]
    return Case(parts, figures={"width": 2 * half})


@case
def step_at_the_top_of_a_slope(spare):
    top = 1.9 - spare
    parts = [FLOOR, ramp(2, 4, -1, 0, 1.6, -2, 2), box(4, 6, 0, top, -2, 2)]
    return Case(parts, end=(5, top, 0), figures={"step": 0.3 - spare})


@case
def step_at_the_foot_of_a_slope(spare):
    parts = [FLOOR, ramp(2, 4, -1, 0.3 - spare, 1.9, -2, 2), box(4, 6, 0, 1.9, -2, 2)]
    return Case(parts, end=(5, 1.9, 0), figures={"step": 0.3 - spare})


@case
def steep_bank_of_one_step(spare):
    top = 0.3 - spare
    return Case([FLOOR, ramp(3, 3.15, -1, 0, top, -2, 2), box(3.15, 6, 0, top, -2, 2)], end=(5, top, 0))


@case
def bevelled_step(spare):
    top = 0.3 - spare
    return Case([FLOOR, tile(3, 6, -0.5, top, -2, 2, 0.04)], end=(5, top, 0), agent={"slope": 40})


@case
def ridge_of_terrain(spare):
    rise = 0.5 - spare
    heights = np.outer([0, 0, 0, 0, 0, 1, 2, 1, 0, 0, 0, 0, 0], np.full(7, rise))
    return Case([terrain(0, 6, -2, 2, heights)], figures={"slope": math.degrees(math.atan(rise / 0.5))})


@case
def gap_on_rough_terrain(spare):
    heights = np.random.default_rng(1).uniform(-0.08, 0.08, (13, 9))
    parts = [terrain(0, 6, -2, 2, heights), *(part - [0, 0.5, 0] for part in slit(0.8 + spare))]
    return Case(parts, figures={"width": 0.8 + spare})


@case
def overlapping_boxes(spare):
    top = 0.3 - spare
    parts = [box(0, 4, -1, 0, -2, 2), box(1, 6, -0.5, 0, -1.5, 2), box(3, 5, -2, top, -2, 2), box(3, 6, 0.1, top)]
    return Case(parts, end=(5, top, 0), figures={"step": top})


@case
def step_with_another_buried_in_it(spare):
    top = 0.3 - spare
    return Case([FLOOR, box(3, 6, 0, top, -2, 2), box(3, 4, 0, 0.15, -2, 2)], end=(5, top, 0), figures={"step": top})


@case
def step_across_a_crack(spare):
    top = 0.3 - spare
    return Case(banks(0.02, -top), end=(5, top, 0), figures={"step": top})


@case
def gap_between_bevelled_tiles(spare):
    tiles = [tile(x, x + 1, -0.3, 0, z, z + 1, 0.03) for x in range(6) for z in (-1, 0)]
    parts = [*tiles, *(part - [0, 0.5, 0] for part in slit(0.8 + spare))]
    return Case(parts, agent={"slope": 40}, figures={"width": 0.8 + spare})


@case
def gap_between_leaning_walls(spare):
    """They are nearest at the top of the head."""
    foot, top = 0.58 + spare / 2, 0.28 + spare / 2
    parts = [quad((2.5, 0, s * foot), (3.5, 0, s * foot), (3.5, 3, s * top), (2.5, 3, s * top)) for s in (1, -1)]
    parts += [sheet(3, s * 0.6, 3, s * 2) for s in (1, -1)]
    return Case([FLOOR, *parts], figures={"width": 0.8 + spare})


@case
def tiny_agent(spare):
    return scaled(diagonal_gap(spare * 10), 0.1)


@case
def tiny_agent_at_a_step(spare):
    return scaled(overlapping_boxes(spare * 10), 0.1)


@case
def huge_agent(spare):
    return scaled(diagonal_gap(spare / 20), 20)


@case
def no_step_at_all(spare):
    top = max(0, -spare)
    parts = [box(0, 2, -1, 0), ramp(2, 3, -1, 0, 0.5), box(3, 6, -1, 0.5 + top)]
    return Case(parts, end=(5, 0.5 + top, 0), agent={"step": 0}, figures={"step": top})


@case
def drop(spare):
    return Case(banks(0, 2 - spare), end=(5, spare - 2, 0), agent={"drop": 2}, figures={"drop": 2 - spare})


@case
def drop_with_little_footing(spare):
    return drop(spare)._replace(agent={"drop": 2, "footing": 0.05})


@case
def drop_down_a_shaft(spare):
    parts = [*banks(0, 3), box(3.8 + spare, 6, -1, 3, -1, 1)]
    return Case(parts, end=(5, -3, 0), agent={"drop": 4})


@case
def drop_through_a_doorway(spare):
    return Case([*banks(0, 2), *slit(0.8 + spare, 2.8, 3)], end=(5, -2, 0), agent={"drop": 3})


@case
def drop_over_a_parapet(spare):
    return Case(
        [*banks(0, 2), sheet(3, -1, 3, 1, 0, 0.3 - spare)],
        end=(5, -2, 0),
        agent={"drop": 3},
        figures={"step": 0.3 - spare},
    )


@case
def jump_across(spare):
    width = 2.2 - spare
    return Case(banks(width), end=(7, 0, 0), agent={"jump": LOW_JUMP}, figures={"jump_distance": 3 - spare})


@case
def jump_across_with_little_footing(spare):
    return Case(banks(2.9 - spare), end=(7, 0, 0), agent={"jump": LOW_JUMP, "footing": 0.05})


@case
def jump_up(spare):
    top = 1 - spare
    agent = {"jump": {"height": 1, "distance": 3}}
    return Case(banks(0, -top), end=(5, top, 0), agent=agent, figures={"jump_height": top})


@case
def jump_up_and_across(spare):
    """Three quarters of the way up, a parabola has gone three quarters of its distance."""
    agent = {"jump": {"height": 1, "distance": 4}}
    return Case(banks(2.2 - spare, -0.75), end=(7, 0.75, 0), agent=agent)


@case
def jump_down_and_across(spare):
    """Three times its height below the take-off, a parabola has gone half as far again."""
    return Case(banks(3.7 - spare, 1.5), end=(8, -1.5, 0), agent={"jump": LOW_JUMP, "drop": 2})


@case
def jump_down_as_far_as_the_drop(spare):
    return Case(banks(2, 2 - spare), end=(7, spare - 2, 0), agent={"jump": LOW_JUMP, "drop": 2})


@case
def jump_up_under_a_ceiling(spare):
    parts = [*banks(0, -0.6), box(0, 6, 2.4 + spare, 3, -1, 1)]
    return Case(parts, end=(5, 0.6, 0), agent={"jump": {"height": 1, "distance": 3}})


@case
def jump_between_two_posts(spare):
    parts = [*banks(2), *(part * [1, 3, 2] - [0, 3, 0] for part in slit(0.4 + spare / 2, 3.9, 4.1))]
    return Case(parts, end=(7, 0, 0), agent={"jump": {"height": 1, "distance": 4}})


@case
def jump_over_a_fence(spare):
    """The body is over the fence for a fifth of the way, at whose ends the feet are at 96% of their height."""
    parts = [box(0, 8, -1, 0, -1, 1), sheet(4, -3, 4, 3, 0, 0.96 - spare)]
    return Case(parts, end=(7, 0, 0), agent={"jump": {"height": 1, "distance": 4}})


def window(width, height, sill=0.6):
    """In a sheet that stands across a floor at x = 4."""
    sides = [sheet(4, side * width / 2, 4, side * 4, -1, 6) for side in (1, -1)]
    return [box(0, 8, -1, 0, -1, 1), *sides, sheet(4, -4, 4, 4, -1, sill), sheet(4, -4, 4, 4, sill + height, 6)]


@case
def jump_through_a_narrow_window(spare):
    return Case(window(0.8 + spare, 3), end=(7, 0, 0), agent={"jump": {"height": 1, "distance": 4}})


@case
def jump_through_a_low_window(spare):
    """The flattest jump that clears the sill rises 0.625 m, and the last 4% of that is in the window."""
    return Case(window(2, 1.825 + spare), end=(7, 0, 0), agent={"jump": {"height": 1, "distance": 4}})


@case
def jump_onto_a_post(spare):
    half = 0.4 + spare / 2
    parts = [*banks(4), box(5 - half, 5 + half, -6, 0, -half, half)]
    return Case(parts, end=(9, 0, 0), agent={"jump": LOW_JUMP})


@case
def jump_from_corner_to_corner(spare):
    side = (3 - spare) / math.sqrt(2) - 0.8
    parts = [box(0, 3, -1, 0, -1, 1), box(3 + side, 8, -1, 0, 1 + side, 5)]
    return Case(parts, end=(7, 0, 4), agent={"jump": LOW_JUMP}, figures={"jump_distance": 3 - spare})


@case
def jump_over_a_hill(spare):
    """A thin ridge with steep sides."""
    hill = terrain(3.9, 4.1, -3, 3, np.outer([0, 0.96 - spare, 0], [1, 1]))
    return Case([box(0, 8, -1, 0, -1, 1), hill], end=(7, 0, 0), agent={"jump": {"height": 1, "distance": 4}})


@case
def jump_under_a_beam(spare):
    parts = [*banks(2), box(3.9, 4.1, 1.5 + max(0, 50 * spare), 6, -4, 4)]
    return Case(parts, end=(7, 0, 0), agent={"jump": LOW_JUMP})


@case
def jump_up_past_an_overhang(spare):
    top = 1 - spare
    parts = [FLOOR, box(3, 6, top - 0.05, top, -2, 2)]
    return Case(parts, end=(5, top, 0), agent={"jump": {"height": 1, "distance": 3}, "footing": 0.05})


@case
def coin_overhead(spare):
    return Case([FLOOR], end=(4, 1.8 - spare, 0))


@case
def coin_at_the_top_of_a_jump(spare):
    return Case([FLOOR], end=(3, 2.3 - spare, 0), agent={"jump": LOW_JUMP})


@case
def coin_beyond_an_edge(spare):
    return Case([FLOOR], end=(6 - spare, 1, 0))


@case
def coin_beside_a_jump(spare):
    return Case(banks(2), end=(4, 1, 1 - spare), agent={"jump": LOW_JUMP})


@case
def drop_through_a_hole(spare):
    half = 0.4 + spare / 2
    upper = [box(0, 3, -0.2, 0), box(3 + 2 * half, 6, -0.2, 0), box(0, 6, -0.2, 0, -3, -half), box(0, 6, -0.2, 0, half)]
    return Case([*upper, walls(0, 6, -3, 3), box(0, 6, -4, -3)], end=(5, -3, 0), agent={"drop": 4})


@case
def drop_onto_a_ledge(spare):
    parts = [box(0, 3, -6, 0), box(3, 3.8 + spare, -6, -2)]
    return Case(parts, end=(3.4, -2, 0), agent={"drop": 4})


@case
def drop_under_a_lintel(spare):
    return Case([*banks(0, 2), box(3.2, 3.4, 1.8 + spare, 3)], end=(5, -2, 0), agent={"drop": 3})


@case
def drop_down_a_bank(spare):
    low = spare - 2
    parts = [box(0, 3, -6, 0), ramp(3, 4, -6, 0, low), box(4, 6, -6, low)]
    return Case(parts, end=(5, low, 0), agent={"drop": 2})


@case
def stairs_under_a_sloping_ceiling(spare):
    """It is nearest over the nose of each tread."""
    low = 1.98 + spare
    ceiling = quad((2, low, -2), (3.4, low + 0.9, -2), (3.4, low + 0.9, 2), (2, low, 2))
    return Case([FLOOR, stairs(2, 0, 5, z0=-2, z1=2), box(3.4, 6, 0, 0.9, -2, 2), ceiling], end=(5, 0.9, 0))


@case
def narrow_stairs(spare):
    half = 0.4 + spare / 2
    parts = [box(0, 2, -1, 0), stairs(2, 0, 6, z0=-half, z1=half), box(3.68, 6, 0, 1.08)]
    return Case(parts, end=(5, 1.08, 0), figures={"width": 2 * half})


@case
def wall_of_two_courses(spare):
    top = 0.3 - spare
    return Case([FLOOR, box(3, 6, 0, top / 2), box(3.001, 6, top / 2, top)], end=(5, top, 0))


@case
def bridge_of_boards(spare):
    half = 0.4 + spare / 2
    boards = [box(3 + n / 5, 3.18 + n / 5, -0.05, 0.01 * (n % 2), -half, half) for n in range(10)]
    return Case([*banks(2), *boards], end=(7, 0, 0), figures={"width": 2 * half})


@case
def sheets_that_cross_the_floor(spare):
    parts = [quad((0, 0, -2), (6, 0, -2), (6, 0, 2), (0, 0, 2)), quad((2, -1, -2), (4, 1, -2), (4, 1, 2), (2, -1, 2))]
    parts[1][..., 1] *= 1 - 2 * spare
    return Case(parts, end=(3.5, 0.5, 0))


@case
def gap_beside_a_step(spare):
    """A step that the agent may stand astride does not narrow the way."""
    parts = [FLOOR, box(0, 6, 0, 0.25, 0.1, 2), *slit(0.8 + spare)]
    return Case(parts, (1, 0, -1), (5, 0, -1), figures={"width": 0.8 + spare})


@case
def far_from_the_origin(spare):
    known, away = diagonal_gap(spare), np.array([1e4, 500, -1e4])
    parts = [part + away for part in [*known.parts, ramp(4, 6, -1, 0, 1, -2, 2)]]
    return Case(parts, known.start + away, np.add(away, (5, 0.5, 0)), figures=known.figures)


@case
def slope_far_from_the_origin(spare):
    known, away = ridge_of_terrain(spare), np.array([1e4, 500, -1e4])
    return Case([part + away for part in known.parts], known.start + away, known.end + away, figures=known.figures)


@case
def doorway_with_no_step_at_all(spare):
    return diagonal_gap(spare)._replace(agent={"step": 0})


@case
def terrain_with_no_step_at_all(spare):
    known = gap_on_rough_terrain(spare)
    return known._replace(start=(1, 0.1, 0), end=(5, 0.1, 0), agent={"step": 0})


@case
def jump_with_no_step_at_all(spare):
    return jump_across(spare)._replace(agent={"step": 0, "jump": LOW_JUMP})


@case
def drop_with_no_step_at_all(spare):
    return drop(spare)._replace(agent={"step": 0, "drop": 2})


@case
def bevelled_step_on_a_long_face(spare):
    """The bevel is steep, and stands on the top of the box below it."""
    top = 0.3 - spare
    parts = [FLOOR, box(3, 6, 0, 0.26), ramp(3, 3.04, 0.26, 0.26, top), box(3.04, 6, 0, top)]
    return Case(parts, end=(5, top, 0), figures={"step": top})


@case
def bevel_on_a_plinth(spare):
    """The rest of the plinth's top is open floor."""
    top = 0.3 - spare
    parts = [FLOOR, box(3, 6, 0, 0.26, -2, 9), ramp(3, 3.04, 0.26, 0.26, top, -2, 3), box(3.04, 6, 0, top, -2, 3)]
    return Case(parts, end=(5, top, 0), figures={"step": top})


@case
def ramp_that_ends_in_the_air(spare):
    """It is a sheet, so the floor goes on below it."""
    top = 1.3 - spare
    parts = [FLOOR, quad((2, 0, -2), (4, 1, -2), (4, 1, 2), (2, 0, 2)), quad(*((x, top, z) for x, z in PLAN))]
    return Case(parts, end=(5, top, 0), figures={"step": 0.3 - spare})


@case
def thick_wall_with_no_top(spare):
    half = 0.4 + spare / 2
    return Case([FLOOR, *(pillar(3, s * (1 + half), 0, 3, 1, 32) for s in (1, -1))], figures={"width": 2 * half})


@case
def tall_step_of_a_short_agent(spare):
    return Case([FLOOR, box(3, 6, 0, 1 - spare)], end=(5, 1 - spare, 0), agent={"height": 1.1, "step": 1})


@case
def steep_climber(spare):
    top = math.tan(math.radians(80 - 50 * spare))
    parts = [FLOOR, ramp(3, 4, -1, 0, top), box(4, 6, 0, top)]
    return Case(parts, end=(5, top, 0), agent={"slope": 80}, figures={"slope": 80 - 50 * spare})


@case
def gutter(spare):
    """Its sides are too steep, so only its flat bottom is floor."""
    half = 0.4 + spare / 2
    sides = [quad((2, 0, s * half), (4, 0, s * half), (4, 3, s * 2), (2, 3, s * 2)) for s in (1, -1)]
    return Case([FLOOR, *sides], figures={"width": 2 * half})


@case
def kerb_in_a_doorway(spare):
    return Case([FLOOR, *slit(0.8 + spare), box(2.9, 3.1, 0, 0.25)], figures={"width": 0.8 + spare})


@case
def trench_to_step_through(spare):
    parts = [box(0, 3, -1, 0), box(3, 3.2, -1, spare - 0.3), box(3.2, 6, -1, 0)]
    return Case(parts, figures={"drop": 0.3 - spare})


@case
def thin_rail(spare):
    return Case([FLOOR, box(3, 3.02, 0.25 - spare, 0.3 - spare)], figures={"step": 0.3 - spare})


@case
def fence_in_a_crack(spare):
    return Case([*banks(0.03), sheet(3.015, -2, 3.015, 2, -1, 0.3 - spare)], figures={"step": 0.3 - spare})


@case
def jump_down_over_a_fence(spare):
    """The body has passed the fence 4.5 m out, where the feet are 1.5 m below the take-off."""
    parts = [box(0, 3, -6, 0, -1, 1), box(3.5, 10, -6, -5, -1, 1), sheet(6.7, -4, 6.7, 4, -6, -1.5 - spare)]
    return Case(parts, end=(9, -5, 0), agent={"jump": LOW_JUMP, "drop": 6})


@case
def jump_from_a_ramp(spare):
    """The take-off is a radius from the lip, where the ramp is level with the far side."""
    parts = [ramp(0, 3, -6, -1.3, 0.2, -1, 1), banks(2.2 - spare)[1]]
    return Case(parts, (1, -0.8, 0), (7, 0, 0), {"jump": LOW_JUMP})


@case
def jump_onto_a_steep_floor(spare):
    parts = [box(0, 3, -6, 0, -1, 1), ramp(5.2 - spare, 8.2 - spare, -6, -0.36, 2.34, -1, 1)]
    return Case(parts, end=(7, 1.3, 0), agent={"jump": LOW_JUMP})


@case
def drop_from_a_ramp(spare):
    """It is measured from the standing place, which is a radius up the ramp."""
    parts = [ramp(0, 3, -6, 1.3, -0.2, -1, 1), box(3, 6, -6, spare - 2, -1, 1)]
    return Case(parts, (1, 0.8, 0), (5, spare - 2, 0), {"drop": 2})


@case
def drop_past_a_shelf(spare):
    """The shelf is too narrow to stand on, and leaves a slot between itself and a wall."""
    parts = [*banks(0, 4), box(3, 3.2, -1.2, -1, -1, 1), box(4 + spare, 6, -1.5, 3, -1, 1)]
    return Case(parts, end=(5, -4, 0), agent={"drop": 5})


@case
def jump_up_a_cliff_from_stairs(spare):
    top = 1.54 - spare
    parts = [FLOOR, stairs(1.6, 0, 3, z0=-2, z1=2), box(2.44, 4, 0, 0.54), box(4, 6, 0, top)]
    return Case(parts, end=(5, top, 0), agent={"jump": {"height": 1, "distance": 3}})


@case
def jump_up_through_a_hatch(spare):
    """The floor above is thin, and the hatch is as long as the room."""
    half = 0.4 + spare / 2
    upper = [box(0, 6, 1.9, 2, -3, -half), box(0, 6, 1.9, 2, half, 3), box(4, 6, 1.9, 2)]
    return Case(
        [FLOOR, walls(0, 6, -1, 8, -2, 2), *upper], end=(5, 2, 0), agent={"jump": {"height": 2.5, "distance": 3}}
    )


@case
def drop_off_the_top_of_a_steep_ramp(spare):
    """The lip is more than a step above the last standing place, and the depth may be taken from either."""
    parts = [ramp(0, 3, -6, -2.34, 0.36, -1, 1), box(3, 6, -6, 40 * spare - 2, -1, 1)]
    return Case(parts, (1, -1.44, 0), (5, 40 * spare - 2, 0), {"drop": 2})


@case
def drop_off_the_top_of_stairs(spare):
    parts = [box(0, 2, -6, -1, -1, 1), stairs(2, -1, 6, 0.25, 0.19, -1, 1), box(3.14, 6, -6, 60 * spare - 2, -1, 1)]
    return Case(parts, (1, -1, 0), (5, 60 * spare - 2, 0), {"drop": 2})


@case
def jump_from_a_steep_ramp(spare):
    parts = [ramp(0, 3, -6, -2.34, 0.36, -1, 1), banks(2.2 - spare)[1]]
    return Case(parts, (1, -1.44, 0), (7, 0, 0), {"jump": LOW_JUMP})


@case
def coin_behind_a_sheet(spare):
    return Case([FLOOR, sheet(3, -4, 3, 4)], end=(3 - spare, 1, 0))


@case
def coin_in_a_niche(spare):
    return Case([FLOOR, *slit(0.6, 3, 6)], end=(3 + 0.4 - math.sqrt(0.07) - spare, 0, 0))


@case
def coin_under_the_floor(spare):
    return Case([FLOOR], end=(5, spare - 0.3, 0))


@case
def coin_on_a_table(spare):
    return Case([FLOOR, box(3, 3.6, 0, 1, -0.3, 0.3)], end=(3 - spare, 1.1, 0))


def judged(folder, known, seed, **keys):
    level = Level(known.parts, seed)
    return api.check(level.write(folder, {"a": known.start, "b": known.end}, known.agent, **keys), cwd=folder)


@pytest.mark.parametrize("spare", [0.01, -0.01])
@pytest.mark.parametrize("name", CASES)
def test_a_centimetre_decides(tmp_path, name, spare):
    known = CASES[name](spare)
    report = judged(tmp_path, known, name)
    (route,) = report.results[0].routes
    assert route.reachable is (spare > 0)
    if spare < 0 and known.figures:
        (fault,) = report.diagnostics
        for figure, value in known.figures.items():
            assert fault.data[figure] == pytest.approx(value, abs=0.1 if figure == "slope" else 0.005)


YARDS = {
    "low wall": lambda spare: ([walls(0, 6, -1, 0.3 - spare, -2, 2)], {}),
    "wall to jump on": lambda spare: ([walls(0, 6, -1, 0.5 - spare, -2, 2, 1)], {"jump": LOW_JUMP}),
    "doorway": lambda spare: ([walls(-1, 7, -1, 3, -2, 2), sheet(0, -2, 0, 2), *slit(0.8 + spare, 5.8, 6)], {}),
    "thin wall to jump over": lambda spare: (
        [walls(0, 6, -1, 0.96 - 15 * spare, -2, 2, 0.001)],
        {"jump": {"height": 1, "distance": 4}},
    ),
    "steep rim": lambda spare: ([walls(0, 8, -1, 3, -2, 2), ramp(6, 7, -1, 0, 1 - spare, -2, 2)], {}),
    "trench": lambda spare: ([walls(0, 6.8 + spare, -1, 3, -2, 2)], {}),
    "hatch": lambda spare: ([walls(0, 8, -1, 3, -2, 2), sheet(6, -2, 6, 2, 1.8 + spare)], {}),
}


@pytest.mark.parametrize("spare", [0.01, -0.01])
@pytest.mark.parametrize("name", YARDS)
def test_a_little_decides_a_leak(tmp_path, name, spare):
    parts, agent = YARDS[name](spare)
    report = judged(tmp_path, Case([FLOOR, *parts], agent=agent), name, entry="a", sealed=True)
    assert {fault.code for fault in report.diagnostics} == ({"level/leak"} if spare > 0 else set())


PITS = {
    "step": lambda spare: (0.3 - spare, {}),
    "jump": lambda spare: (0.5 - spare, {"jump": LOW_JUMP}),
}


@pytest.mark.parametrize("spare", [0.01, -0.01])
@pytest.mark.parametrize("name", PITS)
def test_a_centimetre_decides_a_trap(tmp_path, name, spare):
    depth, agent = PITS[name](spare)
    known = Case([FLOOR, box(6, 8, -1, -depth, -2, 2)], agent=agent | {"drop": 1})
    report = judged(tmp_path, known, name, entry="a", exits=["b"])
    assert [fault.code for fault in report.diagnostics] == ([] if spare > 0 else ["level/trap"])
