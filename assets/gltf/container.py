"""The outside of a glTF file: GLB chunks, the JSON text, and the data that URIs name."""

import binascii
import json
import re
import struct
from urllib.parse import unquote, unquote_to_bytes

from ...project.source import encoding_name
from ...report.words import byte_size
from ..blob import Blob, memory_blob
from ..fault import Fault, malformed, printable, truncated
from ..reading import Reading
from ..rules import EXTERNAL_URI, MALFORMED, TOO_LARGE, TRUNCATED, UNSUPPORTED
from .member import Member

MAX_JSON_BYTES = 256 << 20

JSON_CHUNK, BINARY_CHUNK = b"JSON", b"BIN\0"
_MAX_CHUNKS = 1024
_READ_AT_ONCE = 1 << 16
_decode_json = json.JSONDecoder(strict=False).decode
_ABSOLUTE_PATH = r"(?i)[a-z]:[\\/]|file:|/(?!/)|\\"
_PLAIN_NAME = re.compile(r"[^%+?#]*")
_NETWORK_ADDRESS = r"(?i)([a-z][a-z0-9+.-]*:)?//|(blob|https?|ftp|ipfs|urn):"


def open_container(blob: Blob, errors: str = "replace") -> tuple[Member, Blob | None, int]:
    """The JSON, a GLB's binary chunk, and the JSON's length. The first bytes tell the kind, not the suffix."""
    head = blob.peek(0, 20)
    text, binary = _split_glb(blob, head) if b"glTF".startswith(head[:4]) else (blob, None)
    root = Member(_parse(text, errors, has_lines=text is blob))
    version = root.required_child("asset").fields.get("version")
    if version is None or isinstance(version, dict | list):
        raise root.expected("a version", version, "asset", "version")
    if str(version).partition(".")[0] != "2":
        raise _wrong_version(printable(str(version), 20))
    return root, binary, text.length


def other_chunks(blob: Blob) -> list[tuple[bytes, bytes]]:
    """The type and data of each chunk of a GLB besides its JSON and its binary chunk."""
    if blob.peek(0, 4) != b"glTF":
        return []
    (total,) = struct.unpack("<I", blob.read(8, 4))
    chunks, awaited, offset = [], {JSON_CHUNK, BINARY_CHUNK}, 12
    while offset + 8 <= total:
        length, kind = struct.unpack("<I4s", blob.read(offset, 8))
        if kind in awaited:
            awaited.remove(kind)
        elif length or any(kind):  # Zeros are padding.
            chunks.append((kind, blob.read(offset + 8, length)))
        offset += 8 + length
    return chunks


def is_data_uri(uri: str) -> bool:
    return uri[:5].lower() == "data:"


def is_relative_uri(uri: str) -> bool:
    return not (re.match(_ABSOLUTE_PATH, uri) or re.match(_NETWORK_ADDRESS, uri))


def resolve_uri(reading: Reading, owner: Member, uri: str) -> tuple[Blob, str | None]:
    """The bytes behind the URI of a buffer or image, and the name of their file if they have one."""
    if is_data_uri(uri):
        return memory_blob(f"{reading.file.blob.origin}\0{owner.pointer()}", decode_data_uri(owner, uri)), None
    if not uri:
        raise owner.fault("the URI is empty", "uri")
    help = "Put the file beside the model and name it by a relative path, or export a single .glb."
    is_suspect = ":" in uri or uri[0] in "/\\"
    if is_suspect and re.match(_ABSOLUTE_PATH, uri):
        name = printable(re.split(r"[\\/]", uri)[-1])
        raise Fault(EXTERNAL_URI, f"names {name} by an absolute path at {owner.pointer('uri')}", help)
    if is_suspect and re.match(_NETWORK_ADDRESS, uri):
        place = owner.pointer("uri")
        raise Fault(EXTERNAL_URI, f"names {printable(uri)} at {place}, and the network is never used", help)
    try:
        file = reading.side_file(reading.folder, spellings_of(uri))
    except Fault as fault:
        fault.predicate += f" (at {owner.pointer('uri')})"
        raise
    return file.blob, file.name


