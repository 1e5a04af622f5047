import gc

import pytest

from magicengine.cli.main import main
from support.models import model
from support.projects import write


@pytest.fixture
def game(tmp_path):
    """`light.glb` meets the contract `low`, `heavy.glb` breaks it, and `bad.glb` cannot be read."""
    contract = "{kind: contract, content: [light.glb, heavy.glb], each: {tri: 1}}"
    files = {"light.glb": model(1).glb(), "heavy.glb": model(2).glb(), "bad.glb": b"glTF"}
    return write(tmp_path, files | {"specs/low.yaml": contract})


@pytest.fixture
def run(game, monkeypatch, capsys):
    """Runs a command line in this process, in `game`, and gives its exit status and output."""

    def run(line):
        return main(line.split()), capsys.readouterr().out

    monkeypatch.chdir(game)
    monkeypatch.setenv("ME_DEBUG", "1")
    threshold = gc.get_threshold()
    yield run
    gc.set_threshold(*threshold)
