"""Turns a command list into a flat list of OpenGL calls, with their arguments bound, which is then only replayed.

Each draw, clear or dispatch becomes a step that knows all the state it needs. Linking the steps leaves out the draws
that are empty, and every call that would change nothing. A list is linked again when the rows of its draws change.
"""

import struct
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import chain, groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ...kernel.handles import Handle
from .. import commands as c
from ..descriptors import INTEGER
from . import api
from .api import Call
from .objects import Objects
from .programs import Pipeline

_INDEX_TYPES = {2: api.UNSIGNED_SHORT, 4: api.UNSIGNED_INT}
_CORNERS = {api.POINTS: 1, api.LINES: 2}
_BASE_VERTEX = itemgetter(3)
_MOST_SEQUENCES = 64  # Of lists, whose joints are remembered.

Setting = tuple[Hashable, tuple[Call, ...]]  # A piece of OpenGL's state, and the calls that set it.
State = dict[Hashable, tuple[Call, ...]]
Rows = Sequence[Sequence[int]]  # Of `INDIRECT`.


class Source(NamedTuple):
    """Where a vertex array reads one stream."""

    per_instance: bool
    aim: Callable[[int], tuple[Call, ...]]  # Gives the calls that point it at a row.


@dataclass(slots=True)
class Step:
    state: list[Setting]
    calls: Sequence[Call] = ()
    draws: int = 0
    dispatches: int = 0
    # The rest is for draws.
    mode: int = api.TRIANGLES
    vertices: int = 0  # Of all instances.
    sources: list[Source] = field(default_factory=list)
    rows: Callable[[], Rows] | None = None  # Gives indexed draws to issue one by one.
    looped: Rows = ()  # Those that `calls` were made for.
    index_size: int = 4


class Ordered(NamedTuple):
    order: c.DrawOrder
    states: dict[int, Step]


@dataclass(slots=True)
class Tally:
    """What a replay issued. The primitives of a multi-draw are not known here."""

    draws: int = 0
    dispatches: int = 0
    triangles: int = 0
    lines_and_points: int = 0  # The GPU counts these with its triangles. No pass draws them indirectly.

    def add(self, step: Step) -> None:
        self.draws += step.draws
        self.dispatches += step.dispatches
        if step.mode == api.TRIANGLES:
            self.triangles += step.vertices // 3
        else:
            self.lines_and_points += step.vertices // _CORNERS[step.mode]


@dataclass(frozen=True, eq=False)
class Ends:
    first: State  # How a list first needs each piece of state, which is no part of its own calls.
    last: State


def run_all(lists: Sequence[tuple["Recording", bool]]) -> None:
    """Each with whether its rows have changed."""
    ends = tuple([recording.linked(relink) for recording, relink in lists])
    for (recording, _), joint in zip(lists, _joints(ends), strict=True):
        for call in chain(joint, recording.calls()):
            call()


@lru_cache(_MOST_SEQUENCES)
def _joints(lists: tuple[Ends | None, ...]) -> list[list[Call]]:
    """The calls that come before each list. What one leaves bound is not bound again for the next."""
    bound: State = {}
    joints: list[list[Call]] = []
    for ends in lists:
        needs = ends.first.items() if ends else ()
        joints.append([call for key, calls in needs if bound.get(key) != calls for call in calls])
        bound = bound | ends.last if ends else {}
    return joints


def forget_calls(gl: api.Gl) -> None:
    """Those that no recording holds. A driver need never use an object's name again, so calls on it would pile up."""
    _joints.cache_clear()
    gl.call.cache_clear()


