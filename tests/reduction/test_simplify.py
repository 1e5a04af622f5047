from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from magicengine.assets.cost import cost
from magicengine.assets.gltf.editable import Gltf
from magicengine.assets.gltf.flat import flattened, model_of
from magicengine.assets.gltf.write import written
from magicengine.reduction.loss import Judge
from magicengine.reduction.simplify import simplification_curve, simplify
from support.documents import add_mesh, corners, reopened, size, terrain, terrains
from support.job_inputs import ball, flat_shaded, picture, sheet, waves


def tri(gltf):
    return cost(model_of(gltf)).tri


def add(gltf, mesh, material=None, **attributes):
    if material is None:
        material = {"pbrMetallicRoughness": {"metallicFactor": 0}}
    uvs = {f"TEXCOORD_{number}": uv for number, uv in enumerate(mesh.uvs)}
    attributes = {"POSITION": mesh.positions, "NORMAL": mesh.normals, **uvs, **attributes}
    return add_mesh(gltf, attributes, mesh.indices, material=gltf.add("materials", material))


def file_of(mesh, **attributes):
    gltf = Gltf.empty()
    add(gltf, mesh, **attributes)
    return gltf


def simplified(gltf, count, max_error=0.5):
    lighter = gltf.copy()
    simplify(lighter, simplification_curve(gltf, max_error, count), count)
    return reopened(lighter)


def error_of(before, after):
    return Judge(flattened(before)).error(flattened(after))


def triangles_of(gltf, mesh):
    return len(corners(gltf, mesh)["POSITION"]) // 3


def open_edges(positions):
    triangles = [[tuple(point) for point in each] for each in positions.reshape(-1, 3, 3).tolist()]
    edges = Counter((each[n], each[n - 1]) for each in triangles for n in range(3))
    return {(a, b) for (a, b), count in edges.items() if edges[b, a] != count}


def rig(gltf, joints):
    bones = [gltf.add("nodes", {"translation": [0, 0, 0]}) for _ in range(joints)]
    gltf.json["scenes"][0]["nodes"] += bones
    gltf.json["nodes"][0]["skin"] = gltf.add("skins", {"joints": bones})


def test_any_count_along_the_curve_is_reached_and_its_errors_are_the_judges():
    gltf = file_of(ball(10))
    before, curve = gltf.digest, simplification_curve(gltf, 0.1)
    assert gltf.digest == before
    assert (curve["tri"][0], curve["error"][0]) == (1200, 0) and curve["tri"][-1] < 300
    assert (np.diff(curve["tri"]) < 0).all() and (np.diff(curve["error"]) >= 0).all()
    assert 0.08 < curve["error"][-1] <= 0.1 and curve["is_measured"][-1]
    for count in (1199, 777, 401, curve["tri"][-1]):
        simplify(lighter := gltf.copy(), curve, count)
        assert count - 2 < tri(lighter) <= count
    assert error_of(gltf, lighter) == curve["error"][-1]
    assert curve["bytes"][-1] == pytest.approx(size(lighter), abs=2000)
    with pytest.raises(ValueError, match="the curve ends at"):
        simplify(gltf, curve, curve["tri"][-1] - 1)


def test_the_same_file_gives_the_same_bytes():
    assert written(simplified(terrains(2), 200), "m.glb") == written(simplified(terrains(2), 200), "m.glb")


def test_a_flat_shaded_cube_loses_nothing_and_keeps_its_hard_edges():
    round_ = ball(5)
    gltf = file_of(flat_shaded(replace(round_, positions=round_.positions / abs(round_.positions).max(1)[:, None])))
    curve = simplification_curve(gltf, 0.001)
    simplify(gltf, curve, 12)
    found = corners(gltf)
    assert np.allclose(abs(found["POSITION"]), 1, atol=1e-5)
    a, b, c = found["POSITION"].reshape(-1, 3, 3).transpose(1, 0, 2)
    assert np.allclose(found["NORMAL"], np.repeat(np.cross(b - a, c - a) / 4, 3, axis=0), atol=1e-3)


