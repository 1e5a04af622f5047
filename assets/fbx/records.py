"""The outline of a binary or ASCII file. Arrays are counted, not read."""

import re
import struct
from typing import Any, NamedTuple

from ..blob import Blob
from ..fault import Fault, malformed, truncated
from ..rules import MALFORMED, TOO_LARGE, UNSUPPORTED

_MOST_BYTES = 1 << 30
_BINARY = b"Kaydara FBX Binary"
_OLDEST, _WIDE_OFFSETS = 7100, 7500
_DEPTH = 3  # A section, its objects, and their fields.
_NUMBERS = {ord(code): struct.Struct("<" + kind) for code, kind in zip("BCYILFD", "bbhiqfd", strict=True)}
_MOST_INFLATION = 1032  # Of deflate.
_TOKEN = re.compile(
    rb';[^\r\n]*|(?P<key>\w+):|"(?P<text>[^"]*)"|\*(?P<array>\d{1,18})\s*\{[^{}]*\}|(?P<brace>[{}])'
    rb'|(?P<whole>-?\d{1,20})(?![\w.])|[^\s,"{};]+'
)


class Array(NamedTuple):
    length: int


class Record(NamedTuple):
    name: bytes
    values: list[Any]  # Numbers, bytes and `Array`s.
    children: list["Record"]

    def child(self, name: bytes) -> "Record":
        """An empty record if there is none."""
        return next((each for each in self.children if each.name == name), None) or Record(name, [], [])


class Document(NamedTuple):
    data: bytes
    root: Record
    is_binary: bool


def read_document(blob: Blob) -> Document:
    if blob.length > _MOST_BYTES:
        raise Fault(TOO_LARGE, "is an FBX file of over 1 GB", "Split it up, or export it as .glb.")
    data = blob.read(0, blob.length).removeprefix(b"\xef\xbb\xbf")
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = data.decode("utf-16", "replace").encode()
    is_binary = data.startswith(_BINARY)
    root = _read_binary(data) if is_binary else _read_ascii(data)
    if not {b"Objects", b"Connections"} <= {section.name for section in root.children}:
        raise truncated("it ends before its `Objects` and `Connections`")
    return Document(data, root, is_binary)


def _check_version(version: int) -> None:
    if version < _OLDEST:
        raise Fault(UNSUPPORTED, f"is FBX version {version}, older than 7100", "Export it as FBX 2011 or later.")


def _read_binary(data: bytes) -> Record:
    try:
        (version,) = struct.unpack_from("<I", data, 23)
        _check_version(version)
        head = struct.Struct("<3QB" if version >= _WIDE_OFFSETS else "<3IB")
        return Record(b"", [], _binary_records(data, head, 27, len(data) + 1, _DEPTH))
    except (struct.error, IndexError) as error:
        raise truncated("it ends inside an FBX record") from error


def _binary_records(data: bytes, head: struct.Struct, at: int, stop: int, depth: int) -> list[Record]:
    records: list[Record] = []
    while depth and at < stop:
        end, _, values_length, name_length = head.unpack_from(data, at)
        if not end:
            break
        if end > len(data):
            raise truncated(f"an FBX record reaches byte {end:,} but there are {len(data):,}")
        start = at + head.size + name_length
        if not start + values_length <= end <= stop:
            raise malformed(f"the FBX record at byte {at:,} does not fit where it lies")
        values = _binary_values(data, start, start + values_length)
        children = _binary_records(data, head, start + values_length, end, depth - 1)
        records.append(Record(data[at + head.size : start], values, children))
        at = end
    return records


def _binary_values(data: bytes, at: int, stop: int) -> list[Any]:
    values: list[Any] = []
    while at < stop:
        start, code = at, data[at]
        if number := _NUMBERS.get(code):
            values += number.unpack_from(data, at + 1)
            at += 1 + number.size
        elif code in b"SR":
            at += 5 + struct.unpack_from("<I", data, at + 1)[0]
            values.append(data[start + 5 : at])
        elif code in b"bcilfd":
            length, stored = struct.unpack_from("<I4xI", data, at + 1)
            if length > stored * _MOST_INFLATION:
                raise malformed(f"the FBX array at byte {start:,} declares {length:,} numbers in {stored:,} bytes")
            values.append(Array(length))
            at += 13 + stored
        else:
            raise malformed(f"the FBX value at byte {start:,} is of no known type")
        if at > stop:
            raise malformed(f"the FBX value at byte {start:,} runs past its record")
    return values


def _read_ascii(data: bytes) -> Record:
    version = re.search(rb"FBXVersion:\s*(\d{1,9})", data[:65_536])
    if version is None:
        raise Fault(MALFORMED, "is not an FBX file")
    _check_version(int(version[1]))
    current = root = Record(b"", [], [])
    parents = [root]
    for token in _TOKEN.finditer(data):
        match token.lastgroup:
            case "key":
                current = Record(token["key"], [], [])
                parents[-1].children.append(current)
            case "text":
                current.values.append(token["text"])
            case "whole":
                current.values.append(int(token["whole"]))
            case "array":
                current.values.append(Array(int(token["array"])))
            case "brace" if token["brace"] == b"{":
                parents.append(current)
            case "brace" if parents.pop() is root:
                raise malformed("a `}` closes nothing", data.count(b"\n", 0, token.start()) + 1)
    if len(parents) > 1:
        raise truncated("it ends before a `{` is closed")
    return root
