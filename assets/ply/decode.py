"""The `load` functions of a PLY model."""

from dataclasses import replace

import numpy as np

from ..arrays import Array, Material, Mode, TextureUse, Vertices
from ..decoded.classic import plain_material
from ..decoded.geometry import check_count, distinct, linear, most_vertices
from ..decoded.polygons import split
from ..fault import printable
from ..image import Texture
from ..notes import Notes
from ..pictures import Pictures
from .contents import COLORS, ENDS, NORMALS, POSITION, UVS, Contents, corner_list, first_of
from .elements import Element

_WHITE = (1.0, 1.0, 1.0, 1.0)


class _Tables:
    def __init__(self, contents: Contents, shape_only: bool) -> None:
        check_count(contents.vertex.rows, most_vertices(shape_only), "vertices")
        if contents.rows is None:
            contents = Contents(contents.source, contents.file, contents.header, keeps_rows=True)
        self._rows = contents.rows or []
        self.vertex = contents.vertex
        self.positions = self.numbers(self.vertex, POSITION)

    def values(self, element: Element, name: str) -> Array:
        return np.concatenate([rows.values[name] for owner, rows in self._rows if owner is element])

    def lengths(self, element: Element, name: str) -> Array:
        return np.concatenate([rows.lengths[name] for owner, rows in self._rows if owner is element]).astype(np.intp)

    def numbers(self, element: Element, names: tuple[str, ...]) -> Array:
        return np.stack([self.values(element, name) for name in names], axis=1).astype(np.float64)

    def colors(self, element: Element) -> Array | None:
        """They are sRGB: whole numbers over the range of their type, or floats up to 1."""
        if not (names := first_of(element, COLORS)):
            return None
        colors = self.numbers(element, names)
        code = element.properties[names[0]].code
        if code in "hH" and colors.max() > 255:
            return linear(colors / 65535)
        return linear(colors / 255 if code not in "fd" or colors.max() >= 2 else colors)

    def vertices(self, mode: Mode, indices: Array, shape_only: bool) -> Vertices:
        if shape_only:
            return Vertices("", mode, indices, self.positions)
        normals, uvs = first_of(self.vertex, NORMALS), first_of(self.vertex, UVS)
        directions = self.numbers(self.vertex, normals) if normals else None
        return Vertices(
            "",
            mode,
            indices,
            self.positions,
            directions if directions is not None and directions.any() else None,
            [_downward(self.numbers(self.vertex, uvs))] if uvs else [],
            self.colors(self.vertex),
        )


def faces(contents: Contents, texture: int, notes: Notes, shape_only: bool) -> Vertices:
    tables, face = _tables(contents, notes, shape_only), contents.face
    strips = _strips(tables, contents.strips) if contents.strips.rows and texture == 0 else np.zeros(0, np.intp)
    if not face.rows:
        return _with_uvs(contents, tables.vertices("triangles", strips, shape_only))
    indices, sizes = tables.values(face, corner_list(face)).astype(np.intp), tables.lengths(face, corner_list(face))
    chosen, starts = sizes >= 3, np.cumsum(sizes) - sizes
    if contents.has_several_textures:
        numbers = tables.values(face, "texnumber")
        chosen &= np.where(np.isin(numbers, range(len(contents.header.textures))), numbers, 0) == texture
    lists = [np.zeros(0, np.intp)]
    for size in np.unique(sizes[chosen]):
        polygons = starts[chosen & (sizes == size), None] + np.arange(size)
        lists.append(polygons.ravel()[split(tables.positions[indices[polygons]])] if size > 3 else polygons)
    corners = np.concatenate([each.ravel() for each in lists])
    vertices = tables.vertices("triangles", np.concatenate([indices[corners], strips]), shape_only)
    if shape_only or len(strips):
        return _with_uvs(contents, vertices)
    return _with_uvs(contents, _by_corner(contents, tables, vertices, corners, sizes))


def edges(contents: Contents, notes: Notes, shape_only: bool) -> Vertices:
    tables = _tables(contents, notes, shape_only)
    return tables.vertices("lines", tables.numbers(contents.elements["edge"], ENDS).astype(np.intp).ravel(), shape_only)


