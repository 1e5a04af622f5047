"""What is solid in a level's files, and where its named nodes are."""

import struct

import numpy as np
import pytest
from pytest import approx

from magicengine.checkers.level.course import with_walls
from magicengine.project.source import DiskSource
from magicengine.report.diagnostic import InputError
from magicengine.scene.level.scenery import Scenery
from magicengine.scene.library import SceneLibrary
from support import cocos, unity
from support.levels import agent, box
from support.models import Model
from support.projects import write


class Glob:
    place = None

    def __init__(self, text):
        self.text = text


def read(path, ignore=(), gates=(), points=()):
    root = path.parents[1] if path.parent.name.lower() == "assets" else path.parent
    globs = ([Glob(text) for text in texts] for texts in (ignore, gates, points))
    return Scenery(SceneLibrary(DiskSource(root)), [path], *globs, built=with_walls)


def boxes(scenery):
    """The least and the greatest corner of each solid, to the centimetre."""
    solids, names = scenery.solids, np.array(scenery.solids.names)
    parts = {name: solids.triangles[names[solids.owners] == name].reshape(-1, 3) for name in solids.names}
    return {name: np.round([*part.min(axis=0), *part.max(axis=0)], 2).tolist() for name, part in parts.items()}


def places(scenery, glob):
    return {marker.name: np.round(marker.at, 6).tolist() for marker in scenery.matching(Glob(glob))}


def refusal(path):
    with pytest.raises(InputError) as caught:
        read(path)
    (found,) = caught.value.diagnostics
    return found


def obj(folder, parts):
    lines = []
    for heading, triangles in parts:
        lines.append(heading)
        for triangle in triangles:
            lines += [*("v {} {} {}".format(*corner) for corner in triangle), "f -3 -2 -1"]
    return write(folder, {"level.obj": "\n".join(lines) + "\n"}) / "level.obj"


FLOOR = box(-9, 9, -1, 0)


def test_an_obj_is_named_by_its_objects_and_groups_and_placed_by_its_triangles(tmp_path):
    parts = [("o Floor", FLOOR), ("o Door\ng leaf", box(-1, 3, 0, 2)), ("g frame", box(3, 5, 1, 2))]
    scenery = read(obj(tmp_path, parts))
    assert list(boxes(scenery)) == ["Floor", "leaf", "frame"]
    assert places(scenery, "Door") == {"Door": [2, 0, 0]}
    assert places(scenery, "Door/*") == {"leaf": [1, 0, 0], "frame": [4, 1, 0]}
    assert scenery.matching(Glob("Door"))[0].owners == {1, 2}
    assert list(places(scenery, "*")) == ["Floor", "Door"]
    assert list(boxes(read(tmp_path / "level.obj", ignore=["Do?r"]))) == ["Floor"]


def test_a_glob_that_matches_nothing_gets_the_nearest_names(tmp_path):
    scenery = read(obj(tmp_path, [(f"o {name}", FLOOR) for name in ("Floor", "Coin1", "Wall", "Roof")]))
    with pytest.raises(InputError) as caught:
        scenery.matching(Glob("coin*"))
    (found,) = caught.value.diagnostics
    assert found.code == "level/unknown-node"
    assert found.help.startswith("The nearest names are `Coin1`, ")


def test_a_gltf_has_empty_nodes_twins_and_baked_transforms(tmp_path):
    built = Model()
    mesh = built.mesh([(4, 2, 0), (6, 2, 0), (5, 3, 0)])
    built.root(name="start", translation=[1, 2, 3])
    built.root(name="coin", mesh=mesh)
    built.root(name="coin", mesh=mesh, translation=[0, 0, 1])
    built.root(name="near", mesh=built.mesh([(0, 0, 0), (2, 0, 0), (0, 2, 0)]), translation=[7, 0, 0])
    scenery = read(write(tmp_path, {"coins.glb": built.glb()}) / "coins.glb")
    assert places(scenery, "start") | places(scenery, "near") == {"start": [1, 2, 3], "near": [7, 0, 0]}
    assert places(scenery, "coin*") == {"coin#1": [5, 2, 0], "coin#2": [5, 2, 1]}
    with pytest.raises(InputError):
        scenery.matching(Glob("coins*"))
    assert list(places(scenery, "coin#2")) == ["coin#2"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda points: points, None),
        (lambda points: points * 100, "centimetres"),
        (lambda points: points / 100, "less than the agent's height"),
        (lambda points: points[..., [0, 2, 1]], "Z up"),
    ],
)
def test_wrong_units_and_axes_get_a_hint(tmp_path, change, words):
    hint = read(obj(tmp_path, [("o Floor", change(FLOOR)), ("o Wall", change(box(0, 1, 0, 3)))])).hint(agent())
    assert words in hint if words else hint is None


