"""Which particles live, and where and when each was born. The shader works out all the rest.

engine/web/stage/emitters.js gives the same rows.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from ..kernel.loop import RATE
from ..pack.particles import EMITTER, LOOK, PARTICLE, SEEDS
from ..renderer.content import Content
from ..renderer.snapshot import Particles
from .validation import require, table

_BIRTH = np.dtype(
    [("emitter", "<i4"), ("follows", "?"), ("seed", "<i4"), ("step", "<f8"), ("end", "<f8"), ("matrix", "<f4", (3, 4))]
)
_SEEDS_APART = 1_000_003  # From one emitter's to the next one's.
_GONE = -1  # In place of a node.

Places = Callable[[], tuple[np.ndarray, np.ndarray]]  # For each slot, its matrix in the world and whether it is hidden.


class Emitters:
    """The `particles` nodes of a stage, and their copies."""

    def __init__(self, content: Content, places: Places) -> None:
        scene = content.stored
        rows = self._rows = table(scene, "emitters", EMITTER).copy()
        require(scene, (rows["node"] >= 0) & (rows["node"] < len(content.nodes)), "particles on a node that it lacks")
        require(scene, rows["look"] < len(table(scene, "looks", LOOK)), "particles with a look that it lacks")
        require(scene, np.isfinite(rows["rate"] * rows["life"]), "particles whose rate is not a number")
        self.longest_life = math.ceil(float(rows["life"].max(initial=0)) * RATE)  # In steps.
        self._places = places
        self._fired = [0] * len(rows)  # By each one's bursts.
        self._births = np.zeros(0, _BIRTH)  # As they were made.
        self._step: int | None = None  # Up to which they have streamed.
        self._last: Particles | None = None

    def copy(self, twins: np.ndarray) -> None:
        """`twins` gives each slot's copy, or the slot itself if it has none."""
        nodes = self._rows["node"]
        copies = self._rows[(nodes != _GONE) & (twins[nodes] != nodes)]
        copies["node"] = twins[copies["node"]]
        self._rows, self._fired = np.concatenate((self._rows, copies)), self._fired + [0] * len(copies)

    def forget(self, gone: np.ndarray) -> None:
        """`gone` marks slots. What they have left in the world lives on."""
        lost = gone[self._rows["node"]] & (self._rows["node"] != _GONE)
        self._rows["node"][lost], self._rows["emitting"][lost] = _GONE, False
        self._births, self._last = self._births[~(lost[self._births["emitter"]] & self._births["follows"])], None

    def switch(self, slot: int, emitting: bool) -> None:
        self._rows["emitting"][self._rows["node"] == slot] = emitting

    def burst(self, slot: int, step: int, count: int | None, point: Sequence[float], is_offset: bool) -> None:
        for emitter in np.flatnonzero(self._rows["node"] == slot).tolist():
            row = self._rows[emitter]
            made = min(max(int(row["burst"]) if count is None else count, 0), int(row["most"]))
            numbers = SEEDS // 2 + self._fired[emitter] + np.arange(made)
            self._fired[emitter] += made
            births = self._born(np.full(made, emitter), numbers, np.full(made, step), self._places()[0])
            if is_offset:
                births["matrix"][:, :, 3] += point
            else:
                births["matrix"][:, :, 3], births["follows"] = point, False
            self._keep(births, step)

    def rewind(self) -> None:
        """Nothing lives, until `stream` makes up what would."""
        self._births, self._step, self._last = self._births[:0], None, None

    def stream(self, step: int) -> None:
        """Gives off what is due by then, from where each node now stands. The nth is due at `n / rate` seconds."""
        if step == self._step:
            return
        rows, births = self._rows, self._births[:0]
        rates = rows["rate"].astype(float)
        since = np.where(rows["prewarm"], -np.inf, 0) if self._step is None else self._step
        firsts = np.floor(np.maximum(since, step - rows["life"].astype(float) * RATE) * rates / RATE)
        lasts, self._step = np.floor(step * rates / RATE), step
        counts = (lasts - firsts).clip(0, rows["most"]).astype(int) * rows["emitting"]
        if counts.any():
            worlds, hidden = self._places()
            counts *= ~hidden[rows["node"]]
            emitters = np.arange(len(rows)).repeat(counts)
            numbers = (lasts + 1 - counts.cumsum())[emitters] + np.arange(len(emitters))
            births = self._born(emitters, numbers, numbers * RATE / rates[emitters], worlds)
        if len(births) or len(self._births):
            self._keep(births, step)

    def snapshot(self, step: int) -> Particles:
        self.stream(step)
        births, follow = self._births, self._births["follows"].any()
        if self._last and not follow:
            return self._last
        rows = np.empty(len(births), PARTICLE)
        rows["matrix"], rows["seed"], rows["age"] = births["matrix"], births["seed"], (step - births["step"]) / RATE
        rows["look"], rows["adds"] = (self._rows[name][births["emitter"]] for name in ("look", "adds"))
        if follow:
            (worlds, hidden), nodes = self._places(), self._rows["node"][births["emitter"]]
            rows["matrix"][births["follows"]] = worlds[nodes[births["follows"]]]
            rows = rows[~(births["follows"] & hidden[nodes])]
        if not (self._last and self._last.rows.tobytes() == rows.tobytes()):
            self._last = Particles(rows)
        return self._last

    def _born(self, emitters: np.ndarray, numbers: np.ndarray, steps: np.ndarray, worlds: np.ndarray) -> np.ndarray:
        births, rows = np.empty(len(emitters), _BIRTH), self._rows.take(emitters)
        births["emitter"], births["seed"] = emitters, (numbers + emitters * float(_SEEDS_APART)) % SEEDS
        births["step"], births["end"] = steps, steps + rows["life"].astype(float) * RATE
        births["matrix"], births["follows"] = worlds[rows["node"]], rows["follows"]
        return births

    def _keep(self, fresh: np.ndarray, step: int) -> None:
        """An emitter with too many loses those that it made first."""
        births = np.concatenate((self._births, fresh), dtype=_BIRTH)
        births = births.compress(births["end"] > step)
        extra = np.bincount(births["emitter"], minlength=len(self._rows)) - self._rows["most"]
        if len(crowded := np.flatnonzero(extra > 0)):
            oldest = [np.flatnonzero(births["emitter"] == each)[: extra[each]] for each in crowded]
            births = np.delete(births, np.concatenate(oldest))
        self._births, self._last = births, None
