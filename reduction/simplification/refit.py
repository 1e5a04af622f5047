"""Fits the triangles that are left to the surface that they stand for, and makes their attributes.

Samples of the original find the nearest triangle that is left. Positions, normals, UVs and colours are then the
least-squares fit to those samples, so a normal shows what the original did there, whichever way its triangle now lies.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ...assets.arrays import Array
from ...assets.decoded.geometry import distinct_keys
from ...geometry.collapse import Mask, roots
from ...geometry.quadrics import NEXT, TINY, Ids, normals_of, summed, twins_of
from ...geometry.vectors import Floats, cross, dot, unit
from .motions import Motions
from .soup import NORMAL, POSITION, TANGENT, Name, Piece, Soup, is_shading
from .weights import Frame, shading_vertices, srgb_weights

_SAMPLES = 12  # For each triangle that is left, at most about.
_MOST_CANDIDATES = 24  # Triangles around a point, that a sample chooses among.
_BATCH = 2048  # Samples that choose at a time.
_STRIDES = np.array([[0.7548776662466927], [0.5698402909980532]])  # The R2 sequence, which spreads evenly.
_OUTSIDE = 0.15  # How far beyond its triangle a sample counts for half, in shares of a corner.
_STEPS = 5  # Of conjugate gradients.
_DAMPING = 0.01  # How firmly a value keeps to its first guess, beside the samples.
_POINT_DAMPING = 0.05
_HARD, _SMOOTH = 0.97, 0.85  # Cosines within which corners share a normal: any two, and two that shared one before.
_MOST_NORMALS = 12  # That are shared at one point.
_FLAT = 0.999  # The cosine between a triangle and its normals, if it is flat-shaded.


class Collapsed(NamedTuple):
    """A soup after some collapses."""

    points: Floats  # In the frame.
    point_merges: Ids  # (2, n): each one, and what it became.
    vertex_merges: Ids


class _Samples(NamedTuple):
    sources: Ids  # Triangles of the original,
    source_shares: Floats  # and (3, samples) the shares of their corners.
    targets: Ids  # The same, among the triangles that are left.
    shares: Floats
    weights: Floats

    def of(self, values: Floats) -> Floats:
        """What they find in the original, given (channels, 3, triangles)."""
        return (values.take(self.sources, axis=2) * self.source_shares).sum(axis=1)


class _Matches(NamedTuple):
    """Samples that have found their triangles, wherever the corners of those may yet move."""

    sources: Ids
    source_shares: Floats
    places: Floats
    targets: Ids
    weights: Floats

    def over(self, at: Floats) -> _Samples:
        """One beyond its triangle counts for less. To move it inside instead would drag a texture along with it."""
        shares = _shares_of(self.places, at, self.targets)
        beyond = np.square(np.minimum(shares.min(axis=0), 0) / _OUTSIDE)
        return _Samples(self.sources, self.source_shares, self.targets, shares, self.weights / (1 + beyond * beyond))


class Refit:
    def __init__(self, soup: Soup, frame: Frame, exposure: Floats, held: Ids, collapsed: Collapsed) -> None:
        self._soup, self._frame = soup, frame
        self._original = frame.into(soup.points, soup.mesh_of)
        self._point_roots = roots(collapsed.point_merges, len(soup.mesh_of))
        self._vertex_roots = roots(collapsed.vertex_merges, soup.vertices.max() + 1)
        corners = self._point_roots[soup.corners]
        self._kept = np.flatnonzero((corners != corners[NEXT]).all(axis=0))
        self._corners, self._vertices = corners[:, self._kept], self._vertex_roots[soup.vertices[:, self._kept]]
        self._is_merged = np.zeros(len(soup.mesh_of), bool)
        self._is_merged[collapsed.point_merges] = True
        self._points = collapsed.points
        matches = self._matched(*self._spread(exposure))
        self._fit_points(matches, held)
        self._samples = matches.over(self._points[:, self._corners])
        self._areas = _lengths(normals_of(self._points[:, self._corners])) * exposure[self._kept] / 2

    def pieces(self) -> Iterator[tuple[Piece, dict[Name, Array], Ids]]:
        """Each that has changed, with its attributes as they are stored, and its triangles."""
        soup = self._soup
        numbers, normals = self._normals()
        # A row is made for each vertex and normal, in the order that triangles use them.
        has_normals = np.array([NORMAL in piece.columns for piece in soup.pieces])[soup.piece_of[self._kept]]
        firsts, made = distinct_keys((self._vertices << 32 | numbers * has_normals).T.ravel())
        made, (triangle, corner) = made.reshape(-1, 3).T, np.divmod(firsts, 3)
        points, vertices = self._corners[corner, triangle], self._vertices[corner, triangle]
        normals = normals[:, numbers[corner, triangle]]
        gaps = _lengths(self._original - self._points[:, self._point_roots])
        own_rows = soup.rows[:, self._kept].ravel()[
            _least(made.ravel(), gaps[soup.corners[:, self._kept]].ravel(), len(firsts))
        ]
        nearest = _least(self._vertex_roots[soup.vertices].ravel(), gaps[soup.corners].ravel(), len(self._vertex_roots))
        near_rows = soup.rows.ravel()[nearest]
        motions = Motions(soup, *self._nearest_places())
        moved = self._frame.out_of(self._points, soup.mesh_of).clip(
            soup.low[:, soup.mesh_of], soup.high[:, soup.mesh_of]
        )
        positions = np.where((self._points == self._original).all(axis=0), soup.points, moved)[:, points]
        names = sorted({name for piece in soup.pieces for name in piece.named("TEXCOORD_", "COLOR_")})
        paint = {name: self._paint(name, near_rows)[:, vertices] for name in names}

        piece_of, every = soup.piece_of[self._kept], np.arange(len(soup.pieces) + 1)
        triangle_bounds, row_bounds = np.searchsorted(piece_of, every), np.searchsorted(piece_of[triangle], every)
        for number, piece in enumerate(soup.pieces):
            own, rows = slice(*triangle_bounds[number : number + 2]), slice(*row_bounds[number : number + 2])
            if not piece.lost and not self._is_merged[soup.corners[:, piece.triangles]].any():
                continue
            arrays = motions.of(piece, points[rows])
            for name, column in piece.columns.items():
                if name in arrays:
                    continue
                arrays[name] = column.stored[
                    (own_rows[rows] if is_shading(name) else near_rows[vertices[rows]]) - piece.rows.start
                ]
                if name in (POSITION, NORMAL):
                    arrays[name] = column.storing((positions if name == POSITION else normals)[:, rows].T)
                elif name == TANGENT:
                    tangents = column._replace(stored=arrays[name]).floats
                    tangents[:, :3] = _upright(tangents[:, :3].T, normals[:, rows]).T
                    arrays[name] = column.storing(tangents)
                elif name in paint:
                    arrays[name] = column.storing(paint[name][: column.stored.shape[1], rows].T)
            yield piece, arrays, made[:, own] - rows.start

    def _nearest_places(self) -> tuple[Ids, Floats]:
        """For each point, a triangle of the original that it stands for, and the shares of its corners there."""
        corners, count = self._soup.corners, self._soup.corners.shape[1]
        points, triangles, at = (
            self._point_roots[corners.ravel()],
            np.tile(np.arange(count), 3),
            self._original.take(corners, axis=1),
        )
        shares, gaps = np.repeat(np.eye(3), count, axis=1), np.zeros(3 * count)
        if self._soup.motions.any():
            own = np.flatnonzero(self._is_merged[points])
            inside = np.maximum(_shares_of(self._points[:, points[own]], at, triangles[own]), 0)
            shares[:, own] = inside / inside.sum(axis=0)
            gaps[own] = _lengths((at[..., triangles[own]] * shares[:, own]).sum(axis=1) - self._points[:, points[own]])
        best = _least(points, gaps, len(self._is_merged))
        return triangles[best], shares[:, best]

    def _spread(self, exposure: Floats) -> tuple[Ids, Floats, Floats]:
        """Samples of the triangles that have changed: their sources, their shares, and the areas they stand for."""
        soup = self._soup
        areas, meshes = (
            _lengths(normals_of(self._original.take(soup.corners, axis=1))) / 2,
            soup.mesh_of[soup.corners[0]],
        )
        had = np.maximum(np.bincount(meshes), 1)
        density = np.minimum(3, _SAMPLES / 2 * np.bincount(meshes[self._kept], minlength=len(had)) / had)
        wanted = density[meshes] * np.maximum(
            1, np.rint(areas / np.maximum(np.bincount(meshes, areas) / had, TINY)[meshes])
        )
        wanted *= self._is_merged[soup.corners].any(axis=0)
        counts = np.diff(np.floor(np.cumsum(wanted) + 0.5).astype(np.intp), prepend=0)
        sources, ranks = _runs(counts)
        u, v = (ranks + 0.5) * _STRIDES % 1
        u, v = np.where(u + v > 1, (1 - u, 1 - v), (u, v))
        shares = np.where(ranks < 3, np.eye(3)[:, (ranks + sources) % 3] / 2 + 1 / 6, [1 - u - v, u, v])
        return sources, shares, (areas * exposure)[sources] / wanted[sources]

    def _matched(self, sources: Ids, source_shares: Floats, weights: Floats) -> _Matches:
        """Each sample takes the nearest triangle that faces its way, of those around its own nearest point."""
        at, was = self._points[:, self._corners], self._original.take(self._soup.corners, axis=1)
        normals, sides = normals_of(at), at[:, NEXT] - at
        normals, lengths = unit(normals), np.maximum(_lengths(sides), TINY)
        # Four planes for each triangle: upright on the side across from each corner, and its own.
        planes = np.concatenate([(cross(normals[:, None], sides) / lengths)[:, NEXT], normals[:, None]], axis=1)
        planes = np.concatenate([planes, -dot(planes, at[:, [1, 2, 0, 0]])[None]])
        table: Array = planes.reshape(16, -1).astype(np.float32)
        places, facing = (was.take(sources, axis=2) * source_shares).sum(axis=1), unit(normals_of(was))[:, sources]
        homes = self._point_roots[self._soup.corners[source_shares.argmax(axis=0), sources]]
        around = np.argsort(self._corners.ravel(), kind="stable") % len(self._kept)
        counts = np.bincount(self._corners.ravel(), minlength=len(self._point_roots))
        firsts, targets = np.cumsum(counts) - counts, np.full(len(sources), -1)
        rough: Array = np.vstack([places, facing], dtype=np.float32)
        for start in range(0, len(sources), _BATCH):
            own = homes[start : start + _BATCH]
            sample, rank = _runs(np.minimum(counts[own], _MOST_CANDIDATES))
            candidates = around[firsts[own][sample] + rank]
            each = table.take(candidates, axis=1).reshape(4, 4, -1)
            heights = dot(each, rough[:3].take(start + sample, axis=1)[:, None]) + each[3]
            cosines = dot(each[:3, 3], rough[3:].take(start + sample, axis=1))
            gaps = 4 * np.square(np.minimum(heights[:3].min(axis=0), 0)) + np.square(heights[3])
            best = _least(sample, np.where(cosines > 0, (gaps + 1e-14) * (1.2 - cosines), np.inf), len(own))
            targets[start : start + _BATCH] = np.append(candidates, -1)[best]
        found = np.flatnonzero(targets >= 0)
        targets = targets[found]
        weights = weights[found] * np.maximum(dot(normals[:, targets], facing[:, found]), 0)
        return _Matches(sources[found], source_shares[:, found], places[:, found], targets, weights)

    def _fit_points(self, matches: _Matches, held: Ids) -> None:
        """Moves the points so that their triangles pass through the middle of their samples."""
        corners, total = self._corners, len(self._is_merged)
        at = self._points[:, corners]
        samples, faces = matches.over(at), normals_of(at)
        normals, count = unit(faces), corners.shape[1]
        is_free = self._is_merged.copy()
        is_free[held] = False
        is_border = twins_of(corners, normals) < 0
        is_free[corners[is_border]] = is_free[corners[NEXT][is_border]] = False
        gaps = matches.places - at[:, 0, samples.targets]
        heights = dot(gaps, normals[:, samples.targets])
        weighted = samples.shares * samples.weights
        products = summed((weighted[:, None] * samples.shares).reshape(9, -1), samples.targets, count).reshape(3, 3, -1)
        own = np.bincount(corners.ravel(), products[[0, 1, 2], [0, 1, 2]].ravel(), total)
        damping = _POINT_DAMPING * (own + 1e-2 * np.bincount(corners.ravel(), np.tile(_lengths(faces), 3), total))

        def gathered(heights: Floats) -> Floats:
            return summed((normals[:, None] * heights).reshape(3, -1), corners.ravel(), total)

        def applied(shifts: Floats) -> Floats:
            return (
                gathered((products * dot(shifts.take(corners, axis=1), normals[:, None])).sum(axis=1))
                + damping * shifts
            )

        wanted = gathered(summed(weighted * heights, samples.targets, count))
        shifts = _solved(applied, wanted, is_free / np.maximum(own + damping, TINY))
        shifts[:, _lengths(shifts) < 1e-7] = 0
        while True:
            points = self._points + shifts
            turned = dot(unit(normals_of(points[:, corners])), normals) < 0.7
            if not shifts[:, corners[:, turned]].any():
                break
            shifts[:, corners[:, turned]] = 0
        self._points = points

    def _normals(self) -> tuple[Ids, Floats]:
        """A number for each corner, which those at one point share if they look alike, and the normal of each."""
        soup, samples, count = self._soup, self._samples, len(self._kept)
        faces = unit(normals_of(soup.points.take(soup.corners, axis=1)))
        is_flat = np.bincount(
            soup.piece_of, (np.abs(dot(soup.normals, faces[:, None])) > _FLAT).all(axis=0)
        ) > 0.9 * np.bincount(soup.piece_of)
        is_flat, is_free = is_flat[soup.piece_of[self._kept]], self._is_merged[self._corners].any(axis=0)
        seen, own = samples.of(soup.normals), soup.normals[..., self._kept]
        means = unit(summed(seen * samples.weights, samples.targets, count) + _DAMPING * self._areas * own.mean(axis=1))
        guesses = np.where(is_free & is_flat, means[:, None], own)

        def fitted(numbers: Ids, guesses: Floats, is_free: Mask) -> Floats:
            return unit(self._fitted(numbers, guesses, seen, is_free))

        each = np.arange(3 * count).reshape(3, -1)
        alone = fitted(each, guesses.reshape(3, -1), np.tile(is_free & ~is_flat, 3))
        was_smooth = shading_vertices(soup.corners, soup.normals)[:, self._kept].ravel()
        weights, is_free, is_flat = np.tile(self._areas, 3), np.tile(is_free, 3), np.tile(is_flat, 3)
        waiting, leaders, points = each.ravel(), each.ravel().copy(), self._corners.ravel()
        for _ in range(_MOST_NORMALS):
            ranks = np.where(is_free[waiting], -weights[waiting], -1e30)
            leading = waiting[_least(points[waiting], ranks, len(self._point_roots))[points[waiting]]]
            least = np.where(was_smooth[waiting] == was_smooth[leading], _SMOOTH, _HARD)
            least = np.where(is_free[waiting] & ~is_flat[waiting], least, 1 - 1e-6)
            joins = (dot(alone[:, waiting], alone[:, leading]) >= least) | (waiting == leading)
            leaders[waiting[joins]] = leading[joins]
            if not len(waiting := waiting[~joins]):
                break
        numbers = leaders.reshape(3, -1)
        normals = fitted(numbers, alone, is_free & ~is_flat)
        return numbers, np.where(normals.any(axis=0), normals, [[0], [1], [0]])

    def _paint(self, name: Name, near_rows: Ids) -> Floats:
        """For each vertex. It stays within what its own triangles had, since an atlas has other things beside them."""
        soup, samples, total = self._soup, self._samples, len(self._vertex_roots)
        per_row = soup.per_row(name, 2 if name[1].startswith("TEXCOORD_") else 4)
        values, vertices = per_row.take(soup.rows, axis=1), self._vertex_roots[soup.vertices]
        # A sample counts only on its own side of any seam.
        is_ours = (vertices[:, None, samples.sources] == self._vertices[:, samples.targets]).any(axis=0)
        samples = samples._replace(weights=samples.weights * is_ours.any(axis=0))
        is_free = np.zeros(total, bool)
        is_free[self._vertices] = self._is_merged[self._corners]
        guesses, seen = per_row[:, near_rows], samples.of(values)
        if name[1] == "COLOR_0":  # An error shows more in the dark.
            weights = samples.weights * np.vstack([srgb_weights(seen[:3].clip(0, 1)), np.ones(len(samples.weights))])
            each = zip(
                guesses[:, None], seen[:, None], (samples._replace(weights=each) for each in weights), strict=True
            )
            fitted = np.vstack([self._fitted(self._vertices, guess, found, is_free, own) for guess, found, own in each])
        else:
            fitted = self._fitted(self._vertices, guesses, seen, is_free, samples)
        for channel, at_corners in zip(fitted, values, strict=True):
            low, high = np.full(total, np.inf), np.full(total, -np.inf)
            np.minimum.at(low, vertices.ravel(), np.tile(at_corners.min(axis=0), 3))
            np.maximum.at(high, vertices.ravel(), np.tile(at_corners.max(axis=0), 3))
            channel[is_free] = channel[is_free].clip(low[is_free], high[is_free])
        return fitted

    def _fitted(
        self, numbers: Ids, guesses: Floats, seen: Floats, is_free: Mask, samples: _Samples | None = None
    ) -> Floats:
        samples = samples or self._samples
        misses = seen - (guesses.take(numbers, axis=1).take(samples.targets, axis=2) * samples.shares).sum(axis=1)
        damping = _DAMPING * np.bincount(numbers.ravel(), np.tile(self._areas, 3), len(is_free)) / 6
        return guesses + _fitted(numbers, samples, misses, damping, is_free)


def _fitted(numbers: Ids, samples: _Samples, misses: Floats, damping: Floats, is_free: Mask) -> Floats:
    """The changes to the values at corners, numbered by `numbers`, that best make up for what the samples miss."""
    count, total, weighted = numbers.shape[1], len(is_free), samples.shares * samples.weights
    products = summed((weighted[:, None] * samples.shares).reshape(9, -1), samples.targets, count).reshape(3, 3, -1)
    wanted = summed((misses[:, None] * weighted).reshape(3 * len(misses), -1), samples.targets, count)

    def gathered(values: Floats) -> Floats:
        return summed(values.reshape(len(misses), -1), numbers.ravel(), total)

    def applied(values: Floats) -> Floats:
        return gathered((products * values[:, None, numbers]).sum(axis=2)) + damping * values

    diagonal = np.bincount(numbers.ravel(), products[[0, 1, 2], [0, 1, 2]].ravel(), total) + damping
    return _solved(applied, gathered(wanted), is_free / np.maximum(diagonal, TINY))


def _solved(applied: Callable[[Floats], Floats], wanted: Floats, scaling: Floats) -> Floats:
    """Conjugate gradients, with a preconditioner that is 0 for what may not change."""
    found, way = np.zeros(wanted.shape), wanted * scaling
    size = (wanted * way).sum()
    for _ in range(_STEPS):
        if size < TINY:
            break
        effect = applied(way)
        step = size / (way * effect).sum()
        found, wanted = found + step * way, wanted - step * effect
        before, size = size, (wanted * wanted * scaling).sum()
        way = wanted * scaling + size / before * way
    return found


def _shares_of(places: Floats, at: Floats, triangles: Ids) -> Floats:
    """The barycentric coordinates of each place, over its triangle among `at`."""
    normals = normals_of(at)
    slopes = cross(normals[:, None], at[:, NEXT] - at)[:, NEXT] / np.maximum(dot(normals, normals), TINY)
    shares = dot(slopes.take(triangles, axis=2), (places - at[:, 0].take(triangles, axis=1))[:, None])
    shares[0] += 1
    return shares


def _least(groups: Ids, values: Floats, total: int) -> Ids:
    """The place of the least value in each group, or -1."""
    least, places = np.full(total, np.inf, values.dtype), np.full(total, -1)
    np.minimum.at(least, groups, values)
    found = np.flatnonzero(values == least[groups])
    np.maximum.at(places, groups[found], found)
    return places


def _runs(counts: Ids) -> tuple[Ids, Ids]:
    """Each place in `counts` so many times, and beside it the numbers up to that count."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


def _lengths(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def _upright(tangents: Floats, normals: Floats) -> Floats:
    """The nearest directions at right angles to the normals."""
    found = tangents - normals * dot(tangents, normals)
    spare = cross(normals, np.eye(3)[:, np.abs(normals).argmin(axis=0)])
    return unit(np.where(_lengths(found) > 1e-6, found, spare))
