"""The commit guard beside a Python that does nothing, and `me own who` beside the `codeowners` package."""

import json
import random
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from timing import PEERS, race, verdict

ROOT = Path(__file__).resolve().parent.parent
PEER = """
import json, sys
sys.path.insert(0, sys.argv[1])
from codeowners import CodeOwners
owners = CodeOwners(open("CODEOWNERS").read())
print(json.dumps([{"path": path, "owners": owners.of(path)} for path in sys.stdin.read().split()]))
"""


def installed(folder: Path) -> Path:
    """As a user has it. An editable install slows every start of Python, which would flatter the ratio."""
    venv.create(folder, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--quiet"]
    source = shutil.copytree(ROOT, folder / "source", ignore=shutil.ignore_patterns(".*", "build", "*.egg-info"))
    subprocess.run([*pip, "--no-deps", source], check=True)
    return folder / "bin"


def make_repository(root: Path) -> None:
    rng = random.Random(0)
    folders = [f"pkg{package}/mod{module}" for package in range(50) for module in range(30)]
    paths = [f"{folder}/file{n}.{rng.choice(['py', 'h', 'png', 'md'])}" for folder in folders for n in range(20)]
    globs = [*(f"pkg{n}/**" for n in range(50)), *(f"{folder}/**" for folder in rng.sample(folders, 300))]
    globs += [*rng.sample(paths, 100), *(f"**/file{n}.{suffix}" for n in range(20, 45) for suffix in ("h", "md"))]
    sectors = {f"S{n}": {"owns": globs[n::10]} for n in range(10)}
    files = dict.fromkeys(paths, "x\n") | {
        "plan/agents.json": json.dumps({"kind": "sectors", "sectors": sectors}),
        "CODEOWNERS": "".join(f"/{glob} @studio/s{index % 10}\n" for index, glob in enumerate(globs)),
        "paths.txt": "\n".join(paths),
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    git = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    for command in ("init -q -b main", "add -A", "commit -qm Start", "switch -qc agent/S0"):
        subprocess.run([*git, *command.split()], cwd=root, check=True)
    for path in globs[350:450:10]:
        (root / path).write_text("changed\n")
    subprocess.run([*git, "add", "-u"], cwd=root, check=True)


def main() -> None:
    if not (PEERS / "codeowners").exists():
        subprocess.run(
            [sys.executable, "-m", "pip", "install", "-q", "--target", PEERS, "codeowners==0.9.0"], check=True
        )
    with tempfile.TemporaryDirectory() as folder:
        scripts, root = installed(Path(folder, "venv")), Path(folder, "repository")
        make_repository(root)
        me, python = scripts / "me", scripts / "python"
        commands = {"me own files --staged": [me, "own", "files", "--staged"], "python -c pass": [python, "-c", "pass"]}
        guard, nothing = race(commands, root, rounds=30).values()
        verdict("the guard against Python's start, with 30,000 files", guard / nothing, at_most=8)
        who = [me, "own", "who", "--stdin", "--format", "json"]
        commands = {"me own who": who, "me own who --codeowners": [*who, "--codeowners", "CODEOWNERS"]}
        commands["codeowners"] = [python, "-c", PEER, PEERS]
        *ours, peer = race(commands, root, rounds=3, stdin=root / "paths.txt").values()
        verdict("times as fast as codeowners, on 30,000 paths and 500 rules", peer / max(ours), at_least=3)


if __name__ == "__main__":
    main()
