"""What an image becomes when Unity imports it, on each platform."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...specs.formats import BC3, BC6H, FLOAT_FORMATS, FORMATS, PVRTC_2, PVRTC_4, RGBA8, BlockFormat
from ..blob import Blob
from ..fault import damaged
from ..image import Image, Variant
from ..images.channels import has_alpha, is_16_bit
from ..images.sizes import cube_face, power_above
from ..platforms import BROWSERS, MINI_GAMES
from .document import Node
from .formats import BY_NUMBER, R8, R16, RGBA4, RGBA16, WIDEST

DEFAULT_TAB = "DefaultTexturePlatform"
_BUILD_TARGETS = {"android": ("Android",), "ios": ("iOS", "iPhone"), "desktop": ("Standalone",), "web": ("WebGL",)}
_MINI_GAME_TARGETS = ("WeixinMiniGame", "MiniGame")  # Tuanjie's. Unity itself builds a mini game as WebGL.
_CONSOLES = ("PS4", "PS5", "XboxOne", "GameCoreXboxOne", "GameCoreScarlett", "Nintendo Switch", "Switch")
_NORMAL_MAP, _COOKIE, _LIGHTMAP, _CURSOR, _SPRITE, _SINGLE_CHANNEL = 1, 4, 6, 7, 8, 10
_CUBE, _ARRAY, _VOLUME = 2, 4, 8
_NORMAL, _HIGH, _LOW = 1, 2, 3
_NEAREST, _LARGER, _SMALLER = 1, 2, 3
_AUTOMATIC_16_BIT, _AUTOMATIC_TRUECOLOR, _AUTOMATIC_HDR = -2, -3, -6  # Before Unity 5.5.
_NO_ALPHA, _FROM_GREY = 0, 2


class Platform(NamedTuple):
    """One tab of the Inspector. None is what the file does not state."""

    max_size: int | None
    format: int | None
    compression: int | None
    splits_alpha: bool = False


class TextureSettings(NamedTuple):
    default: Platform
    overrides: Mapping[str, Platform]  # By build target.
    mipmapped: bool | None
    type: int | None
    shape: int | None
    npot_scale: int | None
    alpha_source: int | None
    columns: int
    rows: int


def texture_settings(importer: Node) -> TextureSettings:
    is_old = "platformSettings" not in importer
    # Since 5.5 the top-level format is a leftover, and the default entry has the size that counts.
    default = _platform(importer) if is_old else Platform(importer.integer("maxTextureSize", 1), None, None)
    overrides = {}
    for entry in importer.items("buildTargetSettings" if is_old else "platformSettings"):
        if not (target := entry.text("buildTarget")):
            raise damaged("a platform's settings have no `buildTarget`", entry.line)
        if target == DEFAULT_TAB:
            default = _platform(entry)
        elif is_old or entry.integer("overridden"):
            overrides[target] = _platform(entry)
    shape, mipmaps = importer.integer("textureShape"), importer.table("mipmaps").integer("enableMipMap")
    return TextureSettings(
        default,
        overrides,
        mipmapped=None if mipmaps is None else bool(mipmaps),
        type=_NORMAL_MAP if _is_old_normal_map(importer, is_old) else importer.integer("textureType"),
        shape=_CUBE if shape is None and importer.integer("generateCubemap") else shape,
        npot_scale=importer.integer("nPOTScale"),
        alpha_source=_FROM_GREY if importer.integer("grayScaleToAlpha") else importer.integer("alphaUsage"),
        columns=importer.integer("flipbookColumns", 0) or 1,
        rows=importer.integer("flipbookRows", 0) or 1,
    )


def _is_old_normal_map(importer: Node, is_old: bool) -> bool:
    bumpmap = importer.table("bumpmap")
    return is_old and bool(bumpmap.integer("externalNormalMap") or bumpmap.integer("convertToNormalMap"))


def _platform(entry: Node) -> Platform:
    size, format = entry.integer("maxTextureSize", 1), entry.integer("textureFormat")
    return Platform(size, format, entry.integer("textureCompression", 0), bool(entry.integer("allowsAlphaSplitting")))


def build_targets(platform: str) -> list[tuple[str, ...]]:
    """For each build that runs on a platform, the names of the tabs that it reads, of which the first override wins."""
    if platform == "console":
        return [(name,) for name in _CONSOLES]
    if platform in MINI_GAMES:
        return [(*_MINI_GAME_TARGETS, *_BUILD_TARGETS["web"])]
    return [_BUILD_TARGETS[platform]]


def variants(settings: TextureSettings, image: Image, blob: Blob, families: Mapping[str, str] | None) -> list[Variant]:
    """`families` is what the project's Player Settings make of Automatic."""
    alpha = settings.type in (_NORMAL_MAP, _LIGHTMAP) or settings.alpha_source == _FROM_GREY
    alpha = alpha or (settings.alpha_source != _NO_ALPHA and has_alpha(image, blob))
    return _on_each_platform(_Texture(settings, image, alpha, is_16_bit(image, blob)), families)


def atlas_variants(
    default: Platform, overrides: Mapping[str, Platform], page: Image, families: Mapping[str, str] | None
) -> list[Variant]:
    settings = TextureSettings(default, overrides, page.mipmapped, _SPRITE, None, None, None, 1, 1)
    return _on_each_platform(_Texture(settings, page, alpha=True, is_16_bit=False), families)


