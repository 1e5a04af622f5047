import struct
import unicodedata

import pytest

from magicengine.assets.pricing import Pricing, texture_bytes
from support.models import TRIANGLE, Model, data_uri, ktx2, model, picture, png


def tex(asset):
    return sum(texture_bytes(image, Pricing()) for image in asset.images)


@pytest.mark.parametrize(("mode", "tri"), [(0, 0), (1, 0), (2, 0), (3, 0), (4, 2), (4.0, 2), (5, 5), (6, 5)])
def test_modes(folder, mode, tri):
    built = Model()
    built.root(mesh=built.mesh(indices=built.accessor([0, 1, 2, 0, 1, 2, 0], "H"), mode=mode))
    asset = folder.measure("a.glb", built.glb())
    assert (asset.tri, asset.draw, sum(asset.data.values())) == (tri, 1, 36 + 14)


def test_each_node_of_the_default_scene_counts_and_data_counts_once(folder):
    built = model(tri=5, image=png())
    mesh = built.mesh()
    nodes = [built.add("nodes", mesh=float(mesh)), built.add("nodes", mesh=mesh)]
    built.json["scene"] = built.add("scenes", nodes=nodes)
    asset = folder.measure("a.glb", built.glb())
    assert (asset.tri, asset.draw, asset.meshes, asset.static_nodes, asset.materials) == (2, 2, 1, 2, 0)
    assert (tex(asset), sum(asset.data.values())) == (0, 36)


def test_instances_add_triangles_and_no_draws(folder):
    built = Model()
    instancing = {"attributes": {"TRANSLATION": built.accessor(TRIANGLE)}}
    built.root(mesh=built.mesh(), extensions={"EXT_mesh_gpu_instancing": instancing})
    asset = folder.measure("a.glb", built.glb())
    assert (asset.tri, asset.draw, sum(asset.data.values())) == (3, 1, 72)


def test_skins_morphs_animations_and_lights(folder):
    built = Model()
    built.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point"}]}}
    joints = [built.root(extensions={"KHR_lights_punctual": {"light": 0}}) for _ in range(2)]
    identity = (1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1)
    built.root(
        mesh=built.mesh(), skin=built.add("skins", joints=joints, inverseBindMatrices=built.accessor([identity] * 2))
    )
    built.root(mesh=built.mesh(targets=[{"POSITION": built.accessor(TRIANGLE)}]))
    built.add("animations", samplers=[{"input": built.accessor([0, 1, 2]), "output": built.accessor(TRIANGLE)}])
    asset = folder.measure("a.glb", built.glb())
    assert (asset.bones, asset.lights, asset.skinned_nodes, asset.static_nodes) == (2, 2, 2, 0)
    assert sum(asset.data.values()) == 3 * 36 + 128 + 12 + 36


@pytest.mark.parametrize("drop", [("scenes",), ("scenes", "nodes")])
def test_file_without_scenes_is_measured_whole(folder, drop):
    built = model(tri=2)
    for key in drop:
        del built.json[key]
    asset = folder.measure("a.glb", built.glb())
    assert (asset.tri, [warning.code for warning in asset.warnings]) == (2, ["asset/no-scene"])


def test_draco_costs_its_decoded_size(folder):
    built = model()
    del built.json["accessors"][0]["bufferView"]
    built.json["accessors"][0]["count"] = 3000
    built.json["extensionsRequired"] = ["KHR_draco_mesh_compression"]
    draco = {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}
    built.json["meshes"][0]["primitives"][0]["extensions"] = draco
    asset = folder.measure("a.glb", built.glb())
    assert (asset.tri, sum(asset.data.values())) == (1000, 36_000)

    del built.json["accessors"][0]["min"]
    asset = folder.measure("b.glb", built.glb())
    assert (asset.bounds, asset.warnings[0].code) == (None, "asset/no-bounds")