def points(contents: Contents, notes: Notes, shape_only: bool) -> Vertices:
    tables = _tables(contents, notes, shape_only)
    return tables.vertices("points", np.flatnonzero(np.isfinite(tables.positions).all(axis=1)), shape_only)


def material(contents: Contents, texture: Texture | None, notes: Notes, pictures: Pictures) -> Material:
    plain = plain_material(notes, pictures)
    if picture := texture and pictures.get(texture.blob):
        return replace(plain, color=_WHITE, color_texture=TextureUse(picture))
    if first_of(contents.vertex, COLORS) or first_of(contents.face, COLORS):
        # Points with no normals cannot be lit.
        return replace(plain, color=_WHITE, unlit=contents.is_cloud and not first_of(contents.vertex, NORMALS))
    return plain


def _tables(contents: Contents, notes: Notes, shape_only: bool) -> _Tables:
    if contents not in notes.scratch:
        if notes.for_export and (unread := _unread(contents)):
            notes.ignored(f"the property `{printable(unread[0], 40)}`", help="Export it without that property.")
        notes.scratch[contents] = _Tables(contents, shape_only)
    return notes.scratch[contents]


def _unread(contents: Contents) -> list[str]:
    vertex, face = contents.vertex, contents.face
    read = {
        "vertex": (*POSITION, *first_of(vertex, NORMALS), *first_of(vertex, UVS), *first_of(vertex, COLORS)),
        "face": ("vertex_indices", "vertex_index", "texcoord", "texnumber", *first_of(face, COLORS)),
        "tristrips": ("vertex_indices", "vertex_index"),
        "edge": ENDS,
    }
    filled = (each for each in contents.elements.values() if each.rows)
    return [name for each in filled for name in each.properties if name not in read.get(each.name, ())]


def _strips(tables: _Tables, element: Element) -> Array:
    """As a list of triangles. Every other one is turned, so that all face the same way."""
    name = corner_list(element)
    indices = np.insert(tables.values(element, name).astype(np.intp), np.cumsum(tables.lengths(element, name)), -1)
    places = np.arange(len(indices))
    odd = (places - np.maximum.accumulate(np.where(indices < 0, places, -1)) - 1)[:-2] % 2
    triangles = indices[np.stack([places[:-2], places[:-2] + 1 + odd, places[:-2] + 2 - odd], axis=1)]
    return triangles[(triangles >= 0).all(axis=1)].ravel()


def _by_corner(contents: Contents, tables: _Tables, vertices: Vertices, corners: Array, sizes: Array) -> Vertices:
    """With the UVs and colours that faces state, which the faces around a vertex need not agree on."""
    face = contents.face
    owners = np.repeat(np.arange(len(sizes)), sizes)
    uvs = colors = None
    if contents.has_corner_uvs:
        lengths, uvs = tables.lengths(face, "texcoord"), np.zeros((len(owners), 2))
        is_mapped = lengths == 2 * sizes
        uvs[is_mapped[owners]] = tables.values(face, "texcoord")[np.repeat(is_mapped, lengths)].reshape(-1, 2)
        uvs = _downward(uvs[corners])
    if vertices.colors is None and (face_colors := tables.colors(face)) is not None:
        colors = face_colors[owners[corners]]
    if uvs is None and colors is None:
        return vertices
    firsts, indices = distinct(vertices.indices, *(each for each in (uvs, colors) if each is not None))
    rows = vertices.indices[firsts]
    if colors is None and vertices.colors is not None:
        colors = vertices.colors[vertices.indices]
    return vertices._replace(
        indices=indices,
        positions=vertices.positions[rows],
        normals=None if vertices.normals is None else vertices.normals[rows],
        uvs=[each[rows] for each in vertices.uvs] if uvs is None else [uvs[firsts]],
        colors=None if colors is None else colors[firsts],
    )


def _with_uvs(contents: Contents, vertices: Vertices) -> Vertices:
    """A texture needs some, even if the file has none."""
    if contents.header.textures and not vertices.uvs:
        return vertices._replace(uvs=[np.zeros((len(vertices.positions), 2))])
    return vertices


def _downward(uvs: Array) -> Array:
    return uvs * (1, -1) + (0, 1)
