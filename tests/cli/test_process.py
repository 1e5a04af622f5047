"""What only a real process shows: terminals, pipes, signals and imports."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from support.models import model
from support.projects import ME, environment, me, write

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX terminals and signals")

# The real command, with each file's measuring held up.
SLOWED = """
import sys, time
from magicengine.assets.library import Library
from magicengine.cli.main import main

def slowly(self, path, measure=Library.measure):
    print("measuring", flush=True)
    time.sleep({seconds})
    return measure(self, path)

Library.measure = slowly
sys.exit(main(["check"]))
"""


def on_a_terminal(command, cwd, stream="stdout", **env):
    """What the command writes to `stream` when that is a terminal."""
    ours, theirs = os.openpty()
    streams = {"stdout": subprocess.DEVNULL, stream: theirs}
    with subprocess.Popen(command, cwd=cwd, env=environment({"TERM": "xterm"} | env), **streams):
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # How Linux says that the other end has closed.
            while chunk := os.read(ours, 65536):
                shown += chunk
    os.close(ours)
    return shown.decode()


@posix
@pytest.mark.parametrize(("env", "is_coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_a_terminal_gets_colour_unless_it_declines(game, env, is_coloured):
    shown = on_a_terminal([ME, "check"], game, **env)
    assert "error[contract/over]" in shown
    assert ("\x1b[" in shown) == is_coloured


@posix
def test_markup_and_escapes_in_a_name_stay_text_on_a_terminal(game):
    write(game, {"[red]:smile:\x1b[2J.glb": model().glb()})
    assert "[red]:smile:\\x1b[2J.glb" in on_a_terminal([ME, "inspect", "."], game)


def test_a_pipe_gets_plain_utf8_whatever_the_locale(game):
    write(game, {"低端.glb": model(2).glb()})
    done = me("check", "低端.glb", "--contract", "low", cwd=game, env={"PYTHONIOENCODING": "ascii", "TERM": "xterm"})
    assert (done.returncode, done.stderr) == (1, "")
    assert "低端.glb has 2 triangles" in done.stdout
    assert "\x1b" not in done.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_that_is_not_utf8_still_gives_json(game):
    write(game, {"odd/\udcff.glb": model().glb()})
    (result,) = json.loads(me("inspect", "odd", "--format", "json", cwd=game).stdout)["results"]
    assert result["file"] == "odd/\udcff.glb"


@posix
def test_a_long_run_shows_progress(game):
    assert "Measuring" in on_a_terminal([sys.executable, "-c", SLOWED.format(seconds=0.6)], game, "stderr")


@posix
def test_ctrl_c_ends_quietly(game):
    # A test run in the background inherits an ignored SIGINT.
    code = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)" + SLOWED.format(seconds=60)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], cwd=game, text=True, **pipes) as process:
        assert process.stdout.readline() == "measuring\n"
        process.send_signal(signal.SIGINT)
        assert (*process.communicate(timeout=30), process.returncode) == ("", "Interrupted.\n", 130)


@posix
@pytest.mark.parametrize("line", ["check", "schema contract", "--version"])
def test_a_closed_pipe_ends_quietly(game, line):
    reader, writer = os.pipe()
    os.close(reader)
    env = environment({"PYTHONUNBUFFERED": ""})
    done = subprocess.run([ME, *line.split()], cwd=game, env=env, stdout=writer, stderr=subprocess.PIPE, timeout=60)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("line", "unneeded"),
    [
        ("inspect heavy.glb", {"yaml", "rich", "jsonschema", "fastjsonschema", "cerberus", "z3"}),
        ("check", {"rich", "jsonschema", "z3"}),
    ],
)
def test_a_command_imports_only_what_it_needs(game, line, unneeded):
    done = me(*line.split(), cwd=game, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {row.rpartition("|")[2].strip().partition(".")[0] for row in done.stderr.splitlines()}
    assert "heavy.glb" in done.stdout
    assert imported & {"magicengine", *unneeded} == {"magicengine"}
