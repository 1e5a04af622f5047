"""Finds the parts of a model by their names."""

from collections.abc import Iterable
from pathlib import Path

from ..assets.arrays import FlatModel
from ..assets.fault import printable
from ..mir.model import Module, Node
from ..report.words import listed, suggestion
from .rules import NO_PART


def part_named(module: Module, node: Node, key: str, wanted: str | int, model: FlatModel, file: Path) -> int:
    """The one part of the model's default scene that has this name or index. `key` is the attribute that asks."""
    names = {index: model.parts[index].name for index in model.shown}
    found = [index for index, name in names.items() if wanted in (index, name)]
    if len(found) == 1:
        return found[0]
    if isinstance(wanted, int):
        fault, advice = f"no part {wanted}", "`me convert` shows each part's name and index."
    elif found:
        fault = f"several parts called `{printable(wanted, 80)}`"
        advice = f"Rename them, or give an index: {listed(list(map(str, found)), 'or', most=8)}."
    else:
        fault, advice = f"no part called `{printable(wanted, 80)}`", suggestion(wanted, filter(None, names.values()))
    message = f"`{node.id}` names a part of {file.name}, which has {fault}"
    raise NO_PART.error(module.place(node.id, "attrs", key), message, subjects=[node.id], help=advice)


def with_descendants(model: FlatModel, parts: Iterable[int]) -> frozenset[int]:
    found = set(parts)
    for index in model.shown:  # Parents come first.
        if model.parts[index].parent in found:
            found.add(index)
    return frozenset(found)
