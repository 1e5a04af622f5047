"""What resources are made from, and how many bytes they take. Errors and the resource table name each by its label."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...geometry.blocks import Level, level_sizes
from ..pack.bindings import Wrap

_VERSION = re.compile(r"^[ \t]*#[ \t]*version[ \t]+(\d+(?:[ \t]+[a-z]+)?)", re.MULTILINE)
_SAMPLER_PRECISION = re.compile(r"\bprecision\s+\w+\s+\w*sampler\w+\s*;")
Bytes = NDArray[np.uint8]
Data = bytes | bytearray | memoryview | np.ndarray


def version_of(source: str) -> str | None:
    found = _VERSION.search(source)
    return " ".join(found[1].split()) if found else None


def with_version(source: str, version: str) -> str:
    """A desktop version. Before 4.40, its `precision` statements may name only `float` and `int`."""
    return _SAMPLER_PRECISION.sub("", _VERSION.sub(f"#version {version}", source, count=1))


Usage = Literal["vertex", "index", "uniform", "storage", "indirect"]


@dataclass(frozen=True, slots=True)
class BufferDesc:
    label: str
    size: int
    usage: tuple[Usage, ...]


@dataclass(frozen=True, slots=True)
class TextureDesc:
    """`format` is a block format of the specs, or one of `TEXELS`.

    Data holds every level, the largest first. A level holds every slice, layer or face, and a first row is at v = 0.
    """

    label: str
    format: str
    width: int
    height: int
    depth: int | None = None  # Makes it a 3D texture.
    levels: int = 1
    srgb: bool = False  # It is decoded when sampled, and encoded when drawn to.
    samples: int = 1
    target: bool = False  # Whether passes may draw to it.
    layers: int | None = None  # Makes it an array.
    cube: bool = False  # Its faces are +X, -X, +Y, -Y, +Z and -Z. Filtering crosses their seams.

    @property
    def is_flat(self) -> bool:
        return self.depth is None and self.layers is None and not self.cube

    def slices(self, level: int = 0) -> int:
        """Or layers, or faces."""
        return 6 if self.cube else self.layers or max(1, (self.depth or 1) >> level)


class Region(NamedTuple):
    """Of a texture, in texels."""

    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True, slots=True)
class SamplerDesc:
    label: str
    wrap: tuple[Wrap, Wrap] = ("clamp", "clamp")  # A third axis is always clamped.
    magnify: Literal["linear", "nearest"] = "linear"
    minify: Literal["linear", "nearest", "trilinear"] = "linear"
    compare: bool = False  # For a `sampler2DShadow`, by less-or-equal.
    anisotropy: int = 1  # The most samples along a slope. A host that has fewer takes as many as it has.


@dataclass(frozen=True, slots=True)
class Attribute:
    """One that a shader does not read is passed over."""

    location: int
    format: Literal["f32x2", "f32x3", "f32x4", "snorm16x4", "unorm16x4", "unorm8x4", "u16x4", "u32x2", "u32x4"]
    offset: int


@dataclass(frozen=True, slots=True)
class Stream:
    stride: int
    attributes: tuple[Attribute, ...]
    per_instance: bool = False


@dataclass(frozen=True, slots=True)
class PipelineDesc:
    label: str
    vertex: str  # GLSL: `300 es`, `310 es` or `430 core`.
    fragment: str
    streams: tuple[Stream, ...] = ()
    mode: Literal["triangles", "lines", "points"] = "triangles"
    cull: bool = False  # Back faces.
    clockwise: bool = False  # Which faces are the front.
    depth_test: Literal["less", "less_equal", "equal", "always"] | None = None
    depth_write: bool = False
    blend: bool = False  # Source over destination, by the source's straight alpha.
    additive: bool = False  # With `blend`: the destination's colour is kept whole.


@dataclass(frozen=True, slots=True)
class ComputeDesc:
    label: str
    source: str


def stages_of(desc: PipelineDesc | ComputeDesc) -> tuple[str, ...]:
    return (desc.source,) if isinstance(desc, ComputeDesc) else (desc.vertex, desc.fragment)


class Texel(NamedTuple):
    dtype: str  # As it is written and read back.
    channels: int


# The formats that are not compressed.
TEXELS = {
    "rgba8": Texel("u1", 4),
    "rgba16f": Texel("f2", 4),
    "rgba32f": Texel("f4", 4),
    "rgb9e5": Texel("u4", 1),  # Three fractions and their shared exponent. It cannot be drawn to.
    "rg32ui": Texel("u4", 2),
    "rgba32ui": Texel("u4", 4),
    "depth24": Texel("f4", 1),  # GPUs pad it to four bytes too.
    "depth32f": Texel("f4", 1),
}
FLOAT = frozenset({"rgba16f", "rgba32f"})
INTEGER = frozenset({"rg32ui", "rgba32ui"})
DEPTH = frozenset({"depth24", "depth32f"})

ATTRIBUTE_BYTES = {
    "f32x2": 8,
    "f32x3": 12,
    "f32x4": 16,
    "snorm16x4": 8,
    "unorm16x4": 8,
    "unorm8x4": 4,
    "u16x4": 8,
    "u32x2": 8,
    "u32x4": 16,
}


def as_bytes(data: Data) -> Bytes:
    """A view, unless it is an array with gaps."""
    if isinstance(data, np.ndarray):
        return np.ndarray(data.nbytes, np.uint8, np.ascontiguousarray(data))
    return np.frombuffer(data, np.uint8)


def levels_of(desc: TextureDesc) -> list[Level]:
    if desc.format not in TEXELS:
        return level_sizes(desc.width, desc.height, desc.levels, desc.format)
    dtype, channels = TEXELS[desc.format]
    levels, offset = [], 0
    for level in range(desc.levels):
        width, height = (max(1, side >> level) for side in (desc.width, desc.height))
        length = width * height * desc.slices(level) * channels * np.dtype(dtype).itemsize
        levels.append(Level(width, height, offset, length))
        offset += length
    return levels


def texture_bytes(desc: TextureDesc) -> int:
    return sum(level.length for level in levels_of(desc)) * desc.samples


def blank_image(desc: TextureDesc) -> np.ndarray:
    """What level 0 is read back into."""
    dtype, channels = TEXELS.get(desc.format, TEXELS["rgba8"])
    shape = desc.height, desc.width, channels
    return np.zeros(shape if desc.is_flat else (desc.slices(), *shape), dtype)
