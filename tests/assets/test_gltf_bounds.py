import base64
import math
import struct

import pytest

from magicengine.assets.gltf import bounds, values
from support.models import TRIANGLE, Model, model

QUARTER_TURN = (0, 0, math.sqrt(0.5), math.sqrt(0.5))  # About z.

# Made by the meshoptimizer library's encoder, from (0.37 i, -2, i % 3) for i below 20, and from QUARTER_TURN.
MESHOPT_TRANSLATIONS = {
    "version 0": "oAcAtwBRUlKjKCooKrcUFBQW/wAAABQUFBYHAOAAt7i4kKOjo6PiUVFRUf8AAABRUVFRBwCF/6JeXkQuMDAuLBgWGBj/AAAAGBgY"
    "FgE4CAAAfAAAAAAAAAU88888//////////////MAAAD///8FO++++35/fn9+f35/fn/vAAAAfn9+AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
    "wAAAAAA=",
    "version 1": "oT+q6gBIAFFSUlzX1dfVSOvr6+nr6+vpAOEAuLi4j6Ojo6PhUVFRUVFRUVEAegCiXl5ELjAwLiwYFhgYGBgYFgEGAH0BAH//gH//"
    "gH//gH//gH//gH//gH8AAAAAAAAAAAAAAAAAAAAAwAAAAAABABI=",
    "exponential": "oR8KGgDi4OLi4OLg4uLg84+Pj42Pj42PAIWFg4WDhYOFhYOpvr6+vL6+vL4FCiorCAUiAAAAAQAIAgEACAQBAAgCBgRHRHRH"
    "QDIjrgAAAAMBAAgCAAAAAAAAAAAAAAAA7wAA/O8AAADvAAAA",
}
MESHOPT_ROTATION = "oaqqAAAAAAAAAAAAAAAAAAD/fwAAAAD+fwAA"


def assert_bounds(asset, low, high):
    assert (*asset.bounds[0], *asset.bounds[1]) == pytest.approx((*low, *high), abs=1e-3)


