"""CSG shapes, alone and together."""

import numpy as np
import pytest

from magicengine.report.diagnostic import InputError

LOOK = '[sub_resource type="StandardMaterial3D" id="m"]\n'
WALL = '[node name="Wall" type="CSGBox3D"]\n'
RING = "polygon = PackedVector2Array(1, 0, 2, 0, 2, 1, 1, 1)"


def box(name, x, more="", parent="."):
    return f'[node name="{name}" type="CSGBox3D" parent="{parent}"]\nposition = Vector3({x}, 0, 0)\n{more}\n'


def volume(faces):
    return np.linalg.det(faces).sum() / 6


@pytest.mark.parametrize(
    ("kind", "values", "tri", "inside"),
    [
        ("Box", "size = Vector3(1, 2, 3)", 12, 6),
        ("Sphere", "", 120, None),
        ("Sphere", "rings = 2\nradial_segments = 4\nradius = 1", 8, 4 / 3),
        ("Cylinder", "", 32, 2**0.5),
        ("Cylinder", "sides = 3\ncone = true\nradius = 1", 6, 3**0.5 / 2),
        ("Torus", "", 96, None),
        ("Polygon", "depth = 3", 12, 3),
        ("Polygon", f"mode = 1\nspin_sides = 4\n{RING}", 32, 6),
        ("Polygon", f"mode = 1\nspin_sides = 3\nspin_degrees = 270\n{RING}", 28, 4.5),
    ],
)
def test_a_lone_shape_is_exact(game, kind, values, tri, inside):
    body = f'[node name="R" type="CSG{kind}3D"]\n{values}'
    asset, faces = game.measure(body), game.shape(body)
    assert (asset.tri, asset.draw, asset.warnings, len(faces)) == (tri, 1, (), tri)
    assert volume(faces) == pytest.approx(inside) if inside else volume(faces) > 0
    assert (faces >= np.array(asset.bounds[0]) - 1e-9).all()
    assert (faces <= np.array(asset.bounds[1]) + 1e-9).all()


def test_shapes_that_are_apart_are_exact_and_share_a_draw_for_each_material(game):
    painted = 'material = SubResource("m")'
    body = LOOK + WALL + box("A", 2) + box("B", 2, painted, "A") + box("C", 0, "visible = false")
    body += box("Misses", 9, "operation = 2")
    asset = game.measure(body)
    assert (asset.tri, asset.draw, asset.materials, asset.at_least) == (36, 2, 1, ())
    assert (asset.bounds[1][0], volume(game.shape(body))) == (4.5, pytest.approx(3))
    assert sum(len(part.primitives) for part in game.decoded(body).parts) == 2


@pytest.mark.parametrize("operation", [0, 1, 2])
def test_shapes_that_meet_count_whole_with_a_warning(game, operation):
    asset = game.measure(WALL + box("Door", 0.5, f"operation = {operation}"))
    assert (asset.tri, asset.draw, game.warnings(asset)) == (24, 1, [("uncounted", "main.tscn", 2)])
    assert asset.at_least == ()  # Two boxes that make one longer box may keep only 12 triangles.
    assert ("estimates" in asset.warnings[0].message, asset.warnings[0].data) == (True, {"about": "CSG"})


def test_a_wall_with_a_hole_has_no_known_shape(game):
    with pytest.raises(InputError, match="shape is not known"):
        game.shape(WALL + box("Door", 0.5, "operation = 2"))


def test_an_instance_is_combined_again_when_it_changes(game):
    game.write({"wall.tscn": game.scene(WALL + box("A", 2))})
    asset = game.measure("""[ext_resource type="PackedScene" path="res://wall.tscn" id="1"]
        [node name="R" type="CSGCombiner3D"]
        [node name="One" parent="." instance=ExtResource("1")]
        [node name="Two" parent="." instance=ExtResource("1")]
        position = Vector3(0, 5, 0)
        [node name="A" parent="Two"]
        visible = false""")
    assert (asset.tri, asset.draw, asset.at_least) == (36, 1, ())


def test_a_polygon_is_extruded_along_its_path(game):
    asset = game.measure("""[sub_resource type="Curve3D" id="c"]
        _data = {"points": PackedVector3Array(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9.5)}
        [node name="R" type="Node3D"]
        [node name="Road" type="CSGPolygon3D" parent="."]
        mode = 2
        path_node = NodePath("../Way")
        [node name="Way" type="Path3D" parent="."]
        curve = SubResource("c")""")
    assert (asset.tri, "extent" in asset.at_least) == (10 * 8 + 4, True)


def test_only_the_root_collides(game):
    root = game.model(WALL + "use_collision = true\n" + box("A", 2, "use_collision = true")).root
    assert ([each.tri for each in root.colliders], root.children[0].colliders) == ([24], ())
    assert not game.model(WALL).root.colliders


def test_a_dense_sphere_counts_in_full(game):
    assert game.measure('[node name="R" type="CSGSphere3D"]\nradial_segments = 600\nrings = 501').tri == 600_000
