"""A script means what it means in Python."""

import runpy
from pathlib import Path

import pytest

from support.logic import after, in_javascript, kept, logic, session_of
from support.scenes import box

CASES = Path(__file__).with_name("python_cases.py")


def test_each_case_gives_what_python_gives(studio):
    cases = {name[5:]: each for name, each in runpy.run_path(str(CASES)).items() if name.startswith("case_")}
    studio.write({"scripts/cases.py": CASES.read_text()})
    types = {name: "int" if case.__annotations__["return"] is int else "fixed" for name, case in cases.items()}
    calls = logic("m", "machine", start=[f"{name} = cases.case_{name}()" for name in cases])
    session = session_of(studio, box("n_a"), kept(**types), logic("cases", "script", file="scripts/cases.py"), calls)
    told = after(session, 0)
    packs = list(map(str, (studio.root / "out").rglob("*.pack")))
    [theirs] = in_javascript("play", [{"packs": packs, "seed": 0, "presses": [], "steps": 1}])
    assert len(cases) > 20 and (theirs["snapshot"], theirs["digests"]) == (after(session, 1), [session.digest()])
    assert {name: told[name] for name in cases} == pytest.approx({n: each() for n, each in cases.items()}, abs=0.001)
