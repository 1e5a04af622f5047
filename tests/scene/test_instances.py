"""A `scene.instance` places another scene whole, with parameters."""

import json

import pytest

from magicengine.mir.placing import MOST_PLACED_NODES
from support.logic import after, kept, logic, session_of
from support.scenes import ball_glb, box, mesh, node


def instance(id, scene, attrs="", budget=""):
    return node(id, "scene.instance", ", ".join(filter(None, (f'scene="{scene}"', attrs))), budget)


def parameter(id, attrs):
    return node(id, "scene.parameter", attrs)


def position(scene, id):
    return scene.slots[scene.slot_of[id]].world[3::4]


def fault(studio):
    (found,) = [each for each in studio.check().diagnostics if each["severity"] == "error"]
    return found


POST = (
    parameter("height", "value=2"),
    parameter("tint", "value=[1, 0, 0]"),
    node("paint", "material.pbr", "color=tint"),
    box("pole", "size=[1, height, 1], material=paint"),
    node("bulb", "light.point", "position=[0, height, 0], parent=pole"),
)


def test_each_placement_has_its_own_nodes_and_choices(studio):
    studio.scene(*POST, name="parts/post.mir")
    tall = instance("b", "parts/post.mir", "with={ height=5, tint=[0, 1, 0] }, position=[3, 0, 0]")
    scene = studio.scene(instance("a", "parts/post.mir"), tall).resolved()
    assert (position(scene, "a__bulb"), position(scene, "b__bulb")) == ((0, 2, 0), (3, 5, 0))
    assert [scene.module.nodes[f"{id}__paint"].attrs["color"] for id in "ab"] == [(1, 0, 0), (0, 1, 0)]
    assert studio.me("inspect", "room.mir").one("asset")["tri"] == 24
    assert studio.me("check", "parts/post.mir").status == studio.build().status == 0


def test_a_choice_is_passed_on_through_two_scenes(studio):
    studio.scene(*POST, name="parts/post.mir")
    studio.scene(
        parameter("size", "value=1"), instance("left", "post.mir", "with={ height=size }"), name="parts/gate.mir"
    )
    flag = box("flag", "parent=gate__left__bulb, position=[0, 1, 0]")
    scene = studio.scene(instance("gate", "parts/gate.mir", "with={ size=7 }, position=[1, 0, 0]"), flag).resolved()
    assert position(scene, "flag") == (1, 8, 0)


def test_paths_start_at_the_file_that_states_them(studio):
    studio.write({"parts/small.glb": ball_glb(1), "art/large.glb": ball_glb(2)})
    studio.scene(parameter("model", 'path="small.glb"'), node("ball", "mesh.static", "asset=model"), name="parts/p.mir")
    studio.scene(instance("a", "parts/p.mir"), instance("b", "parts/p.mir", 'files={ model="art/large.glb" }'))
    assert studio.me("inspect", "room.mir").one("asset")["tri"] == 12 + 48
    assert studio.me("convert", "room.mir", "moved/room.mirb").status == 0
    assert studio.me("inspect", "moved/room.mirb").one("asset")["tri"] == 12 + 48


def test_a_root_becomes_the_placement(studio):
    parts = box("body", "scale=2, rotation=[0, 1, 0, 0]"), box("hat", "parent=body, position=[0, 1, 0]"), box("rug")
    studio.scene(node("root", "scene.root", "node=body"), *parts, name="hero.mir")
    scene = studio.scene(instance("hero", "hero.mir", "position=[4, 0, 0], yaw=90")).resolved()
    assert scene.module.nodes["hero"].op == "shape.box"
    assert [position(scene, id) for id in ("hero", "hero__hat", "hero__rug")] == [(4, 0, 0), (4, 2, 0), (0, 0, 0)]


def test_a_root_may_be_a_placement(studio):
    studio.scene(node("root", "scene.root", "node=body"), box("body"), box("hat", "parent=body"), name="man.mir")
    studio.scene(node("root", "scene.root", "node=man"), instance("man", "man.mir"), box("hat"), name="guard.mir")
    scene = studio.scene(instance("g", "guard.mir", "position=[2, 0, 0]")).resolved()
    assert {id: position(scene, id)[0] for id in scene.slot_of} == {"g": 2, "g__man__hat": 2, "g__hat": 0}


