"""The parameters of a stage's materials, as behaviour has set them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ..pack.content import PARAMETER
from ..renderer.content import Content
from .validation import reading, require, table

SCENE = -1  # In place of a slot: the owner of a `material.parameter`.


class Parameters:
    def __init__(self, content: Content) -> None:
        scene, rows = content.stored, table(content.stored, "parameters", PARAMETER)
        with reading(scene, "a list of parameters"):
            names = [str(name) for name in scene.meta["parameters"]]
        is_listed = (rows["name"] < len(names)) & (
            rows["material"] + rows["copies"].astype(int) < len(content.materials)
        )
        require(scene, is_listed, "a parameter that it does not list")
        self._values: dict[int, np.ndarray] = {}
        self._is_shared = False  # Whether a snapshot holds `_values`.
        self._rows: dict[int, list[tuple[str, int, int]]] = defaultdict(list)  # By owner: names, materials and rows.
        self._spares: dict[int, list[int]] = {}  # For each material, those like it that no copy has yet taken.
        for name, owner, material, row, copies in rows.tolist():
            alike = range(material, material + 1 + copies)
            require(
                scene, all(row < len(content.materials[n].parameters) for n in alike), "a row that a material lacks"
            )
            self._values |= {number: content.materials[number].parameters for number in alike}
            spares = list(alike[:0:-1])  # They all share it.
            self._spares |= dict.fromkeys(alike, spares)
            self._rows[owner] += [(names[name], number, row) for number in (alike if owner == SCENE else alike[:1])]

    def snapshot(self) -> Mapping[int, np.ndarray]:
        self._is_shared = True
        return self._values

    def set(self, owner: int, name: str, color: Sequence[float]) -> None:
        if self._is_shared:
            self._values, self._is_shared = dict(self._values), False
        for own_name, material, row in self._rows.get(owner, ()):
            if own_name == name:
                rows = self._values[material] = self._values[material].copy()
                rows[row, :3] = color

    def copied(self, twins: Mapping[int, int]) -> dict[int, int]:
        """Gives these slots' copies materials of their own while any are spare, and says which replaces which."""
        taken: dict[int, int] = {}
        for owner, twin in twins.items():
            for name, material, row in self._rows.get(owner, ()):
                if material not in taken:
                    taken[material] = self._spares[material].pop() if self._spares[material] else material
                self._rows[twin].append((name, taken[material], row))
        return taken

    def forget(self, slots: Sequence[int]) -> None:
        for slot in slots:
            self._rows.pop(slot, None)
