"""One material for several: a palette for plain ones, and an atlas for those with textures."""

import math
from collections.abc import Set
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ...assets.blob import memory_blob
from ...assets.decoded.pixels import MAX_PIXELS, decode_pixels
from ...assets.fault import Fault
from ...assets.gltf.editable import Gltf
from ...assets.gltf.references import Entry, Json, entries, is_known
from ...assets.gltf.textures import IMAGE_EXTENSIONS
from ...assets.images.catalogue import read_header
from .geometry import as_floats
from .materials import Path, comparable, essence, free_materials, slots, uses
from .primitives import Geometries, canonical, extensions_of, is_joinable, stored, target_count
from .tiles import Layout, Look, Rect, Source, painted, png
from .vrm import toon_settings

MOST_TILES = 4096  # In one atlas.
MOST_REPEATS = 4  # Times the area of its image that a tiling material may take, unless the image is tiny.

_TINY = 256 * 256
_TRANSFORM = "KHR_texture_transform"
_REPEAT, _CLAMP, _NEAREST, _LINEAR, _NEAREST_MIPMAP, _LINEAR_MIPMAP = 10497, 33071, 9728, 9729, 9986, 9987
_WRAPS = {_REPEAT: "repeat", _CLAMP: "clamp", 33648: "mirror"}

_PBR = "pbrMetallicRoughness"
_COLOR, _METAL = (_PBR, "baseColorTexture"), (_PBR, "metallicRoughnessTexture")
_EMISSIVE = ("emissiveTexture",)
# The values that can be painted into a slot's pixels, with their defaults.
_FACTORS: dict[Path, dict[Path, Any]] = {
    _COLOR: {(_PBR, "baseColorFactor"): [1, 1, 1, 1]},
    _METAL: {(_PBR, "roughnessFactor"): 1, (_PBR, "metallicFactor"): 1},
    _EMISSIVE: {("emissiveFactor",): [0, 0, 0]},
}
# Slots that only multiply a factor, so that white stands for no texture. These hold colours,
_COLOR_SLOTS = {
    "baseColorTexture", "emissiveTexture", "diffuseTexture", "specularGlossinessTexture", "sheenColorTexture",
    "specularColorTexture", "diffuseTransmissionColorTexture", "shadeMultiplyTexture", "rimMultiplyTexture",
}  # fmt: skip
_DATA_SLOTS = {  # and these numbers.
    "metallicRoughnessTexture", "occlusionTexture", "clearcoatTexture", "clearcoatRoughnessTexture",
    "sheenRoughnessTexture", "specularTexture", "transmissionTexture", "thicknessTexture", "iridescenceTexture",
    "iridescenceThicknessTexture", "diffuseTransmissionTexture", "outlineWidthMultiplyTexture",
}  # fmt: skip
_NORMAL_SLOTS = {"normalTexture", "clearcoatNormalTexture"}
_VIEW_SLOTS = {"matcapTexture"}  # Read by the direction of view, and not by UVs.


class Atlas(NamedTuple):
    """A material that was made."""

    materials: int  # That it replaces.
    is_palette: bool
    size: tuple[int, int]
    scale: float  # Of its tiles, which is under 1 if they did not all fit at full size.


class _Texture(NamedTuple):
    image: int
    size: tuple[int, int]
    wrap: tuple[str, str]
    strength: float


@dataclass(eq=False)
class _Member:
    """A material that could be a tile."""

    primitives: list[tuple[Json, Json]]  # Each with its mesh.
    shared: Json  # What all in an atlas must have in common.
    factors: dict[Path, Any]
    textures: dict[Path, _Texture] = field(default_factory=dict)
    to_image: np.ndarray = field(default_factory=lambda: np.eye(2, 3))  # From its UVs.
    uv_set: int = 0
    filters: tuple[bool, bool] = (True, False)  # Whether it is magnified in blocks, and has mipmaps.
    rect: Rect = (0.0, 0.0, 0.0, 0.0)  # What it shows of its images, in UVs.

    @property
    def size(self) -> tuple[int, int]:
        sizes = [texture.size for texture in self.textures.values()] or [(0, 0)]
        return max(width for width, _ in sizes), max(height for _, height in sizes)


