"""The variables that a whole game keeps from scene to scene, and those that it saves."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ...engine.runtime.logic.saved import VERSION_ID
from ...mir.model import Node
from ...mir.ops import attr
from ...report.diagnostic import InputError
from ...scene.behaviour.graph import Graph
from ...scene.behaviour.rules import DISAGREE, TOO_LARGE
from ...scene.behaviour.structure import fault, variable_start

MOST_KEPT_BYTES = 8192  # Each scene lists the kept variables of the whole game, and is priced alone.


class Kept(NamedTuple):
    rows: Sequence[list[Any]] = ()  # Each variable's id, type and start.
    save: dict[str, Any] | None = None  # Its name, and the numbers of the rows that it holds.


def kept_variables(graphs: Iterable[Graph]) -> Kept:
    """Raises `InputError` if the scenes disagree, or keep too many."""
    firsts: dict[str, tuple[dict[str, Any], str]] = {}  # What was first stated of each, and in which file.
    rows: dict[str, list[Any]] = {}

    def agree(graph: Graph, node: Node, id: str, **stated: Any) -> None:
        first, file = firsts.setdefault(id, (stated, graph.module.name))
        if key := next((key for key in stated if stated[key] != first[key]), None):
            advice = f"Give it one `{key}` in both files" + ("." if id == VERSION_ID else ", or rename one.")
            raise InputError(fault(graph, DISAGREE, node, key, f"has another `{key}` in {file}", advice))

    saved: list[str] = []
    for graph in graphs:
        for node in graph.all("save"):
            agree(graph, node, VERSION_ID, name=attr(node, "name"), version=attr(node, "version"))
        for node in (node for node in graph.all("var") if attr(node, "scope") in ("game", "saved")):
            type, start, scope = node.attrs["type"], variable_start(node), attr(node, "scope")
            agree(graph, node, node.id, type=type, value=start, scope=scope)
            if scope == "saved" and node.id not in rows:
                saved.append(node.id)
            rows[node.id] = [node.id, type, start]
            if len(json.dumps([*rows.values(), *range(len(rows) - len(saved), len(rows))])) > MOST_KEPT_BYTES:
                advice = "A game keeps about 250. Keep fewer, or shorten their ids."
                raise InputError(fault(graph, TOO_LARGE, node, None, "is one kept variable too many", advice))
    if not saved:
        return Kept([rows[id] for id in sorted(rows)])
    stated, _ = firsts.get(VERSION_ID, ({}, ""))
    rows[VERSION_ID] = [VERSION_ID, "int", stated.get("version", 1)]
    numbers = [number for number, id in enumerate(sorted(rows)) if id in (*saved, VERSION_ID)]
    return Kept([rows[id] for id in sorted(rows)], {"name": stated.get("name"), "rows": numbers})
