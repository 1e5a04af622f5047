"""Whatever the bytes, a reader gives sane figures or an `InputError`."""

import copy
import math
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from magicengine.assets.library import Library
from magicengine.assets.pricing import Pricing, texture_bytes
from magicengine.project.source import DiskSource, OverlaySource
from magicengine.report.diagnostic import InputError
from support.models import TRIANGLE, Model, data_uri, ktx2, pack_glb, picture, png

ROOT = Path(tempfile.gettempdir(), "magicengine-fuzz")  # Never made: the files are in memory.
OBJ = b"mtllib a.mtl\no a\nv 0 0 0\nv 1 0 0\nv 0 1 \\\n0\nvt 0 0\nvn 0 0 1\nusemtl m\nf 1/1/1 2//1 -1/1\nl 1 2\np 1\n"
MTL = b"newmtl m\nmap_Kd -s 1 1 1 -clamp on a.png\nbump a.png -bm 1\n"


def every_feature():
    built = Model()
    sparse = {
        "count": 1,
        "indices": {"bufferView": built.view(b"\1"), "componentType": 5121},
        "values": {"bufferView": built.view(bytes(12))},
    }
    moved = built.accessor(TRIANGLE, bounded=False, sparse=sparse)
    material = built.material("a.png", sampler=built.add("samplers", minFilter=9729))
    built.json["textures"][0]["extensions"] = {"KHR_texture_basisu": {"source": built.image(data_uri(ktx2()))}}
    draco = {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}
    indices = built.accessor([0, 1, 2], "H")
    mesh = built.mesh(indices=indices, material=material, mode=4, targets=[{"POSITION": moved}], extensions=draco)
    zeros = built.view(b"\xa1" + b"\xaa" * 3 + bytes(24))
    meshopt = built.json["bufferViews"][zeros] | {"count": 3, "byteStride": 12, "filter": "EXPONENTIAL"}
    meshopt["mode"] = "ATTRIBUTES"
    packed = built.add("bufferViews", buffer=0, byteLength=36, extensions={"EXT_meshopt_compression": meshopt})
    scales = built.add("accessors", bufferView=packed, componentType=5126, type="VEC3", count=3)
    turns = built.accessor([(0, 0, 0, 127)] * 3, "b", normalized=True)
    instancing = {"attributes": {"TRANSLATION": moved, "ROTATION": turns, "SCALE": scales}}
    joint = built.add("nodes", matrix=list(range(16)), extensions={"KHR_lights_punctual": {"light": 0}})
    skin = built.add("skins", joints=[joint], inverseBindMatrices=built.accessor([tuple(range(16))], bounded=False))
    built.root(mesh=mesh, skin=skin, weights=[1], children=[joint])
    built.root(mesh=mesh, rotation=[0, 0, 0, 1], extensions={"EXT_mesh_gpu_instancing": instancing})
    built.add("animations", samplers=[{"input": 0, "output": 0}], channels=[{"sampler": 0, "target": {"node": 0}}])
    vrm = {"materialProperties": [{"textureProperties": {"_MainTex": 0}}]}
    built.json |= {"scene": 0, "extensions": {"KHR_lights_punctual": {"lights": [{}]}, "VRM": vrm}}
    built.json["extensionsRequired"] = ["KHR_texture_basisu"]
    return built


def places(value, path=()):
    steps = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [place for step in steps for place in ((*path, step), *places(value[step], (*path, step)))]


MODEL = every_feature()
PLACES = places(MODEL.json)
SIDE_FILES = {"a.png": png(), "a.mtl": MTL}
IMAGES = [png(), picture(9, 9, "JPEG"), picture(9, 9, "WEBP"), picture(9, 9, "WEBP", lossless=True)]
ODD_VALUES = [None, True, -1, 0, 1, 2, 0.5, 2**53, 10**400, 1e299, math.nan, "", "\ud800", "..", "data:", [], [0], {}]
VALUES = st.sampled_from([*ODD_VALUES, 5120, 5126, "MAT4", "SCALAR", "QUATERNION", [[]], {"index": 0}])


def judge(name, data, **side_files):
    files = {ROOT / file: content for file, content in (SIDE_FILES | side_files | {name: data}).items()}
    library = Library(OverlaySource(DiskSource(ROOT), files))
    with suppress(InputError):
        assert np.isfinite(library.triangles(ROOT / name)).all()
    try:
        asset = library.measure(ROOT / name)
    except InputError as error:
        (diagnostic,) = error.diagnostics
        assert (diagnostic.file, diagnostic.message.isprintable()) == (name, True)
        return None
    assert min(asset.tri, asset.draw, *asset.data.values()) >= 0
    assert all(texture_bytes(image, Pricing()) > 0 for image in asset.images)
    assert asset.bounds is None or all(
        -math.inf < low <= high < math.inf for low, high in zip(*asset.bounds, strict=True)
    )
    return asset


def with_values(changes):
    document = copy.deepcopy(MODEL.json)
    for (*steps, last), value in sorted(changes.items(), key=lambda change: -len(change[0])):
        parent = document
        for step in steps:
            parent = parent[step]
        parent[last] = value
    return pack_glb(document, MODEL.binary)


@st.composite
def damaged(draw, *originals):
    data = bytearray(draw(st.sampled_from(originals)))
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(data)))
        patch = draw(st.binary(min_size=1, max_size=4) | st.sampled_from([b"\xff" * 4, bytes(4), b"\n", b"-", b"/"]))
        data[at : at + draw(st.sampled_from([len(patch), len(patch), 0, len(data)]))] = patch
    return bytes(data)


def test_the_originals_are_valid():
    assert (judge("a.glb", MODEL.glb()).tri, judge("a.obj", OBJ).tri) == (4, 1)
    files = {ROOT / name: data for name, data in (SIDE_FILES | {"a.glb": MODEL.glb()}).items()}
    assert len(Library(OverlaySource(DiskSource(ROOT), files)).triangles(ROOT / "a.glb")) == 4


def test_gltf_with_each_member_emptied():
    outcomes = [judge("a.glb", with_values({place: value})) for place in PLACES for value in (None, [], {}, 0)]
    assert None in outcomes and any(outcomes)


@settings(max_examples=600)
@given(st.dictionaries(st.sampled_from(PLACES), VALUES, min_size=1, max_size=3))
def test_gltf_structure(changes):
    judge("a.glb", with_values(changes))


@settings(max_examples=200)
@given(damaged(MODEL.glb(), MODEL.gltf()))
def test_gltf_bytes(data):
    judge("a.glb", data)


@given(damaged(MODEL.binary))
def test_gltf_buffer(binary):
    judge("a.glb", pack_glb(MODEL.json, binary))


@settings(max_examples=200)
@given(damaged(ktx2(levels=0), ktx2(8, 8, vk_format=157, levels=3, faces=6)))
def test_ktx2(data):
    judge("a.ktx2", data)


@settings(max_examples=200)
@given(damaged(*IMAGES))
def test_images(data):
    judge("b.png", data)


@settings(max_examples=200)
@given(damaged(OBJ) | st.just(OBJ), damaged(MTL) | st.just(MTL))
def test_obj(obj, mtl):
    judge("a.obj", obj, **{"a.mtl": mtl})
