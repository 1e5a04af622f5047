"""Where a scene's triangles and colliders are."""

import base64
import struct
import subprocess
import sys

import numpy as np
import pytest

from magicengine.assets.colliders import mesh_of
from magicengine.assets.godot.meshes import placed
from magicengine.assets.godot.primitive_meshes import SHAPES
from magicengine.assets.model import Repeated
from magicengine.assets.notes import Notes
from magicengine.report.diagnostic import InputError
from support import fbx
from support.models import TRIANGLE, Model, png

ROOT = '[node name="Root" type="Node3D"]\n'
PLACES = '[ext_resource type="PackedScene" path="res://{}" id="1"]\n[node name="R" instance=ExtResource("1")]\n'


def drawing(kind, properties=""):
    return f"""[sub_resource type="{kind}" id="m"]\n{properties}
        [node name="M" type="MeshInstance3D"]
        mesh = SubResource("m")\n"""


def volume(triangles):
    """Positive if the faces look outward."""
    return np.linalg.det(triangles).sum() / 6


def box_of(points):
    points = np.reshape(points, (-1, 3))
    return np.array([points.min(axis=0), points.max(axis=0)])


def near(values, by=1e-4):
    return pytest.approx(np.array(values, float), abs=by)


def solid(collider):
    if isinstance(collider, Repeated):
        submeshes = [placed(each, collider.copies) for each in mesh_of(collider.collider).submeshes]
    else:
        submeshes = mesh_of(collider).submeshes
    parts = [submesh.load(Notes(""), True) for submesh in submeshes]
    return np.concatenate([part.positions[part.indices.reshape(-1, 3)] for part in parts])


@pytest.mark.parametrize("kind", sorted(SHAPES.keys() - {"PointMesh"}))
def test_a_built_in_mesh_has_the_triangles_and_the_box_that_it_is_measured_with(game, kind):
    asset, triangles = game.measure(drawing(kind)), game.shape(drawing(kind))
    assert (len(triangles), box_of(triangles)) == (asset.tri, near(asset.bounds, 2e-3))


@pytest.mark.parametrize(
    ("kind", "properties", "expected", "vertices"),
    [
        ("BoxMesh", "size = Vector3(1, 2, 3)\nsubdivide_depth = 1", 6, 32),
        ("BoxMesh", "flip_faces = true", -1, 24),
        ("PrismMesh", "left_to_right = 0.2\nsubdivide_height = 1", 0.5, 26),
        ("SphereMesh", "", np.pi / 6, 2210),
        ("SphereMesh", "is_hemisphere = true\nheight = 0.5", np.pi / 12, 2210),
        ("CapsuleMesh", "", np.pi / 6 + np.pi / 4, 1950),
        ("CylinderMesh", "", np.pi / 2, 522),
        ("CylinderMesh", "top_radius = 0.0", np.pi / 6, 456),
        ("TorusMesh", "", 2 * np.pi**2 * 0.75 / 16, 2145),
    ],
)
def test_built_in_solids_are_closed_and_their_normals_agree(game, kind, properties, expected, vertices):
    geometry = game.primitive(drawing(kind, properties)).geometry
    faces = geometry.indices.reshape(-1, 3)
    a, b, c = geometry.positions[faces].transpose(1, 0, 2)
    assert volume(geometry.positions[faces] + 1) == pytest.approx(expected, rel=0.01)
    assert (np.cross(b - a, c - a) * geometry.normals[faces].mean(axis=1)).sum(axis=1).min() > -1e-7
    assert len(geometry.positions) == vertices


@pytest.mark.parametrize(
    ("kind", "position", "normal", "uv"),
    [
        ("BoxMesh", (-0.5, 0.5, 0.5), (0, 0, 1), (0, 0)),
        ("BoxMesh", (0.5, 0.5, 0.5), (0, 1, 0), (1 / 3, 0.5)),
        ("BoxMesh", (0.5, -0.5, -0.5), (0, -1, 0), (1, 1)),
        ("PlaneMesh", (1, 0, -1), (0, 1, 0), (1, 0)),
        ("QuadMesh", (-0.5, -0.5, 0), (0, 0, 1), (0, 1)),
        ("CylinderMesh", (0.5, -1, 0), (1, 0, 0), (0.25, 0.5)),
        ("CylinderMesh", (0, -1, -0.5), (0, -1, 0), (0.75, 1)),
        ("TorusMesh", (-0.75, 0.25, 0), (0, 1, 0), (0.25, 0.25)),
    ],
)
def test_textures_lie_on_built_in_meshes_as_in_godot(game, kind, position, normal, uv):
    geometry = game.primitive(drawing(kind)).geometry
    (row,) = np.flatnonzero(
        np.abs(np.hstack([geometry.positions, geometry.normals]) - [*position, *normal]).max(axis=1) < 1e-5
    )
    assert geometry.uvs[0][row] == near(uv)


