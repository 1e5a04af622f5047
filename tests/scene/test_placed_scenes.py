"""Scenes and layouts are models too: they cost what they place, have a shape, and can be placed."""

import json
import subprocess
import sys
from collections import Counter

import pytest

from magicengine.assets.gltf import container
from magicengine.mir.model import Module
from magicengine.project.source import DiskSource
from magicengine.scene.library import SceneLibrary
from magicengine.scene.rules import DEEPEST
from support.models import TRIANGLE, Model, model, png
from support.scenes import box, mesh, node, painted
from support.sprites import sprite

FIGURES = ("tri", "draw", "tex", "mem", "materials", "meshes", "skinned_nodes", "static_nodes", "bones", "lights")
POOL = box("shot", "position=[50, 0, 0]") + node("pool", "logic.template", "node=shot, copies=5")


def layout(**placements):
    room = {"floor": [[-9, -9], [9, -9], [9, 9], [-9, 9]]}
    return json.dumps({"kind": "layout", "rooms": {"hall": room}, "placements": placements})


def skinned_glb():
    """One textured triangle, on a skeleton of two bones."""
    built = Model()
    attributes = {
        "POSITION": built.accessor(TRIANGLE),
        "TEXCOORD_0": built.accessor([(0, 0)] * 3),
        "JOINTS_0": built.accessor([(0, 1, 0, 0)] * 3, "H"),
        "WEIGHTS_0": built.accessor([(0.5, 0.5, 0, 0)] * 3),
    }
    body = built.add("meshes", primitives=[{"attributes": attributes, "material": built.material(png(8, 8))}])
    joints = [built.root(name=name, translation=[0, 2, 0]) for name in ("hip", "head")]
    built.root(name="body", mesh=body, skin=built.add("skins", joints=joints), translation=[7, 0, 0])
    return built.glb()


def cost(studio, name):
    asset = studio.me("inspect", name).one("asset")
    return {figure: asset[figure] for figure in FIGURES}


def box_of(studio, name):
    points = SceneLibrary(DiskSource(studio.root)).triangles(studio.root / name).reshape(-1, 3)
    return points.min(axis=0).round(5).tolist(), points.max(axis=0).round(5).tolist()


@pytest.mark.parametrize("asset", ["knight.glb", "plain.glb", "parts.mir", "crate.mir"])
def test_a_file_costs_the_same_in_a_layout_and_in_a_scene(studio, asset):
    studio.write({"knight.glb": skinned_glb(), "plain.glb": model(3).glb(), "wood.png": png(16, 16)})
    studio.scene(painted("crate", "wood.png"), node("lamp", "light.point"), name="crate.mir")
    assert studio.me("convert", "knight.glb", "parts.mir").status == 0
    studio.write({"hall.yaml": layout(a={"asset": asset}, b={"asset": asset, "position": [3, 0, 0]})})
    studio.scene(mesh("a", asset), mesh("b", asset, "position=[3, 0, 0]"))
    one, two = cost(studio, asset), cost(studio, "room.mir")
    assert two == cost(studio, "hall.yaml")
    for figure in FIGURES:
        is_shared = figure in ("tex", "mem", "materials", "meshes")
        assert two[figure] == (one[figure] if is_shared else 2 * one[figure])


def test_a_converted_model_keeps_its_cost_and_its_shape(studio):
    studio.write({"knight.glb": skinned_glb()})
    studio.me("convert", "knight.glb", "parts.mir")
    assert cost(studio, "parts.mir") == cost(studio, "knight.glb")
    assert cost(studio, "parts.mir")["bones"] == 2
    assert box_of(studio, "parts.mir") == box_of(studio, "knight.glb")


def test_another_material_keeps_the_skeleton_and_drops_the_textures(studio):
    studio.write({"knight.glb": skinned_glb()})
    studio.scene(node("red", "material.pbr"), *(mesh(id, "knight.glb", "material=red") for id in "ab"))
    found = cost(studio, "room.mir")
    assert [found[figure] for figure in ("tri", "tex", "bones", "materials", "meshes")] == [2, 0, 4, 1, 1]
    assert box_of(studio, "room.mir") == box_of(studio, "knight.glb")


def test_units_scale_a_model_and_not_what_stands_in_it(studio):
    studio.scene(box("big", "size=[200, 200, 200]"), name="big.mir")
    studio.scene(mesh("a", "big.mir", "units=cm, position=[0, 1, 0]"), box("b", "parent=a, position=[0, 5, 0]"))
    assert box_of(studio, "room.mir") == ([-1, 1, -1], [1, 7, 1])


