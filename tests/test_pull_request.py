"""One repository, from `me init` through a baseline, a regression, a waiver and a fix, in every format."""

import json
import re
from xml.etree import ElementTree

from support.git import Repo, isolate
from support.models import model, png
from support.projects import me

CONTRACT = "specs/contracts/content.yaml"
WAIVER = """
waivers:
  - {rule: contract/over, subject: art/crate.glb, ceiling: {tri: 1500}, reason: Needed for the demo, approver: Art lead,
     expires: 2027-01-31}
"""


class Reports:
    """Of one run against main."""

    def __init__(self, repo, *args):
        files = {
            suffix: repo.root.parent / f"report.{suffix}" for suffix in ("json", "sarif", "xml", "md", "html", "txt")
        }
        flags = [part for file in files.values() for part in ("--report", file)]
        done = me("check", "--base", "main", "--format", "github", *flags, *args, cwd=repo.root)
        text = {suffix: file.read_text(encoding="utf-8") for suffix, file in files.items()}
        self.status, self.github = done.returncode, re.findall(r"^::(\w+) (.*)", done.stdout, re.MULTILINE)
        self.json, self.sarif = json.loads(text["json"]), json.loads(text["sarif"])["runs"][0]["results"]
        self.failures = [each.get("message") for each in ElementTree.fromstring(text["xml"].encode()).iter("failure")]
        self.markdown, self.html, self.text = text["md"], text["html"], text["txt"]

    def assert_fails_for(self, *files):
        errors = [found for found in self.json["diagnostics"] if found["severity"] == "error"]
        assert (self.status, [found["subjects"][0] for found in errors]) == (bool(files), list(files))
        annotations = [rest for level, rest in self.github if level == "error"]
        sarif = [result["message"]["text"] for result in self.sarif if result["level"] == "error"]
        for messages in (annotations, sarif, self.failures):
            assert len(messages) == len(files) and all(file in text for file, text in zip(files, messages, strict=True))
        for page in (self.markdown, self.html, self.text):
            assert ("Failed" in page, "Passed" in page) == (bool(files), not files)


def test_from_init_to_a_fix(tmp_path, monkeypatch):
    isolate(monkeypatch)
    repo = Repo.init(tmp_path / "game")
    repo.write({"art/statue.glb": model(2000, png(64, 64)).glb(), "art/crate.glb": model(200).glb()})
    assert me("init", cwd=repo.root).returncode == 0
    contract = re.sub(r"(each:\n  tri:) \S+", r"\1 1k", (repo.root / CONTRACT).read_text())
    contract = re.sub(r"(total:\n  tri:) \S+", r"\1 10k", contract)
    repo.commit({CONTRACT: contract})
    Reports(repo).assert_fails_for("art/statue.glb")

    assert me("check", "--write-baseline", cwd=repo.root).returncode == 0
    repo.commit()
    (known := Reports(repo)).assert_fails_for()
    assert known.sarif[0]["suppressions"] and all(
        "baseline" in page for page in (known.markdown, known.html, known.text)
    )

    repo.git("switch", "-c", "bigger-crate")
    repo.commit({"art/crate.glb": model(1400).glb()})
    (regression := Reports(repo)).assert_fails_for("art/crate.glb")
    assert all("+1,200" in page for page in (regression.markdown, regression.html, regression.text))
    line = contract.splitlines().index("each:") + 2
    assert any(f"file={CONTRACT}" in rest and f"line={line}" in rest for _, rest in regression.github)

    repo.commit({CONTRACT: contract + WAIVER})
    (waived := Reports(repo, "--today", "2027-01-31")).assert_fails_for()
    assert all("Needed for the demo" in page for page in (waived.markdown, waived.html, waived.text, str(waived.sarif)))
    Reports(repo, "--today", "2027-02-01").assert_fails_for("art/crate.glb")
    repo.write({"art/crate.glb": model(1501).glb()})
    Reports(repo, "--today", "2027-01-31").assert_fails_for("art/crate.glb")

    repo.commit({"art/crate.glb": model(150).glb()})
    (fixed := Reports(repo, "--today", "2027-01-31")).assert_fails_for()
    assert "waiver/unused" in [result["ruleId"] for result in fixed.sarif]
    assert all(re.search("[-−]50", page) for page in (fixed.markdown, fixed.html, fixed.text))
