"""The runner of the agents' tasks. `python benchmarks/bench_tasks.py` tests the judges, which takes long."""

import json
import subprocess
import sys
from pathlib import Path

from support.providers import VARIABLES, completion, serving

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "bench_tasks.py"


def runner(*words):
    return subprocess.run([sys.executable, SCRIPT, *words], capture_output=True, text=True, timeout=120)


def calling(tool, **arguments):
    asked = {"id": "1", "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
    return completion(None, "tool_calls", tool_calls=[asked])


def test_a_model_behind_an_endpoint_is_judged_and_its_first_verdict_stands(tmp_path, monkeypatch):
    assert "reading lamp" in runner("setup", tmp_path, "dim-lamp", "paint-crate").stdout

    def dim():
        (lamp,) = json.loads(provider.said(1))["results"][0]["nodes"]
        edits = [{"set": "l_07", "attrs": {"intensity": 18}}]
        return calling("patch", id="dim", file="scenes/room.mir", read={"l_07": lamp["hash"]}, edits=edits)

    (tmp_path / ".first-verdicts.json").write_text('{"aim-camera": false}')
    with serving() as provider:
        for name in VARIABLES:
            monkeypatch.setenv(name, provider.url if name.endswith("URL") else "")
        done = completion("Done.")
        provider.script += [calling("query", file="scenes/room.mir", ids=["l_07"]), dim, done, done]
        ended = runner("attempt", tmp_path, "--endpoint", provider.url, "--model", "toy")
    assert ended.returncode == 1 and "pass  dim-lamp" in ended.stdout and "FAIL  paint-crate" in ended.stdout
    assert "1 of the 3 judged so far" in ended.stdout
