"""The `load` functions of an OBJ model."""

import math
import re
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ...project.source import Source
from ..arrays import Array, Material, Mode, TextureUse, Vertices
from ..decoded.classic import GREY, ROUGHNESS, classic_material, roughness_of
from ..decoded.geometry import FURTHEST, check_count, distinct, linear, most_vertices
from ..decoded.polygons import split
from ..fault import malformed, printable
from ..notes import Notes
from ..pictures import Pictures
from .contents import Contents
from .materials import Definition, Map

_MODES: dict[str, Mode] = {"f": "triangles", "l": "lines", "p": "points"}
_NORMAL_MAPS = ("norm", "map_kn", "map_bump", "bump")  # Exporters write normal maps as bump maps.
_SAMPLED_MAPS = ("map_kd", "map_ke", "map_pr", *_NORMAL_MAPS)
GLOSSIEST = 1000


class _Tables:
    """A file's vertex data, by the numbers that its corners give."""

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.positions = np.frombuffer(contents.positions).reshape(-1, 3)

    @cached_property
    def uvs(self) -> Array:
        return np.array([_floats(text.partition(" #")[0].split(), 2) for text in self.contents.uvs])

    @cached_property
    def normals(self) -> Array:
        return np.array([_floats(text.partition(" #")[0].split(), 3) for text in self.contents.normals])

    @cached_property
    def colors(self) -> Array:
        colors = np.ones_like(self.positions)
        for position, words in self.contents.colors.items():
            colors[position] = _floats(words, 3)
        return colors


def vertices(
    source: Source,
    path: Path,
    contents: Contents,
    key: tuple[str, str, str, str],
    definition: Definition,
    notes: Notes,
    shape_only: bool,
) -> Vertices:
    if contents not in notes.scratch:
        check_count(contents.counts[0], most_vertices(shape_only), "vertices")
        whole = contents if contents.keeps_vertices else Contents(source, path, keeps_vertices=True)
        if whole.runs.keys() != contents.runs.keys():
            raise malformed("it changed while it was being read")
        notes.scratch[contents] = _Tables(whole)
    tables: _Tables = notes.scratch[contents]
    run, mode, lists = tables.contents.runs[key], _MODES[key[3]], []
    for size, numbers in run.elements.items():
        corners = np.frombuffer(numbers, "<u4").reshape(-1, 4)[:, 1:]
        if mode == "triangles" and size > 3:
            corners = corners[split(tables.positions[corners[:, 0]].reshape(-1, size, 3)).ravel()]
        elif mode == "lines":
            corners = corners.reshape(-1, size, 3).repeat(2, axis=1)[:, 1:-1].reshape(-1, 3)
        lists.append(corners)
    corners, where = np.concatenate(lists), f"line {run.line}"
    if shape_only:
        return Vertices(where, mode, corners[:, 0], tables.positions)
    firsts, indices = distinct(corners)
    position, uv, normal = corners[firsts].T
    is_textured = any(each.keyword in _SAMPLED_MAPS for each in definition.maps)
    if is_textured and not uv.any():
        notes.mended("a texture that reads UVs which its mesh lacks", where, "they are all alike")
    colors = tables.colors[position]
    return Vertices(
        where,
        mode,
        indices,
        tables.positions[position],
        normals=tables.normals[normal] if normal.any() else None,
        uvs=[tables.uvs[uv] * (1, -1) + (0, 1)] if uv.any() or is_textured else [],
        colors=None if (colors == 1).all() else linear(colors),
    )


def sampled_maps(definition: Definition) -> tuple[dict[str, Map], list[Map]]:
    """Those that a glTF material has a slot for, by what they give, and the others."""
    maps = {each.keyword: each for each in definition.maps}
    keywords = {"color": "map_kd", "emissive": "map_ke", "roughness": "map_pr"}
    keywords["normal"] = next(filter(maps.__contains__, _NORMAL_MAPS), "")
    sampled = {slot: maps.pop(keyword) for slot, keyword in keywords.items() if keyword in maps}
    for slot, keyword, host in (("alpha", "map_d", "color"), ("metallic", "map_pm", "roughness")):
        # These count only as another channel of the same image.
        if host in sampled and keyword in maps and maps[keyword].file.identity == sampled[host].file.identity:
            sampled[slot] = maps.pop(keyword)
    return sampled, list(maps.values())


def opacity_of(tr: float) -> float:
    """MeshLab and others write `Tr 1` for a material that is opaque."""
    return 1.0 if tr == 1 else 1 - tr


def material(name: str, definition: Definition, notes: Notes, pictures: Pictures) -> Material:
    where = f"the material `{printable(name, 80)}`"
    maps, unused = sampled_maps(definition)

    def stated(keyword: str, *default: float) -> list[float]:
        numbers = stated_numbers(definition.values.get(keyword, ""))
        if keyword in definition.values and not numbers:
            notes.mended("a factor that is no number", where, "its default is used")
        return (numbers * 3)[: len(default)] or list(default)  # One number stands for a grey.

    color, glow, rough, normal = map(maps.get, ("color", "emissive", "roughness", "normal"))
    cut_out, has_metal = "alpha" in maps, "metallic" in maps
    for each in unused:
        notes.ignored(f"a `{printable(each.keyword, 40)}` texture", where)
    shine = roughness_of(stated("ns", 0)[0], GLOSSIEST) if "ns" in definition.values else ROUGHNESS
    made = classic_material(
        notes,
        name,
        where,
        diffuse=stated("kd", *GREY),
        opacity=stated("d", opacity_of(stated("tr", 0)[0]))[0],
        emissive=stated("ke", 0, 0, 0),
        roughness=1.0 if rough else stated("pr", shine)[0],
        metallic=1.0 if has_metal else stated("pm", 0)[0],
        cut_out=cut_out,
        color_texture=_use(color, pictures),
        emissive_texture=_use(glow, pictures),
        normal_texture=_use(normal, pictures),
        metallic_roughness_texture=_use(rough, pictures),
    )
    return replace(made, normal_scale=_option(normal, "bm", 1.0)[0]) if normal else made


def _use(map: Map | None, pictures: Pictures) -> TextureUse | None:
    if map is None or (picture := pictures.get(map.file.blob)) is None:
        return None
    (u, v), (across, up) = _option(map, "o", 0.0, 0.0), _option(map, "s", 1.0, 1.0)
    wrap = "clamp" if re.search(r"-clamp\s+on", map.options) else "repeat"
    return TextureUse(picture, offset=(u, 1 - v - up), scale=(across, up), wrap=(wrap, wrap))


def _option(map: Map, name: str, *default: float) -> list[float]:
    found = re.search(rf"(?:^|\s)-{name}\s(.*)", map.options)
    numbers = stated_numbers(found[1]) if found else []
    return [*numbers, *default[len(numbers) :]][: len(default)]


def stated_numbers(text: str) -> list[float]:
    """Those that it starts with."""
    numbers = []
    for word in text.split()[:3]:
        try:
            number = float(word)
        except ValueError:
            break
        if not abs(number) < FURTHEST:
            break
        numbers.append(number)
    return numbers


def _floats(words: list[str], count: int) -> list[float]:
    try:
        return [float(word) for word in (*words, "0", "0", "0")[:count]]
    except ValueError:  # Such as `-1.#IND`, which is how Windows spells NaN.
        return [math.nan] * count
