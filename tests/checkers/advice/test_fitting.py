"""A failing check says whether `me fit` is worth trying. Where it says no, a fit is run to see that it is right."""

import subprocess
import sys

import pytest

from magicengine.api import AdviceResult, check, fit
from magicengine.report.html.page import render as html
from magicengine.report.text.spans import plain
from magicengine.report.text.writer import report_lines
from magicengine.report.writers.markdown.comment import render as markdown
from support.models import model, png
from support.projects import write
from support.scenes import ball_glb

IMPORT = '[remap]\n\nimporter="texture"\n\n[params]\n\ncompress/mode=0\nmipmaps/generate=true\nprocess/size_limit=0\n'
BALLS = {"a/one.glb": ball_glb(8, png(256, 256)), "a/two.glb": ball_glb(8)}
GODOT = {"project.godot": "config_version=5\n", "a/wall.png": png(512, 512), "a/wall.png.import": IMPORT}
PROTECTED = "\noverrides: [{content: [a/one.glb], protect: true}]"


@pytest.fixture
def checked(tmp_path):
    def checked(files, body):
        contract = f'kind: contract\ncontent: ["a/*.glb", "a/*.png", "a/*.usdz"]\n{body}\n'
        suffixes = {name.rpartition(".")[2] for name in files}
        for suffix in {"glb", "png", "usdz"} - suffixes:
            contract = contract.replace(f'"a/*.{suffix}", ', "").replace(f', "a/*.{suffix}"', "")
        return check(cwd=write(tmp_path, files | {"specs/low.yaml": contract}))

    return checked


def outlook(report):
    return [(each.name, each.subjects) for each in report.results_of(AdviceResult) if "fit" in each.name]


@pytest.mark.parametrize(
    ("files", "body", "expected"),
    [
        (BALLS, "each: {tri: 700}\ntotal: {tex: 100KB}", ("fit-files", ("tri", "tex"))),
        (BALLS, "total: {tri: 1400}" + PROTECTED, ("fit-files", ("tri",))),
        (GODOT, "total: {tex: 100KB}", ("fit-settings", ("tex",))),
        (GODOT | BALLS, "total: {tex: 400KB}", ("fit-settings", ("tex",))),
        (GODOT | BALLS, "total: {tex: 100KB}", ("fit-files", ("tex",))),
        (
            BALLS | {"specs/split.yaml": "kind: budget\naccounts: {balls: {limits: {tri: 1400}, content: [a/*.glb]}}"},
            "total: {tri: 9k}\nbudget: split",
            ("fit-files", ("tri",)),
        ),
    ],
)
def test_it_is_worth_trying(checked, files, body, expected):
    assert outlook(checked(files, body)) == [expected]


@pytest.mark.parametrize(
    ("files", "body", "words"),
    [
        (BALLS, "each: {tri: 700, extent: 1cm}", "it does not lower `extent`"),
        (BALLS, "total: {draw: 1}", "the total `draw` cannot go below 2"),
        (BALLS, "total: {tri: 700}" + PROTECTED, "the total `tri` cannot go below 768"),
        (BALLS, "each: {tex: 1KB}" + PROTECTED, "the `tex` of a/one.glb is in nothing that it may change"),
        ({"a/big.usdz": bytes(9000)}, "each: {size: 1KB}", "the `size` of a/big.usdz is in nothing that it may change"),
    ],
)
def test_it_says_what_stands_in_the_way(checked, tmp_path, files, body, words):
    (advice,) = [each for each in checked(files, body).results_of(AdviceResult) if "fit" in each.name]
    assert (advice.name, advice.message) == ("beyond-fit", f"`me fit` cannot meet these limits: {words}.")
    assert not fit(cwd=tmp_path, max_error=1).ok


def test_it_is_silent_where_no_limit_is_broken(checked):
    assert outlook(checked(BALLS, "each: {tri: 800}")) == []
    report = checked({"a/cut.glb": model().glb()[:30]}, "each: {tri: 800}")
    assert not report.ok and outlook(report) == []


def test_every_format_shows_it_and_none_as_a_saving(checked):
    report = checked({"a/one.glb": ball_glb(8)}, "each: {tri: 700}")
    words = "is worth trying: lighter files can lower "
    assert f"advice: `me fit -o FOLDER` {words}`tri`." in plain(report_lines(report))
    assert words in markdown(report) and "to save" not in markdown(report)
    assert words in html(report, {}) and "−0" not in html(report, {})


def test_it_decodes_nothing(checked, tmp_path):
    checked(BALLS, "each: {tri: 700, tex: 1KB}")
    script = "import sys; from magicengine.api import check; assert 'fit-files' in check().to_json()\n"
    script += "assert not {'numpy', 'PIL'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
