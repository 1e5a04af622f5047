import subprocess
import sys

import pytest

from magicengine.authoring.vault.store import is_whole
from support.projects import ME
from support.scenes import files_under
from support.solids import box, glb
from support.vaults import CC0, add, entry, stored, vault_in

CRATE, PLANK = glb(box()), glb(box((2, 0.1, 0.3)))


def names(studio, *flags):
    return [each["name"] for each in studio.me("vault", "list", *flags).all("entry")]


@pytest.mark.parametrize("terms", [(), CC0[:2], CC0[2:], ("--licence", "free", *CC0[2:])])
def test_nothing_comes_in_without_a_licence_and_a_source(studio, terms):
    said = add(studio, {"a.glb": CRATE}, terms=terms)
    assert (said.status, said.faults, (studio.root / "vault").exists()) == (2, [("vault/no-provenance",)], False)


def test_adding_twice_adds_once_and_new_tags_join_the_old(studio):
    add(studio, {"a.glb": CRATE}, "--tag", "wood")
    before = files_under(studio.root / "vault")
    assert add(studio, {"elsewhere/a.glb": CRATE}).one("entry")["status"] == "unchanged"
    assert files_under(studio.root / "vault") == before
    again = add(studio, {"a.glb": CRATE}, "--tag", "prop").one("entry")
    assert (again["status"], again["tags"]) == ("updated", ["wood", "prop"])
    assert add(studio, {"a.glb": CRATE}, "--tag", "box", "--replace").one("entry")["tags"] == ["box"]


