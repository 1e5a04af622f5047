"""A context's textures, samplers and other objects, and the framebuffers and vertex arrays made from them on use."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from ....geometry.blocks import GL_FORMATS, Level
from ...kernel.handles import Handle
from ..descriptors import (
    TEXELS,
    Attribute,
    Bytes,
    Region,
    SamplerDesc,
    Stream,
    TextureDesc,
    blank_image,
    levels_of,
    texture_bytes,
)
from . import api
from .api import Call, Gl

# The internal format, and the layout and type of its data. A block format is read back as `rgba8` is.
_FORMATS = {
    "rgba16f": (0x881A, api.RGBA, api.HALF_FLOAT),
    "rgba32f": (0x8814, api.RGBA, api.FLOAT),
    "rgb9e5": (0x8C3D, api.RGB, api.UNSIGNED_INT_5_9_9_9_REV),
    "rg32ui": (0x823C, api.RG_INTEGER, api.UNSIGNED_INT),
    "rgba32ui": (0x8D70, api.RGBA_INTEGER, api.UNSIGNED_INT),
    "depth24": (0x81A6, api.DEPTH_COMPONENT, api.FLOAT),
    "depth32f": (0x8CAC, api.DEPTH_COMPONENT, api.FLOAT),
}
_WRAPS = {"repeat": api.REPEAT, "clamp": api.CLAMP_TO_EDGE, "mirror": api.MIRRORED_REPEAT}
_FILTERS = {"nearest": api.NEAREST, "linear": api.LINEAR, "trilinear": api.LINEAR_MIPMAP_LINEAR}
# Components, their type, and whether they are normalised. None keeps them integers.
_ATTRIBUTES = {
    "f32x2": (2, api.FLOAT, False),
    "f32x3": (3, api.FLOAT, False),
    "f32x4": (4, api.FLOAT, False),
    "snorm16x4": (4, api.SHORT, True),
    "unorm16x4": (4, api.UNSIGNED_SHORT, True),
    "unorm8x4": (4, api.UNSIGNED_BYTE, True),
    "u16x4": (4, api.UNSIGNED_SHORT, None),
    "u32x2": (2, api.UNSIGNED_INT, None),
    "u32x4": (4, api.UNSIGNED_INT, None),
}
_MOST_STREAMS, _MOST_ROWS = 64, 4096  # Whose calls are remembered.

Key = tuple[Handle | Stream | int | None, ...]


class Texture:
    """A multisampled one is a renderbuffer, as in WebGL2."""

    def __init__(self, gl: Gl, desc: TextureDesc, data: Bytes | None) -> None:
        self._gl, self.desc = gl, desc
        self._internal, *self._layout = _FORMATS.get(desc.format) or (
            GL_FORMATS[desc.format][desc.srgb],
            api.RGBA,
            api.UNSIGNED_BYTE,
        )
        self._kind = "Renderbuffers" if desc.samples > 1 else "Textures"
        self.name = gl.new(self._kind)
        self.target = _target_of(desc)
        if desc.samples > 1:
            gl.BindRenderbuffer(api.RENDERBUFFER, self.name)
            gl.RenderbufferStorageMultisample(api.RENDERBUFFER, desc.samples, self._internal, desc.width, desc.height)
            return
        if data is None:  # A real GPU would leave whatever its memory held.
            data = np.zeros(texture_bytes(desc), np.uint8)
        gl.BindTexture(self.target, self.name)
        gl.TexParameteri(self.target, api.TEXTURE_MAX_LEVEL, desc.levels - 1)
        for number, level in enumerate(levels_of(desc)):
            self._define(number, level, data)

    def write(self, data: Bytes) -> None:
        desc = self.desc
        self._gl.BindTexture(self.target, self.name)
        if desc.format in TEXELS and desc.is_flat:
            self._gl.TexSubImage2D(self.target, 0, 0, 0, desc.width, desc.height, *self._layout, data.ctypes.data)
        else:
            self._define(0, levels_of(desc)[0], data)

    def uploads(self, parts: Iterable[tuple[np.ndarray, Region]]) -> Iterator[api.Call]:
        yield self._gl.call("BindTexture", self.target, self.name)
        for array, region in parts:
            yield self._gl.call("TexSubImage2D", self.target, 0, *region, *self._layout, array.ctypes.data)

    def read(self) -> np.ndarray:
        image = blank_image(self.desc)
        self._gl.BindTexture(self.target, self.name)
        for target, address in self._images(image.ctypes.data, image.nbytes):
            self._gl.GetTexImage(target, 0, *self._layout, address)
        return image

    def attach(self, point: int) -> None:
        if self.desc.samples > 1:
            self._gl.FramebufferRenderbuffer(api.FRAMEBUFFER, point, api.RENDERBUFFER, self.name)
        else:
            self._gl.FramebufferTexture2D(api.FRAMEBUFFER, point, self.target, self.name, 0)

    def release(self) -> None:
        self._gl.delete(self._kind, self.name)

    def _define(self, number: int, level: Level, data: Bytes) -> None:
        for target, address in self._images(data.ctypes.data + level.offset, level.length):
            image = (target, number, self._internal, level.width, level.height)
            if self.desc.format not in TEXELS:
                self._gl.CompressedTexImage2D(*image, 0, level.length, address)
            elif self.desc.depth or self.desc.layers:
                self._gl.TexImage3D(*image, self.desc.slices(number), 0, *self._layout, address)
            else:
                self._gl.TexImage2D(*image, 0, *self._layout, address)

    def _images(self, address: int, length: int) -> list[tuple[int, int]]:
        """The target and the address of each image of a level. OpenGL takes a cube's faces one by one."""
        if not self.desc.cube:
            return [(self.target, address)]
        return [(api.TEXTURE_CUBE_MAP_POSITIVE_X + face, address + face * length // 6) for face in range(6)]


def _target_of(desc: TextureDesc) -> int:
    if desc.cube:
        return api.TEXTURE_CUBE_MAP
    if desc.layers:
        return api.TEXTURE_2D_ARRAY
    return api.TEXTURE_3D if desc.depth else api.TEXTURE_2D


class Sampler:
    def __init__(self, gl: Gl, desc: SamplerDesc, most_anisotropy: int) -> None:
        parameters = {
            api.TEXTURE_WRAP_S: _WRAPS[desc.wrap[0]],
            api.TEXTURE_WRAP_T: _WRAPS[desc.wrap[1]],
            api.TEXTURE_WRAP_R: api.CLAMP_TO_EDGE,
            api.TEXTURE_MAG_FILTER: _FILTERS[desc.magnify],
            api.TEXTURE_MIN_FILTER: _FILTERS[desc.minify],
            api.TEXTURE_COMPARE_MODE: api.COMPARE_REF_TO_TEXTURE if desc.compare else api.NONE,
            api.TEXTURE_COMPARE_FUNC: api.LEQUAL,
        }
        if (anisotropy := min(desc.anisotropy, most_anisotropy)) > 1:
            parameters[api.TEXTURE_MAX_ANISOTROPY] = anisotropy
        self._gl, self.name = gl, gl.new("Samplers")
        for parameter, value in parameters.items():
            gl.SamplerParameteri(self.name, parameter, value)

    def release(self) -> None:
        self._gl.delete("Samplers", self.name)


class Objects:
    def __init__(self, gl: Gl, has_base_instance: bool) -> None:
        self.gl, self.has_base_instance = gl, has_base_instance
        self.named: dict[Handle, Any] = {}
        self._framebuffers: dict[Key, int] = {}
        self._arrays: dict[Key, int] = {}
        self.aiming = lru_cache(_MOST_STREAMS)(self._aiming)

    def framebuffer(self, color: Handle | None, depth: Handle | None) -> int:
        """Making it binds it."""
        if (color, depth) not in self._framebuffers:
            gl = self.gl
            self._framebuffers[color, depth] = gl.new("Framebuffers")
            gl.BindFramebuffer(api.FRAMEBUFFER, self._framebuffers[color, depth])
            if depth is not None:
                self.named[depth].attach(api.DEPTH_ATTACHMENT)
            if color is not None:
                self.named[color].attach(api.COLOR_ATTACHMENT0)
            else:  # Before OpenGL 4.1 it is otherwise incomplete.
                gl.DrawBuffer(api.NONE)
                gl.ReadBuffer(api.NONE)
        return self._framebuffers[color, depth]

    def vertex_array(self, indices: Handle | None, streams: list[tuple[Stream, Handle, int]]) -> int:
        """Each stream comes with its buffer and its offset there. Making it binds it."""
        gl, key = self.gl, (indices, *(part for each in streams for part in each))
        if key not in self._arrays:
            self._arrays[key] = gl.new("VertexArrays")
            gl.BindVertexArray(self._arrays[key])
            if indices is not None:
                gl.BindBuffer(api.ELEMENT_ARRAY_BUFFER, self.named[indices].glo)
            for stream, buffer, offset in streams:
                for call in self.aiming(stream, self.named[buffer].glo, offset)(0):
                    call()
                for attribute in stream.attributes:
                    gl.EnableVertexAttribArray(attribute.location)
                    gl.VertexAttribDivisor(attribute.location, stream.per_instance)
        return self._arrays[key]

    def _aiming(self, stream: Stream, buffer: int, offset: int) -> Callable[[int], tuple[Call, ...]]:
        """Gives for each row of a stream the calls that aim the bound vertex array at it."""

        def aimed(each: Attribute, row: int) -> Call:
            count, kind, normalised = _ATTRIBUTES[each.format]
            place = stream.stride, offset + row * stream.stride + each.offset
            if normalised is None:
                return self.gl.call("VertexAttribIPointer", each.location, count, kind, *place)
            return self.gl.call("VertexAttribPointer", each.location, count, kind, normalised, *place)

        bind = self.gl.call("BindBuffer", api.ARRAY_BUFFER, buffer)
        return lru_cache(_MOST_ROWS)(lambda row: (bind, *(aimed(each, row) for each in stream.attributes)))

    def release(self, handle: Handle) -> None:
        self.aiming.cache_clear()
        for key in [key for key in self._framebuffers if handle in key]:
            self.gl.delete("Framebuffers", self._framebuffers.pop(key))
        for key in [key for key in self._arrays if handle in key]:
            self.gl.delete("VertexArrays", self._arrays.pop(key))
        if handle in self.named:
            self.named.pop(handle).release()
