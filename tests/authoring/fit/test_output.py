"""The folder of a fit replaces only what an earlier fit wrote."""

import json

import pytest

from magicengine import api
from magicengine.authoring.fit import output
from support.fitting import codes, fitted, hill, project, tree
from support.projects import write


@pytest.fixture
def game(tmp_path):
    return project(tmp_path / "game", hill("a.glb") | hill("b.glb", 1), each={"tri": 300})


@pytest.fixture
def out(game):
    return game.with_name("out")


def test_a_later_fit_replaces_and_removes_its_own_files_and_no_others(game, out):
    fitted(game)
    first = tree(write(out, {"notes.txt": "mine"}))
    project(game, {}, content=["a.glb"], each={"tri": 200})
    assert fitted(game)[0].ok
    assert list(tree(out)) == ["a.glb", "notes.txt"] and tree(out)["a.glb"] != first["a.glb"]


@pytest.mark.parametrize("is_earlier_output", [False, True])
def test_a_file_of_the_users_stops_all_writing_unless_forced(game, out, is_earlier_output):
    if is_earlier_output:
        fitted(game)
    before = tree(write(out, {"b.glb": "mine"}))
    project(game, {}, content=["*.glb"], each={"tri": 200})
    report, _ = fitted(game)
    assert (report.exit_status, codes(report), tree(out)) == (2, ["file/exists"], before)
    assert fitted(game, force=True)[0].ok and api.inspect(out).total["tri"] <= 400


@pytest.mark.parametrize("folder", [".", "..", "a.glb"])
def test_not_even_force_writes_over_the_sources(game, folder):
    before = tree(game)
    assert codes(fitted(game, output=folder, force=True)[0]) == ["file/exists"] and tree(game) == before


def test_a_models_name_is_not_taken_for_a_folder(game):
    assert codes(fitted(game, output="small.glb")[0]) == ["fit/bad-request"] and not (game / "small.glb").exists()


def test_ids_and_import_settings_come_along_though_no_figure_depends_on_them(game, out):
    sidecars = {"sounds.meta": "guid: 1", "sounds/rain.txt.meta": "guid: 2", "sounds/rain.txt.import": "[params]"}
    project(game, {"sounds/rain.txt": "drip", **sidecars}, content=["*.glb", "sounds/*.txt"], each={"tri": 300})
    assert fitted(game)[0].ok and sidecars.keys() <= tree(out).keys()


def test_a_link_in_the_folder_is_not_followed(game, out):
    out.mkdir()
    (out / "a.glb").symlink_to(game / "b.glb")
    before = tree(game)
    assert codes(fitted(game, force=True)[0]) == ["file/exists"] and tree(game) == before


def test_a_run_that_dies_leaves_whole_files_which_the_next_may_replace(game, out, monkeypatch):
    fitted(game)
    project(game, {}, content=["*.glb"], each={"tri": 200})
    write_file = output.write_file

    def dying(path, *arguments):
        if path.name == "b.glb":
            raise KeyboardInterrupt
        write_file(path, *arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(output, "write_file", dying)
        fitted(game)
    assert [each.tri > 200 for each in api.inspect(out).results_of(api.AssetResult)] == [False, True]
    project(game, {}, content=["*.glb"], each={"tri": 150})
    assert fitted(game)[0].ok and api.inspect(out).total["tri"] <= 300


def test_its_own_output_inside_the_project_is_not_fitted_again(game):
    project(game, {}, content=["**/*.glb"], total={"tri": 600})
    report, _ = fitted(game, output="fitted")
    first = tree(game / "fitted")
    assert codes(report, "note") == ["file/written", "fit/counted-twice"]
    assert fitted(game, output="fitted")[0].ok and tree(game / "fitted") == first
    report, _ = fitted(game)
    assert tree(game.with_name("out")) == first and "fit/earlier-fit" in codes(report, "note")
    report, results = fitted(project(game, {}, content=["fitted/*.glb"], total={"tri": 600}), output=None)
    assert "fitted/a.glb" in results and "fit/earlier-fit" not in codes(report, "note")


def test_paths_are_from_the_root_of_a_project_that_is_named_from_outside(game, out):
    assert api.fit([game], cwd=game.parent, output=out, max_error=0.25).ok and list(tree(out)) == ["a.glb", "b.glb"]


def test_a_record_names_nothing_outside_its_folder_and_a_newer_one_is_refused(game, out):
    fitted(game)
    record = json.loads((out / output.RECORD).read_text())
    record["files"].append(["../game/a.glb", output.hash_of(game / "a.glb")])
    write(out, {output.RECORD: json.dumps(record)})
    assert fitted(game)[0].ok and (game / "a.glb").exists()
    write(out, {output.RECORD: json.dumps(record | {"version": 2})})
    assert codes(fitted(game)[0]) == ["file/exists"]
