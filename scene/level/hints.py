"""Tells when a level seems to be in the wrong units, or to lie on its side."""

import numpy as np

from ...assets.arrays import Array
from ...report.words import decimal

_MOST_SAMPLED = 100_000


def hint(triangles: Array, height: float) -> str | None:
    """`height` is the agent's."""
    sizes = np.array([np.ptp(triangles[:, :, axis]) for axis in range(3)])
    sample = triangles[:: len(triangles) // _MOST_SAMPLED + 1]
    edges = sample - np.roll(sample, 1, axis=1)
    facing = np.abs(np.cross(edges[:, 0], edges[:, 1])).sum(axis=0)  # The area that faces along each axis.
    across, sentences = f"The level is {decimal(sizes.max(), 2)} m across", []
    if sizes.max() > 200 * height and np.median(np.linalg.norm(edges, axis=2).max(axis=1)) > 3 * height:
        sentences.append(
            f"{across}, so it may be in centimetres. Export it in metres, or place it in a MIR scene with `units=cm`."
        )
    elif sizes.max() < height:
        sentences.append(f"{across}, which is less than the agent's height. Export it in metres.")
    if facing[2] > 1.5 * facing[1] and facing[2] > facing[0] and sizes[2] < min(sizes[0], sizes[1]):
        sentences.append("Most of the level's surface faces along Z, so it may have Z up. Export it with Y up.")
    return " ".join(sentences) or None
