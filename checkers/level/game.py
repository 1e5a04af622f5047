"""The game that is played in a level's scenes: whether it has the level's agent and solids, and what it adds."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...assets.model import Model
from ...mir.model import Node
from ...mir.ops import attr, ids_in
from ...report.diagnostic import Diagnostic
from ...report.words import decimal, listed
from ...scene.collision import Collision
from ...scene.formats import is_scene
from ...scene.level.flight.arcs import can_jump
from ...specs.layout_rules import Agent, Rules
from ..run import Run
from .course import Course
from .rules import NOT_THE_GAME

_FIGURES = ("radius", "height", "step", "slope", "jump_height", "jump_distance")  # Those that a character moves by.
_LEAST_STEP = 0.005


class Character(NamedTuple):
    """One that a player steers, and that has a level's agent."""

    id: str
    at_most: Agent  # All that `walk` and `jump` let it do.


def character_of(run: Run, course: Course, agent: Agent) -> Character | None:
    """Of several, the one that gets furthest. A walker keeps to the agent's own floors and moves."""
    found = []
    for model, collision in _games(run, course):
        nodes = model.source.module.nodes.values()
        walkers = {id for node in nodes if node.op == "logic.walker" for id in ids_in(node, "node")}
        depth = float(np.ptp(course.solids.triangles[..., 1])) if len(course.solids.triangles) else 0.0
        for id, node in collision.characters.items():
            if id not in walkers and not _unlike(agent, collision.agents[id]):
                found.append(Character(id, _at_most(agent, node, depth)))
    return max(found, key=lambda each: (each.at_most.jump_distance, each.at_most.steers), default=None)


def _at_most(agent: Agent, character: Node, depth: float) -> Agent:
    """It stands with only its rim over an edge, at both ends of a jump, and nothing keeps it from a fall."""
    steers = attr(character, "air_control") > 0
    agent = replace(agent, footing=0.0, drop=max(agent.drop, depth + agent.step), steers=steers)
    if can_jump(agent):
        return replace(agent, overrun=2 * agent.radius, slip=agent.step)
    # To run off an edge is the falling half of a jump. It steps up over a gap that is narrower than its body.
    height = max(agent.step, _LEAST_STEP)
    half = attr(character, "speed") * math.sqrt(2 * height / max(attr(character, "gravity"), 0.01))
    return replace(agent, jump_height=height, jump_distance=2 * half, overrun=2 * agent.radius - half, slip=-height)


def _games(run: Run, course: Course) -> Iterator[tuple[Model, Collision]]:
    for model in (run.library.model(path) for path in course.files if is_scene(path)):
        if (collision := model.source.collision) and collision.characters:
            yield model, collision


def differences(run: Run, course: Course, agents: Sequence[Rules]) -> Iterator[Diagnostic]:
    for model, collision in _games(run, course):
        level, characters = course.level, collision.agents
        for rules in () if run.settings.rules else agents:
            unlike = {id: _unlike(rules.agent, agent) for id, agent in characters.items()}
            if unlike[nearest := min(unlike, key=lambda id: len(unlike[id]))]:
                yield NOT_THE_GAME.at(
                    level.table.place("rules" if "rules" in level.table else "geometry"),
                    f"no character of {model.name} is `{rules.name}`: `{nearest}` has {listed(unlike[nearest])}",
                    subjects=[nearest],
                    help="Set the character's `rules` to this level's file, in place of its `agent`.",
                )
        for glob in (*level.ignore, *(point.node for point in level.points.values() if point.node)):
            if ids := sorted(course.scenery.nodes_of(model, glob) & set(collision.solids.names)):
                yield NOT_THE_GAME.at(
                    glob.place,
                    f"{listed([f'`{id}`' for id in ids], most=3)} would stop a character, and is no solid here",
                    subjects=ids,
                    help=f"In {model.name}, add a `logic.collider` with `kind=none` or `kind=trigger`.",
                )


def _unlike(proved: Agent, played: Agent) -> list[str]:
    pairs = ((name, getattr(proved, name), getattr(played, name)) for name in _FIGURES)
    return [
        f"a {name.replace('_', ' ')} of {decimal(theirs, 3)} for {decimal(ours, 3)}"
        for name, ours, theirs in pairs
        if ours != theirs
    ]