def test_data_is_shared_only_by_models_that_name_the_same_bytes(folder):
    built = model()
    folder.write("kit.bin", built.binary)
    folder.write("other.bin", built.binary)
    a, b = (folder.measure(name, built.gltf("kit.bin")).data for name in ("a.gltf", "b.gltf"))
    others = {"c.gltf": built.gltf("other.bin"), "d.gltf": built.gltf(), "e.gltf": built.gltf(), "f.glb": built.glb()}
    assert a == b
    assert len({*a, *(key for name, data in others.items() for key in folder.measure(name, data).data)}) == 5


@pytest.mark.parametrize(
    ("filters", "cost"), [([9729], 64), ([9728, 9729], 64), ([9729, 9987], 84), ([None, 9729], 84)]
)
def test_mipmaps_unless_no_sampler_reads_them(folder, filters, cost):
    built = Model()
    folder.write("a.png", png())
    for min_filter in filters:
        built.root(
            mesh=built.mesh(material=built.material("a.png", sampler=built.add("samplers", minFilter=min_filter)))
        )
    assert tex(folder.measure("a.glb", built.glb())) == cost


@pytest.mark.parametrize(
    ("name", "image"), [("KHR_texture_basisu", ktx2()), ("EXT_texture_webp", picture(4, 4, "WEBP"))]
)
def test_extension_image_replaces_its_fallback(folder, name, image):
    built = model(image=png(64, 64))
    built.json["textures"][0]["extensions"] = {name: {"source": built.image(data_uri(image))}}
    assert [(image.name, image.width) for image in folder.measure("a.glb", built.glb()).images] == [("a.glb#1", 4)]


def test_textures_in_any_material_extension_count(folder):
    built = model(image=png(1, 1))
    glow, ignored, toon = (built.add("textures", source=built.image(png(side, side))) for side in (2, 3, 4))
    built.json["materials"][0] |= {
        "extensions": {"ACME_glow": {"useTexture": True, "layers": [{"glowTexture": {"index": glow}}]}},
        "extras": {"oldTexture": {"index": ignored}},
    }
    built.json["extensions"] = {"VRM": {"materialProperties": [{"textureProperties": {"_ShadeTexture": toon}}]}}
    assert sorted(image.width for image in folder.measure("a.glb", built.glb()).images) == [1, 2, 4]


@pytest.mark.parametrize(
    ("uri", "name"),
    [
        ("a%20b.png", "a b.png"),
        ("a b.png", "a b.png"),
        ("a%20b.png", "a%20b.png"),
        ("10%.png", "10%.png"),
        ("a+b.png", "a+b.png"),
        ("a+b.png", "a b.png"),
        ("a#1.png", "a#1.png"),
        ("a.png?v=2", "a.png"),
        ("%E5%B0%8F.png", "小.png"),
        ("é/é.png", unicodedata.normalize("NFD", "é/é.png")),
        (".\\maps\\a.png", "maps/a.png"),
    ],
)
def test_unused_side_file_of_any_name_counts_toward_size(folder, uri, name):
    built = model()
    built.image(uri)
    folder.write(name, png())
    asset = folder.measure("a.glb", built.glb())
    assert (sum(asset.files.values()), asset.images) == (len(built.glb()) + len(png()), ())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_json_saved_on_windows(folder, encoding):
    assert folder.measure("a.gltf", model().gltf().decode().encode(encoding)).tri == 1


def test_geometry_is_not_read(folder):
    assert folder.measure("a.glb", model(tri=20_000).glb()).tri == 20_000
    assert folder.source.bytes_read < 2000


def test_binary_chunk_may_follow_an_unknown_one(folder):
    built = model()
    glb = built.glb()
    split = len(glb) - len(built.binary) - 8
    body = glb[12:split] + struct.pack("<I4s4x", 4, b"MINE") + glb[split:]
    assert folder.measure("a.glb", glb[:8] + struct.pack("<I", 12 + len(body)) + body).tri == 1


def test_a_required_extension_that_changes_no_figure_is_read(folder):
    built = model()
    built.json |= {"extensionsRequired": ["CESIUM_RTC"], "extensions": {"CESIUM_RTC": {"center": [1, 2, 3]}}}
    assert folder.measure("a.glb", built.glb()).tri == 1
