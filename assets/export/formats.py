"""The formats that an editable glTF can be written in, by suffix."""

import posixpath

from ..fault import Fault, printable
from ..gltf.buffers import meshopt_of
from ..gltf.editable import Gltf
from ..gltf.member import Member
from ..gltf.references import entries
from ..gltf.write import written
from ..rules import UNSUPPORTED
from .obj import obj_files
from .ply import ply_files
from .stl import stl_files

_WRITERS = {".glb": written, ".gltf": written, ".vrm": written, ".obj": obj_files, ".ply": ply_files, ".stl": stl_files}


def can_write(suffix: str) -> bool:
    return suffix.lower() in _WRITERS


def holds_extensions(suffix: str) -> bool:
    """Whether it is a form of glTF. The others take only PNG and JPEG images, and gain nothing from its encodings."""
    return _WRITERS.get(suffix.lower()) is written


def exported(gltf: Gltf, name: str) -> dict[str, bytes]:
    """The file called `name` and its side files, by path from its folder. Raises `Fault` if they cannot hold it."""
    suffix = posixpath.splitext(name)[1].lower()
    if not can_write(suffix):
        raise Fault(UNSUPPORTED, f"cannot be written as `{suffix}`", "Write it as .glb.")
    return _WRITERS[suffix](gltf, name)


def standalone(gltf: Gltf, *, is_binary: bool) -> bytes:
    """One GLB, or one glTF whose data is in a URI, with no side files."""
    gltf = gltf.copy()
    gltf.embed()
    if not is_binary:
        gltf.json["buffers"] = entries(gltf.json, "buffers") or [{}]
        for buffer in (each for each in gltf.json["buffers"] if not meshopt_of(Member(each))):
            buffer["uri"] = "data:"
    name = "model.glb" if is_binary else "model.gltf"
    files = written(gltf, name)
    if others := sorted(files.keys() - {name}):
        predicate = f"names {printable(others[0])} in an extension, which one file cannot hold"
        raise Fault(UNSUPPORTED, predicate, "Export it as .glb from the program that made it.")
    return files[name]
