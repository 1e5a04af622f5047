"""A glTF file is changed in memory and written again, and loses nothing."""

import json
import pickle
import struct

import numpy as np
import pytest

from magicengine.assets.cost import cost
from magicengine.assets.fault import Fault
from magicengine.assets.gltf.editable import Gltf
from magicengine.assets.gltf.flat import flattened, model_of
from magicengine.assets.gltf.write import written
from magicengine.reduction.encodings import encode, encodings
from support.documents import add_mesh, corners, differences, opened, read, reopened, size, terrain, terrains
from support.models import TRIANGLE, Model, data_uri, model, pack_glb, picture, png

MESHOPT, DRACO = "EXT_meshopt_compression", "KHR_draco_mesh_compression"


def primitive(gltf, mesh=0):
    return gltf.json["meshes"][mesh]["primitives"][0]


def without_layout(root):
    return {key: value for key, value in root.items() if key not in ("buffers", "bufferViews")}


def compressed(extension, count=2):
    gltf = terrains(count)
    encode(gltf, encodings(gltf, {extension, "KHR_mesh_quantization"})[-2])
    return reopened(gltf)


def replace_vertices(gltf, mesh=0):
    attributes = primitive(gltf, mesh)["attributes"]
    for name, old in attributes.items():
        attributes[name] = gltf.add_array(gltf.array(old), normalized="normalized" in gltf.json["accessors"][old])


@pytest.mark.parametrize("name", ["m.glb", "m.gltf", "m.vrm"])
def test_all_that_is_not_understood_or_not_used_survives(name):
    built = model(image=png())
    built.material(png(colour="blue"))
    built.accessor([1.0, 2.0], name="spare", extras={"a": None})
    built.json["nodes"][0] |= {
        "name": "台灯 \ud800",
        "extras": {"loot": [1, 2]},
        "extensions": {"X_tags": {"sit": True}},
    }
    built.json |= {"extensionsUsed": ["X_tags", "KHR_materials_unlit"], "future": [{"mesh": 9}], "scene": 1}
    built.add("scenes", name="second", nodes=[0])
    before = opened(built.glb())
    after = reopened(pickle.loads(pickle.dumps(before)), name)
    assert without_layout(after.json) == without_layout(built.json)
    assert after.views == before.views


def test_unknown_chunks_survive_and_json_cannot_hold_them():
    chunk = struct.pack("<I4s", 4, b"MINE") + b"data"
    glb = model().glb() + chunk
    gltf = opened(glb[:8] + struct.pack("<I", len(glb)) + glb[12:])
    assert written(gltf, "m.glb")["m.glb"].endswith(chunk)
    with pytest.raises(Fault, match="chunks of an unknown type"):
        written(gltf, "m.gltf")


def test_old_text_and_huge_numbers_are_written_as_they_came():
    built = model()
    built.json["nodes"][0] |= {"name": "NAME", "extras": {"far": 12345, "word": "Infinity"}}
    text = built.gltf().replace(b"NAME", "椅子".encode("gbk")).replace(b"12345", b"1e999")
    data = written(opened({"m.gltf": text}), "m.gltf")["m.gltf"]
    assert b'"name":"%s"' % "椅子".encode("gbk") in data
    assert b'{"far":1e999,"word":"Infinity"}' in data


def test_side_files_stay_where_they_were():
    built = model(image="../shared/a%20b.png?v=2")
    built.material(data_uri(png(colour="blue")))
    built.add("buffers", uri="clips/run+1.bin", byteLength=4, name="clips")
    built.add("bufferViews", buffer=1, byteLength=4)
    built.json["extensions"] = {"EXT_lights_ies": {"lights": [{"uri": "lamp.ies"}]}}
    sides = {"100%.bin": built.binary, "clips/run+1.bin": b"abcd", "../shared/a b.png": png(), "lamp.ies": b"IES"}
    files = written(opened({"m.gltf": built.gltf("100%.bin")} | sides), "m.gltf")
    root = json.loads(files.pop("m.gltf"))
    assert files == sides
    assert root["images"] == built.json["images"]
    assert root["buffers"] == [{"byteLength": 36, "uri": "100%.bin"}, built.json["buffers"][1]]


