"""The objects in a scene, prefab or asset. A file is split at its headers, and a field is parsed when it is asked for.

Unity writes each top-level field at an indent of two spaces, and all that belongs to it further in.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...report.diagnostic import InputError, Place
from ..blob import Blob
from ..fault import Fault, damaged, empty, printable
from ..rules import MALFORMED, TRUNCATED, UNSUPPORTED
from .document import Node, parse

# Class ids, from Unity's manual.
GAME_OBJECT, TRANSFORM, CAMERA, MATERIAL, MESH_RENDERER, MESH_FILTER, MESH, MESH_COLLIDER = 1, 4, 20, 21, 23, 33, 43, 64
ANIMATOR, RENDER_SETTINGS, LIGHT, ANIMATION, SCRIPT, SKINNED_MESH_RENDERER = 95, 104, 108, 111, 114, 137
LOD_GROUP, SPRITE_RENDERER, RECT_TRANSFORM, PREFAB_INSTANCE = 205, 212, 224, 1001
# A field of ours, on a GameObject that stands for what could not be read. Its text is as `Node.unread_solid`.
UNREAD = "unread"

# The ids of what comes with Unity: its default resources, its extra ones, and the editor's.
BUILT_IN = tuple(f"{'0' * 16}{letter}{'0' * 15}" for letter in "efd")
POINTER = r"\{\s*fileID:\s*(-?[0-9]{1,20})(?:,\s*guid:\s*([0-9a-fA-F]{32}))?(?:,\s*type:\s*-?[0-9]+)?\s*\}"

_POINTER = re.compile(POINTER)
_HEADER = re.compile(r"!u!([0-9]{1,10}) &(-?[0-9]{1,20})( stripped)? *\n(\w+):")
_CONFLICT = re.compile(r"\n(?:<{7}|>{7})(?: |\n)")
_NEXT_FIELD = re.compile(r"\n  [^\s-]")
_LAST_KEY = re.compile(r"(?s:.*)\n  ([^\s-][^:\n]*):")
_PAIR = re.compile(r"(\w+): *([^,}\s]+)")
_PLAIN_LIST = re.compile(rf"(?:\s*- {POINTER})+\s*")
_BINARY_HEAD = 48


class Reference(NamedTuple):
    file_id: int
    guid: str  # Empty within a file.
    document: Document  # That it is written in.
    holder: Any = None  # The `GameObject` whose component has it, as that file has it.

    @property
    def line(self) -> int:
        return self.document.line_of(self.guid or f"fileID: {self.file_id}")


@dataclass(eq=False, slots=True, repr=False)
class Document:
    """One object, as it is written."""

    class_id: int
    file_id: int
    kind: str  # Such as `MeshRenderer`.
    body: str
    file: str  # As reports spell it.
    line: int = 0  # 0 for what an importer makes.
    is_stripped: bool = False  # It only stands for an object of a prefab.
    _last_tree: Node | None = None

    def raw(self, key: str) -> str:
        """All the text of a top-level field. Empty if there is none."""
        body = self.body
        if (start := body.find(f"\n  {key}:")) < 0:
            return ""
        start += len(key) + 4
        end = _NEXT_FIELD.search(body, start)
        return body[start : end.start()] if end else body[start:]

    def has(self, key: str) -> bool:
        return f"\n  {key}:" in self.body

    def text(self, key: str) -> str:
        return scalar(self.raw(key))

    def pairs(self, key: str) -> dict[str, str]:
        """Of a vector or a colour."""
        return dict(_PAIR.findall(self.raw(key)))

    def tree(self, key: str) -> Node:
        """A mapping that holds that field alone, if it is there. It is slow, unlike the other ways to read one."""
        if not self.has(key):
            return Node(1)
        if self._last_tree is None or key not in self._last_tree:
            try:
                self._last_tree = parse(f"  {key}:{self.raw(key)}\n".encode())
                self._last_tree.table(key)
            except Fault as fault:
                self._last_tree = None
                raise self.error(f"`{printable(key, 40)}` is not valid YAML", key) from fault
        return self._last_tree

    def reference(self, key: str, holder: Any = None) -> Reference | None:
        """None if the field is missing, or names nothing."""
        raw = self.raw(key)
        if found := _POINTER.search(raw):
            return self.pointing(found[1], found[2], holder)
        if "{" in raw and "instanceID" not in raw:
            raise self.error(f"`{key}` is not a reference", key)
        return None

    def pointing(self, file_id: str, guid: str | None, holder: Any = None) -> Reference | None:
        return Reference(int(file_id), (guid or "").lower(), self, holder) if file_id != "0" else None

    def references_in(self, text: str, holder: Any = None) -> list[Reference]:
        return [found for file_id, guid in _POINTER.findall(text) if (found := self.pointing(file_id, guid, holder))]

    def references_by_path(self, key: str, holder: Any = None) -> dict[str, Reference | None]:
        """Those in a field, by the paths that overrides use, such as `m_Materials.Array.data[0]`."""
        raw = self.raw(key)
        if "fileID" not in raw:
            return {}
        if found := _POINTER.fullmatch(raw.strip()):
            return {key: self.pointing(found[1], found[2], holder)}
        if _PLAIN_LIST.fullmatch(raw):
            pairs = enumerate(_POINTER.findall(raw))
            return {f"{key}.Array.data[{index}]": self.pointing(*pair, holder=holder) for index, pair in pairs}
        return dict(self._walk(self.tree(key), "", holder))

    def keys_with_guids(self) -> list[str]:
        """The fields that name other files."""
        keys, start = [], 0
        while (at := self.body.find("guid:", start)) >= 0:
            if key := _LAST_KEY.match(self.body, start, at):
                keys.append(key[1])
            end = _NEXT_FIELD.search(self.body, at)
            start = end.start() if end else len(self.body)
        return keys

    def line_of(self, text: str) -> int:
        """Where that first stands, or else the header's line."""
        at = self.body.find(text)
        return self.line + self.body.count("\n", 0, at + 1) if at >= 0 and self.line else self.line

    def error(self, cause: str, key: str = "") -> InputError:
        """It names its own file, since a field may first be read for a scene that places this one."""
        fault = damaged(cause)
        place = Place(self.file, (self.line_of(f"\n  {key}:") if key else self.line) or None)
        return fault.rule.error(place, f"{self.file} {fault.predicate}", subjects=[self.file], help=fault.help)

    def _walk(self, node: Node, path: str, holder: Any) -> Iterator[tuple[str, Reference | None]]:
        if isinstance(node.value, list):
            for index, item in enumerate(node.value):
                yield from self._walk(item, f"{path}.Array.data[{index}]", holder)
        elif isinstance(node.value, dict) and "fileID" in node.value:
            written = ", ".join(f"{key}: {each.value}" for key, each in node.value.items())
            found = _POINTER.fullmatch(f"{{{written}}}")
            yield path, found and self.pointing(found[1], found[2], holder)
        elif isinstance(node.value, dict):
            for key, item in node.value.items():
                yield from self._walk(item, f"{path}.{key}" if path else key, holder)


