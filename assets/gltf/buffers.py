"""Buffers, views and accessors, each checked to lie inside the one before. No data is read here."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..blob import Blob
from ..fault import printable, truncated
from ..reading import Reading
from .container import resolve_uri
from .member import Member

MESHOPT_EXTENSIONS = ("EXT_meshopt_compression", "KHR_meshopt_compression")

# The `struct` code of each componentType, and its bytes.
_COMPONENTS = {5120: ("b", 1), 5121: ("B", 1), 5122: ("h", 2), 5123: ("H", 2), 5125: ("I", 4), 5126: ("f", 4)}
_INDEX_COMPONENTS = {number: _COMPONENTS[number] for number in (5121, 5123, 5125)}
# Columns and rows.
_SHAPES = {"SCALAR": (1, 1), "VEC2": (1, 2), "VEC3": (1, 3), "VEC4": (1, 4)} | {f"MAT{n}": (n, n) for n in (2, 3, 4)}
# By componentType and type: the `struct` code, the components of an element, and its bytes. Matrix columns are aligned.
_ELEMENTS = {
    (number, shape): (code, columns * rows, rows * size if columns == 1 else columns * ((rows * size + 3) & ~3))
    for number, (code, size) in _COMPONENTS.items()
    for shape, (columns, rows) in _SHAPES.items()
}


class Buffer(NamedTuple):
    length: int
    blob: Blob | None  # None for a meshopt fallback, which only reserves room for decoded data.


@dataclass(eq=False, slots=True, repr=False)
class View:
    data: Blob  # The buffer; or the compressed bytes, if `meshopt` is set.
    offset: int
    length: int  # Decoded.
    stride: int  # 0 if elements are packed.
    meshopt: Member | None = None

    @property
    def blob(self) -> Blob:
        """As stored."""
        return self.data if self.meshopt else self.data.part(self.offset, self.length)


class Run(NamedTuple):
    """Elements at regular steps in a view."""

    view: View
    offset: int
    stride: int
    length: int
    code: str
    width: int  # Components per element.

    @property
    def address(self) -> Hashable:
        """Equal for the same bytes read the same way, even through different views or models."""
        data = self.view.data
        if self.view.meshopt:
            return data.address, self.offset, self.stride, self.length, self.code, self.width
        return data.origin, data.start + self.view.offset + self.offset, self.stride, self.length, self.code, self.width


@dataclass(eq=False, slots=True, repr=False)
class Accessor:
    root: Member
    number: int
    fields: dict[str, Any]
    key: Hashable  # As `Run.address`.
    length: int  # Elements.
    code: str
    width: int
    decoded_bytes: int
    view: View | None  # None if the elements are zeros, or are in a Draco stream.
    offset: int = 0
    stride: int = 0
    sparse: tuple[Run, Run] | None = None  # Which elements to replace, and with what.
    draco: tuple[View, int | None] | None = None  # Its stream, and its attribute's id there; None for the indices.

    @property
    def member(self) -> Member:
        return Member(self.fields, self.root, "accessors", self.number)

    @property
    def dense(self) -> Run | None:
        return self.view and Run(self.view, self.offset, self.stride, self.length, self.code, self.width)


def read_views(reading: Reading, root: Member, binary: Blob | None) -> list[View]:
    """Most of a file is views and accessors. Plain ones pass one quick test, and any other gets the full treatment."""
    members = root.children("buffers")
    buffers = [_buffer(reading, member, binary if member is members[0] else None) for member in members]
    views = []
    for fields in root.array("bufferViews"):
        if type(fields) is dict and "extensions" not in fields:
            index, length = fields.get("buffer", -1), fields.get("byteLength", -1)
            offset, stride = fields.get("byteOffset", 0), fields.get("byteStride", 0)
            is_whole = type(index) is int and type(length) is int and type(offset) is int and type(stride) is int
            if is_whole and 0 <= index < len(buffers) and 0 <= stride < 256:
                room, data = buffers[index]
                if data and 0 <= offset <= offset + length <= room:
                    views.append(View(data, offset, length, stride))
                    continue
        views.append(_view(root.element("bufferViews", len(views)), buffers))
    return views


def read_accessors(root: Member, views: list[View], origin: str) -> list[Accessor]:
    accessors = []
    for number, fields in enumerate(root.array("accessors")):
        if type(fields) is dict and "sparse" not in fields:
            index, count, offset = fields.get("bufferView", -1), fields.get("count", 0), fields.get("byteOffset", 0)
            component, shape = fields.get("componentType", 0), fields.get("type")
            is_whole = type(index) is int and type(count) is int and type(offset) is int and type(component) is int
            kind = _ELEMENTS.get((component, shape)) if is_whole and type(shape) is str else None
            if kind and 0 <= index < len(views):
                (code, width, element), view = kind, views[index]
                stride, data = view.stride or element, view.data
                fits = count > 0 and 0 <= offset <= view.length - stride * (count - 1) - element
                if fits and stride >= element and not view.meshopt:
                    key = data.origin, data.start + view.offset + offset, stride, count, code, width
                    size = count * element
                    accessors.append(
                        Accessor(root, number, fields, key, count, code, width, size, view, offset, stride)
                    )
                    continue
        accessors.append(read_accessor(root, number, views, origin))
    return accessors


def meshopt_of(member: Member) -> Member | None:
    if "extensions" not in member.fields:
        return None
    return member.extension(MESHOPT_EXTENSIONS[0]) or member.extension(MESHOPT_EXTENSIONS[1])


def _buffer(reading: Reading, member: Member, binary: Blob | None) -> Buffer:
    length = member.integer("byteLength")
    uri = member.text("uri")
    if uri is not None:
        blob, name = resolve_uri(reading, member, uri)
    elif binary is None or meshopt_of(member):
        return Buffer(length, None)
    else:
        blob, name = binary, None
    if blob.length < length:
        fault = truncated(f"{member.pointer('byteLength')} declares {length:,} bytes but there are {blob.length:,}")
        raise fault.through(f"names {printable(name)}") if name else fault
    return Buffer(length, blob)


def _view(member: Member, buffers: list[Buffer]) -> View:
    data, offset, length = _slice(member, buffers)
    meshopt = meshopt_of(member)
    if meshopt:
        data, start, stored = _slice(meshopt, buffers)
        data = data and data.part(start, stored)
        decoded = meshopt.integer("count") * meshopt.integer("byteStride")
        if decoded < length:
            raise meshopt.fault(f"it decodes to {decoded:,} bytes but its view has {length:,}", "count")
    if data is None:
        raise (meshopt or member).fault("that buffer has no `uri` and is not a GLB's binary chunk", "buffer")
    return View(data, offset, length, member.integer("byteStride", 0), meshopt)


def _slice(member: Member, buffers: list[Buffer]) -> tuple[Blob | None, int, int]:
    buffer = member.item("buffer", buffers, "buffers")
    offset, length = member.integer("byteOffset", 0), member.integer("byteLength")
    if offset + length > buffer.length:
        raise member.fault(f"it reaches byte {offset + length:,} but its buffer has {buffer.length:,}", "byteLength")
    return buffer.blob, offset, length


def read_accessor(root: Member, number: int, views: Sequence[View], origin: str) -> Accessor:
    member = root.element("accessors", number)
    member.choice("componentType", _COMPONENTS)
    member.choice("type", _SHAPES)
    code, width, element = _ELEMENTS[member.fields["componentType"], member.fields["type"]]
    count = member.integer("count")
    accessor = Accessor(root, number, member.fields, (origin, number), count, code, width, count * element, None)
    dense = _run(member, member, views, code, width, element) if "bufferView" in member else None
    if dense:
        accessor.key, accessor.view, accessor.offset, accessor.stride = dense.address, *dense[:3]
    if patch := member.child("sparse"):
        if patch.integer("count") > count:
            raise patch.fault(f"it replaces more elements than the {count:,} that the accessor has", "count")
        indices = patch.required_child("indices")
        index_code, index_size = indices.choice("componentType", _INDEX_COMPONENTS)
        places = _run(indices, patch, views, index_code, 1, index_size)
        values = _run(patch.required_child("values"), patch, views, code, width, element)
        accessor.key = dense and dense.address, count, places.address, values.address
        accessor.sparse = places, values
    return accessor


def _run(member: Member, counted: Member, views: Sequence[View], code: str, width: int, element: int) -> Run:
    view = member.item("bufferView", views, "buffer views")
    offset, count = member.integer("byteOffset", 0), counted.integer("count")
    stride = view.stride or element
    if stride < element:
        raise member.fault(f"its elements take {element} bytes but the view's stride is {stride}", "bufferView")
    end = offset + stride * (count - 1) + element
    if count and end > view.length:
        raise counted.fault(
            f"a count of {count:,} needs {end:,} bytes but its buffer view has {view.length:,}", "count"
        )
    return Run(view, offset, stride, count, code, width)
