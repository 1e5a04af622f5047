import numpy as np
import pytest

from support.job_inputs import sign
from support.models import Model
from support.rigs import content_of
from support.scenes import as_png, ball_glb, mesh, node, painted, smooth


@pytest.fixture(autouse=True)
def content(studio):
    studio.write({"ball.glb": ball_glb(8, "wall.png"), "wall.png": smooth(64)})


def reduced(said):
    return [(each["nodes"], each["resource"], each["before"], each["after"]) for each in said.one("build")["reduced"]]


def test_nothing_is_reduced_unless_it_is_needed(studio):
    said = studio.scene(mesh("a", "ball.glb", "reduce=true", "tri=768, tex=6KB")).build()
    assert (reduced(said), said.one("budget")["loss"], said.one("build")["scenes"][0]["tri"]) == ([], 0, 768)


@pytest.mark.parametrize(
    ("reduce", "budget"), [("false", "tri=500"), ("textures", "tri=500"), ("false", "tex=2KB"), ("meshes", "tex=2KB")]
)
def test_nothing_is_reduced_unless_it_is_allowed(studio, reduce, budget):
    hall = node("hall", "group", "reduce=true")
    said = studio.scene(hall, mesh("a", "ball.glb", f"parent=hall, reduce={reduce}", budget)).build()
    assert (said.faults, studio.package()) == ([("budget/over", "a")], {})
    assert "`reduce=true`" in said.found("budget/over")[0]["help"]


def test_no_more_is_given_up_than_the_budget_asks_and_the_pack_agrees(studio):
    hall = node("hall", "group", "reduce=true", "tri=500, tex=2KB")
    said = studio.scene(hall, mesh("a", "ball.glb", "parent=hall")).build()
    (scene,), budget = said.one("build")["scenes"], said.one("budget")
    assert budget["choices"] == {"hall/a/Ball": "lod1", "hall/a/wall": "32x32"}
    assert reduced(said) == [(["a"], "tri", 768, scene["tri"]), (["a"], "texture_size", 64, 32)]
    assert {name: row["need"] for name, row in budget["accounts"]["hall"].items()} == {"tri": scene["tri"], "tex": 1392}
    assert scene["tex"] == 1392
    assert all(0 < each["error"] <= each["max_error"] == 0.05 for each in said.one("build")["reduced"])


@pytest.mark.parametrize("budget", ["tri=500", "tex=2KB"])
def test_max_error_is_a_bound_on_the_measured_error(studio, budget):
    def built(bound):
        return studio.scene(mesh("a", "ball.glb", f"reduce=true, max_error={100 * bound:.4f}%", budget)).build()

    error = built(0.05).one("build")["reduced"][0]["error"]
    assert (built(error * 1.01).status, built(error * 0.99).status) == (0, 1)


def test_a_painted_sign_keeps_its_paint_until_it_is_far_away(studio):
    board, built = sign(), Model()
    columns = {"POSITION": board.positions, "COLOR_0": board.colors}
    attributes = {key: built.accessor(list(map(tuple, rows.tolist()))) for key, rows in columns.items()}
    primitive = {"attributes": attributes, "indices": built.accessor(board.indices.tolist(), "I")}
    built.root(mesh=built.add("meshes", primitives=[primitive]))
    studio.write({"sign.glb": built.glb()})
    (shipped,) = content_of(studio.scene(mesh("a", "sign.glb", "reduce=true")), "tier0").meshes
    streaked = shipped.lods[shipped.lods["count"] < len(board.indices) / 3]
    assert len(streaked) and streaked["error"].min() > 1 / 100  # So it is drawn only when under 100 pixels wide.
    assert studio.scene(mesh("a", "sign.glb", "reduce=true", "tri=600")).build().faults == [("budget/over", "a")]


def test_a_damaged_image_on_a_reduced_mesh_is_named(studio):
    whole = smooth(64)
    studio.write({"wall.png": whole[:50] + bytes(20) + whole[70:]})  # Its chunks are whole, and its pixels are not.
    found = studio.scene(mesh("a", "ball.glb", "reduce=true")).build().diagnostics
    errors = [each["message"] for each in found if each["severity"] == "error"]
    assert len(errors) == 1 and errors[0].startswith("wall.png")