def test_a_template_has_a_cost_and_no_shape(studio):
    studio.scene(box("wall"), POOL, box("fin", "parent=shot"))
    assert cost(studio, "room.mir")["tri"] == 12 * (1 + 5 + 5)
    assert box_of(studio, "room.mir") == ([-0.5, 0, -0.5], [0.5, 1, 0.5])


def test_a_scene_collides_in_a_layout_and_is_kept_when_that_is_converted(studio):
    studio.scene(box("crate"), name="crate.mir")
    post = {"size": [1, 2, 1], "position": [0.75, 0, 0]}
    studio.write({"hall.yaml": layout(crate={"asset": "crate.mir"}, post=post)})
    (fault,) = studio.me("check", "hall.yaml").found("layout/collision")
    assert fault["data"]["depth"] == pytest.approx(0.25)
    assert studio.me("convert", "hall.yaml", "room.mir").faults == []
    assert 'asset="crate.mir"' in (studio.root / "room.mir").read_text()


@pytest.mark.parametrize("asset", ["inner.mir", "hall.yaml"])
def test_what_a_scene_places_is_built_with_its_materials_and_lights(studio, asset):
    studio.write({"wood.png": png(16, 16), "hall.yaml": layout(a={"asset": "inner.mir"})})
    lamp = node("lamp", "light.directional", "direction=[1, 0, 0], shadows=true")
    studio.scene(painted("crate", "wood.png"), lamp, name="inner.mir").scene(mesh("a", asset))
    direct, placed = (studio.build(path=path, output=path[:4]).one("build") for path in ("inner.mir", "room.mir"))
    for figure in ("tri", "draw", "tex"):
        assert placed["scenes"][0][figure] == direct["scenes"][0][figure] > 0
    scene = studio.resolved()
    (lamp,) = scene.lamps
    assert lamp.light.shadows
    assert [-value for value in scene.slots[lamp.slot].world[2::4]] == pytest.approx([1, 0, 0])


def test_what_is_not_static_is_left_behind_with_a_warning(studio):
    studio.scene(box("wall"), POOL, sprite("dot"), name="inner.mir").scene(mesh("a", "inner.mir"))
    (warning,) = studio.check().found("asset/ignored")
    assert warning["message"] == "`a` places inner.mir without its behaviour or sprites"
    assert studio.build().one("build")["scenes"][0]["tri"] == 12
    studio.scene(mesh("outer", "room.mir"), name="town.mir")
    assert studio.me("check", "town.mir").found("asset/ignored") == [warning]


@pytest.mark.parametrize("command", ["inspect", "check"])
@pytest.mark.parametrize(
    ("asset", "message"),
    [
        ("room.mir", "room.mir places itself"),
        ("shed.mir", "room.mir places shed.mir, which places room.mir"),
        ("yard.yaml", "room.mir places yard.yaml, which places room.mir"),
    ],
)
def test_a_circle_of_placements_names_its_files(studio, command, asset, message):
    studio.write({"yard.yaml": layout(a={"asset": "room.mir"})})
    studio.scene(mesh("a", asset)).scene(mesh("b", "room.mir"), name="shed.mir")
    said = studio.me(command, "room.mir")
    assert said.status == 2
    assert [(d["code"], d["file"], d["message"]) for d in said.diagnostics] == [
        ("scene/placement-cycle", "room.mir", message)
    ]


def test_a_long_chain_of_scenes_is_refused(studio):
    for depth in range(200):
        studio.scene(mesh("a", f"s{depth + 1}.mir"), name=f"s{depth}.mir")
    (fault,) = studio.me("check", "s0.mir").found("scene/too-large")
    assert f"s{DEEPEST}.mir is placed through {DEEPEST} other" in fault["message"]


def test_a_fault_in_a_placed_scene_says_where_it_is(studio):
    studio.scene(box("ok"), mesh("b", "gone.glb"), name="inner.mir").scene(mesh("a", "inner.mir"))
    (fault,) = studio.check().diagnostics
    assert fault["file"] == "room.mir"
    assert fault["message"].endswith("gone.glb does not exist (inner.mir:2)")


