"""What in a scene is solid, what senses, and what walks. A level that is made of the scene has the same solids."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..assets.arrays import Array
from ..mir.model import Node
from ..specs.layout_rules import Agent
from .level.solids import Solids


class Shape(NamedTuple):
    """A box, grown by a level disc and then by a ball. It is in metres, along the axes of its node."""

    kind: str
    centre: Array
    half: Array
    disc: float = 0.0
    ball: float = 0.0


@dataclass(frozen=True, eq=False)
class Collision:
    characters: Mapping[str, Node]  # Each mapping is by the id of a scene node.
    agents: Mapping[str, Agent]
    triggers: frozenset[str]
    loose: frozenset[str]  # Rigid bodies.
    shapes: Mapping[str, Shape]  # Of those three, and of solids that are not their meshes.
    solids: Solids  # In the world, as the scene starts, with those of templates. Its names are ids.
    has_solid_colliders: bool

    def triangles_by_node(self) -> dict[str, Array]:
        solids = self.solids
        ends = np.searchsorted(solids.owners, np.arange(1, len(solids.names) + 1))
        return dict(zip(solids.names, np.split(solids.triangles, ends), strict=False))
