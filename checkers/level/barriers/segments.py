"""Arrays of line segments, measured in plan. Points are [x, y, z], and directions are [x, z]."""

import numpy as np

from ....assets.arrays import Array
from ....scene.level.walking.arrays import dot

PLAN = slice(None, None, 2)


def lengths(u: Array) -> Array:
    return np.sqrt(dot(u, u))


def level(directions: Array) -> Array:
    return np.insert(directions, 1, 0, axis=-1)


def along(starts: Array, ends: Array, shares: Array) -> Array:
    return starts + (ends - starts) * shares[..., None]


def nearest_shares(points: Array, starts: Array, ends: Array) -> Array:
    """How far along each segment it comes nearest to its point, from 0 to 1."""
    runs = (ends - starts)[..., PLAN]
    return np.clip(dot((points - starts)[..., PLAN], runs) / np.maximum(dot(runs, runs), 1e-24), 0, 1)


def nearest_points(points: Array, starts: Array, ends: Array) -> Array:
    return along(starts, ends, nearest_shares(points, starts, ends))


def divided(starts: Array, ends: Array, longest: float) -> tuple[Array, Array, Array]:
    """The starts and ends of equal parts, and the segment that each is from."""
    counts = np.ceil(lengths((ends - starts)[:, PLAN]) / longest).astype(np.intp)
    whole = np.repeat(np.arange(len(counts)), counts)
    ranks = np.arange(len(whole)) - (counts.cumsum() - counts)[whole]
    first, last = (along(starts[whole], ends[whole], each / counts[whole]) for each in (ranks, ranks + 1))
    return first, last, whole


def boxes(starts: Array, ends: Array, aside: Array | float = 0.0, upright: Array | float = 0.0) -> tuple[Array, Array]:
    margins = np.stack(np.broadcast_arrays(aside, upright, aside), axis=-1)
    return np.minimum(starts, ends) - margins, np.maximum(starts, ends) + margins


def best_of_each(groups: Array, *keys: Array, most: int = 1) -> Array:
    """The rows that sort first in their group, by the first key and then the next."""
    order = np.lexsort((*keys[::-1], groups))
    ranks = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return order[ranks < most]
