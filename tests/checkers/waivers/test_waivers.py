import datetime

import pytest

from magicengine import api
from magicengine.checkers.waivers.faults import WAIVABLE, file_subject
from magicengine.specs.schema import schema_for
from magicengine.workflows.rules import all_rules
from support.models import png

EACH = "content: art/*.glb\neach: {tri: 100}"
COUCH = "rule: contract/over, subject: art/couch.glb, ceiling: {tri: 130}"
WAIVED, OVER, UNUSED = "note contract/over", "error contract/over", "warning waiver/unused"


def test_every_rule_that_judges_content_is_waivable_or_known_not_to_be():
    about_the_spec = {"contract/no-content", "contract/unused-override", "contract/unmeasured", "layout/no-entry"}
    about_the_spec |= {"budget/replaces-total", "budget/no-choice", "budget/stale-lock", "contract/no-game-json"}
    about_the_spec |= {"level/not-the-game"}  # The spec describes another game, and is what must change.
    about_the_spec |= {"level/cut-off"}  # It tells of one change, and is gone once that is merged.
    rules = [
        r
        for r in all_rules().values()
        if r.code.startswith(("contract/", "target/", "budget/", "layout/", "level/", "package/not-up"))
    ]
    seven = ("duration", "peak", "dc", "seam", "channels", "loudness", "size")  # The other rules are about recipes.
    rules += [all_rules()[f"sound/{name}"] for name in seven]
    assert {r.code for r in rules if not r.unjudged and r.severity != "note"} - about_the_spec == {
        code for code, rule in WAIVABLE.items() if rule.subject != "file or part"
    }
    assert set(WAIVABLE) - set(all_rules()) == {"asset/reader-failed"}  # Stored waivers and baselines may name it.


def test_the_schema_of_a_layout_takes_just_the_figures_of_its_rules():
    ceiling = schema_for("layout")["properties"]["waivers"]["items"]["properties"]["ceiling"]
    figures = {name for code, rule in WAIVABLE.items() if code.startswith("layout/") for name in rule.figures}
    assert set(ceiling["properties"]) == figures


def test_a_waived_fault_is_a_note_that_names_its_waiver(game):
    game.spec("contract", EACH, f"{COUCH}, expires: 2027-03-31")
    assert game.check("--strict", "--today", "2027-03-31") == (0, [WAIVED])
    waiver = {"reason": "Agreed", "approver": "art-lead", "expires": "2027-03-31", "file": "specs/low.yaml", "line": 5}
    assert game.found[0]["data"]["waiver"] == waiver
    assert game.results[0]["ok"]
    text = game.text("--today", "2027-03-31")
    assert "waived by art-lead until 2027-03-31: Agreed" in text
    assert "contract low: met" in text and text.endswith("Passed, with 1 waived.\n")
    assert text == game.text("--today", "2020-01-01")


@pytest.mark.parametrize(
    ("tri", "today", "why", "words"),
    [(131, "2027-03-31", "exceeded", "allows at most 130"), (130, "2027-04-01", "expired", "expired on 2027-03-31")],
)
def test_it_fails_again_and_says_why(game, tri, today, why, words):
    game.spec("contract", EACH, f"{COUCH}, expires: 2027-03-31")
    game.write({"art/couch.glb": tri})
    assert game.check("--today", today) == (1, [OVER])
    (found,) = game.found
    assert found["message"].endswith(words) and found["data"]["lapsed_waiver"]["why"] == why
    assert "waiver" not in found["data"] and not game.results[0]["ok"]


@pytest.mark.parametrize(("expires", "status"), [("2001-01-01", 1), ("9999-01-01", 0)])
def test_the_clock_decides_if_no_day_is_given(game, expires, status):
    game.spec("contract", EACH, f"{COUCH}, expires: {expires}")
    assert game.check()[0] == status


def test_the_api_takes_a_day_in_any_usual_form(game):
    game.spec("contract", EACH, f"{COUCH}, expires: 2027-03-31")
    days = ["2027-03-31", datetime.date(2027, 4, 1), datetime.datetime(2027, 3, 31, 23), "31/03/2027", "", "20270331"]
    assert [api.check(today=day).exit_status for day in days] == [0, 1, 0, 2, 2, 2]
    assert game.check("--today", "2027-02-30") == (2, ["error waiver/bad-today"])


def test_a_renewed_waiver_beside_an_expired_one_holds(game):
    game.spec("contract", EACH, f"{COUCH}, expires: 2001-01-01", COUCH)
    assert game.check() == (0, [WAIVED])


def test_it_covers_only_its_own_file_figure_and_spec(game):
    game.spec("contract", "content: art/*.glb\neach: {tri: 10, draw: 0}", COUCH)
    game.spec("contract", EACH, name="other")
    assert game.check()[0] == 1
    waived = [
        (d["data"]["contract"], d["subjects"], d["data"]["resource"]) for d in game.found if "waiver" in d["data"]
    ]
    assert waived == [("low", ["art/couch.glb"], "tri")] and len(game.found) == 5


