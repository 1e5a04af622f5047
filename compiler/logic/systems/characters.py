"""Characters: their agents, and their move in each step."""

import math
from typing import TYPE_CHECKING

from ....engine.pack.bytecode import ONE
from ....mir.ops import attr
from ....scene.behaviour.language.scope import RATE
from . import Build, Call, System

if TYPE_CHECKING:
    from ....mir.model import Node
    from ....specs.layout_rules import Agent

_LEAST_STEP = 0.02  # An agent that climbs no step at all still has to get up a slope.


def system_of(build: Build) -> System | None:
    collision = build.scene.collision
    if not (collision and collision.characters) and "agents" not in build.reached:
        return None
    from ....scene.behaviour.systems.characters import gravity_of

    rows, starts = [0.0] * 10, {}  # Row 0 is that of an actor which is no character.
    characters, agents = (collision.characters, collision.agents) if collision else ({}, {})
    for id, node in characters.items():
        agent = agents[id]
        starts[id] = {
            "agent": [len(rows) // 10],
            "driven": [1],
            "gravity": [round(gravity_of(node, agent) * ONE)],
            "top_speed": [round(attr(node, "speed") * ONE)],
            "turn_rate": [round(attr(node, "turn_speed") / RATE * ONE)],
        }
        rows += _agent_row(node, agent)
    calls = [Call("started", "characters.settle_characters"), Call("after motion", "characters.move_characters")]
    return System(
        fields={"agent": [0], "top_speed": [0], "turn_rate": [0]},
        starts=starts,
        lists={"characters": list(starts)},
        tables={"agents": [round(number * ONE) for number in rows]},
        calls=calls if starts else [],
    )


def _agent_row(node: "Node", agent: "Agent") -> list[float]:
    """The library's `Agent`."""
    slope = math.radians(min(agent.slope + 0.05, 89))
    step, grade = max(agent.step, _LEAST_STEP), math.tan(slope)
    stride = max(min(agent.radius / 2, step / grade), 0.005)
    plunge = min(max(agent.radius / 2 * grade, 0.02), (agent.height - step) / 2, agent.radius)
    lift = min(step + agent.radius * grade, max(agent.height / 2, step))
    body = [agent.radius, agent.height, step, math.cos(slope) - 2 / ONE, stride, max(plunge, 0.005), lift]
    return [*body, agent.jump_height, attr(node, "acceleration") / RATE, attr(node, "air_control")]