CORNERS = [(0, 0, 0), (2, 0, 0), (0, 0, 4)]  # Clockwise, from above.
UVS = [(0, 0), (1, 0), (0, -2)]
UP, TANGENT = struct.pack("<2H", 32767, 65535), bytes(4)  # On an octahedron.
POSITIONS = [struct.pack("<3f", *corner) for corner in CORNERS]
FLOAT_UVS = b"".join(struct.pack("<2f", *uv) for uv in UVS)
SURFACES = {
    "4.0": (4119, b"".join(position + UP + TANGENT for position in POSITIONS), FLOAT_UVS),
    "4.2": (34359742487, b"".join(POSITIONS) + 3 * (UP + TANGENT), FLOAT_UVS),
    # A quarter turn about X, and coordinates as fractions of `aabb` and `uv_scale`.
    "compressed": (
        34896613399,
        struct.pack("<12H", 0, 0, 0, 49151, 65535, 0, 0, 49151, 0, 0, 65535, 49151)
        + 3 * struct.pack("<2H", 65535, 32767),
        struct.pack("<6H", 32767, 32767, 65535, 32767, 32767, 0),
    ),
    "custom channel": (
        34359742487 | 1 << 6 | 6 << 13,
        b"".join(POSITIONS) + 3 * (UP + TANGENT),
        b"".join(struct.pack("<2f12x", *uv) for uv in UVS),
    ),
}


def array_mesh(format, vertices, attributes, indices=b"\0\0\1\0\2\0"):
    surface = f""""aabb": AABB(0, 0, 0, 2, 0, 4), "format": {format}, "primitive": 3, "uv_scale": Vector4(2, 4, 0, 0),
        "vertex_count": 3, "vertex_data": PackedByteArray("{base64.b64encode(vertices).decode()}"),
        "attribute_data": PackedByteArray{tuple(attributes)},
        "index_count": 3, "index_data": PackedByteArray{tuple(indices)}"""
    return drawing("ArrayMesh", f"_surfaces = [{{{surface}}}]")


@pytest.mark.parametrize("layout", SURFACES)
def test_an_array_mesh_is_read_in_each_layout(game, layout):
    geometry = game.primitive(array_mesh(*SURFACES[layout])).geometry
    assert geometry.positions[geometry.indices] == near(CORNERS[::-1])
    assert (geometry.normals, geometry.uvs[0]) == (near(3 * [(0, 1, 0)]), near(UVS))


def test_a_skinned_array_mesh_stands_as_it_was_bound(game):
    body = '[sub_resource type="Skin" id="s"]\n' + array_mesh(*SURFACES["4.2"]) + 'skin = SubResource("s")'
    assert game.measure(body).skinned_nodes == 1
    assert (game.shape(body)[0], game.primitive(body).geometry.positions) == (near(CORNERS[::-1]), near(CORNERS))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({1: b"short"}, "`vertex_data` should be 60 bytes"),
        ({3: b"\0\0\1\0\3\0"}, "below its 3 vertices"),
        ({0: 1 << 36 | 1}, "newer"),
    ],
)
def test_a_damaged_surface_is_told_in_its_own_file(game, change, cause):
    game.write({"part.tscn": game.scene(array_mesh(*(dict(enumerate(SURFACES["4.2"])) | change).values()))})
    with pytest.raises(InputError) as caught:
        game.shape(PLACES.format("part.tscn"))
    (found,) = caught.value.diagnostics
    assert (found.file, found.line, cause in found.message) == ("part.tscn", 3, True)


def test_a_multimesh_has_a_copy_for_each_visible_instance(game):
    buffer = ", ".join(f"1, 0, 0, {x}, 0, 2, 0, 0, 0, 0, 1, 0" for x in (3, 9, 50))
    triangles = game.shape(f"""[sub_resource type="BoxMesh" id="box"]
        [sub_resource type="MultiMesh" id="many"]
        transform_format = 1
        instance_count = 3
        visible_instance_count = 2
        mesh = SubResource("box")
        buffer = PackedFloat32Array({buffer})
        [node name="M" type="MultiMeshInstance3D"]
        multimesh = SubResource("many")""")
    assert (volume(triangles), box_of(triangles)) == (pytest.approx(4), near([(2.5, -1, -0.5), (9.5, 1, 0.5)]))


