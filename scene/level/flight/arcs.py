"""The algebra of drops and jumps. Every function takes numbers or arrays.

An arc covers a `run` in plan and ends higher by `rise`. At the share t of its run, it is `4 * bulge * t * (1 - t)`
above its chord.
"""

import math
from typing import Any, Literal

import numpy as np

from ....assets.arrays import Array
from ....specs.layout_rules import Agent

Kind = Literal["drop", "jump"]

_GENTLEST_SLIDE = 10.0  # In degrees. It bounds the search for an agent whose `slope` is next to nothing.


def can_jump(agent: Agent) -> bool:
    return agent.jump_height > 0 and agent.jump_distance > 0


def deepest(agent: Agent, kind: Kind) -> float:
    return max(agent.drop, agent.jump_height) if kind == "jump" else agent.drop


def stride(agent: Agent) -> float:
    """How far a drop goes with nothing to slide down: until the body is past the edge, and a radius more."""
    return agent.footing + 2 * agent.radius + 4 * agent.favour


def longest_run(agent: Agent, kind: Kind, rise: Any) -> Array:
    """It is greatest for the lowest landing. Whether the agent may land that high or low is not asked."""
    if kind == "drop":
        return stride(agent) + np.maximum(-rise, 0) / math.tan(math.radians(max(agent.slope, _GENTLEST_SLIDE)))
    fall = np.maximum(1 - (rise - agent.slip) / agent.jump_height, 0)
    return agent.jump_distance / 2 * (1 + np.sqrt(fall)) + agent.overrun


def spare_run(agent: Agent, kind: Kind, run: Any, least_rise: Any, most_rise: Any) -> Array:
    """How much further the move could go, with the best rise in that range. It is negative if out of reach."""
    highest = agent.jump_height if kind == "jump" else min(0.0, 2 * max(agent.favour, 0.0) - agent.step)
    rise = np.maximum(least_rise, -deepest(agent, kind))
    return np.where(rise <= np.minimum(most_rise, highest), longest_run(agent, kind, rise) - run, -np.inf)


def bulges(agent: Agent, run: Array, least_rise: Array, most_rise: Array) -> tuple[Array, Array]:
    """The least and greatest of the jumps within reach that go at least that far, and are coming down as they land."""
    height = agent.jump_height
    least, most = np.minimum(least_rise, height), np.minimum(most_rise, height)
    climb = np.maximum(least, 0)
    apex = np.minimum(least_height(run, climb, agent.jump_distance), height)
    lowest = np.where(least > 0, bulge_of(np.maximum(apex, climb), climb), np.maximum(-most, 0) / 4)
    if agent.has_one_jump:
        apex = _least_headroom(agent, run, least)
        lowest = np.maximum(lowest, bulge_of(apex, np.minimum(most, apex)))
    return lowest, bulge_of(height, np.maximum(least, -deepest(agent, "jump")))


def _least_headroom(agent: Agent, run: Array, rise: Array) -> Array:
    """How high a full jump must get before a ceiling ends its rise, to land so far away."""
    # With lengths in jump heights, and time in halves of a level jump: it takes 1 - sqrt(1 - apex) to get to the
    # ceiling, and sqrt(apex - rise) to fall from it.
    rise = rise / agent.jump_height
    whole = np.sqrt(1 - rise)
    late = np.clip(2 * run / agent.jump_distance - 1, -whole, whole)
    fall = (late + np.sqrt(2 * whole**2 - late**2)) / 2
    return agent.jump_height * np.clip(fall**2 + rise, 0, 1)


def least_height(run: Any, rise: Any, distance: float) -> Array:
    """The `height` of jump that lands that far away and that much higher, if it is higher. It may be infinite."""
    share = 1 - np.maximum(2 * np.asarray(run) / distance - 1, 0) ** 2
    return np.where(share > 0, np.maximum(rise, 0) / np.maximum(share, 1e-12), np.inf)


def jump_path(start: Array, end: Array, bulge: float) -> Array:
    shares = np.linspace(0, 1, 17)
    path = start + shares[:, None] * (end - start)
    path[:, 1] += 4 * bulge * shares * (1 - shares)
    path[-1] = end
    return path


def drop_path(start: Array, end: Array) -> Array:
    return np.array([start, [end[0], start[1], end[2]], end])


def bulge_of(apex: Any, rise: Array) -> Array:
    """Of the arc that gets that far above its start."""
    return (np.sqrt(apex) + np.sqrt(apex - rise)) ** 2 / 4
