import numpy as np
import pytest

from magicengine.assets.decoded.read import decode_model
from support.models import by_content, png

OBJ = """mtllib a.mtl
v 0 0 0 1 0 0
v 2 0 0
v 2 1 0
v 1 1 0
v 1 2 0
v 0 2 0
vt 0.25 0.25
o seat
usemtl wood
f 3/1 4/1 5/1 6/1 1/1 2/1
usemtl glass
f -6 -5 -4
o frame
l 1 2 3
"""
MTL = """newmtl wood
Kd 0 0 0
Ns 250
map_Kd -s 2 2 1 -clamp on wood.png
map_Bump bumps.png -bm 0.5
map_Ks bumps.png
newmtl glass
Kd 0.1 0.2 0.3
Tr 0.75
Ke 2
Pm 1
Pr 0.1
"""


def decoded(folder, name, content):
    return folder.library.read(folder.write(name, content), decode_model)


@pytest.fixture
def chair(folder):
    for name, content in {"a.mtl": MTL, "wood.png": png(), "bumps.png": png(8)}.items():
        folder.write(name, content)
    return decoded(folder, "a.obj", OBJ)


def test_an_obj_has_a_part_for_each_object_and_costs_what_it_measures(folder, chair):
    asset = folder.library.measure(folder.path / "a.obj")
    primitives = [primitive for part in chair.parts for primitive in part.primitives]
    assert [part.name for part in chair.parts] == ["seat", "frame"]
    assert (sum(each.geometry.tri for each in primitives), len(primitives)) == (asset.tri, asset.draw) == (5, 3)
    assert tuple(each.header for each in chair.pictures) == by_content(asset.images)
    assert primitives[2].geometry.indices.tolist() == [0, 1, 1, 2]


def test_a_concave_face_keeps_its_shape_and_v_runs_down(chair):
    geometry = chair.parts[0].primitives[0].geometry
    a, b, c = geometry.positions[geometry.indices].reshape(-1, 3, 3).transpose(1, 0, 2)
    assert np.abs(np.cross(b - a, c - a)).sum() / 2 == 3
    assert (geometry.normals.tolist(), geometry.uvs[0].tolist()) == ([[0, 0, 1]] * 6, [[0.25, 0.75]] * 6)
    assert geometry.colors[~geometry.positions.any(axis=1)].tolist() == [[1, 0, 0, 1]]


def test_mtl_becomes_metal_and_roughness(chair):
    wood, glass = (primitive.material for primitive in chair.parts[0].primitives)
    assert (wood.color, wood.roughness, wood.metallic, wood.normal_scale) == ((1, 1, 1, 1), 0.5, 0, 0.5)
    use = wood.color_texture
    assert (use.scale, use.offset, use.wrap[0], wood.normal_texture.picture.header.width) == (
        (2, 2),
        (0, -1),
        "clamp",
        8,
    )
    assert (glass.color, glass.alpha, glass.emissive) == ((0.1, 0.2, 0.3, 0.25), "blend", (2, 2, 2))
    assert (glass.metallic, glass.roughness) == (1, 0.1)
    assert [(each.code, "`map_ks`" in each.message) for each in chair.warnings] == [("asset/ignored", True)]


def test_obj_numbers_that_are_none_are_mended(folder):
    found = decoded(folder, "a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn -1.#IND 0 0\nf 1//1 2//1 3//1\n")
    assert found.parts[0].primitives[0].geometry.normals.tolist() == [[0, 0, 1]] * 3
    assert "line 5" in found.warnings[0].message


@pytest.mark.parametrize(("stated", "opacity"), [("Tr 1.000000", 1), ("Tr 0", 1), ("Tr 1\nd 0", 0), ("Tr 0.75", 0.25)])
def test_a_transparency_of_one_is_how_meshlab_says_opaque(folder, stated, opacity):
    folder.write("a.mtl", f"newmtl skin\n{stated}\n")
    found = decoded(folder, "a.obj", "mtllib a.mtl\nusemtl skin\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    assert found.parts[0].primitives[0].material.color[3] == opacity