# Godot

SHAPES = """[gd_scene format=3]
[ext_resource type="PackedScene" path="res://part.tscn" id="part"]
[sub_resource type="BoxShape3D" id="box"]
[sub_resource type="BoxMesh" id="mesh"]
[sub_resource type="CylinderShape3D" id="cylinder"]
[sub_resource type="WorldBoundaryShape3D" id="plane"]
[node name="Level" type="Node3D"]
"""
DRAWN = '[node name="Drawn" type="MeshInstance3D" parent="."]\nmesh = SubResource("mesh")\n'


def body(name, kind="StaticBody3D", more="", shape="box"):
    own = f'[node name="{name}" type="{kind}" parent="."]\n{more}\n'
    own += f'[node name="CollisionShape3D" type="CollisionShape3D" parent="{name}"]\n'
    return f'{own}shape = SubResource("{shape}")\n'


def godot(folder, *nodes):
    return write(folder, {"project.godot": "", "main.tscn": SHAPES + "".join(nodes)}) / "main.tscn"


@pytest.mark.parametrize(
    ("kind", "more", "is_solid"),
    [
        ("StaticBody3D", "", True),
        ("StaticBody3D", "visible = false", True),
        ("StaticBody3D", "collision_layer = 0", False),
        ("AnimatableBody3D", "", True),
        ("RigidBody3D", "freeze = true", True),
        ("RigidBody3D", "", False),
        ("CharacterBody3D", "", False),
        ("Area3D", "", False),
        ("Node3D", "", False),
    ],
)
def test_only_a_body_that_stands_makes_a_scene_of_colliders(tmp_path, kind, more, is_solid):
    assert list(boxes(read(godot(tmp_path, DRAWN, body("Body", kind, more))))) == ["Body" if is_solid else "Drawn"]


def test_a_gate_is_solid_by_its_mesh_or_its_moving_collider(tmp_path):
    path = godot(tmp_path, body("Floor"), DRAWN, body("Hinged", "RigidBody3D"))
    assert list(boxes(read(path))) == ["Floor"]
    assert list(boxes(read(path, gates=["Drawn", "Hinged"]))) == ["Floor", "Drawn", "Hinged"]


def test_the_collider_of_a_point_or_a_gate_does_not_take_the_floor_away(tmp_path):
    path = godot(tmp_path, DRAWN, body("Key"), body("Door"))
    assert list(boxes(read(path, gates=["Door"], points=["Key"]))) == ["Drawn", "Door"]


@pytest.mark.parametrize(
    "node",
    [
        body("Odd", shape="plane"),
        '[node name="Odd" parent="." instance=ExtResource("part")]\n',
        '[node name="Odd" type="Terrain3D" parent="."]\n',
        '[node name="Odd" parent="." instance_placeholder="res://later.tscn"]\n',
    ],
)
def test_what_cannot_be_read_is_named_and_can_be_ignored(tmp_path, node):
    path = godot(tmp_path, body("Floor"), node)
    found = refusal(path)
    assert (found.code, found.file, found.subjects[0].split("/")[0]) == ("level/unknown-shape", "main.tscn", "Odd")
    assert list(boxes(read(path, ignore=found.subjects))) == ["Floor"]


@pytest.mark.parametrize("scale", [0.2, 1, 40])
def test_a_round_collider_is_within_two_millimetres_at_any_scale(tmp_path, scale):
    more = f"scale = Vector3({scale}, {scale}, {scale})"
    triangles = read(godot(tmp_path, body("Post", more=more, shape="cylinder"))).solids.triangles
    sides = triangles[np.ptp(triangles[:, :, 1], axis=1) > 0][:, :, ::2]
    radii = np.linalg.norm([sides, (sides + np.roll(sides, 1, axis=1)) / 2], axis=-1)
    assert np.abs(radii - scale / 2).max() < 0.002


