"""`me fit` meets the limits that `me check` holds, and gives up no more than they need."""

import json

import pytest

from magicengine import api
from support import fbx
from support.fitting import TRI, clouds, codes, fitted, hill, passes, project, tree
from support.projects import me, write


@pytest.fixture
def game(tmp_path):
    return tmp_path / "game"


def hills(*names):
    return {name: hill(name, seed)[name] for seed, name in enumerate(names)}


def kinds(result):
    return {change.change for change in result.changes}


def test_only_the_file_that_is_over_changes_and_only_as_far_as_it_must(game):
    project(game, hill("big.glb") | hill("small.glb", side=6), each={"tri": 300})
    report, results = fitted(game)
    assert report.ok and 290 <= results["big.glb"].after["tri"] <= 300 and passes(game)
    (change,) = results["big.glb"].changes
    assert (change.change, change.because) == ("simplify", "each file's `tri` of 300")
    assert 0 < change.error == results["big.glb"].error < 0.25
    assert results["small.glb"].status == "unchanged"
    assert tree(game.with_name("out"))["small.glb"] == (game / "small.glb").read_bytes()


def test_with_no_output_it_only_proposes(game):
    before = tree(project(game, hills("a.glb"), each={"tri": 300}))
    report, results = fitted(game, output=None)
    assert report.ok and codes(report, "note") == ["fit/proposed"] and results["a.glb"].after["tri"] <= 300
    assert tree(game.parent) == {f"game/{name}": data for name, data in before.items()}


def test_nothing_is_written_if_nothing_fits_and_the_nearest_miss_is_told(game):
    project(game, hills("a.glb"), each={"tri": 2})
    report, results = fitted(game, max_error="2%")
    assert (report.exit_status, codes(report)) == (1, ["contract/over", "fit/no-fit"])
    assert 2 < report.diagnostics[0].data["use"] == results["a.glb"].after["tri"] < TRI
    assert results["a.glb"].error <= 0.02 and not game.with_name("out").exists()


def test_the_bound_that_would_do_is_named_and_does(game):
    report, _ = fitted(project(game, hills("a.glb"), each={"tri": 100}), max_error="1%")
    bound = report.diagnostics[-1].data["max_error_that_fits"]
    assert f"`--max-error {bound:.0%}`" in report.diagnostics[-1].help and not game.with_name("out").exists()
    report, results = fitted(game, max_error=bound)
    assert report.ok and results["a.glb"].error > 0.6 * bound


def test_no_bound_is_named_if_none_would_do(game):
    project(game, hills("a.glb"), each={"tri": 100}, overrides=[{"content": ["a.glb"], "protect": True}])
    found = fitted(game)[0].diagnostics[-1]
    assert (found.data["max_error_that_fits"], found.help) == (None, "No higher `--max-error` would do.")


def test_a_fault_that_is_no_limit_is_not_blamed_on_the_bound(game):
    report, _ = fitted(project(game, hills("a.glb"), content=["a.glb", "gone/*.glb"], each={"tri": 300}))
    assert report.exit_status == 1 and "fails with `contract/no-content`" in report.diagnostics[-1].message


def test_the_nearest_miss_says_why_parts_stay_apart(game):
    files = hill("a.gltf", parts=3, side=4)
    document = json.loads(files["a.gltf"])
    document["nodes"][-1]["extras"] = {"opens": True}
    report, results = fitted(project(game, files | {"a.gltf": json.dumps(document)}, each={"draw": 1}))
    assert report.exit_status == 1 and results["a.gltf"].after["draw"] == 2
    assert "`part2` has extras" in results["a.gltf"].reason


def test_a_limit_that_no_change_lowers_is_named(game):
    report, _ = fitted(project(game, hills("a.glb"), each={"extent": 0.5}))
    assert report.exit_status == 1 and "No change lowers `extent`" in report.diagnostics[-1].help


def test_weight_and_protect_steer_a_total(game):
    files = {name: hill()["m.glb"] for name in ("a.glb", "b.glb", "c.glb")}
    overrides = [{"content": ["a.glb"], "protect": True}, {"content": ["b.glb"], "weight": 20}]
    _, results = fitted(project(game, files, total={"tri": TRI + 300}, overrides=overrides))
    assert (results["a.glb"].status, results["a.glb"].reason) == ("kept", "the contract protects it")
    assert results["b.glb"].after["tri"] > 1.3 * results["c.glb"].after["tri"] and passes(game)


