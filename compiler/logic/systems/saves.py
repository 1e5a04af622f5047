"""The version of the save, in a scene that has a part in it. With this system, a game ships the code that saves."""

from ....engine.pack.bytecode import Function
from ....engine.runtime.logic.saved import VERSION_ID
from ....mir.ops import attr
from ....scene.behaviour.language.values import const
from . import Build, Call, System

_VERSION = f"${VERSION_ID}"


def system_of(build: Build) -> System | None:
    graph = build.behaviour.graph
    save = next(iter(graph.all("save")), None)
    if not (save or _VERSION in build.reached or any(attr(node, "scope") == "saved" for node in graph.all("var"))):
        return None
    version = attr(save, "version") if save else 1
    raised = ("store", _VERSION, ("max", ("load", _VERSION), const(version)))
    return System(
        cells={_VERSION: [version]},
        functions={"raise the version": Function(0, 0, [raised])},
        calls=[Call("started", "raise the version", while_paused=True)],
    )
