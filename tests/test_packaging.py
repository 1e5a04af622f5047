"""The wheel, built with no network from the files that git tracks."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from configparser import ConfigParser
from pathlib import Path

import pytest

from support.models import model
from support.projects import environment, write

CHECKOUT = Path(__file__).parents[1]
pytestmark = pytest.mark.skipif(not (CHECKOUT / ".git").exists(), reason="needs a git checkout")


@pytest.fixture(scope="module")
def tracked():
    names = subprocess.check_output(["git", "ls-files", "-z"], cwd=CHECKOUT, encoding="utf-8").split("\0")
    return [name for name in names if (CHECKOUT / name).is_file()]


@pytest.fixture(scope="module")
def unpacked(tracked, tmp_path_factory):
    copy, wheels, site = (tmp_path_factory.mktemp(name) for name in ("copy", "wheels", "site"))
    write(copy, {name: (CHECKOUT / name).read_bytes() for name in tracked})
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", "wheel", *options, "--wheel-dir", wheels, copy], check=True)
    shutil.rmtree(copy)
    (wheel,) = wheels.iterdir()
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    return site


def test_it_holds_every_file_of_every_source_folder_and_nothing_else(tracked, unpacked):
    folders = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["tool"]["setuptools"]["package-dir"].values()
    files = {path.relative_to(unpacked).as_posix() for path in unpacked.rglob("*") if path.is_file()}
    held = {name for name in files if ".dist-info/" not in name}
    assert held == {f"magicengine/{name}" for name in tracked if name.partition("/")[0] in folders}
    assert {"magicengine/specs/targets/tier0.yaml", "magicengine/api/py.typed"} <= held
    assert {"magicengine/script/__init__.pyi", "magicengine/scene/behaviour/library/core/vectors.py"} <= held


def test_its_command_runs_with_no_checkout(unpacked, tmp_path):
    entry_points = ConfigParser()
    entry_points.read(unpacked.glob("*.dist-info/entry_points.txt"))
    module, function = entry_points["console_scripts"]["me"].split(":")
    # `-S` skips the `.pth` file through which an editable install finds the checkout.
    python = [sys.executable, "-S", "-B", "-c", f"from {module} import {function}; raise SystemExit({function}())"]
    path = os.pathsep.join([str(unpacked), sysconfig.get_path("purelib"), sysconfig.get_path("platlib")])
    done = subprocess.run(
        [*python, "check", "a.glb", "--contract", "vrchat-mobile-good", "--target", "quest2", "--format", "json"],
        cwd=write(tmp_path, {"a.glb": model(10_001).glb()}),
        env=environment({"PYTHONPATH": path}),
        capture_output=True,
        encoding="utf-8",
    )
    assert (done.returncode, done.stderr) == (1, ""), done.stdout
    over = json.loads(done.stdout)["diagnostics"][0]
    assert (over["file"], over["data"]["limit"]) == ("builtin:contracts/vrchat-mobile-good.yaml", 10_000)
