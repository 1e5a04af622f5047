"""Every format that is known, by suffix. A new one is one reader and one row of `_ROWS`."""

from pathlib import Path
from typing import NamedTuple

from .blob import Blob
from .gaps import IMAGE, MODEL, SOUND
from .model import Model, deferred
from .reading import Reading

# What the files hold; their reader, as a module and its function, or none if only their size is known; their suffixes.
_ROWS = (
    ("model", "gltf.read:read_gltf", "gltf glb vrm"),
    ("model", "obj.read:read_obj", "obj"),
    ("model", "ply.read:read_ply", "ply"),
    ("model", "stl:read_stl", "stl"),
    ("model", "fbx.read:read_fbx", "fbx"),
    ("scene", "godot.read:read_godot", "tscn tres"),
    ("scene", "formats:read_if_godot", "scn res mesh meshlib multimesh"),
    ("material", "formats:read_if_godot", "material"),
    ("animation", "formats:read_if_unity", "anim"),
    ("scene", "unity.read:read_unity", "unity"),
    ("resource", "formats:read_if_unity", "asset spriteatlas spriteatlasv2"),
    ("resource", "formats:read_if_unity", "controller overridecontroller playable guiskin fontsettings terrainlayer"),
    ("resource", "unity.read:read_unity", "uxml uss tss shadergraph"),
    ("material", "formats:read_if_unity", "mat"),
    ("image", "formats:read_if_unity", "cubemap rendertexture"),
    ("image", "formats:read_if_godot", "lmbake"),
    ("scene", "placed_by_code:read_placements", "placements"),
    ("scene", "cocos.read:read_cocos", "scene"),
    ("scene", "cocos.read:refuse_version_2", "fire"),
    ("scene", "formats:read_by_first_byte", "prefab"),
    ("material", "formats:read_by_first_byte", "mtl"),
    ("image", "formats:read_image", "png jpg jpeg jpe jfif webp ktx2 dds astc"),
    ("image", "formats:read_image", "tga bmp tif tiff gif psd psb hdr exr"),
    ("image", "svg:read_svg", "svg"),
    ("sound", "sound.measure:read_sound", "wav ogg oga opus mp3 flac"),
    ("font", "formats:read_font", "ttf otf ttc woff woff2"),
    ("model", "", "dae 3ds 3mf abc drc lwo pmx pmd vox x3d wrl usd usda usdc usdz"),
    ("model", "", "md2 md3 md5mesh mdl smd b3d iqm ms3d bsp splat ksplat spz spm st st9"),
    ("model", "", "blend c4d ma max mb skp ztl zpr 3dm bbmodel babylon"),
    ("scene", "", "mir mirb terrain escn umap tmx tmj ldtk"),
    ("resource", "", "uasset"),
    ("archive", "", "pck pak unity3d assetbundle unitypackage"),
    ("material", "", "sbsar"),
    ("image", "", "ktx avif basis heic jxl pkm pvr qoi svgz"),
    ("image", "", "iff pict ase aseprite kra xcf ctex"),
    ("video", "", "mp4 m4v mov webm ogv avi mkv wmv"),
    ("sound", "", "aac aif aiff m4a wma caf qoa xm s3m bank bnk wem"),
    ("animation", "", "vrma bvh skel"),
)
# The figures that a file of each kind leaves unknown, if it is not read. Any other kind may hold anything.
_UNKNOWN = {"material": IMAGE, "image": IMAGE, "video": IMAGE, "sound": SOUND, "animation": SOUND}


class Format(NamedTuple):
    kind: str
    reader: str

    @property
    def has_nodes(self) -> bool:
        return self.kind in ("model", "scene")

    def read(self, reading: Reading) -> Model:
        if not self.reader:
            return reading.size_only(self.kind, _UNKNOWN.get(self.kind, MODEL))
        return deferred(self.reader)(reading)  # A run imports only the readers that it needs.


FORMATS = {f".{suffix}": Format(kind, reader) for kind, reader, suffixes in _ROWS for suffix in suffixes.split()}
_GODOT_PROJECT = Format("settings", "godot.read:read_project")  # It is no content, but its autoloads load some.
MODEL_SUFFIXES = tuple(suffix for suffix, format in FORMATS.items() if format.has_nodes and format.reader)


def format_of(path: Path) -> Format | None:
    return _GODOT_PROJECT if path.name == "project.godot" else FORMATS.get(path.suffix.lower())


def is_content(path: Path) -> bool:
    """Whether the suffix is that of a model, scene, image or sound, readable or not."""
    return path.suffix.lower() in FORMATS


def is_model(path: Path) -> bool:
    """Whether the suffix is that of a model that is read. A scene, which places other files, is none."""
    format = format_of(path)
    return bool(format and format.kind == "model" and format.reader)


def is_sound(path: Path) -> bool:
    format = format_of(path)
    return bool(format and format.kind == "sound")


def is_godot(path: Path) -> bool:
    """Whether the suffix is that of a Godot scene or resource."""
    format = format_of(path)
    return bool(format and format.reader.endswith("_godot"))


def why_no_model(model: Model) -> str | None:
    """A predicate, if the file is no model or scene that can be read."""
    if model.is_unread:
        return "is in a format that cannot be read"
    format = format_of(model.path)
    return None if model.role or (format and format.has_nodes) else "is not a model or a scene"


def read_if_godot(reading: Reading) -> Model:
    """Other programs use the suffixes of Godot's binary files too."""
    if reading.file.blob.peek(0, 4) in (b"RSRC", b"RSCC"):
        return deferred("godot.read:read_godot")(reading)
    kind = FORMATS[reading.file.path.suffix.lower()].kind
    return reading.size_only("resource" if kind == "scene" else kind, _UNKNOWN.get(kind, MODEL))


def read_if_unity(reading: Reading) -> Model:
    """Other programs use the suffixes of Unity's assets too."""
    if deferred("unity.objects:is_serialised")(reading.file.blob):
        return deferred("unity.read:read_unity")(reading)
    return read_if_godot(reading)


def is_cocos_asset(reading: Reading) -> bool:
    """Whether it is a file that is measured only by what its Cocos Creator `.meta` says it is."""
    path = reading.file.path
    if path.suffix.lower() not in (".anim", ".cubemap", ".mp4", ".skel", ".terrain", ".tmx"):
        return False
    meta = reading.files.sidecar(path, ".meta")
    return meta is not None and _is_json(reading.files.get(meta).blob)


def _is_json(blob: Blob) -> bool:
    return blob.peek(0, 64).lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"[", b"{"))


def read_by_first_byte(reading: Reading) -> Model:
    """Cocos Creator's prefabs and materials are JSON. Unity's prefabs and an OBJ's materials have the same suffixes."""
    if _is_json(reading.file.blob):
        return FORMATS[".scene"].read(reading)
    return FORMATS[".unity"].read(reading) if reading.file.path.suffix.lower() == ".prefab" else reading.model()


def read_image(reading: Reading) -> Model:
    return reading.model(is_unread=reading.texture(reading.file.blob, reading.file.name) is None)


def read_font(reading: Reading) -> Model:
    """A font costs its size, until something draws text with it."""
    return reading.model()
