"""One run of a game: its logic, and the stage that shows the scene that it is in. It needs no GPU."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from typing import Any

import numpy as np

from ..pack.bytecode import ONE, POSE, SHOWN, TILT_WORDS
from ..pack.package import Package
from ..renderer.content import Content
from .loading import content_of
from .logic.ports import Given
from .logic.saved import OpenSave
from .logic.session import Session
from .logic.vm import Compiled
from .stage import Stage

_PAINT, _SIGHT = slice(len(POSE), len(POSE) + 2), slice(len(POSE) + 2, len(SHOWN))
_POSE, _TILT, _ALIVE = slice(len(POSE)), slice(len(SHOWN), None), SHOWN.index("alive")


class Game:
    """It goes through the same states as the browser's. `load` gives a scene's content; the default mounts it all."""

    stage: Stage

    def __init__(
        self,
        package: Package,
        scene: str | None = None,
        seed: int = 0,
        load: Callable[[str], Content] | None = None,
        given: Given = (),
        open_save: OpenSave | None = None,
    ) -> None:
        self.package, self._load = package, load or partial(content_of, package)
        if scene == "":  # A session would take that for no name at all.
            package.load_scene(scene)
        self.session = Session(package, seed, scene, given, open_save)
        self._set_stage(self._load(self.session.scene))

    @property
    def has_logic(self) -> bool:
        return self.session.compiled is not None

    def step(self, given: Given = ()) -> None:
        """Entering a scene makes a new `stage`, whose time starts at 0."""
        session, visits = self.session, self.session.visits
        session.step(given)
        if session.visits == visits:
            self._director.apply()
            if not session.is_paused:
                self.stage.step()
        elif session.scene == self.stage.content.name:
            self._set_stage(self.stage.content)
        else:
            self._set_stage(self._load(session.scene))

    def continued(self, package: Package, load: Callable[[str], Content], content: Content) -> "Game | None":
        """The same play in a newer build, whose scene is `content`. None if the scene has to start again."""
        if (session := self.session.continued(package)) is None:
            return None
        later = copy(self)
        later.package, later.session, later._load = package, session, load
        later._set_stage(content, self.stage.time)
        return later

    def entity_of(self, address: int) -> int | None:
        """Of an actor on `stage`. None for a copy that has not lived yet."""
        return self._director.entity_of(address)

    def refresh(self) -> None:
        """A new `stage` in the same state, after more of its scene has arrived."""
        self._set_stage(self._load(self.session.scene), self.stage.time)

    def _set_stage(self, content: Content, seconds: float = 0) -> None:
        stage = Stage(content)
        director = Director(stage, self.session)
        director.apply()
        if seconds:
            stage.seek(seconds)
        self.stage, self._director = stage, director


class Director:
    """Makes a stage show the state of a session.

    One for each stage, which must be new, and of the session's scene. It follows a restart too.
    """

    def __init__(self, stage: Stage, session: Session) -> None:
        self.stage, self.session, self._compiled = stage, session, session.compiled
        self.presenters: dict[str, Any] = {}  # By system.
        self._entities: dict[int, int] = {}  # By address. A copy gets one when it first lives, and keeps it.
        self._twins: dict[int, dict[int, int]] = {}  # For each actor of a copy, that copy's entities by their rows.
        self._applied: dict[int, list[int]] = {}
        if compiled := session.compiled:
            if not all(0 <= actor.row < len(stage.content.nodes) for actor in compiled.actors):
                raise compiled.stored.malformed("an actor on a node that the scene lacks")
            for address, row, _, is_copy in compiled.actors:
                if not is_copy:
                    self._entities[address] = row
                    self._applied[address] = _shown(compiled, compiled.memory, address)
                    self._applied[address][_ALIVE] = 1
            self.presenters = session.made("Presenter", self)

    def entity_of(self, address: int) -> int | None:
        return self._entities.get(address)

    def apply(self) -> None:
        """Does nothing while the session is in another scene."""
        compiled, memory, stage = self._compiled, self.session.memory, self.stage
        if compiled is None or self.session.compiled is not compiled:
            return
        moved: list[tuple[int, int, Sequence[int]]] = []
        for address, row, parent, _ in compiled.actors:
            now, before = _shown(compiled, memory, address), self._applied.get(address)
            if now == before or (before is None and not now[_ALIVE]):
                continue
            if before is None:
                # An actor inside a copy came with it, and is hidden as its original is.
                twins = self._twins.get(parent) or stage.spawn_twins(row, self._entities.get(parent))
                self._twins[address], self._entities[address] = twins, twins[row]
            entity, self._applied[address] = self._entities[address], now
            if before is None or now[_POSE] != before[_POSE] or now[_TILT] != before[_TILT]:
                moved.append((entity, row, now))
            if before is None or now[_PAINT] != before[_PAINT]:
                frame, alpha = now[_PAINT]
                stage.paint(entity, frame, min(max(alpha / ONE, 0), 1))
            if all(now[_SIGHT]) != (parent not in self._twins if before is None else all(before[_SIGHT])):
                stage.hide([entity], not all(now[_SIGHT]))
        if moved:
            entities, rows, poses = zip(*moved, strict=True)
            stage.move(entities, _matrices(compiled, rows, np.array(poses) / ONE))
        stage.variables = {id: as_text(type, memory[address]) for id, type, address, _ in compiled.variables}
        for presenter in self.presenters.values():
            presenter.apply()
        stage.emit()


def _shown(compiled: Compiled, memory: Sequence[int], address: int) -> list[int]:
    words = list(memory[address : address + len(SHOWN)])
    if compiled.tilt is not None:
        words += memory[address + compiled.tilt : address + compiled.tilt + TILT_WORDS]
    return words


def as_text(type: str, word: int) -> str:
    """A `fixed` has two decimals."""
    if type == "int":
        return str(int(word))
    if type != "fixed":
        return "true" if word else "false"
    hundredths = (abs(word) * 100 + ONE // 2) // ONE
    return f"{'-' if word < 0 and hundredths else ''}{hundredths // 100}.{hundredths % 100:02}"


def _matrices(compiled: Compiled, rows: tuple[int, ...], poses: np.ndarray) -> np.ndarray:
    """Scaled, turned as the node states, rolled (Z), pitched (X), yawed (Y), turned by `turn`, and then moved."""
    tilts = poses[:, _TILT]
    angles = np.radians([poses[:, 3], tilts[:, 0] if tilts.size else np.zeros(len(poses)), poses[:, 4]])
    (cr, cp, cy), (sr, sp, sy) = np.cos(angles), np.sin(angles)
    turns = np.array(
        [
            [cy * cr + sy * sp * sr, sy * sp * cr - cy * sr, sy * cp],
            [cp * sr, cp * cr, -sp],
            [cy * sp * sr - sy * cr, sy * sr + cy * sp * cr, cy * cp],
        ]
    ).transpose(2, 0, 1)
    if tilts.size:
        turns = _quaternion_matrices(tilts[:, 1:]) @ turns
    for index, row in enumerate(rows):
        if row in compiled.turns:
            turns[index] = turns[index] @ compiled.turns[row]
    return np.concatenate((turns * poses[:, None, 5:8], poses[:, :3, None]), axis=2)


def _quaternion_matrices(quaternions: np.ndarray) -> np.ndarray:
    """They may be of any length. One of none turns nothing."""
    x, y, z, w = quaternions.T * np.sqrt(2 / np.maximum((quaternions**2).sum(axis=1), 1e-12))
    return np.array(
        [
            [1 - y * y - z * z, x * y - z * w, x * z + y * w],
            [x * y + z * w, 1 - x * x - z * z, y * z - x * w],
            [x * z - y * w, y * z + x * w, 1 - x * x - y * y],
        ]
    ).transpose(2, 0, 1)
