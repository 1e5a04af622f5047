"""Gathers materials that differ only in their parameters into tables, so that one draw takes a whole table.

Each instance names its row. A row has only the parameters that differ, so a thousand colours fit in one uniform block,
and a family in which nothing differs has no table and pays for none.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...engine.pack.entry import Entry
from ...engine.pack.uniforms import MATERIAL
from ...engine.pack.validation import encode
from ...specs.target import Target
from ..shaders.programs import Family

_LARGEST_BLOCK = 16 << 10  # Every device takes this much, whatever its target promises.
_VEC4 = 16


@dataclass(frozen=True)
class MaterialTable:
    materials: tuple[int, ...]  # Their numbers in the scene, a row each.
    family: Family

    def to_meta(self) -> dict[str, Any]:
        return {"materials": list(self.materials), "columns": list(self.family.columns), "rows": self.family.rows}


def tables_of(materials: Sequence[Entry], target: Target) -> list[MaterialTable]:
    """Each material is in one. The tables of a family have the same columns and rows, and so share their shaders."""
    alike: dict[bytes, list[int]] = {}
    for number, material in enumerate(materials):
        alike.setdefault(encode(material.meta), []).append(number)
    families: dict[Family, list[list[int]]] = {}
    for members in alike.values():
        families.setdefault(Family.of(materials[members[0]]), []).append(members)
    room = min(target.limits.get("uniform_block", _LARGEST_BLOCK), _LARGEST_BLOCK)
    tables = []
    for plain, sets in families.items():
        parameters = [np.array([materials[n].arrays["parameters"] for n in each]) for each in sets]
        changing = {row for each in sets for row in materials[each[0]].meta.get("changing", ())}
        family = _with_table(plain, parameters, changing, room)
        for members in sets:
            starts = range(0, len(members), family.rows)
            tables += [MaterialTable(tuple(members[start : start + family.rows]), family) for start in starts]
    return sorted(tables, key=lambda table: table.materials)


def _with_table(family: Family, sets: Sequence[np.ndarray], changing: set[int], room: int) -> Family:
    """`sets` has the parameters of each set of alike materials, as (materials, parameters, 4). Behaviour sets some."""
    differs = np.any([(each != each[0]).any(axis=(0, 2)) for each in sets], axis=0)
    columns = tuple(sorted(changing.union(np.flatnonzero(differs).tolist())))
    if not columns:
        return family
    most = ((room - MATERIAL.itemsize) // _VEC4 - family.parameters) // len(columns)
    wanted = 1 << (max(map(len, sets)) - 1).bit_length()  # Rounded up, so that scenes share shaders more often.
    return replace(family, columns=columns, rows=min(wanted, most)) if most > 1 else family
