import copy

import pytest

from support.git import Repo, isolate

POLICY = {
    "kind": "sectors",
    "sectors": {
        "core": {
            "title": "Core",
            "owns": ["core/**", "gfx/api.h", "plan/**", "interface/**"],
            "reviewers": ["@x/core"],
        },
        "gfx": {"owns": ["gfx/**"], "denied": ["NOTES.md", "secrets/**"]},
    },
    "forbidden": ["out/**"],
    "generated": ["gfx/index.json"],
    "shared": ["*.md"],
    "unrestricted": ["feature/**"],
}


@pytest.fixture(autouse=True)
def isolated(monkeypatch):
    isolate(monkeypatch)


@pytest.fixture
def policy():
    return copy.deepcopy(POLICY)


@pytest.fixture
def repo(tmp_path, policy):
    """On the branch of `gfx`."""
    repo = Repo.init(tmp_path / "repo")
    repo.commit({"plan/agents.json": policy, "core/a.py": "a\n", "gfx/api.h": "int f();\n", "gfx/b.py": "b\n"})
    repo.git("switch", "-c", "agent/gfx")
    return repo


@pytest.fixture
def on_main(repo):
    """Commits files to main, and comes back."""

    def on_main(files):
        repo.git("switch", "main")
        repo.commit(files)
        repo.git("switch", "-")

    return on_main