def test_a_chosen_node_takes_the_place_of_the_stand_in(studio):
    halo = box("halo", "parent=wearer, position=[0, 1, 0]")
    studio.scene(parameter("wearer", "node=dummy"), box("dummy"), halo, name="halo.mir")
    chosen = instance("a", "halo.mir", "with={ wearer=saint }")
    scene = studio.scene(box("saint", "position=[5, 0, 0]"), chosen, instance("b", "halo.mir")).resolved()
    assert position(scene, "a__halo") == (5, 1, 0)
    assert {id for id in scene.slot_of if "dummy" in id} == {"b__dummy"}


def test_the_outer_scene_keeps_its_camera_and_its_environment(studio):
    studio.scene(node("a", "camera", "fov=20"), node("sky", "environment", "fog=0.5"), name="part.mir")
    scene = studio.scene(instance("a", "part.mir"), instance("b", "part.mir")).resolved()
    assert (scene.view.camera.fov, scene.environment.fog) == (20, 0.5)
    own = node("z", "camera", "fov=70"), node("y", "environment", "fog=0.1")
    scene = studio.scene(instance("a", "part.mir"), *own).resolved()
    assert (scene.view.camera.fov, scene.environment.fog) == (70, 0.1)


def test_budgets_hold_in_a_placed_scene_and_on_its_placement(studio):
    studio.write({"ball.glb": ball_glb(2)})
    studio.scene(mesh("ball", "ball.glb", budget="tri=48"), name="part.mir")
    assert studio.scene(instance("a", "part.mir", budget="tri=48")).check().status == 0
    assert studio.scene(instance("a", "part.mir", budget="tri=47")).check().status == 1
    studio.scene(mesh("ball", "ball.glb", budget="tri=47"), name="part.mir")
    assert studio.scene(instance("a", "part.mir")).check().status == 1


def test_a_placement_cannot_ease_a_limit_of_the_scene_that_it_places(studio):
    studio.scene(box("a", budget="tri=1"), node("root", "scene.root", "node=a"), name="part.mir")
    assert fault(studio.scene(instance("p", "part.mir", budget="tri=99")))["code"] == "mir/exclusive"
    studio.scene(parameter("most", "value=1"), box("a", budget="tri=most"), name="part.mir")
    assert "cannot be a parameter" in fault(studio.scene(instance("p", "part.mir", "with={ most=99 }")))["help"]


def test_optimize_edits_the_placement_and_not_what_is_in_it(studio):
    studio.write({"ball.glb": ball_glb(8)})
    studio.scene(mesh("ball", "ball.glb"), name="part.mir").scene(instance("p", "part.mir", budget="tri=600"))
    result = studio.me("optimize", "room.mir", "--target", "tier0").one("optimize")
    assert (result["status"], [edit["set"] for edit in result["patch"]["edits"]]) == ("fits", ["p"])


def test_a_patch_to_a_placed_scene_is_judged_where_it_is_placed(studio):
    studio.write({"specs/c.yaml": "kind: contract\ncontent: [room.mir]\ntotal: {tri: 1M}\n"})
    studio.scene(box("a"), name="part.mir").scene(instance("p", "part.mir", budget="tri=12"))
    studio.write(
        {"more.json": json.dumps({"id": "more", "file": "part.mir", "edits": [{"add": "b", "op": "shape.box"}]})}
    )
    assert studio.me("patch", "more.json").status == 1
    assert "node b" not in (studio.root / "part.mir").read_text()


