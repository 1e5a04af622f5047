import json

import pytest

from magicengine.api import AssetResult, ContractResult, check
from magicengine.checkers.run import Run, Settings
from magicengine.project.source import DiskSource
from magicengine.report.diagnostic import InputError
from magicengine.workflows.init import init
from support.models import model, picture, png
from support.projects import write

SMALL, HEAVY = model(10).glb(), model(2000).glb()


def start(root, files, cwd=None, targets=()):
    return init(Run(DiskSource(cwd or root), Settings(targets=targets)), write(root, files))[0]


@pytest.mark.parametrize(
    ("files", "ignored"),
    [
        ({"a.glb": SMALL, "art/deep/b.GLB": HEAVY, "ui/c.png": png()}, {"notes.txt": b"a"}),
        ({"art/a.glb": model(1, "wall.png").glb(), "art/sign.png": png(8, 8)}, {"art/wall.png": png()}),
        ({"art/a.blend": b"1", "art/a.tga": b"2", "art/a.aac": b"3", "art/a.glb": SMALL}, {}),
        ({"模型 [1]/#a: b's.glb": SMALL, "no/😀\u200d.glb": SMALL}, {}),
        ({"art/a.glb": SMALL}, {"art/.backup/a.glb": HEAVY, "art/node_modules/x/b.glb": HEAVY, "art/.c.glb": HEAVY}),
        ({"big.png": png(5000, 1)}, {}),
    ],
)
def test_the_contract_covers_the_content_and_passes(tmp_path, files, ignored):
    start(tmp_path, files | ignored)
    report = check(cwd=tmp_path, strict=True)
    assert report.diagnostics == ()
    assert {result.file for result in report.results_of(AssetResult)} == set(files)


def test_the_limits_catch_heavier_content_that_comes_later(tmp_path):
    start(tmp_path, {"art/a.glb": SMALL})
    report = check(cwd=write(tmp_path, {"art/new/b.glb": HEAVY}))
    assert {(found.code, found.subjects[0]) for found in report.diagnostics} == {("contract/over", "art/new/b.glb")}


def test_a_model_that_is_partly_unread_does_not_switch_off_the_limits_on_all_models(tmp_path):
    start(tmp_path, {"art/a.glb": SMALL, "art/odd.glb": model(1, picture(4, 4, "BMP")).glb()})
    assert check(cwd=tmp_path).ok
    assert check(cwd=write(tmp_path, {"art/a.glb": HEAVY})).exit_status == 1


@pytest.mark.parametrize(("side", "tier"), [(2048, "tier0"), (2049, "tier1")])
def test_the_target_is_the_lowest_tier_that_runs_the_content(tmp_path, side, tier):
    start(tmp_path, {"a.png": png(side, 1)})
    assert [result.target for result in check(cwd=tmp_path).results_of(ContractResult)] == [tier]


def test_a_target_file_is_written_as_seen_from_the_project(tmp_path):
    write(tmp_path, {"devices/phone.yaml": "kind: target"})
    start(tmp_path / "game", {"a.glb": SMALL}, cwd=tmp_path, targets=("devices/phone.yaml", "web"))
    assert [result.target for result in check("game", cwd=tmp_path).results_of(ContractResult)] == ["phone", "web"]


def test_the_first_line_leads_an_editor_to_the_schema(tmp_path):
    path = start(tmp_path, {})
    comment, _, schema = path.read_text().splitlines()[0].partition("$schema=")
    assert comment == "# yaml-language-server: "
    assert json.loads((path.parent / schema).read_text())["properties"]["kind"] == {"const": "contract"}
    assert [found.code for found in check(cwd=tmp_path).diagnostics] == ["check/no-limits"]


def test_an_existing_contract_is_kept(tmp_path):
    with pytest.raises(InputError, match="already there"):
        start(tmp_path, {"specs/contracts/content.yaml": "mine"})
    assert (tmp_path / "specs/contracts/content.yaml").read_text() == "mine"
