"""A compiled scene, running."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ...report.words import suggestion
from ..kernel.indices import as_index
from ..kernel.loop import RATE
from ..renderer.content import Content
from ..renderer.snapshot import Camera, Snapshot
from ..world.ecs import Component, World, slots_of
from ..world.hierarchy import POSITION, ROOT, Hierarchy, Moved
from ..world.scheduler import Scheduler
from .animation import Animator
from .fixtures import Fixtures, fixtures_of
from .materials import SCENE, Parameters
from .particles import Emitters
from .showing import Showing
from .sprites import Quilt, with_quads
from .validation import check_scene, reading, require

TRANSFORM = Component("transform", np.float32, (3, 4))  # In its parent's space.
ORIGIN = Component("origin", np.int32)  # The row of the scene's nodes that it is, or is a copy of.
HIDDEN = Component("hidden")
WEIGHTS = "weights"  # What a system that calls `blend` writes.


class Stage:
    """Each node is an entity. Nodes come, go and hide through the stage, and move through it or through `world`."""

    def __init__(self, content: Content) -> None:
        check_scene(content)
        self.content, self.world, self.scheduler = content, World(), Scheduler()
        self.steps = 0
        self._hierarchy = Hierarchy()
        nodes = content.nodes
        entities = self.world.spawn(len(nodes), {TRANSFORM: nodes["matrix"], ORIGIN: np.arange(len(nodes))})
        self._hierarchy.attach(entities, nodes["parent"])  # In a new world, an entity is its own slot and row.
        self._named = {name: row for row, name in enumerate(content.names) if name}
        self._eye, self._camera = _camera_of(content)
        self._fixtures = fixtures_of(content)
        self._bones = entities[self._fixtures.bones["node"]]
        self._animator = Animator(content, self._fixtures.bones)
        self._is_bound = self._is_posed = True  # Whether the animator has these bones, and they its last words.
        self.variables: dict[str, str] = {}  # What the placeholders of its texts show.
        self._quilt = Quilt(content) if "sprites" in content.stored.meta else None
        self.interface: Callable[[], np.ndarray] | None = None  # Gives quads that cover all the others.
        self._parameters = Parameters(content) if content.stored.has("parameters") else None
        self._emitters = Emitters(content, self._places) if content.stored.has("emitters") else None
        self._showing: Showing | None = None
        self._moved: Moved | None = None  # Since the last snapshot.
        if len(self._bones):
            self.scheduler.add("animation", self._animate, reads=[WEIGHTS], writes=[TRANSFORM])
            self._animate()

    @property
    def time(self) -> float:
        """In seconds."""
        return self.steps / RATE

    def step(self) -> None:
        self.emit()
        self.steps += 1
        self.scheduler.step()
        self.emit()

    def seek(self, seconds: float) -> None:
        """Goes to the nearest step, and poses the rigs and streams the particles for it. No other system runs."""
        wanted = round(seconds * RATE)
        first = wanted
        if self._emitters:
            self._emitters.rewind()
            if len(self._bones):  # They may carry an emitter, which leaves a trail.
                first = max(wanted - self._emitters.longest_life, min(wanted, 0))
        for step in range(first, wanted + 1):
            self.steps = step
            self._animate()
            self.emit()

    def emit(self) -> None:
        """Gives off the particles that are due. The first call makes up those of streams that ran before the start."""
        if self._emitters:
            self._emitters.stream(self.steps)

    def burst(
        self, entity: int, count: int | None = None, point: Sequence[float] = (0, 0, 0), is_offset: bool = True
    ) -> None:
        """Of a `particles` node, even a hidden one. `point` is an offset from it, or else a place in the world."""
        if self._emitters:
            self._emitters.burst(self.world.entities.checked(entity).item(), self.steps, count, point, is_offset)

    def set_emitting(self, entity: int, emitting: bool) -> None:
        if self._emitters:
            self._emitters.switch(self.world.entities.checked(entity).item(), emitting)

    def node(self, id: str) -> int:
        if id not in self._named:
            raise KeyError(f"the scene has no node `{id}`. {suggestion(id, self._named)}")
        return self._named[id]

    def move(self, entities: ArrayLike, matrices: ArrayLike) -> None:
        """Sets their transforms, each 3 by 4 and in its parent's space."""
        selection = self.world.select(entities)
        matrices = _each(matrices, (selection.size, 3, 4))
        columns = selection.columns(TRANSFORM)
        self._hierarchy.move(selection.slots, matrices)  # Directly, which saves looking for what has changed.
        for column, rows, part in [(column, rows, matrices[which]) for column, which, rows in columns]:
            column[rows] = part

    def place(self, entities: ArrayLike, positions: ArrayLike) -> None:
        """Sets their positions, and keeps their turn and scale."""
        selection = self.world.select(entities)
        positions = _each(positions, (selection.size, 3))
        columns = selection.columns(TRANSFORM)
        self._hierarchy.place(selection.slots, positions)
        for column, rows, part in [(column, rows, positions[which]) for column, which, rows in columns]:
            column[POSITION][rows] = part

    def world_matrices(self, entities: ArrayLike) -> np.ndarray:
        slots = self.world.entities.checked(entities)
        return self._worlds()[slots]

    def blend(self, id: str, weight: float) -> None:
        """Sets the weight of an `anim.blend`. It shows after the next step."""
        names = self._animator.names
        if id not in names:
            raise KeyError(f"no rig of the scene plays `{id}`. {suggestion(id, names)}")
        self._animator.poses["weight"][names.index(id)] = min(max(weight, 0), 1)

    def steer(self, rig: int, words: Sequence[int]) -> None:
        """Gives a rig that behaviour steers the times and weights of its poses, as `pose_words` numbers them."""
        self._animator.steer(self.world.entities.checked(rig).item(), words)
        self._is_posed = False

    def hide(self, entities: ArrayLike, hidden: bool = True) -> None:
        """With all that stands in them. They go on moving, and give no light."""
        if (self.world.has(entities, HIDDEN) != hidden).any():
            (self.world.add if hidden else self.world.remove)(entities, HIDDEN)
            self._showing = None

    def paint(
        self,
        entity: ArrayLike,
        frame: ArrayLike | None = None,
        alpha: ArrayLike | None = None,
        color: ArrayLike | None = None,
    ) -> None:
        """Of the sprite or text of one node, or of several. Frames wrap around, and `alpha` multiplies its colour's."""
        slots = self.world.entities.checked(entity)
        if self._quilt:
            self._quilt.paint(self._fixtures.sprites, slots, frame, alpha, color)

    def light(self, entity: int, color: Sequence[float], range: float) -> None:
        """Of the light on a node. `color` is times its intensity, and a `range` of 0 is no limit."""
        lights = self._fixtures.lights
        own = lights["node"] == self.world.entities.checked(entity)
        lights["color"][own], lights["range"][own] = color, range
        if self._showing:
            self._showing.relight(lights)

    def set_parameter(self, name: str, color: Sequence[float], entity: int | None = None) -> None:
        """Of a `material.parameter` by its id, or a node's `tint` or `glow`."""
        if self._parameters:
            self._parameters.set(SCENE if entity is None else self.world.entities.checked(entity).item(), name, color)

    def attach(self, entities: ArrayLike, parent: int | None) -> None:
        """Their transforms are kept, and are now in that parent's space."""
        checked = self.world.entities.checked
        self._hierarchy.attach(checked(entities), ROOT if parent is None else checked(parent))
        if next(self.world.query(HIDDEN), None):
            self._showing = None

    def spawn(self, original: int, parent: int | None = None) -> int:
        """Copies a node and all that stands in it. The copy is shown even if the original is hidden."""
        return self.spawn_twins(original, parent)[original]

    def spawn_twins(self, original: int, parent: int | None = None) -> dict[int, int]:
        """As `spawn`, and gives the copy of each entity that was copied."""
        world, hierarchy = self.world, self._hierarchy
        root = world.entities.checked(original)
        home = ROOT if parent is None else world.entities.checked(parent)
        slots = self._fixtures.with_weights(hierarchy.subtrees(root))
        originals = world.entities.ids[slots]
        copies = world.spawn(len(slots), {each: world.get(originals, each) for each in (TRANSFORM, ORIGIN)})
        world.add(copies[world.has(originals, HIDDEN) & (slots != root)], HIDDEN)
        twins = np.arange(world.entities.slots)
        twins[slots] = slots_of(copies)
        parents = np.where(hierarchy.parents[slots] == ROOT, ROOT, twins[hierarchy.parents[slots] % len(twins)])
        hierarchy.attach(twins[slots], np.where(slots == root, home, parents))
        pairs = zip(slots.tolist(), twins[slots].tolist(), strict=True)
        materials = self._parameters.copied(dict(pairs)) if self._parameters else {}
        self._refit(self._fixtures.with_copies(twins, materials))
        if self._emitters:
            self._emitters.copy(twins)
        return dict(zip(originals.tolist(), copies.tolist(), strict=True))

    def despawn(self, entities: ArrayLike) -> None:
        """With all that stands in them. If the camera is among those, the view stays where it was."""
        slots = self._fixtures.with_weights(self._hierarchy.subtrees(self.world.entities.checked(entities)))
        gone = np.zeros(self.world.entities.slots, bool)
        gone[slots] = True
        if self._eye is not None and gone[self._eye]:
            self._eye, self._camera = None, replace(self._camera, matrix=self._worlds()[self._eye].astype(float))
        self.world.despawn(self.world.entities.ids[slots])
        self._hierarchy.attach(slots, ROOT)
        self._refit(self._fixtures.without(gone))
        if self._emitters:
            self._emitters.forget(gone)
        if self._parameters:
            self._parameters.forget(slots.tolist())

    def snapshot(self, camera: Camera | None = None) -> Snapshot:
        """From the scene's own camera, unless another is given."""
        worlds = self._worlds()
        moved, self._moved = self._moved, None
        if moved is not None and self._eye is not None and moved.includes(self._eye):
            self._camera = replace(self._camera, matrix=worlds[self._eye].astype(float))
        shown = self._shown()
        snapshot = shown.snapshot(camera or self._camera, worlds, moved)
        if self._parameters:
            snapshot = snapshot._replace(parameters=self._parameters.snapshot())
        if self._emitters:
            snapshot = snapshot._replace(particles=self._emitters.snapshot(self.steps))
        if self._quilt is None:
            return snapshot
        quads = self._quilt.quads(self._fixtures.sprites, shown.hidden, self.variables, worlds, shown.sprites_moved)
        return with_quads(snapshot, self._quilt.under(quads, self.interface()) if self.interface else quads)

    def _places(self) -> tuple[np.ndarray, np.ndarray]:
        return self._worlds(), self._shown().hidden

    def _animate(self) -> None:
        if not self._is_bound:
            self._animator.bind(self._fixtures.bones)
        self._is_bound = self._is_posed = True
        if len(self._bones):
            self.move(self._bones, self._animator.matrices(self.steps))

    def _refit(self, fixtures: Fixtures) -> None:
        self._is_bound = self._is_bound and len(fixtures.bones) == len(self._bones)
        self._fixtures, self._bones, self._showing = fixtures, self.world.entities.ids[fixtures.bones["node"]], None

    def _worlds(self) -> np.ndarray:
        if not self._is_posed:
            self._animate()
        for entities, matrices in self.world.take_changes(TRANSFORM):
            self._hierarchy.move(as_index(slots_of(entities)), matrices)
        if (moved := self._hierarchy.update()) is not None:
            self._moved = self._moved.joined(moved) if self._moved else moved
        return self._hierarchy.worlds

    def _shown(self) -> Showing:
        if self._showing is None or len(self._showing.hidden) != len(self._hierarchy.parents):
            hidden = np.zeros(len(self._hierarchy.parents), bool)
            for entities, _ in self.world.query(HIDDEN):
                hidden[slots_of(entities)] = True
            self._showing = Showing(self.content, self._fixtures, self._hierarchy.inherited(hidden))
        return self._showing


def _each(values: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    """From one for all, or one for each."""
    values = np.asarray(values, np.float32)
    return values if values.shape == shape else np.broadcast_to(values, shape)


def _camera_of(content: Content) -> tuple[int | None, Camera]:
    with reading(content.stored, "a camera"):
        stated = content.stored.meta["camera"]
        node = int(stated["node"])
        keys = "fov", "height", "near", "far", "min_aspect"
        lens = [None if stated.get(key) is None else float(stated[key]) for key in keys]
    require(content.stored, 0 <= node < len(content.nodes), "a camera on a node that it lacks")
    require(content.stored, [each is None or each > 0 for each in lens], "a camera that sees nothing")
    return node, Camera(np.eye(3, 4), *lens)
