import hashlib
import json
import math
import random
from pathlib import Path

import numpy as np
import pytest
import shapely
import yaml

from magicengine.geometry.transforms import compose
from magicengine.mir.ops import attr
from magicengine.mir.printer import to_text
from magicengine.mir.reader import load
from magicengine.scene.layout import local_matrix
from magicengine.specs.layout import Transform
from support.models import Model, model

HOUSE = """kind: layout
name: house
rooms:
  hall: {floor: [[0, 0], [4, 0], [4, 3], [2, 5], [0, 3]], position: [10, 0, 0], yaw: 90, scale: [1, 1, -1]}
doors:
  front: {room: hall, from: [1, 0], to: [2, 0], height: 2}
windows:
  bay: {room: hall, from: [4, 0.5], to: [4, 1.5], sill: 0.9, height: 1.2}
groups:
  nook: {parent: hall, position: [1, 0, 1]}
placements:
  table: {parent: nook, size: [1.6, 0.75, 0.9], position: [0.123456789, 0, 1]}
  chair: {parent: nook, asset: art/chair.glb, units: cm, yaw: 45}
"""


def nodes_of(path):
    return load(Path(path).read_bytes(), str(path)).nodes


def imported(me, name, content):
    outcome = me("convert", name, "out.mir", files={name: content})
    assert outcome.status == 0, outcome.errors
    return nodes_of("out.mir")


def square(matrix):
    return np.reshape((*matrix, 0, 0, 0, 1), (4, 4))


def world(nodes, node):
    position, yaw, rotation, scale, matrix = (
        attr(node, key) for key in ("position", "yaw", "rotation", "scale", "matrix")
    )
    local = square(local_matrix(Transform(position, yaw, rotation, np.broadcast_to(scale, 3), matrix)))
    return world(nodes, nodes[node.attrs["parent"]]) @ local if "parent" in node.attrs else local


def holds(nodes, kind, point):
    """Whether a box of that kind has the point inside it."""
    boxes = [node for node in nodes.values() if node.attrs.get("material") == f"m_{kind}"]
    inside = ((np.linalg.inv(world(nodes, box)) @ (*point, 1))[:3] / attr(box, "size") for box in boxes)
    return any(np.abs(local - (0, 0.5, 0)).max() <= 0.5 for local in inside)


def plane_corners(nodes, node):
    width, depth = attr(node, "size")
    corners = [(x * width / 2, 0, z * depth / 2, 1) for x, z in ((-1, -1), (-1, 1), (1, 1), (1, -1))]
    return (corners @ world(nodes, node).T)[:, :3]


def test_a_model_becomes_a_node_for_each_part(me):
    built = Model()
    lamp = {"KHR_lights_punctual": {"light": 0}}
    built.json |= {"extensionsUsed": list(lamp), "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point"}]}}}
    camera = built.add("cameras", type="perspective", perspective={"yfov": math.pi / 4, "znear": 0.1})
    eye = built.add("nodes", name="eye", camera=camera, translation=[0, 0.10000000149011612, 0])
    built.root(
        name="Desk Lamp", mesh=built.mesh(), extensions=lamp, children=[eye], rotation=[0, 0.70710677, 0, 0.70710677]
    )
    nodes = imported(me, "art/desk.glb", built.glb())
    link = {"asset": "art/desk.glb", "part": 1}
    assert {id: (node.op, node.attrs) for id, node in nodes.items()} == {
        "n_desk": ("group", {}),
        "n_desk_lamp": ("mesh.static", {**link, "name": "Desk Lamp", "parent": "n_desk", "yaw": 90}),
        "n_desk_lamp_light": ("light.point", {"parent": "n_desk_lamp"}),
        "n_eye": ("camera", {"parent": "n_desk_lamp", "position": (0, 0.1, 0), "fov": 45, "near": 0.1}),
    }
    provenance = {"by": "import", "source": "art/desk.glb", "hash": f"sha256:{hashlib.sha256(built.glb()).hexdigest()}"}
    assert all(node.provenance == provenance for node in nodes.values())
    assert to_text(load(Path("out.mir").read_bytes(), "")) == Path("out.mir").read_text()


@pytest.mark.parametrize("distance", [1e13, 3.4028235e38])
def test_the_largest_float_means_no_limit(me, distance):
    built, lamp = Model(), {"KHR_lights_punctual": {"light": 0}}
    lights = {"lights": [{"type": "point", "range": distance}]}
    built.json |= {"extensionsUsed": list(lamp), "extensions": {"KHR_lights_punctual": lights}}
    lens = {"yfov": 1, "znear": 0.1, "zfar": distance}
    built.root(name="eye", camera=built.add("cameras", type="perspective", perspective=lens))
    built.root(name="lamp", extensions=lamp)
    nodes = imported(me, "a.glb", built.glb())
    assert (set(nodes["n_eye"].attrs), set(nodes["n_lamp"].attrs)) == ({"parent", "fov", "near"}, {"parent"})


