"""What a model does with each of its images, which decides how it may be filtered and encoded."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from ...assets.gltf.editable import Gltf
from ...assets.gltf.references import entries, extension_uses, references
from ...assets.gltf.textures import FILTERS_WITHOUT_MIPMAPS, IMAGE_EXTENSIONS
from ..join.vrm import driven_material_names, scrolls

Json = dict[str, Any]
Kind = Literal["color", "data", "normal"]


class Role(NamedTuple):
    """The defaults are those of a sprite, which no model shows."""

    kind: Kind = "color"
    alpha: bool = True  # Something reads its alpha.
    by_alpha: bool = True  # A texel's colour shows only as far as it is opaque.
    cutoff: float | None = None  # The alpha, from 0 to 1, below which a texel is cut away.
    nearest: bool = False  # It is magnified without filtering.
    mipmapped: bool = True
    by_uv: bool = False  # Only UVs address it, so its proportions mean nothing.
    keeps_encoding: bool = False  # Whatever names it may not take another.
    unseen: bool = False  # It has a use that pictures of the model do not show.


UNKNOWN = Role("data", by_alpha=False, keeps_encoding=True, unseen=True)

_NEAREST = 9728
_GLOSSY = "KHR_materials_pbrSpecularGlossiness"
_BASE_COLORS = ("baseColorTexture", "diffuseTexture")
# The slots whose alpha nothing reads. Of any other, it may be a channel of its own.
_WITHOUT_ALPHA: dict[str, Kind] = {
    **dict.fromkeys(("emissiveTexture", "sheenColorTexture", "specularColorTexture"), "color"),
    **dict.fromkeys(("diffuseTransmissionColorTexture", "shadeMultiplyTexture", "matcapTexture"), "color"),
    **dict.fromkeys(("rimMultiplyTexture", "_ShadeTexture", "_EmissionMap", "_SphereAdd", "_RimTexture"), "color"),
    **dict.fromkeys(("normalTexture", "clearcoatNormalTexture", "_BumpMap"), "normal"),
    **dict.fromkeys(("metallicRoughnessTexture", "occlusionTexture", "transmissionTexture"), "data"),
    **dict.fromkeys(("clearcoatTexture", "clearcoatRoughnessTexture", "thicknessTexture"), "data"),
    **dict.fromkeys(("iridescenceTexture", "iridescenceThicknessTexture", "anisotropyTexture"), "data"),
}
_COLORS_WITH_ALPHA = ("specularGlossinessTexture", "_MainTex")
_DRAWN = ("baseColorTexture", "metallicRoughnessTexture", "normalTexture", "occlusionTexture", "emissiveTexture")


def image_roles(gltf: Gltf) -> dict[int, Role]:
    """For every image of the file. One that no material names is treated with the most care."""
    uses: dict[int, list[Role]] = defaultdict(list)
    for index, role in _texture_uses(gltf.json):
        texture = _element(gltf.json, "textures", index)
        sampler = _element(gltf.json, "samplers", texture.get("sampler"))
        sources = sources_of(texture)
        for source in sources:
            sampled = role._replace(
                nearest=sampler.get("magFilter") == _NEAREST,
                mipmapped=sampler.get("minFilter") not in FILTERS_WITHOUT_MIPMAPS,
                keeps_encoding=role.keeps_encoding or len(sources) > 1,  # A fallback, or what it stands in for.
            )
            uses[source].append(sampled)
    thumbnail = _member(gltf.json, "extensions", "VRMC_vrm", "meta").get("thumbnailImage")
    if type(thumbnail) is int:
        uses[thumbnail].append(Role(keeps_encoding=True, unseen=True))
    return {image: joint_role(uses[image] or [UNKNOWN]) for image in range(len(gltf.json.get("images") or ()))}


def joint_role(roles: Iterable[Role]) -> Role:
    """For an image with several uses, in one file or in many."""
    roles = list(roles)
    kinds = {role.kind for role in roles}
    cutoffs = {role.cutoff for role in roles if role.alpha}
    return Role(
        kind=roles[0].kind if len(kinds) == 1 else "data",
        alpha=any(role.alpha for role in roles),
        by_alpha=all(role.by_alpha for role in roles),
        cutoff=cutoffs.pop() if len(cutoffs) == 1 else None,
        nearest=any(role.nearest for role in roles),
        mipmapped=any(role.mipmapped for role in roles),
        by_uv=all(role.by_uv for role in roles),
        keeps_encoding=any(role.keeps_encoding for role in roles),
        unseen=any(role.unseen for role in roles),
    )


def sources_of(texture: Json) -> list[int]:
    """Its image, and those that extensions offer in its place."""
    holders = [texture, *(_member(texture, "extensions", name) for name in IMAGE_EXTENSIONS)]
    return list(dict.fromkeys(holder["source"] for holder in holders if type(holder.get("source")) is int))


def _texture_uses(root: Json) -> Iterator[tuple[Any, Role]]:
    elsewhere = _in_other_scenes(root) | _animated(root)
    for number, material in enumerate(root.get("materials") or ()):
        for slot, index, extension in _slots(material):
            is_drawn = slot in _DRAWN if extension is None else (extension, slot) == (_GLOSSY, "diffuseTexture")
            role = _base_color(material) if is_drawn and slot in _BASE_COLORS else _role_in(slot)
            yield index, role._replace(unseen=not is_drawn or number in elsewhere)
    # VRM 0.x lists each material's toon textures at the top of the file, and has its own modes of blending.
    vrm = _member(root, "extensions", "VRM")
    for properties in vrm.get("materialProperties") or ():
        for slot, index in _member(properties, "textureProperties").items():
            yield index, _role_in(slot)._replace(keeps_encoding=True, unseen=slot not in ("_MainTex", "_BumpMap"))
    yield _member(vrm, "meta").get("texture"), Role(keeps_encoding=True, unseen=True)


def _animated(root: Json) -> set[int]:
    """The materials that may come to show other texels, or to show them more, than they do at rest."""
    drivers, names = ("KHR_animation_pointer", "VRMC_vrm"), driven_material_names(root)
    named = references(root, extension_uses(root))
    found = {each.number for each in named if each.array == "materials" and each.extension in drivers}
    materials = enumerate(entries(root, "materials"))
    return found | {number for number, each in materials if each.get("name", "") in names or scrolls(each)}


def _in_other_scenes(root: Json) -> set[int | None]:
    """The materials of the meshes that only a scene other than the default one draws."""
    scenes = [_meshes_of(root, scene) for scene in entries(root, "scenes")]
    shown = _meshes_of(root, _element(root, "scenes", root.get("scene") or 0))
    meshes = (_element(root, "meshes", mesh) for mesh in set().union(*scenes) - shown)
    return {primitive.get("material") for mesh in meshes for primitive in entries(mesh, "primitives")}


def _meshes_of(root: Json, scene: Json) -> set[Any]:
    nodes = [_element(root, "nodes", number) for number in scene.get("nodes") or ()]
    for node in nodes:
        nodes += [_element(root, "nodes", number) for number in node.get("children") or ()]
    return {node.get("mesh") for node in nodes}


def _slots(material: Json) -> Iterator[tuple[str, Any, str | None]]:
    """The name of each, its texture, and the extension that it is in."""
    pending: list[tuple[Any, str | None]] = [(material, None)]
    for holder, extension in pending:
        if type(holder) is list:
            pending += [(item, extension) for item in holder]
        for key, value in holder.items() if type(holder) is dict else ():
            if key.endswith("Texture") and type(value) is dict and "index" in value:
                yield key, value["index"], extension
            elif key == "extensions" and type(value) is dict:
                pending += [(fields, name) for name, fields in value.items()]
            elif key != "extras":
                pending.append((value, extension))


def _role_in(slot: str) -> Role:
    kind = _WITHOUT_ALPHA.get(slot) or ("color" if slot in _COLORS_WITH_ALPHA else "data")
    return Role(kind, alpha=slot not in _WITHOUT_ALPHA, by_alpha=False, by_uv=True)


def _base_color(material: Json) -> Role:
    mode = str(material.get("alphaMode") or "OPAQUE").upper()
    if mode == "OPAQUE":
        return Role(alpha=False, by_alpha=False, by_uv=True)
    if mode != "MASK":
        return Role(by_uv=True)
    factor = _member(material, "extensions", _GLOSSY).get("diffuseFactor")
    factor = factor or _member(material, "pbrMetallicRoughness").get("baseColorFactor") or []
    opacity, cutoff = factor[3] if len(factor) == 4 else 1, material.get("alphaCutoff", 0.5)
    is_cut = type(cutoff) in (int, float) and 0 < cutoff <= opacity
    # With a cutoff of 0 every texel shows, however transparent.
    return Role(by_alpha=is_cut, cutoff=cutoff / opacity if is_cut else None, by_uv=True)


def _member(holder: Any, *keys: str) -> Json:
    for key in keys:
        holder = holder.get(key) if type(holder) is dict else None
    return holder if type(holder) is dict else {}


def _element(root: Json, array: str, index: Any) -> Json:
    items = root.get(array) or ()
    return items[index] if type(index) is int and 0 <= index < len(items) else {}
