"""What lies under the feet, at the body's axis. The rest of the body may overlap a slope or a step, but they may not.

An arc that is over both ends of a stretch of triangle is over all of it, so only the edges that it crosses matter.
"""

from typing import NamedTuple

import numpy as np

from ....assets.arrays import Array
from ..columns import Columns
from ..walking.arrays import lifted
from . import arcs
from .sweep import SKIN, Lines, Places, Ranges, Sweep
from .triangles import seen_from

_BEFORE = 0.002  # The feet rise this far in front of a face.
_LEDGE = 0.02  # How much further than a radius from an end its edge may be.
_FLANK = 0.9  # Of the radius.


class Crossings(NamedTuple):
    rows: Array  # Of the lines.
    shares: Array  # Of their runs.
    low: Array
    high: Array


def crossings(index: Columns, lines: Lines, bottom: Array, top: Array, aside: float = 0.0) -> Crossings:
    """The edges between those heights that are crossed in plan by every line that the places hold."""
    reach = (lines.blur + abs(aside) + 1e-6)[:, None]
    low, high = np.minimum(lines.starts.at, lines.ends.at) - reach, np.maximum(lines.starts.at, lines.ends.at) + reach
    rows, found = index.touching(lifted(low, bottom), lifted(high, top))
    seen = seen_from(index.triangles[found], lines.starts.at[rows], lines.headings[rows])
    seen[1] -= aside
    first, second, rows = seen.reshape(3, -1), np.roll(seen, 1, axis=1).reshape(3, -1), np.tile(rows, 3)
    left, right, blur = np.minimum(first[1], second[1]), np.maximum(first[1], second[1]), lines.blur[rows]
    spans = (left <= -blur) & (right >= blur) & (right - left > 1e-9)
    first, way, rows, blur = first[:, spans], (second - first)[:, spans], rows[spans], blur[spans]
    along = (np.array([-blur, blur]) - first[1]) / way[1]
    ahead, heights = first[0] + along * way[0], first[2] + along * way[2]
    runs, low, high = lines.runs[rows], heights.min(axis=0), heights.max(axis=0)
    kept = (ahead.min(axis=0) > lines.starts.blur[rows]) & (ahead.max(axis=0) < runs - lines.ends.blur[rows])
    kept &= (low > bottom[rows]) & (high < top[rows])
    return Crossings(rows[kept], (ahead.mean(axis=0) / runs)[kept], low[kept], high[kept])


def falls_too_far(sweep: Sweep, lines: Lines) -> Array:
    """Whether each drop goes over a lip or a kerb that is more than `drop` above its landing. True is a proof."""
    agent = sweep.agent
    band = lines.ends.high + agent.drop, lines.starts.low + agent.height

    def crosses(aside: float) -> Array:
        return np.isin(np.arange(len(lines)), crossings(sweep.index, lines, *band, aside).rows)

    # A notch that is narrower than the body lets it no lower.
    return crosses(0) | (crosses(-_FLANK * agent.radius) & crosses(_FLANK * agent.radius))


def drop_path(sweep: Sweep, line: Lines) -> Array | None:
    """Up over whatever is at the edge, out, and down. None if the body has no room up there."""
    start, end = line.starts.points[0], line.ends.points[0]
    found = crossings(sweep.index, line, line.starts.high + SKIN, line.starts.high + sweep.agent.height)
    path = [start]
    for share, height in sorted(zip(found.shares.tolist(), found.high.tolist(), strict=True)):
        if height > path[-1][1] + SKIN:
            path.append(_above(line, share, height))
    out = np.array([end[0], path[-1][1], end[2]])
    if len(path) > 1 and not _has_room(sweep, line, path[-1][None], out[None]):
        return None
    return np.array([*path, out, end])


def blocked_bulges(sweep: Sweep, lines: Lines) -> Ranges:
    """Rows of exact lines, each with a range of bulges that takes the feet under an edge near the height of an end.

    Feet that are still rising may slide up over an edge within a radius of an end, if the jump rises that high.
    """
    agent, rises = sweep.agent, lines.rises[0]
    rows, shares, heights, _ = _near_the_ends(sweep, lines)
    above, bow = heights - lines.chords(rows, shares)[0], 4 * shares * (1 - shares)
    least = (above - SKIN) / bow
    apex = np.maximum(heights - lines.starts.high[rows], np.maximum(rises[rows], 0))
    just_up = arcs.bulge_of(apex, rises[rows])
    is_near = np.minimum(shares, 1 - shares) * lines.runs[rows] <= agent.radius + _LEDGE
    is_rising = 8 * just_up * (shares - 0.5) <= rises[rows]
    return rows, (above - agent.height) / bow, np.where(is_near & is_rising, np.minimum(least, just_up), least)


def jump_path(sweep: Sweep, line: Lines, bulge: float) -> Array | None:
    """The arc, drawn taut over any edge that it meets as it rises. None if the body has no room there."""
    arc = arcs.jump_path(line.starts.points[0], line.ends.points[0], bulge)
    rows, shares, heights, _ = _near_the_ends(sweep, line)
    feet = line.chords(rows, shares)[0] + 4 * bulge * shares * (1 - shares)
    met = np.flatnonzero((heights > feet + 1.01 * SKIN) & (heights < feet + sweep.agent.height))
    if not len(met):
        return arc
    points = np.array([*arc, *(_above(line, shares[edge], heights[edge]) for edge in met)])
    kept = _upper_hull((points[:, ::2] - line.starts.at) @ line.headings[0], points[:, 1])
    is_new = (kept[:-1] >= len(arc)) | (kept[1:] >= len(arc))
    return points[kept] if _has_room(sweep, line, points[kept[:-1][is_new]], points[kept[1:][is_new]]) else None


def _upper_hull(x: Array, y: Array) -> Array:
    """The rows of its corners, from left to right."""
    hull: list[int] = []
    for c in np.lexsort((y, x)).tolist():
        while len(hull) > 1:
            a, b = hull[-2:]
            if (y[b] - y[a]) * (x[c] - x[a]) > (y[c] - y[a]) * (x[b] - x[a]):
                break
            hull.pop()
        hull.append(c)
    return np.array(hull)


def _near_the_ends(sweep: Sweep, lines: Lines) -> Crossings:
    """The edges that the body's sweep has an allowance for. It holds the feet clear of all the others itself."""
    starts, ends = lines.starts, lines.ends
    bottom = np.minimum(starts.low, ends.low - ends.lift)
    return crossings(sweep.index, lines, bottom, np.maximum(starts.high + starts.lift, ends.high + ends.lift) + SKIN)


def _above(line: Lines, share: float, height: float) -> Array:
    """Just before that share of the run."""
    x, z = line.starts.at[0] + line.headings[0] * max(share * line.runs[0] - _BEFORE, 0)
    return np.array([x, height, z])


def _has_room(sweep: Sweep, line: Lines, starts: Array, ends: Array) -> bool:
    """Whether the body is clear on each straight way from a point to its fellow."""
    zeros, lift = np.zeros(len(starts)), np.maximum(line.starts.lift, line.ends.lift).repeat(len(starts))
    ways = Lines(*(Places(at[:, ::2], zeros, at[:, 1], at[:, 1], lift) for at in (starts, ends)))
    return bool(sweep.clear(ways, zeros).all())