def test_a_data_uri_stays_one_unless_the_file_becomes_a_glb():
    gltf = opened({"m.gltf": model(image=data_uri(png())).gltf()})
    assert list(written(gltf, "m.gltf")) == ["m.gltf"]
    assert b"data:" not in written(gltf, "m.glb")["m.glb"]
    assert reopened(gltf).image_bytes(0) == png()


def test_a_buffer_that_other_files_share_can_be_left_alone():
    built = model()
    gltf = opened({"m.gltf": built.gltf("kit.bin"), "kit.bin": built.binary})
    assert gltf.buffer_paths() == ["kit.bin"]
    gltf.move_buffer("kit.bin", "m own.bin")
    assert list(files := written(gltf, "m.gltf")) == ["m.gltf", "m own.bin"]
    assert cost(read(files)).tri == 1


def test_a_missing_image_stays_named():
    gltf = opened(model(image="gone.png").glb())
    assert reopened(gltf).json["images"] == [{"uri": "gone.png"}]
    for use in (lambda: gltf.image_bytes(0), lambda: flattened(gltf)):
        with pytest.raises(Fault, match=r"gone\.png"):
            use()


def test_a_new_image_mends_its_name_and_its_textures():
    built = model(image="a.png")
    built.material("a.webp")
    built.json["images"][0]["mimeType"] = "image/png"
    webp = picture(2, 2, "WEBP")
    gltf = opened({"m.glb": built.glb(), "a.png": png(), "a.webp": b"other"})
    gltf.set_image(0, webp)
    files = written(gltf, "m.glb")
    assert (files["a-png.webp"], files["a.webp"], "a.png" in files) == (webp, b"other", False)
    after = opened(files)
    assert after.json["images"][0] == {"uri": "a-png.webp", "mimeType": "image/webp"}
    assert after.json["textures"][0] == {"extensions": {"EXT_texture_webp": {"source": 0}}}
    assert after.json["extensionsRequired"] == ["EXT_texture_webp"]
    after.set_image(0, png(), path="../all/b c.png")
    after = reopened(after)
    assert (after.json["textures"][0], after.json["images"][0]["uri"]) == ({"source": 0}, "../all/b%20c.png")
    assert "extensionsUsed" not in after.json


def test_a_copy_is_changed_alone():
    gltf = opened(model(image=png()).glb())
    other, digest = gltf.copy(), gltf.digest
    assert other.digest == digest
    other.set_image(0, png(8, 8))
    replace_vertices(other)
    written(gltf, "m.gltf")
    assert other.digest != gltf.digest == digest
    assert [image.width for each in (gltf, other) for image in model_of(each).images] == [4, 8]


def test_what_a_change_leaves_unused_is_dropped_from_a_shared_view():
    built = Model()
    view = built.view(np.arange(18, dtype="<f4").tobytes(), byteStride=24)
    both = [
        built.add("accessors", bufferView=view, byteOffset=at, componentType=5126, count=3, type="VEC3")
        for at in (0, 12)
    ]
    built.root(mesh=built.add("meshes", primitives=[{"attributes": {"NORMAL": both[0], "POSITION": both[1]}}]))
    gltf = opened(built.glb())
    del primitive(gltf)["attributes"]["NORMAL"]
    after = reopened(gltf)
    assert after.json["buffers"] == [{"byteLength": 36}]
    assert corners(after)["POSITION"].tolist() == [[3, 4, 5], [9, 10, 11], [15, 16, 17]]


