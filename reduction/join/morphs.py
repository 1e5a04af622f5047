"""One list of morph targets for several meshes, and the clips that drive it."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from ...assets.fault import malformed
from ...assets.gltf.editable import Gltf
from ...assets.gltf.references import Json, entries
from .hierarchy import Part
from .primitives import target_count
from .vrm import expressions

_STEPS = 16  # Straight pieces for each span of a spline, if it must share keys with another curve.


class Targets(NamedTuple):
    names: list[str | None]
    weights: list[float]  # At rest.
    places: list[list[int]]  # For each part, the new number of each of its targets.


class _Curve(NamedTuple):
    times: np.ndarray
    values: np.ndarray  # (keys, 3 for a spline or else 1, targets)
    interpolation: str

    def at(self, times: np.ndarray) -> np.ndarray:
        points = self.values[:, self.values.shape[1] // 2]
        before = np.maximum(np.searchsorted(self.times, times, "right") - 1, 0)
        if self.interpolation == "STEP":
            return points[before]
        after = np.minimum(before + 1, len(self.times) - 1)
        span = (self.times[after] - self.times[before])[:, None]
        t = np.clip((times - self.times[before])[:, None] / np.maximum(span, 1e-30), 0, 1)
        if self.interpolation != "CUBICSPLINE":
            return points[before] * (1 - t) + points[after] * t
        slopes = span * t * (1 - t) * (self.values[before, 2] * (1 - t) - self.values[after, 0] * t)
        return points[before] + (points[after] - points[before]) * t * t * (3 - 2 * t) + slopes


class Morphs:
    def __init__(self, gltf: Gltf) -> None:
        self._gltf = gltf
        self._channels: dict[int, list[tuple[int, Json]]] = {}  # By node, each with the number of its clip.
        for number, clip in enumerate(entries(gltf.json, "animations")):
            for channel in clip["channels"]:
                if channel["target"].get("path") == "weights":
                    self._channels.setdefault(channel["target"].get("node"), []).append((number, channel))
        self._binds: dict[Hashable, list[Hashable]] = {}
        for number, (binds, key) in enumerate(expressions(gltf.json)):
            for bind in binds:
                named = key, bind.get(key), bind.get("index")
                self._binds.setdefault(named, []).append((number, bind.get("weight")))
        self._replaced: dict[int, set[int]] = {}  # By clip, the identities of channels.

    def targets(self, parts: list[Part]) -> Targets:
        """Targets of one name become one, as a blink of face and lashes, unless something drives them apart."""
        joined = Targets([], [], [])
        places: dict[Hashable, int] = {}
        taken: set[str] = set()
        for part in parts:
            own: list[int] = []
            joined.places.append(own)
            curves = self._curves(part)
            for index, (name, weight) in enumerate(self._own_targets(part)):
                clips = [(n, c.interpolation, c.times.tobytes(), c.values[..., index].tobytes()) for n, c in curves]
                binds = self._binds.get(("node", part.node, index), []) + self._binds.get(
                    ("mesh", part.mesh, index), []
                )
                key = name, weight, *clips, *binds
                if name is None or key not in places or places[key] in own:
                    places[key] = len(joined.names)
                    while name in taken:
                        name = f"{self._gltf.json['nodes'][part.node].get('name') or part.node}.{name}"
                    taken.update([name] if name else [])
                    joined.names.append(name)
                    joined.weights.append(weight)
                own.append(places[key])
        return joined

    def drive(self, host: int, parts: list[Part], targets: Targets) -> None:
        """In each clip, one channel for the host takes the place of the parts' channels."""
        clips: dict[int, list[tuple[_Curve, list[int]]]] = {}
        for part, places in zip(parts, targets.places, strict=True):
            for number, curve in self._curves(part):
                clips.setdefault(number, []).append((curve, places))
            for number, channel in self._channels.get(part.node, ()):
                self._replaced.setdefault(number, set()).add(id(channel))
        for number, curves in clips.items():
            clip, curve = self._gltf.json["animations"][number], _merged(curves, targets.weights)
            keys = {"input": self._gltf.add_array(curve.times), "output": self._gltf.add_array(curve.values.ravel())}
            clip["samplers"].append(keys | {"interpolation": curve.interpolation})
            clip["channels"].append({"sampler": len(clip["samplers"]) - 1, "target": {"node": host, "path": "weights"}})

    def drop_old_channels(self) -> None:
        for number, replaced in self._replaced.items():
            clip = self._gltf.json["animations"][number]
            clip["channels"] = [channel for channel in clip["channels"] if id(channel) not in replaced]
            used = sorted({int(channel["sampler"]) for channel in clip["channels"]})
            places = {old: new for new, old in enumerate(used)}
            clip["samplers"] = [clip["samplers"][old] for old in used]
            for channel in clip["channels"]:
                channel["sampler"] = places[channel["sampler"]]

    def _own_targets(self, part: Part) -> list[tuple[str | None, float]]:
        if not part.morphs:
            return []
        mesh = self._gltf.json["meshes"][part.mesh]
        holders = (each.get("extras") for each in (mesh, *mesh["primitives"]))
        lists = (extras.get("targetNames") for extras in holders if type(extras) is dict)
        names = dict(enumerate(next((each for each in lists if type(each) is list), ())))
        weights = dict(enumerate(self._gltf.json["nodes"][part.node].get("weights") or mesh.get("weights") or ()))
        return [(str(names[n]) if names.get(n) else None, weights.get(n, 0.0)) for n in range(target_count(mesh))]

    def _curves(self, part: Part) -> list[tuple[int, _Curve]]:
        """Each with the number of its clip."""
        curves = []
        for number, channel in self._channels.get(part.node, ()) if part.morphs else ():
            sampler = self._gltf.json["animations"][number]["samplers"][int(channel["sampler"])]
            times, values = self._gltf.floats(sampler["input"])[:, 0], self._gltf.floats(sampler["output"])
            interpolation = sampler.get("interpolation") or "LINEAR"
            count = target_count(self._gltf.json["meshes"][part.mesh])
            shape = len(times), 3 if interpolation == "CUBICSPLINE" else 1, count
            if not len(times) or values.size != np.prod(shape):
                raise malformed(f"`/animations/{number}` lacks a weight for each key and morph target")
            curves.append((number, _Curve(times, values.reshape(shape), interpolation)))
        return curves


def _merged(curves: list[tuple[_Curve, list[int]]], rest: list[float]) -> _Curve:
    first = curves[0][0]
    kinds = {curve.interpolation for curve, _ in curves}
    if len(kinds) == 1 and all(np.array_equal(curve.times, first.times) for curve, _ in curves):
        values = np.zeros((*first.values.shape[:2], len(rest)))
        values[:, first.values.shape[1] // 2] = rest
        for curve, places in curves:
            values[..., places] = curve.values
        return first._replace(values=values)
    interpolation = "STEP" if kinds == {"STEP"} else "LINEAR"
    needed = []
    for curve, _ in curves:
        needed.append(curve.times)
        if curve.interpolation == "CUBICSPLINE":
            needed.append(np.linspace(curve.times[:-1], curve.times[1:], _STEPS, endpoint=False).ravel())
        elif curve.interpolation != interpolation:  # A step becomes a very steep line.
            needed.append(np.maximum(curve.times[1:] - 1e-4, curve.times[:-1]))
    times = np.unique(np.concatenate(needed).astype(np.float32)).astype(np.float64)
    values = np.tile(np.array(rest, np.float64), (len(times), 1))
    for curve, places in curves:
        values[:, places] = curve.at(times)
    return _Curve(times, values[:, None], interpolation)
