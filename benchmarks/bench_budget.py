"""`me check` on a budget with no options, beside a process that only loads the same YAML."""

import sys
import tempfile
from pathlib import Path

import yaml
from budgets import as_spec, borrowing
from timing import ME, race, verdict

LOAD = "import sys, yaml; yaml.load(open(sys.argv[1], 'rb'), yaml.CSafeLoader)"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for size in (1000, 10_000, 100_000):
            text = yaml.dump(as_spec(borrowing(size)), Dumper=yaml.CSafeDumper, default_flow_style=None)
            Path(folder, f"{size}.yaml").write_text(text)
        commands = {f"me check, {n:,} accounts": [ME, "check", f"{n}.yaml"] for n in (1000, 10_000, 100_000)}
        commands["me check --format json, 10,000 accounts"] = [ME, "check", "10000.yaml", "--format", "json"]
        commands["yaml.load, 10,000 accounts"] = [sys.executable, "-c", LOAD, "10000.yaml"]
        small, medium, large, as_json, peer = race(commands, Path(folder), rounds=3).values()
    verdict("time against yaml.load", max(medium, as_json) / peer, at_most=1)
    verdict("time for ten times the accounts", max(medium / small, large / medium), at_most=12)


if __name__ == "__main__":
    main()