def grid_map(turn):
    return f"""[sub_resource type="BoxMesh" id="box"]
        [sub_resource type="BoxShape3D" id="shape"]
        [sub_resource type="MeshLibrary" id="tiles"]
        item/0/mesh = SubResource("box")
        item/0/mesh_transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 2, 3)
        item/0/shapes = [SubResource("shape"), Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 2, 3)]
        [node name="G" type="GridMap"]
        mesh_library = SubResource("tiles")
        cell_size = Vector3(10, 10, 10)
        cell_center_y = false
        data = {{"cells": PackedInt32Array(65535, 2, {turn << 16})}}"""


@pytest.mark.parametrize(
    ("turn", "offset"),
    [
        (0, (1, 2, 3)),
        (1, (-2, 1, 3)),
        (5, (3, 1, 2)),
        (10, (-1, 2, -3)),
        (13, (-3, 1, -2)),
        (16, (3, 2, -1)),
        (22, (-3, 2, 1)),
    ],
)
def test_a_grid_maps_cells_are_turned(game, turn, offset):
    centre = np.add((-5, 0, 25), offset)
    assert box_of(game.shape(grid_map(turn))) == near([centre - 0.5, centre + 0.5])
    assert box_of(solid(*game.model(grid_map(turn)).root.colliders)) == near([centre - 0.5, centre + 0.5])


def test_a_sprite_shows_its_frame(game):
    game.write({"a.png": png(200, 100)})
    primitive = game.primitive("""[ext_resource type="Texture2D" path="res://a.png" id="a"]
        [node name="A" type="Sprite3D"]
        texture = ExtResource("a")
        centered = false
        flip_v = true
        hframes = 2
        frame = 1""")
    assert primitive.geometry.positions[:, :2] == near([(0, 1), (1, 1), (0, 0), (1, 0)])
    assert primitive.geometry.uvs[0] == near([(0.5, 1), (1, 1), (0.5, 0), (1, 0)])
    assert (primitive.material.unlit, primitive.material.alpha, primitive.material.double_sided) == (
        True,
        "blend",
        True,
    )


def body_with(kind, properties, holder="StaticBody3D", more=""):
    return f"""[sub_resource type="{kind}Shape3D" id="s"]\n{properties}
        [node name="Body" type="{holder}"]
        [node name="Shape" type="CollisionShape3D" parent="."]
        shape = SubResource("s")\n{more}"""


CUBE_AND_MORE = ", ".join(f"{x}, {y}, {z}" for x in (0, 1, 2) for y in (0, 1, 2) for z in (0, 1, 2))


@pytest.mark.parametrize(
    ("kind", "properties", "expected"),
    [
        ("Box", "size = Vector3(1, 2, 3)", 6),
        ("Sphere", "radius = 1.0", 4 * np.pi / 3),
        ("Cylinder", "radius = 1.0", 2 * np.pi),
        ("Capsule", "", np.pi / 6 + np.pi / 4),
        ("ConvexPolygon", f"points = PackedVector3Array({CUBE_AND_MORE})", 8),
        ("ConcavePolygon", "data = PackedVector3Array(0, 3, 0, 2, 3, 0, 0, 3, 1)", 1),
        ("HeightMap", "map_width = 3\nmap_data = PackedFloat32Array(3, 3, 3, 3, 3, 3)", 2),
    ],
)
def test_collision_shapes_are_colliders(game, kind, properties, expected):
    (node,) = game.model(body_with(kind, properties)).root.children
    assert volume(solid(*node.colliders)) == pytest.approx(expected, rel=0.03)


def test_a_collision_polygon_is_extruded(game):
    polygon = "polygon = PackedVector2Array(0, 0, 0, 2, 1, 2, 1, 1, 2, 1, 2, 0)"
    root = game.model(f'[node name="P" type="CollisionPolygon3D"]\ndepth = 2.0\n{polygon}').root
    assert volume(solid(*root.colliders)) == pytest.approx(6)


@pytest.mark.parametrize(("holder", "more"), [("Area3D", ""), ("Node3D", ""), ("StaticBody3D", "disabled = true")])
def test_a_shape_that_stops_nothing_is_no_collider(game, holder, more):
    assert not game.model(body_with("Box", "", holder, more)).root.children[0].colliders


