"""What `me check` says of colliders and characters, and that a level has the game's solids and agent."""

import json

import numpy as np
import pytest

from magicengine.checkers.run import Run
from magicengine.geometry.box_tree import box_tree
from magicengine.project.source import DiskSource
from magicengine.scene.level.scenery import Scenery
from support.levels import Level, terrain
from support.logic import logic
from support.scenes import ball_glb, box, mesh, node

FLOOR = box("floor", "size=[20, 1, 20], position=[0, -1, 0]")
SOLID = logic("solids", "collider")
HERO = box("hero")
JUMP = "agent={ jump={ height=1, distance=3 } }"


def character(attrs=""):
    return logic("walker", "character", ", ".join(filter(None, ("node=hero", attrs))))


def level(**keys):
    points = {"a": {"at": [-5, 0, 0]}, "b": {"at": [5, 0, 0]}}
    spec = {"kind": "level", "geometry": ["room.mir"], "points": points, "pathways": [{"from": "a", "to": "b"}]}
    return json.dumps(spec | keys)


def on_thing(attrs):
    return FLOOR + SOLID + box("thing") + node("empty", "group") + logic("its", "collider", attrs)


FAULTS = {
    "has nothing to stand on": FLOOR + HERO + character(),
    "`step` must be less than": FLOOR + SOLID + HERO + character("agent={ step=2 }"),
    "already make that 14.2": FLOOR + SOLID + HERO + character(f"{JUMP}, gravity=9"),
    "too fast for its jump": FLOOR + SOLID + HERO + character(f"{JUMP}, speed=900"),
    "must be figures as in a level's rules": FLOOR + SOLID + HERO + character("agent={ jump={ height=1 } }"),
    "nowhere.yaml, which does not exist": FLOOR + SOLID + HERO + character('rules="nowhere.yaml"'),
    "turned or scaled": FLOOR + SOLID + node("cart", "group", "yaw=9") + box("hero", "parent=cart") + character(),
    "which is a character": FLOOR + HERO + character() + logic("its", "collider", "node=hero"),
    "solid inside `hero`": HERO + character() + box("shield", "parent=hero") + logic("its", "collider", "node=shield"),
    "collides in 3D": FLOOR + SOLID + HERO + character() + logic("flat", "body", "node=hero"),
    "cannot be a mesh": on_thing("node=thing, kind=trigger, shape=mesh"),
    "is a sphere, which has no `height`": on_thing("node=thing, shape=sphere, height=2"),
    "needs a `size`": on_thing("node=empty, kind=trigger"),
    "has no triangles": on_thing("node=empty"),
    "is a second `logic.collider`": on_thing("node=thing") + logic("more", "collider", "node=thing"),
    "10,000 m from the origin": box("far", "position=[20000, 0, 0]") + SOLID,
    "`thing` has no body": on_thing("node=thing, kind=none")
    + logic("ask", "machine", "node=thing", step="if touching(floor) { end() }"),
    "so they never touch": on_thing("node=thing, kind=trigger")
    + HERO
    + logic("hero_none", "collider", "node=hero, kind=none")
    + logic("flat", "body", "node=hero, kind=mover")
    + logic("ask", "machine", "node=hero", step="if touching(thing) { end() }"),
    "`floor` is no character": FLOOR + SOLID + logic("ask", "machine", "node=floor", step="walk(self, 1, 0)"),
    "has no `jump`": FLOOR + SOLID + HERO + character() + logic("ask", "machine", step="jump(hero)"),
    "no node is solid": FLOOR + logic("ask", "machine", step="if raycast(Vec3(), Vec3(0, -1, 0)).found { end() }"),
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_mistake_is_an_error_at_its_line(studio, words):
    (found,) = [each for each in studio.scene(FAULTS[words]).check().diagnostics if each["severity"] == "error"]
    assert words in found["message"]
    assert found["file"] == "room.mir" and found["line"]


def test_too_many_triangles_name_the_node_that_has_them(studio):
    studio.write({"hills.obj": Level([terrain(0, 9, 0, 9, np.zeros((114, 114)))]).obj()})
    said = studio.scene(mesh("hills", "hills.obj"), SOLID, HERO, character()).check()
    (found,) = said.found("logic/too-large")
    assert "`hills` (25,538)" in found["help"]


def test_a_buried_character_and_a_dense_solid_are_warned_of(studio):
    assert studio.scene(box("floor", "size=[9, 0.19, 9]"), SOLID, HERO, character()).check().faults == []
    assert studio.scene(box("floor", "size=[9, 1, 9]"), SOLID, HERO, character()).check().faults == [
        ("logic/buried", "hero")
    ]
    ball = node("ball", "shape.sphere", "radius=0.3, position=[3.5, 0.5, 0.5]")
    assert studio.scene(FLOOR, SOLID, HERO, character(), ball).check().faults == [("logic/dense-solid", "ball")]


def test_a_level_has_exactly_the_solids_of_the_game(studio):
    studio.write({"ball.glb": ball_glb(2)})
    studio.scene(
        FLOOR + SOLID + HERO + character() + box("sword", "parent=hero"),
        mesh("rock", "ball.glb", "position=[3, 0, 3], scale=[1, 2, 3], yaw=20, units=cm"),
        mesh("tree", "ball.glb", "position=[-3, 0, 3], scale=2")
        + logic("trunk", "collider", "node=tree, shape=cylinder"),
        node("lawn", "group") + box("grass", "parent=lawn") + logic("soft", "collider", "node=lawn, kind=none"),
        box("stone", "parent=grass, position=[0, 0, -4]") + logic("hard", "collider", "node=stone"),
        node("fence", "group", "yaw=30") + logic("unseen", "collider", "node=fence, size=[1, 2, 3], offset=[7, 1, 0]"),
        box("coin") + logic("sensor", "collider", "node=coin, kind=trigger"),
        box("spark") + logic("sparks", "template", "node=spark"),
    )
    game = studio.resolved().collision.solids
    proved = Scenery(Run(DiskSource(studio.root)).library, [studio.root / "room.mir"], ()).solids
    assert sorted(game.names) == ["fence", "floor", "rock", "stone", "tree"]
    assert len(game.triangles) == len(proved.triangles)
    apart = np.abs(game.triangles.mean(axis=1)[:, None] - proved.triangles.mean(axis=1)).max(axis=2)
    assert apart.min(axis=0).max() < 1e-5 and apart.min(axis=1).max() < 1e-5


def test_a_character_takes_its_agent_from_a_level(studio):
    rules = [{"name": "child", "agent": {"radius": 0.2}}, "adult"]
    studio.write({"yard.yaml": level(rules=rules)})
    studio.scene(FLOOR, SOLID, HERO, character('rules="yard.yaml"'))
    assert "`child` or `adult`" in studio.check().found("scene/invalid")[0]["help"]
    studio.scene(FLOOR, SOLID, HERO, character('rules="yard.yaml", agent="child"'))
    assert studio.resolved().collision.agents["hero"].radius == 0.2
    assert studio.me("check", "yard.yaml").faults == [("level/not-the-game", "hero")]  # Nobody is the adult.
    studio.write({"yard.yaml": level(rules=rules[:1])})
    assert studio.me("check", "yard.yaml").faults == []


def test_a_level_that_ignores_a_solid_of_the_game_is_warned_of(studio):
    studio.write({"yard.yaml": level(ignore=["hedge"])})
    nodes = FLOOR, SOLID, HERO, character(), box("hedge", "size=[1, 2, 20]")
    assert studio.scene(*nodes).me("check", "yard.yaml").faults == [("level/not-the-game", "hedge")]
    assert (
        studio.scene(*nodes, logic("soft", "collider", "node=hedge, kind=none")).me("check", "yard.yaml").faults == []
    )


@pytest.mark.parametrize("z, faults", [(2.5, []), (50, [("logic/far-in-z", "wall_body")])])
def test_a_flat_body_far_away_in_z_is_warned_of(studio, z, faults):
    bodies = logic("hero_body", "body", "node=hero, kind=mover") + logic("wall_body", "body", "node=wall")
    assert studio.scene(HERO, box("wall", f"position=[3, 0, {z}]"), bodies).check().faults == faults


@pytest.mark.parametrize("count, spread", [(0, 1), (1, 1), (300, 1000), (300, 1)])
def test_a_box_tree_holds_each_box_once_below_boxes_around_it(count, spread):
    lows = np.random.default_rng(0).integers(0, spread, (count, 3))
    tree = box_tree(lows, lows + 5)
    assert sorted(tree.items[tree.items >= 0]) == list(range(count))
    for row, end in enumerate(tree.next):
        below = lows[[item for item in tree.items[row:end] if item >= 0]]
        assert (tree.lows[row] == below.min(axis=0)).all() and (tree.highs[row] == below.max(axis=0) + 5).all()
    assert (tree.next - np.arange(len(tree.next))).sum() <= 30 * count  # It is shallow, even if the boxes are all one.