@pytest.mark.parametrize("subject", ["art/couch.glb", "./art/couch.glb", r"art\couch.glb", "[art/couch.glb]"])
def test_a_file_is_named_from_the_root_wherever_the_command_runs(game, monkeypatch, subject):
    game.spec("contract", EACH, COUCH.replace("art/couch.glb", subject))
    monkeypatch.chdir("art")
    assert game.check() == (0, [WAIVED])


@pytest.mark.parametrize("on_disk", ["cafe\u0301", "caf\udcc3\udca9"], ids=["decomposed", "ascii-locale"])
def test_a_name_has_one_spelling_on_every_system(tmp_path, on_disk):
    assert file_subject(tmp_path / f"{on_disk}.glb", tmp_path) == "caf\xe9.glb"


def test_a_file_named_total_is_not_the_total(game):
    game.write({"total": b"12345"})
    body, waiver = "content: total\neach: {size: 1}\ntotal: {size: 1}", "rule: contract/over, ceiling: {size: 5}"
    for subject, found in (("total", [OVER, WAIVED]), ("./total", [WAIVED, OVER])):
        game.spec("contract", body, f"{waiver}, subject: {subject}")
        assert game.check() == (1, found)


def test_a_total_stays_waived_when_its_largest_files_change(game):
    game.spec(
        "contract", "content: art/*\ntotal: {tri: 100}", "rule: contract/over, subject: total, ceiling: {tri: 150}"
    )
    assert game.check() == (0, [WAIVED])
    game.write({"art/couch.glb": 1, "art/piano.glb": 119})
    assert game.check() == (0, [WAIVED])
    game.write({"art/stool.glb": 1})
    assert game.check() == (1, [OVER])


@pytest.mark.parametrize(("level", "found"), [("", [WAIVED, WAIVED]), (", level: den", [WAIVED, OVER])])
def test_a_level_narrows_a_total(game, level, found):
    body = "levels: {den: art/couch.glb, hall: art/chair.glb}\ntotal: {tri: 10}"
    game.spec("contract", body, f"rule: contract/over, subject: total, ceiling: {{tri: 1k}}{level}")
    assert game.check()[1] == found


def test_targets_narrow_a_waiver(game):
    game.spec("contract", f"{EACH}\ntargets: [tier0, tier1]", f"{COUCH}, targets: tier1")
    assert game.check() == (1, [OVER, WAIVED])
    assert [result["ok"] for result in game.results if result["kind"] == "contract"] == [False, True]


def test_an_image_that_the_device_cannot_take_is_waived_up_to_a_size(game):
    waiver = "rule: target/unsupported, subject: sky.png, ceiling: {texture_size: 20000}"
    game.spec("contract", "content: sky.png\ntargets: tier0", waiver)
    game.write({"sky.png": png(20000, 1)})
    assert game.check() == (0, ["note target/unsupported"])
    game.write({"sky.png": png(20001, 1)})
    assert game.check() == (1, ["error target/unsupported"])


BUDGET = "limits: {tri: 1k}\naccounts: {props: {limits: {tri: 100}, content: art/*.glb}}"
PROPS = "rule: budget/over, subject: props, ceiling: {tri: 150}"


@pytest.mark.parametrize("holder", ["budget alone", "budget", "contract"])
def test_an_account_is_waived_by_its_budget_or_its_contract(game, holder):
    game.spec("budget", BUDGET, *[PROPS] * (holder != "contract"), name="split")
    if holder != "budget alone":
        game.spec("contract", "content: art/*.glb\nbudget: split", *[PROPS] * (holder == "contract"))
    assert game.check() == (0, ["note budget/over"])
    assert "budget split: over, by known faults only" in game.text()
    assert [(r["status"], r["ok"]) for r in game.results if r["kind"] == "budget"] == [("infeasible", True)]
    comment, page = game.text("--format", "markdown"), game.text("--format", "html")
    assert "by known faults only" in comment and "❌" not in comment
    assert "by known faults only" in page and "Cannot be met" not in page
    assert 'name="budget split" />' in game.text("--format", "junit")
    game.write({"art/stool.glb": 1})
    assert game.check() == (1, ["error budget/over"])
    assert "budget split: cannot be met" in game.text()
    assert "❌ Budget" in game.text("--format", "markdown") and "Cannot be met" in game.text("--format", "html")


def test_a_warning_is_waived_only_if_each_of_its_figures_is(game):
    body = "limits: {tri: 10, draw: 10}\naccounts: {a: {limits: {tri: 11, draw: 11}}}"
    game.spec("budget", body, "rule: budget/over-allocated, subject: /, ceiling: {tri: 11}")
    assert game.check("--strict") == (1, ["error budget/over-allocated"])
    game.spec("budget", body, "rule: budget/over-allocated, subject: /, ceiling: {tri: 11, draw: 11}")
    assert game.check("--strict") == (0, ["note budget/over-allocated"])


