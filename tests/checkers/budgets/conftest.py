import json

import pytest

from magicengine import api
from support.projects import write


@pytest.fixture
def check(tmp_path):
    """Checks `b.yaml`, a budget with the given keys."""

    def check(spec, files=None, **settings):
        text = f"kind: budget\n{spec}\n" if isinstance(spec, str) else json.dumps({"kind": "budget", **spec})
        write(tmp_path, {"b.yaml": text, **(files or {})})
        return api.check("b.yaml", cwd=tmp_path, **settings)

    return check
