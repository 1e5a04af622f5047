"""examples/keep passes, and its broken version has just the three faults that its README tells of."""

from pathlib import Path

from magicengine import api
from support.projects import me

KEEP = Path(__file__).parents[1] / "examples" / "keep"


def test_the_scenes_are_canonical():
    assert me("fmt", "--check", "scenes", cwd=KEEP).returncode == 0


def test_the_mended_keep_passes():
    report = api.check("specs/keep.yaml", strict=True, cwd=KEEP)
    assert report.ok
    assert report.results[0].gates == {"vault": True}


def test_the_broken_keep_has_a_pit_a_leak_and_a_key_behind_its_door():
    found = api.check("broken.yaml", cwd=KEEP).diagnostics
    assert sorted(fault.code for fault in found) == ["level/leak", "level/trap", "level/unreachable"]
    messages = {fault.code: fault.message for fault in found}
    assert "`cistern_floor`" in messages["level/trap"]
    assert "`wall_east_2`" in messages["level/leak"]
    assert "`key`, which is behind" in messages["level/unreachable"]
