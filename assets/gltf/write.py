"""An editable glTF as the bytes of a file and its side files."""

import base64
import json
import posixpath
import re
import struct
from contextlib import suppress
from urllib.parse import quote

from ..fault import Fault
from ..rules import TOO_LARGE, UNSUPPORTED
from .buffers import MESHOPT_EXTENSIONS, meshopt_of
from .codecs import decode_meshopt
from .container import BINARY_CHUNK, JSON_CHUNK, is_data_uri
from .document import DRACO
from .draco import compress, name_streams
from .editable import Gltf, image_kind
from .layout import lay_out, make_sparse
from .member import Member
from .references import Json, entries, extension_uses, is_known, leaves, primitives

_DATA_URI = "data:application/octet-stream;base64,"
_STRINGS_AND_INFINITY = re.compile(r'("(?:[^"\\]|\\.)*")|Infinity')


def written(gltf: Gltf, name: str) -> dict[str, bytes]:
    """The file called `name` and its side files, by path from its folder. It is JSON for `.gltf`, and otherwise GLB."""
    gltf = gltf.copy()
    _mend_new_textures(gltf)
    if _is_binary(name) and not gltf.is_binary:
        with suppress(Fault):  # A data URI may hold what a buffer view may not.
            gltf.embed(files=False)
    if gltf.draco:
        compress(gltf, gltf.draco, only_changed=True)
    name_streams(gltf)
    if gltf.has_sparse and not gltf.meshopt:
        make_sparse(gltf)
    gltf.drop_unused()
    if gltf.loose:
        lay_out(gltf, gltf.loose - {view for array, view in gltf.possible_references() if array == "bufferViews"})
        gltf.drop_unused()
    files = serialised(gltf, name)
    uris = [image.get("uri") for image in entries(gltf.json, "images")]
    uris += [leaf for use in extension_uses(gltf.json) for key, leaf in leaves(use.value) if key == "uri"]
    paths = (gltf.paths[uri] for uri in uris if uri in gltf.paths)
    return files | {path: gltf.files[path] for path in paths if path in gltf.files and path not in files}


def serialised(gltf: Gltf, name: str) -> dict[str, bytes]:
    """The file and its buffers, with every view as it is. It changes `gltf`."""
    stem, is_binary = posixpath.splitext(posixpath.basename(name))[0], _is_binary(name)
    if gltf.chunks and not is_binary:
        raise Fault(UNSUPPORTED, "has chunks of an unknown type, which only a GLB can hold", "Write it as .glb.")
    binary, files = b"", dict[str, bytes]()
    for buffer, data in _fill_buffers(gltf, merge=is_binary and not gltf.is_binary):
        uri = buffer.get("uri")
        if uri is None and is_binary:
            binary = data
        elif uri is not None and is_data_uri(uri):
            buffer["uri"] = _DATA_URI + base64.b64encode(data).decode()
        else:
            wanted = path = gltf.paths.get(uri or "", f"{stem}.bin")
            while path in files or path == name or (uri is None and path in gltf.paths.values()):
                path = "-1".join(posixpath.splitext(path))
            if uri is None or path != wanted:
                buffer["uri"] = quote(path)
            files[path] = data
    _declare_extensions(gltf)
    text = _text(gltf)
    return {name: _glb(text, binary, gltf.chunks) if is_binary else text} | files


def _is_binary(name: str) -> bool:
    return not name.lower().endswith(".gltf")


def _mend_new_textures(gltf: Gltf) -> None:
    kinds = {}
    for number, image in enumerate(entries(gltf.json, "images")):
        if image.get("uri") is None and gltf.is_new(image["bufferView"]):
            with suppress(Fault):
                kinds[number] = image_kind(gltf.image_bytes(number))
    gltf.mend_textures(kinds)