@pytest.mark.parametrize("command", [("check",), ("build", ".", "-o", "out"), ("inspect", "--tree", "room.mir")])
def test_no_model_is_parsed_twice(studio, monkeypatch, command):
    parsed, parse = Counter(), container._parse

    def counting(blob, *more, **options):
        parsed[blob.address] += 1
        return parse(blob, *more, **options)

    monkeypatch.setattr(container, "_parse", counting)
    contract = {"kind": "contract", "content": ["*.glb", "*.mir", "*.yaml"], "targets": ["tier0"], "each": {"tri": 99}}
    studio.write({"a.glb": model(3).glb(), "b.glb": skinned_glb(), "hall.yaml": layout(a={"asset": "a.glb"})})
    studio.write({"specs/c.json": json.dumps(contract), "specs/game.yaml": "kind: game\nentry: room.mir\n"})
    studio.scene(mesh("b", "b.glb"), name="inner.mir")
    studio.scene(mesh("a", "a.glb"), mesh("b", "b.glb"), mesh("c", "inner.mir"), mesh("d", "hall.yaml"))
    assert studio.me(*command).status == 0
    assert list(parsed.values()) == [1, 1]


def test_a_plain_scene_is_checked_without_what_it_has_no_use_for(studio):
    studio.scene(box("b"))
    script = "from magicengine.cli.main import main; assert not main(['check', 'room.mir'])"
    script += "; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=studio.root, text=True).split()
    assert not {"yaml", "cerberus", "magicengine.compiler.logic", "magicengine.compiler.lower"} & set(loaded)


def test_lines_are_looked_up_only_for_a_tree(studio, monkeypatch):
    """Looking one up in a scene that is being patched takes a pass over its text."""
    located, place = [], Module.place
    monkeypatch.setattr(Module, "place", lambda module, id, *keys: located.append(id) or place(module, id, *keys))
    studio.scene(box("a"), box("b"))
    library = SceneLibrary(DiskSource(studio.root))
    assert (library.measure(studio.root / "room.mir").tri, located) == (24, [])
    assert [each.line for each in library.tree(studio.root / "room.mir").children] == [1, 2]


@pytest.mark.parametrize("outer", ["room.mir", "hall.yaml", "town.mir"])
def test_what_is_left_behind_costs_nothing(studio, outer):
    studio.write({"knight.glb": skinned_glb(), "wood.png": png(16, 16), "dot.png": png(32, 32)})
    studio.write({"hall.yaml": layout(a={"asset": "inner.mir"})})
    studio.scene(mesh("a", "inner.mir")).scene(mesh("a", "hall.yaml"), name="town.mir")
    pooled = mesh("k", "knight.glb", "parent=shot"), node("ball", "shape.sphere", "parent=shot")
    dot = node("dot", "sprite", 'image="dot.png", position=[0, 9, 0]')
    static, found = painted("crate", "wood.png"), []
    for nodes in ([static], [static, POOL, *pooled, node("glow", "light.point", "parent=shot"), dot]):
        studio.scene(*nodes, name="inner.mir")
        said = studio.me("inspect", outer)
        asset = said.one("asset")
        others = asset["size"] - (studio.root / "inner.mir").stat().st_size
        found.append([others, *(asset[figure] for figure in (*FIGURES, "bounds"))])
    assert found[0] == found[1]
    assert len(said.found("asset/ignored")) == 1


@pytest.mark.parametrize("attrs", ["", ", material=red"])
@pytest.mark.parametrize("yaw", [0, 30])
def test_a_model_has_one_extent_alone_in_a_layout_and_in_a_scene(studio, attrs, yaw):
    built = Model()
    built.root(mesh=built.mesh(), rotation=[0, 0.6, 0, 0.8])
    studio.write({"a.glb": built.glb(), "knight.glb": skinned_glb()})
    for name in ("a.glb", "knight.glb"):
        studio.write({"hall.yaml": layout(a={"asset": name, "yaw": yaw})})
        studio.scene(node("red", "material.pbr"), mesh("a", name, f"yaw={yaw}{attrs}"))
        alone, laid, placed = (studio.me("inspect", each).one("asset") for each in (name, "hall.yaml", "room.mir"))
        assert placed["bounds"] == laid["bounds"]
        assert yaw or placed["bounds"] == alone["bounds"]


def test_a_converted_scene_keeps_its_lower_bounds_when_no_mesh_was_read(studio):
    scene = '[gd_scene format=3]\n[ext_resource type="ArrayMesh" path="car.dae" id="1"]\n'
    scene += '[node name="Car" type="MeshInstance3D"]\nmesh = ExtResource("1")\n'
    studio.write({"car.tscn": scene, "car.dae": bytes(60)})
    assert studio.me("convert", "car.tscn", "room.mir").status == 0
    source, converted = (studio.me("inspect", name).one("asset") for name in ("car.tscn", "room.mir"))
    assert "tri" in converted["at_least"]
    assert converted["at_least"] == source["at_least"]