def merge_materials(gltf: Gltf, held: Set[Entry], *, textured: bool, most: int | None, paint: bool) -> list[Atlas]:
    """It does away with at `most` so many materials. Without `paint` it only renames them, which is enough to plan."""
    geometries, made = Geometries(gltf), []
    for members in _groups(gltf, geometries, held, textured):
        if most is not None:
            members = members[: most + 1]
            most -= len(members) - 1
        if len(members) < 2:
            continue
        is_palette = not any(member.textures for member in members)
        layout = Layout([(member.rect, member.size) for member in members])
        material = gltf.add("materials", _material(gltf, members, layout) if paint else members[0].shared)
        for place, member in enumerate(members):
            for primitive, mesh in member.primitives:
                if paint:
                    _remap(gltf, geometries, primitive, mesh, member, layout.to_page(place), members[-1].uv_set)
                primitive["material"] = material
        made.append(Atlas(len(members), is_palette, layout.size, layout.scale))
    return made


def _groups(gltf: Gltf, geometries: Geometries, held: Set[Entry], textured: bool) -> list[list[_Member]]:
    """In each, the plain materials come first, and then those with the fewest pixels."""
    root = gltf.json
    if toon_settings(root):  # Such a model is drawn by those settings, and not by its materials.
        return []
    users: dict[int | None, list[tuple[Json, Json]]] = {number: [] for number in (*free_materials(root, held), None)}
    fixed = {each["material"] for each in uses(root) if "attributes" not in each}
    drawn = {node.get("mesh") for node in entries(root, "nodes")}
    for number, mesh in enumerate(entries(root, "meshes")):
        is_fixed = ("meshes", number) in held or not is_joinable(mesh)
        for primitive in mesh["primitives"] if number in drawn else ():
            moves_uvs = any(name.startswith("TEXCOORD_") for each in primitive.get("targets") or () for name in each)
            if is_fixed or moves_uvs or extensions_of(primitive):
                fixed.add(primitive.get("material"))
            elif primitive.get("material") in users:
                users[primitive.get("material")].append((primitive, mesh))
    kinds: dict[str, list[_Member]] = {}
    sizes = _Sizes(gltf)
    for number, primitives in users.items():
        material = {} if number is None else root["materials"][number]
        if not primitives or number in fixed or (slots(material) and not textured):
            continue
        if (member := _member(root, sizes, material, primitives, held)) and _measure(member, geometries):
            kinds.setdefault(canonical(comparable(member.shared)), []).append(member)
    groups = []
    for members in kinds.values():
        by_sampling: dict[Any, list[_Member]] = {}
        for member in sorted((each for each in members if each.textures), key=lambda each: math.prod(each.size)):
            by_sampling.setdefault((member.uv_set, member.filters[0]), []).append(member)
        first, *others = list(by_sampling.values()) or [[]]
        for group in ([each for each in members if not each.textures] + first, *others):
            groups += [group[start : start + MOST_TILES] for start in range(0, len(group), MOST_TILES)]
    return groups


class _Sizes(dict[int, tuple[int, int] | None]):
    """Of images, by their headers. None for one that cannot be decoded."""

    def __init__(self, gltf: Gltf) -> None:
        self._gltf = gltf

    def __missing__(self, image: int) -> tuple[int, int] | None:
        self[image] = None
        try:
            header = read_header(memory_blob("", self._gltf.image_bytes(image)))
        except Fault:
            return None
        if not isinstance(header, str) and header.encoding != "avif" and header.width * header.height <= MAX_PIXELS:
            self[image] = header.width, header.height
        return self[image]


