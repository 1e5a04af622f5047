"""Joining nodes: what is drawn stays where it was, in every pose, and what must stay apart does."""

import numpy as np
import pytest

from magicengine.assets.fault import Fault
from magicengine.assets.gltf.flat import flattened
from magicengine.reduction.join import join, joinings, why_apart
from magicengine.reduction.join.geometry import Geometry, concatenated
from magicengine.reduction.loss import Judge
from support.parts import POINTS, TANGENT, TURN, Parts, assert_same_shape, counts, joined, matrix

INSTANCING = "EXT_mesh_gpu_instancing"
TIMES = (None, 0, 0.3, 0.55, 1)


def without_skins(found):
    return [joining for joining in found if not joining.skins][-1]


def placement(random):
    turn = random.normal(size=4)
    scale = random.uniform(0.5, 2, 3) * random.choice([-1, 1], 3)
    return {
        "translation": list(random.normal(size=3)),
        "rotation": list(turn / np.linalg.norm(turn)),
        "scale": list(scale),
    }


@pytest.mark.parametrize("seed", range(5))
def test_any_tree_keeps_its_shape_at_every_grade(seed):
    random, model = np.random.default_rng(seed), Parts()
    meshes = [model.mesh(model.primitive(TANGENT=[TANGENT] * 4)) for _ in range(4)]
    model.node(name="top")
    for number in range(1, 10):
        model.node(
            int(random.integers(number)), name=f"n{number}", mesh=int(random.choice(meshes)), **placement(random)
        )
        if random.random() < 0.3:
            model.animate(number, "translation", random.normal(size=(2, 3)))
    for place in range(len(joinings(model.gltf, {INSTANCING}))):
        new = joined(model.gltf, {INSTANCING}, pick=lambda found, place=place: found[place])
        assert_same_shape(model.gltf, new, (None, 0.3), slack=1e-3)
        for old_node, node in zip(model.json["nodes"], new.json["nodes"], strict=False):
            assert all(node[key] == old_node[key] for key in old_node.keys() - {"mesh", "children"})
            assert set(old_node.get("children", ())) <= set(node.get("children", ()))
    assert counts(joined(model.gltf))["draw"] == 1


def test_an_animated_subtree_is_joined_only_among_itself_until_a_skin_is_allowed():
    model = Parts()
    top = model.part(name="cabinet")
    model.part(top)
    door = model.part(top, name="door", translation=[0, 2, 0])
    model.part(door, name="handle", rotation=TURN)
    model.animate(door, "rotation", [[0, 0, 0, 1], TURN])
    apart = joined(model.gltf, pick=without_skins)
    assert [node["name"] for node in apart.json["nodes"] if "mesh" in node] == ["cabinet", "door"]
    assert "skins" not in apart.json
    whole = joined(model.gltf)
    assert (counts(whole)["draw"], counts(whole)["bones"]) == (1, 2)
    for new in (apart, whole):
        assert_same_shape(model.gltf, new, TIMES)
        assert Judge(flattened(model.gltf)).error(flattened(new)) < 0.005


@pytest.mark.parametrize(
    "fields",
    [
        {"extras": {"loot": 3}},
        {"extensions": {"STUDIO_tags": {"sit": True}}},
        {"extensions": {"KHR_node_visibility": {"visible": True}}},
        {"scale": [1, 0, 1]},
        *({"name": name} for name in ("wall-col", "wall-colonly2", "UCX_wall", "wall_LOD1", "WallCollider")),
    ],
)
def test_a_marked_node_keeps_its_own_mesh(fields):
    model = Parts()
    top = model.node()
    model.part(top, name="colonnade"), model.part(top, name="lodge"), model.part(top, **fields)
    new = joined(model.gltf)
    assert counts(new)["draw"] == 2
    assert len(new.floats(new.json["meshes"][new.json["nodes"][3]["mesh"]]["primitives"][0]["indices"])) == 6


def test_it_says_what_keeps_nodes_apart():
    model = Parts()
    model.part(), model.part()
    assert why_apart(model.gltf) == []
    model.part(name="chest", extras={"loot": 3}), model.part(extras={"loot": 4})
    model.json["scenes"].append({"nodes": [0]})
    assert why_apart(model.gltf) == ["the node `chest` (like 1 more) has extras", "some nodes are in different scenes"]


