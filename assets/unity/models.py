"""A model file as Unity imports it: a prefab with meshes and materials, under the file ids that Unity gives them."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from ...geometry.transforms import IDENTITY, Matrix, multiply, quaternion, scaling, transform
from ..fault import out_of_range
from ..model import Draw, Material, Mesh, Model, Node, deferred
from ..reading import Reading
from . import objects
from .hierarchy import Hierarchy
from .meta import Meta, parse_meta
from .objects import Document

_CLASSES = {
    "GameObject": objects.GAME_OBJECT,
    "Transform": objects.TRANSFORM,
    "Camera": objects.CAMERA,
    "Material": objects.MATERIAL,
    "MeshRenderer": objects.MESH_RENDERER,
    "MeshFilter": objects.MESH_FILTER,
    "Mesh": objects.MESH,
    "MeshCollider": objects.MESH_COLLIDER,
    "Animator": objects.ANIMATOR,
    "Light": objects.LIGHT,
    "Animation": objects.ANIMATION,
    "SkinnedMeshRenderer": objects.SKINNED_MESH_RENDERER,
    "LODGroup": objects.LOD_GROUP,
}
_FIRST_ID = 10**19  # Our own ids are beyond Unity's, which are their aliases.
_MOVED = "unity.vertices:moved"
_ROOT = "//RootNode"
_LEVEL = re.compile(r"_LOD([0-9])$", re.IGNORECASE)


def has_model_importer(reading: Reading, path: Path) -> bool:
    return reading.library.read(Path(f"{path}.meta"), _names_model_importer)


def _names_model_importer(reading: Reading) -> bool:
    return b"\nModelImporter:" in reading.file.blob.peek(0, 1024)


def import_model(reading: Reading) -> ImportedModel:
    path = reading.file.path
    meta = reading.library.read(Path(f"{path}.meta"), _read_settings)
    try:
        return ImportedModel(reading.library.model(path), meta)
    except OverflowError as error:
        raise out_of_range() from error


def _read_settings(reading: Reading) -> Settings:
    blob = reading.file.blob
    return Settings(parse_meta(blob.peek(0, blob.length)))


class Settings:
    """Of a `ModelImporter`."""

    def __init__(self, meta: Meta) -> None:
        importer = meta.settings
        meshes, materials = importer.table("meshes"), importer.table("materials")
        self.guid = meta.guid
        self.scale = meshes.number("globalScale", 1)
        self.uses_file_scale = meshes.integer("useFileScale") != 0
        self.keeps_top_node = bool(meshes.integer("preserveHierarchy"))
        self.adds_colliders = bool(meshes.integer("addColliders"))
        self.has_lights = meshes.integer("importLights") != 0
        self.has_rig = importer.integer("animationType") != 0
        self.has_legacy_rig = importer.integer("animationType") == 1
        self.has_materials = 0 not in (materials.integer("importMaterials"), materials.integer("materialImportMode"))
        # Use External Materials (Legacy) was the only way before the setting came.
        self.searches_materials = "materialSearch" in materials and not materials.integer("materialLocation")
        self.remaps: dict[str, str] = {}  # A reference, by the material's name.
        for entry in importer.entries("externalObjects"):
            target = entry.table("second")
            if entry.table("first").text("type").endswith(":Material") and target.text("guid"):
                pointer = f"{{fileID: {target.text('fileID')}, guid: {target.text('guid')}}}"
                self.remaps[entry.table("first").text("name")] = pointer
        self.ids: dict[tuple[int, str], list[int]] = defaultdict(list)  # By class and name.
        for file_id, name in importer.table("fileIDToRecycleName").fields.items():
            if re.fullmatch(r"[0-9]{1,19}", file_id):
                self.ids[int(file_id) // 100_000, str(name.value)].append(int(file_id))
        for entry in importer.entries("internalIDToNameTable"):
            for class_id in filter(str.isdecimal, (first := entry.table("first")).fields):
                self.ids[int(class_id[:12]), entry.text("second")].append(first.integer(class_id) or 0)


class ImportedModel:
    """Its objects are written out as those of a prefab are, so that overrides apply to them in the same way."""

    def __init__(self, model: Model, settings: Settings) -> None:
        self.model, self.settings = model, settings
        self.meshes: dict[int, Mesh] = {}  # By file id, like `materials`.
        self.materials: dict[int, Material] = {}
        self._documents: dict[int, Document] = {}
        self._aliases: dict[int, int] = {}
        self._names: Counter[tuple[str, str]] = Counter()
        self._ids: dict[object, int] = {}
        self._suffix = model.path.suffix.lower()
        self._scale = settings.scale if settings.uses_file_scale else settings.scale / self._metres_per_unit()
        self._write()
        self.hierarchy = Hierarchy(model.name, self._documents, lambda _: None, self._aliases)

    def _metres_per_unit(self) -> float:
        return self.model.source.settings.number(b"UnitScaleFactor", 1.0) / 100 if self._suffix == ".fbx" else 1

    def _write(self) -> None:
        root = self.model.root
        if self._suffix == ".obj":
            root = _by_group(root)
        elif len(root.children) == 1 and not self.settings.keeps_top_node:
            root = root.children[0]
        pending: list[tuple[Node, Node | None, str, Matrix]] = [(root, None, f"{_ROOT}/root", IDENTITY)]
        while pending:
            node, parent, path, above = pending.pop()
            stands, origin = node.pivot or (node.matrix, IDENTITY)  # Unity puts a node at its pivot.
            self._write_node(node, parent, path, multiply(above, stands), origin)
            taken: Counter[str] = Counter()
            below = []
            for child in node.children:
                name = f"{child.name} {taken[child.name]}" if taken[child.name] else child.name
                taken[child.name] += 1
                below.append((child, node, f"{path}/{name}", origin))
            pending += reversed(below)

    def _write_node(self, node: Node, parent: Node | None, path: str, matrix: Matrix, origin: Matrix) -> None:
        name = node.name if parent else _ROOT

        def add(kind: str, *fields: str) -> None:
            file_id = self._id(node, "Renderer" if kind.endswith("Renderer") else kind)
            if kind != "GameObject":
                fields = (f"m_GameObject: {self._pointer(node, 'GameObject')}", *fields)
            body = "".join(f"\n  {line}" for line in fields)
            self._documents[file_id] = Document(_CLASSES[kind], file_id, kind, body, self.model.name)
            by_path = path if kind == "GameObject" else f"{path}/{kind}"
            for alias in (*self._file_ids(kind, name), *self._file_ids(kind, by_path)):
                self._aliases.setdefault(alias, file_id)

        shown = " ".join((node.name if parent else self.model.path.stem).split()).replace("'", "''")
        fields = [f"m_Name: '{shown}'"]
        if node.is_unread or self.model.is_unread:
            reason = "has a collider that is generated from what cannot be read" if self.settings.adds_colliders else ""
            fields.append(f"{objects.UNREAD}: {reason}")
        add("GameObject", *fields)
        father = self._pointer(parent, "Transform") if parent else "{fileID: 0}"
        add("Transform", f"m_Father: {father}", *self._transform(matrix))
        if node.draws:
            draw = node.draws[0]
            mesh = f"m_Mesh: {self._mesh(node, origin)}"
            slots = (each.material(index) for each in node.draws for index in _surfaces(each))
            materials = ["m_Materials:", *(f"- {self._material(each)}" for each in slots)]
            if draw.skin or any(submesh.morphs for submesh in draw.mesh.submeshes):
                joints = [self.model.nodes[joint] for joint in draw.skin.joints] if draw.skin else []
                bones = [f"- {self._pointer(joint, 'Transform')}" for joint in joints]
                add("SkinnedMeshRenderer", mesh, *materials, "m_Bones:", *bones)
            else:
                add("MeshFilter", mesh)
                add("MeshRenderer", *materials)
            if self.settings.adds_colliders:
                add("MeshCollider", mesh)
        if node.light and self.settings.has_lights:
            add("Light")
        if node.camera:
            add("Camera", "m_Enabled: 0")
        if parent is None and self.settings.has_rig:
            add("Animation" if self.settings.has_legacy_rig else "Animator")
        if levels := self._levels(node, is_root=parent is None):
            add("LODGroup", "m_LODs:", *levels)

    def _levels(self, node: Node, is_root: bool) -> list[str]:
        """Meshes that are named `_LOD0`, `_LOD1` and so on become an LOD group on the root."""
        levels: dict[str, list[str]] = defaultdict(list)
        below = list(node.children) if is_root else []
        for each in below:
            below += each.children
            if each.draws and (level := _LEVEL.search(each.name)):
                levels[level[1]].append(f"  - renderer: {self._pointer(each, 'Renderer')}")
        return [line for level in sorted(levels) for line in ("- renderers:", *levels[level])]

    def _transform(self, matrix: Matrix) -> list[str]:
        """In Unity's space, which is ours with X mirrored."""
        axes = [matrix[column:12:4] for column in range(3)]
        sizes = [math.hypot(*axis) for axis in axes]
        (a, b, c), (d, e, f), (g, h, i) = axes
        if a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g) < 0:
            sizes[0] = -sizes[0]
        x, y, z, w = quaternion([[part / (size or 1) for part in axis] for axis, size in zip(axes, sizes, strict=True)])
        right, up, forward = (part * self._scale for part in matrix[3:12:4])
        return [
            f"m_LocalPosition: {{x: {-right}, y: {up}, z: {forward}}}",
            f"m_LocalRotation: {{x: {x}, y: {-y}, z: {-z}, w: {w}}}",
            f"m_LocalScale: {{x: {sizes[0]}, y: {sizes[1]}, z: {sizes[2]}}}",
        ]

    def _mesh(self, node: Node, origin: Matrix) -> str:
        first = node.draws[0].mesh
        key = first.variant_of or first, len(first.submeshes), origin
        is_new, own = (key, "Mesh") not in self._ids, self._id(key, "Mesh")
        if is_new:
            matrix = multiply(scaling(self._scale), origin)
            submeshes = [
                replace(part, material=None, variants=(), load=part.load and deferred(_MOVED, part.load, matrix))
                for draw in node.draws
                for part in draw.mesh.submeshes
                if part.tri
            ]
            bounds = first.bounds and transform(first.bounds, matrix)
            self.meshes[own] = Mesh(node.name or first.name, submeshes, bounds, self.model.name)
        for alias in self._file_ids("Mesh", node.name, is_new):
            self.meshes.setdefault(alias, self.meshes[own])
        return f"{{fileID: {own}, guid: {self.settings.guid}}}"

    def _material(self, material: Material | None) -> str:
        name = material.name if material and not material.is_default else "No Name"
        if name in self.settings.remaps:
            return self.settings.remaps[name]
        if material is None or not self.settings.has_materials:
            return "{fileID: 0}"
        if (material, "Material") not in self._ids:
            for alias in (self._id(material, "Material"), *self._file_ids("Material", name)):
                self.materials.setdefault(alias, material)
        return f"{{fileID: {self._id(material, 'Material')}, guid: {self.settings.guid}}}"

    def _id(self, thing: object, kind: str) -> int:
        return self._ids.setdefault((thing, kind), _FIRST_ID + len(self._ids))

    def _pointer(self, node: Node, kind: str) -> str:
        return f"{{fileID: {self._id(node, kind)}}}"

    def _file_ids(self, kind: str, name: str, counts: bool = True) -> list[int]:
        """From the `.meta`'s tables, and by the hash that later versions use. Objects of one name are numbered."""
        from xxhash import xxh64_intdigest

        number = self._names[kind, name]
        if counts:
            self._names[kind, name] += 1
        hashed = xxh64_intdigest(f"Type:{kind}->{name}{number}".encode(errors="replace"))
        listed = self.settings.ids.get((_CLASSES[kind], name), [])
        return [*listed[number : number + 1], hashed - (hashed >> 63 << 64)]


def _surfaces(draw: Draw) -> list[int]:
    """Unity drops lines and points."""
    return [index for index, submesh in enumerate(draw.mesh.submeshes) if submesh.tri]


def _by_group(root: Node) -> Node:
    """Unity makes a child of each `g` group of an OBJ file, and takes no notice of `o`."""
    groups: dict[str, list[Draw]] = defaultdict(list)
    for node in root.children:
        groups[node.source or "default"] += node.draws
    return Node(children=[Node(name, draws=draws) for name, draws in groups.items()])
