"""UVs for a surface that has none: charts are projected along the axes, and packed into one square without overlap."""

import numpy as np
import shapely

from .winding import Array, Edges, crosses, edges_of, groups

_GUTTER = 1 / 256  # Between charts, as a share of the square's side, unless there are very many.
_PLANES = np.array([[2, 1], [0, 2], [0, 1]])  # For each axis, the two that are across it. Y stays upright.
_SIGNS = np.array([[-1, -1], [1, 1], [1, -1]])  # So that a picture is not mirrored from that side. V runs down.


def unwrapped(triangles: Array) -> Array:
    """From (n, 3, 3) corners to their (n, 3, 2) UVs. No triangle is squeezed to less than 57% of its length."""
    facing, rows = crosses(triangles), np.arange(len(triangles))
    axis = np.abs(facing).argmax(axis=1)
    is_back = facing[rows, axis] < 0
    flat = np.take_along_axis(triangles, _PLANES[axis][:, None], axis=2) * _SIGNS[axis][:, None]
    flat[is_back, :, 0] *= -1
    chart = _charts(edges_of(triangles), 2 * axis + is_back, flat, triangles[rows, :, axis].sum(axis=1))
    low, high = np.full((chart.max() + 1, 2), np.inf), np.full((chart.max() + 1, 2), -np.inf)
    np.minimum.at(low, chart, flat.min(axis=1))
    np.maximum.at(high, chart, flat.max(axis=1))
    places, side = _shelved(high - low)
    return (flat + (places - low)[chart][:, None]) / side


def _charts(edges: Edges, labels: Array, flat: Array, depths: Array) -> Array:
    """A chart that covers itself, like a spiral ramp, has an outline that crosses. It is halved until it has none."""
    links, segments = edges.pairs // 3, np.stack([flat, flat[:, [1, 2, 0]]], axis=2).reshape(-1, 2, 2)
    while True:
        is_joined = edges.is_opposed & (labels[links[0]] == labels[links[1]])
        chart = groups(len(flat), links[:, is_joined])
        sizes = np.bincount(chart)
        is_outline = np.repeat(sizes[chart] > 2, 3)
        is_outline[edges.pairs[:, is_joined]] = False
        sides = np.flatnonzero(is_outline)
        sides = sides[np.argsort(chart[sides // 3], kind="stable")]
        charts, owners = np.unique(chart[sides // 3], return_inverse=True)
        if not len(sides):
            return chart
        outlines = shapely.multilinestrings(np.asarray(shapely.linestrings(segments[sides])), indices=owners)
        is_crossed = np.isin(chart, charts[~shapely.is_simple(outlines)])
        if not is_crossed.any():
            return chart
        ranks = np.argsort(np.lexsort((depths, chart))) - (np.cumsum(sizes) - sizes)[chart]
        labels = 2 * chart + (is_crossed & (2 * ranks >= sizes[chart]))


def _shelved(sizes: Array) -> tuple[Array, float]:
    """The tallest first, in rows. Gives the corner of each, and the side of the square."""
    span = max(float(np.sqrt(sizes.prod(axis=1).sum())), float(sizes.max()), 1e-30)
    gutter = span * min(_GUTTER, 0.25 / np.sqrt(len(sizes)))
    sizes = sizes + gutter
    width = max(1.05 * np.sqrt(sizes.prod(axis=1).sum()), sizes[:, 0].max())
    places, x, y, top = np.zeros_like(sizes), 0.0, 0.0, 0.0
    for chart in np.argsort(-sizes[:, 1], kind="stable").tolist():
        across, down = sizes[chart]
        if x + across > width:
            x, y = 0.0, top
        places[chart], x, top = (x, y), x + across, max(top, y + down)
    return places + gutter / 2, float(max(width, top))