@pytest.mark.parametrize(("name", "content"), [("a.obj", "v 0 0 0\n"), ("a.gltf", '{"asset": {"version": "2.0"}}')])
def test_an_export_of_nothing_is_warned_of(me, name, content):
    scene = f'node a : mesh.static {{ attrs: {{ asset="{name}" }} }}'
    for command in (("convert", name, "out.mir"), ("check", "a.mir")):
        assert len(me(*command, files={name: content, "a.mir": scene}).found("asset/empty")) == 1


def test_joints_name_their_parts(me):
    built = Model()
    built.root(name="body", mesh=built.mesh(), skin=built.add("skins", joints=[built.root(name="hip")]))
    assert imported(me, "a.glb", built.glb())["n_hip"].attrs == {"asset": "a.glb", "part": 0, "parent": "n_a"}


def test_ids_are_distinct_and_names_stay_text(me):
    built, names = Model(), ["leg", "leg", "leg_2", "Café", "桌", "椅", 'a"\n}\x1b', "a", ""]
    for name in names:
        built.root(name=name)
    found = {id: node.attrs.get("name") for id, node in imported(me, "a.glb", built.glb()).items()}
    assert len(found) == len(names) + 1
    assert {"桌", "椅"} < set(found.values())
    assert found.items() > {
        ("n_leg", None),
        ("n_leg_2", None),
        ("n_leg_3", "leg"),
        ("n_cafe", "Café"),
        ("n_a", names[6]),
        ("n_part_8", None),
    }


def test_only_shear_needs_a_matrix(me):
    built, chance, matrices = Model(), random.Random(1), []
    for number in range(60):
        position, rotation, scale = (
            [chance.choice([0, 1, chance.uniform(-2, 2)]) for _ in range(size)] for size in (3, 4, 3)
        )
        matrices.append(square(compose(position, rotation, [part or -1 for part in scale])))
        if number == 0:
            matrices[0][:3, 0] += matrices[0][:3, 1]
        built.root(matrix=matrices[-1].T.ravel().tolist())
    nodes = imported(me, "a.glb", built.glb())
    assert [id for id, node in nodes.items() if "matrix" in node.attrs] == ["n_part_0"]
    assert np.allclose([world(nodes, nodes[f"n_part_{number}"]) for number in range(60)], matrices, atol=2e-5)


@pytest.mark.parametrize("given", ["art/chair.glb", "house.yaml"])
def test_the_bytes_do_not_depend_on_the_working_directory_or_the_form(me, monkeypatch, tmp_path, given):
    me("convert", given, "scenes/", files={"art/chair.glb": model().glb(), "house.yaml": HOUSE})
    monkeypatch.chdir("art")
    me("convert", f"../{given}", "../scenes/b.mirb")
    me("convert", "../scenes/b.mirb", "../scenes/b.mir")
    first = tmp_path / "scenes" / f"{Path(given).stem}.mir"
    assert first.read_bytes() == (tmp_path / "scenes/b.mir").read_bytes()
    assert nodes_of(first)["n_part_0" if given.endswith("glb") else "n_chair"].attrs["asset"] == "../art/chair.glb"
    assert [path.name for path in Path().iterdir()] == ["chair.glb"]


@pytest.mark.parametrize("out", ["a.mir", "a.mirb"])
def test_an_unedited_import_is_replaced(me, out):
    me("convert", "a.glb", out, files={"a.glb": model().glb()})
    before = Path(out).read_bytes()
    assert me("convert", "a.glb", out, files={"a.glb": model(2).glb()}).status == 0
    assert Path(out).read_bytes() != before


@pytest.mark.parametrize(
    ("old", "new", "is_kept"),
    [
        ("part=0", "part=0, yaw=5", True),
        ("node n_a", "// Mine.\nnode n_a", True),
        ("node", "nod", True),
        ("\n", "\r\n", False),
    ],
)
def test_hand_edits_are_never_lost(me, old, new, is_kept):
    imported(me, "a.glb", model().glb())
    edited = Path("out.mir").read_text().replace(old, new).encode()
    outcome = me("convert", "a.glb", "out.mir", files={"out.mir": edited})
    assert [error["code"] for error in outcome.errors] == ["file/exists"] * is_kept
    assert (Path("out.mir").read_bytes() == edited) == is_kept


def test_mends_are_told_and_faults_write_nothing(me):
    built = model()
    built.json["accessors"][0]["max"] = [9, 9, 9]
    assert me("convert", "a.glb", "a.mir", files={"a.glb": built.glb()}).found("asset/mended")
    built.json["nodes"][0]["translation"] = [1e15, 0, 0]
    for content, code in ((built.glb(), "convert/invalid"), (built.glb()[:-9], "asset/truncated")):
        outcome = me("convert", "b.glb", "b.mir", files={"b.glb": content})
        assert (outcome.status, outcome.errors[0]["code"], Path("b.mir").exists()) == (2, code, False)


