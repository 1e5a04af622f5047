import json

import pytest

from magicengine.report.diagnostic import Place, Rule
from magicengine.report.model import Report, finalised

NOTE = Rule("a/note", "", "", "note").at(None, "note")
WARNING = Rule("a/warning", "", "", "warning").at(None, "warning")
BROKEN = Rule("a/broken", "", "").at(None, "broken")
UNJUDGED = Rule("a/unjudged", "", "", unjudged=True).at(None, "unjudged")


@pytest.mark.parametrize(
    ("found", "status", "strict_status"),
    [([], 0, 0), ([NOTE], 0, 0), ([WARNING], 0, 1), ([BROKEN, WARNING], 1, 1), ([BROKEN, UNJUDGED, BROKEN], 2, 2)],
)
def test_the_exit_status_is_that_of_the_worst_finding(found, status, strict_status):
    assert [Report(finalised(found, strict)).exit_status for strict in (False, True)] == [status, strict_status]


def test_a_finding_met_twice_is_reported_once():
    assert finalised([BROKEN, NOTE, BROKEN]) == (BROKEN, NOTE)


def test_the_json_has_its_fixed_fields_and_no_private_ones():
    place = Place("低.yaml", 6, 8, 2, "the line")
    found = Rule("a/b", "", "").at(place, 'a "b"\n', subjects=["c"], data={"use": 1}, help="d")
    fields = {"code": "a/b", "severity": "error", "message": 'a "b"\n', "file": "低.yaml", "line": 6, "column": 8}
    assert json.loads(Report((found,)).to_json()) == {
        "version": 1,
        "ok": False,
        "diagnostics": [fields | {"subjects": ["c"], "data": {"use": 1}, "help": "d"}],
        "results": [],
    }
