"""What `me run` gives a game in a window: its save, its language, a script, and a place to record it."""

import hashlib
import json
import locale
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from platformdirs import user_data_path

from ...checkers.outputs import output_of
from ...checkers.run import Run
from ...engine.runtime.host import Host
from ...engine.runtime.saves import Saves
from ...project.outputs import INPUT_SCRIPT
from ...report.diagnostic import Diagnostic
from ...specs.document import read_text
from ...specs.input_script import read_input_script
from .requests import PlayRequest
from .rules import BAD_REQUEST


@contextmanager
def hosting(run: Run, path: Path, request: PlayRequest, warn: Callable[[Diagnostic], object]) -> Iterator[Host]:
    """The save and the recording are written however the run ends."""
    if request.script and request.record:
        raise BAD_REQUEST.error(None, "a run plays a `--script` or makes one with `--record`, so not both")
    if request.script:
        yield Host(script=read_input_script(read_text(run.source, request.script)))
        return
    if output := request.record and output_of(run, request.record, INPUT_SCRIPT):
        if output.path.suffix.lower() not in (".yaml", ".yml"):
            raise BAD_REQUEST.error(None, f"a recording is YAML, and {output.name} does not end in .yaml")
        output.check()
    saves = Saves(partial(save_path, path), warn)
    host = Host(_language(), saves, records=bool(output))
    try:
        yield host
    finally:
        saves.flush()
        if output and host.recording:
            lines = (f"- {json.dumps(line)}\n" for line in host.recording.lines)
            output.write(f"# Recorded with the seed {request.seed}.\n{''.join(lines)}")


def save_path(game: Path, name: str | None) -> Path:
    """A save with no name goes by where its game is, so that two games never share one."""
    folder = Path(os.getenv("ME_SAVE_DIR") or user_data_path("magicengine", appauthor=False) / "saves")
    place = game.resolve()
    name = name or f"{place.stem[:40]}-{hashlib.sha256(os.fsencode(place)).hexdigest()[:12]}"
    return folder / f"{name}.json"


def _language() -> str:
    """Windows names its locales in English words, so there it is asked for the number of one."""
    if sys.platform == "win32":
        from ctypes import windll

        name = locale.windows_locale.get(windll.kernel32.GetUserDefaultUILanguage(), "")
    else:
        name = os.getenv("LC_ALL") or os.getenv("LC_MESSAGES") or os.getenv("LANG") or ""
    tag = re.match(r"[a-z]{2,3}(_[A-Z]{2})?\b", name)
    return tag[0] if tag else "en"