@pytest.mark.parametrize(
    ("kind", "more", "left"),
    [
        ("Box", "operation = 2\nsize = Vector3(1, 9, 1)", 60),
        ("Box", "operation = 1\nsize = Vector3(1, 9, 1)", 4),
        ("Cylinder", "operation = 2\nsides = 4\nradius = 1.0", 60),
        ("Sphere", "operation = 2\nrings = 2\nradial_segments = 4\nradius = 1.0", 64 - 4 / 3),
        ("Polygon", "operation = 2", 63),
    ],
)
def test_csg_collides_as_it_is_cut(tmp_path, kind, more, left):
    wall = '[node name="Wall" type="CSGBox3D" parent="."]\nuse_collision = true\nsize = Vector3(4, 4, 4)\n'
    hole = f'[node name="Hole" type="CSG{kind}3D" parent="Wall"]\n{more}\n'
    assert np.linalg.det(read(godot(tmp_path, wall, hole)).solids.triangles).sum() / 6 == approx(left)


def test_a_level_is_refused_by_its_counts(tmp_path):
    mesh = '[sub_resource type="PlaneMesh" id="m"]\nsubdivide_width = 99999\nsubdivide_depth = 99999\n'
    text = f'[gd_scene format=3]\n{mesh}[node name="A" type="MeshInstance3D"]\nmesh = SubResource("m")\n'
    found = refusal(write(tmp_path, {"project.godot": "", "main.tscn": text}) / "main.tscn")
    assert found.message.startswith("there are at least 20,000,000,000 solid triangles in main.tscn")
    # Parsing would have found that it has no vertices.
    assert refusal(write(tmp_path, {"a.obj": "f 1 2 3 4\n" * 1_600_000}) / "a.obj").code == "level/too-large"


# Unity


class Folder:
    def __init__(self, root):
        self.root = root

    def write(self, name, content):
        return write(self.root, {name: content}) / name


def part(class_id, *fields, owner=10, id=20):
    return unity.part(class_id, id, "Component", owner, *fields)


def unity_scene(folder, *documents):
    return unity.add(Folder(folder), "main.unity", [unity.thing(90, unity.CUBE), *documents])


@pytest.mark.parametrize(
    ("class_id", "fields", "expected"),
    [
        (65, ["m_Size: {x: 2, y: 2, z: 2}", "m_Center: {x: 1, y: 1, z: 0}"], [-7, 0, -3, -5, 4, 3]),
        (135, ["m_Radius: 1"], [-8, -3, -3, -2, 3, 3]),
        (136, ["m_Radius: 0.5", "m_Height: 4", "m_Direction: 1"], [-6.5, -4, -1.5, -3.5, 4, 1.5]),
        (136, ["m_Radius: 0.5", "m_Height: 4", "m_Direction: 2"], [-6, -1, -6, -4, 1, 6]),
        (64, [f"m_Mesh: {unity.CUBE}"], [-5.5, -1, -1.5, -4.5, 1, 1.5]),
        (64, [f"m_Mesh: {unity.QUAD}", "m_Convex: 1"], [-5.5, -1, 0, -4.5, 1, 0]),
    ],
)
def test_unitys_colliders_are_scaled_as_unity_scales_them(tmp_path, class_id, fields, expected):
    scaled = unity.thing(10, x=5).replace("  m_Father", "  m_LocalScale: {x: 1, y: 2, z: 3}\n  m_Father")
    assert boxes(read(unity_scene(tmp_path, scaled, part(class_id, *fields)))) == {"n10": expected}


@pytest.mark.parametrize(
    ("documents", "is_solid"),
    [
        ([unity.thing(10), part(65, "m_IsTrigger: 1")], False),
        ([unity.thing(10), part(65, "m_Enabled: 0")], False),
        ([unity.thing(30, active=0), unity.thing(10, parent=30), part(65)], False),
        ([unity.thing(10, unity.CUBE), part(65), part(143, id=21)], False),
        ([unity.thing(30), unity.thing(10, parent=30), part(65), part(54, owner=30, id=21)], False),
        ([unity.thing(10), part(65), part(54, "m_IsKinematic: 1", id=21)], True),
    ],
)
def test_what_stops_nobody_in_unity(tmp_path, documents, is_solid):
    assert list(boxes(read(unity_scene(tmp_path, *documents)))) == ["n10" if is_solid else "n90"]


