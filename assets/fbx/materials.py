"""Materials: FBX's own Lambert and Phong, and the physical ones that 3ds Max and Maya write as properties of theirs."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from .. import arrays as decoded
from ..decoded.classic import GREY, ROUGHNESS, classic_material, roughness_of
from ..image import Texture
from ..model import Material
from ..notes import Notes
from ..pictures import Pictures
from .objects import Object, reached
from .textures import Textures

# By the last part of a property's name, as `_plain` spells it.
_ROLES = {
    **dict.fromkeys(("diffusecolor", "diffuse", "texmapdiffuse", "basecolor", "color"), "color"),
    **dict.fromkeys(("emissivecolor", "emissive", "emitcolor", "emissioncolor"), "emissive"),
    **dict.fromkeys(("normal", "norm"), "normal"),
    **dict.fromkeys(("ao", "ambientocclusion"), "occlusion"),
    **dict.fromkeys(("roughness", "specularroughness"), "roughness"),
    **dict.fromkeys(("metalness", "metallic", "basemetalness"), "metallic"),
    **dict.fromkeys(
        ("transparentcolor", "transparencyfactor", "opacity", "geometryopacity", "cutout", "alpha"), "alpha"
    ),
}
_WHOLE_NAMES = {b"Maya|normalCamera": "normal", b"3dsMax|main|emissionMap": "emissive"}
_BLENDER_NAMES = {b"ShininessExponent": "roughness", b"ReflectionFactor": "metallic"}
# Maya attaches the lighting of its own viewport to every Stingray material.
_VIEWPORT = (b"Maya|TEX_global_diffuse_cube", b"Maya|TEX_global_specular_cube", b"Maya|TEX_brdf_lut")
_GLOSSIEST = 100

Slots = list[tuple[bytes, Object, dict[Object, Texture]]]  # A property, what is connected to it, and its images.


def read_material(source: Object, textures: Textures, uv_sets: Sequence[bytes], is_from_blender: bool) -> Material:
    """`uv_sets` are the names of those of the first mesh that has it."""
    slots = [
        (slot, each, textures.below(each))
        for each, slot in source.links
        if each.type in (b"Texture", b"LayeredTexture") and slot not in _VIEWPORT
    ]
    sampled = list(dict.fromkeys(texture for _, _, images in slots for texture in images.values()))
    return Material(source.name, sampled, partial(_load, source, slots, uv_sets, is_from_blender), source=source)


def _load(
    source: Object, slots: Slots, uv_sets: Sequence[bytes], is_from_blender: bool, notes: Notes, pictures: Pictures
) -> decoded.Material:
    where = f"the material `{source.name}`"
    maps, named = {}, set()
    for slot, top, images in sorted(slots, key=lambda each: b"|" in each[0]):  # A program's own slots win.
        found = [
            (each, picture) for each, image in images.items() if image.blob and (picture := pictures.get(image.blob))
        ]
        if not found or not _is_on(source, slot):
            continue
        named.add(found[0][1])
        if role := _role(slot, top, is_from_blender):
            maps[role] = _use(*found[0], uv_sets, where, notes)
            if len(found) > 1:
                notes.approximated("several images in one slot", where, "only the first is drawn")

    names = [name for name in source.stated if b"|" in name and not name.lower().endswith(b"map")]
    vendor = {_plain(name): numbers for name in names if (numbers := source.numbers(name))}
    factors = _physical(vendor) if "basecolor" in vendor else _classic(source, is_from_blender)
    uses = {f"{role}_texture": maps[role] for role in ("color", "emissive", "normal", "occlusion") if role in maps}
    if "roughness" in maps and not _is_glossiness(vendor):
        is_shared = "metallic" in maps and maps["metallic"].picture is maps["roughness"].picture
        if is_shared or not factors["metallic"]:  # One image gives both, and its blue would dim a metal.
            uses["metallic_roughness_texture"] = maps["roughness"]
            factors |= {"roughness": 1.0, "metallic": float(is_shared)}
    if named - {use.picture for use in uses.values()}:
        notes.ignored("a texture other than of colour, normals, emission, occlusion or roughness", where)
    cut_out = "alpha" in maps and "color" in maps and maps["alpha"].picture is maps["color"].picture
    material = classic_material(notes, source.name, where, cut_out=cut_out, **factors, **uses)
    return replace(material, double_sided=bool(_first(vendor, "doublesided", default=0)))


def _plain(name: bytes) -> str:
    """`Maya|TEX_color_map` and `3dsMax|main|colorMap` are both `color`."""
    last = name.rpartition(b"|")[2].decode("ascii", "replace").lower()
    return last.removeprefix("tex_").replace("_", "").removesuffix("map")


def _role(slot: bytes, top: Object, is_from_blender: bool) -> str | None:
    if _plain(slot) in ("bump", "texmapbump"):  # It holds heights, unless 3ds Max's Normal Bump stands between.
        inner = (_plain(link.slot) for each in reached([top], b"Texture") for link in each.links)
        return "normal" if "normal" in inner else None
    if is_from_blender and slot in _BLENDER_NAMES:
        return _BLENDER_NAMES[slot]
    return _WHOLE_NAMES.get(slot) or _ROLES.get(_plain(slot))


def _is_on(material: Object, slot: bytes) -> bool:
    """3ds Max and Stingray keep a map that is switched off."""
    switch = slot.replace(b"|TEX_", b"|use_") if b"|TEX_" in slot else slot + b"_on"
    return bool(material.number(switch, 1))


def _use(
    texture: Object, picture: decoded.Picture, uv_sets: Sequence[bytes], where: str, notes: Notes
) -> decoded.TextureUse:
    uv_set = uv_sets.index(texture.text(b"UVSet")) if texture.text(b"UVSet") in uv_sets else 0
    if uv_set > 1:
        notes.ignored("a third set of UVs", where)
    if texture.number(b"UVSwap"):
        notes.ignored("a texture that swaps U and V", where)
    (u, v, _), (width, height, _) = texture.vector(b"Translation"), texture.vector(b"Scaling", (1.0, 1.0, 1.0))
    angle = math.radians(texture.vector(b"Rotation")[2])
    wrap_u = "clamp" if texture.number(b"WrapModeU") else "repeat"
    wrap_v = "clamp" if texture.number(b"WrapModeV") else "repeat"
    offset = u - math.sin(angle) * height, 1 - v - math.cos(angle) * height  # V runs the other way in FBX.
    return decoded.TextureUse(picture, int(uv_set == 1), offset, angle, (width, height), (wrap_u, wrap_v))


def _classic(source: Object, is_from_blender: bool) -> dict[str, Any]:
    clearness = source.number(b"TransparencyFactor") * sum(source.vector(b"TransparentColor")) / 3
    shine = source.numbers(b"ShininessExponent") or source.numbers(b"Shininess")
    states_metal = is_from_blender and b"ReflectionFactor" in source.stated
    return {
        "diffuse": [part * source.number(b"DiffuseFactor", 1) for part in source.vector(b"DiffuseColor", GREY)],
        "opacity": source.number(b"Opacity", 1 - clearness),
        "emissive": [part * source.number(b"EmissiveFactor", 1) for part in source.vector(b"EmissiveColor")],
        "roughness": roughness_of(shine[0], _GLOSSIEST) if shine else ROUGHNESS,
        "metallic": source.number(b"ReflectionFactor") if states_metal else 0.0,
    }


def _physical(vendor: dict[str, list[float]]) -> dict[str, Any]:
    weight = _first(vendor, "baseweight", "base", default=1)
    glow = next((vendor[name] for name in ("emissioncolor", "emitcolor", "emissive") if name in vendor), [0.0])
    strength = _first(vendor, "emissionweight", "emission", "emissiveintensity", default=1)
    roughness = _first(vendor, "specularroughness", "roughness", "glossiness", default=ROUGHNESS)
    clearness = _first(vendor, "transparency", "transmissionweight", "transmission", default=0)
    clearness *= _first(vendor, "enabletransmission", default=1)  # 3ds Max's glTF material has 1 while it is off.
    return {
        "diffuse": [part * weight for part in _rgb(vendor["basecolor"])],
        "opacity": _first(vendor, "opacity", "geometryopacity", default=1) * (1 - clearness),
        "emissive": [part * strength for part in _rgb(glow)],
        "roughness": 1 - roughness if _is_glossiness(vendor) else roughness,
        "metallic": _first(vendor, "metalness", "metallic", "basemetalness", default=0),
    }


def _is_glossiness(vendor: dict[str, list[float]]) -> bool:
    return _first(vendor, "roughnessinv", "useglossiness", default=0) == 1


def _first(vendor: dict[str, list[float]], *names: str, default: float) -> float:
    return next((vendor[name][0] for name in names if name in vendor), default)


def _rgb(numbers: list[float]) -> list[float]:
    return numbers[:3] if len(numbers) >= 3 else [numbers[0]] * 3
