"""Follows a scene's references through its project, and loads each asset once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from ...report.diagnostic import InputError
from ...report.words import listed
from ..fault import Fault, damaged, printable
from ..formats import format_of, is_content
from ..gaps import DRAWING, IMAGE, MODEL, SHAPE, SIZE, SOUND
from ..image import Texture
from ..model import Draw, Material, Model
from ..reading import Reading
from ..rules import DUPLICATE_ID, MISSING_FILE, MISSING_META, MISSING_SCRIPT, SCENE_CYCLE, UNKNOWN_ID
from . import memory
from .atlases import atlas_above, read_atlas
from .findings import Problems
from .internal import internal_texture, is_internal_material, script_uuid
from .looks import decode_material
from .meta import Meta, read_meta
from .models import ImportedModel
from .objects import Geometry, Prefab
from .prefabs import Expansion
from .primitives import NAMES, PRIMITIVES, primitive, primitive_bytes
from .project import assets_folder
from .records import Document, Link, Record, parse_document, uuid_in
from .scripts import Scripts

T = TypeVar("T")

_IMAGES = (".png", ".jpg", ".jpeg", ".webp", ".tga", ".bmp", ".psd", ".tif", ".tiff", ".hdr", ".exr")
_MODELS = (".fbx", ".gltf", ".glb")
# For each class of asset: the figures that it adds to, and the files that it comes from.
_CLASSES = {
    "cc.Prefab": (MODEL, (".prefab", *_MODELS)),
    "cc.Mesh": (SHAPE, _MODELS),
    "cc.Material": (IMAGE, (".mtl", *_MODELS)),
    "cc.Texture2D": (IMAGE, _IMAGES + _MODELS),
    "cc.ImageAsset": (IMAGE, _IMAGES),
    "cc.SpriteFrame": (IMAGE, (*_IMAGES, ".plist")),
    "cc.SpriteAtlas": (IMAGE, (".plist", ".pac")),
    "cc.TextureCube": (IMAGE, (*_IMAGES, ".cubemap")),
    "cc.AudioClip": (SOUND, (".mp3", ".ogg", ".wav", ".m4a", ".aac")),
    "cc.AnimationClip": (SOUND, (".anim", *_MODELS)),
    "cc.Skeleton": (SOUND, _MODELS),
    "cc.TTFFont": (SIZE, (".ttf", ".otf")),
    "cc.BitmapFont": (IMAGE, (".fnt",)),
    "sp.SkeletonData": (IMAGE, (".skel", ".json")),
    "cc.TiledMapAsset": (IMAGE, (".tmx",)),
    "script": (MODEL, (".ts", ".js")),
}
_FREE = ("cc.EffectAsset", "cc.PhysicsMaterial", "cc.PhysicMaterial", "cc.SceneAsset")  # They add to no figure.
_OPTIONAL = {"script": MODEL | SIZE, "cc.TTFFont": SIZE, "cc.Font": SIZE}  # A scene is measured without them.
_PREFAB_INFO = ("cc.PrefabInfo", "cc.PrefabLink")  # These load their prefab only if they make an instance of it.
_SCANNED = ("animation-clip", "animation-graph", "animation-graph-variant", "terrain")


@dataclass(eq=False, slots=True)
class Resource:
    """An asset, or a part of one. It is empty if it could not be loaded."""

    textures: Sequence[Texture] = ()
    material: Material | None = None
    geometry: Geometry | None = None
    prefab: Prefab | None = None
    path: Path | None = None  # Of a prefab or a model.


_NOTHING = Resource()


class Loader:
    def __init__(self, reading: Reading) -> None:
        self.problems = Problems()
        self.memory = memory.Memory({reading.file.identity: reading.file.blob.length})
        self._reading, self._library, self._folder = reading, reading.library, assets_folder(reading)
        self._ids = reading.files.ids(self._folder)
        self._scripts = Scripts(reading, self._folder)
        self._known: dict[str, Resource] = {}
        self._models: dict[Path, ImportedModel] = {}
        self._inside: dict[Texture, Texture] = {}
        self._open: list[Path] = []  # The prefabs that are being expanded, outermost first.
        self._pending: list[Link] = []  # Fields may name prefabs in a circle, so these wait until none is open.
        self._kept: set[Path] = set()
        self._placed: set[Path] = set()
        self._default = Material(is_default=True)

    def expand(self, path: Path, document: Document) -> Prefab:
        self._open.append(path)
        try:
            prefab = Expansion(document, self.problems, self._instanced).prefab()
        finally:
            self._open.pop()
        for number, record in enumerate(document.records):
            if record.kind not in _PREFAB_INFO:
                self._pending += document.links.get(number, ())
            if "node" in record.values and (uuid := script_uuid(record.kind)):
                self._pending.append(Link(uuid, "script", record.file, record.line))
        return prefab

    def load_links(self, document: Document) -> None:
        self._pending += [link for links in document.links.values() for link in links]

    def load_own(self) -> None:
        """The file that is being read, if it is no scene, prefab or material."""
        file = self._reading.file
        meta, link = self._library.read(Path(f"{file.path}.meta"), read_meta), Link("", "", file.name, None)
        self._other(link, file.path, meta)
        if meta.importer in ("spine-data", "terrain", "tiled-map"):
            self.problems.doubt(link, meta.importer, "makes triangles at run time, which are not counted", DRAWING)

    def load_kept(self) -> None:
        """All else that the files name. What those name in turn joins the list."""
        for link in self._pending:
            resource = self._load(link)
            if resource.prefab and resource.path:
                self._kept.add(resource.path)
                name = resource.prefab.name
                predicate = f"keeps {printable(name)} for a script to spawn, so only its memory is counted"
                self.problems.doubt(link, name, predicate, MODEL - IMAGE)

    def not_placed(self) -> set[Path]:
        return self._kept - self._placed

    def geometry(self, link: Link) -> Geometry | None:
        return self._load(link).geometry

    def read(self, uuid: str, reader: Callable[[Reading], T]) -> T:
        """What `reader` makes of an asset's file. Raises `Fault` or `InputError`."""
        if not (paths := self._ids.find(uuid)):
            raise Fault(UNKNOWN_ID, f"names the UUID {printable(uuid)}, which no asset has")
        return self._library.read(paths[0], reader)

    def material(self, uuid: str) -> Material:
        """This and `textures` are for after `load_kept`."""
        return self._known.get(uuid, _NOTHING).material or self._default

    def textures(self, uuid: str) -> Sequence[Texture]:
        return self._known.get(uuid, _NOTHING).textures

    def _instanced(self, link: Link) -> Prefab | None:
        resource = self._load(link)
        if resource.path:
            self._placed.add(resource.path)
        return resource.prefab

    def _load(self, link: Link) -> Resource:
        if known := self._known.get(link.uuid):
            return known
        owner, _, id = link.uuid.partition("@")
        if owner == PRIMITIVES and id in NAMES:
            self.memory.data[link.uuid] = primitive_bytes(NAMES[id])
            resource = Resource(geometry=Geometry(Draw(primitive(NAMES[id]))))
        elif owner == PRIMITIVES or link.kind in _FREE or is_internal_material(owner):
            resource = Resource(material=Material("built-in") if link.kind == "cc.Material" else None)
        elif texture := internal_texture(owner[:8]):
            resource = Resource(self._keep([texture]))
        elif (path := self._find(link, owner)) is None:
            resource = Resource()
        elif path in self._open:
            self._tell_cycle(link, path)
            return Resource()
        else:
            if path.suffix != ".prefab":  # Anything else that leads back to itself finds nothing more.
                self._known[link.uuid] = Resource()
            resource = self._guarded(link, path, partial(self._read, link, path, id.partition("@")[0])) or Resource()
        self._known[link.uuid] = resource
        return resource

    def _find(self, link: Link, owner: str) -> Path | None:
        name = self._reading.files.source.name
        figures, suffixes = _CLASSES.get(link.kind, (MODEL, ()))
        paths = self._ids.find(owner)
        if len(paths) > 1:
            predicate = f"names the UUID {printable(owner)}, which {listed([name(path) for path in paths])} both have"
            help = "Delete the .meta file of the copy, and open the project so that the editor gives it a new UUID."
            self.problems.flaw(link.file, Fault(DUPLICATE_ID, predicate, help, link.line), figures)
        if paths:
            return paths[0]
        what = f"{printable(link.kind.removeprefix('cc.') or 'asset')} {printable(link.uuid)}"
        strays = [name(path) for path in self._ids.without_meta() if _may_be(path, suffixes)]
        if strays:
            predicate = f"names the {what}, which no .meta file has, and there is no {printable(strays[0])}.meta"
            help = "Commit the .meta file beside each asset. It holds the UUID by which scenes name the asset."
            self.problems.flaw(link.file, Fault(MISSING_META, predicate, help, link.line), figures)
        elif link.kind == "script":
            predicate, help = f"names the {what}, which is not in the project", "Restore it, or remove the component."
            self.problems.doubt(link, link.uuid, predicate, figures | SIZE, help, MISSING_SCRIPT)
        else:
            predicate = f"names the {what}, which is not in the project, so it is not counted"
            help = "If it is the engine's or an extension's, leave room for it. If it was deleted, clear the field."
            self.problems.doubt(link, link.uuid, predicate, figures | SIZE, help, UNKNOWN_ID)
        return None

    def _tell_cycle(self, link: Link, path: Path) -> None:
        ring = [self._reading.files.source.name(each) for each in (*self._open[self._open.index(path) :], path)]
        predicate = f"is in a cycle of prefabs: {' -> '.join(ring)}"
        self.problems.flaw(link.file, Fault(SCENE_CYCLE, predicate, "Remove one of the instances.", link.line), MODEL)

    def _guarded(self, link: Link, path: Path, read: Callable[[], T]) -> T | None:
        """A fault in the asset is told at the reference to it."""
        name = self._reading.files.source.name(path)
        figures, _ = _CLASSES.get(link.kind, (MODEL, ()))
        try:
            return read()
        except Fault as fault:
            fault.side_file = fault.side_file or name
            self.problems.flaw(link.file, fault.through(f"names {printable(name)}", link.line), figures)
        except InputError as error:
            for found in error.diagnostics:
                self.problems.relay(link, found, figures)
        return None

    def _read(self, link: Link, path: Path, id: str) -> Resource:
        files = self._reading.files
        if not files.has(path) and link.kind in _OPTIONAL:
            name = files.source.name(path)
            predicate, figures = f"names {printable(name)}, which does not exist", _OPTIONAL[link.kind]
            self.problems.doubt(link, name, predicate, figures, "Restore it, or clear the field.", MISSING_SCRIPT)
            return Resource()
        if not files.has(path):
            raise Fault(MISSING_FILE, "does not exist", "Restore it. Its .meta file is still there.")
        meta = self._library.read(Path(f"{path}.meta"), read_meta)
        if meta.importer in ("fbx", "gltf"):
            return self._model_part(link, path, meta, id)
        if meta.importer == "image":
            return self._image(link, path, meta.parts.get(id))
        if meta.importer == "scene":  # A script may load it later, in place of this one.
            return Resource()
        file = files.get(path)
        if meta.importer in ("typescript", "javascript"):
            if spawner := self._scripts.spawner(path):
                name = files.source.name(spawner)
                subject = "that" if spawner == path else f"its import {printable(name)}"
                predicate = f"has the script {printable(file.name)}, and what {subject} spawns or loads is not counted"
                self.problems.doubt(link, name, predicate, MODEL)
            return Resource()
        self.memory.files[file.identity] = file.blob.length
        if meta.importer == "prefab" and path.suffix == ".prefab":
            return Resource(prefab=self.expand(path, self._library.read(path, _read_document)), path=path)
        if meta.importer == "material":
            return self._material(file.name, self._library.read(path, _read_document).records[0])
        return Resource(self._other(link, path, meta))

    def _other(self, link: Link, path: Path, meta: Meta) -> list[Texture]:
        file, uuids = self._reading.files.get(path), memory.images_named(meta)
        if meta.importer in ("audio-clip", "instantiation-mesh"):
            return self._whole(self._library.model(path))
        if meta.importer == "video-clip":  # It is no texture: the platform plays it, over the canvas.
            predicate = "is played by the platform, whose memory for it is not counted"
            self.problems.doubt(Link("", "", file.name, None), "video", predicate, SOUND)
        if meta.importer == "render-texture":
            return self._keep([memory.render_texture(file.identity, file.name, meta)])
        if meta.importer == "auto-atlas":
            return self._keep(self._library.read(path, read_atlas).pages)
        if meta.importer in _SCANNED:
            contents = self._library.read(path, memory.read_contents)
            self.memory.data[file.blob.address] = (
                file.blob.length if path.suffix == ".terrain" else 4 * contents.numbers
            )
            self._pending += [Link(uuid, _guess(meta), file.name, None) for uuid in contents.uuids]
        if meta.importer == "spine-data":
            if found := self._reading.files.find(
                path.parent, [path.stem + end for end in (".atlas", ".atlas.txt", ".txt")]
            ):
                return self._named_by(link, found, set())
            raise Fault(MISSING_FILE, "has no .atlas file beside it", "Export the skeleton again with its atlas.")
        if meta.importer in ("dragonbones-atlas", "tiled-map"):
            return self._named_by(link, path, set())
        return self._images(Link(uuid, "cc.Texture2D", link.file, link.line) for uuid in uuids)

    def _images(self, links: Iterable[Link]) -> list[Texture]:
        return [texture for link in links for texture in self._load(link).textures]

    def _named_by(self, link: Link, path: Path, seen: set[Path]) -> list[Texture]:
        seen.add(path)
        textures: list[Texture] = []
        for spelling in self._library.read(path, memory.read_named_files):
            other = self._reading.side_file(path.parent, [spelling, Path(spelling).name]).path
            if other.suffix.lower() != ".tsx":
                textures += self._whole(self._library.model(other))
            elif other not in seen:
                textures += self._named_by(link, other, seen)
        return textures

    def _whole(self, model: Model) -> list[Texture]:
        self.memory.take(model)
        self.problems.add(model.warnings)
        return self._keep(model.textures)

    def _keep(self, textures: Iterable[Texture]) -> list[Texture]:
        kept = list(textures)
        self.memory.textures.update(dict.fromkeys(kept))
        return kept

    def _image(self, link: Link, path: Path, part: Meta | None) -> Resource:
        model = self._library.model(path)
        if part and part.importer == "sprite-frame" and (pac := atlas_above(self._ids, path)):
            atlas = self._guarded(link, pac, partial(self._library.read, pac, read_atlas))
            if atlas and path in atlas.packed:
                self.memory.take(model)
                return Resource(self._keep(atlas.pages))
        return Resource(self._whole(model))

    def _material(self, name: str, record: Record) -> Resource:
        if record.kind != "cc.Material":
            raise damaged("it holds no material", record.line)
        passes = [each for each in record.items("_props") if type(each) is dict]
        values = {key: value for each in reversed(passes) for key, value in each.items()}
        textures: dict[Texture, None] = {}
        maps: dict[str, Texture] = {}
        for key, value in (item for each in passes for item in each.items()):
            uuids = filter(None, map(uuid_in, value if type(value) is list else [value]))
            for texture in self._images(Link(uuid, "cc.Texture2D", record.file, record.line) for uuid in uuids):
                textures[maps.setdefault(key, texture)] = textures[texture] = None
        effect = uuid_in(record.values.get("_effectAsset"))
        values["is_blended"] = str(record.values.get("_techIdx", 0)) != "0"
        load = partial(decode_material, name, effect, record._replace(values=values), maps)
        return Resource(list(textures), Material(name, list(textures), load))

    def _model_part(self, link: Link, path: Path, meta: Meta, id: str) -> Resource:
        if path not in self._models:
            self._models[path] = ImportedModel(model := self._library.model(path), meta)
            self.memory.data.update(model.data)
            self.memory.files.update({file: size for file, size in model.files.items() if not _is_image(file)})
            # The editor finds images by its own rules, and materials are often replaced, so their faults wait.
            self.problems.add(found for found in model.warnings if not _is_about_images(found.data))
        imported, part = self._models[path], meta.parts.get(id)
        name, kind = imported.model.name, part.importer if part else ""
        if kind == "gltf-scene":
            self._pending += [Link(uuid, "cc.Material", link.file, link.line) for uuid in imported.material_uuids()]
            for material in imported.unlisted_materials():
                self._imported_material(link, imported, material)
            return Resource(prefab=imported.prefab(), path=path)
        if kind == "gltf-mesh" and (geometry := imported.mesh(id)):
            return Resource(geometry=geometry)
        if part and kind == "gltf-material":
            if edited := meta.settings.table("materials").get(link.uuid, dict):
                return self._material(f"{name}#{part.name}", Record(edited, None, f"{name}.meta"))
            return self._imported_material(link, imported, imported.material(part) or Material(part.name))
        if part and kind == "texture":
            return Resource(self._by_uri(link, part.settings.get("imageUuidOrDatabaseUri", str) or ""))
        if part and kind == "gltf-embeded-image":
            number = part.settings.get("gltfIndex", int) or 0
            if remap := self._image_setting(meta, number, "remap"):
                return Resource(self._by_uri(link, remap))
            if texture := imported.image(number, part.name.removesuffix(".image")):
                return Resource(self._model_textures(imported, [texture]))
        if kind in ("", "gltf-mesh", "gltf-embeded-image"):
            what = printable(part.name if part else f"the part {id}")
            predicate = f"names {what} of {printable(name)}, which was not found there, so it is not counted"
            help = "Open the project, so that the editor imports the model again, and assign the field again."
            figures, _ = _CLASSES.get(link.kind, (MODEL, ()))
            self.problems.doubt(link, link.uuid, predicate, figures, help, unread=name if kind == "gltf-mesh" else None)
        return Resource()

    def _imported_material(self, link: Link, imported: ImportedModel, material: Material) -> Resource:
        meta, textures = imported.meta, list(material.textures)
        has_lost_images = any(_is_about_images(found.data) for found in imported.model.warnings)
        others: list[Texture] = []
        for number in range(len(meta.settings.get("imageMetas", list) or [])):
            remap, uri, name = (self._image_setting(meta, number, key) for key in ("remap", "uri", "name"))
            own = imported.image(number, name)
            if remap and own in textures:
                textures.remove(own)
                others += self._by_uri(link, remap)
            elif own is None and (remap or has_lost_images):  # Which material samples it is not known.
                others += self._by_uri(link, remap or uri)
        textures = self._model_textures(imported, textures) + others
        return Resource(textures, replace(material, textures=textures))

    def _model_textures(self, imported: ImportedModel, textures: list[Texture]) -> list[Texture]:
        model, meta = imported.model, imported.meta
        for texture in textures:
            if texture in self._inside:
                continue
            if not texture.header.name.startswith(f"{model.name}#"):
                path = self._reading.files.path_from(self._reading.files.source.cwd, texture.header.name)
                self.memory.take(self._library.model(path))
                continue
            images = (part for part in meta.parts.values() if part.importer == "gltf-embeded-image")
            numbered = ((part.settings.get("gltfIndex", int) or 0, part) for part in images)
            own = (part for n, part in numbered if imported.image(n, part.name.removesuffix(".image")) is texture)
            self._inside[texture] = memory.embedded_texture(self._reading, model.path, texture, meta, next(own, None))
        return self._keep(self._inside.get(texture, texture) for texture in textures)

    def _image_setting(self, meta: Meta, number: int, key: str) -> str:
        image = dict(enumerate(meta.settings.get("imageMetas", list) or [])).get(number)
        return Record(image).text(key) if type(image) is dict else ""

    def _by_uri(self, link: Link, uri: str) -> list[Texture]:
        """A UUID, or a path such as `db://assets/a.png`. A model is imported without the images that it lacks."""
        if not uri.startswith("db://"):
            return self._images([Link(uri, "cc.ImageAsset", link.file, link.line)]) if uri else []
        path = self._reading.files.find(self._folder, [uri.removeprefix("db://assets/")])
        return self._whole(self._library.model(path)) if path and _is_image(path) else []


def _read_document(reading: Reading) -> Document:
    return parse_document(reading.file.blob.read(0, reading.file.blob.length), reading.file.name)


def _guess(meta: Meta) -> str:
    """The class of what such a file names."""
    return {"terrain": "cc.Texture2D", "animation-clip": "cc.SpriteFrame"}.get(meta.importer, "cc.AnimationClip")


def _may_be(path: Path, suffixes: tuple[str, ...]) -> bool:
    return (path.suffix.lower() in suffixes or (not suffixes and is_content(path))) and not path.name.endswith(".d.ts")


def _is_image(path: Path) -> bool:
    format = format_of(path)
    return bool(format and format.kind == "image")


def _is_about_images(data: Mapping[str, Any]) -> bool:
    return "at_least" in data and set(data["at_least"]) <= IMAGE | SIZE
