"""Fewer animation keys: those that interpolation brings back within a tolerance are dropped.

Every channel stays, and so does the span of its clip, since a still channel holds its node against other clips.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np

from ..assets.arrays import Array
from ..assets.gltf.editable import Gltf
from ..assets.gltf.references import Json, entries, extension_uses, is_known
from ..geometry.matrices import lerp, slerp, unit_columns

# Mildest first. Each is an angle in radians, a share of a scale or of a typical bone, or a difference in weight.
TOLERANCES = (1e-6, 1e-3, 4e-3, 1.6e-2)

_PATHS = ("translation", "rotation", "scale", "weights")
_LINK_BYTES = 130  # Of the JSON for one more accessor, which keys have to pay for.
_BETWEEN_KEYS = np.array([0, 0.25, 0.5, 0.75])  # Where a spline is compared.


class _Curve(NamedTuple):
    times: Array
    values: Array  # A row for each key. A spline's has three parts: the tangent in, the value and the tangent out.
    path: str
    interpolation: str


def drop_keys(gltf: Gltf, tolerance: float) -> str | None:
    """Says how many keys went, or None if the file would be no smaller."""
    if "animations" in gltf.unknown_references():
        return None
    accessors: dict[Hashable, int] = {}  # The new ones, by their content.
    stills: dict[Hashable, Array] = {}
    before, reach = _key_count(gltf), _reach(gltf)

    def stored(values: Array, normalized: bool = False) -> int:
        if (key := _content(values, normalized)) not in accessors:
            accessors[key] = gltf.add_array(values, normalized=normalized)
        return accessors[key]

    for sampler, curve in list(_curves(gltf)):
        allowed = tolerance * (reach if curve.path == "translation" else 1)
        kept, output = _kept(curve, allowed), gltf.array(sampler["output"])
        times, rows = curve.times[kept], output.reshape(len(curve.times), -1)
        cost = 0 if _content(times) in accessors else _LINK_BYTES + 4 * len(times)
        if rows[~kept].nbytes <= cost:
            continue
        rows = rows[kept]
        if len(rows) == 2 and rows.dtype.kind == "f" and curve.interpolation != "CUBICSPLINE" and allowed:
            # An exporter bakes the same still value into many channels, each time with other noise.
            still = stills.setdefault((curve.path, (np.rint(rows[0] / allowed) + 0.0).tobytes()), rows[:1])
            if _distance(still, curve.values[:, 0], curve.path).max() <= allowed:
                rows = still.repeat(2, axis=0)
        is_normalized = bool(gltf.json["accessors"][int(sampler["output"])].get("normalized"))
        sampler["input"], sampler["output"] = stored(times), stored(rows.reshape(-1, output.shape[1]), is_normalized)
    if (after := _key_count(gltf)) == before:
        return None
    for animation in entries(gltf.json, "animations"):
        _share_samplers(animation)
    return f"{before:,} to {after:,} keys"


def _content(values: Array, normalized: bool = False) -> Hashable:
    return values.dtype, values.shape, normalized, values.tobytes()


def _key_count(gltf: Gltf) -> int:
    samplers = (each for animation in entries(gltf.json, "animations") for each in entries(animation, "samplers"))
    return sum(gltf.json["accessors"][int(sampler["input"])]["count"] for sampler in samplers)


def _share_samplers(animation: Json) -> None:
    """In a file of short clips, their JSON outweighs their keys."""
    samplers = entries(animation, "samplers")
    if not samplers or not all(is_known(use.name) for use in extension_uses(animation)):
        return
    for sampler in samplers:
        if sampler.get("interpolation") == "LINEAR":  # The default.
            del sampler["interpolation"]
    distinct = {repr(sampler): sampler for sampler in samplers}
    numbers = {text: number for number, text in enumerate(distinct)}
    for channel in entries(animation, "channels"):
        channel["sampler"] = numbers[repr(samplers[int(channel["sampler"])])]
    animation["samplers"] = list(distinct.values())


def _curves(gltf: Gltf) -> Iterator[tuple[Json, _Curve]]:
    for animation in entries(gltf.json, "animations"):
        paths: dict[int, set[str]] = defaultdict(set)
        for channel in entries(animation, "channels"):
            paths[channel["sampler"]].add(channel["target"].get("path"))
        for number, sampler in enumerate(entries(animation, "samplers")):
            if curve := _curve(gltf, sampler, paths[number]):
                yield sampler, curve


def _curve(gltf: Gltf, sampler: Json, paths: set[str]) -> _Curve | None:
    """None for a sampler that is best left alone: one that an extension may read, or that breaks glTF's rules."""
    interpolation = sampler.get("interpolation", "LINEAR")
    if len(paths) != 1 or (path := next(iter(paths))) not in _PATHS or sampler.get("extensions"):
        return None
    times, values = gltf.floats(sampler["input"]).ravel(), gltf.floats(sampler["output"])
    parts = {"STEP": 1, "LINEAR": 1, "CUBICSPLINE": 3}.get(interpolation)
    if not parts or len(times) < 3 or not len(values) or len(values) % (parts * len(times)):
        return None
    if not ((np.diff(times) > 0).all() and np.isfinite(values).all() and np.isfinite(times).all()):
        return None
    values = values.reshape(len(times), parts, -1)
    return _Curve(times, values, path, interpolation) if path != "rotation" or values.shape[2] == 4 else None


