"""Lighter settings for a Unity texture or sound. They go in whichever tabs of the Inspector the target reads."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from ....assets.image import Image
from ....assets.platforms import BROWSERS, PLATFORMS
from ....assets.pricing import Pricing
from ....assets.unity.document import Node
from ....assets.unity.formats import BY_NUMBER
from ....assets.unity.meta import parse_meta
from ....assets.unity.sounds import groups_of
from ....assets.unity.textures import DEFAULT_TAB, build_targets, texture_settings
from ....specs.formats import BC3, FORMATS
from .text import Edit, line_span, sizes_below, with_lines, with_value

_LEAST_SIZE, _DEFAULT_SIZE = 32, 2048
_AUTOMATIC = -1
_QUALITIES = {2: "High Quality", 1: "Normal Quality", 3: "Low Quality"}
_ASTC = {48: "ASTC 4x4", 50: "ASTC 6x6", 51: "ASTC 8x8"}
_CURSOR = 7
_POINT = 0
_COMPRESSED_IN_MEMORY, _STREAMING = 1, 2
_LEAST_STREAMED_SECONDS = 10  # Effects are shorter. They play many at once, and each would need its own stream.

Change = Callable[[str], Edit]


def texture_edits(text: str, image: Image, pricing: Pricing) -> Iterator[Edit]:
    """`image` is what the device loads now."""
    importer = _importer(text)
    settings = texture_settings(importer)
    if importer.integer("isReadable") or settings.type == _CURSOR:  # Scripts may count on its very pixels.
        return
    builds = [names for platform in sorted(pricing.platforms or PLATFORMS) for names in build_targets(platform)]
    tabs = sorted({next(filter(settings.overrides.__contains__, names), DEFAULT_TAB) for names in builds})
    compressions: list[Change] = []
    if all(_holds_color(settings.overrides.get(tab, settings.default).format) for tab in tabs):
        is_old = "platformSettings" not in importer
        compressions += [partial(_compressed, tabs, quality) for quality in ([None] if is_old else _QUALITIES)]
        # Automatic means DXT in a browser, which a phone has to unpack.
        if not is_old and "astc" in pricing.samples and pricing.platforms and pricing.platforms <= set(BROWSERS):
            compressions += [partial(_as_astc, tabs, number) for number in _ASTC]
    # Point filtering marks pixel art, whose texels would show as larger blocks.
    is_pixel_art = importer.table("textureSettings").integer("filterMode") == _POINT
    resized = [] if is_pixel_art else [_limited(text, tabs, size) for size in sizes_below(image.side, _LEAST_SIZE)]
    for first in (Edit(text, ""), *resized):
        yield first
        for second in (compress(first.text) for compress in compressions):
            yield Edit(second.text, ", ".join(filter(None, (first.detail, second.detail))))


def sound_edits(text: str, seconds: float, pricing: Pricing) -> Iterator[Edit]:
    """Only how it is loaded changes, so it sounds the same."""
    overrides = _importer(text).table("platformSettingOverrides").fields
    platforms = pricing.platforms or PLATFORMS
    tabs = {next(filter(overrides.__contains__, groups_of(platform)), "") for platform in platforms}
    if "console" in platforms:
        tabs |= set(overrides).difference(*map(groups_of, PLATFORMS))
    loads = {_COMPRESSED_IN_MEMORY: "Compressed In Memory"}
    if seconds >= _LEAST_STREAMED_SECONDS:
        loads[_STREAMING] = "Streaming"
    for load_type, name in loads.items():
        edited = text
        for tab in sorted(tabs):
            importer = _importer(edited)
            node = importer.table("platformSettingOverrides").table(tab) if tab else importer.table("defaultSettings")
            # A browser cannot stream, and decodes such a sound whole.
            if node.integer("loadType") != _STREAMING or set(platforms) <= set(BROWSERS):
                edited = _with_keys(edited, node, {"loadType": load_type})
        yield Edit(edited, f"Load Type {name}")


def _holds_color(format: int | None) -> bool:
    """A format of one or two channels, or of floats, was chosen for what the shader reads from it."""
    return format is None or format < 0 or BY_NUMBER.get(format) in (*FORMATS.values(), BC3)


def _limited(text: str, tabs: list[str], size: int) -> Edit:
    changed = []
    for tab in tabs:
        node = _tab(text, tab)
        if (node.integer("maxTextureSize") or size + 1) > size:
            text = _with_keys(text, node, {"maxTextureSize": size})
            changed.append(tab)
    return Edit(text, f"Max Size {size}{_for(changed)}")


def _compressed(tabs: list[str], quality: int | None, text: str) -> Edit:
    """Before Unity 5.5 there was one quality."""
    keys = {"textureFormat": _AUTOMATIC} | ({"textureCompression": quality} if quality else {})
    for tab in tabs:
        text = _with_keys(text, _tab(text, tab), keys)
    return Edit(text, (f"Compression {_QUALITIES[quality]}" if quality else "Format Compressed") + _for(tabs))


def _as_astc(tabs: list[str], number: int, text: str) -> Edit:
    """The default tab cannot name a compressed format, so WebGL gets an override with its other settings."""
    if DEFAULT_TAB in tabs:
        size = _tab(text, DEFAULT_TAB).integer("maxTextureSize") or _DEFAULT_SIZE
        if "WebGL" not in _entries(_importer(text)):
            text = _with_web_tab(text)
        text = _with_keys(text, _tab(text, "WebGL"), {"maxTextureSize": size, "overridden": 1})
    tabs = sorted({"WebGL" if tab == DEFAULT_TAB else tab for tab in tabs})
    for tab in tabs:
        text = _with_keys(text, _tab(text, tab), {"textureFormat": number})
    return Edit(text, f"Format {_ASTC[number]}{_for(tabs)}")


def _with_web_tab(text: str) -> str:
    default = _entries(_importer(text)).get(DEFAULT_TAB)
    if default is None:
        return text
    last = max(value.line for value in default.fields.values())
    lines = text[line_span(text, default.line)[0] : line_span(text, last)[1]].replace(DEFAULT_TAB, "WebGL")
    return with_lines(text, last, lines.splitlines())


def _for(tabs: list[str]) -> str:
    names = ["Default" if tab == DEFAULT_TAB else tab for tab in tabs]
    return "" if names in ([], ["Default"]) else f" for {' and '.join(names)}"


def _importer(text: str) -> Node:
    return parse_meta(text.encode(errors="surrogateescape")).settings


def _entries(importer: Node) -> dict[str, Node]:
    entries = importer.items("platformSettings" if "platformSettings" in importer else "buildTargetSettings")
    return {entry.text("buildTarget"): entry for entry in entries}


def _tab(text: str, name: str) -> Node:
    """The importer's own keys stand for a default tab that it lacks."""
    importer = _importer(text)
    return _entries(importer).get(name, importer if name == DEFAULT_TAB else Node(1))


def _with_keys(text: str, node: Node, keys: Mapping[str, int]) -> str:
    """Missing keys go below the first of the node's that has a single value."""
    for key, value in keys.items():
        if key in node:
            text = with_value(text, node.fields[key].line, rf"\b{key}:[ \t]*", value)
    missing = [f"{key}: {value}" for key, value in keys.items() if key not in node]
    anchor = next((key for key, value in node.fields.items() if isinstance(value.value, str)), None)
    if missing and anchor:
        line = node.fields[anchor].line
        indent = " " * text[slice(*line_span(text, line))].find(anchor)
        text = with_lines(text, line, [indent + each for each in missing])
    return text