def test_a_ball_keeps_its_size_and_shows_no_seam():
    found = corners(simplified(file_of(ball(12)), 200))
    assert not open_edges(found["POSITION"])
    assert abs(found["POSITION"]).max() <= 1
    a, b, c = found["POSITION"].reshape(-1, 3, 3).transpose(1, 0, 2)
    assert (a * np.cross(b, c)).sum() / 6 == pytest.approx(4 / 3 * np.pi, rel=0.02)
    places = np.unique(found["POSITION"], axis=0)
    assert len(np.unique(np.hstack([found["POSITION"], found["NORMAL"]]), axis=0)) == len(places)
    islands = np.floor(found["TEXCOORD_0"][:, 0]).reshape(-1, 3)
    assert (islands == islands[:, :1]).all()


def test_a_painted_sign_keeps_its_paint():
    mesh = sheet(24)
    x, y, _ = mesh.positions.T
    gltf = file_of(mesh, COLOR_0=np.outer((abs(x - 0.5) < 0.1) | (abs(y - 0.3) < 0.1), [1.0, 0.8, 0.2]))
    assert error_of(gltf, simplified(gltf, 100)) < 0.005


@pytest.mark.parametrize("slot", ["baseColorTexture", "normalTexture", "emissiveTexture"])
def test_triangles_go_where_a_texture_has_detail(slot):
    mesh, pixels, gltf = sheet(20), waves(64, 64), Gltf.empty()
    pixels[:, :32] = pixels[0, 0]
    pixels[::4, 32:, :3] = 0
    use = {slot: {"index": gltf.add("textures", {"source": gltf.add_image(picture(pixels).data)})}}
    uvs = mesh.positions[:, :2] + 0.01 * np.sin(25 * mesh.positions[:, 1::-1])
    material = {"pbrMetallicRoughness": use} if slot == "baseColorTexture" else use | {"emissiveFactor": [1, 1, 1]}
    add(gltf, mesh, material, TEXCOORD_0=uvs.clip(0.02, 0.98))
    across = corners(simplified(gltf, 300))["POSITION"][:, 0]
    assert (across > 0.5).mean() > 2 / 3


def test_every_attribute_survives_in_its_own_type():
    gltf, (attributes, indices) = Gltf.empty(), terrain(16)
    places = attributes["POSITION"]
    weights = np.maximum(0, 1 - abs(7 * places[:, :1] - np.arange(8)) / 3.5)
    weights = np.rint(255 * weights / weights.sum(axis=1, keepdims=True)).astype(np.uint8)
    weights[np.arange(256), weights.argmax(axis=1)] += (255 - weights.sum(axis=1, dtype=int)).astype(np.uint8)
    attributes |= {"JOINTS_1": attributes["JOINTS_0"] + 4, "_PART": (places[:, 2] > 0.5).astype(np.uint8) * 7}
    primitive = add_mesh(gltf, attributes, indices, targets=[{"POSITION": gltf.add_array(places[:, ::-1] / 10)}])
    small = {"WEIGHTS_0": weights[:, :4], "WEIGHTS_1": weights[:, 4:]}
    small["TEXCOORD_1"] = np.rint(attributes["TEXCOORD_1"] * 65535).astype(np.uint16)
    primitive["attributes"] |= {name: gltf.add_array(values, normalized=True) for name, values in small.items()}
    rig(gltf, 8)

    def kinds(gltf):
        named = gltf.json["meshes"][0]["primitives"][0]["attributes"]
        fields = ("componentType", "type", "normalized")
        return {name: [gltf.json["accessors"][number].get(key) for key in fields] for name, number in named.items()}

    lighter = simplified(gltf, 220)
    found = corners(lighter)
    assert tri(lighter) <= 220 and kinds(lighter) == kinds(gltf)
    assert np.allclose(found["TEXCOORD_1"], found["POSITION"][:, [2, 0]], atol=0.01)
    assert np.allclose(found["POSITION 0"], found["POSITION"][:, ::-1] / 10, atol=0.002)
    assert np.allclose((found["TANGENT"][:, :3] * found["NORMAL"]).sum(axis=1), 0, atol=1e-5)
    assert set(found["TANGENT"][:, 3]) == {-1, 1} and set(found["_PART"][:, 0]) == {0, 7}
    joints, shares = (np.hstack([found[f"{name}_0"], found[f"{name}_1"]]) for name in ("JOINTS", "WEIGHTS"))
    assert np.allclose(shares.sum(axis=1), 1)
    means = np.interp(found["POSITION"][:, 0], places[:16, 0], weights[:16] @ np.arange(8) / 255)
    assert np.allclose((joints * shares).sum(axis=1), means, atol=0.03)