def test_a_models_nodes_are_scaled_moved_and_hidden_in_its_shape(game):
    built = Model()
    built.root(name="Kept", mesh=built.mesh(TRIANGLE), translation=[1, 0, 0])
    built.root(name="Hidden", mesh=built.mesh(TRIANGLE))
    built.root(name="Wall-colonly", mesh=built.mesh(TRIANGLE))
    game.write({"m.glb": built.glb(), "m.glb.import": '[remap]\nimporter="scene"\n[params]\nnodes/root_scale=2.0'})
    body = PLACES.format("m.glb") + '[node name="Hidden" parent="."]\nvisible = false'
    (own,) = game.library().triangles(game.root / "m.glb")[:1]
    assert game.shape(body) == near([2 * own])
    assert [len(solid(*node.colliders)) for node in game.model(body).root.children if node.colliders] == [1]


def test_a_skinned_model_has_the_shape_that_it_has_alone(game):
    built = Model()
    built.root(name="Rig", children=[1, 2], translation=[5, 0, 0], rotation=[0, 0.6, 0, 0.8], scale=[2, 2, 2])
    mesh = built.mesh(TRIANGLE)
    built.json["meshes"][mesh]["primitives"][0]["attributes"] |= {
        "JOINTS_0": built.accessor(3 * [(0, 0, 0, 0)], "B"),
        "WEIGHTS_0": built.accessor(3 * [(1, 0, 0, 0)]),
    }
    built.add("nodes", name="Body", mesh=mesh, skin=built.add("skins", joints=[2]), translation=[9, 9, 9])
    built.add("nodes", name="Hips", translation=[0, 1, 0])
    game.write({"m.glb": built.glb()})
    alone = game.library().triangles(game.root / "m.glb")
    assert game.shape(PLACES.format("m.glb")) == near(alone)


def test_overrides_apply_inside_an_fbx_file(game):
    game.write(
        {"m.fbx": fbx.fbx([fbx.node(3, label="Door."), fbx.node(4, label="Gate")], [(1, 3), (3, 2), (1, 4), (4, 0)])}
    )
    body = f"""[sub_resource type="BoxMesh" id="box"]\n{PLACES.format("m.fbx")}
        [node name="Door_3" parent="x2"]
        mesh = SubResource("box")
        position = Vector3(0, 0, 5)
        [node name="Gate4" parent="."]
        visible = false"""
    asset = game.measure(body)
    assert (asset.tri, [found.code for found in asset.warnings], asset.at_least) == (16, ["asset/hidden-node"], ())
    assert box_of(game.shape(body)) == near([(-0.5, -0.5, 0), (2, 1, 5.5)])
    assert "tri" in game.measure(body.replace('parent="x2"', 'parent="RootNode"')).at_least


MOVED = '[node name="x2" parent="."]\ntransform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 10, 0, 0)'
PIVOT = {"RotationPivot": (0, 300, 0), "ScalingPivot": (0, 300, 0)}


@pytest.mark.parametrize(
    ("values", "mesh", "child"),
    [
        ({"GeometricTranslation": (0, 0, 500)}, [(10, 0, 5), (12, 1, 5)], (10, 0, -1)),
        ({"GeometricRotation": (0, 0, 90), "R": (0, 0, -90)}, [(9, 0, 0), (10, 2, 0)], (10, 0, -1)),
        ({"GeometricScaling": (2, 3, 0)}, [(10, 0, 0), (14, 3, 0)], (10, 0, -1)),
        (PIVOT | {"GeometricTranslation": (0, 0, 500)}, [(10, -3, 5), (12, -2, 5)], (10, -3, -1)),
        (PIVOT | {"ScalingPivot": (0, 0, 0)}, [(10, 0, 0), (12, 1, 0)], (10, 0, -1)),
    ],
)
def test_a_scene_moves_an_fbx_node_by_its_pivot(game, values, mesh, child):
    objects = [fbx.quads(), fbx.placed(2, T=(700, 0, 0), **values), fbx.quads(3), fbx.placed(4, T=(0, 0, -100))]
    game.write({"m.fbx": fbx.fbx(links=[(3, 4), (4, 2)], base=objects)})
    assert game.shape(PLACES.format("m.fbx")) == near(game.library().triangles(game.root / "m.fbx"))
    body = PLACES.format("m.fbx") + MOVED
    triangles = game.shape(body)
    is_child = triangles[:, 0, 2] < -0.5
    assert (box_of(triangles[~is_child]), box_of(triangles[is_child])[0]) == (near(mesh), near(child))
    assert game.measure(body).bounds == near(box_of(triangles))


