import os

import pytest
from hypothesis import HealthCheck, settings

# Each core has a worker of its own, and NumPy's idle threads would spin on the others.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# The same cases on every run, and no deadline: a busy machine must not fail a test.
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("ME_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture(autouse=True)
def no_speakers(monkeypatch):
    monkeypatch.setenv("ME_NO_AUDIO", "1")


@pytest.fixture(autouse=True)
def no_download(monkeypatch):
    monkeypatch.setenv("ME_SEARCH_MODEL", "none")


@pytest.fixture
def studio(tmp_path, monkeypatch):
    """A folder to check and build scenes in."""
    from support.git import isolate
    from support.scenes import Studio

    isolate(monkeypatch)
    monkeypatch.setenv("ME_DEBUG", "1")
    return Studio(tmp_path)
