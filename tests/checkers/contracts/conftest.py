import textwrap

import pytest

from magicengine.api import ContractResult, check
from support.projects import write


class Outcome:
    def __init__(self, report):
        self.diagnostics, self.status = report.diagnostics, report.exit_status
        self.results = report.results_of(ContractResult)
        self.codes = [found.code for found in report.diagnostics]
        self.overs = [
            (found.subjects[0], *(found.data[key] for key in ("resource", "use", "limit")))
            for found in report.diagnostics
            if found.code == "contract/over"
        ]


@pytest.fixture
def judge(tmp_path):
    """Checks a project of `files` and one contract, whose `body` starts on line 2. Keywords go to `check`."""

    def judge(body, files, **options):
        write(tmp_path, files | {"specs/low.yaml": "kind: contract\n" + textwrap.dedent(body).lstrip("\n")})
        return Outcome(check(cwd=tmp_path, **options))

    return judge