def test_the_primitives_of_a_mesh_do_not_part_even_when_it_morphs():
    mesh, gltf = ball(8), Gltf.empty()
    first = add(gltf, mesh)
    first["targets"] = [{"POSITION": gltf.add_array(np.sin(3 * mesh.positions) / 9)}]
    halves = [first | {"indices": gltf.add_array(half)} for half in np.split(mesh.indices, 2)]
    halves[1]["material"] = gltf.add("materials", {})
    gltf.json["meshes"][0]["primitives"] = halves
    lighter, found = simplified(gltf, 150), []
    for primitive in list(lighter.json["meshes"][0]["primitives"]):
        lighter.json["meshes"][0]["primitives"] = [primitive]
        found.append(corners(lighter))
    assert len(found) == 2
    assert not open_edges(np.vstack([each["POSITION"] + each["POSITION 0"] for each in found]))


def test_the_rim_of_a_tile_keeps_its_profile():
    attributes, _ = terrain(16)
    found = np.unique(corners(simplified(terrains(side=16), 110))["POSITION"], axis=0)
    for side in (0, 1):
        was, now = (each[np.isclose(each[:, 0], side, atol=1e-5)] for each in (attributes["POSITION"], found))
        now = now[now[:, 2].argsort()]
        assert np.allclose(np.interp(was[:, 2], now[:, 2], now[:, 1]), was[:, 1], atol=1e-5)


def test_two_meshes_that_meet_do_not_part():
    mesh, gltf = ball(8), Gltf.empty()
    for half in np.split(mesh.indices, 2):
        add(gltf, replace(mesh, indices=half))
    lighter = simplified(gltf, 300)
    assert not open_edges(np.vstack([corners(lighter, mesh)["POSITION"] for mesh in (0, 1)]))


def test_copies_count_and_what_is_hidden_goes_first():
    gltf = Gltf.empty()
    for radius in (1, 0.9):
        add(gltf, ball(8, radius))
    gltf.json["scenes"][0]["nodes"] += [gltf.add("nodes", {"mesh": n, "translation": [3, 0, 0]}) for n in (0, 1)]
    lighter = simplified(gltf, 1400)
    assert 1396 < tri(lighter) <= 1400
    assert triangles_of(lighter, 0) > 1.4 * triangles_of(lighter, 1)


def test_a_small_mesh_is_within_the_bound_on_its_own():
    gltf = Gltf.empty()
    for radius in (1, 0.01):
        add(gltf, ball(8, radius))
    gltf.json["nodes"][1]["translation"] = [0, 1.1, 0]
    curve = simplification_curve(gltf, 0.06)
    simplify(lighter := gltf.copy(), curve, curve["tri"][-1])
    assert triangles_of(lighter, 1) < 700
    for each in (gltf, lighter):
        each.json["scenes"][0]["nodes"] = [1]
    assert error_of(gltf, lighter) <= 0.06


def test_specks_go_but_no_primitive_does():
    big, speck, gltf = ball(4), ball(1, 0.001), Gltf.empty()
    positions = np.vstack([big.positions, speck.positions + np.float32([0.8, 0.8, 0.8])])
    indices = np.concatenate([big.indices, speck.indices + len(big.positions)])
    add_mesh(gltf, {"POSITION": positions}, indices)
    assert corners(simplified(gltf, 190))["POSITION"].sum(axis=1).max() < 2
    first = gltf.json["meshes"][0]["primitives"][0]
    gltf.json["meshes"][0]["primitives"] = [
        first | {"indices": gltf.add_array(each)} for each in np.split(indices, [576])
    ]
    assert [len(part.primitives) for part in flattened(simplified(gltf, 100)).parts] == [2]