def test_a_prefabs_colliders_are_overridden_and_removed(tmp_path):
    unity.add(Folder(tmp_path), "wall.prefab", [unity.thing(10), part(65), part(135, id=21)])
    wide = unity.instance(1, "wall.prefab", (10, "m_Name", "wide"), (20, "m_Size.x", 8), (21, "m_Radius", 2))
    gone = unity.instance(2, "wall.prefab", (20, "m_IsTrigger", 1), removed=[21])
    assert boxes(read(unity_scene(tmp_path, wide, gone))) == {"wide": [-4, -2, -2, 4, 2, 2]}


def test_a_model_generates_colliders_in_unity(tmp_path):
    meta = "ModelImporter:\n  meshes:\n    addColliders: 1\n    globalScale: 2\n"
    unity.add(Folder(tmp_path), "ramp.obj", "g slope\nv 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n", meta)
    assert boxes(read(unity_scene(tmp_path, unity.instance(1, "ramp.obj")))) == {"slope": [0, 0, 0, 2, 2, 2]}


@pytest.mark.parametrize(
    "documents",
    [
        [unity.thing(10), part(154)],
        [unity.thing(10), part(218)],
        [unity.thing(10), part(64, f"m_Mesh: {unity.ref('gone.fbx', 4300000)}")],
        [unity.thing(10), part(65, "m_Size: {x: wide, y: 1, z: 1}")],
        [unity.thing(10, unity.ref("gone.fbx", 4300000))],
        [unity.instance(1, "gone.prefab", (10, "m_Name", "n10"))],
    ],
)
def test_what_unity_has_and_we_cannot_read(tmp_path, documents):
    path = unity_scene(tmp_path, *documents)
    assert refusal(path).subjects == ("n10",)
    assert list(boxes(read(path, ignore=["n10"]))) == ["n90"]


# Cocos


def cocos_scene(folder, *parts, **values):
    project = cocos.Project(folder)
    project.scene(cocos.node("drawn", cocos.renderer()), cocos.node("a", *parts, **values))
    return project.path("main.scene")


@pytest.mark.parametrize(
    ("shape", "values", "expected"),
    [
        ("Box", {"_size": {"x": 2}, "_center": {"y": 1}}, [-1, 1, -1.5, 1, 3, 1.5]),
        ("Sphere", {}, [-1.5, -1.5, -1.5, 1.5, 1.5, 1.5]),
        ("Capsule", {}, [-1.5, -2.5, -1.5, 1.5, 2.5, 1.5]),
        ("Cylinder", {"_direction": 2}, [-1, -1, -3, 1, 1, 3]),
        ("Cone", {"_direction": 0}, [-0.5, -1.5, -1.5, 0.5, 1.5, 1.5]),
        ("Mesh", {"_mesh": cocos.ref(cocos.BOX), "_convex": True, "_center": {"x": 1}}, [0.5, -1, -1.5, 1.5, 1, 1.5]),
        ("Simplex", {"_vertices": [{}, {"x": 1}, {"y": 1}, {"z": 1}]}, [0, 0, 0, 1, 2, 3]),
    ],
)
def test_the_colliders_of_cocos(tmp_path, shape, values, expected):
    path = cocos_scene(tmp_path, cocos.component(f"cc.{shape}Collider", **values), _lscale={"y": 2, "z": 3})
    assert boxes(read(path)) == {"a": expected}


@pytest.mark.parametrize(
    ("own", "others", "active", "is_solid"),
    [
        ({"_isTrigger": True}, [], True, False),
        ({"_enabled": False}, [], True, False),
        ({}, [], False, False),
        ({}, [cocos.component("cc.RigidBody")], True, False),
        ({}, [cocos.component("cc.CapsuleCharacterController")], True, False),
        ({}, [cocos.component("cc.RigidBody", _type=4)], True, True),
    ],
)
def test_what_stops_nobody_in_cocos(tmp_path, own, others, active, is_solid):
    path = cocos_scene(tmp_path, cocos.component("cc.BoxCollider", **own), *others, _active=active)
    assert list(boxes(read(path))) == ["a" if is_solid else "drawn"]


def test_a_terrain_of_cocos(tmp_path):
    def scene(content):
        terrain = cocos.ref(cocos.Project(tmp_path).asset("hill.terrain", content, "terrain"))
        return cocos_scene(tmp_path, cocos.component("cc.TerrainCollider", _terrain=terrain))

    heights = np.full((33, 65), 32768, "<u2")
    heights[0, 64] += 256
    data = struct.pack("<IdiihhI", 0x01010008, 0.5, 2, 1, 0, 0, heights.size) + heights.tobytes()
    corners = read(scene(data)).solids.triangles.reshape(-1, 3)
    assert (corners.max(axis=0).tolist(), corners[corners[:, 1].argmax()].tolist()) == ([32, 2, 16], [32, 2, 0])
    assert "lacks the heights" in refusal(scene(data[:99])).message


