"""What a level is made of: triangles in world space, each with the node that it belongs to."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...assets.arrays import Array
from ...assets.library import Library
from ...specs.document import Word
from ...specs.layout_rules import Agent


@dataclass(frozen=True, eq=False)
class Solids:
    """Either side of a triangle is solid, so its winding means nothing. Some may be doubled or degenerate."""

    triangles: Array  # (n, 3, 3), float64, in metres, with Y up.
    owners: Array  # (n,), into `names`.
    names: Sequence[str]  # Of nodes, as messages spell them.

    def without(self, owners: Collection[int]) -> "Solids":
        if not owners:
            return self
        kept = ~np.isin(self.owners, list(owners))
        return Solids(self.triangles[kept], self.owners[kept], self.names)


@dataclass(frozen=True, eq=False)
class Marker:
    """A node that a glob matched."""

    name: str  # Unique in its level.
    at: tuple[float, float, float]
    owners: frozenset[int]  # Of its own triangles and those of all that is under it.


class Scenery:
    """A level's files, read. Raises `InputError` if they have no known shape, or too many triangles."""

    solids: Solids  # Without what `ignore` matches.

    def __init__(self, library: Library, files: Sequence[Path], ignore: Sequence[Word]) -> None:
        raise NotImplementedError

    def matching(self, glob: Word) -> list[Marker]:
        """The outermost nodes whose name or path matches, in order. With none, `InputError` gives the nearest names."""
        raise NotImplementedError

    def hint(self, agent: Agent) -> str | None:
        """A sentence, if the level seems to be in centimetres or to have Z up."""
        raise NotImplementedError