def test_what_is_below_a_node_that_can_be_hidden_stays_below_it():
    model = Parts()
    top = model.part()
    switch = model.node(top, extensions={"KHR_node_visibility": {"visible": True}})
    model.part(switch), model.part(switch), model.part(top)
    new = joined(model.gltf)
    assert [("mesh" in node) for node in new.json["nodes"]] == [True, False, False, False, False, True]
    assert 5 in new.json["nodes"][switch]["children"]


def test_levels_of_detail_and_what_an_unknown_extension_names_are_left_alone():
    model = Parts()
    model.part(extensions={"MSFT_lod": {"ids": [4]}}), model.part(), model.part(), model.part()
    model.gltf.add("nodes", {"mesh": model.mesh()})
    model.json["extensions"] = {"STUDIO_doors": {"node": 1}}
    assert [("mesh" in node) for node in joined(model.gltf).json["nodes"]] == [True, True, False, False, True, True]


def test_meshes_join_only_those_with_the_same_extras():
    model = Parts()
    for surface in ("wood", "wood", "ice"):
        model.node(mesh=model.mesh(extras={"surface": surface}))
    assert [mesh["extras"]["surface"] for mesh in joined(model.gltf).json["meshes"]] == ["ice", "wood"]


def test_each_scene_shows_what_it_did():
    model = Parts()
    nodes = [model.part() for _ in range(4)]
    model.json["scenes"].append({"nodes": nodes[2:]})
    new = joined(model.gltf)
    assert counts(new)["draw"] == 2
    for scene in (0, 1):
        assert_same_shape(model.gltf, new, scene=scene)