def test_new_vertices_are_aligned():
    gltf = Gltf.empty()
    add_mesh(gltf, {"POSITION": np.array(TRIANGLE), "_ID": np.array([7, 8, 9], np.uint8)})
    after = reopened(gltf)
    assert after.accessor(1).stride == 4
    assert after.array(1).tolist() == [[7], [8], [9]]


def test_every_known_reference_follows_a_renumbering():
    built = Model()
    for colour in ("red", "green", "blue"):
        built.root(mesh=built.mesh(material=built.material(png(colour=colour))))
    built.json["materials"][2]["extensions"] = {"VRMC_materials_mtoon": {"matcapTexture": {"index": 1}}}
    built.json["meshes"][2]["primitives"][0]["extensions"] = {
        "KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}
    }
    built.json["nodes"][2]["extensions"] = {
        "EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": built.accessor([(4, 5, 6)])}}
    }
    target = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/materials/2/alphaCutoff"}}}
    built.add(
        "animations",
        channels=[{"sampler": 0, "target": target}],
        samplers=[{"input": built.accessor([0.0]), "output": built.accessor([0.5])}],
    )
    built.json["extensions"] = {
        "VRM": {
            "meta": {"texture": 2},
            "blendShapeMaster": {"blendShapeGroups": [{"binds": [{"mesh": 2, "index": 1}]}]},
            "materialProperties": [{"name": each, "textureProperties": {"_MainTex": each}} for each in range(3)],
        },
        "VRMC_vrm": {
            "meta": {"thumbnailImage": 2},
            "expressions": {"preset": {"sad": {"materialColorBinds": [{"material": 2}]}}},
        },
    }
    gltf = opened(built.glb())
    assert (gltf.unknown_references(), gltf.protected_nodes()) == ({}, {2})
    del gltf.json["nodes"][0]["mesh"]
    after = reopened(gltf)
    root = after.json
    assert [len(root[each]) for each in ("meshes", "materials", "textures", "images")] == [2, 2, 2, 2]
    assert root["extensions"] == {
        "VRM": {
            "meta": {"texture": 1},
            "blendShapeMaster": {"blendShapeGroups": [{"binds": [{"mesh": 1, "index": 1}]}]},
            "materialProperties": [{"name": each + 1, "textureProperties": {"_MainTex": each}} for each in range(2)],
        },
        "VRMC_vrm": {
            "meta": {"thumbnailImage": 1},
            "expressions": {"preset": {"sad": {"materialColorBinds": [{"material": 1}]}}},
        },
    }
    assert after.image_bytes(1) == png(colour="blue")
    assert root["materials"][1]["extensions"]["VRMC_materials_mtoon"]["matcapTexture"] == {"index": 0}
    assert primitive(after, 1)["extensions"]["KHR_materials_variants"]["mappings"][0]["material"] == 0
    assert "/materials/1/alphaCutoff" in json.dumps(root["animations"])
    assert after.array(
        root["nodes"][2]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"]
    ).tolist() == [[4, 5, 6]]


@pytest.mark.parametrize(
    ("value", "arrays"),
    [
        ({"sit": True, "speed": 1.5, "price": 900, "extras": {"a": 0}}, set()),
        ({"rimTexture": {"index": 0, "texCoord": 1}}, {"textures"}),
        ({"path": "/materials/0/name"}, {"materials"}),
        ({"mesh": 0}, {"meshes"}),
        ({"data": [1]}, {"bufferViews"}),
    ],
)
def test_an_unknown_extension_may_refer_to_what_its_integers_reach(value, arrays):
    built = model(image=png())
    built.json["extensions"] = {"X_new": value}
    gltf = opened(built.glb())
    replace_vertices(gltf)
    assert gltf.unknown_references() == {array: {"X_new"} for array in arrays}


def test_what_an_unknown_extension_may_name_keeps_its_number_and_its_data():
    gltf = terrains(side=30)
    gltf.json["extensions"] = {"X_new": {"data": 3}}
    before = reopened(gltf)
    gltf = before.copy()
    replace_vertices(gltf)
    after = reopened(gltf)
    assert np.array_equal(after.array(3), before.array(3))
    assert after.views[3] == before.views[3]
    assert max(differences(corners(before), corners(after)).values()) == 0
    assert size(after) < 1.6 * size(before)


