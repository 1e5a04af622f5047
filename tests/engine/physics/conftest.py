import pytest

from support.browser import browser, visits
from support.git import isolate
from support.logic import session_of
from support.physics import Film
from support.scenes import Studio

__all__ = ["browser", "visits"]


@pytest.fixture(scope="module")
def film(request, tmp_path_factory):
    """Of the module's `SCENE`, whose experiments stand far apart, for its `STEPS`."""
    with pytest.MonkeyPatch.context() as patch:
        isolate(patch)
        patch.setenv("ME_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))
        studio = Studio(tmp_path_factory.mktemp("physics"))
        return Film(session_of(studio, *request.module.SCENE), request.module.STEPS)
