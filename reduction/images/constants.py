"""A factor in place of an image of one colour."""

import re
from functools import lru_cache

from ...assets.blob import memory_blob
from ...assets.decoded.pixels import decode_pixels
from ...assets.fault import Fault, printable
from ...assets.gltf.editable import Gltf
from ...assets.images.catalogue import read_header
from ...geometry.color import from_srgb
from .roles import Json, sources_of

Texel = tuple[int, ...]

_SLOTS = {
    "baseColorTexture": "base colour",
    "metallicRoughnessTexture": "metallic-roughness map",
    "emissiveTexture": "emissive map",
    "occlusionTexture": "occlusion map",
    "normalTexture": "normal map",
}
_SLOT_KEYS = {"index", "texCoord", "scale", "strength", "extensions"}
_ANIMATED = re.compile(r"/materials/([0-9]+)/")


def constant_images(gltf: Gltf) -> list[str]:
    """Empties each slot whose image a factor gives exactly, and says what it did. Pruning then removes the images."""
    extensions = gltf.json.get("extensions") or {}
    if "VRM" in extensions or "KHR_interactivity" in extensions:  # These set a material's look from elsewhere.
        return []
    driven, details = _driven_materials(gltf.json), {}
    for number, material in enumerate(gltf.json.get("materials") or ()):
        names: list[str] = list(material.get("extensions") or ())
        if number in driven or not all(name.startswith("KHR_materials_") for name in names):
            continue
        for holder in (material, material.get("pbrMetallicRoughness") or {}):
            for slot in _SLOTS:
                image = _only_image(gltf.json, holder.get(slot))
                texel = None if image is None else _plain_texel(gltf, image)
                if image is not None and texel and _absorbed(material, slot, texel):
                    del holder[slot]
                    owner = printable(str(material.get("name") or number), 60)  # Pruning will renumber the image.
                    details[image] = f"the {_SLOTS[slot]} of material {owner} is one colour, and needs no image"
    return list(details.values())


def _driven_materials(root: Json) -> set[int]:
    """Those whose factors a clip or an avatar's expression sets, which would then no longer be multiplied."""
    driven = set()
    for animation in root.get("animations") or ():
        for channel in animation.get("channels") or ():
            pointer = ((channel.get("target") or {}).get("extensions") or {}).get("KHR_animation_pointer") or {}
            if found := _ANIMATED.match(str(pointer.get("pointer"))):
                driven.add(int(found[1]))
    expressions = ((root.get("extensions") or {}).get("VRMC_vrm") or {}).get("expressions") or {}
    for group in ("preset", "custom"):
        for expression in (expressions.get(group) or {}).values():
            driven |= {bind.get("material") for bind in expression.get("materialColorBinds") or ()}
    return driven


def _only_image(root: Json, slot: Json | None) -> int | None:
    """None also if the slot holds something that would be lost with it."""
    if not slot or slot.keys() - _SLOT_KEYS or set(slot.get("extensions") or ()) - {"KHR_texture_transform"}:
        return None
    texture = root["textures"][slot["index"]]
    sources = sources_of(texture)
    return (
        sources[0] if len(sources) == 1 and len(texture.get("extensions") or ()) == ("source" not in texture) else None
    )


def _plain_texel(gltf: Gltf, image: int) -> Texel | None:
    try:
        data = gltf.image_bytes(image)
        header = read_header(memory_blob("", data))
        # One colour packs into far less than this, so most images need not be decoded.
        if isinstance(header, str) or len(data) > 8192 + header.width * header.height // 16:
            return None
        return _only_texel(data) if header.layers * header.depth == 1 else None
    except Fault:  # It stays, and is reported where it is measured.
        return None


@lru_cache(maxsize=64)  # The models of a kit share their images.
def _only_texel(data: bytes) -> Texel | None:
    pixels = decode_pixels(data)
    words = pixels.view("<u4")
    return tuple(pixels[0, 0].tolist()) if words.min() == words.max() else None


def _absorbed(material: Json, slot: str, texel: Texel) -> bool:
    """Multiplies the factors by the texel, if that gives the same look."""
    red, green, blue, alpha = texel
    linear = from_srgb([red / 255, green / 255, blue / 255]).tolist()
    if slot == "baseColorTexture":
        return _scale(material["pbrMetallicRoughness"], "baseColorFactor", 1, [*linear, alpha / 255])
    if slot == "emissiveTexture":
        return _scale(material, "emissiveFactor", 0, linear)
    if slot == "metallicRoughnessTexture":
        pbr = material["pbrMetallicRoughness"]
        for key, value in (("roughnessFactor", green), ("metallicFactor", blue)):
            pbr[key] = round(pbr.get(key, 1) * value / 255, 8)
        return True
    if slot == "occlusionTexture":
        return red == 255
    # Eight bits cannot say 0, so painters write either neighbour. Anisotropy needs the map for its tangents.
    is_flat = red in (127, 128) and green in (127, 128) and blue == 255
    return is_flat and not {"KHR_materials_anisotropy", "KHR_materials_clearcoat"} & set(
        material.get("extensions") or ()
    )


def _scale(holder: Json, key: str, default: float, by: list[float]) -> bool:
    factor = holder.get(key) or [default] * len(by)
    if len(factor) != len(by):
        return False
    holder[key] = [round(part * scale, 8) for part, scale in zip(factor, by, strict=True)]
    return True
