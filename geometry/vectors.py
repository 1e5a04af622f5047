"""Arrays of vectors. `dot` and `cross` take (3, n) columns, and unlike NumPy's own they add in a fixed order."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Triangles = Floats  # (n, 3, 3): corners in counter-clockwise order, as seen from outside.


def dot(u: Floats, v: Floats) -> Floats:
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]


def cross(u: Floats, v: Floats) -> Floats:
    return np.array([u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]])


def unit(u: Floats) -> Floats:
    """Columns of length 1. Those of no length stay as they are."""
    lengths = np.sqrt(dot(u, u))
    return u / np.where(lengths > 0, lengths, 1)


def stable_order(keys: NDArray[np.intp]) -> NDArray[np.intp]:
    """A stable `argsort` of numbers from 0 up. A plain sort is several times quicker, if there are bits to spare."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        return np.argsort(keys, kind="stable")
    return np.sort(keys << bits | np.arange(len(keys))) & ((1 << bits) - 1)
