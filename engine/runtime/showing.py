"""The arrays of a stage's snapshots. They are kept from one to the next, and follow only what has moved."""

from typing import Any, NamedTuple

import numpy as np

from ...geometry.matrices import composed
from ..kernel.indices import Index, Lookup, as_index, distinct, either, size_of, taken
from ..renderer.content import Content, Mesh
from ..renderer.snapshot import Camera, Motion, Snapshot
from ..world.hierarchy import POSITION, Moved
from .boxes import CROWD, Bounds, columns_of, shapes_of, shifted, turned_boxes
from .fixtures import Fixtures


class _Part(NamedTuple):
    """What hangs on some slots."""

    draws: Index | None = None  # Rising. They include all the skinned ones if any is posed.
    nodes: Index = slice(0, 0)  # Of each of those.
    is_posed: bool = False
    has_lights: bool = False
    has_sprites: bool = False


class _Plan(NamedTuple):
    """What follows from one set of moves. The same ones mostly come again, so the last is kept."""

    moved: Moved
    shifted: _Part
    turned: _Part
    draws: Index | None  # Of both.


class Showing:
    """One set of draws and lights. It is made anew when any comes, goes or hides."""

    def __init__(self, content: Content, fixtures: Fixtures, hidden: np.ndarray) -> None:
        self.hidden = hidden
        self.sprites_moved = False  # Before the last snapshot.
        self.draws, self._lights = (
            rows[~hidden[rows["node"]]] if hidden.any() else rows for rows in (fixtures.draws, fixtures.lights)
        )
        self._nodes, self._lamps = (rows["node"].astype(np.intp) for rows in (self.draws, self._lights))
        self._skins = _Skins(content, fixtures, self.draws)
        self._draws_on: Lookup | None = None
        self._carries = np.zeros((3, len(hidden)), bool)  # Whether a slot has a joint or a skin; a light; a sprite.
        for marks, rows in zip(self._carries, (fixtures.joints, self._lights, fixtures.sprites), strict=True):
            marks[rows["node"]] = True
        self._carries[0, self._nodes[self._skins.draws]] = True

        count = len(self.draws)
        shapes = shapes_of(np.reshape([mesh.bounds for mesh in content.meshes], (-1, 2, 3)))
        self._shapes = shapes.take(self.draws["mesh"], axis=2)
        self._matrices = np.empty((count, 3, 4), np.float32)
        self._mirrored = np.zeros(count, bool)
        self._turned_boxes, self._boxes = np.empty((2, 6, count), np.float32)
        self._bounds = Bounds(self._boxes)
        self._plan = _Plan(Moved(), _Part(), _Part(), None)
        self._last: Snapshot | None = None
        self._is_relit = False

    def relight(self, lights: np.ndarray) -> None:
        """After a colour or a range has changed among the stage's lights."""
        self._lights, self._is_relit = lights[~self.hidden[lights["node"]]], True

    def snapshot(self, camera: Camera, worlds: np.ndarray, moved: Moved | None) -> Snapshot:
        """`moved` is since the last. An array that it leaves alone stays the same object."""
        last, changes = self._last, {}
        self.sprites_moved = False
        if last is None:
            last = self._first(camera, worlds)
        elif moved:
            _, shifts, turns, draws = self._planned(moved)
            self.sprites_moved = shifts.has_sprites or turns.has_sprites
            if draws is not None:
                before = taken(self._boxes, draws, -1).copy() if size_of(draws) < CROWD else None
                changes = self._placed(worlds, shifts, turns, draws) | {"motion": Motion(last.matrices, draws, before)}
            self._is_relit = self._is_relit or shifts.has_lights or turns.has_lights
        if self._is_relit:
            changes, self._is_relit = changes | self._lit(worlds), False
        self._last = last._replace(camera=camera, **changes) if changes or last.camera is not camera else last
        return self._last

    def _first(self, camera: Camera, worlds: np.ndarray) -> Snapshot:
        draws, nodes = slice(0, len(self.draws)), as_index(self._nodes)
        if isinstance(nodes, slice) and not len(self._skins.draws):
            self._matrices = worlds[nodes]  # NumPy passes over a copy onto itself.
        placed = self._placed(worlds, _Part(), _Part(draws, nodes, is_posed=True), draws)
        return Snapshot(camera, draws=self.draws, **placed, **self._lit(worlds))

    def _planned(self, moved: Moved) -> _Plan:
        last, shifts, turns, _ = self._plan
        if last.shifted is not moved.shifted or last.turned is not moved.turned:
            shifts = shifts if last.shifted is moved.shifted else self._part(moved.shifted)
            turns = turns if last.turned is moved.turned else self._part(moved.turned)
            self._plan = _Plan(moved, shifts, turns, either(shifts.draws, turns.draws))
        return self._plan

    def _part(self, slots: Index | None) -> _Part:
        if slots is None:
            return _Part()
        self._draws_on = self._draws_on or Lookup(self._nodes, len(self.hidden))
        is_posed, has_lights, has_sprites = (bool(marks[slots].any()) for marks in self._carries)
        draws = self._draws_on.rows(slots)
        draws = distinct(np.concatenate([draws, self._skins.deformed]) if is_posed else draws)
        index = as_index(draws) if len(draws) else None
        return _Part(index, as_index(self._nodes[draws]), is_posed, has_lights, has_sprites)

    def _placed(self, worlds: np.ndarray, shifts: _Part, turns: _Part, draws: Index) -> dict[str, Any]:
        skins, changes = self._skins, {}
        if shifts.draws is not None:
            matrices = self._matrices[shifts.draws] = taken(worlds, shifts.nodes)
            self._shift(shifts.draws, matrices[POSITION].T.copy())
        if turns.draws is not None:
            matrices = self._matrices[turns.draws] = taken(worlds, turns.nodes)
            self._turn(turns.draws, columns_of(matrices))
        if shifts.is_posed or turns.is_posed:
            changes["joints"] = joints = skins.joints(worlds)
            if len(skins.draws):
                # glTF ignores a skinned node's own transform. Its main joint tells its size, place and handedness.
                self._matrices[skins.draws], self._boxes[:, skins.draws] = joints[skins.anchors], skins.boxes(joints)
        return changes | {
            "matrices": self._matrices[:],
            "boxes": self._boxes,
            "mirrored": self._mirrored,
            "bounds": self._bounds.after(draws),
        }

    def _turn(self, draws: Index, columns: np.ndarray) -> None:
        self._turned_boxes[:, draws] = turned_boxes(columns, taken(self._shapes, draws, -1))
        self._shift(draws, columns[:, 3])
        mirrored = _is_mirrored(columns) & self._skins.is_rigid[draws]
        if mirrored.tobytes() != self._mirrored[draws].tobytes():
            self._mirrored = self._mirrored.copy()
            self._mirrored[draws] = mirrored

    def _shift(self, draws: Index, positions: np.ndarray) -> None:
        boxes = taken(self._boxes, draws, -1)
        self._boxes[:, draws] = shifted(taken(self._turned_boxes, draws, -1), positions, out=boxes)

    def _lit(self, worlds: np.ndarray) -> dict[str, Any]:
        matrices, lights = worlds[self._lamps], self._lights.copy()
        turned = np.einsum("nij,nj->ni", matrices[:, :, :3], lights["direction"], dtype=float)
        lengths = np.linalg.norm(turned, axis=1, keepdims=True)
        np.divide(turned, lengths, out=lights["direction"], where=lengths > 0)
        return {"lights": lights, "light_positions": matrices[:, :, 3].copy()}


