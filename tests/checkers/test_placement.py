import numpy as np
import pytest

from magicengine import api
from magicengine.checkers.placement import placement_faults
from magicengine.checkers.run import Run
from magicengine.project.source import DiskSource
from support import solids
from support.scenes import box, mesh, node

FLOOR = node("floor", "shape.plane", "size=[12, 12]")
LEGS = [solids.box((0.1, 0.7, 0.1), (x, 0, z)) for x in (-1, 0.9) for z in (-0.5, 0.4)]
TABLE = np.concatenate([solids.box((2, 0.1, 1), (-1, 0.7, -0.5)), *LEGS])


@pytest.fixture
def faults(studio):
    studio.write({"table.glb": solids.glb(TABLE)})

    def faults(*nodes, ids=None):
        studio.scene(FLOOR, *nodes).resolved()
        found = placement_faults(Run(DiskSource(studio.root)), studio.root / "room.mir", ids)
        return [each.message for each in found]

    return faults


def cube(id, side, x=0, y=0, z=0, more=""):
    return box(id, f"size=[{side}, {side}, {side}], position=[{x}, {y}, {z}]" + (more and f", {more}"))


def test_true_shapes_decide(faults):
    table = mesh("table", "table.glb")
    assert faults(table, cube("stool", 0.5), cube("cup", 0.1, y=0.8)) == []
    assert faults(table, cube("stool", 0.5, y=0.4)) == ["`stool` passes 0.20 m into `table`"]
    assert faults(table, cube("cup", 0.1, y=0.3)) == ["`cup` floats 0.30 m above `floor`"]
    assert faults(table, cube("cup", 0.1, y=1)) == ["`cup` floats 0.20 m above `table`"]


def test_what_is_sunk_buried_or_doubled(faults):
    assert faults(cube("crate", 1, y=-0.4)) == ["`crate` passes 0.40 m into `floor`"]
    [buried] = faults(cube("crate", 2), cube("gem", 0.2, y=1))
    assert buried.startswith("`gem` passes")
    wall = "size=[4, 3, 0.2]"
    assert faults(box("wall", wall), box("again", wall)) == ["`again` passes 0.20 m into `wall`"]
    assert len(faults(cube("house", 5), cube("shop", 5, x=2))) == 1


def test_what_has_fallen_through_the_floor_is_not_taken_for_the_ground(faults):
    fallen = cube("key", 0.2, y=-3), cube("coin", 0.1, x=2, y=-1)
    assert faults(cube("crate", 1), *fallen) == [f"`{id}` floats with nothing under it" for id in ("key", "coin")]


def test_what_is_usual_is_left_alone(faults):
    walls = box("north", "size=[4, 3, 0.2], position=[0, 0, -2]"), box("west", "size=[0.2, 3, 4], position=[-2, 0, 0]")
    picture = box("picture", "size=[1, 1, 0.04], position=[0, 1.2, -1.88]")
    parts = node("tree", "group", "position=[3, 0, 3]"), cube("trunk", 0.5, more="parent=tree")
    crown = cube("crown", 1, y=0.2, more="parent=tree")
    assert faults(*walls, picture, cube("rock", 1, y=-0.01), *parts, crown) == []


def test_things_that_hold_only_each_other_float_together(faults):
    stack = cube("top", 1, y=3), cube("base", 1, y=2), cube("lost", 1, x=9, y=1)
    assert faults(*stack) == [
        "`lost` floats with nothing under it",
        "`base` floats 2.00 m above `floor`, with 1 other object on it",
    ]
    assert faults(*stack, ids=["top"]) == faults(*stack)[1:]


def test_platforms_in_the_sky_are_one_warning(faults):
    [found] = faults(*(cube(f"step{n}", 1, x=2 * n, y=1 + n) for n in range(12)))
    assert found == "`step0` floats 1.00 m above `floor`, and 11 more of the scene's 13 objects float"


def test_what_is_meant_or_moved_is_left_alone(faults):
    sky = node("sky", "group", "floats=true"), cube("cloud", 1, y=5, more="parent=sky"), cube("bird", 0.2, y=6)
    ball = cube("ball", 1, x=3, y=2), node("fall", "logic.rigid_body", "node=ball")
    pattern = cube("shot", 1, y=-0.5), node("shots", "logic.template", "node=shot")
    assert faults(*sky, *ball, *pattern, cube("rock", 1, x=-3, y=-0.5, more="overlaps=true")) == []


def test_a_placed_scene_is_one_object(faults, studio):
    studio.scene(cube("one", 1), cube("two", 1, x=0.3), name="pair.mir")
    pair = 'scene="pair.mir", position=[0, {}, 0]'
    assert faults(node("pair", "scene.instance", pair.format(0))) == []
    assert faults(node("pair", "scene.instance", pair.format(1))) == ["`pair` floats 1.00 m above `floor`"]
    assert faults(node("pair", "scene.instance", pair.format(1) + ", floats=true")) == []


def test_a_heap_is_cut_short_and_says_so(faults):
    found = faults(*(cube(f"crate{n}", 1) for n in range(60)))
    assert (len(found), found[-1]) == (51, "room.mir has 10 more faults of placement")


def test_only_the_flag_reports_them_and_only_strict_fails(studio):
    studio.scene(FLOOR, cube("lamp", 0.5, y=1), node("eye", "camera"), node("sun", "light.directional"))
    assert studio.check("--target", "tier0", "--strict").status == 0
    said = studio.check("--target", "tier0", "--placement")
    [found] = said.found("scene/floating")
    assert (said.status, found["line"], found["data"]) == (0, 2, {"gap": 1, "below": "floor"})
    assert api.check("room.mir", placement=True, strict=True, cwd=studio.root).exit_status == 1
