"""An OBJ file as a `Model`: a node for each object or group, with a submesh for each of its materials."""

import re

from ..fault import printable
from ..model import Draw, Material, Mesh, Model, Node, Submesh, deferred
from ..reading import Reading
from ..rules import UNKNOWN_MATERIAL
from .contents import Contents
from .materials import Definition, read_libraries

MAX_KEPT_BYTES = 16 << 20  # A longer file is measured without keeping its vertices, and is read again for those.

_CHUNK = 1 << 20
_QUAD = re.compile(rb"\nf(?: [-0-9/]++){4}")
_NO_MATERIAL = ("", "(null)", "None")  # How exporters say that a face has none.


def read_obj(reading: Reading) -> Model:
    file, source = reading.file, reading.files.source
    keeps_vertices = file.blob.length <= MAX_KEPT_BYTES or reading.library.wants_vertices
    contents = Contents(source, file.path, keeps_vertices=keeps_vertices)
    materials = _materials(reading, contents)
    groups: dict[tuple[str, str], list[Submesh]] = {}
    lines: dict[tuple[str, str], int] = {}
    for key, run in contents.runs.items():
        material = materials[key[2]]
        load = deferred("obj.decode:vertices", source, file.path, contents, key, material.source)
        groups.setdefault(key[:2], []).append(Submesh(run.tri, material, load))
        lines.setdefault(key[:2], run.line)
    nodes = []
    for names, submeshes in groups.items():
        name = _text(" ".join(filter(None, dict.fromkeys(names))))
        draw = Draw(Mesh(name, submeshes, contents.bounds, file.name))  # The box is the whole file's.
        nodes.append(Node(name, draws=(draw,), line=lines[names], source=_text(names[1])))
    return reading.model(
        Node(file.path.name, children=nodes),
        data={reading.data_key(file.blob): contents.bytes},
        nodes=nodes,
        bounds=contents.bounds,
        source=list(contents.libraries),  # As its `mtllib` statements have them.
        held=3 * file.blob.length if contents.keeps_vertices else 1000 * len(contents.runs),
    )


def least_triangles(reading: Reading) -> int:
    """A lower bound, which is much quicker than reading. Each face is a triangle, and a quad is two."""
    blob, count = reading.file.blob, 0
    for start in range(0, blob.length, _CHUNK):
        chunk = blob.peek(start, _CHUNK)
        count += chunk.count(b"\nf ") + (len(_QUAD.findall(chunk)) if _QUAD.search(chunk, 0, _CHUNK // 16) else 0)
    return count


def _materials(reading: Reading, contents: Contents) -> dict[str, Material]:
    defined: dict[str, Definition] = {}
    for written, line in contents.libraries.items():
        defined = read_libraries(reading, written, line) | defined
    is_explained = reading.has_gaps  # By a library that is missing.
    materials = {}
    for name, line in contents.materials.items():
        is_default = name not in defined and name in _NO_MATERIAL
        if name not in defined and not is_default and not is_explained:
            predicate = f"uses the material `{printable(name)}`, which no `mtllib` defines"
            reading.warn(UNKNOWN_MATERIAL, predicate, "Export the model again with its .mtl file.", line)
        definition = defined.get(name, Definition([], {}))
        textures = [texture for each in definition.maps if (texture := reading.texture(each.file.blob, each.file.name))]
        load = deferred("obj.decode:material", _text(name), definition)
        materials[name] = Material(_text(name), textures, load, is_default=is_default, source=definition)
    return materials


def _text(name: str) -> str:
    """A name that is not UTF-8 is in some code page, and which one is not known."""
    return name.encode(errors="surrogateescape").decode(errors="replace")