class _Skins:
    """The skinned draws among those that are shown. Each is bounded by a box on every joint that moves part of it."""

    def __init__(self, content: Content, fixtures: Fixtures, draws: np.ndarray) -> None:
        self._nodes, self._inverse_binds = fixtures.joints["node"].astype(np.intp), fixtures.joints["inverse_bind"]
        self.is_rigid = np.array([mesh.skin is None for mesh in content.meshes], bool)[draws["mesh"]]
        self.deformed = np.flatnonzero(fixtures.spans[draws["mesh"]])  # These, and those that only morph.
        self.draws = np.flatnonzero(~self.is_rigid)
        meshes, firsts = draws["mesh"][self.draws].tolist(), draws["joints"][self.draws].astype(np.intp)
        known = {mesh: _influence(content.meshes[mesh]) for mesh in set(meshes)}
        skins = [known[mesh] for mesh in meshes]
        self.anchors = firsts + np.array([skin.heaviest for skin in skins], np.intp)
        sizes = np.array([len(skin.joints) for skin in skins], np.intp)
        self._starts = sizes.cumsum() - sizes
        self._bearers = firsts.repeat(sizes) + np.concatenate([sizes[:0], *(skin.joints for skin in skins)])
        self._shapes = shapes_of(np.concatenate([np.zeros((0, 2, 3)), *(skin.boxes for skin in skins)]))

    def joints(self, worlds: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(composed(worlds.take(self._nodes, axis=0), self._inverse_binds))

    def boxes(self, joints: np.ndarray) -> np.ndarray:
        columns = columns_of(joints.take(self._bearers, axis=0))
        boxes = turned_boxes(columns, self._shapes)
        return np.fmax.reduceat(shifted(boxes, columns[:, 3], out=boxes), self._starts, axis=1)


class _Influence(NamedTuple):
    heaviest: int  # The joint that bears most weight.
    joints: np.ndarray  # All that bear any.
    boxes: np.ndarray  # Around what each of those moves. Skinned vertices stay among these boxes.


def _influence(mesh: Mesh) -> _Influence:
    assert mesh.skin is not None
    joints, weights = mesh.skin["joints"], mesh.skin["weights"]
    totals = np.bincount(joints.ravel(), weights.ravel())
    vertices, which = np.nonzero(weights)
    boxes = np.tile(np.array([[np.inf], [-np.inf]], np.float32), (len(totals), 1, 3))
    for axis, points in enumerate(mesh.vertices["position"][vertices].T):
        np.minimum.at(boxes[:, 0, axis], joints[vertices, which], points)
        np.maximum.at(boxes[:, 1, axis], joints[vertices, which], points)
    if mesh.morphs:
        boxes += mesh.morphs.reach
    bearers = np.union1d(np.flatnonzero(totals), totals.argmax())  # Never none, even in a damaged pack.
    return _Influence(int(totals.argmax()), bearers, np.nan_to_num(boxes[bearers], posinf=0, neginf=0))


def _is_mirrored(columns: np.ndarray) -> np.ndarray:
    (a, b, c, _), (d, e, f, _), (g, h, i, _) = columns
    return a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g) < 0