def _reach(gltf: Gltf) -> float:
    """A length to measure positions by, in their own units: the middle one of the offsets that clips animate."""
    offsets = []
    for animation in entries(gltf.json, "animations"):
        for channel in entries(animation, "channels"):
            if channel["target"].get("path") == "translation" and channel["target"].get("node") is not None:
                node = gltf.json["nodes"][int(channel["target"]["node"])]
                offsets.append(np.linalg.norm(node.get("translation", 0)))
    return float(np.median([each for each in offsets if each] or 1))


def _kept(curve: _Curve, tolerance: float) -> Array:
    """Douglas and Peucker's method, on all stretches at once: each keeps its worst key until none is too far off."""
    count = len(curve.times)
    kept = np.zeros(count, bool)
    kept[[0, -1]] = True
    if curve.interpolation == "STEP":  # A step that comes late is no small error.
        kept[1:] |= (curve.values[1:] != curve.values[:-1]).any(axis=(1, 2))
        return kept
    shares = _BETWEEN_KEYS if curve.interpolation == "CUBICSPLINE" else _BETWEEN_KEYS[:1]
    keys = np.repeat(np.arange(count - 1), len(shares))
    times = curve.times[keys] + np.diff(curve.times)[keys] * np.tile(shares, count - 1)
    truth = _sampled(curve, keys, keys + 1, times)
    for depth in range(count):
        numbers = np.flatnonzero(kept)
        stretch = np.searchsorted(numbers, keys, "right") - 1
        first, last = numbers[stretch], numbers[stretch + 1]
        errors = _distance(_sampled(curve, first, last, times), truth, curve.path)
        starts = np.flatnonzero(np.diff(stretch, prepend=-1))
        worst = np.repeat(np.maximum.reduceat(errors, starts), np.diff(starts, append=len(keys)))
        is_open = (worst > tolerance) & (last - first > 1)
        if not is_open.any():
            break
        # The worst key may be next to an end time after time, so later rounds halve instead.
        chosen = np.clip(keys, first + 1, last - 1) if depth < count.bit_length() else (first + last) // 2
        at = np.flatnonzero(is_open & (errors == worst))
        kept[chosen[at[np.unique(stretch[at], return_index=True)[1]]]] = True
        keys, times, truth = keys[is_open], times[is_open], truth[is_open]
    return kept


def _sampled(curve: _Curve, first: Array, last: Array, times: Array) -> Array:
    """As a player would, if `first` and `last` were neighbours."""
    span = (curve.times[last] - curve.times[first])[:, None]
    t = (times - curve.times[first])[:, None] / span
    a, b = curve.values[first], curve.values[last]
    if curve.interpolation == "CUBICSPLINE":
        ease = t * t * (3 - 2 * t)
        values = lerp(a[:, 1], b[:, 1], ease) + span * t * (1 - t) * ((1 - t) * a[:, 2] - t * b[:, 0])
        return unit_columns(values.T).T if curve.path == "rotation" else values
    if curve.path == "rotation":
        return slerp(unit_columns(a[:, 0].T), unit_columns(b[:, 0].T), t[:, 0]).T
    return lerp(a[:, 0], b[:, 0], t)


def _distance(values: Array, truth: Array, path: str) -> Array:
    if path == "rotation":  # For small angles, twice the chord.
        return 2 * np.minimum(np.linalg.norm(values - truth, axis=1), np.linalg.norm(values + truth, axis=1))
    if path == "scale":
        return (np.abs(values - truth) / np.maximum(np.abs(truth).max(axis=1, keepdims=True), 1e-9)).max(axis=1)
    return np.linalg.norm(values - truth, axis=1) if path == "translation" else np.abs(values - truth).max(axis=1)
