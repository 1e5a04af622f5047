"""Finds which actors a Python function may move, so that the rest of the scene can still be batched and baked."""

from collections import defaultdict

from ....engine.pack.bytecode import Tree
from ..language.scope import Scope
from ..language.trees import instructions


def moved_parameters(scope: Scope, count: int) -> list[int]:
    """Follows each local back to all that it is ever given. What is no parameter is told to the scene's summary."""
    given: dict[int, list[Tree]] = defaultdict(list)
    for name, *operands in instructions(scope.emitted):
        if name in ("set", "for"):
            given[operands[0]].append(operands[1] if name == "set" else ("each", operands[1]))
    seen, pending = set(scope.moved), list(scope.moved)
    for actor in pending:
        sources: list[Tree] = []
        match actor:
            case "get", local:
                sources = given[local]
            case "pick", _, *choices:
                sources = choices
            case ("const", 0) | ("call", "spawn" | "placed" | "actors.placed", *_):  # Templates count as moved.
                pass
            case "each", ("const", str(symbol)) if symbol.startswith("@"):
                if symbol[1:] not in scope.graph.templates:
                    scope.findings.changed.update(scope.graph.children({symbol[1:]}))
            case _:
                scope.record_change(actor)
        pending += (each for each in sources if each not in seen)
        seen.update(sources)
    return [at for at in range(count) if ("get", at) in seen]