def instance(built, **attributes):
    built.json["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}


def compressed(built, data, count, stride, extension="EXT_meshopt_compression", filter=None, **accessor):
    stored = built.json["bufferViews"].pop(built.view(data))
    meshopt = stored | {"count": count, "byteStride": stride, "mode": "ATTRIBUTES", "filter": filter}
    fallback = built.add("buffers", byteLength=count * stride, extensions={extension: {"fallback": True}})
    view = built.add("bufferViews", buffer=fallback, byteLength=count * stride, extensions={extension: meshopt})
    return built.add("accessors", bufferView=view, count=count, **({"componentType": 5126, "type": "VEC3"} | accessor))


def test_transforms_apply_from_child_to_parent(folder):
    built = Model()
    child = built.add("nodes", mesh=built.mesh(), matrix=[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 3, 1])
    built.root(children=[child], translation=[10, 0, 0], rotation=QUARTER_TURN, scale=[2, -1, 1])
    assert_bounds(folder.measure("a.glb", built.glb()), (10, 2, 3), (11, 4, 3))


def test_very_deep_chain(folder):
    built = model()
    for child in range(20_000):
        built.json["scenes"][0]["nodes"] = [built.add("nodes", children=[child], translation=[1, 0, 0])]
    assert_bounds(folder.measure("a.glb", built.glb()), (20_000, 0, 0), (20_001, 1, 0))


@pytest.mark.parametrize("bounded", [True, False])
def test_quantized_positions(folder, bounded):
    built = model()
    positions = built.accessor([(-32768, 0, 0), (32767, 16384, 0)], "h", bounded, normalized=True)
    built.json["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = positions
    asset = folder.measure("a.glb", built.glb())
    assert_bounds(asset, (-1, 0, 0), (1, 0.5, 0))
    assert [warning.code for warning in asset.warnings] == ([] if bounded else ["asset/no-bounds"])


def test_interleaved_and_sparse_positions_without_a_range(folder):
    built = model()
    rows = b"".join(struct.pack("<4f", x, 1, 1, 99) for x in range(30_000))[:-4]
    sparse = {
        "count": 1,
        "indices": {"bufferView": built.view(b"\1"), "componentType": 5121},
        "values": {"bufferView": built.view(struct.pack("<3f", 5, -7, 1))},
    }
    view = built.view(rows, byteStride=16)
    built.json["accessors"][0] = {"bufferView": view, "componentType": 5126, "type": "VEC3", "count": 30_000}
    built.json["accessors"][0]["sparse"] = sparse
    assert_bounds(folder.measure("a.glb", built.glb()), (0, -7, 1), (29_999, 1, 1))


def test_morph_targets_at_their_default_weights(folder):
    built = Model()
    built.root(mesh=built.mesh(targets=[{"POSITION": built.accessor([(0, 0, 2), (0, 0, 4), (0, 0, 2)])}]))
    assert_bounds(folder.measure("a.glb", built.glb()), (0, 0, 0), (1, 1, 0))
    built.json["nodes"][0]["weights"] = [-0.5]
    assert_bounds(folder.measure("b.glb", built.glb()), (0, 0, -2), (1, 1, -1))


def test_skinned_mesh_follows_its_joints_and_not_its_node(folder):
    built = Model()
    inverse_bind = built.accessor([(2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, -1, 0, 1)])
    skin = built.add("skins", joints=[built.root(translation=[0, 1, 5])], inverseBindMatrices=inverse_bind)
    built.root(mesh=built.mesh(), skin=skin, scale=[100, 100, 100])
    assert_bounds(folder.measure("a.glb", built.glb()), (0, 0, 5), (2, 2, 5))


def test_instances_are_exact_and_a_crowd_is_conservative(folder, monkeypatch):
    built = model()
    instance(
        built,
        TRANSLATION=built.accessor([(0, 0, 0), (10, 0, 0)], bounded=False),
        ROTATION=built.accessor([QUARTER_TURN, (0, 0, 0, 1)]),
        SCALE=built.accessor([(1, 3, 1), (1, 1, 1)]),
    )
    assert_bounds(folder.measure("a.glb", built.glb()), (-3, 0, 0), (11, 1, 0))
    monkeypatch.setattr(bounds, "MAX_EXACT_INSTANCES", 1)
    radius = math.hypot(1, 3)
    assert_bounds(folder.measure("b.glb", built.glb()), [-radius] * 3, (10 + radius, radius, radius))


def test_billions_of_instances_without_data_are_not_visited(folder):
    built = model()
    instance(built, TRANSLATION=built.add("accessors", componentType=5126, type="VEC3", count=10**12))
    asset = folder.measure("a.glb", built.glb())
    assert (asset.tri, asset.bounds) == (10**12, ((0, 0, 0), (1, 1, 0)))


@pytest.mark.parametrize("kind", MESHOPT_TRANSLATIONS)
@pytest.mark.parametrize("extension", ["EXT_meshopt_compression", "KHR_meshopt_compression"])
def test_compressed_translations(folder, kind, extension):
    built = model()
    data = base64.b64decode(MESHOPT_TRANSLATIONS[kind])
    instance(built, TRANSLATION=compressed(built, data, 20, 12, extension, "EXPONENTIAL" if kind[0] == "e" else None))
    asset = folder.measure("a.glb", built.glb())
    assert_bounds(asset, (0, -2, 0), (8.03, -1, 2))
    assert sum(asset.data.values()) == 36 + 240


def test_compressed_rotation(folder):
    built = model()
    shape = {"componentType": 5122, "type": "VEC4", "normalized": True}
    instance(built, ROTATION=compressed(built, base64.b64decode(MESHOPT_ROTATION), 1, 8, filter="QUATERNION", **shape))
    assert_bounds(folder.measure("a.glb", built.glb()), (-1, 0, 0), (0, 1, 0))


@pytest.mark.parametrize("kind", MESHOPT_TRANSLATIONS)
def test_damaged_compressed_data_is_refused(folder, kind):
    data = base64.b64decode(MESHOPT_TRANSLATIONS[kind])
    for cut in range(1, len(data), 5):
        built = model()
        instance(built, TRANSLATION=compressed(built, data[:cut], 20, 12))
        assert "damaged" in folder.refusal(f"{cut}.glb", built.glb()).message


def test_bounds_past_the_work_limit_are_unknown_and_the_rest_stands(folder, monkeypatch):
    monkeypatch.setattr(values, "MAX_READ_BYTES", 10)
    built = model()
    instance(built, TRANSLATION=built.accessor(TRIANGLE))
    asset = folder.measure("a.glb", built.glb())
    assert (asset.tri, asset.bounds, asset.warnings[0].code) == (3, None, "asset/no-bounds")


def test_values_that_are_not_finite_are_refused(folder):
    built = model()
    instance(built, TRANSLATION=built.accessor([(0, 0, 0), (math.nan, 0, 0)], bounded=False))
    assert "/accessors/1: its data holds NaN" in folder.refusal("a.glb", built.glb()).message
    built = Model()
    built.root(children=[built.add("nodes", mesh=built.mesh(), scale=[1e200] * 3)], scale=[1e200] * 3)
    assert "range of numbers" in folder.refusal("b.glb", built.glb()).message
