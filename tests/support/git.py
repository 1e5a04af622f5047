"""Real repositories, untouched by the settings of whoever runs the tests."""

import contextlib
import io
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from magicengine.cli.main import main
from support.projects import write


def isolate(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("GIT", "CI", "PRE_COMMIT"))]:
        monkeypatch.delenv(name)
    settings = {"CONFIG_GLOBAL": os.devnull, "CONFIG_NOSYSTEM": "1", "EDITOR": "true"}
    for role in ("AUTHOR", "COMMITTER"):
        settings |= {f"{role}_NAME": "Test", f"{role}_EMAIL": "test@example.com"}
    for name, value in settings.items():
        monkeypatch.setenv(f"GIT_{name}", value)


@dataclass
class Outcome:
    status: int
    diagnostics: list
    results: list

    def paths(self, code):
        return [found["subjects"][0] for found in self.diagnostics if found["code"].endswith(code)]

    @property
    def codes(self):
        return [found["code"].removeprefix("ownership/") for found in self.diagnostics]


@dataclass
class Repo:
    root: Path

    @staticmethod
    def init(root, branch="main"):
        root.mkdir(parents=True, exist_ok=True)
        Repo(root).git("init", "-b", branch)
        return Repo(root)

    def git(self, *args, check=True):
        done = subprocess.run(["git", *map(str, args)], cwd=self.root, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0 or not check, done.stderr
        return done.stdout.strip()

    def write(self, files):
        write(self.root, {name: json.dumps(c, indent=1) if isinstance(c, dict) else c for name, c in files.items()})

    def commit(self, files=None):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "Change files")

    def text(self, *args, folder="."):
        """Runs `me` in this process, and returns its exit status and what it printed."""
        with contextlib.chdir(self.root / folder), contextlib.redirect_stdout(io.StringIO()) as printed:
            return main(list(map(str, args))), printed.getvalue()

    def me(self, *args, folder="."):
        status, printed = self.text(*args, "--format", "json", folder=folder)
        report = json.loads(printed)
        return Outcome(status, report["diagnostics"], report["results"])
