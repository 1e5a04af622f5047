"""An STL file, binary or text, as a `Model`: a node for each solid."""

import re
from array import array
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ..geometry.transforms import Box, union
from .blob import Blob
from .columns import box_around, column
from .fault import malformed, printable, truncated
from .model import Draw, Material, Mesh, Model, Node, Submesh, deferred
from .obj.text import statements
from .reading import Reading

if TYPE_CHECKING:
    from .arrays import Vertices
    from .notes import Notes

_HEADER, _FACET = 84, 50  # Bytes. A facet is its normal, three corners and two spare bytes.
_FACETS_AT_ONCE = 20_000
_TRIANGLE_BYTES = 72  # Engines keep a position and a normal for each corner, and no indices.
_TEXT = re.compile(rb"(\xef\xbb\xbf)?\s*solid[^\0]*\Z", re.IGNORECASE)


class _Solid(NamedTuple):
    name: str
    line: int | None
    tri: int
    bounds: Box | None
    corners: "Callable[[], Iterator[array[float]]]"  # Gives x, y and z of each corner in turn.
    has_colors: Callable[[], bool]


def read_stl(reading: Reading) -> Model:
    file = reading.file
    is_text = _is_text(file.blob)
    solids = list(_text_solids(reading)) if is_text else [_binary_solid(file.blob)]
    material = Material(load=deferred("decoded.classic:plain_material"), is_default=True)
    nodes = []
    for solid in solids:
        if solid.tri:
            mesh = Mesh(solid.name, [Submesh(solid.tri, material, partial(_vertices, solid))], solid.bounds, file.name)
            nodes.append(Node(solid.name or file.path.stem, draws=[Draw(mesh)], line=solid.line))
    return reading.model(
        Node(file.path.name, children=nodes),
        data={reading.data_key(file.blob): _TRIANGLE_BYTES * sum(solid.tri for solid in solids)},
        nodes=nodes,
        held=file.blob.length // 2 if is_text else 0,
    )


def _is_text(blob: Blob) -> bool:
    """Many binary files also begin with `solid`. Their count of facets has a zero byte, or else fits their length."""
    head = blob.peek(0, 512)
    return bool(_TEXT.match(head)) and blob.length != _HEADER + _FACET * int.from_bytes(head[80:84], "little")


def _binary_solid(blob: Blob) -> _Solid:
    count = int.from_bytes(blob.read(0, _HEADER)[80:], "little")
    room = (blob.length - _HEADER) // _FACET
    if count > room:
        raise truncated(f"its header declares {count:,} triangles but there is room for {room:,}")
    count = count or room  # A program that writes to a pipe cannot go back to fill it in.
    boxes = []
    for corners in _binary_corners(blob, count):
        if (box := box_around(corners[0::3], corners[1::3], corners[2::3])) is None:
            raise malformed("a vertex holds NaN or infinity")
        boxes.append(box)
    return _Solid(
        "", None, count, union(boxes), partial(_binary_corners, blob, count), partial(_has_colors, blob, count)
    )


def _has_colors(blob: Blob, count: int) -> bool:
    """Some programs keep one in each facet's spare bytes. Others fill those with any one value."""
    return len(set(column(blob.read(_HEADER, count * _FACET), _FACET - 2, _FACET, "H"))) > 1


def _binary_corners(blob: Blob, count: int) -> "Iterator[array[float]]":
    for first in range(0, count, _FACETS_AT_ONCE):
        data = blob.read(_HEADER + first * _FACET, min(_FACETS_AT_ONCE, count - first) * _FACET)
        yield column(data, 12, _FACET, "f", width=9)


def _text_solids(reading: Reading) -> Iterator[_Solid]:
    name, start, corners, in_facet, is_whole = "", None, array("d"), 0, False
    has_colors = False
    for line, keyword, rest in statements(reading.files.source, reading.file.path):
        word = keyword.lower()
        if word == "end" and rest:  # Some programs write `end solid`.
            word += rest.split()[0].lower()
        if word == "color":
            has_colors = True
        else:
            is_whole = word == "endfacet"
        match word:
            case "vertex" if start:
                corners.extend(_point(rest, line))
                in_facet += 1
            case "endfacet" if start:
                if in_facet != 3:
                    raise malformed(f"a facet needs 3 vertices, not {in_facet:,}", line)
                in_facet = 0
            case "facet" | "outer" | "endloop" | "color" if start:
                pass
            case "solid" if not start:
                name, start, corners = rest.encode(errors="replace").decode(), line, array("d")
            case "endsolid" if start and not in_facet:
                yield _text_solid(name, start, corners, has_colors)
                start = None
            case _ if start or keyword.strip("\0\x1a"):  # Old programs pad the file, or mark its end.
                raise malformed(f"`{printable(keyword, 40)}` does not belong here", line)
    if start and not is_whole:
        raise truncated(f"the solid of line {start:,} ends with neither a whole facet nor `endsolid`")
    if start:
        yield _text_solid(name, start, corners, has_colors)


def _text_solid(name: str, line: int, corners: "array[float]", has_colors: bool) -> _Solid:
    box = box_around(corners[0::3], corners[1::3], corners[2::3]) if corners else None
    return _Solid(name, line, len(corners) // 9, box, [corners].__iter__, lambda: has_colors)


def _point(arguments: str, line: int) -> tuple[float, float, float]:
    try:
        x, y, z = map(float, arguments.split())
        if abs(x) + abs(y) + abs(z) < 1e150:
            return x, y, z
    except ValueError:
        pass
    raise malformed(f"a vertex needs three finite numbers, not `{printable(arguments, 60)}`", line)


def _vertices(solid: _Solid, notes: "Notes", shape_only: bool) -> "Vertices":
    """The stated normals are passed over: many programs write zeros there, and the order of the corners decides."""
    import numpy as np

    from .arrays import Vertices
    from .decoded.geometry import check_count, most_vertices

    check_count(3 * solid.tri, most_vertices(shape_only), "vertices")
    if notes.for_export and solid.has_colors():
        notes.ignored("colours for its facets", help="Export it as PLY, which has a standard way to hold them.")
    positions = np.concatenate([np.asarray(each) for each in solid.corners()]).reshape(-1, 3)
    return Vertices("", "triangles", np.arange(len(positions)), positions)