def test_noise_cannot_be_halved_within_the_default_bound(studio):
    studio.write({"wall.png": as_png(np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8))})
    (over,) = studio.scene(painted("a", "wall.png", "reduce=true", "tex=2KB")).build().found("budget/over")
    assert "raise `max_error`" in over["help"]


@pytest.mark.parametrize(("kept", "cut"), ["ab", "ba"])
def test_the_less_important_gives_way(studio, kept, cut):
    balls = mesh(kept, "ball.glb", "parent=hall, importance=10"), mesh(cut, "ball.glb", "parent=hall")
    said = studio.scene(node("hall", "group", "reduce=meshes", "tri=1300"), *balls).build()
    assert [each[0] for each in reduced(said)] == [[cut]]


def test_an_image_shrinks_only_if_all_its_users_allow_it(studio):
    a, b = painted("a", "wall.png", "parent=hall, reduce=true"), painted("b", "wall.png", "parent=hall")
    assert studio.scene(node("hall", "group", budget="tex=2KB"), a, b).build().faults == [("budget/over", "hall")]


@pytest.mark.parametrize(
    ("options", "code", "side"), [((), "target/unsupported", 2048), (("--contract", "low.yaml"), "contract/over", 1024)]
)
def test_a_texture_over_the_largest_side_shrinks_or_fails(studio, options, code, side):
    studio.write({"wide.png": smooth(4096, 32), "low.yaml": "{kind: contract, each: {texture_size: 1024}}"})
    assert code in [fault[0] for fault in studio.scene(painted("a", "wide.png")).build(*options).faults]
    said = studio.scene(painted("a", "wide.png", "reduce=textures")).build(*options)
    assert reduced(said) == [(["a"], "texture_size", 4096, side)]


@pytest.mark.parametrize("through", ["nothing", "contract", "game"])
def test_check_and_build_give_the_same_budget(studio, through):
    hall = node("hall", "group", "reduce=true", "tri=1300, size=1MB")
    studio.scene(
        hall, mesh("a", "ball.glb", "parent=hall", "tri=700, borrow=20%"), mesh("b", "ball.glb", "parent=hall")
    )
    if through != "nothing":
        contract = {"kind": "contract", "total": {"tex": "2KB"}, "each": {"draw": 5}}
        studio.write({"specs/low.json": contract | ({"content": "*.mir"} if through == "contract" else {})})
    if through == "game":
        studio.write({"specs/game.yaml": "{kind: game, entry: room.mir, contract: low}"})
    expected = studio.build().one("budget")
    assert len(expected["given_up"]) == (1 if through == "nothing" else 2)
    for path in ["room.mir", *["."] * (through != "nothing")]:
        assert studio.me("check", path, "--target", "tier0").one("budget") == expected
    assert through != "game" or studio.build(path=".").one("budget") == expected


@pytest.mark.parametrize("target", ["tier0", "tier1", "tier3"])
@pytest.mark.parametrize("sorts", [0, 1, 6])
def test_the_predicted_size_is_never_less_than_the_packed_one(studio, target, sorts):
    effects = [node(kind, f"light.{kind}", "shadows=true") for kind in ("point", "directional")]
    effects += [node("air", "environment", "bloom=0.3, fog=0.1"), node("t", "material.texture", 'image="wall.png"')]
    slots = ["color", "normal", "roughness", "metallic", "emissive", "occlusion"][:sorts]
    materials = (node(f"m_{slot}", "material.pbr", f"{slot}=t, alpha=mask") for slot in slots)
    studio.scene(*effects, *materials, *(mesh(slot, "ball.glb", f"material=m_{slot}, reduce=true") for slot in slots))
    studio.write({"low.yaml": "{kind: contract, each: {size: 1MB, mem: 1MB}}"})
    said = studio.build("--contract", "low.yaml", target=target)
    predicted, (packed,) = said.one("budget")["accounts"]["/"], said.one("build")["scenes"]
    assert predicted["mem"]["need"] == packed["mem"]
    assert packed["size"] <= predicted["size"]["need"]
