"""Keeps a served page up with `--watch`. engine/web/shell/watch.js is the page's side."""

import json
from base64 import b64encode
from collections import deque
from functools import cache
from threading import Lock
from typing import Any

from ...compiler.web.bundle import Bundle
from ...compiler.web.features import SOURCES
from ...compiler.web.programs import programs_of
from ...engine.pack.entry import Entry
from ...engine.pack.format import write_pack
from ...engine.pack.package import Package
from ...engine.pack.vfs import memory
from ...engine.runtime.logic.migration import migrated
from ...engine.runtime.logic.vm import read_compiled
from ...report.findings import Findings
from .reload import Patch, Rebuilder, error_lines

_MOST_VERSIONS = 16  # A page that is further behind loads again.


class Live:
    """A version is the entries that stand in for the build's own. The first of each build has none."""

    def __init__(self, rebuilder: Rebuilder, package: Package) -> None:
        self._rebuilder, self._lock, self._errors = rebuilder, Lock(), list[str]()
        self._package, self._build, self._version = package, 0, 0
        self._versions = deque[dict[str, Entry]]([{}], _MOST_VERSIONS)

    def built(self, package: Package | None, findings: Findings) -> None:
        """It holds on to the package until the next one."""
        with self._lock:
            self._errors = [] if package else error_lines(findings.diagnostics)
            if package:
                self._package.close()
                self._package, self._build, self._version = package, self._build + 1, 0
                self._versions.append({})

    def patched(self, patch: Patch) -> None:
        with self._lock:
            self._errors, self._version = [], self._version + 1
            self._versions.append(self._versions[-1] | {entry.id: entry for entry in patch.entries})

    def page(self, html: bytes) -> bytes:
        if self._version:  # The files lack the edits, which a game that starts must have.
            self._rebuilder.ask_for_a_build()
        return html.replace(b"</html>", f"<script>{_script()}watch({self._build})</script>\n</html>".encode())

    def answer(self, asked: Any) -> bytes:
        """The page says what it runs. With its memory, it is given the newest version, and that memory carried over."""
        with self._lock:
            behind, self._rebuilder.scene = self._version - asked["version"], asked["scene"]
            is_lost = asked["build"] != self._build or not 0 <= behind < len(self._versions)
            news = {"reload": is_lost, "version": self._version, "errors": self._errors}
            if "memory" in asked and not is_lost:
                news |= self._carried(asked["scene"], asked["memory"], self._versions[-1 - behind], self._versions[-1])
            return json.dumps(news).encode()

    def _carried(self, scene: str, words: list[int], old: dict[str, Entry], new: dict[str, Entry]) -> dict[str, Any]:
        id, entries = f"logic/{scene}", list(new.values())
        news = {"pack": b64encode(write_pack(entries)).decode(), "programs": programs_of(entries), "state": None}
        if new.get(id) is not old.get(id):
            self._package.load_scene(scene)
            before = memory([old[id]], id).get(id) if id in old else self._package.get(id)
            state = migrated(read_compiled(before), words, read_compiled(memory([new[id]], id).get(id)))
            news |= {"state": state and state._asdict(), "reload": state is None}
        return news


@cache
def _script() -> str:
    bundle = Bundle(SOURCES)
    return bundle.script(f"window.watch={bundle.add('shell/watch.js')}.watch;")
