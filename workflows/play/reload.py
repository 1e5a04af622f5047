"""`me run --watch`: patches or builds the package in the background, whenever a file that it came from changes."""

from collections.abc import Callable, Iterable
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import TYPE_CHECKING, NamedTuple

from ...checkers.run import Run
from ...engine.pack.entry import Entry
from ...engine.pack.manifest import MANIFEST
from ...engine.pack.package import Package
from ...project.root import SPECS
from ...project.rules import INTERNAL
from ...project.stamps import Stamps
from ...report.diagnostic import Diagnostic, InputError
from ...report.findings import Findings
from ...report.model import finalised
from .requests import PlayRequest, opened

if TYPE_CHECKING:
    from .patches import Patcher

_PAUSE = 0.03  # Seconds between looks. The files are known and few, so asking after each is cheap, and works anywhere.

_Stamped = dict[str, str | None]


class Rebuilt(NamedTuple):
    package: Package | None  # None if the build failed.
    findings: Findings


class Patch(NamedTuple):
    """Entries that take the place of those in the last package."""

    scene: str
    entries: list[Entry]


class Rebuilder:
    """`first` is the run that opened `path`, and found `built`. `since` was made before it began."""

    def __init__(
        self, start: Callable[[], Run], path: Path, request: PlayRequest, first: Run, built: Findings, since: Stamps
    ) -> None:
        self.scene = ""  # The one that is being played, which is patched first.
        self._start, self._path, self._request = start, path, request
        self._done = SimpleQueue[Rebuilt | Patch]()
        self._closed, self._is_wanted = Event(), Event()
        self._stamps, self._patcher = self._with_new({}, first, since), _patcher_of(built)
        self._unbuilt: set[str] = set()  # The files that have changed since the last package or patch.
        Thread(target=self._watch, daemon=True).start()  # Quitting does not wait for a build.

    def close(self) -> None:
        self._closed.set()

    def take(self) -> Rebuilt | Patch | None:
        """What has been made since it was last asked, one at a time."""
        try:
            return self._done.get_nowait()
        except Empty:
            return None

    def ask_for_a_build(self) -> None:
        self._is_wanted.set()

    def _watch(self) -> None:
        last = self._stamps
        while not self._closed.wait(_PAUSE):
            now = _stamped(self._stamps, Stamps(self._path))
            has_changed = now != self._stamps and now == last  # An editor may take several writes to save.
            if has_changed or self._is_wanted.is_set():
                self._unbuilt |= {path for path, stamp in now.items() if stamp != self._stamps[path]}
                self._stamps = now
                try:
                    if self._is_wanted.is_set() or not self._patched():
                        self._rebuild()
                except Exception as error:  # If this thread ended, edits would be passed over in silence.
                    self._done.put(Rebuilt(None, Findings([INTERNAL.at(None, f"{type(error).__name__}: {error}")])))
            last = now

    def _patched(self) -> bool:
        """Whether only scripts have changed, and each scene that has one was patched or found at fault."""
        patcher, since = self._patcher, Stamps(self._path)
        if patcher is None:
            return False
        # An editor that saves by renaming changes the script's folder too.
        scripts = self._unbuilt & patcher.files
        if not scripts or self._unbuilt - scripts - {str(Path(file).parent) for file in scripts}:
            return False
        source = self._start().source
        try:
            for name in sorted(patcher.scenes_using(scripts), key=lambda name: name != self.scene):
                if (entries := patcher.entries_of(name, source)) is None:
                    return False
                self._done.put(Patch(name, entries))
                self._closed.wait(
                    0.2 * (name == self.scene)
                )  # The player takes it meanwhile, with the interpreter to itself.
            self._unbuilt.clear()
        except InputError as error:
            self._done.put(Rebuilt(None, Findings(list(error.diagnostics))))
        self._stamps = _stamped(patcher.files, since) | self._stamps
        return True

    def _rebuild(self) -> None:
        self._is_wanted.clear()
        run, since, package = self._start(), Stamps(self._path), None
        try:
            package, findings = opened(run, self._path, self._request.viewpoint, self._request.variant)
        except InputError as error:
            findings = Findings(list(error.diagnostics))
        self._stamps = self._with_new(self._stamps, run, since)
        if package:
            self._patcher, self._unbuilt = _patcher_of(findings), set()
        self._done.put(Rebuilt(package, findings))

    def _with_new(self, known: _Stamped, run: Run, since: Stamps) -> _Stamped:
        """A file that was written while the run read it has no stamp yet, and so will count as changed."""
        folders = {*run.finder.listed, *(root / SPECS for root in (self._path, run.project) if root)}
        paths = {self._path / MANIFEST, *run.library.consulted, *run.catalog.paths, *folders}
        return _stamped(map(str, paths), since) | known


def _patcher_of(built: Findings) -> "Patcher | None":
    if not built.evidence:  # A package's folder is played with no compiler loaded.
        return None
    from ...checkers.game.build import Scripted

    for scripted in built.evidence_of(Scripted):
        from .patches import Patcher

        return Patcher(scripted.scenes, scripted.entries)
    return None


def error_lines(diagnostics: Iterable[Diagnostic]) -> list[str]:
    """To show over the game."""
    lines = []
    for error in (found for found in finalised(list(diagnostics)) if found.severity == "error"):
        place = ":".join(str(part) for part in (error.file, error.line, error.column) if part)
        lines += [f"error[{error.code}]  {place}", error.message, *(error.help or "").splitlines()[:1]]
    return lines


def _stamped(paths: Iterable[str], stamps: Stamps) -> _Stamped:
    return {path: stamps.local(path) for path in paths}
