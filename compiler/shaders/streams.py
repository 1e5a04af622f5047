"""Where each attribute of a vertex shader finds its numbers. A frame graph carries this table to the runtimes."""

from functools import cache
from typing import Any

import numpy as np

from ...engine.pack.content import EXTRA, MORPH, SKIN, VERTEX
from ...engine.pack.particles import PARTICLE
from ...engine.pack.sprites import QUAD
from ...engine.pack.uniforms import INSTANCE
from .interface import attributes_of
from .programs import piece


@cache
def streams() -> dict[str, dict[str, Any]]:
    """Those that are read for each vertex are named as a mesh's arrays are."""
    return {
        "vertices": _stream(
            "mesh.vert",
            VERTEX,
            a_position=("position", "f32x3"),
            a_normal=("normal", "snorm16x4"),
            a_uv=("uv", "f32x2"),
        ),
        "extra": _stream("mesh.vert", EXTRA, a_color=("color", "unorm16x4"), a_second_uv=("uv", "f32x2")),
        "skin": _stream("mesh.vert", SKIN, a_joints=("joints", "u16x4"), a_weights=("weights", "unorm16x4")),
        "morph": _stream("mesh.vert", MORPH, a_morph=("first", "u32x2")),
        "instances": _stream("mesh.vert", INSTANCE, per_instance=True, a_instance=("draw", "u32x4")),
        "quads": _stream(
            "sprite.vert",
            QUAD,
            per_instance=True,
            **{name: (name, "f32x4") for name in ("corner", "across", "up", "rect")},
            tint=("color", "f32x4"),
        ),
    }


@cache
def particle_stream() -> dict[str, Any]:
    rows = np.dtype([(name, "<f4", 4) for name in ("to_x", "to_y", "to_z", "birth")])
    assert rows.itemsize == PARTICLE.itemsize
    return _stream("particle.vert", rows, per_instance=True, **{name: (name, "f32x4") for name in rows.names or ()})


def _stream(shader: str, rows: np.dtype, per_instance: bool = False, **read: tuple[str, str]) -> dict[str, Any]:
    """Each attribute starts at a field of a row, and has a format of the RHI's."""
    locations = attributes_of(piece(shader))
    offsets: dict[str, int] = {name: field[1] for name, field in (rows.fields or {}).items()}
    attributes = [[locations[name], format, offsets[start]] for name, (start, format) in read.items()]
    return {"stride": rows.itemsize, "attributes": attributes, "per_instance": per_instance}
