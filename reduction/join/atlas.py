"""One material for several: a palette for plain ones, and an atlas for those with textures."""

import math
from collections.abc import Set
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from ...assets.blob import memory_blob
from ...assets.decoded.pixels import MAX_PIXELS, decode_pixels
from ...assets.fault import Fault
from ...assets.gltf.editable import Gltf
from ...assets.gltf.references import Entry, Json, entries, is_known
from ...assets.gltf.textures import IMAGE_EXTENSIONS
from ...assets.images.catalogue import read_header
from .factors import FACTORS, Values, drop_empty, holder, put_factors, take_factors
from .geometry import as_floats
from .materials import TRANSFORM, Path, comparable, essence, free_materials, slots, uses, uv_set_of
from .primitives import Geometries, canonical, extensions_of, is_joinable, stored, target_count
from .tiles import Layout, Look, Rect, Source, painted, png
from .vrm import scrolls, toon_settings

# An atlas takes in plain materials too. A mixed one joins one-sided to two-sided, and pixel art to smooth images.
Reach = Literal["palette", "atlas", "mixed"]

MOST_TILES = 4096  # In one atlas.
MOST_REPEATS = 4  # Times the area of its image that a tiling material may take, unless the image is tiny.

_LONGEST = 32  # Repeats along a side. A page then holds its most tiles, at one pixel for each repeat.
_TINY = 256 * 256
_REPEAT, _CLAMP, _NEAREST, _LINEAR, _LINEAR_MIPMAP = 10497, 33071, 9728, 9729, 9987
_WRAPS = {_REPEAT: "repeat", _CLAMP: "clamp", 33648: "mirror"}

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
    one_sided: int  # Those of them whose back faces it now draws.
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
    factors: Values
    is_two_sided: bool
    textures: dict[Path, _Texture] = field(default_factory=dict)
    to_image: np.ndarray = field(default_factory=lambda: np.eye(2, 3))  # From its UVs.
    uv_set: int = 0
    is_blocky: bool = True  # When it is magnified.
    min_filter: int = _NEAREST
    rect: Rect = (0.0, 0.0, 0.0, 0.0)  # What it shows of its images, in UVs.

    @property
    def size(self) -> tuple[int, int]:
        sizes = [texture.size for texture in self.textures.values()] or [(0, 0)]
        return max(width for width, _ in sizes), max(height for _, height in sizes)


class _Refusal(Exception):
    """Its text completes a sentence whose subject is the material."""


def merge_materials(
    gltf: Gltf, geometries: Geometries, held: Set[Entry], reach: Reach, *, most: int | None, paint: bool
) -> list[Atlas]:
    """It does away with at `most` so many materials. Without `paint` it only renames them, which is enough to plan."""
    made = []
    candidates, _ = _members(gltf, geometries, held, reach)
    for members in _groups(candidates, reach):
        if most is not None:
            members = members[: most + 1]
            most -= len(members) - 1
        if len(members) < 2:
            continue
        tiles, places = _tiles(members)
        layout = _layout(tiles)
        material = gltf.add("materials", _material(gltf, tiles, layout) if paint else members[0].shared)
        for place, member in zip(places, members, strict=True):
            for primitive, mesh in member.primitives:
                if paint:
                    _remap(gltf, geometries, primitive, mesh, member, layout.to_page(place), members[-1].uv_set)
                primitive["material"] = material
        one_sided = sum(not member.is_two_sided for member in members) % len(members)
        made.append(Atlas(len(members), not members[-1].textures, one_sided, layout.size, layout.scale))
    return made


def material_obstacles(gltf: Gltf, geometries: Geometries, held: Set[Entry]) -> tuple[dict[int | None, str], list[str]]:
    """Why each material cannot go in an atlas, and the keys in which the rest differ so that they need several."""
    members, refused = _members(gltf, geometries, held, "mixed")
    stated = [comparable(extensions_of(each.shared) | each.shared | {"texCoord": each.uv_set}) for each in members]
    keys = sorted({key for each in stated for key in each} - {"extensions"})
    return refused, [key for key in keys if any(each.get(key) != stated[0].get(key) for each in stated)]