def test_a_protected_model_keeps_the_image_that_it_shares(game):
    files = hill("a.glb", image=clouds(), uri="t.png") | hill("b.glb", image=clouds(), uri="t.png")
    project(game, files, total={"tex": "10KB"}, overrides=[{"content": ["a.glb"], "protect": True}])
    report, results = fitted(game)
    assert report.exit_status == 1 and results["t.png"].reason == "the contract protects a.glb"


def test_each_level_is_held_to_the_total_with_what_all_levels_share(game):
    files = hills("hero.glb", "cave.glb") | hill("glade.glb", side=4)
    levels = {"cave": ["cave.glb"], "glade": ["glade.glb"]}
    _, results = fitted(project(game, files, content=["hero.glb"], levels=levels, total={"tri": 600}))
    assert 570 <= results["hero.glb"].after["tri"] + results["cave.glb"].after["tri"] <= 600
    assert results["glade.glb"].status == "unchanged" and passes(game)


@pytest.mark.parametrize(("lend", "most"), [(400, 350), (60, 260), (0, 200)])
def test_an_account_borrows_before_it_gives_anything_up(game, lend, most):
    accounts = {
        "hero": {"limits": {"tri": 200}, "borrow": {"tri": 150}, "content": ["hero.glb"]},
        "props": {"limits": {"tri": 400}, "lend": {"tri": lend}, "content": ["prop.glb"]},
    }
    project(game, hill("hero.glb") | hill("prop.glb", side=4), total={"tri": 600}, budget="b")
    write(game, {"specs/b.yaml": json.dumps({"kind": "budget", "accounts": accounts})})
    report, results = fitted(game)
    assert report.ok and 0.95 * most <= results["hero.glb"].after["tri"] <= most and passes(game)
    assert results["prop.glb"].status == "unchanged"


def test_a_budget_with_no_contract_counts_every_copy_and_every_account_that_pays(game):
    accounts = {
        "trees": {"limits": {"tri": 3000}, "count": 10, "content": ["tree.glb"]},
        "garden": {"limits": {"tri": 500}, "content": ["tree.glb", "rock.glb"]},
    }
    write(game, hills("tree.glb", "rock.glb") | {"specs/b.yaml": json.dumps({"kind": "budget", "accounts": accounts})})
    report, results = fitted(game)
    tri = [results[name].after["tri"] for name in ("tree.glb", "rock.glb")]
    assert report.ok and tri[0] <= 300 and 470 <= sum(tri) <= 500 and passes(game)


def test_an_account_with_no_limit_of_its_own_gives_up_only_what_the_root_lacks(game):
    accounts = {"hero": {"limits": {"tri": 450}, "content": ["a.glb"]}, "props": {"content": ["b.glb"]}}
    project(game, hills("a.glb", "b.glb"), total={"tri": 700}, budget="b")
    write(game, {"specs/b.yaml": json.dumps({"kind": "budget", "accounts": accounts})})
    assert 670 <= sum(result.after["tri"] for result in fitted(game)[1].values()) <= 700 and passes(game)


def waiver(subject, tri, rule="contract/over"):
    return {"rule": rule, "subject": subject, "reason": "It is the boss.", "approver": "art", "ceiling": {"tri": tri}}


def test_a_file_that_has_outgrown_its_waiver_goes_back_to_the_ceiling(game):
    report, results = fitted(project(game, hills("a.glb"), each={"tri": 100}, waivers=[waiver("a.glb", 400)]))
    assert report.ok and 390 <= results["a.glb"].after["tri"] <= 400 and passes(game)


def test_a_total_that_has_outgrown_the_baseline_goes_back_to_it(game):
    project(game, hills("a.glb"), content=["*.glb"], total={"tri": 100})
    assert me("check", "--write-baseline", cwd=game).returncode == 0
    report, results = fitted(write(game, hill("b.glb", 1)))
    assert report.ok and 430 <= sum(result.after["tri"] for result in results.values()) <= TRI and passes(game)