def test_only_an_fbx_file_with_clips_is_said_to_lose_them(game):
    game.write({"m.fbx": fbx.fbx()})
    assert game.decoded(PLACES.format("m.fbx")).warnings == ()
    game.write({"m.fbx": fbx.fbx(*fbx.stack(50, (0, 1), ({}, (2, "Lcl Translation", "X", [(0, 0), (1, 4)]))))})
    assert ["the clips of a model" in found.message for found in game.decoded(PLACES.format("m.fbx")).warnings] == [
        True
    ]


def test_a_turned_fbx_pivot_does_not_widen_the_extent(game):
    turned = fbx.placed(2, R=(0, 0, 45), GeometricRotation=(0, 0, -45))
    game.write({"m.fbx": fbx.fbx(base=[fbx.quads(), turned]), "m.fbx.import": "[params]\nnodes/root_scale=2\n"})
    assert game.measure(PLACES.format("m.fbx")).bounds == near([(0, 0, 0), (4, 2, 0)])


@pytest.mark.parametrize(
    "body",
    [
        PLACES,
        '[ext_resource type="Mesh" path="res://{}" id="1"]\n'
        '[node name="M" type="MeshInstance3D"]\nmesh = ExtResource("1")',
    ],
)
def test_a_scene_with_an_fbx_files_nurbs_has_no_shape(game, body):
    game.write({"m.fbx": fbx.fbx([fbx.thing("Geometry", 7, "NurbsSurface"), fbx.node(8)], [(7, 8), (8, 0)])})
    with pytest.raises(InputError) as caught:
        game.shape(body.format("m.fbx"))
    assert [found.code for found in caught.value.diagnostics] == ["asset/no-shape"]


def test_overrides_apply_inside_an_obj_file(game):
    game.write({"m.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\no Door\nf 1 2 3\no Wall\nf 1 2 3\nf 3 2 1\n"})
    asset = game.measure(PLACES.format("m.obj") + '[node name="Wall" parent="."]\nvisible = false')
    assert (asset.tri, [found.code for found in asset.warnings]) == (1, ["asset/hidden-node"])


@pytest.mark.parametrize(
    "part",
    [
        '[node name="C" type="CSGPolygon3D" parent="."]\nmode = 2',
        '[node name="B" parent="." instance=ExtResource("b")]',
    ],
)
def test_a_scene_with_a_part_that_is_not_read_has_no_shape(game, part):
    game.write({"b.scn": b"data"})
    link = '[ext_resource type="PackedScene" path="res://b.scn" id="b"]\n' if "Ext" in part else ""
    with pytest.raises(InputError) as caught:
        game.shape(link + drawing("BoxMesh") + part)
    assert [found.code for found in caught.value.diagnostics] == ["asset/no-shape"]


def test_a_file_that_is_not_read_and_not_drawn_leaves_the_shape_known(game):
    game.write({"dust.res": b"data"})
    link = '[ext_resource type="ArrayMesh" path="res://dust.res" id="d"]\n'
    dust = '[node name="Dust" type="MeshInstance3D" parent="."]\nmesh = ExtResource("d")\n'
    assert len(game.shape(link + drawing("BoxMesh") + dust + "visible = false")) == 12
    with pytest.raises(InputError):
        game.shape(link + drawing("BoxMesh") + dust)


@pytest.mark.parametrize("ask", ["shape", "decoded"])
def test_what_is_too_large_to_write_out_is_refused(game, ask):
    game.write({"s0.tscn": game.scene(drawing("BoxMesh"))})
    for level in range(12):
        tens = "".join(f'[node name="N{n}" parent="." instance=ExtResource("1")]\n' for n in range(9))
        game.write({f"s{level + 1}.tscn": game.scene(PLACES.format(f"s{level}.tscn") + tens)})
    many = """[sub_resource type="BoxMesh" id="box"]
        [sub_resource type="MultiMesh" id="many"]
        transform_format = 1
        instance_count = 2000000000
        mesh = SubResource("box")
        [node name="M" type="MultiMeshInstance3D"]
        multimesh = SubResource("many")"""
    for body in (PLACES.format("s12.tscn"), many, drawing("SphereMesh", "rings = 2000000000")):
        with pytest.raises(InputError) as caught:
            getattr(game, ask)(body)
        assert [found.code for found in caught.value.diagnostics] == ["asset/too-large"]


def test_measuring_imports_no_numpy(game):
    game.write({"main.tscn": game.scene(grid_map(1))})
    code = """import sys, pathlib
from magicengine.assets.library import Library
from magicengine.project.source import DiskSource
here = pathlib.Path.cwd()
print(Library(DiskSource(here)).measure(here / "main.tscn").tri, "numpy" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=game.root, text=True).split() == ["12", "False"]
