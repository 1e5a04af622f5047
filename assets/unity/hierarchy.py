"""A file's objects as a tree of GameObjects, with its prefab instances and their overrides."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from ...report.diagnostic import InputError
from ..fault import Fault, printable
from ..gaps import MODEL
from ..rules import TOO_LARGE, UNCOUNTED, UNMATCHED_NODE
from .components import Address, Component, GameObject, Override
from .findings import Findings
from .objects import GAME_OBJECT, POINTER, PREFAB_INSTANCE, RECT_TRANSFORM, TRANSFORM, UNREAD, Document, Reference

MAX_NESTED_OBJECTS = 2_000_000

_ID_BITS = (1 << 63) - 1
_PART = re.compile(r"\n    (m_\w+):")
_OVERRIDE = re.compile(
    rf"\s*{POINTER}\s*\n +propertyPath: *(.*(?:\n {{8}}.*)*)\n +value:((?s:.*?))\n +objectReference:\s*{POINTER}\s*"
)
_FATHER = re.compile(rf"m_TransformParent: {POINTER}")
_NEW_NAME = re.compile(r"propertyPath: m_Name\n +value: (.+)")
_WITH_KNOWN_IDS = (".prefab", ".fbx", ".obj")
_BEARS_ON_COST = ("m_IsActive", "m_Mesh", "m_Materials", "m_Sprite")


class Hierarchy:
    """`source_of` gives the prefab or model that an instance names, or tells why it cannot."""

    def __init__(
        self,
        name: str,
        documents: Mapping[int, Document],
        source_of: Callable[[Reference], Hierarchy | None],
        aliases: Mapping[int, int] | None = None,
    ) -> None:
        self.name, self.documents = name, documents
        self.findings = Findings()
        self.sources: dict[Hierarchy, None] = {}
        self._aliases = aliases or {}  # A model's objects have other ids in each version of Unity.
        self._own: dict[int, tuple[GameObject, int]] = {}
        self._instances: dict[int, tuple[GameObject, Hierarchy]] = {}
        self._located: dict[int, Address | None] = {}
        self.loose: list[Document] = []  # On no GameObject, such as settings and meshes.
        self.top = GameObject(self, [Component(Document(GAME_OBJECT, 0, "GameObject", "", name))])

        fathers: list[tuple[GameObject, Document, Reference | None]] = []
        instances, parts = self._sort()
        for document in instances:
            try:
                fathers += self._instantiate(document, source_of)
            except InputError as error:
                self.findings.failed(error, MODEL)
                fathers.append((self._stand_in(document, "is a prefab instance that cannot be read"), document, None))
        for document in parts:
            try:
                fathers += self._attach(document)
            except InputError as error:
                self.findings.failed(error, MODEL)
                fathers.append((self._stand_in(document, "is a damaged component"), document, None))
        self._link(fathers)
        self.size = len(self._own) + len(self._aliases) + sum(each.size for _, each in self._instances.values())

    @property
    def root(self) -> GameObject | None:
        """A prefab's."""
        return self.top.children[0] if len(self.top.children) == 1 else self.top if self.top.children else None

    def locate(self, file_id: int) -> Address | None:
        """From `top`."""
        if file_id not in self._located:
            self._located[file_id] = self._address(self._aliases.get(file_id, file_id))
        return self._located[file_id]

    def _address(self, file_id: int) -> Address | None:
        if own := self._own.get(file_id):
            return Address(own[0].path, own[1])
        instance, source_id = self._origin(file_id) or self._nested.get(file_id, (0, 0))
        if instance not in self._instances:
            return None
        root, source = self._instances[instance]
        inner = source.below_root(source_id)
        return inner and Address(root.path + inner.path, inner.component)

    def below_root(self, file_id: int) -> Address | None:
        found = self.locate(file_id)
        return found if found is None or self.root is self.top else Address(found.path[1:], found.component)

    @cached_property
    def _nested(self) -> dict[int, tuple[int, int]]:
        """An object of a nested prefab is not written down. Its id is made from its instance's and its own."""
        if self.size > MAX_NESTED_OBJECTS:
            predicate = f"reaches into {self.name}, which has more than {MAX_NESTED_OBJECTS:,} nested objects"
            raise Fault(TOO_LARGE, predicate, "Split it up.")
        return {
            (instance ^ inner) & _ID_BITS: (instance, inner)
            for instance, (_, source) in self._instances.items()
            for inner in (*source.documents, *source._aliases, *source._nested)
        }

    def _origin(self, file_id: int) -> tuple[int, int] | None:
        """Of a stripped object: its instance, and its id in the prefab."""
        document = self.documents.get(file_id)
        if document is None or not document.is_stripped:
            return None
        instance = document.reference("m_PrefabInstance") or document.reference("m_PrefabInternal")
        source = document.reference("m_CorrespondingSourceObject") or document.reference("m_PrefabParentObject")
        return (instance.file_id, source.file_id) if instance and source else None

    def _sort(self) -> tuple[list[Document], list[Document]]:
        instances, parts, written_out = [], [], set()
        for document in self.documents.values():
            if document.is_stripped:
                continue
            if document.class_id == GAME_OBJECT:
                self._own[document.file_id] = GameObject(self, [Component(document)], line=document.line or None), 0
                if whole := document.reference("m_PrefabInternal"):  # Before Unity 2018.3.
                    written_out.add(whole.file_id)
            elif document.class_id == PREFAB_INSTANCE:
                instances.append(document)
            else:
                parts.append(document)
        return [each for each in instances if each.file_id not in written_out], parts

    def _instantiate(
        self, document: Document, source_of: Callable[[Reference], Hierarchy | None]
    ) -> Iterator[tuple[GameObject, Document, Reference | None]]:
        named = source_prefab(document)
        source = named and source_of(named)
        if source is None:
            if named:
                father = _FATHER.search(document.body)
                stand_in = self._stand_in(document, "is an instance of a prefab that is missing or cannot be read")
                yield stand_in, document, father and document.pointing(father[1], None)
            return
        self.sources[source] = None
        if source.root is None:
            return
        root = self._copy(source.root, document.line)
        root.parent, root.prefab = None, source.name
        self._instances[document.file_id] = root, source
        split = _PART.split(document.raw("m_Modification"))
        parts = dict(zip(split[1::2], split[2::2], strict=True))
        yield root, document, next(iter(document.references_in(parts.get("m_TransformParent", ""))), None)
        self._override(document, parts.get("m_Modifications", ""), root, source)
        for removed in document.references_in(
            parts.get("m_RemovedComponents", "") + parts.get("m_RemovedGameObjects", "")
        ):
            if address := source.below_root(removed.file_id):
                components = self._reach(root, address).components
                components[address.component] = replace(components[address.component], is_removed=True)

    def _override(self, document: Document, text: str, root: GameObject, source: Hierarchy) -> None:
        by_target: dict[str, list[tuple[str, str, str, str]]] = {}
        for entry in text.split("\n    - target:")[1:]:
            if not (found := _OVERRIDE.fullmatch(entry)):
                raise document.error("an override lacks its `target`, `propertyPath`, `value` or `objectReference`")
            by_target.setdefault(found[1], []).append((found[3].strip("'\" "), found[4].strip(), found[5], found[6]))
        for target, entries in by_target.items():
            if (address := source.below_root(int(target))) is None:
                self._stale(document, target, [path for path, *_ in entries], source)
                continue
            holder = self._reach(root, address)
            component = holder.components[address.component]
            stated = {
                path: Override(value, document.pointing(*to, holder=holder), document) for path, value, *to in entries
            }
            overrides = {**component.overrides, **stated}
            holder.components[address.component] = Component(
                component.document, component.holder, overrides, component.is_removed
            )

    def _stale(self, document: Document, target: str, paths: list[str], source: Hierarchy) -> None:
        """Unity keeps the overrides of objects that are long gone, so only those that could matter are told."""
        if not source.name.lower().endswith(_WITH_KNOWN_IDS):
            predicate = f"has overrides inside {source.name}, whose importer's ids are not known, so they are ignored"
            help = "Unpack the instance, or export the model as FBX."
            self.findings.tell(UNCOUNTED, self.name, document.line, predicate, help, MODEL, topic=source.name)
        elif path := next((path for path in paths if path.startswith(_BEARS_ON_COST)), None):
            predicate = f"overrides `{printable(path, 80)}` of an object that {source.name} does not have"
            help = "It is ignored. In the instance's Overrides menu, choose Remove Unused Overrides."
            line = document.line_of(f"fileID: {target},")
            self.findings.tell(UNMATCHED_NODE, self.name, line, predicate, help, topic=source.name, severity="note")

    def _stand_in(self, document: Document, reason: str) -> GameObject:
        """For what could not be read, so that a level can name it, and be told to do without it."""
        name = found[1] if (found := _NEW_NAME.search(document.body)) else document.kind
        own = Document(GAME_OBJECT, 0, "GameObject", f"\n  m_Name: {name}\n  {UNREAD}: {reason}", self.name)
        return GameObject(self, [Component(own)], line=document.line)

    def _copy(self, shared: GameObject, line: int | None) -> GameObject:
        return GameObject(self, list(shared.components), list(shared.children), line=line, prefab=shared.prefab)

    def _reach(self, root: GameObject, address: Address) -> GameObject:
        """An object of an instance, as a copy that may be changed."""
        each = root
        for index in address.path:
            child = each.children[index]
            if child.scope is not self:
                child = each.children[index] = self._copy(child, root.line)
                child.parent, child.index = each, index
            each = child
        return each

    def _holder(self, reference: Reference) -> GameObject | None:
        """The GameObject that is named, or whose component is."""
        if own := self._own.get(reference.file_id):
            return own[0]
        instance, source_id = self._origin(reference.file_id) or (0, 0)
        if instance not in self._instances:
            return None
        root, source = self._instances[instance]
        address = source.below_root(source_id)
        return self._reach(root, address) if address else root  # Unity too keeps what was added to a lost object.

    def _attach(self, document: Document) -> Iterator[tuple[GameObject, Document, Reference | None]]:
        if (named := document.reference("m_GameObject")) is None:
            self.loose.append(document)
        elif holder := self._holder(named):
            self._own[document.file_id] = holder, len(holder.components)
            holder.components.append(Component(document, holder))
            if document.class_id in (TRANSFORM, RECT_TRANSFORM) and named.file_id in self._own:
                yield holder, document, document.reference("m_Father")
        elif named.file_id not in self.documents:
            raise document.error(f"a {document.kind} is on the GameObject {named.file_id}, which is not in the file")

    def _link(self, fathers: list[tuple[GameObject, Document, Reference | None]]) -> None:
        """What has lost its parent counts at the top."""
        parents: dict[GameObject, GameObject] = {}
        for child, _, father in fathers:
            parents.setdefault(child, (father and self._holder(father)) or self.top)
        for each, component in self._own.values():
            if component == 0:
                parents.setdefault(each, self.top)
        rooted = {self.top}
        for child, document, _ in fathers:
            trail, each = set(), child
            while each not in rooted:
                if each in trail:
                    self.findings.failed(document.error("the parents of a GameObject form a loop"), ["extent"])
                    parents[each] = self.top
                    break
                trail.add(each)
                each = parents.get(each) or each.parent or self.top
            rooted |= trail
        for child, parent in parents.items():
            parent.adopt(child)


def source_prefab(instance: Document) -> Reference | None:
    return instance.reference("m_SourcePrefab") or instance.reference("m_ParentPrefab")
