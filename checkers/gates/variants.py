"""Each kind of variant as one thing: a process that is told a point, and gives a snapshot.

Points run side by side. What is reported never depends on which ended first.
"""

import json
import shlex
import signal
import sys
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import mkdtemp
from threading import Event
from typing import Any, NamedTuple, Self
from zlib import crc32

from ...compiler.jobs.processes import usable_cores
from ...report.diagnostic import Diagnostic, InputError
from ...report.findings import Findings
from ...specs.catalog import is_spec_file
from ...specs.gate import Command, Function, Play, Point, Variant, read_script
from ..run import Run
from .outcomes import Snapshot, digest_of, read_snapshot
from .process import RunFailure, run_process

_PYTHON = (sys.executable, "-B", "-P")  # It leaves no bytecode in the project, whose files cannot hide ours.
_PLAY = f"import sys; sys.path[:] = sys.argv[1:]; from {__package__}.play_package import main; main()"


@dataclass(frozen=True)
class RunEnding:
    """How one run ended."""

    snapshot: Snapshot
    digest: str
    breaches: Mapping[int, str] = field(default_factory=dict)  # Why each invariant failed on the way, by its index.
    advice: str | None = None


@dataclass(frozen=True)
class PreparedVariant:
    variant: Variant
    root: Path
    package: Path | None = None
    package_name: str = ""
    script: Sequence[Mapping[str, Any]] = ()

    def run(self, point: Point, hash_seed: int, is_unwanted: Callable[[], bool]) -> RunEnding:
        """Raises `RunFailure`."""

        def ask(arguments: tuple[str, ...], given: object) -> Snapshot:
            line, environment = f"{json.dumps(given)}\n".encode(), {"PYTHONHASHSEED": str(hash_seed)}
            return read_snapshot(
                run_process(arguments, line, self.root, environment, self.variant.timeout, is_unwanted)
            )

        match self.variant.subject:
            case Command(arguments):
                snapshot = ask(arguments, point.as_json())
            case Function(file, name):
                script = Path(__file__).with_name("call_function.py")
                snapshot = ask((*_PYTHON, str(script), str(file), name), point.as_json())
            case Play() as play:
                told = ask((*_PYTHON, "-c", _PLAY, *filter(None, sys.path)), self._order(play, point))
                return RunEnding(told["snapshot"], told["digest"], dict(told["breaches"]), told["advice"])
        return RunEnding(snapshot, digest_of(snapshot))

    def _order(self, play: Play, point: Point) -> dict[str, object]:
        shifts, variant = dict(point.shifts), self.variant
        return {
            "folder": str(self.package),
            "name": self.package_name,
            "scene": play.scene,
            "seed": point.seed,
            "script": [_shifted(line, shifts) for line in self.script],
            "steps": play.steps,
            "fields": variant.fields,
            "invariants": [invariant.text for invariant in variant.invariants],
            "terminal": variant.terminal.text,
        }


def _shifted(line: Mapping[str, Any], shifts: Mapping[str, int]) -> dict[str, Any]:
    name = line.get("name")
    moves = {"at": (name, 0), "after": (name, 1), "hold": (f"{name}.hold", 0)} if name else {}  # And the least of each.
    moved = {key: max(least, line[key] + shifts.get(by, 0)) for key, (by, least) in moves.items() if key in line}
    return {**line, **moved}


