"""The objects of a file, their properties, and how they are connected."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

from ..fault import malformed
from .records import Document, Record, decoded

Vector = tuple[float, float, float]

_OLD_SCENE = (b"Model::Scene", b"Scene\0\1Model")
_MAYAS_OWN = (b"currentUVSet", b"lockInfluenceWeights")  # It marks these as if a user had added them.


class Link(NamedTuple):
    source: "Object"
    slot: bytes  # The property of the owner that it is connected to, if any.


class Object:
    """`type` is its record's name, such as `Deformer`, and `kind` narrows that, such as `Skin`."""

    def __init__(self, record: Record, type: bytes, kind: bytes = b"", name: str = "") -> None:
        self.record = record
        self.type = type
        self.kind = kind
        self.name = name
        self.template: Object | None = None
        self.links: list[Link] = []  # What is connected to it, in the file's order.
        self.owners: list[Link] = []  # What it is connected to.

    def connect(self, source: "Object", slot: bytes = b"") -> None:
        self.links.append(Link(source, slot))
        source.owners.append(Link(self, slot))

    def attached(self, type: bytes, kind: bytes | None = None) -> list["Object"]:
        """Those connected to the object itself, and not to a property."""
        if not self.links:
            return []
        return [each for each, slot in self.links if each.type == type and not slot and kind in (None, each.kind)]

    @cached_property
    def stated(self) -> dict[bytes, Record]:
        """The properties that it does not leave to its template."""
        tables = [each for each in self.record.children if each.name in (b"Properties70", b"Properties60")]
        return {row.text(): row for table in tables for row in table.children}

    def numbers(self, name: bytes) -> list[float]:
        row = self.stated.get(name) or (self.template and self.template.stated.get(name))
        if not row:
            return []
        numbers = [float(value) for value in row.values if type(value) in (float, int)]
        if not all(map(math.isfinite, numbers)):
            raise malformed(f"the `{decoded(name)}` of `{self.name}` is not a finite number")
        return numbers

    def number(self, name: bytes, default: float = 0) -> float:
        numbers = self.numbers(name)
        return numbers[0] if numbers else default

    def vector(self, name: bytes, default: Vector = (0.0, 0.0, 0.0)) -> Vector:
        numbers = self.numbers(name)
        return (numbers[0], numbers[1], numbers[2]) if len(numbers) >= 3 else default

    def text(self, name: bytes) -> bytes:
        row = self.stated.get(name)
        return row.values[-1] if row and row.values and isinstance(row.values[-1], bytes) else b""

    def user_properties(self) -> dict[str, Any]:
        """Those that an artist added, which have the flag `U`, unless `H` hides them."""
        found = {}
        for name, row in self.stated.items():
            flags, *values = row.values[3 if row.name == b"P" else 2 :] or [b""]
            if isinstance(flags, bytes) and b"U" in flags and b"H" not in flags and name not in _MAYAS_OWN:
                values = self.numbers(name) or [decoded(each) for each in values if isinstance(each, bytes)]
                found[decoded(name)] = values[0] if len(values) == 1 else values
        return found


class Objects:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.scene = Object(Record(), b"Scene")
        self.by_key: dict[Any, Object] = dict.fromkeys((0, *_OLD_SCENE), self.scene)
        self._by_type: dict[bytes, list[Object]] = {}
        self._templates = _templates(document.root)
        section = document.root.child(b"Objects")
        for record in section.children:
            if record.values and record.values[0] not in self.by_key:
                texts = [value for value in record.values if isinstance(value, bytes)] or [b""]
                self.by_key[record.values[0]] = self.add(record, record.name, texts[-1], _name(texts[0], document))
        for connection in document.root.child(b"Connections").children:
            match connection.values:
                case [b"OO", source, owner, *_]:
                    self._connect(source, owner, b"")
                case [b"OP", source, owner, bytes(slot), *_]:
                    self._connect(source, owner, slot)
        settings = document.root.all(b"GlobalSettings") or section.all(b"GlobalSettings") or [Record()]
        self.settings = Object(settings[0], b"GlobalSettings", name="GlobalSettings")
        creator = document.root.child(b"FBXHeaderExtension").child(b"Creator").text()
        self.is_from_blender = creator.startswith(b"Blender")

    def add(self, record: Record, type: bytes, kind: bytes = b"", name: str = "") -> Object:
        added = Object(record, type, kind, name)
        added.template = self._templates.get(kind if type == b"NodeAttribute" else type)
        self._by_type.setdefault(type, []).append(added)
        return added

    def of_type(self, type: bytes) -> list[Object]:
        return self._by_type.get(type, [])

    def _connect(self, source: Any, owner: Any, slot: bytes) -> None:
        if source in self.by_key and owner in self.by_key:
            self.by_key[owner].connect(self.by_key[source], slot)


def reached(starts: Iterable[Object], *types: bytes) -> list[Object]:
    """The starts, and all of those types that is connected to them at any depth, each once and depth first."""
    found: dict[Object, None] = {}
    waiting = list(starts)[::-1]
    while waiting:
        if (each := waiting.pop()) not in found:
            found[each] = None
            waiting += [source for source, _ in reversed(each.links) if source.type in types]
    return list(found)


def _name(written: bytes, document: Document) -> str:
    """Without its class: `Model::door` in an ASCII file, and `door`, 0, 1, `Model` in a binary one."""
    name = written.partition(b"\0\1")[0] if document.is_binary else written.split(b"::", 1)[-1]
    return decoded(name)


def _templates(root: Record) -> dict[bytes, Object]:
    """The default properties of each type. Those of a node attribute go by its kind: `FbxCamera` is `Camera`."""
    templates = {}
    for definition in root.child(b"Definitions").all(b"ObjectType"):
        for record in definition.all(b"PropertyTemplate"):
            key = record.text().rpartition(b"Fbx")[2] if definition.text() == b"NodeAttribute" else definition.text()
            templates[key] = Object(record, b"PropertyTemplate", name=decoded(record.text()))
    return templates