def test_a_name_that_is_taken_is_refused_unless_it_is_to_be_replaced(studio):
    add(studio, {"a.glb": CRATE})
    assert add(studio, {"other/A.glb": PLANK}).faults == [("vault/name-taken", "a")]
    assert add(studio, {"a.glb": CRATE}, "--licence", "MIT").faults == [("vault/name-taken", "a")]
    assert add(studio, {"other/A.glb": PLANK}, "--prefix", "kit-").one("entry")["name"] == "kit-A"
    assert add(studio, {"a.glb": PLANK}, "--replace").one("entry")["status"] == "replaced"
    assert {name.partition("/")[2] for name in files_under(studio.root / "vault/files")} == entry(studio, "a").stored
    studio.write({"a.glb": CRATE})
    assert studio.me("vault", "add", "a.glb", "other", *CC0, "--replace").faults == [("vault/name-taken", "a")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_sidecar_describes_its_file(studio, encoding):
    text = "name: 木箱\r\ntags: [wood, 1.10]\r\nlicence: cc-by-4.0\r\nunit: ft\r\nproperties: {faces: +z, bays: 2}\r\n"
    add(studio, {"a.glb": CRATE, "a.vault.yaml": text.encode(encoding)}, "--tag", "kit")
    found = entry(studio, "木箱")
    assert (found.tags, found.licence, found.source) == (("wood", "1.10", "kit"), "CC-BY-4.0", "A kit")
    assert (found.properties, found.extent) == ({"faces": "+z", "bays": 2}, (0.3048,) * 3)


def test_a_slip_in_a_sidecar_is_named(studio):
    [fault] = add(studio, {"a.glb": CRATE, "a.vault.yaml": "tags: [a]\nunits: cm"}).diagnostics
    assert (fault["file"], fault["line"], names(studio)) == ("a.vault.yaml", 2, [])


@pytest.mark.parametrize("name", ["../../up", "CON", "a: [b] #c", '"\\', "007", "😀" * 150])
def test_a_name_stays_text(studio, name):
    add(studio, {"a.glb": CRATE}, "--name", name, "--tag", name)
    assert (names(studio), entry(studio, name).tags) == ([name], (name,))
    copy = studio.root / studio.me("vault", "use", name).one("copy")["file"]
    assert copy.resolve().parent == (studio.root / "assets/vault").resolve()


def test_removing_keeps_the_files_that_another_entry_has(studio):
    for name, data in (("a", CRATE), ("b", CRATE), ("c", PLANK)):
        add(studio, {f"{name}.glb": data})
    assert studio.me("vault", "remove", "a", "cc").faults == [("vault/no-entry", "cc")]
    assert names(studio) == ["a", "b", "c"]
    studio.me("vault", "remove", "a", "c")
    assert {name.partition("/")[2] for name in files_under(studio.root / "vault/files")} == entry(studio, "b").stored


def test_a_broken_record_hides_no_other_and_keeps_its_files(studio):
    add(studio, {"a.glb": CRATE})
    add(studio, {"b.glb": CRATE})
    main = stored(studio, "a")
    studio.write({"vault/entries/a.json": "<<<<<<< ours"})
    said = studio.me("vault", "list")
    assert (said.status, said.one("entry")["name"], said.diagnostics[0]["file"]) == (2, "b", "vault/entries/a.json")
    studio.me("vault", "remove", "b")
    assert main.is_file()


def test_a_damaged_file_is_not_used_and_adding_again_mends_it(studio):
    add(studio, {"a.glb": CRATE})
    stored(studio, "a").write_bytes(PLANK)
    assert [fault[0] for fault in studio.me("vault", "use", "a").faults] == ["vault/damaged"]
    add(studio, {"a.glb": CRATE})
    assert studio.me("vault", "use", "a").status == 0


def test_projects_share_a_vault(studio, monkeypatch):
    add(studio, {"a.glb": CRATE}, "--vault", "common")
    assert (names(studio), names(studio, "--vault", "common")) == ([], ["a"])
    monkeypatch.setenv("ME_VAULT", str(studio.root / "common"))
    studio.write({"game/specs/c.yaml": "{kind: contract, total: {tri: 1k}}"})
    assert studio.me("vault", "use", "a", folder="game").one("copy")["file"] == "assets/vault/a.glb"


def killed_at(write, studio, *args):
    """Runs a command in a process that is killed as that write, from 0, is about to take effect. False if it ends."""
    script = f"""
import os, signal, sys
from magicengine.cli.main import main
def count(event, paths, writes=[]):
    if event == "os.rename" and "vault" in os.path.relpath(paths[1]).split(os.sep):
        if len(writes) == {write}:
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        writes.append(event)
sys.addaudithook(count)
sys.exit(main({args!r}))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=studio.root, capture_output=True, timeout=120)
    assert not done.stderr
    return done.returncode != 0


def test_a_kill_at_any_write_leaves_only_whole_entries_and_no_lock(studio):
    add(studio, {"a.glb": CRATE})
    studio.write({"a.glb": PLANK})
    for _ in range(3):  # One more file gets written each time, and the last write is the record.
        assert killed_at(1, studio, "vault", "add", "a.glb", *CC0, "--replace")
        assert (names(studio), entry(studio, "a").extent) == (["a"], (1, 1, 1))
        assert all(is_whole(vault_in(studio), name) for name in entry(studio, "a").stored)
    assert add(studio, {"a.glb": PLANK}, "--replace").one("entry")["status"] == "replaced"
    subprocess.run(["git", "init", "-q"], cwd=studio.root, check=True)
    seen = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard", "vault/files"], cwd=studio.root)
    assert {name.rpartition("/")[2] for name in seen.decode().split()} == entry(studio, "a").stored


def test_two_writers_lose_nothing(studio):
    for side, size in (("left", 1), ("right", 2)):
        studio.write({f"{side}/{name}.glb": glb(size * box()) for name in ("both", side)} | {f"{side}/same.glb": CRATE})
    commands = ([ME, "vault", "add", side, *CC0, "--tag", side] for side in ("left", "right"))
    writers = [subprocess.Popen(each, cwd=studio.root, stdout=subprocess.DEVNULL) for each in commands]
    assert sorted(each.wait(120) for each in writers) == [0, 2]
    assert (names(studio), set(entry(studio, "same").tags)) == (["both", "left", "right", "same"], {"left", "right"})
