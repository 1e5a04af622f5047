"""One thing in the way, and how large a change it asks for.

A cost compares the level's figure with the agent's, so a gap of half the width costs as much as a step of twice the
height. The functions take numbers or arrays.
"""

from typing import Any, Literal, NamedTuple

import numpy as np

from ....assets.arrays import Array
from ....specs.layout_rules import Agent

Kind = Literal["gap", "ledge", "headroom", "step", "slope", "drop", "jump", "wall", "void"]

WALL = 20.0  # The cost of opening a wall. A gap that costs more is a crack, and no way at all.
HAIR = 1e-6


class Obstacle(NamedTuple):
    kind: Kind
    cost: float
    figures: dict[str, float]
    owners: tuple[int, ...]
    span: tuple[Array, Array]
    limit: float = 0.0  # The width that a gap or ledge needs.
    safe: dict[str, float] | None = None  # The jump that would leave no doubt. Near its apex, that is a lot more.
    is_confirmed: bool = True  # A drop or jump with these figures was found to clear the triangles.


def pace(agent: Agent) -> float:
    """The length by which the level is sampled. A very thin agent needs no finer samples than its height asks for."""
    return max(agent.radius, agent.height / 6)


def room_cost(room: Any, needed: Any) -> Any:
    return np.maximum(0, needed / np.maximum(room, HAIR) - 1)


def slope_cost(agent: Agent, degrees: Any) -> Any:
    steepness, limit = (np.tan(np.radians(np.minimum(each, 89.9))) for each in (degrees, agent.slope))
    return _excess(steepness, limit, 0.1)


def rise_cost(agent: Agent, rise: Any) -> Any:
    """A door in a wall is a likelier thought than a climb over it, however thick it is."""
    cost = _excess(
        rise, np.where(rise > agent.jump_height, max(agent.step, agent.jump_height), agent.step), pace(agent) / 4
    )
    return np.where(is_cliff(agent, rise), WALL + cost, cost)


def is_cliff(agent: Agent, rise: Any) -> Any:
    return rise > max(agent.height, 3 * agent.jump_height)


def drop_cost(agent: Agent, depth: Any, jump_height: Any = 0.0) -> Any:
    return _excess(depth, np.maximum(max(agent.step, agent.drop), jump_height), pace(agent) / 4)


def _excess(figure: Any, limit: Any, least_scale: float) -> Any:
    return np.maximum(0, figure - limit) / np.maximum(limit, least_scale)
