"""Plays a scene's animation graph. A pose depends on the time and the weights alone, so any moment can be sought.

A rig that behaviour steers is given the time of each clip and the weight of each blend.

Many channels are sampled at once, by the formulas of glTF 2.0's appendix C. Values are (3 or 4, moments, n).
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...geometry.matrices import arcs, lerp, matrices_of, slerp, unit_columns
from ..kernel.loop import RATE
from ..pack.bytecode import ONE
from ..pack.content import BONE, CHANNEL, INTERPOLATIONS, PATHS, POSE, TRS
from ..pack.entry import Stored
from ..renderer.content import Content
from .validation import reading, require, table

_FLOAT = np.dtype("<f4")
_TURN = TRS["rotation"]
_CHEAP_CELLS = 256  # So many take little longer than one, which is nearly all the cost of calling NumPy.


class Channel(NamedTuple):
    path: str
    interpolation: str
    times: np.ndarray
    values: np.ndarray  # (keys, 3 or 4). If it is cubic, three rows a key.


class Clip(NamedTuple):
    duration: float
    channels: dict[int, list[Channel]]  # By part.


def load_clip(stored: Stored) -> Clip:
    rows = table(stored, "channels", CHANNEL)
    times, values = table(stored, "times", _FLOAT), table(stored, "values", _FLOAT)
    with reading(stored, "a duration"):
        duration = float(stored.meta["duration"])
    known = (rows["path"] < len(PATHS)) & (rows["interpolation"] < len(INTERPOLATIONS)) & (rows["keys"] > 0)
    require(stored, known, "a channel of an unknown kind")
    require(stored, np.isfinite(np.concatenate([times, values, [duration]])), "a key that is not a number")
    keys, widths = rows["keys"].astype(np.int64), np.where(rows["path"] == PATHS.index("rotation"), 4, 3)
    sizes = keys * widths * np.where(rows["interpolation"] == INTERPOLATIONS.index("cubic"), 3, 1)
    require(stored, (keys.sum(), sizes.sum()) == (len(times), len(values)), "channels that do not fit its keys")
    require(stored, np.isin(np.flatnonzero(times[1:] <= times[:-1]) + 1, np.cumsum(keys)), "times that do not rise")
    clip = Clip(duration, {})
    each = zip(
        rows.tolist(), widths, np.split(times, np.cumsum(keys)), np.split(values, np.cumsum(sizes)), strict=False
    )
    for (part, path, interpolation, _), width, own_times, own_values in each:
        channel = Channel(PATHS[path], INTERPOLATIONS[interpolation], own_times, own_values.reshape(-1, width))
        clip.channels.setdefault(part, []).append(channel)
    return clip


class Sampler:
    """For channels of one path and one interpolation. A channel may come many times, and its keys are held once."""

    def __init__(self, channels: Sequence[Channel]) -> None:
        self._is_turn, self._interpolation = channels[0].path == "rotation", channels[0].interpolation
        distinct = {id(channel): channel for channel in channels}
        numbers = {key: number for number, key in enumerate(distinct)}
        which = np.array([numbers[id(channel)] for channel in channels])
        counts = np.array([len(channel.times) for channel in distinct.values()])
        times = np.concatenate([channel.times for channel in distinct.values()]).astype(float)
        values = np.concatenate([channel.values for channel in distinct.values()]).T
        self._first = (np.cumsum(counts) - counts)[which]
        following = np.arange(1, len(times) + 1)
        following[np.cumsum(counts) - 1] -= 1  # A last key is followed by itself.
        spans = times[following] - times
        self._timing = np.array([times, 1 / np.where(spans > 0, spans, np.inf)])
        self._segments = self._segments_of(values, following, spans.astype(np.float32))
        # A key is known by its channel and the rank of its time, so one search of whole numbers serves every channel.
        self._moments, ranks = np.unique(times, return_inverse=True)
        self._keys = np.repeat(np.arange(len(counts)), counts) * (len(self._moments) + 1) + ranks + 1
        self._bases = which * (len(self._moments) + 1)

    def sample(self, clocks: np.ndarray, clock_of: np.ndarray, among: np.ndarray) -> np.ndarray:
        """Of the channels that `among` numbers, each by its column of `clocks`, which has a row for each moment.

        Before its first key and after its last, a channel holds still.
        """
        ranks = self._moments.searchsorted(clocks, "right").take(clock_of, axis=1)
        before = np.maximum(self._keys.searchsorted(self._bases[among] + ranks, "right") - 1, self._first[among])
        segments = self._segments.take(before, axis=-1)
        if self._interpolation == "step":
            return segments
        start, rate = self._timing.take(before, axis=1)
        t = np.maximum((clocks.take(clock_of, axis=1) - start) * rate, 0).astype(np.float32)
        if self._interpolation == "cubic":
            a, leaving, arriving, b = segments
            curve = lerp(a, b, t * t * (3 - 2 * t)) + t * (1 - t) * ((1 - t) * leaving - t * arriving)
            return unit_columns(curve) if self._is_turn else curve
        if not self._is_turn:
            return lerp(segments[0], segments[1], t)
        angle, turned = segments[8], segments[8] * t
        return segments[:4] * np.sin(angle - turned) + segments[4:8] * np.sin(turned)

    def _segments_of(self, values: np.ndarray, following: np.ndarray, spans: np.ndarray) -> np.ndarray:
        """For each key, all that the way to the next needs and that no time changes."""
        if self._interpolation == "step":
            return values.copy()
        if self._interpolation == "cubic":
            arriving, keys, leaving = (values[:, part::3] for part in range(3))
            return np.array([keys, spans * leaving, spans * arriving[:, following], keys[:, following]])
        if not self._is_turn:
            return np.array([values, values[:, following]])
        a = unit_columns(values)
        angle, b = arcs(a, a[:, following])
        return np.vstack([a / np.sin(angle), b / np.sin(angle), angle])


class Animator:
    """Each bone has a cell for every clip and blend that leads to its pose. All rigs' cells are worked out together.

    If they are few, and none is steered, that is done for several steps ahead at once. A lane is a pose with one time
    or weight: rigs that follow the scene's time share theirs, and each steered rig has its own.
    """

    def __init__(self, content: Content, bones: np.ndarray) -> None:
        scene = content.stored
        self.poses = poses = table(scene, "poses", POSE).copy()
        with reading(scene, "a list of clips"):
            self._clips = [load_clip(content.get(id)) for id in scene.meta.get("clips", ())]
            self.names = table(scene, "pose_names", np.dtype("u1")).tobytes().decode().split()
        blends = np.flatnonzero(poses["clip"] < 0)
        require(scene, len(self.names) == len(poses), "poses that lack names")
        require(scene, poses["clip"] < len(self._clips), "a pose of a clip that it lacks")
        require(scene, poses["inputs"][blends] < blends[:, None], "a blend that comes before its inputs")
        require(scene, np.isfinite([poses["speed"], poses["offset"], poses["weight"]]), "a pose that is not a number")
        require(scene, bones["pose"] < len(poses), "a bone with a pose that it lacks")
        self._durations = np.array([self._clips[clip].duration if clip >= 0 else 0 for clip in poses["clip"].tolist()])
        self._offsets, self._speeds = poses["offset"].astype(float), poses["speed"].astype(float)
        self._loops = (poses["loop"] > 0) & (self._durations > 0)
        self._words = (
            table(scene, "pose_words", np.dtype("<i4")) if scene.has("pose_words") else np.full(len(poses), -1)
        )
        require(scene, len(self._words) == len(poses), "poses that lack words")
        self._given: dict[int, np.ndarray] = {}  # By the slot of each steered rig, its word for each pose.
        self._kinds = np.unique(_kinds_of(bones))
        self._plan()
        self.bind(bones)

    def steer(self, rig: int, words: Sequence[int]) -> None:
        self._given[rig] = np.take(words, self._words, mode="clip") / ONE
        self._steps = range(0)

    def bind(self, bones: np.ndarray) -> None:
        """Lays out the cells for these rows of `RIGGED_BONE`: the scene's own, or copies of them."""
        kinds = self._kinds.searchsorted(_kinds_of(bones))
        sizes = self._sizes[kinds]
        starts, order, counts = (
            np.cumsum(sizes) - sizes,
            kinds.argsort(),
            np.bincount(kinds, minlength=len(self._kinds)),
        )
        self._rigs = np.unique(bones["rig"][bones["rig"] >= 0])
        first_lanes = self._rigs.searchsorted(bones["rig"], "right") * len(self.poses)

        def for_each_bone(uses: np.ndarray) -> tuple[np.ndarray, ...]:
            """Each use again for every bone of its kind: its number, its lane, and its cells."""
            kind = uses[0]
            numbers = np.repeat(np.arange(len(kind)), counts[kind])
            bone = order[_runs((np.cumsum(counts) - counts)[kind], counts[kind])]
            return numbers, first_lanes[bone] + uses[1, numbers], *(uses[2:, numbers] + starts[bone])

        self._samplers = [(rows, sampler, *for_each_bone(uses)) for rows, sampler, uses in self._sampled]
        self._blends = [for_each_bone(uses)[1:] for uses in self._blended]
        self._results = starts + sizes - 1
        constants = self._constants[:, _runs((np.cumsum(self._sizes) - self._sizes)[kinds], sizes)]
        cells = np.where(np.isnan(constants), np.repeat(bones["rest"], sizes, axis=0).T, constants)
        moments = 1 if len(self._rigs) else max(1, _CHEAP_CELLS // max(1, sizes.sum()))
        self._cells = cells[:, None].repeat(moments, axis=1)
        self._steps, self._weights = range(0), b""  # Those that `_matrices` are for.

    def _plan(self) -> None:
        """What fills the cells of each kind of bone. It is worked out once, so that a new copy costs little."""
        clips, inputs = self.poses["clip"].tolist(), self.poses["inputs"].tolist()
        heights: list[int] = []
        for clip, pair in zip(clips, inputs, strict=True):
            heights.append(0 if clip >= 0 else 1 + max(heights[pose] for pose in pair))
        kinds = [divmod(kind, 1 << 32) for kind in self._kinds.tolist()]
        plans = {pose: self._leading_to(pose) for pose in {pose for pose, _ in kinds}}
        self._sizes = np.array([len(plans[pose]) for pose, _ in kinds], np.intp)
        self._constants = np.full((BONE["rest"].shape[0], self._sizes.sum()), np.nan, np.float32)  # NaN is its rest.
        sampled: dict[tuple[str, str], list[tuple[Channel, int, int, int]]] = defaultdict(list)
        blended: dict[int, list[tuple[int, ...]]] = defaultdict(list)
        start = 0
        for kind, (pose, part) in enumerate(kinds):
            for step, place in (plan := plans[pose]).items():
                if clips[step] < 0:
                    blended[heights[step]].append((kind, step, place, *(plan[each] for each in inputs[step])))
                    continue
                for channel in self._clips[clips[step]].channels.get(part, ()):
                    if len(channel.values) == 1:
                        self._constants[TRS[channel.path], start + place] = channel.values[0]
                    else:
                        sampled[channel.path, channel.interpolation].append((channel, kind, step, place))
            start += len(plan)
        self._sampled = [
            (TRS[path], Sampler([use[0] for use in uses]), np.array([use[1:] for use in uses]).T)
            for (path, _), uses in sampled.items()
        ]
        self._blended = [np.array(blended[height]).T for height in sorted(blended)]

    def matrices(self, step: int) -> np.ndarray:
        """Of each bone, in its parent's space."""
        weights = self.poses["weight"].tobytes()
        if step not in self._steps or weights != self._weights:
            self._steps, self._weights = range(step, step + self._cells.shape[1]), weights
            poses = self._posed(np.array(self._steps, float) / RATE)
            self._matrices = matrices_of(poses.reshape(len(poses), -1)).reshape(*poses.shape[1:], 3, 4)
        return self._matrices[step - self._steps.start]

    def _posed(self, seconds: np.ndarray) -> np.ndarray:
        """(10, moments, bones), as `TRS` lays them out."""
        cells, clocks = self._cells, self._offsets + seconds[:, None] * self._speeds
        np.mod(clocks, self._durations, out=clocks, where=self._loops)
        all_weights, shows = self.poses["weight"], None
        if len(self._rigs):
            blank = np.zeros(len(self.poses))
            given = np.concatenate([self._given.get(rig, blank) for rig in self._rigs.tolist()])
            shows = np.concatenate([np.ones(len(all_weights), bool), given >= 0])
            clocks = np.append(clocks, given / RATE)[None]
            all_weights = np.append(all_weights, given.astype(np.float32))
        clocks = clocks.clip(-1e30, 1e30).astype(np.float32).astype(float)  # Rounded as keys are, to land on them.
        for rows, sampler, channels, lanes, targets in self._samplers:
            kept = slice(None) if shows is None else np.flatnonzero(shows[lanes])
            cells[rows, :, targets[kept]] = sampler.sample(clocks, lanes[kept], channels[kept])
        for lanes, targets, first, second in self._blends:
            weights = all_weights[lanes]
            cells[:, :, targets] = cells.take(np.where(weights < 1, first, second), axis=2)
            if len(between := np.flatnonzero((weights > 0) & (weights < 1))):
                a, b = cells.take(first[between], axis=2), cells.take(second[between], axis=2)
                mixed = lerp(a, b, weights[between])
                mixed[_TURN] = slerp(a[_TURN], b[_TURN], weights[between])
                cells[:, :, targets[between]] = mixed
        return cells.take(self._results, axis=2)

    def _leading_to(self, pose: int) -> dict[int, int]:
        """The poses that it needs, itself last, each with its place among them."""
        found = {pose}
        for step in (pending := [pose]):
            if self.poses["clip"][step] < 0:
                fresh = set(self.poses["inputs"][step].tolist()) - found
                found |= fresh
                pending += fresh
        return {step: place for place, step in enumerate(sorted(found))}


def _kinds_of(bones: np.ndarray) -> np.ndarray:
    """Equal for bones that have one pose and one part."""
    return bones["pose"].astype(np.int64) << 32 | bones["part"]


def _runs(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """So many numbers up from each start."""
    return np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
