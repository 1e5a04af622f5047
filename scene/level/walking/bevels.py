"""Steep surfaces that only lead from one floor to another within a step, and so count as floor."""

import numpy as np

from ....assets.arrays import Array
from ....specs.layout_rules import Agent
from ..columns import Columns, cross
from .arrays import dot

_SAMPLES = np.array([[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]])
_NARROWEST = 0.002  # What is narrower in plan is crossed as a crack is.
_STRIDES, _HALVINGS = 16, 6


def crack_for(agent: Agent) -> float:
    """The widest crack that is too narrow for a foot."""
    return min(0.05, agent.radius / 6)


def bevels(columns: Columns, usable: Array, agent: Agent, is_generous: bool) -> tuple[Array, Array]:
    """The parts of `usable` triangles that are bevels, and the triangle that each is of.

    The fall line is followed both ways from three places on each. Where they disagree, the triangle is halved.
    """
    sources = np.flatnonzero(usable & (columns.slopes > agent.slope) & (columns.widths > _NARROWEST))
    parts = columns.triangles[sources]
    found = []
    for halving in range(_HALVINGS + 1):
        passes, fails = _verdicts(columns, parts, sources, agent)
        sides = np.roll(parts, -1, axis=1)[:, :, ::2] - parts[:, :, ::2]
        lengths = dot(sides, sides)
        is_last = (lengths.max(axis=1) < (agent.radius / 2) ** 2) | (halving == _HALVINGS)
        taken = passes & (~fails | (is_last & is_generous))
        found.append((parts[taken], sources[taken]))
        mixed = np.flatnonzero(passes & fails & ~is_last)
        if not len(mixed):
            break
        longest = lengths[mixed].argmax(axis=1)
        a, b, c = (parts[mixed, (longest + turn) % 3] for turn in range(3))
        parts = np.concatenate([np.stack([a, (a + b) / 2, c], axis=1), np.stack([(a + b) / 2, b, c], axis=1)])
        sources = np.tile(sources[mixed], 2)
    return np.concatenate([part for part, _ in found]), np.concatenate([source for _, source in found])


def _verdicts(columns: Columns, parts: Array, sources: Array, agent: Agent) -> tuple[Array, Array]:
    """Whether any open place on each part is on a bevel, and whether any is not."""
    places = (_SAMPLES @ parts).reshape(-1, 3)
    triangles = np.repeat(sources, 3)
    tested = np.flatnonzero(columns.highest(places, 0, agent.height)[1] < places[:, 1] + 1e-4)
    is_open = np.zeros(len(places), bool)
    is_open[tested] = True
    lowest, highest = places[:, 1].copy(), places[:, 1].copy()
    for sign in (1, -1):
        tested = tested[_followed(columns, places, triangles, tested, sign, (lowest, highest), agent)]
    passes = np.zeros(len(places), bool)
    passes[tested] = True
    return passes.reshape(-1, 3).sum(axis=1) > 0, (is_open & ~passes).reshape(-1, 3).sum(axis=1) > 0


def _followed(
    columns: Columns, places: Array, triangles: Array, tested: Array, sign: int, seen: tuple[Array, Array], agent: Agent
) -> Array:
    """Whether the fall line, up or down, ends within a step: at a floor, a ridge or a groove. It widens `seen`."""
    lowest, highest = seen
    rows, arrived = np.arange(len(tested)), np.zeros(len(tested), bool)
    at, met = places[tested], triangles[tested]
    ways = np.zeros((len(tested), 2))
    for _ in range(_STRIDES):
        steepness = np.hypot(*columns.gradients[met].T)
        falls = sign * columns.gradients[met] / steepness[:, None]
        is_over = dot(falls, ways) < -0.9
        arrived[rows[is_over]] = True
        # Where two faces meet at an angle, the way leads along their crease.
        ways = (falls + ways)[~is_over]
        rows, at, met, steepness = rows[~is_over], at[~is_over], met[~is_over], steepness[~is_over]
        if not len(rows):
            break
        ways /= np.hypot(*ways.T)[:, None]
        # The end of a face may be sunk in the floor.
        stride = np.clip(_to_edge(columns.triangles[met], at, ways), 0, agent.step / steepness) + 0.001
        at[:, ::2] += stride[:, None] * ways
        met, heights = columns.highest(at, agent.step, agent.height)
        missed = np.flatnonzero(met < 0)
        at[missed, ::2] += crack_for(agent) * ways[missed]
        met[missed], heights[missed] = columns.highest(at[missed], agent.step, agent.height)
        at[:, 1], own = heights, tested[rows]
        lowest[own], highest[own] = np.minimum(lowest[own], heights), np.maximum(highest[own], heights)
        is_low, is_floor = highest[own] - lowest[own] <= agent.step, columns.slopes[met] <= agent.slope
        arrived[rows[is_low & is_floor]] = True
        going = is_low & ~is_floor
        rows, at, met, ways = rows[going], at[going], met[going], ways[going]
    return arrived


def _to_edge(triangles: Array, places: Array, ways: Array) -> Array:
    """How far it is in plan from a place in each triangle to its edge."""
    corners = triangles[:, :, ::2] - places[:, None, ::2]
    sides = np.roll(corners, -1, axis=1) - corners
    sense = np.sign(cross(sides[:, 0], sides[:, 1]))[:, None]
    closing = sense * cross(ways[:, None], sides)
    return np.where(closing > 1e-12, sense * cross(corners, sides) / np.maximum(closing, 1e-12), np.inf).min(axis=1)