def test_primitives_with_other_variants_stay_apart():
    model = Parts()
    plain, red, blue = (model.material(pbr={"baseColorFactor": [n / 2, 0, 0, 1]}) for n in range(3))
    model.json["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "team"}]}}
    mappings = ({"KHR_materials_variants": {"mappings": [{"material": m, "variants": [0]}]}} for m in (red, red, blue))
    model.node(mesh=model.mesh(*(model.primitive(plain) | {"extensions": each} for each in mappings)))
    primitives = joined(model.gltf).json["meshes"][0]["primitives"]
    assert [each["extensions"]["KHR_materials_variants"]["mappings"][0]["material"] for each in primitives] == [1, 2]


def test_strips_fans_and_lines_become_lists():
    model = Parts()
    for mode in range(7):
        primitive = model.primitive() | {"mode": mode}
        del primitive["indices"]
        model.node(mesh=model.mesh(primitive))
    new = joined(model.gltf)
    found = {
        each.get("mode"): new.array(each["indices"]).ravel().tolist() for each in new.json["meshes"][0]["primitives"]
    }
    assert found[0] == [0, 1, 2, 3]
    assert found[1] == [0, 1, 2, 3, 4, 5, 5, 6, 6, 7, 7, 4, 8, 9, 9, 10, 10, 11]
    assert found[None] == [0, 1, 2, 3, 4, 5, 4, 6, 5, 8, 9, 7, 9, 10, 7]


def test_a_part_that_lacks_an_attribute_gets_what_an_engine_assumes():
    face, flat = np.array([[0, 1, 2]]), (POINTS[:3] * [1, 1, 0]).astype(np.float32)
    full = {"POSITION": flat, "NORMAL": flat * 0 + (0, 0, 1), "TANGENT": np.tile(TANGENT, (3, 1))}
    full["COLOR_0"] = np.full((3, 3), 51, np.uint8)
    bare = {"POSITION": flat, "TEXCOORD_0": flat[:, :2] * (1, -1)}
    new = concatenated([Geometry(full, face), Geometry(bare, face)]).attributes
    assert new["COLOR_0"][[0, 3]].tolist() == [[51] * 3, [255] * 3]
    assert new["NORMAL"][3:].tolist() == [[0, 0, 1]] * 3
    assert new["TANGENT"][3:].tolist() == [[1, 0, 0, 1]] * 3


def test_instances_are_offered_only_with_the_extension():
    model = Parts()
    for number in range(6):  # Each has its own copy of one mesh.
        mesh = model.mesh(model.primitive(POSITION=POINTS))
        model.node(mesh=mesh, translation=[0, 2 * number, 0], rotation=TURN, scale=[1, 2, 1 if number % 2 else -1])
    assert not any(joining.instances for joining in joinings(model.gltf, set()))
    new = joined(model.gltf, {INSTANCING}, pick=lambda found: [each for each in found if each.instances][-1])
    assert (counts(new)["draw"], counts(new)["meshes"], new.json["extensionsRequired"]) == (2, 1, [INSTANCING])
    assert_same_shape(model.gltf, new)
    assert Judge(flattened(model.gltf)).error(flattened(new)) < 0.005


def test_joining_more_copies_than_a_judge_usually_draws_loses_nothing(monkeypatch):
    monkeypatch.setattr("magicengine.reduction.render.staging._MOST_TRIANGLES", 6)
    model = Parts()
    mesh = model.mesh()
    for number in range(8):
        model.node(mesh=mesh, translation=[0, 2 * number, 0])
    judge, new = Judge(flattened(model.gltf)), joined(model.gltf)
    assert judge.error(flattened(new)) < 0.005
    indices = new.json["meshes"][0]["primitives"][0]["indices"]
    new.json["accessors"][indices]["count"] -= 12  # The last two copies.
    assert judge.error(flattened(new)) > 0.1


@pytest.mark.parametrize("limit", [1, 7, 29])
def test_a_limit_is_met_by_giving_up_no_more_than_it_needs(limit):
    model = Parts()
    for _ in range(30):
        model.part()
    mildest = next(each for each in joinings(model.gltf, set(), {"draw": limit}) if each.counts["draw"] <= limit)
    assert (mildest.counts["draw"], mildest.loses) == (limit, 30 - limit)


def skeleton():
    model = Parts()
    top = model.node(name="rig", scale=[2, 2, 2])
    hip = model.node(top, name="hip", translation=[0, 1, 0])
    arm = model.node(hip, name="arm", translation=[1, 0, 0], rotation=TURN)
    tail = model.node(hip, name="tail", translation=[0, 0, -1])
    for bone in (hip, arm, tail):
        model.animate(bone, "rotation", [[0, 0, 0, 1], np.roll(TURN, bone)])
    return model, hip, arm, tail


def test_skins_that_differ_by_one_matrix_share_their_joints():
    model, hip, arm, tail = skeleton()
    binds = {hip: matrix((0, -1, 0)), arm: matrix((-1, -1, 0), TURN), tail: matrix((0, -1, 1))}
    other = matrix((3, 0, 1), TURN, (0.01, 0.01, 0.01))
    model.skinned([hip, arm], [binds[hip], binds[arm]])
    model.skinned([tail, arm, hip], [binds[bone] @ other for bone in (tail, arm, hip)])
    model.part(arm, name="sword", translation=[0, 1, 0], scale=[-1, 1, 1])
    model.part(name="plinth", rotation=TURN)
    new = joined(model.gltf)
    assert (counts(new)["draw"], counts(new)["skinned_nodes"], counts(new)["static_nodes"]) == (1, 1, 0)
    assert [skin["joints"] for skin in new.json["skins"]] == [[hip, arm, tail, 0]]
    assert_same_shape(model.gltf, new, TIMES)


def test_a_skin_that_was_bound_in_another_pose_gets_a_stand_in_joint():
    model, hip, arm, _ = skeleton()
    model.skinned([hip, arm], [matrix(), matrix()])
    model.skinned([hip, arm], [matrix(), matrix((0, 2, 0), TURN)])
    new = joined(model.gltf)
    assert [new.json["nodes"][joint]["name"] for joint in new.json["skins"][0]["joints"]] == [
        "hip",
        "arm",
        "arm bind 2",
    ]
    assert_same_shape(model.gltf, new, TIMES)


def test_a_part_that_a_clip_grows_from_nothing_follows_its_bone():
    model, hip, arm, _ = skeleton()
    model.skinned([hip, arm], [matrix(), matrix()])
    model.animate(model.part(arm, scale=[0, 0, 0]), "scale", [[0, 0, 0], [1, 1, 1]])
    new = joined(model.gltf)
    assert counts(new)["draw"] == 1
    assert_same_shape(model.gltf, new, (0.5, 1))


def test_no_skin_is_made_with_more_joints_than_a_phone_has():
    model = Parts()
    top, mesh = model.node(), model.mesh()
    for _ in range(300):
        model.animate(model.node(top, mesh=mesh), "translation", [[0, 0, 0], [0, 1, 0]])
    assert [len(skin["joints"]) for skin in joined(model.gltf).json["skins"]] == [256, 44]


def faces():
    model, hip, arm, _ = skeleton()
    nodes = [model.skinned([hip, arm], [matrix(), matrix()], name="body")]
    for name, targets in (("face", [(0, 1, 0), (0, 0, 1)]), ("lashes", [(1, 0, 0), (0, 2, 0)])):
        nodes.append(model.skinned([hip, arm], [matrix(), matrix()], name=name, targets=targets))
        model.json["meshes"][-1]["extras"] = {"targetNames": ["blink", "smile"]}
    return model, *nodes


@pytest.mark.parametrize(
    ("how", "times", "values"),
    [
        ("LINEAR", (0, 1), [[0, 1], [1, 0.5]]),
        ("LINEAR", (0.2, 0.4, 0.9), [[0, 1], [1, 0], [0.5, 0.5]]),
        ("STEP", (0, 0.5), [[0, 1], [1, 0]]),
        ("CUBICSPLINE", (0, 0.8), [[0, 0], [0, 1], [2, -1], [1, 1], [1, 0], [0, 0]]),
    ],
)
def test_clips_drive_the_same_morph_targets_as_before(how, times, values):
    model, _, face, lashes = faces()
    model.json["nodes"][lashes]["weights"] = [0.25, 0]
    model.animate(face, "weights", [[0, 0.2], [1, 0.7]])
    model.animate(lashes, "weights", values, times, how)
    new = joined(model.gltf)
    assert [mesh["extras"]["targetNames"] for mesh in new.json["meshes"]] == [
        ["blink", "smile", "lashes.blink", "lashes.smile"]
    ]
    assert_same_shape(model.gltf, new, TIMES, slack=0.02 if how == "CUBICSPLINE" else 1e-4)


@pytest.mark.parametrize("version", [0, 1])
def test_vrm_expressions_and_views_follow_the_joined_mesh(version):
    model, body, face, lashes = faces()
    key, view = ("node", "type") if version else ("mesh", "firstPersonFlag")
    name = {node: node if version else model.json["nodes"][node]["mesh"] for node in (body, face, lashes)}
    blink = [{key: name[node], "index": 0, "weight": 1} for node in (face, lashes)]
    smile = [{key: name[lashes], "index": 1, "weight": 0.5}]
    views = [{key: name[node], view: "both" if node == body else "thirdPersonOnly"} for node in name]
    vrm = {"firstPerson": {"meshAnnotations": views}}
    if version:
        vrm["expressions"] = {"preset": {"blink": {"morphTargetBinds": blink}, "happy": {"morphTargetBinds": smile}}}
    else:
        vrm["blendShapeMaster"] = {"blendShapeGroups": [{"binds": blink}, {"binds": smile}]}
    model.json["extensions"] = {"VRMC_vrm" if version else "VRM": vrm}
    new = joined(model.gltf)
    (vrm,) = new.json["extensions"].values()
    head, trunk = (node if version else new.json["nodes"][node]["mesh"] for node in (face, body))
    mesh = new.json["meshes"][new.json["nodes"][face]["mesh"]]
    assert mesh["extras"]["targetNames"] == ["blink", "smile", "lashes.smile"]
    groups = vrm["expressions"]["preset"].values() if version else vrm["blendShapeMaster"]["blendShapeGroups"]
    assert [next(iter(group.values())) for group in groups] == [
        [{key: head, "index": 0, "weight": 1}],
        [{key: head, "index": 2, "weight": 0.5}],
    ]
    assert vrm["firstPerson"]["meshAnnotations"] == [{key: trunk, view: "both"}, {key: head, view: "thirdPersonOnly"}]


def test_what_a_vrm_spring_swings_is_not_baked_into_its_first_bone():
    model = Parts()
    first = model.part(model.node())
    model.part(first)
    model.json["extensions"] = {"VRM": {"secondaryAnimation": {"boneGroups": [{"bones": [first]}]}}}
    assert all(joining.skins for joining in joinings(model.gltf, set()))


def test_an_index_past_the_vertices_is_named():
    model = Parts()
    model.part()
    model.node(mesh=model.mesh(model.primitive() | {"indices": model.gltf.add_array(np.array([0, 1, 9]))}))
    with pytest.raises(Fault, match="`/accessors/8` has the index 9, for 4 vertices"):
        join(model.gltf, joinings(model.gltf, set())[-1])
