"""One material for several that are the same in all but name."""

import hashlib
import re
from collections.abc import Iterator, Set
from copy import deepcopy
from functools import cache
from typing import Any

from ...assets.fault import Fault
from ...assets.gltf.editable import Gltf
from ...assets.gltf.references import Entry, Json, entries, primitives
from .primitives import VARIANTS, canonical, extensions_of
from .vrm import driven_material_names, toon_settings

Path = tuple[str, ...]  # To a value inside a material.

TRANSFORM = "KHR_texture_transform"

_GODOT_HINT = re.compile(r"[-_$](alpha|vcol)\b", re.IGNORECASE)
_DEFAULTS: Json = {
    "alphaMode": "OPAQUE", "alphaCutoff": 0.5, "doubleSided": False, "emissiveFactor": [0, 0, 0], "extras": {},
    "extensions": {}, "baseColorFactor": [1, 1, 1, 1], "metallicFactor": 1, "roughnessFactor": 1,
    "pbrMetallicRoughness": {},
}  # fmt: skip


def slots(material: Json) -> dict[Path, Json]:
    """Each place where it names a texture, extensions included."""
    found: dict[Path, Json] = {}
    pending: list[tuple[Path, Json]] = [((), material)]
    for path, holder in pending:
        for key, value in holder.items():
            if type(value) is dict and key.endswith("Texture") and "index" in value:
                found[(*path, key)] = value
            elif type(value) is dict and key != "extras":
                pending.append(((*path, key), value))
    return found


def uv_set_of(slot: Json) -> int:
    return int(extensions_of(slot).get(TRANSFORM, {}).get("texCoord", slot.get("texCoord") or 0))


def uses(root: Json) -> Iterator[Json]:
    """Each primitive or variant that names a material."""
    for primitive in primitives(root):
        for each in (primitive, *(extensions_of(primitive).get(VARIANTS, {}).get("mappings") or ())):
            if each.get("material") is not None:
                yield each


def free_materials(root: Json, held: Set[Entry]) -> list[int]:
    """Those in use that no clip, expression or unknown extension singles out."""
    materials, driven = entries(root, "materials"), driven_material_names(root)
    used = sorted({each["material"] for each in uses(root)})
    return [n for n in used if ("materials", n) not in held and materials[n].get("name", "") not in driven]


def essence(material: Json) -> Json:
    """A copy without its name, or any value that is the default."""
    bare = deepcopy(material)
    name = bare.pop("name", None)
    if type(name) is str and (hint := _GODOT_HINT.search(name)):
        bare["name"] = f"joined{hint[0].lower()}"
    for holder in (bare.get("pbrMetallicRoughness") or {}, bare):
        for key in list(holder):
            if holder[key] is None or holder[key] == _DEFAULTS.get(key):
                del holder[key]
    return bare


def comparable(value: Any) -> Any:
    """In JSON, 1 and 1.0 are one number."""
    if type(value) is dict:
        return {key: comparable(each) for key, each in value.items()}
    if type(value) is list:
        return [comparable(each) for each in value]
    return float(value) if type(value) is int else value


def merge_identical(gltf: Gltf, held: Set[Entry]) -> int:
    """Returns how many materials went. Textures are compared by their bytes."""
    root, toon = gltf.json, toon_settings(gltf.json)

    @cache
    def image(number: int) -> str:
        try:
            return hashlib.sha256(gltf.image_bytes(number)).hexdigest()
        except Fault:  # One that cannot be read is like no other.
            return str(number)

    def texture(number: Any) -> Any:
        if type(number) is not int or not 0 <= number < len(entries(root, "textures")):
            return number
        fields = deepcopy(root["textures"][number])
        fields.pop("name", None)
        for holder in (fields, *extensions_of(fields).values()):
            if type(holder.get("source")) is int:
                holder["source"] = image(holder["source"])
        if fields.get("sampler") is not None:
            fields["sampler"] = root["samplers"][fields["sampler"]] | {"name": ""}
        return fields

    firsts: dict[str, int] = {}
    same: dict[int, int] = {}
    for number in free_materials(root, held):
        material = essence(root["materials"][number])
        for slot in slots(material).values():
            slot["index"] = texture(slot["index"])
            slot.setdefault("texCoord", 0)
        settings: Json = toon[number] | {"name": ""} if number < len(toon) else {}
        textures = {slot: texture(each) for slot, each in (settings.pop("textureProperties", None) or {}).items()}
        same[number] = firsts.setdefault(canonical(comparable([material, settings, textures])), number)
    for each in uses(root):
        each["material"] = same.get(each["material"], each["material"])
    return len(same) - len(firsts)