class Recording:
    def __init__(self, objects: Objects, commands: Iterable[c.Command]) -> None:
        self._objects, recorder = objects, _Recorder(objects)
        for command in commands:
            getattr(recorder, c.METHODS[type(command)])(*command)
        self._steps, self._reads_back = recorder.steps, recorder.reads_back
        self._calls: list[Call] = []
        self._ends: Ends | None = None
        self.tally = Tally()  # Of its last run.

    def linked(self, relink: bool) -> Ends | None:
        """None if it is linked as it runs, because rows that a shader writes can be read only after its dispatch."""
        if (relink or self._ends is None) and not self._reads_back:
            first, last = {}, {}
            self._calls = list(chain.from_iterable(self._linking(last, first)))
            if self._ends is None or (first, last) != (self._ends.first, self._ends.last):
                self._ends = Ends(first, last)
        return self._ends

    def calls(self) -> Iterable[Call]:
        return chain.from_iterable(self._linking({}, None)) if self._reads_back else self._calls

    def _linking(self, now: State, first: State | None) -> Iterator[Sequence[Call]]:
        tally = self.tally = Tally()
        for step, rows in self._unfolded():
            if rows is not None and rows != step.looped:
                self._loop(step, rows)
            if not step.calls:
                continue
            for key, calls in step.state:
                if (before := now.get(key)) != calls:
                    now[key] = calls
                    if before is None and first is not None:
                        first[key] = calls
                    else:
                        yield calls
            yield step.calls
            tally.add(step)

    def _unfolded(self) -> Iterator[tuple[Step, Rows | None]]:
        for step in self._steps:
            if isinstance(step, Step):
                yield step, step.rows() if step.rows else None
            else:
                for state, rows in groupby(step.order.rows, itemgetter(0)):
                    yield step.states[state], [row[1:] for row in rows]

    def _loop(self, step: Step, given: Rows) -> None:
        """Gives a step the calls of these rows. Where no call takes a row's start, attributes move there and back."""
        rows = [row for row in given if row[0] and row[1]]
        is_rebased, has_base_instance = any(map(_BASE_VERTEX, rows)), self._objects.has_base_instance
        moving = [source for source in step.sources if (not has_base_instance if source.per_instance else is_rebased)]
        call, mode, size, kind = self._objects.gl.call, step.mode, step.index_size, _INDEX_TYPES[step.index_size]
        calls: list[Call] = []
        vertices = 0
        for indices, instances, first, base_vertex, first_instance in rows:
            for source in moving:
                calls += source.aim(first_instance if source.per_instance else base_vertex)
            draw = mode, indices, kind, first * size, instances
            if has_base_instance:
                calls.append(call("DrawElementsInstancedBaseInstance", *draw, first_instance))
            else:  # As on macOS.
                calls.append(call("DrawElementsInstanced", *draw))
            vertices += indices * instances
        if rows:
            calls += [each for source in moving for each in source.aim(0)]
        step.looped, step.calls, step.draws, step.vertices = given, calls, len(rows), vertices