def test_a_layout_keeps_its_placements_as_typed(me):
    Path("art").mkdir()
    Path("art/chair.glb").write_bytes(model().glb())
    nodes = imported(me, "house.yaml", HOUSE)
    assert nodes["n_chair"].attrs == {"asset": "art/chair.glb", "units": "cm", "parent": "n_nook", "yaw": 45}
    assert (nodes["n_table"].op, nodes["n_table"].attrs["size"]) == ("shape.box", (1.6, 0.75, 0.9))
    assert world(nodes, nodes["n_table"])[:3, 3] == pytest.approx((8, 0, -1.123456789), abs=1e-12)
    assert imported(me, "house.yaml", b"\xef\xbb\xbf" + HOUSE.replace("\n", "\r\n").encode()) == nodes
    assert imported(me, "house.json", json.dumps(yaml.safe_load(HOUSE))).keys() == nodes.keys()


def test_floors_cover_their_rooms_and_walls_have_openings(me):
    nodes = imported(me, "house.yaml", HOUSE.partition("  chair")[0])
    planes = [plane_corners(nodes, node)[:, ::2] for node in nodes.values() if node.op == "shape.plane"]
    outline = shapely.Polygon([(10 - z, -x) for x, z in ((0, 0), (4, 0), (4, 3), (2, 5), (0, 3))])
    assert shapely.union_all(shapely.polygons(planes)).symmetric_difference(outline).area < 1e-3
    door, window = [(10, y, -1.5) for y in (1, 2.3)], [(9, y, -4) for y in (0.5, 1.5, 2.3)]
    solid = [holds(nodes, "wall", point) for point in (*door, *window, (10, 1, -0.5), (9, 1, -2))]
    assert solid == [False, True, True, False, True, True, False]


@pytest.mark.parametrize("kind", ["stairs", "ramps"])
def test_flights_climb_from_one_floor_to_the_next(me, kind):
    floor = [[0, 0], [6, 0], [6, 3], [0, 3]]
    flight = {"from": {"room": "low", "at": [1, 1]}, "to": {"room": "high", "at": [5, 1]}, "width": 1}
    rooms = {"low": {"floor": floor}, "high": {"floor": floor, "position": [0, 2.7, 0]}}
    nodes = imported(
        me, "a.yaml", yaml.safe_dump({"kind": "layout", "name": "a", "rooms": rooms, kind: {"up": flight}})
    )
    upper = [plane_corners(nodes, node)[:, ::2] for id, node in nodes.items() if id.startswith("n_high_floor")]
    assert shapely.union_all(shapely.polygons(upper)).area == pytest.approx(18 - 4)
    if kind == "stairs":
        points = (1.1, 0.1, 1), (1.1, 1, 1), (4.9, 2.6, 1.4), (4.9, 2.6, 1.6)
        assert [holds(nodes, "stairs", point) for point in points] == [True, False, True, False]
    else:
        corners = plane_corners(nodes, nodes["n_low_stairs"])
        assert sorted(corners.round(3).tolist()) == [[1, 0, 0.5], [1, 0, 1.5], [5, 2.7, 0.5], [5, 2.7, 1.5]]
        assert world(nodes, nodes["n_low_stairs"])[1, 1] > 0


@pytest.mark.parametrize(
    "turn, well, tops",
    [
        ({"via": [[5, 1]], "to": {"room": "high", "at": [5, 4]}}, 7, [1.575]),
        ({"via": [[5, 1]], "to": {"room": "high", "at": [5, 4]}, "winders": 2}, 7, [1.575, 1.75]),
        (
            {"spiral": {"centre": [1, 2], "direction": "clockwise", "angle": 180}, "to": {"room": "high"}},
            math.pi,
            [0.175 * step for step in range(1, 17)],
        ),
    ],
    ids=["landing", "winders", "spiral"],
)
def test_turning_stairs_have_their_treads_and_their_well(me, turn, well, tops):
    floor = [[0, 0], [6, 0], [6, 5], [0, 5]]
    rooms = {"low": {"floor": floor}, "high": {"floor": floor, "position": [0, 2.8, 0]}}
    stairs = {"up": {"from": {"room": "low", "at": [1, 1]}, "width": 1, **turn}}
    nodes = imported(me, "a.yaml", yaml.safe_dump({"kind": "layout", "name": "a", "rooms": rooms, "stairs": stairs}))
    upper = [plane_corners(nodes, node)[:, ::2] for id, node in nodes.items() if id.startswith("n_high_floor")]
    assert shapely.union_all(shapely.polygons(upper)).area == pytest.approx(30 - well, abs=0.01)
    planes = [world(nodes, node) for id, node in nodes.items() if "_stairs" in id and node.op == "shape.plane"]
    assert sorted({round(matrix[1, 3], 4) for matrix in planes if matrix[1, 1] > 0}) == pytest.approx(tops)
    assert me("convert", "a.yaml", "a.glb").status == 0


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("kind: contract\nname: a\n", "convert/format"),
        (HOUSE.partition("  chair")[0].replace("[1, 1, -1]", "[1, 1, 0]"), "layout/singular-transform"),
    ],
    ids=["another kind", "flat room"],
)
def test_what_is_no_sound_layout_is_refused(me, text, code):
    outcome = me("convert", "a.yaml", "a.mir", files={"a.yaml": text})
    assert (outcome.status, outcome.errors[0]["code"]) == (2, code)
