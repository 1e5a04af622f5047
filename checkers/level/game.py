"""Whether the game that is played in a level's scenes has the agent and the solids that the level is proved for."""

from collections.abc import Iterator, Sequence

from ...report.diagnostic import Diagnostic
from ...report.words import decimal, listed
from ...scene.formats import is_scene
from ...scene.model import Scene
from ...specs.layout_rules import Agent, Rules
from ..run import Run
from .course import Course
from .rules import NOT_THE_GAME

_FIGURES = ("radius", "height", "step", "slope", "jump_height", "jump_distance")  # Those that a character moves by.


def differences(run: Run, course: Course, agents: Sequence[Rules]) -> Iterator[Diagnostic]:
    for model in (run.library.model(path) for path in course.files if is_scene(path)):
        scene: Scene = model.source
        if not (scene.collision and scene.collision.characters):
            continue
        level, characters = course.level, scene.collision.agents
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
            if ids := sorted(course.scenery.nodes_of(model, glob) & set(scene.collision.solids.names)):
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
