"""Every place where glTF's JSON holds an index into one of its top-level arrays, in the core and in extensions."""

import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

Json = dict[str, Any]
Entry = tuple[str, int]  # A top-level array, and an index into it.

ARRAYS = (
    "accessors", "animations", "bufferViews", "cameras", "images", "materials", "meshes", "nodes", "samplers",
    "scenes", "skins", "textures",
)  # fmt: skip

# Each row is a path, in which `*` is any key or index, and the array that the integers there index.
_CORE = {
    "accessors": "bufferView:bufferViews sparse/*/bufferView:bufferViews",
    "animations": "samplers/*/input:accessors samplers/*/output:accessors channels/*/target/node:nodes",
    "images": "bufferView:bufferViews",
    "materials": "*/index:textures pbrMetallicRoughness/*/index:textures",
    "meshes": "primitives/*/attributes/*:accessors primitives/*/indices:accessors primitives/*/targets/*/*:accessors "
    "primitives/*/material:materials",
    "nodes": "children/*:nodes mesh:meshes skin:skins camera:cameras",
    "scenes": "nodes/*:nodes",
    "skins": "joints/*:nodes skeleton:nodes inverseBindMatrices:accessors",
    "textures": "source:images sampler:samplers",
}
_SLOTS = "*/index:textures"
_EXTENSIONS = {
    "KHR_draco_mesh_compression": "bufferView:bufferViews",
    "KHR_materials_variants": "mappings/*/material:materials",
    "EXT_mesh_gpu_instancing": "attributes/*:accessors",
    "EXT_lights_image_based": "lights/*/specularImages/*/*:images",
    "EXT_lights_ies": "lights/*/bufferView:bufferViews",
    "KHR_audio_emitter": "audio/*/bufferView:bufferViews",
    "OMI_physics_body": "trigger/nodes/*:nodes",
    "OMI_physics_joint": "connectedNode:nodes",
    "OMI_physics_shape": "shapes/*/*/mesh:meshes",
    "MSFT_packing_normalRoughnessMetallic": _SLOTS,
    "MSFT_packing_occlusionRoughnessMetallic": _SLOTS,
    "VRM": "meta/texture:textures humanoid/humanBones/*/node:nodes firstPerson/firstPersonBone:nodes "
    "firstPerson/meshAnnotations/*/mesh:meshes blendShapeMaster/blendShapeGroups/*/binds/*/mesh:meshes "
    "secondaryAnimation/boneGroups/*/bones/*:nodes secondaryAnimation/boneGroups/*/center:nodes "
    "secondaryAnimation/colliderGroups/*/node:nodes materialProperties/*/textureProperties/*:textures",
    "VRMC_vrm": "meta/thumbnailImage:images humanoid/humanBones/*/node:nodes firstPerson/meshAnnotations/*/node:nodes "
    "expressions/*/*/morphTargetBinds/*/node:nodes expressions/*/*/materialColorBinds/*/material:materials "
    "expressions/*/*/textureTransformBinds/*/material:materials",
    "VRMC_springBone": "colliders/*/node:nodes springs/*/joints/*/node:nodes springs/*/center:nodes",
    "VRMC_node_constraint": "constraint/*/source:nodes",
    "VRMC_vrm_animation": "humanoid/humanBones/*/node:nodes expressions/*/*/node:nodes lookAt/node:nodes",
    **dict.fromkeys(
        ("KHR_texture_basisu", "EXT_texture_webp", "EXT_texture_avif", "EXT_texture_astc", "MSFT_texture_dds"),
        "source:images",
    ),
    **dict.fromkeys(
        (
            "KHR_materials_anisotropy", "KHR_materials_clearcoat", "KHR_materials_diffuse_transmission",
            "KHR_materials_iridescence", "KHR_materials_pbrSpecularGlossiness", "KHR_materials_sheen",
            "KHR_materials_specular", "KHR_materials_transmission", "KHR_materials_volume", "EXT_materials_bump",
            "ADOBE_materials_clearcoat_specular", "ADOBE_materials_clearcoat_tint", "VRMC_materials_mtoon",
        ),
        _SLOTS,
    ),
    # These index only arrays of their own, or nothing. The writer sees to meshopt's buffers.
    **dict.fromkeys(
        (
            "EXT_meshopt_compression", "KHR_meshopt_compression", "KHR_animation_pointer", "KHR_lights_punctual",
            "KHR_texture_transform", "KHR_materials_unlit", "KHR_materials_ior", "KHR_materials_dispersion",
            "KHR_materials_emissive_strength", "KHR_materials_volume_scatter", "KHR_xmp", "KHR_xmp_json_ld",
            "KHR_node_visibility", "KHR_node_selectability", "KHR_node_hoverability", "KHR_implicit_shapes",
            "ADOBE_materials_thin_transparency", "AGI_articulations", "AGI_stk_metadata", "CESIUM_RTC",
            "FB_geometry_metadata", "OMI_physics_gravity", "OMI_seat", "OMI_spawn_point", "OMI_link",
            "VRMC_materials_hdr_emissiveMultiplier", "VRMC_springBone_extended_collider",
        ),
        "",
    ),
}  # fmt: skip
# In an extension that is not in the table, an integer under one of these keys can mean only that array.
_NAMED = {name: name for name in ARRAYS} | {name.removesuffix("s"): name for name in ARRAYS} | {"mesh": "meshes"}
_CONTAINERS = (dict, list)
_POINTER = re.compile(rf"/({'|'.join(ARRAYS)})/(\d{{1,9}})(?=/|$)")


