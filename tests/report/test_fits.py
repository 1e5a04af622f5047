"""The report of a fit, for three files and for thousands."""

import io
import re
from base64 import b64decode

import numpy as np
import PIL.Image

from magicengine.authoring.fit.rules import NO_FIT
from magicengine.report.breakdowns import Preview
from magicengine.report.fits import FitChange, FitResult
from magicengine.report.html.page import render as html
from magicengine.report.model import Report
from magicengine.report.results import ContractResult, Usage
from magicengine.report.text.spans import plain
from magicengine.report.text.writer import report_lines
from magicengine.report.writers.junit import render as junit
from magicengine.report.writers.markdown.comment import render as markdown
from support.models import picture
from support.scenes import as_png


def changed(file, error):
    changes = (
        FitChange("prune", file, "2 unused meshes", 0, "the limit"),
        FitChange("resize-image", f"{file}#1", "64×64 → 8×8", error, "the limit"),
    )
    return FitResult(file, "changed", {"tri": 900, "draw": 2}, {"tri": 400, "draw": 2}, changes, error, f"out/{file}")


def kept(file, reason="the contract protects it"):
    return FitResult(file, "kept", {"tri": 5}, {"tri": 5}, (), 0, reason=reason)


FEW = changed("a.glb", 0.0004), changed("b.glb", 0.031), kept("c.glb")
MANY = (*(changed(f"m{n}.glb", n / 1e5) for n in range(3000)), *(kept(f"k{n}.glb", f"cause {n}") for n in range(500)))


def text(results):
    return plain(report_lines(Report(results=results), summary=False))


def pictures(page):
    return [PIL.Image.open(io.BytesIO(b64decode(data))) for data in re.findall(r'png;base64,([^"]+)', page)]


def test_a_nearest_miss_does_not_read_as_if_it_had_been_written():
    report = Report((NO_FIT.at(None, "nothing fits"),), FEW)
    for page in (plain(report_lines(report)), html(report, {}), markdown(report)):
        assert "othing was written; the nearest miss has changes to 2 of 3 files" in page


def test_a_few_files_are_told_in_full_with_the_worst_first():
    assert text(FEW) == (
        "fit: changes to 2 of 3 files, with an error of at most 3.1%; 1 left alone\n"
        "  file         tri  error\n"
        "  b.glb  900 → 400   3.1%\n"
        "  a.glb  900 → 400  <0.1%\n"
        "\n"
        "  b.glb → out/b.glb\n"
        "    resize-image   3.1%  image 1: 64×64 → 8×8, for the limit\n"
        "    prune            0%  2 unused meshes, for the limit\n"
        "  a.glb → out/a.glb\n"
        "    resize-image  <0.1%  image 1: 64×64 → 8×8, for the limit\n"
        "    prune            0%  2 unused meshes, for the limit\n"
        "  left alone: c.glb: the contract protects it\n"
    )


def test_the_table_keeps_to_what_is_limited():
    result = FitResult("a.glb", "changed", {"tri": 9, "mem": 900}, {"tri": 4, "mem": 400}, (), 0.01)
    contract = ContractResult("low", None, True, 1, {"tri": 4}, {}, (Usage("total", "tri", 4, 5),))
    assert text((result, contract)).splitlines()[1].split() == ["file", "tri", "error"]


def test_thousands_fit_on_a_screen_and_in_a_comment():
    lines = text(MANY).splitlines()
    assert len(lines) < 30 and lines[2].split()[0] == "m2999.glb"
    assert "  … and 2,988 more files, which --format json lists" in lines
    assert ["resize-image", "3,000", "3%"] in [line.split()[:3] for line in lines]
    comment = markdown(Report(results=MANY))
    assert len(comment) < 65_000 and "| `m2999.glb` | 900 → 400 | 3% |" in comment and "5,950 more" in comment


def test_names_stay_text():
    name = "<img src=x>|*`a`*\n.glb"
    preview = Preview(name, picture(8, 8, "PNG"), picture(8, 8, "PNG"))
    report = Report(results=(changed(name, 0.01), kept("b", name)), _previews=lambda: [preview])
    assert "<img src=x" not in html(report, {}) and "\n.glb" not in text(report.results)
    assert "<img" not in re.sub(r"``.*?``|\\<", "", markdown(report))


def test_a_nearest_miss_is_no_passed_test():
    assert "a.glb" not in junit(Report(results=FEW))


def test_the_difference_is_bright_only_where_colour_or_outline_changed():
    before = np.zeros((4, 4, 4), np.uint8)
    before[:2] = 0, 0, 0, 255
    after = before.copy()
    after[0, 0, 3], after[1, 1, 2], after[3, 3, 0] = 0, 10, 255  # The last cannot be seen.
    previews = [Preview("a.glb", as_png(before), as_png(after))]
    *_, heat = pictures(html(Report(results=FEW, _previews=lambda: previews), {}))
    assert np.asarray(heat).tolist() == [[255, 0, 0, 0], [0, 40, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]]


def test_the_page_is_bounded_and_spends_its_room_on_the_worst():
    noise = as_png(np.random.default_rng(1).integers(0, 256, (256, 256, 4), np.uint8))
    page = html(Report(results=MANY, _previews=lambda: [Preview(r.file, noise, noise) for r in MANY]), {})
    shown = re.findall(r'alt="After: m([0-9]+)', page)
    assert len(page) < 13 << 20 and shown == [str(2999 - n) for n in range(len(shown))] and len(shown) > 10
    assert f">m{2999 - len(shown)}.glb</th>" in page
