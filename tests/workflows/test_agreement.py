"""`me check`, `me patch` and `me build` reach one verdict."""

import random

import pytest

from magicengine.authoring.agent.workspace import Workspace
from magicengine.checkers.game import build as building
from magicengine.compiler.bounds import SizeBounds
from support.agents import Agent, add, codes
from support.listening import sound, tone, wav
from support.scenes import ball_glb, box, link, mesh, node, painted, smooth
from support.sprites import sprite, text

PHONE = "specs/phone.yaml"


def errors(said):
    return {(d["code"], d["message"]) for d in said.diagnostics if d["severity"] == "error"}


def set_up(studio, target=None, contract=None, game=None):
    files = {
        PHONE: {"kind": "target", "extends": "tier0", **(target or {})},
        "specs/c.yaml": {"kind": "contract", "targets": ["phone"], "content": ["room.mir"], **(contract or {})},
    }
    if game is not None:
        files["specs/g.yaml"] = {"kind": "game", "entry": "room.mir", **game}
    studio.write(files)
    return studio


def patched(studio, file, *edits):
    agent = Agent(studio, Workspace(studio.root))
    return agent.send(agent.draft(*edits, file=file), dry_run=True)


def kept(id, type="int"):
    return node(id, "logic.var", f"type={type}, scope=game")


def random_node(rng, id):
    image = rng.choice(["small.png", "large.png", "odd.png"])
    kinds = [
        box(id, f"position=[{rng.randrange(9)}, 0, 0]"),
        node(id, "shape.sphere", f"segments={rng.choice([8, 24, 48])}"),
        mesh(id, "ball.glb"),
        painted(id, image),
        painted(id, image, "reduce=textures, max_error=50%"),
        sprite(id, f'image="{image}"'),
        text(id, "Hello"),
        node(id, "particles", f'rate=40, image="{image}", blend={"add" if "large" in image else "alpha"}'),
        node(id, "ui.button", f'text="Go on", image="{image}", slice=2, border=1'),
        node(id, "light.point", f"shadows={rng.choice(['true', 'false'])}"),
        node(f"{id}_m", "material.pbr", "alpha=blend") + box(id, f"material={id}_m"),
    ]
    return rng.choice(kinds)


def random_game(studio, rng):
    """Returns one of its scenes."""
    studio.write(
        {"small.png": smooth(32), "large.png": smooth(160), "odd.png": smooth(30, 18), "ball.glb": ball_glb(6)}
    )
    names = ["room.mir", "cave.mir", "deep.mir"][: rng.randint(1, 3)]
    for index, name in enumerate(names):
        nodes = [random_node(rng, f"n{n}") for n in range(rng.randint(1, 5))]
        nodes += [link("on", other) for other in names[index + 1 : index + 2]]
        if rng.random() < 0.3:
            nodes.append(sound("noise", f'recipe="{rng.choice(["wind", "footstep-gravel"])}"'))
        if rng.random() < 0.3:
            nodes.append(link("back", rng.choice(names)))
        if rng.random() < 0.3:
            nodes.append(kept("coins", rng.choice(["int", "int", "bool"])))
        studio.scene(*nodes, name=name)
    return rng.choice(names)


