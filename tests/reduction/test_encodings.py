"""Quantized, meshopt and Draco files hold the same model in fewer bytes."""

import json

import numpy as np
import pytest

from magicengine.assets.gltf.editable import Gltf
from magicengine.assets.gltf.write import written
from magicengine.reduction.encodings import QUANTIZATION, Encoding, encode, encodings
from support.documents import add_mesh, corners, differences, reopened, size, terrain, terrains

MESHOPT, DRACO = "EXT_meshopt_compression", "KHR_draco_mesh_compression"
CASES = [
    pytest.param(allowed, each, id=f"{each.change}-{each.position_bits}-{len(allowed)}")
    for allowed in ({MESHOPT}, {QUANTIZATION, MESHOPT, DRACO})
    for each in encodings(terrains(), allowed)
]
TURNS = np.array([[0, 0, 0, 1], [0.6, 0, 0, 0.8], [0, -0.8, 0, 0.6]])


def rigged(scale):
    gltf = terrains(2, scale=scale)
    primitive = gltf.json["meshes"][1]["primitives"][0]
    primitive["targets"] = [{"POSITION": gltf.add_array(gltf.array(0) / 7)}]
    sampler = {"input": gltf.add_array(np.array([0, 0.1, 0.7])), "output": gltf.add_array(TURNS)}
    gltf.add(
        "animations", {"samplers": [sampler], "channels": [{"sampler": 0, "target": {"node": 0, "path": "rotation"}}]}
    )
    return reopened(gltf)


def test_only_extensions_that_are_listed_or_that_the_file_has_are_offered():
    gltf = terrains()
    assert encodings(gltf, set()) == []
    assert {each.change for each in encodings(gltf, {DRACO})} == {"draco"}
    encode(gltf, encodings(gltf, {MESHOPT})[0])
    assert {each.change for each in encodings(reopened(gltf), set())} == {"meshopt"}


@pytest.mark.parametrize("scale", [0.001, 1, 40])
@pytest.mark.parametrize(("allowed", "encoding"), CASES)
def test_an_encoding_is_smaller_and_as_close_as_its_bits(allowed, encoding, scale):
    before = rigged(scale)
    gltf = before.copy()
    encode(gltf, Encoding(*json.loads(json.dumps(encoding))))
    after = reopened(gltf)
    assert size(after) < 0.9 * size(before)
    assert encoding.extension in after.json["extensionsRequired"]
    assert allowed >= set(after.json["extensionsUsed"])
    assert after.json["nodes"] == before.json["nodes"]
    step = scale / 2**encoding.position_bits
    most = {"POSITION": step, "POSITION 0": step, "TEXCOORD_0": 2**-encoding.uv_bits, "JOINTS_0": 0, "_HEAT": 0}
    most["TEXCOORD_1"] = 2**-16
    for mesh in (0, 1):
        for name, difference in differences(corners(before, mesh), corners(after, mesh)).items():
            assert difference <= (most.get(name, 0.02) if encoding.position_bits else 0), name
        # What was judged in memory is what is written.
        assert max(differences(corners(gltf, mesh), corners(after, mesh)).values()) == 0
        assert corners(after, mesh)["WEIGHTS_0"].sum(axis=1) == pytest.approx(1, abs=2e-7)
    sampler = after.json["animations"][0]["samplers"][0]
    assert np.array_equal(after.array(sampler["input"])[:, 0], np.float32([0, 0.1, 0.7]))
    assert np.abs((after.floats(sampler["output"]) * TURNS).sum(axis=1)) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("extension", [MESHOPT, DRACO])
def test_blended_triangles_keep_their_order_and_the_bytes_repeat(extension):
    results = []
    for _ in range(2):
        gltf = terrains()
        gltf.json["meshes"][0]["primitives"][0]["material"] = gltf.add("materials", {"alphaMode": "BLEND"})
        encode(gltf, encodings(gltf, {extension})[0])
        results.append(written(gltf, "m.glb"))
    old, new = (corners(each)["POSITION"].reshape(-1, 3, 3).mean(axis=1) for each in (terrains(), reopened(gltf)))
    assert new == pytest.approx(old, abs=1e-4)
    assert results[0] == results[1]


def test_draco_leaves_alone_what_it_cannot_hold():
    gltf = Gltf.empty()
    add_mesh(gltf, {"POSITION": np.zeros((3, 3))})
    add_mesh(gltf, {"POSITION": np.eye(3)}, mode=0)
    add_mesh(gltf, {"POSITION": np.eye(3)}, extensions={"X_cloth": {"pinned": [900]}})
    gltf = reopened(gltf)
    before = written(gltf, "m.glb")
    encode(gltf, encodings(gltf, {DRACO})[0])
    assert written(gltf, "m.glb") == before


def test_meshopt_keeps_the_corners_that_an_unknown_extension_may_number():
    gltf = terrains()
    gltf.json["meshes"][0]["primitives"][0]["extensions"] = {"X_edges": {"hidden": [700]}}
    gltf = reopened(gltf)
    before = corners(gltf)["POSITION"]
    encode(gltf, encodings(gltf, {MESHOPT})[0])
    assert np.array_equal(corners(reopened(gltf))["POSITION"], before)


def test_meshopt_takes_indices_of_one_byte_up_to_their_largest():
    gltf, (attributes, indices) = Gltf.empty(), terrain(16)
    add_mesh(gltf, attributes, indices.astype(np.uint8))
    before = corners(gltf)
    encode(gltf, encodings(gltf, {MESHOPT})[0])
    assert max(differences(before, corners(reopened(gltf))).values()) == 0
