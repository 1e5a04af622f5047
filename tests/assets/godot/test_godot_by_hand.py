"""What people and tools write but the editor does not, what scripts make, and the heaviest mesh."""

import pytest

from magicengine.assets.cache import Cache
from magicengine.assets.library import Library
from magicengine.project.source import DiskSource
from magicengine.project.stamps import Stamps
from support.models import model, png

ROOT = '[node name="R" type="Node3D"]\n'
BOX = '[sub_resource type="BoxMesh" id="box"]\nsize = Vector3(2, 4, 6)\n'


def link(kind, path):
    return f'[ext_resource type="{kind}" path="res://{path}" id="1"]\n'


def showing(mesh, name="M"):
    return f'[node name="{name}" type="MeshInstance3D" parent="."]\nmesh = {mesh}\n'


def placing(copies):
    return "".join(f'[node name="N{n}" parent="." instance=ExtResource("1")]\n' for n in range(copies))


def heaviest(asset):
    return asset.heaviest_name, asset.heaviest_tri, asset.heaviest_copies


def test_a_model_named_as_a_mesh_is_drawn(game):
    game.write({"m.glb": model(5).glb()})
    asset = game.measure(link("ArrayMesh", "m.glb") + ROOT + showing('ExtResource("1")'))
    assert (asset.tri, asset.draw) == (5, 1)
    assert asset.bounds == game.library().measure(game.root / "m.glb").bounds


@pytest.mark.parametrize(
    ("properties", "corner"),
    [
        ("position = Vector3(10, 0, 0)", (11, 2, 3)),
        ("scale = Vector3(3, 1, 2)", (3, 2, 6)),
        ("rotation = Vector3(0, 1.57079633, 0)", (3, 2, 1)),
        ("rotation_degrees = Vector3(90, 90, 0)", (2, 3, 1)),
        ("quaternion = Quaternion(0, 0, 0.70710678, 0.70710678)", (2, 1, 3)),
        ("transform = Transform3D(0, -2, 0, 2, 0, 0, 0, 0, 2, 5, 0, 0)\nscale = Vector3(1, 1, 1)", (7, 1, 3)),
    ],
)
def test_the_parts_of_a_transform_may_be_written_apart(game, properties, corner):
    asset = game.measure(BOX + ROOT + showing('SubResource("box")') + properties)
    assert asset.bounds[1] == pytest.approx(corner)


def test_import_settings_need_not_name_their_importer(game):
    game.write({"a.png": png(16, 16), "a.png.import": "[params]\nprocess/size_limit=4\n"})
    assert game.tex(game.measure(link("Texture2D", "a.png") + ROOT)) == 4 * 4 * 4


@pytest.mark.parametrize(
    ("line", "warns"),
    [
        ("add_child.call_deferred(copy)", True),
        ('call_deferred("add_child", copy)', True),
        ("mesh = SphereMesh.new()", True),
        ("var tool = new SurfaceTool();", True),
        ("multimesh.instance_count = 500", True),
        ("set_cell_item(at, 1)", True),
        ("if multimesh.instance_count == 0: reload()", False),
        ("pass # add_child(copy)", False),
    ],
)
def test_a_script_that_makes_things_is_named(game, line, warns):
    game.write({"a.gd": f"func _ready():\n\t{line}\n"})
    assert game.warnings(game.measure(link("Script", "a.gd") + ROOT)) == warns * [("uncounted", "main.tscn", 2)]


def test_an_autoload_that_spawns_is_named_for_the_main_scene(game):
    settings = '[application]\nrun/main_scene="res://main.tscn"\n[autoload]\nQuiet="*res://q.gd"\nPool="*res://p.gd"\n'
    game.write({"project.godot": settings, "q.gd": "pass", "p.gd": "add_child(x)"})
    assert game.warnings(game.measure(ROOT)) == [("uncounted", "project.godot", 5)]
    assert game.warnings(game.measure(ROOT, "other.tscn")) == []


def test_a_model_that_an_import_script_changes_is_named(game):
    game.write({"m.glb": model(2).glb(), "m.glb.import": '[params]\nimport_script/path="res://fix.gd"\n'})
    asset = game.measure(link("PackedScene", "m.glb") + ROOT + placing(1))
    assert (asset.tri, game.warnings(asset)) == (2, [("uncounted", "main.tscn", 2)])


def test_a_scene_is_cached_though_its_script_is_missing(game):
    game.write({"main.tscn": game.scene(link("Script", "a.gd") + ROOT)})
    cache = Cache(None, Stamps(game.root))
    Library(DiskSource(game.root), cache).measure(game.root / "main.tscn")
    assert str(game.root / "a.gd") in cache.get(game.root / "main.tscn").consulted


def test_the_heaviest_mesh_counts_its_copies_through_nested_scenes(game):
    game.write({"m.glb": model(5).glb(), "row.tscn": game.scene(link("PackedScene", "m.glb") + ROOT + placing(3))})
    rows = link("PackedScene", "row.tscn") + BOX + ROOT + showing('SubResource("box")') + placing(3)
    assert heaviest(game.measure(rows + "visible = false")) == ("m.glb#0", 5, 6)


def test_the_heaviest_mesh_of_a_multimesh_is_the_one_that_it_repeats(game):
    many = '[sub_resource type="MultiMesh" id="many"]\ninstance_count = 50\nmesh = SubResource("box")\n'
    asset = game.measure(f'{BOX}{many}[node name="R" type="MultiMeshInstance3D"]\nmultimesh = SubResource("many")')
    assert heaviest(asset) == ("main.tscn#box", 12, 50)


@pytest.mark.parametrize("name", ["a.gd", "a.ttf"])
def test_a_missing_script_or_font_is_known_by_its_suffix_too(game, name):
    assert game.warnings(game.measure(link("Resource", name) + ROOT)) == [("missing-script", "main.tscn", 2)]


def test_a_surface_that_states_no_count_is_refused(game):
    found = game.refusal(game.scene('[sub_resource type="ArrayMesh" id="1"]\n_surfaces = [{"primitive": 3}]\n' + ROOT))
    assert ("`vertex_count`" in found.message, found.line) == (True, 3)


@pytest.mark.parametrize(
    ("options", "tri", "colliders"),
    [
        ("", 5, [("Wall", 5)]),
        (', "physics/shape_type": 3, "primitive/rotation": Vector3(0, 90, 0)', 5, [("Wall", 12)]),
        (', "physics/body_type": 1', 5, [("Wall/Wall", 5)]),
        (', "physics/body_type": 2', 0, []),
    ],
)
def test_the_importer_generates_physics(game, options, tri, colliders):
    built = model(5)
    built.json["nodes"][0]["name"] = "Wall"
    settings = '[params]\n_subresources={"nodes": {"PATH:Wall": {"generate/physics": true' + options + "}}}\n"
    game.write({"m.glb": built.glb(), "m.glb.import": settings})
    body = '[ext_resource type="PackedScene" path="res://m.glb" id="1"]\n[node name="R" instance=ExtResource("1")]'
    nodes = [(child.name, child) for child in game.model(body).root.children]
    nodes += [(f"{path}/{child.name}", child) for path, node in nodes for child in node.children]
    assert [(path, each.tri) for path, node in nodes for each in node.colliders] == colliders
    assert game.measure(body).tri == tri
