import shutil
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from magicengine import api
from magicengine.authoring.vault.search import fitting, index
from magicengine.authoring.vault.search.search import best_rows
from support.scenes import as_png
from support.solids import box, glb, ring
from support.vaults import add, found, record, stored, vault_in

NAMES = ["SM_streetLamp02", "firehydrant", "Café-Table", "红色沙发", "沙漠", "benches", "canopy", "lamp", "HTTPSign"]


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("lamp", ["lamp", "SM_streetLamp02"]),
        ("STREET lamps", ["SM_streetLamp02", "lamp"]),
        ("streetlamp", ["SM_streetLamp02"]),
        ("fire hydrant", ["firehydrant"]),
        ("cafe", ["Café-Table"]),
        ("ｔａｂｌｅ", ["Café-Table"]),
        ("沙发", ["红色沙发", "沙漠"]),
        ("a bench", ["benches"]),
        ("canopies", ["canopy"]),
        ("sign", ["HTTPSign"]),
        ('bench" OR name:* NOT (.*', ["benches"]),
        ("*", []),
        ("\udcff", []),
    ],
)
def test_words_are_split_and_folded(studio, words, names):
    for name in NAMES:
        record(studio, name)
    assert [match.name for match in api.vault_search(words, cwd=studio.root).results] == names


def test_a_name_counts_for_more_than_a_tag_and_a_rare_word_for_more_than_a_common_one(studio):
    record(studio, "a", description="An oak chair")
    record(studio, "b", tags=("chair",))
    record(studio, "old-chair")
    record(studio, "velvet-cushion")
    assert found(studio, "chair") == ["old-chair", "b", "a"]
    assert found(studio, "velvet", "chair", "--top", "1") == ["velvet-cushion"]
    assert studio.me("vault", "search", "chair").found("vault/by-words")
    assert studio.me("vault", "search", "chair", "--by-words").diagnostics == []
    nothing = studio.me("vault", "search", "dragon", "--by-words")
    assert (nothing.status, [each["code"] for each in nothing.diagnostics]) == (0, ["vault/no-match"])


@given(st.integers(0, 3000), st.integers(1, 12), st.sampled_from([0.002, 1]), st.integers(0, 99))
def test_the_best_rows_are_those_of_a_full_sort(length, count, spread, seed):
    scores = np.random.default_rng(seed).uniform(-spread, spread, length).astype(np.float32)
    rows = [row for row in np.argsort(-scores.round(3), kind="stable").tolist() if scores[row] > 0]
    assert best_rows(scores, count) == rows[:count]


def test_limits_that_no_fit_can_change(studio):
    record(studio, "bed", bounds=((0, 0, 0), (1, 0.5, 2)), tags=("Soft", "flat"), licence="MIT OR GPL-3.0-only")
    record(studio, "rug", bounds=((0, 0, 0), (2, 0.01, 1)), tags=("flat",), licence="CC0-1.0 AND CC-BY-4.0")
    record(studio, "bell", kind="sound")
    assert found(studio) == ["bed", "bell", "rug"]
    matches = studio.me("vault", "search", "--size", "2,0.5,1").all("match")
    assert [(match["name"], match["turned"]) for match in matches] == [("bed", True), ("rug", False)]
    assert found(studio, "--size", "2,0.49,1") == ["rug"]
    assert found(studio, "--size", "1.99,9,1.99") == []
    assert found(studio, "--tag", "flat", "--tag", "soft") == ["bed"]
    assert found(studio, "--type", "sound") == ["bell"]
    assert found(studio, "--licence", "mit", "--licence", "CC0-1.0") == ["bed", "bell"]


def test_a_licence_that_no_contract_allows_is_no_match(studio):
    record(studio, "free-chair")
    record(studio, "chair", licence="CC-BY-NC-4.0")
    contract = {"kind": "contract", "total": {"tri": 9}}
    studio.write({"specs/c.json": contract | {"licences": {"allow": "cc0-1.0"}}})
    said = studio.me("vault", "search", "chair")
    assert (said.one("match")["name"], said.found("vault/left-out")[0]["subjects"]) == ("free-chair", ["chair"])
    assert found(studio, "chair", "--licence", "CC-BY-NC-4.0") == ["chair"]
    studio.write({"specs/other.json": contract})
    assert found(studio, "chair") == ["chair", "free-chair"]


def test_what_is_over_a_limit_matches_only_if_a_real_fit_succeeds(studio, monkeypatch):
    add(studio, {"ring.glb": glb(ring(20, 10))})
    add(studio, {"ring-box.glb": glb(box())})
    fitted, plain = studio.me("vault", "search", "ring", "--max", "tri=390").all("match")
    assert (plain["fitted_cost"], fitted["cost"]["tri"]) == (None, 400)
    copy = studio.me("vault", "use", "ring", "--max", "tri=390").one("copy")
    assert (fitted["fitted_cost"], fitted["error"]) == (copy["cost"], copy["error"])
    assert copy["cost"]["tri"] <= 390

    said = studio.me("vault", "search", "ring", "--max", "tri=20")
    assert (said.status, said.one("match")["name"]) == (0, "ring-box")
    assert said.found("vault/left-out")[0]["subjects"] == ["ring"]

    monkeypatch.setattr(fitting, "taken", None)  # From here on, a fit would crash.
    assert found(studio, "ring", "--max", "tri=20") == ["ring-box"]
    assert found(studio, "ring", "--max", "tri=399", "--as-is") == ["ring-box"]
    assert found(studio, "ring", "--max", "tri=400") == ["ring", "ring-box"]
    assert "within the limits once fitted" in studio.text("vault", "search", "ring", "--max", "tri=390")[1]