def _members(
    gltf: Gltf, geometries: Geometries, held: Set[Entry], reach: Reach
) -> tuple[list[_Member], dict[int | None, str]]:
    """The materials that could be tiles, and why each of the others cannot. None is the default material."""
    root, free = gltf.json, {*free_materials(gltf.json, held), None}
    refused = {each["material"]: "belongs to a variant" for each in uses(root) if "attributes" not in each}
    users: dict[int | None, list[tuple[Json, Json]]] = {}
    drawn = {node.get("mesh") for node in entries(root, "nodes")}
    for number, mesh in enumerate(entries(root, "meshes")):
        is_fixed = ("meshes", number) in held or not is_joinable(mesh)
        for primitive in mesh["primitives"] if number in drawn else ():
            material = primitive.get("material")
            users.setdefault(material, []).append((primitive, mesh))
            if toon_settings(root):
                refused[material] = "has VRM 0 shader settings"
            elif material not in free:
                refused[material] = "is named by a clip, an expression or an extension"
            elif is_fixed or extensions_of(primitive):
                refused.setdefault(material, "is on a mesh with variants or an extension")
            elif any(name.startswith("TEXCOORD_") for each in primitive.get("targets") or () for name in each):
                refused[material] = "has UVs that morph"
    members, sizes = [], _Sizes(gltf)
    for number, primitives in users.items():
        material = {} if number is None else root["materials"][number]
        if number not in refused and (reach != "palette" or not slots(material)):
            try:
                member = _member(root, sizes, material, primitives, held)
                member.rect = _shown(member, geometries)
                members.append(member)
            except _Refusal as refusal:
                refused[number] = str(refusal)
    return members, refused


def _groups(candidates: list[_Member], reach: Reach) -> list[list[_Member]]:
    """In each, the plain materials come first, and then those with the fewest pixels."""
    kinds: dict[tuple[str, bool], list[_Member]] = {}
    for member in candidates:
        kind = canonical(comparable(member.shared)), member.is_two_sided or reach == "mixed"
        kinds.setdefault(kind, []).append(member)
    groups = []
    for members in kinds.values():
        by_sampling: dict[Any, list[_Member]] = {}
        for member in sorted((each for each in members if each.textures), key=lambda each: math.prod(each.size)):
            by_sampling.setdefault((member.uv_set, member.is_blocky and reach != "mixed"), []).append(member)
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
) -> _Member:
    """Refuses it if its look depends on its UVs in a way that an atlas cannot keep."""
    shared = essence(material)
    if scrolls(shared):
        raise _Refusal("scrolls its UVs")
    if extensions_of(shared).get("KHR_materials_anisotropy", {}).get("anisotropyStrength"):
        raise _Refusal("has a grain that follows its UVs")
    if not all(is_known(name) and name != "MSFT_lod" for name in extensions_of(shared)):
        raise _Refusal("has an unknown extension, or levels of detail")
    factors = take_factors(shared, set(root.get("extensionsUsed") or ()))
    member = _Member(primitives, shared, factors, bool(shared.pop("doubleSided", False)))
    mapped = {path: slot for path, slot in slots(shared).items() if path[-1] not in _VIEW_SLOTS}
    member.uv_set = min(map(uv_set_of, mapped.values()), default=0)
    for path, slot in sorted(mapped.items(), key=lambda each: each[0][-1] != "baseColorTexture"):
        if uv_set_of(slot) != member.uv_set:  # Such as baked light. Only materials with that same texture can join it.
            if any(factor.slot == path for factor in FACTORS):
                raise _Refusal("reads colours from two sets of UVs")
            continue
        texture = root["textures"][slot["index"]]
        sources = [texture, *(extensions_of(texture).get(name, {}) for name in IMAGE_EXTENSIONS)]
        image = next((each["source"] for each in sources if each.get("source") is not None), None)
        to_image = _transform(slot)
        is_understood = path[-1] in _COLOR_SLOTS | _DATA_SLOTS | _NORMAL_SLOTS
        if not is_understood or ("textures", slot["index"]) in held or extensions_of(slot).keys() - {TRANSFORM}:
            raise _Refusal("has a kind of texture that an atlas cannot hold")
        if member.textures and not np.allclose(to_image, member.to_image):
            raise _Refusal("has textures with different transforms")
        if image is None or (size := sizes[image]) is None:
            raise _Refusal("has an image that cannot be decoded")
        sampler = {} if texture.get("sampler") is None else root["samplers"][texture["sampler"]]
        if not member.textures:
            member.is_blocky = sampler.get("magFilter") == _NEAREST
            member.min_filter = sampler.get("minFilter") or _LINEAR_MIPMAP
        across, down = (_WRAPS.get(sampler.get(key, _REPEAT), "repeat") for key in ("wrapS", "wrapT"))
        member.to_image = to_image
        member.textures[path] = _Texture(image, size, (across, down), slot.get("scale", slot.get("strength", 1)))
        del holder(shared, path[:-1])[path[-1]]
    drop_empty(shared)
    return member