# MIR and layouts


def test_a_mover_or_a_trigger_of_mir_is_no_wall(tmp_path):
    text = """mir 1
node floor : shape.box { attrs: { size=[20, 1, 2], position=[0, -1, 0] } }
node hero : shape.box { attrs: { position=[3, 0, 0] } }
node coin : shape.box { attrs: { position=[0, 3, 0] } }
node b_hero : logic.body { attrs: { node=hero, kind=mover } }
node b_coin : logic.body { attrs: { node=[coin], kind=trigger } }
"""
    scenery = read(write(tmp_path, {"level.mir": text}) / "level.mir")
    assert (list(boxes(scenery)), places(scenery, "hero")) == (["floor"], {"hero": [3, 0, 0]})


def test_each_placed_file_has_its_own_geometry(tmp_path):
    godot(tmp_path, DRAWN, body("Wall"))
    obj(tmp_path, [("o Floor", FLOOR)])
    text = 'mir 1\nnode a : mesh.static { attrs: { asset="main.tscn" } }\n'
    text += 'node b : mesh.static { attrs: { asset="level.obj", position=[0, 5, 0] } }\n'
    (tmp_path / "part.tscn").write_text('[gd_scene format=3]\n[node name="Part" type="Node3D"]\n')
    scenery = read(write(tmp_path, {"level.mir": text}) / "level.mir")
    assert boxes(scenery) == {"Wall": [-0.5, -0.5, -0.5, 0.5, 0.5, 0.5], "Floor": [-9, 4, -3, 9, 5, 3]}


def test_a_layout_has_floors_walls_stairs_and_boxes(tmp_path):
    text = """kind: layout
rooms:
  hall: {floor: [[0, 0], [8, 0], [8, 6], [0, 6]], height: 2.5}
  loft: {floor: [[0, 0], [8, 0], [8, 6], [0, 6]], height: 2, position: [0, 2.8, 0]}
stairs:
  main: {from: {room: hall, at: [2, 1]}, to: {room: loft, at: [6, 1]}, width: 1}
placements:
  crate: {parent: loft, size: [2, 1, 2], position: [4, 0, 4]}
"""
    path = write(tmp_path, {"house.yaml": text}) / "house.yaml"
    assert boxes(read(path)) == {
        "crate": [3, 2.8, 3, 5, 3.8, 5],
        "hall_floor": [0, 0, 0, 8, 0, 6],
        "hall_wall": [0, 0, 0, 8, 2.5, 6],
        "loft_floor": [0, 2.8, 0, 8, 2.8, 6],
        "loft_wall": [0, 2.8, 0, 8, 4.8, 6],
        "main": [2, 0, 0.5, 6, 2.8, 1.5],
    }
    path.write_text(text + "  lost: {parent: hall, asset: gone.glb}\n")
    assert refusal(path).message == "`lost` places gone.glb, which is missing or cannot be read"


def test_a_scene_whose_floor_lacks_a_collider_gets_a_hint(tmp_path):
    scenery = read(godot(tmp_path, DRAWN + "scale = Vector3(20, 1, 20)\n", body("Crate")))
    assert scenery.hint(agent()).startswith("Only the colliders of main.tscn are solid")


def test_a_glob_means_the_things_in_a_group_that_it_also_matches_but_not_their_parts(tmp_path):
    nodes = ["node floor : shape.box { attrs: { size=[9, 1, 9] } }", "node coins : group {}"]
    for name, x in (("coin1", 1), ("coin2", 4)):
        nodes.append(f"node {name} : group {{ attrs: {{ parent=coins, position=[{x}, 1, 0] }} }}")
        nodes += [f"node {name}_{part} : shape.box {{ attrs: {{ parent={name} }} }}" for part in ("rim", "face")]
    scenery = read(write(tmp_path, {"a.mir": "\n".join(nodes)}) / "a.mir")
    assert {each.name: each.at for each in scenery.points(Glob("coin*"))} == {"coin1": (1, 1, 0), "coin2": (4, 1, 0)}
    assert [each.name for each in scenery.points(Glob("coins"))] == ["coins"]
