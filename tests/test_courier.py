"""The 3D example, built as someone who has just cloned the repository would, and played in Python and in Chromium."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support.pages import Visits, chromium, drawn
from support.projects import me
from support.scenes import files_under

ROOT = Path(__file__).parents[1]
SCRIPT = yaml.safe_load((ROOT / "examples/courier/scripts/win.yaml").read_text())
MOST_MAIN_BYTES = 2_000_000


def results(courier, *args):
    report = json.loads(me(*args, "--strict", "--format", "json", cwd=courier).stdout)
    assert report["diagnostics"] == []
    return report["results"]


def built(courier, target):
    results(courier, "build", "--target", target, "-o", f"build/{target}")
    return files_under(courier / "build" / target)


@pytest.fixture(scope="module")
def courier(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example") / "courier"
    shutil.copytree(ROOT / "examples/courier", folder, ignore=shutil.ignore_patterns("assets", "build"))
    subprocess.run([sys.executable, folder / "make_models.py"], check=True)
    return folder


def test_its_levels_are_proved_and_need_their_jumps(courier):
    levels = [each for each in results(courier, "check", "--target", "wechat-android") if each["kind"] == "level"]
    assert [(each["name"], each["ok"]) for each in levels] == [("harbour", True), ("market", True), ("rooftops", True)]
    assert all(any("jump" in route["legs"] for route in each["routes"]) for each in levels)


def test_one_script_plays_it_to_the_end_with_one_digest_in_python_and_in_chromium(courier):
    """If the game no longer ends, tests/support/courier.py writes the script again."""
    (ended,) = (each for each in results(courier, "gate", "--point", "last=0") if each["kind"] == "snapshot")
    state = ended["snapshot"]
    assert (state["scene"], state["delivered"], state["best"]) == ("scenes/result", 23, state["seconds"])
    site = built(courier, "web")
    assert sum(len(data) for path, data in site.items() if not path.startswith("parts/")) < MOST_MAIN_BYTES
    with chromium() as browser, Visits(browser) as visits:
        (page := visits.page()).set_viewport_size({"width": 320, "height": 180})
        page.goto(f"{visits.host(site).url}?manual")
        page.evaluate("magicengine.ready")
        page.evaluate("([steps, script]) => magicengine.advance(steps, script)", [state["steps"], SCRIPT])
        assert page.evaluate("[magicengine.snapshot(), magicengine.digest()]") == [state, ended["digest"]]
        assert drawn(page).std() > 20 and visits.said == []


def test_its_main_package_on_wechat_is_under_2_mb(courier):
    files = built(courier, "wechat-android")
    later = tuple(each["root"] for each in json.loads(files["game.json"])["subpackages"])
    assert sum(len(data) for path, data in files.items() if not path.startswith(later)) < MOST_MAIN_BYTES
    assert any(path.endswith(".wasm.br") and path.startswith(later) for path in files)


def test_the_tutorial_is_under_100_lines():
    blocks = (ROOT / "docs/start/first-game.md").read_text().split("```")[1::2]
    files = {lines[1]: lines[2:] for lines in map(str.splitlines, blocks) if lines[0] in ("mir", "python", "yaml")}
    assert len(files) == 4 and sum(map(len, files.values())) < 100