class _Recorder:
    """It has a method for each command."""

    _pipeline: Pipeline  # A list that has been validated sets it before it is needed.

    def __init__(self, objects: Objects) -> None:
        self._objects, self._named, self._call = objects, objects.named, objects.gl.call
        self.steps: list[Step | Ordered] = []
        self._saved: dict[int, Step] = {}
        self.reads_back = False
        self._target: list[Setting] = []
        self._viewport: list[Setting] = []
        self._streams: dict[int, tuple[Handle, int]] = {}
        self._indices: Handle | None = None
        self._index_size = 4
        self._uniforms: dict[str, tuple[int, int, int]] = {}
        self._storage: dict[str, int] = {}
        self._textures: dict[str, tuple[int, int, int]] = {}

    def begin_pass(
        self, _label: str, color: Handle | None, depth: Handle | None, clear_color: Any, clear_depth: float | None
    ) -> None:
        framebuffer = self._objects.framebuffer(color, depth)
        self._target = [(api.FRAMEBUFFER, (self._call("BindFramebuffer", api.FRAMEBUFFER, framebuffer),))]
        desc = next(self._named[handle].desc for handle in (color, depth) if handle is not None)
        self.set_viewport(0, 0, desc.width, desc.height)
        if color is not None and clear_color is not None:
            if desc.format in INTEGER:
                clear = self._call("ClearBufferuiv", api.COLOR, 0, bytes(16))
            else:
                clear = self._call("ClearBufferfv", api.COLOR, 0, struct.pack("4f", *clear_color))
            self.steps.append(Step([*self._target, *self._viewport], (clear,)))
        if depth is not None and clear_depth is not None:
            self.clear_depth(clear_depth)

    def clear_depth(self, depth: float) -> None:
        state = [*self._target, *self._viewport, ("DepthMask", (self._call("DepthMask", True),))]
        self.steps.append(Step(state, (self._call("ClearBufferfv", api.DEPTH, 0, struct.pack("f", depth)),)))

    def set_viewport(self, *box: int) -> None:
        self._viewport = [("Viewport", (self._call("Viewport", *box), self._call("Scissor", *box)))]

    def set_pipeline(self, pipeline: Handle) -> None:
        self._pipeline = self._named[pipeline]

    def set_stream(self, slot: int, buffer: Handle, offset: int) -> None:
        self._streams[slot] = buffer, int(offset)

    def set_indices(self, buffer: Handle, size: int) -> None:
        self._indices, self._index_size = buffer, int(size)

    def set_uniforms(self, block: str, buffer: Handle, offset: int, size: int | None) -> None:
        native = self._named[buffer]
        self._uniforms[block] = native.glo, offset, size or native.size - offset

    def set_storage(self, block: str, buffer: Handle) -> None:
        self._storage[block] = self._named[buffer].glo

    def set_texture(self, name: str, texture: Handle, sampler: Handle) -> None:
        native = self._named[texture]
        self._textures[name] = native.target, native.name, self._named[sampler].name

    def draw(self, vertices: int, instances: int) -> None:
        if vertices and instances:
            step = self._drawing()
            step.calls = (self._call("DrawArraysInstanced", step.mode, 0, vertices, instances),)
            step.vertices = int(vertices) * int(instances)

    def draw_indexed(self, first: int, indices: int, instances: int, first_instance: int) -> None:
        rows = [[int(indices), int(instances), int(first), 0, int(first_instance)]]
        self._drawing().rows = lambda: rows

    def draw_loop(self, buffer: Handle, first: int, draws: int, copy: np.ndarray | None) -> None:
        if copy is None:
            self.reads_back = True
            self._drawing().rows = partial(_read_rows, self._named[buffer], first, draws)
        else:
            self._drawing().rows = c.indirect_rows(copy, first, draws).tolist

    def draw_indirect(self, buffer: Handle, first: int, draws: int) -> None:
        if draws:
            step, offset = self._drawing(), int(first) * c.INDIRECT.itemsize
            bind = self._call("BindBuffer", api.DRAW_INDIRECT_BUFFER, self._named[buffer].glo)
            step.state.append((api.DRAW_INDIRECT_BUFFER, (bind,)))
            kind = _INDEX_TYPES[self._index_size]
            step.calls = (self._call("MultiDrawElementsIndirect", step.mode, kind, offset, draws, 0),)

    def save_state(self, number: int) -> None:
        self._saved[number] = self._bound()

    def draw_ordered(self, order: c.DrawOrder) -> None:
        self.steps.append(Ordered(order, dict(self._saved)))

    def dispatch(self, x: int, y: int) -> None:
        if x and y:
            calls = self._call("DispatchCompute", x, y, 1), self._call("MemoryBarrier", api.ALL_BARRIER_BITS)
            self.steps.append(Step(self._bindings(), calls, dispatches=1))

    def resolve(self, source: Handle, destination: Handle) -> None:
        desc, framebuffer = self._named[source].desc, self._objects.framebuffer(destination, None)
        bind, blit = blitting(self._objects, source, framebuffer, desc.width, desc.height)
        self.steps.append(Step([(api.FRAMEBUFFER, bind)], blit))

    def _drawing(self) -> Step:
        self.steps.append(step := self._bound())
        return step

    def _bound(self) -> Step:
        """A step with all that a draw needs."""
        streams = [(stream, *self._streams[slot]) for slot, stream in self._pipeline.streams.items()]
        array = self._objects.vertex_array(self._indices, streams)
        state = [*self._target, *self._viewport, *self._bindings()]
        state.append(("BindVertexArray", (self._call("BindVertexArray", array),)))
        sources = [
            Source(stream.per_instance, self._objects.aiming(stream, self._named[buffer].glo, offset))
            for stream, buffer, offset in streams
        ]
        return Step(state, draws=1, mode=self._pipeline.mode, sources=sources, index_size=self._index_size)

    def _bindings(self) -> list[Setting]:
        call, program = self._call, self._pipeline.program
        state: list[Setting] = [*self._pipeline.state]
        for name, point in program.uniform_points.items():
            bind = call("BindBufferRange", api.UNIFORM_BUFFER, point, *self._uniforms[name])
            state.append((f"uniforms {point}", (bind,)))
        for name, point in program.storage_points.items():
            bind = call("BindBufferBase", api.SHADER_STORAGE_BUFFER, point, self._storage[name])
            state.append((f"storage {point}", (bind,)))
        for name, unit in program.units.items():
            target, texture, sampler = self._textures[name]
            binds = call("ActiveTexture", api.TEXTURE0 + unit), call("BindTexture", target, texture)
            state += [(f"texture {unit}", binds), (f"sampler {unit}", (call("BindSampler", unit, sampler),))]
        return state


def _read_rows(buffer: Any, first: int, draws: int) -> list[list[int]]:
    return c.indirect_rows(buffer.read(), first, draws).tolist()


def blitting(
    objects: Objects, source: Handle, framebuffer: int, width: int, height: int
) -> tuple[tuple[Call, ...], tuple[Call, ...]]:
    """The calls that bind its two ends, and those that copy."""
    call, desc = objects.gl.call, objects.named[source].desc
    bind = (
        call("BindFramebuffer", api.READ_FRAMEBUFFER, objects.framebuffer(source, None)),
        call("BindFramebuffer", api.DRAW_FRAMEBUFFER, framebuffer),
    )
    filter = api.NEAREST if (width, height) == (desc.width, desc.height) else api.LINEAR
    copy = call("BlitFramebuffer", 0, 0, desc.width, desc.height, 0, 0, width, height, api.COLOR_BUFFER_BIT, filter)
    return bind, (call("Disable", api.SCISSOR_TEST), copy, call("Enable", api.SCISSOR_TEST))
