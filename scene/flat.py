"""A `Scene` as a decoded model, for export: a part for each slot, and the nearest plain material to each graph."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from ..assets.arrays import Clip, FlatModel, Geometry, Material, Part, Primitive, Skin, TextureUse
from ..engine.pack.opcodes import Shade
from ..geometry.transforms import IDENTITY
from .growth import lives_of
from .hierarchy import looking
from .model import Drawn, Scene
from .surface import CHANNELS, WHITE, Colour, Surface, SurfaceMaterial

_LEFT_OUT = {
    "logic": "behaviour",
    "sound": "sound",
    "sprite": "sprites or text",
    "text": "sprites or text",
    "particles": "particles",
    "ui": "an interface",
    "scene": "links to other scenes",
    "environment": "a sky, ambient light or fog",
    "grading": "colour grading",
}


class _Term(NamedTuple):
    """A factor, perhaps times a texture or one channel of it."""

    factor: Colour
    texture: TextureUse | None = None
    channel: int | None = None


def flat_scene(scene: Scene) -> tuple[FlatModel, list[str]]:
    """And what it leaves out."""
    left_out = [_LEFT_OUT[family] for node in scene.module.nodes.values() if (family := _family(node.op)) in _LEFT_OUT]
    templates, rests = lives_of(scene.module), {bone.slot: bone.rest for bone in scene.bones}
    if templates:
        left_out.append("objects that are only placed at run time")
    if scene.reflections:
        left_out.append("reflection probes")
    parts = []
    for number, slot in enumerate(scene.slots):
        is_own = scene.slot_of[slot.node] == number
        name = scene.module.nodes[slot.node].attrs.get("name", slot.node) if is_own else slot.name
        parts.append(Part(name, slot.parent, slot.local, rests.get(number)))

    def hold(slot: int, is_free: bool, **fields: Any) -> None:
        if is_free:
            parts[slot] = replace(parts[slot], **fields)
        else:
            parts.append(replace(Part("", slot, IDENTITY), **fields))

    for slot, fields in _drawings(scene, [each for each in scene.drawn if each.node not in templates], left_out):
        hold(slot, not parts[slot].primitives, **fields)
    for lamp in (each for each in scene.lamps if scene.slots[each.slot].node not in templates):
        aim = looking((0, 0, 0), lamp.direction) or IDENTITY
        turned = {} if aim == IDENTITY else {"matrix": aim}
        hold(lamp.slot, not turned and not parts[lamp.slot].light, light=lamp.light, **turned)
    for view in scene.views:
        hold(view.slot, True, camera=view.camera)
    if any(motion.clip is None for motion in scene.motions.values()):
        left_out.append("blends of clips")
    return FlatModel(tuple(parts), tuple(range(len(parts))), tuple(_clips(scene)), "", scene.warnings), left_out


def plain_material(surface: Surface) -> tuple[Material, bool]:
    """And whether it looks the same. glTF multiplies one texture by one factor, and takes each from a fixed channel."""
    is_exact = True

    def term(number: int) -> _Term:
        nonlocal is_exact
        step = surface.steps[number]
        match step.op:
            case Shade.CONSTANT:
                return _Term(step.constant)
            case Shade.TEXTURE:
                return _Term(WHITE, step.texture)
            case Shade.CHANNEL:
                return term(step.operands[0])._replace(channel=step.operands[1])
            case Shade.UNPACK:
                return term(step.operands[0])
        a, b = map(term, step.operands[:2])
        if step.op == Shade.MULTIPLY:
            is_exact = is_exact and not (a.texture and b.texture)
            return (a if a.texture else b)._replace(
                factor=tuple(x * y for x, y in zip(a.factor, b.factor, strict=True))
            )
        if step.op == Shade.ADD:
            is_exact = is_exact and not (a.texture and any(b.factor))
            return a if a.texture else _Term(tuple(x + y for x, y in zip(a.factor, b.factor, strict=True)))
        is_exact = False
        amount = term(step.operands[2])
        return b if amount.texture is None and amount.factor[0] > 0.5 else a

    def texture(given: _Term, *channels: int | None) -> TextureUse | None:
        nonlocal is_exact
        is_exact = is_exact and (given.texture is None or given.channel in channels)
        return given.texture if given.channel in channels else None

    color, metallic, roughness, normal, occlusion, emissive = map(term, surface.outputs)
    rough, metal = texture(roughness, 1), texture(metallic, 2)
    if rough != metal and (metal or metallic.factor[0]):  # One image gives both.
        rough, is_exact = None, False
    extended: dict[str, Any] = {}
    for name, given in zip(surface.extensions, map(term, surface.extensions.values()), strict=True):
        if name in CHANNELS:
            channel, most = CHANNELS[name], math.inf if name in ("specular_color", "thickness") else 1.0
            factor = tuple(min(part, most) for part in given.factor[:3])
            extended[name] = factor if channel is None else factor[0]
            extended[f"{name}_texture"] = texture(given, *((0, None) if channel == 0 else (channel,)))
        elif name == "ior":
            extended[name] = given.factor[0]
        elif name == "clearcoat_normal" and given.texture:
            extended |= {f"{name}_texture": texture(given, None), f"{name}_scale": given.factor[0]}
        elif name == "absorption" and (densest := max(given.factor[:3])):
            extended["attenuation_color"] = tuple(math.exp(-part / densest) for part in given.factor[:3])
            extended["attenuation_distance"] = 1 / densest
    red, green, blue, alpha = color.factor
    material = Material(
        surface.name,
        surface.unlit,
        (red, green, blue, alpha),
        texture(color, None),
        min(metallic.factor[0], 1.0),
        min(roughness.factor[0], 1.0),
        rough,
        texture(normal, None),
        normal.factor[0] if normal.texture else 1.0,
        texture(occlusion, None, 0),
        emissive=(emissive.factor[0], emissive.factor[1], emissive.factor[2]),
        emissive_texture=texture(emissive, None),
        alpha="blend" if surface.alpha == "blend" else "mask" if surface.alpha == "mask" else "opaque",
        cutoff=surface.cutoff,
        double_sided=surface.double_sided,
        **extended,
    )
    return material, is_exact and occlusion.factor[0] == 1 and max(color.factor) <= 1


def _family(op: str) -> str:
    return op.partition(".")[0]


def _drawings(scene: Scene, drawn: list[Drawn], left_out: list[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each slot with the fields of a part that draws there."""
    sources = {
        each.source: part.source for model in scene.models.values() for part in model.parts for each in part.primitives
    }

    @cache
    def material(surface: Surface) -> Material:
        made, is_exact = plain_material(surface)
        if not is_exact:
            left_out.append(f"steps in the material `{surface.name}`")
        return made

    @cache
    def repainted(geometry: Geometry, bind: Geometry | None, morphs: bool, surface: Surface) -> Primitive:
        return Primitive(geometry, material(surface), bind, morphs)

    groups: dict[tuple[Any, ...], list[Drawn]] = defaultdict(list)
    for each in drawn:
        groups[each.slot, sources.get(each.primitive.source), each.binding].append(each)
        if each.primitive.bind and not each.binding:
            left_out.append("skins that no `animation` moves")
    for (slot, source, binding), group in groups.items():
        is_graph = "material" in scene.module.nodes[group[0].node].attrs or group[0].surface.parameters
        primitives = tuple(
            repainted(each.geometry, each.primitive.bind, each.primitive.morphs, each.surface)
            if is_graph or each.file is None or isinstance(each.primitive.material, SurfaceMaterial)
            else each.primitive
            for each in group
        )
        skin = binding and Skin(binding.slots, binding.inverse_binds)
        yield slot, {"primitives": primitives, "instances": group[0].instances, "skin": skin, "source": source}


def _clips(scene: Scene) -> Iterator[Clip]:
    """Each that the scene plays, on all the rigs that play it."""
    slots: dict[Clip, dict[int, dict[int, None]]] = defaultdict(lambda: defaultdict(dict))  # By clip and part.
    for bone in scene.bones:
        for id in sorted(scene.motions[bone.pose].needs):
            if clip := scene.motions[id].clip:
                slots[clip][bone.part][bone.slot] = None
    morphed: dict[Clip, dict[int, dict[int, None]]] = defaultdict(lambda: defaultdict(dict))
    for each in scene.drawn:
        for id in sorted(scene.motions[each.morphing.pose].needs) if each.morphing else ():
            if each.morphing and (clip := scene.motions[id].clip):
                morphed[clip][each.morphing.part][each.slot] = None
    for clip in dict.fromkeys([*slots, *morphed]):
        channels = (replace(each, part=slot) for each in clip.channels for slot in slots[clip][each.part])
        weights = (replace(each, part=slot) for each in clip.weights for slot in morphed[clip][each.part])
        yield Clip(clip.name, tuple(channels), tuple(weights))
