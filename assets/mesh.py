"""What the readers of triangles share."""

import numpy as np
from numpy.typing import NDArray

from .fault import Fault
from .rules import TOO_LARGE

MAX_TRIANGLES = 2_000_000
MAX_VERTICES = 3 * MAX_TRIANGLES
_HELP = "Give the placement a `size`, which then stands for its shape, or place a simpler model."

Floats = NDArray[np.float64]
Triangles = Floats  # (n, 3, 3): corners in counter-clockwise order, as seen from outside.


def check_count(count: int, most: int = MAX_TRIANGLES, noun: str = "triangles", line: int | None = None) -> None:
    if count > most:
        raise Fault(TOO_LARGE, f"has over {most:,} {noun}, too many to read its shape", _HELP, line)
