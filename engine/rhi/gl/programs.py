"""Shaders, and the fixed state that goes with them."""

import ctypes
from collections.abc import Mapping
from typing import Any

import moderngl

from ... import rules
from ..backend import Interface
from ..descriptors import ComputeDesc, PipelineDesc, Stream, stages_of, version_of, with_version
from . import api
from .api import Call, Gl

_MODES = {"triangles": api.TRIANGLES, "lines": api.LINES, "points": api.POINTS}
_TESTS = {"less": api.LESS, "less_equal": api.LEQUAL, "equal": api.EQUAL, "always": api.ALWAYS, None: api.ALWAYS}
# sampler2D, sampler3D, samplerCube, sampler2DShadow, sampler2DArray, usampler2D, usampler3D and usampler2DArray.
_SAMPLER_TYPES = frozenset({0x8B5E, 0x8B5F, 0x8B60, 0x8B62, 0x8DC1, 0x8DD2, 0x8DD3, 0x8DD7})
_LEAST_PLACES = 48, 36, 8  # Texture units and uniform blocks' points in OpenGL 3.3, and storage blocks' in 4.3.


class Places:
    """Numbered places to bind things at. While there are enough, a name has the same one in every program."""

    def __init__(self, count: int) -> None:
        self._count, self._usual = count, dict[str, int]()

    def give(self, name: str, given: dict[str, int]) -> int:
        """`given` has those of one program, and gains this."""
        usual = self._usual.setdefault(name, len(self._usual))
        free = (place for step in range(self._count) if (place := (usual + step) % self._count) not in given.values())
        given[name] = next(free, len(given))  # A program that needs more than the host has is refused later.
        return given[name]


class Programs:
    """A context's. Pipelines that differ only in their fixed state share one, so that it is compiled once."""

    def __init__(self, context: moderngl.Context, gl: Gl, versions: Mapping[str, str]) -> None:
        self.context, self.gl, self.versions = context, gl, versions
        self.units, self.uniform_points, self.storage_points = map(Places, _LEAST_PLACES)
        self._by_sources: dict[tuple[str, ...], Program] = {}

    def take(self, desc: PipelineDesc | ComputeDesc) -> "Program":
        if (sources := stages_of(desc)) not in self._by_sources:
            self._by_sources[sources] = Program(self, desc)
        self._by_sources[sources].users += 1
        return self._by_sources[sources]

    def give_back(self, program: "Program") -> None:
        program.users -= 1
        if not program.users:
            self.gl.UseProgram(0)  # One that is in use outlives its deletion.
            self._by_sources.pop(program.sources).native.release()


class Program:
    def __init__(self, programs: Programs, desc: PipelineDesc | ComputeDesc) -> None:
        self.sources, self.users = stages_of(desc), 0
        self.native = _compile(programs.context, programs.gl, desc, programs.versions)
        self.units: dict[str, int] = {}
        self.uniform_points: dict[str, int] = {}
        self.storage_points: dict[str, int] = {}
        attributes, sizes = set(), {}
        programs.gl.UseProgram(self.native.glo)
        for name in sorted(self.native):
            member: Any = self.native[name]
            if isinstance(member, moderngl.UniformBlock):
                member.binding, sizes[name] = programs.uniform_points.give(name, self.uniform_points), member.size
            elif isinstance(member, moderngl.StorageBlock):
                member.binding = programs.storage_points.give(name, self.storage_points)
            elif isinstance(member, moderngl.Attribute):
                attributes.update(_locations(member))
            elif getattr(member, "gl_type", None) in _SAMPLER_TYPES:
                programs.gl.Uniform1i(member.location, programs.units.give(name, self.units))
        self.interface = Interface(frozenset(attributes), sizes, tuple(self.storage_points), tuple(self.units))


class Pipeline:
    def __init__(self, programs: Programs, desc: PipelineDesc | ComputeDesc) -> None:
        self._programs, self.program = programs, programs.take(desc)
        self.state = _state(programs.gl, self.program.native.glo, desc)
        self.mode = api.TRIANGLES
        self.streams: dict[int, Stream] = {}  # By slot, with only what the shader reads.
        if isinstance(desc, PipelineDesc):
            self.mode, locations = _MODES[desc.mode], self.program.interface.attributes
            for slot, stream in enumerate(desc.streams):
                if read := tuple(each for each in stream.attributes if each.location in locations):
                    self.streams[slot] = Stream(stream.stride, read, stream.per_instance)

    def release(self) -> None:
        self._programs.give_back(self.program)


def _state(gl: Gl, program: int, desc: PipelineDesc | ComputeDesc) -> list[tuple[object, tuple[Call]]]:
    """Each piece of OpenGL's state that it needs, and the call that sets it."""
    values, switches, blending = {"UseProgram": program}, {}, []
    if isinstance(desc, PipelineDesc):
        front = api.CW if desc.clockwise else api.CCW
        values |= {"FrontFace": front, "DepthFunc": _TESTS[desc.depth_test], "DepthMask": desc.depth_write}
        tests_depth = desc.depth_test is not None or desc.depth_write  # Off, it writes nothing.
        switches = {api.CULL_FACE: desc.cull, api.DEPTH_TEST: tests_depth, api.BLEND: desc.blend}
        if desc.blend:
            kept = api.ONE if desc.additive else api.ONE_MINUS_SRC_ALPHA
            call = gl.call("BlendFuncSeparate", api.SRC_ALPHA, kept, api.ONE, api.ONE_MINUS_SRC_ALPHA)
            blending = [("BlendFuncSeparate", (call,))]
    return [
        *blending,
        *((function, (gl.call(function, value),)) for function, value in values.items()),
        *((switch, (gl.call("Enable" if is_on else "Disable", switch),)) for switch, is_on in switches.items()),
    ]


def _locations(attribute: Any) -> range:
    """A matrix takes several. Built-ins such as `gl_VertexID` have none."""
    count = attribute.rows_length * attribute.array_length if attribute.location >= 0 else 0
    return range(attribute.location, attribute.location + count)


def _compile(context: moderngl.Context, gl: Gl, desc: PipelineDesc | ComputeDesc, versions: Mapping[str, str]) -> Any:
    def stage(kind: int, source: str) -> str:
        version = versions.get(version_of(source) or "")
        source = (with_version(source, version) if version else source).strip()
        _try_compiling(gl, kind, source)
        return source

    try:
        if isinstance(desc, ComputeDesc):
            return context.compute_shader(stage(api.COMPUTE_SHADER, desc.source))
        return context.program(stage(api.VERTEX_SHADER, desc.vertex), stage(api.FRAGMENT_SHADER, desc.fragment))
    except moderngl.Error as error:
        log = " ".join(line.strip() for line in str(error).splitlines() if line.strip("= \0"))
        message = f"the shader {desc.label!r} does not compile: {log}"
        raise rules.BAD_SHADER.error(None, message, subjects=[desc.label]) from None


def _try_compiling(gl: Gl, kind: int, source: str) -> None:
    """moderngl leaks a program and its shaders when one of them does not compile."""
    shader, compiled, log = gl.CreateShader(kind), ctypes.c_int(), ctypes.create_string_buffer(2048)
    gl.ShaderSource(shader, 1, ctypes.byref(ctypes.c_char_p(source.encode(errors="replace"))), None)
    gl.CompileShader(shader)
    gl.GetShaderiv(shader, api.COMPILE_STATUS, ctypes.byref(compiled))
    gl.GetShaderInfoLog(shader, len(log), None, log)
    gl.DeleteShader(shader)
    if not compiled:
        raise moderngl.Error(log.value.decode(errors="replace"))