@pytest.mark.parametrize(
    ("waiver", "code", "words"),
    [
        (COUCH.replace("/over", "/ovr"), "unknown-name", "Did you mean `contract/over`?"),
        (COUCH.replace("contract/over", "asset/unreadable"), "invalid", "can never be waived"),
        (COUCH.replace("contract/over", "asset/lfs-pointer"), "invalid", "can never be waived"),
        (COUCH.replace("/over", "/no-content"), "invalid", "cannot be waived"),
        (COUCH.replace("contract/over", "layout/collision"), "invalid", "cannot be waived in a contract"),
        ("rule: contract/over, subject: art/couch.glb", "invalid", "needs a `ceiling`"),
        (COUCH.replace("{tri: 130}", "{}"), "invalid", "needs a `ceiling`"),
        (COUCH.replace("{tri: 130}", "130"), "invalid", "must be a mapping"),
        (COUCH.replace("130", "2MB"), "invalid", "not a count"),
        (COUCH.replace("130", ".nan"), "invalid", "not a count"),
        (COUCH.replace("130", "13.000"), "invalid", "ambiguous"),
        (COUCH.replace("tri: 130", "extent: [1, 2, 3]"), "invalid", "a list is not a length"),
        (COUCH.replace("tri", "tris"), "unknown-key", "Did you mean `tri`?"),
        (COUCH.replace("contract/over", "target/unsupported"), "invalid", "has no figure `tri`"),
        (COUCH.replace("/over", "/growth"), "invalid", "must be `total`"),
        (COUCH.replace("couch", "*"), "invalid", "cannot be a glob"),
        (COUCH.replace("art/couch.glb", "[a, b]"), "invalid", "must be one file, or `total`"),
        (f"{COUCH}, targets: teir0", "unknown-name", "Did you mean `tier0`?"),
        (f"{COUCH}, expires: 2027-02-30", "invalid", "not a day of the calendar"),
        (f"{COUCH}, expires: 01/02/2027", "invalid", "a date such as"),
        (f"{COUCH}, expires: 2027", "invalid", "a date such as"),
    ],
)
def test_a_bad_waiver_is_refused_at_its_line_and_waives_nothing(game, waiver, code, words):
    game.spec("contract", EACH, waiver)
    status, found = game.check()
    first = game.found[0]
    assert (status, found[0], first["line"]) == (2, f"error spec/{code}", 5)
    assert words in f"{first['message']} {first['help']}" and WAIVED not in found


@pytest.mark.parametrize("rest", ["reason: x", "approver: x", "reason: ' ', approver: x", "reason: x, approver: ''"])
def test_a_reason_and_an_approver_are_required(game, rest):
    game.spec("contract", f"{EACH}\nwaivers: [{{{COUCH}, {rest}}}]")
    assert game.check() == (2, ["error spec/invalid"])


@pytest.mark.parametrize(
    ("narrowed", "flags", "is_reported"),
    [
        ("", "", True),
        ("", "specs/low.yaml", True),
        ("", "--target tier0", False),
        ("", "--target tier0 --target tier1", True),
        (", targets: tier0", "--target tier0", True),
        (", targets: tier0", "--target tier1", False),
        (", targets: tier2", "", False),
        ("", "art/chair.glb --contract low", False),
        ("", "art/couch.glb --contract low", True),
    ],
)
def test_an_unused_waiver_is_reported_if_the_run_could_have_met_it(game, narrowed, flags, is_reported):
    game.spec("contract", f"{EACH}\ntargets: [tier0, tier1]", COUCH + narrowed)
    game.write({"art/couch.glb": 100})
    assert game.check(*flags.split()) == (0, [UNUSED] * is_reported)


def test_a_waiver_of_a_file_that_cannot_be_read_is_neither_met_nor_unused(game):
    game.spec("contract", EACH, COUCH)
    game.write({"art/couch.glb": b"glTF"})
    status, found = game.check()
    assert status == 2 and len(found) == 1


def test_an_inherited_waiver_is_unused_only_if_no_heir_needs_it(game):
    game.spec("contract", "each: {tri: 100}", COUCH, name="base")
    game.spec("contract", "extends: base\ncontent: art/couch.glb", name="den")
    game.spec("contract", "extends: base\ncontent: art/chair.glb", name="hall")
    assert game.check() == (0, [WAIVED])
    assert game.check("specs/hall.yaml") == (0, [])
    game.write({"art/couch.glb": 1})
    assert game.check() == (0, [UNUSED])


@pytest.mark.parametrize(
    ("waiver", "meant"),
    [
        (COUCH.replace("couch", "cuoch"), "subject: art/couch.glb, ceiling: {tri: 120}"),
        (COUCH.replace("tri", "tex"), "subject: art/couch.glb, ceiling: {tri: 120}"),
        (COUCH.replace("art/couch.glb", "den"), "subject: total, level: den, ceiling: {tri: 120}"),
    ],
)
def test_a_near_miss_is_told_what_to_write(game, waiver, meant):
    game.spec("contract", "levels: {den: art/couch.glb}\neach: {tri: 100}\ntotal: {tri: 100}", waiver)
    assert game.check() == (1, [OVER, OVER, UNUSED])
    assert meant in game.found[-1]["help"]