def spellings_of(uri: str) -> list[str]:
    """As the specification reads it, then as careless exporters meant it."""
    if _PLAIN_NAME.fullmatch(uri):
        return [uri]
    without_query = uri.partition("?")[0].partition("#")[0]
    spellings = (unquote(uri), uri, unquote(uri.replace("+", " ")), unquote(without_query))
    return list(dict.fromkeys(spellings))


def decode_data_uri(owner: Member, uri: str) -> bytes:
    header, comma, payload = uri.partition(",")
    if not comma:
        raise owner.fault("the data URI has no comma", "uri")
    try:
        if not header.lower().endswith(";base64"):
            return unquote_to_bytes(payload)
        return binascii.a2b_base64((unquote(payload) if "%" in payload else payload) + "==")  # Padding is often lost.
    except ValueError as error:
        raise owner.fault("the data URI is not validly encoded", "uri") from error


def _split_glb(blob: Blob, head: bytes) -> tuple[Blob, Blob | None]:
    version, total = struct.unpack_from("<4xII", head if len(head) >= 12 else blob.read(0, 12))
    if version != 2:
        raise _wrong_version(f"{version}.0")
    if total > blob.length:
        raise truncated(f"its header declares {total:,} bytes but there are {blob.length:,}")
    chunks: dict[bytes, Blob] = {}
    offset = 12
    for _ in range(_MAX_CHUNKS):
        if offset + 8 > total or BINARY_CHUNK in chunks:
            break
        length, kind = struct.unpack("<I4s", blob.read(offset, 8) if chunks else head[12:])
        if offset + 8 + length > total:
            raise truncated(f"the chunk at byte {offset:,} declares {length:,} bytes, past the end of the GLB")
        chunks.setdefault(kind, blob.part(offset + 8, length))
        offset += 8 + length
    if next(iter(chunks), None) != JSON_CHUNK:
        raise malformed("the GLB does not begin with a JSON chunk")
    return chunks[JSON_CHUNK], chunks.get(BINARY_CHUNK)


def _parse(blob: Blob, errors: str, *, has_lines: bool) -> dict[str, object]:
    head = blob.peek(0, _READ_AT_ONCE)
    encoding = encoding_name(head)
    if head[:256].decode(encoding, "replace").lstrip()[:1] not in ("{", ""):
        raise _not_gltf()
    if blob.length > MAX_JSON_BYTES:
        predicate = f"has {byte_size(blob.length)} of JSON, over the limit of {byte_size(MAX_JSON_BYTES)}"
        raise Fault(TOO_LARGE, predicate, "Export it as .glb, which keeps the data out of the JSON.")
    # Names in a legacy encoding change no figure. Some writers pad a chunk with NULs instead of spaces.
    data = head if len(head) == blob.length else blob.read(0, blob.length)
    text = data.decode(encoding, errors if "8" in encoding else "replace").rstrip("\0 \t\r\n")
    try:
        value = _decode_json(text)
    except json.JSONDecodeError as error:
        raise _syntax_fault(error, has_lines=has_lines) from error
    except RecursionError as error:
        raise Fault(TOO_LARGE, "has JSON that is nested too deeply to read") from error
    except ValueError as error:
        raise malformed("its JSON holds a number with thousands of digits") from error
    if type(value) is not dict:
        raise _not_gltf()
    return value


def _not_gltf() -> Fault:
    return Fault(MALFORMED, "is not glTF: it holds neither a GLB header nor a JSON object")


def _syntax_fault(error: json.JSONDecodeError, *, has_lines: bool) -> Fault:
    line, column = (error.lineno, error.colno) if has_lines else (None, None)
    if error.pos >= len(error.doc) or error.msg.startswith("Unterminated"):
        return Fault(TRUNCATED, "is truncated: its JSON ends early", line=line, column=column)
    where = "" if has_lines else f" at line {error.lineno}, column {error.colno} of its JSON chunk"
    cause = error.msg[0].lower() + error.msg[1:]
    return Fault(MALFORMED, f"has a JSON syntax error{where}: {cause}", line=line, column=column)


def _wrong_version(version: str) -> Fault:
    help = "Export it as glTF 2.0. The gltf-pipeline tool converts from 1.0."
    return Fault(UNSUPPORTED, f"is glTF {version}, and only glTF 2.0 is read", help)