@pytest.mark.parametrize("ceiling", [TRI, 400])
def test_an_account_keeps_what_its_waiver_allows_while_another_is_fitted(game, ceiling):
    accounts = {name: {"limits": {"tri": 200}, "content": [f"{name}.glb"]} for name in "ab"}
    budget = {"kind": "budget", "limits": {"tri": 900}, "accounts": accounts}
    write(game, {"specs/b.yaml": json.dumps(budget)})
    project(game, hills("a.glb", "b.glb"), budget="b", waivers=[waiver("a", ceiling, "budget/over")])
    report, results = fitted(game)
    assert report.ok and 0.95 * ceiling <= results["a.glb"].after["tri"] <= ceiling and passes(game)


def test_a_waived_fault_is_not_mended(game):
    report, results = fitted(project(game, hills("a.glb", "b.glb"), each={"tri": 300}, waivers=[waiver("a.glb", TRI)]))
    assert report.ok and [results[name].status for name in ("a.glb", "b.glb")] == ["unchanged", "changed"]


def test_an_image_that_loses_next_to_nothing_still_shrinks_no_further_than_it_must(game):
    _, results = fitted(project(game, hill("a.glb", image=clouds(512)), total={"tex": "400KB"}))
    assert results["a.glb"].after["tex"] > 300_000


def test_a_shared_image_shrinks_once_and_its_models_stay_the_same_bytes(game):
    files = hill("a.gltf", image=clouds(), uri="t.png") | hill("b.gltf", 1, image=clouds(), uri="t.png")
    _, results = fitted(project(game, files, total={"tex": "6KB"}))
    assert kinds(results["a.gltf"]) == kinds(results["b.gltf"]) == {"resize-image"} and results["a.gltf"].error > 0
    assert [name for name, data in tree(game.with_name("out")).items() if data != files[name]] == ["t.png"]
    assert passes(game)


@pytest.mark.parametrize("uri", [None, "t.png"])
def test_identical_images_become_one_file_before_anything_is_lost(game, uri):
    files = {f"{n}/{name}": data for n in range(3) for name, data in hill("m.glb", n, clouds(), uri).items()}
    report, results = fitted(project(game, files, total={"tex": "22KB"}))
    assert report.ok and {result.error for result in results.values()} == {0}
    assert sum(name.endswith(".png") for name in tree(game.with_name("out"))) == 1 and passes(game)