class Reference(NamedTuple):
    """An index, or a JSON pointer that starts with one."""

    owner: Entry | None  # The entry that holds it. None for the file itself.
    holder: Any
    key: str | int
    array: str
    number: int
    extension: str | None

    def point_to(self, number: int) -> None:
        value = self.holder[self.key]
        self.holder[self.key] = _POINTER.sub(rf"/\1/{number}", value, count=1) if type(value) is str else number


class Use(NamedTuple):
    """An extension's object."""

    name: str
    value: Any
    owner: Entry | None


def entries(root: Json, array: str) -> list[Json]:
    found = root.get(array)
    return found if type(found) is list else []


def primitives(root: Json) -> Iterator[Json]:
    for mesh in entries(root, "meshes"):
        yield from mesh["primitives"]


def vertex_accessors(primitive: Json) -> list[int]:
    """Of its attributes and its morph targets."""
    return [
        int(each) for named in (primitive["attributes"], *(primitive.get("targets") or ())) for each in named.values()
    ]


def extension_uses(root: Json) -> list[Use]:
    uses: list[Use] = []

    def search(start: Any, owner: Entry | None) -> None:
        pending = [start]
        for value in pending:
            if type(value) is list:
                pending += [each for each in value if type(each) in _CONTAINERS]
            elif type(value) is dict:
                if type(extensions := value.get("extensions")) is dict:
                    uses.extend(Use(name, each, owner) for name, each in extensions.items())
                pending += [each for key, each in value.items() if type(each) in _CONTAINERS and key != "extras"]

    search({key: root[key] for key in root if key not in ARRAYS}, None)
    for array in ARRAYS:
        is_flat = array in ("accessors", "bufferViews")  # They are most of a file.
        for number, entry in enumerate(entries(root, array)):
            if not is_flat or "extensions" in entry or "sparse" in entry:
                search(entry, (array, number))
    return uses


def references(root: Json, uses: list[Use] | None = None, arrays: Collection[str] = ARRAYS) -> list[Reference]:
    """Those of the core and of known extensions into these arrays, if they are in range."""
    found: list[Reference] = []
    counts = {array: len(entries(root, array)) for array in ARRAYS}

    def follow(values: list[tuple[Any, Entry | None]], rows: str, extension: str | None) -> None:
        for row in rows.split():
            path, array = row.split(":")
            if array not in arrays:
                continue
            for holder, key, owner in _places(values, path.split("/")):
                number = _whole(holder[key])
                if number is not None and 0 <= number < counts[array]:
                    found.append(Reference(owner, holder, key, array, number, extension))

    for array, rows in _CORE.items():
        if any(f":{each}" in rows for each in arrays):
            follow([(each, (array, number)) for number, each in enumerate(entries(root, array))], rows, None)
    by_name: dict[str, list[tuple[Any, Entry | None]]] = {}
    for name, value, owner in extension_uses(root) if uses is None else uses:
        by_name.setdefault(name, []).append((value, owner))
    for name, values in by_name.items():
        follow(values, _EXTENSIONS.get(name, ""), name)
    for holder, key, owner in _places(by_name.get("KHR_animation_pointer", []), ["pointer"]):
        match = _POINTER.match(holder[key]) if type(holder[key]) is str else None
        if match and match[1] in arrays and int(match[2]) < counts[match[1]]:
            found.append(Reference(owner, holder, key, match[1], int(match[2]), "KHR_animation_pointer"))
    for value, owner in by_name.get("MSFT_lod", []):  # Its levels are of the kind of whatever holds it.
        if owner:
            follow([(value, owner)], f"ids/*:{owner[0]}", "MSFT_lod")
    return found


def possible_references(uses: list[Use], counts: dict[str, int]) -> dict[Entry, set[str]]:
    """Each entry that an unknown one of these may refer to, with their names. `counts` are the arrays' lengths."""
    found: dict[Entry, set[str]] = {}
    for name, value, _ in uses:
        if is_known(name):
            continue
        for key, leaf in leaves(value):
            if type(leaf) is str:
                named = [(array, int(number)) for array, number in _POINTER.findall(leaf)]
            elif type(leaf) is int and leaf >= 0:
                named = [(array, leaf) for array in ([_NAMED[key]] if key in _NAMED else ARRAYS)]
            else:
                continue
            for array, number in named:
                if number < counts[array]:
                    found.setdefault((array, number), set()).add(name)
    return found


def is_known(extension: str) -> bool:
    return extension in _EXTENSIONS or extension == "MSFT_lod"


def leaves(value: Any) -> Iterator[tuple[str, Any]]:
    """Each number, string and so on, with the nearest key above it. The `index` of a texture slot has `texture`."""
    pending = [("", value)]
    for above, each in pending:
        if type(each) is dict:
            is_slot = above.endswith("Texture") and "index" in each
            for key, child in each.items():
                if is_slot and key == "index":
                    yield "texture", child
                elif key not in ("extras", "extensions") and not (is_slot and key == "texCoord"):
                    pending.append((key, child))
        elif type(each) is list:
            pending += [(above, child) for child in each]
        else:
            yield above, each


def _places(values: list[tuple[Any, Entry | None]], path: list[str]) -> list[tuple[Any, Any, Entry | None]]:
    step, *rest = path
    if step == "*":
        places = [(value, key, owner) for value, owner in values for key in _keys(value)]
    else:
        places = [(value, step, owner) for value, owner in values if type(value) is dict and step in value]
    return _places([(holder[key], owner) for holder, key, owner in places], rest) if rest else places


def _keys(value: Any) -> Any:
    if type(value) is dict:
        return [key for key in value if key != "extras"]
    return range(len(value)) if type(value) is list else ()


def _whole(value: Any) -> int | None:
    """Some exporters write `1.0`."""
    if type(value) is float and value.is_integer():
        return int(value)
    return value if type(value) is int else None
