"""OBJ and MTL. What glTF has no place for waits in `extras`, so that an OBJ file comes back with it."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import Any

import numpy as np

from ..arrays import Array, Material, TextureUse
from ..decoded.classic import GREY, ROUGHNESS, roughness_of
from ..decoded.geometry import distinct
from ..gltf.editable import Gltf
from ..gltf.references import Json, entries
from ..model import Model
from ..obj.decode import GLOSSIEST, opacity_of, sampled_maps, stated_numbers
from ..obj.materials import Definition
from .baked import Baked, baked, srgb, unfit, upward
from .images import ImageFiles

# The warnings of what glTF lacks and an OBJ file gets back: a map with no slot, and the name of a missing MTL file.
KEPT_IN_OBJ = re.compile(r"uses a `[^`]+` texture at the material |, which does not exist$")

_STATEMENTS = {"triangles": ("f", 3), "lines": ("l", 2), "points": ("p", 1)}
_SPELLINGS = {each.lower(): each for each in ("Ka", "Kd", "Ke", "Km", "Kn", "Ks", "Ni", "Ns", "Pc", "Pcr", "Pm", "Pr")}
_SPELLINGS |= {"ps": "Ps", "tf": "Tf", "tr": "Tr", "map_bump": "map_Bump"}


def keep_obj_statements(gltf: Gltf, model: Model, paths: Mapping[str, str]) -> None:
    """For the glTF that was just made of an OBJ model. `paths` has each image's, by its name."""
    gltf.json["extras"] = {"mtllib": model.source, "images": sorted(paths.values())}
    for fields, node in zip(entries(gltf.json, "nodes"), model.nodes, strict=False):
        fields["extras"] = {"obj_group": node.source}
    materials = (each for node in model.nodes for draw in node.draws for each in draw.all_materials())
    definitions: dict[str, Definition] = {each.name: each.source for each in materials if not each.is_default}
    for fields in entries(gltf.json, "materials"):
        if (definition := definitions.get(fields.get("name", ""))) is None:
            fields.pop("name", None)
            continue
        sampled, unused = sampled_maps(definition)
        if lost := [each.keyword for each in unused if each.file.name not in paths]:
            raise unfit(f"a `{lost[0]}` image that cannot be read", "the MTL file that we write")
        kept = {"values": definition.values, "digest": _digest(gltf, fields)}
        kept["maps"] = [[each.keyword, each.options.strip(), paths[each.file.name]] for each in unused]
        kept["keywords"] = {slot: each.keyword for slot, each in sampled.items()}
        fields["extras"] = {"mtl": kept}


def obj_files(gltf: Gltf, name: str) -> dict[str, bytes]:
    """It names its source's MTL files for as long as those are right, and they are not among the result.

    Other models may read them, so a new one gets a name of its own.
    """
    base, source = posixpath.basename(name), _extras(gltf.json)
    pieces, names = list(baked(gltf, "OBJ")), dict[Material, str]()
    taken: set[str] = set()
    for material in dict.fromkeys(each.material for each in pieces if not _is_default(each.material)):
        spelling = _word(material.name) or "material"
        while spelling in taken:
            spelling += "_"
        names[material] = spelling
        taken.add(spelling)
    by_name = {each.get("name", ""): each for each in entries(gltf.json, "materials")}
    kept = {each: _extras(by_name.get(each.name, {})).get("mtl", {}) for each in names}
    images = ImageFiles(gltf, posixpath.splitext(base)[0])
    text = "\n".join(_mtl(each, spelling, kept[each], images) for each, spelling in names.items())
    if all(kept[each].get("digest") == _digest(gltf, by_name[each.name]) for each in names) and _are_own(names):
        libraries = source.get("mtllib", [])
        files = {path: data for path, data in images.files.items() if path in source["images"]}
    else:
        libraries = [f"{base}.mtl"]
        files = {libraries[0]: text.encode(errors="surrogateescape")} | images.files
    lines = [*(f"mtllib {each}\n" for each in libraries), *_statements(gltf, pieces, names)]
    return {name: "".join(lines).encode(errors="surrogateescape")} | files


def _are_own(names: Mapping[Material, str]) -> bool:
    """A name in some old code page was not read as it is written."""
    return all(material.name == name and "\ufffd" not in name for material, name in names.items())