def _shown(member: _Member, geometries: Geometries) -> Rect:
    """The part of its images that it shows."""
    if not member.textures:
        return member.rect
    uvs = np.concatenate([_image_uvs(geometries, primitive, member) for primitive, _ in member.primitives])
    if not len(uvs) or not np.abs(uvs).max() < 1e6:
        raise _Refusal("has no usable UVs")
    low, high = uvs.min(axis=0), uvs.max(axis=0)
    texels = np.maximum((high - low) * member.size, 1).prod()
    if (high - low).max() > _LONGEST or texels > max(MOST_REPEATS * math.prod(member.size), _TINY):
        raise _Refusal(f"repeats its image more than {MOST_REPEATS} times")
    return float(low[0]), float(low[1]), float(high[0]), float(high[1])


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
    if any(member.is_two_sided for member in members):
        material["doubleSided"] = True
    gains = put_factors(material, [member.factors for member in members])
    paths = dict.fromkeys([*(path for member in members for path in member.textures), *gains])
    near = _NEAREST if all(member.is_blocky for member in members) else _LINEAR
    far = max(member.min_filter for member in members)  # The smoothest has the highest number.
    sampler = gltf.add("samplers", {"magFilter": near, "minFilter": far, "wrapS": _CLAMP, "wrapT": _CLAMP})
    textures: dict[bytes, int] = {}
    for path in paths:
        look: Look = "color" if path[-1] in _COLOR_SLOTS else "normal" if path[-1] in _NORMAL_SLOTS else "data"
        own_gains = gains.get(path, np.ones((len(members), 4)))
        sources = [_source(member, path, each) for member, each in zip(members, own_gains, strict=True)]
        data = png(painted(layout, sources, look, lambda image: decode_pixels(gltf.image_bytes(image))))
        if data not in textures:
            image = gltf.add_image(data, f"{name} {path[-1].removesuffix('Texture')}")
            textures[data] = gltf.add("textures", {"source": image, "sampler": sampler})
        holder(material, path[:-1])[path[-1]] = {"index": textures[data]} | (
            {"texCoord": last.uv_set} if last.uv_set else {}
        )
    return material


def _source(member: _Member, path: Path, gains: np.ndarray) -> Source:
    if (texture := member.textures.get(path)) is None:
        return Source(None, gains)
    return Source(texture.image, gains, texture.strength, texture.wrap, member.is_blocky)


def _tiles(members: list[_Member]) -> tuple[list[_Member], list[int]]:
    """The tiles, and the one that each member reads. Those that show one image alike share one, if that saves room."""
    tiles: list[_Member] = []
    places, latest = [], dict[Any, int]()
    for member in members:
        factors = (each.tobytes() for each in member.factors.values())
        look = *member.textures.items(), *factors, member.is_two_sided, member.is_blocky, member.min_filter
        if look in latest and (both := _union(tiles[latest[look]].rect, member.rect)):
            tiles[latest[look]] = replace(tiles[latest[look]], rect=both)
        else:
            latest[look] = len(tiles)
            tiles.append(member)
        places.append(latest[look])
    return tiles, places


def _union(first: Rect, second: Rect) -> Rect | None:
    """None if it would take more room than the two."""
    both = min(first[0], second[0]), min(first[1], second[1]), max(first[2], second[2]), max(first[3], second[3])
    whole, *apart = ((rect[2] - rect[0], rect[3] - rect[1]) for rect in (both, first, second))
    return both if max(whole) <= _LONGEST and math.prod(whole) <= sum(map(math.prod, apart)) else None


def _layout(members: list[_Member]) -> Layout:
    """Among smooth images, small pixel art is enlarged, so that its edges stay sharp."""
    is_smooth, tiles = not all(member.is_blocky for member in members), []
    for member in members:
        width, height = member.size
        times = max(1, 256 // max(width, height, 1)) if is_smooth and member.is_blocky else 1
        tiles.append((member.rect, (width * times, height * times)))
    return Layout(tiles)


def _transform(slot: Json) -> np.ndarray:
    transform = extensions_of(slot).get(TRANSFORM, {})
    (u, v), (across, down) = transform.get("offset") or (0, 0), transform.get("scale") or (1, 1)
    cos, sin = math.cos(transform.get("rotation") or 0), math.sin(transform.get("rotation") or 0)
    return np.array([[cos * across, sin * down, u], [-sin * across, cos * down, v]])
