"""Steep surfaces that only lead from one floor to another within a step, and so count as floor."""

import math

import numpy as np

from ....assets.arrays import Array
from ....specs.layout_rules import Agent
from ..columns import Columns, cross
from .arrays import dot, lifted

_SAMPLES = np.array([[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]])
_NARROWEST = 0.002  # What is narrower in plan is crossed as a crack is.
_STRIDES, _HALVINGS = 8, 6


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
    stride = agent.step / math.tan(math.radians(max(agent.slope, 10))) / (_STRIDES / 2)
    for sign in (1, -1):
        gradients = columns.gradients[triangles[tested]]
        steepness = np.hypot(*gradients.T)
        ways = sign * gradients / steepness[:, None]
        gone = _to_edge(columns.triangles[triangles[tested]], places[tested], ways)
        # The lower end of a face may be sunk in the floor.
        gone = np.minimum(gone, agent.step / steepness) + 0.001
        arrived = []
        for _ in range(_STRIDES):
            plan = places[tested, ::2] + gone[:, None] * ways
            met, heights = columns.highest(lifted(plan, places[tested, 1]), agent.step, agent.height)
            lowest[tested], highest[tested] = np.minimum(lowest[tested], heights), np.maximum(highest[tested], heights)
            is_low = highest[tested] - lowest[tested] <= agent.step
            is_floor = columns.slopes[met] <= agent.slope
            arrived.append(tested[is_low & is_floor])
            going = is_low & ~is_floor
            tested, ways, gone, met = tested[going], ways[going], gone[going], met[going]
            if not len(tested):
                break
            ahead = _to_edge(columns.triangles[met], lifted(plan[going], heights[going]), ways)
            gone = gone + np.clip(ahead, stride / 8, stride) + 0.001
        tested = np.concatenate(arrived)
    passes = np.zeros(len(places), bool)
    passes[tested] = True
    return passes.reshape(-1, 3).any(axis=1), (is_open & ~passes).reshape(-1, 3).any(axis=1)


def _to_edge(triangles: Array, places: Array, ways: Array) -> Array:
    """How far it is in plan from a place in each triangle to its edge."""
    corners = triangles[:, :, ::2] - places[:, None, ::2]
    sides = np.roll(corners, -1, axis=1) - corners
    sense = np.sign(cross(sides[:, 0], sides[:, 1]))[:, None]
    closing = sense * cross(ways[:, None], sides)
    return np.where(closing > 1e-12, sense * cross(corners, sides) / np.maximum(closing, 1e-12), np.inf).min(axis=1)
