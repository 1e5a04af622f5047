"""A feature package: a scene that games place, what it takes, gives and may cost, and the gate that tries it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..project.source import absolute
from .catalog import Spec
from .document import Table, as_typed
from .measures import RESOURCES
from .rules import INVALID


@dataclass(frozen=True)
class Feature:
    folder: Path
    scene: Path
    gate: Path
    takes: Table
    gives: Table
    budget: Mapping[str, int]
    table: Table


def read_feature(spec: Spec) -> Feature:
    table, folder = spec.table, spec.path.parent

    def inside(key: str) -> Path:
        if not (path := absolute(folder, as_typed(table[key]))).is_relative_to(folder):
            raise INVALID.error(table.place(key), f"`{key}` must be in the feature's own folder")
        return path

    budget = {name: RESOURCES[name].dimension.limit(limit) for name, limit in table["budget"].items()}
    takes, gives = (table.get(key) or Table() for key in ("takes", "gives"))
    return Feature(folder, inside("scene"), inside("gate"), takes, gives, budget, table)