def near(rng, figure):
    return max(1, figure + rng.choice([-1, 0, 0, 1, 16, figure // 3, -figure // 5, 20 * figure]))


def random_limits(rng, built):
    """At, or just beside, what the game takes when nothing limits it."""
    parts = {row["subject"]: row["use"] for row in built["usage"]}
    sizes = {"main": parts["main"], "unsplit": parts["main"], "total": parts["total"]}
    sizes["subpackage"] = max((use for part, use in parts.items() if part.startswith("sub")), default=30_000)
    package = {key: near(rng, sizes[key]) for key in rng.sample(sorted(sizes), rng.randint(0, 2))}
    resource = rng.choice(["tri", "draw", "tex", "mem", "size"])
    worst = max(scene[resource] for scene in built["scenes"])
    return package, {rng.choice(["each", "total"]): {resource: near(rng, worst) * (2 if resource == "size" else 1)}}


@pytest.mark.parametrize("seed", range(40))
def test_random_games_get_one_verdict(studio, monkeypatch, seed):
    rng = random.Random(seed)
    edited = random_game(studio, rng)
    target = {"platform": rng.choice(["native", "web", "wechat"]), "texture_format": rng.choice(["rgba8", "bc1"])}
    if target["platform"] == "native":
        target["extends"] = rng.choice(["tier0", "tier1", "tier3"])
    if rng.random() < 0.3:
        target["limits"] = {"shader_variants": rng.randint(1, 4)}
    contract = {"content": [rng.choice(["room.mir", "*.mir"])], "headroom": 0}
    game = rng.choice([None, {}, {"contract": "c"}])
    subject, bounds = "room.mir" if game is None else ".", []

    def packed_game(source, game, target, fits, lowered, limits, real=building.packed_game):
        bounds.append(SizeBounds(game, target, fits))
        return real(source, game, target, fits, lowered, limits)

    monkeypatch.setattr(building, "packed_game", packed_game)
    for free in set_up(studio, target, contract, game).build(path=subject, target="phone").all("build"):
        assert free["size"] <= bounds[0].total
        assert all(scene["size"] <= bounds[0].scenes[scene["name"]] for scene in free["scenes"])
        package, limits = random_limits(rng, free)
        set_up(studio, target | ({"package": package} if package else {}), contract | limits, game)

    built = studio.build(path=subject, target="phone")
    for checked in (studio.me("check"), studio.me("check", edited)):
        assert checked.status == built.status
        assert {code for code, _ in errors(built)} <= {code for code, _ in errors(checked)}
    if built.status == 0:
        report = patched(studio, edited, add("extra", "shape.sphere", segments=12))
        with (studio.root / edited).open("a") as file:
            file.write(node("extra", "shape.sphere", "segments=12"))
        assert report.exit_status == studio.build(path=subject, target="phone").status


def test_a_linked_scene_is_held_to_the_contract_as_a_level_of_its_own(studio):
    set_up(studio, contract={"total": {"tri": 20}, "exclude": ["cave.mir"]})
    studio.scene(box("a"), link("on", "cave.mir")).scene(box("b"), name="cave.mir")
    assert studio.me("check").one("contract")["levels"].keys() == {"room", "cave"}
    assert studio.me("check").status == 0
    assert codes(patched(studio, "cave.mir", add("c", "shape.box"))) == ["budget/over"]
    studio.scene(box("b"), box("c"), name="cave.mir")
    for args in ((), ("room.mir",), ("cave.mir",), ("room.mir", "--contract", "c")):
        assert [code for code, _ in studio.me("check", *args).faults] == ["budget/over"]
    studio.scene(box("a"))
    assert codes(patched(studio, "room.mir", add("on", "scene.link", scene="cave.mir"))) == ["budget/over"]


def test_a_game_with_no_contract_takes_that_of_its_entry(studio):
    set_up(studio, contract={"each": {"tri": 20}}, game={"scenes": ["cave.mir"]})
    studio.scene(box("a")).scene(box("b"), box("c"), name="cave.mir")
    for args in ((), ("specs/g.yaml",), ("cave.mir",)):
        assert errors(studio.me("check", *args)) == errors(studio.build(path=".", target="phone")) != set()


REFUSALS = {
    "main": ("contract/over", {"package": {"main": "10KB"}}, box("a")),
    "subpackage": ("contract/over", {"package": {"subpackage": "20KB"}}, painted("a", "large.png")),
    "total": ("contract/over", {"package": {"total": "40KB"}}, sprite("a", 'image="large.png"')),
    "variants": ("build/too-many-variants", {"limits": {"shader_variants": 1}}, box("a") + node("l", "light.point")),
    "uniforms": ("target/unsupported", {"limits": {"uniform_block": 64}}, box("a")),
    "blocks": ("target/unsupported", {"platform": "web", "texture_format": "bc1"}, painted("a", "odd.png")),
    "kept": ("logic/disagree", {}, kept("coins", "bool")),
    "pixels": ("asset/malformed", {}, painted("a", "damaged.png")),
    "a sprite's pixels": ("asset/malformed", {}, sprite("a", 'image="damaged.png"')),
    "silence": ("build/silent-sound", {}, sound("a", 'asset="silent.wav"')),
    "a long sound": ("contract/over", {"package": {"total": "70KB"}}, sound("a", 'asset="long.wav"')),
    "a sky's pixels": ("asset/malformed", {}, node("air", "environment", 'image="damaged.png"')),
    "pages": ("target/unsupported", {"limits": {"texture_size": 64}}, sprite("a", 'image="large.png", frames=[9, 9]')),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_what_stops_a_build_stops_a_check_with_or_without_a_contract(studio, name):
    code, target, cave = REFUSALS[name]
    damaged = bytearray(smooth(64))
    damaged[100:140] = bytes(40)
    studio.write({"large.png": smooth(288), "odd.png": smooth(30, 18), "damaged.png": bytes(damaged)})
    studio.write({"silent.wav": wav(tone(100, size=0)), "long.wav": wav(tone(3000, 20))})
    set_up(studio, target).scene(box("b"), kept("coins"), link("on", "cave.mir")).scene(cave, name="cave.mir")
    for _ in ("with", "without"):
        built, checked = studio.build(target="phone"), studio.check("--target", "phone")
        assert {code for code, _ in errors(built)} == {code for code, _ in errors(checked)} == {code}
        assert checked.status == built.status
        (studio.root / "specs/c.yaml").unlink(missing_ok=True)


def test_a_rehearsal_gives_the_size_to_the_byte_and_a_waiver_accepts_it(studio):
    pytest.importorskip("embreex")
    studio.write({"large.png": smooth(128)})
    lit = [painted("a", "large.png"), node("probes", "light.probes", "spacing=1, rays=64")]
    set_up(studio, {"platform": "wechat"}).scene(*lit, link("on", "cave.mir")).scene(*lit, name="cave.mir")
    size = studio.build(target="phone").one("build")["size"]
    set_up(studio, {"platform": "wechat", "package": {"total": size}})
    assert studio.me("check").status == 0
    tight = {"platform": "wechat", "package": {"total": size - 1}}
    assert errors(set_up(studio, tight).me("check")) == errors(studio.build(target="phone")) != set()
    waiver = {"rule": "contract/over", "subject": "package total", "ceiling": {"size": size}}
    set_up(studio, tight, {"waivers": [waiver | {"reason": "Soon.", "approver": "Al"}]})
    assert studio.me("check", "--strict").status == studio.build(target="phone").status == 0


def test_a_patch_to_a_folded_scene_is_weighed_whole(studio):
    crowd = [box(f"b{n}", f"position=[{n}, 0, 0]") for n in range(200)]
    size = set_up(studio).scene(*crowd).build(target="phone").one("build")["size"]
    set_up(studio, {"package": {"total": size + 300}})
    assert patched(studio, "room.mir", add("c", "shape.box")).ok
    assert codes(patched(studio, "room.mir", *(add(f"c{n}", "shape.box") for n in range(9)))) == ["contract/over"]


def test_a_game_well_within_its_limits_is_not_lowered(studio, monkeypatch):
    monkeypatch.setattr("magicengine.compiler.lower.lower", lambda *_: pytest.fail("it was lowered"))
    studio.write({"large.png": smooth(2048)})  # More than the main package holds, so it would move out.
    studio.scene(painted("a", "large.png"), link("on", "cave.mir")).scene(text("t", "Hello"), name="cave.mir")
    assert set_up(studio, {"extends": "wechat-android"}).me("check").status == 0


def test_a_patch_counts_every_node_of_a_scene_that_another_places(studio):
    set_up(studio, contract={"each": {"tri": 80}, "headroom": 0})
    studio.scene(*(box(f"b{n}", f"position=[{n}, 0, 0]") for n in range(3)), name="shed.mir")
    studio.scene(mesh("left", "shed.mir"), mesh("right", "shed.mir"))
    assert studio.me("check").status == 0
    report = patched(studio, "shed.mir", add("b3", "shape.box"))
    assert "budget/over" in codes(report)


def test_a_colour_table_counts_in_a_total_and_in_the_package(studio):
    rng = random.Random(0)
    rows = (f"{rng.random():.3f} {rng.random():.3f} {rng.random():.3f}\n" for _ in range(48**3))
    studio.write({"look.cube": "LUT_3D_SIZE 48\n" + "".join(rows)})
    studio.scene(node("look", "grading", 'table="look.cube"'))
    built = set_up(studio).build(target="phone").one("build")
    assert studio.check().one("asset")["mem"] == built["scenes"][0]["mem"] == 4 * 48**3
    set_up(studio, {"package": {"main": "400KB"}})
    assert errors(studio.check()) == errors(studio.build(target="phone")) != set()


@pytest.mark.parametrize("target", ["web", "wechat-android"])
def test_with_no_contract_a_check_gives_the_figures_that_ship(studio, target):
    studio.write({"large.png": smooth(64)})
    (built,) = studio.scene(painted("a", "large.png")).build(target=target).one("build")["scenes"]
    checked = studio.check("--target", target).one("asset")
    assert all(checked[name] == built[name] for name in ("tri", "draw", "tex", "mem"))
    assert checked["size"] >= built["size"]


@pytest.mark.parametrize(
    ("op", "attrs", "written"),
    [
        ("environment", {"sky": "day"}, "sky=day"),
        ("light.reflection", {"size": [4, 4, 4]}, "size=[4, 4, 4]"),
        ("grading", {"table": "look.cube"}, 'table="look.cube"'),
    ],
)
def test_baked_light_and_colour_break_a_limit_in_a_patch_a_check_and_a_build(studio, op, attrs, written):
    studio.write({"look.cube": "LUT_3D_SIZE 33\n" + "0 0 0\n" * 33**3})
    nodes = box("a"), node("sun", "light.directional")
    set_up(studio, contract={"total": {"mem": "100KB"}}).scene(*nodes)
    assert errors(studio.check()) == set()
    refused = codes(patched(studio, "room.mir", add("more", op, **attrs)))
    studio.scene(*nodes, node("more", op, written))
    assert errors(checked := studio.check()) == errors(studio.build(target="phone")) != set()
    assert set(refused) == {code for code, _ in errors(checked)}
