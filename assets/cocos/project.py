"""Where a project keeps its assets, and its presets for texture compression."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ..reading import Reading
from .document import Table, parse

_BUILDER = "settings/v2/packages/builder.json"
Formats = Mapping[str, tuple[str, ...]]


class Preset(NamedTuple):
    options: Formats  # By kind of platform, such as `miniGame`.
    overwrite: Formats  # By build platform, such as `wechatgame`.
    name: str = ""


class Compression(NamedTuple):
    presets: Mapping[str, Preset]
    makes_mipmaps: bool = True


def _built_in(etc: str, pvrtc: str, plain: str) -> Preset:
    astc = "astc_8x8"
    options = {"android": (astc, etc, plain), "ios": (astc, pvrtc, plain), "miniGame": (etc, pvrtc, plain)}
    return Preset(options | {"web": (astc, etc, pvrtc, plain)}, {})


_BUILT_IN = {
    "default": _built_in("etc1_rgb", "pvrtc_4bits_rgb", "jpg"),
    "transparent": _built_in("etc1_rgb_a", "pvrtc_4bits_rgb_a", "png"),
}


def assets_folder(reading: Reading) -> Path:
    """The project's, above the file. A folder inside that may have the same name, and then has a `.meta`."""
    folders = (folder for folder in reading.file.path.parents if folder.name == "assets")
    return next((each for each in folders if not reading.files.sidecar(each, ".meta")), reading.file.path.parent)


def compression_of(reading: Reading, asset: Path) -> Compression:
    for folder in asset.parents:
        if folder.name == "assets" and reading.files.has(folder.parent / _BUILDER):
            return reading.library.read(folder.parent / _BUILDER, _read_builder)
    return Compression(_BUILT_IN)


def _read_builder(reading: Reading) -> Compression:
    blob = reading.file.blob
    config = parse(blob.peek(0, blob.length)).table("textureCompressConfig")
    # A custom format is another tool's way to make a known one.
    custom = {id: each.get("format", str) or id for id, each in config.table("customConfigs").tables().items()}

    def formats(table: Table) -> Formats:
        return {key: tuple(custom.get(name, name) for name in each.values) for key, each in table.tables().items()}

    stated = config.table("defaultConfig").tables() | config.table("userPreset").tables()
    presets = {
        id: Preset(formats(each.table("options")), formats(each.table("overwrite")), str(each.values.get("name", "")))
        for id, each in stated.items()
    }
    return Compression(_BUILT_IN | presets, config.get("genMipmaps", bool) is not False)