def _digest(gltf: Gltf, material: Json) -> str:
    """Of what an MTL file says of it. One of the source's own images counts by its path alone."""

    def stated(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        fields = {key: stated(each) for key, each in value.items() if key != "extras"}
        if "index" in value:
            texture = gltf.json["textures"][value["index"]]
            (image, *_) = (
                each["source"] for each in (*texture.get("extensions", {}).values(), texture) if "source" in each
            )
            is_source = (path := gltf.image_path(image)) in _extras(gltf.json).get("images", ())
            fields["index"] = path if is_source else sha256(gltf.image_bytes(image)).hexdigest()
        return fields

    return sha256(json.dumps(stated(material), sort_keys=True).encode()).hexdigest()


def _extras(fields: Json) -> Json:
    return extras if isinstance(extras := fields.get("extras"), dict) else {}


def _is_default(material: Material) -> bool:
    return not material.name and not material.is_textured and np.allclose(material.color, (*GREY, 1))


def _word(name: str) -> str:
    """On one line, and with no backslash at its end, which would join the next."""
    return " ".join(name.split()).rstrip("\\")


def _statements(gltf: Gltf, pieces: list[Baked], names: Mapping[Material, str]) -> Iterator[str]:
    counts, node, current, group = {"v": 1, "vt": 1, "vn": 1}, None, None, ""
    for piece in pieces:
        geometry = piece.geometry
        if piece.node != node:
            node, previous = piece.node, group
            group = _extras(gltf.json["nodes"][node]).get("obj_group", "")
            if owner := _word(piece.name.removesuffix(f" {group}") if group else piece.name):
                yield f"o {owner}\n"
            if group or previous:
                yield f"g {_word(group)}".rstrip() + "\n"
        points = geometry.positions
        tables = {"v": points if geometry.colors is None else np.hstack([points, srgb(geometry.colors)[:, :3]])}
        if geometry.uvs:
            tables["vt"] = upward(geometry.uvs[0])
        if geometry.normals.any():
            tables["vn"] = geometry.normals
        corners = []
        for keyword, table in tables.items():
            rows, which = distinct(table := table.astype(np.float32))
            yield _lines(keyword, table[rows])
            corners.append(which[geometry.indices] + counts[keyword])
            counts[keyword] += len(rows)
        if names.get(piece.material) != current:
            current = names.get(piece.material)
            yield f"usemtl {current or '(null)'}\n"
        keyword, size = _STATEMENTS[geometry.mode]
        corner = "%d//%d" if list(tables) == ["v", "vn"] else "/".join(["%d"] * len(tables))
        yield ((keyword + f" {corner}" * size + "\n") * (len(geometry.indices) // size)) % tuple(
            np.stack(corners, axis=1).ravel().tolist()
        )


def _lines(keyword: str, table: Array) -> str:
    """Each number is the shortest that gives the same float32."""
    return (keyword + " %s" * table.shape[1] + "\n") * len(table) % tuple(table.astype(str).ravel().tolist())


def _mtl(material: Material, name: str, kept: Json, images: ImageFiles) -> str:
    """The source's own statements stand, unless the material no longer agrees with them."""
    values: dict[str, str] = dict(kept.get("values", {}))

    def state(keyword: str, numbers: tuple[float, ...], *implied: float) -> None:
        stated = (stated_numbers(values.get(keyword, "")) * 3)[: len(numbers)] or implied
        if len(stated) != len(numbers) or not np.allclose(stated, numbers, atol=1e-6):
            values[keyword] = " ".join(f"{number:.6g}" for number in numbers)

    if not (material.color_texture and "kd" in values and material.color[:3] == (1, 1, 1)):
        state("kd", material.color[:3])
    state("d", material.color[3:], opacity_of((stated_numbers(values.get("tr", "")) or [0])[0]))
    state("ke", material.emissive, 0, 0, 0)
    if not material.metallic_roughness_texture:
        shine = stated_numbers(values.get("ns", ""))
        state("pr", (material.roughness,), roughness_of(shine[0], GLOSSIEST) if shine else ROUGHNESS)
        state("pm", (material.metallic,), 0)
    lines = [f"newmtl {name}", *(f"{_spelled(keyword)} {value}" for keyword, value in values.items())]
    keywords = kept.get("keywords", {})
    maps = {"map_kd": material.color_texture, "map_ke": material.emissive_texture}
    maps |= {"map_pr": material.metallic_roughness_texture, keywords.get("normal", "map_bump"): material.normal_texture}
    if "alpha" in keywords or (not kept and material.alpha != "opaque"):
        maps["map_d"] = material.color_texture
    if "metallic" in keywords or (not kept and material.metallic):
        maps["map_pm"] = material.metallic_roughness_texture
    for keyword, use in maps.items():
        if use:
            strength = material.normal_scale if use is material.normal_texture else 1
            lines.append(" ".join([_spelled(keyword), *_options(use, strength), images.path(use.picture)]))
    for keyword, options, path in kept.get("maps", ()):
        lines.append(" ".join(filter(None, [_spelled(keyword), options, path])))
    return "\n".join(lines) + "\n"


def _spelled(keyword: str) -> str:
    """The reader has it in lower case, which some programs would not know."""
    prefix, mark, rest = keyword.rpartition("_")
    return _SPELLINGS.get(keyword) or prefix + mark + _SPELLINGS.get(rest, rest)


def _options(use: TextureUse, strength: float) -> Iterator[str]:
    if use.rotation or use.uv_set:
        raise unfit("a turned texture or a second set of UVs", "OBJ")
    (u, v), (across, up) = use.offset, use.scale
    if strength != 1:
        yield f"-bm {strength:.6g}"
    if not np.allclose((u, 1 - v - up), 0):
        yield f"-o {u:.9g} {1 - v - up:.9g} 0"
    if use.scale != (1, 1):
        yield f"-s {across:.9g} {up:.9g} 1"
    if use.wrap[0] == "clamp":
        yield "-clamp on"