def test_strips_and_fans_are_simplified_and_lines_are_left():
    gltf, steps = Gltf.empty(), np.arange(40)
    add_mesh(gltf, {"POSITION": np.column_stack([steps // 2 / 19, 1 - steps % 2, 0.0 * steps])}, mode=5)
    rim = np.column_stack([np.ones(40), steps / 39, np.ones(40)])
    add_mesh(gltf, {"POSITION": np.vstack([[0, 0, 1], rim])}, mode=6)
    add_mesh(gltf, {"POSITION": np.ones((3, 3))})
    add_mesh(gltf, {"POSITION": rim}, mode=3)
    lighter = simplified(gltf, 4, 0.001)
    assert [triangles_of(lighter, mesh) for mesh in (0, 1, 2)] == [2, 1, 1]
    assert np.allclose(corners(lighter, 3)["POSITION"], rim)


def test_meshes_that_share_their_data_go_on_sharing_it():
    gltf = file_of(ball(6))
    twin = gltf.json["meshes"][0]["primitives"][0] | {"material": gltf.add("materials", {})}
    node = {"mesh": gltf.add("meshes", {"primitives": [twin]}), "translation": [3, 0, 0]}
    gltf.json["scenes"][0]["nodes"].append(gltf.add("nodes", node))
    lighter = simplified(gltf, 400)
    one, other = (mesh["primitives"][0] for mesh in lighter.json["meshes"])
    assert tri(lighter) == 400 and one["attributes"] == other["attributes"] and one["material"] != other["material"]


def test_a_primitive_whose_vertices_an_extension_may_name_is_left():
    gltf = file_of(ball(4))
    gltf.json["meshes"][0]["primitives"][0]["extensions"] = {"STUDIO_cloth": {"pinned": [70, 80]}}
    gltf.declare("STUDIO_cloth")
    assert simplification_curve(gltf, 0.5)["tri"].tolist() == [192]


def test_sparse_morph_targets_do_not_make_the_file_larger():
    mesh, gltf = ball(10), Gltf.empty()
    primitive = add(gltf, mesh)
    primitive["targets"] = []
    for number in range(40):
        sparse = {"count": 1, "values": {"bufferView": gltf.add_view(np.float32([0.1, 0, 0]).tobytes())}}
        sparse["indices"] = {"bufferView": gltf.add_view(np.uint16([9 * number]).tobytes()), "componentType": 5123}
        accessor = {"componentType": 5126, "type": "VEC3", "count": len(mesh.positions), "sparse": sparse}
        primitive["targets"].append(
            {"POSITION": gltf.add("accessors", accessor | {"min": [0] * 3, "max": [0.1, 0, 0]})}
        )
    lighter = simplified(reopened(gltf), 700)
    assert size(lighter) < size(gltf)
    assert max(each.max() for name, each in corners(lighter).items() if " " in name) == pytest.approx(0.1)


def test_lettering_on_a_wavy_cloth_stays_in_place():
    mesh, gltf = sheet(40, lambda x, y: 0.06 * (1.1 - y) * np.sin(17 * x + 3 * y)), Gltf.empty()
    pixels = np.zeros((256, 256, 3), np.uint8)
    for row in (50, 110, 170):
        pixels[row : row + 12, 40:220:5] = 255
    use = {"index": gltf.add("textures", {"source": gltf.add_image(picture(pixels).data)})}
    add(gltf, mesh, {"pbrMetallicRoughness": {"baseColorTexture": use}}, TEXCOORD_0=mesh.positions[:, :2])
    found = corners(simplified(gltf, 800))
    assert abs(found["TEXCOORD_0"] - found["POSITION"][:, :2]).max() < 0.003


@pytest.mark.parametrize(("mode", "is_left"), [("BLEND", True), ("MASK", True), ("OPAQUE", False)])
def test_a_mesh_that_no_picture_shows_is_left_alone(mode, is_left):
    gltf = terrains()
    clear = gltf.add("materials", {"alphaMode": mode, "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0]}})
    for mesh in gltf.json["meshes"]:
        mesh["primitives"][0]["material"] = clear
    assert (simplification_curve(gltf, 0.25)["tri"][-1] == tri(gltf)) == is_left


def test_borders_that_meet_at_t_junctions_stay_on_their_line():
    left, right = (sheet(cells, lambda x, y: np.sin(np.pi * x) * np.sin(4 * y) / 5) for cells in (7, 10))
    positions = np.vstack([left.positions * np.float32([-1, 1, 1]), right.positions * np.float32([1, 0.8, 1])])
    positions[64:, 1] += 0.1
    gltf = Gltf.empty()
    add_mesh(gltf, {"POSITION": positions}, np.concatenate([left.indices[::-1], right.indices + 64]))
    ends = np.array(list(open_edges(corners(simplified(gltf, 70))["POSITION"])))
    along = ends[(abs(ends[..., 0]) < 0.03).all(axis=1) & (np.ptp(ends[..., 1], axis=1) > 0.05)]
    assert len(along) >= 2 and np.allclose(along[..., [0, 2]], 0, atol=1e-5)


def halves_on_their_own_grids():
    """Of a ball, as Draco leaves primitives: their shared border is not quite at one place."""
    mesh = ball(8)
    for half, steps in zip(np.split(mesh.indices, 2), (1023, 900), strict=True):
        yield replace(mesh, indices=half, positions=np.rint(mesh.positions * steps) / np.float32(steps))


def test_primitives_that_were_rounded_apart_do_not_part():
    gltf = Gltf.empty()
    for half in halves_on_their_own_grids():
        add(gltf, half)
    gltf.json["meshes"][0]["primitives"] += gltf.json["meshes"].pop()["primitives"]
    gltf.json["nodes"].pop()
    gltf.json["scenes"][0]["nodes"] = [0]
    (part,) = flattened(simplified(gltf, 100)).parts
    assert not open_edges(np.vstack([each.geometry.positions[each.geometry.indices] for each in part.primitives]))


def test_meshes_that_were_rounded_apart_do_not_part():
    gltf = Gltf.empty()
    for half in halves_on_their_own_grids():
        add(gltf, half)
    lighter = simplified(gltf, 200)
    one, other = (np.array(list(open_edges(corners(lighter, mesh)["POSITION"])))[:, 0] for mesh in (0, 1))
    assert np.linalg.norm(one[:, None] - other, axis=2).min(axis=1).max() < 0.003


def test_the_two_faces_of_a_thin_sheet_stay_apart():
    face, gltf = sheet(6, lambda x, y: 0 * x), Gltf.empty()
    positions = np.vstack([face.positions, face.positions - np.float32([0, 0, 0.0005])])
    add_mesh(gltf, {"POSITION": positions}, np.concatenate([face.indices, face.indices[::-1] + len(face.positions)]))
    assert np.ptp(corners(simplified(gltf, 8))["POSITION"][:, 2]) == pytest.approx(0.0005)


def test_a_count_that_is_just_within_the_bound_is_reached():
    gltf = file_of(ball(8))
    for count in (120, 200, 400):
        assert simplification_curve(gltf, 1.04 * error_of(gltf, simplified(gltf, count)), 50)["tri"][-1] <= count


def test_a_sheet_with_both_faces_stays_on_the_border_that_it_was_rounded_from():
    top, bottom = halves_on_their_own_grids()
    both, gltf = np.concatenate([bottom.indices, bottom.indices[::-1]]) + len(top.positions), Gltf.empty()
    add_mesh(gltf, {"POSITION": np.vstack([top.positions, bottom.positions])}, np.concatenate([top.indices, both]))
    found = corners(simplified(gltf, 150))["POSITION"].reshape(-1, 3, 3).tolist()
    edges = Counter(frozenset([tuple(each[n]), tuple(each[n - 1])]) for each in found for n in range(3))
    assert min(edges.values()) >= 2


def test_the_rim_of_a_tile_keeps_its_profile_where_rounding_left_a_primitive_short_of_it():
    (attributes, indices), gltf = terrain(16), Gltf.empty()
    was = attributes["POSITION"]
    is_near = was[indices.reshape(-1, 3), 2].mean(axis=1) < 0.5
    add_mesh(gltf, {"POSITION": was}, indices.reshape(-1, 3)[is_near].ravel())
    short = {"POSITION": gltf.add_array(was * np.float32([0.9996, 1, 1]))}
    far = {"attributes": short, "indices": gltf.add_array(indices.reshape(-1, 3)[~is_near].ravel())}
    gltf.json["meshes"][0]["primitives"].append(far)
    (part,) = flattened(simplified(gltf, 110)).parts
    now = np.vstack([each.geometry.positions for each in part.primitives])
    was, now = (each[each[:, 0] > 0.999] for each in (was, now))
    now = now[now[:, 2].argsort()]
    assert np.allclose(np.interp(was[:, 2], now[:, 2], now[:, 1]), was[:, 1], atol=1e-5)
