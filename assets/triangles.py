"""The shape of a model, from a reader chosen by suffix."""

import numpy as np

from .fault import Fault, empty, malformed
from .gltf.triangles import gltf_triangles
from .mesh import Triangles
from .obj.triangles import obj_triangles
from .reading import Reading
from .rules import NO_SHAPE


def _fbx_triangles(reading: Reading) -> Triangles:
    from .fbx.measure import fbx_triangles

    return fbx_triangles(reading)


_READERS = dict.fromkeys((".gltf", ".glb", ".vrm"), gltf_triangles) | {".obj": obj_triangles, ".fbx": _fbx_triangles}
_FURTHEST = 1e30  # Geometry multiplies several coordinates together, and that too must stay finite.
_HELP = "Give the placement a `size`, which then stands for its shape, or export the model as .glb with triangles."


def read_triangles(reading: Reading) -> Triangles:
    reader = _READERS.get(reading.file.path.suffix.lower())
    if reader is None:
        raise Fault(NO_SHAPE, "is not a glTF, OBJ or FBX model, so its shape cannot be read", _HELP)
    if reading.file.blob.length == 0:
        raise empty()
    with np.errstate(all="ignore"):  # Whatever overflows is refused below.
        triangles = reader(reading)
    if not len(triangles):
        raise Fault(NO_SHAPE, "draws no triangle, so it has no shape", _HELP)
    if not -_FURTHEST < triangles.min() <= triangles.max() < _FURTHEST:
        raise malformed("its vertices or transforms carry it beyond the range of numbers")
    triangles.flags.writeable = False
    return triangles
