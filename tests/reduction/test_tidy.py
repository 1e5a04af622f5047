"""Tidying makes a file smaller, and changes nothing that it draws."""

import numpy as np
import pytest

from magicengine.assets.gltf.editable import Gltf
from magicengine.reduction.encodings import encode, encodings
from magicengine.reduction.tidy import prune_idle, tidy
from support.documents import add_mesh, corners, opened, reopened, size, terrain, terrains
from support.models import Model, model, png


def soup(**fields):
    """Triangles that share no vertex."""
    gltf, (attributes, indices) = Gltf.empty(), terrain()
    return gltf, add_mesh(gltf, {name: values[indices] for name, values in attributes.items()}, **fields)


def assert_same(before, after):
    assert before.keys() == after.keys()
    assert all(np.array_equal(values, after[name]) for name, values in before.items())


def test_pruning_keeps_nodes_clips_variants_and_plain_materials():
    built = model(image=png())
    built.mesh(material=built.material(png(colour="blue")))
    swapped = built.material(png(colour="green"))
    built.json["meshes"][0]["primitives"][0]["extensions"] = {
        "KHR_materials_variants": {"mappings": [{"material": swapped}]}
    }
    built.add("materials", name="hurt")
    built.add("nodes", name="socket")
    keys = {"input": built.accessor([0.0]), "output": built.accessor([(1, 2, 3)])}
    built.add(
        "animations", name="idle", samplers=[keys], channels=[{"sampler": 0, "target": {"node": 1, "path": "scale"}}]
    )
    gltf = opened(built.glb())
    detail = "dropped 1 mesh, 1 material, 1 texture, 1 image, 1 accessor and 2 buffer views that nothing used"
    assert tidy(gltf) == [("prune", detail)]
    after = reopened(gltf)
    assert [after.image_bytes(each) for each in (0, 1)] == [png(), png(colour="green")]
    assert (after.json["nodes"], after.json["materials"][2]) == (built.json["nodes"], {"name": "hurt"})
    assert after.array(after.json["animations"][0]["samplers"][0]["output"]).tolist() == [[1, 2, 3]]
    assert tidy(after) == []


@pytest.mark.parametrize("array", ["meshes", "materials"])
def test_a_library_that_places_nothing_keeps_what_it_has(array):
    built = Model()
    material = built.material(png())
    if array == "meshes":
        built.mesh(material=material)
    gltf = opened(built.glb())
    assert tidy(gltf) == []
    assert len(reopened(gltf).json[array]) == 1


def test_nothing_is_pruned_from_an_array_that_an_unknown_extension_may_index():
    built = model(image=png())
    built.material(png(colour="blue"))
    built.material(png(colour="green"))
    built.json["extensions"] = {"X_swap": {"material": 2}}
    gltf = opened(built.glb())
    assert tidy(gltf) == []
    assert reopened(gltf).image_bytes(1) == png(colour="blue")


def test_welding_keeps_every_corner_and_vertices_that_a_morph_parts():
    gltf, primitive = soup()
    offsets = np.zeros((726, 3))
    offsets[1] = 1
    primitive["targets"] = [{"POSITION": gltf.add_array(offsets)}]
    gltf.json["accessors"][0]["name"] = "points"
    before, gltf = corners(gltf), reopened(gltf)
    old = size(gltf)
    assert tidy(gltf) == [("weld", "welded 726 vertices into 145")]
    after = reopened(gltf)
    assert_same(before, corners(after))
    assert after.json["accessors"][0]["name"] == "points"
    assert size(after) < old / 3


def test_primitives_that_share_vertices_still_do():
    gltf, first = soup()
    first["indices"] = gltf.add_array(np.arange(300))
    second = {"attributes": dict(first["attributes"]), "indices": gltf.add_array(np.arange(300, 726))}
    gltf.add("meshes", {"primitives": [second]})
    gltf.add("nodes", {"mesh": 1})
    before = [corners(gltf, mesh) for mesh in (0, 1)]
    assert tidy(gltf) == [("weld", "welded 726 vertices into 144")]
    assert first["attributes"] == second["attributes"]
    for mesh in (0, 1):
        assert_same(before[mesh], corners(reopened(gltf), mesh))


def test_vertices_that_an_unknown_extension_may_number_are_not_welded():
    gltf, _ = soup(extensions={"X_cloth": {"pinned": [700]}})
    assert tidy(reopened(gltf)) == []


def test_identical_images_and_accessors_are_stored_once():
    gltf = terrains()
    add_mesh(gltf, *terrain())
    for mesh in gltf.json["meshes"]:
        slot = {"index": gltf.add("textures", {"source": gltf.add_image(png())})}
        mesh["primitives"][0]["material"] = gltf.add("materials", {"emissiveTexture": slot})
    before, gltf = corners(gltf, 1), reopened(gltf)
    assert [change for change, _ in tidy(gltf)] == ["share-image", "prune"]
    after = reopened(gltf)
    assert (len(after.json["images"]), len(after.json["accessors"])) == (1, 10)
    assert after.json["textures"] == [{"source": 0}] * 2
    assert_same(before, corners(after, 1))


def test_a_plain_primitive_in_a_draco_file_is_not_rounded():
    gltf = terrains()
    encode(gltf, encodings(gltf, {"KHR_draco_mesh_compression"})[0])
    gltf.draco, (attributes, indices) = None, terrain()
    for _ in range(2):
        add_mesh(gltf, {name: values[indices] for name, values in attributes.items()})
    gltf = reopened(gltf)
    del gltf.json["nodes"][2]["mesh"]
    before = corners(gltf, 1)
    tidy(gltf)
    assert_same(before, corners(reopened(gltf), 1))


def test_a_mesh_that_only_a_collider_uses_is_kept():
    built = model()
    built.mesh()
    shape = {"type": "convex", "convex": {"mesh": built.mesh([(0, 0, 0), (5, 0, 0), (0, 5, 0)])}}
    built.json["extensions"] = {"OMI_physics_shape": {"shapes": [shape]}}
    built.json["nodes"][0]["extensions"] = {"OMI_physics_body": {"collider": {"shape": 0}}}
    gltf = opened(built.glb())
    tidy(gltf)
    assert gltf.json["extensions"]["OMI_physics_shape"]["shapes"][0]["convex"] == {"mesh": 1}
    assert corners(reopened(gltf), 1)["POSITION"].max() == 5


def test_idle_nodes_and_materials_go_and_the_rest_are_renumbered():
    built = model()
    built.add("materials", name="hurt")
    built.json["nodes"] = [
        {"name": "orphan", "mesh": built.mesh()},
        {"name": "socket"},
        {"name": "root", "children": [1, 3, 4, 5]},
        {"name": "drawn", "mesh": 0},
        {"name": "marked", "extras": {"loot": 1}},
        {"name": "moved"},
    ]
    built.json["scenes"] = [{"nodes": [2]}]
    keys = {"input": built.accessor([0.0]), "output": built.accessor([(1, 2, 3)])}
    built.add("animations", samplers=[keys], channels=[{"sampler": 0, "target": {"node": 5, "path": "scale"}}])
    gltf = opened(built.glb())
    assert prune_idle(gltf).startswith("dropped 2 nodes, 1 mesh, 1 material")
    after = reopened(gltf).json
    assert [node["name"] for node in after["nodes"]] == ["root", "drawn", "marked", "moved"]
    assert (after["scenes"], after["nodes"][0]["children"]) == ([{"nodes": [0]}], [1, 2, 3])
    assert after["animations"][0]["channels"][0]["target"]["node"] == 3
