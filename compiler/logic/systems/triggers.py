"""`touching`, `entered` and `exited` in three dimensions, for a scene that has colliders and asks."""

from ....engine.pack.bytecode import Function
from ....scene.behaviour.language.values import const
from ....scene.behaviour.python.runtime import library
from . import Build, Call, System

_QUESTIONS = ("touching", "entered", "exited")  # As the library's `ask` numbers them.


def system_of(build: Build) -> System | None:
    asks = any(name in build.reached for name in (*_QUESTIONS, "triggers.slot_that_senses"))
    if not (build.scene.collision and asks):
        return None
    functions = {}
    for number, name in enumerate(_QUESTIONS):
        arguments = ("get", 0), ("get", 1)
        answer = ("call", "triggers.ask", *arguments, const(number))
        if build.behaviour.graph.bodies:
            functions[f"{name} flat"] = library().linked(name)
            answer = ("or", ("call", f"{name} flat", *arguments), answer)
        functions[name] = Function(2, 2, [("return", answer)])
    return System(functions=functions, calls=[Call("after motion", "frames.place_sensors")])