@pytest.mark.parametrize(
    ("attrs", "code", "words"),
    [
        ("with={ heigth=3 }", "mir/unknown-key", "Did you mean `height`?"),
        ('with={ height="3" }', "mir/value", "must be a number"),
        ("with={ height=-3 }", "mir/value", "`size` of p__pole"),
        ("with={ tint=[1, 1] }", "mir/value", "`color` of p__paint"),
        ('files={ height="a.glb" }', "mir/value", "Move it to `with`."),
    ],
)
def test_a_bad_choice_is_told_at_the_placement(studio, attrs, code, words):
    studio.scene(*POST, name="post.mir").scene(box("floor"), instance("p", "post.mir", attrs))
    found = fault(studio)
    assert (found["code"], found["file"], found["line"]) == (code, "room.mir", 2)
    assert words in found["message"] + (found.get("help") or "")


@pytest.mark.parametrize(
    ("part", "room", "code", "file"),
    [
        ([mesh("m", "gone.glb")], [], "asset/unreadable", "part.mir"),
        ([box("a", "size=3")], [], "mir/value", "part.mir"),
        ([parameter("a", "")], [], "mir/missing", "part.mir"),
        ([instance("back", "room.mir")], [], "scene/placement-cycle", "part.mir"),
        ([instance("on", "gone.mir")], [], "scene/broken-link", "part.mir"),
        ([box("a")], [box("p__a")], "mir/exclusive", "part.mir"),
        ([box("a")], [box("b", "parent=p__c")], "mir/unknown-id", "room.mir"),
        ([node("m", "material.pbr")], [box("b", "parent=p__m")], "mir/wrong-node", "room.mir"),
        ([box("a"), box("b", "parent=a"), node("r", "scene.root", "node=b")], [], "mir/value", "part.mir"),
    ],
)
def test_a_fault_is_told_in_the_file_that_has_it(studio, part, room, code, file):
    found = fault(studio.scene(*part, name="part.mir").scene(instance("p", "part.mir"), *room))
    assert (found["code"], found["file"]) == (code, file)


def test_too_many_placed_nodes_are_refused_before_any_is_made(studio):
    studio.scene(box("a"), name="0.mir")
    for depth in range(1, 20):
        studio.scene(*(instance(id, f"{depth - 1}.mir") for id in "abcd"), name=f"{depth}.mir")
    assert f"over {MOST_PLACED_NODES:,} nodes" in fault(studio.scene(instance("all", "19.mir")))["message"]


def played(studio, part, *room, steps=1, held=()):
    return after(session_of(studio.scene(*part, name="parts/part.mir"), *room), steps, held)


def test_each_placement_runs_its_own_behaviour_with_its_own_constants(studio):
    part = (
        parameter("worth", "value=1, whole=true") + parameter("half", "value=1") + parameter("way", "value=[0, 0, 0]"),
        kept(total="int", halves="fixed") + logic("mine", "var", "type=int") + logic("go", "input"),
        logic("add", "action", do="mine += worth; total += mine; halves += half / 2 + way.y"),
        logic("rules", "machine", step="if held(go) { add() }"),
    )
    a, b = instance("a", "parts/part.mir"), instance("b", "parts/part.mir", "with={ worth=10, half=3, way=[0, 4, 0] }")
    seen = kept(seen="int") + logic("look", "machine", "order=1", step="seen = b__mine")
    state = played(studio, part, a, b, seen, steps=2, held={"go"})
    assert (state["total"], state["halves"], state["seen"]) == (1 + 2 + 10 + 20, 2 * (0.5 + 1.5 + 4), 20)


def test_a_placed_scene_reaches_outside_only_through_a_parameter(studio):
    studio.scene(
        logic("m", "machine", step=["let own = 1", "outside.x = own"]).replace('", "', '",\n "'), name="part.mir"
    )
    found = fault(studio.scene(box("outside"), box("own"), instance("p", "part.mir")))
    assert (found["code"], found["file"], found["line"], found["column"]) == ("logic/unknown-name", "part.mir", 2, 3)


def test_what_belongs_to_the_game_must_be_declared_alike(studio):
    studio.scene(logic("jump", "input", 'keys=["space"]'), name="part.mir")
    assert studio.scene(instance("p", "part.mir"), logic("jump", "input", 'keys=["space"]')).check().status == 0
    found = fault(studio.scene(instance("p", "part.mir"), logic("jump", "input", 'keys=["w"]')))
    assert "room.mir declares it differently" in found["message"]


