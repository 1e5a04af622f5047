"""Feature packages: what the vault takes, what it refuses, and what a game gets."""

import shutil
from pathlib import Path

import pytest

from support.logic import after, session_of
from support.scenes import files_under, node
from support.solids import box, glb
from support.vaults import add

ROOT = Path(__file__).parents[3]
LICENSED = "--licence", "CC0-1.0", "--source", "A test"


@pytest.fixture
def counter(studio):
    shutil.copytree(ROOT / "tests/promises/version_1/counter", studio.root / "made/counter")
    return studio


def edit(studio, name, old, new):
    path = studio.root / "made/counter" / name
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_game_takes_a_feature_from_the_vault_and_plays_it(counter):
    assert counter.me("vault", "add", "made", *LICENSED).one("entry")["name"] == "counter"
    shutil.rmtree(counter.root / "made")
    scene = counter.me("vault", "use", "counter").one("copy")["file"]
    assert scene == "features/counter/counter.mir"
    session = session_of(counter, node("c", "scene.instance", f'scene="{scene}", with={{ worth=7 }}'))
    assert after(session, 3, {"tap"})["total"] == 7
    assert counter.me("vault", "use", "counter", "--max", "size=1KB").status != 0

    (counter.root / scene).write_text("// Mine now.\n")
    assert counter.me("vault", "use", "counter").status != 0
    assert (counter.root / scene).read_text() == "// Mine now.\n"


@pytest.mark.parametrize(
    ("file", "old", "new", "code"),
    [
        ("counter.mir", "total += worth", "total += 1", "gate/invariants"),
        ("feature.yaml", "gate: gate.yaml\n", "", "spec/invalid"),
        ("feature.yaml", "gate: gate.yaml", "gate: ../gate.yaml", "spec/invalid"),
        ("feature.yaml", "gate: gate.yaml", "gate: feature.yaml", "feature/gate"),
        ("feature.yaml", "{worth:", "{value:", "feature/interface"),
        ("feature.yaml", "tap: The input to press., ", "", "feature/interface"),
        ("counter.mir", "node worth", "node sign : shape.box {}\nnode worth", "feature/over"),
        (
            "counter.mir",
            "node worth",
            'node on : scene.link { attrs: { scene="../on.mir" } }\nnode worth',
            "feature/outside",
        ),
        (
            "trial.mir",
            'scene.instance { attrs: { scene="counter.mir", with={ worth=5 } } }',
            "group {}",
            "feature/gate",
        ),
    ],
)
def test_a_feature_that_is_not_what_it_says_is_refused(counter, file, old, new, code):
    counter.scene(node("a", "group"), name="made/on.mir")
    edit(counter, file, old, new)
    said = counter.me("vault", "add", "made/counter", *LICENSED)
    assert said.status != 0 and said.found(code)[0]["file"].startswith("made/counter/")
    assert files_under(counter.root / "vault") == {}


def test_a_failure_in_a_baseline_is_no_pass(counter):
    edit(counter, "counter.mir", "total += worth", "total += 1")
    assert counter.me("gate", "made/counter/gate.yaml", "--write-baseline").status == 0
    assert counter.me("vault", "add", "made/counter", *LICENSED).faults[-1][0] == "vault/refused"


def test_a_work_inside_a_feature_keeps_its_own_licence(counter):
    add(counter, {"bell.glb": glb(box())}, "--licence", "CC-BY-NC-4.0")
    counter.me("vault", "use", "bell", "-o", "made/counter")
    counter.me("vault", "add", "made/counter", *LICENSED)
    shutil.rmtree(counter.root / "made")
    counter.me("vault", "use", "counter")
    [credit] = [each for each in counter.me("vault", "credits").all("credit") if each["required"]]
    assert (credit["licence"], credit["files"]) == ("CC-BY-NC-4.0", ["features/counter/bell.glb"])

    said = counter.me("vault", "search", "counter", "--max", "size=1")
    assert (said.status, said.found("vault/left-out")[0]["subjects"]) == (0, ["counter"])


def test_adding_a_feature_runs_none_of_its_code(counter):
    counter.write({"made/counter/run.py": f"open({str(counter.root / 'ran')!r}, 'w')\ndef play(point): return {{}}\n"})
    edit(
        counter,
        "gate.yaml",
        "package: trial.mir\n    script: [{input: tap, at: 10, hold: 2, name: tap}]",
        "python: run.py:play",
    )
    assert counter.me("vault", "add", "made/counter", *LICENSED).found("feature/gate")
    assert not (counter.root / "ran").exists()


def test_the_couriers_four_are_taken(studio):
    said = studio.me("vault", "add", str(ROOT / "examples/courier/features"), *LICENSED)
    assert said.diagnostics == []
    assert [each["name"] for each in said.all("entry")] == ["follow-camera", "pause-menu", "pursuer", "touch-controls"]
