"""How many seeds of each grammar of examples/town pass every rule, and how time grows with a town's size.

`python benchmarks/bench_grammars.py [SEEDS [GRAMMAR…]]`. Times are CPU seconds of this process, with the proof.
"""

import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from magicengine.authoring.grow.grow import grammar_named, grown
from magicengine.checkers.run import Run
from magicengine.project.source import DiskSource
from magicengine.project.vault import vault_of
from magicengine.report.findings import Findings

EXAMPLES = Path(__file__).parent.parent / "examples"


def timed(project: Path, name: str, seed: int, folder: str = "scenes") -> tuple[Findings, float]:
    run, start = Run(DiskSource(project)), time.process_time()
    growth = grown(run, vault_of(run.source), grammar_named(run, name), seed, project / folder / "benchmark.mir")
    return growth.findings, time.process_time() - start


def seeds(project: Path, name: str, count: int) -> None:
    passed, spent = 0, 0.0
    for seed in range(1, count + 1):
        findings, seconds = timed(project, name, seed)
        passed, spent = passed + (not findings.fails()), spent + seconds
        for fault in (fault for fault in findings.diagnostics if fault.severity == "error"):
            print(f"  seed {seed}: {fault.message}", flush=True)
    print(f"{name}: {passed} of {count} seeds pass, in {spent / count:.1f} s each", flush=True)


def ten_times(project: Path) -> None:
    """Ten towns in a row, against one. Neither has a budget, since a phone's would cut the larger short."""
    text = (project / "specs/grammars/town.yaml").read_text()
    text = re.sub(r"(?m)^(budget|contract|size|start):.*\n", "", text)
    figures = []
    for copies in (1, 1, 10):  # The first pays for imports.
        start = f"size: [{58 * copies}, 80]\nstart: {{columns: [{', '.join(['town'] * copies)}]}}\n"
        (project / "specs/grammars/towns.yaml").write_text(text + start)
        findings, seconds = timed(project, "towns", 1, "unlimited")  # The contract covers `scenes/`.
        if findings.fails():
            sys.exit(findings.diagnostics[0].message)
        figures.append((findings.results[0], seconds))
    for result, seconds in figures[1:]:
        things = f"{result.buildings} buildings and {result.props} props, with no room for {result.unaffordable} more"
        print(f"{things}, in {result.tri:,} triangles: {seconds:.1f} s")
    print(f"ten times the town takes {figures[2][1] / figures[1][1]:.1f}× the time (the target is at most 12×)")


def main() -> None:
    count, names = int(sys.argv[1]) if sys.argv[1:] else 100, sys.argv[2:] or ["town", "village", "flat", "ten-times"]
    with tempfile.TemporaryDirectory() as folder:
        for name in ("town", "courier"):
            shutil.copytree(EXAMPLES / name, Path(folder) / name)
        project = Path(folder).resolve() / "town"
        if not (project / "vault").exists():
            subprocess.run([sys.executable, project / "make_kit.py"], check=True, stdout=subprocess.DEVNULL)
        for name in names:
            if name == "ten-times":
                ten_times(project)
            else:
                seeds(project, name, count)


if __name__ == "__main__":
    main()