def test_an_image_that_takes_another_encoding_is_renamed_in_all_its_models(game):
    image = clouds(256)
    files = hill("a.gltf", image=image, uri="t.png", side=3) | hill("b.gltf", image=image, uri="t.png", side=3)
    files["t.jpg"] = clouds(8, format="jpeg")
    report, _ = fitted(project(game, files, content=["*.gltf", "t.jpg"], total={"size": len(image) // 3}))
    out = tree(game.with_name("out"))
    assert report.ok and "t-png.jpg" in out and "t.png" not in out and out["t.jpg"] == files["t.jpg"] and passes(game)


@pytest.mark.parametrize("extensions", [[], ["EXT_meshopt_compression"]])
def test_an_extension_is_used_only_if_the_contract_lists_it(game, extensions):
    files = hills("a.glb")
    fitted(project(game, files, total={"size": len(files["a.glb"]) * 2 // 3}, extensions=extensions))
    assert (b"EXT_meshopt_compression" in tree(game.with_name("out"))["a.glb"]) == bool(extensions) and passes(game)


def test_a_buffer_that_two_models_read_is_not_rewritten_under_the_other(game):
    files = hill("a.gltf")
    files["b.gltf"] = files["a.gltf"]
    fitted(project(game, files, overrides=[{"content": ["a.gltf"], "each": {"tri": 200}}], each={"tri": TRI}))
    out = tree(game.with_name("out"))
    assert (out["b.gltf"], out["a.bin"]) == (files["b.gltf"], files["a.bin"]) and "a.gltf.bin" in out and passes(game)


def test_parts_are_joined_only_under_a_limit_on_counts_and_only_as_many_as_it_needs(game):
    project(game, hill("a.glb", parts=4, side=6), each={"tri": 150})
    assert fitted(game)[1]["a.glb"].after["draw"] == 4
    project(game, {}, content=["a.glb"], each={"tri": 150, "draw": 3})
    result = fitted(game)[1]["a.glb"]
    assert (result.after["draw"], kinds(result)) == (3, {"join", "simplify"}) and passes(game)


def test_one_set_of_files_meets_every_target(game):
    overrides = [{"targets": ["tier0"], "total": {"tri": 200}}, {"targets": ["tier1"], "each": {"texture_size": 16}}]
    project(game, hill("a.glb", image=clouds()), targets=["tier0", "tier1"], total={"tri": 400}, overrides=overrides)
    after = fitted(game, targets="tier0", output=None)[1]["a.glb"].after
    assert after["tri"] <= 200 and after["texture_size"] == 64
    after = fitted(game)[1]["a.glb"].after
    assert after["tri"] <= 200 and after["texture_size"] == 16 and passes(game)


def test_a_model_that_a_scene_places_pays_for_each_copy(game):
    placed = "".join(f'[node name="n{n}" parent="." instance=ExtResource("1")]\n' for n in range(3))
    head = '[gd_scene format=3]\n[ext_resource type="PackedScene" path="res://a.glb" id="1"]\n'
    head += '[node name="root" type="Node3D"]\n'
    files = hills("a.glb") | {"main.tscn": (head + placed).encode(), "project.godot": b"config_version=5\n"}
    _, results = fitted(project(game, files, content=["main.tscn"], total={"tri": 600}))
    assert 190 <= results["a.glb"].after["tri"] <= 200 and results["main.tscn"].status == "unchanged" and passes(game)


@pytest.mark.parametrize(("scope", "targets"), [("each", {"targets": ["tier0"]}), ("total", {})])
def test_the_models_of_a_mir_scene_are_fitted_to_what_it_compiles_to(game, scope, targets):
    nodes = "".join(f'node n{n} : mesh.static {{ attrs: {{ asset="a.glb", position=[{n}, 0, 0] }} }}\n' for n in (0, 2))
    files = hill("a.glb", image=clouds()) | {"s.mir": nodes}
    limits = {scope: {"tri": 400, "tex": "4KB"}}
    report, results = fitted(project(game, files, content=["s.mir"], **limits, **targets))
    assert report.ok and 190 <= results["a.glb"].after["tri"] <= 200 and passes(game)
    assert results["a.glb"].after["tex"] < results["a.glb"].before["tex"]


def test_the_budget_of_a_scenes_node_is_left_to_me_optimize(game):
    scene = 'node a : mesh.static { attrs: { asset="a.glb" } budget: { tri=100 } }'
    report, _ = fitted(project(game, hills("a.glb") | {"s.mir": scene}, content=["s.mir"], total={"tri": 500}))
    assert report.exit_status == 1 and "`me optimize`" in report.diagnostics[-1].help


def fbx_grid():
    points = [(x, y, 0.0) for y in range(6) for x in range(6)]
    faces = [(at, at + 1, at + 7, at + 6) for at in range(29) if at % 6 < 5]
    return fbx.fbx(base=[fbx.mesh(1, points, faces), fbx.node(2)])


def test_two_models_never_become_one_file(game):
    project(game, {"a.fbx": fbx_grid(), "a.FBX": fbx_grid()}, content=["a.*"], each={"tri": 30})
    if len(list(game.glob("a.*"))) == 1:
        pytest.skip("this file system ignores case")
    report, results = fitted(game)
    assert report.exit_status == 1 and "the same GLB file" in results["a.fbx"].reason


def test_a_model_that_cannot_be_written_becomes_glb_and_is_still_held_to_its_limits(game):
    report, results = fitted(project(game, {"a.fbx": fbx_grid()}, content=["*.fbx"], each={"tri": 30}))
    assert kinds(results["a.fbx"]) == {"convert", "simplify"} and "fit/converted" in codes(report, "note")
    assert (results["a.fbx"].output, list(tree(game.with_name("out")))) == ("../out/a.glb", ["a.glb"])
    assert 0 < api.inspect(game.with_name("out")).total["tri"] == results["a.fbx"].after["tri"] <= 30


def test_a_file_that_cannot_be_read_is_copied_named_and_counted_and_earns_no_pass(game):
    files = hills("a.glb") | {"broken.glb": b"glTF" + bytes(4000)}
    report, results = fitted(project(game, files, total={"size": len(files["a.glb"])}))
    out = tree(game.with_name("out"))
    assert out["broken.glb"] == files["broken.glb"] and sum(map(len, out.values())) <= len(files["a.glb"])
    assert (report.exit_status, results["broken.glb"].status) == (2, "kept")


def test_an_lfs_pointer_or_an_empty_file_is_copied_and_named_and_earns_no_pass(game):
    pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 9\n" % (b"a" * 64)
    report, results = fitted(project(game, hills("a.glb") | {"b.glb": pointer, "c.glb": b""}, each={"tri": 300}))
    assert (report.exit_status, codes(report)) == (2, ["asset/lfs-pointer", "asset/truncated"])
    assert [results[f"{name}.glb"].status for name in "abc"] == ["changed", "kept", "kept"]
    assert tree(game.with_name("out"))["b.glb"] == pointer


def test_links_become_copies_and_count_as_such(game):
    files = hill("a.gltf", image=clouds(), uri="t.png") | hill("b.gltf", 1, image=clouds(), uri="u.png")
    del files["u.png"]
    project(game, files, content=["*.gltf"], total={"tex": "6KB", "tri": 900})
    (game / "u.png").symlink_to("t.png")
    (game / "c.gltf").symlink_to("a.gltf")
    assert fitted(game)[0].ok and "c.gltf" in tree(game.with_name("out")) and passes(game)


def test_a_named_file_is_written_though_another_breaks_a_limit_of_its_own(game):
    report, _ = fitted(project(game, hills("a.glb", "b.glb"), each={"tri": 300}), "a.glb")
    assert report.ok and list(tree(game.with_name("out"))) == ["a.glb"]
    assert [found.subjects for found in report.diagnostics if found.code == "contract/over"] == [("b.glb",)]


def test_of_a_projects_content_only_the_named_files_change(game):
    _, results = fitted(project(game, hills("a.glb", "b.glb"), total={"tri": TRI + 200}), "b.glb")
    assert list(results) == list(tree(game.with_name("out"))) == ["b.glb"] and results["b.glb"].after["tri"] <= 200


def test_write_changes_only_import_settings(game):
    settings = b'[remap]\r\n\r\nimporter="texture"\r\n\r\n[params]\r\n\r\ncompress/mode=0\r\nprocess/size_limit=0\r\n'
    files = {"t.png": clouds(), "t.png.import": settings, "project.godot": b"config_version=5\n"} | hills("a.glb")
    before = tree(project(game, files, content=["t.png", "a.glb"], total={"tex": "5KB", "tri": 100}))
    report, results = fitted(game, output=None, write=True)
    assert report.exit_status == 1 and results["a.glb"].status == "kept" and tree(game) == before
    before = tree(project(game, {}, content=["t.png", "a.glb"], total={"tex": "5KB"}))
    assert fitted(game, output=None, write=True)[0].ok and api.check(cwd=game).ok
    assert [name for name, data in tree(game).items() if data != before[name]] == ["t.png.import"]


@pytest.mark.parametrize("given", ["4", "-1%", "much", "101%", "nan"])
def test_a_bound_that_is_no_part_of_a_whole_is_refused(game, given):
    assert codes(fitted(project(game, hills("a.glb")), max_error=given)[0]) == ["fit/bad-request"]


def test_with_no_limits_there_is_nothing_to_fit_to(game):
    report, _ = fitted(write(game, hills("a.glb")), "a.glb")
    assert (report.exit_status, codes(report)) == (2, ["fit/no-limits"])


def test_processes_and_the_cache_give_the_same_bytes_and_the_page_shows_both_pictures(game):
    project(game, hill("a.glb", image=clouds()) | hill("b.glb", 1), total={"tri": 500, "tex": "6KB"})
    for arguments in (["-o", "../one", "--no-cache", "--jobs", "2"], ["-o", "../two"], ["-o", "../three"]):
        assert me("fit", "--max-error", "25%", *arguments, "--report", "../fit.html", cwd=game).returncode == 0
    assert tree(game.with_name("one")) == tree(game.with_name("two")) == tree(game.with_name("three"))
    assert game.with_name("fit.html").read_text().count("data:image/png") >= 4


@pytest.mark.parametrize("limit", [{"materials": 1}, {"static_nodes": 2}, {"size": "1MB"}])
def test_named_things_that_play_no_part_go_only_under_a_limit_that_counts_them(game, limit):
    files = hill("a.gltf", image=clouds())
    document = json.loads(files["a.gltf"])
    document["materials"] += [{"name": "spare"}]
    document["nodes"] += [{"name": "empty"}, {"name": "orphan"}]
    document["scenes"][0]["nodes"] += [1]
    project(game, files | {"a.gltf": json.dumps(document)}, each=limit, counts_unused=True)
    report, results = fitted(game)
    assert report.ok and passes(game)
    assert kinds(results["a.gltf"]) == (set() if "size" in limit else {"prune"})