def test_an_extension_that_names_bytes_of_a_buffer_is_refused():
    built = model()
    built.json["extensions"] = {"X_raw": {"buffer": 0, "byteOffset": 12}}
    with pytest.raises(Fault, match="X_raw"):
        opened(built.glb())


def test_new_morph_targets_are_sparse_if_the_file_had_such():
    gltf, offsets = terrains(), np.zeros((144, 3), np.float32)
    offsets[5] = 1
    primitive(gltf)["targets"] = [{"POSITION": gltf.add_array(offsets)}]
    gltf.has_sparse = True
    gltf = reopened(gltf)
    target = primitive(gltf)["targets"][0]
    target["POSITION"] = gltf.add_array(gltf.array(target["POSITION"]) * 2)
    after = reopened(gltf)
    number = primitive(after)["targets"][0]["POSITION"]
    assert after.json["accessors"][number]["sparse"]["count"] == 1
    assert np.array_equal(after.array(number), offsets * 2)


@pytest.mark.parametrize("extension", [MESHOPT, DRACO])
def test_streams_are_kept_and_changed_data_is_compressed_again(extension):
    before = compressed(extension)
    assert reopened(before).views == before.views
    gltf = before.copy()
    replace_vertices(gltf)
    after = reopened(gltf)
    assert extension in after.json["extensionsRequired"]
    assert size(after) < 1.2 * size(before) < 0.8 * size(terrains(2))
    assert max(differences(corners(before), corners(after)).values()) < 0.005
    assert max(differences(corners(before, 1), corners(after, 1)).values()) == 0
    assert sum(each.geometry.tri for part in flattened(gltf).parts for each in part.primitives) == 484


def test_optional_meshopt_keeps_its_plain_fallback():
    gltf = compressed(MESHOPT, 1)
    files = written(gltf, "m.gltf")
    root = json.loads(files["m.gltf"])
    root["buffers"][1]["uri"] = "plain.bin"
    root["extensionsRequired"].remove(MESHOPT)
    files |= {"m.gltf": json.dumps(root).encode(), "plain.bin": bytes(root["buffers"][1]["byteLength"])}
    files = written(opened(files), "m.gltf")
    root = json.loads(files["m.gltf"])
    assert MESHOPT not in root["extensionsRequired"]
    for view in root["bufferViews"]:
        del view["extensions"]
    plain = opened(files | {"m.gltf": json.dumps(root).encode()})
    assert max(differences(corners(gltf), corners(plain)).values()) == 0


def test_draco_integers_are_read_in_their_accessors_type():
    import DracoPy

    built, (attributes, indices) = Model(), terrain(3)
    points = np.rint(attributes["POSITION"] * 32767).astype(np.int16)
    colours = np.full((9, 3), 65535, np.uint16)
    view = built.view(
        DracoPy.encode(points, indices.reshape(-1, 3), preserve_order=True, generic_attributes={0: colours})
    )
    named = {
        name: built.add("accessors", componentType=kind, normalized=True, count=9, type="VEC3")
        for name, kind in (("POSITION", 5122), ("COLOR_0", 5123))
    }
    stream = {DRACO: {"bufferView": view, "attributes": {"COLOR_0": 0, "POSITION": 1}}}
    faces = built.add("accessors", componentType=5123, count=len(indices), type="SCALAR")
    built.root(mesh=built.add("meshes", primitives=[{"attributes": named, "indices": faces, "extensions": stream}]))
    gltf = opened(pack_glb(built.json, built.binary))
    assert gltf.floats(0) == pytest.approx(attributes["POSITION"], abs=1e-4)
    assert (gltf.floats(1) == 1).all()
