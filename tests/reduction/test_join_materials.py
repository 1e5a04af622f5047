"""Merging materials: each point of a surface reads from the atlas what it read before."""

import numpy as np
import pytest

from magicengine.assets.decoded.pixels import decode_pixels
from magicengine.assets.gltf.flat import flattened
from magicengine.geometry.color import from_srgb
from magicengine.reduction.join import joinings, tiles, why_apart
from magicengine.reduction.loss import Judge
from support.parts import POINTS, UVS, Parts, counts, joined

CLAMP, MIRROR, NEAREST = 33071, 33648, 9728


def waves(side=64, seed=0, channels=3):
    phases = np.random.default_rng(seed).uniform(0, 6, channels)
    x, y = np.meshgrid(*[np.arange(side) * 64 / side] * 2)
    return np.dstack([128 + 60 * np.sin(x / 5 + phase) + 60 * np.sin(y / 7 - phase) for phase in phases]).astype(
        np.uint8
    )


def error(before, after):
    return Judge(flattened(before)).error(flattened(after))


def image(gltf, slot):
    return decode_pixels(gltf.image_bytes(gltf.json["textures"][slot["index"]]["source"]))


def read(gltf, slot):
    """From 0 to 1, at the middle of each quad of the only primitive."""
    (primitive,) = gltf.json["meshes"][0]["primitives"]
    pixels = image(gltf, slot)
    uvs = gltf.floats(primitive["attributes"]["TEXCOORD_0"]).reshape(-1, 4, 2).mean(axis=1)
    x, y = (uvs * pixels.shape[1::-1]).astype(int).T
    return pixels[y, x] / 255


def test_materials_that_differ_only_in_name_or_in_copies_of_an_image_become_one():
    model = Parts()
    model.part(material=model.material(waves(), name="wood"))
    model.part(material=model.material(waves(), name="wood.001", doubleSided=False, pbr={"roughnessFactor": 1.0}))
    model.part(material=model.material(waves(), name="wood", extras={"sound": "hollow"}))
    new = joined(model.gltf)
    assert [(each["name"], "extras" in each) for each in new.json["materials"]] == [("wood", False), ("wood", True)]


def test_a_palette_holds_each_factor():
    model = Parts()
    glow = {"KHR_materials_emissive_strength": {"emissiveStrength": 4}}
    shine = {"KHR_materials_specular": {"specularFactor": 0.2}, "KHR_materials_ior": {"ior": 3}}
    model.json["extensionsUsed"] = [*glow, *shine]
    first = {"baseColorFactor": [0.2, 0.4, 0.6, 1], "roughnessFactor": 0.25}
    model.part(material=model.material(pbr=first, emissiveFactor=[1, 0.5, 0], extensions=glow))
    model.part(material=model.material(pbr={"metallicFactor": 1}, emissiveFactor=[0, 0, 1], extensions=shine))
    new = joined(model.gltf)
    (material,) = new.json["materials"]
    pbr, specular = material["pbrMetallicRoughness"], material["extensions"]["KHR_materials_specular"]
    assert np.allclose(from_srgb(read(new, pbr["baseColorTexture"]))[:, :3], [[0.2, 0.4, 0.6], [1, 1, 1]], atol=0.005)
    assert np.allclose(read(new, pbr["metallicRoughnessTexture"])[:, 1:3], [[0.25, 0], [1, 1]], atol=0.005)
    strength = material["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"]
    emitted = from_srgb(read(new, material["emissiveTexture"]))[:, :3] * material["emissiveFactor"] * strength
    assert np.allclose(emitted, [[4, 2, 0], [0, 0, 1]], atol=0.02)
    assert np.allclose(read(new, specular["specularTexture"])[:, 3], [1, 0.2])
    reflected = 0.04 * from_srgb(read(new, specular["specularColorTexture"]))[:, 0] * specular["specularColorFactor"][0]
    assert np.allclose(reflected, [0.04, 0.25], atol=0.001)


TRANSFORM = {"KHR_texture_transform": {"offset": [0.3, 0.1], "rotation": 0.5, "scale": [0.5, -0.8]}}