def _on_each_platform(texture: "_Texture", families: Mapping[str, str] | None) -> list[Variant]:
    settings = texture.settings

    def tab(targets: tuple[str, ...]) -> Platform:
        return next((settings.overrides[name] for name in targets if name in settings.overrides), settings.default)

    def chosen(platform: str) -> str | None:
        return next((families[name] for name in _BUILD_TARGETS[platform] if families and name in families), None)

    made = [texture.on("desktop", tab(_BUILD_TARGETS["desktop"]), "bc")]
    for each in dict.fromkeys(map(tab, build_targets("console"))):
        made.append(texture.on("console", each, "bc"))
    for phone in ("android", "ios"):
        each = tab(_BUILD_TARGETS[phone])
        if family := chosen(phone):
            made.append(texture.on(phone, each, family))
        else:  # A project that does not say may be built either way. With no project, the device decides.
            made.append(texture.on(phone, each, "astc"))
            made.append(texture.on(phone, each, "etc2")._replace(is_fallback=families is None))
    for platform in BROWSERS:
        each = tab(*build_targets(platform))
        made += _unpacked_if_need_be(texture.on(platform, each, chosen("web") or "bc"))
    return made


def _unpacked_if_need_be(variant: Variant) -> Iterator[Variant]:
    """Unity's player decompresses a format that the browser lacks."""
    yield variant
    if variant.stored_as and variant.stored_as.family:
        yield variant._replace(stored_as=RGBA16 if variant.stored_as == BC6H else RGBA8, is_fallback=True)


class _Texture(NamedTuple):
    settings: TextureSettings
    image: Image
    alpha: bool
    is_16_bit: bool

    @property
    def is_hdr(self) -> bool:
        """A normal map is imported as any other, whatever its file holds."""
        return self.image.stored_as in FLOAT_FORMATS and self.settings.type != _NORMAL_MAP

    def on(self, platform: str, tab: Platform, family: str) -> Variant:
        settings = self.settings
        width, height = self._size(tab.max_size or settings.default.max_size)
        block = self._format(platform, tab, family)
        if block in (PVRTC_2, PVRTC_4) and settings.type != _SPRITE and _is_power(width) and _is_power(height):
            width = height = max(width, height)
        if block and not self._can_encode(block, width, height):
            block = RGBA16 if self.is_hdr else RGBA8
        slices = settings.columns * settings.rows
        layers = {_CUBE: 6, _ARRAY: slices}.get(settings.shape or 0, 1)
        depth = slices if settings.shape == _VOLUME else 1
        return Variant(platform, width, height, block, settings.mipmapped, layers, depth)

    def _size(self, limit: int | None) -> tuple[int, int]:
        settings, width, height = self.settings, self.image.width, self.image.height
        if settings.shape == _CUBE:
            width = height = power_above(cube_face(width, height))
        elif settings.shape in (_ARRAY, _VOLUME):
            width, height = max(1, width // settings.columns), max(1, height // settings.rows)
        if settings.type != _SPRITE:
            width, height = _scaled(width, settings.npot_scale), _scaled(height, settings.npot_scale)
        if limit and (side := max(width, height)) > limit:
            width, height = max(1, round(width * limit / side)), max(1, round(height * limit / side))
        return width, height

    def _format(self, platform: str, tab: Platform, family: str) -> BlockFormat | None:
        if tab.format is None and tab.compression is None:
            return RGBA16 if self.is_hdr else None
        if tab.format is not None and tab.format > 0:
            if tab.splits_alpha and self.alpha and BY_NUMBER.get(tab.format) == FORMATS["etc2-rgb"]:
                return FORMATS["etc2-rgba"]  # Two textures of ETC1.
            return BY_NUMBER.get(tab.format, WIDEST)
        if tab.format in (_AUTOMATIC_16_BIT, _AUTOMATIC_HDR):
            return RGBA4 if tab.format == _AUTOMATIC_16_BIT else RGBA16
        if self.settings.type == _SINGLE_CHANNEL:  # No compressed format takes more.
            return R16 if self.is_16_bit else R8
        quality = _NORMAL if tab.compression is None else tab.compression
        if tab.format == _AUTOMATIC_TRUECOLOR or quality not in (_NORMAL, _HIGH, _LOW) or self.settings.type == _CURSOR:
            return RGBA16 if self.is_16_bit else RGBA8
        if self.settings.type == _COOKIE:
            return R8
        if self.is_hdr:  # Unity names a default only for desktops. None takes more than half floats.
            return BC6H if platform in ("desktop", "console") else RGBA16
        if family == "astc":
            return FORMATS[{_NORMAL: "astc-6x6", _HIGH: "astc-4x4", _LOW: "astc-8x8"}[quality]]
        if family == "etc2":
            return FORMATS["etc2-rgba" if self.alpha else "etc2-rgb"]
        if quality == _HIGH:
            return FORMATS["bc7"]
        return BC3 if self.alpha else FORMATS["bc1"]

    def _can_encode(self, block: BlockFormat, width: int, height: int) -> bool:
        """Unity leaves uncompressed what a format cannot hold."""
        is_power = _is_power(width) and _is_power(height)
        if block in (PVRTC_2, PVRTC_4):
            return is_power and width == height
        if block.width == 1 or is_power:
            return True
        return self.settings.mipmapped is False and (block.family == "astc" or width % 4 == height % 4 == 0)


def _is_power(side: int) -> bool:
    return side.bit_count() == 1


def _scaled(side: int, mode: int | None) -> int:
    if _is_power(side) or mode not in (_NEAREST, _LARGER, _SMALLER):
        return side
    above = power_above(side)
    if mode == _SMALLER or (mode == _NEAREST and side - above // 2 < above - side):
        return above // 2
    return above