def prepared(run: Run, variant: Variant, root: Path, scratch: Path) -> PreparedVariant:
    """Reads its script, and builds its package in `scratch`, if need be. Raises `RunFailure`."""
    if not isinstance(play := variant.subject, Play):
        return PreparedVariant(variant, root)
    from ...compiler.jobs.runner import Jobs
    from ...compiler.output import publish
    from ...engine.pack.package import is_package
    from ...specs.target import DEFAULT_TARGET
    from ..game.build import Built, compiled

    name = run.source.name(play.package)
    if not run.source.exists(play.package):
        raise RunFailure(f"cannot be played: there is no {name}")
    try:
        script = read_script(play.table, root, run.source)
    except InputError as error:
        raise _unplayable("its script is at fault", error.diagnostics, "me check") from None
    if is_package(play.package):
        return PreparedVariant(variant, root, play.package, name, script)
    target = play.target or DEFAULT_TARGET
    target = str(root / target) if is_spec_file(Path(target)) else target
    builder = Run(run.source, replace(run.settings, targets=(target,), strict=False))
    folder = Path(mkdtemp(dir=scratch)) / "package"
    findings = Findings()
    with findings.guard(), Jobs() as jobs:
        findings += compiled(builder, jobs, play.package)
        for built in findings.evidence_of(Built):
            publish(folder, run.source.name(folder), built.packed.files, built.packed.manifest, False)
    if errors := [each for each in findings.diagnostics if each.severity == "error"]:
        shown = run.source.name(Path(target)) if is_spec_file(Path(target)) else target
        command = shlex.join(["me", "build", name, "--target", shown, "-o", "out"])
        raise _unplayable(f"{name} does not build", errors, command)
    return PreparedVariant(variant, root, folder, name, script)


def _unplayable(why: str, errors: Sequence[Diagnostic], command: str) -> RunFailure:
    """Only the first error is told, since one missing folder can make hundreds."""
    first = errors[0]
    advice = []
    if first.line:
        advice.append(f"That is at {first.file}:{first.line}:{first.column}.")
    if first.help:
        advice.append(first.help)
    if len(errors) > 1:
        advice.append(f"It is the first of {len(errors):,} errors, which `{command}` lists.")
    return RunFailure(f"cannot be played, as {why}: {first.message}", advice)


class PointRun(NamedTuple):
    point: Point
    first: RunEnding
    second: RunEnding  # In a sweep, the first again.


class AxisRuns(NamedTuple):
    """Those before the first point that gave no snapshot, and then that point and why."""

    done: list[PointRun]
    broken: tuple[Point, RunFailure] | None = None


class Batch:
    """One variant's points. After a failure the later ones are dropped, so that a hang costs one timeout."""

    def __init__(self, pool: "RunPool", subject: PreparedVariant, points: Sequence[Point], twice: bool) -> None:
        self._closing, self._subject, self._points, self._twice = pool.closing, subject, points, twice
        self._failed: list[int] = []
        self._futures: list[Future[PointRun]] = [pool.threads.submit(self._try, index) for index in range(len(points))]

    def wait(self) -> AxisRuns:
        done: list[PointRun] = []
        for point, future in zip(self._points, self._futures, strict=True):
            try:
                done.append(future.result())
            except RunFailure as failure:
                return AxisRuns(done, (point, failure))
        return AxisRuns(done)

    def _try(self, index: int) -> PointRun:
        def is_unwanted() -> bool:
            return self._closing.is_set() or min(self._failed, default=index) < index

        if is_unwanted():
            raise RunFailure("was not run")
        point = self._points[index]
        try:
            first = self._subject.run(point, 1, is_unwanted)
            # Two hash seeds may order a small set alike, so each point tries another.
            other = 2 + crc32(ascii(point).encode()) // 2
            return PointRun(point, first, self._subject.run(point, other, is_unwanted) if self._twice else first)
        except RunFailure:
            self._failed.append(index)
            raise


class RunPool:
    """Leaving it, even by Ctrl-C, ends whatever is still running."""

    def __init__(self) -> None:
        self.threads, self.closing = ThreadPoolExecutor(usable_cores(), "magicengine-gate"), Event()

    def __enter__(self) -> Self:
        # Each run has a process group of its own, which would outlive a cancelled CI job or a closed terminal.
        endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
        self._fatal = [each for each in endings if signal.getsignal(each) == signal.SIG_DFL]  # `nohup` ignores one.
        for each in self._fatal:
            signal.signal(each, signal.default_int_handler)
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self.threads.shutdown(cancel_futures=True)
        for each in self._fatal:
            signal.signal(each, signal.SIG_DFL)