def test_fits_are_bounded_and_one_that_could_not_be_tried_is_an_error(studio):
    for name in ("a", "b", "c"):
        record(studio, name, cost={"tri": 900})  # Its file is not there.
    record(studio, "d", cost={"tri": 9})
    said = studio.me("vault", "search", "--max", "tri=10", "--top", "2")
    assert (said.status, said.one("match")["name"]) == (2, "d")
    assert {code for code, *_ in said.faults} == {"vault/damaged"}
    assert "only the 2 most alike" in said.found("vault/left-out")[0]["message"]


def test_a_model_or_a_picture_finds_what_looks_like_it(studio):
    steps = np.concatenate([box((1, 0.3 * n, 0.4), (0, 0, 0.4 * n)) for n in (1, 2, 3)])
    for name, triangles in {"post": box((0.2, 2, 0.2)), "steps": steps, "tyre": ring(10, 6)}.items():
        add(studio, {f"{name}.glb": glb(triangles)}, "--tag", "solid" if name != "tyre" else "round")
    record(studio, "bell", kind="sound")
    studio.write({"q.glb": glb(3 * steps[..., [2, 1, 0]] * (1, 1, -1))})
    assert found(studio, "--like", "q.glb")[0] == "steps"

    tyre = ImageOps.mirror(Image.open(stored(studio, "tyre", "thumbnail")).convert("RGBA")).resize((90, 90))
    (picture := Image.new("RGB", (300, 200), "navy")).paste(tyre, (180, 30), tyre)
    picture.save(studio.root / "q.jpg")
    matches = found(studio, "--like", "q.jpg")
    assert (matches[0], "bell" in matches) == ("tyre", False)
    assert "tyre" not in found(studio, "solid", "--like", "q.jpg")

    studio.write({"blank.png": as_png(np.zeros((4, 4, 4), np.uint8)), "bad.png": b"no", "bad.glb": b"no", "a.txt": "a"})
    for file in ("blank.png", "bad.png", "bad.glb", "a.txt", "missing.png"):
        said = studio.me("vault", "search", "--like", file)
        assert (said.status, said.results, file in said.diagnostics[0]["message"]) == (2, [], True)


@pytest.mark.parametrize(
    "flags",
    [
        ["--size", "1,2"],
        ["--size", "1,nan,1"],
        ["--top", "0"],
        ["--type", "mesh"],
        ["--max", "bones=3"],
        ["--licence", "free"],
        ["--vault", "nowhere"],
        ["a" * 1001],
    ],
)
def test_a_bad_search_is_refused(studio, flags):
    record(studio, "chair")
    said = studio.me("vault", "search", *flags)
    assert (said.status, said.faults, said.results) == (2, [("vault/bad-search",)], [])


def test_the_index_follows_the_records_and_reads_only_what_changed(studio, monkeypatch):
    def afresh(words):
        monkeypatch.setattr(index, "_last", None)
        return found(studio, words)

    record(studio, "chair")
    record(studio, "table")
    time.sleep(0.03)  # A newer file's stamp is not trusted.
    assert found(studio, "oak") == []
    read = []
    monkeypatch.setattr(index, "_row", lambda *args, row=index._row: read.append(args[0]) or row(*args))
    record(studio, "table", tags=("oak",))
    assert afresh("oak") == ["table"]
    assert read == ["table.json"]

    file = index.cache_part(vault_in(studio), "words")
    for damaged in (file.read_bytes().replace(b'"oak"', b'"elm"'), file.read_bytes()[:99], b""):
        file.write_bytes(damaged)
        assert (afresh("oak"), found(studio, "--tag", "elm")) == (["table"], [])

    studio.write({"vault/entries/table.json": "{"})
    for _ in range(2):
        said = studio.me("vault", "search", "chair", "table")
        assert (said.status, said.one("match")["name"]) == (2, "chair")
    shutil.rmtree(studio.root / "vault/entries")
    assert found(studio, "chair") == []


def test_entries_keep_their_own_words_as_others_come_and_go(studio):
    for name in ("bench", "lamp", "well"):
        record(studio, name, tags=(f"{name}-tag", "old"))
    time.sleep(0.03)
    assert found(studio, "old") == ["bench", "lamp", "well"]
    (studio.root / "vault/entries/bench.json").unlink()
    record(studio, "anvil", description="Iron.")
    record(studio, "arch", description="Stone.")
    wanted = {"old": ["lamp", "well"], "bench": [], "iron": ["anvil"], "stones": ["arch"], "wells": ["well"]}
    assert {words: found(studio, words) for words in wanted} == wanted


def test_a_large_vault_in_memory_sees_what_commands_change(studio, monkeypatch):
    monkeypatch.setattr(index, "_SMALL", 0)
    record(studio, "crate-old")
    time.sleep(0.03)
    assert found(studio, "crate") == ["crate-old"]
    add(studio, {"crate.glb": glb(box())})
    assert found(studio, "crate") == ["crate", "crate-old"]
    studio.me("vault", "remove", "crate")
    assert found(studio, "crate") == ["crate-old"]