def _member(
    root: Json, sizes: _Sizes, material: Json, primitives: list[tuple[Json, Json]], held: Set[Entry]
) -> _Member | None:
    """None if its look depends on its UVs in a way that an atlas cannot keep."""
    shared = essence(material)
    toon = extensions_of(shared).get("VRMC_materials_mtoon", {})
    scrolls = any(key.startswith("uvAnimation") and value for key, value in toon.items())
    if scrolls or not all(is_known(name) and name != "MSFT_lod" for name in extensions_of(shared)):
        return None
    factors = {}
    for path, default in (each for paths in _FACTORS.values() for each in paths.items()):
        factors[path] = _holder(shared, path).pop(path[-1], default)
    member = _Member(primitives, shared, factors)
    mapped = {path: slot for path, slot in slots(shared).items() if path[-1] not in _VIEW_SLOTS}
    member.uv_set = min(map(_uv_set, mapped.values()), default=0)
    for path, slot in sorted(mapped.items(), key=lambda each: each[0] != _COLOR):
        if _uv_set(slot) != member.uv_set:  # Such as baked light. Only materials with that same texture can join it.
            if path in _FACTORS:
                return None
            continue
        texture = root["textures"][slot["index"]]
        sources = [texture, *(extensions_of(texture).get(name, {}) for name in IMAGE_EXTENSIONS)]
        image = next((each["source"] for each in sources if each.get("source") is not None), None)
        to_image = _transform(slot)
        if (
            path[-1] not in _COLOR_SLOTS | _DATA_SLOTS | _NORMAL_SLOTS
            or ("textures", slot["index"]) in held
            or extensions_of(slot).keys() - {_TRANSFORM}
            or (member.textures and not np.allclose(to_image, member.to_image))
            or image is None
            or (size := sizes[image]) is None
        ):
            return None
        sampler = {} if texture.get("sampler") is None else root["samplers"][texture["sampler"]]
        if not member.textures:
            member.filters = sampler.get("magFilter") == _NEAREST, sampler.get("minFilter") not in (_NEAREST, _LINEAR)
        across, down = (_WRAPS.get(sampler.get(key, _REPEAT), "repeat") for key in ("wrapS", "wrapT"))
        member.to_image = to_image
        member.textures[path] = _Texture(image, size, (across, down), slot.get("scale", slot.get("strength", 1)))
        del _holder(shared, path)[path[-1]]
    return member


def _measure(member: _Member, geometries: Geometries) -> bool:
    """Finds the part of its images that it shows. False if it repeats them too often."""
    if not member.textures:
        return True
    uvs = np.concatenate([_image_uvs(geometries, primitive, member) for primitive, _ in member.primitives])
    if not len(uvs) or not np.isfinite(uvs).all():
        return False
    low, high = uvs.min(axis=0), uvs.max(axis=0)
    member.rect = float(low[0]), float(low[1]), float(high[0]), float(high[1])
    texels = np.maximum((high - low) * member.size, 1)
    return bool(np.abs(uvs).max() < 1e4 and texels.prod() <= max(MOST_REPEATS * math.prod(member.size), _TINY))


def _image_uvs(geometries: Geometries, primitive: Json, member: _Member) -> np.ndarray:
    geometry = geometries.of(primitive)
    uvs = geometry.attributes.get(f"TEXCOORD_{member.uv_set}")
    if uvs is None or not member.textures or not geometry.count:
        uvs = np.zeros((geometry.count, 2))
    uvs = as_floats(uvs) @ member.to_image[:, :2].T + member.to_image[:, 2]
    for axis in (0, 1) if len(uvs) else ():
        if all(texture.wrap[axis] == "repeat" for texture in member.textures.values()):
            uvs[:, axis] -= np.floor((uvs[:, axis].min() + uvs[:, axis].max()) / 2)  # Any repeat will do.
    return uvs