def scalar(raw: str) -> str:
    text = raw.strip()
    if text.startswith(("'", '"')):
        try:
            return str(parse(text.encode()).value)
        except Fault:
            return text
    return " ".join(text.split()) if "\n" in text else text


def is_text(blob: Blob) -> bool:
    return blob.peek(0, 16).removeprefix(b"\xef\xbb\xbf").startswith((b"%YAML", b"--- !u!", b"<<<<<<<"))


def is_binary(blob: Blob) -> bool:
    """A serialised file starts with big-endian numbers, of which the third is a small version."""
    head = blob.peek(0, _BINARY_HEAD)
    return len(head) >= 20 and head[0] == 0 and 0 < int.from_bytes(head[8:12]) < 256


def is_serialised(blob: Blob) -> bool:
    return is_text(blob) or is_binary(blob)


def binary_fault() -> Fault:
    help = "In Edit > Project Settings > Editor, set Asset Serialization Mode to Force Text, and commit the files."
    return Fault(UNSUPPORTED, "is in Unity's binary format, which is not read", help)


def read_documents(blob: Blob, name: str) -> dict[int, Document]:
    """By file id."""
    if not blob.length:
        raise empty()
    if not is_text(blob):
        raise binary_fault() if is_binary(blob) else damaged("it does not start with `%YAML`, as Unity's files do", 1)
    text = "\n" + blob.read(0, blob.length).decode("utf-8-sig", "replace").replace("\r\n", "\n")
    if conflict := _CONFLICT.search(text):
        line = text.count("\n", 0, conflict.start() + 1)
        raise Fault(MALFORMED, "holds an unresolved merge conflict", "Finish the merge.", line)
    head, *bodies = text.split("\n--- ")
    line = head.count("\n") + 1
    if not bodies or _is_cut(bodies[-1]):
        help = "Restore it from version control."
        raise Fault(TRUNCATED, "is truncated: it ends before an object is complete", help, text.count("\n"))
    documents: dict[int, Document] = {}
    for body in bodies:
        if not (header := _HEADER.match(body)):
            raise damaged("an object does not start with `--- !u!<class> &<id>` and its class's name", line)
        class_id, file_id, stripped, kind = header.groups()
        document = Document(int(class_id), int(file_id), kind, body, name, line, bool(stripped))
        if (first := documents.setdefault(document.file_id, document)) is not document:
            raise damaged(f"the file id {file_id} is also that of the object at line {first.line}", line)
        line += body.count("\n") + 1
    return documents


def _is_cut(text: str) -> bool:
    last = text.rstrip().rpartition("\n")[2]
    return bool(re.search(r"[:-] \{(?:fileID|[xr]):[^}]*$", last))


def guids_in_binary(blob: Blob) -> list[str]:
    """Of the files that a binary one may name. Their table ends its metadata, and is searched, not parsed."""
    head = blob.peek(0, _BINARY_HEAD)
    is_wide = int.from_bytes(head[8:12]) >= 22
    end = _BINARY_HEAD + int.from_bytes(head[20:24]) if is_wide else 20 + int.from_bytes(head[:4])
    start = max(0, end - (1 << 16))
    found = re.findall(rb"(?s)(?=\0(.{16})[\0\2\3]\0\0\0\0)", blob.peek(start, end - start + 1))
    # Each byte has its low digit first. Numbers and names repeat more bytes than a random GUID does.
    return [guid[::-1].hex()[::-1] for guid in dict.fromkeys(found) if len(set(guid)) > 11 and not guid.isascii()]
