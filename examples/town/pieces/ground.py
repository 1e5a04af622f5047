"""Tiles of ground and floor. Each is flat, and a grammar stretches it a little to fill a plot."""

from itertools import pairwise

import numpy as np

from .kit import Kit, Model, tile

kit = Kit()


def _courses(model: Model, side: float, rows: int, columns: int, colour: str, vary: float) -> None:
    """Slabs in a running bond: every other row is shifted by half of one."""
    half = side / 2
    for row, (back, front) in enumerate(pairwise(np.linspace(-half, half, rows + 1))):
        joints = np.linspace(-half, half, columns + 1)[1:] - row % 2 * half / columns
        for left, right in pairwise(np.unique([-half, *joints, half])):
            model.add(tile((left, back), (right, front), 0), colour, vary=vary)


@kit.piece("ground paving", {"sand": "#ecd9b6", "grey": "#cfcdc4"}, solid=False)
def paving(model: Model, paint: str) -> None:
    """Flagstones for a pavement, a square or a courtyard."""
    _courses(model, 3, 3, 3, paint, 0.2)


@kit.piece("ground cobbles", solid=False)
def cobbles(model: Model) -> None:
    """The stone setts of a road."""
    _courses(model, 3, 5, 3, "#a39d98", 0.22)


@kit.piece("floor boards", solid=False)
def floorboards(model: Model) -> None:
    """A wooden floor of planks."""
    _courses(model, 2, 8, 1, "#c9a27a", 0.3)


@kit.piece("floor tiles", {"blue": "#a9d3dd", "clay": "#d9b59c"}, solid=False)
def floor_tiles(model: Model, paint: str) -> None:
    """A chequered floor, for a kitchen or a bathroom."""
    for column, row in np.ndindex(4, 4):
        x, z = column * 0.4 - 0.8, row * 0.4 - 0.8
        model.add(tile((x, z), (x + 0.4, z + 0.4), 0), paint if (column + row) % 2 else "#f4efe4")