def test_a_placement_can_be_spawned(studio):
    part = box("body") + box("lid", "parent=body") + kept(sum="fixed"), node("root", "scene.root", "node=body")
    rules = logic("m", "machine", "node=body", start="lid.y = self.x", step="sum += lid.y")
    room = instance("box", "parts/part.mir"), logic("boxes", "template", "node=box, copies=2")
    spawner = logic("spawner", "machine", start="spawn(box, 2, 0); spawn(box, 5, 0)")
    assert played(studio, [*part, rules], *room, spawner)["sum"] == 7


def test_a_placed_text_shows_its_own_variable(studio):
    studio.scene(logic("n", "var", "type=int"), node("sign", "text", 'text="{n}"'), name="part.mir")
    assert studio.scene(instance("p", "part.mir")).check().status == 0
    assert studio.resolved().sprites[0].shows.variables == ["p__n"]


def test_memory_grows_no_faster_than_the_placements_and_each_keeps_its_state(studio):
    part = (
        box("body") + kept(done="int") + parameter("wait", "value=1, whole=true") + logic("m", "machine", "node=body"),
        logic("idle", "state", "machine=m, initial=true") + logic("over", "state", "machine=m", enter="done += 1"),
        logic("t", "transition", "from=idle, to=over", when="steps >= wait"),
    )
    studio.scene(*part, name="part.mir")
    sizes = []
    for count in (10, 80):
        session = session_of(studio, *(instance(f"p{n}", "part.mir", f"with={{ wait={n + 1} }}") for n in range(count)))
        assert after(session, 4)["done"] == 4
        sizes.append(len(session.memory))
    assert sizes[1] <= 16 * sizes[0]


def test_a_root_and_a_shared_node_answer_to_their_placed_ids_too(studio):
    studio.scene(logic("fire", "input"), box("pad"), node("root", "scene.root", "node=pad"), name="pad.mir")
    gun = parameter("trigger", "node=unwired") + logic("unwired", "input") + kept(shots="int")
    studio.scene(gun, logic("m", "machine", step="if held(trigger) { shots += 1 }"), name="gun.mir")
    wired = instance("a_gun", "../gun.mir", "with={ trigger=pad__fire }"), instance("pad", "../pad.mir")
    room = instance("all", "parts/part.mir"), box("lamp", "parent=all__pad__pad")
    assert played(studio, wired, *room, steps=3, held={"fire"})["shots"] == 3
    assert studio.resolved().module.nodes["lamp"].attrs["parent"] == "all__pad"


def test_a_name_that_a_placed_script_cannot_reach_is_an_error_at_its_place(studio):
    part = (box("body"), node("root", "scene.root", "node=body"), box("nobody"), parameter("foe", "node=nobody"))
    studio.scene(*part, kept(hits="int"), logic("s", "script", "node=body", file="bat.py"), name="bat.mir")

    def placed(bat, foe="hero", main=""):
        studio.write({"bat.py": bat, "main.py": main})
        bats = (instance(id, "bat.mir", f"with={{ foe={foe} }}") for id in "ab")
        return studio.scene(box("hero"), *bats, logic("m", "script", file="main.py"))

    found = fault(placed("def step(self): self.x = scene.foe.x", foe="heroo"))
    assert (found["code"], found["file"], found["help"]) == ("mir/unknown-id", "room.mir", "Did you mean `hero`?")
    found = fault(placed("def step(self): self.x = scene.fo.x"))
    assert (found["code"], found["file"], found["help"]) == (
        "logic/unknown-name",
        "bat.py",
        "Did you mean `scene.foe`?",
    )
    caller = "import bat\ndef step(): bat.hit()"
    found = fault(placed("def hit(): scene.body.x += 1", main=caller))
    assert found["file"] == "bat.py" and "placed several times" in found["message"]
    assert placed("def hit(): scene.hits += 1", main=caller).check().status == 0
