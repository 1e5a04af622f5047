import dataclasses
import subprocess
import sys
from pathlib import Path

import pytest

from magicengine import api
from support.models import model, png
from support.projects import me, write


@pytest.fixture
def game(tmp_path):
    files = {"art/a.glb": model(2, "wall.png").glb(), "art/b.glb": model(3, "wall.png").glb(), "art/wall.png": png()}
    return write(tmp_path, files | {"specs/low.yaml": "{kind: contract, content: art/*.glb, each: {tri: 2}}"})


def test_the_public_names_are_exactly_these():
    results = ["AdviceResult", "AssetResult", "BudgetResult", "ContractResult", "LayoutResult", "TargetResult"]
    results += ["FitResult", "LevelResult", "SoundResult"]
    results += ["CritiqueResult", "StyleResult"]
    functions = ["build", "check", "fit", "inspect", "measure", "render"]
    functions += ["style_check", "style_measure"]
    results += ["CopyResult", "CreditResult", "EntryResult", "MatchResult"]
    functions += ["vault_add", "vault_credits", "vault_list", "vault_search", "vault_use"]
    results, functions = [*results, "GrowResult"], [*functions, "grow"]
    editing = ["ModelResult", "PatchResult", "QueryResult", "patch", "query"]
    assert dir(api) == sorted(
        [*results, "Diagnostic", "Report", "BuildResult", "FrameResult", "RunResult", *functions, *editing]
    )
    assert [getattr(api, name).__name__ for name in dir(api)] == dir(api)
    assert not hasattr(api, "Loan")


def test_importing_it_loads_nothing_else():
    code = "import sys, magicengine.api; print(*sorted(name for name in sys.modules if 'magicengine.' in name))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["magicengine.api"]


def test_it_reports_what_the_command_reports(game):
    assert api.check(cwd=game).to_json() == me("check", "--format", "json", cwd=game).stdout
    assert api.inspect("art", cwd=game).to_json() == me("inspect", "art", "--format", "json", cwd=game).stdout


def test_results_are_typed_and_frozen(game):
    report = api.check(cwd=game)
    (contract,), (found,) = report.results_of(api.ContractResult), report.diagnostics
    assert (type(report), type(found), report.ok, contract.total["tri"]) == (api.Report, api.Diagnostic, False, 5)
    with pytest.raises(dataclasses.FrozenInstanceError):
        contract.ok = True


def test_inspecting_a_folder_gives_its_models_and_counts_what_they_share_once(game):
    report = api.inspect("art", cwd=game)
    assert [(r.file, r.tri, r.tex) for r in report.results] == [("art/a.glb", 2, 84), ("art/b.glb", 3, 84)]
    assert (report.total["tri"], report.total["tex"]) == (5, 84)


def test_paths_may_be_text_paths_or_any_iterable(game, monkeypatch):
    monkeypatch.chdir(game)
    ways = ["art/a.glb", Path("art/a.glb"), [game / "art/a.glb"], iter(["art/a.glb"])]
    assert [[result.file for result in api.inspect(paths).results] for paths in ways] == [["art/a.glb"]] * 4


def test_bad_input_is_a_diagnostic_and_nothing_is_printed(game, capfd):
    reports = [api.inspect("gone.glb", cwd=game), api.inspect("art", target="nokia", cwd=game)]
    reports += [api.check("a\0.glb", cwd=game), api.check(contract="gone.yaml", cwd=game)]
    assert [report.exit_status for report in reports] == [2] * 4
    assert capfd.readouterr() == ("", "")


def test_a_second_call_sees_edits(game):
    assert not api.check(cwd=game).ok
    assert api.check(cwd=write(game, {"art/b.glb": model(1).glb()})).ok