@pytest.mark.parametrize(
    ("sampler", "slot", "uvs"),
    [
        (None, None, UVS),
        (None, None, UVS * 1.9 + 7.3),
        ({"wrapS": CLAMP, "wrapT": MIRROR}, None, UVS * 1.8 - 0.4),
        (None, {"extensions": TRANSFORM}, UVS),
    ],
)
def test_an_atlas_shows_what_its_materials_did(sampler, slot, uvs):
    model = Parts()
    tinted = model.material(waves(), sampler, slot, pbr={"baseColorFactor": [1, 0.5, 0.2, 1]})
    model.node(mesh=model.mesh(model.primitive(tinted, TEXCOORD_0=uvs)))
    bumps = model.slot(np.dstack([waves(32, 3, 2) // 2 + 64, np.full((32, 32), 240, np.uint8)])) | {"scale": 0.5}
    model.part(material=model.material(waves(seed=1), normalTexture=bumps, occlusionTexture=model.slot(waves(16, 4))))
    model.part(material=model.material(pbr={"baseColorFactor": [0, 0.3, 1, 1], "roughnessFactor": 0.4}))
    model.node(mesh=model.mesh(model.primitive(model.material(), TEXCOORD_0=None)))
    new = joined(model.gltf)
    assert (counts(new)["draw"], counts(new)["materials"]) == (1, 1)
    assert error(model.gltf, new) < 0.01


def test_only_the_part_of_an_image_that_is_shown_is_kept():
    model = Parts()
    for seed in range(2):
        model.node(mesh=model.mesh(model.primitive(model.material(waves(256, seed)), TEXCOORD_0=UVS / 8 + 0.5)))
    new = joined(model.gltf)
    pixels = image(new, new.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"])
    assert pixels.shape[0] * pixels.shape[1] == 2 * 48 * 48
    assert np.array_equal(pixels[:48, :48, :3], waves(256)[120:168, 120:168])


def test_tiles_shrink_to_fit_one_page(monkeypatch):
    monkeypatch.setattr(tiles, "MOST_SIDE", 128)
    model = Parts()
    for seed in range(3):
        model.part(material=model.material(waves(seed=seed)))
    assert "of their size" in joinings(model.gltf, set())[-1].changes[0][1]
    new = joined(model.gltf)
    assert max(image(new, new.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]).shape) <= 128
    assert error(model.gltf, new) < 0.03


REASONS = {
    "tiles": "the material `odd` repeats its image more than 4 times",
    "blends": "its materials differ in `alphaMode`",
    "masks": "its materials differ in `alphaMode`",
    "animated": "the material `odd` is named by a clip, an expression or an extension",
    "unknown": "the material `odd` has an unknown extension, or levels of detail",
    "two transforms": "the material `odd` has textures with different transforms",
    "unreadable": "the material `odd` has an image that cannot be decoded",
}


@pytest.mark.parametrize("why", REASONS)
def test_a_material_that_an_atlas_cannot_hold_stays(why):
    model = Parts()
    odd = model.material(waves(), name="odd")
    model.node(mesh=model.mesh(model.primitive(odd, TEXCOORD_0=UVS * (40 if why == "tiles" else 1))))
    model.json["materials"][odd] |= {
        "blends": {"alphaMode": "BLEND"},
        "masks": {"alphaMode": "MASK"},
        "unknown": {"extensions": {"STUDIO_water": {"flows": True}}},
        "two transforms": {"emissiveTexture": {"index": 0, "extensions": TRANSFORM}},
    }.get(why, {})
    if why == "animated":
        model.animate(0, "pointer", [[0, 0, 0], [1, 1, 1]])
        pointer = {"KHR_animation_pointer": {"pointer": "/materials/0/emissiveFactor"}}
        model.json["animations"][0]["channels"][0]["target"] = {"path": "pointer", "extensions": pointer}
    if why == "unreadable":
        model.json["images"][0] = {"uri": "missing.png"}
    for seed in (1, 2):
        model.part(material=model.material(waves(seed=seed)))
    changes = joinings(model.gltf, set())[-1].changes
    assert [detail.partition(",")[0] for name, detail in changes if name == "atlas"] == ["2 materials became one"]
    assert why_apart(model.gltf) == [REASONS[why]]


def test_sides_and_filters_are_mixed_only_as_a_last_resort():
    model = Parts()
    model.part(material=model.material(waves(), doubleSided=True))
    model.part(material=model.material(waves(8, 1), {"magFilter": NEAREST}, doubleSided=True))
    assert {each.materials for each in joinings(model.gltf, set()) if each.counts["draw"] == 1} == {"mixed"}
    new = joined(model.gltf)
    pixels = image(new, new.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"])
    assert np.array_equal(pixels[16:272, 16:272, :3], waves(8, 1).repeat(32, axis=0).repeat(32, axis=1))
    model.part(material=model.material(waves(seed=2)))
    assert "1 of them had one side, and now has two" in joinings(model.gltf, set())[-1].changes[0][1]


def test_primitives_that_share_their_vertices_each_get_their_own_uvs():
    model = Parts()
    first = model.primitive(model.material(waves())) | {"indices": model.gltf.add_array(np.array([0, 1, 2]))}
    second = first | {"material": model.material(waves(seed=1)), "indices": model.gltf.add_array(np.array([0, 2, 3]))}
    model.node(mesh=model.mesh(first, second))
    assert error(model.gltf, joined(model.gltf)) < 0.01


def test_a_limit_on_materials_merges_no_more_than_it_needs():
    model = Parts()
    for number in range(10):
        model.part(material=model.material(pbr={"roughnessFactor": number / 10}))
    new = joined(model.gltf, limits={"materials": 7}, pick=lambda found: next(e for e in found if e.most_merged))
    assert (counts(new)["materials"], counts(new)["draw"]) == (7, 10)


@pytest.mark.parametrize(("filters", "kept"), [((9986, 9986), 9986), ((9729, 9729), 9729), ((9729, 9987), 9987)])
def test_an_atlas_is_minified_as_its_images_were(filters, kept):
    model = Parts()
    model.part(material=model.material())
    for seed, each in enumerate(filters):
        model.part(material=model.material(waves(8, seed), {"minFilter": each}))
    assert [sampler["minFilter"] for sampler in joined(model.gltf).json["samplers"]] == [kept]


def test_materials_that_show_one_image_through_different_transforms_share_a_tile():
    model = Parts()
    slot = model.slot(waves())
    for scale in (1, 0.5):
        shrunk = slot | {"extensions": {"KHR_texture_transform": {"scale": [scale, scale]}}}
        model.part(material=model.material(pbr={"baseColorTexture": shrunk}))
    new = joined(model.gltf)
    assert image(new, new.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]).shape == (80, 80, 4)
    assert error(model.gltf, new) < 0.01


def test_a_tiny_image_that_repeats_without_end_stays_out_of_an_atlas():
    model = Parts()
    model.node(mesh=model.mesh(model.primitive(model.material(waves(1), name="dot"), TEXCOORD_0=UVS * (5000, 1))))
    model.part(material=model.material(waves()))
    assert why_apart(model.gltf) == ["the material `dot` repeats its image more than 4 times"]


@pytest.mark.parametrize(("side", "gutter"), [(64, 8), (512, 16), (1024, 32)])
def test_gutters_are_wider_where_that_takes_little_room(side, gutter):
    layout = tiles.Layout([((0, 0, 1, 1), (side, side))] * 2)
    assert sorted(layout.size) == [side + 2 * gutter, 2 * (side + 2 * gutter)]


@pytest.mark.parametrize(("scale", "draws"), [(1, 1), (10, 2)])
def test_glass_keeps_the_scale_that_its_thickness_is_measured_in(scale, draws):
    model = Parts()
    model.gltf.declare("KHR_materials_volume")
    glass = model.material(extensions={"KHR_materials_volume": {"thicknessFactor": 0.1}})
    model.part(material=glass), model.part(material=glass)
    model.part(model.node(scale=[scale] * 3), glass)
    assert counts(joined(model.gltf))["draw"] == draws


def test_brushed_metal_keeps_the_uvs_that_its_grain_follows():
    model = Parts()
    model.gltf.declare("KHR_materials_anisotropy")
    brushed = {"KHR_materials_anisotropy": {"anisotropyStrength": 1}}
    for red in (0, 1):
        model.part(material=model.material(pbr={"baseColorFactor": [red, 1, 1, 1]}, extensions=brushed))
    assert counts(joined(model.gltf))["materials"] == 2


@pytest.mark.parametrize(
    ("second", "is_joined"),
    [((0.9 * UVS, 0.9 * UVS), False), ((UVS / 2, UVS / 2 + 0.5), True), ((UVS, UVS), True), ((3 * UVS, 3 * UVS), True)],
)
def test_nodes_that_each_fill_a_lightmap_stay_apart(second, is_joined):
    model = Parts()
    for uvs in second:
        model.node(mesh=model.mesh(model.primitive(TEXCOORD_1=uvs)))
    assert bool(joinings(model.gltf, set())) == is_joined
    assert any("lightmap" in clause for clause in why_apart(model.gltf)) != is_joined


@pytest.mark.parametrize(("shift", "is_seen"), [([0, 0, -0.2], True), ([0, 30, 0], False)])
def test_joining_blended_parts_costs_what_the_lost_sorting_shows(shift, is_seen):
    model = Parts()
    for color, place in (([1, 0, 0, 0.9], [0, 0, 0]), ([0, 0, 1, 0.9], shift)):
        glass = model.material(pbr={"baseColorFactor": color}, alphaMode="BLEND")
        model.node(mesh=model.mesh(model.primitive(glass, POSITION=POINTS)), translation=place)
    found = error(model.gltf, joined(model.gltf))
    assert found > 0.3 if is_seen else found < 0.01
