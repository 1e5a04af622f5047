import json
import subprocess
import sys
import time

import pytest

from magicengine.engine.runtime.logic.saved import SaveForm, values_of
from magicengine.engine.runtime.saves import Saves
from support.hosting import SAVES, VARIABLES, as_read, as_texts, save

FORM = SaveForm("game", VARIABLES)


def opened(folder, warnings):
    saves = Saves(lambda name: folder / f"{name}.json", warnings.append)
    return saves, saves.open(FORM)


def values_in(folder):
    return json.loads((folder / "game.json").read_text())["values"]


@pytest.mark.parametrize(("before", "words", "after", "count"), SAVES)
def test_a_save_opens_and_loses_nothing(tmp_path, before, words, after, count):
    for ending, text in as_texts(before).items():
        (tmp_path / ".".join(filter(None, ("game", ending, "json")))).write_text(text)
    saves, found = opened(tmp_path, warnings := [])
    saves.keep(values_of(found, FORM) | {"coins": 7})
    stored = {path.stem.partition(".")[2]: path.read_text() for path in tmp_path.iterdir()}
    assert (found, as_read(stored, after), len(warnings)) == (words, after, count)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_save_that_an_editor_has_rewritten_opens(tmp_path, encoding):
    (tmp_path / "game.json").write_text(json.dumps(save({"coins": 3}), indent=1), encoding, newline="\r\n")
    assert opened(tmp_path, [])[1]["coins"] == 3


def test_writes_are_spaced_and_two_runs_keep_each_others_changes(tmp_path):
    (first, _), (second, _) = opened(tmp_path, []), opened(tmp_path, [])
    first.keep(values_of({}, FORM))
    assert not list(tmp_path.iterdir())
    first.keep({"coins": 1})
    first.keep({"coins": 2})
    second.keep({"muted": True})
    assert values_in(tmp_path) == {"best": 1, "coins": 1, "muted": True}
    first.flush()
    assert values_in(tmp_path) == {"best": 1, "coins": 2, "muted": True}


def test_a_save_that_could_not_be_read_is_never_written_over(tmp_path):
    (tmp_path / "game.json").mkdir()
    saves, _ = opened(tmp_path, warnings := [])
    (tmp_path / "game.json").rmdir()
    (tmp_path / "game.json").write_text(json.dumps(save({"coins": 500})))
    saves.keep({"coins": 1})
    assert (values_in(tmp_path), [each.code for each in warnings]) == ({"coins": 500}, ["run/not-saved"])


def test_a_write_that_fails_is_told_once_and_tried_again(tmp_path):
    saves, _ = opened(folder := tmp_path / "saves", warnings := [])
    folder.write_text("in the way")
    saves.keep({"coins": 1})
    saves.flush()
    folder.unlink()
    saves.flush()
    assert (values_in(folder)["coins"], [each.code for each in warnings]) == (1, ["run/not-saved"])


_WRITER = f"""
import itertools, pathlib, sys
from magicengine.engine.runtime.saves import Saves, SaveForm
saves = Saves(lambda _: pathlib.Path(sys.argv[1], "game.json"), print)
saves.open(SaveForm("game", {VARIABLES}))
for count in itertools.count(1):
    saves.keep(dict(coins=count, best=count % 1000))
    saves.flush()
"""


def test_a_save_is_whole_at_every_moment_of_a_run_and_after_its_kill(tmp_path):
    seen, deadline = set(), time.monotonic() + 60
    with subprocess.Popen([sys.executable, "-c", _WRITER, tmp_path]) as writer:
        try:
            while len(seen) < 10 and time.monotonic() < deadline:
                if (tmp_path / "game.json").exists():
                    seen.add(values_in(tmp_path)["coins"])
                time.sleep(0.001)
        finally:
            writer.kill()
    _, words = opened(tmp_path, warnings := [])
    assert (len(seen), warnings, words["best"]) == (10, [], words["coins"] % 1000 << 16)
