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
from .container import BINARY_CHUNK, JSON_CHUNK, is_data_uri
from .document import DRACO
from .editable import Gltf, image_kind
from .layout import lay_out, restore_draco
from .member import Member
from .references import Json, entries, extension_uses, is_known, possible_references, primitives

_DATA = frozenset(("accessors", "bufferViews"))
_DATA_URI = "data:application/octet-stream;base64,"
_STRINGS_AND_INFINITY = re.compile(r'("(?:[^"\\]|\\.)*")|Infinity')


def written(gltf: Gltf, name: str) -> dict[str, bytes]:
    """The file called `name` and its side files, by path from its folder. It is JSON for `.gltf`, and otherwise GLB."""
    gltf = gltf.copy()
    _mend_new_textures(gltf)
    restore_draco(gltf)
    _drop_unused(gltf)
    files = serialised(gltf, name)
    for image in range(len(entries(gltf.json, "images"))):
        if (path := gltf.image_path(image)) is not None:
            files[path] = gltf.files[path]
    return files


def serialised(gltf: Gltf, name: str) -> dict[str, bytes]:
    """The file and its buffers, with every view as it is. It changes `gltf`."""
    stem, suffix = posixpath.splitext(posixpath.basename(name))
    is_binary = suffix.lower() != ".gltf"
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


def _mend_new_textures(gltf: Gltf) -> None:
    kinds = {}
    for number, image in enumerate(entries(gltf.json, "images")):
        if image.get("uri") is None and "buffer" not in gltf.json["bufferViews"][int(image["bufferView"])]:
            with suppress(Fault):
                kinds[number] = image_kind(gltf.image_bytes(number))
    gltf.mend_textures(kinds)


def _drop_unused(gltf: Gltf) -> None:
    """An array that an unknown extension may index keeps its numbering, though data that it cannot name is let go."""
    root, possible = gltf.json, possible_references(gltf.json)
    fixed = {array for array, _ in possible}
    gltf.spare += [root[array][number] for array, number in gltf.unused() if array in fixed - _DATA]
    accessors = {number for array, number in gltf.unused(keep_spare=True) if array == "accessors"}
    gapped = {root["accessors"][number].get("bufferView") for number in accessors}
    lay_out(
        gltf,
        {view for view in gapped | gltf.loose if view is not None and ("bufferViews", view) not in possible},
        accessors,
    )
    unused = gltf.unused(keep_spare=True)
    for array, number in unused:
        if array == "accessors" and array in fixed:
            root[array][number] = {"componentType": 5126, "count": 1, "type": "SCALAR"}
        elif array == "bufferViews" and array in fixed:
            root[array][number], gltf.views[number] = {"byteLength": 1}, b"\0"
    gltf.drop({entry for entry in unused if entry[0] not in fixed})


def _fill_buffers(gltf: Gltf, *, merge: bool) -> list[tuple[Json, bytes]]:
    """Lays each view into the buffer that it came from, or else into the first. Gives those that hold data."""
    root = gltf.json
    old = entries(root, "buffers")
    real = [
        number
        for number, buffer in enumerate(old)
        if buffer.get("uri") is not None or (number == 0 and not meshopt_of(Member(buffer)))
    ]
    first = real[0] if real else -1
    parts: dict[int, list[bytes]] = {}
    lengths: dict[int, int] = {}
    holders: list[tuple[Json, int]] = []
    fallback = len(old)
    known: dict[tuple[int, int, bytes], int] = {}
    for view, data in zip(entries(root, "bufferViews"), gltf.views, strict=True):
        meshopt = meshopt_of(Member(view))
        holder = meshopt.fields if meshopt else view
        buffer = first if merge else int(holder.get("buffer", first))
        # Views that were the same bytes of the source stay so.
        place = buffer, holder.get("byteOffset", 0), data
        if "buffer" not in holder or place not in known:
            known[place] = lengths.get(buffer, 0)
            parts.setdefault(buffer, []).append(data + bytes(-len(data) % 4))
            lengths[buffer] = known[place] + len(parts[buffer][-1])
        holder |= {"byteOffset": known[place], "byteLength": len(data)}
        holders.append((holder, buffer))
        if meshopt:
            view["byteOffset"] = lengths.get(fallback, 0)
            lengths[fallback] = view["byteOffset"] + view["byteLength"] + -view["byteLength"] % 4
            holders.append((view, fallback))
    numbers = {buffer: number for number, buffer in enumerate(sorted(lengths))}
    for holder, buffer in holders:
        holder["buffer"] = numbers[buffer]
        if not holder["byteOffset"]:
            del holder["byteOffset"]
    root["buffers"] = [(old[each] if each in real else {}) | {"byteLength": lengths[each]} for each in numbers]
    if fallback in numbers:
        root["buffers"][-1]["extensions"] = {gltf.meshopt: {"fallback": True}}
    if merge and parts:
        root["buffers"][0].pop("uri", None)
    filled = [(root["buffers"][numbers[buffer]], b"".join(parts[buffer])) for buffer in sorted(parts)]
    if not numbers:
        del root["buffers"]
    return filled


def _declare_extensions(gltf: Gltf) -> None:
    root = gltf.json
    present = dict.fromkeys(use.name for use in extension_uses(root))
    for key in ("extensionsUsed", "extensionsRequired"):
        if root.get(key):
            root[key] = [name for name in root[key] if type(name) is not str or name in present or not is_known(name)]
            if not root[key]:
                del root[key]
    has_no_fallback = any(
        DRACO in (each.get("extensions") or ()) and "bufferView" not in root["accessors"][int(each["indices"])]
        for each in primitives(root)
    )
    for name in present:
        gltf.declare(name, required=name in MESHOPT_EXTENSIONS or (name == DRACO and has_no_fallback))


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