def _fill_buffers(gltf: Gltf, *, merge: bool) -> list[tuple[Json, bytes]]:
    """Lays each view into the buffer that it came from, or else into the first. Gives those that hold data."""
    root, old = gltf.json, entries(gltf.json, "buffers")
    views = [(view, meshopt_of(Member(view))) for view in entries(root, "bufferViews")]
    real = [number for number, buffer in enumerate(old) if buffer.get("uri") or not (number or _is_placeholder(buffer))]
    first = next((number for number in real if not meshopt_of(Member(old[number]))), -1)
    # Meshopt's views lie in a fallback buffer, which is empty unless the file served loaders that lack meshopt.
    filled = (view["buffer"] for view, meshopt in views if meshopt and view.get("buffer") in real and not merge)
    fallback = int(next(filled, len(old)))
    parts: dict[int, list[bytes]] = {}
    lengths: dict[int, int] = {}
    holders: list[tuple[Json, int]] = []
    offsets: dict[tuple[int, int, int, bytes], int] = {}

    def place(holder: Json, buffer: int, data: bytes, length: int) -> None:
        # Views that were the same bytes of the source stay so.
        key = buffer, holder.get("buffer", -1), holder.get("byteOffset", 0), data
        if key not in offsets or "buffer" not in holder or not data:
            offsets[key] = lengths.get(buffer, 0)
            lengths[buffer] = offsets[key] + length + -length % 4
            parts.setdefault(buffer, []).extend((data, bytes(-len(data) % 4)))
        holder |= {"byteOffset": offsets[key], "byteLength": length}
        holders.append((holder, buffer))

    for (view, meshopt), data in zip(views, gltf.views, strict=True):
        holder = meshopt.fields if meshopt else view
        place(holder, first if merge else int(holder.get("buffer", first)), data, len(data))
        if meshopt:
            length = int(view["byteLength"])
            place(view, fallback, decode_meshopt(data, meshopt)[:length] if fallback in real else b"", length)
    numbers = {buffer: number for number, buffer in enumerate(sorted(lengths))}
    for holder, buffer in holders:
        holder["buffer"] = numbers[buffer]
        if not holder["byteOffset"]:
            del holder["byteOffset"]
    buffers = {each: (old[each] if each in real else {}) | {"byteLength": lengths[each]} for each in numbers}
    if len(old) in buffers:
        buffers[len(old)]["extensions"] = {gltf.meshopt: {"fallback": True}}
    if merge and first in buffers:
        buffers[first].pop("uri", None)
    root["buffers"] = list(buffers.values())
    if not buffers:
        del root["buffers"]
    return [(buffer, b"".join(parts[each])) for each, buffer in buffers.items() if not _is_placeholder(buffer)]


def _is_placeholder(buffer: Json) -> bool:
    return buffer.get("uri") is None and meshopt_of(Member(buffer)) is not None


def _declare_extensions(gltf: Gltf) -> None:
    root = gltf.json
    present = dict.fromkeys(use.name for use in extension_uses(root))
    gone = {name for name in gltf.had if name not in present and is_known(name)}
    for key in ("extensionsUsed", "extensionsRequired"):
        if root.get(key):
            root[key] = [name for name in root[key] if type(name) is not str or name not in gone]
            if not root[key]:
                del root[key]
    # A codec is optional only where the file has plain data too.
    needed: set[str] = set(MESHOPT_EXTENSIONS) if any(map(_is_placeholder, entries(root, "buffers"))) else set()
    for primitive in primitives(root):
        if DRACO in (primitive.get("extensions") or ()) and not gltf.accessor(primitive["indices"]).view:
            needed.add(DRACO)
    for name in present:
        gltf.declare(name, required=name in needed)


def _text(gltf: Gltf) -> bytes:
    text = json.dumps(gltf.json, ensure_ascii=False, separators=(",", ":"))
    if "Infinity" in text:  # It was read from a number too large for a float.
        text = _STRINGS_AND_INFINITY.sub(lambda match: match[1] or "1e999", text)
    return text.encode(errors="surrogateescape" if gltf.has_legacy_text else "backslashreplace")


def _glb(text: bytes, binary: bytes, others: list[tuple[bytes, bytes]]) -> bytes:
    chunks = [(JSON_CHUNK, text + b" " * (-len(text) % 4))]
    if binary:
        chunks.append((BINARY_CHUNK, binary))
    chunks += others
    total = 12 + sum(8 + len(data) for _, data in chunks)
    if total >> 32:
        raise Fault(TOO_LARGE, "would be over 4 GB, which a GLB cannot hold", "Write it as .gltf.")
    parts = [struct.pack("<4sII", b"glTF", 2, total)]
    for kind, data in chunks:
        parts += struct.pack("<I4s", len(data), kind), data
    return b"".join(parts)
