"""Buffers, views and accessors, each checked to lie inside the one before. No data is read here."""

from collections.abc import Hashable
from typing import NamedTuple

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


class Buffer(NamedTuple):
    length: int
    blob: Blob | None  # None for a meshopt fallback, which only reserves room for decoded data.


class View(NamedTuple):
    blob: Blob  # As stored, so compressed if `meshopt` is set.
    length: int  # Decoded.
    stride: int  # 0 if elements are packed.
    meshopt: Member | None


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
        blob = self.view.blob
        place = (blob.address, self.offset) if self.view.meshopt else (blob.origin, blob.start + self.offset)
        return place, self.stride, self.length, self.code, self.width


class Accessor(NamedTuple):
    member: Member
    key: Hashable
    length: int  # Elements.
    code: str
    width: int
    decoded_bytes: int
    dense: Run | None  # None if the elements are zeros, or are in a Draco stream.
    sparse: tuple[Run, Run] | None  # Which elements to replace, and with what.
    draco: tuple[View, int | None] | None = None  # Its stream, and its attribute's id there; None for the indices.


def read_views(reading: Reading, root: Member, binary: Blob | None) -> list[View]:
    members = root.children("buffers")
    buffers = [_buffer(reading, member, binary if member is members[0] else None) for member in members]
    return [_view(member, buffers) for member in root.children("bufferViews")]


def read_accessors(root: Member, views: list[View], origin: str) -> list[Accessor]:
    return [_accessor(member, views, (origin, number)) for number, member in enumerate(root.children("accessors"))]


def _meshopt(member: Member) -> Member | None:
    if "extensions" not in member.fields:
        return None
    return member.extension(MESHOPT_EXTENSIONS[0]) or member.extension(MESHOPT_EXTENSIONS[1])


def _buffer(reading: Reading, member: Member, binary: Blob | None) -> Buffer:
    length = member.integer("byteLength")
    uri = member.text("uri")
    if uri is not None:
        blob, name = resolve_uri(reading, member, uri)
    elif binary is None or _meshopt(member):
        return Buffer(length, None)
    else:
        blob, name = binary, None
    if blob.length < length:
        fault = truncated(f"{member.pointer('byteLength')} declares {length:,} bytes but there are {blob.length:,}")
        raise fault.through(f"names {printable(name)}") if name else fault
    return Buffer(length, blob)


def _view(member: Member, buffers: list[Buffer]) -> View:
    blob, length = _slice(member, buffers)
    meshopt = _meshopt(member)
    if meshopt:
        blob, _ = _slice(meshopt, buffers)
        decoded = meshopt.integer("count") * meshopt.integer("byteStride")
        if decoded < length:
            raise meshopt.fault(f"it decodes to {decoded:,} bytes but its view has {length:,}", "count")
    if blob is None:
        raise (meshopt or member).fault("that buffer has no `uri` and is not a GLB's binary chunk", "buffer")
    return View(blob, length, member.integer("byteStride", 0), meshopt)


def _slice(member: Member, buffers: list[Buffer]) -> tuple[Blob | None, int]:
    buffer = member.item("buffer", buffers, "buffers")
    offset, length = member.integer("byteOffset", 0), member.integer("byteLength")
    if offset + length > buffer.length:
        raise member.fault(f"it reaches byte {offset + length:,} but its buffer has {buffer.length:,}", "byteLength")
    return buffer.blob and buffer.blob.part(offset, length), length


def _accessor(member: Member, views: list[View], own_key: Hashable) -> Accessor:
    code, size = member.choice("componentType", _COMPONENTS)
    columns, rows = member.choice("type", _SHAPES)
    count = member.integer("count")
    width = columns * rows
    element = rows * size if columns == 1 else columns * ((rows * size + 3) & ~3)  # Matrix columns are aligned.

    dense = _run(member, member, views, code, width, element) if "bufferView" in member else None
    key = dense.address if dense else own_key
    sparse = None
    if patch := member.child("sparse"):
        if patch.integer("count") > count:
            raise patch.fault(f"it replaces more elements than the {count:,} that the accessor has", "count")
        indices = patch.required_child("indices")
        index_code, index_size = indices.choice("componentType", _INDEX_COMPONENTS)
        sparse = (
            _run(indices, patch, views, index_code, 1, index_size),
            _run(patch.required_child("values"), patch, views, code, width, element),
        )
        key = (dense and dense.address, count, sparse[0].address, sparse[1].address)
    return Accessor(member, key, count, code, width, count * element, dense, sparse)


def _run(member: Member, counted: Member, views: list[View], code: str, width: int, element: int) -> Run:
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