def _remap(
    gltf: Gltf, geometries: Geometries, primitive: Json, mesh: Json, member: _Member, to_page: np.ndarray, uv_set: int
) -> None:
    geometry = geometries.of(primitive)
    if not geometry.count:
        return
    uvs = (_image_uvs(geometries, primitive, member) * to_page[0] + to_page[1]).astype(np.float32)
    lower = {f"TEXCOORD_{number}": uvs for number in range(uv_set)}  # glTF allows no gap among the sets.
    new = lower | geometry.attributes | {f"TEXCOORD_{uv_set}": uvs}
    if geometry.count == gltf.json["accessors"][primitive["attributes"]["POSITION"]]["count"]:
        primitive["attributes"] |= {name: gltf.add_array(uvs) for name in new if new[name] is uvs}
    else:  # It shares its vertices with other primitives.
        primitive.pop("mode", None)
        primitive |= stored(gltf, primitive, replace(geometry, attributes=new), target_count(mesh))


def _material(gltf: Gltf, members: list[_Member], layout: Layout) -> Json:
    material, last = deepcopy(members[0].shared), members[-1]
    name = material.setdefault("name", "atlas" if last.textures else "palette")
    paths = dict.fromkeys(path for member in members for path in member.textures)
    baked = set()
    for path, factors in _FACTORS.items():
        for factor, default in factors.items():
            values = [member.factors[factor] for member in members]
            if any(value != values[0] for value in values):
                paths[path] = None
                baked.add(factor)
                if path == _EMISSIVE:
                    material[factor[-1]] = [1, 1, 1]
            elif values[0] != default:
                _holder(material, factor)[factor[-1]] = values[0]
    is_blocky, has_mipmaps = last.filters[0], any(member.filters[1] for member in members)
    near = _NEAREST if is_blocky else _LINEAR
    far = (_NEAREST_MIPMAP if is_blocky else _LINEAR_MIPMAP) if has_mipmaps else near
    sampler = gltf.add("samplers", {"magFilter": near, "minFilter": far, "wrapS": _CLAMP, "wrapT": _CLAMP})
    textures: dict[bytes, int] = {}
    for path in paths:
        look: Look = "color" if path[-1] in _COLOR_SLOTS else "normal" if path[-1] in _NORMAL_SLOTS else "data"
        sources = [_source(member, path, baked) for member in members]
        data = png(painted(layout, sources, look, lambda image: decode_pixels(gltf.image_bytes(image)), is_blocky))
        if data not in textures:
            image = gltf.add_image(data, f"{name} {path[-1].removesuffix('Texture')}")
            textures[data] = gltf.add("textures", {"source": image, "sampler": sampler})
        _holder(material, path)[path[-1]] = {"index": textures[data]} | (
            {"texCoord": last.uv_set} if last.uv_set else {}
        )
    return material


def _source(member: _Member, path: Path, baked: set[Path]) -> Source:
    factors = _FACTORS.get(path, {})
    values = [member.factors[factor] if factor in baked else np.ones_like(each) for factor, each in factors.items()]
    gains = np.ones(4)
    if path == _METAL:
        gains[1:3] = values
    elif values:
        gains[: len(values[0])] = values[0][:4]
    if (texture := member.textures.get(path)) is None:
        return Source(None, ("repeat", "repeat"), gains, 1.0)
    return Source(texture.image, texture.wrap, gains, texture.strength)


def _holder(material: Json, path: Path) -> Json:
    for key in path[:-1]:
        material = material.setdefault(key, {})
    return material


def _uv_set(slot: Json) -> int:
    return int(extensions_of(slot).get(_TRANSFORM, {}).get("texCoord", slot.get("texCoord") or 0))


def _transform(slot: Json) -> np.ndarray:
    transform = extensions_of(slot).get(_TRANSFORM, {})
    (u, v), (across, down) = transform.get("offset") or (0, 0), transform.get("scale") or (1, 1)
    cos, sin = math.cos(transform.get("rotation") or 0), math.sin(transform.get("rotation") or 0)
    return np.array([[cos * across, sin * down, u], [-sin * across, cos * down, v]])
